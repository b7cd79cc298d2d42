//! Memory that can become values, and what operations do with an address.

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
}

impl Slot {
    /// Memory that starts as `initial` says.
    pub const fn new(initial: InitialFn) -> Slot {
        Slot { initial }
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

    /// It does what `of` says.
    pub const fn new(of: fn(&Module, Op, usize) -> Access) -> MemoryAccess {
        MemoryAccess { of }
    }
}
