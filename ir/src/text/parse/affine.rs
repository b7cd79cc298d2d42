//! Affine maps and sets, and affine expressions of SSA values.

use rustc_hash::FxHashMap;

use super::tokens::brief;
use super::{OpParser, Operands, Parsed, Parser, Position};
use crate::Attr;
use crate::affine::AffineOperator::{self, Add, CeilDiv, FloorDiv, Mod, Mul};
use crate::affine::{AffineExpr, AffineMap, AffineSet};
use crate::text::limits;

/// The dimensions and symbols seen so far, keyed by their text.
#[derive(Default)]
struct Variables<'a> {
    by_name: FxHashMap<(&'a str, u32), AffineExpr>,
    dimensions: usize,
    symbols: usize,
}

impl Variables<'_> {
    fn fresh(&mut self, is_symbol: bool) -> AffineExpr {
        let count = if is_symbol { &mut self.symbols } else { &mut self.dimensions };
        let position = std::mem::replace(count, *count + 1);
        if is_symbol { AffineExpr::Symbol(position) } else { AffineExpr::Dimension(position) }
    }
}

/// The grammar of affine expressions, generic over the syntax of a variable.
trait Grammar<'a> {
    fn parser(&mut self) -> &mut Parser<'a>;

    fn variable(&mut self) -> Parsed<AffineExpr>;

    fn sum(&mut self) -> Parsed<AffineExpr> {
        let mut sum = self.product()?;
        loop {
            let start = self.parser().here();
            let term = match ["+", "-"].into_iter().find(|sign| self.parser().eat(sign)) {
                Some("+") => self.product()?,
                Some(_) => -self.product()?,
                None => return Ok(sum),
            };
            sum = self.parser().join_affine(start, Add, sum, term)?;
        }
    }

    fn product(&mut self) -> Parsed<AffineExpr> {
        let mut product = self.factor()?;
        loop {
            let start = self.parser().here();
            let operators = [Mul, FloorDiv, CeilDiv, Mod];
            let Some(operator) = operators.into_iter().find(|it| self.parser().eat(it.spelling()))
            else {
                return Ok(product);
            };
            let rhs = self.factor()?;
            if !rhs.is_symbolic() && (operator != Mul || !product.is_symbolic()) {
                let message =
                    format!("non-affine expression: '{}' by a dimension", operator.spelling());
                return Err(self.parser().error_at(start, message));
            }
            product = self.parser().join_affine(start, operator, product, rhs)?;
        }
    }

    fn factor(&mut self) -> Parsed<AffineExpr> {
        let (p, mut is_negated) = (self.parser(), false);
        let start = p.here();
        // Parse a number together with its sign, since the magnitude of `i64::MIN` does not fit.
        while !(p.at("-") && p.byte(p.offset + 1).is_ascii_digit()) && p.eat("-") {
            is_negated = !is_negated;
        }
        let factor = if p.at_integer() {
            AffineExpr::Constant(p.integer()?)
        } else if p.eat("(") {
            p.reach_depth(p.depth + 1, p.here())?;
            p.depth += 1;
            let inner = self.sum();
            self.parser().depth -= 1;
            inner.and_then(|inner| self.parser().expect(")").map(|()| inner))?
        } else {
            self.variable()?
        };
        if is_negated {
            self.parser().join_affine(start, Mul, factor, (-1).into())
        } else {
            Ok(factor)
        }
    }
}

/// The grammar whose variables are the names that a map or set declares.
struct Declared<'p, 'a>(&'p mut Parser<'a>, &'p Variables<'a>);

impl<'a> Grammar<'a> for Declared<'_, 'a> {
    fn parser(&mut self) -> &mut Parser<'a> {
        self.0
    }

    fn variable(&mut self) -> Parsed<AffineExpr> {
        let Declared(p, variables) = self;
        let name = p.peek_keyword().ok_or_else(|| p.expected("an affine expression"))?;
        let Some(variable) = variables.by_name.get(&(name, 0)) else {
            return Err(p.error(format!("use of undeclared identifier '{}'", brief(name))));
        };
        p.keyword().map(|_| variable.clone())
    }
}

/// The grammar whose variables are `%value` and `symbol(%value)`, numbered by first appearance.
struct OfValues<'p, 'a> {
    parser: &'p mut OpParser<'a>,
    variables: Variables<'a>,
    /// The dimensions and the symbols.
    operands: [Operands; 2],
}

impl<'a> Grammar<'a> for OfValues<'_, 'a> {
    fn parser(&mut self) -> &mut Parser<'a> {
        self.parser
    }

    fn variable(&mut self) -> Parsed<AffineExpr> {
        let p = &mut *self.parser;
        let is_symbol = p.eat("symbol");
        let operand = match is_symbol {
            true => p
                .expect("(")
                .and_then(|()| p.operand())
                .and_then(|it| p.expect(")").map(|()| it))?,
            false => p.operand()?,
        };
        let name = (&p.parser.text[operand.start.0 as usize..operand.end as usize], operand.number);
        if let Some(known) = self.variables.by_name.get(&name) {
            return Ok(known.clone());
        }
        let variable = self.variables.fresh(is_symbol);
        self.variables.by_name.insert(name, variable.clone());
        self.operands[usize::from(is_symbol)].push(operand);
        Ok(variable)
    }
}

impl<'a> Parser<'a> {
    pub(super) fn affine_map(&mut self) -> Parsed<Attr> {
        self.expect("<")?;
        let map = self.bare_affine_map()?;
        self.expect(">").map(|()| self.context.affine_map_attr(&map))
    }

    /// Parses `(i, j)[n] -> (j, i + n)`, without `affine_map<` and `>`.
    pub fn bare_affine_map(&mut self) -> Parsed<AffineMap> {
        let variables = self.affine_variables()?;
        self.expect("->")?;
        let results = self.list("(", ")", |p| Declared(p, &variables).sum())?;
        Ok(AffineMap::new(variables.dimensions, variables.symbols, results))
    }

    pub(super) fn affine_set(&mut self) -> Parsed<Attr> {
        self.expect("<")?;
        let variables = self.affine_variables()?;
        self.expect(":")?;
        let constraints = self.list("(", ")", |p| {
            let (lhs, start) = (Declared(p, &variables).sum()?, p.here());
            let relation = [">", "<", "="].into_iter().find(|relation| p.eat(relation));
            let relation = relation.filter(|_| p.eat("="));
            let relation = relation.ok_or_else(|| p.expected("'>=', '<=' or '=='"))?;
            let rhs = Declared(p, &variables).sum()?;
            let (greater, less) = if relation == "<" { (rhs, lhs) } else { (lhs, rhs) };
            Ok((p.join_affine(start, Add, greater, -less)?, relation == "="))
        })?;
        let set = AffineSet::new(variables.dimensions, variables.symbols, constraints);
        self.expect(">").map(|()| self.context.affine_set_attr(&set))
    }

    pub(super) fn is_identity_map(&self, attr: Attr) -> bool {
        self.context.as_affine_map(attr).is_some_and(AffineMap::is_identity)
    }

    fn affine_variables(&mut self) -> Parsed<Variables<'a>> {
        let mut variables = Variables::default();
        let mut declare = |p: &mut Self, is_symbol| {
            let (start, name, variable) = (p.here(), p.keyword()?, variables.fresh(is_symbol));
            match variables.by_name.insert((name, 0), variable) {
                Some(_) => Err(p.error_at(start, format!("redefinition of '{}'", brief(name)))),
                None => Ok(()),
            }
        };
        self.list("(", ")", |p| declare(p, false))?;
        if self.at("[") {
            self.list("[", "]", |p| declare(p, true))?;
        }
        Ok(variables)
    }

    fn join_affine(
        &self,
        position: Position,
        operator: AffineOperator,
        lhs: AffineExpr,
        rhs: AffineExpr,
    ) -> Parsed<AffineExpr> {
        Some(AffineExpr::binary(operator, lhs, rhs))
            .filter(AffineExpr::is_within_limits)
            .ok_or_else(|| {
                let (depth, size) = (limits::AFFINE_DEPTH, limits::AFFINE_SIZE);
                let limit = format!("the limit of {size} operators, nested {depth} deep");
                self.error_at(position, format!("the affine expression is past {limit}"))
            })
    }
}

impl OpParser<'_> {
    /// Parses a `%name` that is about to be defined, such as a loop's induction variable.
    pub fn new_name(&mut self) -> Parsed<super::Operand> {
        let name = self.value_name()?;
        if self.at("#") { Err(self.error("an argument has no result number")) } else { Ok(name) }
    }

    /// Parses expressions such as `%i + 1, symbol(%n)` between `open` and `close`. Returns them as
    /// a map, with its operands: first the dimensions, then the symbols.
    pub fn affine_exprs(&mut self, open: &str, close: &str) -> Parsed<(AffineMap, Operands)> {
        let has_any = self.open_list(open, close)?;
        self.affine_exprs_while(has_any, |p| p.continue_list(close))
    }

    /// Like [`OpParser::affine_exprs`], but parses a single expression without delimiters.
    pub fn affine_expr(&mut self) -> Parsed<(AffineMap, Operands)> {
        self.affine_exprs_while(true, |_| Ok(false))
    }

    fn affine_exprs_while(
        &mut self,
        mut has_more: bool,
        another: impl Fn(&mut Self) -> Parsed<bool>,
    ) -> Parsed<(AffineMap, Operands)> {
        self.templates.merges_operands = true;
        let mut reader = OfValues {
            parser: self,
            variables: Variables::default(),
            operands: Default::default(),
        };
        let mut results = smallvec::SmallVec::<[_; 4]>::new();
        while has_more {
            results.push(reader.sum()?);
            has_more = another(reader.parser)?;
        }
        let [mut operands, symbols] = reader.operands;
        let map = AffineMap::new(operands.len(), symbols.len(), results);
        operands.extend(symbols);
        Ok((map, operands))
    }
}
