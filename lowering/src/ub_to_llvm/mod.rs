//! Lowers `ub` to `llvm`.

use pebble_conversion::{Pattern, TypeConverter, ValueList};
use pebble_dialects::{llvm, ub};
use pebble_ir::OpKind;

/// The patterns that lower `ub`. If `types` converts a type to several, its poison becomes one
/// poison value for each.
pub fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    let poison = Pattern::converting("poison-to-llvm", types, |op: ub::Poison, _, rw| {
        let parts = rw.convert_type_n(rw.type_of(op.result(rw)))?;
        let parts: ValueList =
            parts.iter().map(|&ty| rw.value(llvm::Poison::new().result(ty))).collect();
        rw.replace_op_n(op, [parts]);
        Ok(())
    });
    let unreachable = Pattern::new("unreachable-to-llvm", |op: ub::Unreachable, rw| {
        rw.replace_op_with(op, llvm::Unreachable::new());
        Ok(())
    })
    .example(
        "func.func @f(%c: i1) {
           cf.cond_br %c, ^done, ^never
         ^never:
           ub.unreachable
         ^done:
           return
         }",
    );
    crate::function_scoped([
        poison.generates([llvm::Poison::NAME]),
        unreachable.generates([llvm::Unreachable::NAME]),
    ])
}
