//! Looking for a counterexample in which an argument of an `llvm.func` is `undef`.
//!
//! `undef` may be another value at each use, so LLVM code that uses an argument twice can be right on
//! every value and on poison, and still be wrong. No engine knows `undef`. Here each use gets its own
//! copy of the ops that lead to it from the argument, and each copy starts at a frozen poison.

use std::collections::HashSet;
use std::time::Duration;

use pebble_dialects::llvm;
use pebble_ir::definition::Effects;
use pebble_ir::meaning::Environment;
use pebble_ir::{Block, Builder, InsertPoint, Module, Op, Value, ValueMap};
use pebble_refine::smt::Solver;
use pebble_refine::{Pair, Routine, Verdict};
use regex_lite::Regex;

/// The queries are quantified, and one that is not answered soon is seldom answered at all.
const PATIENCE: Duration = Duration::from_secs(3);
/// Copies double with each value that is used twice.
const MOST_COPIES: usize = 256;

/// The report of a counterexample with one argument `undef`, for a `pair` that holds without.
pub(super) fn counterexample(
    module: &Module,
    pair: &Pair<'_>,
    environment: Environment,
    mut solver: Solver,
) -> Option<String> {
    solver.timeout = solver.timeout.min(PATIENCE);
    let functions = [pair.source().op(), pair.target().op()];
    let [source, target] = functions.map(|function| straight_line(module, function));
    let (source, target) = (source?, target?);
    let signature = pair.source().function()?;
    // To return `undef` there is undefined behavior, which copies do not show.
    if signature.results.iter().any(|result| result.noundef)
        || !module.argument_types(source).eq(module.argument_types(target))
    {
        return None;
    }
    (0..signature.params.len()).filter(|&index| !signature.params[index].noundef).find_map(
        |index| {
            let mut module = module.clone();
            // A target that looks once sees an ordinary value.
            (separate_uses(&mut module, target, index)? > 1).then_some(())?;
            separate_uses(&mut module, source, index)?;
            let [source, target] = functions.map(|op| Routine::new(&module, op, environment).ok());
            match solver.prove(&Pair::new(&source?, &target?).ok()?) {
                Verdict::Invalid(found) => Some(with_undef(&found.to_string(), index)),
                _ => None,
            }
        },
    )
}

/// The body of an `llvm.func` that is one block of ops without effects.
fn straight_line(module: &Module, function: Op) -> Option<Block> {
    let body = module.child_blocks(module.cast::<llvm::Func>(function)?).next()?;
    // An intrinsic may be undefined on `undef`, which copies do not show.
    let has_promises = |op| {
        let lists = [llvm::annotations::ARGUMENTS, llvm::annotations::RESULTS]
            .map(|it| module.attr(op, it));
        let mut all = lists.into_iter().flatten().filter_map(|it| module.as_array(it)).flatten();
        all.any(|&it| module.dictionary_entry(it, "llvm.noundef").is_some())
    };
    let is_plain = |op| module.definition(op).effects == Effects::None && !has_promises(op);
    (module.next_block(body).is_none() && module.ops(body).all(is_plain)).then_some(body)
}

/// Makes argument `index` of `body` a new choice at each use, and counts those.
fn separate_uses(module: &mut Module, body: Block, index: usize) -> Option<usize> {
    let argument = module.arguments(body)[index];
    let mut varying: HashSet<Value> = HashSet::from([argument]);
    for op in module.ops(body).filter(|&op| !module.is::<llvm::Freeze>(op)) {
        if module.operands(op).iter().any(|operand| varying.contains(operand)) {
            varying.extend(module.results(op).iter());
        }
    }
    // Backwards, so that each copy is visited after it is made. An op's last use keeps the original.
    let (mut next, mut copies, mut choices) = (module.last_op(body), 0, 0);
    while let Some(op) = next {
        for (slot, operand) in module.operands(op).to_vec().into_iter().enumerate() {
            if operand == argument {
                let mut builder = Builder::before(module, op);
                let poison = builder.value(llvm::Poison::new().result(builder.type_of(operand)));
                let choice = builder.value(llvm::Freeze::new(poison));
                module.set_operand(op, slot, choice);
                choices += 1;
            } else if varying.contains(&operand) && !module.has_one_use(operand) {
                let mut copy = ValueMap::default();
                module.clone_op(module.defining_op(operand)?, InsertPoint::Before(op), &mut copy);
                module.set_operand(op, slot, copy[&operand]);
                copies += 1;
            }
        }
        (copies <= MOST_COPIES).then_some(())?;
        next = module.previous_op(op);
    }
    Some(choices)
}

/// `report`, in which argument `index` has a value that nothing reads, with `undef` in its place.
fn with_undef(report: &str, index: usize) -> String {
    let value = Regex::new(r" = (\[[^\]]*\]|[^,\n]*)").expect("the pattern is valid");
    let mut report = report.to_owned();
    if let Some(found) = value.find_iter(&report).nth(index).map(|found| found.range()) {
        report.replace_range(found, " = undef");
    }
    report
}
