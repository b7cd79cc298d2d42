//! Patterns for `cf.br` and `cf.cond_br`.

use pebble_conversion::{Pattern, ValueList};
use pebble_ir::{InsertPoint, OpKind};

use super::{propagate_condition, shortened_edges, sole_branch, take_edge, truth};
use crate::arith::{Constant, Select};
use crate::cf::{Br, CondBr};

const NO_FORWARDING: &str = "no successor is a forwarding block";

pub(super) fn patterns() -> Vec<Pattern> {
    vec![
        merge_blocks(),
        skip_forwarding(),
        constant_condition(),
        repeated_condition(),
        skip_forwarding_either_way(),
        same_successor(),
        known_condition(),
    ]
}

fn merge_blocks() -> Pattern {
    Pattern::new("br-merge-blocks", |op: Br, rw| {
        let (block, dest) = (rw.block_at(rw.point()), op.dest(rw));
        if block == dest || sole_branch(rw, dest).is_none() {
            return Err("another branch leads to its successor".into());
        }
        let values = ValueList::from_slice(op.dest_operands(rw));
        if values.iter().any(|&value| rw.defining_block(value) == Some(dest)) {
            return Err("it closes an unreachable loop".into());
        }
        rw.erase_op(op);
        rw.inline_block(dest, InsertPoint::End(block), &values);
        Ok(())
    })
    .example(
        "func.func @f(%a: $T, %b: $T) -> $T {
           cf.br ^next(%b, %a : $T, $T)
         ^next(%x: $T, %y: $T):
           %r = arith.subi %x, %y : $T
           return %r : $T
         ^unreachable(%p: $T, %q: $T):
           %s = arith.subi %p, %q : $T
           cf.br ^back
         ^back:
           cf.br ^unreachable(%s, %a : $T, $T)
         }",
    )
}

/// An example in which both a `cf.br` and a `cf.cond_br` target the forwarding block `^skipped`.
const FORWARDING: &str = "func.func @f(%c: i1, %a: $T, %b: $T) -> ($T, $T) {
       cf.cond_br %c, ^skipped(%a : $T), ^other
     ^other:
       %x = arith.subi %a, %b : $T
       cf.br ^skipped(%x : $T)
     ^skipped(%y: $T):
       cf.br ${^last|^swap}(%b, %y : $T, $T)
     ^swap(%u: $T, %v: $T):
       cf.br ^last(%v, %u : $T, $T)
     ^last(%p: $T, %q: $T):
       return %p, %q : $T, $T
     }";

fn skip_forwarding() -> Pattern {
    Pattern::new("br-skip-forwarding", |op: Br, rw| {
        let (dest, values) = &shortened_edges(rw, op.op()).ok_or(NO_FORWARDING)?[0];
        let jump = Br::new(values, *dest).attributes(rw.attributes(op));
        rw.replace_op_with(op, jump);
        Ok(())
    })
    .generates([Br::NAME])
    .example(FORWARDING)
}

fn skip_forwarding_either_way() -> Pattern {
    Pattern::new("cond-br-skip-forwarding", |op: CondBr, rw| {
        let edges = shortened_edges(rw, op.op()).ok_or(NO_FORWARDING)?;
        let [yes, no] = [0, 1].map(|index| (edges[index].0, &edges[index].1[..]));
        let branch = CondBr::between(op.condition(rw), yes, no)
            .with("branch_weights", rw.attr(op, "branch_weights"))
            .attributes(rw.attributes(op));
        rw.replace_op_with(op, branch);
        Ok(())
    })
    .generates([CondBr::NAME])
    .example(FORWARDING)
}

fn constant_condition() -> Pattern {
    Pattern::new("cond-br-constant", |op: CondBr, rw| {
        let holds = truth(rw, op.condition(rw)).ok_or("the condition is not a constant")?;
        take_edge(rw, op.op(), usize::from(!holds))
    })
    .generates([Br::NAME])
    .example(
        "func.func @f(%a: $T, %b: $T) -> $T {
           %c = arith.constant $c : i1
           cf.cond_br %c, ^last(%a : $T), ^last(%b : $T)
         ^last(%r: $T):
           return %r : $T
         }",
    )
}

/// An example in which both successors branch on the same condition again.
const REPEATED: &str = "func.func @f(%c: i1, %a: $T, %b: $T) -> $T {
       cf.cond_br %c, ^yes, ^no
     ^yes:
       cf.cond_br %c, ^last(%a : $T), ^last(%b : $T)
     ^no:
       cf.cond_br %c, ^last(%a : $T), ^last(%b : $T)
     ^last(%r: $T):
       return %r : $T
     }";

fn repeated_condition() -> Pattern {
    Pattern::new("cond-br-repeated", |op: CondBr, rw| {
        let earlier = sole_branch(rw, rw.block_at(rw.point())).filter(|earlier| {
            rw.cast::<CondBr>(earlier.op).is_some_and(|it| it.condition(rw) == op.condition(rw))
        });
        let earlier = earlier.ok_or("no sole predecessor tests the same condition")?;
        take_edge(rw, op.op(), earlier.index)
    })
    .generates([Br::NAME])
    .example(REPEATED)
}

fn same_successor() -> Pattern {
    Pattern::new("cond-br-same-successor", |op: CondBr, rw| {
        let (condition, dest) = (op.condition(rw), op.true_dest(rw));
        if dest != op.false_dest(rw) {
            return Err("its successors differ".into());
        }
        let [yes, no] = [op.true_operands(rw), op.false_operands(rw)].map(ValueList::from_slice);
        if yes != no && rw.block_uses(dest).nth(2).is_some() {
            return Err("its successor would not merge, so selects gain nothing".into());
        }
        let choose = |(yes, no)| match yes == no {
            true => yes,
            false => rw.value(Select::new(condition, yes, no)),
        };
        let values: ValueList = yes.into_iter().zip(no).map(choose).collect();
        rw.replace_op_with(op, Br::new(&values, dest));
        Ok(())
    })
    .generates([Br::NAME, Select::NAME])
    .example(
        "func.func @f(%c: i1, %a: $T, %b: $T) -> ($T, $T) {
           cf.cond_br %c, ^last(%a, %b : $T, $T), ^last(%a, ${%a|%b} : $T, $T)
         ^last(%p: $T, %q: $T):
           return %p, %q : $T, $T
         }",
    )
}

fn known_condition() -> Pattern {
    Pattern::new("cond-br-propagate-condition", |op: CondBr, rw| {
        let dests = [op.true_dest(rw), op.false_dest(rw)];
        let exclusive = dests.map(|dest| sole_branch(rw, dest).map(|_| dest));
        let condition = op.condition(rw);
        propagate_condition(rw, condition, exclusive)
    })
    .generates([Constant::NAME])
    .example(REPEATED)
}
