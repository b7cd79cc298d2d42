//! Checks a rule written as text. The rule's symbolic constants become function arguments.

use std::sync::Arc;

use pebble_conversion::rules::{Instance, Instances, Rule, TypeClass};
use pebble_ir::{Context, Type, text};
use rayon::prelude::*;

use super::example::{float_names, width_choices};
use super::judge::{Effort, Tally, judge};
use super::subject::Catalog;
use super::{Kind, NARROW_WIDTHS, Options, Row, Status, product, survey};
use crate::Routine;

/// The maximum number of failing types that a row lists.
const MOST_LISTED: usize = 8;

/// Checks `rule` at each width and for all constants. `context` must be the context that parsed the
/// rule, and needs the `func` and `arith` dialects.
///
/// The row's notes list the choices of types at which the rule fails. If the rule holds, the
/// pattern that it compiles to is checked as well.
pub fn check_rule(context: &Arc<Context>, rule: &Rule, options: &Options) -> Row {
    let pattern = rule.pattern();
    if let Some(instances) = rule.instances(&open_types(context, options)) {
        let tally = instances.map_or_else(unknown, |instances| pdl(&instances, options));
        return tally.into_row(rule.name(), pattern.root(), Kind::Rule);
    }
    let mut row =
        symbolic(context, rule, options).into_row(rule.name(), pattern.root(), Kind::Rule);
    if row.holds() {
        let quick =
            Options { widths: options.widths.clone(), ..Options::quick(options.environment) };
        let catalog = Catalog::of_rule(context, &pattern, &quick);
        let subject = &catalog.subjects("")[0];
        // Variations use their own widths, so skip them if the user asked for specific widths.
        let applied = match quick.widths.iter().copied().eq(NARROW_WIDTHS) {
            true => survey::check(&catalog, subject, &quick),
            false => survey::instances(&catalog, subject, &quick, false).into_row(
                rule.name(),
                pattern.root(),
                Kind::Rule,
            ),
        };
        row.variations = applied.instances + applied.variations;
        if matches!(applied.status, Status::Invalid | Status::Unknown) {
            row = applied;
        }
    }
    row
}

pub(super) fn symbolic(context: &Arc<Context>, rule: &Rule, options: &Options) -> Tally {
    let typings = typings(context, rule, options);
    let results: Vec<_> = typings
        .par_iter()
        .filter_map(|types| Some((types, at_types(context, rule, types, options)?)))
        .collect();
    let applies = results.iter().any(|(_, (_, applies))| *applies);
    let labelled = results.into_iter().map(|(types, (tally, _))| {
        let names: Vec<String> = types.iter().map(|&ty| context.show_type(ty)).collect();
        (names.join(", "), tally)
    });
    sum(labelled.collect(), applies, options)
}

/// Combines the results for each choice of types, and lists the types at which the rule fails.
fn sum(results: Vec<(String, Tally)>, applies: bool, options: &Options) -> Tally {
    let (mut total, mut failing) = (Tally::default(), Vec::new());
    for (types, tally) in results {
        let label = if types.contains(", ") { format!("({types})") } else { types };
        let entry = (tally.status, label);
        if tally.status >= Status::Unknown && !entry.1.is_empty() && !failing.contains(&entry) {
            failing.push(entry);
        }
        total.add(tally);
    }
    if !applies {
        let why = match total.instances {
            0 => "the rule is ill typed at each of these widths\n",
            _ => "its precondition holds for no constant at these widths\n",
        };
        total.add(Tally::failure(Status::NeverApplied, why.into()));
    } else if !total.is_defined && options.solver.is_none() {
        total.add(Tally::failure(Status::NeverApplied, survey::ALL_UNDEFINED.into()));
    }
    failing.retain(|it| it.0 == total.status);
    if !failing.is_empty() {
        let mut listed: Vec<String> =
            failing.iter().take(MOST_LISTED).map(|it| it.1.clone()).collect();
        listed.extend(
            (failing.len() > MOST_LISTED)
                .then(|| format!("and {} more", failing.len() - MOST_LISTED)),
        );
        let alone = if failing.len() == 1 && total.instances > 1 { " alone" } else { "" };
        total.shortfalls.clear();
        total.remark(total.status, format!("at {}{alone}", listed.join(", ")));
    }
    total.concluded()
}

fn unknown(why: String) -> Tally {
    Tally::failure(Status::Unknown, format!("{why}\n"))
}

/// Returns the types to try where a PDL pattern does not constrain a type.
fn open_types(context: &Context, options: &Options) -> Vec<Type> {
    let integers = options.widths.iter().chain(&[1]).map(|&width| context.int_type(width));
    let floats =
        float_names(options).into_iter().filter_map(|it| text::parse_type(context, it).ok());
    let vectors = [1, 2, 3].map(|width| context.vector_type(2, context.int_type(width)));
    let all = integers.chain([Type::INDEX]).chain(floats).chain(vectors);
    indexmap::IndexSet::<Type>::from_iter(all).into_iter().collect()
}

fn pdl(instances: &Instances, options: &Options) -> Tally {
    let mut options = options.clone();
    if !instances.has_literals && options.solver.is_none() {
        // A narrow index has few enough values to run them all.
        options.environment.index_width = options.widths.iter().max().map_or(64, |&it| it.min(64));
    }
    let check = |Instance { label, source, pair }| {
        let mut tally = match pair {
            Ok(module) => {
                let named = |name| Routine::named(&module, name, options.environment);
                match named("src").and_then(|source| Ok((source, named("tgt")?))) {
                    Ok((source, target)) => judge(&source, &target, &options, effort(&options)),
                    Err(fault) => unknown(fault.message),
                }
            }
            Err(why) => {
                Tally::failure(Status::Invalid, format!("the rewrite gives invalid IR: {why}\n"))
            }
        };
        tally.explanation = tally.explanation.map(|why| format!("{}\n{why}", source.trim_end()));
        (label, Tally { instances: 1, ..tally })
    };
    let numbers = (0..instances.count()).into_par_iter();
    let results: Vec<_> = numbers.filter_map(|number| instances.get(number)).map(check).collect();
    if results.is_empty() {
        return unknown("it matches no valid IR of the types that were tried".into());
    }
    let mut total = sum(results, true, &options);
    if total.status < Status::Unknown {
        instances.gaps.iter().for_each(|gap| total.remark(Status::Sampled, gap));
    }
    total
}

fn effort(options: &Options) -> Effort {
    let budget = options.budget;
    Effort { budget, sweeps_floats: true, is_probe: false, seeks_defined: Effort::THOROUGHLY }
}

fn typings(context: &Context, rule: &Rule, options: &Options) -> Vec<Vec<Type>> {
    let is_float: Vec<bool> =
        rule.type_variables().iter().map(|it| it.class == TypeClass::Float).collect();
    let floats: Vec<Type> = float_names(options)
        .iter()
        .filter_map(|name| text::parse_type(context, name).ok())
        .collect();
    let integers = is_float.iter().filter(|&&it| !it).count();
    let with_widths = |widths: Vec<u32>| {
        let mut widths = widths.into_iter().map(|width| context.int_type(width));
        let choices = is_float
            .iter()
            .map(|&it| if it { floats.clone() } else { widths.next().into_iter().collect() });
        product(&choices.collect::<Vec<_>>()).take(256).collect::<Vec<_>>()
    };
    width_choices(&options.widths, integers).into_iter().flat_map(with_widths).collect()
}

/// Checks the rule at these types. Also returns whether its precondition may hold. Returns `None`
/// if the rule is ill typed at them.
fn at_types(
    context: &Arc<Context>,
    rule: &Rule,
    types: &[Type],
    options: &Options,
) -> Option<(Tally, bool)> {
    let text = rule.pair(types).ok()?;
    let routines = text::parse(context, text).and_then(|module| {
        let named = |name| Routine::named(&module, name, options.environment);
        Ok([named("src")?, named("tgt")?, named("never")?, named("applies")?])
    });
    let [source, target, never, applies] = match routines {
        Ok(routines) => routines,
        Err(fault) => return Some((unknown(fault.message), true)),
    };
    let effort = effort(options);
    let tally = Tally { instances: 1, ..judge(&source, &target, options, effort) };
    let vacuous = judge(&never, &applies, options, Effort { seeks_defined: 0, ..effort });
    Some((tally, !(vacuous.has_complete && vacuous.status <= Status::Proved)))
}
