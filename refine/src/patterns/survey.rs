//! Checking one pattern or fold on all its instances.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};

use pebble_ir::meaning::Sort;
use pebble_ir::{Attr, Module, Op, text};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::constants::{Domain, Plan};
use super::definition::{Case, Harness, Operand};
use super::example::{self, Variant};
use super::judge::{Effort, Tally, judge};
use super::specimen::{Outline, Specimen, functions, outline};
use super::subject::{Catalog, Settled, Subject};
use super::{Kind, NARROW_WIDTHS, Options, Row, Status};
use crate::{Budget, Routine};

struct Survey<'a> {
    catalog: &'a Catalog,
    subject: &'a Subject,
    options: &'a Options,
    /// What was found of each pair of programs whose flags may make no difference.
    judged: Mutex<FxHashMap<String, Tally>>,
}

/// What the instances of one specimen share.
#[derive(Clone, Copy)]
struct Setting {
    index_width: u32,
    effort: Effort,
}

pub(super) fn check(catalog: &Catalog, subject: &Subject, options: &Options) -> Row {
    let mut tally = at_widths(catalog, subject, options);
    if tally.status == Status::NeverApplied
        && !NARROW_WIDTHS.into_iter().all(|it| options.widths.contains(&it))
    {
        tally = at_widths(
            catalog,
            subject,
            &Options { widths: NARROW_WIDTHS.collect(), ..options.clone() },
        );
        if tally.instances > 0 {
            tally.remark(
                Status::Exhaustive,
                "at i1 to i8, as it applies at none of the chosen widths",
            );
        }
    }
    tally.into_row(&subject.name, &subject.root, subject.kind)
}

fn at_widths(catalog: &Catalog, subject: &Subject, options: &Options) -> Tally {
    let (survey, context) =
        (Survey { catalog, subject, options, judged: Mutex::default() }, &catalog.context);
    let definition = context.find_op_name(&subject.root).map(|name| context.op_definition(name));
    let mut tally = Tally::default();
    if let Some((harness, definition)) =
        Harness::new(context).zip(definition.filter(|it| it.is_registered()))
    {
        let cases = harness.cases(definition, options);
        tally.add(survey.all(
            &cases,
            |case| case.width(context),
            |case| survey.case(&harness, case),
        ));
    }
    let mut examples: Vec<&str> = subject.examples.iter().map(String::as_str).collect();
    if examples.is_empty() && (tally.instances == 0 || subject.kind != Kind::Conversion) {
        examples.extend(definition.iter().flat_map(|it| it.examples));
    }
    for example in examples {
        if tally.status != Status::Invalid {
            tally.add(survey.example(example));
        }
    }
    if tally.instances == 0 && tally.explanation.is_none() {
        let advice = format!(
            "no instance of '{}' was rewritten; add an example in which it applies\n",
            subject.root
        );
        tally.add(Tally::failure(Status::NeverApplied, advice));
    }
    tally
}

impl Survey<'_> {
    /// Runs `jobs`, which come narrowest first, up to the first that settles the verdict. The result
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
        total.concluded()
    }

    fn example(&self, example: &str) -> Tally {
        let read = |variant: &Variant| variant.specimen(&self.catalog.context, &self.subject.root);
        let variants = example::variants(example, self.options);
        let tally = self.all(
            &variants,
            |variant| variant.width,
            |variant| {
                let Ok(mut specimen) = read(variant) else { return Tally::default() };
                let Some(domains) = self.domains(&specimen, variant.index_width) else {
                    return Tally::default();
                };
                let plan = Plan::new(&domains, variant.siblings, true, self.options);
                let setting = self.setting(
                    variant.index_width,
                    &plan,
                    variant.siblings <= 2 && domains.is_empty(),
                );
                self.each_constant(&mut specimen, &plan, setting, &mut |_, _| true)
            },
        );
        if tally.instances > 0 || tally.explanation.is_some() {
            return tally;
        }
        // Some widths may be ill typed, but an example that is so at all the usual ones is a mistake.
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

    /// Checks `case` with each way to supply its operands. A rewrite that ignores a constant is
    /// the one made for an argument, which has been checked on that value already.
    fn case(&self, harness: &Harness<'_>, case: &Case) -> Tally {
        let mut checked: FxHashSet<(Option<(usize, Attr)>, Outline)> = FxHashSet::default();
        let mut tally = Tally::default();
        for operands in case.suppliers() {
            let Some((mut specimen, sources)) = harness.specimen(case, &operands) else { continue };
            let Some(domains) = self.domains(&specimen, case.index_width) else { continue };
            let positions: Vec<usize> =
                (0..operands.len()).filter(|&it| operands[it] == Operand::Constant).collect();
            let is_general =
                operands.iter().all(|it| matches!(it, Operand::Argument | Operand::Constant));
            let mut is_new = |module: &Module, values: &[Attr]| {
                if positions.len() < values.len() {
                    return true;
                }
                let mut key = (None, outline(module, &sources));
                let constants = || positions.iter().copied().zip(values.iter().copied());
                let is_known = [None].into_iter().chain(constants().map(Some)).any(|fixed| {
                    key.0 = fixed;
                    checked.contains(&key)
                });
                if !is_known && is_general && values.len() <= 1 {
                    checked.insert((constants().next(), key.1));
                }
                !is_known
            };
            let plan = Plan::new(
                &domains,
                case.siblings,
                operands.contains(&Operand::Argument),
                self.options,
            );
            let setting = self.setting(case.index_width, &plan, case.is_plain);
            let looks_at_all = positions.len() < 2
                || Plan::probes(&domains).iter().any(|values| {
                    let rewritten = |module: &mut Module| is_new(module, values).then_some(());
                    let site = specimen.sites[0];
                    specimen.fill(values)
                        && self.rewrite(&mut specimen.module, site, setting, rewritten) != Ok(None)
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
            .map(|hole| Domain::new(&self.catalog.context, hole.ty, index_width))
            .collect()
    }

    fn setting(&self, index_width: u32, plan: &Plan, sweeps_floats: bool) -> Setting {
        // The instances of one specimen share the work of a few.
        let work = self.options.budget.work / plan.len().div_ceil(32).clamp(1, 64);
        Setting {
            index_width,
            effort: Effort { budget: Budget { work, ..self.options.budget }, sweeps_floats },
        }
    }

    fn each_constant(
        &self,
        specimen: &mut Specimen,
        plan: &Plan,
        setting: Setting,
        is_new: &mut dyn FnMut(&Module, &[Attr]) -> bool,
    ) -> Tally {
        let mut tally = Tally::default();
        for values in plan.combinations() {
            if !specimen.fill(&values) {
                continue;
            }
            for &site in &specimen.sites {
                let found = self.instance(&mut specimen.module, site, setting, &mut |module| {
                    is_new(module, &values)
                });
                let Some((found, settled)) = found else { continue };
                tally.add(found);
                if self.is_settled(&tally) {
                    return tally;
                }
                if settled == Settled::LoweredWhole {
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

    /// Rewrites `site`, lets `inspect` see the result if there is one, and undoes it all.
    /// A panic gives its message, and leaves the module as it was at that moment.
    fn rewrite<T>(
        &self,
        module: &mut Module,
        site: Op,
        setting: Setting,
        inspect: impl FnOnce(&mut Module) -> Option<T>,
    ) -> Result<Option<T>, String> {
        let snapshot = module.snapshot();
        let applied = catch_unwind(AssertUnwindSafe(|| {
            self.catalog
                .apply(self.subject, module, site, setting.index_width)
                .then(|| inspect(module))?
        }));
        if applied.is_ok() {
            module.rollback(snapshot);
        }
        applied.map_err(|panic| {
            let literal = panic.downcast_ref::<&str>().copied();
            literal
                .or(panic.downcast_ref::<String>().map(String::as_str))
                .unwrap_or_default()
                .to_owned()
        })
    }

    /// Checks the rewrite of `site`, if there is one and it `is_new`.
    fn instance(
        &self,
        module: &mut Module,
        site: Op,
        setting: Setting,
        is_new: &mut dyn FnMut(&Module) -> bool,
    ) -> Option<(Tally, Settled)> {
        let mut environment = self.options.environment;
        environment.index_width = setting.index_width;
        let routines = |module: &Module| -> Vec<Routine> {
            functions(module).filter_map(|op| Routine::new(module, op, environment).ok()).collect()
        };
        let settle =
            |module: &mut Module| self.catalog.settle(self.subject, module, setting.index_width);
        let rewritten = self.rewrite(module, site, setting, |module| {
            is_new(module).then(|| settle(module).map(|settled| (routines(module), settled)))
        });
        let wrong = |why| (Tally::failure(Status::Invalid, why), Settled::AsItIs);
        let (mut tally, settled) = match rewritten.transpose()? {
            Err(panic) => return Some(wrong(format!("it panics: {panic}\nin:\n{}", show(module)))),
            Ok(Err(fault)) => wrong(format!("it gives invalid IR: {}\n", fault.message)),
            Ok(Ok((targets, settled))) => {
                (self.compare(&routines(module), &targets, setting.effort), settled)
            }
        };
        tally.instances = 1;
        if let Some(explanation) = &mut tally.explanation {
            if setting.index_width != 64 {
                explanation.push_str(&format!("index: {} bits\n", setting.index_width));
            }
            explanation.push_str(&format!("before:\n{}", show(module)));
            let after = self
                .rewrite(module, site, setting, |module| Some((settle(module), show(module)).1));
            explanation.extend(after.into_iter().flatten().map(|text| format!("after:\n{text}")));
        }
        Some((tally, settled))
    }

    /// Most fast-math flags have no meaning, so many instances on floats are the same code.
    fn judge(&self, source: &Routine, target: &Routine, effort: Effort) -> Tally {
        let is_float = |sort: &Sort| matches!(sort, Sort::Float(_));
        let may_repeat = !effort.sweeps_floats && source.param_sorts().iter().any(is_float);
        let Some(key) = may_repeat.then(|| Some(listing(source)? + &listing(target)?)).flatten()
        else {
            return judge(source, target, self.options, effort);
        };
        let key = format!("{key}{}", effort.budget.work);
        let judged = || self.judged.lock().unwrap_or_else(PoisonError::into_inner);
        let known = judged().get(&key).cloned();
        known.unwrap_or_else(|| {
            let tally = judge(source, target, self.options, effort);
            judged().insert(key, tally.clone());
            tally
        })
    }

    fn compare(&self, sources: &[Routine], targets: &[Routine], effort: Effort) -> Tally {
        let is_scalar = |it: &&Routine| {
            !it.param_sorts().iter().chain(it.result_sorts()).any(|&it| it == Sort::Pointer)
        };
        let pairs = sources.iter().filter(is_scalar).filter_map(|source| {
            Some((source, targets.iter().find(|target| target.name() == source.name())?))
        });
        let tallies = pairs.map(|(source, target)| self.judge(source, target, effort));
        let total = tallies.reduce(|mut total, next| {
            total.add(next);
            total
        });
        total.unwrap_or_else(|| {
            Tally::failure(
                Status::Unknown,
                "no function with a scalar signature is left to check\n".into(),
            )
        })
    }
}

/// The code of a routine that calls nothing, without the ops that it came from.
fn listing(routine: &Routine) -> Option<String> {
    let function = routine.function().filter(|_| routine.program().symbols.len() == 1)?;
    let body = function.body.as_ref()?;
    let blocks = body.blocks.iter().map(|block| {
        (&block.params, block.insts.iter().map(|it| &it.0).collect::<Vec<_>>(), &block.end.0)
    });
    Some(format!(
        "{:?}",
        (&function.params, &body.sorts, &body.constants, blocks.collect::<Vec<_>>())
    ))
}

/// The ops at the top of `module`, indented.
fn show(module: &Module) -> String {
    let text = text::print(module);
    text.lines().filter(|line| line.starts_with(' ')).flat_map(|line| [line, "\n"]).collect()
}
