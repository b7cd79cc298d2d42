//! Lowers `scf` to `cf` branches, producing the same blocks as MLIR.
//!
//! Each pattern splits the block at its operation and moves the blocks of the regions in between.
//! The new branches keep the original types. In a conversion that also lowers `cf`, the arguments
//! of a block are therefore converted together with the first branch to it.

mod choices;
mod loops;

use pebble_conversion::{Mismatch, Pattern, Rewriter, TypeConverter, ValueList};
use pebble_ir::{Block, InsertPoint, Op};

/// The patterns that lower `scf` to `cf` and `arith`. `types` converts the arguments of blocks
/// that no branch leads to.
pub fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    let patterns = [
        choices::if_else(),
        choices::index_switch(),
        choices::execute_region(types),
        loops::for_loop(),
        loops::parallel(),
        loops::do_while(),
        loops::while_loop(),
    ];
    crate::function_scoped(patterns.map(Pattern::adds_no_symbols))
}

/// Splits the block of `op` just before `op`, and returns both halves.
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

/// Erases the terminator of `block`, moves the insertion point there, and returns its operands.
pub(crate) fn take_terminator(rw: &mut Rewriter<'_>, block: Block) -> ValueList {
    let exit = rw.last_op(block).expect("a block of an 'scf' operation has a terminator");
    let values = ValueList::from_slice(rw.operands(exit));
    rw.go_to_end(block);
    rw.erase_op(exit);
    values
}

/// Uses the location of the terminator of `block` for the ops that are built next.
pub(crate) fn locate_at_terminator(rw: &mut Rewriter<'_>, block: Block) {
    if let Some(location) = rw.last_op(block).map(|exit| rw.location(exit)) {
        rw.use_location(location);
    }
}
