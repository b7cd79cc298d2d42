//! Views that join or split dimensions.

use std::ops::Range;

use pebble_ir::definition::{AttrRule, Effects, I64ArrayAttr, I64Attr, INDEX, Property};
use pebble_ir::{Attr, Builder, Context, Module, OpKind, Type, Value, define_op, define_property};

use super::{MemRefType, Mixed, STRIDED, examples, fold, meaning, verify};

define_property! {
    /// Groups of dimensions, such as `[[0, 1], [2]]`.
    pub struct Reassociation = AttrRule::new("groups that count up from 0, such as [[0, 1], [2]]", |cx, attr| {
        groups(cx, attr).is_some()
    });
}

fn groups(cx: &Context, attr: Attr) -> Option<Vec<Range<usize>>> {
    let mut end = 0;
    let group = |&group: &Attr| {
        let (start, members) = (end, cx.as_array(group).filter(|it| !it.is_empty())?);
        end += members.len();
        let numbers = members.iter().map(|&member| I64Attr::read(cx, Some(member)));
        numbers.eq((start..end).map(|index| Some(index as i64))).then_some(start..end)
    };
    cx.as_array(attr)?.iter().map(group).collect()
}

pub(super) fn reassociation_attr(cx: &Context, groups: &[Range<usize>]) -> Attr {
    let member = |index| cx.int_attr(Type::I64, index as i64);
    let group =
        |group: &Range<usize>| cx.array_attr(&group.clone().map(member).collect::<Vec<_>>());
    cx.array_attr(&groups.iter().map(group).collect::<Vec<_>>())
}

define_op! {
    /// Merges each group of dimensions into one. The result is poison unless the elements of each
    /// group are evenly spaced. The required spacing is the stride of the group's last dimension
    /// whose size is not a static 1.
    ///
    /// ```mlir
    /// %c = memref.collapse_shape %m [[0, 1], [2]] : memref<2x3x4xf32> into memref<6x4xf32>
    /// ```
    pub struct CollapseShape = "memref.collapse_shape" {
        operands { source: one(STRIDED) }
        results { result: one(STRIDED) }
        attributes { reassociation("reassociation"): Reassociation }
        .effects(Effects::None)
        .format("$source $reassociation attr-dict `:` type($source) `into` type($result)")
        .result_name(super::short_name)
        .modelled(&["reassociation"])
        .verify(|module, op| verify::by(module, op, verify::collapse_shape))
        .fold(fold::collapse_shape)
        .examples(examples::RESHAPE)
        .meaning(meaning::views::collapse_shape)
    }
}

define_op! {
    /// Splits each dimension into a group of dimensions. The result is poison unless the product of
    /// each group's sizes equals the size of the source dimension.
    ///
    /// ```mlir
    /// %e = memref.expand_shape %m [[0, 1]] output_shape [%n, 4] : memref<?xf32> into memref<?x4xf32>
    /// ```
    pub struct ExpandShape = "memref.expand_shape" {
        operands { source: one(STRIDED), output_shape: many(INDEX) }
        results { result: one(STRIDED) }
        attributes { reassociation("reassociation"): Reassociation, static_output_shape("static_output_shape"): I64ArrayAttr }
        .effects(Effects::None)
        .format("$source $reassociation `output_shape` mixed($output_shape, $static_output_shape) \
            attr-dict `:` type($source) `into` type($result)")
        .result_name(super::short_name)
        .modelled(&["reassociation", "static_output_shape"])
        .verify(|module, op| verify::by(module, op, verify::expand_shape))
        .fold(fold::expand_shape)
        .examples(examples::RESHAPE)
        .meaning(meaning::views::expand_shape)
    }
}

impl CollapseShape {
    /// Builds the operation, or returns `None` if the type of `source` shows that a group cannot be
    /// merged.
    pub fn build(
        builder: &mut Builder<'_>,
        source: Value,
        groups: &[Range<usize>],
    ) -> Option<CollapseShape> {
        let ty = MemRefType::of_value(builder, source).collapsed(builder, groups)?.intern(builder);
        let state = CollapseShape::new(source, reassociation_attr(builder, groups)).result(ty);
        Some(CollapseShape::assume(builder.create(state)))
    }

    /// Returns, for each result dimension, the source dimensions that it merges.
    pub fn groups(self, module: &Module) -> Vec<Range<usize>> {
        groups(module, self.reassociation(module)).unwrap_or_default()
    }
}

impl ExpandShape {
    /// Returns, for each source dimension, the result dimensions that it is split into.
    pub fn groups(self, module: &Module) -> Vec<Range<usize>> {
        groups(module, self.reassociation(module)).unwrap_or_default()
    }

    /// The size of each dimension of the result.
    pub fn mixed_sizes(self, module: &Module) -> Vec<Mixed> {
        Mixed::list(self.static_output_shape(module), self.output_shape(module))
    }
}
