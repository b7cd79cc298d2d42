//! Comparisons and `arith.select`.

use std::cmp::Ordering;

use pebble_ir::definition::{ANY_TYPE, Defaulted, Effects, EnumStorage, bool_like, same_as};
use pebble_ir::meaning::Term;
use pebble_ir::text::{OpDraft, OpParser, OpPrinter, Parsed};
use pebble_ir::{Diagnostic, Int, Module, Op, OpKind, Type, define_enum, define_op};

use super::flags::{FastMathFlags, with_fast_math};
use super::fold::compare as fold;
use super::types::{BOOL_LIKE, FLOAT_LIKE, INTEGER_LIKE};

define_enum! {
    /// The predicate of an integer comparison. The `s` predicates are signed, and the `u`
    /// predicates unsigned.
    pub enum CmpIPredicate: EnumStorage::Integer(Type::I64) => {
        Eq = 0 "eq", Ne = 1 "ne", Slt = 2 "slt", Sle = 3 "sle", Sgt = 4 "sgt", Sge = 5 "sge",
        Ult = 6 "ult", Ule = 7 "ule", Ugt = 8 "ugt", Uge = 9 "uge",
    }
}

impl CmpIPredicate {
    /// The predicate that holds exactly when this one does not.
    #[must_use]
    pub fn inverse(self) -> CmpIPredicate {
        use CmpIPredicate::*;
        [Ne, Eq, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult][self as usize]
    }

    /// The predicate that gives the same result when the operands are swapped.
    #[must_use]
    pub fn swapped(self) -> CmpIPredicate {
        use CmpIPredicate::*;
        [Eq, Ne, Sgt, Sge, Slt, Sle, Ugt, Uge, Ult, Ule][self as usize]
    }

    /// Evaluates the predicate on two integers of the same width.
    pub fn holds(self, lhs: &Int, rhs: &Int) -> bool {
        use CmpIPredicate::*;
        self.accepts(match self {
            Slt | Sle | Sgt | Sge => lhs.cmp_signed(rhs),
            Eq | Ne | Ult | Ule | Ugt | Uge => lhs.cmp_unsigned(rhs),
        })
    }

    pub(crate) fn term<'m>(self, a: Term<'m>, b: Term<'m>) -> Term<'m> {
        use CmpIPredicate::*;
        match self {
            Eq => a.eq(b),
            Slt => a.slt(b),
            Ult => a.ult(b),
            Sgt | Ugt => self.swapped().term(b, a),
            Ne | Sle | Sge | Ule | Uge => !self.inverse().term(a, b),
        }
    }

    pub(crate) fn accepts(self, order: Ordering) -> bool {
        use CmpIPredicate::*;
        match self {
            Eq => order.is_eq(),
            Ne => order.is_ne(),
            Slt | Ult => order.is_lt(),
            Sle | Ule => order.is_le(),
            Sgt | Ugt => order.is_gt(),
            Sge | Uge => order.is_ge(),
        }
    }
}

define_enum! {
    /// The predicate of a float comparison. If either operand is NaN, the `o` (ordered) predicates
    /// are false and the `u` (unordered) predicates are true.
    pub enum CmpFPredicate: EnumStorage::Integer(Type::I64) => {
        False = 0 "false", Oeq = 1 "oeq", Ogt = 2 "ogt", Oge = 3 "oge", Olt = 4 "olt",
        Ole = 5 "ole", One = 6 "one", Ord = 7 "ord", Ueq = 8 "ueq", Ugt = 9 "ugt", Uge = 10 "uge",
        Ult = 11 "ult", Ule = 12 "ule", Une = 13 "une", Uno = 14 "uno", True = 15 "true",
    }
}

impl CmpFPredicate {
    /// Whether the predicate holds for two floats that compare as `order`, which is `None` if
    /// either is NaN.
    pub(super) fn accepts(self, order: Option<Ordering>) -> bool {
        use CmpFPredicate::*;
        match order {
            None => matches!(self, Ueq | Ugt | Uge | Ult | Ule | Une | Uno | True),
            Some(order) => match self {
                False | Uno => false,
                Oeq | Ueq => order.is_eq(),
                Ogt | Ugt => order.is_gt(),
                Oge | Uge => order.is_ge(),
                Olt | Ult => order.is_lt(),
                Ole | Ule => order.is_le(),
                One | Une => order.is_ne(),
                Ord | True => true,
            },
        }
    }
}

define_op! {
    /// Compares two integers with the given predicate.
    ///
    /// ```mlir
    /// %less = arith.cmpi slt, %a, %b : i32
    /// ```
    pub struct CmpI = "arith.cmpi" {
        operands { lhs: one(INTEGER_LIKE), rhs: one(INTEGER_LIKE.same_as("lhs")) }
        results { result: one(bool_like("lhs")) }
        attributes { predicate("predicate"): CmpIPredicate }
        .modelled(&["predicate"])
        .effects(Effects::None)
        .format("$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)")
        .fold(fold::integers)
        .examples(fold::INTEGERS)
        .meaning(|m| m.binary(|a, b| m.op_as::<CmpI>().predicate(m).term(a, b)))
    }
}

define_op! {
    /// Compares two floats with the given predicate.
    ///
    /// ```mlir
    /// %less = arith.cmpf olt, %a, %b : f32
    /// ```
    pub struct CmpF = "arith.cmpf" {
        operands { lhs: one(FLOAT_LIKE), rhs: one(FLOAT_LIKE.same_as("lhs")) }
        results { result: one(bool_like("lhs")) }
        attributes { predicate("predicate"): CmpFPredicate }
        options { fastmath("fastmath"): Defaulted<FastMathFlags> }
        .modelled(&["predicate", "fastmath"])
        .effects(Effects::None)
        .format("$predicate `,` $lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs)")
        .fold(fold::floats)
        .meaning(|m| with_fast_math(m).binary(|a, b| {
            let accepts = |order| m.op_as::<CmpF>().predicate(m).accepts(order);
            (accepts(Some(Ordering::Less)) & a.flt(b))
                | (accepts(Some(Ordering::Equal)) & a.feq(b))
                | (accepts(Some(Ordering::Greater)) & b.flt(a))
                | (accepts(None) & a.unordered(b))
        }))
    }
}

define_op! {
    /// Selects one of two values. An `i1` condition selects a whole value, and a vector or tensor
    /// condition selects element by element.
    ///
    /// Poison in the value that is not selected has no effect.
    ///
    /// ```mlir
    /// %0 = arith.select %flag, %a, %b : vector<4xi32>
    /// %1 = arith.select %mask, %a, %b : vector<4xi1>, vector<4xi32>
    /// ```
    pub struct Select = "arith.select" {
        operands {
            condition: one(BOOL_LIKE),
            true_value: one(ANY_TYPE),
            false_value: one(same_as("true_value")),
        }
        results { result: one(same_as("true_value")) }
        .effects(Effects::None)
        .hooks(parse_select, print_select)
        .verify(verify_select)
        .fold(fold::select)
        .examples(fold::SELECT)
        .meaning(|m| m.elementwise(|x| x[0].select(x[1], x[2])))
    }
}

/// The type of the condition is written unless it is `i1`.
fn parse_select(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let operands = p.operands()?;
    p.attr_dict(op)?;
    p.expect(":")?;
    let first = p.ty()?;
    let (condition, ty) = if p.eat(",") { (first, p.ty()?) } else { (Type::I1, first) };
    for operand in p.resolve_all(&operands, &[condition, ty, ty])? {
        op.add_operands(&[operand]);
    }
    op.add_results(&[ty]);
    Ok(())
}

fn print_select(p: &mut OpPrinter<'_>, module: &Module, op: Op) {
    p.text(" ");
    p.values(module.operands(op));
    p.attr_dict(op, &[]);
    p.text(" : ");
    let is_mask = module.type_of(module.operand(op, 0)) != Type::I1;
    p.value_types(&module.operands(op)[usize::from(!is_mask)..2]);
}

fn verify_select(module: &Module, op: Op) -> Result<(), Diagnostic> {
    let op = Select::assume(op);
    let condition = module.type_of(op.condition(module));
    let result = module.type_of(op.result(module));
    if condition == Type::I1 || condition == module.with_element_type(result, Type::I1) {
        return Ok(());
    }
    Err(module.op_error(op, "failed to verify that condition is signless i1 or has matching shape"))
}
