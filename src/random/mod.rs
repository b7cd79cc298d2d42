//! Seeded random programs, for `pebble-check audit` and the differential tester.
//!
//! A [`Program`] takes no arguments and rarely has undefined behavior, so it can run as native
//! code. A `Grammar` generates small functions that target edge cases, for a checker to try on all
//! inputs.

mod buffers;
mod expansion;
mod grammar;
mod literals;
mod programs;
mod statements;

pub use buffers::SHOW;
pub(crate) use grammar::Grammar;
pub use programs::{Family, Program};
