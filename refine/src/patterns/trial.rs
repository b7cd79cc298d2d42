//! Checks one instance: applies a subject at one op, and compares each function before and after.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Mutex, PoisonError};

use indexmap::IndexSet;
use pebble_ir::internal::{Asked, watch};
use pebble_ir::meaning::Sort;
use pebble_ir::meaning::code::Translator;
use pebble_ir::{Module, Op, text};
use rustc_hash::FxHashMap;

use super::judge::{Effort, Tally, judge};
use super::specimen::functions;
use super::subject::{Catalog, Settled, Subject};
use super::{Options, Status};
use crate::Routine;

pub(super) struct Trial<'a> {
    pub catalog: &'a Catalog,
    pub subject: &'a Subject,
    pub options: &'a Options,
    /// Cached results for pairs of programs with float arguments, many of which occur repeatedly.
    judged: Mutex<FxHashMap<String, Tally>>,
}

/// The settings that all instances of one specimen share.
#[derive(Clone, Copy)]
pub(super) struct Setting {
    pub index_width: u32,
    pub effort: Effort,
    /// Selects how to apply a subject that can be applied in several ways.
    pub salt: u64,
}

#[derive(Default)]
pub(super) struct AskedFor {
    /// Each attribute name, with the op on which it was looked up, if that is known.
    pub attributes: IndexSet<(Option<Op>, String)>,
    /// The keys that meanings look up in dictionaries inside properties.
    pub keys: IndexSet<String>,
}

impl<'a> Trial<'a> {
    pub fn new(catalog: &'a Catalog, subject: &'a Subject, options: &'a Options) -> Trial<'a> {
        Trial { catalog, subject, options, judged: Mutex::default() }
    }

    /// Rewrites `site`, calls `inspect` on the result if anything changed, and rolls back. After a
    /// panic, returns the panic message and does not roll back.
    pub fn rewrite<T>(
        &self,
        module: &mut Module,
        site: Op,
        setting: Setting,
        inspect: impl FnOnce(&mut Module) -> Option<T>,
    ) -> Result<Option<T>, String> {
        let snapshot = module.snapshot();
        let applied = catch_unwind(AssertUnwindSafe(|| {
            self.catalog.apply(self.subject, module, site, setting).then(|| inspect(module))?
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

    /// Whether the subject does anything at `site`.
    pub fn applies(&self, module: &Module, site: Op, index_width: u32) -> bool {
        let setting = Setting { index_width, effort: Effort::PROBE, salt: 0 };
        self.rewrite(&mut module.clone(), site, setting, |_| Some(())) != Ok(None)
    }

    /// Records the attributes that the subject looks up at `site`, and those that meanings look up.
    pub fn asked_attributes(&self, module: &Module, site: Op, index_width: u32) -> AskedFor {
        let (_, by_subject) = watch(|| self.applies(module, site, index_width));
        let (_, by_meanings) = watch(|| self.routines(module, index_width));
        let mut all = AskedFor::default();
        for (is_meaning, (op, asked)) in by_subject
            .into_iter()
            .map(|it| (false, it))
            .chain(by_meanings.into_iter().map(|it| (true, it)))
        {
            let Asked::Attribute(name) = asked else { continue };
            match op {
                None if is_meaning => all.keys.insert(name),
                Some(op) if op != site && (is_meaning || !module.is_live(op)) => false,
                _ => all.attributes.insert((op, name)),
            };
        }
        all
    }

    fn routines(&self, module: &Module, index_width: u32) -> Vec<Routine> {
        let mut environment = self.options.environment;
        environment.index_width = index_width;
        functions(module)
            .map(|op| Routine::translate(&mut Translator::new(module, environment), module, op))
            .collect()
    }

    /// Checks the rewrite of `site`, if the subject applies there and `is_new` accepts the result.
    pub fn instance(
        &self,
        module: &mut Module,
        site: Op,
        setting: Setting,
        is_new: &mut dyn FnMut(&Module) -> bool,
    ) -> Option<(Tally, Settled)> {
        let routines = |module: &Module| self.routines(module, setting.index_width);
        let settle =
            |module: &mut Module| self.catalog.settle(self.subject, module, setting.index_width);
        let rewritten = self.rewrite(module, site, setting, |module| {
            is_new(module).then(|| settle(module).map(|settled| (routines(module), settled)))
        });
        // If an edit makes some pattern decline an op, the module is only half lowered, which is
        // not the subject's fault.
        let is_unfair = |module: &Module| {
            setting.effort.is_probe
                && self.subject.converts()
                && self.catalog.leaves_some(module, setting.index_width)
        };
        let wrong = |why| (Tally::failure(Status::Invalid, why), Settled::AsItIs);
        let (mut tally, settled) = match rewritten.transpose()? {
            Err(panic) => return Some(wrong(format!("it panics: {panic}\nin:\n{}", show(module)))),
            Ok(Err(_)) if is_unfair(module) => return None,
            Ok(Err(fault)) => wrong(format!("it gives invalid IR: {}\n", fault.message)),

            Ok(Ok((targets, settled))) => {
                let sources = routines(module);
                let tally = self.compare(&sources, &targets, setting.effort);
                // An edit may have produced a program whose verdict is unknown even against itself.
                let is_moot = || {
                    self.compare(&sources, &sources, setting.effort).status == Status::Unknown
                        || (settled == Settled::LoweredWhole && is_unfair(module))
                };
                if setting.effort.is_probe && tally.status == Status::Unknown && is_moot() {
                    return None;
                }
                (tally, settled)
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

    /// Checks each function. A private function that cannot be checked on its own is skipped if
    /// another function calls it.
    fn compare(&self, sources: &[Routine], targets: &[Routine], effort: Effort) -> Tally {
        let mut total = Tally::default();
        for source in sources {
            let calls_it = |other: &Routine| {
                other.op() != source.op()
                    && other.program().symbols.iter().any(|it| it.name == source.name())
            };
            let is_covered = !source.symbol().linking.is_exported && sources.iter().any(calls_it);
            let has_pointers = source
                .param_sorts()
                .iter()
                .chain(source.result_sorts())
                .any(|&it| it == Sort::Pointer);
            match targets.iter().find(|target| target.name() == source.name()) {
                Some(target) if !source.symbol().linking.looks_like(&target.symbol().linking) => {
                    let why =
                        format!("the linkage of @{} has changed\n", source.name().escape_debug());
                    total.add(Tally::failure(Status::Unknown, why));
                }
                // An edit exported a function whose calling convention changes. It can only be
                // checked through its callers.
                Some(target)
                    if effort.is_probe
                        && has_pointers
                        && source.param_sorts() != target.param_sorts()
                        && sources.iter().any(calls_it) => {}
                Some(target) if !(has_pointers && is_covered) => {
                    total.add(self.judge(source, target, effort))
                }
                _ if is_covered => {}
                _ => total.add(Tally::failure(
                    Status::Unknown,
                    format!("@{} has no body after the rewrite\n", source.name().escape_debug()),
                )),
            }
        }
        if sources.is_empty() {
            total.add(Tally::failure(Status::Unknown, "there is no function to check\n".into()));
        }
        total
    }

    fn judge(&self, source: &Routine, target: &Routine, effort: Effort) -> Tally {
        // Many rewrites leave the core code as it was, and runs cannot show a difference then. A
        // routine is compared with itself only to learn whether it can be run at all.
        if effort.is_probe && !std::ptr::eq(source, target) && source.is_identical(target) {
            return Tally { status: Status::Proved, ..Tally::default() };
        }
        let is_float = |sort: &Sort| matches!(sort, Sort::Float(_));
        let may_repeat =
            !effort.sweeps_floats && !effort.is_probe && source.param_sorts().iter().any(is_float);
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
}

/// Returns the core code of a routine without calls as a cache key, leaving out the originating
/// ops.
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

/// Prints the top-level ops of `module`, indented.
pub(super) fn show(module: &Module) -> String {
    let text = text::print(module);
    text.lines().filter(|line| line.starts_with(' ')).flat_map(|line| [line, "\n"]).collect()
}
