//! Builds calls to the C library, or to another library that the lowered program is linked with.

use pebble_conversion::{Mismatch, Rewriter, TypeList};
use pebble_dialects::func;
use pebble_dialects::llvm::{self, GepFlags, GepIndex, Linkage};
use pebble_ir::{Dimension, Op, Type, Value};

/// Builds a call to `function` and returns its result, if any. Declares the function if the module
/// containing `user` does not. If `result` is `None`, an existing declaration may have any result
/// type.
pub(crate) fn call(
    rw: &mut Rewriter<'_>,
    user: impl Into<Op>,
    function: &str,
    arguments: &[Value],
    result: Option<Type>,
) -> Result<Option<Value>, Mismatch> {
    let inputs: TypeList = arguments.iter().map(|&argument| rw.type_of(argument)).collect();
    let name = rw.name(function);
    let callee = rw.declare_symbol(user, name, |rw| {
        let ty = llvm::func_type(rw, &inputs, result);
        llvm::func(rw, name, ty).op()
    });
    // The body of an already lowered function has moved to its replacement, the op just before it.
    let holder = rw.previous_op(callee).filter(|_| rw.is_replaced(callee)).unwrap_or(callee);
    // A definition with a body is not the library's function, except for MLIR's `_mlir_` hooks,
    // which programs are expected to define.
    let is_meant = rw.child_blocks(holder).next().is_none() || function.starts_with("_mlir_");
    let fits = |takes: &[Type], gives: &[Type]| {
        is_meant && *takes == *inputs && result.is_none_or(|result| gives == [result])
    };
    let lowered = rw.cast::<llvm::Func>(callee).map(|callee| callee.function_type(rw));
    let state = match (lowered, rw.cast::<func::Func>(callee).map(|callee| callee.signature(rw))) {
        (Some(ty), _) if !ty.variadic && fits(ty.inputs, ty.result.as_slice()) => {
            llvm::Call::new(arguments, &[], name).results(ty.result.as_slice())
        }
        (_, Some((takes, gives))) if fits(takes, gives) => {
            func::Call::new(arguments, name).results(gives)
        }
        _ => {
            return Err(format!(
                "it needs the C library's @{function}, but the module has a different symbol of that name"
            )
            .into());
        }
    };
    let call = rw.create(state);
    Ok(rw.results(call).iter().next())
}

/// Builds a call to `function`, which returns a pointer, and returns that pointer.
pub(crate) fn allocate(
    rw: &mut Rewriter<'_>,
    user: impl Into<Op>,
    function: &str,
    arguments: &[Value],
) -> Result<Value, Mismatch> {
    let pointer = call(rw, user, function, arguments, Some(llvm::ptr_type(rw)))?;
    Ok(pointer.expect("the function has the result that was asked for"))
}

/// Creates a global named after `stem` that holds `text` as a C string, and returns its address.
pub(crate) fn c_string(
    rw: &mut Rewriter<'_>,
    user: impl Into<Op>,
    stem: &str,
    text: &[u8],
) -> Value {
    let bytes: Vec<_> =
        text.iter().chain(&[0]).map(|&it| rw.int_attr(Type::I8, it.into())).collect();
    let (user, length) = (user.into(), bytes.len() as u64);
    let value = rw.dense_attr(rw.tensor_type(Some(&[Dimension::Fixed(length)]), Type::I8), &bytes);
    let ty = llvm::array_type(rw, length, Type::I8);
    let name = rw.declare_fresh_symbol(user, stem, |rw, name| {
        let global = llvm::Global::new(name, ty, Linkage::Private);
        rw.create(global.with("constant", true).with("value", value))
    });
    let address = llvm::address_of(rw, name);
    llvm::gep(rw, GepFlags::NONE, ty, address, &[GepIndex::Constant(0)])
}
