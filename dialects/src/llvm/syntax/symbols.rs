//! The syntax of functions, globals and aliases.

use pebble_ir::text::{OpDraft, OpParser, OpPrinter, Parsed, RegionStyle};
use pebble_ir::{Attr, AttrKind, Module, Op, OpKind, Type};

use super::{Keyword, parse_keywords, print_keywords};
use crate::llvm::attributes::{opaque_attr, opaque_field};
use crate::llvm::types::{self, FUNCTION, LABEL, METADATA, VOID};
use crate::llvm::{
    Alias, CallingConvention, Func, FuncType, Global, Linkage, UnnamedAddr, Visibility,
};

const LINKAGE: Keyword = ("linkage", Linkage::DEFINITION);
const VISIBILITY: Keyword = ("visibility_", Visibility::DEFINITION);
const UNNAMED_ADDR: Keyword = ("unnamed_addr", UnnamedAddr::DEFINITION);
const FUNC_KEYWORDS: &[Keyword] =
    &[LINKAGE, VISIBILITY, UNNAMED_ADDR, ("CConv", CallingConvention::DEFINITION)];

/// `llvm.func internal fastcc @f(%a: i32, ...) -> i32 vscale_range(1, 2) comdat(@c::@s) attributes {..} {..}`
pub fn parse_func(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let cx = p.context();
    parse_keywords(p, op, FUNC_KEYWORDS);
    let start = p.here();
    op.set(cx, "sym_name", p.symbol()?);
    let signature = p.signature()?;
    let (inputs, results) = (&signature.inputs[..], &signature.results[..]);
    if results.len() > 1 {
        return Err(p.error_at(start, "an 'llvm.func' has at most one result: return a struct"));
    }
    let is_barred =
        |ty, barred: &[_]| !types::is_compatible(cx, ty) || types::is_any(cx, ty, barred);
    let barred = (inputs.iter().find(|&&ty| is_barred(ty, &[&VOID, &FUNCTION])))
        .or(results.iter().find(|&&ty| is_barred(ty, &[&FUNCTION, &METADATA, &LABEL])));
    if let Some(&ty) = barred {
        return Err(p.error_at(
            start,
            format!("an 'llvm.func' cannot take or return '{}'", cx.show_type(ty)),
        ));
    }
    let ty = FuncType { inputs, result: results.first().copied(), variadic: signature.variadic };
    op.set(cx, "function_type", ty.intern(cx));
    op.set(cx, "arg_attrs", signature.arg_attrs);
    op.set(cx, "res_attrs", signature.res_attrs);
    if p.eat("vscale_range") {
        p.expect("(")?;
        let (least, (), most) = (p.integer()?, p.expect(",")?, p.integer()?);
        p.expect(")")?;
        let text = format!("vscale_range<minRange = {least} : i32, maxRange = {most} : i32>");
        op.set(cx, "vscale_range", opaque_attr(cx, &text));
    }
    parse_comdat(p, op)?;
    p.attr_dict_with_keyword(op)?;
    op.add_region(p.function_body(&signature)?);
    Ok(())
}

pub fn print_func(p: &mut OpPrinter<'_>, m: &Module, op: Op) {
    let func = Func::assume(op);
    let FuncType { inputs, result, variadic } = func.function_type(m);
    print_keywords(p, m, op, FUNC_KEYWORDS);
    p.text(" ");
    p.symbol(func.sym_name(m));
    p.signature(op, inputs, result.as_slice(), variadic);
    if let Some(range) = func.vscale_range(m) {
        let bound = |key| {
            opaque_field(m, range, "vscale_range", key)
                .and_then(|bound| bound.parse::<i64>().ok())
                .unwrap_or(0)
        };
        p.display(format_args!(" vscale_range({}, {})", bound("minRange"), bound("maxRange")));
    }
    print_comdat(p, func.comdat(m));
    p.attr_dict_with_keyword(
        op,
        &[
            "sym_name",
            "function_type",
            "arg_attrs",
            "res_attrs",
            "linkage",
            "visibility_",
            "unnamed_addr",
            "CConv",
            "vscale_range",
            "comdat",
        ],
    );
    print_body(p, m, op);
}

/// `llvm.mlir.global private thread_local constant @g(1 : i32) comdat(@c::@s) {..} : i32 {..}`
pub fn parse_global(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let cx = p.context();
    parse_linking(p, op);
    op.set(cx, "constant", p.eat("constant"));
    op.set(cx, "sym_name", p.symbol()?);
    p.expect("(")?;
    let value = if p.at(")") { None } else { Some(p.attr()?) };
    p.expect(")")?;
    op.set(cx, "value", value);
    parse_comdat(p, op)?;
    p.attr_dict(op)?;
    let types = if p.eat(":") { p.types()? } else { Vec::new() };
    let ty = match (&types[..], value.and_then(|value| cx.as_string(value))) {
        (&[ty], _) => ty,
        ([], Some(text)) => types::array_type(cx, cx.bytes(text).len() as u64, Type::I8),
        _ => {
            return Err(p.error_at(
                p.op_position(),
                "a global needs exactly one type, unless it is a string",
            ));
        }
    };
    op.set(cx, "global_type", ty);
    op.add_region(if p.at("{") { p.region(&[])? } else { p.empty_region() });
    Ok(())
}

pub fn print_global(p: &mut OpPrinter<'_>, m: &Module, op: Op) {
    let global = Global::assume(op);
    print_linking(p, m, op, global.linkage(m));
    p.text(if global.is_constant(m) { " constant " } else { " " });
    p.symbol(global.sym_name(m));
    p.text("(");
    p.list(global.value(m), |p, value| p.attr(value));
    p.text(")");
    print_comdat(p, global.comdat(m));
    p.attr_dict_with_defaults(
        op,
        &[
            "sym_name",
            "global_type",
            "value",
            "constant",
            "linkage",
            "visibility_",
            "unnamed_addr",
            "thread_local_",
            "comdat",
        ],
    );
    if !global.value(m).is_some_and(|value| matches!(m.attr_kind(value), AttrKind::String(..))) {
        p.text(" : ");
        p.ty(global.global_type(m));
        print_body(p, m, op);
    }
}

/// `llvm.mlir.alias private thread_local @a {..} : i32 {..}`
pub fn parse_alias(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    parse_linking(p, op);
    op.set(p.context(), "sym_name", p.symbol()?);
    p.attr_dict(op)?;
    p.expect(":")?;
    op.set(p.context(), "alias_type", p.ty()?);
    op.add_region(p.region(&[])?);
    Ok(())
}

pub fn print_alias(p: &mut OpPrinter<'_>, m: &Module, op: Op) {
    let alias = Alias::assume(op);
    print_linking(p, m, op, alias.linkage(m));
    p.text(" ");
    p.symbol(alias.sym_name(m));
    p.attr_dict(
        op,
        &["sym_name", "alias_type", "linkage", "visibility_", "unnamed_addr", "thread_local_"],
    );
    p.text(" : ");
    p.ty(alias.alias_type(m));
    print_body(p, m, op);
}

/// Parses the keywords that start a global or an alias.
fn parse_linking(p: &mut OpParser<'_>, op: &mut OpDraft) {
    parse_keywords(p, op, &[LINKAGE, VISIBILITY]);
    op.set(p.context(), "thread_local_", p.eat("thread_local"));
    parse_keywords(p, op, &[UNNAMED_ADDR]);
}

fn print_linking(p: &mut OpPrinter<'_>, m: &Module, op: Op, linkage: Linkage) {
    p.text(" ");
    p.enum_value(Linkage::DEFINITION, linkage.bits());
    print_keywords(p, m, op, &[VISIBILITY]);
    p.text(if m.attr(op, "thread_local_").is_some() { " thread_local" } else { "" });
    print_keywords(p, m, op, &[UNNAMED_ADDR]);
}

fn parse_comdat(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    if p.eat("comdat") {
        p.expect("(")?;
        op.set(p.context(), "comdat", p.attr()?);
        p.expect(")")?;
    }
    Ok(())
}

fn print_comdat(p: &mut OpPrinter<'_>, comdat: Option<Attr>) {
    if let Some(comdat) = comdat {
        p.text(" comdat(");
        p.attr(comdat);
        p.text(")");
    }
}

fn print_body(p: &mut OpPrinter<'_>, m: &Module, op: Op) {
    let body = m.region(op, 0);
    if m.first_block(body).is_some() {
        p.text(" ");
        p.region(body, RegionStyle::WITHOUT_ARGUMENTS);
    }
}
