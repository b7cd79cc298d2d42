//! Patterns that change only the types of an operation, so that a type can be lowered as a stage of
//! its own. One value may become several, or none.
//!
//! They are for operations that only forward values: functions, calls, branches, loops and their
//! terminators.

use pebble_ir::definition::{Arity, TypeSource, ValueGroup};
use pebble_ir::interfaces::Branch;
use pebble_ir::{Attr, Context, Module, Op, OpDef, Scope, Traits, Type};

use crate::{
    Adaptor, ConversionTarget, MatchResult, Pattern, Rewriter, TypeConverter, TypeList, ValueList,
};

/// Returns a pattern for each of `ops` that converts its operands, results, blocks and signature.
pub fn patterns(ops: &[&'static OpDef], types: &TypeConverter) -> Vec<Pattern> {
    let types = with_function_types(types);
    let pattern = |op: &&'static OpDef| {
        let name = format!("{}-types", op.name.replace(['.', '_'], "-"));
        Pattern::untyped(name, op.name, Some(&types), convert).function_scoped()
    };
    ops.iter().map(pattern).collect()
}

/// Extends `target` so that each of `ops` is legal once it has no type that `types` would change.
pub fn legal_when_converted(
    target: ConversionTarget,
    ops: &[&'static OpDef],
    types: &TypeConverter,
) -> ConversionTarget {
    let types = with_function_types(types);
    let scope = target.scope();
    let target = ops.iter().fold(target, |target, op| {
        let types = types.clone();
        target.dynamic(op.name, move |module, op| {
            let arguments = module.child_blocks(op).flat_map(|block| module.argument_types(block));
            let mut all = module
                .operand_types(op)
                .chain(module.result_types(op))
                .chain(arguments)
                .chain(function_type(module, op));
            all.all(|ty| types.is_legal(module, ty))
        })
    });
    if scope == Scope::Function { target.function_scoped() } else { target }
}

/// Extends `types` to convert the inputs and results of function types that it would otherwise
/// keep.
fn with_function_types(types: &TypeConverter) -> TypeConverter {
    let original = types.clone();
    types.clone().rule(move |types, context, ty| {
        let (inputs, results) =
            context.function_signature(ty).filter(|_| original.is_legal(context, ty))?;
        Some(convert_signature(types, context, [inputs, results]).into())
    })
}

fn convert_signature(
    types: &TypeConverter,
    context: &Context,
    sides: [&[Type]; 2],
) -> Option<Type> {
    let [inputs, results] = sides.map(|side| {
        let lists: Option<Vec<TypeList>> =
            side.iter().map(|&ty| types.convert(context, ty)).collect();
        Some(lists?.into_iter().flatten().collect::<TypeList>())
    });
    Some(context.function_type(&inputs?, &results?))
}

fn function_type(module: &Module, op: Op) -> Option<Type> {
    module.has_traits(op, Traits::FUNCTION).then_some(())?;
    module.as_type(module.attr(op, "function_type")?)
}

fn convert(old: Op, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let (definition, types) = (rw.definition(old), rw.converted_result_types(old)?);
    let groups: Vec<_> = (0..definition.operands.len())
        .map(|it| operands.range(rw.operand_range(old, it)))
        .collect();
    for (group, values) in definition.operands.iter().zip(&groups) {
        require_fit(
            rw,
            group,
            &values.iter().map(|&value| rw.type_of(value)).collect::<TypeList>(),
        )?;
    }
    for (index, group) in definition.results.iter().enumerate() {
        let own: TypeList = rw.result_group(old, index).iter().map(|it| rw.type_of(it)).collect();
        let own = rw.convert_types(&own)?;
        require_fit(rw, group, &own)?;
    }
    let passed = |index| Some(operands.range(definition.successor_operands?(rw, old, index)));
    let passed: Option<Vec<_>> = (0..rw.successors(old).len()).map(passed).collect();
    let passed = passed.ok_or("it does not say what it passes to its successors")?;

    // Update the operation in place if possible, so that a function found by symbol lookup stays
    // valid.
    let stays = rw.result_types(old).eq(types.iter().copied());
    let new = if stays { old } else { rw.rebuild_op(old, &types) };
    convert_attributes(rw, new, old)?;
    groups.iter().enumerate().for_each(|(index, values)| rw.set_operand_group(new, index, values));
    if let Some(branch) = rw.interface::<Branch>(new) {
        branch.pass(rw, new, &passed);
    }
    for index in 0..rw.successors(new).len() {
        rw.convert_block(rw.successors(new)[index])?;
    }
    for index in 0..rw.regions(new).len() {
        rw.convert_region(rw.region(new, index))?;
    }
    match stays {
        true => Ok(()),
        false => rw.replace_op_split(old, &ValueList::from_iter(rw.results(new).iter())),
    }
}

fn require_fit(context: &Context, group: &ValueGroup, types: &[Type]) -> MatchResult {
    let name = group.name;
    if group.arity != Arity::Many && types.len() > 1
        || group.arity == Arity::One && types.is_empty()
    {
        return Err(format!("its '{name}' would become {} values", types.len()).into());
    }
    let fits = |ty| match group.rule.source {
        TypeSource::Fixed(make) => ty == make(context),
        _ => (group.rule.accepts)(context, ty),
    };
    match types.iter().find(|&&ty| !fits(ty)) {
        Some(&ty) => Err(format!("its '{name}' cannot be {}", context.show_type(ty)).into()),
        None => Ok(()),
    }
}

/// Converts a function's type. An argument or result keeps its attributes only if its type is
/// unchanged.
fn convert_attributes(rw: &mut Rewriter<'_>, new: Op, old: Op) -> MatchResult {
    let signature = function_type(rw, old);
    let sides: [TypeList; 2] = match signature.and_then(|ty| rw.function_signature(ty)) {
        Some((inputs, results)) => [inputs.into(), results.into()],
        None => [rw.operand_types(old).collect(), rw.result_types(old).collect()],
    };
    for (name, types) in ["arg_attrs", "res_attrs"].into_iter().zip(sides) {
        let Some(all) = rw.attr(old, name).and_then(|it| rw.as_array(it)).map(<[Attr]>::to_vec)
        else {
            continue;
        };
        // An indirect call has no attributes for its callee operand.
        let described = types.iter().skip(types.len().saturating_sub(all.len()));
        let mut kept = Vec::new();
        for (&ty, attrs) in described.zip(all) {
            let converted = rw.convert_type_n(ty)?;
            kept.extend(
                converted
                    .iter()
                    .map(|_| if *converted == [ty] { attrs } else { Attr::EMPTY_DICTIONARY }),
            );
        }
        rw.set_attr(new, name, Some(rw.array_attr(&kept)));
    }
    if let Some(ty) = signature {
        let ty = rw.convert_type(ty)?;
        rw.set_attr(new, "function_type", Some(rw.type_attr(ty)));
    }
    Ok(())
}
