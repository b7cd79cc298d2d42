//! Reading and writing elements.

use pebble_ir::definition::{BoolAttr, Effects, INDEX, Optional};
use pebble_ir::interfaces::{Access, MemoryAccess};
use pebble_ir::{Module, Op, define_op};

use super::{ANY_MEMREF, Alignment, ELEMENT, MemRefType, RANKED, examples, fold, meaning, verify};

/// `access`, if the operand at `index` is a memref of one element, which any subscripts then name.
pub fn if_single_element(module: &Module, op: Op, index: usize, access: Access) -> Access {
    let ty = MemRefType::of(module, module.type_of(module.operand(op, index)));
    if ty.is_some_and(|ty| ty.element_count() == Some(1)) { access } else { Access::Unknown }
}

define_op! {
    /// The element at the subscripts. One that is out of bounds is undefined behavior, and so is an
    /// address that lacks the stated alignment, or else that of the element.
    ///
    /// ```mlir
    /// %x = memref.load %m[%i, %j] : memref<?x8xf32>
    /// ```
    pub struct Load = "memref.load" {
        operands { memref: one(RANKED), indices: many(INDEX) }
        results { result: one(ELEMENT) }
        options {
            nontemporal("nontemporal"): Optional<BoolAttr>,
            alignment("alignment"): Optional<Alignment>,
        }
        .effects(Effects::Reads)
        .format("$memref `[` $indices `]` attr-dict `:` type($memref)")
        .verify(|module, op| verify::by(module, op, |module, load: Load| {
            verify::subscripts(module, load.memref(module), load.indices(module))
        }))
        .fold(fold::fold_cast_operands)
        .examples(examples::LOAD)
        .interfaces(&[&MemoryAccess::new(|module, op, index| if_single_element(module, op, index, Access::Load))])
        .meaning(meaning::load)
        .modelled(&["alignment"])
        .descriptive(&["nontemporal"])
    }
}

define_op! {
    /// Writes the element at the subscripts, on the terms of `memref.load`.
    ///
    /// ```mlir
    /// memref.store %x, %m[%i, %j] : memref<?x8xf32>
    /// ```
    pub struct Store = "memref.store" {
        operands { value: one(ELEMENT), memref: one(RANKED), indices: many(INDEX) }
        options {
            nontemporal("nontemporal"): Optional<BoolAttr>,
            alignment("alignment"): Optional<Alignment>,
        }
        .format("$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)")
        .verify(|module, op| verify::by(module, op, |module, store: Store| {
            verify::subscripts(module, store.memref(module), store.indices(module))
        }))
        .fold(|f| fold::fold_casts_from(f, 1))
        .examples(examples::STORE)
        .interfaces(&[&MemoryAccess::new(|module, op, index| {
            if_single_element(module, op, index, (MemoryAccess::STORE.of)(module, op, index))
        })])
        .meaning(meaning::store)
        .modelled(&["alignment"])
        .descriptive(&["nontemporal"])
    }
}

define_op! {
    /// Copies each element, in row-major order, between any two layouts. Different shapes are
    /// undefined behavior, and so are contiguous memrefs that overlap without being the same.
    ///
    /// ```mlir
    /// memref.copy %from, %to : memref<4xf32> to memref<4xf32, strided<[2]>>
    /// ```
    pub struct CopyElements = "memref.copy" {
        operands { source: one(ANY_MEMREF), target: one(ANY_MEMREF) }
        .format("$source `,` $target attr-dict `:` type($source) `to` type($target)")
        .verify(|module, op| verify::by(module, op, verify::copy))
        .fold(fold::copy)
        .examples(examples::COPY)
        .meaning(meaning::copy::copy)
    }
}
