//! Hash keys for operations and blocks. Equal keys mean that the code computes the same thing.

use std::hash::{Hash, Hasher};

use pebble_ir::definition::Effects;
use pebble_ir::{Block, Location, Module, Op, Traits, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Room for this many operations is reserved for an operation with regions.
const TYPICAL_NESTED_OPS: usize = 14;

/// The structure of an operation or block, with the values that it defines numbered in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fingerprint(SmallVec<[u32; 10]>);

impl Fingerprint {
    /// `state` distinguishes identical operations that read different states of memory.
    pub(crate) fn of_op(module: &Module, op: Op, state: usize) -> Fingerprint {
        let mut writer = Writer::new(module);
        if !module.regions(op).is_empty() {
            writer.numbers.reserve(16 * TYPICAL_NESTED_OPS);
            writer.locals.reserve(TYPICAL_NESTED_OPS);
        }
        writer.number(state);
        writer.op(op);
        Fingerprint(writer.numbers)
    }

    /// Also returns the location of each operation that may trap, since a trap prints its location.
    pub(crate) fn of_block(module: &Module, block: Block) -> (Fingerprint, Vec<Location>) {
        let mut writer = Writer::new(module);
        writer.block(block);
        let all = module.ops(block).flat_map(|op| module.walk(op));
        let may_trap = all.filter(|&op| module.definition(op).effects == Effects::Unknown);
        (Fingerprint(writer.numbers), may_trap.map(|op| module.location(op)).collect())
    }
}

/// Hashes the highest number last, since it is what differs between neighboring operations.
impl Hash for Fingerprint {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let highest = self.0.iter().copied().max().unwrap_or_default();
        self.0.iter().for_each(|&it| state.write_u32(if it == highest { u32::MAX } else { it }));
        state.write_u32(highest);
    }
}

struct Writer<'a> {
    module: &'a Module,
    numbers: SmallVec<[u32; 10]>,
    /// Numbers for local values. They count down from `u32::MAX` to avoid the indices of outside
    /// values.
    locals: FxHashMap<Value, u32>,
}

impl<'a> Writer<'a> {
    fn new(module: &'a Module) -> Writer<'a> {
        Writer { module, numbers: SmallVec::new(), locals: FxHashMap::default() }
    }

    #[inline]
    fn number(&mut self, number: usize) {
        self.numbers.push(number as u32);
    }

    fn list(&mut self, numbers: impl ExactSizeIterator<Item = usize>) {
        self.number(numbers.len());
        numbers.for_each(|number| self.number(number));
    }

    fn define(&mut self, values: impl Iterator<Item = Value>) {
        for value in values {
            self.locals.insert(value, u32::MAX - self.locals.len() as u32);
        }
    }

    fn op(&mut self, op: Op) {
        let module = self.module;
        self.number(module.op_name(op).index());
        self.number(module.attributes(op).index());
        let properties = module.stored_properties(op).iter();
        self.list(properties.map(|property| property.map_or(0, |attr| attr.index() + 1)));
        self.list(module.result_types(op).map(|ty| ty.index()));
        self.number(module.operands(op).len());
        let start = self.numbers.len();
        for operand in module.operands(op) {
            self.numbers.push(self.locals.get(operand).copied().unwrap_or(operand.index() as u32));
        }
        if module.has_traits(op, Traits::COMMUTATIVE) {
            self.numbers[start..].sort_unstable();
        }
        for &region in module.regions(op) {
            self.number(module.blocks(region).count());
            module.blocks(region).for_each(|block| self.block(block));
        }
    }

    fn block(&mut self, block: Block) {
        let module = self.module;
        self.list(module.argument_types(block).map(|ty| ty.index()));
        self.define(module.arguments(block).iter().copied());
        self.number(module.ops(block).count());
        for op in module.ops(block) {
            self.number(module.regions(op).len());
            self.list(module.successors(op).iter().map(|successor| successor.index()));
            self.op(op);
            self.define(module.results(op).iter());
        }
    }
}
