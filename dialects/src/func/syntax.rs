//! The custom syntax of `func.call_indirect`, where all types follow from the callee's type.

use pebble_ir::text::{OpDraft, OpParser, OpPrinter, Parsed};
use pebble_ir::{Module, Op, OpKind};

use super::CallIndirect;

pub(super) fn parse_call_indirect(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let callee = p.operand()?;
    let arguments = p.list("(", ")", OpParser::operand)?;
    p.attr_dict(op)?;
    p.expect(":")?;
    let (inputs, results) = p.function_type()?;
    op.add_operands(&[p.resolve(callee, p.context().function_type(inputs, results))?]);
    op.add_operands(&p.resolve_all(&arguments, inputs)?);
    op.add_results(results);
    Ok(())
}

pub(super) fn print_call_indirect(p: &mut OpPrinter<'_>, module: &Module, op: Op) {
    let op = CallIndirect::assume(op);
    p.text(" ");
    p.value(op.callee(module));
    p.text("(");
    p.values(op.callee_operands(module));
    p.text(")");
    p.attr_dict(op.op(), &[]);
    p.text(" : ");
    p.ty(module.type_of(op.callee(module)));
}
