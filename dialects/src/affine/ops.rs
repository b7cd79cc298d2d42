//! The operations without regions.

use pebble_ir::affine::{AffineMap, AffineSet};
use pebble_ir::definition::{AttrForm, Effects, INDEX};
use pebble_ir::interfaces::{Access, MemoryAccess};
use pebble_ir::{Build, Module, Op, Value, define_op, define_property};

use super::{fold, meaning, syntax, verify};
use crate::memref::{self, ELEMENT, RANKED};

define_property! {
    /// An affine map.
    pub struct MapAttr("an affine map", AttrForm::Any) -> &'a AffineMap
        = |cx, attr| cx.as_affine_map(attr);
    /// An affine set.
    pub struct SetAttr("an affine set", AttrForm::Any) -> &'a AffineSet
        = |cx, attr| cx.as_affine_set(attr);
}

/// Defines an operation that computes one `index` from the results of a map.
macro_rules! of_map {
    ($(#[doc = $doc:expr])* $op:ident = $name:literal $($calls:tt)*) => {
        define_op! {
            $(#[doc = $doc])*
            pub struct $op = $name {
                operands { inputs: many(INDEX) }
                results { result: one(INDEX) }
                attributes { map("map"): MapAttr }
                .effects(Effects::None)
                .hooks(syntax::parse_of_map, syntax::print_of_map)
                .fold(fold::of_map)
                .modelled(&["map"])
                $($calls)*
            }
        }
    };
}

of_map! {
    /// Evaluates an affine map that has a single result.
    ///
    /// ```mlir
    /// %r = affine.apply affine_map<(d0)[s0] -> (d0 * 4 + s0)>(%i)[%n]
    /// ```
    Apply = "affine.apply"
    .verify(verify::apply)
    .meaning(meaning::least)
    .examples(&["func.func @f(%a: index) -> index {
        %c = arith.constant $c : index
        %r = affine.apply affine_map<(d0)[s0] -> (${d0|s0 * 3 + 1|s0 floordiv 2|3 ceildiv s0|s0 mod 3})>(%a)[%c]
        return %r : index
    }"])
}

of_map! {
    /// The signed minimum of the results of an affine map.
    ///
    /// ```mlir
    /// %r = affine.min affine_map<(d0)[s0] -> (d0 + 32, s0)>(%i)[%n]
    /// ```
    Min = "affine.min"
    .verify(verify::extremum)
    .meaning(meaning::least)
    .examples(&["func.func @f(%a: index) -> index {
        %c = arith.constant $c : index
        %r = affine.min affine_map<(d0)[s0] -> (s0 + 1, ${d0|1})>(%a)[%c]
        return %r : index
    }"])
}

of_map! {
    /// The signed maximum of the results of an affine map.
    Max = "affine.max"
    .verify(verify::extremum)
    .meaning(meaning::greatest)
    .examples(&["func.func @f(%a: index) -> index {
        %c = arith.constant $c : index
        %r = affine.max affine_map<(d0)[s0] -> (s0 + 1, ${d0|1})>(%a)[%c]
        return %r : index
    }"])
}

define_op! {
    /// Like `memref.load`, with the results of an affine map as the subscripts.
    ///
    /// ```mlir
    /// %x = affine.load %m[%i + 1, symbol(%n) - 1] : memref<?x?xf32>
    /// ```
    pub struct Load = "affine.load" {
        operands { memref: one(RANKED), inputs: many(INDEX) }
        results { result: one(ELEMENT) }
        attributes { map("map"): MapAttr }
        .effects(Effects::Reads)
        .hooks(syntax::parse_load, syntax::print_access)
        .verify(verify::access)
        .fold(memref::fold_cast_operands)
        .examples(&[fold::CAST_EXAMPLE])
        .interfaces(&[&MemoryAccess::new(|module, op, index| memref::if_single_element(module, op, index, Access::Load))])
        .meaning(meaning::load)
        .modelled(&["map"])
    }
}

/// Builds a [`Load`] with the identity map, so that `dimensions` are the subscripts.
pub fn load<'a>(builder: &mut impl Build<'a>, memref: Value, dimensions: &[Value]) -> Value {
    let builder = builder.builder();
    let map = builder.affine_map_attr(&AffineMap::identity(dimensions.len()));
    builder.value(Load::new(memref, dimensions, map))
}

define_op! {
    /// Like `memref.store`, with the results of an affine map as the subscripts.
    ///
    /// ```mlir
    /// affine.store %x, %m[%i floordiv 2, 0] : memref<?x?xf32>
    /// ```
    pub struct Store = "affine.store" {
        operands { value: one(ELEMENT), memref: one(RANKED), inputs: many(INDEX) }
        attributes { map("map"): MapAttr }
        .hooks(syntax::parse_store, syntax::print_access)
        .verify(verify::access)
        .fold(|f| memref::fold_casts_from(f, 1))
        .examples(&[fold::CAST_EXAMPLE])
        .interfaces(&[&MemoryAccess::new(|module, op, index| {
            memref::if_single_element(module, op, index, (MemoryAccess::STORE.of)(module, op, index))
        })])
        .meaning(meaning::store)
        .modelled(&["map"])
    }
}

/// Builds a [`Store`] with the identity map, so that `dimensions` are the subscripts.
pub fn store<'a>(builder: &mut impl Build<'a>, value: Value, memref: Value, dimensions: &[Value]) {
    let builder = builder.builder();
    let map = builder.affine_map_attr(&AffineMap::identity(dimensions.len()));
    builder.create(Store::new(value, memref, dimensions, map));
}

/// Returns the map of any operation that is defined in this file.
pub(super) fn map_of(module: &Module, op: Op) -> &AffineMap {
    module.read_property::<MapAttr>(op, 0)
}

/// The memref of a load or store, and the operands of its map.
pub(super) fn accessed(module: &Module, op: Op) -> (Value, &[Value]) {
    let (operands, position) = (module.operands(op), usize::from(module.is::<Store>(op)));
    (operands[position], &operands[position + 1..])
}
