//! The generic form, which every operation has.

use smallvec::SmallVec;

use super::{OpPrinter, RegionStyle};
use crate::{Attr, Module, Op};

type Entries<'a> = SmallVec<[(&'a [u8], Attr); 8]>;

impl OpPrinter<'_> {
    pub(super) fn generic(&mut self, op: Op) {
        let module = self.module;
        self.quoted(module.name_of(op).as_bytes());
        self.text("(");
        self.values(module.operands(op));
        self.text(")");
        if !module.successors(op).is_empty() {
            self.text("[");
            self.list(module.successors(op).iter().copied(), Self::successor);
            self.text("]");
        }
        self.generic_properties(op);
        if !module.regions(op).is_empty() {
            self.text(" (");
            self.list(module.regions(op), |p, &region| p.region(region, RegionStyle::GENERIC));
            self.text(")");
        }
        if module.attributes(op) != Attr::EMPTY_DICTIONARY {
            self.text(" ");
            self.attr(module.attributes(op));
        }
        self.text(" : ");
        self.function_type(module.operand_types(op), module.result_types(op));
    }

    fn generic_properties(&mut self, op: Op) {
        let entries = properties(self.module, op);
        let Some(&(_, first)) = entries.first() else { return };
        self.text(" <");
        if self.module.definition(op).is_registered() {
            self.entries(entries)
        } else {
            self.attr(first)
        }
        self.text(">");
    }

    /// Visits the parts of `op` in the order in which MLIR numbers their aliases.
    pub(super) fn find_generic_aliases(&mut self, op: Op) {
        let module = self.module;
        module.regions(op).iter().for_each(|&region| self.region(region, RegionStyle::GENERIC));
        self.types(module.operand_types(op).chain(module.result_types(op)));
        let attributes = module.as_dictionary(module.attributes(op)).unwrap_or_default();
        let mut entries: Vec<_> = attributes.iter().map(|it| (module.bytes(it.0), it.1)).collect();
        if module.definition(op).is_registered() {
            entries.extend(properties(module, op));
        }
        entries.sort_by_key(|entry| entry.0);
        self.entries(entries);
    }
}

/// The properties of `op`, defaults included, by name.
fn properties(module: &Module, op: Op) -> Entries<'_> {
    let mut entries: Entries<'_> = (module.definition(op).properties.iter().enumerate())
        .filter_map(|(slot, it)| Some((it.name.as_bytes(), module.property(op, slot)?)))
        .collect();
    entries.sort_unstable_by_key(|entry| entry.0);
    entries
}
