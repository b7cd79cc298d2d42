//! Lowering `cf.assert` to a branch, `puts` and `abort`.

use pebble_conversion::{Adaptor, MatchResult, Rewriter};
use pebble_dialects::{cf, llvm};
use pebble_ir::{InsertPoint, OpKind};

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
    let text = rw.bytes(op.message(rw)).to_vec();
    let message = library::c_string(rw, op, "assert_msg", &text);
    library::call(rw, op, "puts", &[message], None)?;
    library::call(rw, op, "abort", &[], None)?;
    rw.create(llvm::Unreachable::new());
    rw.erase_op(op);
    Ok(())
}
