//! Lowers a run-time check to a branch to a block at the end of the function that calls
//! `pebble_trap`.

use pebble_conversion::{Adaptor, MatchResult, Pattern, Rewriter, TypeConverter};
use pebble_dialects::pebble::{self, TrapKind, can_trap};
use pebble_dialects::{cf, llvm};
use pebble_ir::{Block, Module, Op, OpKind, OpState, Region, Type, Value};

use super::calls::{call_runtime, constant_bytes, points_at};
use super::{examples, lower};

/// The ops that [`branch`] creates, besides the branch itself.
pub(super) const GENERATED: [&str; 6] = [
    llvm::Constant::NAME,
    llvm::Global::NAME,
    llvm::AddressOf::NAME,
    llvm::Func::NAME,
    llvm::Call::NAME,
    llvm::Unreachable::NAME,
];

pub(super) fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    vec![
        lower("to-branch", types, assert)
            .generates([cf::CondBr::NAME])
            .generates(GENERATED)
            .example(examples::SEVERAL_CHECKS),
    ]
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

/// Splits the block before `op`, and ends the first half with the branch that `choose` returns.
/// `choose` receives two blocks: one that traps with `kind` at the position of `op`, and the
/// continuation.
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
    let earlier = earlier_arguments(rw, region);
    let trap = rw.append_block(region, &[]);
    rw.go_to_end(head);
    rw.create(choose(trap, go_on));

    let (file, line, column) = match rw.file_position(rw.location(op)) {
        Some(position) => (position.file, position.line, position.column),
        None => (rw.name("<unknown>"), 0, 0),
    };
    // Consecutive checks often differ only in the line. The other arguments are created in the
    // entry block so that the next check can reuse them, which saves three operations in ten.
    rw.go_to(rw.block_start(rw.first_block(region).unwrap_or(head)));
    let kind = number(rw, earlier[0], kind.bits());
    let file = match earlier[1].filter(|&address| points_at(rw, op, address, file)) {
        Some(address) => address,
        None => constant_bytes(rw, op, file),
    };
    let column = number(rw, earlier[3], column);

    rw.go_to_end(trap);
    let line = number(rw, None, line);
    call_runtime(rw, op, "pebble_trap", &[kind, file, line, column])?;
    rw.create(llvm::Unreachable::new());
    rw.go_to(point);
    Ok(())
}

/// Returns those arguments of the call in the last trap block that are defined in the entry block.
#[inline]
fn earlier_arguments(module: &Module, region: Region) -> [Option<Value>; 4] {
    let end = module.last_block(region).and_then(|block| module.last_op(block));
    let arguments = end.and_then(|end| module.previous_op(end)).map(|call| module.operands(call));
    let is_shared = |&value: &Value| module.defining_block(value) == module.first_block(region);
    std::array::from_fn(|index| arguments?.get(index).copied().filter(is_shared))
}

/// Returns `earlier` if it is the `i32` constant `value`, and otherwise builds that constant.
#[inline]
fn number(rw: &mut Rewriter<'_>, earlier: Option<Value>, value: u32) -> Value {
    let is_same = |&earlier: &Value| {
        let constant =
            rw.defined_by::<llvm::Constant>(earlier).and_then(|it| rw.as_int(it.value(rw)));
        rw.type_of(earlier) == Type::I32
            && constant.is_some_and(|it| it.width() == 32 && it.to_u64() == Some(value.into()))
    };
    earlier.filter(is_same).unwrap_or_else(|| llvm::constant(rw, Type::I32, value.into()))
}
