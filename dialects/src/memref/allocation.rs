//! The operations that create memrefs: on the heap, on the stack and as globals.

use pebble_ir::definition::{
    ANY_TYPE, AnyAttr, AttrForm, Effects, I32ArrayAttr, I64Attr, INDEX, Optional, RegionShape,
    StringAttr, SymbolAttr, TypeAttr, UnitAttr,
};
use pebble_ir::interfaces::{Extension, RegionFlow, Slot, Target};
use pebble_ir::{Builder, Traits, Type, Value, define_op, define_property};
use smallvec::smallvec;

use super::meaning::allocation as meaning;
use super::{ANY_MEMREF, MemRefType, RANKED, examples, fold, syntax, verify};

define_property! {
    /// An alignment in bytes.
    pub struct Alignment("a positive power of two, as an i64", AttrForm::Integer(Type::I64)) -> i64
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
                .verify(verify::allocation)
                .modelled(&["alignment"])
                $($calls)*
            }
        }
    };
}

allocation! {
    /// Allocates uninitialized heap memory, which lives until a `memref.dealloc`. The operands are
    /// a size for each `?` in the shape, and a value for each symbol of the layout. Allocation
    /// never fails, but the behavior is undefined if a size is negative, or if the number of bytes
    /// exceeds the largest signed `index`.
    ///
    /// ```mlir
    /// %m = memref.alloc(%rows) {alignment = 64} : memref<?x8xf32>
    /// ```
    Alloc = "memref.alloc"
    .meaning(meaning::alloc)
}

allocation! {
    /// Like `memref.alloc`, but on the stack. The memory lives until the function returns or the
    /// enclosing `memref.alloca_scope` ends.
    Alloca = "memref.alloca"
    .interfaces(&[&Slot::new(any_element)])
    .meaning(meaning::alloca)
}

/// Builds a value to stand for an element that was never written.
fn any_element(builder: &mut Builder<'_>, ty: Type) -> Option<Value> {
    if let Some(memref) = MemRefType::of(builder, ty) {
        let is_plain = memref.layout.is_none() && memref.dynamic_sizes() == 0;
        return is_plain.then(|| builder.value(Alloca::new(&[], &[]).result(ty)));
    }
    let element = builder.element_type(ty);
    builder.scalar_width(element)?;
    let zero = match builder.float_format(element) {
        Some(_) => builder.float_attr(ty, 0),
        None => builder.int_attr(ty, 0),
    };
    super::materialize(builder, zero, ty)
}

define_op! {
    /// Frees memory from `memref.alloc`, given the original memref or any view of it. Freeing other
    /// memory, freeing twice and using freed memory are undefined behavior.
    pub struct Dealloc = "memref.dealloc" {
        operands { memref: one(ANY_MEMREF) }
        .format("$memref attr-dict `:` type($memref)")
        .fold(fold::fold_cast_operands)
        .examples(examples::DEALLOC)
        .meaning(meaning::dealloc)
    }
}

define_op! {
    /// Runs its region, and then frees the memory that `memref.alloca` allocated in it.
    ///
    /// ```mlir
    /// %r = memref.alloca_scope -> (i32) {
    ///   %m = memref.alloca(%n) : memref<?xi32>
    ///   memref.alloca_scope.return %x : i32
    /// }
    /// ```
    pub struct AllocaScope = "memref.alloca_scope" {
        results { results: many(ANY_TYPE) }
        regions { region: one(RegionShape::OneBlock) }
        .effects(Effects::OfRegions)
        .hooks(syntax::parse_alloca_scope, syntax::print_alloca_scope)
        .verify_regions(|module, op| verify::by(module, op, verify::alloca_scope))
        .interfaces(&[&RUNS_ONCE])
        .meaning(meaning::alloca_scope)
    }
}

const RUNS_ONCE: RegionFlow = RegionFlow::new(|module, op, from, _| match from == op {
    true => smallvec![(Target::Region(0), 0..0)],
    false => smallvec![(Target::Results, 0..module.operands(from).len())],
})
.extension(Extension::Yielded(|builder| builder.create(AllocaScopeReturn::new(&[]))));

define_op! {
    /// Ends a `memref.alloca_scope`. The operands become the scope's results.
    pub struct AllocaScopeReturn = "memref.alloca_scope.return" {
        operands { values: many(ANY_TYPE) }
        .traits(&[Traits::TERMINATOR, Traits::RETURN_LIKE])
        .parents(&["memref.alloca_scope"])
        .effects(Effects::None)
        .format("attr-dict ($values^ `:` type($values))?")
        .meaning(|m| m.leave(&m.operands()))
    }
}

define_op! {
    /// A global memref, which lives as long as the program. Without an initial value, a public
    /// global is defined elsewhere, and a private one starts uninitialized. Writing to a `constant`
    /// global is undefined behavior.
    ///
    /// ```mlir
    /// memref.global "private" constant @primes : memref<3xi32> = dense<[2, 3, 5]>
    /// memref.global @scratch : memref<64xf32> = uninitialized {alignment = 16}
    /// ```
    pub struct Global = "memref.global" {
        attributes { name("sym_name"): StringAttr, ty("type"): TypeAttr }
        options {
            visibility("sym_visibility"): Optional<StringAttr>,
            initial_value("initial_value"): Optional<AnyAttr>,
            is_constant("constant"): UnitAttr,
            alignment("alignment"): Optional<Alignment>,
        }
        .traits(&[Traits::SYMBOL])
        .format("($sym_visibility^)? (`constant` $constant^)? symbol($sym_name) `:` \
            custom<Contents>($type, $initial_value) attr-dict")
        .directives(&[&syntax::CONTENTS])
        .verify(|module, op| verify::by(module, op, verify::global))
        .meaning(meaning::global)
        .modelled(&["type", "initial_value", "constant", "alignment"])
    }
}

define_op! {
    /// Returns the memref of a `memref.global`.
    ///
    /// ```mlir
    /// %m = memref.get_global @primes : memref<3xi32>
    /// ```
    pub struct GetGlobal = "memref.get_global" {
        results { result: one(RANKED) }
        attributes { name("name"): SymbolAttr }
        .effects(Effects::None)
        .format("$name `:` type($result) attr-dict")
        .verify_symbols(verify::get_global)
        .meaning(meaning::get_global)
        .modelled(&["name"])
    }
}
