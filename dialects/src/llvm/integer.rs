//! Integer arithmetic, comparison and selection.

use pebble_ir::definition::{Effects, UnitAttr, bool_like, same_as};
use pebble_ir::meaning::{Core, Scalar, Sort, Term};
use pebble_ir::{Traits, define_op};

use super::attributes::{FastMath, Overflow};

use super::flags::{fast_math, unless_broken, unless_wrapped};
use super::type_rules::{ANY, BOOLS, INTS, INTS_OR_PTRS};
use super::{ICmpPredicate, fold};

macro_rules! binary {
    (@ $(#[doc = $doc:expr])* $op:ident $name:literal { $($options:tt)* } $format:literal $($rest:tt)*) => {
        define_op! {
            $(#[doc = $doc])*
            pub struct $op = $name {
                operands { lhs: one(INTS), rhs: one(same_as("lhs")) }
                results { result: one(same_as("lhs")) }
                options { $($options)* }
                .effects(Effects::None)
                .format($format)
                $($rest)*
            }
        }
    };
    ($(#[doc = $doc:expr])* $op:ident = $name:literal, plain $($rest:tt)*) => {
        binary!(@ $(#[doc = $doc])* $op $name {} "$lhs `,` $rhs attr-dict `:` type($lhs)" $($rest)*);
    };
    ($(#[doc = $doc:expr])* $op:ident = $name:literal, overflow $($rest:tt)*) => {
        binary!(@ $(#[doc = $doc])* $op $name { overflow_flags("overflowFlags"): Overflow }
            "$lhs `,` $rhs (`overflow` `` `<` $overflowFlags^ `>`)? attr-dict `:` type($lhs)"
            .modelled(&["overflowFlags"]) $($rest)*);
    };
    ($(#[doc = $doc:expr])* $op:ident = $name:literal, exact $($rest:tt)*) => {
        binary!(@ $(#[doc = $doc])* $op $name { is_exact("isExact"): UnitAttr }
            "(`exact` $isExact^)? $lhs `,` $rhs attr-dict `:` type($lhs)"
            .modelled(&["isExact"]) $($rest)*);
    };
    ($(#[doc = $doc:expr])* $op:ident = $name:literal, disjoint $($rest:tt)*) => {
        binary!(@ $(#[doc = $doc])* $op $name { is_disjoint("isDisjoint"): UnitAttr }
            "(`disjoint` $isDisjoint^)? $lhs `,` $rhs attr-dict `:` type($lhs)"
            .modelled(&["isDisjoint"]) $($rest)*);
    };
}

binary! {
    /// The sum. With `nsw` or `nuw`, poison if it wraps as signed or unsigned.
    Add = "llvm.add", overflow
    .traits(&[Traits::COMMUTATIVE])
    .meaning(|m| m.binary(|a, b| unless_wrapped(m, a + b, a.sadd_overflows(b), a.uadd_overflows(b))))
}

binary! {
    /// The difference. With `nsw` or `nuw`, poison if it wraps as signed or unsigned.
    Sub = "llvm.sub", overflow
    .meaning(|m| m.binary(|a, b| unless_wrapped(m, a - b, a.ssub_overflows(b), a.usub_overflows(b))))
}

binary! {
    /// The product. With `nsw` or `nuw`, poison if it wraps as signed or unsigned.
    Mul = "llvm.mul", overflow
    .traits(&[Traits::COMMUTATIVE])
    .meaning(|m| m.binary(|a, b| unless_wrapped(m, a * b, a.smul_overflows(b), a.umul_overflows(b))))
}

binary! {
    /// The signed quotient, rounded toward zero. Dividing by zero, or dividing the minimum value by
    /// -1, is undefined behavior. With `exact`, the result is poison if there is a remainder.
    SDiv = "llvm.sdiv", exact
    .meaning(|m| m.divide(true, |a, b| unless_broken(m, "isExact", a.sdiv(b), a.srem(b).ne(0))))
}

binary! {
    /// The unsigned quotient. Dividing by zero is undefined behavior. With `exact`, the result is
    /// poison if there is a remainder.
    UDiv = "llvm.udiv", exact
    .meaning(|m| m.divide(false, |a, b| unless_broken(m, "isExact", a.udiv(b), a.urem(b).ne(0))))
}

binary! {
    /// The signed remainder, with the sign of `lhs`. Dividing by zero, or dividing the minimum
    /// value by -1, is undefined behavior.
    SRem = "llvm.srem", plain
    .meaning(|m| m.divide(true, |a, b| a.srem(b)))
}

binary! {
    /// The unsigned remainder. Undefined behavior for a zero divisor.
    URem = "llvm.urem", plain
    .meaning(|m| m.divide(false, |a, b| a.urem(b)))
}

binary! {
    /// Bitwise and.
    And = "llvm.and", plain
    .meaning(|m| m.binary(|a, b| a & b))
}

binary! {
    /// Bitwise or. With `disjoint`, poison if a bit is set in both operands.
    Or = "llvm.or", disjoint
    .fold(fold::or)
    .meaning(|m| m.binary(|a, b| unless_broken(m, "isDisjoint", a | b, (a & b).ne(0))))
}

binary! {
    /// Bitwise exclusive or.
    XOr = "llvm.xor", plain
    .meaning(|m| m.binary(|a, b| a ^ b))
}

binary! {
    /// Shifts left. The result is poison if `rhs` is at least the bit width. With `nsw` or `nuw`,
    /// it is also poison on signed or unsigned overflow, that is, if shifting back would not give
    /// `lhs`.
    Shl = "llvm.shl", overflow
    .fold(fold::shl)
    .meaning(|m| m.binary(|a, b| {
        let shifted = a.shl(b);
        let result = unless_wrapped(m, shifted, shifted.ashr(b).ne(a), shifted.lshr(b).ne(a));
        result.poison_if(b.reaches_width())
    }))
}

binary! {
    /// Shifts right, filling with zeros. The result is poison if `rhs` is at least the bit width
    /// or, with `exact`, if a set bit is shifted out.
    LShr = "llvm.lshr", exact
    .meaning(|m| m.binary(|a, b| shifted_right(m, a.lshr(b), a, b)))
}

binary! {
    /// Shifts right, filling with the sign bit. The result is poison if `rhs` is at least the bit
    /// width or, with `exact`, if a set bit is shifted out.
    AShr = "llvm.ashr", exact
    .meaning(|m| m.binary(|a, b| shifted_right(m, a.ashr(b), a, b)))
}

/// Adds the poison conditions of a right shift to `shifted`, which is `lhs` shifted by `amount`.
fn shifted_right<'m>(
    m: &Core<'m>,
    shifted: Term<'m>,
    lhs: Term<'m>,
    amount: Term<'m>,
) -> Scalar<'m> {
    unless_broken(m, "isExact", shifted, shifted.shl(amount).ne(lhs))
        .poison_if(amount.reaches_width())
}

define_op! {
    /// Compares integers or pointers.
    pub struct ICmp = "llvm.icmp" {
        operands { lhs: one(INTS_OR_PTRS), rhs: one(same_as("lhs")) }
        results { result: one(bool_like("lhs")) }
        attributes { predicate("predicate"): ICmpPredicate }
        .effects(Effects::None)
        .fold(fold::icmp)
        .modelled(&["predicate"])
        .examples(&[
            "llvm.func @f(%a: $T) -> i1 {
              %r = llvm.icmp \"${eq|ne}\" %a, %a : $T
              llvm.return %r : i1
            }",
            "llvm.func @f(%count: i2) -> i1 {
              %p = llvm.alloca %count x i8 : (i2) -> !llvm.ptr
              %null = ${llvm.mlir.zero : !llvm.ptr|llvm.bitcast %p : !llvm.ptr to !llvm.ptr}
              %r = llvm.icmp \"${eq|ne}\" ${%p, %null|%null, %p} : !llvm.ptr
              llvm.return %r : i1
            }",
        ])
        .meaning(|m| {
            (0..2).for_each(|index| super::spaces::doubt_null(m, index));
            m.binary(|a, b| compare(m.op_as::<ICmp>().predicate(m), a, b));
        })
        .format("quoted($predicate) $lhs `,` $rhs attr-dict `:` type($lhs)")
    }
}

fn compare<'m>(predicate: ICmpPredicate, lhs: Term<'m>, rhs: Term<'m>) -> Term<'m> {
    use ICmpPredicate::*;
    let (a, b) = match predicate {
        // A signed comparison needs the actual addresses, since an object may straddle the middle
        // of the address space.
        Slt | Sle | Sgt | Sge if lhs.sort() == Sort::Pointer => {
            (lhs.to_address(), rhs.to_address())
        }
        _ => lhs.comparable(rhs, matches!(predicate, Eq | Ne)),
    };
    match predicate {
        Eq => a.eq(b),
        Ne => a.ne(b),
        Slt => a.slt(b),
        Sle => a.sle(b),
        Sgt => a.sgt(b),
        Sge => a.sge(b),
        Ult => a.ult(b),
        Ule => a.ule(b),
        Ugt => a.ugt(b),
        Uge => a.uge(b),
    }
}

define_op! {
    /// Returns `true_value` if `condition` is true, and `false_value` otherwise. A vector condition
    /// selects lane by lane. Poison in the value that is not selected has no effect.
    pub struct Select = "llvm.select" {
        operands { condition: one(BOOLS), true_value: one(ANY), false_value: one(same_as("true_value")) }
        results { result: one(same_as("true_value")) }
        options { fastmath_flags("fastmathFlags"): FastMath }
        .effects(Effects::None)
        .format("$condition `,` $true_value `,` $false_value attr-dict `:` type($condition) `,` type($true_value)")
        .meaning(|m| {
            let flags = fast_math(m);
            m.elementwise(|x| x[0].select(x[1], x[2]).fast_math(flags));
        })
        .modelled(&["fastmathFlags"])
    }
}

define_op! {
    /// Returns `input`, with poison replaced by an arbitrary but fixed value.
    pub struct Freeze = "llvm.freeze" {
        operands { input: one(ANY) }
        results { result: one(same_as("input")) }
        .effects(Effects::None)
        .format("$input attr-dict `:` type($input)")
        .meaning(|m| m.elementwise(|x| x[0].freeze()))
    }
}
