//! Random patterns, which together use every kind of edit in the Lean model.

use pebble_conversion::{Adaptor, MatchResult, Pattern, Rewriter, TypeConverter};
use pebble_ir::{BlockPoint, InsertPoint, Op, OpParts};
use rand::Rng;
use rand::rngs::SmallRng;

use crate::pick;
use crate::programs::{BOXES, ENDLESS, PLAIN, level, make, set_level};

#[derive(Clone, Copy, Debug)]
enum Rewrite {
    /// Replaces the root with one operation. If both have regions, the root's blocks are moved
    /// over.
    Rename,
    /// Replaces the root with two operations, of which the first takes the old operands.
    Expand,
    /// Replaces the root with its last operand.
    Forward,
    /// Changes the root's level and the order of its operands.
    Change,
    /// Modifies the operation after the root, and then acts like `Rename`.
    Disturb,
    /// Splits the block before the root, and then acts like `Rename`.
    Split,
    /// Inlines the only block of the root's region.
    Inline,
    /// Reports success, and does nothing.
    Idle,
}

pub fn random(rng: &mut SmallRng, index: usize, types: Option<&TypeConverter>) -> Pattern {
    use Rewrite::*;
    let (root, rewrite, to) = if rng.random_bool(0.3) {
        let to = if rng.random_bool(0.6) { &BOXES[..] } else { &PLAIN };
        (pick(rng, &BOXES), pick(rng, &[Rename, Rename, Change, Inline]), pick(rng, to))
    } else {
        let all = [Rename, Rename, Rename, Expand, Expand, Forward, Change, Disturb, Split, Idle];
        (pick(rng, &PLAIN), pick(rng, &all), pick(rng, &PLAIN))
    };
    let (helper, is_recursive) = (pick(rng, &PLAIN), rng.random_bool(0.2));
    // The pattern fails after making all its edits if the level equals this number. Levels are
    // below 4, so half of the patterns never do.
    let regrets_at = rng.random_range(0..8);
    let pattern =
        Pattern::untyped(format!("{rewrite:?}-{index}"), root, types, move |op, args, rw| {
            let old = level(rw, op);
            if is_recursive && old == 0 {
                return Err("its level is 0".into());
            }
            rewrite.run(op, args, rw, [helper, to], old - i64::from(is_recursive))?;
            if old == regrets_at { Err("it has changed its mind".into()) } else { Ok(()) }
        });
    let generated = match rewrite {
        Expand => vec![helper, to],
        Rename | Disturb | Split => vec![to],
        Forward | Change | Inline | Idle => Vec::new(),
    };
    let pattern = pattern.benefit(rng.random_range(0..3)).generates(generated);
    if is_recursive { pattern.recursive() } else { pattern }
}

pub fn endless() -> Pattern {
    let again = |op, args: &Adaptor, rw: &mut Rewriter<'_>| {
        Rewrite::Rename.run(op, args, rw, [ENDLESS; 2], 0)
    };
    Pattern::untyped("endless", ENDLESS, None, again).recursive()
}

impl Rewrite {
    fn run(
        self,
        op: Op,
        args: &Adaptor,
        rw: &mut Rewriter<'_>,
        [helper, to]: [&str; 2],
        level: i64,
    ) -> MatchResult {
        let mut operands = args.all().to_vec();
        let ty = rw.converted_result_type(op)?;
        match self {
            Rewrite::Rename => {}
            Rewrite::Expand => {
                let old = rw.operands(op).to_vec();
                let first = make(rw, helper, (&old, ty), level, op);
                operands[0] = rw.result(first, 0);
            }
            Rewrite::Forward => {
                rw.replace_op(op, &operands[operands.len() - 1..]);
                return Ok(());
            }
            Rewrite::Change => {
                operands.reverse();
                rw.set_operands(op, &operands);
                set_level(rw, op, level / 2);
                return Ok(());
            }
            Rewrite::Disturb => {
                let next = rw.next_op(op).ok_or("nothing follows it")?;
                set_level(rw, next, level);
            }
            Rewrite::Split => split(op, rw)?,
            Rewrite::Inline => return inline(op, args, rw),
            Rewrite::Idle => return Ok(()),
        }
        let new = make(rw, to, (&operands, ty), level, op);
        if let (&[from], &[into]) = (rw.regions(op), rw.regions(new)) {
            rw.move_blocks(from, BlockPoint::End(into));
            rw.convert_region(into)?;
        }
        let result = rw.result(new, 0);
        rw.replace_op(op, &[result]);
        Ok(())
    }
}

fn split(op: Op, rw: &mut Rewriter<'_>) -> MatchResult {
    let head = rw.parent_block(op).ok_or("it is in no block")?;
    let tail = rw.split_block(InsertPoint::Before(op));
    let branch = OpParts::new(rw.intern_op_name("s.branch"), rw.location(op));
    rw.create_op(&OpParts { successors: &[tail], ..branch }, Some(InsertPoint::End(head)));
    Ok(())
}

fn inline(op: Op, args: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let blocks: Vec<_> = rw.child_blocks(op).collect();
    let &[block] = &blocks[..] else { return Err("it does not have one block".into()) };
    let end = rw.last_op(block).filter(|&end| !rw.is_replaced(end)).ok_or("it has no end")?;
    let result = rw.operand(end, 0);
    rw.inline_block(block, InsertPoint::Before(op), &[args[0]]);
    rw.erase_op(end);
    rw.replace_op(op, &[result]);
    Ok(())
}
