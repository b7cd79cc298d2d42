//! Patterns for consecutive reshapes, and for reshapes of casts.

use std::ops::Range;

use pebble_conversion::{MatchResult, Pattern, Rewriter};
use pebble_ir::{OpKind, Value};

use super::replace_with_cast;
use crate::memref::examples::with_memref;
use crate::memref::fold::more_static_source;
use crate::memref::{Cast, CollapseShape, ExpandShape, MemRefType, reassociation_attr};

pub(super) fn patterns() -> Vec<Pattern> {
    vec![collapse_twice(), expand_twice(), collapse_of_cast()]
}

/// Composes two groupings: `inner` groups dimensions, and `outer` groups the groups of `inner`.
fn compose(outer: &[Range<usize>], inner: &[Range<usize>]) -> Vec<Range<usize>> {
    outer.iter().map(|group| inner[group.start].start..inner[group.end - 1].end).collect()
}

fn plain(rw: &Rewriter<'_>, source: Value) -> Result<Value, &'static str> {
    let is_plain = MemRefType::of_value(rw, source).has_identity_layout(rw);
    is_plain.then_some(source).ok_or("its layout is not the identity")
}

fn replace_collapse(
    rw: &mut Rewriter<'_>,
    op: CollapseShape,
    source: Value,
    groups: &[Range<usize>],
) -> MatchResult {
    let new = CollapseShape::build(rw, source, groups).ok_or("the dimensions cannot be joined")?;
    replace_with_cast(rw, op, new.result(rw))
}

fn collapse_twice() -> Pattern {
    Pattern::new("collapse-of-collapse", |op: CollapseShape, rw| {
        let first = rw.defined_by::<CollapseShape>(op.source(rw)).ok_or("its source is not a collapse")?;
        let (source, groups) = (plain(rw, first.source(rw))?, compose(&op.groups(rw), &first.groups(rw)));
        replace_collapse(rw, op, source, &groups)
    })
    .generates([CollapseShape::NAME])
    .example(with_memref!(
        "%e = memref.expand_shape %m [[0, 1, 2, 3]] output_shape [1, 1, 2, 2] : memref<4xi8> into memref<1x1x2x2xi8>
        %c = memref.collapse_shape %e [[0, 1], [2], [3]] : memref<1x1x2x2xi8> into memref<1x2x2xi8>
        %g = memref.collapse_shape %c [[0, 1], [2]] : memref<1x2x2xi8> into memref<2x2xi8>
        %r = memref.load %g[%i, %j] : memref<2x2xi8>"
    ))
}

fn expand_twice() -> Pattern {
    Pattern::new("expand-of-expand", |op: ExpandShape, rw| {
        let first = rw.defined_by::<ExpandShape>(op.source(rw)).ok_or("its source is not an expansion")?;
        let (source, groups) = (plain(rw, first.source(rw))?, compose(&first.groups(rw), &op.groups(rw)));
        let groups = reassociation_attr(rw, &groups);
        rw.edit(op).source(source).reassociation(groups);
        Ok(())
    })
    .example(with_memref!(
        "%e = memref.expand_shape %m [[0, 1]] output_shape [2, 2] : memref<4xi8> into memref<2x2xi8>
        %g = memref.expand_shape %e [[0, 1], [2]] output_shape [1, 2, 2] : memref<2x2xi8> into memref<1x2x2xi8>
        %k = arith.constant 0 : index
        %r = memref.load %g[%k, %i, %j] : memref<1x2x2xi8>"
    ))
}

fn collapse_of_cast() -> Pattern {
    Pattern::new("collapse-of-cast", |op: CollapseShape, rw| {
        let source =
            more_static_source(rw, op.source(rw)).ok_or("its source is not a suitable cast")?;
        replace_collapse(rw, op, source, &op.groups(rw))
    })
    .generates([CollapseShape::NAME, Cast::NAME])
    .example(with_memref!(
        "%e = memref.expand_shape %m [[0, 1]] output_shape [2, 2] : memref<4xi8> into memref<2x2xi8>
        %c = memref.cast %e : memref<2x2xi8> to memref<?x2xi8>
        %g = memref.collapse_shape %c [[0, 1]] : memref<?x2xi8> into memref<?xi8>
        %r = memref.load %g[%i] : memref<?xi8>"
    ))
}
