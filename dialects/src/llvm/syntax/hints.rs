//! The syntax of the intrinsics for alias analysis, debuggers and sanitizers.

use pebble_ir::text::{OpDraft, OpParser, OpPrinter, Parsed};
use pebble_ir::{Module, Op};

use crate::llvm::attributes::opaque_body;
use crate::llvm::metadata::ALIAS_SCOPE;

/// `llvm.intr.experimental.noalias.scope.decl #scope {..}`
pub fn parse_scope(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    op.set(p.context(), "scope", p.attr_of_definition(&ALIAS_SCOPE)?);
    p.attr_dict(op)
}

pub fn print_scope(p: &mut OpPrinter<'_>, m: &Module, op: Op) {
    p.text(" ");
    p.list(m.attr(op, "scope"), |p, scope| p.attr_without_name(scope));
    p.attr_dict(op, &["scope"]);
}

/// `llvm.intr.dbg.value #variable #expression = %value : i32 {..}`, where the expression is optional.
pub fn parse_debug_variable(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let cx = p.context();
    op.set(cx, "varInfo", p.attr()?);
    if !p.at("=") {
        op.set(cx, "locationExpr", p.attr()?);
    }
    let ((), operand, (), ty) = (p.expect("=")?, p.operand()?, p.expect(":")?, p.ty()?);
    op.add_operands(&[p.resolve(operand, ty)?]);
    p.attr_dict(op)
}

pub fn print_debug_variable(p: &mut OpPrinter<'_>, m: &Module, op: Op) {
    let is_written = |&attr: &_| opaque_body(m, attr, "di_expression") != Some(b"");
    for attr in
        m.attr(op, "varInfo").into_iter().chain(m.attr(op, "locationExpr").filter(is_written))
    {
        p.text(" ");
        p.attr(attr);
    }
    p.text(" = ");
    p.value(m.operand(op, 0));
    p.text(" : ");
    p.value_types(m.operands(op));
    p.attr_dict(op, &["varInfo", "locationExpr"]);
}

/// `llvm.intr.ubsantrap <{failureKind = 1 : i8}> {..}`
pub fn parse_ubsan_trap(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    ["<", "{", "failureKind", "="].into_iter().try_for_each(|token| p.expect(token))?;
    op.set(p.context(), "failureKind", p.attr()?);
    p.expect("}")?;
    p.expect(">")?;
    p.attr_dict(op)
}

pub fn print_ubsan_trap(p: &mut OpPrinter<'_>, m: &Module, op: Op) {
    p.text(" <{failureKind = ");
    p.list(m.attr(op, "failureKind"), |p, kind| p.attr(kind));
    p.text("}>");
    p.attr_dict(op, &["failureKind"]);
}
