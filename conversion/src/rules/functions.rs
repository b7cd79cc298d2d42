//! Writes a rule as the text of IR functions, which the checkers read.

use std::fmt::Write;

use pebble_ir::{Int, Type};

use super::TypeClass;
use super::definition::{Definition, Piece};
use super::formulas::{BinaryOp, Formulas, Term, UnaryOp};
use super::syntax::{InputKind, Span};
use super::template::Template;
use super::vocabulary::{Vocabulary, Word};

/// The rule's text with other names for its slots and type variables.
struct Spelling<'a> {
    rule: &'a Definition,
    slots: Vec<String>,
    variables: Vec<String>,
}

impl<'a> Spelling<'a> {
    fn new(rule: &'a Definition, variables: Vec<String>) -> Spelling<'a> {
        let slots = (0..rule.slots.len()).map(|slot| rule.unique_name(slot)).collect();
        Spelling { rule, slots, variables }
    }

    fn span(&self, span: &Span) -> String {
        let pieces = self.rule.pieces(span).into_iter().map(|(_, piece)| match piece {
            Piece::Text(text) => text,
            Piece::Slot(slot) => &self.slots[slot],
            Piece::TypeVariable(index) => &self.variables[index],
        });
        pieces.collect()
    }

    fn list(&self, slots: impl IntoIterator<Item = usize>) -> String {
        slots.into_iter().map(|slot| &*self.slots[slot]).collect::<Vec<_>>().join(", ")
    }

    /// Returns a line for each operation of the source and then of the target.
    fn lines(&self) -> Vec<String> {
        let lines = self.rule.statements().map(|(statement, results)| {
            let equals = if results.is_empty() { "" } else { " = " };
            format!("  {}{equals}{}\n", self.list(results), self.span(&statement.text))
        });
        lines.collect()
    }
}

pub(super) fn function(
    name: &str,
    arguments: &[String],
    body: &str,
    results: &str,
    types: &str,
) -> String {
    let returned = if results.is_empty() { String::new() } else { format!(" {results} : {types}") };
    let arguments = arguments.join(", ");
    format!("<function> @{name}({arguments}) -> ({types}) {{\n{body}  <return>{returned}\n}}\n")
}

fn result_types(rule: &Definition, template: &Template) -> String {
    let types = template.types[template.root().results.clone()].iter();
    types.map(|&ty| rule.context.show_type(ty)).collect::<Vec<_>>().join(", ")
}

/// Returns the rule's source as an example for the pattern checker, or `None` if it has more type
/// variables than an example supports.
pub(super) fn example(rule: &Definition, outline: &Template) -> Option<String> {
    let (mut integers, mut floats) = (["$T", "$U", "$V"].into_iter(), ["$F", "$G"].into_iter());
    let variables = rule.syntax.type_variables.iter().map(|variable| {
        if variable.class == TypeClass::Float { floats.next() } else { integers.next() }
            .map(String::from)
    });
    let spelling = Spelling::new(rule, variables.collect::<Option<_>>()?);
    let (mut arguments, mut body) = (Vec::new(), String::new());
    let mut placeholders = ('a'..='z').map(|letter| format!("$c{letter}"));
    for (input, name) in rule.syntax.inputs.iter().zip(&spelling.slots) {
        let ty = spelling.span(&input.ty);
        let value = match &input.kind {
            InputKind::AnyValue => {
                arguments.push(format!("{name}: {ty}"));
                continue;
            }
            InputKind::Built(_) => continue,
            InputKind::Matched(value) => {
                match value.iter().map(|(_, span)| rule.text(span)).collect::<Vec<_>>()[..] {
                    [digit @ ("0" | "1")] => digit.to_owned(),
                    ["1", "-"] => "-1".to_owned(),
                    _ => placeholders.next()?,
                }
            }
            InputKind::AnyConstant => placeholders.next()?,
        };
        let _ = writeln!(body, "  {name} = <constant> {value} : {ty}");
    }
    body += &spelling.lines()[..outline.source.len()].concat();
    let mut types = result_types(rule, outline);
    for (&marker, variable) in outline.variables.iter().zip(&spelling.variables) {
        types = types.replace(&rule.context.show_type(marker), variable);
    }
    Some(function(
        "example",
        &arguments,
        &body,
        &spelling.list(outline.root().results.clone()),
        &types,
    ))
}

/// Implements [`Rule::pair`](super::Rule::pair).
pub(super) fn pair(
    rule: &Definition,
    template: &Template,
    types: &[Type],
    names: &'static Vocabulary,
) -> String {
    let mut spelling =
        Spelling::new(rule, types.iter().map(|&ty| rule.context.show_type(ty)).collect());
    let formulas = &template.formulas;
    let mut arith = Arith { names, text: String::new(), count: 0 };
    let terms = arith.terms(formulas, &spelling.slots);
    let mut arguments = Vec::new();
    for (slot, input) in rule.syntax.inputs.iter().enumerate() {
        let typed = format!("{}: {}", spelling.slots[slot], spelling.span(&input.ty));
        match (&input.kind, formulas.inputs[slot]) {
            (InputKind::AnyConstant, _) => {
                arguments.push(format!("{typed} {{{}}}", names.0(Word::NoUndef)))
            }
            (_, Some(term)) => spelling.slots[slot].clone_from(&terms[term]),
            (_, None) => arguments.push(typed),
        }
    }
    let (constants, holds) = (arith.text, &terms[formulas.precondition]);
    let assumption = match formulas.terms[formulas.precondition] {
        Term::Literal(_) => String::new(),
        _ => format!("  %k.assumed = {} {holds}, {holds} : i1\n", names.0(Word::DivUI)),
    };
    let mut lines = spelling.lines();
    let source = format!("{constants}{assumption}{}", lines[..template.source.len()].concat());
    // Only the root is replaced, so the target keeps the source's other operations.
    lines.remove(template.source.len() - 1);
    let target = format!("{constants}{}", lines.concat());
    let types = result_types(rule, template);
    [
        function(
            "src",
            &arguments,
            &source,
            &spelling.list(template.root().results.clone()),
            &types,
        ),
        function(
            "tgt",
            &arguments,
            &target,
            &spelling.list(rule.replacements.iter().copied()),
            &types,
        ),
        function("applies", &arguments, &constants, holds, "i1"),
        function("never", &arguments, "  %k.false = <constant> false\n", "%k.false", "i1"),
    ]
    .concat()
}

/// Writes [`Formulas`] as operations that yield no poison and have no undefined behavior.
struct Arith {
    names: &'static Vocabulary,
    text: String,
    count: usize,
}

impl Arith {
    /// Writes all terms, and returns the name of each.
    fn terms(&mut self, formulas: &Formulas, parameters: &[String]) -> Vec<String> {
        let mut names: Vec<String> = Vec::new();
        for (term, &width) in formulas.terms.iter().zip(&formulas.widths) {
            names.push(match *term {
                Term::Parameter(slot) => parameters[slot].clone(),
                Term::Literal(ref value) => self.constant(value),
                Term::Unary(op, a) => self.count_bits(op, &names[a], width),
                Term::Binary(op, a, b) => self.binary(op, &names[a], &names[b], formulas.widths[a]),
                Term::Select(c, a, b) => {
                    self.op(Word::Select, &[&names[c], &names[a], &names[b]], width)
                }
                Term::Resize { term, signed, .. } => {
                    self.resize(&names[term], formulas.widths[term], width, signed)
                }
            });
        }
        names
    }

    fn line(&mut self, word: Word, operation: std::fmt::Arguments<'_>) -> String {
        self.count += 1;
        let _ = writeln!(self.text, "  %k.{} = {} {operation}", self.count, self.names.0(word));
        format!("%k.{}", self.count)
    }

    fn op(&mut self, name: Word, operands: &[&str], width: u32) -> String {
        self.line(name, format_args!("{} : i{width}", operands.join(", ")))
    }

    fn constant(&mut self, value: &Int) -> String {
        self.line(Word::Constant, format_args!("{} : i{}", value.unsigned(), value.width()))
    }

    fn with_number(&mut self, name: Word, value: &str, number: i64, width: u32) -> String {
        let number = self.constant(&Int::from_i64(width, number));
        self.op(name, &[value, &number], width)
    }

    fn resize(&mut self, value: &str, from: u32, to: u32, signed: bool) -> String {
        let name = match to.cmp(&from) {
            std::cmp::Ordering::Equal => return value.to_owned(),
            std::cmp::Ordering::Less => Word::TruncI,
            std::cmp::Ordering::Greater if signed => Word::ExtSI,
            std::cmp::Ordering::Greater => Word::ExtUI,
        };
        self.line(name, format_args!("{value} : i{from} to i{to}"))
    }

    fn binary(&mut self, op: BinaryOp, a: &str, b: &str, width: u32) -> String {
        let name = match op {
            BinaryOp::Add => Word::AddI,
            BinaryOp::Sub => Word::SubI,
            BinaryOp::Mul => Word::MulI,
            BinaryOp::And => Word::AndI,
            BinaryOp::Or => Word::OrI,
            BinaryOp::Xor => Word::XOrI,
            BinaryOp::Eq => return self.op(Word::CmpI, &["eq", a, b], width),
            BinaryOp::Ult => return self.op(Word::CmpI, &["ult", a, b], width),
            BinaryOp::Slt => return self.op(Word::CmpI, &["slt", a, b], width),
            BinaryOp::UDiv => return self.divide(Word::DivUI, a, b, width, false),
            BinaryOp::URem => return self.divide(Word::RemUI, a, b, width, false),
            BinaryOp::SDiv => return self.divide(Word::DivSI, a, b, width, true),
            BinaryOp::SRem => return self.divide(Word::RemSI, a, b, width, true),
            BinaryOp::Shl => return self.shift(Word::ShLI, a, b, width),
            BinaryOp::LShr => return self.shift(Word::ShRUI, a, b, width),
            BinaryOp::AShr => {
                let amount = self.with_number(Word::MinUI, b, i64::from(width) - 1, width);
                return self.op(Word::ShRSI, &[a, &amount], width);
            }
        };
        self.op(name, &[a, b], width)
    }

    /// One extra bit keeps the signed minimum divided by -1 in range. The precondition rules out a
    /// zero divisor.
    fn divide(&mut self, name: Word, a: &str, b: &str, width: u32, signed: bool) -> String {
        let wide = width + u32::from(signed);
        let (a, b) = (self.resize(a, width, wide, signed), self.resize(b, width, wide, signed));
        let divisor = self.with_number(Word::MaxUI, &b, 1, wide);
        let result = self.op(name, &[&a, &divisor], wide);
        self.resize(&result, wide, width, signed)
    }

    fn shift(&mut self, name: Word, a: &str, b: &str, width: u32) -> String {
        let limit = self.constant(&Int::from_i64(width, width.into()));
        let fits = self.binary(BinaryOp::Ult, b, &limit, width);
        let (shifted, zero) = (self.op(name, &[a, b], width), self.constant(&Int::zero(width)));
        self.op(Word::Select, &[&fits, &shifted, &zero], width)
    }

    /// Sets exactly the bits that are to be counted, and sums them.
    fn count_bits(&mut self, op: UnaryOp, value: &str, width: u32) -> String {
        let mut ones = value.to_owned();
        if op != UnaryOp::Popcount {
            let shift = if op == UnaryOp::LeadingZeros { Word::ShRUI } else { Word::ShLI };
            for amount in
                (0..32).map(|power| 1 << power).take_while(|&amount| amount < width.into())
            {
                let shifted = self.with_number(shift, &ones, amount, width);
                ones = self.op(Word::OrI, &[&ones, &shifted], width);
            }
            ones = self.with_number(Word::XOrI, &ones, -1, width);
        }
        let zero = self.constant(&Int::zero(width));
        (0..width).fold(zero, |sum, place| {
            let shifted = self.with_number(Word::ShRUI, &ones, place.into(), width);
            let bit = self.with_number(Word::AndI, &shifted, 1, width);
            self.op(Word::AddI, &[&sum, &bit], width)
        })
    }
}
