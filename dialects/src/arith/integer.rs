//! Arithmetic on integers.

use pebble_ir::definition::{Defaulted, Effects, UnitAttr, bool_like};
use pebble_ir::{Int, Traits, define_op};

use super::flags::{OverflowFlags, unless_rounded, unless_wrapped};
use super::fold::integer::{self as fold, Extremum};
use super::types::INTEGER_LIKE;

/// Defines an operation on two integers, which may have `wrapping` or `exact` flags.
macro_rules! binary {
    ($(#[doc = $doc:expr])* wrapping $op:ident = $name:literal $($calls:tt)*) => {
        binary! {
            @define $(#[doc = $doc])* $op = $name
            options { overflow_flags("overflowFlags"): Defaulted<OverflowFlags> }
            .modelled(&["overflowFlags"])
            .format("$lhs `,` $rhs (`overflow` `` $overflowFlags^)? attr-dict `:` type($result)")
            $($calls)*
        }
    };
    ($(#[doc = $doc:expr])* exact $op:ident = $name:literal $($calls:tt)*) => {
        binary! {
            @define $(#[doc = $doc])* $op = $name
            options { is_exact("isExact"): UnitAttr }
            .modelled(&["isExact"])
            .format("$lhs `,` $rhs (`exact` $isExact^)? attr-dict `:` type($result)")
            $($calls)*
        }
    };
    ($(#[doc = $doc:expr])* $op:ident = $name:literal $($calls:tt)*) => {
        binary! {
            @define $(#[doc = $doc])* $op = $name
            .format("$lhs `,` $rhs attr-dict `:` type($result)")
            $($calls)*
        }
    };
    (@define $(#[doc = $doc:expr])* $op:ident = $name:literal $($rest:tt)*) => {
        define_op! {
            $(#[doc = $doc])*
            pub struct $op = $name {
                operands { lhs: one(INTEGER_LIKE), rhs: one(INTEGER_LIKE.same_as("lhs")) }
                results { result: one(INTEGER_LIKE.same_as("lhs")) }
                $($rest)*
                .effects(Effects::None)
            }
        }
    };
}

binary! {
    /// Adds two integers. Overflow wraps, or gives poison if `nsw` or `nuw` rules it out.
    ///
    /// ```mlir
    /// %sum = arith.addi %a, %b overflow<nsw, nuw> : i32
    /// ```
    wrapping AddI = "arith.addi"
    .traits(&[Traits::COMMUTATIVE])
    .fold(fold::add)
    .examples(fold::ADD)
    .meaning(|m| m.binary(|a, b| {
        unless_wrapped(m, a + b, a.sadd_overflows(b), a.uadd_overflows(b))
    }))
}

binary! {
    /// Subtracts `rhs` from `lhs`. Overflow wraps, or gives poison if `nsw` or `nuw` rules it out.
    wrapping SubI = "arith.subi"
    .fold(fold::sub)
    .examples(fold::SUB)
    .meaning(|m| m.binary(|a, b| {
        unless_wrapped(m, a - b, a.ssub_overflows(b), a.usub_overflows(b))
    }))
}

binary! {
    /// Multiplies two integers. Overflow wraps, or gives poison if `nsw` or `nuw` rules it out.
    wrapping MulI = "arith.muli"
    .traits(&[Traits::COMMUTATIVE])
    .fold(fold::mul)
    .meaning(|m| m.binary(|a, b| {
        unless_wrapped(m, a * b, a.smul_overflows(b), a.umul_overflows(b))
    }))
}

binary! {
    /// Signed division, rounding toward zero. With `exact`, the result is poison if there is a
    /// remainder.
    ///
    /// Dividing by zero, or dividing the minimum value by -1, is undefined behavior.
    exact DivSI = "arith.divsi"
    .fold(fold::div_signed)
    .examples(fold::DIV_SIGNED)
    .meaning(|m| m.divide(true, |a, b| unless_rounded(m, a.sdiv(b), a.srem(b))))
}

binary! {
    /// Unsigned division, rounding down. With `exact`, the result is poison if there is a
    /// remainder.
    ///
    /// Dividing by zero is undefined behavior.
    exact DivUI = "arith.divui"
    .fold(fold::div_unsigned)
    .examples(fold::DIV_UNSIGNED)
    .meaning(|m| m.divide(false, |a, b| unless_rounded(m, a.udiv(b), a.urem(b))))
}

binary! {
    /// The signed remainder, which has the sign of `lhs`.
    ///
    /// Dividing by zero, or dividing the minimum value by -1, is undefined behavior.
    RemSI = "arith.remsi"
    .fold(|f| fold::remainder(f, Int::srem))
    .meaning(|m| m.divide(true, |a, b| a.srem(b)))
}

binary! {
    /// The unsigned remainder. Dividing by zero is undefined behavior.
    RemUI = "arith.remui"
    .fold(|f| fold::remainder(f, Int::urem))
    .meaning(|m| m.divide(false, |a, b| a.urem(b)))
}

binary! {
    /// Signed division, rounding toward positive infinity.
    ///
    /// Dividing by zero, or dividing the minimum value by -1, is undefined behavior.
    CeilDivSI = "arith.ceildivsi"
    .fold(fold::ceil_div_signed)
    .meaning(|m| m.divide(true, |a, b| {
        a.sdiv(b) + (a.srem(b).ne(0) & (a ^ b).sge(0)).zext(a.width())
    }))
}

binary! {
    /// Unsigned division, rounding up. Dividing by zero is undefined behavior.
    CeilDivUI = "arith.ceildivui"
    .fold(fold::ceil_div_unsigned)
    .meaning(|m| m.divide(false, |a, b| a.udiv(b) + a.urem(b).ne(0).zext(a.width())))
}

binary! {
    /// Signed division, rounding toward negative infinity.
    ///
    /// Dividing by zero, or dividing the minimum value by -1, is undefined behavior.
    FloorDivSI = "arith.floordivsi"
    .fold(fold::floor_div_signed)
    .meaning(|m| m.divide(true, |a, b| {
        a.sdiv(b) - (a.srem(b).ne(0) & (a ^ b).slt(0)).zext(a.width())
    }))
}

binary! {
    /// Bitwise and.
    AndI = "arith.andi"
    .traits(&[Traits::COMMUTATIVE])
    .fold(fold::and)
    .examples(fold::AND)
    .meaning(|m| m.binary(|a, b| a & b))
}

binary! {
    /// Bitwise or.
    OrI = "arith.ori"
    .traits(&[Traits::COMMUTATIVE])
    .fold(fold::or)
    .examples(fold::OR)
    .meaning(|m| m.binary(|a, b| a | b))
}

binary! {
    /// Bitwise exclusive or.
    XOrI = "arith.xori"
    .traits(&[Traits::COMMUTATIVE])
    .fold(fold::xor)
    .examples(fold::XOR)
    .meaning(|m| m.binary(|a, b| a ^ b))
}

binary! {
    /// Shifts left. The result is poison if `rhs` is at least the bit width, or on an overflow that
    /// `nsw` or `nuw` rules out.
    wrapping ShLI = "arith.shli"
    .fold(|f| fold::shift(f, Int::shl))
    .meaning(|m| m.binary(|a, b| {
        let shifted = a.shl(b);
        let (signed, unsigned) = (shifted.ashr(b).ne(a), shifted.lshr(b).ne(a));
        unless_wrapped(m, shifted, signed, unsigned).poison_if(b.reaches_width())
    }))
}

binary! {
    /// Shifts right, filling with the sign bit. The result is poison if `rhs` is at least the bit
    /// width or, with `exact`, if a set bit is shifted out.
    exact ShRSI = "arith.shrsi"
    .fold(|f| fold::shift(f, Int::ashr))
    .meaning(|m| m.binary(|a, b| {
        unless_rounded(m, a.ashr(b), a.ashr(b).shl(b) ^ a).poison_if(b.reaches_width())
    }))
}

binary! {
    /// Shifts right, filling with zeros. The result is poison if `rhs` is at least the bit width
    /// or, with `exact`, if a set bit is shifted out.
    exact ShRUI = "arith.shrui"
    .fold(|f| fold::shift(f, Int::lshr))
    .meaning(|m| m.binary(|a, b| {
        unless_rounded(m, a.lshr(b), a.lshr(b).shl(b) ^ a).poison_if(b.reaches_width())
    }))
}

binary! {
    /// The greater of two signed integers.
    MaxSI = "arith.maxsi"
    .traits(&[Traits::COMMUTATIVE])
    .fold(|f| Extremum::MAX_SIGNED.fold(f))
    .meaning(|m| m.binary(|a, b| a.sgt(b).select(a, b)))
}

binary! {
    /// The greater of two unsigned integers.
    MaxUI = "arith.maxui"
    .traits(&[Traits::COMMUTATIVE])
    .fold(|f| Extremum::MAX_UNSIGNED.fold(f))
    .meaning(|m| m.binary(|a, b| a.ugt(b).select(a, b)))
}

binary! {
    /// The lesser of two signed integers.
    MinSI = "arith.minsi"
    .traits(&[Traits::COMMUTATIVE])
    .fold(|f| Extremum::MIN_SIGNED.fold(f))
    .meaning(|m| m.binary(|a, b| a.slt(b).select(a, b)))
}

binary! {
    /// The lesser of two unsigned integers.
    MinUI = "arith.minui"
    .traits(&[Traits::COMMUTATIVE])
    .fold(|f| Extremum::MIN_UNSIGNED.fold(f))
    .meaning(|m| m.binary(|a, b| a.ult(b).select(a, b)))
}

define_op! {
    /// Adds two integers. Returns the wrapped sum, and whether the unsigned addition overflowed.
    ///
    /// ```mlir
    /// %sum, %overflow = arith.addui_extended %a, %b : i32, i1
    /// ```
    pub struct AddUIExtended = "arith.addui_extended" {
        operands { lhs: one(INTEGER_LIKE), rhs: one(INTEGER_LIKE.same_as("lhs")) }
        results { sum: one(INTEGER_LIKE.same_as("lhs")), overflow: one(bool_like("lhs")) }
        .traits(&[Traits::COMMUTATIVE])
        .effects(Effects::None)
        .format("$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)")
        .result_name(|_, _, index, name| name.push_str(["sum", "overflow"][index]))
        .fold(fold::add_extended)
        .meaning(|m| m.binary(|a, b| (a + b, a.uadd_overflows(b))))
    }
}

/// Defines a multiplication that gives both halves of its product.
macro_rules! extended_product {
    ($(#[doc = $doc:expr])* $op:ident = $name:literal $($calls:tt)*) => {
        define_op! {
            $(#[doc = $doc])*
            pub struct $op = $name {
                operands { lhs: one(INTEGER_LIKE), rhs: one(INTEGER_LIKE.same_as("lhs")) }
                results { low: one(INTEGER_LIKE.same_as("lhs")), high: one(INTEGER_LIKE.same_as("lhs")) }
                .traits(&[Traits::COMMUTATIVE])
                .effects(Effects::None)
                .format("$lhs `,` $rhs attr-dict `:` type($lhs)")
                .result_name(|_, _, index, name| name.push_str(["low", "high"][index]))
                $($calls)*
            }
        }
    };
}

extended_product! {
    /// Multiplies two signed integers, and returns the low and high halves of the full product.
    MulSIExtended = "arith.mulsi_extended"
    .fold(fold::mul_signed_extended)
    .meaning(|m| m.binary(|a, b| (a * b, a.smul_high(b))))
}

extended_product! {
    /// Multiplies two unsigned integers, and returns the low and high halves of the full product.
    MulUIExtended = "arith.mului_extended"
    .fold(fold::mul_unsigned_extended)
    .meaning(|m| m.binary(|a, b| (a * b, a.umul_high(b))))
}
