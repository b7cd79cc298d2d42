//! A graph of pure computations on whole batches, in which equal computations share one node.

use indexmap::IndexSet;
use pebble_ir::meaning::Sort;
use pebble_ir::meaning::code::{BinaryOp, Expr, UnaryOp, word_mask};
use rustc_hash::FxBuildHasher;

use crate::scalar::primitives;

/// A node's position in its graph. Operands come before their users.
pub type Id = usize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Constant(u64),
    /// An input, or a value carried from the previous lap of a loop. The number distinguishes
    /// variables.
    Variable(usize),
    Apply(Expr<Id>),
    /// A copy of a variable's current value, for use after the variable has changed.
    Copy(Id),
}

/// A range of nodes that is recomputed as long as any lane is set in `again`.
pub struct Loop {
    pub nodes: std::ops::Range<Id>,
    pub carried: Vec<Carried>,
    pub again: Id,
    /// The maximum number of laps for which every lane stays within the step limit of a scalar run.
    pub most_laps: u64,
}

/// A variable, with its value in the first lap and in each following one.
pub struct Carried {
    pub variable: Id,
    pub first: Id,
    pub next: Id,
}

pub const FALSE: Id = 0;
pub const TRUE: Id = 1;

pub struct Graph {
    pub nodes: IndexSet<(Node, Sort), FxBuildHasher>,
    pub loops: Vec<Loop>,
}

impl Graph {
    pub fn new() -> Graph {
        let mut nodes = IndexSet::with_capacity_and_hasher(64, FxBuildHasher);
        nodes.extend([0, 1].map(|bit| (Node::Constant(bit), Sort::BOOL)));
        Graph { nodes, loops: Vec::new() }
    }

    pub fn add(&mut self, node: Node, sort: Sort) -> Id {
        self.nodes.insert_full((node, sort)).0
    }

    pub fn variable(&mut self, sort: Sort) -> Id {
        self.add(Node::Variable(self.nodes.len()), sort)
    }

    pub fn sort(&self, id: Id) -> Sort {
        self.nodes[id].1
    }

    pub fn known(&self, id: Id) -> Option<u64> {
        match self.nodes[id].0 {
            Node::Constant(word) => Some(word),
            _ => None,
        }
    }

    pub fn apply(&mut self, expr: Expr<Id>, sort: Sort) -> Id {
        match expr {
            Expr::Unary(op, a) => self.unary(op, a, sort),
            Expr::Binary(op, a, b) => self.binary(op, a, b),
            Expr::Select(condition, a, b) => self.select(condition, a, b),
            Expr::Fma(..) => self.add(Node::Apply(expr), sort),
        }
    }

    fn unary(&mut self, op: UnaryOp, a: Id, to: Sort) -> Id {
        let folded = self.known(a).map(|word| primitives::unary(op, self.sort(a), to, word));
        self.add(folded.map_or(Node::Apply(Expr::Unary(op, a)), Node::Constant), to)
    }

    pub fn binary(&mut self, op: BinaryOp, a: Id, b: Id) -> Id {
        use BinaryOp::*;
        let from = self.sort(a);
        let to = if op.is_comparison() { Sort::BOOL } else { from };
        let rank = |id| (self.known(id).is_some(), id);
        let (a, b) = if op.is_commutative() && rank(a) > rank(b) { (b, a) } else { (a, b) };
        let ones = Some(word_mask(from.width()));
        match (op, self.known(a), self.known(b)) {
            (_, Some(a), Some(b)) => {
                self.add(Node::Constant(primitives::binary(op, from, a, b)), to)
            }
            (Add | Sub | Or | Xor | Shl | LShr | AShr, _, Some(0)) => a,
            (And | Mul, _, Some(0)) => b,
            (And, _, known) if known == ones || a == b => a,
            (Or, _, known) if known == ones || a == b => b,
            (Eq, ..) if a == b => TRUE,
            (Ult | Slt, ..) if a == b => FALSE,
            (Ult, _, Some(0)) => FALSE,
            (Ult, Some(0), _) if from == Sort::BOOL => b,
            _ => self.add(Node::Apply(Expr::Binary(op, a, b)), to),
        }
    }

    pub fn select(&mut self, condition: Id, then: Id, otherwise: Id) -> Id {
        match (condition, then, otherwise) {
            (TRUE, ..) => then,
            (FALSE, ..) => otherwise,
            _ if then == otherwise => then,
            (_, TRUE, _) => self.or(condition, otherwise),
            (_, FALSE, _) => self.unless(otherwise, condition),
            (.., FALSE) => self.and(condition, then),
            _ => self.add(Node::Apply(Expr::Select(condition, then, otherwise)), self.sort(then)),
        }
    }

    pub fn and(&mut self, a: Id, b: Id) -> Id {
        self.binary(BinaryOp::And, a, b)
    }

    pub fn or(&mut self, a: Id, b: Id) -> Id {
        self.binary(BinaryOp::Or, a, b)
    }

    /// `a` and not `b`, in one operation.
    pub fn unless(&mut self, a: Id, b: Id) -> Id {
        if b == TRUE { FALSE } else { self.binary(BinaryOp::Ult, b, a) }
    }
}
