//! Pebble's generic IR, with MLIR's text format.
//!
//! A [`Context`] holds the registered [`Dialect`]s and interns [`Type`]s and [`Attr`]s. A
//! [`Module`] holds operations, blocks, regions and values behind `Copy` handles, and records every
//! edit made under a [`Snapshot`] so that it can be undone. [`define_op!`] defines an operation's
//! structure, syntax, verifier and meaning (its formal semantics) in one place.

pub mod affine;
mod attributes;
mod builder;
pub mod builtin;
mod context;
pub mod definition;
mod diagnostic;
mod dominance;
#[doc(hidden)]
pub mod groups;
mod int;
pub mod interfaces;
mod intern;
mod location;
pub mod meaning;
mod module;
mod nearby;
mod renaming;
mod resources;
mod scope;
mod symbols;
pub mod text;
mod types;
mod verify;

pub use attributes::*;
pub use builder::{AttrValue, Build, Builder, OpState};
pub use context::{Context, Name, OpName};
pub use definition::{Dialect, OpDef, OpKind, Traits};
pub use diagnostic::*;
pub use dominance::Dominators;
pub use int::Int;
pub use location::{FilePosition, Location, LocationKind, Source};
pub use module::{
    Block, BlockPoint, Change, InsertPoint, Module, Op, OpParts, Region, Results, Snapshot, Use,
    Value, ValueDef, ValueMap,
};
pub use resources::Resources;
pub use scope::Scope;
pub use symbols::{SymbolTable, SymbolTables};
pub use types::*;
pub use verify::verify;

/// Items for Pebble's other crates. They are not part of the public API, and may change.
#[doc(hidden)]
pub mod internal {
    pub use crate::module::{Asked, watch};
    pub use crate::nearby::NearbyHash;
    pub use crate::renaming::{numbered_name, rename_symbols};
    pub use crate::text::print::Outline;

    /// For a smaller module, starting threads costs more than it gains.
    pub const LEAST_OPS_FOR_THREADS: usize = 20_000;
}

use internal::LEAST_OPS_FOR_THREADS;
