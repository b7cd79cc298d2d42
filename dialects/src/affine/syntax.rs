//! The custom syntax. A map and its operands are written together, which a format string cannot
//! express.

use indexmap::IndexSet;
use pebble_ir::affine::{AffineExpr, AffineMap};
use pebble_ir::text::{
    Argument, OpDraft, OpParser, OpPrinter, Operand, Parsed, RegionStyle, Values,
};
use pebble_ir::{Attr, Dimension, Module, Op, OpKind, Region, Type, Value};

use super::ops::{accessed, map_of};
use super::{For, If, Parallel, Reduction, Yield};
use crate::memref;
use crate::scf::{as_arguments, assignment, print_assignments, print_results, resolve_assigned};

fn indices(p: &mut OpParser<'_>, operands: &[Operand]) -> Parsed<Values> {
    operands.iter().map(|&operand| p.resolve(operand, Type::INDEX)).collect()
}

/// Parses `(%dimensions)[%symbols]`, with as many of each as `map` takes.
fn parse_inputs(p: &mut OpParser<'_>, map: &AffineMap) -> Parsed<Values> {
    let mut operands = p.list("(", ")", OpParser::operand)?;
    let dimensions = operands.len();
    if p.at("[") {
        operands.extend(p.list("[", "]", OpParser::operand)?);
    }
    if (map.dimensions(), map.inputs()) != (dimensions, operands.len()) {
        let message =
            format!("expected {} dimensions and {} symbols", map.dimensions(), map.symbols());
        return Err(p.error_at(p.op_position(), message));
    }
    indices(p, &operands)
}

/// Prints `#map(%dimensions)[%symbols]`. `attr` is `map`, or a set whose constraints are `map`.
fn print_applied(p: &mut OpPrinter<'_>, attr: Option<Attr>, map: &AffineMap, operands: &[Value]) {
    let (dimensions, symbols) = operands.split_at(map.dimensions());
    attr.into_iter().for_each(|attr| p.attr(attr));
    p.text("(");
    p.values(dimensions);
    p.text(")");
    if !symbols.is_empty() {
        p.text("[");
        p.values(symbols);
        p.text("]");
    }
}

pub(super) fn parse_of_map(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let (cx, start, attr) = (p.context(), p.here(), p.attr()?);
    let map = cx.as_affine_map(attr).ok_or_else(|| p.error_at(start, "expected an affine map"))?;
    op.set(cx, "map", attr);
    op.add_operands(&parse_inputs(p, map)?);
    op.add_results(&[Type::INDEX]);
    p.attr_dict(op)
}

pub(super) fn print_of_map(p: &mut OpPrinter<'_>, module: &Module, op: Op) {
    p.text(" ");
    print_applied(p, module.property(op, 0), map_of(module, op), module.operands(op));
    p.attr_dict(op, &["map"]);
}

pub(super) fn parse_load(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    parse_access(p, op, None)
}

pub(super) fn parse_store(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let value = p.operand()?;
    p.expect(",")?;
    parse_access(p, op, Some(value))
}

fn parse_access(p: &mut OpParser<'_>, op: &mut OpDraft, stored: Option<Operand>) -> Parsed<()> {
    let (cx, memref) = (p.context(), p.operand()?);
    let (map, operands) = p.affine_exprs("[", "]")?;
    op.set(cx, "map", cx.affine_map_attr(&map));
    p.attr_dict(op)?;
    p.expect(":")?;
    let (start, ty) = (p.here(), p.ty()?);
    let element =
        memref::element(cx, ty).ok_or_else(|| p.error_at(start, "expected a memref type"))?;
    match stored {
        Some(value) => op.add_operands(&[p.resolve(value, element)?]),
        None => op.add_results(&[element]),
    }
    op.add_operands(&[p.resolve(memref, ty)?]);
    op.add_operands(&indices(p, &operands)?);
    Ok(())
}

pub(super) fn print_access(p: &mut OpPrinter<'_>, module: &Module, op: Op) {
    let (map, (memref, inputs), operands) =
        (map_of(module, op), accessed(module, op), module.operands(op));
    p.text(" ");
    p.values(&operands[..operands.len() - inputs.len()]);
    p.text("[");
    p.affine_exprs(map, map.results(), inputs);
    p.text("]");
    p.attr_dict(op, &["map"]);
    p.text(" : ");
    p.value_types(&[memref]);
}

/// Parses a bound: a number, a symbol, or a map and its operands. A map with several results must
/// follow `keyword`.
fn parse_bound(p: &mut OpParser<'_>, op: &mut OpDraft, name: &str, keyword: &str) -> Parsed<()> {
    let (cx, has_keyword, start) = (p.context(), p.eat(keyword), p.here());
    let (map, operands) = if p.at("%") {
        let symbol = p.operand()?;
        (AffineMap::new(0, 1, [AffineExpr::Symbol(0)]), indices(p, &[symbol])?)
    } else {
        let attr = p.attr_of_type(Type::INDEX)?;
        match (cx.as_int(attr).and_then(|it| it.to_i64()), cx.as_affine_map(attr)) {
            (Some(number), _) => (AffineMap::constant(number), Values::new()),
            (_, Some(map)) => (map.clone(), parse_inputs(p, map)?),
            _ => return Err(p.error_at(start, "expected a number, a value or an affine map")),
        }
    };
    if map.results().len() > 1 && !has_keyword {
        return Err(p.error_at(start, format!("a bound with several results needs '{keyword}'")));
    }
    op.set(cx, name, cx.affine_map_attr(&map));
    op.add_operands(&operands);
    Ok(())
}

fn print_bound(p: &mut OpPrinter<'_>, map: &AffineMap, operands: &[Value], keyword: &str) {
    match (map.results(), operands) {
        (&[AffineExpr::Constant(number)], []) => p.integer(number),
        ([AffineExpr::Symbol(_)], &[symbol]) => p.value(symbol),
        (results, _) => {
            p.text(if results.len() > 1 { keyword } else { "" });
            print_applied(p, Some(p.context().affine_map_attr(map)), map, operands);
        }
    }
}

pub(super) fn parse_for(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let counter = p.new_name()?;
    p.expect("=")?;
    parse_bound(p, op, "lowerBoundMap", "max")?;
    p.expect("to")?;
    parse_bound(p, op, "upperBoundMap", "min")?;
    let step = if p.eat("step") { p.integer()? } else { 1 };
    op.set(p.context(), "step", step);
    let (mut carried, mut types) = (Vec::new(), Vec::new());
    if p.eat("iter_args") {
        carried = p.list("(", ")", assignment)?;
        p.expect("->")?;
        types = p.result_types()?;
    }
    if carried.len() != types.len() {
        return Err(p.error_at(p.op_position(), "expected a result type for each carried value"));
    }
    op.add_operands(&resolve_assigned(p, &carried, &types)?);
    op.add_results(&types);
    let mut arguments = vec![Argument::new(counter, Type::INDEX)];
    arguments.extend(as_arguments(&carried, &types));
    op.add_region(yielding_region(p, &arguments)?);
    p.attr_dict(op)
}

pub(super) fn print_for(p: &mut OpPrinter<'_>, module: &Module, op: Op) {
    let it = For::assume(op);
    p.text(" ");
    p.value(it.counter(module));
    p.text(" = ");
    print_bound(p, it.lower_map(module), it.lower_inputs(module), "max ");
    p.text(" to ");
    print_bound(p, it.upper_map(module), it.upper_inputs(module), "min ");
    if it.step(module) != 1 {
        p.text(" step ");
        p.integer(it.step(module));
    }
    print_assignments(p, " iter_args(", it.carried(module), it.inits(module));
    print_results(p, module, op);
    print_body(p, module, op, " ", it.region(module));
    p.attr_dict(op, &["lowerBoundMap", "upperBoundMap", "step"]);
}

pub(super) fn parse_if(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let (cx, start, attr) = (p.context(), p.here(), p.attr()?);
    let set = cx.as_affine_set(attr).ok_or_else(|| p.error_at(start, "expected an affine set"))?;
    op.set(cx, "condition", attr);
    op.add_operands(&parse_inputs(p, set.map())?);
    op.add_results(&p.arrow_types()?);
    op.add_region(yielding_region(p, &[])?);
    op.add_region(if p.eat("else") { yielding_region(p, &[])? } else { p.empty_region() });
    p.attr_dict(op)
}

pub(super) fn print_if(p: &mut OpPrinter<'_>, module: &Module, op: Op) {
    let it = If::assume(op);
    p.text(" ");
    print_applied(p, module.property(op, 0), it.condition(module).map(), it.inputs(module));
    p.arrow_types(module.result_types(op));
    print_body(p, module, op, " ", it.then_region(module));
    if it.else_block(module).is_some() {
        print_body(p, module, op, " else ", it.else_region(module));
    }
    p.attr_dict(op, &["condition"]);
}

/// Parses `(0, max(%i, symbol(%n)))`, with a bound for each counter. All bounds share one map and
/// its operands.
fn parse_bounds(
    p: &mut OpParser<'_>,
    op: &mut OpDraft,
    side: &str,
    keyword: &str,
) -> Parsed<Values> {
    let (mut dimensions, mut symbols, mut results) = (IndexSet::new(), IndexSet::new(), Vec::new());
    let cx = p.context();
    let sizes = p.list("(", ")", |p| {
        let (map, operands) =
            if p.eat(keyword) { p.affine_exprs("(", ")")? } else { p.affine_expr()? };
        let values = indices(p, &operands)?;
        let renumber =
            |values: &[Value], all: &mut IndexSet<Value>, kind: fn(usize) -> AffineExpr| {
                values.iter().map(|&value| kind(all.insert_full(value).0)).collect::<Vec<_>>()
            };
        let new_dimensions =
            renumber(&values[..map.dimensions()], &mut dimensions, AffineExpr::Dimension);
        let new_symbols = renumber(&values[map.dimensions()..], &mut symbols, AffineExpr::Symbol);
        results.extend(map.results().iter().map(|it| it.replace(&new_dimensions, &new_symbols)));
        Ok(cx.int_attr(Type::I32, map.results().len() as i64))
    })?;
    let ty = cx.tensor_type(Some(&[Dimension::Fixed(sizes.len() as u64)]), Type::I32);
    op.set(cx, &format!("{side}BoundsGroups"), cx.dense_attr(ty, &sizes));
    let map = AffineMap::new(dimensions.len(), symbols.len(), results);
    op.set(cx, &format!("{side}BoundsMap"), cx.affine_map_attr(&map));
    Ok(dimensions.into_iter().chain(symbols).collect())
}

pub(super) fn parse_parallel(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let cx = p.context();
    let counters = p.list("(", ")", |p| Ok(Argument::new(p.new_name()?, Type::INDEX)))?;
    p.expect("=")?;
    let mut operands = parse_bounds(p, op, "lower", "max")?;
    p.expect("to")?;
    operands.extend(parse_bounds(p, op, "upper", "min")?);
    op.add_operands(&operands);
    let step = |p: &mut OpParser<'_>| {
        let (start, step) = (p.here(), p.affine_expr()?.0.as_constant());
        step.ok_or_else(|| p.error_at(start, "expected a constant step"))
    };
    let steps = if p.eat("step") { p.list("(", ")", step)? } else { vec![1; counters.len()] };
    let steps: Vec<_> = steps.into_iter().map(|step| cx.int_attr(Type::I64, step)).collect();
    op.set(cx, "steps", cx.array_attr(&steps));
    let reduction = |p: &mut OpParser<'_>| {
        Ok(cx.enum_attr(Reduction::DEFINITION, p.enum_value(Reduction::DEFINITION)?))
    };
    let reductions = if p.eat("reduce") { p.list("(", ")", reduction)? } else { Vec::new() };
    op.set(cx, "reductions", cx.array_attr(&reductions));
    op.add_results(&p.arrow_types()?);
    op.add_region(yielding_region(p, &counters)?);
    p.attr_dict(op)
}

pub(super) fn print_parallel(p: &mut OpPrinter<'_>, module: &Module, op: Op) {
    let it = Parallel::assume(op);
    let (bounds, groups, steps) = (it.bounds(module), it.groups(module), it.steps(module));
    p.text(" (");
    p.values(module.arguments(it.body(module)));
    for (side, (opening, keyword)) in
        [(") = (", "max("), (") to (", "min(")].into_iter().enumerate()
    {
        p.text(opening);
        p.list(&groups, |p, group| {
            let (bound, is_one) = (&bounds[side], group[side].len() == 1);
            p.text(if is_one { "" } else { keyword });
            p.affine_exprs(&bound.map, &bound.map.results()[group[side].clone()], &bound.operands);
            p.text(if is_one { "" } else { ")" });
        });
    }
    if steps.iter().any(|&step| step != 1) {
        p.text(") step (");
        p.list(steps, |p, step| p.integer(step));
    }
    if !it.results(module).is_empty() {
        p.text(") reduce (");
        p.list(it.reductions(module), |p, kind| p.display(format_args!("\"{}\"", kind.keyword())));
    }
    p.text(")");
    print_results(p, module, op);
    print_body(p, module, op, " ", it.region(module));
    let own: Vec<_> =
        Parallel::DEFINITION.properties.iter().map(|property| property.name).collect();
    p.attr_dict(op, &own);
}

/// Parses a region whose `affine.yield` may be omitted.
fn yielding_region(p: &mut OpParser<'_>, arguments: &[Argument]) -> Parsed<Region> {
    let region = p.region(arguments)?;
    p.ensure_terminator(region, Yield::DEFINITION);
    Ok(region)
}

fn print_body(p: &mut OpPrinter<'_>, module: &Module, op: Op, before: &str, region: Region) {
    p.text(before);
    p.region(region, RegionStyle::WITHOUT_ARGUMENTS.terminator(!module.results(op).is_empty()));
}
