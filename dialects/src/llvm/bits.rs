//! Intrinsics for bit manipulation, saturating arithmetic and three-way comparison.

use pebble_ir::define_op;
use pebble_ir::definition::{Effects, same_as};
use pebble_ir::meaning::{Core, Scalar, Term};

use super::intrinsic::{BINARY, UNARY};
use super::type_rules::{INTS, PTRS};

macro_rules! reversals {
    ($($(#[doc = $doc:expr])* $op:ident = $name:literal, $unit:literal;)*) => {$(
        define_op! {
            $(#[doc = $doc])*
            pub struct $op = $name {
                operands { input: one(INTS) }
                results { result: one(same_as("input")) }
                .effects(Effects::None)
                .format(UNARY)
                .meaning(|m| m.unary(|a| reversed(m, a, $unit)))
            }
        }
    )*};
}

reversals! {
    /// Reverses the order of the bits.
    BitReverse = "llvm.intr.bitreverse", 1;
    /// Reverses the order of the bytes. LLVM requires an even number of bytes.
    ByteSwap = "llvm.intr.bswap", 8;
}

/// The widest integer whose reversal has a meaning. The meaning needs a few terms for each bit.
const WIDEST_REVERSED: u32 = 1024;

fn reversed<'m>(m: &Core<'m>, value: Term<'m>, unit: u32) -> Term<'m> {
    let width = value.width();
    m.require(unit == 1 || width.is_multiple_of(2 * unit), "it swaps an odd number of bytes");
    m.require(width <= WIDEST_REVERSED, "its integer is too wide");
    let starts = (0..width.min(WIDEST_REVERSED)).step_by(unit as usize).map(i64::from);
    starts.fold(value.like(0), |done, start| {
        done.shl(i64::from(unit)) | (value.lshr(start) & ((1 << unit) - 1))
    })
}

macro_rules! binaries {
    ($($(#[doc = $doc:expr])* $op:ident = $name:literal, $result:expr, $meaning:expr;)*) => {$(
        define_op! {
            $(#[doc = $doc])*
            pub struct $op = $name {
                operands { lhs: one(INTS), rhs: one(INTS.same_as("lhs")) }
                results { result: one($result) }
                .effects(Effects::None)
                .format(BINARY)
                .meaning($meaning)
            }
        }
    )*};
}

binaries! {
    /// Signed addition that saturates on overflow.
    SAddSat = "llvm.intr.sadd.sat", same_as("lhs"),
        |m| m.binary(|a, b| a.sadd_overflows(b).select(signed_limit(a), a + b));
    /// Signed subtraction that saturates on overflow.
    SSubSat = "llvm.intr.ssub.sat", same_as("lhs"),
        |m| m.binary(|a, b| a.ssub_overflows(b).select(signed_limit(a), a - b));
    /// Unsigned addition that saturates at the maximum value.
    UAddSat = "llvm.intr.uadd.sat", same_as("lhs"),
        |m| m.binary(|a, b| a.uadd_overflows(b).select(a.like(-1), a + b));
    /// Unsigned subtraction that saturates at zero.
    USubSat = "llvm.intr.usub.sat", same_as("lhs"),
        |m| m.binary(|a, b| a.usub_overflows(b).select(a.like(0), a - b));
    /// A signed left shift that saturates on overflow. Poison unless `rhs` is less than the width.
    SShlSat = "llvm.intr.sshl.sat", same_as("lhs"),
        |m| m.binary(|a, b| shifted(a, b, a.shl(b).ashr(b), signed_limit(a)));
    /// An unsigned left shift that saturates at the maximum value. Poison unless `rhs` is less than
    /// the width.
    UShlSat = "llvm.intr.ushl.sat", same_as("lhs"),
        |m| m.binary(|a, b| shifted(a, b, a.shl(b).lshr(b), a.like(-1)));
    /// Compares signed integers. Returns -1, 0 or 1 if `lhs` is less than, equal to or greater than
    /// `rhs`.
    SCmp = "llvm.intr.scmp", INTS, |m| m.binary(|a, b| three_ways(m, a.slt(b), a.sgt(b)));
    /// Compares unsigned integers. Returns -1, 0 or 1 if `lhs` is less than, equal to or greater
    /// than `rhs`.
    UCmp = "llvm.intr.ucmp", INTS, |m| m.binary(|a, b| three_ways(m, a.ult(b), a.ugt(b)));
}

/// Returns the signed minimum if `value` is negative, and the signed maximum otherwise.
fn signed_limit(value: Term<'_>) -> Term<'_> {
    value.slt(0).select(value.signed_min(), !value.signed_min())
}

/// Returns `value << amount`, or `limit` on overflow. The shift overflowed if `back`, the result
/// shifted back, differs from `value`.
fn shifted<'m>(value: Term<'m>, amount: Term<'m>, back: Term<'m>, limit: Term<'m>) -> Scalar<'m> {
    back.eq(value).select(value.shl(amount), limit).poison_if(amount.reaches_width())
}

fn three_ways<'m>(m: &Core<'m>, is_less: Term<'m>, is_greater: Term<'m>) -> Term<'m> {
    let width = m.result_sort().width();
    m.require(width > 1, "its result has one bit");
    is_greater.zext(width) - is_less.zext(width)
}

define_op! {
    /// Clears the bits of the address in `pointer` that are clear in `mask`.
    pub struct PtrMask = "llvm.intr.ptrmask" {
        operands { pointer: one(PTRS), mask: one(INTS) }
        results { result: one(same_as("pointer")) }
        .effects(Effects::None)
        .format("$pointer `,` $mask attr-dict `:` functional-type(operands, results)")
        .meaning(|m| m.binary(|pointer, mask| {
            m.require(mask.width() == 64, "its mask is not as wide as an address");
            let address = pointer.to_address();
            pointer.offset_by((address & mask.zext(64)) - address)
        }))
    }
}
