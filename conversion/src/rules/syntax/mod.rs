//! Parses a rule file into statements. A rule's operations are kept as text, and the IR parser
//! reads them once the type variables are bound.

mod expression;
mod reader;

use std::ops::Range;

use pebble_ir::{Diagnostic, Source};
use rustc_hash::FxHashSet;

pub(super) use self::expression::{Expression, Item};
use self::reader::{LINE_ENDS, Reader, is_name_char, is_word_char, run_of, unquoted};
use super::{TypeClass, TypeVariable};

/// The version of the format that this module reads.
const VERSION: u128 = 1;
const MOST_TYPE_VARIABLES: usize = 4;
const MOST_VALUES: usize = 256;

/// A byte range in the rule file.
pub(super) type Span = Range<usize>;

#[derive(Debug)]
pub(super) struct RuleSyntax {
    pub name: Span,
    pub benefit: u16,
    pub allows_extra_flags: bool,
    pub type_variables: Vec<TypeVariable>,
    /// The parameters, then the `const` lines of the source, then those of the target.
    pub inputs: Vec<Input>,
    pub preconditions: Vec<Expression>,
    /// The operations to match. The last one is the root.
    pub source: Vec<Statement>,
    pub target: Vec<Statement>,
    /// Each `%result = %value` of the target.
    pub aliases: Vec<(Span, Span)>,
}

/// A value that no operation of the rule defines.
#[derive(Debug)]
pub(super) struct Input {
    pub name: Span,
    pub ty: Span,
    pub kind: InputKind,
}

#[derive(Debug)]
pub(super) enum InputKind {
    AnyValue,
    AnyConstant,
    /// A constant that the source must have.
    Matched(Expression),
    /// A constant that the target builds.
    Built(Expression),
}

/// An operation: the names of its results, and its text after the `=`.
#[derive(Debug)]
pub(super) struct Statement {
    pub results: Vec<Span>,
    pub text: Span,
}

type Parsed<T> = Result<T, Diagnostic>;

pub(super) fn parse(source: &Source) -> Parsed<Vec<RuleSyntax>> {
    let mut reader = Reader::new(source);
    reader.version()?;
    let mut rules = Vec::new();
    let mut names = FxHashSet::default();
    while !reader.rest().is_empty() {
        let rule = reader.rule()?;
        let name = &reader.text[rule.name.clone()];
        if !names.insert(name) {
            return Err(reader.error_at(rule.name.start, format!("two rules are named '{name}'")));
        }
        rules.push(rule);
    }
    Ok(rules)
}

/// Returns the span of each `%value` and `!TypeVariable` within `span` of `text`.
pub(super) fn names_in(text: &str, span: Span) -> impl Iterator<Item = Span> {
    unquoted(text, span).filter(|&(_, c)| matches!(c, '%' | '!')).filter_map(|(start, sigil)| {
        let end = start + 1 + run_of(&text[start + 1..], is_word_char);
        let is_dialect_type = sigil == '!' && text[end..].starts_with(['.', '<']);
        (end > start + 1 && !is_dialect_type).then_some(start..end)
    })
}

impl Reader<'_> {
    fn version(&mut self) -> Parsed<()> {
        if !self.eat("version") {
            return Err(self.error(format!("a rule file starts with `version {VERSION}`")));
        }
        let (version, span) = self.number()?;
        if version != VERSION {
            let message = format!("this program reads rules of version {VERSION}, not {version}");
            return Err(self.error_at(span.start, message));
        }
        Ok(())
    }

    fn rule(&mut self) -> Parsed<RuleSyntax> {
        self.expect("rule")?;
        let name = self.token("", |c| is_name_char(c) || c == '-', "the rule's name")?;
        let mut rule = RuleSyntax {
            name,
            benefit: 1,
            allows_extra_flags: false,
            type_variables: Vec::new(),
            inputs: Vec::new(),
            preconditions: Vec::new(),
            source: Vec::new(),
            target: Vec::new(),
            aliases: Vec::new(),
        };
        if self.eat("<") {
            self.list(">", |reader| reader.type_variable(&mut rule))?;
        }
        self.expect("(")?;
        rule.inputs = self.list(")", Reader::parameter)?;
        self.modifiers(&mut rule)?;
        while !self.eat("=>") {
            if self.eat("where") {
                rule.preconditions.push(self.expression()?);
            } else {
                self.statement(&mut rule, false)?;
            }
        }
        if rule.source.is_empty() {
            return Err(self.error_at(self.at - 2, "a rule needs an operation before `=>`"));
        }
        while !self.eat("}") {
            self.statement(&mut rule, true)?;
        }
        let statements = rule.source.iter().chain(&rule.target);
        let defined: usize = statements.map(|statement| statement.results.len().max(1)).sum();
        if rule.inputs.len() + defined > MOST_VALUES {
            let message = format!("a rule may have {MOST_VALUES} values and operations at most");
            return Err(self.error_at(rule.name.start, message));
        }
        self.find_type_variables(&mut rule)?;
        Ok(rule)
    }

    fn type_variable(&mut self, rule: &mut RuleSyntax) -> Parsed<()> {
        let span = self.token("!", is_word_char, "a type variable")?;
        self.expect(":")?;
        let class = if self.eat("integer-like") {
            TypeClass::IntegerLike
        } else if self.eat("integer") {
            TypeClass::Integer
        } else if self.eat("float") {
            TypeClass::Float
        } else {
            return Err(self.error("expected `integer`, `integer-like` or `float`"));
        };
        self.declare(rule, span, class)
    }

    fn declare(&self, rule: &mut RuleSyntax, span: Span, class: TypeClass) -> Parsed<()> {
        let name = &self.text[span.clone()];
        if rule.type_variables.iter().any(|known| known.name == name) {
            return Ok(());
        }
        if rule.type_variables.len() == MOST_TYPE_VARIABLES {
            let message = format!("a rule may have {MOST_TYPE_VARIABLES} type variables at most");
            return Err(self.error_at(span.start, message));
        }
        rule.type_variables.push(TypeVariable { name: name.into(), class });
        Ok(())
    }

    /// Declares each undeclared `!Name` that the rule uses as an integer type variable.
    fn find_type_variables(&self, rule: &mut RuleSyntax) -> Parsed<()> {
        let types = rule.inputs.iter().map(|input| &input.ty);
        let ops = rule.source.iter().chain(&rule.target).map(|statement| &statement.text);
        for span in types.chain(ops).cloned().collect::<Vec<_>>() {
            for name in
                names_in(self.text, span).filter(|name| self.text[name.clone()].starts_with('!'))
            {
                self.declare(rule, name, TypeClass::Integer)?;
            }
        }
        Ok(())
    }

    fn parameter(&mut self) -> Parsed<Input> {
        let kind = if self.eat("const") { InputKind::AnyConstant } else { InputKind::AnyValue };
        let name = self.value()?;
        self.expect(":")?;
        Ok(Input { name, ty: self.ty()?, kind })
    }

    fn modifiers(&mut self, rule: &mut RuleSyntax) -> Parsed<()> {
        while !self.eat("{") {
            if self.eat("benefit") {
                let (benefit, span) = self.number()?;
                rule.benefit = u16::try_from(benefit).map_err(|_| {
                    self.error_at(span.start, format!("a benefit is at most {}", u16::MAX))
                })?;
            } else if self.eat("extra-flags") {
                rule.allows_extra_flags = true;
            } else {
                return Err(self.error("expected `benefit`, `extra-flags` or `{`"));
            }
        }
        Ok(())
    }

    fn statement(&mut self, rule: &mut RuleSyntax, in_target: bool) -> Parsed<()> {
        if in_target && self.peek("where") {
            return Err(self.error("`where` goes before `=>`"));
        }
        let mut results = Vec::new();
        if self.peek("%") {
            results = self.list("=", Reader::value)?;
        }
        if let [name] = &results[..] {
            let name = name.clone();
            if self.eat("const") {
                let value = self.expression()?;
                self.expect(":")?;
                let kind = if in_target { InputKind::Built } else { InputKind::Matched }(value);
                rule.inputs.push(Input { name, ty: self.ty()?, kind });
                return Ok(());
            }
            if in_target && self.peek("%") {
                rule.aliases.push((name, self.value()?));
                return Ok(());
            }
        }
        if self.peek("%") {
            return Err(self.error("`%a = %b` is allowed only after `=>`"));
        }
        if !self.rest().starts_with(|c: char| c.is_ascii_alphabetic() || matches!(c, '"' | '_')) {
            let closer = if in_target { "}" } else { "=>" };
            return Err(self.error(format!("expected an operation or `{closer}`")));
        }
        let text = self.balanced("([{", ")]}", |rest| rest.starts_with(LINE_ENDS));
        if in_target { &mut rule.target } else { &mut rule.source }
            .push(Statement { results, text });
        Ok(())
    }

    fn ty(&mut self) -> Parsed<Span> {
        if self.rest().starts_with(|c: char| c.is_ascii_uppercase()) {
            return Err(self.error("expected a type; a type variable starts with `!`, as in !T"));
        }
        let ends = |rest: &str| rest.starts_with(|c: char| c == ',' || c.is_whitespace());
        let span = self.balanced("([<", ")]>}", ends);
        if span.is_empty() { Err(self.error("expected a type")) } else { Ok(span) }
    }
}
