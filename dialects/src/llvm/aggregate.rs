//! Reading and replacing the members of arrays and structs that are held as values.

use pebble_ir::definition::{Effects, I64ArrayAttr, same_as};
use pebble_ir::{Context, Diagnostic, Module, Op, Type, Value, define_op};

use super::fold;
use super::syntax::instructions;
use super::type_rules::{AGGREGATE, ANY, PRIMITIVE};
use super::types::member_type;

define_op! {
    /// Extracts the member of `container` at `position`, which has one index for each level of
    /// nesting.
    ///
    /// ```mlir
    /// %x = llvm.extractvalue %s[1, 0] : !llvm.struct<(i8, array<2 x f32>)>
    /// ```
    pub struct ExtractValue = "llvm.extractvalue" {
        operands { container: one(AGGREGATE) }
        results { result: one(ANY) }
        attributes { position("position"): I64ArrayAttr }
        .modelled(&["position"])
        .effects(Effects::None)
        .verify(|m, op| verify_member(m, op, ExtractValue(op).position(m), m.result(op, 0)))
        .fold(fold::extract)
        .examples(&["llvm.func @f(%a: $T, %b: $T) -> $T {
          %0 = llvm.mlir.${poison|zero} : !llvm.array<2 x array<2 x $T>>
          %1 = llvm.insertvalue %a, %0[0, 1] : !llvm.array<2 x array<2 x $T>>
          %2 = llvm.insertvalue %b, %1[${0|1}, ${0|1}] : !llvm.array<2 x array<2 x $T>>
          %row = llvm.extractvalue %2[0] : !llvm.array<2 x array<2 x $T>>
          %x = llvm.extractvalue %row[${0|1}] : !llvm.array<2 x $T>
          %y = llvm.extractvalue %2[0, 1] : !llvm.array<2 x array<2 x $T>>
          %z = llvm.extractvalue %0[1, 1] : !llvm.array<2 x array<2 x $T>>
          llvm.return ${%x|%y|%z} : $T
        }", "llvm.func @f(%a: $T, %b: $T) -> $T {
          %0 = llvm.mlir.zero : !llvm.array<2 x array<2 x $T>>
          %1 = llvm.mlir.poison : !llvm.array<2 x $T>
          %2 = llvm.insertvalue %a, %1[0] : !llvm.array<2 x $T>
          %3 = llvm.insertvalue %b, %2[1] : !llvm.array<2 x $T>
          %4 = llvm.insertvalue %3, %0[${0|1}] : !llvm.array<2 x array<2 x $T>>
          %5 = llvm.insertvalue %b, %4[1, ${0|1}] : !llvm.array<2 x array<2 x $T>>
          %r = llvm.extractvalue %5[${0|1}, ${0|1}] : !llvm.array<2 x array<2 x $T>>
          llvm.return %r : $T
        }", "llvm.func @f() -> i8 {
          %all = llvm.mlir.constant(${dense<[1, 2]>|dense<3>} : tensor<2xi8>) : !llvm.array<2 x i8>
          %r = llvm.extractvalue %all[${0|1}] : !llvm.array<2 x i8>
          llvm.return %r : i8
        }", "llvm.func @f() -> i8 {
          %all = llvm.mlir.constant([1 : i8, 2 : i8]) : !llvm.struct<(i8, i8)>
          %r = llvm.extractvalue %all[${0|1}] : !llvm.struct<(i8, i8)>
          llvm.return %r : i8
        }"])
        .meaning(|m| m.set_result(m.operand(0).extract(path(m.op_as::<ExtractValue>().position(m)))))
        .hooks(instructions::parse_extract_value, instructions::print_extract_value)
    }
}

define_op! {
    /// Returns `container` with the member at `position` replaced by `value`. The position has one
    /// index for each level of nesting.
    ///
    /// ```mlir
    /// %t = llvm.insertvalue %x, %s[1, 0] : !llvm.struct<(i8, array<2 x f32>)>
    /// ```
    pub struct InsertValue = "llvm.insertvalue" {
        operands { container: one(AGGREGATE), value: one(PRIMITIVE) }
        results { result: one(same_as("container")) }
        attributes { position("position"): I64ArrayAttr }
        .modelled(&["position"])
        .effects(Effects::None)
        .verify(|m, op| verify_member(m, op, InsertValue(op).position(m), m.operand(op, 1)))
        .meaning(|m| {
            let position = path(m.op_as::<InsertValue>().position(m));
            m.set_result(m.operand(0).insert(position, &m.operand(1)));
        })
        .hooks(instructions::parse_insert_value, instructions::print_insert_value)
    }
}

fn path(position: &[i64]) -> impl Iterator<Item = u64> {
    position.iter().map(|&index| index as u64)
}

/// Returns the type of the member of `container` at `position`, or an error message.
pub(super) fn type_at(cx: &Context, container: Type, position: &[i64]) -> Result<Type, String> {
    position.iter().try_fold(container, |ty, &index| {
        member_type(cx, ty, index).ok_or_else(|| match (AGGREGATE.accepts)(cx, ty) {
            true => format!("position {index} is out of bounds for '{}'", cx.show_type(ty)),
            false => {
                format!("position {index} is in '{}', not an array or struct", cx.show_type(ty))
            }
        })
    })
}

fn verify_member(m: &Module, op: Op, position: &[i64], member: Value) -> Result<(), Diagnostic> {
    let expected = type_at(m, m.type_of(m.operand(op, 0)), position);
    let (expected, found) = (expected.map_err(|why| m.op_error(op, why))?, m.type_of(member));
    if expected != found {
        let (expected, found) = (m.show_type(expected), m.show_type(found));
        return Err(m.op_error(op, format!("uses a member of type '{expected}' as '{found}'")));
    }
    Ok(())
}
