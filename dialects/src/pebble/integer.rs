//! Arithmetic on signed integers of 1 to 64 bits.

use std::cmp::Ordering;

use pebble_ir::definition::{AttrRule, Effects, EnumStorage, I1, same_as};
use pebble_ir::meaning::{Core, Term};
use pebble_ir::{
    Attr, Build, Builder, Traits, Type, Value, define_enum, define_op, define_property,
};

use super::range::Checks;
use super::types::{INT, is_int};
use super::{TrapKind, fold, syntax};
use crate::arith::CmpIPredicate;

define_property! {
    /// An integer from `i1` to `i64`.
    pub struct IntAttr = AttrRule::new("an integer from i1 to i64", |cx, attr| {
        cx.as_int(attr).and(cx.attr_type(attr)).is_some_and(|ty| is_int(cx, ty))
    });
}

define_op! {
    /// An integer constant. An `i1` is written `0 : i1` or `1 : i1`.
    ///
    /// ```mlir
    /// %r = pebble.const -5 : i64
    /// ```
    pub struct Const = "pebble.const" {
        results { result: one(same_as("value")) }
        attributes { value("value"): IntAttr }
        .modelled(&["value"])
        .effects(Effects::None)
        .hooks(syntax::parse_const, syntax::print_const)
        .constant(|module, op| Const(op).value(module))
        .meaning(|m| m.set_result(m.constant(Const(m.op()).value(m), &m.result_shape())))
    }
}

/// Builds the constant `value`, truncated to the integer type `ty`.
pub fn constant<'a>(builder: &mut impl Build<'a>, ty: Type, value: i64) -> Value {
    let builder = builder.builder();
    let value = builder.int_attr(ty, value);
    builder.value(Const::new(value))
}

pub(super) fn materialize(builder: &mut Builder<'_>, value: Attr, ty: Type) -> Option<Value> {
    let fits = builder.attr_type(value) == Some(ty) && is_int(builder, ty);
    fits.then(|| builder.value(Const::new(value)))
}

macro_rules! binary {
    ($(#[doc = $doc:expr])* $op:ident = $name:literal $($calls:tt)*) => {
        define_op! {
            $(#[doc = $doc])*
            pub struct $op = $name {
                operands { lhs: one(INT), rhs: one(same_as("lhs")) }
                results { result: one(same_as("lhs")) }
                .format("$lhs `,` $rhs attr-dict `:` type($lhs)")
                $($calls)*
            }
        }
    };
}

/// The meaning of a checked binary operation: it traps with `kind` if `fails` holds, and otherwise
/// returns `result`.
fn checked<'m>(
    m: &Core<'m>,
    kind: TrapKind,
    fails: fn(Term<'m>, Term<'m>) -> Term<'m>,
    result: fn(Term<'m>, Term<'m>) -> Term<'m>,
) {
    let (a, b) = (m.operand(0).defined(), m.operand(1).defined());
    m.trap_if(fails(a, b), kind.name());
    m.set_result(result(a, b));
}

fn division<'m>(m: &Core<'m>, result: fn(Term<'m>, Term<'m>) -> Term<'m>) {
    let (_, divisor) = (m.operand(0).defined(), m.operand(1).defined());
    m.trap_if(divisor.eq(0), TrapKind::DivByZero.name());
    checked(m, TrapKind::Overflow, Term::sdiv_overflows, result);
}

fn shift<'m>(m: &Core<'m>, result: fn(Term<'m>, Term<'m>) -> Term<'m>) {
    checked(m, TrapKind::Shift, |_, amount| amount.slt(0) | amount.reaches_width(), result);
}

binary! {
    /// Adds two signed integers. Traps with `overflow` if the sum does not fit.
    ///
    /// ```mlir
    /// %r = pebble.add %a, %b : i64
    /// ```
    Add = "pebble.add"
    .traits(&[Traits::COMMUTATIVE])
    .fold(fold::add::<false>)
    .interfaces(&[&Checks(&[TrapKind::Overflow])])
    .meaning(|m| checked(m, TrapKind::Overflow, Term::sadd_overflows, |a, b| a + b))
}

binary! {
    /// Subtracts `rhs` from `lhs`. Traps with `overflow` if the signed difference does not fit.
    Sub = "pebble.sub"
    .fold(fold::sub::<false>)
    .interfaces(&[&Checks(&[TrapKind::Overflow])])
    .meaning(|m| checked(m, TrapKind::Overflow, Term::ssub_overflows, |a, b| a - b))
}

binary! {
    /// Multiplies two signed integers. Traps with `overflow` if the product does not fit.
    Mul = "pebble.mul"
    .traits(&[Traits::COMMUTATIVE])
    .fold(fold::mul::<false>)
    .interfaces(&[&Checks(&[TrapKind::Overflow])])
    .meaning(|m| checked(m, TrapKind::Overflow, Term::smul_overflows, |a, b| a * b))
}

binary! {
    /// Signed division, rounding toward zero. Traps with `div_by_zero` if `rhs` is 0, and with
    /// `overflow` if the minimum value is divided by -1.
    Div = "pebble.div"
    .fold(fold::div)
    .interfaces(&[&Checks(&[TrapKind::DivByZero, TrapKind::Overflow])])
    .meaning(|m| division(m, |a, b| a.sdiv(b)))
}

binary! {
    /// The remainder, which has the sign of `lhs`. Traps in exactly the same cases as `pebble.div`.
    Rem = "pebble.rem"
    .fold(fold::rem)
    .interfaces(&[&Checks(&[TrapKind::DivByZero, TrapKind::Overflow])])
    .meaning(|m| division(m, |a, b| a.srem(b)))
}

binary! {
    /// The sum modulo 2^N, where N is the bit width.
    WrappingAdd = "pebble.wrapping_add"
    .traits(&[Traits::COMMUTATIVE])
    .effects(Effects::None)
    .fold(fold::add::<true>)
    .meaning(|m| m.binary(|a, b| a + b))
}

binary! {
    /// The difference modulo 2^N, where N is the bit width.
    WrappingSub = "pebble.wrapping_sub"
    .effects(Effects::None)
    .fold(fold::sub::<true>)
    .meaning(|m| m.binary(|a, b| a - b))
}

binary! {
    /// The product modulo 2^N, where N is the bit width.
    WrappingMul = "pebble.wrapping_mul"
    .traits(&[Traits::COMMUTATIVE])
    .effects(Effects::None)
    .fold(fold::mul::<true>)
    .meaning(|m| m.binary(|a, b| a * b))
}

binary! {
    /// Bitwise and.
    And = "pebble.and"
    .traits(&[Traits::COMMUTATIVE])
    .effects(Effects::None)
    .fold(fold::and)
    .meaning(|m| m.binary(|a, b| a & b))
}

binary! {
    /// Bitwise or.
    Or = "pebble.or"
    .traits(&[Traits::COMMUTATIVE])
    .effects(Effects::None)
    .fold(fold::or)
    .meaning(|m| m.binary(|a, b| a | b))
}

binary! {
    /// Bitwise exclusive or.
    Xor = "pebble.xor"
    .traits(&[Traits::COMMUTATIVE])
    .effects(Effects::None)
    .fold(fold::xor)
    .meaning(|m| m.binary(|a, b| a ^ b))
}

binary! {
    /// Shifts left, dropping the bits that are shifted out. Traps with `shift` unless 0 <= `rhs` <
    /// N, where N is the bit width.
    Shl = "pebble.shl"
    .fold(fold::shl)
    .interfaces(&[&Checks(&[TrapKind::Shift])])
    .meaning(|m| shift(m, |a, b| a.shl(b)))
}

binary! {
    /// Shifts right, filling with the sign bit. Traps with `shift` unless 0 <= `rhs` < N, where N
    /// is the bit width.
    Shr = "pebble.shr"
    .fold(fold::shr)
    .interfaces(&[&Checks(&[TrapKind::Shift])])
    .meaning(|m| shift(m, |a, b| a.ashr(b)))
}

define_op! {
    /// Negates an integer. Traps with `overflow` for the minimum value.
    pub struct Neg = "pebble.neg" {
        operands { input: one(INT) }
        results { result: one(same_as("input")) }
        .format("$input attr-dict `:` type($input)")
        .fold(fold::neg)
        .interfaces(&[&Checks(&[TrapKind::Overflow])])
        .meaning(|m| {
            let input = m.operand(0).defined();
            m.trap_if(input.eq(input.signed_min()), TrapKind::Overflow.name());
            m.set_result(-input);
        })
    }
}

define_op! {
    /// Flips every bit.
    pub struct Not = "pebble.not" {
        operands { input: one(INT) }
        results { result: one(same_as("input")) }
        .effects(Effects::None)
        .format("$input attr-dict `:` type($input)")
        .fold(fold::not)
        .examples(&["func.func @twice(%a: $T) -> $T {
            %b = pebble.not %a : $T
            %r = pebble.not %b : $T
            return %r : $T
        }"])
        .meaning(|m| m.unary(|a| !a))
    }
}

define_enum! {
    /// How to compare two signed integers.
    pub enum Predicate: EnumStorage::Integer(Type::I64) => {
        Eq = 0 "eq", Ne = 1 "ne", Lt = 2 "lt", Le = 3 "le", Gt = 4 "gt", Ge = 5 "ge",
    }
}

impl Predicate {
    pub(super) fn holds(self, order: Ordering) -> bool {
        match self {
            Predicate::Eq => order.is_eq(),
            Predicate::Ne => order.is_ne(),
            Predicate::Lt => order.is_lt(),
            Predicate::Le => order.is_le(),
            Predicate::Gt => order.is_gt(),
            Predicate::Ge => order.is_ge(),
        }
    }
}

impl From<Predicate> for CmpIPredicate {
    fn from(predicate: Predicate) -> CmpIPredicate {
        use CmpIPredicate::*;
        [Eq, Ne, Slt, Sle, Sgt, Sge][predicate as usize]
    }
}

define_op! {
    /// Compares two signed integers.
    ///
    /// ```mlir
    /// %c = pebble.cmp lt, %a, %b : i64
    /// ```
    pub struct Cmp = "pebble.cmp" {
        operands { lhs: one(INT), rhs: one(same_as("lhs")) }
        results { result: one(I1) }
        attributes { predicate("predicate"): Predicate }
        .modelled(&["predicate"])
        .effects(Effects::None)
        .format("$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)")
        .fold(fold::cmp)
        .meaning(|m| m.binary(|a, b| match Cmp(m.op()).predicate(m) {
            Predicate::Eq => a.eq(b),
            Predicate::Ne => a.ne(b),
            Predicate::Lt => a.slt(b),
            Predicate::Le => a.sle(b),
            Predicate::Gt => a.sgt(b),
            Predicate::Ge => a.sge(b),
        }))
    }
}

define_op! {
    /// Converts a signed integer to another width. Traps with `overflow` if the value does not fit.
    ///
    /// ```mlir
    /// %r = pebble.cast %a : i64 to i8
    /// ```
    pub struct Cast = "pebble.cast" {
        operands { input: one(INT) }
        results { result: one(INT) }
        .format("$input attr-dict `:` type($input) `to` type($result)")
        .fold(fold::cast)
        .interfaces(&[&Checks(&[TrapKind::Overflow])])
        .meaning(|m| {
            let input = m.operand(0).defined();
            let result = input.sext(m.result_sort().width());
            m.trap_if(result.sext(input.width()).ne(input), TrapKind::Overflow.name());
            m.set_result(result);
        })
    }
}
