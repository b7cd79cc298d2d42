//! Lowers `scf` to the branches of `cf`, block for block as MLIR does.
//!
//! Each pattern splits the block at its operation and moves the regions' blocks in between. The
//! branches keep the types they are given, so a conversion that also lowers `cf` converts each
//! block's arguments with the first branch to it.

mod choices;
mod loops;

use pebble_conversion::{Mismatch, Pattern, Rewriter, TypeConverter, ValueList};
use pebble_ir::{Block, InsertPoint, Op};

/// The patterns that lower `scf` to `cf` and `arith`. `types` converts the arguments of blocks
/// that no branch leads to.
pub fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    crate::function_scoped([
        choices::if_else(),
        choices::index_switch(),
        choices::execute_region(types),
        loops::for_loop(),
        loops::parallel(),
        loops::do_while(),
        loops::while_loop(),
    ])
}

/// Splits the block of `op` just before it, and gives both halves.
fn split_at(rw: &mut Rewriter<'_>, op: Op) -> Result<(Block, Block), Mismatch> {
    rw.require_branches(op)?;
    let head = rw.block_at(InsertPoint::Before(op));
    Ok((head, rw.split_block(InsertPoint::Before(op))))
}

/// Gives `block` one argument for each result of `op`.
fn receive_results(rw: &mut Rewriter<'_>, block: Block, op: Op) -> ValueList {
    let (results, location) = (rw.results(op), rw.location(op));
    let receive = |result| {
        let ty = rw.type_of(result);
        rw.add_argument(block, ty, location)
    };
    results.iter().map(receive).collect()
}

/// Erases the terminator of `block`, and builds in its place. Gives the operands that it had.
pub(crate) fn take_terminator(rw: &mut Rewriter<'_>, block: Block) -> ValueList {
    let exit = rw.last_op(block).expect("a block of an 'scf' operation has a terminator");
    let values = ValueList::from_slice(rw.operands(exit));
    rw.go_to_end(block);
    rw.erase_op(exit);
    values
}

/// Gives what is built from now on the location of the terminator of `block`.
pub(crate) fn locate_at_terminator(rw: &mut Rewriter<'_>, block: Block) {
    if let Some(location) = rw.last_op(block).map(|exit| rw.location(exit)) {
        rw.use_location(location);
    }
}
