//! Running passes of [`Scope::Function`] on groups of functions, on several threads.
//!
//! The result is the same as running each pass on the whole module in turn. A group goes through
//! all the passes while it is in one core's cache. When a pass looks up a symbol of another group,
//! the `schedule` first runs the work that a single thread would have done before that lookup.

mod directory;
mod findings;
mod group;
mod schedule;
mod stopwatch;

use std::sync::{Mutex, PoisonError};

pub use findings::{Outcome, RunError};
use pebble_ir::groups::{Division, Groups, Joiner, Position};
use pebble_ir::{Diagnostic, Module, Scope};
pub use stopwatch::Activity;

use crate::{PassRun, Pipeline, Step};

/// How a module is divided among threads. Neither number affects the result.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Grouping {
    /// A group is closed after the function that brings it to this many operations. The default is
    /// 8192, which fits a core's cache.
    pub ops_per_group: usize,
    /// The maximum number of threads, including the caller's. The default is the size of `rayon`'s
    /// pool. A caller that itself runs in such a pool gets no extra threads.
    pub threads: Option<usize>,
}

impl Default for Grouping {
    fn default() -> Grouping {
        Grouping { ops_per_group: 8192, threads: None }
    }
}

impl Grouping {
    fn thread_count(self) -> usize {
        // Our threads use the rayon pool, so a thread of that pool must not block on them.
        match rayon::current_thread_index() {
            Some(_) => 1,
            None => self.threads.unwrap_or_else(rayon::current_num_threads),
        }
    }
}

impl Pipeline {
    /// Like [`Pipeline::run`], but consecutive passes of [`Scope::Function`] run on groups of
    /// functions, on several threads. The module is verified first.
    ///
    /// Those passes build a new module, so handles into the old one must not be used afterwards.
    /// If one of them fails, the module is as it was before the first of them. They run on the
    /// whole module if there is a listener or an open snapshot, or if a dialect is not
    /// [`function_scoped`](pebble_ir::Dialect::function_scoped).
    ///
    /// ```
    /// use pebble_conversion::{FunctionScoped, Grouping, PassRun, Pipeline};
    /// use pebble_ir::{Context, Module, text};
    ///
    /// let mut pipeline = Pipeline::default();
    /// let list = |module: &mut Module, run: &mut PassRun<'_>| {
    ///     let names = module.ops(module.body()).filter_map(|op| module.symbol_name(op));
    ///     run.output.extend(names.map(|name| module.text(name)));
    ///     Ok(())
    /// };
    /// pipeline.add("list", FunctionScoped(list));
    ///
    /// let mut module = text::parse(&Context::new([]), "module @a {}  module @b {}").unwrap();
    /// let (mut run, mut grouping) = (PassRun::default(), Grouping::default());
    /// grouping.ops_per_group = 1;
    /// pipeline.run_in_groups(&mut module, &mut run, grouping).unwrap();
    /// assert_eq!(run.output, "ab");
    /// ```
    pub fn run_in_groups(
        &self,
        module: &mut Module,
        run: &mut PassRun<'_>,
        grouping: Grouping,
    ) -> Result<(), Vec<Diagnostic>> {
        pebble_ir::verify(module).map_err(|fault| vec![fault])?;
        let may_divide = run.listener.is_none() && module.scope() == Scope::Function;
        let is_scoped = |step: &Step| may_divide && step.pass().scope() == Scope::Function;
        for steps in self.steps().chunk_by(|one, next| is_scoped(one) && is_scoped(next)) {
            if is_scoped(&steps[0]) {
                let whole = std::mem::replace(module, Module::new(module.context().clone()));
                match Division::of_module(whole, grouping.ops_per_group) {
                    Division::Whole(whole) => *module = whole,
                    Division::Groups(groups) => {
                        replace_with_result(module, groups, steps, run, grouping)?;
                        continue;
                    }
                }
            }
            steps.iter().try_for_each(|step| step.run_and_verify(module, run))?;
        }
        Ok(())
    }
}

fn replace_with_result(
    module: &mut Module,
    groups: Groups,
    steps: &[Step],
    run: &mut PassRun<'_>,
    grouping: Grouping,
) -> Result<(), Vec<Diagnostic>> {
    let (joined, outcome) =
        GroupRun { steps, grouping, verify_each: true, is_timed: false }.join(groups);
    run.output.push_str(&outcome.output);
    run.diagnostics.extend(outcome.remarks);
    if let Some(result) = joined.or_else(|| outcome.groups.into_original()) {
        *module = result;
    }
    outcome.result.map_err(|error| match error {
        RunError::Failed(errors) => errors,
        RunError::InvalidAfter(step, fault) => vec![steps[step].blame(fault)],
    })
}

/// Passes of [`Scope::Function`], to run on groups.
#[derive(Clone, Copy)]
pub struct GroupRun<'a> {
    /// The passes.
    pub steps: &'a [Step],
    /// The settings for groups and threads.
    pub grouping: Grouping,
    /// Whether to verify after every pass, and not only after the last.
    pub verify_each: bool,
    /// Whether to read the clock for [`Outcome::times`].
    pub is_timed: bool,
}

impl GroupRun<'_> {
    /// Runs the passes, and calls `finish` on each group that has completed them all. If `finish`
    /// returns the group, its memory is reused. If the outcome is an error, discard what `finish`
    /// has produced.
    pub fn run(
        self,
        groups: Groups,
        finish: &(dyn Fn(Position, Module) -> Option<Module> + Sync),
    ) -> Outcome {
        schedule::run(self, groups, finish)
    }

    /// Runs the passes, and returns the resulting module unless there is an error.
    pub fn join(self, groups: Groups) -> (Option<Module>, Outcome) {
        let joiner = Mutex::new(Joiner::new(groups.frame()));
        let outcome = self.run(groups, &|position, group| {
            joiner.lock().unwrap_or_else(PoisonError::into_inner).add(position, &group);
            Some(group)
        });
        let joiner = joiner.into_inner().unwrap_or_else(PoisonError::into_inner);
        (outcome.result.is_ok().then(|| joiner.finish(&outcome.groups.frame())), outcome)
    }
}
