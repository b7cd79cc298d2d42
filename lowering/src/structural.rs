//! Structural type conversion: converts only the types of `func`, `cf` and `scf` operations, so
//! that you can lower your own type in a separate stage. One value may become several values, or
//! none.
//!
//! ```
//! use pebble_conversion::{Conversion, ConversionTarget, Mode, TypeConverter};
//! use pebble_ir::{Type, text};
//! use pebble_lowering::{registry, structural};
//!
//! let source = "func.func @same(%a: i64) -> i64 { return %a : i64 }";
//! let mut module = text::parse(&registry().context(), source).unwrap();
//! let halves = TypeConverter::new().rule(|_, _, ty| (ty == Type::I64).then(|| [Type::I32; 2].into()));
//! let target = structural::legal_when_converted(ConversionTarget::new(), &halves);
//! Conversion::new(Mode::Full, target, structural::patterns(&halves)).run(&mut module).unwrap();
//! assert!(module.to_string().contains("return %arg0, %arg1 : i32, i32"));
//! ```

use pebble_conversion::{ConversionTarget, Pattern, TypeConverter, structural};
use pebble_dialects::{cf, func, scf};
use pebble_ir::OpDef;

/// Returns a pattern for each `func`, `cf` and `scf` operation, which converts the types of its
/// operands, results, block arguments and signature.
pub fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    structural::patterns(&ops(), types)
}

/// Extends `target` so that a `func`, `cf` or `scf` operation is legal if `types` would not change
/// any of its types.
pub fn legal_when_converted(target: ConversionTarget, types: &TypeConverter) -> ConversionTarget {
    structural::legal_when_converted(target, &ops(), types)
}

fn ops() -> Vec<&'static OpDef> {
    [func::DIALECT.ops, cf::DIALECT.ops, scf::DIALECT.ops].concat()
}
