//! Helpers for the index and address arithmetic that the memref patterns share.

use pebble_conversion::{Mismatch, Rewriter};
use pebble_dialects::llvm::{self, GepFlags, GepIndex};
use pebble_dialects::memref::Mixed;
use pebble_ir::{Builder, Type, Value};

/// The integer type that `index` becomes.
#[derive(Clone, Copy)]
pub(crate) struct Indices(pub Type);

impl Indices {
    pub fn of(rw: &mut Rewriter<'_>) -> Result<Indices, Mismatch> {
        rw.convert_type(Type::INDEX).map(Indices)
    }

    pub fn constant(self, b: &mut Builder<'_>, number: i64) -> Value {
        let number = b.int_attr(Type::INDEX, number);
        b.value(llvm::Constant::new(number).result(self.0))
    }

    /// Returns `item` as a value. A dynamic `item` must already be converted.
    pub fn mixed(self, b: &mut Builder<'_>, item: Mixed) -> Value {
        match item {
            Mixed::Static(number) => self.constant(b, number),
            Mixed::Dynamic(value) => value,
        }
    }

    /// Builds the size in bytes of `count` values of type `element`. It is computed as an offset
    /// from the null pointer, so it is correct for any data layout.
    pub fn size_of(self, b: &mut Builder<'_>, element: Type, count: GepIndex) -> Value {
        let pointer = llvm::ptr_type(b);
        let null = b.value(llvm::Zero::new().result(pointer));
        let end = llvm::gep(b, GepFlags::NONE, element, null, &[count]);
        b.value(llvm::PtrToInt::new(end).result(self.0))
    }

    /// Rounds `number` up to a multiple of `step`.
    pub fn round_up(self, b: &mut Builder<'_>, number: Value, step: Value) -> Value {
        let one = self.constant(b, 1);
        let most_added = b.value(llvm::Sub::new(step, one));
        let beyond = b.value(llvm::Add::new(number, most_added));
        let excess = b.value(llvm::URem::new(beyond, step));
        b.value(llvm::Sub::new(beyond, excess))
    }
}

/// Builds the address `base` plus `count` values of type `element`.
pub(super) fn advance(b: &mut Builder<'_>, element: Type, base: Value, count: Value) -> Value {
    llvm::gep(b, GepFlags::NONE, element, base, &[GepIndex::Value(count)])
}

/// Stores `value` in a new stack slot and returns its address. `one` is the constant 1.
pub(crate) fn spill(b: &mut Builder<'_>, one: Value, value: Value) -> Value {
    let (ty, pointer) = (b.type_of(value), llvm::ptr_type(b));
    let slot = b.value(llvm::Alloca::new(one, ty).result(pointer));
    b.create(llvm::Store::new(value, slot));
    slot
}

/// Casts `pointer` to the address space of the pointer type `ty`, if they differ.
pub(super) fn in_space_of(b: &mut Builder<'_>, pointer: Value, ty: Type) -> Value {
    if b.type_of(pointer) == ty {
        pointer
    } else {
        b.value(llvm::AddrSpaceCast::new(pointer).result(ty))
    }
}
