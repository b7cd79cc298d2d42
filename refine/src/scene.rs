//! The memory environment of a run: what the caller set up, what unknown functions write, and what
//! they can see.

use std::collections::BTreeMap;
use std::fmt;

use indexmap::IndexSet;

use crate::datum::comma_list;
use crate::{Base, Datum};

/// The maximum number of bytes shown per range, and the maximum number of ranges shown.
const MOST_SHOWN: usize = 32;

/// The memory environment that a solver chose for a run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Scene {
    /// The caller's buffers, and the globals that matter.
    pub blocks: BTreeMap<Base, Placement>,
    /// The initial contents of the blocks. Any other byte is zero in a buffer, and comes from the
    /// initializer in a global.
    pub contents: Vec<Change>,
    /// The writes of each call of an unknown function, by call number from 0. Writes that the call
    /// is not allowed to make are skipped.
    pub calls: BTreeMap<usize, Vec<Change>>,
    /// Whether allocations may fail.
    pub is_scarce: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Placement {
    pub size: u64,
    pub address: u64,
    pub is_constant: bool,
    pub is_heap: bool,
    pub is_freed: bool,
}

/// A change to the byte at this offset of a block.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Change {
    pub base: Base,
    pub offset: u64,
    pub to: Cell,
}

/// What a byte of memory holds.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Cell {
    /// A byte of a number, and how many of its bits are significant if not all are.
    Byte(u8, u8),
    /// The byte with this index of a pointer. As a [`Change`], index 0 stands for all eight.
    Pointer(Base, u64, u8),
    Poison,
    /// Poison that has been there since the start.
    StillPoison,
    Uninitialized,
    /// The whole block is freed.
    Freed,
}

/// The externally visible bytes that differ from their initial contents. A block that the run
/// allocates starts uninitialized.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct View(pub BTreeMap<(Base, u64), Cell>);

impl View {
    /// Whether the memory `other` refines this memory.
    pub fn allows(&self, other: &View) -> bool {
        let is_kept = |(at, cell): (&(Base, u64), &Cell)| match (cell, other.0.get(at)) {
            (Cell::Poison | Cell::StillPoison | Cell::Freed, _) => true,
            // LLVM drops a store of `undef` even over poison, so that is not reported as wrong.
            (Cell::Uninitialized, found) => found != Some(&Cell::Poison),
            (Cell::Pointer(ours, at, index), Some(Cell::Pointer(theirs, to, other))) => {
                let [ours, theirs] =
                    [(ours, at), (theirs, to)].map(|it| Datum::Pointer(it.0.clone(), *it.1));
                index == other && ours.allows(&theirs)
            }
            (_, found) => found == Some(cell),
        };
        let is_allowed = |(at, cell): (&(Base, u64), &Cell)| {
            self.0.get(&(at.0.clone(), 0)) == Some(&Cell::Freed)
                || (*cell != Cell::Freed
                    && (self.0.contains_key(at) || matches!(at.0, Base::Escaped(_))))
        };
        self.0.iter().all(is_kept) && other.0.iter().all(is_allowed)
    }

    pub fn has_poison(&self) -> bool {
        self.0.values().any(|cell| *cell == Cell::Poison)
    }

    /// Describes the changed bytes, or returns `None` if there are none.
    pub fn describe(&self) -> Option<String> {
        let changes = self.0.iter().map(|((base, offset), to)| Change {
            base: base.clone(),
            offset: *offset,
            to: to.clone(),
        });
        describe(&changes.collect::<Vec<_>>())
    }
}

fn describe(changes: &[Change]) -> Option<String> {
    let is_run = |a: &Change, b: &Change| {
        let is_alike = a.to == b.to || matches!((&a.to, &b.to), (Cell::Byte(..), Cell::Byte(..)));
        a.base == b.base && a.offset.checked_add(1) == Some(b.offset) && is_alike
    };
    let text = |run: &[Change]| {
        let Change { base, offset, to } = &run[0];
        let byte = |it: &Change| {
            if let Cell::Byte(byte, _) = it.to { format!(" {byte:02x}") } else { String::new() }
        };
        let value = match to {
            Cell::Byte(byte, _) if run.len() == 1 => format!(" {byte:#04x}"),
            Cell::Byte(..) if run.len() > MOST_SHOWN => {
                run[..MOST_SHOWN].iter().map(byte).collect::<String>() + " ..."
            }
            Cell::Byte(..) => run.iter().map(byte).collect(),
            Cell::Pointer(to, at, 0) => format!(" {}", Datum::Pointer(to.clone(), *at)),
            Cell::Poison => " poison".to_owned(),
            Cell::Uninitialized => " undef".to_owned(),
            Cell::Freed => return Some(format!("{base} freed")),
            Cell::Pointer(..) | Cell::StillPoison => return None,
        };
        let end =
            if run.len() > 1 { format!("..{}", offset + run.len() as u64) } else { String::new() };
        Some(format!("{base}[{offset}{end}] ={value}"))
    };
    let mut texts: Vec<String> = changes.chunk_by(is_run).filter_map(text).collect();
    if texts.len() > MOST_SHOWN {
        let more = texts.drain(MOST_SHOWN..).len();
        texts.push(format!("and {more} more"));
    }
    (!texts.is_empty()).then(|| comma_list(texts))
}

/// A part of a scene that can be removed to simplify a counterexample.
#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Detail {
    /// The changes that one call makes to one block, or the block's initial contents if `None`.
    Changes(Option<usize>, Base),
    /// The fact that a buffer is constant, freed or on the heap.
    Kind(Base),
}

impl Scene {
    pub fn details(&self) -> IndexSet<Detail> {
        let of_calls =
            self.calls.iter().flat_map(|(&call, all)| all.iter().map(move |it| (Some(call), it)));
        let changes = of_calls.chain(self.contents.iter().map(|it| (None, it)));
        let is_special = |it: &(&Base, &Placement)| {
            matches!(it.0, Base::Buffer(_)) && (it.1.is_constant || it.1.is_heap)
        };
        let kinds = self.blocks.iter().filter(is_special).map(|it| Detail::Kind(it.0.clone()));
        changes.map(|(call, it)| Detail::Changes(call, it.base.clone())).chain(kinds).collect()
    }

    /// Returns the scene without the buffers that neither `text` nor any of its changes refers to.
    /// A solver describes such buffers although the counterexample does not need them.
    pub fn relevant_to(&self, text: &str) -> Scene {
        let changes = || self.contents.iter().chain(self.calls.values().flatten());
        let refers = |it: &Change, base: &Base| {
            it.base == *base || matches!(&it.to, Cell::Pointer(to, ..) if to == base)
        };
        let mut scene = self.clone();
        scene.blocks.retain(|base, _| {
            !matches!(base, Base::Buffer(_))
                || text.contains(&base.to_string())
                || changes().any(|it| refers(it, base))
        });
        scene
    }

    pub fn remove(&mut self, detail: &Detail) {
        match detail {
            Detail::Changes(call, base) => {
                let changes = call.map_or(Some(&mut self.contents), |it| self.calls.get_mut(&it));
                changes.into_iter().for_each(|all| all.retain(|it| it.base != *base));
            }
            Detail::Kind(base) => {
                let plain = |it: &mut Placement| {
                    (it.is_constant, it.is_heap, it.is_freed) = Default::default()
                };
                self.blocks.get_mut(base).into_iter().for_each(plain)
            }
        }
    }
}

/// Writes complete lines, each ending in a newline.
impl fmt::Display for Scene {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (base, block) in &self.blocks {
            let Placement { size, address, .. } = block;
            let kinds = [
                (block.is_constant, "constant "),
                (block.is_freed, "freed "),
                (block.is_heap, "heap "),
            ];
            let kind: String = kinds.into_iter().filter(|it| it.0).map(|it| it.1).collect();
            let noun = if *size == 1 { "byte" } else { "bytes" };
            write!(out, "memory: {base} is {size} {kind}{noun} at {address:#x}")?;
            let own: Vec<_> = self.contents.iter().filter(|it| it.base == *base).cloned().collect();
            match describe(&own) {
                Some(text) => writeln!(out, ", with {text}")?,
                None => writeln!(out)?,
            }
        }
        for (number, changes) in &self.calls {
            if let Some(text) = describe(changes) {
                writeln!(out, "unknown call {} leaves: {text}", number + 1)?;
            }
        }
        if self.is_scarce { writeln!(out, "allocations may fail") } else { Ok(()) }
    }
}
