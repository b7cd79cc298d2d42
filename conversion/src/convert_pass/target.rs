//! The options that say what is legal.

use indexmap::{IndexMap, IndexSet};
use pebble_ir::{Context, Diagnostic, Module, Op, Scope, Traits, Type, text};

use super::{error, unknown_among_many};
use crate::{ConversionTarget, Marking, PassOptions};

/// Applies the options `legal`, `illegal`, `dynamic` and `recursive` to `target`. If a name is
/// marked twice, the later mark wins. Also returns the names that belong to no registered dialect.
pub(super) fn mark(
    mut target: ConversionTarget,
    options: &PassOptions,
    context: &Context,
) -> Result<(ConversionTarget, Vec<String>), Diagnostic> {
    let (mut names, scope) = (IndexSet::new(), target.scope());
    let mut allowed_types = IndexMap::<&str, Vec<Type>>::new();
    for (key, value) in options.iter() {
        if !matches!(key, "legal" | "illegal" | "dynamic") {
            continue;
        }
        for item in PassOptions::items(value)? {
            let (name, types) = if key == "dynamic" { split_types(item)? } else { (item, "") };
            names.insert(name);
            target = match key {
                "legal" => target.legal(name),
                "illegal" => target.illegal(name),
                _ => {
                    let allowed = allowed_types.entry(name).or_default();
                    for ty in types.split('|') {
                        allowed.push(read_type(context, ty)?);
                    }
                    let allowed = allowed.clone();
                    target.dynamic(name, move |module, op| has_only(module, op, &allowed))
                }
            };
        }
    }
    for name in options.list("recursive")? {
        names.insert(name);
        if matches!(target.marking(name), Marking::Unmarked | Marking::Illegal) {
            target = target.legal(name);
        }
        target = target.recursive(name);
    }
    if scope == Scope::Function {
        target = target.function_scoped();
    }
    let mut foreign = Vec::new();
    for name in names {
        match context.dialect(dialect_of(name)) {
            None => foreign.push(name.to_owned()),
            Some(dialect) if dialect.name == name || context.find_op_name(name).is_some() => {}
            Some(_) => return Err(unknown_name(name, context, &IndexSet::new())),
        }
    }
    Ok((target, foreign))
}

fn split_types(item: &str) -> Result<(&str, &str), Diagnostic> {
    item.split_once(':').ok_or_else(|| {
        error(format!("the option 'dynamic' takes NAME:TYPE, as in arith.addi:i32, not '{item}'"))
    })
}

fn read_type(context: &Context, written: &str) -> Result<Type, Diagnostic> {
    text::parse_type(context, written).map_err(|fault| {
        error(format!("'{written}' in the option 'dynamic' is not a type: {}", fault.message))
    })
}

/// Returns whether all operand, result and signature types of `op` are in `allowed`.
fn has_only(module: &Module, op: Op, allowed: &[Type]) -> bool {
    let function_type =
        module.has_traits(op, Traits::FUNCTION).then(|| module.attr(op, "function_type"));
    let signature =
        function_type.flatten().and_then(|attr| module.function_signature(module.as_type(attr)?));
    let (inputs, outputs) = signature.unwrap_or_default();
    let own = module.operand_types(op).chain(module.result_types(op));
    own.chain(inputs.iter().chain(outputs).copied()).all(|ty| allowed.contains(&ty))
}

/// Checks that each of `names` is the name or dialect of some operation in `module`.
pub(super) fn check_foreign(names: &[String], module: &Module) -> Result<(), Diagnostic> {
    if names.is_empty() {
        return Ok(());
    }
    let ops = module.walk(module.root()).map(|op| module.name_of(op));
    let present: IndexSet<&str> = ops.flat_map(|name| [name, dialect_of(name)]).collect();
    match names.iter().find(|name| !present.contains(name.as_str())) {
        Some(name) => Err(unknown_name(name, module, &present)),
        None => Ok(()),
    }
}

fn dialect_of(name: &str) -> &str {
    name.split_once('.').map_or(name, |(dialect, _)| dialect)
}

fn unknown_name(name: &str, context: &Context, present: &IndexSet<&str>) -> Diagnostic {
    let dialects: Vec<&str> = context.dialects().iter().map(|dialect| dialect.name).collect();
    let ops = context.op_definitions().iter().map(|op| op.name);
    let known = dialects.iter().copied().chain(ops).chain(present.iter().copied());
    let what = if name.contains('.') { "op" } else { "dialect" };
    let advice = match context.dialect(dialect_of(name)) {
        Some(dialect) => format!("the dialect '{}' has no such op", dialect.name),
        None => format!("the dialects are {}", dialects.join(", ")),
    };
    unknown_among_many(what, name, known, &advice)
}
