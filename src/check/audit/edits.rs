//! The edits that shrink a module. An edit that makes the module invalid is discarded.

use pebble_dialects::arith;
use pebble_ir::definition::{Absence, Effects};
use pebble_ir::{
    Attr, Builder, InsertPoint, Module, Op, OpParts, Region, Traits, Type, TypeKind, Value,
};

/// The property of a function that holds its type.
const SIGNATURE: &str = "function_type";

#[derive(Clone, Copy)]
pub(super) enum Edit {
    /// Makes the function return only this value.
    Return(Op, Value),
    /// Erases an op, and replaces its results with a substitute.
    Erase(Op, Substitute),
    /// Erases an op and this many that follow it.
    EraseRun(Op, usize),
    /// Replaces an op with the ops of one of its regions.
    Flatten(Op, Region),
    /// Replaces a branch with a jump to this successor.
    Jump(Op, usize),
    /// Resets a property to its default. For flags, that is no flags.
    Reset(Op, usize),
    Operand(Op, usize, Substitute),
}

#[derive(Clone, Copy)]
pub(super) enum Substitute {
    Value(Value),
    /// A new argument of the function.
    Argument,
    Number(i64),
}

/// Returns the possible edits of `module`, roughly ordered by how much they remove, most first.
pub(super) fn all(module: &Module) -> Vec<Edit> {
    let (mut large, mut medium, mut small) = (Vec::new(), Vec::new(), Vec::new());
    for op in module.walk(module.root()).skip(1) {
        let (operands, is_last) = (module.operands(op), module.has_traits(op, Traits::TERMINATOR));
        let in_function =
            module.parent_op(op).is_some_and(|it| module.has_traits(it, Traits::FUNCTION));
        if in_function && module.has_traits(op, Traits::RETURN_LIKE) {
            let feeding = operands.iter().filter_map(|&it| module.defining_op(it));
            let values = operands.iter().chain(feeding.flat_map(|it| module.operands(it)));
            large.extend(values.map(|&value| Edit::Return(op, value)));
        }
        let blocks = module.regions(op).iter().filter_map(|&it| module.first_block(it));
        for block in blocks {
            let ops: Vec<Op> = module.ops(block).collect();
            for length in [ops.len() / 2, ops.len() / 8].into_iter().filter(|&it| it > 2) {
                large.extend(ops.chunks(length).map(|run| Edit::EraseRun(run[0], run.len() - 1)));
            }
        }
        large.extend((0..module.successors(op).len()).map(|it| Edit::Jump(op, it)));
        if !is_last {
            let edits = if module.regions(op).is_empty() { &mut medium } else { &mut large };
            edits.push(Edit::Erase(op, Substitute::Argument));
            if module.definition(op).constant.is_none() && !module.results(op).is_empty() {
                let values = operands.iter().take(4).map(|&it| Substitute::Value(it));
                let substitutes = values.chain([0, 1].map(Substitute::Number));
                edits.extend(substitutes.map(|it| Edit::Erase(op, it)));
            }
        }
        if !module.has_traits(op, Traits::SYMBOL) {
            medium.extend(module.regions(op).iter().map(|&it| Edit::Flatten(op, it)));
            small.extend((0..module.definition(op).properties.len()).map(|it| Edit::Reset(op, it)));
        }
        if is_last && !in_function {
            small.extend((0..operands.len()).map(|it| Edit::Operand(op, it, Substitute::Argument)));
        }
    }
    [large, medium, small].concat()
}

/// Returns a copy of `module` with the edit applied, and without the code that it made dead.
pub(super) fn apply(module: &Module, edit: Edit) -> Option<Module> {
    let mut edited = module.clone();
    perform(&mut edited, edit)?;
    // Code that was already dead may be what triggers the fault, so only its own edit removes it.
    let ops: Vec<Op> = module.walk(module.root()).collect();
    for &op in ops.iter().rev() {
        let is_used = |module: &Module| module.results(op).iter().any(|it| module.is_used(it));
        let is_pure = module.definition(op).effects == Effects::None;
        if is_pure && is_used(module) && edited.is_live(op) && !is_used(&edited) {
            edited.erase_op(op);
        }
    }
    let functions = edited.ops(edited.body()).filter(|&it| edited.has_traits(it, Traits::FUNCTION));
    for function in Vec::from_iter(functions) {
        // A private function may have callers, so it must keep its arguments.
        if edited.attr(function, "sym_visibility").is_none() {
            drop_unused_arguments(&mut edited, function);
        }
    }
    pebble_ir::verify(&edited).ok().map(|()| edited)
}

fn perform(module: &mut Module, edit: Edit) -> Option<()> {
    match edit {
        Edit::Return(op, value) => {
            module.set_operands(op, &[value]);
            retype(module, module.parent_op(op)?, Some(module.type_of(value)))?;
        }
        Edit::Erase(op, with) => erase(module, op, with)?,
        Edit::EraseRun(first, more) => {
            let run = std::iter::successors(Some(first), |&it| module.next_op(it)).take(more + 1);
            let run: Vec<Op> =
                run.filter(|&it| !module.has_traits(it, Traits::TERMINATOR)).collect();
            run.into_iter().rev().try_for_each(|op| erase(module, op, Substitute::Number(1)))?;
        }
        Edit::Flatten(op, region) => flatten(module, op, region)?,
        Edit::Jump(op, successor) => jump(module, op, successor)?,
        Edit::Reset(op, slot) => {
            let default = match module.definition(op).properties[slot].rule.absence {
                Absence::Default(default) => Some(default(module)),
                Absence::Allowed => None,
                _ => return None,
            };
            module.set_property(op, slot, default);
        }
        Edit::Operand(op, position, with) => {
            let value = substitute(module, op, module.type_of(module.operand(op, position)), with)?;
            module.set_operand(op, position, value);
        }
    }
    Some(())
}

fn erase(module: &mut Module, op: Op, with: Substitute) -> Option<()> {
    for result in module.results(op).iter() {
        if module.is_used(result) {
            let value = substitute(module, op, module.type_of(result), with)?;
            module.replace_all_uses(result, value);
        }
    }
    module.erase_op(op);
    Some(())
}

/// A value of type `ty` that `op` can use.
fn substitute(module: &mut Module, op: Op, ty: Type, with: Substitute) -> Option<Value> {
    match with {
        Substitute::Value(value) => (module.type_of(value) == ty).then_some(value),
        Substitute::Number(number) if ty == Type::INDEX || module.int_width(ty).is_some() => {
            module.dialect("arith")?;
            Some(arith::int_constant(&mut Builder::before(module, op), ty, number))
        }
        _ => {
            let function = module.enclosing(op, Traits::FUNCTION)?;
            let entry = module.child_blocks(function).next()?;
            // Many passes assume that memref arguments do not alias.
            let is_buffer = |ty| matches!(module.type_kind(ty), TypeKind::MemRef { .. });
            if is_buffer(ty) && module.argument_types(entry).any(is_buffer) {
                return None;
            }
            let argument = module.add_argument(entry, ty, module.location(op));
            retype(module, function, None).map(|()| argument)
        }
    }
}

/// Makes the type of `function` agree with its arguments, and with a new `result`.
fn retype(module: &mut Module, function: Op, result: Option<Type>) -> Option<()> {
    let slot = module.definition(function).property_slot(SIGNATURE)?;
    let (_, results) =
        module.function_signature(module.as_type(module.property(function, slot)?)?)?;
    let inputs: Vec<Type> = module.argument_types(module.child_blocks(function).next()?).collect();
    let ty = module.function_type(&inputs, result.as_ref().map_or(results, std::slice::from_ref));
    let ty: Attr = module.type_attr(ty);
    module.set_property(function, slot, Some(ty));
    Some(())
}

fn drop_unused_arguments(module: &mut Module, function: Op) -> Option<()> {
    retype(module, function, None).filter(|()| module.attr(function, "arg_attrs").is_none())?;
    let name = module.symbol_attr(module.symbol_name(function)?);
    if module.walk(module.root()).any(|op| module.stored_properties(op).contains(&Some(name))) {
        return None;
    }
    let entry = module.child_blocks(function).next()?;
    let is_used: Vec<bool> = module.arguments(entry).iter().map(|&it| module.is_used(it)).collect();
    module.retain_arguments(entry, |position| is_used[position]);
    retype(module, function, None)
}

fn flatten(module: &mut Module, op: Op, region: Region) -> Option<()> {
    let block = module.first_block(region).filter(|&it| module.next_block(it).is_none())?;
    let end = module.last_op(block).filter(|&it| module.has_traits(it, Traits::TERMINATOR))?;
    for argument in module.arguments(block).to_vec() {
        let value = substitute(module, op, module.type_of(argument), Substitute::Argument)?;
        module.replace_all_uses(argument, value);
    }
    let yielded = module.operands(end).iter().rev().copied();
    for (result, value) in Vec::from_iter(module.results(op).iter().rev().zip(yielded)) {
        module.replace_all_uses(result, value);
    }
    module.erase_op(end);
    module.move_ops(block, InsertPoint::Before(op));
    erase(module, op, Substitute::Argument)
}

fn jump(module: &mut Module, op: Op, successor: usize) -> Option<()> {
    let (block, target) = (module.parent_block(op)?, module.successors(op)[successor]);
    let operands = module.successor_operands(op, successor)?.to_vec();
    let name =
        module.find_op_name(&format!("{}.br", module.op_dialect_text(module.op_name(op))))?;
    let properties = vec![None; module.op_definition(name).properties.len()];
    let parts = OpParts {
        operands: &operands,
        successors: &[target],
        properties: &properties,
        ..OpParts::new(name, module.location(op))
    };
    let branch = module.create_op(&parts, Some(InsertPoint::Before(op)));
    module.erase_op(op);
    let region = module.parent_region(block)?;
    let dominators = pebble_ir::Dominators::new(module, region);
    let dead: Vec<_> = module.blocks(region).filter(|&it| !dominators.is_reachable(it)).collect();
    // Unreachable blocks can be erased safely, unless the edited block is one of them.
    if dead.contains(&block) {
        return None;
    }
    for &block in &dead {
        let ops: Vec<Op> = module.ops(block).collect();
        let nested: Vec<Op> = ops.iter().flat_map(|&it| module.walk(it)).collect();
        nested.into_iter().for_each(|it| module.set_operands(it, &[]));
        ops.last().into_iter().for_each(|&it| module.erase_op(it));
    }
    dead.into_iter().for_each(|it| module.erase_block(it));
    if target != block && module.predecessors(target).count() == 1 {
        for (argument, value) in module.arguments(target).to_vec().into_iter().zip(operands) {
            module.replace_all_uses(argument, value);
        }
        module.erase_op(branch);
        module.move_ops(target, InsertPoint::End(block));
        module.erase_block(target);
    }
    Some(())
}
