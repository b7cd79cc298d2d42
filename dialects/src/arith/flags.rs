//! The flags and rounding modes that operations carry, and what they mean.

use pebble_ir::definition::{EnumDef, EnumStorage};
use pebble_ir::meaning::{Core, FastMath, Scalar, Term};
use pebble_ir::{Module, Op, Type, define_enum, define_flags};

define_flags! {
    /// Makes a result poison if it wraps as a signed (`nsw`) or unsigned (`nuw`) number.
    pub struct OverflowFlags: EnumStorage::Attribute("arith.overflow"), ", " => {
        NONE = 0 "none", NSW = 1 "nsw", NUW = 2 "nuw",
    }
}

define_flags! {
    /// What a floating-point operation may assume, as in LLVM.
    pub struct FastMathFlags: EnumStorage::Attribute("arith.fastmath"), "," => {
        NONE = 0 "none", REASSOC = 1 "reassoc", NNAN = 2 "nnan", NINF = 4 "ninf", NSZ = 8 "nsz",
        ARCP = 16 "arcp", CONTRACT = 32 "contract", AFN = 64 "afn", FAST = 127 "fast",
    }
}

define_enum! {
    /// How to round a number that the float format cannot represent exactly.
    pub enum RoundingMode: EnumStorage::Integer(Type::I32) => {
        ToNearestEven = 0 "to_nearest_even", Downward = 1 "downward", Upward = 2 "upward",
        TowardZero = 3 "toward_zero", ToNearestAway = 4 "to_nearest_away",
    }
}

impl OverflowFlags {
    /// Returns the flags of `op`, or `NONE` if it cannot have any.
    #[inline]
    pub fn of(module: &Module, op: impl Into<Op>) -> OverflowFlags {
        stored_flags(module, op.into(), Self::DEFINITION).map_or(Self::NONE, OverflowFlags)
    }
}

impl FastMathFlags {
    /// Returns the flags of `op`, or `NONE` if it cannot have any.
    #[inline]
    pub fn of(module: &Module, op: impl Into<Op>) -> FastMathFlags {
        stored_flags(module, op.into(), Self::DEFINITION).map_or(Self::NONE, FastMathFlags)
    }
}

#[inline]
fn stored_flags(module: &Module, op: Op, definition: &'static EnumDef) -> Option<u32> {
    module.stored_properties(op).iter().find_map(|&attr| module.as_enum(attr?, definition))
}

/// Returns `result`, made poison on `signed` overflow if the operation has `nsw`, and on `unsigned`
/// overflow if it has `nuw`.
pub(super) fn unless_wrapped<'m>(
    m: &Core<'m>,
    result: Term<'m>,
    signed: Term<'m>,
    unsigned: Term<'m>,
) -> Scalar<'m> {
    let has = |flag| OverflowFlags::of(m, m.op()).contains(flag);
    result.poison_if((has(OverflowFlags::NSW) & signed) | (has(OverflowFlags::NUW) & unsigned))
}

/// Returns `result`, made poison if the operation is `exact` and `lost` is not zero.
pub(super) fn unless_rounded<'m>(m: &Core<'m>, result: Term<'m>, lost: Term<'m>) -> Scalar<'m> {
    result.poison_if(m.attr(m.op(), "isExact").is_some() & lost.ne(0))
}

/// Applies the operation's fast-math flags to `m`.
pub(crate) fn with_fast_math<'a, 'm>(m: &'a Core<'m>) -> &'a Core<'m> {
    m.fast_math(fast_math(m))
}

/// The names of the operation's fast-math flags that allow inexact results.
pub(crate) fn permissions(m: &Core<'_>) -> impl Iterator<Item = &'static str> {
    const ALL: [(FastMathFlags, &str); 4] = [
        (FastMathFlags::REASSOC, "reassoc"),
        (FastMathFlags::ARCP, "arcp"),
        (FastMathFlags::CONTRACT, "contract"),
        (FastMathFlags::AFN, "afn"),
    ];
    let flags = FastMathFlags::of(m, m.op());
    ALL.into_iter().filter(move |it| flags.contains(it.0)).map(|it| it.1)
}

/// Returns the operation's fast-math flags that are modelled exactly, and records the others as
/// permissions.
pub(crate) fn fast_math(m: &Core<'_>) -> FastMath {
    let has = |flag| FastMathFlags::of(m, m.op()).contains(flag);
    permissions(m).for_each(|flag| m.permit(flag));
    FastMath {
        nnan: has(FastMathFlags::NNAN),
        ninf: has(FastMathFlags::NINF),
        nsz: has(FastMathFlags::NSZ),
    }
}
