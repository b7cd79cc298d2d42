//! Lowers the ops that run a region at most once: `scf.if`, `scf.index_switch` and
//! `scf.execute_region`.

use pebble_conversion::{Pattern, Rewriter, TypeConverter};
use pebble_dialects::arith::IndexCast;
use pebble_dialects::cf::{Br, CondBr, Switch};
use pebble_dialects::scf::{ExecuteRegion, If, IndexSwitch, Yield};
use pebble_ir::{Block, BlockPoint, Int, OpKind, Type};

use super::{locate_at_terminator, receive_results, split_at, take_terminator};

pub(super) fn if_else() -> Pattern {
    Pattern::new("if-to-branches", |op: If, rw| {
        let (head, tail) = split_at(rw, op.op())?;
        let mut join = tail;
        if !op.results(rw).is_empty() {
            join = rw.insert_block(BlockPoint::Before(tail), &[]);
            rw.go_to_end(join);
            rw.create(Br::new(&[], tail));
        }
        let results = receive_results(rw, join, op.op());
        let (then, otherwise) = (op.then_block(rw), op.else_block(rw));
        for block in [then].into_iter().chain(otherwise) {
            lead_into(rw, block, join);
        }
        rw.go_to_end(head);
        rw.create(CondBr::between(op.condition(rw), (then, &[]), (otherwise.unwrap_or(join), &[])));
        rw.replace_op(op, &results);
        Ok(())
    })
    .generates([Br::NAME, CondBr::NAME])
    .example(
        "func.func @f(%c: i1, %a: $T, %b: $T) -> ($T, $T) {
           %r:2 = scf.if %c -> ($T, $T) {
             %q = arith.divui %a, %b : $T
             scf.yield %q, %a : $T, $T
           } else {
             scf.yield %a, %b : $T, $T
           }
           return %r#0, %r#1 : $T, $T
         }",
    )
    .example(
        r#"func.func @f(%c: i1, %d: i1) {
             scf.if %c {
               cf.assert %d, "then"
             }
             cf.assert %c, "after"
             return
           }"#,
    )
}

/// Switches on an `i64`. MLIR casts the operand to `i32`, and so confuses 2^32 + 5 with 5.
pub(super) fn index_switch() -> Pattern {
    Pattern::new("index-switch-to-branches", |op: IndexSwitch, rw| {
        let (head, tail) = split_at(rw, op.op())?;
        let results = receive_results(rw, tail, op.op());
        let blocks: Vec<Block> = rw.child_blocks(op).collect();
        let (default, cases) = (blocks[0], &blocks[1..]);
        let location = rw.location(op);
        for &block in cases.iter().chain([&default]) {
            locate_at_terminator(rw, block);
            lead_into(rw, block, tail);
        }
        rw.use_location(location);
        rw.go_to_end(head);
        let flag = rw.value(IndexCast::new(op.flag(rw)).result(Type::I64));
        let values = op.cases(rw).iter().map(|&value| Int::from_i64(64, value));
        let edges = cases.iter().map(|&block| (block, &[][..]));
        rw.create(Switch::with_cases(rw, flag, (default, &[]), values.zip(edges)));
        rw.replace_op(op, &results);
        Ok(())
    })
    .generates([Br::NAME, Switch::NAME, IndexCast::NAME])
    .example(
        "func.func @f(%i: index, %a: i2, %b: i2, %c: i2) -> i2 {
           %r = scf.index_switch %i -> i2
           case ${0|1|4294967296} { scf.yield %a : i2 }
           case -1 { scf.yield %b : i2 }
           default { scf.yield %c : i2 }
           return %r : i2
         }",
    )
}

pub(super) fn execute_region(types: &TypeConverter) -> Pattern {
    Pattern::converting("execute-region-to-branches", types, |op: ExecuteRegion, _, rw| {
        let (head, tail) = split_at(rw, op.op())?;
        let results = receive_results(rw, tail, op.op());
        let blocks: Vec<Block> = rw.child_blocks(op).collect();
        rw.go_to_end(head);
        rw.create(Br::new(&[], blocks[0]));
        for &block in &blocks {
            if rw.last_op(block).is_some_and(|last| rw.is::<Yield>(last)) {
                lead_into(rw, block, tail);
            } else {
                rw.move_block(block, BlockPoint::Before(tail));
            }
        }
        rw.replace_op(op, &results);
        for block in blocks.into_iter().chain([tail]) {
            if rw.block_uses(block).next().is_none() {
                rw.convert_block(block)?;
            }
        }
        Ok(())
    })
    .generates([Br::NAME])
    .example(
        "func.func @f(%c: i1, %a: $T, %b: $T) -> $T {
           %r = scf.execute_region -> $T {
             cf.cond_br %c, ^first, ^second(%b : $T)
           ^first:
             scf.yield %a : $T
           ^second(%x: $T):
             scf.yield %x : $T
           }
           return %r : $T
         }",
    )
}

/// Moves `block` before `join`, and replaces its terminator with a branch to `join` that passes the
/// yielded values.
fn lead_into(rw: &mut Rewriter<'_>, block: Block, join: Block) {
    rw.move_block(block, BlockPoint::Before(join));
    let values = take_terminator(rw, block);
    rw.create(Br::new(&values, join));
}
