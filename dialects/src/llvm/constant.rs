//! Constants: literals, poison, `undef`, zero and addresses.

use pebble_ir::definition::{AnyAttr, Effects, SymbolAttr};
use pebble_ir::{
    Attr, AttrKind, Builder, Context, Diagnostic, Dimension, Int, Module, Op, SymbolTables, Type,
    TypeKind, Value, define_op,
};

use super::type_rules::{ANY, PTR};
use super::types::{self, StructType, as_array, as_vector};
use super::{Alias, Filler, Func, Global, alias};

define_op! {
    /// A literal: an integer, a float, a string, dense elements, or an array of a struct's fields.
    ///
    /// The result type may differ from the attribute's type: `llvm.mlir.constant(1 : index) : i32`.
    pub struct Constant = "llvm.mlir.constant" {
        results { result: one(ANY) }
        attributes { value("value"): AnyAttr }
        .effects(Effects::None)
        .format("`(` $value `)` attr-dict `:` type($result)")
        .constant(|m, op| Constant(op).value(m))
        .verify(|m, op| {
            let checked = check_literal(m, Constant(op).value(m), m.type_of(m.result(op, 0)));
            checked.map_err(|problem| m.op_error(op, problem))
        })
        .meaning(|m| m.set_result(m.constant(m.op_as::<Constant>().value(m), &m.result_shape())))
        .modelled(&["value"])
    }
}

define_op! {
    /// A poison value.
    pub struct Poison = "llvm.mlir.poison" {
        results { result: one(ANY) }
        .effects(Effects::None)
        .format("attr-dict `:` type($result)")
        .constant(|m, _| Filler::Poison.intern(m))
        .meaning(|m| m.set_result(m.poison(&m.result_shape())))
    }
}

define_op! {
    /// LLVM's `undef`: bits that may differ at each use.
    pub struct Undef = "llvm.mlir.undef" {
        results { result: one(ANY) }
        .effects(Effects::None)
        .format("attr-dict `:` type($result)")
        .constant(|m, _| Filler::Undef.intern(m))
        .meaning(|m| m.set_result(m.undef(&m.result_shape())))
    }
}

define_op! {
    /// The value whose bits are all zero; for a pointer, null.
    pub struct Zero = "llvm.mlir.zero" {
        results { result: one(ANY) }
        .effects(Effects::None)
        .format("attr-dict `:` type($result)")
        .constant(|m, op| zero_attr(m, m.type_of(m.result(op, 0))))
        .verify(|m, op| match types::is_restricted_target(m, m.type_of(m.result(op, 0))) {
            true => Err(m.op_error(op, "has a target extension type that has no zero")),
            false => Ok(()),
        })
        .meaning(|m| m.set_result(m.zero(&m.result_shape())))
    }
}

fn zero_attr(cx: &Context, ty: Type) -> Attr {
    match cx.type_kind(cx.element_type(ty)) {
        TypeKind::Integer(..) => cx.int_attr(ty, 0),
        TypeKind::Float(_) => cx.float_attr(ty, 0),
        _ => Filler::Zero.intern(cx),
    }
}

define_op! {
    /// The address of a global, a function or an alias.
    pub struct AddressOf = "llvm.mlir.addressof" {
        results { result: one(PTR) }
        attributes { global_name("global_name"): SymbolAttr }
        .effects(Effects::None)
        .format("$global_name attr-dict `:` type($result)")
        .constant(|m, op| m.symbol_attr(AddressOf(op).global_name(m)))
        .verify_symbols(verify_address)
        .modelled(&["global_name"])
        .meaning(|m| m.set_result(alias::address_of(m, m.op_as::<AddressOf>().global_name(m))))
    }
}

fn verify_address(m: &Module, op: Op, tables: &SymbolTables) -> Result<(), Diagnostic> {
    let name = AddressOf(op).global_name(m);
    let is_addressable =
        |&target: &Op| m.is::<Global>(target) || m.is::<Func>(target) || is_alias(m, target);
    let Some(target) = tables.lookup(m, op, name).filter(is_addressable) else {
        let name = m.text(name);
        return Err(
            m.op_error(op, format!("names '@{name}', which is not an LLVM global or function"))
        );
    };
    let space = types::address_space(m, m.type_of(m.result(op, 0)));
    let of_alias = || types::address_space(m, m.type_of(m.cast::<Alias>(target)?.returned(m)?));
    let own = m.cast::<Global>(target).map(|global| global.addr_space(m)).or_else(of_alias);
    if own.is_some() && own != space {
        return Err(m.op_error(op, "needs a result in the address space of its global"));
    }
    Ok(())
}

/// Whether `op` is an alias, or an `llvm.mlir.ifunc`, which has no definition here.
pub(super) fn is_alias(m: &Module, op: Op) -> bool {
    m.is::<Alias>(op) || m.name_of(op) == "llvm.mlir.ifunc"
}

/// Builds the constant operation for the result of a fold.
pub(super) fn materialize(b: &mut Builder<'_>, value: Attr, ty: Type) -> Option<Value> {
    let state = match (Filler::of(b, value), b.attr_kind(value)) {
        (Some(Filler::Zero), _) => Zero::new(),
        (Some(Filler::Undef), _) => Undef::new(),
        (Some(Filler::Poison), _) => Poison::new(),
        (_, AttrKind::SymbolRef(..)) if types::is_ptr(b, ty) => AddressOf::new(b.as_symbol(value)?),
        (_, AttrKind::Integer(of, _) | AttrKind::Float(of, _) | AttrKind::Dense(of, _))
            if *of == ty && types::is_compatible(b, ty) =>
        {
            Constant::new(value)
        }
        _ => return None,
    };
    Some(b.value(state.result(ty)))
}

/// Returns the integer attribute `attr` extended or truncated to `width` bits, as
/// `llvm.mlir.constant` interprets it.
pub fn literal_int(cx: &Context, attr: Attr, width: u32) -> Option<Int> {
    let AttrKind::Integer(ty, value) = cx.attr_kind(attr) else { return None };
    let is_unsigned = matches!(
        cx.type_kind(*ty),
        TypeKind::Integer(1, _) | TypeKind::Integer(_, pebble_ir::Signedness::Unsigned)
    );
    Some(if is_unsigned { value.resize_unsigned(width) } else { value.resize_signed(width) })
}

/// Checks that `value` can be a constant of type `ty`.
fn check_literal(cx: &Context, value: Attr, ty: Type) -> Result<(), String> {
    match (cx.attr_kind(value), cx.type_kind(ty)) {
        (AttrKind::Integer(..), TypeKind::Integer(..)) => return Ok(()),
        (AttrKind::String(bytes, _), _) => return check_string(cx, cx.bytes(*bytes), ty),
        _ => {}
    }
    if let Some(parts) = StructType::of(cx, ty) {
        return check_fields(cx, value, parts.fields());
    }
    if types::is(cx, ty, &types::TARGET) {
        return Err("cannot have a target extension type".into());
    }
    match cx.attr_kind(value) {
        AttrKind::Integer(..) => Err("needs an integer type for an integer".into()),
        AttrKind::Float(of, _) => check_float(cx, *of, ty),
        AttrKind::Dense(of, elements) => check_elements(cx, *of, elements.len() == 1, ty),
        AttrKind::Array(elements) => check_structs(cx, elements, ty),
        AttrKind::Sparse(of, ..) | AttrKind::Resource(of, _) => check_elements(cx, *of, false, ty),
        _ => Err("takes only an integer, a float, a string, dense elements or an array".into()),
    }
}

pub(super) fn check_string(cx: &Context, bytes: &[u8], ty: Type) -> Result<(), String> {
    if as_array(cx, ty) == Some((bytes.len() as u64, Type::I8)) {
        return Ok(());
    }
    Err(format!("needs the type '!llvm.array<{} x i8>' for its string", bytes.len()))
}

fn check_fields(cx: &Context, value: Attr, fields: &[Type]) -> Result<(), String> {
    let Some(values) = cx.as_array(value).filter(|values| values.len() == fields.len()) else {
        return Err(format!("needs an array of {} values for its struct type", fields.len()));
    };
    for (index, (&value, &field)) in values.iter().zip(fields).enumerate() {
        if cx.scalar_width(field).is_none() {
            return Err("takes only a struct of integers and floats".into());
        }
        if !matches!(cx.attr_kind(value), AttrKind::Integer(ty, _) | AttrKind::Float(ty, _) if *ty == field)
        {
            return Err(format!(
                "needs a number of type '{}' for field {index}",
                cx.show_type(field)
            ));
        }
    }
    Ok(())
}

/// Checks a float of type `of` against `ty`, which may also be an integer type of the same width.
fn check_float(cx: &Context, of: Type, ty: Type) -> Result<(), String> {
    let fits = match cx.type_kind(ty) {
        TypeKind::Float(_) => of == ty,
        TypeKind::Integer(width, _) => cx.scalar_width(of) == Some(*width),
        _ => true,
    };
    if fits {
        return Ok(());
    }
    Err(format!("cannot use a float of type '{}' as '{}'", cx.show_type(of), cx.show_type(ty)))
}

fn check_elements(cx: &Context, of: Type, is_splat: bool, ty: Type) -> Result<(), String> {
    let (mut element, mut count) = (ty, 1u64);
    loop {
        let (length, inner) = match (as_array(cx, element), as_vector(cx, element)) {
            (Some(array), _) => array,
            (_, Some((Dimension::Fixed(length), inner))) => (length, inner),
            (_, Some(_)) if is_splat => return Ok(()),
            (_, Some(_)) => return Err("needs a splat for a scalable vector".into()),
            _ => break,
        };
        (element, count) = (inner, count.saturating_mul(length));
    }
    if element == ty {
        return Err("needs a vector or array type for dense elements".into());
    }
    let given = element_count(cx, of);
    if given != count {
        return Err(format!("has {given} elements, but its type has {count}"));
    }
    match cx.type_kind(cx.element_type(of)) {
        TypeKind::Float(_) => check_float(cx, cx.element_type(of), element),
        TypeKind::Integer(..) if !matches!(cx.type_kind(element), TypeKind::Integer(..)) => {
            Err("needs a type with integer elements for dense integers".into())
        }
        _ => Ok(()),
    }
}

/// How many elements the vector or tensor `ty` has.
pub(super) fn element_count(cx: &Context, ty: Type) -> u64 {
    cx.shape(ty).unwrap_or_default().iter().fold(1, |count, dimension| match *dimension {
        Dimension::Fixed(length) | Dimension::Scalable(length) => length.saturating_mul(count),
        Dimension::Dynamic => 0,
    })
}

/// Checks nested lists against a nested array type whose innermost elements are structs.
fn check_structs(cx: &Context, values: &[Attr], ty: Type) -> Result<(), String> {
    let (length, element) = as_array(cx, ty).ok_or("needs an array or struct type for a list")?;
    if values.len() as u64 != length {
        return Err(format!("has a list of {} values for an array of {length}", values.len()));
    }
    let fields = StructType::of(cx, element).map(|parts| parts.fields().len());
    if fields.is_none() && as_array(cx, element).is_none() {
        return Err("takes a list only for an array of structs: use dense elements".into());
    }
    for (index, &value) in values.iter().enumerate() {
        match (cx.as_array(value), fields) {
            (Some(nested), None) => check_structs(cx, nested, element)?,
            (Some(nested), Some(fields)) if nested.len() == fields => {}
            (Some(nested), Some(fields)) => {
                return Err(format!("has {} values for a struct of {fields} fields", nested.len()));
            }
            _ if matches!(Filler::of(cx, value), Some(Filler::Zero | Filler::Undef)) => {}
            _ => return Err(format!("needs a list, #llvm.zero or #llvm.undef at index {index}")),
        }
    }
    Ok(())
}
