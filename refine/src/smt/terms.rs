//! Formulas as a graph in which equal terms are one node, so comparing two is comparing numbers.

use std::cell::RefCell;

use indexmap::IndexSet;
use pebble_ir::Int;
use pebble_ir::meaning::Sort;
use pebble_ir::meaning::code::{BinaryOp, Expr};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::floats::Float;

/// A node of [`Terms`]. Its operands have lower numbers than it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Term(pub u32);

pub(super) const FALSE: Term = Term(0);
pub(super) const TRUE: Term = Term(1);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Node {
    /// An unknown bit vector. The number only keeps it apart from others.
    Variable(u32),
    /// A float is given by its bits, with the preferred NaN for any.
    Constant(Int),
    Apply(Expr<Term>),
    /// The bits from this one up, as many as the sort has.
    Extract(Term, u32),
    /// The high part, then the low part.
    Concat(Term, Term),
    /// A float with the bits of its NaN. No formula holds one, since every operation takes it apart.
    Float(Float),
    /// A function that is known only by this name, of one operand.
    Unknown(&'static str, Term),
}

impl Node {
    pub fn for_each_operand(&self, mut visit: impl FnMut(Term)) {
        match *self {
            Node::Variable(_) | Node::Constant(_) => {}
            Node::Apply(expr) => drop(expr.map(visit)),
            Node::Extract(whole, _) | Node::Unknown(_, whole) => visit(whole),
            Node::Float(float) => [float.number, float.bits].into_iter().for_each(visit),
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

    /// `root` and all that it is built from, operands first.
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

    /// `root` with each key of `images` replaced. The terms that it passes are added to `images`.
    pub fn substitute(&self, root: Term, images: &mut FxHashMap<Term, Term>) -> Term {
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
                    Node::Unknown(name, a) => {
                        self.intern(Node::Unknown(name, images[&a]), self.sort(term))
                    }
                };
                images.insert(term, image);
            }
        }
        images[&root]
    }

    /// Each value that `term` can have, with its condition, if it only selects among constants.
    pub fn cases(&self, term: Term) -> Option<Vec<(Term, u64)>> {
        let (mut seen, mut pending, mut cases) = (FxHashSet::default(), vec![term], Vec::new());
        while let Some(arm) = pending.pop() {
            match self.node(arm) {
                _ if !seen.insert(arm) => {}
                Node::Constant(value) => cases.push((self.eq(term, arm), value.to_u64()?)),
                Node::Apply(Expr::Select(_, then, otherwise)) => pending.extend([then, otherwise]),
                _ => return None,
            }
        }
        Some(cases)
    }
}
