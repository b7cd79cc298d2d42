//! Where memrefs come from: the heap, the stack and globals.

use pebble_ir::definition::{
    ANY_TYPE, AnyAttr, AttrForm, Effects, I32ArrayAttr, I64Attr, INDEX, Optional, Property,
    RegionShape, StringAttr, SymbolAttr, TypeAttr, UnitAttr,
};
use pebble_ir::{Traits, define_op, define_property};

use super::{ANY_MEMREF, RANKED};

define_property! {
    /// An alignment in bytes.
    pub struct Alignment("a positive power of two, as an i64", AttrForm::Integer(pebble_ir::Type::I64)) -> i64
        = |cx, attr| I64Attr::read(cx, Some(attr)).filter(|&bytes| bytes > 0 && bytes.count_ones() == 1);
}

macro_rules! allocation {
    ($(#[doc = $doc:expr])* $op:ident = $name:literal $($calls:tt)*) => {
        define_op! {
            $(#[doc = $doc])*
            pub struct $op = $name {
                operands { dynamic_sizes: many(INDEX), symbols: many(INDEX) }
                results { result: one(RANKED) }
                options {
                    alignment("alignment"): Optional<Alignment>,
                    segments("operandSegmentSizes"): I32ArrayAttr,
                }
                .effects(Effects::Allocates)
                .format("`(` $dynamic_sizes `)` (`` `[` $symbols^ `]`)? attr-dict `:` type($result)")
                .result_name(super::short_name)
                $($calls)*
            }
        }
    };
}

allocation! {
    /// Fresh memory on the heap.
    Alloc = "memref.alloc"
}

allocation! {
    /// Fresh memory on the stack.
    Alloca = "memref.alloca"
}

define_op! {
    /// Frees what `memref.alloc` gave.
    pub struct Dealloc = "memref.dealloc" {
        operands { memref: one(ANY_MEMREF) }
        .format("$memref attr-dict `:` type($memref)")
    }
}

define_op! {
    /// Runs its region, and then releases what `memref.alloca` gave in it.
    pub struct AllocaScope = "memref.alloca_scope" {
        results { results: many(ANY_TYPE) }
        regions { region: one(RegionShape::OneBlock) }
        .effects(Effects::OfRegions)
    }
}

define_op! {
    /// Ends a `memref.alloca_scope`, and gives its results.
    pub struct AllocaScopeReturn = "memref.alloca_scope.return" {
        operands { values: many(ANY_TYPE) }
        .traits(&[Traits::TERMINATOR, Traits::RETURN_LIKE])
        .parents(&["memref.alloca_scope"])
        .effects(Effects::None)
        .format("attr-dict ($values^ `:` type($values))?")
    }
}

define_op! {
    /// A memref that lives as long as the program.
    pub struct Global = "memref.global" {
        attributes { name("sym_name"): StringAttr, ty("type"): TypeAttr }
        options {
            visibility("sym_visibility"): Optional<StringAttr>,
            initial_value("initial_value"): Optional<AnyAttr>,
            is_constant("constant"): UnitAttr,
            alignment("alignment"): Optional<Alignment>,
        }
        .traits(&[Traits::SYMBOL])
    }
}

define_op! {
    /// The memref of a `memref.global`.
    pub struct GetGlobal = "memref.get_global" {
        results { result: one(RANKED) }
        attributes { name("name"): SymbolAttr }
        .effects(Effects::None)
        .format("$name `:` type($result) attr-dict")
    }
}
