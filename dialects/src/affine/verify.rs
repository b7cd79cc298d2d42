//! The verifiers of `affine`. They check that maps match their operands, and that bodies match
//! their results.

use pebble_ir::affine::AffineMap;
use pebble_ir::{Diagnostic, Module, Op, OpKind, Type, Value};

use super::ops::{accessed, map_of};
use super::scope::{Validity, as_dimension, as_symbol, is_dimension_alone};
use super::{Apply, For, If, Parallel, Yield};

type Verdict = Result<(), Diagnostic>;

fn require(module: &Module, op: Op, holds: bool, otherwise: &str) -> Verdict {
    if holds { Ok(()) } else { Err(module.op_error(op, otherwise)) }
}

fn input_count(module: &Module, op: Op, expected: usize, given: usize) -> Verdict {
    if expected == given {
        return Ok(());
    }
    let wanted = format!("expects an operand for each of its {expected} dimensions and symbols");
    Err(module.op_error(op, format!("{wanted}, but has {given}")))
}

fn inputs(module: &Module, op: Op, map: &AffineMap, operands: &[Value]) -> Verdict {
    input_count(module, op, map.inputs(), operands.len())?;
    let (dimensions, symbols) = operands.split_at(map.dimensions());
    let (fault, rule) = if dimensions
        .iter()
        .any(|&it| as_dimension(module, it) == Validity::Invalid)
    {
        (
            "operand cannot be used as a dimension id",
            "a dimension is a symbol, the counter of an affine loop, or an 'affine.apply' of dimensions",
        )
    } else if symbols.iter().any(|&it| as_symbol(module, it) == Validity::Invalid) {
        (
            "operand cannot be used as a symbol",
            "a symbol is defined at the top level of its function, or computed from symbols alone",
        )
    } else {
        return Ok(());
    };
    Err(module.op_error(op, fault).note(rule))
}

pub(super) fn apply(module: &Module, op: Op) -> Verdict {
    let (map, operands) = (Apply::assume(op).map(module), module.operands(op));
    input_count(module, op, map.inputs(), operands.len())?;
    require(module, op, map.results().len() == 1, "expects a map with one result")?;
    let holds = !operands[map.dimensions()..].iter().any(|&it| is_dimension_alone(module, it));
    require(module, op, holds, "dimensional operand cannot be used as a symbol")
}

pub(super) fn extremum(module: &Module, op: Op) -> Verdict {
    let map = map_of(module, op);
    input_count(module, op, map.inputs(), module.operands(op).len())?;
    require(module, op, !map.results().is_empty(), "expects a map with at least one result")
}

pub(super) fn access(module: &Module, op: Op) -> Verdict {
    let (map, (memref, operands)) = (map_of(module, op), accessed(module, op));
    let rank = module.shape(module.type_of(memref)).map_or(0, <[_]>::len);
    require(
        module,
        op,
        map.results().len() == rank,
        "expects as many subscripts as the memref has dimensions",
    )?;
    inputs(module, op, map, operands)
}

fn bound(module: &Module, op: Op, map: &AffineMap, operands: &[Value]) -> Verdict {
    require(
        module,
        op,
        !map.results().is_empty(),
        "expects each bound to have at least one result",
    )?;
    inputs(module, op, map, operands)
}

/// Checks that each block of `op` takes `arguments` and ends with `affine.yield`.
fn bodies(
    module: &Module,
    op: Op,
    arguments: impl Iterator<Item = Type> + Clone,
    described: &str,
) -> Verdict {
    module.child_blocks(op).try_for_each(|block| {
        if !module.argument_types(block).eq(arguments.clone()) {
            return Err(module.op_error(op, format!("expects its body to take {described}")));
        }
        let yields = module.last_op(block).is_some_and(|last| module.is::<Yield>(last));
        require(module, op, yields, "expects its regions to end with 'affine.yield'")
    })
}

pub(super) fn for_loop(module: &Module, op: Op) -> Verdict {
    let it = For::assume(op);
    bound(module, op, it.lower_map(module), it.lower_inputs(module))?;
    bound(module, op, it.upper_map(module), it.upper_inputs(module))?;
    require(module, op, it.step(module) > 0, "expects a positive step")?;
    let carries_results =
        it.inits(module).iter().map(|&init| module.type_of(init)).eq(module.result_types(op));
    require(module, op, carries_results, "expects a result for each carried value, of its type")?;
    let arguments = [Type::INDEX].into_iter().chain(module.result_types(op));
    bodies(module, op, arguments, "an index and then the carried values")
}

pub(super) fn if_else(module: &Module, op: Op) -> Verdict {
    let it = If::assume(op);
    inputs(module, op, it.condition(module).map(), it.inputs(module))?;
    let is_whole = it.else_block(module).is_some() || it.results(module).is_empty();
    require(module, op, is_whole, "must have an else block if it has results")?;
    bodies(module, op, std::iter::empty(), "no arguments")
}

pub(super) fn parallel(module: &Module, op: Op) -> Verdict {
    let it = Parallel::assume(op);
    let (steps, maps) = (it.steps(module), [it.lower_map(module), it.upper_map(module)]);
    for (groups, map) in [it.lower_groups(module), it.upper_groups(module)].into_iter().zip(maps) {
        require(
            module,
            op,
            groups.len() == steps.len(),
            "expects as many lower bounds, upper bounds and steps",
        )?;
        require(
            module,
            op,
            !groups.contains(&0),
            "expects each bound to have at least one result",
        )?;
        let covers =
            groups.iter().map(|&size| size as u64).sum::<u64>() == map.results().len() as u64;
        require(module, op, covers, "expects the groups of a map to hold all its results")?;
    }
    bodies(module, op, steps.iter().map(|_| Type::INDEX), "an index for each step")?;
    let reductions = it.reductions(module);
    require(
        module,
        op,
        reductions.len() == it.results(module).len(),
        "expects a reduction for each result",
    )?;
    let fit =
        reductions.iter().zip(module.result_types(op)).all(|(kind, ty)| kind.accepts(module, ty));
    require(module, op, fit, "has a result whose type does not suit its reduction")?;
    input_count(module, op, maps[0].inputs() + maps[1].inputs(), it.inputs(module).len())?;
    it.bounds(module).iter().try_for_each(|bound| inputs(module, op, &bound.map, &bound.operands))
}

pub(super) fn yielded(module: &Module, op: Op) -> Verdict {
    let fits =
        module.parent_op(op).is_some_and(|it| module.result_types(it).eq(module.operand_types(op)));
    require(module, op, fits, "expects operands of the types of its parent's results")
}
