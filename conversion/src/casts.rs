//! Removes unrealized casts that cancel each other or are unused.

use indexmap::IndexSet;
use pebble_ir::builtin::UnrealizedCast;
use pebble_ir::{Module, Op, OpKind};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::{TypeList, ValueList};

/// Reconciles every `builtin.unrealized_conversion_cast` in `root`. A chain of casts that ends in
/// the types it started from is bypassed, and unused casts are erased. Returns the casts that
/// remain.
pub fn reconcile_casts(module: &mut Module, root: Op) -> Vec<Op> {
    if !module.op_names().any(|name| module.op_definition(name) == UnrealizedCast::DEFINITION) {
        return Vec::new();
    }
    let casts: Vec<Op> = module.walk(root).filter(|&op| module.is::<UnrealizedCast>(op)).collect();
    reconcile(module, &casts, |_| false)
}

/// Reconciles `casts`, ignoring uses by operations for which `is_dead` returns true.
pub(crate) fn reconcile(
    module: &mut Module,
    casts: &[Op],
    is_dead: impl Fn(Op) -> bool,
) -> Vec<Op> {
    let mut shortcuts = Shortcuts::default();
    for &cast in casts {
        bypass(module, cast, &mut shortcuts);
    }
    let all: FxHashSet<Op> = casts.iter().copied().collect();
    let is_needed = |&cast: &Op| {
        let mut users = module.results(cast).iter().flat_map(|result| module.users(result));
        users.any(|user| !all.contains(&user) && !is_dead(user))
    };
    let mut live: IndexSet<Op, FxBuildHasher> = casts.iter().copied().filter(is_needed).collect();
    let mut next = 0;
    while let Some(&cast) = live.get_index(next) {
        let producers = module.operands(cast).iter().filter_map(|&input| module.defining_op(input));
        live.extend(producers.filter(|producer| all.contains(producer)));
        next += 1;
    }
    for &cast in casts.iter().filter(|&cast| !live.contains(cast)) {
        module.erase_op(cast);
    }
    casts.iter().copied().filter(|cast| live.contains(cast)).collect()
}

/// Maps a cast and a list of types to the nearest cast up its chain whose inputs have those types.
/// With this cache a long chain is walked once per list of types, and a cyclic walk terminates.
type Shortcuts = FxHashMap<(Op, TypeList), Option<Op>>;

fn bypass(module: &mut Module, cast: Op, shortcuts: &mut Shortcuts) {
    let wanted: TypeList = module.result_types(cast).collect();
    let mut passed = Vec::new();
    let mut current = Some(cast);
    let found = loop {
        let Some(link) = current else { break None };
        if module.operand_types(link).eq(wanted.iter().copied()) {
            break Some(link);
        }
        current = feeding_cast(module, link);
        if current.is_some() {
            if let Some(&known) = shortcuts.get(&(link, wanted.clone())) {
                break known;
            }
            shortcuts.insert((link, wanted.clone()), None);
            passed.push(link);
        }
    };
    let Some(found) = found else { return };
    shortcuts.extend(passed.into_iter().map(|link| ((link, wanted.clone()), Some(found))));
    let inputs = ValueList::from_slice(module.operands(found));
    if inputs.iter().all(|&input| module.defining_op(input) != Some(cast)) {
        for (result, input) in module.results(cast).iter().zip(inputs) {
            module.replace_all_uses(result, input);
        }
    }
}

/// Returns the cast whose results are exactly the inputs of `cast`.
fn feeding_cast(module: &Module, cast: Op) -> Option<Op> {
    let inputs = module.operands(cast);
    let feeder = module.defined_by::<UnrealizedCast>(*inputs.first()?)?.op();
    module.results(feeder).iter().eq(inputs.iter().copied()).then_some(feeder)
}
