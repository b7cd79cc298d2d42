//! Pebble's interpreter and refinement checkers. They work on the core language in which the
//! meanings (formal semantics) of ops are written, so they do not depend on any dialect.
//!
//! | To | Use |
//! |---|---|
//! | Run a function | [`Routine`] |
//! | Check that one function refines another | [`Pair`] |
//! | Check each function of a module across a pass | [`Validator`] |
//! | Prove a pair at any width | [`smt::Solver`] |
//! | Check every pattern and fold of a registry, or a rule | [`patterns`] |
//!
//! ```
//! use pebble_ir::meaning::Environment;
//! use pebble_refine::{Budget, Limits, Pair, Routine};
//!
//! let context = pebble_ir::Context::new([&pebble_dialects::func::DIALECT, &pebble_dialects::arith::DIALECT]);
//! let module = pebble_ir::text::parse(&context, "
//!     func.func @src(%x: i9) -> i9 {
//!       %mask = arith.constant 255 : i9
//!       %low = arith.andi %x, %mask : i9
//!       return %low : i9
//!     }
//!     func.func @tgt(%x: i9) -> i9 {
//!       return %x : i9
//!     }").unwrap();
//! let [source, target] = ["src", "tgt"].map(|name| Routine::named(&module, name, Environment::default()).unwrap());
//!
//! let arguments = source.parse_arguments("-1").unwrap();
//! assert_eq!(source.run(&arguments, &Limits::default()).to_string(), "255");
//!
//! let pair = Pair::new(&source, &target).unwrap();
//! let verdict = pair.enumerate(&Budget::default()).unwrap();
//! assert_eq!(pair.report(&verdict), "invalid: value mismatch\ninput: %x = -256\nsource: 0\ntarget: -256\n");
//! ```

mod check;
mod datum;
mod domain;
mod lanes;
mod outcome;
pub mod patterns;
mod routine;
mod scalar;
mod scene;
pub mod smt;
mod validate;

pub use check::{Budget, Counterexample, Pair, Reason, TooLarge, Verdict};
pub use datum::{Base, Datum};
pub use outcome::{End, Event, Outcome, Stop, Trap};
pub use routine::Routine;
pub use scalar::Limits;
pub use validate::{Validation, Validator};
