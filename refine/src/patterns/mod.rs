//! Checks the patterns, folds and rules of a registry by running them.
//!
//! The checker builds small functions, called *instances*, from the definition of each pattern's
//! root op and from the pattern's examples. It applies the real pattern through the real driver,
//! and checks that the result refines the original. It also tries *variations*, which are instances
//! changed by small edits. One call in a test covers a whole [`Registry`]:
//!
//! ```
//! use pebble_conversion::Registry;
//! use pebble_ir::meaning::Environment;
//! use pebble_refine::patterns::{self, Options};
//!
//! fn check_all(registry: &Registry) {
//!     patterns::assert_correct(registry, &Options::quick(Environment::default()));
//! }
//! ```
//!
//! # Examples in patterns
//!
//! A pattern or fold that looks at several ops, regions, branches, calls or memory needs an
//! [example](pebble_conversion::Pattern::example). An example consists of top-level functions, each
//! of which is checked. The pattern is tried on every op that has the name of its root, one at a
//! time, and then on variations of the example. An instance that is not well typed is skipped.
//!
//! | In the text | Stands for |
//! |---|---|
//! | `$T`, `$U`, `$V` | Each integer type |
//! | `$W` | The width of `$T` |
//! | `$F`, `$G` | Each float type |
//! | `$c : TYPE`, with any lower-case name | Each constant of the type |
//! | `${a\|b\|}` | Each alternative |

mod constants;
mod definition;
mod drivers;
mod effects;
mod example;
mod judge;
mod passes;
mod report;
mod rules;
mod specimen;
mod subject;
mod survey;
mod trial;
mod vary;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use pebble_conversion::Registry;
use pebble_ir::meaning::Environment;
use rayon::prelude::*;
pub use report::{Kind, Report, Row, Status};
pub use rules::check_rule;

use crate::Budget;
use crate::smt::Solver;

const NARROW_WIDTHS: std::ops::RangeInclusive<u32> = 1..=8;
/// Widths that are always spot-checked on some constants and inputs, in addition to the widths that
/// are checked in full.
const WIDE_WIDTHS: [u32; 5] = [16, 32, 64, 65, 128];

/// Returns the `index` width to use with this integer width. An `index` has at most 64 bits.
fn index_width(width: u32) -> u32 {
    width.min(64)
}

/// Which patterns to check, and how thoroughly.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The meanings of external symbols. Its `index` width is replaced by each of the widths in
    /// turn.
    pub environment: Environment,
    /// The integer widths, in increasing order.
    pub widths: Vec<u32>,
    /// Only patterns whose name, root op name or pattern set name contains this text are checked.
    pub filter: String,
    /// If set, the solver proves each instance, which is then not run on every input.
    pub solver: Option<Arc<Solver>>,
    /// The budget for one instance. If it is exceeded, some operands take only their edge values.
    pub budget: Budget,
    /// The maximum number of combinations of constants for one example or op at one choice of
    /// types. Beyond it, some constants take only their edge values. Constants that total at most
    /// eight bits always take every value.
    pub constants: u64,
    /// The number of random variations per pattern, in addition to the systematic ones.
    pub variations: u64,
    /// Whether to check variations. Drivers are checked only on variations, so without them the
    /// report has no rows for drivers.
    pub varies: bool,
}

impl Options {
    /// Checks every width from `i1` to `i8`, on every constant and input as far as the budget
    /// allows.
    pub fn new(environment: Environment) -> Options {
        Options {
            environment,
            widths: NARROW_WIDTHS.collect(),
            filter: String::new(),
            solver: None,
            budget: Budget { work: 1 << 27, ..Budget::default() },
            constants: 700_000,
            variations: 1000,
            varies: true,
        }
    }

    /// Cheaper options for tests. Pairs of constants take every value up to `i4` and only their
    /// edge values above that, and each instance has a smaller budget.
    pub fn quick(environment: Environment) -> Options {
        let budget = Budget { work: 1 << 24, ..Budget::default() };
        Options { budget, constants: 0, variations: 150, ..Options::new(environment) }
    }

    /// Proves instances with `solver` at `i16`, `i32` and `i64`, and at `f16`, `f32` and `f64`.
    pub fn proving(environment: Environment, solver: Solver) -> Options {
        Options {
            widths: vec![16, 32, 64],
            solver: Some(Arc::new(solver)),
            ..Options::quick(environment)
        }
    }

    /// Sets the [`filter`](Self::filter).
    #[must_use]
    pub fn only(self, filter: &str) -> Options {
        Options { filter: filter.to_owned(), ..self }
    }
}

/// Checks every conversion pattern, canonicalization and fold of `registry`, and the drivers that
/// run them. Also checks each op's declared effects, traits and constant against its meaning.
///
/// The registry needs a dialect with a function op and a return op, such as `func`, and a dialect
/// with constants.
pub fn check(registry: &Registry, options: &Options) -> Report {
    check_with_progress(registry, options, &|_, _| {})
}

/// Like [`check`], but calls `progress` with the number of finished rows and the total.
pub fn check_with_progress(
    registry: &Registry,
    options: &Options,
    progress: &(dyn Fn(u64, u64) + Sync),
) -> Report {
    let catalog = subject::Catalog::new(registry, options);
    let (subjects, done) = (catalog.subjects(&options.filter), AtomicUsize::new(0));
    let rows = subjects.par_iter().map(|subject| {
        let row = survey::check(&catalog, subject, options);
        progress(done.fetch_add(1, Ordering::Relaxed) as u64 + 1, subjects.len() as u64);
        row
    });
    let mut report = Report { rows: rows.collect(), declarations: 0 };
    // If the registry has no examples, a driver has nothing to run on, which is not a failure.
    report.rows.retain(|row| row.kind != Kind::Driver || row.status != Status::NeverApplied);
    let ops =
        catalog.context.op_definitions().par_iter().filter(|op| op.name.contains(&options.filter));
    for found in ops.filter_map(|op| effects::check(&catalog, op, options)).collect::<Vec<_>>() {
        report.declarations += usize::from(found.is_none());
        report.rows.extend(found);
    }
    report
}

/// Runs [`check`] and panics on failure, for use in a `#[test]`.
///
/// # Panics
///
/// Panics with the counterexample if a pattern is wrong. Also panics if a pattern never applies, if
/// a verdict is unknown, or if the filter matches nothing.
#[track_caller]
pub fn assert_correct(registry: &Registry, options: &Options) {
    let mut report = check(registry, options);
    let total = report.rows.len();
    assert!(total > 0 || options.filter.is_empty(), "no pattern matches '{}'", options.filter);
    report.rows.retain(|row| !row.holds());
    assert!(
        report.rows.is_empty(),
        "{} of {total} patterns fail their check\n\n{report}",
        report.rows.len()
    );
}

/// Returns the Cartesian product of `lists`. The last list varies fastest.
fn product<T: Clone>(lists: &[Vec<T>]) -> impl Iterator<Item = Vec<T>> + '_ {
    (0..count(lists)).map(|index| combination(lists, index))
}

fn count<T>(lists: &[Vec<T>]) -> u64 {
    lists.iter().fold(1, |count, list| count.saturating_mul(list.len() as u64))
}

/// The item of the [`product`] at `index`.
fn combination<T: Clone>(lists: &[Vec<T>], mut index: u64) -> Vec<T> {
    let digit = |list: &Vec<T>| {
        let item = list[(index % list.len() as u64) as usize].clone();
        index /= list.len() as u64;
        item
    };
    let mut items: Vec<T> = lists.iter().rev().map(digit).collect();
    items.reverse();
    items
}
