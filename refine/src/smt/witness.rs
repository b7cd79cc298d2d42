//! Turns a solver's model into an input for the interpreter, memory included.

use std::cell::RefCell;

use indexmap::IndexSet;
use pebble_ir::Int;
use pebble_ir::meaning::code::{Expr, UnaryOp};
use rustc_hash::FxHashMap;

use super::behavior::Behavior;
use super::layout::{Layout, Span};
use super::process::Model;
use super::query::Proof;
use super::terms::{Field, Node, Term, Terms};
use super::world::{FIRST_LOCAL, Input, SharedKind};
use crate::check::Witness;
use crate::scene::{Cell, Change, Placement, Scene};
use crate::{Base, Datum};

/// The interpreter's own blocks lie between these two addresses.
const LOW_ADDRESSES: u64 = 1 << 31;
const HIGH_ADDRESSES: u64 = 1 << 62;
/// The maximum buffer size in the first searches for a counterexample, and in the last.
const SMALL_BUFFER: u64 = 64;
const LARGE_BUFFER: u64 = 1 << 22;

/// A constraint on the memory of a counterexample. Earlier ones give more readable counterexamples.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wish {
    /// Small buffers without poison.
    Plain,
    Small,
    Any,
}

impl Proof<'_> {
    /// Returns the external blocks that `formula`, an input or a call result mentions.
    fn outside_blocks(&self, formula: Term) -> IndexSet<Term> {
        let inputs = self.inputs.iter().filter_map(|it| it.slot.block);
        let answers = self.source.answers.iter().filter_map(|it| it.1.slot.block);
        let leaves =
            inputs.chain(answers).flat_map(|it| self.world.terms.leaves(it)).map(|it| it.1);
        let unknown = leaves.filter(|&it| self.world.terms.known(it).is_none());
        unknown
            .chain(Layout::of(self.world, [self.source, self.target], &[formula]).outside)
            .collect()
    }

    /// Returns the constraints that a model of `formula` must meet for the interpreter to replay
    /// it.
    pub fn replayable(&self, formula: Term, wish: Wish) -> Term {
        let is_small = wish != Wish::Any;
        let (world, terms) = (self.world, self.world.terms);
        let blocks = self.outside_blocks(formula);
        let span = |block| Span::new(terms, block, world.size(block));
        let mut wishes = vec![terms.not(terms.or(self.source.odd, self.target.odd))];
        for (position, &block) in blocks.iter().enumerate() {
            let (own, symbol) = (span(block), terms.known(block).and_then(|it| world.symbol(it)));
            let largest = symbol.map_or(0, |it| it.size).max(if is_small {
                SMALL_BUFFER
            } else {
                LARGE_BUFFER
            });
            let is_high =
                terms.ule(terms.word(if is_small { u64::MAX } else { HIGH_ADDRESSES }), own.start);
            wishes.push(terms.ule(own.size, terms.word(largest)));
            wishes.push(terms.or(
                terms.ult(own.start, terms.word(if is_small { 1 << 16 } else { LOW_ADDRESSES })),
                is_high,
            ));
            let earlier = blocks.iter().take(position);
            let is_apart = |other: Span| {
                terms.and_not(own.is_apart(terms, other), terms.eq(own.start, other.start))
            };
            wishes.extend(
                earlier.map(|&other| terms.or(terms.eq(block, other), is_apart(span(other)))),
            );
            if symbol.is_none() {
                let hidden = (1..).zip(&world.symbols).filter(|it| {
                    !it.1.is_exported || it.1.has_attributes || it.1.kind == SharedKind::Fixed
                });
                wishes.extend(hidden.map(|it| terms.not(terms.eq(block, terms.word(it.0)))));
            }
        }
        for term in terms.support(formula).into_iter() {
            match terms.node(term) {
                Node::Given(Field::Poison, _) if wish == Wish::Plain => {
                    wishes.push(terms.not(term))
                }
                Node::Given(Field::High, [_, block, _])
                    if terms.known(block) >= Some(FIRST_LOCAL) =>
                {
                    wishes.push(terms.eq(term, terms.extract(block, 0, 32)))
                }
                _ => {}
            }
        }
        let pointers = self.inputs.iter().chain(self.source.answers.iter().map(|it| &it.1));
        for pointer in pointers.filter(|it| is_small && it.slot.block.is_some()) {
            wishes.push(terms.ule(pointer.bits, terms.word(SMALL_BUFFER)));
        }
        // A memref must agree with its type.
        for (start, samples) in &self.pair.source().samples {
            let is_sample = |sample: &Vec<Option<i64>>| {
                let stated = sample
                    .iter()
                    .zip(&self.inputs[*start..])
                    .filter_map(|it| Some(((*it.0)?, it.1)));
                terms.all(stated.map(|(number, input)| {
                    terms.eq(input.bits, terms.constant(Int::from_i64(input.sort.width(), number)))
                }))
            };
            wishes.push(terms.any(samples.iter().map(is_sample)));
        }
        terms.all(wishes)
    }

    pub fn witness(&self, model: &Model, is_vouched: bool) -> Witness {
        let values = Valuation::new(self.world.terms, model);
        let longer = |count: &dyn Fn(&Behavior) -> usize| {
            if count(self.target) > count(self.source) { self.target } else { self.source }
        };
        let exposed = self.source.exposed.iter().filter(|it| values.holds(it.0));
        let escaped = exposed.map(|it| self.source.number(it.1)).collect();
        let mut stage = Stage {
            proof: self,
            values: &values,
            buffers: IndexSet::new(),
            escaped,
            scene: Scene::default(),
        };
        let arguments = self.inputs.iter().map(|it| stage.datum(it)).collect();
        let answering = longer(&|side| side.answers.iter().filter(|it| values.holds(it.0)).count());
        let answers = answering
            .answers
            .iter()
            .filter(|it| values.holds(it.0))
            .map(|it| stage.datum(&it.1))
            .collect();
        let calling = longer(&|side| side.calls.iter().filter(|it| values.holds(it.0)).count());
        let versions =
            calling.calls.iter().filter(|it| values.holds(it.0)).map(|it| values.word(it.1));
        stage.fill(&versions.collect::<Vec<_>>());
        let made = self.target.choices.iter().filter(|choice| values.holds(choice.made));
        Witness {
            arguments,
            scene: Scene { is_scarce: values.holds(self.world.is_scarce), ..stage.scene },
            answers,
            choices: made.map(|choice| values.of(choice.outcome)).collect(),
            // In the formulas, the source's allocations fail only if the target's may fail too.
            is_vouched: is_vouched && !self.pair.source().may_run_out(),
        }
    }
}

/// Evaluates terms under a model. Anything that the model does not assign is zero.
struct Valuation<'a> {
    terms: &'a Terms,
    model: &'a Model,
    images: RefCell<FxHashMap<Term, Term>>,
    given: indexmap::IndexMap<(Field, [u64; 3]), u64>,
}

impl<'a> Valuation<'a> {
    fn new(terms: &'a Terms, model: &'a Model) -> Valuation<'a> {
        let mut values =
            Valuation { terms, model, images: RefCell::default(), given: Default::default() };
        let mut known: Vec<Term> = model.keys().copied().collect();
        known.sort_unstable();
        for term in known {
            if let Node::Given(field, place) = terms.node(term) {
                let place = place.map(|it| values.word(it));
                values.given.insert((field, place), model[&term].to_u64().unwrap_or(0));
            }
        }
        values
    }

    fn of(&self, root: Term) -> Int {
        let (terms, images) = (self.terms, &mut *self.images.borrow_mut());
        let image = terms.substitute_with(root, images, |term, image| match terms.node(image) {
            Node::Variable(_) | Node::Given(..) if let Some(value) = self.model.get(&term) => {
                terms.constant(value.resize_unsigned(terms.width(term)))
            }
            Node::Variable(_) => terms.int(terms.width(term), 0),
            Node::Given(field, place) => terms.int(
                field.width(),
                self.given(field, place.map(|it| terms.known(it).unwrap_or(0))),
            ),
            _ => image,
        });
        // What is not modelled has no value here, and the replay will not rely on it.
        terms.value(image).unwrap_or(Int::zero(terms.width(root)))
    }

    fn word(&self, term: Term) -> u64 {
        self.of(term).to_u64().unwrap_or(0)
    }

    fn holds(&self, condition: Term) -> bool {
        self.word(condition) != 0
    }

    fn given(&self, field: Field, place: [u64; 3]) -> u64 {
        self.given.get(&(field, place)).copied().unwrap_or(0)
    }

    /// Returns the place in external memory from which a loaded pointer's `block` was read, if any.
    fn origin(&self, mut block: Term) -> Option<[u64; 3]> {
        loop {
            block = match self.terms.node(block) {
                Node::Apply(Expr::Select(condition, a, b)) => {
                    if self.holds(condition) {
                        a
                    } else {
                        b
                    }
                }
                Node::Apply(Expr::Unary(UnaryOp::ZeroExtend, inner)) | Node::Extract(inner, _) => {
                    inner
                }
                Node::Given(Field::Block, place) => return Some(place.map(|it| self.word(it))),
                _ => return None,
            }
        }
    }
}

/// A scene under construction.
struct Stage<'a> {
    proof: &'a Proof<'a>,
    values: &'a Valuation<'a>,
    /// The numbers of the caller's buffers, and of the source's blocks that escape, each in order.
    buffers: IndexSet<u64>,
    escaped: IndexSet<u64>,
    scene: Scene,
}

impl Stage<'_> {
    fn datum(&mut self, input: &Input) -> Datum {
        match input.slot.block {
            _ if self.values.holds(input.slot.poison) => Datum::Poison,
            Some(block) => {
                Datum::Pointer(self.base(self.values.word(block)), self.values.word(input.bits))
            }
            None => Datum::from_bits(input.sort, self.values.of(input.bits)),
        }
    }

    /// Returns the name of a block, and adds the block to the scene if it is external.
    fn base(&mut self, block: u64) -> Base {
        let symbol = self.proof.world.symbol(block);
        let base = match symbol {
            _ if block == 0 => return Base::Null,
            _ if block >= FIRST_LOCAL => return Base::Escaped(self.escaped.insert_full(block).0),
            Some(symbol) => Base::Symbol(symbol.name.as_str().into()),
            None => Base::Buffer(self.buffers.insert_full(block).0),
        };
        let field = |field| self.values.given(field, [0, block, 0]);
        let spare = LOW_ADDRESSES + self.scene.blocks.len() as u64 * 2 * LARGE_BUFFER;
        let address = field(Field::High) << 32 | field(Field::Low);
        let placement = Placement {
            size: symbol
                .filter(|it| !it.is_open)
                .map_or(field(Field::Size).min(LARGE_BUFFER), |it| it.size),
            address: if address == 0 { spare } else { address },
            is_constant: symbol
                .map_or(field(Field::IsConstant) != 0, |it| it.kind != SharedKind::Variable),
            is_heap: field(Field::IsHeap) != 0,
            is_freed: field(Field::IsHeap) & field(Field::IsFreed) != 0,
        };
        self.scene.blocks.entry(base.clone()).or_insert(placement);
        base
    }

    /// Adds what the model says of memory. `versions` has the version after each unknown call.
    fn fill(&mut self, versions: &[u64]) {
        let (values, world) = (self.values, self.proof.world);
        let mut cells = Vec::new();
        for (&(field, place), &value) in &values.given {
            match field {
                Field::Value if values.given(Field::Poison, place) == 0 => {
                    cells.push((place, Cell::Byte(value as u8, 0)))
                }
                Field::High if place[1] < FIRST_LOCAL => _ = self.base(place[1]),
                Field::IsFreed if value != 0 && place[0] != 0 => cells.push((place, Cell::Freed)),
                _ => {}
            }
        }
        let loads = self.proof.source.pointer_loads.iter().chain(&self.proof.target.pointer_loads);
        for (_, slot) in loads.filter(|it| values.holds(it.0)) {
            let Some((block, place)) = slot.block.and_then(|it| Some((it, values.origin(it)?)))
            else {
                continue;
            };
            let is_within =
                |at: &[u64; 3]| at[..2] == place[..2] && at[2].wrapping_sub(place[2]) < 8;
            cells.retain(|it| !is_within(&it.0) || it.1 == Cell::Freed);
            cells.push((
                place,
                Cell::Pointer(self.base(values.word(block)), values.word(slot.value), 0),
            ));
        }
        let poisoned = values.given.iter().filter(|it| it.0.0 == Field::Poison && *it.1 != 0);
        cells.extend(poisoned.map(|it| (it.0.1, Cell::Poison)));
        // Order the changes so that poison overwrites a pointer, and a free comes last.
        cells.sort_by_key(|it| (it.1 == Cell::Freed, it.1 == Cell::Poison, it.0));
        for ([version, block, offset], to) in cells {
            let is_fixed = world
                .symbol(block)
                .is_some_and(|it| matches!(it.kind, SharedKind::Fixed | SharedKind::Function));
            if block == 0 || is_fixed || (version != 0 && !versions.contains(&version)) {
                continue;
            }
            let change = Change { base: self.base(block), offset, to };
            let size = self.scene.blocks.get(&change.base).map(|it| it.size);
            match versions.iter().position(|&it| it == version) {
                _ if size.is_some_and(|size| offset >= size) && change.to != Cell::Freed => {}
                Some(call) => self.scene.calls.entry(call).or_default().push(change),
                None => self.scene.contents.push(change),
            }
        }
    }
}
