//! The folds of `pebble`. A checked operation folds only if it is known not to trap.

use pebble_ir::definition::{Folded, Folder};
use pebble_ir::{Attr, Module, Value};

use super::range::Range;
use super::{Cmp, Not, Predicate};

/// The signed value of `value`, if it is an integer constant. At `i1`, true is -1.
#[inline]
pub(super) fn constant_int(module: &Module, value: Value) -> Option<i64> {
    module.as_int(module.constant_value(value)?)?.to_i64()
}

/// What is known of the two operands.
struct Operands {
    left: Option<i128>,
    right: Option<i128>,
    are_same: bool,
}

#[inline]
fn operands(folder: &Folder) -> Operands {
    let constant = |index| constant_int(folder, folder.input(index)).map(i128::from);
    Operands { left: constant(0), right: constant(1), are_same: folder.input(0) == folder.input(1) }
}

fn left(folder: &Folder) -> Option<Folded> {
    Some(folder.input(0).into())
}

/// Folds to the constant `value`, unless it does not fit in the result type.
fn exact(folder: &Folder, value: i128) -> Option<Folded> {
    Range::of_type(folder, folder.result_type())?.contains(value).then(|| wrapped(folder, value))?
}

fn wrapped(folder: &Folder, value: i128) -> Option<Folded> {
    Some(folder.int_attr(folder.result_type(), value as i64).into())
}

fn fit<const WRAPS: bool>(folder: &Folder, value: i128) -> Option<Folded> {
    if WRAPS { wrapped(folder, value) } else { exact(folder, value) }
}

pub(super) fn add<const WRAPS: bool>(folder: &mut Folder) -> Option<Folded> {
    match operands(folder) {
        Operands { right: Some(0), .. } => left(folder),
        Operands { left, right, .. } => fit::<WRAPS>(folder, left? + right?),
    }
}

pub(super) fn sub<const WRAPS: bool>(folder: &mut Folder) -> Option<Folded> {
    match operands(folder) {
        Operands { right: Some(0), .. } => left(folder),
        Operands { are_same: true, .. } => exact(folder, 0),
        Operands { left, right, .. } => fit::<WRAPS>(folder, left? - right?),
    }
}

pub(super) fn mul<const WRAPS: bool>(folder: &mut Folder) -> Option<Folded> {
    match operands(folder) {
        Operands { right: Some(0), .. } => exact(folder, 0),
        Operands { right: Some(1), .. } => left(folder),
        Operands { left, right, .. } => fit::<WRAPS>(folder, left? * right?),
    }
}

pub(super) fn neg(folder: &mut Folder) -> Option<Folded> {
    exact(folder, -i128::from(constant_int(folder, folder.input(0))?))
}

pub(super) fn div(folder: &mut Folder) -> Option<Folded> {
    match operands(folder) {
        Operands { right: Some(1), .. } => left(folder),
        Operands { left, right, .. } => exact(folder, left?.checked_div(right?)?),
    }
}

pub(super) fn rem(folder: &mut Folder) -> Option<Folded> {
    match operands(folder) {
        Operands { right: Some(1), .. } => exact(folder, 0),
        // A remainder traps exactly when its quotient does.
        Operands { left, right, .. } => div(folder).and(exact(folder, left?.checked_rem(right?)?)),
    }
}

pub(super) fn and(folder: &mut Folder) -> Option<Folded> {
    match operands(folder) {
        Operands { right: Some(0), .. } => exact(folder, 0),
        Operands { right: Some(-1), .. } | Operands { are_same: true, .. } => left(folder),
        Operands { left, right, .. } => exact(folder, left? & right?),
    }
}

pub(super) fn or(folder: &mut Folder) -> Option<Folded> {
    match operands(folder) {
        Operands { right: Some(-1), .. } => exact(folder, -1),
        Operands { right: Some(0), .. } | Operands { are_same: true, .. } => left(folder),
        Operands { left, right, .. } => exact(folder, left? | right?),
    }
}

pub(super) fn xor(folder: &mut Folder) -> Option<Folded> {
    match operands(folder) {
        Operands { right: Some(0), .. } => left(folder),
        Operands { are_same: true, .. } => exact(folder, 0),
        Operands { left, right, .. } => exact(folder, left? ^ right?),
    }
}

pub(super) fn not(folder: &mut Folder) -> Option<Folded> {
    match folder.defined_by::<Not>(folder.input(0)) {
        Some(inner) => Some(inner.input(folder).into()),
        None => exact(folder, (!constant_int(folder, folder.input(0))?).into()),
    }
}

pub(super) fn shl(folder: &mut Folder) -> Option<Folded> {
    shift(folder, |value, amount| value << amount)
}

pub(super) fn shr(folder: &mut Folder) -> Option<Folded> {
    shift(folder, |value, amount| value >> amount)
}

fn shift(folder: &Folder, apply: fn(i128, i128) -> i128) -> Option<Folded> {
    let Operands { left: value, right: amount, .. } = operands(folder);
    match amount? {
        0 => left(folder),
        amount if Range::of_shifts(folder, folder.result_type())?.contains(amount) => {
            wrapped(folder, apply(value?, amount))
        }
        _ => None,
    }
}

pub(super) fn cmp(folder: &mut Folder) -> Option<Folded> {
    let predicate: Predicate = folder.cast::<Cmp>(folder.op())?.predicate(folder);
    let order = match operands(folder) {
        Operands { are_same: true, .. } => std::cmp::Ordering::Equal,
        Operands { left, right, .. } => left?.cmp(&right?),
    };
    Some(Attr::from(predicate.holds(order)).into())
}

pub(super) fn cast(folder: &mut Folder) -> Option<Folded> {
    if folder.type_of(folder.input(0)) == folder.result_type() {
        return left(folder);
    }
    exact(folder, constant_int(folder, folder.input(0))?.into())
}
