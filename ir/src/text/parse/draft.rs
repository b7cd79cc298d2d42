//! The parts of the operation that is being read.

use super::format::Written;
use crate::definition::UNREGISTERED;
use crate::{Attr, AttrValue, Block, Context, Name, OpDef, Region, Type, Value};

/// An operation under construction, which a parse hook fills in. Drafts are reused to avoid
/// allocation.
pub struct OpDraft {
    pub(super) definition: &'static OpDef,
    pub(super) operands: Vec<Value>,
    pub(super) group_sizes: Vec<i64>,
    pub(super) result_types: Vec<Type>,
    /// Indexed by slot.
    pub(super) properties: Vec<Option<Attr>>,
    pub(super) attributes: Vec<(Name, Attr)>,
    pub(super) successors: Vec<Block>,
    pub(super) regions: Vec<Region>,
    pub(super) written: Written,
}

impl OpDraft {
    pub(super) fn boxed() -> Box<OpDraft> {
        Box::new(OpDraft {
            definition: &UNREGISTERED,
            operands: Vec::new(),
            group_sizes: Vec::new(),
            result_types: Vec::new(),
            properties: Vec::new(),
            attributes: Vec::new(),
            successors: Vec::new(),
            regions: Vec::new(),
            written: Written::default(),
        })
    }

    #[inline]
    pub(super) fn reset(&mut self, definition: &'static OpDef) {
        self.definition = definition;
        self.operands.clear();
        self.group_sizes.clear();
        self.result_types.clear();
        self.properties.clear();
        self.successors.clear();
        self.regions.clear();
    }

    /// Adds the next group of operands. Call it once for each group, even an empty one:
    /// `operandSegmentSizes` is computed from these calls.
    pub fn add_operands(&mut self, group: &[Value]) {
        self.operands.extend_from_slice(group);
        self.group_sizes.push(group.len() as i64);
    }

    /// Adds results of these types.
    pub fn add_results(&mut self, types: &[Type]) {
        self.result_types.extend_from_slice(types);
    }

    /// Adds a successor.
    pub fn add_successor(&mut self, block: Block) {
        self.successors.push(block);
    }

    /// Adds a region.
    pub fn add_region(&mut self, region: Region) {
        self.regions.push(region);
    }

    /// Sets the property `name`. If `value` is absent, the property is left unchanged.
    ///
    /// # Panics
    /// If the operation has no such property.
    pub fn set(&mut self, context: &Context, name: &str, value: impl Into<AttrValue>) {
        let Some(slot) = self.definition.property_slot(name) else {
            panic!("'{}' has no property `{name}`", self.definition.name)
        };
        if let Some(attr) = value.into().intern(context, self.definition.properties[slot].rule.form)
        {
            self.set_slot(slot, attr);
        }
    }

    /// The property `name`, if it has been set.
    pub fn get(&self, name: &str) -> Option<Attr> {
        self.slot(self.definition.property_slot(name)?)
    }

    #[inline]
    pub(super) fn slot(&self, slot: usize) -> Option<Attr> {
        *self.properties.get(slot)?
    }

    #[inline]
    pub(super) fn set_slot(&mut self, slot: usize, attr: Attr) {
        if self.properties.len() <= slot {
            self.properties.resize(slot + 1, None);
        }
        self.properties[slot] = Some(attr);
    }

    /// The slot of the property that an entry called `key` sets.
    pub(super) fn slot_for(&self, key: &[u8]) -> Option<usize> {
        let key = if key == b"operand_segment_sizes" { b"operandSegmentSizes" } else { key };
        let properties = self.definition.properties;
        let slot = properties.iter().position(|property| property.name.as_bytes() == key);
        slot.filter(|_| self.definition.is_registered())
    }
}
