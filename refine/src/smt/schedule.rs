//! The order in which a body's blocks are encoded. Each loop is completed before the blocks after
//! it.

use std::ops::Range;

use pebble_ir::Op;
use pebble_ir::meaning::code::{Body, Inst, Reg, Terminator};
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxHashMap, FxHashSet};

const DEEPEST_NESTING: u32 = 64;

#[derive(Clone, Copy)]
pub(super) enum Step {
    Block(usize),
    /// The end of the loop whose `head` block is at position `start`.
    Repeat {
        head: usize,
        start: usize,
    },
}

pub(super) struct Schedule {
    pub steps: Vec<Step>,
    /// For each register, whether it is assigned in a loop and read after it. Its value then
    /// depends on the iteration that left the loop.
    pub escapes: Vec<bool>,
    /// Maps the position of each loop's start to the position of its end.
    pub ends: FxHashMap<usize, usize>,
    /// The ops whose memory accesses are modelled as an
    /// [event](pebble_ir::meaning::code::Mark::is_access).
    pub opaque_accesses: FxHashSet<Op>,
}

impl Schedule {
    /// Returns `None` if loops nest too deeply.
    pub fn new(body: &Body) -> Option<Schedule> {
        let insts = body.blocks.iter().flat_map(|block| &block.insts);
        let marked = insts.filter(|it| matches!(&it.0, Inst::Mark(mark) if mark.is_access));
        let (escapes, opaque_accesses) =
            (vec![false; body.sorts.len()], marked.map(|it| it.1).collect());
        let mut schedule =
            Schedule { steps: Vec::new(), ends: FxHashMap::default(), escapes, opaque_accesses };
        schedule.order(body, &(0..body.blocks.len()).collect::<Vec<_>>(), 0)?;
        schedule.find_escapes(body);
        Some(schedule)
    }

    /// The blocks among these steps.
    pub fn blocks(&self, steps: Range<usize>) -> impl Iterator<Item = usize> {
        self.steps[steps].iter().filter_map(|step| match *step {
            Step::Block(index) => Some(index),
            Step::Repeat { .. } => None,
        })
    }

    /// Returns how many blocks at the start of the loop in `steps` only evaluate its exit test.
    /// This may be zero.
    pub fn test_length(&self, body: &Body, steps: Range<usize>) -> usize {
        let blocks: Vec<usize> = self.blocks(steps.clone()).collect();
        let has_effect = |inst: &Inst| {
            use Inst::*;
            !(inst.is_pure()
                || matches!(
                    inst,
                    Load(..) | UndefinedIf(..) | InexactIf(..) | Claim(_) | HoldsValue(_)
                ))
        };
        // A branch to a trap or to undefined behavior does not count as a loop exit.
        let leaves = |to: usize| {
            !blocks.contains(&to)
                && !matches!(body.blocks[to].end.0, Terminator::Trap(_) | Terminator::Undefined(_))
        };
        for (count, block) in (1..blocks.len()).zip(blocks.iter().map(|&it| &body.blocks[it])) {
            let targets = || block.end.0.edges().map(|edge| edge.target.0 as usize);
            let is_inner = count > 1 && self.ends.contains_key(&(steps.start + count - 1));
            if is_inner
                || block.insts.iter().any(|it| has_effect(&it.0))
                || targets().any(|to| to == blocks[0])
            {
                break;
            } else if targets().any(leaves) {
                return count;
            }
        }
        0
    }

    /// Whether some loop starts with a test.
    pub fn has_test_first(&self, body: &Body) -> bool {
        self.ends.iter().any(|(&start, &end)| self.test_length(body, start..end) > 0)
    }

    fn order(&mut self, body: &Body, blocks: &[usize], depth: u32) -> Option<()> {
        let successors =
            |block: usize| body.blocks[block].end.0.edges().map(|edge| edge.target.0 as usize);
        let mut graph = DiGraphMap::<usize, (), rustc_hash::FxBuildHasher>::default();
        blocks.iter().for_each(|&block| _ = graph.add_node(block));
        for &block in blocks {
            for next in successors(block).filter(|next| blocks.binary_search(next).is_ok()) {
                graph.add_edge(block, next, ());
            }
        }
        for mut component in kosaraju_scc(&graph).into_iter().rev() {
            // Blocks are numbered in reverse postorder, so the lowest one is the loop header.
            component.sort_unstable();
            let (head, start) = (component[0], self.steps.len());
            self.steps.push(Step::Block(head));
            if component.len() > 1 || graph.contains_edge(head, head) {
                (depth < DEEPEST_NESTING).then_some(())?;
                self.order(body, &component[1..], depth + 1)?;
                self.ends.insert(start, self.steps.len());
                self.steps.push(Step::Repeat { head, start });
            }
        }
        Some(())
    }

    fn find_escapes(&mut self, body: &Body) {
        // The innermost loop around each register's definition, as positions.
        let mut homes = vec![0..usize::MAX; body.sorts.len()];
        let mut loops: Vec<Range<usize>> = Vec::new();
        for (position, &step) in self.steps.iter().enumerate().rev() {
            match step {
                Step::Repeat { start, .. } => loops.push(start..position),
                Step::Block(index) => {
                    let Some(home) = loops.last() else { continue };
                    let mut define = |reg: Reg| homes[reg.0 as usize] = home.clone();
                    let block = &body.blocks[index];
                    block.params.iter().copied().for_each(&mut define);
                    block.insts.iter().for_each(|(inst, _)| inst.for_each_result(&mut define));
                    loops.pop_if(|home| home.start == position);
                }
            }
        }
        for (position, &step) in self.steps.iter().enumerate() {
            let Step::Block(index) = step else { continue };
            let mut read = |reg: Reg| {
                self.escapes[reg.0 as usize] |= !homes[reg.0 as usize].contains(&position);
            };
            body.blocks[index].insts.iter().for_each(|(inst, _)| inst.for_each_use(&mut read));
            body.blocks[index].end.0.for_each_use(read);
        }
    }
}
