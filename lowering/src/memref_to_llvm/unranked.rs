//! The descriptor of an unranked memref.

use pebble_conversion::{Mismatch, Rewriter};
use pebble_dialects::llvm::{self, GepFlags, GepIndex};
use pebble_ir::{Builder, Type, Value};

use super::build::{Indices, advance};
use super::descriptor::{Descriptor, Field, pointer_type};

/// The pointer size in bytes that MLIR assumes when it computes sizes itself.
pub(crate) const POINTER_SIZE: i64 = 8;

/// A lowered unranked memref: a struct of the rank and a pointer to a [`Descriptor`] of that rank.
#[derive(Clone, Copy)]
pub(crate) struct Unranked(pub Value);

impl Unranked {
    pub fn rank(self, b: &mut Builder<'_>) -> Value {
        llvm::extract_value(b, self.0, &[0])
    }

    /// The address of the ranked descriptor.
    pub fn ranked(self, b: &mut Builder<'_>) -> Value {
        llvm::extract_value(b, self.0, &[1])
    }

    fn indices(self, b: &Builder<'_>) -> Indices {
        Indices(llvm::member_type(b, b.type_of(self.0), 0).expect("it has a rank"))
    }

    /// Builds a load of the size of the dimension with the run-time index `dimension`.
    pub fn size(self, b: &mut Builder<'_>, dimension: Value) -> Value {
        let (indices, pointer, ranked) = (self.indices(b), llvm::ptr_type(b), self.ranked(b));
        let head = llvm::struct_type(b, &[pointer, pointer, indices.0]);
        let offset = llvm::gep(b, GepFlags::NONE, head, ranked, &[0, 2].map(GepIndex::Constant));
        let one = indices.constant(b, 1);
        let distance = b.value(llvm::Add::new(one, dimension));
        let address = advance(b, indices.0, offset, distance);
        b.value(llvm::Load::new(address).result(indices.0))
    }

    /// Builds the size in bytes of the ranked descriptor: two pointers, an offset, and a size and a
    /// stride per dimension.
    pub fn ranked_size(self, b: &mut Builder<'_>) -> Value {
        let indices = self.indices(b);
        let index_size = b.int_width(indices.0).unwrap_or(64).div_ceil(8).next_power_of_two();
        let [one, two, index_size, pointer_size] =
            [1, 2, index_size.into(), POINTER_SIZE].map(|number| indices.constant(b, number));
        let pointers = b.value(llvm::Mul::new(two, pointer_size));
        let rank = self.rank(b);
        let in_arrays = b.value(llvm::Mul::new(two, rank));
        let count = b.value(llvm::Add::new(in_arrays, one));
        let numbers = b.value(llvm::Mul::new(count, index_size));
        b.value(llvm::Add::new(pointers, numbers))
    }

    /// Copies the `size` bytes of the ranked descriptor to `place`, and returns its old address.
    pub fn copy_ranked(self, b: &mut Builder<'_>, place: Value, size: Value) -> Value {
        let ranked = self.ranked(b);
        b.create(llvm::Memcpy::new(place, ranked, size, false));
        ranked
    }

    /// Builds an unranked descriptor of the same rank that points to `place`.
    pub fn pointing_to(self, b: &mut Builder<'_>, place: Value) -> Value {
        let empty = Descriptor::poison(b, b.type_of(self.0)).0;
        let rank = self.rank(b);
        let with_rank = llvm::insert_value(b, empty, rank, &[0]);
        llvm::insert_value(b, with_rank, place, &[1])
    }
}

/// Reads the pointer `fields` (allocated or aligned) from `descriptor`, the lowered form of a
/// ranked or unranked memref of type `ty`.
pub(super) fn pointers<const N: usize>(
    rw: &mut Rewriter<'_>,
    ty: Type,
    descriptor: Value,
    fields: [Field; N],
) -> Result<[Value; N], Mismatch> {
    if rw.shape(ty).is_some() {
        return Ok(fields.map(|field| Descriptor(descriptor).get(rw, field)));
    }
    let (pointer, ranked) = (pointer_type(rw, ty)?, Unranked(descriptor).ranked(rw));
    Ok(fields.map(|field| {
        let address = match field {
            Field::Allocated => ranked,
            _ => llvm::gep(rw, GepFlags::NONE, pointer, ranked, &[GepIndex::Constant(1)]),
        };
        rw.value(llvm::Load::new(address).result(pointer))
    }))
}
