//! Schedules the work on groups across threads.
//!
//! A [`Task`] is one stage on one group. Tasks are ordered as a single thread would run them on the
//! whole module: by stage, and then by position. **A task waits only for earlier tasks**, and runs
//! them itself if no other thread does, so there is no deadlock with any number of threads.
//!
//! A lookup reports that a symbol does not exist only when all earlier tasks are done. Symbols are
//! therefore declared in the same order, and with the same names, as on a single thread.

use std::collections::{BTreeMap, VecDeque};
use std::panic::resume_unwind;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

use pebble_ir::groups::{Groups, OtherGroups, Outline, Position, PostponedUses, Roster};
use pebble_ir::{Module, Name};
use rustc_hash::FxHashMap;

use super::directory::Directory;
use super::findings::{Fault, Findings, Outcome, Phase, Remarks};
use super::group::{Group, Plan};
use super::stopwatch::Stopwatch;
use super::{Activity, GroupRun};
use crate::Step;

/// Passes recurse into regions, so each thread needs the stack of a main thread.
const STACK_BYTES: usize = 8 << 20;
/// How many finished groups are kept for reuse of their memory after the whole input has been read.
const MOST_LATE_SPARES: usize = 4;

type Finish<'a> = &'a (dyn Fn(Position, Module) -> Option<Module> + Sync);
type Locked<'a> = MutexGuard<'a, State>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Task {
    pub(super) stage: usize,
    pub(super) position: Position,
}

struct Schedule {
    plan: Plan,
    roster: Roster,
    state: Mutex<State>,
    progress: Condvar,
}

struct State {
    /// `None` while a thread reads from it.
    source: Option<Groups>,
    is_read: bool,
    /// The positions in use. New groups of declarations are added at the front.
    positions: std::ops::Range<Position>,
    /// The next task of each group, with the group itself, or `None` while the task is running.
    tasks: BTreeMap<Task, Option<Box<Group>>>,
    stages: FxHashMap<Position, usize>,
    /// The groups that no thread has claimed yet.
    unclaimed: VecDeque<Position>,
    /// The first stage that is skipped because an earlier one has failed.
    horizon: usize,
    directory: Directory,
    findings: Findings,
    postponed: Vec<(Task, PostponedUses)>,
    spares: Vec<Module>,
}

pub(super) fn run(run: GroupRun<'_>, groups: Groups, finish: Finish<'_>) -> Outcome {
    let plan = Plan {
        steps: run.steps.iter().map(Step::share).collect(),
        verifies_input: !groups.are_verified(),
        verifies_each: run.verify_each,
        stopwatch: Stopwatch::new(run.is_timed),
    };
    let roster = groups.roster();
    let state = Mutex::new(State::new(groups, run.steps.len() + 1));
    let schedule = Arc::new(Schedule { plan, roster, state, progress: Condvar::new() });
    thread::scope(|scope| {
        let work = || schedule.work(finish);
        // If no thread can be started, the current one does all the work.
        let start =
            |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok();
        let helpers: Vec<_> = (1..run.grouping.thread_count()).map_while(start).collect();
        work();
        for helper in helpers {
            helper.join().unwrap_or_else(|panic| resume_unwind(panic));
        }
    });
    schedule.check_postponed_uses();
    schedule.conclude()
}

impl Schedule {
    /// Takes one group after another through all stages.
    fn work(self: &Arc<Self>, finish: Finish<'_>) {
        let _stop_the_others = OnPanic(self);
        let mut state = self.lock();
        loop {
            state = match state.unclaimed.pop_front() {
                Some(position) => self.complete(state, position, finish),
                None if state.is_read => return,
                None => self.read(state),
            };
        }
    }

    fn complete<'a>(
        self: &'a Arc<Self>,
        mut state: Locked<'a>,
        position: Position,
        finish: Finish<'_>,
    ) -> Locked<'a> {
        while let Some(task) = state.task_of(position) {
            if task.stage < self.plan.end().min(state.horizon) {
                state = self.run_or_wait(state, task);
            } else if let Some(group) = state.remove(task).filter(|_| state.horizon == usize::MAX) {
                drop(state);
                let spare = self
                    .plan
                    .stopwatch
                    .time(Activity::Finishing, || finish(position, group.module));
                // Only a group that was read has taken a spare, so the others would pile up.
                let spare = spare.filter(|_| position >= 0 && self.lock().wants_spare());
                state = self.lock();
                state.spares.extend(spare);
            }
        }
        state
    }

    /// Reads one more group, or waits while another thread does.
    fn read<'a>(&'a self, mut state: Locked<'a>) -> Locked<'a> {
        let Some(mut source) = state.source.take() else { return self.wait(state) };
        let spare = state.spares.pop();
        drop(state);
        let next = self.plan.stopwatch.time(Activity::Reading, || source.next(spare));
        let mut state = self.lock();
        let task = Task { stage: 0, position: state.positions.end };
        state.source = Some(source);
        match next {
            Ok(Some(module)) => {
                state.positions.end += 1;
                state.unclaimed.push_back(task.position);
                state.insert(task, Group::new(module));
            }
            Ok(None) => state.is_read = true,
            Err(error) => {
                state.findings.add_fault(task, Fault::new(Phase::Parsing, error));
                state.stop();
            }
        }
        self.progress.notify_all();
        state
    }

    /// Runs `task`, or waits while another thread does.
    fn run_or_wait<'a>(self: &'a Arc<Self>, mut state: Locked<'a>, task: Task) -> Locked<'a> {
        let Some(mut group) = state.tasks.get_mut(&task).and_then(Option::take) else {
            return self.wait(state);
        };
        // No spare memory was free when a group was read ahead, and a pass may make it many times
        // larger.
        let starts_passes = state.is_read && task.stage == 1 && !self.plan.steps.is_empty();
        let spare = state.spares.pop_if(|_| starts_passes);
        drop(state);
        spare.into_iter().for_each(|spare| group.module.take_room(spare));
        let mut remarks = Remarks::default();
        let others = |activity| Box::new(View { schedule: self.clone(), task, activity }) as _;
        let result = group.advance(&self.plan, task.stage, others, &mut remarks);
        let mut state = self.lock();
        state.remove(task);
        state.findings.add_remarks(task, remarks);
        if !group.postponed.is_empty() {
            state.postponed.push((task, std::mem::take(&mut group.postponed)));
        }
        match result {
            Ok(declared) => {
                state.pass_on(task, group, false);
                if let Some(declared) = declared {
                    state.positions.start -= 1;
                    let position = state.positions.start;
                    state.unclaimed.push_back(position);
                    state.pass_on(Task { position, ..task }, declared, true);
                }
            }
            Err(fault) => {
                state.horizon = state.horizon.min(task.stage + 1);
                state.findings.add_fault(task, fault);
            }
        }
        self.progress.notify_all();
        state
    }

    /// Does one piece of work that helps `asker` find out whether `name` exists. Returns `None` if
    /// no such work is left, because every task before `bound` is done.
    fn search<'a>(
        self: &'a Arc<Self>,
        state: Locked<'a>,
        name: Name,
        asker: Task,
        bound: Task,
    ) -> Option<Locked<'a>> {
        let holder = state.directory.last_holder(asker.stage, name);
        let holder = holder.and_then(|it| state.task_of(it)).filter(|it| it.stage < asker.stage);
        // Most symbols are in a group that has been read, and is earlier in the text.
        let unlisted = || {
            let earlier = state.first_task_below(Task { stage: 0, ..asker });
            earlier
                .or_else(|| state.first_idle_task_below(Task { stage: 1, position: Position::MIN }))
        };
        let may_be_unread =
            || self.roster.may_have(name) || self.plan.may_add_symbols_before(asker.stage);
        let task = match holder.or_else(unlisted) {
            Some(task) => task,
            None if !state.is_read && may_be_unread() => {
                // While another thread reads, do the other work that the answer may need.
                match state.first_idle_task_below(bound).filter(|_| state.source.is_none()) {
                    Some(task) => task,
                    None => return Some(self.read(state)),
                }
            }
            None => state.first_task_below(bound)?,
        };
        Some(self.run_or_wait(state, task))
    }

    fn check_postponed_uses(self: &Arc<Self>) {
        let postponed = std::mem::take(&mut self.lock().postponed);
        for (task, uses) in postponed {
            let (outside, activity) =
                (Task { position: Position::MIN, ..task }, Activity::Verifying);
            let all_groups = Box::new(View { schedule: self.clone(), task: outside, activity });
            if let Err(error) = self.plan.stopwatch.time(activity, || uses.check(all_groups)) {
                // This replaces any fault that the task found itself, which comes later in the
                // text.
                self.lock().findings.add_fault(task, Fault::new(Phase::SymbolUses, error));
            }
        }
    }

    fn conclude(&self) -> Outcome {
        let mut state = self.lock();
        let groups = state.source.take().expect("no thread is reading");
        let frame = groups.frame();
        for stage in (0..=self.plan.steps.len()).filter(|&stage| self.plan.verifies(stage)) {
            if let Some(error) = state.directory.redefinition(&frame, stage) {
                let fault = Fault::new(Phase::Redefinitions, error);
                state.findings.add_fault(Task { stage, position: 0 }, fault);
            }
        }
        std::mem::take(&mut state.findings).conclude(groups, self.plan.stopwatch.times())
    }

    fn lock(&self) -> Locked<'_> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait<'a>(&self, state: Locked<'a>) -> Locked<'a> {
        self.progress.wait(state).unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn new(source: Groups, stages: usize) -> State {
        State {
            source: Some(source),
            is_read: false,
            positions: 0..0,
            tasks: BTreeMap::new(),
            stages: FxHashMap::default(),
            unclaimed: VecDeque::new(),
            horizon: usize::MAX,
            directory: Directory::new(stages),
            findings: Findings::default(),
            postponed: Vec::new(),
            spares: Vec::new(),
        }
    }

    fn wants_spare(&self) -> bool {
        !self.is_read || self.spares.len() < self.unclaimed.len().min(MOST_LATE_SPARES)
    }

    fn task_of(&self, position: Position) -> Option<Task> {
        self.stages.get(&position).map(|&stage| Task { stage, position })
    }

    /// Returns a task before `bound`, preferring one that is not running.
    fn first_task_below(&self, bound: Task) -> Option<Task> {
        let running = || self.tasks.range(..bound).next().map(|(&task, _)| task);
        self.first_idle_task_below(bound).or_else(running)
    }

    fn first_idle_task_below(&self, bound: Task) -> Option<Task> {
        self.tasks.range(..bound).find(|(_, group)| group.is_some()).map(|(&task, _)| task)
    }

    fn insert(&mut self, task: Task, group: Box<Group>) {
        self.stages.insert(task.position, task.stage);
        self.tasks.insert(task, Some(group));
    }

    fn remove(&mut self, task: Task) -> Option<Box<Group>> {
        self.stages.remove(&task.position);
        self.tasks.remove(&task).flatten()
    }

    /// Publishes the symbols that `group` has after `task`, and queues the next stage.
    fn pass_on(&mut self, task: Task, group: Box<Group>, is_requested: bool) {
        self.directory.publish(task, &group, is_requested);
        self.insert(Task { stage: task.stage + 1, ..task }, group);
    }

    fn stop(&mut self) {
        (self.horizon, self.is_read) = (0, true);
    }
}

/// The other groups, as one activity of one task sees them.
struct View {
    schedule: Arc<Schedule>,
    task: Task,
    activity: Activity,
}

impl OtherGroups for View {
    fn find(&self, name: Name) -> Option<Arc<Outline>> {
        let View { ref schedule, task, activity } = *self;
        // A pass also sees the symbols that it declared for earlier groups. The verifier does not,
        // since it runs before the pass.
        let is_pass = activity != Activity::Verifying;
        let bound = if is_pass { task } else { Task { position: Position::MIN, ..task } };
        let mut state = schedule.lock();
        while task.stage < state.horizon {
            let requested =
                || state.directory.get(task.stage, name).filter(|it| is_pass && it.is_requested);
            if let Some(symbol) = state.directory.get(task.stage - 1, name).or_else(requested) {
                return (symbol.position != task.position).then(|| symbol.outline.clone());
            }
            let search = || schedule.search(state, name, task, bound);
            state = schedule.plan.stopwatch.pause(activity, search)?;
        }
        None
    }

    fn is_ready(&self, name: Name) -> bool {
        self.schedule.lock().directory.get(self.task.stage - 1, name).is_some()
    }
}

/// Stops the other threads if this one panics, so that they do not wait for it forever.
struct OnPanic<'a>(&'a Schedule);

impl Drop for OnPanic<'_> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.lock().stop();
            self.0.progress.notify_all();
        }
    }
}
