//! The intrinsics that reduce a vector, or load and store it under a mask.

use pebble_ir::OpDef;

pub(super) const OPS: &[&OpDef] = &[];
