//! Lowering `func.func` itself: its signature, its attributes and its body.

use pebble_conversion::{MatchResult, Mismatch, Rewriter, TypeList, ValueList};
use pebble_dialects::{func, llvm, memref};
use pebble_ir::{Attr, Block, BlockPoint, Context, Module, OpKind, OpState, Type};

use super::{Passing, c_interface, packed};
use crate::attributes::carry;

/// Attributes that control this lowering and are not copied to the `llvm.func`.
const LINKAGE: &str = "llvm.linkage";
const READ_NONE: &str = "llvm.readnone";
const VARIADIC: &str = "func.varargs";

/// Argument attributes whose value is the pointee type.
const POINTEE_TYPES: [&str; 4] = ["llvm.byval", "llvm.byref", "llvm.sret", "llvm.inalloca"];

pub(super) fn lower(old: func::Func, rw: &mut Rewriter<'_>, default: Passing) -> MatchResult {
    let passing = default.of(rw, Some(old.op()));
    let ty = converted_signature(rw, old, passing)?;
    let mut state = llvm::Func::new(old.sym_name(rw), ty)
        .with("sym_visibility", old.sym_visibility(rw).filter(|&name| rw.bytes(name) != b"public"))
        .with("arg_attrs", argument_attrs(rw, old, |rw, ty| passing.argument_types(rw, ty))?)
        .with("res_attrs", result_attrs(rw, old)?);
    let kept = kept_attributes(rw, old);
    if rw.attributes(old) != Attr::EMPTY_DICTIONARY {
        state = steer(rw, old, carry::<llvm::Func>(rw, state, kept)?)?;
    }
    let new = llvm::Func::assume(rw.create(state));
    let (from, to) = (old.body(rw), new.body(rw));
    rw.move_blocks(from, BlockPoint::End(to));
    let mut next = rw.first_block(to);
    if let Some(entry) = next {
        convert_entry(rw, entry, passing)?;
        next = rw.next_block(entry);
    }
    // Every other block is converted with the branches to it.
    while let Some(block) = next {
        if rw.predecessors(block).next().is_none() {
            rw.convert_block(block)?;
        }
        next = rw.next_block(block);
    }
    if rw.dictionary_entry(kept, c_interface::REQUEST).is_some() && passing == Passing::Descriptor {
        c_interface::add(rw, old, new, kept)?;
    }
    require_fitting_linkage(rw, new)?;
    rw.erase_op(old);
    Ok(())
}

/// Converts the arguments of the entry block. The descriptor of a memref is rebuilt from the new
/// arguments only if it is used.
fn convert_entry(rw: &mut Rewriter<'_>, entry: Block, passing: Passing) -> MatchResult {
    if !rw.argument_types(entry).any(|ty| memref::is_memref(rw, ty)) {
        return rw.convert_block(entry);
    }
    let count = rw.arguments(entry).len();
    for index in 0..count {
        let old = rw.arguments(entry)[index];
        let (location, types) =
            (rw.value_location(old), passing.argument_types(rw, rw.type_of(old))?);
        let new: ValueList = types.iter().map(|&ty| rw.add_argument(entry, ty, location)).collect();
        rw.replace_value_n(old, &new);
    }
    rw.retain_arguments(entry, |index| index >= count);
    Ok(())
}

pub(super) fn require_fitting_linkage(module: &Module, function: llvm::Func) -> MatchResult {
    match (function.linkage(module), module.first_block(function.body(module))) {
        (llvm::Linkage::Common, _) => Err("a function cannot have 'common' linkage".into()),
        (llvm::Linkage::External | llvm::Linkage::ExternWeak, _) | (_, Some(_)) => Ok(()),
        (_, None) => Err("its linkage requires a function with a body".into()),
    }
}

pub(super) fn is_variadic(module: &Module, function: func::Func) -> bool {
    module.dictionary_entry(module.attributes(function), VARIADIC) == Some(Attr::TRUE)
}

/// Returns the `!llvm.func` type that `function` has after lowering.
pub(super) fn converted_signature(
    rw: &mut Rewriter<'_>,
    function: func::Func,
    passing: Passing,
) -> Result<Type, Mismatch> {
    let (inputs, results) = function.signature(rw);
    let (originals, results) = (TypeList::from_slice(inputs), TypeList::from_slice(results));
    let mut inputs = TypeList::new();
    for ty in originals {
        inputs.extend(passing.argument_types(rw, ty)?);
    }
    let results = passing.result_types(rw, &results)?;
    let (result, variadic) = (packed(rw, &results), is_variadic(rw, function));
    Ok(llvm::FuncType { inputs: &inputs, result, variadic }.intern(rw))
}

fn kept_attributes(module: &Module, function: func::Func) -> Attr {
    let all = module.attributes(function);
    if all == Attr::EMPTY_DICTIONARY {
        return all;
    }
    let mut entries = module.as_dictionary(all).unwrap_or_default().to_vec();
    entries.retain(|&(key, _)| ![LINKAGE, READ_NONE, VARIADIC].contains(&&*module.text(key)));
    module.dictionary_attr(entries)
}

fn steer(module: &Module, function: func::Func, mut state: OpState) -> Result<OpState, Mismatch> {
    if let Some(linkage) = module.attr(function, LINKAGE) {
        module
            .as_enum(linkage, llvm::Linkage::DEFINITION)
            .ok_or("its attribute 'llvm.linkage' must be an #llvm.linkage")?;
        state = state.with("linkage", linkage);
    }
    // Lowered code keeps the descriptor of an unranked memref in memory, so a function that uses
    // one cannot stay `readnone`.
    let is_unranked = |ty| memref::is_unranked(module, ty);
    let has_unranked =
        |op| module.operand_types(op).chain(module.result_types(op)).any(is_unranked);
    match module.attr(function, READ_NONE) {
        None => Ok(state),
        Some(Attr::UNIT) if module.walk(function).any(has_unranked) => Ok(state),
        Some(Attr::UNIT) => Ok(state.with("memory_effects", llvm::no_memory_effects(module))),
        Some(_) => Err("its attribute 'llvm.readnone' takes no value".into()),
    }
}

/// Returns the converted `arg_attrs`, with one dictionary per new argument. An argument that is
/// split into several loses its attributes.
pub(super) fn argument_attrs(
    rw: &mut Rewriter<'_>,
    function: func::Func,
    convert: impl Fn(&mut Rewriter<'_>, Type) -> Result<TypeList, Mismatch>,
) -> Result<Option<Attr>, Mismatch> {
    let Some(old) = function.arg_attrs(rw) else { return Ok(None) };
    let arguments: Vec<(Attr, Type)> =
        old.iter().copied().zip(function.signature(rw).0.iter().copied()).collect();
    let mut new = Vec::new();
    for (attrs, ty) in arguments {
        match convert(rw, ty)?.len() {
            1 => new.push(with_converted_pointees(rw, attrs)?),
            count => new.extend(std::iter::repeat_n(Attr::EMPTY_DICTIONARY, count)),
        }
    }
    Ok(unless_empty(rw, &new))
}

/// Returns `dictionaries` as an array attribute, or `None` if all of them are empty.
fn unless_empty(cx: &Context, dictionaries: &[Attr]) -> Option<Attr> {
    dictionaries
        .iter()
        .any(|&attrs| attrs != Attr::EMPTY_DICTIONARY)
        .then(|| cx.array_attr(dictionaries))
}

fn with_converted_pointees(rw: &mut Rewriter<'_>, attrs: Attr) -> Result<Attr, Mismatch> {
    let mut entries = rw.as_dictionary(attrs).unwrap_or_default().to_vec();
    for (key, value) in &mut entries {
        if let Some(ty) = rw.as_type(*value).filter(|_| POINTEE_TYPES.contains(&&*rw.text(*key))) {
            let ty = rw.convert_type(ty)?;
            *value = rw.type_attr(ty);
        }
    }
    Ok(rw.dictionary_attr(entries))
}

/// Returns `res_attrs` if the function has a single result that converts to a single value. Results
/// packed into a struct cannot have attributes.
fn result_attrs(rw: &mut Rewriter<'_>, function: func::Func) -> Result<Option<Attr>, Mismatch> {
    let (Some(attrs), &[ty]) = (rw.attr(function, "res_attrs"), function.signature(rw).1) else {
        return Ok(None);
    };
    Ok((rw.convert_type_n(ty)?.len() == 1).then_some(attrs))
}
