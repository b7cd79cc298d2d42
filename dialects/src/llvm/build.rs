//! Builder functions for the operations whose `new` needs a type or attribute to be computed first.

use pebble_ir::{Build, Context, Name, OpState, Type, Value};

use super::{
    AddressOf, Call, Constant, ExtractValue, Func, Gep, GepFlags, GepIndex, Global, InsertValue,
    Linkage, UnnamedAddr, aggregate, array_type, ptr_type,
};

/// Builds the integer constant `value` of type `ty`. It is a splat if `ty` is a vector.
pub fn constant<'a>(b: &mut impl Build<'a>, ty: Type, value: i64) -> Value {
    let b = b.builder();
    let value = b.int_attr(ty, value);
    b.value(Constant::new(value).result(ty))
}

/// Builds a direct call. Returns its result if `result` gives a type.
pub fn call<'a>(
    b: &mut impl Build<'a>,
    callee: Name,
    arguments: &[Value],
    result: Option<Type>,
) -> Option<Value> {
    let b = b.builder();
    let op = b.create(Call::new(arguments, &[], callee).results(result.as_slice()));
    b.results(op).iter().next()
}

/// Builds the address of the global or function `symbol`, in address space 0.
pub fn address_of<'a>(b: &mut impl Build<'a>, symbol: Name) -> Value {
    let b = b.builder();
    let ty = ptr_type(b);
    b.value(AddressOf::new(symbol).result(ty))
}

/// Builds an `llvm.getelementptr` whose result has the type of `base`.
pub fn gep<'a>(
    b: &mut impl Build<'a>,
    flags: GepFlags,
    element: Type,
    base: Value,
    indices: &[GepIndex],
) -> Value {
    let b = b.builder();
    let (raw, operands) = super::gep::split(indices);
    let state = Gep::new(base, &operands, b.dense_array_attr(Type::I32, &raw), element);
    let ty = b.type_of(base);
    b.value(state.with("noWrapFlags", flags).result(ty))
}

/// Builds an `llvm.extractvalue`.
///
/// # Panics
/// If `container` has no member at `position`.
pub fn extract_value<'a>(b: &mut impl Build<'a>, container: Value, position: &[i64]) -> Value {
    let b = b.builder();
    let ty =
        aggregate::type_at(b, b.type_of(container), position).unwrap_or_else(|why| panic!("{why}"));
    let position = b.dense_array_attr(Type::I64, position);
    b.value(ExtractValue::new(container, position).result(ty))
}

/// Builds an `llvm.insertvalue`.
pub fn insert_value<'a>(
    b: &mut impl Build<'a>,
    container: Value,
    value: Value,
    position: &[i64],
) -> Value {
    let b = b.builder();
    let position = b.dense_array_attr(Type::I64, position);
    b.value(InsertValue::new(container, value, position))
}

/// Builds an `llvm.func` of the [`func_type`](super::func_type) `ty`, with an empty body.
pub fn func<'a>(b: &mut impl Build<'a>, name: Name, ty: Type) -> Func {
    let b = b.builder();
    pebble_ir::OpKind::assume(b.create(Func::new(name, ty)))
}

/// Describes a private constant global that holds exactly `bytes`.
pub fn string_global(cx: &Context, name: Name, bytes: &[u8]) -> OpState {
    Global::new(name, array_type(cx, bytes.len() as u64, Type::I8), Linkage::Private)
        .with("value", cx.string_attr(bytes))
        .with("constant", true)
        .with("unnamed_addr", UnnamedAddr::Global)
}
