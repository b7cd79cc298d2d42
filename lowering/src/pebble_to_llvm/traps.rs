//! A check becomes a branch to a block, at the end of the function, that calls `pebble_trap`.

use pebble_conversion::{Adaptor, MatchResult, Pattern, Rewriter, TypeConverter};
use pebble_dialects::pebble::{self, TrapKind, can_trap};
use pebble_dialects::{cf, llvm};
use pebble_ir::{Block, Op, OpKind, OpState, Type};

use super::calls::{call_runtime, constant_bytes};
use super::lower;

/// What [`branch`] makes, besides the branch.
pub(super) const GENERATED: [&str; 6] = [
    llvm::Constant::NAME,
    llvm::Global::NAME,
    llvm::AddressOf::NAME,
    llvm::Func::NAME,
    llvm::Call::NAME,
    llvm::Unreachable::NAME,
];

pub(super) fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    vec![lower("to-branch", types, assert).generates([cf::CondBr::NAME]).generates(GENERATED)]
}

fn assert(op: pebble::Assert, args: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let kind = op.kind(rw);
    if can_trap(rw, op, kind) {
        rw.require_branches(op)?;
        branch(rw, op.into(), kind, |trap, go_on| cf::CondBr::new(args[0], &[], &[], go_on, trap))?;
    }
    rw.erase_op(op);
    Ok(())
}

/// Ends the block before `op` with what `choose` makes of two blocks: one that traps with `kind` at
/// the position of `op`, and one that goes on.
#[inline]
pub(super) fn branch(
    rw: &mut Rewriter<'_>,
    op: Op,
    kind: TrapKind,
    choose: impl FnOnce(Block, Block) -> OpState,
) -> MatchResult {
    let point = rw.point();
    let head = rw.block_at(point);
    let region = rw.parent_region(head).ok_or("its block is in no region")?;
    let go_on = rw.split_block(point);
    let trap = rw.append_block(region, &[]);
    rw.go_to_end(head);
    rw.create(choose(trap, go_on));

    rw.go_to_end(trap);
    let (file, line, column) = match rw.file_position(rw.location(op)) {
        Some(position) => (position.file, position.line, position.column),
        None => (rw.name("<unknown>"), 0, 0),
    };
    let [kind, line, column] =
        [kind.bits(), line, column].map(|number| llvm::constant(rw, Type::I32, number.into()));
    let file = constant_bytes(rw, op, file);
    call_runtime(rw, op, "pebble_trap", &[kind, file, line, column])?;
    rw.create(llvm::Unreachable::new());
    rw.go_to(point);
    Ok(())
}
