//! Lowers `ub` to `llvm`.

use pebble_conversion::{Pattern, TypeConverter, ValueList};
use pebble_dialects::{llvm, ub};
use pebble_ir::OpKind;

/// The pattern that lowers `ub.poison`: to poison of each type that `types` makes of its own.
pub fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    let poison = Pattern::converting("poison-to-llvm", types, |op: ub::Poison, _, rw| {
        let parts = rw.convert_type_n(rw.type_of(op.result(rw)))?;
        let parts: ValueList =
            parts.iter().map(|&ty| rw.value(llvm::Poison::new().result(ty))).collect();
        rw.replace_op_n(op, [parts]);
        Ok(())
    });
    crate::function_scoped([poison.generates([llvm::Poison::NAME])])
}
