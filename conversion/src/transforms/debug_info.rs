//! `--strip-debuginfo`.

use pebble_ir::definition::Effects;
use pebble_ir::interfaces::Call;
use pebble_ir::meaning::Behavior;
use pebble_ir::{Location, LocationKind, Module, Op, Traits};

/// Sets every location in `root` to unknown. An operation that may trap keeps its file position,
/// since the trap message prints it.
pub fn strip_debug_info(module: &mut Module, root: Op, index_width: u32) {
    for op in module.walk(root).collect::<Vec<_>>() {
        let position =
            may_trap(module, op, index_width).then(|| module.file_position(module.location(op)));
        let kept = position.flatten().map(|it| module.intern_location(LocationKind::File(it)));
        module.set_location(op, kept.unwrap_or(Location::UNKNOWN));
        let arguments = module.child_blocks(op).flat_map(|block| module.arguments(block));
        for argument in arguments.copied().collect::<Vec<_>>() {
            module.set_value_location(argument, Location::UNKNOWN);
        }
    }
}

fn may_trap(module: &Module, op: Op, index_width: u32) -> bool {
    let definition = module.definition(op);
    definition.effects == Effects::Unknown
        && !definition.traits.contains(Traits::SYMBOL)
        // A callee's traps have their own positions.
        && module.interface::<Call>(op).is_none()
        && Behavior::of(module, op, index_width).is_some_and(|it| it.may_trap)
}
