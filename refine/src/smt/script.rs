//! Writes a formula as SMT-LIB. User text cannot be injected, because terms are named by number.
//!
//! One-bit terms are written as `Bool`, which solvers reason about best.

use std::collections::BTreeSet;
use std::fmt::Write;

use pebble_ir::Int;
use pebble_ir::meaning::Sort;
use pebble_ir::meaning::code::{BinaryOp, Expr, UnaryOp};
use rustc_hash::FxHashMap;

use super::terms::{Node, Term, Terms};

/// How costly operations, such as division, are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Encoding {
    /// With their exact semantics.
    Exact,
    /// As uninterpreted functions. `unsat` carries over to the exact encoding, but `sat` does not.
    Abstract,
}

/// Declarations and one assertion, without `check-sat`.
pub(super) struct Script {
    pub text: String,
    /// The variables that a model gives values to.
    pub variables: Vec<Term>,
    /// Whether it has neither float arithmetic nor quantifiers.
    pub is_plain: bool,
}

/// The script that asks for values under which `formula` holds for all values of `bound`.
pub(super) fn write(terms: &Terms, formula: Term, bound: &[Term], encoding: Encoding) -> Script {
    let support = terms.support(formula);
    let mut writer = Writer { terms, encoding, functions: BTreeSet::new() };
    let (mut variables, mut quantified, mut definitions) = (Vec::new(), Vec::new(), String::new());
    // Terms of one depth share a `let`, which keeps the nesting shallow for solvers' parsers.
    let (mut depths, mut lets) = (FxHashMap::default(), Vec::<String>::new());
    for &term in &support {
        match terms.node(term) {
            Node::Constant(_) => {}
            Node::Variable(_) if bound.binary_search(&term).is_ok() => quantified.push(term),
            Node::Variable(_) => variables.push(term),
            // SMT-LIB has no float-to-bits function, so use a variable that converts back to the
            // float.
            Node::Apply(Expr::Unary(UnaryOp::FloatToBits, float)) => {
                if bound.is_empty() { &mut variables } else { &mut quantified }.push(term);
                let (to_float, float) = (to_float(terms.sort(float)), writer.name(float));
                write!(definitions, " (= ({to_float} t{}) {float})", term.0).ok();
            }
            // The model must include its value, so it is a variable too.
            Node::Given(field, place) => {
                if bound.is_empty() { &mut variables } else { &mut quantified }.push(term);
                let value =
                    writer.unknown_function(&format!("{field:?}"), &place, terms.sort(term));
                write!(definitions, " (= t{} {value})", term.0).ok();
            }
            node => {
                let mut depth = 0;
                node.for_each_operand(|a| depth = depth.max(depths.get(&a).copied().unwrap_or(0)));
                depths.insert(term, depth + 1);
                lets.resize(lets.len().max(depth + 1), String::new());
                write!(lets[depth], "\n  (t{} {})", term.0, writer.definition(term, &node)).ok();
            }
        }
    }
    let has_floats = support.iter().any(|&term| matches!(terms.sort(term), Sort::Float(_)));
    let logic = match (has_floats, quantified.is_empty(), writer.functions.is_empty()) {
        (false, true, true) => "QF_BV",
        (false, true, false) => "QF_UFBV",
        (false, false, true) => "BV",
        (true, true, true) => "QF_BVFP",
        _ => "ALL",
    };
    let mut text = format!("(set-option :produce-models true)\n(set-logic {logic})\n");
    text.extend(writer.functions.iter().map(String::as_str));
    let typed = |term: &Term| format!("t{} {}", term.0, sort_name(terms.sort(*term)));
    text.extend(variables.iter().map(|term| format!("(declare-const {})\n", typed(term))));
    let mut body: String = lets.iter().map(|bindings| format!("(let ({bindings})\n")).collect();
    let connective = if quantified.is_empty() { "and" } else { "=>" };
    match writer.name(formula) {
        formula if definitions.is_empty() => body.push_str(&formula),
        formula => body.push_str(&format!("({connective} (and true{definitions}) {formula})")),
    }
    body.push_str(&")".repeat(lets.len()));
    if !quantified.is_empty() {
        let bindings: String = quantified.iter().map(|term| format!("({})", typed(term))).collect();
        body = format!("(forall ({bindings})\n{body})");
    }
    writeln!(text, "(assert\n{body})").ok();
    let computes_float =
        |&term: &Term| matches!(terms.sort(term), Sort::Float(_)) && is_costly(terms, term);
    let is_plain = quantified.is_empty() && !support.iter().any(computes_float);
    Script { text, variables, is_plain }
}

/// Whether `term` is an operation that solvers expand into a large circuit.
pub(super) fn is_costly(terms: &Terms, term: Term) -> bool {
    use {BinaryOp::*, UnaryOp::*};
    match terms.node(term) {
        Node::Apply(Expr::Binary(Mul | UDiv | SDiv | URem | SRem, ..)) => terms.width(term) > 8,
        Node::Apply(Expr::Binary(op, ..)) => op.is_float() && !op.is_comparison(),
        Node::Apply(Expr::Unary(op, _)) => {
            matches!(
                op,
                SignedToFloat | UnsignedToFloat | FloatToSigned | FloatToUnsigned | FloatSqrt
            )
        }
        Node::Apply(Expr::Fma(..)) => true,
        _ => false,
    }
}

struct Writer<'a> {
    terms: &'a Terms,
    encoding: Encoding,
    /// The declarations of the uninterpreted functions used so far.
    functions: BTreeSet<String>,
}

impl Writer<'_> {
    fn name(&self, term: Term) -> String {
        match (self.terms.value(term), self.terms.sort(term)) {
            (None, _) => format!("t{}", term.0),
            (Some(value), Sort::BOOL) => (!value.is_zero()).to_string(),
            (Some(bits), sort @ Sort::Float(_)) => {
                format!("({} {})", to_float(sort), literal(&bits))
            }
            (Some(value), _) => literal(&value),
        }
    }

    /// Writes `term` as an operand that must not be a `Bool`, converting it to a bit vector if
    /// needed.
    fn operand(&self, term: Term) -> String {
        let name = self.name(term);
        if self.terms.sort(term) == Sort::BOOL { format!("(ite {name} #b1 #b0)") } else { name }
    }

    fn definition(&mut self, term: Term, node: &Node) -> String {
        let sort = self.terms.sort(term);
        if let Some(condition) = self.condition(node) {
            return condition;
        }
        let value = match *node {
            Node::Unknown(name, a) => return self.unknown_function(name, &[a], sort),
            Node::Apply(Expr::Binary(op, a, b)) if op.is_unknown() => {
                return self.unknown_function(&format!("{op:?}"), &[a, b], sort);
            }
            Node::Apply(expr)
                if self.encoding == Encoding::Abstract && is_costly(self.terms, term) =>
            {
                return match expr {
                    Expr::Unary(op, a) => self.unknown_function(&format!("{op:?}"), &[a], sort),
                    Expr::Binary(op, a, b) => {
                        self.unknown_function(&format!("{op:?}"), &[a, b], sort)
                    }
                    Expr::Fma(a, b, c) => self.unknown_function("Fma", &[a, b, c], sort),
                    Expr::Select(..) => unreachable!("a selection is not costly"),
                };
            }
            Node::Apply(Expr::Unary(op, a)) => self.unary(op, a, sort),
            Node::Apply(Expr::Binary(BinaryOp::FloatRem, a, b)) => {
                fmod(&self.name(a), &self.name(b))
            }
            Node::Apply(Expr::Binary(op, a, b)) => {
                format!("({} {} {})", operator(op), self.operand(a), self.operand(b))
            }
            Node::Apply(Expr::Fma(a, b, c)) => {
                format!("(fp.fma RNE {} {} {})", self.name(a), self.name(b), self.name(c))
            }
            Node::Extract(whole, low) => {
                format!("((_ extract {} {low}) {})", low + sort.width() - 1, self.operand(whole))
            }
            Node::Concat(high, low) => {
                format!("(concat {} {})", self.operand(high), self.operand(low))
            }
            _ => unreachable!("variables, constants and selections are written elsewhere"),
        };
        if sort == Sort::BOOL { format!("(= #b1 {value})") } else { value }
    }

    /// Writes the operations that take or return a `Bool` directly.
    fn condition(&self, node: &Node) -> Option<String> {
        use BinaryOp::*;
        let Node::Apply(expr) = *node else { return None };
        let call = |function: &str, a, b| format!("({function} {} {})", self.name(a), self.name(b));
        let is_bool = |term| self.terms.sort(term) == Sort::BOOL;
        Some(match expr {
            Expr::Select(condition, a, b) => call(&format!("ite {}", self.name(condition)), a, b),
            Expr::Unary(UnaryOp::FloatIsNegative, a) => format!("(fp.isNegative {})", self.name(a)),
            Expr::Binary(Xor, a, super::terms::TRUE) => format!("(not {})", self.name(a)),
            Expr::Binary(And, a, b) if is_bool(a) => call("and", a, b),
            Expr::Binary(Or, a, b) if is_bool(a) => call("or", a, b),
            Expr::Binary(Xor, a, b) if is_bool(a) => call("xor", a, b),
            Expr::Binary(FloatEq, a, b) if a == b => format!("(not (fp.isNaN {}))", self.name(a)),
            Expr::Binary(Eq, a, b) => call("=", a, b),
            Expr::Binary(op, a, b) if op.is_comparison() => {
                format!("({} {} {})", operator(op), self.operand(a), self.operand(b))
            }
            _ => return None,
        })
    }

    fn unary(&self, op: UnaryOp, a: Term, to: Sort) -> String {
        let added = to.width().saturating_sub(self.terms.width(a));
        let function = match op {
            UnaryOp::ZeroExtend => format!("(_ zero_extend {added})"),
            UnaryOp::SignExtend => format!("(_ sign_extend {added})"),
            UnaryOp::FloatNeg => "fp.neg".into(),
            UnaryOp::FloatAbs => "fp.abs".into(),
            UnaryOp::FloatRoundToZero => "fp.roundToIntegral RTZ".into(),
            UnaryOp::FloatRoundUp => "fp.roundToIntegral RTP".into(),
            UnaryOp::FloatRoundDown => "fp.roundToIntegral RTN".into(),
            UnaryOp::FloatRoundAway => "fp.roundToIntegral RNA".into(),
            UnaryOp::FloatRoundToEven => "fp.roundToIntegral RNE".into(),
            UnaryOp::FloatSqrt => "fp.sqrt RNE".into(),
            UnaryOp::FloatConvert | UnaryOp::SignedToFloat => format!("{} RNE", to_float(to)),
            UnaryOp::UnsignedToFloat => format!("(_ to_fp_unsigned {}) RNE", format_of(to)),
            UnaryOp::FloatToSigned => format!("(_ fp.to_sbv {}) RTZ", to.width()),
            UnaryOp::FloatToUnsigned => format!("(_ fp.to_ubv {}) RTZ", to.width()),
            UnaryOp::FloatFromBits => to_float(to),
            UnaryOp::Truncate | UnaryOp::FloatIsNegative | UnaryOp::FloatToBits => {
                unreachable!("{op:?} is written elsewhere")
            }
        };
        format!("({function} {})", self.operand(a))
    }

    fn unknown_function(&mut self, op: &str, operands: &[Term], result: Sort) -> String {
        // Dialects name their own flags, so escape any character that is not a letter.
        let spell = |byte: u8| {
            if byte.is_ascii_alphabetic() {
                char::from(byte).to_string()
            } else {
                format!("_{byte}")
            }
        };
        let op: String = op.bytes().map(spell).collect();
        let from = self.terms.sort(operands[0]);
        let name = format!("{op}.{from}.{result}");
        let sorts =
            operands.iter().map(|&a| sort_name(self.terms.sort(a))).collect::<Vec<_>>().join(" ");
        self.functions.insert(format!("(declare-fun {name} ({sorts}) {})\n", sort_name(result)));
        let operands: Vec<String> = operands.iter().map(|&a| self.name(a)).collect();
        format!("({name} {})", operands.join(" "))
    }
}

fn operator(op: BinaryOp) -> &'static str {
    use BinaryOp::*;
    match op {
        Add => "bvadd",
        Sub => "bvsub",
        Mul => "bvmul",
        UDiv => "bvudiv",
        SDiv => "bvsdiv",
        URem => "bvurem",
        SRem => "bvsrem",
        And => "bvand",
        Or => "bvor",
        Xor => "bvxor",
        Shl => "bvshl",
        LShr => "bvlshr",
        AShr => "bvashr",
        Ult => "bvult",
        Slt => "bvslt",
        FloatAdd => "fp.add RNE",
        FloatSub => "fp.sub RNE",
        FloatMul => "fp.mul RNE",
        FloatDiv => "fp.div RNE",
        FloatEq => "fp.eq",
        FloatLt => "fp.lt",
        Eq | UMulHigh | SMulHigh | FloatRem | Library(_) | FloatPowi => {
            unreachable!("{op:?} is written elsewhere")
        }
    }
}

/// Writes C's `fmod`. `fp.rem` rounds the quotient to nearest, so add the divisor back if it
/// rounded up. That addition is exact.
fn fmod(a: &str, b: &str) -> String {
    format!(
        "(let ((r (fp.rem (fp.abs {a}) (fp.abs {b})))) \
         (let ((m (ite (and (fp.isNegative r) (not (fp.isZero r))) (fp.add RNE r (fp.abs {b})) (fp.abs r)))) \
         (ite (fp.isNegative {a}) (fp.neg m) m)))"
    )
}

fn literal(value: &Int) -> String {
    format!("(_ bv{} {})", value.unsigned(), value.width())
}

fn format_of(sort: Sort) -> String {
    let Sort::Float(format) = sort else { unreachable!("{sort} is not a float") };
    format!("{} {}", format.exponent_bits(), format.fraction_bits() + 1)
}

fn to_float(sort: Sort) -> String {
    format!("(_ to_fp {})", format_of(sort))
}

fn sort_name(sort: Sort) -> String {
    match sort {
        Sort::BOOL => "Bool".into(),
        Sort::Float(_) => format!("(_ FloatingPoint {})", format_of(sort)),
        _ => format!("(_ BitVec {})", sort.width()),
    }
}
