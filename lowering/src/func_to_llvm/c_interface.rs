//! The `_mlir_ciface_` wrapper of a function, called its twin here. C code can call or define the
//! twin whatever the result type: a struct result is returned through a pointer in the first
//! argument, and each memref is passed as a pointer to its descriptor.

use pebble_conversion::{MatchResult, PassDef, Rewriter, function_pass_fn};
use pebble_dialects::llvm::{self, FuncType, Linkage, StructType};
use pebble_dialects::{func, memref};
use pebble_ir::{Attr, Builder, OpKind, Type, Value};

use super::convention;
use super::function::{argument_attrs, require_fitting_linkage};
use crate::attributes::carry;
use crate::memref_to_llvm::build::{Indices, spill};
use crate::memref_to_llvm::descriptor::{pack, parts, unpack};

/// The attribute that requests a C wrapper for a function.
pub(super) const REQUEST: &str = "llvm.emit_c_interface";

pub(super) const REQUEST_ALL: PassDef = PassDef::new(
    "llvm-request-c-wrappers",
    "Request a _mlir_ciface_ C wrapper for each function",
    |_, _| {
        Ok(function_pass_fn(|module, run| {
            for &root in &run.roots {
                let children = module.child_blocks(root).flat_map(|block| module.ops(block));
                let functions: Vec<func::Func> =
                    children.chain([root]).filter_map(|op| module.cast(op)).collect();
                for function in functions {
                    module.set_attr(function, REQUEST, Some(Attr::UNIT));
                }
            }
            Ok(())
        }))
    },
);

/// For each argument of the C wrapper, the descriptor type it points to if it is a memref.
type Descriptors = [Option<Type>];

/// Adds the C wrapper of `function`, the lowered form of `old`, and gives it `attributes`. If
/// `function` has a body, the wrapper calls it. Otherwise `function` gets a body that calls the
/// wrapper.
pub(super) fn add(
    rw: &mut Rewriter<'_>,
    old: func::Func,
    function: llvm::Func,
    attributes: Attr,
) -> MatchResult {
    let FuncType { result, variadic, .. } = function.function_type(rw);
    if variadic {
        return Err("a variadic function can have no C interface".into());
    }
    let (mut inputs, mut descriptors) = (Vec::new(), Vec::new());
    for original in old.signature(rw).0.to_vec() {
        for ty in rw.convert_type_n(original)? {
            let descriptor = memref::is_memref(rw, original).then_some(ty);
            inputs.push(descriptor.map_or(ty, |_| llvm::ptr_type(rw)));
            descriptors.push(descriptor);
        }
    }
    let mut arg_attrs = argument_attrs(rw, old, |rw, ty| rw.convert_type_n(ty))?;
    let by_pointer = result.filter(|&ty| StructType::of(rw, ty).is_some());
    if by_pointer.is_some() {
        inputs.insert(0, llvm::ptr_type(rw));
        let shifted = |all| {
            rw.array_attr(
                &[&[Attr::EMPTY_DICTIONARY], rw.as_array(all).unwrap_or_default()].concat(),
            )
        };
        arg_attrs = arg_attrs.map(shifted);
    }
    let name = rw.name([b"_mlir_ciface_", rw.bytes(function.sym_name(rw))].concat());
    if rw.symbol(function, name).is_some() {
        return Err(format!("@{} is defined already", rw.text(name)).into());
    }
    let ty = llvm::func_type(rw, &inputs, result.filter(|_| by_pointer.is_none()));
    let state = llvm::Func::new(name, ty)
        .with("sym_visibility", function.sym_visibility(rw))
        .with("arg_attrs", arg_attrs)
        .with("res_attrs", rw.attr(function, "res_attrs").filter(|_| by_pointer.is_none()));
    let state = carry::<llvm::Func>(rw, state, attributes)?;
    let twin = llvm::Func::assume(rw.create(state));
    if rw.first_block(function.body(rw)).is_some() {
        define_twin(rw, twin, function, &descriptors, by_pointer.is_some());
    } else {
        let indices = Indices::of(rw)?;
        define_function(rw, indices, function, twin, &descriptors, by_pointer);
    }
    require_fitting_linkage(rw, twin)
}

fn define_twin(
    b: &mut Builder<'_>,
    twin: llvm::Func,
    function: llvm::Func,
    descriptors: &Descriptors,
    by_pointer: bool,
) {
    let arguments = enter(b, twin);
    let (slot, given) = arguments.split_at(usize::from(by_pointer));
    let mut arguments = Vec::new();
    for (&argument, &descriptor) in given.iter().zip(descriptors) {
        match descriptor {
            None => arguments.push(argument),
            Some(ty) => {
                let descriptor = b.value(llvm::Load::new(argument).result(ty));
                arguments.extend(unpack(b, descriptor));
            }
        }
    }
    match (call(b, function, &arguments), slot) {
        (Some(result), &[slot]) => {
            b.create(llvm::Store::new(result, slot));
            b.create(llvm::Return::new(None))
        }
        (result, _) => b.create(llvm::Return::new(result)),
    };
}

fn define_function(
    b: &mut Builder<'_>,
    indices: Indices,
    function: llvm::Func,
    twin: llvm::Func,
    descriptors: &Descriptors,
    by_pointer: Option<Type>,
) {
    let private = b.enum_attr(Linkage::DEFINITION, Linkage::Private as u32);
    b.set_attr(function, "linkage", Some(private));
    let given = enter(b, function);
    let slot = by_pointer.map(|ty| {
        let (one, pointer) = (indices.constant(b, 1), llvm::ptr_type(b));
        b.value(llvm::Alloca::new(one, ty).result(pointer))
    });
    let (mut arguments, mut rest) = (Vec::from_iter(slot), &given[..]);
    for &descriptor in descriptors {
        let own;
        (own, rest) = rest.split_at(descriptor.map_or(1, |ty| parts(b, ty).len()));
        arguments.push(descriptor.map_or(own[0], |ty| {
            let (descriptor, one) = (pack(b, ty, own), indices.constant(b, 1));
            spill(b, one, descriptor)
        }));
    }
    let result = call(b, twin, &arguments);
    let result =
        slot.zip(by_pointer).map(|(slot, ty)| b.value(llvm::Load::new(slot).result(ty))).or(result);
    b.create(llvm::Return::new(result));
}

/// Adds an entry block to `function`, moves the insertion point there and returns its arguments.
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
