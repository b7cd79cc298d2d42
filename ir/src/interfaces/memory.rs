//! Memory that can become values, and what operations do with an address.

use crate::definition::setters;
use crate::{Builder, Module, Op, Type, Value, define_interface};

define_interface!(Slot, MemoryAccess);

type InitialFn = fn(&mut Builder<'_>, Type) -> Option<Value>;

/// An operation that does nothing but give the address of memory that no other address reaches.
/// Each time that it runs, the memory starts afresh.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Slot {
    /// Builds what a load of this type gives before any store.
    pub initial: InitialFn,
    /// Rewrites the uses of its address as loads and stores of one type, where they are not just
    /// that. It is undone if it gives nothing, or if the slot then stays.
    pub unify: fn(&mut Module, Op) -> Option<()>,
}

impl Slot {
    /// Memory that starts as `initial` says.
    pub const fn new(initial: InitialFn) -> Slot {
        Slot { initial, unify: |_, _| None }
    }

    setters! {
        /// Says how to bring other uses down to loads and stores of one type.
        unify(unify: fn(&mut Module, Op) -> Option<()>) = unify;
    }
}

/// What an operation does with one of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Access {
    /// It gives what is at this address as its one result, and does nothing else.
    Load,
    /// It writes this value at this address, and does nothing else.
    Store(Value),
    /// Anything else: it may read, write or keep the address.
    Unknown,
    /// It gives this same address as its one result, and does nothing else.
    Alias,
    /// It has no result, and only says something of the memory that may go unsaid, such as its lifetime.
    Marker,
}

/// The effects of an operation on memory, by operand.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct MemoryAccess {
    /// What it does with the operand at this index.
    pub of: fn(&Module, Op, usize) -> Access,
}

impl MemoryAccess {
    /// It loads from its one operand.
    pub const LOAD: MemoryAccess = MemoryAccess::new(|_, _, _| Access::Load);

    /// It stores its first operand at its second.
    pub const STORE: MemoryAccess = MemoryAccess::new(|module, op, index| match index {
        1 => Access::Store(module.operand(op, 0)),
        _ => Access::Unknown,
    });

    /// It only marks the memory of its operand.
    pub const MARKER: MemoryAccess = MemoryAccess::new(|_, _, _| Access::Marker);

    /// It does what `of` says.
    pub const fn new(of: fn(&Module, Op, usize) -> Access) -> MemoryAccess {
        MemoryAccess { of }
    }
}
