//! What the flags on arithmetic mean.

use pebble_ir::definition::Property;
use pebble_ir::meaning::{Core, FastMath, Scalar, Term};

use super::{FastMathFlags, OverflowFlags};

/// Returns `result`, made poison on `signed` overflow if the operation has `nsw`, and on `unsigned`
/// overflow if it has `nuw`.
pub(super) fn unless_wrapped<'m>(
    m: &Core<'m>,
    result: Term<'m>,
    signed: Term<'m>,
    unsigned: Term<'m>,
) -> Scalar<'m> {
    let flags = OverflowFlags::read(m, m.attr(m.op(), "overflowFlags")).unwrap_or_default();
    let (nsw, nuw) = (flags.contains(OverflowFlags::NSW), flags.contains(OverflowFlags::NUW));
    result.poison_if((nsw & signed) | (nuw & unsigned))
}

/// Returns `result`, made poison if the operation has the unit attribute `flag` and `broken` is
/// true.
pub(super) fn unless_broken<'m>(
    m: &Core<'m>,
    flag: &str,
    result: Term<'m>,
    broken: Term<'m>,
) -> Scalar<'m> {
    result.poison_if(m.attr(m.op(), flag).is_some() & broken)
}

/// Returns the operation's fast-math flags that are modelled exactly, and records the others as
/// permissions.
pub(super) fn fast_math(m: &Core<'_>) -> FastMath {
    permitting(m, FastMathFlags::read(m, m.attr(m.op(), "fastmathFlags")).unwrap_or_default())
}

pub(super) fn permitting(m: &Core<'_>, flags: FastMathFlags) -> FastMath {
    let permissions = [
        (FastMathFlags::REASSOC, "reassoc"),
        (FastMathFlags::ARCP, "arcp"),
        (FastMathFlags::CONTRACT, "contract"),
        (FastMathFlags::AFN, "afn"),
    ];
    permissions.into_iter().filter(|it| flags.contains(it.0)).for_each(|it| m.permit(it.1));
    FastMath {
        nnan: flags.contains(FastMathFlags::NNAN),
        ninf: flags.contains(FastMathFlags::NINF),
        nsz: flags.contains(FastMathFlags::NSZ),
    }
}

/// Applies the operation's fast-math flags to `m`.
pub(super) fn with_fast_math<'a, 'm>(m: &'a Core<'m>) -> &'a Core<'m> {
    m.fast_math(fast_math(m))
}
