//! A function's body: its blocks, their phis and their terminators.

use std::cmp::Reverse;

use pebble_dialects::llvm::{self, CondBr, Switch};
use pebble_ir::{Attr, Block, Module, Op, Region, Type, Value};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::metadata::Node;
use super::writer::{Piece, Typed, UNNUMBERED, Writer, emit};

/// A control-flow edge between two blocks.
///
/// A phi has only one value per predecessor. If a terminator passes arguments to the same block
/// more than once, each edge after the first is therefore split with a new block.
#[derive(Clone, Copy)]
struct Edge {
    from: Block,
    /// The index of the successor in the terminator.
    index: usize,
    to: Block,
    is_split: bool,
}

impl Piece for Block {
    #[inline]
    fn write(self, w: &mut Writer<'_>) {
        emit!(w, "bb", w.blocks[self.index()]);
    }
}

/// Writes the label that the terminator jumps to.
impl Piece for Edge {
    fn write(self, w: &mut Writer<'_>) {
        match self.is_split {
            true => emit!(w, "label %", self.from, ".", self.index),
            false => emit!(w, "label %", self.to),
        }
    }
}

/// Returns the edges out of `from` that can be taken. If several cases of a switch have the same
/// value, only the first is included.
fn edges(m: &Module, from: Block) -> SmallVec<[Edge; 2]> {
    let all = m.block_successors(from).iter().enumerate();
    let mut edges: SmallVec<[Edge; 2]> =
        all.map(|(index, &to)| Edge { from, index, to, is_split: false }).collect();
    if let Some(switch) = m.last_op(from).and_then(|last| m.cast::<Switch>(last)) {
        let (mut values, mut targets) = (FxHashSet::default(), FxHashSet::default());
        let mut cases = switch.cases(m);
        edges.retain(|edge| {
            edge.index == 0 || cases.next().is_some_and(|case| values.insert(case.0))
        });
        edges.iter_mut().for_each(|edge| edge.is_split = !targets.insert(edge.to));
    } else if let [first, second] = &mut *edges {
        second.is_split = first.to == second.to;
    }
    edges.iter_mut().for_each(|edge| edge.is_split &= !m.arguments(edge.to).is_empty());
    edges
}

impl Writer<'_> {
    /// Numbers the reachable blocks of `body` and their values, and returns those blocks.
    pub fn number_body(&mut self, body: Region) -> Vec<Block> {
        let m = self.m;
        let mut pending = Vec::from_iter(m.first_block(body));
        while let Some(block) = pending.pop() {
            if std::mem::replace(&mut self.blocks[block.index()], 0) == UNNUMBERED {
                pending.extend(edges(m, block).iter().map(|edge| edge.to));
            }
        }
        let blocks: Vec<_> =
            m.blocks(body).filter(|block| self.blocks[block.index()] == 0).collect();
        let mut numbers = 0..;
        for (&block, number) in blocks.iter().zip(0..) {
            self.blocks[block.index()] = number;
            let computed = m.ops(block).filter(|&op| m.definition(op).constant.is_none());
            let values = m
                .arguments(block)
                .iter()
                .copied()
                .chain(computed.flat_map(|op| m.results(op).iter()));
            values
                .zip(&mut numbers)
                .for_each(|(value, number): (Value, u32)| self.values[value.index()] = number);
        }
        blocks
    }

    /// Writes the blocks that [`number_body`](Self::number_body) returned.
    pub fn body(&mut self, blocks: &[Block]) {
        let m = self.m;
        let all = blocks.iter().flat_map(|&block| edges(m, block));
        let mut incoming: Vec<_> = all.filter(|edge| !m.arguments(edge.to).is_empty()).collect();
        incoming.sort_by_key(|edge| Reverse(self.blocks[edge.to.index()]));
        for &block in blocks {
            emit!(self, block, ":\n");
            let others = incoming.partition_point(|edge| edge.to != block);
            self.phis(block, &incoming[others..]);
            incoming.truncate(others);
            m.ops(block).for_each(|op| self.instruction(op));
        }
    }

    fn phis(&mut self, block: Block, incoming: &[Edge]) {
        let m = self.m;
        for (position, &argument) in
            m.arguments(block).iter().enumerate().filter(|_| !incoming.is_empty())
        {
            emit!(self, "  ", argument, " = phi ", m.type_of(argument), " ");
            self.list(incoming, |w, edge| {
                w.op = m.last_op(edge.from).unwrap_or(w.op);
                let Some(passed) = m.successor_operands(w.op, edge.index) else {
                    return w.refuse_op();
                };
                emit!(
                    w,
                    "[ ",
                    passed[position],
                    ", %",
                    edge.from,
                    edge.is_split.then_some((".", edge.index)),
                    " ]"
                );
            });
            emit!(self, "\n");
        }
    }

    /// Writes an `llvm.br`, `llvm.cond_br` or `llvm.switch`, then the blocks of its split edges.
    pub fn branch(&mut self, op: Op) {
        let m = self.m;
        let edges = m.parent_block(op).map(|block| edges(m, block)).unwrap_or_default();
        if let Some(switch) = m.cast::<Switch>(op) {
            emit!(self, "switch ", Typed(switch.value(m)), ", ", edges[0], " [\n");
            let values: Vec<_> = switch.cases(m).map(|case| case.0).collect();
            for &edge in &edges[1..] {
                emit!(self, "    ", m.type_of(switch.value(m)), " ");
                self.integer(values[edge.index - 1]);
                emit!(self, ", ", edge, "\n");
            }
            emit!(self, "  ]");
        } else if let Some(branch) = m.cast::<CondBr>(op) {
            emit!(self, "br ", Typed(branch.condition(m)), ", ", edges[0], ", ", edges[1]);
        } else {
            emit!(self, "br ", edges[0]);
        }
        let annotation = llvm::loop_annotation(m, op).filter(|_| !m.is::<Switch>(op));
        let loop_id = annotation.map(|it| (", !llvm.loop ", self.loop_id(it)));
        emit!(self, loop_id);
        self.attachments();
        for edge in edges.iter().filter(|edge| edge.is_split) {
            emit!(self, "\n", edge.from, ".", edge.index, ":\n  br label %", edge.to);
            // This block may hold the back edge of the loop.
            emit!(self, loop_id);
            self.debug_location();
        }
    }

    /// Returns the `branch_weights` node for the current terminator, without the `weights` of the
    /// edges that are not exported.
    pub fn branch_weights(&mut self, weights: Attr) -> Option<Node> {
        let m = self.m;
        let weights = m.as_dense_array(weights, Type::I32).filter(|all| !all.is_empty())?;
        let edges = edges(m, m.parent_block(self.op)?);
        Some(self.node(|w| {
            emit!(w, "!{!\"branch_weights\"");
            edges.iter().for_each(|edge| emit!(w, ", i32 ", weights[edge.index]));
            emit!(w, "}");
        }))
    }
}
