//! The syntax of types. A type that is nested in an LLVM type omits its `!llvm.` prefix.

use pebble_ir::definition::TypeDef;
use pebble_ir::text::{Parsed, Parser, Printer};
use pebble_ir::{Param, Type};

use crate::llvm::types::{self, FUNCTION, LABEL, METADATA, TARGET, TOKEN, VOID};
use crate::llvm::{FuncType, StructBody, StructType};

const NOT_MEMBERS: &[&TypeDef] = &[&VOID, &LABEL, &METADATA, &FUNCTION, &TOKEN];

/// Parses a nested type, and rejects the `barred` ones. `what` names its role in the error message.
fn nested(p: &mut Parser<'_>, what: &str, barred: &[&'static TypeDef]) -> Parsed<Type> {
    let (start, ty) = (p.here(), p.dialect_type("llvm")?);
    if types::is_any(p.context(), ty, barred) {
        return Err(p.error_at(start, format!("'{}' cannot be {what}", p.context().show_type(ty))));
    }
    Ok(ty)
}

fn natural(p: &mut Parser<'_>, what: &str, most: i64) -> Parsed<i64> {
    let (start, value) = (p.here(), p.integer()?);
    if !(0..=most).contains(&value) {
        return Err(p.error_at(start, format!("{what} must be from 0 to {most}")));
    }
    Ok(value)
}

pub fn parse_pointer(p: &mut Parser<'_>) -> Parsed<Type> {
    if !p.eat("<") {
        return Ok(types::ptr_type(p.context()));
    }
    if !p.at_integer() {
        return Err(p.error(
            "expected an address space: pointers have no element type, so write '!llvm.ptr'",
        ));
    }
    let space = natural(p, "an address space", u32::MAX.into())?;
    p.expect(">")?;
    Ok(types::ptr_type_in(p.context(), space as u32))
}

pub fn print_pointer(p: &mut Printer<'_>, ty: Type) {
    if let Some(space @ 1..) = types::address_space(p.context(), ty) {
        p.display(format_args!("<{space}>"));
    }
}

pub fn parse_array(p: &mut Parser<'_>) -> Parsed<Type> {
    p.expect("<")?;
    let length = p.dimension()?;
    let element = nested(p, "an array's element", NOT_MEMBERS)?;
    p.expect(">")?;
    Ok(types::array_type(p.context(), length, element))
}

pub fn print_array(p: &mut Printer<'_>, ty: Type) {
    let Some((length, element)) = types::as_array(p.context(), ty) else { return };
    p.display(format_args!("<{length} x "));
    p.dialect_type("llvm", element);
    p.text(">");
}

pub fn parse_struct(p: &mut Parser<'_>) -> Parsed<Type> {
    p.expect("<")?;
    let name = if p.at("\"") { Some(p.string()?) } else { None };
    let fields;
    let body = if name.is_some() && !p.eat(",") {
        StructBody::Recursive
    } else if name.is_some() && p.eat("opaque") {
        StructBody::Opaque
    } else if p.at("opaque") {
        return Err(p.error("only a struct with a name can be opaque"));
    } else {
        let packed = p.eat("packed");
        fields = p.list("(", ")", |p| nested(p, "a struct's field", NOT_MEMBERS))?;
        StructBody::Fields { fields: &fields, packed }
    };
    p.expect(">")?;
    Ok(StructType { name, body }.intern(p.context()))
}

pub fn print_struct(p: &mut Printer<'_>, ty: Type) {
    let Some(StructType { name, body }) = StructType::of(p.context(), ty) else { return };
    p.text("<");
    if let Some(name) = name {
        p.string(name);
        p.text(if body == StructBody::Recursive { "" } else { ", " });
    }
    match body {
        StructBody::Fields { fields, packed } => {
            p.text(if packed { "packed (" } else { "(" });
            p.list(fields, |p, &field| p.dialect_type("llvm", field));
            p.text(")");
        }
        StructBody::Opaque => p.text("opaque"),
        StructBody::Recursive => {}
    }
    p.text(">");
}

pub fn parse_function(p: &mut Parser<'_>) -> Parsed<Type> {
    p.expect("<")?;
    let result = nested(p, "a function's result", &[&FUNCTION, &METADATA, &LABEL])?;
    let (mut inputs, mut variadic) = (Vec::new(), false);
    p.list("(", ")", |p| {
        if variadic {
            return Err(p.error("'...' must be the last parameter"));
        }
        variadic = p.eat("...");
        if !variadic {
            inputs.push(nested(p, "a function's parameter", &[&VOID, &FUNCTION])?);
        }
        Ok(())
    })?;
    p.expect(">")?;
    Ok(FuncType { inputs: &inputs, result: Some(result), variadic }.intern(p.context()))
}

pub fn print_function(p: &mut Printer<'_>, ty: Type) {
    let Some(FuncType { inputs, result, variadic }) = FuncType::of(p.context(), ty) else { return };
    p.text("<");
    match result {
        Some(result) => p.dialect_type("llvm", result),
        None => p.text("void"),
    }
    p.text(" (");
    p.list(inputs, |p, &input| p.dialect_type("llvm", input));
    if variadic {
        p.text(if inputs.is_empty() { "..." } else { ", ..." });
    }
    p.text(")>");
}

pub fn parse_target(p: &mut Parser<'_>) -> Parsed<Type> {
    p.expect("<")?;
    let cx = p.context();
    let mut params = vec![Param::Attr(cx.string_attr(cx.bytes(p.string()?)))];
    while p.eat(",") {
        params.push(match params.last() {
            Some(Param::Attr(_) | Param::Type(_)) if !p.at_integer() => Param::Type(p.ty()?),
            _ => Param::Int(natural(p, "a parameter", u32::MAX.into())?),
        });
    }
    p.expect(">")?;
    Ok(cx.dialect_type(&TARGET, &params))
}

pub fn print_target(p: &mut Printer<'_>, ty: Type) {
    let params = p.context().type_params(ty, &TARGET).unwrap_or_default();
    p.text("<");
    p.list(params, |p, param| match *param {
        Param::Attr(name) => p.attr(name),
        Param::Type(ty) => p.ty(ty),
        Param::Int(value) => p.integer(value),
    });
    p.text(">");
}
