//! Memory as external code sees it: the names of blocks, their visible contents, and external
//! writes.

use std::ops::Range;

use pebble_ir::meaning::Promises;
use pebble_ir::meaning::code::{Address, Contract, Opaque, Storage, SymbolKind};

use super::Machine;
use super::lifetimes::WILD;
use super::memory::{Access, DEFINED, Loaded, Memory, POINTER, POISON, UNINITIALIZED};
use crate::Base;
use crate::outcome::{POINTER_FROM_INTEGER, PUNNED};
use crate::scene::{Cell, Change, Scene, View};

const BUFFER_SIZE: u64 = 4096;
const BUFFER_ALIGNMENT: u64 = 64;

/// Blocks are compared with their initial contents in chunks of this many bytes.
const CHUNK: usize = 64;
/// What it costs to record one changed byte in a [`View`], and to compare it later.
const STEPS_PER_CELL: u64 = 24;
/// A run is cut off once its views hold this many bytes, which take about 100 MB.
const MOST_CELLS: u64 = 1 << 20;

/// The word at `index` of a caller's buffer. Half of the words are small numbers, so that they can
/// serve as indices.
fn buffer_word(buffer: usize, index: usize) -> [u8; 8] {
    let word = (buffer as u64 % (1 << 16) * BUFFER_SIZE + index as u64 + 1)
        .wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (if word >> 63 == 0 { word >> 60 } else { word }).to_le_bytes()
}

/// A block that the run allocated and whose address has escaped.
#[derive(Clone, Copy)]
pub(super) struct Escaped {
    block: u64,
    /// Whether external code may have kept a pointer to it, as opposed to using it only during a
    /// call.
    is_captured: bool,
}

impl Machine<'_> {
    fn first_buffer_block(&self) -> u64 {
        self.routine.program().symbols.len() as u64 + 1
    }

    /// Returns the name of `block` if it is one of the caller's buffers.
    pub(super) fn buffer(&self, block: u64) -> Option<&Base> {
        self.buffers.get(usize::try_from(block.checked_sub(self.first_buffer_block())?).ok()?)
    }

    /// Returns the block with this name, or the null block if there is none.
    pub(super) fn block_of(&self, base: &Base) -> u64 {
        let symbols = self.routine.program().symbols.iter();
        let found = match base {
            Base::Escaped(number) => return self.escaped.get(*number).map_or(0, |it| it.block),
            Base::Symbol(name) => symbols.clone().position(|it| *it.name == **name),
            _ => None,
        };
        let buffer = || Some(symbols.len() + self.buffers.iter().position(|it| it == base)?);
        found.or_else(buffer).map_or(0, |position| position as u64 + 1)
    }

    /// Returns the block that an argument points into. Without a scene, a buffer is created on
    /// first use.
    pub(super) fn block_for(&mut self, base: &Base) -> u64 {
        let (&Base::Buffer(buffer), 0) = (base, self.block_of(base)) else {
            return self.block_of(base);
        };
        self.buffers.push(base.clone());
        self.charge(BUFFER_SIZE * 32);
        let block = self.memory.allocate(BUFFER_SIZE, BUFFER_ALIGNMENT, Storage::Stack);
        let range = self.memory.whole(block);
        self.memory.tags[range.clone()].fill(DEFINED);
        let words = self.memory.bytes[range].as_chunks_mut().0.iter_mut().enumerate();
        words.for_each(|(index, word)| *word = buffer_word(buffer, index));
        block
    }

    /// Creates the memory that `scene` describes. The globals must already be allocated.
    pub(super) fn set_up(&mut self, scene: &Scene) {
        for (base, placement) in &scene.blocks {
            if self.block_of(base) == 0 {
                self.buffers.push(base.clone());
                let block = self.memory.allocate(placement.size, 1, Storage::Stack);
                self.memory.fill(self.memory.whole(block), 0, DEFINED);
            }
        }
        scene.contents.iter().for_each(|change| _ = self.apply(change));
        for (base, placement) in &scene.blocks {
            let Some(block) = self.memory.block_mut(self.block_of(base)) else { continue };
            block.address = Some(placement.address);
            match (placement.is_freed, placement.is_constant) {
                (true, _) => block.access = Access::Freed,
                (_, true) => block.access = Access::Constant,
                _ => {}
            }
        }
    }

    /// Whether the caller may have allocated `block` on the heap.
    pub(super) fn is_callers_heap(&self, block: u64) -> bool {
        let is_heap =
            |base| self.scene.is_none_or(|it| it.blocks.get(base).is_some_and(|it| it.is_heap));
        self.buffer(block).is_some_and(is_heap)
    }

    /// Applies `change`, or returns `None` if it is out of bounds.
    fn apply(&mut self, change: &Change) -> Option<()> {
        let at = Address { block: self.block_of(&change.base), offset: change.offset };
        let len = if matches!(change.to, Cell::Pointer(..)) { 8 } else { 1 };
        if change.to == Cell::Freed {
            return (self.memory.is_heap(at.block) || self.is_callers_heap(at.block))
                .then(|| self.free(at).ok())?;
        }
        let range = self.memory.range(at, len, false).ok()?;
        match change.to {
            Cell::Byte(byte, tag) => self.memory.fill(range, byte, tag),
            Cell::Pointer(ref base, offset, _) => {
                let block = self.block_of(base);
                self.memory.store_pointer(range, Address { block, offset })
            }
            _ => self.memory.fill(range, 0, POISON),
        }
        Some(())
    }

    /// Applies the scene's changes for this call, as far as the callee is allowed to make them.
    /// `arguments` lists the position and block of each pointer argument.
    pub(super) fn let_callee_act(&mut self, own: &Contract, arguments: &[(usize, u64)]) {
        let (number, scene) = (self.unknown_calls, self.scene);
        self.unknown_calls += 1;
        for (index, change) in
            scene.and_then(|it| it.calls.get(&number)).into_iter().flatten().enumerate()
        {
            let (block, frees) = (self.block_of(&change.base), change.to == Cell::Freed);
            let barred = if frees { Promises::NO_FREE } else { Promises::empty() };
            let is_passed = arguments.iter().any(|&(at, passed)| {
                passed == block
                    && !own.argument(at).intersects(barred | Promises::NO_WRITE_ARGUMENT)
            });
            let is_loose = self.is_loose(&change.base)
                && !own.implied().intersects(barred | Promises::NO_WRITE_OTHER);
            let is_writable =
                self.memory.block(block).is_some_and(|it| it.access == Access::Writable);
            let knows = |base| {
                self.is_loose(base) || arguments.iter().any(|it| it.1 == self.block_of(base))
            };
            let is_known = !matches!(&change.to, Cell::Pointer(to, ..) if !knows(to));
            self.note_if_private(&change.base);
            if !((is_passed || is_loose) && is_writable && is_known && self.apply(change).is_some())
            {
                self.footnotes.refused.insert((number, index));
            }
        }
    }

    /// Whether any function may have a pointer into `base`.
    pub(super) fn is_loose(&self, base: &Base) -> bool {
        let Base::Escaped(number) = *base else { return true };
        self.escaped.get(number).is_some_and(|it| it.is_captured)
    }

    /// Returns the external name of a block when a pointer to it leaves the program. `is_kept` says
    /// whether the pointer may be used later.
    pub(super) fn expose(&mut self, block: u64, is_kept: bool) -> Base {
        let program = self.routine.program();
        let Some(symbol) = program.symbol_at(block).map(|id| program.symbol(id)) else {
            return match self.buffer(block) {
                Some(base) => base.clone(),
                None if block == 0 => Base::Null,
                None if block == WILD => {
                    self.doubt = Some(POINTER_FROM_INTEGER);
                    Base::Local
                }
                None if !self.is_checking => Base::Local,
                None => self.escape(block, is_kept),
            };
        };
        let (name, linking) = (symbol.name.as_str().into(), &symbol.linking);
        let base = match (symbol.fixed(), self.memory.text(self.memory.whole(block))) {
            (Some(global), Ok(bytes)) if !linking.is_exported => {
                match (linking.has_identity, global.align) {
                    (false, 1) => return Base::Constant(bytes.into()),
                    (_, align) => Base::Private(name, align, bytes.into()),
                }
            }
            _ => Base::Symbol(name),
        };
        if !linking.is_exported || !linking.has_identity {
            self.footnotes.note_private(&symbol.name);
            // Its contents become visible, and the other module may use another name for it.
            self.footnotes.is_obscured |=
                matches!(base, Base::Symbol(_)) && matches!(symbol.kind, SymbolKind::Global(_));
        }
        base
    }

    fn escape(&mut self, block: u64, is_kept: bool) -> Base {
        let known = self.escaped.iter().position(|it| it.block == block);
        let number = known.unwrap_or_else(|| {
            self.escaped.push(Escaped { block, is_captured: false });
            self.escaped.len() - 1
        });
        self.escaped[number].is_captured |= is_kept;
        self.memory.block_mut(block).into_iter().for_each(|it| it.is_shown |= is_kept);
        // The block's size and alignment are not compared, so the check is incomplete.
        (self.footnotes.has_escapes, self.footnotes.is_obscured) = (true, true);
        Base::Escaped(number)
    }

    pub(super) fn note_if_private(&mut self, base: &Base) {
        let Base::Symbol(name) = base else { return };
        let mut symbols = self.routine.program().symbols.iter();
        if symbols.any(|it| *it.name == **name && !it.linking.is_exported) {
            self.footnotes.note_private(name);
        }
    }

    /// Returns the memory that external code can see, given pointers into the blocks `lent`. Stack
    /// blocks are left out if the function `has_returned`.
    pub(super) fn view(&mut self, lent: &[u64], has_returned: bool) -> View {
        let mut view = View::default();
        let outside = 1..self.first_buffer_block() + self.buffers.len() as u64;
        if self.routine.has_state() || self.scene.is_some() {
            outside.for_each(|block| self.look_at(block, &mut view));
        }
        // Reading one block may reveal pointers to further blocks.
        let mut position = 0;
        while let Some(&Escaped { block, is_captured }) = self.escaped.get(position) {
            if (is_captured || lent.contains(&block))
                && (!has_returned || self.memory.is_heap(block))
            {
                self.look_at(block, &mut view);
            }
            position += 1;
        }
        view
    }

    fn look_at(&mut self, block: u64, view: &mut View) {
        let Some(&found) = self.memory.block(block).filter(|it| it.access != Access::Constant)
        else {
            return;
        };
        let image = self.image.as_ref().expect("the run has started");
        let before = image.block(block).map(|it| (it.access, image.whole(block).start));
        let buffer = match self.buffer(block) {
            Some(&Base::Buffer(buffer)) if before.is_none() => Some(buffer),
            _ => None,
        };
        let (whole, mut cells) = (self.memory.whole(block), Vec::new());
        if found.access == Access::Freed {
            cells.extend(before.is_none_or(|it| it.0 != Access::Freed).then_some((0, Raw::Freed)));
        }
        let len = if found.access == Access::Freed { 0 } else { whole.len() };
        let chunks = (0..len).step_by(CHUNK).map(|start| start..len.min(start + CHUNK));
        let may_differ = |chunk: &Range<usize>| {
            let at = |start: usize| start + chunk.start..start + chunk.end;
            let (tags, bytes) = (&self.memory.tags[at(whole.start)], &self.memory.bytes);
            let has_only = |tag: u8| tags.iter().fold(true, |all, &it| all & (it == tag));
            match (before, buffer) {
                (Some((_, start)), _) => {
                    !has_only(DEFINED)
                        || *tags != image.tags[at(start)]
                        || bytes[at(whole.start)] != image.bytes[at(start)]
                }
                (_, Some(buffer)) => {
                    let mut words =
                        bytes[at(whole.start)].as_chunks().0.iter().zip(chunk.start / 8..);
                    !has_only(DEFINED) || words.any(|(word, at)| *word != buffer_word(buffer, at))
                }
                _ => !has_only(UNINITIALIZED),
            }
        };
        let mut compared = 0;
        for offset in chunks.filter(may_differ).flatten() {
            compared += 1;
            let earlier = match (before, buffer) {
                (Some((_, start)), _) => Raw::at(image, start..start + whole.len(), offset),
                (_, Some(buffer)) => {
                    Raw::Byte(buffer_word(buffer, offset / 8)[offset % 8], DEFINED)
                }
                _ => Raw::Byte(0, UNINITIALIZED),
            };
            match Raw::at(&self.memory, whole.clone(), offset) {
                now if now != earlier => cells.push((offset as u64, now)),
                Raw::Byte(_, POISON) => cells.push((offset as u64, Raw::StillPoison)),
                _ => {}
            }
        }
        self.charge(whole.len() as u64 + 64 * cells.len() as u64);
        self.bulk_work += compared + STEPS_PER_CELL * cells.len() as u64;
        self.cells_viewed += cells.len() as u64;
        if self.cells_viewed > MOST_CELLS {
            self.fuel = 0;
        }
        if cells.is_empty() {
            return;
        }
        let base = self.expose(block, false);
        for (offset, raw) in cells {
            let cell = match raw {
                Raw::Byte(_, POISON) => Cell::Poison,
                Raw::Byte(_, UNINITIALIZED) => Cell::Uninitialized,
                Raw::Byte(_, POINTER..) => {
                    self.doubt = Some(PUNNED);
                    Cell::Poison
                }
                Raw::Byte(byte, tag) => Cell::Byte(byte, tag),
                Raw::Pointer(to, index) => {
                    Cell::Pointer(self.expose(to.block, true), to.offset, index)
                }
                Raw::StillPoison => Cell::StillPoison,
                Raw::Freed => Cell::Freed,
            };
            view.0.insert((base.clone(), offset), cell);
        }
    }

    pub(super) fn claim(&mut self, what: &Opaque) {
        if self.is_checking && !self.footnotes.claims.contains(what) {
            self.footnotes.claims.insert(what.clone());
            self.footnotes.opaque.insert(what.clone());
        }
    }
}

/// A [`Cell`] that uses this run's block numbers instead of external names.
#[derive(Clone, Copy, PartialEq)]
enum Raw {
    Byte(u8, u8),
    Pointer(Address<u64>, u8),
    StillPoison,
    Freed,
}

impl Raw {
    /// Reads the byte at `offset` of the block stored in the range `whole`.
    #[inline]
    fn at(memory: &Memory, whole: Range<usize>, offset: usize) -> Raw {
        let at = whole.start + offset;
        let pointer = |index: usize| {
            let start =
                at.checked_sub(index).filter(|&it| it >= whole.start && it + 8 <= whole.end)?;
            let Loaded::Value(to) = memory.load_pointer(start..start + 8) else { return None };
            Some(Raw::Pointer(to, index as u8))
        };
        match memory.tags[at] {
            tag @ (POISON | UNINITIALIZED) => Raw::Byte(0, tag),
            POINTER.. if let Some(found) = (0..8).find_map(pointer) => found,
            tag => Raw::Byte(memory.bytes[at], tag),
        }
    }
}
