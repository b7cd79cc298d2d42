//! Reading and writing elements.

use pebble_ir::definition::{BoolAttr, Effects, INDEX, Optional};
use pebble_ir::interfaces::{Access, MemoryAccess};
use pebble_ir::{Module, Op, define_op};

use super::{ANY_MEMREF, Alignment, ELEMENT, MemRefType, RANKED, examples, fold, meaning, verify};

/// Returns `access` if the operand at `index` is a memref with a single element, so that the
/// subscripts do not matter. Otherwise returns `Access::Unknown`.
pub fn if_single_element(module: &Module, op: Op, index: usize, access: Access) -> Access {
    let ty = MemRefType::of(module, module.type_of(module.operand(op, index)));
    if ty.is_some_and(|ty| ty.element_count() == Some(1)) { access } else { Access::Unknown }
}

define_op! {
    /// Reads the element at the subscripts. The behavior is undefined if a subscript is out of
    /// bounds, or if the address is misaligned. The required alignment is `alignment`, or by
    /// default that of the element type.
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
    /// Writes the element at the subscripts. The same rules apply as for `memref.load`.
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
    /// Copies every element in row-major order. The two memrefs may have different layouts. The
    /// behavior is undefined if their shapes differ, or if both are contiguous and overlap without
    /// being the same.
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
