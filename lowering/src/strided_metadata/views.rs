//! Computes the offset, sizes and strides of a view from those of its source.

use std::ops::Range;

use pebble_conversion::{Pattern, Rewriter};
use pebble_dialects::affine::{Apply, composed_apply};
use pebble_dialects::arith::Constant;
use pebble_dialects::memref::{
    CollapseShape, ExpandShape, Extent, ExtractStridedMetadata, MemRefType, Mixed, ReinterpretCast,
    SubView, Window,
};
use pebble_ir::affine::{AffineExpr, AffineMap};
use pebble_ir::{Op, OpKind, Value};

use super::{SOURCE, example};

/// The results of `memref.extract_strided_metadata`.
pub(super) struct Metadata {
    pub buffer: Value,
    pub offset: Mixed,
    pub sizes: Vec<Mixed>,
    pub strides: Vec<Mixed>,
}

impl Metadata {
    pub fn extract(rw: &mut Rewriter<'_>, memref: Value) -> Metadata {
        let op = ExtractStridedMetadata::build(rw, memref);
        let mut sizes = op.numbers(rw);
        let offset = sizes.remove(0);
        let strides = sizes.split_off(sizes.len() / 2);
        Metadata { buffer: op.base_buffer(rw), offset, sizes, strides }
    }
}

/// A kind of view.
pub(super) trait Derived: OpKind {
    /// Builds the metadata of its result.
    fn metadata(self, rw: &mut Rewriter<'_>) -> Metadata;
    /// Operations of this kind for [`example`], each with its type and the subscripts of an element.
    fn examples() -> Vec<(String, &'static str, &'static str)>;
}

pub(super) fn patterns() -> Vec<Pattern> {
    vec![
        reinterpret::<SubView>("subview-to-reinterpret-cast"),
        reinterpret::<ExpandShape>("expand-shape-to-reinterpret-cast"),
        reinterpret::<CollapseShape>("collapse-shape-to-reinterpret-cast"),
    ]
}

fn reinterpret<K: Derived>(name: &'static str) -> Pattern {
    let pattern = Pattern::new(name, |view: K, rw| {
        let (op, Metadata { buffer, offset, sizes, strides }): (Op, _) =
            (view.into(), view.metadata(rw));
        let ty = MemRefType::of_value(rw, rw.result(op, 0));
        let layout = ty.strided(rw).ok_or("its result has no strides")?;
        if layout.offset.is_some_and(i64::is_negative) {
            return Err("'memref.reinterpret_cast' cannot state a negative offset".into());
        }
        let window = Window {
            offsets: agreeing(rw, &[offset], &[layout.offset], 0),
            sizes: agreeing(rw, &sizes, &ty.sizes, 0),
            strides: agreeing(rw, &strides, &layout.strides, i64::MIN + 1),
        };
        let ty = ty.intern(rw);
        let new = ReinterpretCast::build(rw, buffer, &window, ty).result(rw);
        rw.replace_op(op, &[new]);
        Ok(())
    })
    .generates([
        ExtractStridedMetadata::NAME,
        ReinterpretCast::NAME,
        Apply::NAME,
        Constant::NAME,
    ]);
    K::examples().into_iter().fold(pattern, |pattern, (body, ty, subscripts)| {
        pattern.example(example(&body, ty, &format!("%r = memref.load %v[{subscripts}] : TYPE")))
    })
}

/// Adapts `list` for `memref.reinterpret_cast`: uses the static numbers `stated` in the result
/// type, and turns any static number below `least` into a dynamic value.
fn agreeing(rw: &mut Rewriter<'_>, list: &[Mixed], stated: &[Extent], least: i64) -> Vec<Mixed> {
    let item = |(&item, stated): (&Mixed, &Extent)| match stated.map_or(item, Mixed::Static) {
        Mixed::Static(number) if number < least => Mixed::Dynamic(item.materialize(rw)),
        item => item,
    };
    list.iter().zip(stated).map(item).collect()
}

fn symbol(position: usize) -> AffineExpr {
    AffineExpr::Symbol(position)
}

fn apply(rw: &mut Rewriter<'_>, expr: AffineExpr, operands: &[Mixed]) -> Mixed {
    composed_apply(rw, &AffineMap::new(0, operands.len(), [expr]), operands)
}

/// The maximum number of terms or factors in one affine expression, which keeps it shallow.
const MOST_TERMS: usize = 16;

pub(super) fn product(rw: &mut Rewriter<'_>, factors: &[Mixed]) -> Mixed {
    factors.chunks(MOST_TERMS).fold(Mixed::Static(1), |earlier, factors| {
        let expr = (1..=factors.len()).fold(symbol(0), |product, next| product * symbol(next));
        apply(rw, expr, &[&[earlier], factors].concat())
    })
}

impl Derived for SubView {
    fn metadata(self, rw: &mut Rewriter<'_>) -> Metadata {
        let (window, kept) = (self.window(rw), self.kept_dimensions(rw));
        let source = Metadata::extract(rw, self.source(rw));
        let (mut sizes, mut strides, mut terms) = (Vec::new(), Vec::new(), Vec::new());
        for (index, &stride) in source.strides.iter().enumerate() {
            terms.extend([window.offsets[index], stride]);
            if kept[index] {
                sizes.push(window.sizes[index]);
                strides.push(product(rw, &[window.strides[index], stride]));
            }
        }
        let offset = terms.chunks(2 * MOST_TERMS).fold(source.offset, |start, terms| {
            let products = (1..terms.len()).step_by(2).map(|at| symbol(at) * symbol(at + 1));
            apply(rw, products.fold(symbol(0), |sum, term| sum + term), &[&[start], terms].concat())
        });
        Metadata { offset, sizes, strides, ..source }
    }

    fn examples() -> Vec<(String, &'static str, &'static str)> {
        let view = |window: &str| format!("%v = memref.subview %m{window} : {SOURCE} to");
        let before_start = "%k = arith.constant ${-1|1} : index
            %v = memref.subview %all[0, %k] [1, %x] [1, 1] : memref<2x6xi8> to";
        vec![
            (before_start.to_owned(), "memref<?xi8, strided<[1], offset: ?>>", "%y"),
            (view("[%x, 0] [1, 2] [1, %i]"), "memref<2xi8, strided<[?], offset: ?>>", "%y"),
            (
                view("[1, %x] [%two, 1] [%y, 2]"),
                "memref<?x1xi8, strided<[?, 2], offset: ?>>",
                "%x, %y",
            ),
        ]
    }
}

impl Derived for ExpandShape {
    fn metadata(self, rw: &mut Rewriter<'_>) -> Metadata {
        let (given, stated) =
            (self.mixed_sizes(rw), MemRefType::of_value(rw, self.result(rw)).sizes);
        let source = Metadata::extract(rw, self.source(rw));
        let (mut sizes, mut strides) = (Vec::new(), Vec::new());
        for (index, group) in self.groups(rw).into_iter().enumerate() {
            let whole = (source.sizes[index], source.strides[index]);
            let (own_sizes, own_strides) = divide(rw, whole, &stated[group.clone()])
                .unwrap_or_else(|| {
                    (given[group.clone()].to_vec(), row_major(rw, &given[group], whole.1))
                });
            sizes.extend(own_sizes);
            strides.extend(own_strides);
        }
        // A source of rank 0 has no groups.
        sizes.resize(stated.len(), Mixed::Static(1));
        strides.resize(stated.len(), Mixed::Static(1));
        Metadata { sizes, strides, ..source }
    }

    fn examples() -> Vec<(String, &'static str, &'static str)> {
        let view = |sizes: &str| {
            format!(
                "%one = arith.constant 1 : index
                %v = memref.expand_shape %m [[0, 1, 2], [3]] output_shape [{sizes}, 2] : {SOURCE} into"
            )
        };
        vec![
            (
                view("2, %one, 1"),
                "memref<2x?x1x2xi8, strided<[?, ?, ?, 1], offset: ?>>",
                "%x, %i, %i, %y",
            ),
            (
                view("%one, %two, 1"),
                "memref<?x?x1x2xi8, strided<[?, ?, ?, 1], offset: ?>>",
                "%i, %x, %i, %y",
            ),
        ]
    }
}

/// The strides of contiguous `sizes` whose last has the stride `last`.
pub(super) fn row_major(rw: &mut Rewriter<'_>, sizes: &[Mixed], last: Mixed) -> Vec<Mixed> {
    let mut strides = vec![last; sizes.len()];
    for index in (1..sizes.len()).rev() {
        strides[index - 1] = product(rw, &[strides[index], sizes[index]]);
    }
    strides
}

/// Splits a dimension into `parts` as MLIR does, computing the single dynamic size by division.
fn divide(
    rw: &mut Rewriter<'_>,
    (size, stride): (Mixed, Mixed),
    parts: &[Extent],
) -> Option<(Vec<Mixed>, Vec<Mixed>)> {
    let unknown = parts.iter().position(Option::is_none).filter(|_| parts.len() > 1)?;
    let known = |range: Range<usize>| {
        let mut others = range.filter(|&index| index != unknown);
        others.try_fold(1_i64, |product, index| product.checked_mul(parts[index]?))
    };
    let all = known(0..parts.len()).filter(|&all| all > 0)?;
    let quotient = apply(rw, symbol(0).floor_div(all), &[size]);
    let sizes = parts.iter().map(|part| part.map_or(quotient, Mixed::Static)).collect();
    let (mut strides, mut outer) = (Vec::new(), 1);
    for (index, part) in parts.iter().enumerate() {
        outer *= part.unwrap_or(1);
        strides.push(match index < unknown {
            true => apply(rw, symbol(0).floor_div(outer) * symbol(1), &[size, stride]),
            false => product(rw, &[stride, Mixed::Static(all / outer)]),
        });
    }
    Some((sizes, strides))
}

impl Derived for CollapseShape {
    fn metadata(self, rw: &mut Rewriter<'_>) -> Metadata {
        let source = Metadata::extract(rw, self.source(rw));
        let (mut sizes, mut strides) = (Vec::new(), Vec::new());
        for group in self.groups(rw) {
            sizes.push(product(rw, &source.sizes[group.clone()]));
            // The stride of a dimension of size 1 is arbitrary, so skip such dimensions.
            let innermost =
                group.clone().rev().find(|&index| source.sizes[index] != Mixed::Static(1));
            strides.push(source.strides[innermost.unwrap_or(group.start)]);
        }
        Metadata { sizes, strides, ..source }
    }

    fn examples() -> Vec<(String, &'static str, &'static str)> {
        let column = "memref<2x1xi8, strided<[?, 1], offset: ?>>";
        vec![
            (
                format!("%v = memref.collapse_shape %m [[0, 1]] : {SOURCE} into"),
                "memref<?xi8, strided<[1], offset: ?>>",
                "%i",
            ),
            (
                format!(
                    "%s = memref.subview %m[0, %y] [2, 1] [1, 1] : {SOURCE} to {column}
                    %v = memref.collapse_shape %s [[0, 1]] : {column} into"
                ),
                "memref<2xi8, strided<[?], offset: ?>>",
                "%x",
            ),
        ]
    }
}
