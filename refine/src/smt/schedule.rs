//! The order in which a body's blocks are encoded: each loop whole, before what follows it.

use std::ops::Range;

use pebble_ir::meaning::code::{Body, Reg};
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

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
}

impl Schedule {
    /// Gives nothing if loops nest too deeply.
    pub fn new(body: &Body) -> Option<Schedule> {
        let mut schedule = Schedule { steps: Vec::new(), escapes: vec![false; body.sorts.len()] };
        schedule.order(body, &(0..body.blocks.len()).collect::<Vec<_>>(), 0)?;
        schedule.find_escapes(body);
        Some(schedule)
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
            // Blocks are numbered in reverse postorder, so a loop is entered at its lowest.
            component.sort_unstable();
            let (head, start) = (component[0], self.steps.len());
            self.steps.push(Step::Block(head));
            if component.len() > 1 || graph.contains_edge(head, head) {
                (depth < DEEPEST_NESTING).then_some(())?;
                self.order(body, &component[1..], depth + 1)?;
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
