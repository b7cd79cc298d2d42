//! Splits a module into groups of top-level operations, each in a [`Module`] of its own.
//!
//! Every group has a copy of the root, and holds only symbols that share no SSA values. [`Groups`]
//! creates the groups from a text or a module. A [`Joiner`] or a [`GroupPrinter`] puts them
//! together again, in the order of their positions.

mod joiner;
mod outline;
pub(crate) mod surroundings;

use std::sync::Arc;

pub use joiner::Joiner;
pub use outline::Outline;
pub use surroundings::OtherGroups;

use crate::module::Copier;
use crate::text::ParseOptions;
use crate::text::parse::GroupReader;
pub use crate::text::parse::Roster;
pub use crate::text::print::{GroupPrinter, PrintedGroups};
pub use crate::verify::group::{PostponedUses, VerifiedGroup, redefinition};
use crate::{Context, Diagnostic, Module, Op};

/// The position of a group in its module. A lower position comes earlier in the text.
pub type Position = isize;

/// The result of trying to divide a module into groups.
pub enum Division {
    /// The module is too small to divide, or its top-level operations share values.
    Whole(Module),
    /// The module's groups.
    Groups(Groups),
}

/// The groups of a module, produced one at a time, in order.
pub struct Groups {
    /// A module with a copy of the root and an empty body.
    frame: Module,
    source: Source,
    ops_per_group: usize,
}

enum Source {
    Text { reader: GroupReader, first: Option<Box<Module>> },
    Module { original: Box<Module>, copier: Copier, next: Option<Op> },
}

impl Division {
    /// Starts parsing `text`, without verifying it. A group ends with the top-level operation that
    /// brings its size to `ops_per_group` operations.
    pub fn of_text(
        context: &Arc<Context>,
        text: String,
        options: &ParseOptions<'_>,
        ops_per_group: usize,
    ) -> Result<Division, Diagnostic> {
        let (reader, first) = GroupReader::start(context, text, options, ops_per_group)?;
        let Some(reader) = reader else { return Ok(Division::Whole(first)) };
        let frame = first.frame(None);
        let source = Source::Text { reader, first: Some(Box::new(first)) };
        Ok(Division::Groups(Groups { frame, source, ops_per_group }))
    }

    /// Divides `module`, which must be valid. The groups are copies.
    pub fn of_module(module: Module, ops_per_group: usize) -> Division {
        let has_body = |&op: &Op| module.child_blocks(op).next().is_some();
        let is_divisible = module.op_count() > ops_per_group
            && !module.has_open_snapshot()
            && module.ops(module.body()).all(|op| module.is_self_contained(op))
            && module.ops(module.body()).filter(has_body).nth(1).is_some();
        if !is_divisible {
            return Division::Whole(module);
        }
        let (frame, next) = (module.frame(None), module.first_op(module.body()));
        let source = Source::Module { copier: Copier::new(&module), original: module.into(), next };
        Division::Groups(Groups { frame, source, ops_per_group })
    }
}

impl Groups {
    /// Returns the next group, reusing the memory of `spare`, a group that is no longer needed.
    pub fn next(&mut self, spare: Option<Module>) -> Result<Option<Module>, Diagnostic> {
        match &mut self.source {
            Source::Text { reader, first } => match first.take() {
                Some(first) => Ok(Some(*first)),
                None => reader.next(self.frame.frame(spare), self.ops_per_group),
            },
            Source::Module { next: None, .. } => Ok(None),
            Source::Module { original, copier, next } => {
                let mut group = self.frame.frame(spare);
                while let Some(op) = *next {
                    copier.append(original, op, &mut group);
                    *next = original.next_op(op);
                    if group.op_count() >= self.ops_per_group {
                        break;
                    }
                }
                Ok(Some(group))
            }
        }
    }

    /// The names that the groups' symbols may have. They are known before the groups are parsed.
    pub fn roster(&self) -> Roster {
        match &self.source {
            Source::Text { reader, .. } => reader.roster.clone(),
            Source::Module { .. } => Roster::default(),
        }
    }

    /// Whether the groups come from a module that was valid.
    pub fn are_verified(&self) -> bool {
        matches!(self.source, Source::Module { .. })
    }

    /// An empty module with the same root as the groups. If the groups come from a text, it has
    /// that text's resources once every group has been parsed.
    pub fn frame(&self) -> Module {
        let mut frame = self.frame.frame(None);
        if let Source::Text { reader, .. } = &self.source {
            frame.resources = reader.resources();
        }
        frame
    }

    /// The module that was divided, unless the groups come from a text.
    pub fn into_original(self) -> Option<Module> {
        match self.source {
            Source::Text { .. } => None,
            Source::Module { original, .. } => Some(*original),
        }
    }
}

impl Module {
    /// An empty module with a copy of this module's root. Reuses the memory of `spare`.
    pub(crate) fn frame(&self, spare: Option<Module>) -> Module {
        let mut frame = spare.map_or_else(|| Module::new(self.context().clone()), Module::emptied);
        frame.copy_root(self);
        frame
    }

    fn copy_root(&mut self, from: &Module) {
        let root = self.root();
        for (slot, &property) in from.stored_properties(from.root()).iter().enumerate() {
            self.set_property(root, slot, property);
        }
        self.set_attributes(root, from.attributes(from.root()));
        self.set_location(root, from.location(from.root()));
        self.resources = from.resources;
    }
}
