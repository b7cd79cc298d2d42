//! Lowers loads and stores, and computes element addresses.

use pebble_conversion::{Adaptor, MatchResult, Mismatch, Pattern, Rewriter, TypeConverter};
use pebble_dialects::llvm::{self, GepFlags, GepIndex, OverflowFlags};
use pebble_dialects::memref::{self, MemRefType};
use pebble_ir::{Attr, OpKind, OpState, Type, Value};

use super::build::{Indices, advance};
use super::descriptor::{Descriptor, Field};
use super::{examples, lower};

pub(super) fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    let addressing = [
        llvm::ExtractValue::NAME,
        llvm::Constant::NAME,
        llvm::Mul::NAME,
        llvm::Add::NAME,
        llvm::Gep::NAME,
    ];
    vec![
        lower(types, load)
            .generates(addressing)
            .generates([llvm::Load::NAME])
            .example(examples::LOAD)
            .example(examples::SCALAR),
        lower(types, store)
            .generates(addressing)
            .generates([llvm::Store::NAME])
            .example(examples::STORE)
            .example(examples::SCALAR),
        lower(types, assume_alignment)
            .generates(addressing)
            .generates([llvm::Assume::NAME])
            .example(examples::ASSUME_ALIGNMENT),
    ]
}

/// Builds the address of the element at `subscripts` in `descriptor`, the lowered form of a memref
/// of type `ty`. The subscripts must already be converted, and may be out of bounds. If
/// `subscripts` is empty, the result is the address of the first element.
pub fn element_address(
    rw: &mut Rewriter<'_>,
    ty: Type,
    descriptor: Value,
    subscripts: &[Value],
) -> Result<Value, Mismatch> {
    address(rw, ty, Descriptor(descriptor), subscripts, false)
}

fn address(
    rw: &mut Rewriter<'_>,
    ty: Type,
    descriptor: Descriptor,
    subscripts: &[Value],
    is_in_bounds: bool,
) -> Result<Value, Mismatch> {
    let memref = MemRefType::of(rw, ty).ok_or("it needs a ranked memref")?;
    let layout = memref.strided(rw).ok_or("the layout of its memref is not strided")?;
    let (element, indices) = (rw.convert_type(memref.element)?, Indices::of(rw)?);
    let number = |rw: &mut Rewriter<'_>, extent, field| match extent {
        Some(number) => indices.constant(rw, number),
        None => descriptor.get(rw, field),
    };
    // MLIR sets `nuw` even for a negative stride, which makes the address poison. We omit it there.
    let goes_back = layout.strides.iter().flatten().any(|&stride| stride < 0);
    let (arithmetic, flags) = match (is_in_bounds, goes_back) {
        (false, _) => (OverflowFlags::NONE, GepFlags::NONE),
        (true, true) => (OverflowFlags::NSW, GepFlags::INBOUNDS),
        (true, false) => {
            (OverflowFlags::NSW | OverflowFlags::NUW, GepFlags::INBOUNDS | GepFlags::NUW)
        }
    };
    let mut first = descriptor.get(rw, Field::Aligned);
    if layout.offset != Some(0) {
        let offset = number(rw, layout.offset, Field::Offset);
        first = advance(rw, element, first, offset);
    }
    let mut distance = None;
    for (dimension, (&subscript, &stride)) in subscripts.iter().zip(&layout.strides).enumerate() {
        let mut term = subscript;
        if stride != Some(1) {
            let stride = number(rw, stride, Field::Stride(dimension));
            term = rw.value(llvm::Mul::new(subscript, stride).with("overflowFlags", arithmetic));
        }
        let add = |sum| rw.value(llvm::Add::new(sum, term).with("overflowFlags", arithmetic));
        distance = Some(distance.map_or(term, add));
    }
    Ok(distance.map_or(first, |it| llvm::gep(rw, flags, element, first, &[GepIndex::Value(it)])))
}

fn load(op: memref::Load, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let ty = rw.type_of(op.memref(rw));
    let address = address(rw, ty, Descriptor(operands[0]), &operands.all()[1..], true)?;
    let state = llvm::Load::new(address).result(rw.converted_result_type(op)?);
    let state = with_hints(state, op.alignment(rw), op.nontemporal(rw));
    rw.replace_op_with(op, state);
    Ok(())
}

fn store(op: memref::Store, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let ty = rw.type_of(op.memref(rw));
    let address = address(rw, ty, Descriptor(operands[1]), &operands.all()[2..], true)?;
    let state =
        with_hints(llvm::Store::new(operands[0], address), op.alignment(rw), op.nontemporal(rw));
    rw.replace_op_with(op, state);
    Ok(())
}

#[inline]
fn with_hints(state: OpState, alignment: Option<i64>, nontemporal: Option<bool>) -> OpState {
    match (alignment, nontemporal) {
        (None, None) => state,
        _ => state.with("alignment", alignment).with("nontemporal", nontemporal == Some(true)),
    }
}

fn assume_alignment(
    op: memref::AssumeAlignment,
    operands: &Adaptor,
    rw: &mut Rewriter<'_>,
) -> MatchResult {
    let first = element_address(rw, rw.type_of(op.memref(rw)), operands[0], &[])?;
    let holds = rw.value(llvm::Constant::new(Attr::TRUE).result(Type::I1));
    let alignment = op.alignment(rw);
    let alignment = Indices::of(rw)?.constant(rw, alignment);
    let state = llvm::Assume::new(holds, &[first, alignment])
        .with("op_bundle_sizes", rw.dense_array_attr(Type::I32, &[2]))
        .with("op_bundle_tags", rw.array_attr(&[rw.string_attr(b"align")]));
    rw.create(state);
    rw.replace_op(op, &[operands[0]]);
    Ok(())
}
