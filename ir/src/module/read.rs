//! Reading an operation, block or value.

use std::ops::Range;

use super::watch::{self, Asked};
use super::{
    Block, Module, Op, Owner, Region, Results, Slot, Span, Value, ValueDef, looking_ahead,
};
use crate::definition::{Arity, Property, ValueGroup};
use crate::{Attr, Diagnostic, Location, Name, OpDef, OpKind, OpName, Traits, Type};

impl Module {
    /// Whether `op` exists and has not been erased.
    #[inline]
    pub fn is_live(&self, op: impl Into<Op>) -> bool {
        self.ops.get(op.into()).is_some_and(|data| !looking_ahead(data).erased)
    }

    /// Whether `block` exists and is in a region.
    #[inline]
    pub fn is_block_attached(&self, block: Block) -> bool {
        self.blocks.get(block).is_some_and(|data| data.region.is_some())
    }

    /// The interned name of `op`.
    #[inline]
    pub fn op_name(&self, op: impl Into<Op>) -> OpName {
        self.op_data(op.into()).name
    }

    /// The name of `op` as it is written, such as `arith.addi`.
    #[inline]
    pub fn name_of(&self, op: impl Into<Op>) -> &str {
        self.op_name_text(self.op_name(op))
    }

    /// The definition of `op`.
    #[inline]
    pub fn definition(&self, op: impl Into<Op>) -> &'static OpDef {
        self.op_definition(self.op_name(op))
    }

    /// Whether the definition of `op` has all of `traits`.
    #[inline]
    pub fn has_traits(&self, op: impl Into<Op>, traits: Traits) -> bool {
        self.definition(op).traits.contains(traits)
    }

    /// Whether `op` is a `K`.
    #[inline]
    pub fn is<K: OpKind>(&self, op: Op) -> bool {
        self.definition(op) == K::DEFINITION
    }

    /// Returns a typed view of `op`, if it is a `K`.
    #[inline]
    pub fn cast<K: OpKind>(&self, op: Op) -> Option<K> {
        self.is::<K>(op).then(|| K::assume(op))
    }

    /// The source location of `op`.
    #[inline]
    pub fn location(&self, op: impl Into<Op>) -> Location {
        self.op_data(op.into()).location
    }

    /// Returns an error located at `op`, prefixed with its name: `'arith.addi' op message`.
    pub fn op_error(&self, op: impl Into<Op>, message: impl std::fmt::Display) -> Diagnostic {
        self.error_at_op(op.into(), &message)
    }

    #[cold]
    fn error_at_op(&self, op: Op, message: &dyn std::fmt::Display) -> Diagnostic {
        Diagnostic::error(self.location(op), format!("'{}' op {message}", self.name_of(op)))
    }

    /// The operands of `op`.
    #[inline]
    pub fn operands(&self, op: impl Into<Op>) -> &[Value] {
        &self.operands.targets[self.op_data(op.into()).operands.range()]
    }

    /// The operand of `op` at `index`.
    #[inline]
    pub fn operand(&self, op: impl Into<Op>, index: usize) -> Value {
        self.operands(op)[index]
    }

    /// The type of each operand of `op`.
    #[inline]
    pub fn operand_types(&self, op: impl Into<Op>) -> impl ExactSizeIterator<Item = Type> + Clone {
        self.operands(op).iter().map(|&value| self.type_of(value))
    }

    /// The operand indices of the operand group at index `group` in the definition of `op`. `op`
    /// must be valid.
    #[inline]
    pub fn operand_range(&self, op: impl Into<Op>, group: usize) -> Range<usize> {
        self.range_of_operands(op.into(), group)
    }

    fn range_of_operands(&self, op: Op, group: usize) -> Range<usize> {
        let data = self.op_data(op);
        let groups = self.op_definition(data.name).operands;
        if groups[..=group].iter().all(|group| group.arity == Arity::One) {
            return group..group + 1;
        }
        match self.operand_segments(op) {
            Some(sizes) => {
                let start = sizes[..group].iter().sum::<i64>() as usize;
                start..start + sizes[group] as usize
            }
            None => group_range(groups, data.operands.len as usize, group),
        }
    }

    pub(crate) fn operand_segments(&self, op: Op) -> Option<&[i64]> {
        let slot = self.op_layout(self.op_name(op))?.segments?;
        self.as_dense_array(self.property(op, slot)?, Type::I32)
    }

    /// The operands of the operand group at index `group` in the definition of `op`. `op` must be
    /// valid.
    #[inline]
    pub fn operand_group(&self, op: impl Into<Op>, group: usize) -> &[Value] {
        let op = op.into();
        &self.operands(op)[self.operand_range(op, group)]
    }

    /// The results of `op`.
    #[inline]
    pub fn results(&self, op: impl Into<Op>) -> Results {
        Results(self.op_data(op.into()).results)
    }

    /// The result of `op` at `index`.
    #[inline]
    pub fn result(&self, op: impl Into<Op>, index: usize) -> Value {
        self.results(op).get(index)
    }

    /// The type of each result of `op`.
    #[inline]
    pub fn result_types(&self, op: impl Into<Op>) -> impl ExactSizeIterator<Item = Type> + Clone {
        self.values[self.op_data(op.into()).results.range()].iter().map(|data| data.ty)
    }

    /// The results of the result group at index `group` in the definition of `op`. `op` must be
    /// valid.
    #[inline]
    pub fn result_group(&self, op: impl Into<Op>, group: usize) -> Results {
        let data = self.op_data(op.into());
        let groups = self.op_definition(data.name).results;
        let range = group_range(groups, data.results.len as usize, group);
        Results(Span::new(data.results.start as usize + range.start, range.len()))
    }

    /// The blocks that `op` may branch to.
    #[inline]
    pub fn successors(&self, op: impl Into<Op>) -> &[Block] {
        self.extra(op.into())
            .map_or(&[], |extra| &self.successors.targets[extra.successors.range()])
    }

    /// The operands that `op` passes to its successor at `index`, or `None` if its definition does
    /// not specify them. `op` must be valid.
    #[inline]
    pub fn successor_operands(&self, op: impl Into<Op>, index: usize) -> Option<&[Value]> {
        let op = op.into();
        self.operands(op).get(self.definition(op).successor_operands?(self, op, index))
    }

    /// Whether `op` is known to have no successors, no regions, and no attributes besides
    /// properties.
    #[inline]
    pub(crate) fn is_simple(&self, op: Op) -> bool {
        self.op_data(op).extra == 0
    }

    /// The regions of `op`.
    #[inline]
    pub fn regions(&self, op: impl Into<Op>) -> &[Region] {
        self.extra(op.into()).map_or(&[], |extra| &self.owned_regions[extra.regions.range()])
    }

    /// The region of `op` at `index`.
    #[inline]
    pub fn region(&self, op: impl Into<Op>, index: usize) -> Region {
        self.regions(op)[index]
    }

    /// The properties of `op` by slot, as stored. A property with its default value is `None`, and
    /// trailing `None`s are omitted.
    #[inline]
    pub fn stored_properties(&self, op: impl Into<Op>) -> &[Option<Attr>] {
        let data = self.op_data(op.into());
        &self.properties[data.properties_start as usize..][..data.properties_len as usize]
    }

    /// The property of `op` in `slot`, or its default.
    #[inline]
    pub fn property(&self, op: impl Into<Op>, slot: usize) -> Option<Attr> {
        self.property_or_default(op.into(), slot)
    }

    fn property_or_default(&self, op: Op, slot: usize) -> Option<Attr> {
        let data = self.op_data(op);
        let stored = match slot < data.properties_len.into() {
            true => self.properties[data.properties_start as usize + slot],
            false => None,
        };
        let found = stored.or_else(|| *self.op_layout(data.name)?.defaults.get(slot)?);
        watch::note(Some(op), || Asked::Property(slot));
        found
    }

    /// Reads the property of `op` in `slot` as the Rust value for `P`. Panics if it is invalid.
    #[inline]
    pub fn read_property<P: Property>(&self, op: Op, slot: usize) -> P::Value<'_> {
        P::read(self, self.property(op, slot)).unwrap_or_else(|| self.invalid_property(op, slot))
    }

    #[cold]
    fn invalid_property(&self, op: Op, slot: usize) -> ! {
        let property = self.definition(op).properties[slot];
        let (op, name, summary) = (self.name_of(op), property.name, property.rule.summary);
        panic!("the property `{name}` of '{op}' must be {summary}; `verify` reports this")
    }

    /// The dictionary of the attributes of `op` that are not properties.
    #[inline]
    pub fn attributes(&self, op: impl Into<Op>) -> Attr {
        self.extra(op.into()).map_or(Attr::EMPTY_DICTIONARY, |extra| extra.attributes)
    }

    /// The property or other attribute of `op` called `name`.
    pub fn attr(&self, op: impl Into<Op>, name: &str) -> Option<Attr> {
        self.attr_by_name(op.into(), name)
    }

    fn attr_by_name(&self, op: Op, name: &str) -> Option<Attr> {
        match self.definition(op).property_slot(name) {
            Some(slot) => self.property(op, slot),
            None => {
                watch::note(Some(op), || Asked::Attribute(name.to_owned()));
                self.entry(self.attributes(op), name)
            }
        }
    }

    /// The name of the symbol that `op` defines.
    pub fn symbol_name(&self, op: impl Into<Op>) -> Option<Name> {
        self.as_string(self.attr(op, "sym_name")?)
    }

    /// The arguments of `block`.
    #[inline]
    pub fn arguments(&self, block: Block) -> &[Value] {
        &self.block_data(block).arguments
    }

    /// The type of each argument of `block`.
    pub fn argument_types(&self, block: Block) -> impl ExactSizeIterator<Item = Type> + Clone {
        self.arguments(block).iter().map(|&value| self.type_of(value))
    }

    /// The type of `value`.
    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.value_data(value).ty
    }

    /// The definition of `value`. For a removed block argument, this is its last position.
    #[inline]
    pub fn value_def(&self, value: Value) -> ValueDef {
        match self.value_data(value).owner.get() {
            Owner::Op(slot) => {
                let op = self.owner_of(value, slot);
                ValueDef::Result(op, value.index() - self.op_data(op).results.start as usize)
            }
            Owner::Argument(argument) => {
                let data = self.arguments[argument as usize];
                ValueDef::Argument(data.block, data.index as usize)
            }
        }
    }

    /// The operation that `value` is a result of.
    #[inline]
    pub fn defining_op(&self, value: Value) -> Option<Op> {
        match self.value_data(value).owner.get() {
            Owner::Op(slot) => Some(self.owner_of(value, slot)),
            Owner::Argument(_) => None,
        }
    }

    /// The operation in `slot` that defines `value`, or a stale handle if the slot has been freed.
    #[inline]
    pub(super) fn owner_of(&self, value: Value, slot: Slot) -> Op {
        let results = self.ops[slot].results;
        let is_same = (value.index() as u32).wrapping_sub(results.start) < results.len;
        if is_same { self.ops.op(slot) } else { Op::STALE }
    }

    /// The operation that defines `value`, if it is a `K`.
    #[inline]
    pub fn defined_by<K: OpKind>(&self, value: Value) -> Option<K> {
        self.cast(self.defining_op(value)?)
    }

    /// The block that `value` is defined in.
    #[inline]
    pub fn defining_block(&self, value: Value) -> Option<Block> {
        match self.value_data(value).owner.get() {
            Owner::Op(slot) => self.parent_block(self.owner_of(value, slot)),
            Owner::Argument(argument) => Some(self.arguments[argument as usize].block),
        }
    }

    /// The constant attribute of `value`, if a constant operation defines it.
    #[inline]
    pub fn constant_value(&self, value: Value) -> Option<Attr> {
        if self.value_data(value).owner.is_constant() { self.read_constant(value) } else { None }
    }

    fn read_constant(&self, value: Value) -> Option<Attr> {
        let op = self.defining_op(value)?;
        Some(self.definition(op).constant?(self, op))
    }

    /// The source location of `value`.
    pub fn value_location(&self, value: Value) -> Location {
        match self.value_data(value).owner.get() {
            Owner::Op(slot) => self.location(self.owner_of(value, slot)),
            Owner::Argument(argument) => self.arguments[argument as usize].location,
        }
    }
}

/// The index range of `group` among `members` values. At most one of `groups` may vary in length.
#[inline]
fn group_range(groups: &[ValueGroup], members: usize, group: usize) -> Range<usize> {
    let varying_len = (members + 1).saturating_sub(groups.len());
    match groups[..=group].iter().position(|group| group.arity != Arity::One) {
        None => group..group + 1,
        Some(varying) if varying == group => group..group + varying_len,
        Some(_) => group + varying_len - 1..group + varying_len,
    }
}
