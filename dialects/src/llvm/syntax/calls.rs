//! The syntax of calls, assumptions and their operand bundles.

use pebble_ir::text::{OpDraft, OpParser, OpPrinter, Operand, Parsed};
use pebble_ir::{Module, Op, OpKind, Type, Value};
use smallvec::SmallVec;

use super::{Keyword, parse_keywords, print_keywords};
use crate::llvm::types::{self, VOID};
use crate::llvm::{Assume, Bundles, Call, CallIntrinsic, CallingConvention, TailCallKind};

const KEYWORDS: &[Keyword] =
    &[("CConv", CallingConvention::DEFINITION), ("TailCallKind", TailCallKind::DEFINITION)];

/// `llvm.call fastcc tail @f(%a) vararg(!llvm.func<..>) ["tag"(%b : i1)] {..} : (i32) ->
/// i32`. An indirect call has `%pointer` in place of `@f`, and the pointer's type before the
/// signature.
pub fn parse_call(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let cx = p.context();
    parse_keywords(p, op, KEYWORDS);
    let pointer = if p.at("%") { Some(p.operand()?) } else { None };
    if pointer.is_none() {
        op.set(cx, "callee", p.symbol()?);
    }
    p.expect("(")?;
    let arguments = p.operands()?;
    p.expect(")")?;
    if p.eat("vararg") {
        p.expect("(")?;
        op.set(cx, "var_callee_type", p.ty()?);
        p.expect(")")?;
    }
    let bundle_operands = parse_bundles(p, op)?;
    p.attr_dict(op)?;
    p.expect(":")?;
    let mut operands = SmallVec::<[Value; 8]>::new();
    if let Some(pointer) = pointer {
        let (start, ty) = (p.here(), p.ty()?);
        if !p.eat(",") {
            return Err(
                p.error_at(start, "an indirect call needs its pointer's type, then its signature")
            );
        }
        operands.push(p.resolve(pointer, ty)?);
    }
    parse_signature(p, op, operands, &arguments)?;
    op.add_operands(&bundle_operands);
    Ok(())
}

/// Parses the signature of a call. Adds `operands` followed by `arguments` as one operand group.
fn parse_signature(
    p: &mut OpParser<'_>,
    op: &mut OpDraft,
    mut operands: SmallVec<[Value; 8]>,
    arguments: &[Operand],
) -> Parsed<()> {
    let (cx, start, signature) = (p.context(), p.here(), p.signature()?);
    if signature.variadic || !signature.arguments.is_empty() {
        return Err(p.error_at(start, "expected the types of the call's arguments"));
    }
    if signature.results.len() > 1 || signature.results.iter().any(|&ty| types::is(cx, ty, &VOID)) {
        return Err(p.error_at(start, "a call gives one value, or '()' for none"));
    }
    operands.extend(p.resolve_all(arguments, &signature.inputs)?);
    op.add_operands(&operands);
    op.add_results(&signature.results);
    for (property, attrs) in
        [("arg_attrs", signature.arg_attrs), ("res_attrs", signature.res_attrs)]
    {
        if attrs.is_some() {
            op.set(cx, property, attrs);
        }
    }
    Ok(())
}

pub fn print_call(p: &mut OpPrinter<'_>, m: &Module, op: Op) {
    let call = Call::assume(op);
    let arguments = call.arguments(m);
    print_keywords(p, m, op, KEYWORDS);
    p.text(" ");
    match call.callee(m) {
        Some(callee) => p.symbol(callee),
        None => p.value(m.operand(op, 0)),
    }
    p.text("(");
    p.values(arguments);
    p.text(")");
    if let Some(ty) = call.var_callee_type(m) {
        p.text(" vararg(");
        p.ty(ty.intern(m));
        p.text(")");
    }
    print_bundles(p, call.bundles(m));
    p.attr_dict(
        op,
        &[
            "callee",
            "CConv",
            "TailCallKind",
            "var_callee_type",
            "op_bundle_sizes",
            "op_bundle_tags",
            "arg_attrs",
            "res_attrs",
        ],
    );
    p.text(" : ");
    if call.callee(m).is_none() {
        p.ty(m.type_of(m.operand(op, 0)));
        p.text(", ");
    }
    print_signature(p, m, op, arguments);
}

fn print_signature(p: &mut OpPrinter<'_>, m: &Module, op: Op, arguments: &[Value]) {
    let inputs: SmallVec<[Type; 8]> = arguments.iter().map(|&value| m.type_of(value)).collect();
    p.call_signature(op, &inputs, m.result_types(op).next().as_slice());
}

/// `llvm.call_intrinsic "llvm.name"(%a) ["tag"(%b : i1)] {..} : (i32) -> i32`
pub fn parse_intrinsic(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    op.set(p.context(), "intrin", p.context().string_attr(p.context().bytes(p.string()?)));
    let arguments = p.list("(", ")", |p| p.operand())?;
    let bundle_operands = parse_bundles(p, op)?;
    p.attr_dict(op)?;
    p.expect(":")?;
    parse_signature(p, op, SmallVec::new(), &arguments)?;
    op.add_operands(&bundle_operands);
    Ok(())
}

pub fn print_intrinsic(p: &mut OpPrinter<'_>, m: &Module, op: Op) {
    let call = CallIntrinsic::assume(op);
    p.text(" ");
    p.string(call.intrinsic(m));
    p.text("(");
    p.values(call.arguments(m));
    p.text(")");
    print_bundles(p, call.bundles(m));
    p.attr_dict(op, &["intrin", "op_bundle_sizes", "op_bundle_tags", "arg_attrs", "res_attrs"]);
    p.text(" : ");
    print_signature(p, m, op, call.arguments(m));
}

/// `llvm.intr.assume %condition ["tag"(%a : i32)] : i1 {..}`
pub fn parse_assume(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let condition = p.operand()?;
    let bundle_operands = parse_bundles(p, op)?;
    p.expect(":")?;
    let ty = p.ty()?;
    op.add_operands(&[p.resolve(condition, ty)?]);
    op.add_operands(&bundle_operands);
    p.attr_dict(op)
}

pub fn print_assume(p: &mut OpPrinter<'_>, m: &Module, op: Op) {
    p.text(" ");
    p.value(m.operand(op, 0));
    print_bundles(p, Assume::assume(op).bundles(m));
    p.text(" : i1");
    p.attr_dict(op, &["op_bundle_sizes", "op_bundle_tags"]);
}

/// Parses any operand bundles, sets their sizes and tags on `op`, and returns their operands.
fn parse_bundles(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<Vec<Value>> {
    let (cx, mut all) = (p.context(), Vec::new());
    if !p.at("[") {
        return Ok(all);
    }
    let bundles = p.list("[", "]", |p| {
        let tag = cx.string_attr(cx.bytes(p.string()?));
        p.expect("(")?;
        let operands = p.operands()?;
        if !operands.is_empty() {
            p.expect(":")?;
            let types = p.types()?;
            all.extend(p.resolve_all(&operands, &types)?);
        }
        p.expect(")")?;
        Ok((tag, operands.len() as i64))
    })?;
    let (tags, sizes): (Vec<_>, Vec<_>) = bundles.into_iter().unzip();
    if !tags.is_empty() {
        op.set(cx, "op_bundle_tags", cx.array_attr(&tags));
        op.set(cx, "op_bundle_sizes", cx.dense_array_attr(Type::I32, &sizes));
    }
    Ok(all)
}

fn print_bundles(p: &mut OpPrinter<'_>, bundles: Bundles<'_>) {
    if bundles.is_empty() {
        return;
    }
    p.text(" [");
    p.list(bundles.iter(), |p, (tag, operands)| {
        p.attr(tag);
        p.text("(");
        if !operands.is_empty() {
            p.values(operands);
            p.text(" : ");
            p.value_types(operands);
        }
        p.text(")");
    });
    p.text("]");
}
