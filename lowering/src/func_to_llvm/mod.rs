//! Lowering `func` to `llvm`.
//!
//! An LLVM function has at most one result, so multiple results are packed into a struct. A value
//! whose type converts to several types takes one argument or field for each. A memref is passed as
//! the integers and pointers of its descriptor, or as a single pointer if the function has the
//! `llvm.bareptr` attribute.

mod c_interface;
mod examples;
mod function;
pub(crate) mod library;
mod memrefs;

use pebble_conversion::convert_pass::{INDEX_WIDTH, ROLLBACK};
use pebble_conversion::{
    Adaptor, MatchResult, PassDef, Pattern, Rewriter, TypeConverter, TypeList, ValueList,
};
use pebble_dialects::{func, llvm, memref};
use pebble_ir::{Attr, Context, Module, Op, OpKind, OpState, Type, Value};

use self::examples::{
    BARE_POINTERS, C_INTERFACE, CALLS, INDIRECT_CALLS, MEMREFS, PROMISES, UNRANKED,
};
use self::memrefs::Passing;
use crate::attributes::carry;

/// The patterns of `--convert-func-to-llvm`.
pub fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    patterns_for(types, Passing::Descriptor)
}

/// The patterns of `--convert-func-to-llvm=use-bare-ptr-memref-call-conv`, which treat every
/// function as if it had `llvm.bareptr`.
pub fn bare_pointer_patterns(types: &TypeConverter) -> Vec<Pattern> {
    patterns_for(types, Passing::BarePointer)
}

fn patterns_for(types: &TypeConverter, default: Passing) -> Vec<Pattern> {
    let calling = [llvm::Call::NAME, llvm::ExtractValue::NAME];
    let with_memrefs = |pattern: Pattern| {
        pattern
            .generates(memrefs::GENERATED)
            .example(MEMREFS)
            .example(UNRANKED)
            .example(BARE_POINTERS)
    };
    crate::function_scoped([
        with_memrefs(Pattern::converting("func-to-llvm", types, move |op, _, rw| {
            function::lower(op, rw, default)
        }))
        .generates([llvm::Func::NAME])
        .example(CALLS)
        .example(C_INTERFACE)
        .example(PROMISES),
        with_memrefs(Pattern::converting("return-to-llvm", types, move |op, operands, rw| {
            lower_return(op, operands, rw, default)
        }))
        .generates([llvm::Return::NAME, llvm::Poison::NAME, llvm::InsertValue::NAME])
        .example(CALLS),
        with_memrefs(Pattern::converting("call-to-llvm", types, move |op, operands, rw| {
            lower_call(op, operands, rw, default)
        }))
        .generates(calling)
        .example(CALLS)
        .example(PROMISES),
        Pattern::converting(
            "call-indirect-to-llvm",
            types,
            move |op: func::CallIndirect, operands, rw| {
                replace_call(rw, op.op(), operands, default, |arguments| {
                    llvm::Call::new(arguments, &[], None::<Attr>)
                })
            },
        )
        .generates(memrefs::GENERATED)
        .generates(calling)
        .example(INDIRECT_CALLS),
        Pattern::converting("func-constant-to-llvm", types, move |op, _, rw| {
            lower_constant(op, rw, default)
        })
        .generates([llvm::AddressOf::NAME])
        .example(INDIRECT_CALLS),
    ])
}

const BARE_POINTER: (&str, &str) =
    ("use-bare-ptr-memref-call-conv", "Pass each memref as one pointer; its type must have no '?'");

pub(crate) const PASSES: &[PassDef] = &[
    PassDef::new("convert-func-to-llvm", "Lower func to llvm", |options, setup| {
        let is_bare = options.switch(BARE_POINTER.0)?.unwrap_or(false);
        crate::memref_to_llvm::pass(
            if is_bare { bare_pointer_patterns } else { patterns },
            options,
            setup,
        )
    })
    .options(&[INDEX_WIDTH, ROLLBACK, BARE_POINTER]),
    c_interface::REQUEST_ALL,
];

/// Returns the single LLVM result type for the result `types`, or `None` if there are none.
fn packed(cx: &Context, types: &[Type]) -> Option<Type> {
    match *types {
        [] => None,
        [ty] => Some(ty),
        _ => Some(llvm::struct_type(cx, types)),
    }
}

fn lower_return(
    op: func::Return,
    operands: &Adaptor,
    rw: &mut Rewriter<'_>,
    default: Passing,
) -> MatchResult {
    let passing = default.of(rw, rw.parent_op(op));
    let value = match *passing.returned(rw, op.op(), operands)? {
        [] => None,
        [value] => Some(value),
        ref values => {
            let types: TypeList = values.iter().map(|&value| rw.type_of(value)).collect();
            let ty = llvm::struct_type(rw, &types);
            let empty = rw.value(llvm::Poison::new().result(ty));
            let insert = |all, (index, &value)| llvm::insert_value(rw, all, value, &[index]);
            Some((0..).zip(values).fold(empty, insert))
        }
    };
    let state = carry::<llvm::Return>(rw, llvm::Return::new(value), rw.attributes(op))?;
    rw.replace_op_with(op, state);
    Ok(())
}

fn lower_call(
    op: func::Call,
    operands: &Adaptor,
    rw: &mut Rewriter<'_>,
    default: Passing,
) -> MatchResult {
    let (name, no_inline) = (op.callee(rw), op.no_inline(rw));
    // The callee is already an `llvm.func` if an earlier conversion has lowered it.
    let callee = rw.symbol(op, name);
    let (passing, convention) = (default.of(rw, callee), convention(rw, callee));
    let variadic_type = match callee.and_then(|it| rw.cast(it)) {
        Some(callee) if function::is_variadic(rw, callee) => {
            Some(function::converted_signature(rw, callee, passing)?)
        }
        _ => {
            let lowered = callee.and_then(|it| rw.cast::<llvm::Func>(it));
            lowered.map(|it| it.function_type(rw)).filter(|ty| ty.variadic).map(|ty| ty.intern(rw))
        }
    };
    replace_call(rw, op.op(), operands, passing, |arguments| {
        llvm::Call::new(arguments, &[], name)
            .with("no_inline", no_inline)
            .with("CConv", convention)
            .with("var_callee_type", variadic_type)
    })
}

/// Returns the `CConv` attribute of `function`, or `None` for the default C convention.
fn convention(module: &Module, function: Option<Op>) -> Option<Attr> {
    let stated = module.attr(function?, "CConv")?;
    module
        .as_enum(stated, llvm::CallingConvention::DEFINITION)
        .filter(|&it| it != llvm::CallingConvention::C.bits())
        .map(|_| stated)
}

fn replace_call(
    rw: &mut Rewriter<'_>,
    op: Op,
    operands: &Adaptor,
    passing: Passing,
    call_with: impl FnOnce(&[Value]) -> OpState,
) -> MatchResult {
    let originals: TypeList = rw.result_types(op).collect();
    let types = passing.result_types(rw, &originals)?;
    let arguments = passing.arguments(rw, op, operands)?;
    let mut state = call_with(&arguments);
    // `arg_attrs` and `res_attrs` have one entry per value, so they are kept only if each value
    // converts to exactly one value.
    if let Some(attrs) = rw
        .attr(op, "arg_attrs")
        .filter(|_| operands.is_one_to_one() && arguments.len() == operands.all().len())
    {
        state = state.with("arg_attrs", attrs);
    }
    if let Some(attrs) =
        rw.attr(op, "res_attrs").filter(|_| originals.len() == 1 && types.len() == 1)
    {
        state = state.with("res_attrs", attrs);
    }
    let state = state.results(packed(rw, &types).as_slice());
    let state = carry::<llvm::Call>(rw, state, rw.attributes(op))?;
    let call = rw.create(state);
    let mut values: ValueList = rw.results(call).to_vec();
    if types.len() > 1 {
        let all = values[0];
        values =
            (0..types.len() as i64).map(|index| llvm::extract_value(rw, all, &[index])).collect();
    }
    passing.receive(rw, op, &mut values)?;
    rw.replace_op_split(op, &values)
}

fn lower_constant(op: func::Constant, rw: &mut Rewriter<'_>, default: Passing) -> MatchResult {
    let function = rw.symbol(op, op.value(rw));
    let (inputs, results) = rw.function_signature(rw.type_of(rw.result(op, 0))).unwrap_or_default();
    let has_memrefs = inputs.iter().chain(results).any(|&ty| memref::is_memref(rw, ty));
    if convention(rw, function).is_some() || (has_memrefs && default.of(rw, function) != default) {
        return Err(
            "the referenced function has a calling convention that an indirect call would not use"
                .into(),
        );
    }
    let state = llvm::AddressOf::new(op.value(rw)).result(rw.converted_result_type(op)?);
    let state = carry::<llvm::AddressOf>(rw, state, rw.attributes(op))?;
    rw.replace_op_with(op, state);
    Ok(())
}
