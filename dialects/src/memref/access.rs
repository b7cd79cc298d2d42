//! Reading and writing elements.

use pebble_ir::define_op;
use pebble_ir::definition::{BoolAttr, Effects, INDEX, Optional};

use super::{ANY_MEMREF, Alignment, ELEMENT, RANKED};

define_op! {
    /// The element at the subscripts.
    pub struct Load = "memref.load" {
        operands { memref: one(RANKED), indices: many(INDEX) }
        results { result: one(ELEMENT) }
        options {
            nontemporal("nontemporal"): Optional<BoolAttr>,
            alignment("alignment"): Optional<Alignment>,
        }
        .effects(Effects::Reads)
        .format("$memref `[` $indices `]` attr-dict `:` type($memref)")
    }
}

define_op! {
    /// Writes the element at the subscripts.
    pub struct Store = "memref.store" {
        operands { value: one(ELEMENT), memref: one(RANKED), indices: many(INDEX) }
        options {
            nontemporal("nontemporal"): Optional<BoolAttr>,
            alignment("alignment"): Optional<Alignment>,
        }
        .format("$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)")
    }
}

define_op! {
    /// Copies each element.
    pub struct CopyElements = "memref.copy" {
        operands { source: one(ANY_MEMREF), target: one(ANY_MEMREF) }
        .format("$source `,` $target attr-dict `:` type($source) `to` type($target)")
    }
}
