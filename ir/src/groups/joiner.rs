//! Joins groups back into one module.

use std::collections::BTreeMap;

use super::Position;
use crate::module::Copier;
use crate::{InsertPoint, Module, Op};

/// Joins groups into one module. They may be added in any order.
pub struct Joiner {
    joined: Module,
    /// The copies of each group's top-level operations.
    parts: BTreeMap<Position, Vec<Op>>,
}

impl Joiner {
    /// Creates a joiner that adds the groups to `frame`, an empty module.
    pub fn new(frame: Module) -> Joiner {
        Joiner { joined: frame, parts: BTreeMap::new() }
    }

    /// Adds a copy of `group`, which must be valid, at `position`.
    pub fn add(&mut self, position: Position, group: &Module) {
        let mut copier = Copier::new(group);
        let copies = group.ops(group.body()).map(|op| copier.append(group, op, &mut self.joined));
        self.parts.insert(position, copies.collect());
    }

    /// Returns the joined module, with the resources of `frame`.
    pub fn finish(self, frame: &Module) -> Module {
        let Joiner { mut joined, parts } = self;
        let end = InsertPoint::End(joined.body());
        parts.into_values().flatten().for_each(|op| joined.move_op(op, end));
        joined.resources = frame.resources;
        joined
    }
}
