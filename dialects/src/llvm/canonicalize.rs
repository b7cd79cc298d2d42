//! The canonicalization patterns of `llvm`.

use pebble_conversion::Pattern;
use pebble_ir::{Module, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{ExtractValue, InsertValue};

/// The patterns that `--canonicalize` applies to this dialect. MLIR has only folds, and these
/// patterns do the same work where a fold would take quadratic time.
pub fn canonicalizations() -> Vec<Pattern> {
    vec![skip_insertions()]
}

/// Makes each `llvm.extractvalue` from a chain of `llvm.insertvalue` skip the insertions that do not
/// affect its member. The fold walks the chain once for each extraction, and gives up if it is long.
/// This pattern walks it once for all of them.
fn skip_insertions() -> Pattern {
    Pattern::new("extract-skip-insertions", |op: ExtractValue, rw| {
        let last = rw.defined_by::<InsertValue>(op.container(rw)).ok_or("it reads no insertion")?;
        if last.position(rw).iter().zip(op.position(rw)).all(|(a, b)| a == b) {
            return Err("the last insertion affects its member".into());
        }
        for (extraction, container) in earliest_containers(rw, first_insertion(rw, last)) {
            rw.set_operand(extraction, 0, container);
        }
        Ok(())
    })
    .example(
        "llvm.func @f(%a: $T, %b: $T) -> $T {
           %0 = llvm.mlir.zero : !llvm.array<2 x array<2 x $T>>
           %1 = llvm.insertvalue %a, %0[0, 1] : !llvm.array<2 x array<2 x $T>>
           %row = llvm.extractvalue %1[0] : !llvm.array<2 x array<2 x $T>>
           %2 = llvm.insertvalue %row, %1[1] : !llvm.array<2 x array<2 x $T>>
           %left = llvm.insertvalue %b, %2[${0|1}, 1] : !llvm.array<2 x array<2 x $T>>
           %right = llvm.insertvalue %b, %2[${0|1}, 0] : !llvm.array<2 x array<2 x $T>>
           %x = llvm.extractvalue %left[${0|1}, 0] : !llvm.array<2 x array<2 x $T>>
           %other = llvm.extractvalue %right[0] : !llvm.array<2 x array<2 x $T>>
           %y = llvm.extractvalue %other[1] : !llvm.array<2 x $T>
           %z = llvm.extractvalue %right[1, 1] : !llvm.array<2 x array<2 x $T>>
           llvm.return ${%x|%y|%z} : $T
         }",
    )
}

/// Returns the start of the chain that ends in `last`. In unreachable code, a chain may be a cycle.
fn first_insertion(module: &Module, last: InsertValue) -> InsertValue {
    let mut seen = FxHashSet::default();
    let chain = std::iter::successors(Some(last), |it| module.defined_by(it.container(module)));
    chain.take_while(|it| seen.insert(it.result(module))).last().unwrap_or(last)
}

/// A set of insertions, described by their positions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Writes<'m> {
    /// Those at exactly this position.
    At(&'m [i64]),
    /// Those into a member of the value at this position, at any depth.
    Within(&'m [i64]),
}

/// Visits the tree of insertions that starts at `first`. Returns each extraction from the tree, with
/// the earliest container that already has its member.
fn earliest_containers(module: &Module, first: InsertValue) -> Vec<(ExtractValue, Value)> {
    // The results of the insertions on the way from `first`, after the container of `first`.
    let mut path = vec![first.container(module)];
    // The latest of each set of insertions, as an index into `path`, and a log to undo its updates.
    let (mut latest, mut undo) = (FxHashMap::<Writes<'_>, usize>::default(), Vec::new());
    let (mut pending, mut found) = (vec![(first, 1, 0)], Vec::new());
    while let Some((insertion, depth, undo_len)) = pending.pop() {
        let (result, position) = (insertion.result(module), insertion.position(module));
        latest.extend(undo.drain(undo_len..).rev());
        path.truncate(depth);
        path.push(result);
        let outer = (0..position.len()).map(|len| Writes::Within(&position[..len]));
        for writes in outer.chain([Writes::At(position)]) {
            undo.push((writes, latest.insert(writes, depth).unwrap_or(0)));
        }
        for user in module.uses(result).filter(|it| it.index == 0).map(|it| it.op) {
            if let Some(extraction) = module.cast::<ExtractValue>(user) {
                let read = extraction.position(module);
                let whole = (0..=read.len()).map(|len| Writes::At(&read[..len]));
                let depths = whole.chain([Writes::Within(read)]).filter_map(|it| latest.get(&it));
                found.push((extraction, path[depths.max().copied().unwrap_or(0)]));
            }
            let next = module.cast::<InsertValue>(user).filter(|&it| it != first);
            pending.extend(next.map(|it| (it, depth + 1, undo.len())));
        }
    }
    found
}
