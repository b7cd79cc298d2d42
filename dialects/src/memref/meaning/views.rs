//! The meanings of views, which are arithmetic on a descriptor. A view that does not fit in its
//! source is poison. It can therefore be computed speculatively, and only an access through it is
//! undefined behavior.

use pebble_ir::Value;
use pebble_ir::meaning::{Core, Term};

use super::super::{
    CollapseShape, Descriptor, ExpandShape, MemRefType, ReinterpretCast, SubView, Transpose, View,
};
use super::unranked::AnyRank;
use super::{Exact, give, result_type, scalars};

fn open<'a, 'm>(m: &'a Core<'m>, source: Value) -> (Exact<'a, 'm>, Descriptor<'m>) {
    let (exact, source) = (Exact::new(m), Descriptor::of(m, source));
    exact.fail_if(source.is_poison());
    source.sizes.iter().for_each(|size| exact.fail_if(size.value.slt(0)));
    (exact, source)
}

fn give_view<'m>(
    exact: &Exact<'_, 'm>,
    mut view: Descriptor<'m>,
    dimensions: impl IntoIterator<Item = (Term<'m>, Term<'m>)>,
) {
    let (sizes, strides): (Vec<_>, Vec<_>) = dimensions.into_iter().unzip();
    exact.number(sizes.len() as i64);
    (view.sizes, view.strides) = (scalars(sizes), scalars(strides));
    let numbers = view.sizes.iter_mut().chain(&mut view.strides);
    for part in numbers.chain([&mut view.aligned, &mut view.offset]) {
        *part = part.poison_if(exact.fails.get());
    }
    give(exact.m, view);
}

pub(in crate::memref) fn subview(m: &Core<'_>) {
    let op = m.op_as::<SubView>();
    let ((exact, mut view), window) = (open(m, op.source(m)), op.window(m));
    let (mut dimensions, mut is_empty, mut is_outside) = (Vec::new(), m.bool(false), m.bool(false));
    for (index, is_kept) in op.kept_dimensions(m).into_iter().enumerate() {
        let (first, step) = (exact.item(window.offsets[index]), exact.item(window.strides[index]));
        let (size, bound) = (exact.size(window.sizes[index]), view.sizes[index].value);
        let last = exact.add(first, exact.mul(size - 1, step));
        is_outside = is_outside | first.uge(bound) | last.uge(bound);
        is_empty = is_empty | size.eq(0);
        let stride = view.strides[index].value;
        view.offset = exact.add(view.offset.value, exact.mul(first, stride)).into();
        dimensions.extend(is_kept.then(|| (size, exact.mul(stride, step))));
    }
    exact.fail_if(is_outside & !is_empty);
    give_view(&exact, view, dimensions);
}

pub(in crate::memref) fn reinterpret_cast(m: &Core<'_>) {
    let op = m.op_as::<ReinterpretCast>();
    let (exact, window) = (Exact::new(m), op.window(m));
    let mut view = AnyRank::of(m, op.source(m)).start().clone();
    view.offset = exact.item(window.offsets[0]).into();
    let dimensions = window.sizes.into_iter().zip(window.strides);
    give_view(
        &exact,
        view,
        dimensions.map(|(size, stride)| (exact.size(size), exact.item(stride))),
    );
}

pub(in crate::memref) fn transpose(m: &Core<'_>) {
    let op = m.op_as::<Transpose>();
    let (exact, view) = open(m, op.source(m));
    let dimension = |from: usize| (view.sizes[from].value, view.strides[from].value);
    give_view(&exact, view.clone(), op.order(m).into_iter().map(dimension));
}

pub(in crate::memref) fn view(m: &Core<'_>) {
    let op = m.op_as::<View>();
    let (exact, mut view) = open(m, op.source(m));
    let element = m.shape(result_type(m).element).size().try_into().unwrap_or(i64::MAX);
    let shift = exact.size(super::Mixed::Dynamic(op.byte_shift(m)));
    let sizes: Vec<_> = op.mixed_sizes(m).into_iter().map(|size| exact.size(size)).collect();
    let bytes = exact.product(sizes.iter().copied().chain([exact.number(element)]));
    exact.fail_if(exact.add(shift, bytes).sgt(view.sizes[0].value));
    view.aligned = view.aligned.value.offset_by(shift.zext(64)).into();
    let strides = exact.row_major(&sizes, exact.number(1));
    give_view(&exact, view, sizes.into_iter().zip(strides));
}

pub(in crate::memref) fn expand_shape(m: &Core<'_>) {
    let op = m.op_as::<ExpandShape>();
    let (exact, view) = open(m, op.source(m));
    let sizes: Vec<_> = op.mixed_sizes(m).into_iter().map(|size| exact.size(size)).collect();
    let mut strides = Vec::new();
    for (index, group) in op.groups(m).into_iter().enumerate() {
        exact.fail_if(
            exact.product(sizes[group.clone()].iter().copied()).ne(view.sizes[index].value),
        );
        strides.extend(exact.row_major(&sizes[group], view.strides[index].value));
    }
    strides.resize_with(sizes.len(), || exact.number(1));
    give_view(&exact, view, sizes.into_iter().zip(strides));
}

pub(in crate::memref) fn collapse_shape(m: &Core<'_>) {
    let op = m.op_as::<CollapseShape>();
    let ((exact, view), ty) = (open(m, op.source(m)), MemRefType::of_value(m, op.source(m)));
    let mut dimensions = Vec::new();
    for group in op.groups(m) {
        // The stride of a dimension of size 1 is meaningless.
        let innermost = group.clone().rev().find(|&index| ty.sizes[index] != Some(1));
        let stride = view.strides[innermost.unwrap_or(group.start)].value;
        let (mut count, mut has_gaps) = (exact.number(1), m.bool(false));
        for index in group.rev() {
            let size = view.sizes[index].value;
            let follows =
                !count.smul_overflows(stride) & view.strides[index].value.eq(count * stride);
            has_gaps = has_gaps | (size.ne(1) & !follows);
            count = exact.mul(count, size);
        }
        exact.fail_if(has_gaps & count.ne(0));
        dimensions.push((count, stride));
    }
    give_view(&exact, view, dimensions);
}
