//! Lowers `vector.print` of a number, punctuation or a string to calls to MLIR's runner.

use pebble_conversion::{Adaptor, MatchResult, Mismatch, Pattern, Rewriter, TypeConverter};
use pebble_dialects::arith::{ExtSI, ExtUI};
use pebble_dialects::llvm;
use pebble_dialects::vector::{NumberPrinter, Print};
use pebble_ir::{OpKind, Type, Value};

use super::lower;
use crate::func_to_llvm::library;

pub(super) fn pattern(types: &TypeConverter) -> Pattern {
    lower(types, print)
        .generates([
            llvm::Func::NAME,
            llvm::Call::NAME,
            llvm::Bitcast::NAME,
            ExtSI::NAME,
            ExtUI::NAME,
        ])
        .generates([llvm::Global::NAME, llvm::AddressOf::NAME, llvm::Gep::NAME])
        .example(
            "func.func @f(%a: $T) {
               vector.print %a : $T punctuation <${newline|comma|open|close|no_punctuation}>
               return
             }",
        )
        .example(
            r#"func.func @f(%a: ui3, %b: si3, %i: index) {
                 vector.print %a : ui3
                 vector.print str "and\00not this"
                 vector.print %b : si3
                 vector.print %i : index
                 return
               }"#,
        )
        .example(
            "func.func @f() {
               %a = arith.constant $a : $F
               vector.print %a : $F
               return
             }",
        )
}

fn print(op: Print, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    if let Some(source) = op.source(rw) {
        let ty = rw.type_of(source);
        let (function, argument) = number(rw, ty, operands[0])?;
        library::call(rw, op, function, &[argument], None)?;
    }
    if let Some(string) = op.string(rw) {
        let text = rw.bytes(string).to_vec();
        let address = library::c_string(rw, op, "vector_print_str", &text);
        library::call(rw, op, "printString", &[address], None)?;
    } else if let Some(function) = op.punctuation(rw).function() {
        library::call(rw, op, function, &[], None)?;
    }
    rw.erase_op(op);
    Ok(())
}

/// Returns the runner function that prints `value`, whose original type is `ty`, and the argument
/// to pass to it.
fn number(
    rw: &mut Rewriter<'_>,
    ty: Type,
    value: Value,
) -> Result<(&'static str, Value), Mismatch> {
    let (printer, is_signed) = NumberPrinter::of(rw, ty)
        .ok_or_else(|| format!("no function of MLIR's runner prints {}", rw.show_type(ty)))?;
    let (function, parameter) = printer.signature();
    let cast = match printer {
        _ if rw.type_of(value) == parameter => return Ok((function, value)),
        _ if rw.int_width(rw.type_of(value)) > Some(64) => {
            return Err("an index has over 64 bits".into());
        }
        NumberPrinter::Float(_) => llvm::Bitcast::new(value),
        _ if is_signed => ExtSI::new(value),
        _ => ExtUI::new(value),
    };
    Ok((function, rw.value(cast.result(parameter))))
}
