//! Checks one pattern or fold on all its instances.

use std::sync::atomic::{AtomicUsize, Ordering};

use pebble_ir::{Attr, Module};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::constants::{Domain, Plan};
use super::definition::{Case, Harness, Operand};
use super::example::{self, Variant};
use super::judge::{Effort, Tally};
use super::specimen::{Outline, Specimen, outline};
use super::subject::{Catalog, Settled, Subject};
use super::trial::{Setting, Trial};
use super::{Kind, NARROW_WIDTHS, Options, Row, Status, WIDE_WIDTHS, vary};
use crate::Budget;

/// Pairs of an operand and the earlier operand that it repeats. A check with repeats covers only
/// the inputs on which they are equal.
type Repeats = Vec<(usize, usize)>;

pub(super) const ALL_UNDEFINED: &str = "each instance has undefined behavior on every input, or runs too long, so anything refines it\n";

/// An operand's position and its constant value.
type Constant = (usize, Attr);

struct Survey<'a> {
    trial: Trial<'a>,
    options: &'a Options,
    /// Whether only some constants and inputs are tried.
    is_probe: bool,
    seeks_defined: u64,
}

/// Checks the instances of `subject` at exactly the widths in `options`.
pub(super) fn instances(
    catalog: &Catalog,
    subject: &Subject,
    options: &Options,
    is_probe: bool,
) -> Tally {
    let trial = || Trial::new(catalog, subject, options);
    let run = |seeks_defined| Survey { trial: trial(), options, is_probe, seeks_defined }.run();
    match run(Effort::BRIEFLY) {
        tally if tally.explanation.as_deref() == Some(ALL_UNDEFINED) => run(Effort::THOROUGHLY),
        tally => tally,
    }
}

pub(super) fn check(catalog: &Catalog, subject: &Subject, options: &Options) -> Row {
    let at = |widths: &[u32], is_probe: bool| {
        let solver = options.solver.clone().filter(|_| !is_probe && !subject.skips_solver);
        instances(
            catalog,
            subject,
            &Options { widths: widths.to_vec(), solver, ..options.clone() },
            is_probe,
        )
    };
    let mut tally = at(&options.widths, false);
    if subject.skips_solver && options.solver.is_some() {
        tally.remark(Status::Sampled, "too hard for the solver");
    }
    let narrow: Vec<u32> = NARROW_WIDTHS.collect();
    if tally.instances == 0 && !narrow.iter().all(|it| options.widths.contains(it)) {
        tally = at(&narrow, false);
        if tally.instances > 0 {
            tally.remark(
                Status::Exhaustive,
                "at i1 to i8, as it applies at none of the chosen widths",
            );
        }
    }
    // A pattern that applied to no instance may still apply to a variation.
    let varies = options.varies || (tally.instances == 0 && subject.has_root());
    if varies && tally.status < Status::Unknown {
        tally.add(at(&WIDE_WIDTHS, true).into_variations());
    }
    if varies && tally.status < Status::Unknown {
        tally.add(vary::check(&Trial::new(catalog, subject, options)));
    }
    match (tally.instances, tally.variations) {
        (0, 0) => {
            let advice = format!(
                "no instance of '{}' was rewritten; add an example in which it applies\n",
                subject.root
            );
            tally.add(Tally::failure(Status::NeverApplied, advice));
        }
        (0, count) => tally.remark(Status::Sampled, format!("applies only to {count} variations")),
        _ => {}
    }
    tally.into_row(&subject.name, &subject.root, subject.kind)
}

impl Survey<'_> {
    fn run(&self) -> Tally {
        let (subject, context) = (self.trial.subject, &self.trial.catalog.context);
        let definition = subject.definition(context).filter(|_| subject.has_root());
        let mut tally = Tally::default();
        if let Some((harness, definition)) = Harness::new(context).zip(definition) {
            let mut cases = harness.cases(definition, self.options);
            cases.retain(|case| !self.is_probe || case.is_wide(context));
            tally.add(self.all(
                &cases,
                |case| case.width(context),
                |case| self.case(&harness, case),
            ));
        }
        let mut examples: Vec<&str> = subject.examples.iter().map(String::as_str).collect();
        if examples.is_empty() && (tally.instances == 0 || subject.kind != Kind::Conversion) {
            examples.extend(definition.iter().flat_map(|it| it.examples));
        }
        for example in examples {
            if tally.status != Status::Invalid {
                tally.add(self.example(example));
            }
        }
        tally
    }

    /// Runs `jobs`, which are sorted narrowest first, until one decides the verdict. The result
    /// does not depend on the number of threads.
    fn all<J: Sync>(
        &self,
        jobs: &[J],
        width: impl Fn(&J) -> u32,
        run: impl Fn(&J) -> Tally + Sync,
    ) -> Tally {
        // A solver that gives up on one instance would take as long to give up on each wider one.
        let decisive =
            if self.options.solver.is_some() { Status::Unknown } else { Status::Invalid };
        let last = AtomicUsize::new(usize::MAX);
        let attempt = |(index, job)| {
            let tally = (index <= last.load(Ordering::Relaxed)).then(|| run(job))?;
            if tally.status >= decisive {
                last.fetch_min(index, Ordering::Relaxed);
            }
            Some((index, tally))
        };
        let mut tallies: Vec<_> =
            jobs.iter().enumerate().par_bridge().filter_map(attempt).collect();
        tallies.sort_by_key(|&(index, _)| index);
        let (last, mut total) = (last.into_inner(), Tally::default());
        tallies.into_iter().take_while(|it| it.0 <= last).for_each(|(_, tally)| total.add(tally));
        if let Some(bits) =
            jobs.get(last).map(width).filter(|&bits| bits > 0 && total.status == Status::Unknown)
        {
            total.remark(Status::Unknown, format!("stopped at {bits} bits"));
        }
        if total.instances > 0 && !total.is_defined && !self.is_probe {
            total.add(Tally::failure(Status::NeverApplied, ALL_UNDEFINED.into()));
        }
        total.concluded()
    }

    fn example(&self, example: &str) -> Tally {
        let read = |variant: &Variant| {
            variant.specimen(&self.trial.catalog.context, &self.trial.subject.root)
        };
        let mut variants = example::variants(example, self.options);
        variants.retain(|variant| !self.is_probe || variant.width > 0);
        let tally = self.all(
            &variants,
            |variant| variant.width,
            |variant| {
                let Ok(mut specimen) = read(variant) else { return Tally::default() };
                let Some(domains) = self.domains(&specimen, variant.index_width) else {
                    let why = "a constant of an example is neither a number nor a vector of them\n";
                    return Tally::failure(Status::Unknown, why.into());
                };
                let share = if self.is_probe { variants.len() as u64 } else { variant.siblings };
                let plan = self.plan(&domains, share, true);
                let setting = self.setting(
                    variant.index_width,
                    &plan,
                    variant.siblings <= 2 && domains.is_empty(),
                );
                self.each_constant(&mut specimen, &plan, setting, &mut |_, _| true)
            },
        );
        if tally.instances > 0 || tally.explanation.is_some() || self.is_probe {
            return tally;
        }
        // An example may be ill typed at some widths, but it is a mistake if it is at all default
        // widths.
        let usual = example::variants(example, &Options::new(self.options.environment));
        let faults: Option<Vec<String>> =
            usual.iter().chain(&variants).map(|it| read(it).err()).collect();
        match faults.as_deref() {
            Some([.., fault]) => {
                Tally::failure(Status::NeverApplied, format!("an example is not valid:\n{fault}"))
            }
            _ => tally,
        }
    }

    /// Checks `case` with each way to supply its operands. If a rewrite ignores that an operand is
    /// constant, it is skipped: the same rewrite was already checked with an argument in that
    /// place.
    fn case(&self, harness: &Harness<'_>, case: &Case) -> Tally {
        let mut checked: FxHashSet<(Repeats, Option<Constant>, Outline)> = FxHashSet::default();
        let mut tally = Tally::default();
        for operands in case.suppliers() {
            let Some((mut specimen, sources)) = harness.specimen(case, &operands) else { continue };
            let Some(domains) = self.domains(&specimen, case.index_width) else { continue };
            let positions: Vec<usize> =
                (0..operands.len()).filter(|&it| operands[it] == Operand::Constant).collect();
            let is_general = !operands.contains(&Operand::Poison);
            let repeat = |(index, operand): (usize, &Operand)| match *operand {
                Operand::SameAs(earlier) => Some((index, earlier)),
                _ => None,
            };
            let repeats: Repeats = operands.iter().enumerate().filter_map(repeat).collect();
            let mut is_new = |module: &Module, values: &[Attr]| {
                if positions.len() < values.len() {
                    return true;
                }
                let mut key = (Repeats::new(), None, outline(module, &sources));
                let constants = || positions.iter().copied().zip(values.iter().copied());
                let is_known = [None].into_iter().chain(constants().map(Some)).any(|fixed| {
                    [Repeats::new(), repeats.clone()].into_iter().any(|repeats| {
                        (key.0, key.1) = (repeats, fixed);
                        checked.contains(&key)
                    })
                });
                if !is_known && is_general && values.len() <= 1 {
                    checked.insert((repeats.clone(), constants().next(), key.2));
                }
                !is_known
            };
            let plan = self.plan(&domains, case.siblings, operands.contains(&Operand::Argument));
            let setting = self.setting(case.index_width, &plan, case.is_plain);
            let looks_at_all = positions.len() < 2
                || self.is_probe
                || Plan::probes(&domains).iter().any(|values| {
                    let rewritten = |module: &mut Module| is_new(module, values).then_some(());
                    let site = specimen.sites[0];
                    specimen.fill(values)
                        && self.trial.rewrite(&mut specimen.module, site, setting, rewritten)
                            != Ok(None)
                });
            if looks_at_all {
                tally.add(self.each_constant(&mut specimen, &plan, setting, &mut is_new));
            }
            if self.is_settled(&tally) {
                break;
            }
        }
        tally
    }

    fn is_settled(&self, tally: &Tally) -> bool {
        tally.status == Status::Invalid
            || (tally.status == Status::Unknown && self.options.solver.is_some())
    }

    fn domains(&self, specimen: &Specimen, index_width: u32) -> Option<Vec<Domain>> {
        specimen
            .holes
            .iter()
            .map(|hole| Domain::new(&self.trial.catalog.context, hole.ty, index_width))
            .collect()
    }

    fn plan(&self, domains: &[Domain], variants: u64, has_inputs: bool) -> Plan {
        match self.is_probe {
            true => Plan::sample(domains, variants),
            false => Plan::new(domains, variants, has_inputs, self.options),
        }
    }

    fn setting(&self, index_width: u32, plan: &Plan, sweeps_floats: bool) -> Setting {
        // The instances of one specimen split the budget, so that together they cost less.
        let work = self.options.budget.work / plan.len().div_ceil(32).clamp(1, 64);
        let effort = match self.is_probe {
            true => {
                Effort { budget: Budget { samples: 40, ..Effort::PROBE.budget }, ..Effort::PROBE }
            }
            false => Effort {
                budget: Budget { work, ..self.options.budget },
                sweeps_floats,
                is_probe: false,
                seeks_defined: self.seeks_defined,
            },
        };
        Setting { index_width, effort, salt: 0 }
    }

    fn each_constant(
        &self,
        specimen: &mut Specimen,
        plan: &Plan,
        mut setting: Setting,
        is_new: &mut dyn FnMut(&Module, &[Attr]) -> bool,
    ) -> Tally {
        let mut tally = Tally::default();
        for values in plan.combinations() {
            if !specimen.fill(&values) {
                continue;
            }
            for &site in &specimen.sites {
                let found =
                    self.trial.instance(&mut specimen.module, site, setting, &mut |module| {
                        is_new(module, &values)
                    });
                let Some((found, settled)) = found else { continue };
                tally.add(found);
                if tally.is_defined {
                    setting.effort.seeks_defined = 0;
                }
                if self.is_settled(&tally) {
                    return tally;
                }
                if settled != Settled::AsItIs {
                    // The other sites were rewritten along with this one.
                    tally.remark(Status::Exhaustive, "lowered whole");
                    break;
                }
            }
        }
        if tally.instances > 0 {
            tally.add(plan.shortfall.clone());
        }
        tally
    }
}
