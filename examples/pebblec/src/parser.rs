//! A recursive-descent parser, from tokens to the syntax tree.

use crate::ast::*;
use crate::lexer::{Kind, Token, tokenize, unescape};
use crate::source::{Offset, Result, error};

/// The maximum depth of the tree. Every later stage recurses over it, so this bounds their stacks
/// too.
const MAX_DEPTH: usize = 256;

pub fn parse(text: &str) -> Result<Program<'_>> {
    let mut parser = Parser { tokens: tokenize(text)?, next: 0, depth: 0, deepest: 0 };
    let mut program = Program::default();
    while parser.peek().kind != Kind::End {
        if parser.eat("fn") {
            program.functions.push(parser.function()?);
        } else if parser.eat("struct") {
            program.structs.push(Struct {
                name: parser.name()?,
                fields: parser.list("{", "}", Parser::typed_name)?,
            });
        } else {
            return parser.expected("`fn` or `struct`");
        }
    }
    Ok(program)
}

struct Parser<'s> {
    tokens: Vec<Token<'s>>,
    next: usize,
    /// The depth of the node being parsed.
    depth: usize,
    /// The depth of the deepest node of the expression being parsed.
    deepest: usize,
}

impl<'s> Parser<'s> {
    fn function(&mut self) -> Result<Function<'s>> {
        let name = self.name()?;
        let parameters = self.list("(", ")", Self::typed_name)?;
        let result = if self.eat("->") {
            self.written_type()?
        } else {
            WrittenType { ty: Type::Nothing, at: name.at }
        };
        Ok(Function { name, parameters, result, body: self.block()? })
    }

    fn typed_name(&mut self) -> Result<(Name<'s>, WrittenType<'s>)> {
        let name = self.name()?;
        self.expect(":")?;
        Ok((name, self.written_type()?))
    }

    fn written_type(&mut self) -> Result<WrittenType<'s>> {
        Ok(WrittenType { at: self.peek().at, ty: self.ty()? })
    }

    fn ty(&mut self) -> Result<Type<'s>> {
        if self.eat("[") {
            let element = Box::new(self.nested(Self::ty)?);
            let ty = if self.eat(";") {
                Type::Array(element, self.length()?)
            } else {
                Type::Slice(element)
            };
            self.expect("]")?;
            return Ok(ty);
        }
        Ok(match self.take(Kind::Name, "a type")?.text {
            "int" => Type::Int,
            "bool" => Type::Bool,
            "float" => Type::Float,
            "str" => Type::Str,
            name => Type::Struct(name),
        })
    }

    fn length(&mut self) -> Result<u64> {
        Ok(integer(self.take(Kind::Int, "a length, as a number")?, 1)?.unsigned_abs())
    }

    fn block(&mut self) -> Result<Vec<Stmt<'s>>> {
        self.expect("{")?;
        let mut statements = Vec::new();
        while self.peek().kind != Kind::End && self.peek().text != "}" {
            statements.push(Stmt { at: self.peek().at, kind: self.nested(Self::statement)? });
        }
        self.expect("}")?;
        Ok(statements)
    }

    fn statement(&mut self) -> Result<StmtKind<'s>> {
        if self.eat("if") {
            let mut arms = vec![(self.expr()?, self.block()?)];
            while self.eat("else") {
                if !self.eat("if") {
                    return Ok(StmtKind::If { arms, otherwise: self.block()? });
                }
                arms.push((self.expr()?, self.block()?));
            }
            Ok(StmtKind::If { arms, otherwise: Vec::new() })
        } else if self.eat("while") {
            Ok(StmtKind::While { condition: self.expr()?, body: self.block()? })
        } else if self.eat("for") {
            let name = self.name()?;
            self.expect("in")?;
            Ok(StmtKind::For {
                name,
                over: self.expr()?,
                end: self.after("..", Self::expr)?,
                body: self.block()?,
            })
        } else {
            let statement = self.simple_statement()?;
            self.expect(";")?;
            Ok(statement)
        }
    }

    fn simple_statement(&mut self) -> Result<StmtKind<'s>> {
        let mutable = self.eat("var");
        if mutable || self.eat("let") {
            let name = self.name()?;
            let ty = self.after(":", Self::written_type)?;
            let value = match (self.after("=", Self::expr)?, &ty) {
                (Some(value), _) => value,
                (None, Some(written)) if mutable => {
                    untyped(written.at, ExprKind::Zero(written.ty.clone()))
                }
                (None, _) => return self.expected("`=` and a value"),
            };
            Ok(StmtKind::Declare { name, mutable, ty, value })
        } else if self.eat("break") {
            Ok(StmtKind::Break)
        } else if self.eat("continue") {
            Ok(StmtKind::Continue)
        } else if self.eat("return") {
            Ok(StmtKind::Return(self.unless(";", Self::expr)?))
        } else {
            let place = self.expr()?;
            let Some(symbol) =
                ["=", "+=", "-=", "*=", "/=", "%="].into_iter().find(|symbol| self.eat(symbol))
            else {
                return Ok(StmtKind::Expr(place));
            };
            let operator =
                Operator::parse(symbol.trim_end_matches('=')).map(|(operator, _)| operator);
            Ok(StmtKind::Assign { place, operator, value: self.expr()? })
        }
    }

    fn expr(&mut self) -> Result<Expr<'s>> {
        self.nested(|parser| parser.binary(0))
    }

    /// Parses an expression whose operators have at least this precedence.
    fn binary(&mut self, least: usize) -> Result<Expr<'s>> {
        let at = self.peek().at;
        let mut left = self.unary()?;
        while self.eat("as") {
            left = self.wrap(at, |parser| Ok(ExprKind::Cast(Box::new(left), parser.ty()?)))?;
        }
        while let Some((operator, precedence)) =
            Operator::parse(self.peek().text).filter(|found| found.1 >= least)
        {
            self.next += 1;
            left = self.wrap(at, |parser| {
                let right = parser.nested(|parser| parser.binary(precedence + 1))?;
                Ok(ExprKind::Binary(operator, Box::new(left), Box::new(right)))
            })?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expr<'s>> {
        let at = self.peek().at;
        let kind = if self.eat("!") {
            ExprKind::Not(Box::new(self.nested(Self::unary)?))
        } else if !self.eat("-") {
            return self.postfix();
        } else if self.peek().kind == Kind::Int {
            // Parse the sign with the number, because the smallest `int` has no positive
            // counterpart.
            ExprKind::Int(integer(self.take(Kind::Int, "a number")?, -1)?)
        } else {
            ExprKind::Negate(Box::new(self.nested(Self::unary)?))
        };
        Ok(untyped(at, kind))
    }

    fn postfix(&mut self) -> Result<Expr<'s>> {
        let at = self.peek().at;
        let mut base = self.primary()?;
        loop {
            base = if self.eat(".") {
                self.wrap(at, |parser| Ok(ExprKind::Field(Box::new(base), parser.name()?)))?
            } else if self.eat("[") {
                self.wrap(at, |parser| parser.subscript(Box::new(base)))?
            } else {
                return Ok(base);
            };
        }
    }

    fn subscript(&mut self, base: Box<Expr<'s>>) -> Result<ExprKind<'s>> {
        let kind = match (self.unless("..", Self::expr)?.map(Box::new), self.eat("..")) {
            (Some(index), false) => ExprKind::Index(base, index),
            (low, _) => ExprKind::Slice(base, low, self.unless("]", Self::expr)?.map(Box::new)),
        };
        self.expect("]")?;
        Ok(kind)
    }

    fn primary(&mut self) -> Result<Expr<'s>> {
        let token = self.peek();
        self.next += 1;
        let kind = match (token.kind, token.text) {
            (Kind::Int, _) => ExprKind::Int(integer(token, 1)?),
            (Kind::Float, text) => match text.replace('_', "").parse::<f64>() {
                Ok(value) if value.is_finite() => ExprKind::Float(value),
                _ => return error(token.at, "this is not a number that fits in a `float`"),
            },
            (Kind::Str, _) => ExprKind::Str(unescape(token)?),
            (Kind::Name, name) if self.peek().text == "(" => {
                ExprKind::Call(name, self.list("(", ")", Self::expr)?)
            }
            (Kind::Name, name) if self.at_record() => {
                ExprKind::Record(name, self.list("{", "}", Self::field_value)?)
            }
            (Kind::Name, name) => ExprKind::Variable(name),
            (_, "true" | "false") => ExprKind::Bool(token.text == "true"),
            (_, "[") => self.array()?,
            (_, "(") => {
                let inner = self.expr()?;
                self.expect(")")?;
                return Ok(inner);
            }
            _ => {
                self.next -= 1;
                return self.expected("an expression");
            }
        };
        Ok(untyped(token.at, kind))
    }

    /// Distinguishes `Point { x: 1 }` from `if done { x = 1; }`. No statement has a colon as its
    /// second token.
    fn at_record(&self) -> bool {
        matches!(
            self.tokens[self.next..],
            [Token { text: "{", .. }, _, Token { text: ":", .. }, ..]
        )
    }

    fn field_value(&mut self) -> Result<(Name<'s>, Expr<'s>)> {
        let name = self.name()?;
        self.expect(":")?;
        Ok((name, self.expr()?))
    }

    fn array(&mut self) -> Result<ExprKind<'s>> {
        let first = self.expr()?;
        if self.eat(";") {
            let length = self.length()?;
            self.expect("]")?;
            return Ok(ExprKind::Repeat(Box::new(first), length));
        }
        let mut elements = vec![first];
        if !self.eat("]") {
            elements.extend(self.list(",", "]", Self::expr)?);
        }
        Ok(ExprKind::List(elements))
    }

    /// Parses comma-separated items between `open` and `close`. A trailing comma is allowed.
    fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        item: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        self.expect(open)?;
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") && self.peek().text != close {
                return self.expected(&format!("`,` or `{close}`"));
            }
        }
        Ok(items)
    }

    /// Parses a child of the current node.
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let siblings = std::mem::replace(&mut self.deepest, self.depth);
        self.depth += 1;
        self.deepen()?;
        let child = parse(self);
        self.depth -= 1;
        self.deepest = self.deepest.max(siblings);
        child
    }

    /// Makes a node around the expression parsed so far, as each `+` of `a + b + c` does.
    fn wrap(
        &mut self,
        at: Offset,
        parse: impl FnOnce(&mut Self) -> Result<ExprKind<'s>>,
    ) -> Result<Expr<'s>> {
        self.deepen()?;
        Ok(untyped(at, parse(self)?))
    }

    fn deepen(&mut self) -> Result<()> {
        self.deepest += 1;
        if self.deepest > MAX_DEPTH {
            return error(
                self.peek().at,
                format!("this is nested more than {MAX_DEPTH} deep; split it up"),
            );
        }
        Ok(())
    }

    fn after<T>(
        &mut self,
        symbol: &str,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        self.eat(symbol).then(|| parse(self)).transpose()
    }

    fn unless<T>(
        &mut self,
        symbol: &str,
        parse: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        (self.peek().text != symbol).then(|| parse(self)).transpose()
    }

    fn name(&mut self) -> Result<Name<'s>> {
        self.take(Kind::Name, "a name").map(|token| Name { text: token.text, at: token.at })
    }

    fn peek(&self) -> Token<'s> {
        self.tokens[self.next]
    }

    fn eat(&mut self, symbol: &str) -> bool {
        let found = self.peek().text == symbol;
        self.next += usize::from(found);
        found
    }

    fn expect(&mut self, symbol: &str) -> Result<()> {
        if self.eat(symbol) { Ok(()) } else { self.expected(&format!("`{symbol}`")) }
    }

    fn take(&mut self, kind: Kind, what: &str) -> Result<Token<'s>> {
        let token = self.peek();
        if token.kind != kind {
            return self.expected(what);
        }
        self.next += 1;
        Ok(token)
    }

    fn expected<T>(&self, what: &str) -> Result<T> {
        let token = self.peek();
        match token.kind {
            Kind::End => error(token.at, format!("expected {what}, found the end of the file")),
            _ => error(token.at, format!("expected {what}, found `{}`", token.text)),
        }
    }
}

fn untyped(at: Offset, kind: ExprKind) -> Expr {
    Expr { kind, at, ty: Type::Nothing }
}

fn integer(token: Token, sign: i128) -> Result<i64> {
    let text = token.text.replace('_', "");
    let (digits, radix) =
        text.strip_prefix("0x").map_or((text.as_str(), 10), |digits| (digits, 16));
    match i128::from_str_radix(digits, radix).map(|magnitude| i64::try_from(sign * magnitude)) {
        Ok(Ok(value)) => Ok(value),
        _ => error(token.at, "this is not a number that fits in an `int`"),
    }
}
