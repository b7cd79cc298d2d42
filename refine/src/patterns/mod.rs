//! Checking the patterns, folds and rules that ship, by running them.
//!
//! The checker builds small functions from each root op's definition and from the pattern's
//! examples, applies the real pattern through the real driver, and checks that what comes out
//! refines what went in. One call in a test covers a whole [`Registry`]:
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
//! [example](pebble_conversion::Pattern::example): top-level functions, each of which is checked. The
//! pattern is tried on each op with its root's name in turn, and then on variations of the example. An
//! instance that is not well typed is skipped.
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
/// Instances at these widths are run on some constants and inputs, whichever widths are checked in full.
const WIDE_WIDTHS: [u32; 5] = [16, 32, 64, 65, 128];

/// An `index` has at most 64 bits.
fn index_width(width: u32) -> u32 {
    width.min(64)
}

/// What to check, and how hard.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The meanings of external symbols. Its `index` takes each of the widths in turn.
    pub environment: Environment,
    /// The integer widths, in increasing order.
    pub widths: Vec<u32>,
    /// Only patterns with this text in their own name, their root's or their set's are checked.
    pub filter: String,
    /// Proves each instance, in place of running it on every input.
    pub solver: Option<Arc<Solver>>,
    /// The work for one instance. Past it some operands take only their edge values.
    pub budget: Budget,
    /// How many combinations of constants one example or op may take at one choice of types. Past
    /// that some take only their edge values. Constants of eight bits in all always take every value.
    pub constants: u64,
    /// How many random variations each pattern gets, beyond those that are always tried.
    pub variations: u64,
    /// Whether there are variations at all. Without them the drivers have no rows.
    pub varies: bool,
}

impl Options {
    /// Every width from `i1` to `i8`, with every constant and every input where those are in reach.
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

    /// For a test: pairs of constants in full up to `i4` and at their edge values above, and less
    /// work for each instance.
    pub fn quick(environment: Environment) -> Options {
        let budget = Budget { work: 1 << 24, ..Budget::default() };
        Options { budget, constants: 0, variations: 150, ..Options::new(environment) }
    }

    /// Proofs by `solver` at `i16`, `i32` and `i64`, and at `f16`, `f32` and `f64`.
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

/// Checks every conversion pattern, canonicalization and fold of `registry`, the drivers that run them,
/// and what its ops declare.
///
/// The registry needs a dialect with a function and a return, such as `func`, and one with constants.
pub fn check(registry: &Registry, options: &Options) -> Report {
    check_with_progress(registry, options, &|_, _| {})
}

/// Like [`check`], and tells `progress` how many rows are done, and how many there are.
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
    // A registry without examples gives a driver nothing to do.
    report.rows.retain(|row| row.kind != Kind::Driver || row.status != Status::NeverApplied);
    let ops =
        catalog.context.op_definitions().par_iter().filter(|op| op.name.contains(&options.filter));
    for found in ops.filter_map(|op| effects::check(&catalog, op, options)).collect::<Vec<_>>() {
        report.declarations += usize::from(found.is_none());
        report.rows.extend(found);
    }
    report
}

/// The [`check`] for a `#[test]`.
///
/// # Panics
/// With the counterexample, if a pattern is wrong. Also if one never applies, if one's verdict is
/// unknown, or if a filter matches nothing.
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

/// Every way to take one item from each list. The last list varies fastest.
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
