//! The constraints on the sizes and addresses of blocks, which are added to each query as
//! assumptions.
//!
//! The target must be correct in every memory layout, while the source may choose its layout. So a
//! source block takes the address of its counterpart in the target, and that address must be shown
//! to be valid for it. A source block without a counterpart is placed away from all others.

use indexmap::IndexSet;
use pebble_ir::meaning::code::BinaryOp;

use super::behavior::Behavior;
use super::terms::{Field, Node, TRUE, Term, Terms};
use super::world::{FIRST_LOCAL, Shared, SharedKind, World};

/// The point at which a block starts to occupy memory.
pub(super) struct Birth {
    pub index: usize,
    pub when: Term,
    /// Each other block, with the condition that it occupies memory at that point.
    pub neighbors: Vec<(usize, Term)>,
}

/// The address range of a block.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub start: Term,
    pub size: Term,
}

impl Span {
    pub fn new(terms: &Terms, block: Term, size: Term) -> Span {
        let [high, low] = [Field::High, Field::Low].map(|half| terms.of_block(half, block));
        Span { start: terms.concat(high, low), size }
    }

    fn end(self, terms: &Terms) -> Term {
        terms.binary(BinaryOp::Add, self.start, self.size)
    }

    fn is_proper(self, terms: &Terms) -> Term {
        terms.and_not(terms.ule(self.start, self.end(terms)), terms.eq(self.start, terms.word(0)))
    }

    pub fn is_apart(self, terms: &Terms, other: Span) -> Term {
        terms.or(terms.ule(self.end(terms), other.start), terms.ule(other.end(terms), self.start))
    }

    fn is_empty(self, terms: &Terms) -> Term {
        terms.eq(self.size, terms.word(0))
    }
}

/// The blocks that some formulas mention.
pub(super) struct Layout<'a> {
    world: &'a World<'a>,
    sides: [&'a Behavior; 2],
    /// The blocks that neither function allocated.
    pub outside: IndexSet<Term>,
    /// The blocks whose whole address matters.
    placed: IndexSet<Term>,
    /// The blocks for which at least the low bits of the address matter.
    aligned: IndexSet<Term>,
}

impl<'a> Layout<'a> {
    pub fn of(world: &'a World<'a>, sides: [&'a Behavior; 2], formulas: &[Term]) -> Layout<'a> {
        let terms = world.terms;
        let (outside, placed, aligned) = Default::default();
        let mut layout = Layout { world, sides, outside, placed, aligned };
        for term in formulas.iter().flat_map(|&it| terms.support(it)) {
            let Node::Given(field, [_, block, _]) = terms.node(term) else { continue };
            let is_local = terms.known(block).is_some_and(|it| it >= FIRST_LOCAL);
            if matches!(field, Field::AsNumber | Field::AsOffset | Field::AsBlock) {
                continue;
            }
            layout.outside.extend((!is_local).then_some(block));
            layout.placed.extend((field == Field::High).then_some(block));
            layout.aligned.extend(matches!(field, Field::High | Field::Low).then_some(block));
        }
        layout
    }

    /// Returns the layout constraints that a query may assume.
    pub fn facts(&self) -> Term {
        let terms = self.world.terms;
        let outside = self.outside.iter().map(|&block| self.of_outside(block));
        let pointers = self.world.pointers.borrow();
        // Without this, a pass could not replace a pointer that compares equal to null with null.
        let not_null = pointers.iter().filter(|it| self.placed.contains(&it.block)).map(|it| {
            let address = terms.binary(BinaryOp::Add, self.span(it.block).start, it.offset);
            terms.implies(terms.eq(address, terms.word(0)), terms.eq(it.block, terms.word(0)))
        });
        let own = [self.of_births(self.sides[1], |_| true), self.of_unpaired()];
        terms.all(outside.chain(not_null).chain(own))
    }

    /// Returns what must follow from the facts for the source to be able to use the target's
    /// addresses.
    pub fn duties(&self) -> Term {
        self.of_births(self.sides[0], |number| self.sides[1].blocks.contains_key(&number))
    }

    fn span(&self, block: Term) -> Span {
        Span::new(self.world.terms, block, self.world.size(block))
    }

    /// Returns the symbols that the external block `block` may be, each with the condition that it
    /// is.
    fn symbols(&self, block: Term) -> impl Iterator<Item = (Term, &'a Shared)> {
        let (terms, number) = (self.world.terms, self.world.terms.known(block));
        let matters = move |it: &(u64, &Shared)| {
            number.map_or(it.1.is_exported || it.1.kind == SharedKind::Variable, |own| own == it.0)
        };
        (1..)
            .zip(&self.world.symbols)
            .filter(matters)
            .map(move |it| (terms.eq(block, terms.word(it.0)), it.1))
    }

    fn of_outside(&self, block: Term) -> Term {
        let (terms, zero) = (self.world.terms, self.world.terms.word(0));
        let [is_heap, is_constant, low] =
            [Field::IsHeap, Field::IsConstant, Field::Low].map(|it| terms.of_block(it, block));
        let size = terms.widen(terms.of_block(Field::Size, block), 64);
        let has_align = |align: u64| match self.aligned.contains(&block) {
            true => {
                terms.eq(terms.and(low, terms.int(32, align.wrapping_sub(1))), terms.int(32, 0))
            }
            false => TRUE,
        };
        let is_null = terms.eq(block, zero);
        let mut facts =
            vec![terms.implies(
                is_null,
                terms.all([terms.eq(size, zero), terms.not(is_heap), has_align(0)]),
            )];
        for (is_it, symbol) in self.symbols(block) {
            let stated = terms.word(symbol.size);
            let has_size =
                if symbol.is_open { terms.ule(stated, size) } else { terms.eq(stated, size) };
            let has_access =
                terms.eq(is_constant, terms.int(1, (symbol.kind != SharedKind::Variable).into()));
            facts.push(terms.implies(
                is_it,
                terms.all([has_size, has_access, terms.not(is_heap), has_align(symbol.align)]),
            ));
        }
        if self.placed.contains(&block) {
            let own = self.span(block);
            facts.push(terms.select(is_null, terms.eq(own.start, zero), own.is_proper(terms)));
            let symbol = terms.known(block).and_then(|it| self.world.symbol(it));
            // Constants may be merged, but a variable overlaps nothing.
            let is_apart = |other: &(Term, Span, &Shared)| match symbol {
                Some(own) => own.is_unique && other.2.is_unique,
                None => {
                    other.2.is_unique
                        && matches!(other.2.kind, SharedKind::Variable | SharedKind::Function)
                }
            };
            let own = symbol.map_or(own, |it| self.filling(own, it));
            for (other, span, shared) in self.placed_symbols().filter(is_apart) {
                let is_free = terms.any([terms.eq(block, other), own.is_empty(terms)]);
                facts.push(terms.or(is_free, own.is_apart(terms, span)));
                // A function that is called through a pointer also has a unique address.
                if shared.kind == SharedKind::Function {
                    facts.push(
                        terms.implies(terms.eq(own.start, span.start), terms.eq(block, other)),
                    );
                }
            }
        }
        terms.all(facts)
    }

    /// Gives a function a size of one byte, so that it has a unique address.
    fn filling(&self, span: Span, symbol: &Shared) -> Span {
        let is_function = symbol.kind == SharedKind::Function;
        Span { size: if is_function { self.world.terms.word(1) } else { span.size }, ..span }
    }

    fn placed_symbols(&self) -> impl Iterator<Item = (Term, Span, &'a Shared)> {
        self.placed.iter().filter_map(|&block| {
            let symbol = self.world.symbol(self.world.terms.known(block)?)?;
            Some((block, self.filling(self.span(block), symbol), symbol))
        })
    }

    /// Returns the address range of the block of `side` at `index`, if its address matters.
    fn local(&self, side: &Behavior, index: usize) -> Option<Span> {
        let (terms, block) = (self.world.terms, self.world.terms.word(side.number(index)));
        self.placed.contains(&block).then(|| Span::new(terms, block, side.blocks[index].size))
    }

    fn has_alignment(&self, side: &Behavior, index: usize) -> Term {
        let (terms, block) = (self.world.terms, self.world.terms.word(side.number(index)));
        let mask = if self.aligned.contains(&block) { side.blocks[index].align - 1 } else { 0 };
        terms
            .eq(terms.and(terms.of_block(Field::Low, block), terms.int(32, mask)), terms.int(32, 0))
    }

    /// Returns the condition that the blocks of `side` selected by `counts` have valid addresses.
    fn of_births(&self, side: &Behavior, counts: impl Fn(u64) -> bool) -> Term {
        let (terms, counts) = (self.world.terms, |index| counts(side.number(index)));
        let each = side.births.iter().filter(|it| counts(it.index)).map(|birth| {
            let is_aligned = self.has_alignment(side, birth.index);
            let Some(own) = self.local(side, birth.index) else { return is_aligned };
            let locals = birth.neighbors.iter().filter(|it| counts(it.0));
            let locals =
                locals.filter_map(|&(other, is_there)| Some((self.local(side, other)?, is_there)));
            let others = locals.chain(self.placed_symbols().map(|it| (it.1, TRUE)));
            let apart = others.map(|(other, is_there)| {
                terms.any([
                    terms.not(is_there),
                    own.is_empty(terms),
                    other.is_empty(terms),
                    own.is_apart(terms, other),
                ])
            });
            terms.and(
                is_aligned,
                terms.implies(birth.when, terms.and(own.is_proper(terms), terms.all(apart))),
            )
        });
        terms.all(each)
    }

    /// Places each source block that has no counterpart away from all other blocks.
    fn of_unpaired(&self) -> Term {
        let (terms, [source, target]) = (self.world.terms, self.sides);
        let padded = |span: Span| Span {
            size: terms.binary(BinaryOp::Add, span.size, terms.word(1)),
            ..span
        };
        let unpaired =
            (0..source.blocks.len()).filter(|&it| !target.blocks.contains_key(&source.number(it)));
        let each = unpaired.map(|index| {
            let is_aligned = self.has_alignment(source, index);
            let Some(own) = self.local(source, index).map(padded) else { return is_aligned };
            let locals = (0..source.blocks.len())
                .filter(|&it| it != index)
                .filter_map(|it| self.local(source, it));
            let outside = self.outside.intersection(&self.placed).map(|&it| self.span(it));
            let pointers = self.world.pointers.borrow();
            let pointed =
                pointers.iter().filter(|it| self.placed.contains(&it.block)).map(|it| Span {
                    start: terms.binary(BinaryOp::Add, self.span(it.block).start, it.offset),
                    size: terms.word(0),
                });
            let is_clear = |other: Span| {
                let is_at_start = terms.eq(other.start, own.start);
                terms.and_not(own.is_apart(terms, other), is_at_start)
            };
            terms.all(
                [is_aligned, own.is_proper(terms)]
                    .into_iter()
                    .chain(locals.chain(outside).chain(pointed).map(is_clear)),
            )
        });
        terms.all(each)
    }
}
