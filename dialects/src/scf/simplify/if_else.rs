//! The fold and the patterns that apply to a single `scf.if`.

use pebble_conversion::Pattern;
use pebble_ir::definition::{Folded, Folder};
use pebble_ir::{BlockPoint, Module, OpKind, Value};

use super::{is_empty, is_outside, replace_with_block, yielded};
use crate::arith::{Constant, Select, XOrI};
use crate::cf::{propagate_condition, truth};
use crate::scf::If;

pub(super) fn patterns() -> Vec<Pattern> {
    vec![constant_condition(), known_condition(), to_select(), drop_empty_else()]
}

/// Folds a negated condition by swapping the two regions.
pub(in crate::scf) fn fold_negation(folder: &mut Folder<'_>) -> Option<Folded> {
    let op = If::assume(folder.op());
    let otherwise = op.else_block(folder)?;
    let condition = negated(folder, op.condition(folder))?;
    let (then, else_region) = (op.then_block(folder), op.else_region(folder));
    folder.set_operand(op, 0, condition);
    folder.move_block(otherwise, BlockPoint::Before(then));
    folder.move_block(then, BlockPoint::End(else_region));
    Some(Folded::InPlace)
}

/// Returns `x` if `condition` is the negation of `x`.
pub(super) fn negated(module: &Module, condition: Value) -> Option<Value> {
    let not = module.defined_by::<XOrI>(condition)?;
    // In unreachable code an operation may use its own result.
    (truth(module, not.rhs(module))? && not.lhs(module) != condition).then(|| not.lhs(module))
}

fn constant_condition() -> Pattern {
    Pattern::new("if-constant", |op: If, rw| {
        let holds = truth(rw, op.condition(rw)).ok_or("the condition is not a constant")?;
        match if holds { Some(op.then_block(rw)) } else { op.else_block(rw) } {
            Some(block) => replace_with_block(rw, op.op(), block, &[]),
            None => rw.erase_op(op),
        }
        Ok(())
    })
    .example(
        r#"func.func @f(%d: i1, %a: $T, %b: $T) -> $T {
             %c = arith.constant $c : i1
             scf.if %c {
               cf.assert %d, "then"
             }
             %r = scf.if %c -> $T {
               %q = arith.divui %a, %b : $T
               scf.yield %q : $T
             } else {
               scf.yield %b : $T
             }
             return %r : $T
           }"#,
    )
}

fn known_condition() -> Pattern {
    Pattern::new("if-propagate-condition", |op: If, rw| {
        let (condition, blocks) = (op.condition(rw), [Some(op.then_block(rw)), op.else_block(rw)]);
        propagate_condition(rw, condition, blocks)
    })
    .generates([Constant::NAME])
    .example(
        "func.func @f(%c: i1, %d: i1) -> i1 {
           %r = scf.if %c -> i1 {
             %x = arith.xori %c, %d : i1
             scf.yield %x : i1
           } else {
             scf.yield %c : i1
           }
           return %r : i1
         }",
    )
}

fn to_select() -> Pattern {
    Pattern::new("if-to-select", |op: If, rw| {
        let mut outcome = Err("each result is computed inside it".into());
        let Some(otherwise) = op.else_block(rw) else { return outcome };
        let sides = yielded(rw, op.then_block(rw)).into_iter().zip(yielded(rw, otherwise));
        for (result, (yes, no)) in op.results(rw).iter().zip(sides) {
            if yes != no && rw.is_used(result) && is_outside(rw, op, yes) && is_outside(rw, op, no)
            {
                let chosen = rw.value(Select::new(op.condition(rw), yes, no));
                rw.replace_all_uses(result, chosen);
                outcome = Ok(());
            }
        }
        outcome
    })
    .generates([Select::NAME])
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
}

fn drop_empty_else() -> Pattern {
    Pattern::new("if-drop-empty-else", |op: If, rw| {
        let is_needless = |&block: &_| op.results(rw).is_empty() && is_empty(rw, block);
        let otherwise = op.else_block(rw).filter(is_needless).ok_or("it has no empty 'else'")?;
        rw.erase_block(otherwise);
        Ok(())
    })
    .example(
        r#"func.func @f(%c: i1, %d: i1) {
             scf.if %c {
               cf.assert %d, "then"
             } else {
             }
             return
           }"#,
    )
}
