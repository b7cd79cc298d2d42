//! The meanings of heap and stack allocations and of globals.

use pebble_ir::meaning::{Core, GlobalDefinition, Initializer, Linking, Scalar, Shape, Sort, Term};
use pebble_ir::{Attr, AttrKind, Context, Value};

use super::super::{Alloc, Alloca, Dealloc, Descriptor, GetGlobal, Global, MemRefType, Mixed};
use super::unranked::AnyRank;
use super::{Exact, give, result_type, scalars};

/// The alignment that `malloc` guarantees.
const HEAP_ALIGNMENT: u64 = 16;

pub(in crate::memref) fn alloc(m: &Core<'_>) {
    let op = m.op_as::<Alloc>();
    fresh(m, op.dynamic_sizes(m), op.symbols(m), |bytes, element| {
        let alignment = match op.alignment(m) {
            Some(stated) => element.align().min(HEAP_ALIGNMENT).max(stated as u64),
            None => element.align().max(HEAP_ALIGNMENT),
        };
        let start = m.allocate_heap(bytes, alignment).into();
        [start, start]
    });
}

pub(in crate::memref) fn alloca(m: &Core<'_>) {
    let op = m.op_as::<Alloca>();
    fresh(m, op.dynamic_sizes(m), op.symbols(m), |bytes, element| {
        let alignment = op.alignment(m).map_or(element.align(), |stated| stated as u64);
        let start = m.allocate(bytes, alignment).into();
        [start, start]
    });
}

pub(in crate::memref) fn get_global(m: &Core<'_>) {
    fresh(m, &[], &[], |_, _| {
        let allocated = m.poison(&Sort::Pointer.into()).scalar();
        [allocated, m.address_of(m.op_as::<GetGlobal>().name(m)).into()]
    });
}

/// Sets the result to a memref that covers a whole block of memory. `place` receives the size in
/// bytes, and returns the allocated and aligned pointers.
fn fresh<'m>(
    m: &Core<'m>,
    sizes: &[Value],
    symbols: &[Value],
    place: impl FnOnce(Term<'m>, &Shape) -> [Scalar<'m>; 2],
) {
    let (ty, exact) = (result_type(m), Exact::new(m));
    let element = m.shape(ty.element);
    let sizes = Mixed::fill(ty.sizes.iter().copied(), sizes);
    let sizes: Vec<_> = sizes.into_iter().map(|size| exact.size(size)).collect();
    exact.number(ty.rank() as i64);
    let (offset, strides, length) = lay_out(&exact, &ty, &sizes, symbols);
    let bytes = exact.mul(length, exact.number(element.size().try_into().unwrap_or(i64::MAX)));
    m.undefined_if(exact.fails.get(), "the size of a memref is poison, negative or too large");
    let [allocated, aligned] = place(bytes.zext(64), &element);
    let (offset, sizes, strides) = (offset.into(), scalars(sizes), scalars(strides));
    give(m, Descriptor { allocated, aligned, offset, sizes, strides, element, steps_back: None });
}

/// The offset and strides of a new memref, and the number of elements that they span.
fn lay_out<'m>(
    exact: &Exact<'_, 'm>,
    ty: &MemRefType,
    sizes: &[Term<'m>],
    symbols: &[Value],
) -> (Term<'m>, Vec<Term<'m>>, Term<'m>) {
    let m = exact.m;
    let Some((attr, layout)) = ty.layout.zip(ty.strided(m)) else {
        let strides = exact.row_major(sizes, exact.number(1));
        let length = exact.product(sizes.first().into_iter().chain(strides.first()).copied());
        return (exact.number(0), strides, length);
    };
    let numbers = Mixed::fill([layout.offset].into_iter().chain(layout.strides), symbols);
    let is_plain = symbols.is_empty() || matches!(m.attr_kind(attr), AttrKind::Strided(..));
    m.require(is_plain && numbers.len() > sizes.len(), "its layout is a map with symbols");
    let mut numbers = numbers.into_iter().map(|number| exact.size(number));
    let offset = numbers.next().unwrap_or_else(|| exact.number(0));
    let strides: Vec<_> = numbers.collect();
    let (mut last, mut is_empty) = (offset, m.bool(false));
    for (&size, &stride) in sizes.iter().zip(&strides) {
        last = exact.add(last, exact.mul(size - 1, stride));
        is_empty = is_empty | size.eq(0);
    }
    (offset, strides, is_empty.select(offset, exact.add(last, exact.number(1))))
}

pub(in crate::memref) fn dealloc(m: &Core<'_>) {
    let allocated = AnyRank::of(m, m.op_as::<Dealloc>().memref(m)).start().allocated;
    m.undefined_if(allocated.poison, "a global or poison is freed");
    m.free(allocated.value);
}

pub(in crate::memref) fn alloca_scope(m: &Core<'_>) {
    let (mark, done) = (m.stack_mark(), m.label(m.result_shapes()));
    m.jump(m.region(0, done).with(&[]));
    let results = m.resume(done);
    m.release_stack(mark);
    m.set_results(results);
}

pub(in crate::memref) fn global(m: &Core<'_>) {
    let global = m.op_as::<Global>();
    let ty = MemRefType::of(m, global.ty(m)).expect("the verifier has found a ranked memref");
    m.require(ty.layout.is_none(), "its layout is not the identity");
    let initializer = match global.initial_value(m) {
        Some(Attr::UNIT) => Initializer::Uninitialized,
        Some(value) => Initializer::Constant(value),
        None if Linking::of(m, m.op()).is_exported => Initializer::External,
        None => Initializer::Uninitialized,
    };
    let contents = m.tensor_type(Context::shape(m, global.ty(m)), ty.element);
    let mut definition = GlobalDefinition::new(contents, initializer);
    definition.constant = global.is_constant(m);
    definition.align = global.alignment(m).map(|bytes| bytes as u64);
    m.define_global(definition);
}
