//! Supports small stack blocks that are accessed at fixed offsets. Each byte is a pair of nodes:
//! its value, and its tag as in the scalar engine. A store is a select on the mask.

use std::ops::Range;

use pebble_ir::meaning::Sort;
use pebble_ir::meaning::code::{Address, BinaryOp, Expr, Inst, Reg, Slot, Storage, UnaryOp};

use super::flatten::{Flattener, Frame};
use super::graph::{FALSE, Id, Node, TRUE};
use crate::scalar::memory::{DEFINED, POISON, UNINITIALIZED};

const LARGEST_BLOCK: u64 = 128;
const BYTE: Sort = Sort::Bits(8);

#[derive(Default)]
pub struct Locals {
    /// The bytes and the alignment of each block; `None` once its function has returned.
    pub blocks: Vec<Option<(Range<usize>, u64)>>,
    bytes: Vec<[Cell; 2]>,
}

#[derive(Clone, Copy)]
struct Cell {
    now: Id,
    /// Its position among the loop-carried variables.
    carried: Option<usize>,
}

impl Flattener<'_> {
    /// The lanes of `mask` that go on after an instruction on memory; `None` if all drop out.
    pub fn memory(&mut self, frame: &mut Frame<'_>, inst: &Inst, mask: Id) -> Option<Id> {
        match *inst {
            // Inside a loop, one instruction would allocate many blocks that are live at once.
            Inst::Allocate { block, size, align, storage: Storage::Stack } if !frame.has_looped => {
                let size = self.known(frame, size).filter(|&size| size <= LARGEST_BLOCK)?;
                let number = self.allocate(size as usize, align, mask);
                frame.bind([block], vec![self.constant(Sort::WORD, number)]);
            }
            Inst::Extent(results, block) => {
                let (bytes, alignment) = self.block(self.known(frame, block)?)?;
                let [size, align, skew] =
                    [bytes.len() as u64, alignment, 0].map(|word| self.constant(Sort::WORD, word));
                frame.bind(results.parts(), vec![size, align, skew, TRUE, FALSE]);
            }
            Inst::Load(slot @ Slot { block: None, .. }, at) => {
                return self.load(frame, slot, at, mask);
            }
            Inst::Store(slot @ Slot { block: None, .. }, at) => {
                self.store(frame, slot, at, mask)?
            }
            Inst::Fill { to, byte, len } => {
                let (value, tag) =
                    (frame.node(byte.value)?, self.tag(frame.node(byte.poison)?, DEFINED));
                self.span(frame, to, len)?.for_each(|index| self.set(index, mask, [value, tag]));
            }
            Inst::Copy { to, from, len } => {
                let copied: Vec<_> =
                    self.span(frame, from, len)?.map(|index| self.get(index)).collect();
                self.span(frame, to, len)?
                    .zip(copied)
                    .for_each(|(index, byte)| self.set(index, mask, byte));
            }
            _ => return None,
        }
        Some(mask)
    }

    fn constant(&mut self, sort: Sort, word: u64) -> Id {
        self.graph.add(Node::Constant(word), sort)
    }

    fn first_block(&self) -> u64 {
        self.routine.program().symbols.len() as u64 + 1
    }

    fn allocate(&mut self, size: usize, align: u64, mask: Id) -> u64 {
        let fresh = [0, UNINITIALIZED].map(|byte| self.constant(BYTE, byte.into()));
        let bytes = self.locals.bytes.len()..self.locals.bytes.len() + size;
        for index in bytes.clone() {
            let cells = fresh.map(|first| match self.loops.then(|| self.carry(first, first)) {
                Some((now, position)) => Cell { now, carried: Some(position) },
                None => Cell { now: first, carried: None },
            });
            self.locals.bytes.push(cells);
            self.set(index, mask, fresh);
        }
        self.locals.blocks.push(Some((bytes, align)));
        self.first_block() + self.locals.blocks.len() as u64 - 1
    }

    fn block(&self, number: u64) -> Option<(Range<usize>, u64)> {
        self.locals
            .blocks
            .get(usize::try_from(number.checked_sub(self.first_block())?).ok()?)?
            .clone()
    }

    /// The `len` bytes at `at`, if they are at a fixed place within a block.
    fn range(&self, frame: &Frame<'_>, at: Address, len: u64) -> Option<Range<usize>> {
        let at = self.address(frame, at)?;
        let (bytes, _) = self.block(at.block)?;
        let end = at.offset.checked_add(len).filter(|&end| end <= bytes.len() as u64)?;
        Some(bytes.start + at.offset as usize..bytes.start + end as usize)
    }

    fn span(&self, frame: &Frame<'_>, at: Address, len: Reg) -> Option<Range<usize>> {
        self.range(frame, at, self.known(frame, len)?)
    }

    fn get(&self, index: usize) -> [Id; 2] {
        self.locals.bytes[index].map(|cell| cell.now)
    }

    fn set(&mut self, index: usize, mask: Id, byte: [Id; 2]) {
        self.steps += 1;
        for (cell, value) in self.locals.bytes[index].iter_mut().zip(byte) {
            cell.now = self.graph.select(mask, value, cell.now);
            cell.carried.into_iter().for_each(|position| self.carried[position].next = cell.now);
        }
    }

    fn tag(&mut self, poison: Id, otherwise: u8) -> Id {
        let [then, otherwise] = [POISON, otherwise].map(|tag| self.constant(BYTE, tag.into()));
        self.graph.select(poison, then, otherwise)
    }

    fn resize(&mut self, value: Id, to: Sort) -> Id {
        let op = if self.graph.sort(value).width() < to.width() {
            UnaryOp::ZeroExtend
        } else {
            UnaryOp::Truncate
        };
        if self.graph.sort(value) == to {
            value
        } else {
            self.graph.apply(Expr::Unary(op, value), to)
        }
    }

    fn store(&mut self, frame: &Frame<'_>, slot: Slot, at: Address, mask: Id) -> Option<()> {
        let (sort, value, poison) =
            (frame.body.sort(slot.value), frame.node(slot.value)?, frame.node(slot.poison)?);
        for (index, shift) in self.range(frame, at, sort.bytes())?.zip((0..).step_by(8)) {
            let amount = self.constant(sort, shift.into());
            let shifted = self.graph.binary(BinaryOp::LShr, value, amount);
            let byte = [self.resize(shifted, BYTE), self.tag(poison, plain_tag(sort, shift))];
            self.set(index, mask, byte);
        }
        Some(())
    }

    /// Lanes that read neither a value nor poison drop out.
    fn load(&mut self, frame: &mut Frame<'_>, slot: Slot, at: Address, mask: Id) -> Option<Id> {
        let sort = Some(frame.body.sort(slot.value)).filter(|sort| sort.width() <= 64)?;
        let (mut value, mut poison, mut is_plain) = (self.constant(sort, 0), FALSE, TRUE);
        for (index, shift) in self.range(frame, at, sort.bytes())?.zip((0..).step_by(8)) {
            let [byte, tag] = self.get(index);
            let (byte, amount) = (self.resize(byte, sort), self.constant(sort, shift.into()));
            let placed = self.graph.binary(BinaryOp::Shl, byte, amount);
            let [has_plain_tag, has_poison_tag] = [plain_tag(sort, shift), POISON].map(|wanted| {
                let wanted = self.constant(BYTE, wanted.into());
                self.graph.binary(BinaryOp::Eq, tag, wanted)
            });
            value = self.graph.or(value, placed);
            poison = self.graph.or(poison, has_poison_tag);
            is_plain = self.graph.and(is_plain, has_plain_tag);
        }
        let loaded = [value, poison].map(|node| self.hold(mask, node));
        frame.bind([slot.value, slot.poison], loaded.to_vec());
        let is_read = self.graph.or(is_plain, poison);
        Some(self.graph.and(mask, is_read))
    }

    /// Returns the value that `node` had in the last lap in which each lane was in `mask`. This is
    /// needed because memory may change between laps.
    fn hold(&mut self, mask: Id, node: Id) -> Id {
        if !self.loops {
            return node;
        }
        let zero = self.constant(self.graph.sort(node), 0);
        let (earlier, position) = self.carry(zero, zero);
        self.carried[position].next = self.graph.select(mask, node, earlier);
        self.carried[position].next
    }
}

/// The tag of the byte that starts at bit `shift` of a stored integer.
fn plain_tag(sort: Sort, shift: u32) -> u8 {
    if sort.width() - shift < 8 { (sort.width() - shift) as u8 } else { DEFINED }
}
