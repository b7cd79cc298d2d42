//! Every form of `loc(...)`.

use super::Printer;
use super::aliases::{Aliased, Aliasing};
use crate::{FilePosition, Location, LocationKind};

/// A location can share its parts exponentially often. Where it is written without aliases, as
/// in a message, the parts after this many are `unknown`.
const MOST_PARTS_WRITTEN_OUT: usize = 4096;

impl Printer<'_> {
    /// Writes `loc(...)`.
    pub(super) fn location(&mut self, kind: &LocationKind) {
        self.text("loc(");
        self.location_parts_left = MOST_PARTS_WRITTEN_OUT;
        self.location_body(kind);
        self.text(")");
    }

    /// Writes ` loc(...)` after an operation, whose alias may be defined after the module.
    pub(super) fn op_location(&mut self, location: Location) {
        self.allow_late_aliases(true);
        self.text(" loc(");
        self.location_parts_left = MOST_PARTS_WRITTEN_OUT;
        self.inner_location(location);
        self.text(")");
        self.allow_late_aliases(false);
    }

    /// Writes ` loc(...)` after an argument. MLIR defines an alias for it, but does not use that.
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
        self.location_parts_left = self.location_parts_left.saturating_sub(1);
        let location = if self.location_parts_left > 0 { location } else { Location::UNKNOWN };
        self.location_body(&self.context.location_kind(location));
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
        // The search for aliases throws its text away, most of which would be this.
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
