//! The verifiers of `scf`. They mainly check that types match along every control-flow edge between
//! an operation and its regions.

use std::collections::HashSet;

use pebble_ir::{Block, Diagnostic, Module, Op, OpKind, Type, Value};

use super::ops::only_block;
use super::{
    Condition, ExecuteRegion, For, If, IndexSwitch, Parallel, Reduce, ReduceReturn, While, Yield,
};
use crate::arith;

type Verdict = Result<(), Diagnostic>;

pub(super) fn if_shape(module: &Module, op: Op) -> Verdict {
    takes_no_arguments(module, op)?;
    if !module.results(op).is_empty() && If::assume(op).else_block(module).is_none() {
        return Err(module.op_error(op, "must have an else block if defining values"));
    }
    Ok(())
}

pub(super) fn yields_results(module: &Module, op: Op) -> Verdict {
    module
        .child_blocks(op)
        .try_for_each(|block| terminator::<Yield>(module, op, block).map(drop))?;
    exits_with_results(module, op)
}

pub(super) fn exits_with_results(module: &Module, op: Op) -> Verdict {
    let terminators = module.child_blocks(op).filter_map(|block| module.last_op(block));
    for exit in terminators.filter(|&last| module.is::<Yield>(last)) {
        let (given, expected) = (module.operand_types(exit), module.result_types(op));
        same_types(module, op, ("yielded values", given), ("results", expected))
            .map_err(|error| error.note_at(module.location(exit), "yielded here"))?;
    }
    Ok(())
}

pub(super) fn for_shape(module: &Module, op: Op) -> Verdict {
    if For::assume(op).inits(module).len() != module.results(op).len() {
        let message = "mismatch in number of loop-carried values and defined values";
        return Err(module.op_error(op, message));
    }
    Ok(())
}

pub(super) fn for_body(module: &Module, op: Op) -> Verdict {
    let body = For::assume(op).body(module);
    terminator::<Yield>(module, op, body)?;
    let mut arguments = module.argument_types(body);
    if arguments.next() != module.operand_types(op).next() {
        let message = "expected induction variable to be same type as bounds and step";
        return Err(module.op_error(op, message));
    }
    let results = || ("results", module.result_types(op));
    same_types(module, op, ("initial values", module.operand_types(op).skip(3)), results())?;
    same_types(module, op, ("region iter_args", arguments), results())?;
    exits_with_results(module, op)
}

pub(super) fn parallel_shape(module: &Module, op: Op) -> Verdict {
    let parallel = Parallel::assume(op);
    let (steps, counters) = (parallel.steps(module), parallel.counters(module));
    let bounds = [parallel.lower_bounds(module), parallel.upper_bounds(module)];
    let stalls = |&step: &Value| {
        arith::int_value(module, step).is_some_and(|step| step.is_zero() || step.is_negative())
    };
    let fault = if steps.is_empty() {
        Some("needs at least one dimension")
    } else if bounds.iter().chain([&counters]).any(|list| list.len() != steps.len()) {
        Some("expects as many induction variables, lower bounds and upper bounds as steps")
    } else if steps.iter().any(stalls) {
        Some("has a constant step that is not positive")
    } else if counters.iter().any(|&counter| module.type_of(counter) != Type::INDEX) {
        Some("expects its induction variables to be of index type")
    } else {
        None
    };
    fault.map_or(Ok(()), |message| Err(module.op_error(op, message)))?;
    let reduce = terminator::<Reduce>(module, op, parallel.body(module))?;
    let results = || ("results", module.result_types(op));
    let inits = module.operand_types(op).skip(3 * steps.len());
    same_types(module, op, ("initial values", inits), results())?;
    let has_one_each = reduce.reductions(module).len() == module.results(op).len();
    let blamed = if has_one_each { reduce.op() } else { op };
    same_types(module, blamed, ("reduced values", module.operand_types(reduce)), results())
}

pub(super) fn reductions(module: &Module, op: Op) -> Verdict {
    let (values, regions) = (module.operands(op).len(), module.regions(op).len());
    if values != regions {
        return Err(module.op_error(op, format!("has {regions} regions for {values} values")));
    }
    for (block, ty) in module.child_blocks(op).zip(module.operand_types(op)) {
        let arguments = ("region arguments", module.argument_types(block));
        same_types(module, op, arguments, ("values to combine", [ty, ty].into_iter()))?;
        let exit = terminator::<ReduceReturn>(module, op, block)?.op();
        let returned = ("returned values", module.operand_types(exit));
        same_types(module, exit, returned, ("reduced values", [ty].into_iter()))?;
    }
    Ok(())
}

pub(super) fn while_terminators(module: &Module, op: Op) -> Verdict {
    terminator::<Condition>(module, op, While::assume(op).before_block(module))?;
    terminator::<Yield>(module, op, While::assume(op).after_block(module)).map(drop)
}

pub(super) fn while_edges(module: &Module, op: Op) -> Verdict {
    let repeat = While::assume(op);
    let (before, after) = (repeat.before_block(module), repeat.after_block(module));
    let (condition, back) = (repeat.condition(module), terminator::<Yield>(module, op, after)?);
    let before = || ("'before' arguments", module.argument_types(before));
    let forwarded = || ("'scf.condition' values", module.operand_types(condition).skip(1));
    same_types(module, op, ("initial values", module.operand_types(op)), before())?;
    same_types(module, op, forwarded(), ("'after' arguments", module.argument_types(after)))?;
    same_types(module, op, forwarded(), ("results", module.result_types(op)))?;
    same_types(module, op, ("yielded values", module.operand_types(back)), before())
}

pub(super) fn switch_cases(module: &Module, op: Op) -> Verdict {
    let switch = IndexSwitch::assume(op);
    let (cases, regions) = (switch.cases(module), switch.case_regions(module).len());
    if cases.len() != regions {
        let message = format!("has {regions} case regions but {} case values", cases.len());
        return Err(module.op_error(op, message));
    }
    let mut seen = HashSet::new();
    if let Some(case) = cases.iter().find(|&case| !seen.insert(case)) {
        return Err(module.op_error(op, format!("has duplicate case value: {case}")));
    }
    yields_results(module, op)?;
    takes_no_arguments(module, op)
}

pub(super) fn region_shape(module: &Module, op: Op) -> Verdict {
    let region = ExecuteRegion::assume(op).region(module);
    if module.first_block(region).is_none() {
        return Err(module.op_error(op, "region needs to have at least one block"));
    }
    if !module.arguments(only_block(module, region)).is_empty() {
        return Err(module.op_error(op, "region cannot have any arguments"));
    }
    Ok(())
}

fn takes_no_arguments(module: &Module, op: Op) -> Verdict {
    match module.child_blocks(op).position(|block| !module.arguments(block).is_empty()) {
        Some(index) => {
            Err(module.op_error(op, format!("region #{index} should have no arguments")))
        }
        None => Ok(()),
    }
}

/// The last operation of `block`, which must be a `K`.
fn terminator<K: OpKind>(module: &Module, op: Op, block: Block) -> Result<K, Diagnostic> {
    let last = module.last_op(block);
    last.and_then(|last| module.cast(last)).ok_or_else(|| {
        let found = last.map_or("nothing".to_owned(), |last| format!("'{}'", module.name_of(last)));
        module.op_error(op, format!("expects a region to end with '{}', found {found}", K::NAME))
    })
}

/// Checks that two named lists of types are equal.
fn same_types(
    module: &Module,
    op: Op,
    (source, given): (&str, impl ExactSizeIterator<Item = Type>),
    (target, expected): (&str, impl ExactSizeIterator<Item = Type>),
) -> Verdict {
    let message = if given.len() != expected.len() {
        format!("different number of {source} and {target}: {} != {}", given.len(), expected.len())
    } else if let Some((index, (a, b))) = given.zip(expected).enumerate().find(|(_, (a, b))| a != b)
    {
        let (a, b) = (module.show_type(a), module.show_type(b));
        format!("{source} and {target} have different types at #{index}: '{a}' != '{b}'")
    } else {
        return Ok(());
    };
    Err(module.op_error(op, message))
}
