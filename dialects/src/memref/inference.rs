//! Infers the result type of a view from the type of its source.

use std::ops::Range;

use pebble_ir::{Context, Type, TypeKind};

use super::types::product;
use super::{DYNAMIC, Extent, MemRefType, Strided, Window};

/// The product of two extents, where 0 times `?` is 0.
fn times(a: Extent, b: Extent) -> Extent {
    if a == Some(0) || b == Some(0) { Some(0) } else { product(a, b) }
}

fn plus(a: Extent, b: Extent) -> Extent {
    a?.checked_add(b?).filter(|&sum| sum != DYNAMIC)
}

impl MemRefType {
    /// Returns the result type of a `memref.subview` that keeps the dimensions accepted by
    /// `is_kept`.
    pub fn subview(
        &self,
        cx: &Context,
        window: &Window,
        is_kept: impl Fn(usize) -> bool,
    ) -> Option<MemRefType> {
        let Strided { strides, offset } = self.strided(cx)?;
        let steps = window.offsets.iter().zip(&strides);
        let offset =
            steps.fold(offset, |sum, (first, &stride)| plus(sum, times(first.extent(), stride)));
        let dimension = |index: usize| {
            (window.sizes[index].extent(), times(strides[index], window.strides[index].extent()))
        };
        let (sizes, strides) = (0..self.rank()).filter(|&it| is_kept(it)).map(dimension).unzip();
        Some(self.reshaped(sizes, Some(Strided { strides, offset }.attr(cx))))
    }

    /// Returns the result type of a `memref.transpose` whose dimension `i` is dimension `order[i]`
    /// of the source.
    pub fn transposed(&self, cx: &Context, order: &[usize]) -> Option<MemRefType> {
        let Strided { strides, offset } = self.strided(cx)?;
        let (sizes, strides) = order.iter().map(|&from| (self.sizes[from], strides[from])).unzip();
        Some(self.reshaped(sizes, Some(Strided { strides, offset }.attr(cx))))
    }

    /// Returns the result type of a `memref.expand_shape` to `sizes`, where dimension `i` of the
    /// source is split into `groups[i]`.
    pub fn expanded(
        &self,
        cx: &Context,
        sizes: &[Extent],
        groups: &[Range<usize>],
    ) -> Option<MemRefType> {
        if self.has_identity_layout(cx) {
            return Some(self.reshaped(sizes.to_vec(), None));
        }
        let Strided { strides: outer, offset } = self.strided(cx)?;
        let mut strides = vec![Some(1); sizes.len()];
        for (group, mut stride) in groups.iter().zip(outer) {
            for index in group.clone().rev() {
                strides[index] = stride;
                stride = times(stride, sizes[index]);
            }
        }
        Some(self.reshaped(sizes.to_vec(), Some(Strided { strides, offset }.attr(cx))))
    }

    /// Returns the result type of a `memref.collapse_shape` that merges each of `groups`, or `None`
    /// if a group is not contiguous.
    pub fn collapsed(&self, cx: &Context, groups: &[Range<usize>]) -> Option<MemRefType> {
        let size =
            |group: &Range<usize>| self.sizes[group.clone()].iter().copied().fold(Some(1), product);
        let sizes = groups.iter().map(size).collect();
        if self.has_identity_layout(cx) {
            return Some(self.reshaped(sizes, None));
        }
        let Strided { strides, offset } = self.strided(cx)?;
        let strides = groups.iter().map(|group| self.joined_stride(&strides, group.clone()));
        let layout = Strided { strides: strides.collect::<Option<_>>()?, offset };
        Some(self.reshaped(sizes, Some(layout.attr(cx))))
    }

    fn joined_stride(&self, strides: &[Extent], group: Range<usize>) -> Option<Extent> {
        let innermost = group.clone().rev().find(|&index| self.sizes[index] != Some(1));
        let innermost = innermost.unwrap_or(group.start);
        // A dynamic size may be 1, in which case its stride is meaningless.
        let is_known = innermost == group.start || self.sizes[innermost].is_some();
        let joined = strides[innermost].filter(|_| is_known);
        let mut expected = joined;
        for index in (group.start..group.end - 1).rev() {
            expected = times(expected, self.sizes[index + 1]);
            if self.sizes[index] != Some(1) && !may_equal(expected, strides[index]) {
                return None;
            }
        }
        Some(joined)
    }

    /// If `reduced` is this type with some dimensions of size 1 dropped, returns which dimensions
    /// it keeps.
    pub(super) fn kept_in(&self, cx: &Context, reduced: &MemRefType) -> Option<Vec<bool>> {
        let dimensions = |ty: &MemRefType| -> Option<Vec<_>> {
            Some(ty.sizes.iter().copied().zip(ty.strided(cx)?.strides).collect())
        };
        let (all, mut left) = (dimensions(self)?, dimensions(reduced)?);
        let mut kept = vec![false; all.len()];
        for (index, dimension) in all.iter().enumerate().rev() {
            kept[index] = left.pop_if(|last| last == dimension).is_some();
            if !kept[index] && dimension.0 != Some(1) {
                return None;
            }
        }
        left.is_empty().then_some(kept)
    }
}

fn may_equal(a: Extent, b: Extent) -> bool {
    a.zip(b).is_none_or(|(a, b)| a == b)
}

pub(super) fn may_be_equal(a: &[Extent], b: &[Extent]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| may_equal(a, b))
}

/// Whether a `memref.cast` from `from` to `to` is valid.
pub fn is_castable(cx: &Context, from: Type, to: Type) -> bool {
    let contents = |ty| match *cx.type_kind(ty) {
        TypeKind::MemRef { element, memory_space, .. } => Some((element, memory_space)),
        _ => None,
    };
    contents(from) == contents(to)
        && match (MemRefType::of(cx, from), MemRefType::of(cx, to)) {
            (Some(from), Some(to)) if from.layout == to.layout => {
                may_be_equal(&from.sizes, &to.sizes)
            }
            (Some(from), Some(to)) => {
                from.numbers(cx).zip(to.numbers(cx)).is_some_and(|(a, b)| may_be_equal(&a, &b))
            }
            (from, to) => from.or(to).is_some(),
        }
}

/// Whether everything that is static in `to` is the same in `from`, so that the cast cannot fail.
pub(super) fn only_forgets(cx: &Context, from: Type, to: Type) -> bool {
    let [from, to] = [from, to].map(|ty| MemRefType::of(cx, ty)?.numbers(cx));
    from.zip(to).is_some_and(|(from, to)| from.iter().zip(to).all(|(&a, b)| b.is_none() || a == b))
}
