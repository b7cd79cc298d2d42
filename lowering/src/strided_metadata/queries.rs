//! Resolves queries for the metadata or the aligned pointer of a memref, using the op that defines
//! it.

use pebble_conversion::{Mismatch, Pattern, Rewriter};
use pebble_dialects::memref::{
    Alloc, Alloca, AssumeAlignment, CollapseShape, ExpandShape, ExtractAlignedPointerAsIndex,
    ExtractStridedMetadata, GetGlobal, MemRefType, Mixed, ReinterpretCast, STRIDED, SubView,
    Window,
};
use pebble_ir::{Op, Value};

use super::views::{Derived, Metadata, row_major};
use super::{SOURCE, example};

pub(super) fn patterns() -> Vec<Pattern> {
    vec![metadata(), aligned_pointer()]
}

fn metadata() -> Pattern {
    let pattern = Pattern::new("metadata-from-source", |query: ExtractStridedMetadata, rw| {
        let maker = rw.defining_op(query.source(rw)).ok_or("its source is an argument")?;
        if let Some(assumption) = rw.cast::<AssumeAlignment>(maker) {
            rw.set_operand(query, 0, assumption.memref(rw));
            return Ok(());
        }
        let Metadata { buffer, offset, sizes, strides } = made_by(rw, maker, query)?;
        let numbers = [offset].into_iter().chain(sizes).chain(strides).map(|it| it.materialize(rw));
        let results: Vec<Value> = [buffer].into_iter().chain(numbers).collect();
        rw.replace_op(query, &results);
        Ok(())
    });
    let others = [
        ("%v = memref.assume_alignment %m, 1 :".to_owned(), SOURCE),
        (
            "%v = memref.reinterpret_cast %all to offset: [%i], sizes: [%x], strides: [3] : memref<2x6xi8> to"
                .to_owned(),
            "memref<?xi8, strided<[3], offset: ?>>",
        ),
        (
            "%v = memref.alloca() : memref<i8>
            %byte = arith.extui %a : i2 to i8
            memref.store %byte, %v[] :"
                .to_owned(),
            "memref<i8>",
        ),
        ("%v = memref.get_global @all :".to_owned(), "memref<2x6xi8>"),
        (
            "%v = memref.alloca(%i) : memref<2x?xi8>
            %byte = arith.extui %a : i2 to i8
            %zero = arith.constant 0 : index
            memref.store %byte, %v[%zero, %zero] :"
                .to_owned(),
            "memref<2x?xi8>",
        ),
    ];
    let views =
        [SubView::examples().pop(), ExpandShape::examples().pop(), CollapseShape::examples().pop()];
    let views = views.into_iter().flatten().map(|(body, ty, _)| (body, ty));
    views
        .chain(others)
        .fold(pattern, |pattern, (body, ty)| pattern.example(example(&body, ty, &digest(ty))))
}

/// Operations that make `%r` depend on all the metadata of `%v`.
fn digest(ty: &str) -> String {
    let count = 1 + 2 * ty.matches('x').count();
    let mix = |index: usize| {
        format!(
            "%n{index} = arith.index_cast %p#{index} : index to i8
            %t{index} = arith.muli %s{}, %three : i8
            %s{index} = arith.addi %t{index}, %n{index} : i8\n",
            index - 1
        )
    };
    format!(
        "%p:{} = memref.extract_strided_metadata %v : TYPE -> memref<i8>{}
        %q:2 = memref.extract_strided_metadata %p#0 : memref<i8> -> memref<i8>, index
        %three = arith.constant 3 : i8
        %s0 = arith.index_cast %q#1 : index to i8
        {}%first = memref.load %q#0[] : memref<i8>
        %r = arith.addi %first, %s{count} : i8",
        count + 1,
        ", index".repeat(count),
        (1..=count).map(mix).collect::<String>()
    )
}

/// Builds the metadata of the source of `query`, which `maker` defines.
fn made_by(
    rw: &mut Rewriter<'_>,
    maker: Op,
    query: ExtractStridedMetadata,
) -> Result<Metadata, Mismatch> {
    let (source, zero) = (query.source(rw), Mixed::Static(0));
    let ty = MemRefType::of_value(rw, source);
    if let Some(view) = rw.cast::<SubView>(maker) {
        Ok(view.metadata(rw))
    } else if let Some(view) = rw.cast::<ExpandShape>(maker) {
        Ok(view.metadata(rw))
    } else if let Some(view) = rw.cast::<CollapseShape>(maker) {
        Ok(view.metadata(rw))
    } else if let Some(view) = rw.cast::<ReinterpretCast>(maker) {
        let (earlier, Window { offsets, sizes, strides }) = (view.source(rw), view.window(rw));
        (STRIDED.accepts)(rw, rw.type_of(earlier))
            .then_some(())
            .ok_or("the buffer has no strides")?;
        Ok(Metadata { offset: offsets[0], sizes, strides, ..Metadata::extract(rw, earlier) })
    } else if rw.is::<ExtractStridedMetadata>(maker) {
        Ok(Metadata { buffer: source, offset: zero, sizes: Vec::new(), strides: Vec::new() })
    } else if ty.layout.is_none()
        && (rw.is::<Alloc>(maker) || rw.is::<Alloca>(maker) || rw.is::<GetGlobal>(maker))
    {
        let sizes = Mixed::fill(ty.sizes, rw.operands(maker));
        let strides = row_major(rw, &sizes, Mixed::Static(1));
        let point = Window { offsets: vec![zero], sizes: Vec::new(), strides: Vec::new() };
        let buffer = match rw.type_of(query.base_buffer(rw)) {
            ty if ty == rw.type_of(source) => source,
            ty => ReinterpretCast::build(rw, source, &point, ty).result(rw),
        };
        Ok(Metadata { buffer, offset: zero, sizes, strides })
    } else {
        Err("its metadata cannot be derived from the op that defines its source".into())
    }
}

fn aligned_pointer() -> Pattern {
    Pattern::new("aligned-pointer-from-source", |query: ExtractAlignedPointerAsIndex, rw| {
        let keeps_pointer = |&op: &Op| rw.is::<SubView>(op) || rw.is::<ReinterpretCast>(op);
        let view = rw
            .defining_op(query.source(rw))
            .filter(keeps_pointer)
            .ok_or("its source is not a subview or a reinterpret_cast")?;
        rw.set_operand(query, 0, rw.operand(view, 0));
        Ok(())
    })
    .example(example(
        "// index holds an address
        %v = memref.extract_aligned_pointer_as_index %m :",
        SOURCE,
        "-> index
        %w = memref.extract_aligned_pointer_as_index %all : memref<2x6xi8> -> index
        %d = arith.subi %v, %w : index
        %r = arith.index_cast %d : index to i8",
    ))
}
