//! The canonicalization patterns of `func`.

use pebble_conversion::{Pattern, TypeList};
use pebble_ir::OpKind;

use super::{Call, CallIndirect, Constant};

/// The patterns that `--canonicalize` applies to this dialect.
pub fn canonicalizations() -> Vec<Pattern> {
    let direct_call = Pattern::new("call-known-function", |op: CallIndirect, rw| {
        let callee =
            rw.defined_by::<Constant>(op.callee(rw)).ok_or("the callee is not a constant")?;
        let call = Call::new(op.callee_operands(rw), callee.value(rw))
            .results(&rw.result_types(op).collect::<TypeList>())
            .with("arg_attrs", rw.attr(op, "arg_attrs"))
            .with("res_attrs", rw.attr(op, "res_attrs"));
        rw.replace_op_with(op, call);
        Ok(())
    })
    .generates([Call::NAME])
    .example(
        "func.func @minus(%a: $T, %b: $T) -> $T {
           %r = arith.subi %a, %b : $T
           return %r : $T
         }
         func.func @f(%a: $T, %b: $T) -> $T {
           %minus = func.constant @minus : ($T, $T) -> $T
           %r = func.call_indirect %minus(%b, %a) : ($T, $T) -> $T
           return %r : $T
         }",
    );
    vec![direct_call]
}
