//! Lowering `func` to `llvm`.
//!
//! An LLVM function has at most one result, so several travel in a struct. A type that becomes
//! several is spread over as many arguments or fields.

mod c_interface;
mod function;

use pebble_conversion::{Adaptor, MatchResult, Pattern, Rewriter, TypeConverter, TypeList};
use pebble_dialects::{func, llvm};
use pebble_ir::{Attr, Context, Module, Op, OpKind, OpState, Type};

use crate::attributes::carry;

const CALLS: &str = "
    func.func private @unknown($T) -> $T
    func.func private @swap(%a: $T, %b: index) -> (index, $T) {
      return %b, %a : index, $T
    }
    func.func @direct(%a: $T, %b: index) -> (index, $T) {
      %r:2 = call @swap(%a, %b) : ($T, index) -> (index, $T)
      return %r#0, %r#1 : index, $T
    }
    func.func @external(%a: $T) -> $T {
      %r = call @unknown(%a) : ($T) -> $T
      return %r : $T
    }";

/// Each range is on another value than its neighbors', and a string becomes two arguments.
const PROMISES: &str = r#"
    func.func private @pick(%s: !pebble.str, %a: i8 {llvm.range = #llvm.constant_range<i8, 0, 9>}, %b: i8)
        -> (i8 {llvm.range = #llvm.constant_range<i8, 0, 99>, llvm.signext}) {
      %r = arith.addi %a, %b : i8
      return %r : i8
    }
    func.func @f(%a: i8, %b: i8) -> i8 {
      %s = pebble.string "unused"
      %r = call @pick(%s, %a, %b) {arg_attrs = [{}, {}, {llvm.noundef}]} : (!pebble.str, i8, i8) -> i8
      return %r : i8
    }"#;

/// These twins have no namesake to refine, so this shows only that they are valid IR.
const C_INTERFACE: &str = "
    func.func private @direct($T) -> $T attributes {llvm.emit_c_interface}
    func.func private @by_pointer($T) -> ($T, $T) attributes {llvm.emit_c_interface}
    func.func @defined(%a: $T, %b: $T) -> ($T, $T) attributes {llvm.emit_c_interface} {
      return %b, %a : $T, $T
    }";

const INDIRECT_CALLS: &str = "
    func.func private @first(%a: $T, %b: $T) -> $T {
      return %a : $T
    }
    func.func private @second(%a: $T, %b: $T) -> $T {
      return %b : $T
    }
    func.func @indirect(%a: $T, %b: $T) -> ($T, $T) {
      %f = constant @first : ($T, $T) -> $T
      %g = constant @second : ($T, $T) -> $T
      %x = call_indirect %f(%a, %b) : ($T, $T) -> $T
      %y = call_indirect %g(%a, %b) : ($T, $T) -> $T
      return %x, %y : $T, $T
    }";

/// The patterns of `--convert-func-to-llvm`.
pub fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    let calling = [llvm::Call::NAME, llvm::ExtractValue::NAME];
    crate::function_scoped([
        Pattern::converting("func-to-llvm", types, function::lower)
            .generates([llvm::Func::NAME])
            .example(CALLS)
            .example(C_INTERFACE)
            .example(PROMISES),
        Pattern::converting("return-to-llvm", types, lower_return)
            .generates([llvm::Return::NAME, llvm::Poison::NAME, llvm::InsertValue::NAME])
            .example(CALLS),
        Pattern::converting("call-to-llvm", types, lower_call)
            .generates(calling)
            .example(CALLS)
            .example(PROMISES),
        Pattern::converting("call-indirect-to-llvm", types, lower_call_indirect)
            .generates(calling)
            .example(INDIRECT_CALLS),
        Pattern::converting("func-constant-to-llvm", types, lower_constant)
            .generates([llvm::AddressOf::NAME])
            .example(INDIRECT_CALLS),
    ])
}

/// The one result type that stands for `types`, unless there are none.
fn packed(cx: &Context, types: &[Type]) -> Option<Type> {
    match *types {
        [] => None,
        [ty] => Some(ty),
        _ => Some(llvm::struct_type(cx, types)),
    }
}

fn lower_return(op: func::Return, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let value = match *operands.all() {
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

fn lower_call(op: func::Call, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let callee = op.callee(rw);
    let mut state =
        llvm::Call::new(operands.all(), &[], callee).with("no_inline", op.no_inline(rw));
    // The callee is an `llvm.func` already if an earlier conversion has lowered it.
    let callee = rw.symbol(op, callee);
    state = state.with("CConv", convention(rw, callee));
    if let Some(callee) =
        callee.and_then(|it| rw.cast(it)).filter(|&it| function::is_variadic(rw, it))
    {
        state = state.with("var_callee_type", function::converted_signature(rw, callee)?);
    } else if let Some(callee) = callee.and_then(|it| rw.cast::<llvm::Func>(it))
        && callee.function_type(rw).variadic
    {
        state = state.with("var_callee_type", callee.function_type(rw).intern(rw));
    }
    replace_call(rw, op.op(), operands, state)
}

/// The calling convention of `function`, which lowering passes on, unless it is that of C.
fn convention(module: &Module, function: Option<Op>) -> Option<Attr> {
    let stated = module.attr(function?, "CConv")?;
    module
        .as_enum(stated, llvm::CallingConvention::DEFINITION)
        .filter(|&it| it != llvm::CallingConvention::C.bits())
        .map(|_| stated)
}

fn lower_call_indirect(
    op: func::CallIndirect,
    operands: &Adaptor,
    rw: &mut Rewriter<'_>,
) -> MatchResult {
    replace_call(rw, op.op(), operands, llvm::Call::new(operands.all(), &[], None::<Attr>))
}

fn replace_call(
    rw: &mut Rewriter<'_>,
    op: Op,
    operands: &Adaptor,
    mut state: OpState,
) -> MatchResult {
    let originals: TypeList = rw.result_types(op).collect();
    let types = rw.convert_types(&originals)?;
    // These describe values one by one, so they fit only where each stays one value.
    if let Some(attrs) = rw.attr(op, "arg_attrs").filter(|_| operands.is_one_to_one()) {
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
    let mut values = rw.results(call).to_vec();
    if types.len() > 1 {
        let all = values[0];
        values =
            (0..types.len() as i64).map(|index| llvm::extract_value(rw, all, &[index])).collect();
    }
    rw.replace_op_split(op, &values)
}

fn lower_constant(op: func::Constant, _: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let function = rw.symbol(op, op.value(rw));
    if convention(rw, function).is_some() {
        return Err(
            "its function has a calling convention that an indirect call would not use".into()
        );
    }
    let state = llvm::AddressOf::new(op.value(rw)).result(rw.converted_result_type(op)?);
    let state = carry::<llvm::AddressOf>(rw, state, rw.attributes(op))?;
    rw.replace_op_with(op, state);
    Ok(())
}

pub(crate) const PASSES: &[pebble_conversion::PassDef] = &[pebble_conversion::PassDef::new(
    "convert-func-to-llvm",
    "Lower func to llvm",
    |options, setup| crate::passes::one_to_llvm("func-to-llvm", options, setup),
)
.options(&[
    crate::passes::INDEX_WIDTH,
    crate::passes::ROLLBACK,
    ("use-bare-ptr-memref-call-conv", "Accepted as in MLIR; memrefs are not lowered"),
])];
