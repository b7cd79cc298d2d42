//! Lowering `cf.assert` to a branch, `puts` and `abort`.

use pebble_conversion::{Adaptor, MatchResult, Rewriter};
use pebble_dialects::cf;
use pebble_dialects::llvm::{self, GepFlags, GepIndex, Linkage};
use pebble_ir::{Attr, Dimension, InsertPoint, OpKind, Type, TypeKind, Value};

use crate::func_to_llvm::library;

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
    library::call(rw, op, "puts", &[message], None)?;
    library::call(rw, op, "abort", &[], None)?;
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
