//! Assigns bit widths to a rule's constant expressions, and lowers them to [`Term`]s.

use pebble_ir::{Context, Diagnostic, Int, Type, suggest};
use rustc_hash::FxHashMap;

use super::definition::Definition;
use super::formulas::BinaryOp::{self, *};
use super::formulas::{Formulas, Term, UnaryOp};
use super::syntax::{Expression, InputKind, Item, Span};

/// Each function, with the number of its arguments.
const FUNCTIONS: &[(usize, &[&str])] = &[
    (1, &["abs", "log2", "is_power_of_2", "popcount", "clz", "ctz"]),
    (1, &["width", "signed_min", "signed_max"]),
    (2, &["sdiv", "udiv", "srem", "urem", "lshr", "ashr", "smin", "smax", "umin", "umax"]),
    (2, &["ult", "ule", "ugt", "uge", "sext", "zext", "trunc"]),
    (2, &["sadd_overflows", "ssub_overflows", "smul_overflows"]),
    (2, &["uadd_overflows", "usub_overflows", "umul_overflows"]),
    (3, &["select"]),
];

/// The value of part of an expression.
#[derive(Clone)]
enum Operand {
    /// An untyped number, which takes the width of the operand that it is combined with.
    Number(Int),
    Term(usize),
    /// An integer type, by its width.
    Type(u32),
}

type Typed<T> = Result<T, String>;

/// Compiles the formulas of `rule`, given `types` for its variables and `input_types` for its
/// inputs.
pub(super) fn compile(
    rule: &Definition,
    context: &Context,
    types: &[Type],
    input_types: &[Type],
) -> Result<Formulas, Diagnostic> {
    let widths = types.iter().chain(input_types).filter_map(|&ty| constant_width(context, ty));
    let mut compiler = Compiler {
        rule,
        context,
        types,
        number_width: 2 * widths.max().unwrap_or(0).max(128) + 2,
        constants: FxHashMap::default(),
        formulas: Formulas::default(),
    };
    compiler.formulas.precondition = compiler.push(Term::Literal(Int::from_bool(true)), 1);
    for (index, (input, &ty)) in rule.syntax.inputs.iter().zip(input_types).enumerate() {
        let width = constant_width(context, ty).ok_or_else(|| {
            rule.error(&input.ty, "`const` needs a signless integer type")
                .note("write any other constant as an operation")
        });
        let term = match &input.kind {
            InputKind::AnyValue => {
                compiler.formulas.inputs.push(None);
                continue;
            }
            InputKind::AnyConstant => compiler.push(Term::Parameter(index), width?),
            InputKind::Matched(expression) | InputKind::Built(expression) => {
                compiler.expression(expression, width?)?
            }
        };
        compiler.formulas.inputs.push(Some(term));
        compiler.constants.insert(rule.text(&input.name), term);
    }
    for precondition in &rule.syntax.preconditions {
        let term = compiler.expression(precondition, 1)?;
        compiler.require(term);
    }
    Ok(compiler.formulas)
}

/// Returns the bit width of `ty` or of its elements, if they are signless integers or `index`.
pub(super) fn constant_width(context: &Context, ty: Type) -> Option<u32> {
    let element = context.element_type(ty);
    let width = if element == Type::INDEX {
        context.scalar_width(element)
    } else {
        context.int_width(element)
    };
    width.filter(|&width| width > 0)
}

struct Compiler<'a> {
    rule: &'a Definition,
    context: &'a Context,
    types: &'a [Type],
    /// The width of untyped numbers. It is large enough that arithmetic on them does not wrap.
    number_width: u32,
    constants: FxHashMap<&'a str, usize>,
    formulas: Formulas,
}

impl Compiler<'_> {
    fn expression(&mut self, expression: &Expression, width: u32) -> Result<usize, Diagnostic> {
        let rule = self.rule;
        let mut stack = Vec::new();
        for (item, span) in expression {
            let operand = self.item(*item, span, &mut stack);
            stack.push(operand.map_err(|message| rule.error(span, message))?);
        }
        let (_, last) = &expression[expression.len() - 1];
        self.at_width(&stack[0], width).map_err(|message| rule.error(last, message))
    }

    fn item(&mut self, item: Item, span: &Span, stack: &mut Vec<Operand>) -> Typed<Operand> {
        let text = self.rule.text(span);
        Ok(match item {
            Item::Number(number) => Operand::Number(Int::from_u128(self.number_width, number)),
            Item::Truth(truth) => self.literal(Int::from_bool(truth)),
            Item::Value => Operand::Term(*self.constants.get(text).ok_or_else(|| {
                format!("{text} is neither a `const` parameter nor an earlier `const` line")
            })?),
            Item::Type => {
                let variables = &self.rule.syntax.type_variables;
                let width = match variables.iter().position(|variable| variable.name == text) {
                    Some(index) => {
                        self.context.scalar_width(self.context.element_type(self.types[index]))
                    }
                    None => text
                        .strip_prefix('i')
                        .and_then(|bits| bits.parse::<u16>().ok())
                        .map(u32::from),
                };
                let unknown = || format!("'{text}' is not a type variable or an integer type");
                Operand::Type(width.filter(|&width| width > 0).ok_or_else(unknown)?)
            }
            Item::Apply(count) => {
                let arguments = stack.split_off(stack.len() - count);
                self.apply(text, &arguments)?
            }
        })
    }

    fn apply(&mut self, name: &str, arguments: &[Operand]) -> Typed<Operand> {
        let (zero, one) = (self.number(0), self.number(1));
        Ok(match (name, arguments) {
            ("+", [a, b]) => self.binary(Add, a, b)?,
            ("-", [a, b]) => self.binary(Sub, a, b)?,
            ("*", [a, b]) => self.binary(Mul, a, b)?,
            ("&", [a, b]) => self.binary(And, a, b)?,
            ("|", [a, b]) => self.binary(Or, a, b)?,
            ("^", [a, b]) => self.binary(Xor, a, b)?,
            ("<<", [a, b]) => self.binary(Shl, a, b)?,
            ("lshr", [a, b]) => self.binary(LShr, a, b)?,
            ("ashr", [a, b]) => self.binary(AShr, a, b)?,
            ("sdiv", [a, b]) => self.divide(SDiv, a, b)?,
            ("udiv", [a, b]) => self.divide(UDiv, a, b)?,
            ("srem", [a, b]) => self.divide(SRem, a, b)?,
            ("urem", [a, b]) => self.divide(URem, a, b)?,
            ("-", [a]) => self.binary(Sub, &zero, a)?,
            ("~", [a]) => self.binary(Xor, a, &self.number(-1))?,

            ("==", [a, b]) => self.binary(Eq, a, b)?,
            ("<", [a, b]) | (">", [b, a]) => self.less(Slt, a, b)?,
            ("ult", [a, b]) | ("ugt", [b, a]) => self.less(Ult, a, b)?,
            ("!=", _) => self.negated("==", arguments)?,
            (">=", _) => self.negated("<", arguments)?,
            ("<=", _) => self.negated(">", arguments)?,
            ("uge", [_, _]) => self.negated("ult", arguments)?,
            ("ule", [_, _]) => self.negated("ugt", arguments)?,
            ("not", [a]) => self.logic(Xor, a, &one)?,
            ("and", [a, b]) => self.logic(And, a, b)?,
            ("or", [a, b]) => self.logic(Or, a, b)?,

            ("select", [condition, a, b]) => self.select(condition, a, b)?,
            ("smin" | "smax" | "umin" | "umax", [a, b]) => {
                let less = self.less(if name.starts_with('s') { Slt } else { Ult }, a, b)?;
                let (a, b) = if name.ends_with("min") { (a, b) } else { (b, a) };
                self.select(&less, a, b)?
            }
            ("abs", [a]) => {
                let negated = self.binary(Sub, &zero, a)?;
                self.apply("smax", &[a.clone(), negated])?
            }

            ("popcount", [a]) => self.unary(UnaryOp::Popcount, a)?,
            ("ctz", [a]) => self.unary(UnaryOp::TrailingZeros, a)?,
            ("clz", [Operand::Number(_)]) => return Err("`clz` needs a typed operand".into()),
            ("clz", [a]) => self.unary(UnaryOp::LeadingZeros, a)?,
            ("log2", [a]) => {
                let zeros = self.unary(UnaryOp::LeadingZeros, a)?;
                let highest = self.number(i64::from(self.width(&[a])?) - 1);
                self.binary(Sub, &highest, &zeros)?
            }
            ("is_power_of_2", [a]) => {
                let below = self.binary(Sub, a, &one)?;
                let lowest_and_below = self.binary(Xor, a, &below)?;
                self.binary(Ult, &below, &lowest_and_below)?
            }

            ("width", &[Operand::Type(width)]) => self.number(width.into()),
            ("signed_min", &[Operand::Type(width)]) => self.literal(Int::signed_min(width)),
            ("signed_max", &[Operand::Type(width)]) => self.literal(Int::signed_max(width)),
            ("sext" | "zext" | "trunc", &[ref a, Operand::Type(width)]) => {
                self.resize(a, width, name == "sext")?
            }
            ("width" | "signed_min" | "signed_max", [_]) | ("sext" | "zext" | "trunc", [_, _]) => {
                return Err(format!("the last argument of `{name}` is a type, such as !T"));
            }

            ("sadd_overflows", [a, b]) => self.overflows(Add, true, a, b)?,
            ("ssub_overflows", [a, b]) => self.overflows(Sub, true, a, b)?,
            ("smul_overflows", [a, b]) => self.overflows(Mul, true, a, b)?,
            ("uadd_overflows", [a, b]) => self.overflows(Add, false, a, b)?,
            ("usub_overflows", [a, b]) => self.overflows(Sub, false, a, b)?,
            ("umul_overflows", [a, b]) => self.overflows(Mul, false, a, b)?,
            _ => return Err(misuse(name)),
        })
    }

    fn unary(&mut self, op: UnaryOp, operand: &Operand) -> Typed<Operand> {
        if let Operand::Number(number) = operand {
            return Ok(Operand::Number(op.apply(number)));
        }
        let width = self.width(&[operand])?;
        let term = self.at_width(operand, width)?;
        Ok(Operand::Term(self.push(Term::Unary(op, term), width)))
    }

    fn binary(&mut self, op: BinaryOp, left: &Operand, right: &Operand) -> Typed<Operand> {
        if let (Operand::Number(left), Operand::Number(right)) = (left, right) {
            let value = op.apply(left, right);
            return Ok(if op.is_comparison() {
                self.literal(value)
            } else {
                Operand::Number(value)
            });
        }
        let width = self.width(&[left, right])?;
        let term = Term::Binary(op, self.at_width(left, width)?, self.at_width(right, width)?);
        Ok(Operand::Term(self.push(term, if op.is_comparison() { 1 } else { width })))
    }

    fn logic(&mut self, op: BinaryOp, left: &Operand, right: &Operand) -> Typed<Operand> {
        let term = Term::Binary(op, self.at_width(left, 1)?, self.at_width(right, 1)?);
        Ok(Operand::Term(self.push(term, 1)))
    }

    fn negated(&mut self, name: &str, arguments: &[Operand]) -> Typed<Operand> {
        let opposite = self.apply(name, arguments)?;
        self.apply("not", &[opposite])
    }

    /// Compares two operands. A number that does not fit the other operand's type is not wrapped,
    /// so `%c < width(!T)` holds at `i1`.
    fn less(&mut self, op: BinaryOp, left: &Operand, right: &Operand) -> Typed<Operand> {
        if let (Operand::Number(number), Operand::Term(term))
        | (Operand::Term(term), Operand::Number(number)) = (left, right)
        {
            let wrapped = number.resize_signed(self.formulas.widths[*term]);
            let fits = match op {
                Slt => wrapped.resize_signed(self.number_width) == *number,
                _ => number.is_negative() || wrapped.resize_unsigned(self.number_width) == *number,
            };
            if !fits {
                let is_left = matches!(left, Operand::Number(_));
                return Ok(self.literal(Int::from_bool(is_left == number.is_negative())));
            }
        }
        self.binary(op, left, right)
    }

    fn divide(&mut self, op: BinaryOp, left: &Operand, right: &Operand) -> Typed<Operand> {
        let divisor = match (left, right) {
            (Operand::Term(term), _) => {
                Operand::Term(self.at_width(right, self.formulas.widths[*term])?)
            }
            _ => right.clone(),
        };
        let defined = self.apply("!=", &[divisor.clone(), self.number(0)])?;
        let defined = self.at_width(&defined, 1)?;
        self.require(defined);
        self.binary(op, left, &divisor)
    }

    fn select(&mut self, condition: &Operand, set: &Operand, clear: &Operand) -> Typed<Operand> {
        let condition = self.at_width(condition, 1)?;
        if let Term::Literal(known) = &self.formulas.terms[condition]
            && matches!((set, clear), (Operand::Number(_), Operand::Number(_)))
        {
            return Ok(if known.is_zero() { clear } else { set }.clone());
        }
        let width = self.typed_width(set, clear)?;
        let term =
            Term::Select(condition, self.at_width(set, width)?, self.at_width(clear, width)?);
        Ok(Operand::Term(self.push(term, width)))
    }

    fn resize(&mut self, operand: &Operand, width: u32, signed: bool) -> Typed<Operand> {
        Ok(Operand::Term(match *operand {
            Operand::Term(term) => self.push(Term::Resize { term, width, signed }, width),
            _ => self.at_width(operand, width)?,
        }))
    }

    fn overflows(
        &mut self,
        op: BinaryOp,
        signed: bool,
        a: &Operand,
        b: &Operand,
    ) -> Typed<Operand> {
        let width = self.typed_width(a, b)?;
        let (a, b) =
            (Operand::Term(self.at_width(a, width)?), Operand::Term(self.at_width(b, width)?));
        let wrapped = self.binary(op, &a, &b)?;
        let wide = if op == Mul { 2 * width } else { width + 1 };
        let (a, b) = (self.resize(&a, wide, signed)?, self.resize(&b, wide, signed)?);
        let compared = [self.binary(op, &a, &b)?, self.resize(&wrapped, wide, signed)?];
        self.apply("!=", &compared)
    }

    /// Returns the width of the first of `operands` that has a type.
    fn width(&self, operands: &[&Operand]) -> Typed<u32> {
        let typed = operands.iter().find(|operand| !matches!(operand, Operand::Number(_)));
        match typed {
            Some(Operand::Term(term)) => Ok(self.formulas.widths[*term]),
            Some(_) => Err("expected a value, not a type".into()),
            None => Ok(self.number_width),
        }
    }

    fn typed_width(&self, left: &Operand, right: &Operand) -> Typed<u32> {
        if let (Operand::Number(_), Operand::Number(_)) = (left, right) {
            return Err("neither operand has a type: give one with `sext(NUMBER, !T)`".into());
        }
        self.width(&[left, right])
    }

    fn at_width(&mut self, operand: &Operand, width: u32) -> Typed<usize> {
        match *operand {
            Operand::Number(ref number) => {
                Ok(self.push(Term::Literal(number.resize_signed(width)), width))
            }
            Operand::Term(term) if self.formulas.widths[term] == width => Ok(term),
            Operand::Term(term) => {
                Err(format!("expected i{width}, but this is i{}", self.formulas.widths[term]))
            }
            Operand::Type(_) => Err("expected a value, not a type".into()),
        }
    }

    fn require(&mut self, condition: usize) {
        let both = Term::Binary(And, self.formulas.precondition, condition);
        self.formulas.precondition = self.push(both, 1);
    }

    fn number(&self, value: i64) -> Operand {
        Operand::Number(Int::from_i64(self.number_width, value))
    }

    fn literal(&mut self, value: Int) -> Operand {
        let width = value.width();
        Operand::Term(self.push(Term::Literal(value), width))
    }

    fn push(&mut self, term: Term, width: u32) -> usize {
        self.formulas.terms.push(term);
        self.formulas.widths.push(width);
        self.formulas.terms.len() - 1
    }
}

/// Returns the error message for a call of `name` that matches no function.
fn misuse(name: &str) -> String {
    if let Some((count, _)) = FUNCTIONS.iter().find(|(_, names)| names.contains(&name)) {
        return format!("`{name}` takes {count} argument{}", if *count == 1 { "" } else { "s" });
    }
    match suggest(name, FUNCTIONS.iter().flat_map(|(_, names)| names.iter().copied())) {
        Some(known) => format!("unknown function '{name}'; did you mean '{known}'?"),
        None => format!("unknown function '{name}'"),
    }
}
