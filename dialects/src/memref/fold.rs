//! The folds of MLIR 22.

use std::ops::Range;

use pebble_ir::affine::AffineMap;
use pebble_ir::definition::{Folded, Folder};
use pebble_ir::{Attr, Builder, Module, Op, OpKind, Type, Value};

use super::inference::only_forgets;
use super::*;

/// If `value` is a `memref.cast` of a ranked memref, returns that memref.
fn ranked_source(module: &Module, value: Value) -> Option<Value> {
    let source = module.defined_by::<Cast>(value)?.source(module);
    module.shape(module.type_of(source)).map(|_| source)
}

/// If `value` is a `memref.cast` that only drops static information, returns its source.
pub(super) fn more_static_source(module: &Module, value: Value) -> Option<Value> {
    ranked_source(module, value)
        .filter(|&source| only_forgets(module, module.type_of(source), module.type_of(value)))
}

/// Replaces each operand that is a `memref.cast` of a ranked memref with the source of the cast.
pub fn fold_cast_operands(f: &mut Folder<'_>) -> Option<Folded> {
    fold_casts_from(f, 0)
}

/// Like [`fold_cast_operands`], but skips the operands before `first`. A store needs this, since
/// the stored value must keep its type.
pub fn fold_casts_from(f: &mut Folder<'_>, first: usize) -> Option<Folded> {
    let mut folded = None;
    for index in first..f.operands(f.op()).len() {
        if let Some(source) = ranked_source(f, f.input(index)) {
            folded = set_source(f, index, source);
        }
    }
    folded
}

fn set_source(f: &mut Folder<'_>, index: usize, source: Value) -> Option<Folded> {
    let op = f.op();
    // In unreachable code, a value may be a view of itself.
    (source != f.input(index)).then(|| f.set_operand(op, index, source))?;
    Some(Folded::InPlace)
}

fn keeps_type(f: &Folder<'_>) -> bool {
    f.type_of(f.input(0)) == f.result_type()
}

/// Whether the sizes, the strides and the offset of the result type are all static.
fn is_all_static(f: &Folder<'_>) -> bool {
    let ty = MemRefType::of_value(f, f.result(f.op(), 0));
    let is_static = |it: Strided| it.offset.is_some() && !it.strides.contains(&None);
    ty.dynamic_sizes() == 0 && (ty.layout.is_none() || ty.strided(f).is_some_and(is_static))
}

fn index(f: &Folder<'_>, number: i64) -> Attr {
    f.int_attr(Type::INDEX, number)
}

fn are_all(f: &Folder<'_>, list: &[Mixed], number: i64) -> bool {
    list.iter().all(|item| item.constant(f) == Some(number))
}

pub(super) fn cast(f: &mut Folder<'_>) -> Option<Folded> {
    // If the two casts cannot both succeed, no single valid cast can replace them.
    let source =
        ranked_source(f, f.input(0)).filter(|&it| is_castable(f, f.type_of(it), f.result_type()));
    let folded = source.and_then(|source| set_source(f, 0, source));
    keeps_type(f).then(|| f.input(0).into()).or(folded)
}

pub(super) fn copy(f: &mut Folder<'_>) -> Option<Folded> {
    let (index, source) = (0..2).find_map(|index| {
        let source = more_static_source(f, f.input(index))?;
        let other = MemRefType::of(f, f.type_of(f.input(1 - index)));
        let sizes = MemRefType::of_value(f, source).sizes;
        other.is_none_or(|it| inference::may_be_equal(&it.sizes, &sizes)).then_some((index, source))
    })?;
    set_source(f, index, source)
}

pub(super) fn assume_alignment(f: &mut Folder<'_>) -> Option<Folded> {
    let earlier = f.defined_by::<AssumeAlignment>(f.input(0))?.alignment(f);
    (earlier == AssumeAlignment::assume(f.op()).alignment(f)).then(|| f.input(0).into())
}

pub(super) fn rank(f: &mut Folder<'_>) -> Option<Folded> {
    Some(index(f, f.shape(f.type_of(f.input(0)))?.len() as i64).into())
}

pub(super) fn dim(f: &mut Folder<'_>) -> Option<Folded> {
    let position = Mixed::Dynamic(f.input(1)).constant_at(f, f.index_width())?;
    let position = usize::try_from(position).ok()?;
    if let Some(size) = *MemRefType::of(f, f.type_of(f.input(0)))?.sizes.get(position)? {
        return Some(index(f, size).into());
    }
    let sizes = f.defining_op(f.input(0)).and_then(|op| given_sizes(f, op));
    match sizes.and_then(|sizes| sizes.get(position)?.value()) {
        Some(size) => Some(size.into()),
        None => fold_cast_operands(f),
    }
}

/// The sizes of the result of `op`, if it is an allocation, a `memref.view` or a subview.
fn given_sizes(module: &Module, op: Op) -> Option<Vec<Mixed>> {
    if let Some(subview) = module.cast::<SubView>(op) {
        let sizes = subview.window(module).sizes.into_iter().zip(subview.kept_dimensions(module));
        return Some(sizes.filter_map(|(size, is_kept)| is_kept.then_some(size)).collect());
    }
    if module.is::<Alloc>(op) || module.is::<Alloca>(op) {
        let ty = MemRefType::of_value(module, module.result(op, 0));
        return Some(Mixed::fill(ty.sizes, module.operand_group(op, 0)));
    }
    Some(module.cast::<View>(op)?.mixed_sizes(module))
}

/// Replaces the uses of each result that is static in the source's type with a constant. The
/// operation is kept for its other results.
pub(super) fn strided_metadata(f: &mut Folder<'_>) -> Option<Folded> {
    let (op, stated) = (f.op(), MemRefType::of_value(f, f.input(0)).numbers(f)?);
    let mut folded = None;
    for (result, number) in f.results(op).iter().skip(1).zip(stated) {
        if let Some(number) = number.filter(|_| f.is_used(result)) {
            let number = index(f, number);
            let constant = materialize(&mut Builder::before(f, op), number, Type::INDEX)?;
            f.replace_all_uses(result, constant);
            folded = Some(Folded::InPlace);
        }
    }
    let source = ranked_source(f, f.input(0));
    let source = source.filter(|&it| (STRIDED.accepts)(f, f.type_of(it)));
    source.and_then(|source| set_source(f, 0, source)).or(folded)
}

pub(super) fn reinterpret_cast(f: &mut Folder<'_>) -> Option<Folded> {
    let keeps_pointers = |&op: &Op| {
        let starts_at_zero = |subview: SubView| are_all(f, &subview.window(f).offsets, 0);
        f.is::<ReinterpretCast>(op) || f.is::<Cast>(op) || f.cast(op).is_some_and(starts_at_zero)
    };
    if let Some(earlier) = f.defining_op(f.input(0)).filter(keeps_pointers) {
        return set_source(f, 0, f.operand(earlier, 0));
    }
    let starts_at_zero = ReinterpretCast::assume(f.op()).static_offsets(f) == [0];
    (keeps_type(f) && starts_at_zero && is_all_static(f)).then(|| f.input(0).into())
}

pub(super) fn subview(f: &mut Folder<'_>) -> Option<Folded> {
    keeps_type(f).then_some(())?;
    let repeats = |earlier: SubView| {
        let Window { offsets, sizes, strides } = SubView::assume(f.op()).window(f);
        are_all(f, &offsets, 0) && are_all(f, &strides, 1) && sizes == earlier.window(f).sizes
    };
    (is_all_static(f) || f.defined_by(f.input(0)).is_some_and(repeats)).then(|| f.input(0).into())
}

pub(super) fn view(f: &mut Folder<'_>) -> Option<Folded> {
    let starts_at_zero = are_all(f, &[Mixed::Dynamic(f.input(1))], 0);
    (keeps_type(f) && starts_at_zero && is_all_static(f)).then(|| f.input(0).into())
}

pub(super) fn transpose(f: &mut Folder<'_>) -> Option<Folded> {
    let (op, source) = (Transpose::assume(f.op()), f.input(0));
    let order = op.order(f);
    if order.is_sorted() && keeps_type(f) {
        return Some(source.into());
    }
    let earlier = f.defined_by::<Transpose>(source).filter(|&it| it != op)?;
    let (first, source) = (earlier.order(f), earlier.source(f));
    let both: Vec<_> = order.iter().map(|&from| first[from]).collect();
    let both = f.affine_map_attr(&AffineMap::permutation(&both)?);
    f.edit(op).source(source).permutation(both);
    Some(Folded::InPlace)
}

pub(super) fn collapse_shape(f: &mut Folder<'_>) -> Option<Folded> {
    let groups = CollapseShape::assume(f.op()).groups(f);
    let inverse = f.defined_by::<ExpandShape>(f.input(0));
    reshape(f, inverse.map(|it| (it.source(f), it.groups(f) == groups)))
}

pub(super) fn expand_shape(f: &mut Folder<'_>) -> Option<Folded> {
    let groups = ExpandShape::assume(f.op()).groups(f);
    let sizes = MemRefType::of_value(f, f.result(f.op(), 0)).sizes;
    let is_decided =
        |group: &Range<usize>| sizes[group.clone()].iter().filter(|it| it.is_none()).count() < 2;
    let is_undone = |it: CollapseShape| it.groups(f) == groups && groups.iter().all(is_decided);
    let inverse = f.defined_by::<CollapseShape>(f.input(0));
    reshape(f, inverse.map(|it| (it.source(f), is_undone(it))))
}

/// Folds a reshape that does nothing, or that undoes the opposite reshape before it. `inverse`
/// holds the source of that reshape, and whether the groups alone show that the two cancel. If
/// there is at most one `?`, equal types are enough to show it.
fn reshape(f: &Folder<'_>, inverse: Option<(Value, bool)>) -> Option<Folded> {
    if keeps_type(f) {
        return Some(f.input(0).into());
    }
    let (source, cancels) = inverse.filter(|it| f.type_of(it.0) == f.result_type())?;
    let ty = MemRefType::of_value(f, source);
    // If one size is 0, the product does not determine the other sizes.
    let is_ambiguous = ty.dynamic_sizes() > 0 && ty.sizes.contains(&Some(0));
    (!is_ambiguous && (cancels || ty.dynamic_sizes() < 2)).then(|| source.into())
}
