//! Implements `--mlir-timing`.

use std::fmt::Write;
use std::time::{Duration, Instant};

use indexmap::IndexMap;

/// The total wall time of each kind of step, in the order in which they first finished.
pub(super) struct Timing {
    steps: IndexMap<String, Duration>,
    last: Instant,
}

impl Timing {
    pub(super) fn start() -> Timing {
        Timing { steps: IndexMap::new(), last: Instant::now() }
    }

    /// Charges the time since the last step to `step`.
    pub(super) fn end(&mut self, step: &str) {
        let started = std::mem::replace(&mut self.last, Instant::now());
        *self.steps.entry(step.to_owned()).or_default() += self.last - started;
    }

    /// Divides the time since the last step among `steps`, which ran in parallel, in proportion to
    /// the time that each took.
    pub(super) fn end_together(&mut self, steps: &[(&str, Duration)]) {
        let started = std::mem::replace(&mut self.last, Instant::now());
        let total: Duration = steps.iter().map(|(_, time)| time).sum();
        let scale = (self.last - started).div_duration_f64(total.max(Duration::from_nanos(1)));
        for &(step, time) in steps {
            *self.steps.entry(step.to_owned()).or_default() += time.mul_f64(scale);
        }
    }

    pub(super) fn report(&self) -> String {
        let total: Duration = self.steps.values().sum();
        let rule = format!("==={}===", "-".repeat(73));
        let mut text = format!(
            "{rule}\n{:^79}\n{rule}\n  Total Execution Time: {:.4} seconds\n\n  ----Wall Time----  ----Name----\n",
            "... Execution time report ...",
            total.as_secs_f64()
        );
        for (step, time) in
            self.steps.iter().map(|(step, time)| (&**step, time)).chain([("Total", &total)])
        {
            let share = 100.0 * time.div_duration_f64(total);
            let _ = writeln!(text, "  {:8.4} ({share:5.1}%)  {step}", time.as_secs_f64());
        }
        text
    }
}
