//! Loads and stores of adjacent memref elements as a vector.

use pebble_ir::definition::{BoolAttr, Effects, Folded, Folder, INDEX, Optional};
use pebble_ir::meaning::{Core, Term};
use pebble_ir::{Diagnostic, Module, Op, Type, Value, define_op};

use super::types::{VECTOR, dimensions, is_vector, product, subscripts};
use crate::memref::{self, Alignment, Descriptor, MemRefType, RANKED};

define_op! {
    /// Reads a vector from a memref, starting at the subscripts and extending along the memref's
    /// last dimensions. If the memref's elements are vectors themselves, reads one element.
    ///
    /// The access may run past the end of a dimension, but leaving the allocation is undefined
    /// behavior. So is an address that is not a multiple of `alignment`.
    ///
    /// ```mlir
    /// %v = vector.load %m[%i, %j] : memref<8x8xf32>, vector<4xf32>
    /// ```
    pub struct Load = "vector.load" {
        operands { base: one(RANKED), indices: many(INDEX) }
        results { result: one(VECTOR) }
        options {
            nontemporal("nontemporal"): Optional<BoolAttr>,
            alignment("alignment"): Optional<Alignment>,
        }
        .modelled(&["alignment"])
        .descriptive(&["nontemporal"])
        .effects(Effects::Reads)
        .format("$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)")
        .verify(|m, op| verify(m, op, m.operands(op), m.type_of(m.result(op, 0))))
        .fold(|f| fold_cast(f, 0))
        .examples(EXAMPLES)
        .meaning(|m| {
            let op = m.op_as::<Load>();
            let memref = Descriptor::of(m, op.base(m));
            let places = addresses(m, &memref, op.indices(m), op.result(m), op.alignment(m));
            m.set_results(places.into_iter().map(|place| m.load(place, &memref.element)));
        })
    }
}

define_op! {
    /// Writes the elements that a [`Load`] of the same type would read.
    ///
    /// ```mlir
    /// vector.store %v, %m[%i, %j] : memref<8x8xf32>, vector<4xf32>
    /// ```
    pub struct Store = "vector.store" {
        operands { value: one(VECTOR), base: one(RANKED), indices: many(INDEX) }
        options {
            nontemporal("nontemporal"): Optional<BoolAttr>,
            alignment("alignment"): Optional<Alignment>,
        }
        .modelled(&["alignment"])
        .descriptive(&["nontemporal"])
        .format("$value `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($value)")
        .verify(|m, op| verify(m, op, &m.operands(op)[1..], m.type_of(m.operand(op, 0))))
        .fold(|f| fold_cast(f, 1))
        .examples(EXAMPLES)
        .meaning(|m| {
            let (op, value) = (m.op_as::<Store>(), m.operand(0));
            let memref = Descriptor::of(m, op.base(m));
            match addresses(m, &memref, op.indices(m), op.value(m), op.alignment(m))[..] {
                [whole] => m.store(whole, value),
                ref places => places.iter().zip(value.scalars()).for_each(|(&at, &it)| m.store(at, it)),
            }
        })
    }
}

const EXAMPLES: &[&str] = &["func.func @f(%v: vector<2xi2>) -> vector<2xi2> {
  %zero = arith.constant 0 : index
  %m = memref.alloca() : memref<2xi2>
  %any = memref.cast %m : memref<2xi2> to memref<?xi2>
  vector.store %v, %any[%zero] : memref<?xi2>, vector<2xi2>
  %r = vector.load %any[%zero] : memref<?xi2>, vector<2xi2>
  return %r : vector<2xi2>
}"];

fn is_contiguous(module: &Module, memref: &MemRefType) -> bool {
    memref.strided(module).is_some_and(|it| it.strides.last().is_none_or(|&last| last == Some(1)))
}

/// Looks through a `memref.cast` of the operand at `base`, if the source's last stride is 1. MLIR
/// also does so when only the cast's type has that stride, and its result then fails to verify.
fn fold_cast(f: &mut Folder<'_>, base: usize) -> Option<Folded> {
    let cast = f.defined_by::<memref::Cast>(f.input(base))?;
    let source = MemRefType::of(f, f.type_of(f.operand(cast, 0)))?;
    is_contiguous(f, &source).then(|| memref::fold_casts_from(f, base))?
}

/// `place` is the memref and the subscripts.
fn verify(module: &Module, op: Op, place: &[Value], vector: Type) -> Result<(), Diagnostic> {
    let (memref, sizes) = (MemRefType::of_value(module, place[0]), dimensions(module, vector));
    let is_one_lane = sizes.len() <= 1 && product(sizes) == Some(1);
    let element =
        if is_vector(module, memref.element) { vector } else { module.element_type(vector) };
    let message = if !is_one_lane && !is_contiguous(module, &memref) {
        "expects the last dimension of the memref to have a stride of 1".to_owned()
    } else if memref.rank() < sizes.len() {
        "expects the memref to have at least the rank of the vector".to_owned()
    } else if memref.element != element {
        format!("expects a memref of '{}'", module.show_type(element))
    } else if place.len() - 1 != memref.rank() {
        format!("expects {} subscripts", memref.rank())
    } else {
        return Ok(());
    };
    Err(module.op_error(op, message))
}

/// Returns the address of each element of `memref` that `vector` covers, starting at `indices`.
fn addresses<'m>(
    m: &Core<'m>,
    memref: &Descriptor<'m>,
    indices: &[Value],
    vector: Value,
    alignment: Option<i64>,
) -> Vec<Term<'m>> {
    let first: Vec<_> = indices.iter().map(|&index| m.value(index).defined()).collect();
    let start = memref.address_unchecked(m, &first);
    let alignment = alignment.map_or(memref.element.align(), |bytes| bytes as u64);
    m.undefined_if(!start.is_aligned(alignment), "an access is misaligned");
    if memref.element == m.shape(m.type_of(vector)) {
        return vec![start];
    }
    let size = memref.element.size() as i64;
    let place = |position: Vec<u64>| {
        let steps = position.iter().rev().zip(memref.strides.iter().rev()).filter(|it| *it.0 != 0);
        steps.fold(start, |at, (&count, stride)| {
            at.offset_by(stride.defined().sext(64) * (count as i64 * size))
        })
    };
    subscripts(dimensions(m, m.type_of(vector))).map(place).collect()
}
