//! Pebble's rewrite patterns, dialect conversion driver and pass manager.
//!
//! A [`Conversion`] applies [`Pattern`]s until every operation is acceptable to a
//! [`ConversionTarget`]. A pattern edits the IR through a [`Rewriter`], which records each edit. A
//! failed attempt is therefore rolled back, and a failed conversion leaves the module unchanged.
//! This crate depends on no dialect except `builtin`.

mod casts;
pub mod convert_pass;
mod cse;
mod effects;
mod events;
mod failure;
mod fingerprint;
mod graph;
mod greedy;
#[doc(hidden)]
pub mod groups;
mod legalizer;
mod order;
mod pass;
mod pattern;
mod rewriter;
pub mod rules;
pub mod structural;
mod target;
pub mod trace;
pub mod transforms;
mod type_converter;

pub use casts::reconcile_casts;
pub use cse::{CSE, eliminate_common_subexpressions};
pub use events::{Event, Listener, Simplification};
pub use failure::{Attempt, ConversionError, Failure, LiveCast, Refusal};
pub use graph::{GraphNode, LegalizationGraph};
pub use greedy::{CANONICALIZE, Convergence, Greedy, RegionSimplification, apply_greedily};
pub use groups::Grouping;
pub use legalizer::{Conversion, Mode, Report, Verdict, apply_fold, apply_pattern};
pub use pass::{
    FunctionScoped, Pass, PassDef, PassOptions, PassRun, PassSetup, PatternKind, PatternSet,
    Pipeline, Registry, Step, function_pass_fn, pass_fn,
};
pub use pattern::{MatchResult, Mismatch, Pattern};
pub use rewriter::{Adaptor, Rewriter, ValueList};
pub use target::{ConversionTarget, Legality, Marking};
pub use type_converter::{Converted, TypeConverter, TypeList};
