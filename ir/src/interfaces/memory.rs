//! The interfaces for promoting memory to SSA values.

use crate::definition::setters;
use crate::{Builder, Module, Op, Type, Value, define_interface};

define_interface!(Slot, MemoryAccess);

type InitialFn = fn(&mut Builder<'_>, Type) -> Option<Value>;

/// An operation that only allocates memory and returns its address, which no other address aliases.
/// The memory is reinitialized each time the operation runs.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Slot {
    /// Builds the value that a load of this type returns before any store.
    pub initial: InitialFn,
    /// Rewrites the uses of the address into loads and stores of one type, if they are not in that
    /// form already. Its edits are undone if it returns `None` or the slot still cannot be
    /// promoted.
    pub unify: fn(&mut Module, Op) -> Option<()>,
}

impl Slot {
    /// Describes a slot whose initial value is built by `initial`.
    pub const fn new(initial: InitialFn) -> Slot {
        Slot { initial, unify: |_, _| None }
    }

    setters! {
        /// Sets the function that rewrites other uses into loads and stores of one type.
        unify(unify: fn(&mut Module, Op) -> Option<()>) = unify;
    }
}

/// What an operation does with one of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Access {
    /// It only loads from this address, into its single result.
    Load,
    /// It only stores this value at this address.
    Store(Value),
    /// Anything else: it may read or write through the address, or capture it.
    Unknown,
    /// It only returns the same address as its single result.
    Alias,
    /// It has no result, and only states an optional fact about the memory, such as its lifetime.
    Marker,
}

/// The effects of an operation on memory, by operand.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MemoryAccess {
    /// Returns what the operation does with the operand at an index.
    pub of: fn(&Module, Op, usize) -> Access,
}

impl MemoryAccess {
    /// An operation that loads from its single operand.
    pub const LOAD: MemoryAccess = MemoryAccess::new(|_, _, _| Access::Load);

    /// An operation that stores its first operand at the address in its second.
    pub const STORE: MemoryAccess = MemoryAccess::new(|module, op, index| match index {
        1 => Access::Store(module.operand(op, 0)),
        _ => Access::Unknown,
    });

    /// An operation that only states an optional fact about the memory of its operand.
    pub const MARKER: MemoryAccess = MemoryAccess::new(|_, _, _| Access::Marker);

    /// Describes an operation whose accesses are given by `of`.
    pub const fn new(of: fn(&Module, Op, usize) -> Access) -> MemoryAccess {
        MemoryAccess { of }
    }
}
