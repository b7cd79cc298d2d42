//! The `_mlir_ciface_` twin of a function, which C can call or define whatever the result type:
//! it passes a struct through a pointer in its first argument.

use pebble_conversion::{MatchResult, Rewriter};
use pebble_dialects::llvm::{self, FuncType, Linkage, StructType};
use pebble_ir::{Attr, Builder, OpKind, Type, Value};

use super::convention;
use super::function::{require_fitting_linkage, unless_empty};
use crate::attributes::carry;

/// The attribute that asks for a twin.
pub(super) const REQUEST: &str = "llvm.emit_c_interface";

/// Adds the twin of `function`, with `attributes`. Whichever of the two has no body of its own
/// calls the other.
pub(super) fn add(rw: &mut Rewriter<'_>, function: llvm::Func, attributes: Attr) -> MatchResult {
    let FuncType { inputs, result, variadic } = function.function_type(rw);
    if variadic {
        return Err("a variadic function can have no C interface".into());
    }
    let mut inputs = inputs.to_vec();
    let mut arg_attrs = function.arg_attrs(rw).unwrap_or_default().to_vec();
    let by_pointer = result.filter(|&ty| StructType::of(rw, ty).is_some());
    if by_pointer.is_some() {
        inputs.insert(0, llvm::ptr_type(rw));
        arg_attrs.insert(0, Attr::EMPTY_DICTIONARY);
    }
    let name = rw.name([b"_mlir_ciface_", rw.bytes(function.sym_name(rw))].concat());
    if rw.symbol(function, name).is_some() {
        return Err(format!("@{} is defined already", rw.text(name)).into());
    }
    let ty = llvm::func_type(rw, &inputs, result.filter(|_| by_pointer.is_none()));
    let state = llvm::Func::new(name, ty)
        .with("sym_visibility", function.sym_visibility(rw))
        .with("arg_attrs", unless_empty(rw, &arg_attrs))
        .with("res_attrs", rw.attr(function, "res_attrs").filter(|_| by_pointer.is_none()));
    let state = carry::<llvm::Func>(rw, state, attributes)?;
    let twin = llvm::Func::assume(rw.create(state));
    if rw.first_block(function.body(rw)).is_some() {
        define_twin(rw, twin, function, by_pointer.is_some());
    } else {
        define_function(rw, function, twin, by_pointer);
    }
    require_fitting_linkage(rw, twin)
}

fn define_twin(b: &mut Builder<'_>, twin: llvm::Func, function: llvm::Func, by_pointer: bool) {
    let arguments = enter(b, twin);
    let (slot, arguments) = arguments.split_at(usize::from(by_pointer));
    match (call(b, function, arguments), slot) {
        (Some(result), &[slot]) => {
            b.create(llvm::Store::new(result, slot));
            b.create(llvm::Return::new(None))
        }
        (result, _) => b.create(llvm::Return::new(result)),
    };
}

fn define_function(
    b: &mut Builder<'_>,
    function: llvm::Func,
    twin: llvm::Func,
    by_pointer: Option<Type>,
) {
    let private = b.enum_attr(Linkage::DEFINITION, Linkage::Private as u32);
    b.set_attr(function, "linkage", Some(private));
    let arguments = enter(b, function);
    let result = match by_pointer {
        None => call(b, twin, &arguments),
        Some(ty) => {
            let (one, pointer) = (b.int_attr(Type::INDEX, 1), llvm::ptr_type(b));
            let one = b.value(llvm::Constant::new(one).result(Type::I64));
            let slot = b.value(llvm::Alloca::new(one, ty).result(pointer));
            call(b, twin, &[&[slot], &*arguments].concat());
            Some(b.value(llvm::Load::new(slot).result(ty)))
        }
    };
    b.create(llvm::Return::new(result));
}

/// Gives `function` an entry block, goes there, and gives its arguments.
fn enter(b: &mut Builder<'_>, function: llvm::Func) -> Vec<Value> {
    let (body, inputs) = (function.body(b), function.function_type(b).inputs.to_vec());
    let (entry, location) = (b.append_block(body, &[]), b.current_location());
    b.go_to_end(entry);
    inputs.into_iter().map(|ty| b.add_argument(entry, ty, location)).collect()
}

fn call(b: &mut Builder<'_>, callee: llvm::Func, arguments: &[Value]) -> Option<Value> {
    let (name, result) = (callee.sym_name(b), callee.function_type(b).result);
    let state = llvm::Call::new(arguments, &[], name).results(result.as_slice());
    let call = b.create(state.with("CConv", convention(b, Some(callee.op()))));
    b.results(call).iter().next()
}
