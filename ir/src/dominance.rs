//! The dominator tree of a region's blocks.

use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use crate::{Block, Module, Region};

const NONE: u32 = u32::MAX;

/// The dominator tree of one region. It is not updated when the region changes.
///
/// It is built by the Lengauer-Tarjan algorithm with path compression, which is nearly linear on
/// any graph. The iterative algorithm is quadratic on a long chain of checks that share an exit.
#[derive(Clone, Debug, Default)]
pub struct Dominators {
    /// Each reachable block's number in depth-first preorder. It indexes the other tables.
    numbers: Numbers,
    blocks: Vec<Block>,
    immediate: Vec<u32>,
    /// Each block's position in a preorder of the dominator tree, and the size of its subtree.
    spans: Vec<(u32, u32)>,
}

impl Dominators {
    /// Computes the tree of the blocks that are reachable from the entry of `region`.
    pub fn new(module: &Module, region: Region) -> Dominators {
        let count = module.blocks(region).count();
        let mut tree = Dominators { numbers: Numbers::new(module, count), ..Dominators::default() };
        tree.blocks.reserve(count);
        let mut parents = Vec::with_capacity(count);
        let mut edges = Vec::with_capacity(count / 2);
        let mut pending =
            SmallVec::<[_; 16]>::from_iter(module.first_block(region).zip(Some(NONE)));
        while let Some((block, from)) = pending.pop() {
            let next = tree.blocks.len() as u32;
            let number = tree.numbers.get_or_insert(block, next);
            if number == next {
                tree.blocks.push(block);
                parents.push(from);
                module
                    .block_successors(block)
                    .iter()
                    .rev()
                    .for_each(|&to| pending.push((to, number)));
            } else {
                edges.push((number, from));
            }
        }
        tree.immediate = immediate_dominators(&parents, edges);
        tree.number_subtrees();
        tree
    }

    /// Fills in `spans`. A block's number is greater than its dominator's, so no traversal is
    /// needed.
    fn number_subtrees(&mut self) {
        self.spans = vec![(0, 1); self.blocks.len()];
        for block in (1..self.blocks.len()).rev() {
            self.spans[self.immediate[block] as usize].1 += self.spans[block].1;
        }
        let mut next_place = vec![1; self.blocks.len()];
        for block in 1..self.blocks.len() {
            let place = &mut next_place[self.immediate[block] as usize];
            self.spans[block].0 = *place;
            *place += self.spans[block].1;
            next_place[block] = self.spans[block].0 + 1;
        }
    }

    #[inline]
    fn number(&self, block: Block) -> Option<usize> {
        let number = match &self.numbers {
            Numbers::ByIndex(numbers) => numbers.get(block.index()),
            Numbers::Hashed(numbers) => numbers.get(&block),
        };
        // A newer block may have reused the index of an erased block.
        Some(*number? as usize).filter(|&number| self.blocks.get(number) == Some(&block))
    }

    /// Whether a path leads from the entry to `block`.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.number(block).is_some()
    }

    /// Whether every path from the entry to `block` goes through `dominator`. So a block
    /// dominates itself, and every block dominates an unreachable one.
    #[inline]
    pub fn dominates(&self, dominator: Block, block: Block) -> bool {
        let Some(inner) = self.subtree(block) else { return true };
        self.subtree(dominator).is_some_and(|outer| outer.contains(&inner.start))
    }

    /// The preorder positions of the blocks that `block` dominates, starting with its own. `None`
    /// if `block` is unreachable.
    #[inline]
    pub(crate) fn subtree(&self, block: Block) -> Option<Range<u32>> {
        let (start, size) = self.spans[self.number(block)?];
        Some(start..start + size)
    }

    /// The parent of `block` in the tree.
    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        self.blocks.get(self.immediate[self.number(block)?] as usize).copied()
    }

    /// The reachable blocks in a preorder of the tree, so each subtree is contiguous.
    pub fn preorder(&self) -> Vec<Block> {
        let mut order = self.blocks.clone();
        for (&block, &(place, _)) in self.blocks.iter().zip(&self.spans) {
            order[place as usize] = block;
        }
        order
    }
}

/// A map from blocks to numbers. A dense table has the locality that a huge region needs, but is
/// too costly for a small region of a large module, which uses a hash map.
#[derive(Clone, Debug)]
enum Numbers {
    ByIndex(Vec<u32>),
    Hashed(FxHashMap<Block, u32>),
}

impl Default for Numbers {
    fn default() -> Numbers {
        Numbers::ByIndex(Vec::new())
    }
}

impl Numbers {
    fn new(module: &Module, count: usize) -> Numbers {
        if module.block_bound() <= 32 * count {
            Numbers::ByIndex(vec![NONE; module.block_bound()])
        } else {
            Numbers::Hashed(FxHashMap::with_capacity_and_hasher(count, FxBuildHasher))
        }
    }

    #[inline]
    fn get_or_insert(&mut self, block: Block, next: u32) -> u32 {
        let number = match self {
            Numbers::ByIndex(numbers) => &mut numbers[block.index()],
            Numbers::Hashed(numbers) => numbers.entry(block).or_insert(NONE),
        };
        *number = next.min(*number);
        *number
    }
}

/// Computes each block's immediate dominator. `parents` is the depth-first tree, and `edges` are
/// the other edges, as (to, from).
fn immediate_dominators(parents: &[u32], mut edges: Vec<(u32, u32)>) -> Vec<u32> {
    edges.sort_unstable();
    let count = parents.len();
    let mut forest = Forest {
        ancestors: vec![NONE; count],
        least: (0..count as u32).collect(),
        semi: (0..count as u32).collect(),
        path: SmallVec::new(),
    };
    let mut immediate = vec![NONE; count];
    // Blocks that wait on their semidominator, as linked lists.
    let (mut first_waiting, mut next_waiting) = (vec![NONE; count], vec![NONE; count]);
    for block in (1..count).rev() {
        let parent = parents[block];
        let mut semi = parent;
        while let Some((_, from)) = edges.pop_if(|edge| edge.0 as usize == block) {
            let least = forest.least_on_path(from);
            semi = semi.min(forest.semi[least as usize]);
        }
        forest.semi[block] = semi;
        forest.ancestors[block] = parent;
        next_waiting[block] = std::mem::replace(&mut first_waiting[semi as usize], block as u32);
        let mut waiting = std::mem::replace(&mut first_waiting[parent as usize], NONE);
        while waiting != NONE {
            let least = forest.least_on_path(waiting);
            let is_settled = forest.semi[least as usize] == forest.semi[waiting as usize];
            immediate[waiting as usize] = if is_settled { parent } else { least };
            waiting = next_waiting[waiting as usize];
        }
    }
    for block in 1..count {
        if immediate[block] != forest.semi[block] {
            immediate[block] = immediate[immediate[block] as usize];
        }
    }
    immediate
}

struct Forest {
    ancestors: Vec<u32>,
    least: Vec<u32>,
    semi: Vec<u32>,
    path: SmallVec<[usize; 16]>,
}

impl Forest {
    /// The block with the least semidominator between `block` and the root of its tree.
    fn least_on_path(&mut self, block: u32) -> u32 {
        let mut current = block as usize;
        while self
            .ancestors
            .get(self.ancestors[current] as usize)
            .is_some_and(|&above| above != NONE)
        {
            self.path.push(current);
            current = self.ancestors[current] as usize;
        }
        while let Some(below) = self.path.pop() {
            let above = self.ancestors[below] as usize;
            if self.semi[self.least[above] as usize] < self.semi[self.least[below] as usize] {
                self.least[below] = self.least[above];
            }
            self.ancestors[below] = self.ancestors[above];
        }
        self.least[block as usize]
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::{Context, InsertPoint, Location, OpParts, text};

    /// Whether a path that avoids `avoided` leads from block 0 to `goal`.
    fn reaches(edges: &[Vec<usize>], avoided: usize, goal: usize) -> bool {
        let (mut seen, mut pending) = (vec![avoided], vec![0]);
        while let Some(block) = pending.pop() {
            if !seen.contains(&block) {
                seen.push(block);
                pending.extend(&edges[block]);
            }
        }
        seen[1..].contains(&goal)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn agrees_with_the_definition(edges in prop::collection::vec(prop::collection::vec(0..14_usize, 1..3), 14), is_small_part: bool) {
            let mut module = Module::new(Context::new([]));
            (0..if is_small_part { 1000 } else { 0 }).for_each(|_| _ = module.create_block(&[]));
            let region = module.create_region();
            let blocks: Vec<Block> = edges.iter().map(|_| module.append_block(region, &[])).collect();
            for (&block, targets) in blocks.iter().zip(&edges) {
                let successors: Vec<Block> = targets.iter().map(|&target| blocks[target]).collect();
                let branch = OpParts::new(module.intern_op_name("test.br"), Location::UNKNOWN);
                module.create_op(&OpParts { successors: &successors, ..branch }, Some(InsertPoint::End(block)));
            }
            let tree = Dominators::new(&module, region);
            for (first, &dominator) in blocks.iter().enumerate() {
                for (second, &block) in blocks.iter().enumerate() {
                    prop_assert_eq!(tree.dominates(dominator, block), !reaches(&edges, first, second));
                }
            }
        }

        #[test]
        fn the_verifier_allows_the_dominated_uses(edges in prop::collection::vec(prop::collection::vec(1..8_usize, 1..3), 8), second in 0..8_usize) {
            for first in 0..8 {
                let block = |(number, targets): (usize, &Vec<usize>)| {
                    let targets: Vec<String> = targets.iter().map(|target| format!("^{target}")).collect();
                    format!("^{number}: %{number} = \"t.def\"() : () -> i1 \"t.br\"(%{})[{}] : (i1) -> ()\n", if number == second { first } else { number }, targets.join(", "))
                };
                let blocks: String = edges.iter().enumerate().map(block).collect();
                let source = format!("\"t.f\"() ({{{blocks}}}) : () -> ()");
                let options = text::ParseOptions::new().allow_unregistered(true);
                let fault = text::parse_with(&Context::new([]), source, &options).err().map(|fault| fault.message);
                let expected = reaches(&edges, first, second).then_some("operand #0 does not dominate this use");
                prop_assert_eq!(fault.as_deref(), expected);
            }
        }
    }
}
