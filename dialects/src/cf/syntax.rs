//! The custom syntax of `cf.switch`.

use pebble_ir::text::{OpDraft, OpParser, OpPrinter, Parsed};
use pebble_ir::{Module, Op, OpKind, Type};

use super::Switch;

pub(super) fn parse_switch(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let (context, flag) = (p.context(), p.operand()?);
    p.expect(":")?;
    let ty = p.ty()?;
    let Some(width) = context.scalar_width(ty).filter(|_| context.float_format(ty).is_none())
    else {
        return Err(p.error_at(p.op_position(), "the flag of a switch must be an integer"));
    };
    op.add_operands(&[p.resolve(flag, ty)?]);
    [",", "[", "default", ":"].into_iter().try_for_each(|token| p.expect(token))?;
    let (default, default_operands) = p.successor_and_operands()?;
    op.add_successor(default);
    op.add_operands(&default_operands);
    let (mut values, mut operands, mut sizes) = (Vec::new(), Vec::new(), Vec::new());
    while p.eat(",") {
        if !p.at_integer() {
            return Err(p.error_at(p.here(), "expected the value of a case"));
        }
        // As in MLIR, any 64-bit number is accepted, and truncated to the width of the flag.
        let value = p.wide_integer(width.max(64))?.resize_signed(width);
        values.push(context.wide_int_attr(ty, value));
        p.expect(":")?;
        let (dest, passed) = p.successor_and_operands()?;
        op.add_successor(dest);
        sizes.push(passed.len() as i64);
        operands.extend(passed);
    }
    p.expect("]")?;
    op.add_operands(&operands);
    op.set(context, "case_operand_segments", context.dense_array_attr(Type::I32, &sizes));
    op.set(context, "case_values", super::ops::case_values(context, ty, &values));
    p.attr_dict(op)
}

pub(super) fn print_switch(p: &mut OpPrinter<'_>, module: &Module, op: Op) {
    let op = Switch::assume(op);
    // MLIR's parser rejects `%0#1` after `default`, and cases that do not fit an `i64`.
    if op.default_operands(module).iter().any(|&operand| p.has_result_number(operand))
        || op.cases(module).any(|(value, _)| value.to_i64().is_none())
    {
        return p.use_generic_form();
    }
    p.text(" ");
    p.value(op.flag(module));
    p.text(" : ");
    p.ty(module.type_of(op.flag(module)));
    p.text(", [");
    p.newline();
    p.text("  default: ");
    p.successor_and_operands(op.default_dest(module), op.default_operands(module));
    for (value, (dest, operands)) in op.cases(module) {
        p.text(",");
        p.newline();
        p.text("  ");
        // MLIR prints every case as unsigned, but cannot parse values of 2^63 or more.
        match value.to_u64().filter(|&unsigned| i64::try_from(unsigned).is_ok()) {
            Some(unsigned) => p.display(unsigned),
            None => p.display(value),
        }
        p.text(": ");
        p.successor_and_operands(dest, operands);
    }
    if !op.case_dests(module).is_empty() {
        p.newline();
    }
    p.text("]");
    p.attr_dict(op.op(), &["case_operand_segments", "case_values"]);
}
