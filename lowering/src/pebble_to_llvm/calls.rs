//! Lowers printing and strings, and declares the runtime functions and string constants that
//! lowered code needs.

use pebble_conversion::{Adaptor, MatchResult, Pattern, Rewriter, TypeConverter, TypeList};
use pebble_dialects::{arith, func, llvm, pebble};
use pebble_ir::{Module, Name, Op, OpKind, Type, Value};

use super::{examples, lower};

const CALL: [&str; 2] = [llvm::Func::NAME, llvm::Call::NAME];

pub(super) fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    vec![
        lower("int-to-calls", types, print_int)
            .generates([arith::ExtUI::NAME, arith::ExtSI::NAME])
            .generates(CALL)
            .example(examples::PRINT_INTEGER)
            .example(examples::RUNTIME_DECLARED),
        lower("float-to-calls", types, |op, args, rw| match *args.all() {
            [value] if rw.type_of(value) == Type::F64 => {
                print_line(rw, op, "pebble_print_float", &[value])
            }
            _ => Err("its operand is not a float".into()),
        })
        .generates(CALL)
        .example(examples::PRINT_FLOAT),
        lower("string-to-calls", types, |op, args, rw| match args.all() {
            pair @ [_, _] => print_line(rw, op, "pebble_print_str", pair),
            _ => Err("its operand is not a string".into()),
        })
        .generates(CALL)
        .example(examples::PRINT_STRING),
        lower("to-global", types, string)
            .generates([llvm::Global::NAME, llvm::AddressOf::NAME, arith::Constant::NAME])
            .example(examples::PRINT_STRING)
            .example(examples::STRING_THROUGH_CALL)
            .example(examples::NAME_TAKEN),
    ]
}

fn print_int(op: pebble::Print, args: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let (callee, value) = match rw.int_width(rw.type_of(op.input(rw))) {
        Some(1) => ("pebble_print_bool", rw.value(arith::ExtUI::new(args[0]).result(Type::I32))),
        Some(64) => ("pebble_print_int", args[0]),
        Some(_) => ("pebble_print_int", rw.value(arith::ExtSI::new(args[0]).result(Type::I64))),
        None => return Err("its operand is not an integer".into()),
    };
    print_line(rw, op, callee, &[value])
}

fn print_line(
    rw: &mut Rewriter<'_>,
    op: pebble::Print,
    callee: &str,
    arguments: &[Value],
) -> MatchResult {
    call_runtime(rw, op.op(), callee, arguments)?;
    call_runtime(rw, op.op(), "pebble_print_newline", &[])?;
    rw.erase_op(op);
    Ok(())
}

fn string(op: pebble::Str, _: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let text = op.value(rw);
    let length = rw.bytes(text).len() as i64;
    let pair = [constant_bytes(rw, op.op(), text), arith::int_constant(rw, Type::I64, length)];
    rw.replace_op_n(op, [pair]);
    Ok(())
}

/// Calls a function of the runtime, which the module may have declared or defined already.
#[inline]
pub(super) fn call_runtime(
    rw: &mut Rewriter<'_>,
    user: Op,
    callee: &str,
    arguments: &[Value],
) -> MatchResult {
    let name = rw.name(callee);
    let inputs: TypeList = arguments.iter().map(|&argument| rw.type_of(argument)).collect();
    let found = rw.declare_symbol(user, name, |rw| {
        let ty = llvm::func_type(rw, &inputs, None);
        llvm::func(rw, name, ty).op()
    });
    let fits =
        |ty: llvm::FuncType<'_>| *ty.inputs == *inputs && ty.result.is_none() && !ty.variadic;
    if rw.cast::<llvm::Func>(found).is_some_and(|found| fits(found.function_type(rw))) {
        llvm::call(rw, name, arguments, None);
    } else if rw.cast::<func::Func>(found).is_some_and(|it| it.signature(rw) == (&inputs, &[])) {
        rw.create(func::Call::new(arguments, name));
    } else {
        let ty = rw.show_type(rw.function_type(&inputs, &[]));
        return Err(
            format!("@{callee} is the runtime's name for a function '{ty}'; rename yours").into()
        );
    }
    Ok(())
}

/// Returns the address of a zero-terminated global that holds `text`. Equal texts share one global.
/// Its name is derived from a hash of the text, so it can be found without a table.
#[inline]
pub(super) fn constant_bytes(rw: &mut Rewriter<'_>, user: Op, text: Name) -> Value {
    let mut hash = fnv1a(rw.bytes(text));
    loop {
        let name = rw.name(format!("pebble.text.{hash:016x}"));
        let found = rw.declare_symbol(user, name, |rw| {
            let global = llvm::string_global(rw, name, &[rw.bytes(text), &[0]].concat());
            rw.create(global)
        });
        if holds(rw, found, text) {
            return llvm::address_of(rw, name);
        }
        hash = hash.wrapping_add(1);
    }
}

/// Whether `address` is one that [`constant_bytes`] could return for `text`.
#[inline]
pub(super) fn points_at(rw: &mut Rewriter<'_>, user: Op, address: Value, text: Name) -> bool {
    let name = rw.defined_by::<llvm::AddressOf>(address).map(|it| it.global_name(rw));
    name.and_then(|name| rw.symbol(user, name)).is_some_and(|global| holds(rw, global, text))
}

fn holds(module: &Module, symbol: Op, text: Name) -> bool {
    let is_plain = |global: &llvm::Global| {
        global.is_constant(module)
            && global.linkage(module) == llvm::Linkage::Private
            && global.addr_space(module) == 0
    };
    let value = module.cast(symbol).filter(is_plain).and_then(|global| global.value(module));
    let held = value.and_then(|value| module.bytes(module.as_string(value)?).strip_suffix(&[0]));
    held == Some(module.bytes(text))
}

/// A hash that is stable across platforms and releases, since it appears in the output.
fn fnv1a(bytes: &[u8]) -> u64 {
    let step = |hash: u64, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    bytes.iter().fold(0xcbf2_9ce4_8422_2325, step)
}
