//! The folds that MLIR 22 has for this dialect.

use pebble_ir::definition::{Folded, Folder};
use pebble_ir::{Attr, AttrKind, Context, Dimension, Int, OpKind, Type};
use smallvec::SmallVec;

use super::gep::{fits_inline, split};
use super::types::as_vector;
use super::{
    Alloca, ExtractValue, Filler, Gep, GepIndex, ICmp, ICmpPredicate, InsertValue, ShuffleVector,
    Zero, literal_int,
};

/// The operand at `index` of the operation being folded, if it is a scalar integer constant.
fn int_operand(f: &Folder<'_>, index: usize) -> Option<Int> {
    literal_int(f, f.constant(index)?, f.int_width(f.type_of(f.input(index)))?)
}

fn constants(f: &Folder<'_>, compute: fn(&Int, &Int) -> Option<Int>) -> Option<Folded> {
    let rhs = int_operand(f, 1)?;
    let value = compute(&int_operand(f, 0)?, &rhs)?;
    Some(f.wide_int_attr(f.result_type(), value).into())
}

pub(super) fn or(f: &mut Folder<'_>) -> Option<Folded> {
    constants(f, |lhs, rhs| Some(lhs.or(rhs)))
}

pub(super) fn shl(f: &mut Folder<'_>) -> Option<Folded> {
    constants(f, |lhs, rhs| {
        let amount = rhs.to_u64().filter(|&amount| amount < lhs.width().into())?;
        Some(lhs.shl(amount as u32))
    })
}

pub(super) fn icmp(f: &mut Folder<'_>) -> Option<Folded> {
    let op = ICmp::assume(f.op());
    let (lhs, rhs) = (f.input(0), f.input(1));
    let asks_equal = match op.predicate(f) {
        ICmpPredicate::Eq => true,
        ICmpPredicate::Ne => false,
        _ => return None,
    };
    let local_and_null =
        |a, b| f.defined_by::<Alloca>(a).is_some() && f.defined_by::<Zero>(b).is_some();
    if lhs == rhs || local_and_null(lhs, rhs) {
        Some(f.int_attr(f.result_type(), i64::from((lhs == rhs) == asks_equal)).into())
    } else if local_and_null(rhs, lhs) {
        f.set_operands(op, &[rhs, lhs]);
        Some(Folded::InPlace)
    } else {
        None
    }
}

pub(super) fn zext(f: &mut Folder<'_>) -> Option<Folded> {
    let value = int_operand(f, 0)?.resize_unsigned(f.int_width(f.result_type())?);
    Some(f.wide_int_attr(f.result_type(), value).into())
}

/// Folds a cast to the same type, and merges two consecutive casts of the same kind. The casts must
/// be lossless.
pub(super) fn cast_chain(f: &mut Folder<'_>) -> Option<Folded> {
    let (op, input) = (f.op(), f.input(0));
    if f.type_of(input) == f.result_type() {
        return Some(input.into());
    }
    let original =
        f.operand(f.defining_op(input).filter(|&it| f.definition(it) == f.definition(op))?, 0);
    if f.type_of(original) == f.result_type() {
        return Some(original.into());
    }
    // In unreachable code a cast can be its own operand.
    (original != input).then(|| {
        f.set_operand(op, 0, original);
        Folded::InPlace
    })
}

pub(super) fn gep(f: &mut Folder<'_>) -> Option<Folded> {
    let (gep, base) = (Gep::assume(f.op()), f.input(0));
    let constant = |value| {
        let index = literal_int(f, f.constant_value(value)?, f.int_width(f.type_of(value))?)?;
        index.to_i64().filter(|&index| fits_inline(index))
    };
    let inline = |index| match index {
        GepIndex::Value(value) => constant(value).map_or(index, |it| GepIndex::Constant(it as i32)),
        GepIndex::Constant(_) => index,
    };
    let indices: SmallVec<[GepIndex; 4]> = gep.indices(f).map(inline).collect();
    if *indices == [GepIndex::Constant(0)] && f.type_of(base) == f.result_type() {
        return Some(base.into());
    }
    let (raw, mut operands) = split(&indices);
    if operands.len() == gep.dynamic_indices(f).len() {
        return None;
    }
    let raw = f.dense_array_attr(Type::I32, &raw);
    operands.insert(0, base);
    f.set_attr(gep, "rawConstantIndices", Some(raw));
    f.set_operands(gep, &operands);
    Some(Folded::InPlace)
}

pub(super) fn shuffle(f: &mut Folder<'_>) -> Option<Folded> {
    let (first, ty) = (f.input(0), f.result_type());
    let is_single = f.type_of(first) == ty && as_vector(f, ty)?.0 == Dimension::Fixed(1);
    (is_single && ShuffleVector::assume(f.op()).mask(f) == [0]).then(|| first.into())
}

/// The most `llvm.insertvalue` operations that one fold looks through. The limit keeps folding
/// linear, and ends a cycle in unreachable code. `extract-skip-insertions` handles longer chains.
const MOST_INSERTIONS: usize = 1024;

pub(super) fn extract(f: &mut Folder<'_>) -> Option<Folded> {
    let (op, container) = (ExtractValue::assume(f.op()), f.input(0));
    if let Some(outer) = f.defined_by::<ExtractValue>(container).filter(|&outer| outer != op) {
        let position = f.dense_array_attr(Type::I64, &[outer.position(f), op.position(f)].concat());
        let container = outer.container(f);
        f.set_attr(op, "position", Some(position));
        f.set_operand(op, 0, container);
        return Some(Folded::InPlace);
    }
    let mut position = op.position(f);
    if let Some(constant) = f.constant(0) {
        let member = position.iter().try_fold(constant, |all, &index| member_of(f, all, index));
        return member.map(Folded::from);
    }
    // `skipped` is `container` without its latest insertions that do not affect this member.
    let (mut current, mut skipped) = (container, container);
    let mut steps = 0..MOST_INSERTIONS;
    for _ in &mut steps {
        let Some(insert) = f.defined_by::<InsertValue>(current) else { break };
        let inserted_at = insert.position(f);
        match position.strip_prefix(inserted_at) {
            Some([]) => return Some(insert.value(f).into()),
            Some(rest) => (current, position) = (insert.value(f), rest),
            None if inserted_at.starts_with(position) => break,
            None if current == skipped => [current, skipped] = [insert.container(f); 2],
            None => current = insert.container(f),
        }
    }
    // Folding part of a longer chain would make the driver fold again, until it had walked it all.
    (skipped != container && !steps.is_empty()).then(|| {
        f.set_operand(op, 0, skipped);
        Folded::InPlace
    })
}

fn member_of(cx: &Context, constant: Attr, index: i64) -> Option<Attr> {
    match cx.attr_kind(constant) {
        // A flat list may initialize nested arrays, and then its elements are not the members. This
        // is harmless: such an element's type differs from the result's, so no constant is built
        // from it.
        AttrKind::Dense(ty, elements) if cx.shape(*ty)?.len() == 1 => match **elements {
            [splat] => Some(splat),
            _ => elements.get(index as usize).copied(),
        },
        AttrKind::Array(elements) => elements.get(index as usize).copied(),
        _ => Filler::of(cx, constant).map(|_| constant),
    }
}
