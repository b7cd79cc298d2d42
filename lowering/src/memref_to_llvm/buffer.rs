//! Computes the sizes and strides of a memref that covers a whole allocation or global.

use pebble_conversion::{Mismatch, Rewriter};
use pebble_dialects::llvm::{self, GepIndex};
use pebble_dialects::memref::{MemRefType, Mixed};
use pebble_ir::{Builder, Context, OpKind, Type, Value};

use super::build::Indices;
use super::descriptor::{Descriptor, Field, pointer_type};

pub(super) const GENERATED: [&str; 8] = [
    llvm::Constant::NAME,
    llvm::Mul::NAME,
    llvm::Zero::NAME,
    llvm::Gep::NAME,
    llvm::PtrToInt::NAME,
    llvm::IntToPtr::NAME,
    llvm::Poison::NAME,
    llvm::InsertValue::NAME,
];

/// A row-major buffer, with the IR values of its sizes and strides.
pub(super) struct Buffer {
    pub memref: MemRefType,
    pub indices: Indices,
    /// The converted element type.
    pub element: Type,
    /// The type of a pointer to an element.
    pub pointer: Type,
    /// The number of elements.
    pub count: Value,
    descriptor: Type,
    sizes: Vec<Value>,
    strides: Vec<Value>,
}

/// Returns `ty` as a `MemRefType`, or fails unless it has the identity layout.
pub(super) fn require_row_major(cx: &Context, ty: Type) -> Result<MemRefType, Mismatch> {
    let memref = MemRefType::of(cx, ty).filter(|memref| memref.has_identity_layout(cx));
    Ok(memref.ok_or("its memref has a layout; mlir-opt's --normalize-memrefs would remove that")?)
}

impl Buffer {
    /// Builds the sizes and strides of a memref of type `ty`. `dynamic` holds the dynamic sizes.
    pub fn new(rw: &mut Rewriter<'_>, ty: Type, dynamic: &[Value]) -> Result<Buffer, Mismatch> {
        let (memref, indices) = (require_row_major(rw, ty)?, Indices::of(rw)?);
        let (descriptor, element) = (rw.convert_type(ty)?, rw.convert_type(memref.element)?);
        let sizes = Mixed::fill(memref.sizes.iter().copied(), dynamic);
        let sizes: Vec<Value> = sizes.into_iter().map(|size| indices.mixed(rw, size)).collect();
        // The product of the sizes after the current dimension: `count` is the IR value, and
        // `known` is the number if it is static.
        let (mut count, mut known) = (indices.constant(rw, 1), Some(1i64));
        let mut strides = vec![count; sizes.len()];
        for (dimension, &size) in sizes.iter().enumerate().rev() {
            strides[dimension] = count;
            let was_one = known == Some(1);
            let product =
                known.zip(memref.sizes[dimension]).map(|(known, size)| known.checked_mul(size));
            known =
                product.map(|it| it.ok_or("its memref has 2^63 elements or more")).transpose()?;
            count = match known {
                _ if was_one => size,
                Some(known) => indices.constant(rw, known),
                None => rw.value(llvm::Mul::new(count, size)),
            };
        }
        let pointer = pointer_type(rw, ty)?;
        Ok(Buffer { memref, indices, element, pointer, count, descriptor, sizes, strides })
    }

    /// Builds the size of the buffer in bytes.
    pub fn size(&self, b: &mut Builder<'_>) -> Value {
        self.indices.size_of(b, self.element, GepIndex::Value(self.count))
    }

    /// Builds the descriptor of the buffer from the allocated and aligned `pointers`.
    pub fn describe(&self, b: &mut Builder<'_>, pointers: [Value; 2]) -> Value {
        let mut descriptor = Descriptor::with_pointers(b, self.descriptor, pointers);
        let zero = self.indices.constant(b, 0);
        descriptor.set(b, Field::Offset, zero);
        for (dimension, &size) in self.sizes.iter().enumerate() {
            descriptor.set(b, Field::Size(dimension), size);
        }
        for (dimension, &stride) in self.strides.iter().enumerate() {
            descriptor.set(b, Field::Stride(dimension), stride);
        }
        descriptor.0
    }
}
