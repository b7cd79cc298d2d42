//! Changing an operation, block or value in place.

use smallvec::SmallVec;

use super::journal::Entry;
use super::uses::NO_USE;
use super::{ArgumentData, Block, Module, Op, Owner, PackedOwner, Span, Value, ValueData};
use crate::{Attr, Location, Type};

impl Module {
    /// Sets the operand of `op` at `index` to `value`.
    pub fn set_operand(&mut self, op: impl Into<Op>, index: usize, value: Value) {
        let operands = self.op_data(op.into()).operands;
        assert!(
            index < operands.len as usize,
            "there is no operand {index} among {}",
            operands.len
        );
        self.set_operand_slot(operands.start + index as u32, value);
    }

    #[inline]
    fn set_operand_slot(&mut self, slot: u32, value: Value) {
        let (value, previous) = self.retarget_operand(slot, value, NO_USE);
        self.journal.record(Entry::Operand { slot, value, previous });
    }

    /// Replaces all operands of `op`. The caller must update `operandSegmentSizes`, if `op` has it.
    pub fn set_operands(&mut self, op: impl Into<Op>, operands: &[Value]) {
        let op = op.into();
        let old = self.op_data(op).operands;
        if old.len as usize == operands.len() {
            for (slot, &value) in old.range().zip(operands) {
                if self.operands.targets[slot] != value {
                    self.set_operand_slot(slot as u32, value);
                }
            }
            return;
        }
        self.unlink_operands(old);
        self.op_data_mut(op).operands = Span::new(self.operands.links.len(), operands.len());
        self.push_operands(op.slot(), operands);
        self.journal.record(Entry::Operands(op, old));
    }

    /// Replaces the operands in the group at index `group`, and updates `operandSegmentSizes`.
    pub fn set_operand_group(&mut self, op: impl Into<Op>, group: usize, values: &[Value]) {
        let op = op.into();
        let (range, mut operands) = (self.operand_range(op, group), self.operands(op).to_vec());
        let slot = self.op_layout(self.op_name(op)).and_then(|layout| layout.segments);
        if let Some(slot) = slot.filter(|_| range.len() != values.len()) {
            let mut sizes = self.operand_segments(op).unwrap_or_default().to_vec();
            sizes[group] = values.len() as i64;
            self.set_property(op, slot, Some(self.dense_array_attr(Type::I32, &sizes)));
        }
        operands.splice(range, values.iter().copied());
        self.set_operands(op, &operands);
    }

    /// Makes every user of `old` use `new` instead.
    pub fn replace_all_uses(&mut self, old: Value, new: Value) {
        while old != new && self.is_used(old) {
            self.set_operand_slot(self.value_data(old).first_use, new);
        }
    }

    /// Sets the successor of `op` at `index` to `block`.
    pub fn set_successor(&mut self, op: impl Into<Op>, index: usize, block: Block) {
        let successors = self.extra(op.into()).map_or(Span::default(), |extra| extra.successors);
        assert!(
            index < successors.len as usize,
            "there is no successor {index} among {}",
            successors.len
        );
        self.block_data(block);
        let slot = successors.start + index as u32;
        let (block, previous) = self.retarget_successor(slot, block, NO_USE);
        self.journal.record(Entry::Successor { slot, block, previous });
    }

    /// Sets or removes the property of `op` in `slot`.
    pub fn set_property(&mut self, op: impl Into<Op>, slot: usize, value: Option<Attr>) {
        let op = op.into();
        let slots = self.definition(op).properties.len();
        assert!(slot < slots, "'{}' has no property in slot {slot}", self.name_of(op));
        let mut properties = SmallVec::<[Option<Attr>; 8]>::from_slice(self.stored_properties(op));
        properties.resize(properties.len().max(slot + 1), None);
        properties[slot] = value;
        let (start, len) = self.push_properties(self.op_name(op), &properties);
        let data = self.op_data_mut(op);
        let start = std::mem::replace(&mut data.properties_start, start);
        let len = std::mem::replace(&mut data.properties_len, len);
        self.journal.record(Entry::Properties { op, start, len });
    }

    /// Replaces the dictionary of the attributes of `op` that are not properties.
    pub fn set_attributes(&mut self, op: impl Into<Op>, dictionary: Attr) {
        let op = op.into();
        let new = Span::new(self.extras.len(), 1).start;
        self.extras.push(super::Extra {
            attributes: dictionary,
            ..self.extras[self.op_data(op).extra as usize]
        });
        let old = std::mem::replace(&mut self.op_data_mut(op).extra, new);
        self.journal.record(Entry::Attributes(op, old));
    }

    /// Sets or removes the property or other attribute of `op` called `name`.
    pub fn set_attr(&mut self, op: impl Into<Op>, name: &str, value: Option<Attr>) {
        let op = op.into();
        if let Some(slot) = self.definition(op).property_slot(name) {
            return self.set_property(op, slot, value);
        }
        let key = self.name(name);
        let mut entries = self.as_dictionary(self.attributes(op)).unwrap_or_default().to_vec();
        entries.retain(|entry| entry.0 != key);
        entries.extend(value.map(|value| (key, value)));
        self.set_attributes(op, self.dictionary_attr(entries));
    }

    /// Sets the source location of `op`.
    pub fn set_location(&mut self, op: impl Into<Op>, location: Location) {
        let op = op.into();
        let old = std::mem::replace(&mut self.op_data_mut(op).location, location);
        self.journal.record(Entry::Location(op, old));
    }

    /// Sets the source location of `value`. For a result, this is the location of its operation.
    pub fn set_value_location(&mut self, value: Value, location: Location) {
        match self.value_data(value).owner.get() {
            Owner::Op(slot) => self.set_location(self.owner_of(value, slot), location),
            Owner::Argument(argument) => {
                let old =
                    std::mem::replace(&mut self.arguments[argument as usize].location, location);
                self.journal.record(Entry::ArgumentLocation(argument, old));
            }
        }
    }

    /// Changes the type of `value`.
    pub fn set_type(&mut self, value: Value, ty: Type) {
        let old = std::mem::replace(&mut self.value_data_mut(value).ty, ty);
        self.journal.record(Entry::Type(value, old));
    }

    /// Appends an argument to `block`.
    pub fn add_argument(&mut self, block: Block, ty: Type, location: Location) -> Value {
        let value = Value::at(Span::new(self.values.len(), 1).start);
        let arguments = &mut self.block_data_mut(block).arguments;
        let index = arguments.len() as u32;
        arguments.push(value);
        let owner = PackedOwner::argument(self.arguments.len() as u32);
        self.values.push(ValueData { ty, first_use: NO_USE, owner });
        self.arguments.push(ArgumentData { block, index, location });
        self.journal.record(Entry::AddedArgument(block));
        value
    }

    /// Removes the arguments of `block` for whose index `keep` returns false. Any remaining use of
    /// a removed argument makes the module invalid.
    pub fn retain_arguments(&mut self, block: Block, mut keep: impl FnMut(usize) -> bool) {
        let all = self.arguments(block).iter().enumerate();
        let kept = all.filter_map(|(index, &value)| keep(index).then_some(value)).collect();
        let old = self.swap_arguments(block, kept);
        self.journal.record(Entry::Arguments(Box::new((block, old))));
    }

    pub(super) fn swap_arguments(
        &mut self,
        block: Block,
        new: SmallVec<[Value; 2]>,
    ) -> SmallVec<[Value; 2]> {
        for (index, &value) in new.iter().enumerate() {
            if let Owner::Argument(argument) = self.value_data(value).owner.get() {
                self.arguments[argument as usize].index = index as u32;
            }
        }
        std::mem::replace(&mut self.block_data_mut(block).arguments, new)
    }
}
