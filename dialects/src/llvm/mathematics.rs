//! The intrinsics of floating-point mathematics.

use pebble_ir::OpDef;

pub(super) const OPS: &[&OpDef] = &[];
