//! Lowers the ops that read only the descriptor of a memref, not its elements.

use pebble_conversion::{Adaptor, MatchResult, Pattern, Rewriter, TypeConverter};
use pebble_dialects::llvm::{self, GepFlags, GepIndex};
use pebble_dialects::memref::{self, MemRefType, Mixed};
use pebble_ir::{Builder, OpKind, Value};

use super::build::{Indices, spill};
use super::descriptor::{Descriptor, Field, StaticLayout};
use super::unranked::{Unranked, pointers};
use super::{examples, lower};

pub(super) fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    let reading =
        [llvm::ExtractValue::NAME, llvm::Constant::NAME, llvm::Gep::NAME, llvm::Load::NAME];
    let patterns = [
        lower(types, dim)
            .generates([llvm::Alloca::NAME, llvm::Store::NAME, llvm::Add::NAME])
            .example(examples::DIM),
        lower(types, rank).example(examples::RANK),
        lower(types, aligned_pointer)
            .generates([llvm::PtrToInt::NAME])
            .example(examples::ALIGNED_POINTER),
        lower(types, strided_metadata)
            .generates([llvm::Poison::NAME, llvm::InsertValue::NAME])
            .example(examples::METADATA),
    ];
    patterns.map(|pattern| pattern.generates(reading)).into()
}

fn dim(op: memref::Dim, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let (indices, number) = (Indices::of(rw)?, Mixed::Dynamic(op.index(rw)).constant(rw));
    let size = match MemRefType::of(rw, rw.type_of(op.source(rw))) {
        None => Unranked(operands[0]).size(rw, operands[1]),
        Some(memref) if memref.rank() == 0 => return Err("its memref has no dimension".into()),
        Some(memref) => {
            match number.and_then(|it| usize::try_from(it).ok()).filter(|&it| it < memref.rank()) {
                None => size_at(rw, indices, operands[0], operands[1]),
                Some(dimension) => match memref.sizes[dimension] {
                    Some(size) => indices.constant(rw, size),
                    None => Descriptor(operands[0]).get(rw, Field::Size(dimension)),
                },
            }
        }
    };
    rw.replace_op(op, &[size]);
    Ok(())
}

/// Reads the size of a `dimension` that is not a constant. `extractvalue` needs a constant index,
/// so the sizes are first stored on the stack.
fn size_at(b: &mut Builder<'_>, indices: Indices, descriptor: Value, dimension: Value) -> Value {
    let (one, sizes) =
        (indices.constant(b, 1), llvm::extract_value(b, descriptor, &[Field::SIZES]));
    let (array, slot) = (b.type_of(sizes), spill(b, one, sizes));
    let address = llvm::gep(
        b,
        GepFlags::NONE,
        array,
        slot,
        &[GepIndex::Constant(0), GepIndex::Value(dimension)],
    );
    b.value(llvm::Load::new(address).result(indices.0))
}

fn rank(op: memref::Rank, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let rank = match rw.shape(rw.type_of(op.memref(rw))).map(<[_]>::len) {
        Some(rank) => Indices::of(rw)?.constant(rw, rank as i64),
        None => Unranked(operands[0]).rank(rw),
    };
    rw.replace_op(op, &[rank]);
    Ok(())
}

fn aligned_pointer(
    op: memref::ExtractAlignedPointerAsIndex,
    operands: &Adaptor,
    rw: &mut Rewriter<'_>,
) -> MatchResult {
    let [aligned] = pointers(rw, rw.type_of(op.source(rw)), operands[0], [Field::Aligned])?;
    let state = llvm::PtrToInt::new(aligned).result(Indices::of(rw)?.0);
    rw.replace_op_with(op, state);
    Ok(())
}

fn strided_metadata(
    op: memref::ExtractStridedMetadata,
    operands: &Adaptor,
    rw: &mut Rewriter<'_>,
) -> MatchResult {
    let (source, base) = (MemRefType::of_value(rw, op.source(rw)), rw.type_of(op.base_buffer(rw)));
    let layout = StaticLayout::of(rw, base).ok_or("the type of its base buffer is dynamic")?;
    let (base, descriptor) = (rw.convert_type(base)?, Descriptor(operands[0]));
    let pointers = [Field::Allocated, Field::Aligned].map(|field| descriptor.get(rw, field));
    let mut results = vec![layout.describe(rw, base, pointers).0];
    let arrays =
        [Field::Size, Field::Stride].into_iter().flat_map(|field| (0..source.rank()).map(field));
    results
        .extend([Field::Offset].into_iter().chain(arrays).map(|field| descriptor.get(rw, field)));
    rw.replace_op(op, &results);
    Ok(())
}
