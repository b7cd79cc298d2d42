//! Lowering `cf.assert` to a branch, `puts` and `abort`.

use pebble_conversion::{Adaptor, MatchResult, Rewriter};
use pebble_dialects::llvm::{self, GepFlags, GepIndex, Linkage};
use pebble_dialects::{cf, func};
use pebble_ir::{Attr, Dimension, InsertPoint, OpKind, Type, TypeKind, Value};

pub(super) const GENERATED: [&str; 7] = [
    llvm::CondBr::NAME,
    llvm::Global::NAME,
    llvm::Func::NAME,
    llvm::AddressOf::NAME,
    llvm::Gep::NAME,
    llvm::Call::NAME,
    llvm::Unreachable::NAME,
];

pub(super) fn lower(op: cf::Assert, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    rw.require_branches(op)?;
    let here = InsertPoint::Before(op.op());
    let head = rw.block_at(here);
    let region = rw.parent_region(head).ok_or("it is in no region")?;
    let rest = rw.split_block(here);
    let failure = rw.append_block(region, &[]);
    rw.go_to_end(head);
    rw.create(llvm::CondBr::new(operands[0], &[], &[], rest, failure));
    rw.go_to_end(failure);
    let message = message(rw, op);
    call_libc(rw, op, "puts", &[message])?;
    call_libc(rw, op, "abort", &[])?;
    rw.create(llvm::Unreachable::new());
    rw.erase_op(op);
    Ok(())
}

/// The address of a new global that holds the message as a C string.
fn message(rw: &mut Rewriter<'_>, op: cf::Assert) -> Value {
    let bytes = rw.bytes(op.message(rw)).iter().chain(&[0]);
    let bytes: Vec<Attr> = bytes.map(|&byte| rw.int_attr(Type::I8, byte.into())).collect();
    let shape = Some([Dimension::Fixed(bytes.len() as u64)].into());
    let tensor = rw.intern_type(TypeKind::Tensor { shape, element: Type::I8, encoding: None });
    let (value, ty) =
        (rw.dense_attr(tensor, &bytes), llvm::array_type(rw, bytes.len() as u64, Type::I8));
    let name = rw.fresh_symbol(op, "assert_msg");
    let global =
        llvm::Global::new(name, ty, Linkage::Private).with("constant", true).with("value", value);
    rw.declare_symbol(op, name, |rw| rw.create(global));
    let address = llvm::address_of(rw, name);
    llvm::gep(rw, GepFlags::NONE, ty, address, &[GepIndex::Constant(0)])
}

/// Calls a function of the C library. The program may have declared it, with or without a result.
fn call_libc(
    rw: &mut Rewriter<'_>,
    user: cf::Assert,
    function: &str,
    arguments: &[Value],
) -> MatchResult {
    let inputs: Vec<Type> = arguments.iter().map(|&argument| rw.type_of(argument)).collect();
    let (name, ty) = (rw.name(function), llvm::func_type(rw, &inputs, None));
    let callee = rw.declare_symbol(user, name, |rw| llvm::func(rw, name, ty).op());
    // A function that was lowered has given its body to the one before it.
    let holder = rw.previous_op(callee).filter(|_| rw.is_replaced(callee)).unwrap_or(callee);
    let is_external = rw.child_blocks(holder).next().is_none();
    let state = match (rw.cast::<llvm::Func>(callee), rw.cast::<func::Func>(callee)) {
        (Some(callee), _) if is_external && callee.function_type(rw).inputs == inputs => {
            llvm::Call::new(arguments, &[], name)
                .results(callee.function_type(rw).result.as_slice())
        }
        (_, Some(callee)) if is_external && callee.signature(rw).0 == inputs => {
            func::Call::new(arguments, name).results(callee.signature(rw).1)
        }
        _ => {
            return Err(format!(
                "it needs the C library's @{function}, and the module has another"
            )
            .into());
        }
    };
    rw.create(state);
    Ok(())
}
