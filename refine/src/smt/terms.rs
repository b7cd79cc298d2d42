//! Formulas as a hash-consed graph: equal terms share one node, so they can be compared by number.

use std::cell::RefCell;
use std::collections::BTreeMap;

use indexmap::IndexSet;
use pebble_ir::Int;
use pebble_ir::meaning::Sort;
use pebble_ir::meaning::code::{BinaryOp, Expr, Slot};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::floats::Float;

/// A node of [`Terms`]. Its operands have lower numbers than it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Term(pub u32);

pub(super) const FALSE: Term = Term(0);
pub(super) const TRUE: Term = Term(1);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    /// An unknown bit vector. The number only distinguishes it from other variables.
    Variable(u32),
    /// A constant. A float is stored as its bits, and every NaN as the preferred NaN.
    Constant(Int),
    Apply(Expr<Term>),
    /// The bits from this one up, as many as the sort has.
    Extract(Term, u32),
    /// The high part, then the low part.
    Concat(Term, Term),
    /// A float with its NaN bits. It never reaches a query, since every operation takes it apart.
    Float(Float),
    /// An uninterpreted function of one operand, identified by this name.
    Unknown(&'static str, Term),
    /// A property of memory that the solver chooses, indexed by memory version, block and offset.
    Given(Field, [Term; 3]),
}

/// A property of memory that the solver chooses. Version 0 is the memory that the caller provides,
/// and each other version is the memory after an event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Field {
    Size,
    /// The halves of a block's address.
    High,
    Low,
    IsConstant,
    IsHeap,
    IsFreed,
    /// A byte as a part of a number.
    Value,
    Poison,
    /// A byte as a part of a pointer.
    Offset,
    Block,
    /// A pointer that is read as a number.
    AsNumber,
    /// A number that is read as a pointer. The number is passed in the offset position.
    AsOffset,
    AsBlock,
}

impl Field {
    pub fn width(self) -> u32 {
        match self {
            Field::IsConstant | Field::IsHeap | Field::IsFreed | Field::Poison => 1,
            Field::Value | Field::Offset => 8,
            Field::Block | Field::AsBlock => 26,
            Field::High | Field::Low => 32,
            Field::Size => 63,
            Field::AsNumber | Field::AsOffset => 64,
        }
    }
}

impl Node {
    pub fn for_each_operand(&self, mut visit: impl FnMut(Term)) {
        match *self {
            Node::Variable(_) | Node::Constant(_) => {}
            Node::Apply(expr) => drop(expr.map(visit)),
            Node::Extract(whole, _) | Node::Unknown(_, whole) => visit(whole),
            Node::Float(float) => [float.number, float.bits].into_iter().for_each(visit),
            Node::Given(_, place) => place.into_iter().for_each(visit),
            Node::Concat(high, low) => [high, low].into_iter().for_each(visit),
        }
    }
}

/// All the terms of one proof. Building a term simplifies it.
pub(super) struct Terms(RefCell<IndexSet<(Node, Sort), FxBuildHasher>>);

impl Terms {
    pub fn new() -> Terms {
        let constant = |value| (Node::Constant(Int::from_bool(value)), Sort::BOOL);
        Terms(RefCell::new([false, true].into_iter().map(constant).collect()))
    }

    pub fn len(&self) -> usize {
        self.0.borrow().len()
    }

    /// The term for exactly `node`, not simplified.
    pub fn intern(&self, node: Node, sort: Sort) -> Term {
        Term(self.0.borrow_mut().insert_full((node, sort)).0 as u32)
    }

    pub fn node(&self, term: Term) -> Node {
        self.0.borrow()[term.0 as usize].0.clone()
    }

    pub fn sort(&self, term: Term) -> Sort {
        self.0.borrow()[term.0 as usize].1
    }

    pub fn width(&self, term: Term) -> u32 {
        self.sort(term).width()
    }

    pub fn value(&self, term: Term) -> Option<Int> {
        match self.node(term) {
            Node::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub fn known(&self, term: Term) -> Option<u64> {
        self.value(term)?.to_u64()
    }

    pub fn variable(&self, width: u32) -> Term {
        self.intern(Node::Variable(self.len() as u32), Sort::Bits(width))
    }

    pub fn given(&self, field: Field, place: [Term; 3]) -> Term {
        self.intern(Node::Given(field, place), Sort::Bits(field.width()))
    }

    /// A field that has one value for a whole block, at all times.
    pub fn of_block(&self, field: Field, block: Term) -> Term {
        self.given(field, [self.word(0), block, self.word(0)])
    }

    pub fn select_slot(
        &self,
        condition: Term,
        then: Slot<Term>,
        otherwise: Slot<Term>,
    ) -> Slot<Term> {
        let mut others = otherwise.parts();
        then.map(|part| self.select(condition, part, others.next().unwrap_or(part)))
    }

    pub fn constant(&self, value: Int) -> Term {
        let sort = Sort::Bits(value.width());
        self.intern(Node::Constant(value), sort)
    }

    pub fn int(&self, width: u32, value: u64) -> Term {
        self.constant(Int::from_u64(width, value))
    }

    pub fn word(&self, value: u64) -> Term {
        self.int(64, value)
    }

    pub fn not(&self, a: Term) -> Term {
        self.binary(BinaryOp::Xor, a, self.constant(Int::all_ones(self.width(a))))
    }

    pub fn and(&self, a: Term, b: Term) -> Term {
        self.binary(BinaryOp::And, a, b)
    }

    pub fn and_not(&self, a: Term, b: Term) -> Term {
        self.and(a, self.not(b))
    }

    pub fn or(&self, a: Term, b: Term) -> Term {
        self.binary(BinaryOp::Or, a, b)
    }

    pub fn implies(&self, a: Term, b: Term) -> Term {
        self.or(self.not(a), b)
    }

    pub fn eq(&self, a: Term, b: Term) -> Term {
        self.binary(BinaryOp::Eq, a, b)
    }

    pub fn ult(&self, a: Term, b: Term) -> Term {
        self.binary(BinaryOp::Ult, a, b)
    }

    pub fn ule(&self, a: Term, b: Term) -> Term {
        self.not(self.ult(b, a))
    }

    pub fn all(&self, conditions: impl IntoIterator<Item = Term>) -> Term {
        conditions.into_iter().fold(TRUE, |all, next| self.and(all, next))
    }

    pub fn any(&self, conditions: impl IntoIterator<Item = Term>) -> Term {
        conditions.into_iter().fold(FALSE, |any, next| self.or(any, next))
    }

    pub fn apply(&self, expr: Expr<Term>, sort: Sort) -> Term {
        match expr {
            Expr::Unary(op, a) => self.unary(op, a, sort),
            Expr::Binary(op, a, b) => self.binary(op, a, b),
            Expr::Select(condition, then, otherwise) => self.select(condition, then, otherwise),
            Expr::Fma(a, b, c) => self.fma(a, b, c),
        }
    }

    /// Returns `root` and all its subterms, operands first.
    pub fn support(&self, root: Term) -> Vec<Term> {
        let (mut seen, mut pending) = (FxHashSet::default(), vec![root]);
        while let Some(term) = pending.pop() {
            if seen.insert(term) {
                self.node(term).for_each_operand(|operand| pending.push(operand));
            }
        }
        let mut terms: Vec<Term> = seen.into_iter().collect();
        terms.sort_unstable();
        terms
    }

    /// Returns `root` with each key of `images` replaced by its value. Caches visited terms in
    /// `images`.
    pub fn substitute(&self, root: Term, images: &mut FxHashMap<Term, Term>) -> Term {
        self.substitute_with(root, images, |_, image| image)
    }

    /// Like `substitute`, but `finish` gets each term and its image, and returns the image to use.
    pub fn substitute_with(
        &self,
        root: Term,
        images: &mut FxHashMap<Term, Term>,
        finish: impl Fn(Term, Term) -> Term,
    ) -> Term {
        let mut pending = vec![root];
        while let Some(&term) = pending.last() {
            if images.contains_key(&term) {
                pending.pop();
                continue;
            }
            let (node, waiting) = (self.node(term), pending.len());
            node.for_each_operand(|a| pending.extend((!images.contains_key(&a)).then_some(a)));
            if pending.len() == waiting {
                let image = match node {
                    Node::Variable(_) | Node::Constant(_) => term,
                    Node::Apply(expr) => self.apply(expr.map(|a| images[&a]), self.sort(term)),
                    Node::Extract(a, low) => self.extract(images[&a], low, self.width(term)),
                    Node::Concat(high, low) => self.concat(images[&high], images[&low]),
                    Node::Float(float) => self.float(Float {
                        number: images[&float.number],
                        bits: images[&float.bits],
                        ..float
                    }),
                    Node::Given(field, place) => self.given(field, place.map(|it| images[&it])),
                    Node::Unknown(name, a) => {
                        self.intern(Node::Unknown(name, images[&a]), self.sort(term))
                    }
                };
                images.insert(term, finish(term, image));
            }
        }
        images[&root]
    }

    /// The terms among which `term` selects, each with its condition.
    pub fn leaves(&self, term: Term) -> Vec<(Term, Term)> {
        let (mut pending, mut leaves) = (BTreeMap::from([(term, TRUE)]), Vec::new());
        // A select has a higher number than its arms, so all paths to a term are known when it is
        // popped.
        while let Some((next, when)) = pending.pop_last() {
            let Node::Apply(Expr::Select(condition, then, otherwise)) = self.node(next) else {
                leaves.extend((when != FALSE).then_some((when, next)));
                continue;
            };
            for (arm, taken) in [(then, condition), (otherwise, self.not(condition))] {
                let known = pending.entry(arm).or_insert(FALSE);
                *known = self.or(*known, self.and(when, taken));
            }
        }
        leaves
    }

    /// Each value that `term` can have, with its condition, if it only selects among constants.
    pub fn cases(&self, term: Term) -> Option<Vec<(Term, u64)>> {
        self.leaves(term).into_iter().map(|(when, leaf)| Some((when, self.known(leaf)?))).collect()
    }
}
