//! Advice to attach to the error for an operation that Pebble does not lower.

use pebble_ir::{Module, Op, Type, TypeKind};

const BUFFERIZE: &str = "Pebble does not lower tensors; \
    `mlir-opt --one-shot-bufferize=bufferize-function-boundaries` turns them into memrefs";
const UNROLL: &str = "Pebble does not lower this operation on vectors of several dimensions; \
    `mlir-opt --convert-vector-to-scf --convert-vector-to-llvm --convert-to-llvm` does";

/// Dialects that Pebble does not know, each with advice naming the `mlir-opt` pass that lowers it.
const OTHER_DIALECTS: [(&str, &str); 4] = [
    (
        "bufferization",
        "Pebble does not lower 'bufferization'; `mlir-opt --convert-bufferization-to-memref` does",
    ),
    (
        "complex",
        "Pebble does not lower 'complex'; `mlir-opt --convert-complex-to-standard --convert-complex-to-llvm` does",
    ),
    (
        "linalg",
        "Pebble does not lower 'linalg'; `mlir-opt --convert-linalg-to-affine-loops` does, on memrefs",
    ),
    ("tensor", BUFFERIZE),
];

/// Returns advice naming the `mlir-opt` pass that lowers `op`, if Pebble has no such pass.
pub(crate) fn advice(module: &Module, op: Op) -> Option<&'static str> {
    let signature = module.attr(op, "function_type").and_then(|it| module.as_type(it));
    let signature = match signature.map(|ty| module.type_kind(ty)) {
        Some(TypeKind::Function(inputs, results)) => [&**inputs, results].concat(),
        _ => Vec::new(),
    };
    let types: Vec<Type> =
        module.operand_types(op).chain(module.result_types(op)).chain(signature).collect();
    let has =
        |is_sought: fn(&TypeKind) -> bool| types.iter().any(|&ty| is_sought(module.type_kind(ty)));
    let dialect = module.name_of(op).split('.').next()?;
    if has(|kind| matches!(kind, TypeKind::Tensor { .. })) {
        // `mlir-opt` cannot bufferize a user's own dialect.
        let is_upstream = matches!(dialect, "arith" | "cf" | "func" | "math" | "scf" | "ub");
        (is_upstream || module.dialect(dialect).is_none()).then_some(BUFFERIZE)
    } else if has(|kind| matches!(kind, TypeKind::Vector(shape, _) if shape.len() > 1)) {
        Some(UNROLL)
    } else {
        OTHER_DIALECTS.iter().find(|it| it.0 == dialect).map(|it| it.1)
    }
}
