//! The syntax that an assembly format cannot express.

use pebble_ir::text::{OpDraft, OpParser, OpPrinter, Parsed};
use pebble_ir::{Module, Op, OpKind, Type};

use super::memory::find_field;
use super::{Const, Field, pointee, ref_type};

pub(super) fn parse_const(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let (cx, position) = (p.context(), p.here());
    let value = p.attr()?;
    let ty = cx.attr_type(value).ok_or_else(|| p.error_at(position, "expected an integer"))?;
    op.set(cx, "value", value);
    op.add_results(&[ty]);
    p.attr_dict(op)
}

/// An `i1` attribute prints as `true`, but PIR writes `1 : i1`.
pub(super) fn print_const(p: &mut OpPrinter<'_>, module: &Module, op: Op) {
    p.text(" ");
    match Const::assume(op).value(module) {
        value if module.attr_type(value) != Some(Type::I1) => p.attr(value),
        value => p.text(if value == true.into() { "1 : i1" } else { "0 : i1" }),
    }
    p.attr_dict(op, &["value"]);
}

pub(super) fn parse_copy(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let from = p.operand()?;
    p.expect(",")?;
    let to = p.operand()?;
    p.attr_dict(op)?;
    p.expect(":")?;
    let ty = ref_type(p.context(), p.ty()?);
    op.add_operands(&[p.resolve(from, ty)?]);
    op.add_operands(&[p.resolve(to, ty)?]);
    Ok(())
}

pub(super) fn print_copy(p: &mut OpPrinter<'_>, module: &Module, op: Op) {
    p.text(" ");
    p.values(module.operands(op));
    p.attr_dict(op, &[]);
    p.text(" : ");
    p.types(pointee(module, module.type_of(module.operand(op, 0))));
}

pub(super) fn parse_field(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let base = p.operand()?;
    p.expect("[")?;
    let (position, index) = (p.here(), p.integer()?);
    p.expect("]")?;
    p.attr_dict(op)?;
    p.expect(":")?;
    let (cx, ty) = (p.context(), p.ty()?);
    let (result, _) = find_field(cx, ty, index)
        .map_err(|why| p.error_at(position, format!("'{}' op {why}", Field::NAME)))?;
    op.add_operands(&[p.resolve(base, ty)?]);
    op.set(cx, "index", index);
    op.add_results(&[result]);
    Ok(())
}

pub(super) fn print_field(p: &mut OpPrinter<'_>, module: &Module, op: Op) {
    let field = Field::assume(op);
    p.text(" ");
    p.value(field.base(module));
    p.display(format_args!("[{}]", field.index(module)));
    p.attr_dict(op, &["index"]);
    p.text(" : ");
    p.ty(module.type_of(field.base(module)));
}
