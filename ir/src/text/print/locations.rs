//! Every form of `loc(...)`.

use rustc_hash::FxHashSet;

use super::Printer;
use super::aliases::{Aliased, Aliasing};
use crate::text::limits::EXPANSION_FACTOR;
use crate::{FilePosition, Location, LocationKind};

/// How many parts any location may have when it is written without aliases.
const FREE_PARTS: usize = 4096;

/// The budget for printing one location without aliases. Shared parts can make its text
/// exponentially long, so at most [`FREE_PARTS`] parts, plus [`EXPANSION_FACTOR`] times the number
/// of stored parts, are printed. The rest are printed as `"..."`.
#[derive(Default)]
pub(super) struct Allowance {
    /// The nesting depth of `loc(`: a location may occur in the metadata of another.
    open: usize,
    parts_left: usize,
    /// The locations whose parts have been added to `parts_left`.
    counted: FxHashSet<Location>,
    pub(super) was_exceeded: bool,
}

impl Allowance {
    fn add_parts_of(&mut self, location: Option<Location>, kind: &LocationKind) {
        let parts = match kind {
            LocationKind::Unknown | LocationKind::File(_) | LocationKind::Range(..) => return,
            LocationKind::Named(..) => 1,
            LocationKind::CallSite(..) => 2,
            LocationKind::Fused(parts, _) => parts.len(),
        };
        if location.map_or(self.open == 1, |location| self.counted.insert(location)) {
            self.parts_left += parts * EXPANSION_FACTOR;
        }
    }
}

impl Printer<'_> {
    /// Writes `loc(...)`.
    pub(super) fn location(&mut self, kind: &LocationKind) {
        self.within_loc(|p| {
            p.allowance.add_parts_of(None, kind);
            p.location_body(kind);
        });
    }

    /// Writes ` loc(...)` after an operation, whose alias may be defined after the module.
    pub(super) fn op_location(&mut self, location: Location) {
        self.allow_late_aliases(true);
        self.text(" ");
        self.within_loc(|p| p.inner_location(location));
        self.allow_late_aliases(false);
    }

    fn within_loc(&mut self, write: impl FnOnce(&mut Self)) {
        if self.allowance.open == 0 {
            self.allowance.parts_left = FREE_PARTS;
            if !self.allowance.counted.is_empty() {
                self.allowance.counted = FxHashSet::default();
            }
        }
        self.allowance.open += 1;
        self.text("loc(");
        write(self);
        self.text(")");
        self.allowance.open -= 1;
    }

    /// Writes ` loc(...)` after an argument. MLIR defines an alias for it, but prints it inline.
    pub(super) fn argument_location(&mut self, location: Location) {
        self.text(" ");
        if self.is_finding_aliases() {
            return self.inner_location(location);
        }
        self.location(&self.context.location_kind(location));
    }

    fn allow_late_aliases(&mut self, allowed: bool) {
        if let Aliasing::Finding(finder) = &mut self.aliasing {
            finder.is_late = allowed;
        }
    }

    fn inner_location(&mut self, location: Location) {
        let has_aliases = !matches!(self.aliasing, Aliasing::Off);
        if has_aliases && self.alias(Aliased::Attr(self.context.location_attr(location))) {
            return;
        }
        let Some(parts_left) = self.allowance.parts_left.checked_sub(1) else {
            self.allowance.was_exceeded = true;
            return self.text("\"...\"");
        };
        self.allowance.parts_left = parts_left;
        let kind = self.context.location_kind(location);
        self.allowance.add_parts_of(Some(location), &kind);
        self.location_body(&kind);
    }

    fn location_body(&mut self, kind: &LocationKind) {
        match *kind {
            LocationKind::Unknown => self.text("unknown"),
            LocationKind::File(start) => self.file_position(start),
            LocationKind::Range(start, line, column) => {
                self.file_position(start);
                self.text(" to ");
                self.list((line != start.line).then_some(line.into()), Self::integer);
                self.display(format_args!(":{column}"));
            }
            LocationKind::Named(name, child) => {
                self.string(name);
                if child != Location::UNKNOWN {
                    self.text("(");
                    self.inner_location(child);
                    self.text(")");
                }
            }
            LocationKind::CallSite(callee, caller) => {
                self.text("callsite(");
                self.inner_location(callee);
                self.text(" at ");
                self.inner_location(caller);
                self.text(")");
            }
            LocationKind::Fused(ref parts, metadata) => {
                self.text("fused");
                if let Some(metadata) = metadata {
                    self.text("<");
                    self.attr(metadata);
                    self.text(">");
                }
                self.text("[");
                self.list(parts.iter().copied(), Self::inner_location);
                self.text("]");
            }
        }
    }

    fn file_position(&mut self, position: FilePosition) {
        // The search for aliases discards its text, most of which would be file positions.
        if self.is_finding_aliases() {
            return;
        }
        self.string(position.file);
        for number in [position.line, position.column] {
            self.text(":");
            self.integer(number.into());
        }
    }
}
