//! Cleans up a body once it is fully emitted.

use rustc_hash::FxHashMap;

use super::code::{BasicBlock, BlockId, Body, Edge, Inst, Reg, Regs, Terminator};

/// Puts the reachable blocks of `body` in reverse postorder, and removes unused computations.
pub(super) fn clean(mut body: Body) -> Body {
    reorder(&mut body.blocks);
    let mut uses = remove_unused(&mut body);
    if body.blocks.iter_mut().fold(false, |any, block| merge_nan_choices(block, &uses) | any) {
        uses = remove_unused(&mut body);
    }
    body.constants.retain(|(reg, _)| uses[reg.0 as usize] > 0);
    body
}

/// Removes unused computations, and returns the number of remaining uses of each register.
fn remove_unused(body: &mut Body) -> Vec<u32> {
    let mut uses = vec![0; body.sorts.len()];
    // Definitions dominate uses, so one backward sweep sees every use first.
    for block in body.blocks.iter_mut().rev() {
        if let Terminator::Unsupported(why) = &mut block.end.0
            && why.is_empty()
        {
            why.push_str("a meaning jumps to a label that it never resumes at");
        }
        block.end.0.for_each_use(|reg| uses[reg.0 as usize] += 1);
        block.insts.reverse();
        block.insts.retain(|(inst, _)| {
            let mut live = !inst.is_pure();
            inst.for_each_result(|reg| live |= uses[reg.0 as usize] > 0);
            if live {
                inst.for_each_use(|reg| uses[reg.0 as usize] += 1);
            }
            live
        });
        block.insts.reverse();
    }
    uses
}

/// If a NaN choice is used only as a source of another, merges the two into one choice among all
/// their sources. A whole expression then has one choice. Returns whether anything was merged.
fn merge_nan_choices(block: &mut BasicBlock, uses: &[u32]) -> bool {
    /// Keeps a long sum from taking quadratic time.
    const MOST_SOURCES: usize = 16;
    let (mut mergeable, mut has_merged) = (FxHashMap::<Reg, Regs>::default(), false);
    for (inst, _) in &mut block.insts {
        let Inst::ChooseNan(choice) = inst else { continue };
        for source in std::mem::take(&mut choice.sources) {
            let earlier = mergeable.remove(&source);
            has_merged |= earlier.is_some();
            for source in earlier.unwrap_or_else(|| Regs::from_slice(&[source])) {
                choice.sources.extend((!choice.sources.contains(&source)).then_some(source));
            }
        }
        if choice.is_strict
            && uses[choice.result.0 as usize] == 1
            && choice.sources.len() <= MOST_SOURCES
        {
            mergeable.insert(choice.result, choice.sources.clone());
        }
    }
    has_merged
}

/// Keeps the reachable blocks, in reverse postorder.
fn reorder(blocks: &mut Vec<BasicBlock>) {
    let mut postorder = Vec::with_capacity(blocks.len());
    let mut entered = vec![false; blocks.len()];
    let mut stack = vec![(0, false)];
    while let Some((index, finished)) = stack.pop() {
        if finished {
            postorder.push(index);
        } else if !std::mem::replace(&mut entered[index], true) {
            stack.push((index, true));
            stack.extend(blocks[index].end.0.edges().map(|edge| (edge.target.0 as usize, false)));
        }
    }
    let mut position = vec![u32::MAX; blocks.len()];
    postorder.iter().rev().zip(0..).for_each(|(&index, new)| position[index] = new);
    let mut kept: Vec<_> =
        blocks.drain(..).zip(&position).filter(|&(_, &new)| new != u32::MAX).collect();
    kept.sort_by_key(|&(_, &new)| new);
    blocks.extend(kept.into_iter().map(|(block, _)| block));
    let retarget = |edge: &mut Edge| edge.target = BlockId(position[edge.target.0 as usize]);
    for block in blocks {
        match &mut block.end.0 {
            Terminator::Jump(edge) => retarget(edge),
            Terminator::Branch(_, then, otherwise) => {
                [then, otherwise].into_iter().for_each(retarget)
            }
            Terminator::Switch(_, cases, default) => {
                cases.iter_mut().map(|(_, edge)| edge).chain([default]).for_each(retarget)
            }
            _ => {}
        }
    }
}
