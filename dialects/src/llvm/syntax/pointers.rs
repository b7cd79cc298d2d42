//! The syntax of the operations whose result can be marked
//! `dereferenceable<bytes = 4, mayBeNull = true>`.

use pebble_ir::text::{OpDraft, OpParser, OpPrinter, Operand, Parsed};
use pebble_ir::{Attr, Module, Op, OpKind};

use crate::llvm::attributes::{opaque_attr, opaque_field};
use crate::llvm::{AtomicOrdering, IntToPtr, Load};

/// `llvm.load volatile %p atomic syncscope("s") acquire invariant invariant_group dereferenceable<..> {..} : !llvm.ptr -> i32`
pub fn parse_load(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let cx = p.context();
    op.set(cx, "volatile_", p.eat("volatile"));
    let address = p.operand()?;
    if p.eat("atomic") {
        if p.eat("syncscope") {
            p.expect("(")?;
            op.set(cx, "syncscope", p.string()?);
            p.expect(")")?;
        }
        op.set(
            cx,
            "ordering",
            AtomicOrdering::from_bits(p.enum_value(AtomicOrdering::DEFINITION)?),
        );
    }
    op.set(cx, "invariant", p.eat("invariant"));
    op.set(cx, "invariantGroup", p.eat("invariant_group"));
    parse_rest(p, op, address, "->")
}

pub fn print_load(p: &mut OpPrinter<'_>, m: &Module, op: Op) {
    let load = Load::assume(op);
    p.text(if load.is_volatile(m) { " volatile " } else { " " });
    p.value(load.address(m));
    if load.ordering(m) != AtomicOrdering::NotAtomic {
        p.text(" atomic ");
        if let Some(scope) = load.syncscope(m) {
            p.text("syncscope(");
            p.string(scope);
            p.text(") ");
        }
        p.enum_value(AtomicOrdering::DEFINITION, load.ordering(m).bits());
    }
    p.text(if load.invariant(m) { " invariant" } else { "" });
    p.text(if load.invariant_group(m) { " invariant_group" } else { "" });
    print_dereferenceable(p, m, load.dereferenceable(m));
    p.attr_dict(
        op,
        &["volatile_", "syncscope", "ordering", "invariant", "invariantGroup", "dereferenceable"],
    );
    print_types(p, m, op, " -> ");
}

/// `llvm.inttoptr %address dereferenceable<..> {..} : i64 to !llvm.ptr`
pub fn parse_int_to_ptr(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let input = p.operand()?;
    parse_rest(p, op, input, "to")
}

pub fn print_int_to_ptr(p: &mut OpPrinter<'_>, m: &Module, op: Op) {
    p.text(" ");
    p.value(m.operand(op, 0));
    print_dereferenceable(p, m, IntToPtr::assume(op).dereferenceable(m));
    p.attr_dict(op, &["dereferenceable"]);
    print_types(p, m, op, " to ");
}

/// Reads `dereferenceable<..> {..} : type`, then `arrow` and the result's type.
fn parse_rest(p: &mut OpParser<'_>, op: &mut OpDraft, operand: Operand, arrow: &str) -> Parsed<()> {
    if p.eat("dereferenceable") {
        let (start, mut bytes, mut may_be_null) = (p.here(), None, false);
        p.list("<", ">", |p| {
            match (p.keyword()?, p.expect("=")?) {
                ("bytes", ()) => bytes = u64::try_from(p.integer()?).ok(),
                ("mayBeNull", ()) => may_be_null = p.attr()? == Attr::TRUE,
                _ => return Err(p.error_at(start, "expected only 'bytes' and 'mayBeNull'")),
            }
            Ok(())
        })?;
        let bytes = bytes.ok_or_else(|| p.error_at(start, "expected a number of 'bytes'"))?;
        op.set(
            p.context(),
            "dereferenceable",
            opaque_attr(p.context(), &dereferenceable(bytes, may_be_null)),
        );
    }
    p.attr_dict(op)?;
    p.expect(":")?;
    let ty = p.ty()?;
    op.add_operands(&[p.resolve(operand, ty)?]);
    p.expect(arrow)?;
    op.add_results(&[p.ty()?]);
    Ok(())
}

fn dereferenceable(bytes: u64, may_be_null: bool) -> String {
    format!(
        "dereferenceable<bytes = {bytes}{}>",
        if may_be_null { ", mayBeNull = true" } else { "" }
    )
}

fn print_dereferenceable(p: &mut OpPrinter<'_>, m: &Module, attr: Option<Attr>) {
    let Some(attr) = attr else { return };
    let field = |key| opaque_field(m, attr, "dereferenceable", key);
    let bytes = field("bytes").and_then(|bytes| bytes.parse().ok()).unwrap_or(0);
    p.text(" ");
    p.text(&dereferenceable(bytes, field("mayBeNull") == Some("true")));
}

fn print_types(p: &mut OpPrinter<'_>, m: &Module, op: Op, arrow: &str) {
    p.text(" : ");
    p.ty(m.type_of(m.operand(op, 0)));
    p.text(arrow);
    p.ty(m.type_of(m.result(op, 0)));
}
