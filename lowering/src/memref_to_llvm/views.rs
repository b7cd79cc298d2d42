//! Lowers the ops that create a new descriptor for the same memory.

use pebble_conversion::{Adaptor, MatchResult, Pattern, Rewriter, TypeConverter};
use pebble_dialects::llvm;
use pebble_dialects::memref::{self, MemRefType, Mixed, Strided};
use pebble_ir::{OpKind, Type};

use super::build::{Indices, advance, spill};
use super::descriptor::{Descriptor, Field, element_type, pack};
use super::unranked::{Unranked, pointers};
use super::{examples, lower};

pub(super) fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    let building = [
        llvm::Poison::NAME,
        llvm::ExtractValue::NAME,
        llvm::InsertValue::NAME,
        llvm::Constant::NAME,
    ];
    let patterns = [
        lower(types, cast)
            .generates([llvm::Alloca::NAME, llvm::Store::NAME, llvm::Load::NAME])
            .example(examples::CAST),
        lower(types, reinterpret_cast)
            .generates([llvm::Gep::NAME, llvm::Load::NAME])
            .example(examples::REINTERPRET_CAST),
        lower(types, transpose).example(examples::TRANSPOSE),
        lower(types, view).generates([llvm::Gep::NAME, llvm::Mul::NAME]).example(examples::VIEW),
    ];
    patterns.map(|pattern| pattern.generates(building)).into()
}

fn cast(op: memref::Cast, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let (ty, source) = (rw.converted_result_type(op)?, operands[0]);
    let result = match rw.shape(rw.type_of(op.source(rw))).map(<[_]>::len) {
        _ if rw.type_of(source) == ty => source,
        Some(rank) => {
            let indices = Indices::of(rw)?;
            let one = Indices(Type::I64).constant(rw, 1);
            let (ranked, rank) = (spill(rw, one, source), indices.constant(rw, rank as i64));
            pack(rw, ty, &[rank, ranked])
        }
        None => {
            let ranked = Unranked(source).ranked(rw);
            rw.value(llvm::Load::new(ranked).result(ty))
        }
    };
    rw.replace_op(op, &[result]);
    Ok(())
}

fn reinterpret_cast(
    op: memref::ReinterpretCast,
    operands: &Adaptor,
    rw: &mut Rewriter<'_>,
) -> MatchResult {
    let (ty, indices) = (rw.converted_result_type(op)?, Indices::of(rw)?);
    let numbers = [op.static_offsets(rw), op.static_sizes(rw), op.static_strides(rw)].concat();
    let numbers = Mixed::list(&numbers, &operands.all()[1..]);
    let (sizes, strides) = numbers[1..].split_at(numbers.len() / 2);
    let mut result = Descriptor::poison(rw, ty);
    let fields = [Field::Allocated, Field::Aligned];
    let pointers = pointers(rw, rw.type_of(op.source(rw)), operands[0], fields)?;
    let dimensions = sizes.iter().zip(strides).enumerate();
    let dimensions = dimensions
        .flat_map(|(at, (&size, &stride))| [(Field::Size(at), size), (Field::Stride(at), stride)]);
    let head =
        fields.into_iter().zip(pointers.map(Mixed::Dynamic)).chain([(Field::Offset, numbers[0])]);
    for (field, item) in head.chain(dimensions) {
        let value = indices.mixed(rw, item);
        result.set(rw, field, value);
    }
    rw.replace_op(op, &[result.0]);
    Ok(())
}

fn transpose(op: memref::Transpose, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let (order, source) = (op.order(rw), Descriptor(operands[0]));
    let mut result = source;
    if !order.is_sorted() {
        let ty = rw.converted_result_type(op)?;
        result = Descriptor::poison(rw, ty);
        let kept = [Field::Allocated, Field::Aligned, Field::Offset].map(|field| (field, field));
        let moved = order.into_iter().enumerate().flat_map(|(to, from)| {
            [Field::Size, Field::Stride].map(|field| (field(to), field(from)))
        });
        for (to, from) in kept.into_iter().chain(moved) {
            let value = source.get(rw, from);
            result.set(rw, to, value);
        }
    }
    rw.replace_op(op, &[result.0]);
    Ok(())
}

fn view(op: memref::View, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let (ty, indices) = (rw.converted_result_type(op)?, Indices::of(rw)?);
    let (byte, source) = (element_type(rw, rw.type_of(op.source(rw)))?, Descriptor(operands[0]));
    let mut result = Descriptor::poison(rw, ty);
    let allocated = source.get(rw, Field::Allocated);
    result.set(rw, Field::Allocated, allocated);
    // The byte shift need not be a multiple of the element size, so it is added to the aligned
    // pointer instead of being stored as the offset.
    let aligned = source.get(rw, Field::Aligned);
    let aligned = advance(rw, byte, aligned, operands[1]);
    result.set(rw, Field::Aligned, aligned);
    let zero = indices.constant(rw, 0);
    result.set(rw, Field::Offset, zero);
    let sizes = MemRefType::of_value(rw, op.result(rw)).sizes;
    let strides = Strided::row_major(&sizes).strides;
    let mut inner = None;
    for (dimension, size) in Mixed::fill(sizes, &operands.all()[2..]).into_iter().enumerate().rev()
    {
        let size = indices.mixed(rw, size);
        result.set(rw, Field::Size(dimension), size);
        let stride = match (strides[dimension], inner) {
            (None, Some((stride, size))) => rw.value(llvm::Mul::new(stride, size)),
            (stride, _) => indices.constant(rw, stride.unwrap_or(1)),
        };
        result.set(rw, Field::Stride(dimension), stride);
        inner = Some((stride, size));
    }
    rw.replace_op(op, &[result.0]);
    Ok(())
}
