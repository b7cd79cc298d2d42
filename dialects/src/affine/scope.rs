//! Decides which values are valid as the dimensions and the symbols of a map.

use pebble_ir::definition::Effects;
use pebble_ir::meaning::Behavior;
use pebble_ir::{Module, Op, Traits, Type, Value};
use rustc_hash::FxHashSet;

use super::{Apply, For, Max, Min, Parallel};
use crate::memref;

/// The most values inside loops that are visited to classify one operand. The limit keeps a long
/// chain of definitions from taking quadratic time.
const LONGEST_SEARCH: usize = 64;

/// Whether a value is valid as a symbol or a dimension. The verifier accepts a `Doubtful` value,
/// but rewrites do not rely on one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Validity {
    Invalid,
    Doubtful,
    Valid,
}

/// Whether `value` may be a symbol: it is defined at the top level of its function, or is computed
/// from such values alone.
pub(super) fn as_symbol(module: &Module, value: Value) -> Validity {
    symbol_search(module, value, |_| true)
}

/// Whether MLIR also accepts `value` as a symbol. The module must be valid.
pub(super) fn is_surely_symbol(module: &Module, value: Value) -> bool {
    let is_safe = |op| {
        let is_affine = module.is::<Apply>(op) || module.is::<Min>(op) || module.is::<Max>(op);
        is_affine || Behavior::of(module, op, 64).is_some_and(|it| it.is_speculatable)
    };
    symbol_search(module, value, is_safe) == Validity::Valid
}

fn symbol_search(module: &Module, value: Value, is_safe: impl Fn(Op) -> bool) -> Validity {
    search(value, |value, pending| {
        if module.type_of(value) != Type::INDEX {
            return Validity::Invalid;
        }
        let at_top = top_level(module, value);
        let Some(op) = module.defining_op(value).filter(|_| at_top == Validity::Invalid) else {
            return at_top;
        };
        let (definition, operands) = (module.definition(op), module.operands(op));
        if let (true, &[source, ..]) = (module.is::<memref::Dim>(op), operands) {
            // A memref that is created in a loop may still have an invariant size.
            let made = module.defining_op(source).map_or(Validity::Invalid, |_| Validity::Doubtful);
            return top_level(module, source).max(made);
        }
        pending.extend(operands);
        let is_pure = definition.effects == Effects::None && is_safe(op);
        if definition.constant.is_some() || is_pure { Validity::Valid } else { Validity::Invalid }
    })
}

/// Whether `value` may be a dimension: a symbol, a counter, or an `affine.apply` of dimensions.
pub(super) fn as_dimension(module: &Module, value: Value) -> Validity {
    search(value, |value, pending| match module.defined_by::<Apply>(value) {
        Some(apply) if top_level(module, value) == Validity::Invalid => {
            pending.extend(module.operands(apply));
            Validity::Valid
        }
        _ if is_counter(module, value) => Validity::Valid,
        _ => as_symbol(module, value),
    })
}

/// Whether `value` may be a dimension, but not a symbol.
pub(super) fn is_dimension_alone(module: &Module, value: Value) -> bool {
    as_symbol(module, value) == Validity::Invalid && as_dimension(module, value) == Validity::Valid
}

/// Returns the worst verdict of `judge` on `start` and on the values that `judge` adds to the
/// worklist.
fn search(start: Value, judge: impl Fn(Value, &mut Vec<Value>) -> Validity) -> Validity {
    let (mut pending, mut seen) = (Vec::new(), FxHashSet::default());
    let mut worst = judge(start, &mut pending);
    while let Some(value) = pending.pop().filter(|_| worst != Validity::Invalid) {
        if seen.len() == LONGEST_SEARCH {
            return Validity::Doubtful;
        }
        if seen.insert(value) {
            worst = worst.min(judge(value, &mut pending));
        }
    }
    worst
}

fn owner(module: &Module, value: Value) -> Option<Op> {
    module.block_owner(module.defining_block(value)?)
}

fn top_level(module: &Module, value: Value) -> Validity {
    match owner(module, value).map(|op| module.definition(op)) {
        Some(owner) if owner.traits.intersects(Traits::FUNCTION | Traits::ISOLATED) => {
            Validity::Valid
        }
        Some(owner) if owner.is_registered() => Validity::Invalid,
        _ => Validity::Doubtful,
    }
}

fn is_counter(module: &Module, value: Value) -> bool {
    let is_first =
        || module.defining_block(value).and_then(|it| module.arguments(it).first()) == Some(&value);
    module.defining_op(value).is_none()
        && owner(module, value)
            .is_some_and(|op| module.is::<Parallel>(op) || (module.is::<For>(op) && is_first()))
}
