//! The custom syntax of the operations with regions.

use pebble_ir::text::{Argument, OpDraft, OpParser, OpPrinter, Operand, Parsed, RegionStyle};
use pebble_ir::{Attr, Module, Op, OpKind, Region, Type, Value};

use super::{ExecuteRegion, For, If, IndexSwitch, Parallel, Reduce, While, Yield};

pub(super) fn parse_if(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let condition = p.operand()?;
    op.add_operands(&[p.resolve(condition, Type::I1)?]);
    op.add_results(&p.arrow_types()?);
    op.add_region(yielding_region(p, &[])?);
    op.add_region(if p.eat("else") { yielding_region(p, &[])? } else { p.empty_region() });
    p.attr_dict(op)
}

pub(super) fn print_if(p: &mut OpPrinter<'_>, module: &Module, op: Op) {
    let op = If::assume(op);
    let style = RegionStyle::WITHOUT_ARGUMENTS.terminator(!op.results(module).is_empty());
    p.text(" ");
    p.value(op.condition(module));
    print_results(p, module, op.op());
    p.text(" ");
    p.region(op.then_region(module), style);
    if op.else_block(module).is_some() {
        p.text(" else ");
        p.region(op.else_region(module), style);
    }
    p.attr_dict(op.op(), &[]);
}

pub(super) fn parse_for(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    op.set(p.context(), "unsignedCmp", p.eat("unsigned"));
    let (counter, lower_bound) = assignment(p)?;
    p.expect("to")?;
    let upper_bound = p.operand()?;
    p.expect("step")?;
    let step = p.operand()?;
    let (mut carried, mut types) = (Vec::new(), Vec::new());
    if p.eat("iter_args") {
        carried = p.list("(", ")", assignment)?;
        p.expect("->")?;
        types = p.result_types()?;
    }
    if carried.len() != types.len() {
        let message = "mismatch in number of loop-carried values and defined values";
        return Err(p.error_at(p.op_position(), message));
    }
    let ty = if p.eat(":") { p.ty()? } else { Type::INDEX };
    let mut arguments = vec![Argument::new(counter, ty)];
    arguments.extend(as_arguments(&carried, &types));
    op.add_region(yielding_region(p, &arguments)?);
    for bound in [lower_bound, upper_bound, step] {
        op.add_operands(&[p.resolve(bound, ty)?]);
    }
    op.add_operands(&resolve_assigned(p, &carried, &types)?);
    op.add_results(&types);
    p.attr_dict(op)
}

pub(super) fn print_for(p: &mut OpPrinter<'_>, module: &Module, op: Op) {
    let op = For::assume(op);
    p.text(if op.is_unsigned(module) { " unsigned " } else { " " });
    p.value(op.counter(module));
    for (word, &bound) in [" = ", " to ", " step "].into_iter().zip(module.operands(op)) {
        p.text(word);
        p.value(bound);
    }
    print_assignments(p, " iter_args(", op.carried(module), op.inits(module));
    print_results(p, module, op.op());
    p.text(" ");
    let ty = module.type_of(op.counter(module));
    if ty != Type::INDEX {
        p.text(" : ");
        p.ty(ty);
        p.text(" ");
    }
    let style = RegionStyle::WITHOUT_ARGUMENTS.terminator(!op.inits(module).is_empty());
    p.region(op.region(module), style);
    p.attr_dict(op.op(), &["unsignedCmp"]);
}

pub(super) fn parse_parallel(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let counters = p.list("(", ")", |p| p.operand())?;
    for word in ["=", "to", "step"] {
        p.expect(word)?;
        let (position, bounds) = (p.here(), p.list("(", ")", |p| p.operand())?);
        if bounds.len() != counters.len() {
            let message = format!("expected {} operands, one for each counter", counters.len());
            return Err(p.error_at(position, message));
        }
        op.add_operands(&p.resolve_all(&bounds, &vec![Type::INDEX; bounds.len()])?);
    }
    let inits = if p.eat("init") { p.list("(", ")", |p| p.operand())? } else { Vec::new() };
    let types = p.arrow_types()?;
    if inits.len() != types.len() {
        let message = format!("has {} initial values for {} results", inits.len(), types.len());
        return Err(p.error_at(p.op_position(), message));
    }
    let arguments: Vec<_> = counters.iter().map(|&name| Argument::new(name, Type::INDEX)).collect();
    let body = p.region(&arguments)?;
    p.ensure_terminator(body, Reduce::DEFINITION);
    op.add_region(body);
    op.add_operands(&p.resolve_all(&inits, &types)?);
    op.add_results(&types);
    p.attr_dict(op)
}

pub(super) fn print_parallel(p: &mut OpPrinter<'_>, module: &Module, op: Op) {
    let op = Parallel::assume(op);
    let lists = [
        (" (", op.counters(module)),
        (" = (", op.lower_bounds(module)),
        (" to (", op.upper_bounds(module)),
        (" step (", op.steps(module)),
        (" init (", op.inits(module)),
    ];
    for (opening, values) in lists.into_iter().filter(|list| !list.1.is_empty()) {
        p.text(opening);
        p.values(values);
        p.text(")");
    }
    p.arrow_types(module.result_types(op));
    p.text(" ");
    p.region(op.region(module), RegionStyle::WITHOUT_ARGUMENTS);
    p.attr_dict(op.op(), &["operandSegmentSizes"]);
}

pub(super) fn parse_while(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let assigned = if p.at("(") { p.list("(", ")", assignment)? } else { Vec::new() };
    let position = p.here();
    p.expect(":")?;
    let (inputs, results) = p.function_type()?;
    if inputs.len() != assigned.len() {
        let (expected, given) = (assigned.len(), inputs.len());
        let message =
            format!("expected as many input types as operands (expected {expected} got {given})");
        return Err(p.error_at(position, message));
    }
    op.add_operands(&resolve_assigned(p, &assigned, inputs)?);
    op.add_results(results);
    op.add_region(p.region(&as_arguments(&assigned, inputs))?);
    p.expect("do")?;
    op.add_region(p.region(&[])?);
    p.attr_dict_with_keyword(op)
}

pub(super) fn print_while(p: &mut OpPrinter<'_>, module: &Module, op: Op) {
    let op = While::assume(op);
    print_assignments(p, " (", module.arguments(op.before_block(module)), op.inits(module));
    p.text(" : (");
    p.value_types(op.inits(module));
    p.text(") -> ");
    p.result_types(module.result_types(op));
    p.text(" ");
    p.region(op.before(module), RegionStyle::WITHOUT_ARGUMENTS);
    p.text(" do ");
    p.region(op.after(module), RegionStyle::FULL);
    p.attr_dict_with_keyword(op.op(), &[]);
}

pub(super) fn parse_index_switch(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let flag = p.operand()?;
    p.attr_dict(op)?;
    if p.eat("->") {
        op.add_results(&p.types()?);
    }
    let (mut values, mut regions) = (Vec::new(), Vec::new());
    while p.eat("case") {
        values.push(p.integer()?);
        regions.push(p.region(&[])?);
    }
    p.expect("default")?;
    op.add_region(yielding_region(p, &[])?);
    regions.into_iter().for_each(|region| op.add_region(region));
    op.set(p.context(), "cases", p.context().dense_array_attr(Type::I64, &values));
    op.add_operands(&[p.resolve(flag, Type::INDEX)?]);
    Ok(())
}

pub(super) fn print_index_switch(p: &mut OpPrinter<'_>, module: &Module, op: Op) {
    let op = IndexSwitch::assume(op);
    p.text(" ");
    p.value(op.flag(module));
    p.attr_dict(op.op(), &["cases"]);
    if !op.results(module).is_empty() {
        p.text(" -> ");
        p.types(module.result_types(op));
    }
    p.text(" ");
    for (&value, &region) in op.cases(module).iter().zip(op.case_regions(module)) {
        p.newline();
        p.text("case ");
        p.integer(value);
        p.text(" ");
        p.region(region, RegionStyle::WITHOUT_ARGUMENTS);
    }
    p.newline();
    p.text("default ");
    let default = op.default_region(module);
    let exit = module.first_block(default).and_then(|block| module.last_op(block));
    let is_implied = exit.is_some_and(|exit| {
        module.operands(exit).is_empty() && module.attributes(exit) == Attr::EMPTY_DICTIONARY
    });
    p.region(default, RegionStyle::FULL.terminator(!is_implied));
}

pub(super) fn parse_execute_region(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    op.add_results(&p.arrow_types()?);
    op.set(p.context(), "no_inline", p.eat("no_inline"));
    op.add_region(p.region(&[])?);
    p.attr_dict(op)
}

pub(super) fn print_execute_region(p: &mut OpPrinter<'_>, module: &Module, op: Op) {
    let op = ExecuteRegion::assume(op);
    p.arrow_types(module.result_types(op));
    p.text(if op.no_inline(module) { " no_inline " } else { " " });
    p.region(op.region(module), RegionStyle::WITHOUT_ARGUMENTS);
    p.attr_dict(op.op(), &["no_inline"]);
}

/// Parses a region whose `scf.yield` may be omitted.
fn yielding_region(p: &mut OpParser<'_>, arguments: &[Argument]) -> Parsed<Region> {
    let region = p.region(arguments)?;
    p.ensure_terminator(region, Yield::DEFINITION);
    Ok(region)
}

/// Parses `%argument = %value`.
pub(crate) fn assignment(p: &mut OpParser<'_>) -> Parsed<(Operand, Operand)> {
    let argument = p.operand()?;
    p.expect("=")?;
    Ok((argument, p.operand()?))
}

pub(crate) fn as_arguments(assigned: &[(Operand, Operand)], types: &[Type]) -> Vec<Argument> {
    assigned.iter().zip(types).map(|(&(name, _), &ty)| Argument::new(name, ty)).collect()
}

pub(crate) fn resolve_assigned(
    p: &mut OpParser<'_>,
    assigned: &[(Operand, Operand)],
    types: &[Type],
) -> Parsed<Vec<Value>> {
    assigned.iter().zip(types).map(|(&(_, value), &ty)| p.resolve(value, ty)).collect()
}

pub(crate) fn print_assignments(
    p: &mut OpPrinter<'_>,
    opening: &str,
    arguments: &[Value],
    values: &[Value],
) {
    if !values.is_empty() {
        p.text(opening);
        p.list(arguments.iter().zip(values), |p, (&argument, &value)| {
            p.value(argument);
            p.text(" = ");
            p.value(value);
        });
        p.text(")");
    }
}

/// Prints ` -> (T, U)`, with parentheses even around a single type.
pub(crate) fn print_results(p: &mut OpPrinter<'_>, module: &Module, op: Op) {
    if !module.results(op).is_empty() {
        p.text(" -> (");
        p.types(module.result_types(op));
        p.text(")");
    }
}
