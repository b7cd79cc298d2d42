//! What the two functions of a pair share: symbols, external memory, and the results of unknown
//! calls.
//!
//! Both sides number blocks in the same way. The null block is 0, and the symbols follow. Any other
//! number below [`FIRST_LOCAL`] is an external block, which neither function allocated.

use std::cell::{Cell, RefCell};

use indexmap::{IndexMap, IndexSet};
use pebble_ir::meaning::Sort;
use pebble_ir::meaning::code::{Address, Contents, Program, Slot, Symbol, SymbolKind};
use rustc_hash::FxHashMap;

use super::history::Histories;
use super::terms::{FALSE, Field, Term, Terms};
use crate::Pair;

const OUTSIDE_BITS: u32 = 24;
pub(super) const FIRST_LOCAL: u64 = 1 << OUTSIDE_BITS;
/// The first number for target blocks that have no counterpart in the source.
pub(super) const FIRST_UNPAIRED: u64 = 2 * FIRST_LOCAL;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Side {
    Source,
    Target,
}

/// The number of each local block that may have escaped, with the condition that it has.
pub(super) type Escapes = Vec<(u64, Term)>;

/// Returns the block of an external pointer, as selected by `raw`, which is as wide as a
/// [`Field::Block`].
pub(super) fn some_block(terms: &Terms, raw: Term, escapes: &Escapes) -> Term {
    let outside = terms.widen(terms.extract(raw, 0, OUTSIDE_BITS), 64);
    escapes.iter().fold(outside, |other, &(number, has_escaped)| {
        let is_picked = terms.eq(raw, terms.int(terms.width(raw), number));
        terms.select(terms.and(is_picked, has_escaped), terms.word(number), other)
    })
}

pub(super) fn without_last_zeros(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
}

/// A scalar that the solver picks: an argument, or what an unknown function returns.
#[derive(Clone, Copy)]
pub(super) struct Input {
    pub sort: Sort,
    pub slot: Slot<Term>,
    /// The variable behind the slot's value.
    pub bits: Term,
    /// The variable behind a pointer's block.
    raw_block: Option<Term>,
}

impl Input {
    /// Returns the same input, except that a pointer may also point into one of `escapes`.
    pub fn among(self, terms: &Terms, escapes: &Escapes) -> Input {
        let block = self.raw_block.map(|raw| some_block(terms, raw, escapes));
        Input { slot: Slot { block, ..self.slot }, ..self }
    }
}

/// A function or global, on either side or both.
pub(super) struct Shared {
    pub name: String,
    pub kind: SharedKind,
    /// Its size, or its minimum size if it `is_open`.
    pub size: u64,
    pub align: u64,
    /// Whether it may be defined elsewhere.
    pub is_open: bool,
    pub is_exported: bool,
    /// Whether it is a function with attributes, which a call through a pointer would miss.
    pub has_attributes: bool,
    /// Whether no other symbol can have its address.
    pub is_unique: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SharedKind {
    Function,
    Variable,
    /// A constant whose contents are not known.
    Constant,
    /// A constant whose contents are defined on each side.
    Fixed,
}

impl Shared {
    fn new(symbol: &Symbol) -> Shared {
        let (kind, size, align, is_declared) = match &symbol.kind {
            SymbolKind::Global(it) => {
                let kind = match (it.constant, symbol.fixed()) {
                    (false, _) => SharedKind::Variable,
                    (_, None) => SharedKind::Constant,
                    _ => SharedKind::Fixed,
                };
                (kind, it.size, it.align, it.is_declared_only || symbol.linking.is_replaceable)
            }
            _ => (SharedKind::Function, 0, 1, false),
        };
        Shared {
            name: symbol.name.clone(),
            kind,
            size,
            align,
            is_open: is_declared,
            is_exported: symbol.linking.is_exported,
            has_attributes: matches!(&symbol.kind, SymbolKind::Function(it) if it.has_conditions || !it.contract.is_empty()),
            is_unique: symbol.linking.has_identity && (size > 0 || kind == SharedKind::Function),
        }
    }
}

pub(super) struct World<'a> {
    pub terms: &'a Terms,
    pub programs: [&'a Program; 2],
    pub symbols: Vec<Shared>,
    /// For each side, the block of each of its symbols.
    pub numbers: [Vec<u64>; 2],
    pub histories: Histories,
    /// The pointers that are arguments or results of unknown calls.
    pub pointers: RefCell<IndexSet<Address<Term>>>,
    /// Whether allocations may fail.
    pub is_scarce: Term,
    /// The variables that pick the byte at which two memories are compared: its block and its offset.
    pub probe: [Term; 2],
    /// The flags that allow inexact results in the target. The source's other flags can be ignored.
    pub permissions: Vec<&'static str>,
    /// Whether a constant number is printed as one event per digit.
    pub spells_numbers: bool,
    /// How many terms were made to compare the events of the two sides.
    pub event_terms: Cell<usize>,
    strings: RefCell<IndexSet<Vec<u8>>>,
    answers: RefCell<IndexMap<(usize, usize, Sort), Input>>,
}

impl<'a> World<'a> {
    /// Fails if the two sides disagree on a symbol.
    pub fn new(
        terms: &'a Terms,
        pair: &Pair<'a>,
        spells_numbers: bool,
    ) -> Result<World<'a>, String> {
        let mut world = World {
            terms,
            programs: [pair.source().program(), pair.target().program()],
            symbols: Vec::new(),
            numbers: Default::default(),
            histories: Histories::default(),
            event_terms: Cell::new(0),
            pointers: RefCell::default(),
            is_scarce: if pair.source().may_run_out() { terms.variable(1) } else { FALSE },
            probe: [OUTSIDE_BITS, 64].map(|width| terms.variable(width)),
            permissions: pair.target().permissions().collect(),
            spells_numbers,
            strings: RefCell::default(),
            answers: RefCell::default(),
        };
        world.share_symbols([pair.source().name(), pair.target().name()])?;
        Ok(world)
    }

    /// Assigns one block to symbols with the same name on both sides. The two functions `compared`
    /// also share a block, as do private constants with equal bytes whose address does not matter.
    fn share_symbols(&mut self, compared: [&'a str; 2]) -> Result<(), String> {
        let [source, target] = self.programs;
        let is_renamed = !target.symbols.iter().any(|it| it.name == compared[0])
            && !source.symbols.iter().any(|it| it.name == compared[1]);
        let key = |symbol: &'a Symbol| match symbol.fixed().map(|it| &it.contents) {
            Some(Contents::Bytes(bytes)) if !symbol.linking.is_exported => (
                if symbol.linking.has_identity { &*symbol.name } else { "" },
                Some(without_last_zeros(bytes)),
            ),
            _ if is_renamed && symbol.name == compared[1] => (compared[0], None),
            _ => (&*symbol.name, None),
        };
        let mut unpaired = FxHashMap::<_, Vec<usize>>::default();
        for (index, symbol) in source.symbols.iter().enumerate().rev() {
            unpaired.entry(key(symbol)).or_default().push(index);
        }
        self.symbols = source.symbols.iter().map(Shared::new).collect();
        self.numbers[0] = (1..=self.symbols.len() as u64).collect();
        for symbol in &target.symbols {
            let new = Shared::new(symbol);
            // Reading past the source's bytes is undefined behavior, so the target may have more.
            let may_grow = key(symbol).1.is_some();
            // The module that defines a global may increase its alignment.
            let fits = |old: &Shared| {
                (old.kind, old.is_open) == (new.kind, new.is_open)
                    && (old.size == new.size || (old.size < new.size && may_grow))
                    && (old.align == new.align || (old.align < new.align && !new.is_open))
            };
            let index = match unpaired.get_mut(&key(symbol)).and_then(Vec::pop) {
                Some(index) if fits(&self.symbols[index]) => {
                    let old = &mut self.symbols[index];
                    (old.size, old.align) = (new.size, new.align);
                    old.is_unique &= new.is_unique;
                    old.has_attributes |= new.has_attributes;
                    index
                }
                Some(_) if new.is_exported => {
                    return Err(format!(
                        "@{} has a different kind, size, alignment or linkage in the target",
                        new.name.escape_debug()
                    ));
                }
                _ => {
                    self.symbols.push(new);
                    self.symbols.len() - 1
                }
            };
            self.numbers[1].push(index as u64 + 1);
        }
        Ok(())
    }

    pub fn symbol(&self, block: u64) -> Option<&Shared> {
        self.symbols.get(usize::try_from(block).ok()?.checked_sub(1)?)
    }

    /// The size of a block that neither function made.
    pub fn size(&self, block: Term) -> Term {
        let terms = self.terms;
        match terms.known(block).map(|number| self.symbol(number)) {
            Some(Some(symbol)) if !symbol.is_open => terms.word(symbol.size),
            Some(None) => terms.word(0),
            _ => terms.widen(terms.of_block(Field::Size, block), 64),
        }
    }

    pub fn probed(&self) -> Address<Term> {
        Address { block: self.terms.widen(self.probe[0], 64), offset: self.probe[1] }
    }

    /// A number that stands for `text`: 0 if it is empty.
    pub fn number(&self, text: &[u8]) -> u64 {
        if text.is_empty() {
            0
        } else {
            self.strings.borrow_mut().insert_full(text.into()).0 as u64 + 1
        }
    }

    pub fn input(&self, sort: Sort, may_be_poison: bool) -> Input {
        let terms = self.terms;
        let bits = terms.variable(sort.width());
        let poison = if may_be_poison { terms.variable(1) } else { FALSE };
        let raw_block = (sort == Sort::Pointer).then(|| terms.variable(Field::Block.width()));
        let slot = Slot { value: terms.scalar_of(bits, sort), block: None, poison };
        let input = Input { sort, slot, bits, raw_block }.among(terms, &Escapes::new());
        self.pointers
            .borrow_mut()
            .extend(input.slot.block.map(|block| Address { block, offset: bits }));
        input
    }

    /// Result `index` of the unknown call at this `position` among the events.
    pub fn answer(&self, position: usize, index: usize, sort: Sort) -> Input {
        let answers = &mut *self.answers.borrow_mut();
        *answers.entry((position, index, sort)).or_insert_with(|| self.input(sort, true))
    }
}
