//! Patterns that make the types of views more static, and that remove views which change nothing.

use pebble_conversion::{MatchResult, Pattern, Rewriter};
use pebble_ir::{OpKind, Value};

use super::{extents, replace_with_cast, values, with_numbers, with_static_sizes};
use crate::memref::examples::with_memref;
use crate::memref::fold::more_static_source;
use crate::memref::{
    Cast, ExtractStridedMetadata, MemRefType, Mixed, ReinterpretCast, Strided, SubView, View,
    Window,
};

pub(super) fn patterns() -> Vec<Pattern> {
    vec![
        subview_numbers(),
        subview_of_cast(),
        whole_subview(),
        reinterpretation_of_metadata(),
        reinterpretation_numbers(),
        view_sizes(),
        view_of_cast(),
    ]
}

/// Returns `window` with its constant operands made static where that is valid. Fails if nothing
/// changes.
fn with_static_window(rw: &Rewriter<'_>, window: Window) -> Result<Window, &'static str> {
    let new = Window {
        offsets: with_numbers(rw, &window.offsets, 0),
        sizes: with_numbers(rw, &window.sizes, 0),
        strides: with_numbers(rw, &window.strides, i64::MIN),
    };
    if new == window { Err("no operand is a constant") } else { Ok(new) }
}

fn replace_subview(
    rw: &mut Rewriter<'_>,
    op: SubView,
    source: Value,
    window: &Window,
) -> MatchResult {
    let (ty, kept) = (MemRefType::of_value(rw, source), op.kept_dimensions(rw));
    if window.out_of_bounds(&ty.sizes).is_some() {
        return Err("it would be out of bounds, and so invalid".into());
    }
    let ty =
        ty.subview(rw, window, |index| kept[index]).ok_or("its source has no strides")?.intern(rw);
    let new = SubView::build(rw, source, window, ty).result(rw);
    replace_with_cast(rw, op, new)
}

fn subview_numbers() -> Pattern {
    Pattern::new("subview-constants", |op: SubView, rw| {
        let window = with_static_window(rw, op.window(rw))?;
        replace_subview(rw, op, op.source(rw), &window)
    })
    .generates([SubView::NAME, Cast::NAME])
    .example(with_memref!(
        "%k = arith.constant ${1|2|5} : index
        %s = memref.subview %m${[%k] [%j] [%j]|[%j] [%k] [%k]}
          : memref<4xi8> to memref<?xi8, strided<[?], offset: ?>>
        %r = memref.load %s[%i] : memref<?xi8, strided<[?], offset: ?>>"
    ))
}

fn subview_of_cast() -> Pattern {
    Pattern::new("subview-of-cast", |op: SubView, rw| {
        let source =
            more_static_source(rw, op.source(rw)).ok_or("its source is not a suitable cast")?;
        replace_subview(rw, op, source, &op.window(rw))
    })
    .generates([SubView::NAME, Cast::NAME])
    .example(with_memref!(
        "%s = memref.subview %d[%j] [2] [1] : memref<?xi8> to memref<2xi8, strided<[1], offset: ?>>
        %r = memref.load %s[%i] : memref<2xi8, strided<[1], offset: ?>>"
    ))
}

fn whole_subview() -> Pattern {
    Pattern::new("subview-of-all", |op: SubView, rw| {
        let (ty, Window { offsets, sizes, strides }) =
            (MemRefType::of_value(rw, op.source(rw)), op.window(rw));
        let are_all = |list: &[Mixed], number| list.iter().all(|&it| it == Mixed::Static(number));
        let keeps_sizes = ty.dynamic_sizes() == 0
            && extents(&sizes) == ty.sizes
            && MemRefType::of_value(rw, op.result(rw)).rank() == ty.rank();
        if !(keeps_sizes && are_all(&offsets, 0) && are_all(&strides, 1)) {
            return Err("it is not all of its source".into());
        }
        replace_with_cast(rw, op, op.source(rw))
    })
    .generates([Cast::NAME])
    .example(with_memref!(
        "%s = memref.subview %m[0] [4] [1] : memref<4xi8> to memref<4xi8, strided<[1]>>
        %r = memref.load %s[%i] : memref<4xi8, strided<[1]>>"
    ))
}

fn reinterpretation_of_metadata() -> Pattern {
    Pattern::new("reinterpret-cast-of-metadata", |op: ReinterpretCast, rw| {
        let metadata = rw.defined_by::<ExtractStridedMetadata>(op.source(rw));
        let metadata = metadata.ok_or("its source is not the buffer of a memref")?;
        let (source, Window { offsets, sizes, strides }) = (metadata.source(rw), op.window(rw));
        let given = [offsets, sizes, strides].concat();
        let is_same = |(own, given): (Mixed, &Mixed)| {
            own == *given || own.extent().is_some_and(|it| given.constant(rw) == Some(it))
        };
        let own = metadata.numbers(rw);
        if own.len() == given.len() && own.into_iter().zip(&given).all(is_same) {
            return replace_with_cast(rw, op, source);
        }
        rw.set_operand(op, 0, source);
        Ok(())
    })
    .generates([Cast::NAME])
    .example(with_memref!(
        "%s = memref.subview %m[%j] [2] [1] : memref<4xi8> to memref<2xi8, strided<[1], offset: ?>>
        %base, %offset, %size, %stride = memref.extract_strided_metadata %s
          : memref<2xi8, strided<[1], offset: ?>> -> memref<i8>, index, index, index
        %two = arith.constant ${2|1} : index
        %v = memref.reinterpret_cast %base to offset: [${%offset|0}], sizes: [${2|%two}], strides: [1]
          : memref<i8> to memref<?xi8, strided<[1], offset: ?>>
        %r = memref.load %v[%i] : memref<?xi8, strided<[1], offset: ?>>"
    ))
}

fn reinterpretation_numbers() -> Pattern {
    Pattern::new("reinterpret-cast-constants", |op: ReinterpretCast, rw| {
        let window = with_static_window(rw, op.window(rw))?;
        let layout = Strided { strides: extents(&window.strides), offset: window.offsets[0].extent() };
        let ty = MemRefType::of_value(rw, op.result(rw));
        let ty = ty.reshaped(extents(&window.sizes), Some(layout.attr(rw))).intern(rw);
        let source = op.source(rw);
        let new = ReinterpretCast::build(rw, source, &window, ty).result(rw);
        replace_with_cast(rw, op, new)
    })
    .generates([ReinterpretCast::NAME, Cast::NAME])
    .example(with_memref!(
        "%k = arith.constant ${1|2} : index
        %v = memref.reinterpret_cast %m to ${offset: [%k], sizes: [%j]|offset: [%j], sizes: [%k]}, strides: [%k]
          : memref<4xi8> to memref<?xi8, strided<[?], offset: ?>>
        %r = memref.load %v[%i] : memref<?xi8, strided<[?], offset: ?>>"
    ))
}

fn view_sizes() -> Pattern {
    Pattern::new("view-static-sizes", |op: View, rw| {
        let sizes = with_static_sizes(rw, &op.mixed_sizes(rw))?;
        let ty = MemRefType::of_value(rw, op.result(rw)).reshaped(extents(&sizes), None).intern(rw);
        let new = rw.value(View::new(op.source(rw), op.byte_shift(rw), &values(&sizes)).result(ty));
        replace_with_cast(rw, op, new)
    })
    .generates([View::NAME, Cast::NAME])
    .example(with_memref!(
        "%k = arith.constant 2 : index
        %v = memref.view %m[%j][%k] : memref<4xi8> to memref<?xi8>
        %r = memref.load %v[%i] : memref<?xi8>"
    ))
}

fn view_of_cast() -> Pattern {
    Pattern::new("view-of-cast", |op: View, rw| {
        let source = more_static_source(rw, op.source(rw));
        let source = source.filter(|&it| MemRefType::of_value(rw, it).has_identity_layout(rw));
        rw.set_operand(op, 0, source.ok_or("its source is not a suitable cast")?);
        Ok(())
    })
    .example(with_memref!(
        "%v = memref.view %d[%j][] : memref<?xi8> to memref<2xi8>
        %r = memref.load %v[%i] : memref<2xi8>"
    ))
}
