//! The syntax of the `pdl` dialect. Its operations are discarded after parsing, so they all share
//! one loose definition, and [`read`](super::read) does the checks of a verifier.

use pebble_ir::definition::{
    ANY_TYPE, AnyAttr, Arity, Optional, Property, PropertyDef, RegionDef, RegionShape, TypeDef,
    ValueGroup,
};
use pebble_ir::text::{OpDraft, OpParser, ParseOpFn, Parsed, Parser};
use pebble_ir::{Attr, Dialect, OpDef, Param, Type, Value};

pub(super) static DIALECT: Dialect =
    Dialect::new("pdl").types(&[&ATTRIBUTE, &OPERATION, &TYPE, &VALUE, &RANGE]).ops(&[
        &OPS[0], &OPS[1], &OPS[2], &OPS[3], &OPS[4], &OPS[5], &OPS[6], &OPS[7], &OPS[8], &OPS[9],
        &OPS[10], &OPS[11], &OPS[12], &OPS[13], &OPS[14],
    ]);

static ATTRIBUTE: TypeDef = TypeDef::new("pdl.attribute");
static OPERATION: TypeDef = TypeDef::new("pdl.operation");
static TYPE: TypeDef = TypeDef::new("pdl.type");
static VALUE: TypeDef = TypeDef::new("pdl.value");
pub(super) static RANGE: TypeDef = TypeDef::new("pdl.range").hooks(
    |p| {
        p.expect("<")?;
        let element = p.dialect_type("pdl")?;
        p.expect(">").map(|()| range_of(p, element))
    },
    |p, _| p.text("<...>"),
);

static OPS: [OpDef; 15] = [
    op("pdl.pattern", pattern),
    op("pdl.rewrite", rewrite),
    op("pdl.operation", operation),
    op("pdl.apply_native_constraint", native),
    op("pdl.apply_native_rewrite", native),
    op("pdl.attribute", |p, op| {
        typed(p, op, plain(p, &TYPE), plain(p, &ATTRIBUTE))?;
        constant(p, op, "=", "value")?;
        p.attr_dict_with_keyword(op)
    }),
    op("pdl.operand", |p, op| {
        typed(p, op, plain(p, &TYPE), plain(p, &VALUE)).and_then(|()| p.attr_dict(op))
    }),
    op("pdl.operands", |p, op| {
        let [types, values] = [&TYPE, &VALUE].map(|it| range_of(p, plain(p, it)));
        typed(p, op, types, values).and_then(|()| p.attr_dict(op))
    }),
    op("pdl.type", |p, op| {
        op.add_results(&[plain(p, &TYPE)]);
        p.attr_dict(op).and_then(|()| constant(p, op, ":", "constantType"))
    }),
    op("pdl.types", |p, op| {
        op.add_results(&[range_of(p, plain(p, &TYPE))]);
        p.attr_dict(op).and_then(|()| constant(p, op, ":", "constantTypes"))
    }),
    op("pdl.result", |p, op| results(p, op, plain(p, &VALUE))),
    op("pdl.results", |p, op| results(p, op, range_of(p, plain(p, &VALUE)))),
    op("pdl.range", |p, op| {
        let values = if p.at("%") { typed_values(p)? } else { Vec::new() };
        let first = match values.first() {
            Some(&first) => p.module().type_of(first),
            None => p.expect(":").and_then(|()| p.ty())?,
        };
        let is_range = p.context().type_params(first, &RANGE).is_some();
        op.add_results(&[if is_range { first } else { range_of(p, first) }]);
        op.add_operands(&values);
        p.attr_dict(op)
    }),
    op("pdl.erase", |p, op| {
        op.add_operands(&[handle(p, &OPERATION)?]);
        p.attr_dict(op)
    }),
    op("pdl.replace", |p, op| {
        let mut operands = vec![handle(p, &OPERATION)?];
        p.expect("with")?;
        operands.extend(if p.at("%") { vec![handle(p, &OPERATION)?] } else { arguments(p)? });
        op.add_operands(&operands);
        p.attr_dict(op)
    }),
];

const fn op(name: &'static str, parse: ParseOpFn) -> OpDef {
    const fn any(name: &'static str) -> PropertyDef {
        PropertyDef::new(name, Optional::<AnyAttr>::RULE)
    }
    const PROPERTIES: &[PropertyDef] = &[
        any("attributeValueNames"),
        any("benefit"),
        any("constantType"),
        any("constantTypes"),
        any("index"),
        any("isNegated"),
        any("name"),
        any("opName"),
        any("operandSegmentSizes"),
        any("sym_name"),
        any("value"),
    ];
    OpDef::new(name)
        .operands(&[ValueGroup { name: "operands", arity: Arity::Many, rule: ANY_TYPE }])
        .results(&[ValueGroup { name: "results", arity: Arity::Many, rule: ANY_TYPE }])
        .regions(&[RegionDef { name: "body", arity: Arity::Many, shape: RegionShape::Any }])
        .properties(PROPERTIES)
        .default_dialect("pdl")
        .hooks(parse, |_, _, _| {})
}

fn plain(p: &Parser<'_>, definition: &'static TypeDef) -> Type {
    p.context().dialect_type(definition, &[])
}

fn range_of(p: &Parser<'_>, element: Type) -> Type {
    p.context().dialect_type(&RANGE, &[Param::Type(element)])
}

fn handle(p: &mut OpParser<'_>, definition: &'static TypeDef) -> Parsed<Value> {
    let (operand, ty) = (p.operand()?, plain(p, definition));
    p.resolve(operand, ty)
}

/// `%a, %b : !pdl.value, !pdl.value`
fn typed_values(p: &mut OpParser<'_>) -> Parsed<Vec<Value>> {
    let operands = p.operands()?;
    let types = p.expect(":").and_then(|()| p.types())?;
    Ok(p.resolve_all(&operands, &types)?.to_vec())
}

/// Parses an optional list of typed values in parentheses.
fn arguments(p: &mut OpParser<'_>) -> Parsed<Vec<Value>> {
    if !p.eat("(") || p.eat(")") {
        return Ok(Vec::new());
    }
    typed_values(p).and_then(|values| p.expect(")").map(|()| values))
}

/// Parses an optional `: %type`.
fn typed(p: &mut OpParser<'_>, op: &mut OpDraft, operand: Type, result: Type) -> Parsed<()> {
    op.add_results(&[result]);
    if p.eat(":") {
        let name = p.operand()?;
        op.add_operands(&[p.resolve(name, operand)?]);
    }
    Ok(())
}

/// Parses an optional `mark` followed by an attribute.
fn constant(p: &mut OpParser<'_>, op: &mut OpDraft, mark: &str, property: &str) -> Parsed<()> {
    if p.eat(mark) {
        op.set(p.context(), property, p.attr()?);
    }
    Ok(())
}

fn string(p: &mut OpParser<'_>) -> Parsed<Attr> {
    p.string().map(|name| p.context().string_attr(p.context().bytes(name)))
}

fn pattern(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let context = p.context();
    if p.at("@") {
        op.set(context, "sym_name", context.string_attr(context.bytes(p.symbol()?)));
    }
    [":", "benefit", "("].into_iter().try_for_each(|token| p.expect(token))?;
    op.set(context, "benefit", context.int_attr(Type::I64, p.integer()?));
    p.expect(")")?;
    p.attr_dict_with_keyword(op)?;
    p.region(&[]).map(|region| op.add_region(region))
}

fn rewrite(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let mut operands = if p.at("%") { vec![handle(p, &OPERATION)?] } else { Vec::new() };
    if p.eat("with") {
        op.set(p.context(), "name", string(p)?);
        operands.extend(arguments(p)?);
    }
    op.add_operands(&operands);
    if p.at("{") {
        op.add_region(p.region(&[])?);
    }
    p.attr_dict_with_keyword(op)
}

fn operation(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let context = p.context();
    if p.at("\"") {
        op.set(context, "opName", string(p)?);
    }
    let mut operands = arguments(p)?;
    if p.at("{") {
        let entries = p.list("{", "}", |p| {
            let name = string(p)?;
            p.expect("=")?;
            Ok((name, handle(p, &ATTRIBUTE)?))
        })?;
        let names: Vec<Attr> = entries.iter().map(|it| it.0).collect();
        op.set(context, "attributeValueNames", context.array_attr(&names));
        operands.extend(entries.iter().map(|it| it.1));
    }
    if p.eat("->") {
        operands.extend(arguments(p)?);
    }
    op.add_operands(&operands);
    op.add_results(&[plain(p, &OPERATION)]);
    p.attr_dict(op)
}

fn native(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    op.set(p.context(), "name", string(p)?);
    op.add_operands(&arguments(p)?);
    if p.eat(":") {
        op.add_results(&p.types()?);
    }
    p.attr_dict(op)
}

fn results(p: &mut OpParser<'_>, op: &mut OpDraft, usual: Type) -> Parsed<()> {
    if p.at_integer() {
        op.set(p.context(), "index", p.context().int_attr(Type::I64, p.integer()?));
    }
    p.expect("of")?;
    op.add_operands(&[handle(p, &OPERATION)?]);
    op.add_results(&[if p.eat("->") { p.ty()? } else { usual }]);
    p.attr_dict(op)
}
