//! `arith.constant`, and functions that build and recognize constants.

use std::fmt::Write;

use pebble_ir::definition::{Effects, TypedAttr, same_as};
use pebble_ir::text::limits;
use pebble_ir::{
    Attr, AttrKind, Build, Builder, Diagnostic, Dimension, Int, Module, Op, OpKind, Signedness,
    Type, TypeKind, Value, define_op,
};

use crate::ub;

define_op! {
    /// A constant integer or float, or a constant vector or tensor of them.
    ///
    /// ```mlir
    /// %0 = arith.constant 42 : i32
    /// %1 = arith.constant dense<[1.0, 2.5]> : vector<2xf32>
    /// ```
    pub struct Constant = "arith.constant" {
        results { result: one(same_as("value")) }
        attributes { value("value"): TypedAttr }
        .modelled(&["value"])
        .effects(Effects::None)
        .format("attr-dict $value")
        .result_name(suggest_name)
        .verify(verify)
        .constant(|module, op| Constant::assume(op).value(module))
        .meaning(|m| m.set_result(m.constant(m.op_as::<Constant>().value(m), &m.result_shape())))
    }
}

/// Builds the constant `value`.
#[inline]
pub fn constant<'a>(builder: &mut impl Build<'a>, value: Attr) -> Value {
    let builder = builder.builder();
    builder.value(Constant::new(value))
}

/// Builds the constant `value : ty`, sign-extended or truncated to fit. It is a splat if `ty` is a
/// vector or tensor.
///
/// # Panics
/// If the elements of `ty` are not integers or `index`.
#[inline]
pub fn int_constant<'a>(builder: &mut impl Build<'a>, ty: Type, value: i64) -> Value {
    let builder = builder.builder();
    let value = builder.int_attr(ty, value);
    constant(builder, value)
}

/// Builds the constant `value : ty`. It is a splat if `ty` is a vector or tensor.
pub fn wide_int_constant<'a>(builder: &mut impl Build<'a>, ty: Type, value: Int) -> Value {
    let builder = builder.builder();
    let value = builder.wide_int_attr(ty, value);
    constant(builder, value)
}

/// Builds `true` or `false`.
pub fn bool_constant<'a>(builder: &mut impl Build<'a>, value: bool) -> Value {
    constant(builder, value.into())
}

/// Returns the integer if `value` is an integer constant or splat, from any dialect.
#[inline]
pub fn int_value(module: &Module, value: Value) -> Option<&Int> {
    module.as_int(module.splat_element(literal(module, value)?))
}

/// Returns the attribute of the constant `value`, if the two have the same type. They may differ
/// for an `llvm.mlir.constant`.
#[inline]
pub(super) fn literal(module: &Module, value: Value) -> Option<Attr> {
    let constant = module.constant_value(value)?;
    (module.attr_type(constant) == Some(module.type_of(value))).then_some(constant)
}

/// Like [`int_value`], but an `index` has its run-time width rather than its stored width.
#[inline]
pub(super) fn running_int(module: &Module, value: Value, index_width: u32) -> Option<Int> {
    let stored = int_value(module, value)?;
    let is_index = module.element_type(module.type_of(value)) == Type::INDEX;
    Some(if is_index { stored.resize_signed(index_width) } else { stored.clone() })
}

/// Returns the attribute with the integer `value` in every element, if `ty` can have constants.
pub(super) fn splat(module: &Module, ty: Type, value: i64) -> Option<Attr> {
    has_constants(module, ty).then(|| module.int_attr(ty, value))
}

/// Builds an `arith.constant` or `ub.poison` for the result of a fold. Returns `None` if neither
/// can hold `value`.
///
/// A dialect without constants of its own can pass this to [`Dialect::constant`].
///
/// [`Dialect::constant`]: pebble_ir::Dialect::constant
pub fn materialize(builder: &mut Builder<'_>, value: Attr, ty: Type) -> Option<Value> {
    if ub::is_poison(builder, value) {
        return builder.dialect(ub::DIALECT.name).map(|_| ub::poison(builder, ty));
    }
    let fits = builder.attr_type(value) == Some(ty) && check(builder, value, ty).is_ok();
    fits.then(|| constant(builder, value))
}

/// Whether a constant of type `ty` can be printed and parsed again: its shape is static, and the
/// width of its elements is within the parser's limit.
pub(super) fn has_constants(module: &Module, ty: Type) -> bool {
    let width = module.scalar_width(module.element_type(ty));
    is_sized(module, ty) && width.is_some_and(|width| width <= limits::CONSTANT_WIDTH)
}

fn is_sized(module: &Module, ty: Type) -> bool {
    module.element_type(ty) == ty
        || module.shape(ty).is_some_and(|shape| !shape.contains(&Dimension::Dynamic))
}

fn verify(module: &Module, op: Op) -> Result<(), Diagnostic> {
    let op = Constant::assume(op);
    check(module, op.value(module), module.type_of(op.result(module)))
        .map_err(|why| module.op_error(op, why))
}

fn check(module: &Module, value: Attr, ty: Type) -> Result<(), &'static str> {
    if let TypeKind::Integer(_, Signedness::Signed | Signedness::Unsigned) = module.type_kind(ty) {
        return Err("integer return type must be signless");
    }
    let is_splat = match module.attr_kind(value) {
        AttrKind::Integer(..) | AttrKind::Float(..) => return Ok(()),
        AttrKind::Dense(..) if !is_sized(module, ty) => return Err("must have a static shape"),
        AttrKind::Dense(_, elements) => elements.len() == 1,
        AttrKind::Sparse(..) | AttrKind::Resource(..) => false,
        // An elements attribute of another dialect, which is passed through uninterpreted.
        AttrKind::Opaque(..) if module.shape(ty).is_some() => false,
        _ => return Err("value must be an integer, float, or elements attribute"),
    };
    let shape = module.shape(ty).unwrap_or_default();
    if !is_splat && shape.iter().any(|size| matches!(size, Dimension::Scalable(_))) {
        return Err("must give a scalable vector the same value in every element");
    }
    Ok(())
}

fn suggest_name(module: &Module, op: Op, _: usize, name: &mut String) {
    let value = module.property(op, 0).map(|value| module.attr_kind(value));
    // Writing to a string cannot fail.
    let _ = match value {
        Some(AttrKind::Integer(Type::I1, value)) => write!(name, "{}", !value.is_zero()),
        Some(AttrKind::Integer(Type::INDEX, value)) => write!(name, "c{value}"),
        Some(AttrKind::Integer(_, value)) => write!(name, "c{value}_i{}", value.width()),
        _ => name.write_str("cst"),
    };
}
