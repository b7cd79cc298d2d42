//! The interfaces that the verifier and the general passes use.
//!
//! An operation lists its interfaces with [`OpDef::interfaces`](crate::OpDef::interfaces), and a
//! dialect can [attach](crate::definition::Attachment) them to any operation or type. A pass skips
//! operations that lack the interface that it needs.
//!
//! | To get | Implement |
//! |---|---|
//! | `--inline` | [`Call`], [`Callable`], and [`Inlinable`] for each operation in a body |
//! | `--sccp` | A fold; [`Branch`] and [`RegionFlow`] to follow control flow |
//! | `--mem2reg` | [`Slot`] and [`MemoryAccess`]; [`Branch`] and [`RegionFlow`] where values meet |
//! | `--loop-invariant-code-motion` | [`Loop`]; a meaning, or else [`Speculatable`], for what it moves |
//! | A meaning for a type that is not yours | [`ValueShape`] |
//! | An error when a function returns your type | [`ResultRule`] |

mod calls;
mod control;
mod memory;
mod types;

pub use calls::{Call, Callable, Inlinable, Placement};
pub use control::{Branch, Extension, Flow, Flows, Known, Loop, RegionFlow, Speculatable, Target};
pub use memory::{Access, MemoryAccess, Slot};
pub use types::{ResultRule, ValueShape};
