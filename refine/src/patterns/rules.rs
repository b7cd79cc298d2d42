//! Checking a rule written as text, with its constants as arguments.

use std::sync::Arc;

use pebble_conversion::rules::{Rule, TypeClass};
use pebble_ir::{Context, Type, text};
use rayon::prelude::*;

use super::example::{float_names, width_choices};
use super::judge::{Effort, Tally, judge};
use super::subject::Catalog;
use super::{Kind, NARROW_WIDTHS, Options, Row, Status, product, survey};
use crate::Routine;

/// A row lists this many of the types at which a rule fails.
const MOST_LISTED: usize = 8;

/// Checks `rule`, which `context` read, at each width and for all constants. The context needs the
/// `func` and `arith` dialects.
///
/// The row's notes list every choice of types at which the rule fails. A rule that
/// holds is also run as the pattern that it becomes.
pub fn check_rule(context: &Arc<Context>, rule: &Rule, options: &Options) -> Row {
    let pattern = rule.pattern();
    let mut row =
        symbolic(context, rule, options).into_row(rule.name(), pattern.root(), Kind::Rule);
    if row.holds() {
        let quick =
            Options { widths: options.widths.clone(), ..Options::quick(options.environment) };
        let catalog = Catalog::of_rule(context, &pattern, &quick);
        let subject = &catalog.subjects("")[0];
        // Variations have widths of their own, and a verdict for chosen widths is for those alone.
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
    let (mut total, mut failing, mut applies) = (Tally::default(), Vec::new(), false);
    for (types, (tally, applies_here)) in results {
        let names: Vec<String> = types.iter().map(|&ty| context.show_type(ty)).collect();
        if tally.status >= Status::Unknown && !names.is_empty() {
            let label =
                if names.len() == 1 { names[0].clone() } else { format!("({})", names.join(", ")) };
            failing.push((tally.status, label));
        }
        applies |= applies_here;
        total.add(tally);
    }
    if !applies {
        let why = match total.instances {
            0 => "it is ill typed at each of these widths\n",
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

/// The check at these types, and whether the precondition may hold; nothing if they are ill typed.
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
        Err(fault) => {
            return Some((Tally::failure(Status::Unknown, format!("{}\n", fault.message)), true));
        }
    };
    let effort = Effort {
        budget: options.budget,
        sweeps_floats: true,
        is_probe: false,
        seeks_defined: Effort::THOROUGHLY,
    };
    let tally = Tally { instances: 1, ..judge(&source, &target, options, effort) };
    let vacuous = judge(&never, &applies, options, Effort { seeks_defined: 0, ..effort });
    Some((tally, !(vacuous.has_complete && vacuous.status <= Status::Proved)))
}
