//! Optional timing of the threads' activities.

use std::collections::BTreeMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// What a thread may be doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    /// Parsing or copying a group.
    Reading,
    /// Verifying a group.
    Verifying,
    /// Running the pass at this index.
    Running(usize),
    /// Printing or copying a finished group.
    Finishing,
}

/// The time of each activity, summed over all threads. The clock is read only if timing is on.
pub(super) struct Stopwatch(Option<Mutex<BTreeMap<Activity, (Duration, Duration)>>>);

impl Stopwatch {
    pub(super) fn new(is_on: bool) -> Stopwatch {
        Stopwatch(is_on.then(Mutex::default))
    }

    /// Runs `work`, and adds its time to `activity`.
    pub(super) fn time<T>(&self, activity: Activity, work: impl FnOnce() -> T) -> T {
        self.measure(activity, work, |(charged, _)| charged)
    }

    /// Runs `work` in the middle of `activity`, and subtracts its time from that activity.
    pub(super) fn pause<T>(&self, activity: Activity, work: impl FnOnce() -> T) -> T {
        self.measure(activity, work, |(_, paused)| paused)
    }

    fn measure<T>(
        &self,
        activity: Activity,
        work: impl FnOnce() -> T,
        account: fn(&mut (Duration, Duration)) -> &mut Duration,
    ) -> T {
        let Some(times) = &self.0 else { return work() };
        let start = Instant::now();
        let result = work();
        let elapsed = start.elapsed();
        let mut times = times.lock().unwrap_or_else(PoisonError::into_inner);
        *account(times.entry(activity).or_default()) += elapsed;
        result
    }

    pub(super) fn times(&self) -> Vec<(Activity, Duration)> {
        let Some(times) = &self.0 else { return Vec::new() };
        let times = times.lock().unwrap_or_else(PoisonError::into_inner);
        times
            .iter()
            .map(|(&what, &(charged, paused))| (what, charged.saturating_sub(paused)))
            .collect()
    }
}
