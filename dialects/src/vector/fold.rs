//! The folds of `vector`, which are MLIR's.

use pebble_ir::definition::{Folded, Folder};
use pebble_ir::{Attr, AttrKind, Dimension, Int, Module, OpKind, Type, Value};

use super::position::{POISON_INDEX, part_type};
use super::types::{dimensions, dimensions_of, is_vector, lane_count, product, size};
use super::{BitCast, Broadcast, Extract, FromElements, Insert, Shuffle};
use crate::memref::Mixed;
use crate::ub;

/// The most insertions that the fold of an extraction looks through, so that folding takes linear
/// time.
const LONGEST_CHAIN: usize = 1024;
/// An insertion into a constant with more lanes than this folds only if the constant has no other
/// use.
const MOST_COPIED_LANES: usize = 256;

pub(super) const EXTRACT_EXAMPLES: &[&str] = &[
    "func.func @f(%i: index) -> (i2, vector<2xi2>) {
       %at = arith.constant ${-1|1|2} : index
       %m = ${arith.constant dense<[[0, 1], [2, 3]]>|arith.constant dense<1>|ub.poison} : vector<2x2xi2>
       %lane = vector.extract %m[1, ${%at|%i}] : i2 from vector<2x2xi2>
       %row = vector.extract %m[1] : vector<2xi2> from vector<2x2xi2>
       return %lane, %row : i2, vector<2xi2>
     }",
    "func.func @f(%v: vector<2x2xi1>) -> i1 {
       %at = arith.constant ${0|1} : index
       %lane = vector.extract %v[%at, 1] : i1 from vector<2x2xi1>
       return %lane : i1
     }",
    "func.func @f(%a: i1, %v: vector<2xi1>, %w: vector<2xi1>) -> (i1, i1, vector<2xi1>) {
       %m = vector.broadcast %w : vector<2xi1> to vector<2x2xi1>
       %n = vector.insert %v, %m[${0|1}] : vector<2xi1> into vector<2x2xi1>
       %o = vector.insert %a, %n[1, ${0|1}] : i1 into vector<2x2xi1>
       %lane = vector.extract %o[1, 0] : i1 from vector<2x2xi1>
       %row = vector.extract %o[1] : vector<2xi1> from vector<2x2xi1>
       %again = vector.extract %row[0] : i1 from vector<2xi1>
       %all = vector.extract %row[] : vector<2xi1> from vector<2xi1>
       return %lane, %again, %all : i1, i1, vector<2xi1>
     }",
    "func.func @f(%a: i1, %b: i1, %v: vector<2xi1>, %w: vector<1xi1>) -> (i1, i1, i1, i1, i1) {
       %splat = vector.broadcast %a : i1 to vector<2xi1>
       %wide = vector.broadcast %w : vector<1xi1> to vector<2xi1>
       %tall = vector.broadcast %v : vector<2xi1> to vector<2x2xi1>
       %pair = vector.from_elements %a, %b : vector<2xi1>
       %mixed = vector.shuffle %v, %pair [1, 2, -1] : vector<2xi1>, vector<2xi1>
       %0 = vector.extract %splat[1] : i1 from vector<2xi1>
       %1 = vector.extract %wide[1] : i1 from vector<2xi1>
       %2 = vector.extract %tall[0, 1] : i1 from vector<2x2xi1>
       %3 = vector.extract %pair[1] : i1 from vector<2xi1>
       %4 = vector.extract %mixed[${0|1|2}] : i1 from vector<3xi1>
       return %0, %1, %2, %3, %4 : i1, i1, i1, i1, i1
     }",
];

pub(super) fn extract(f: &mut Folder<'_>) -> Option<Folded> {
    let op = Extract::assume(f.op());
    let (source, ty, old) = (op.source(f), f.result_type(), op.position(f));
    if ty != part_type(f, f.type_of(source), old.len()) {
        return None;
    }
    if old.is_empty() && ty == f.type_of(source) {
        return Some(source.into());
    }
    let position = with_constants(f, source, &old);
    if is_poison(f, source) || position.contains(&Mixed::Static(POISON_INDEX)) {
        return Some(ub::poison_attr(f).into());
    }
    if let Some(part) = constant_part(f, source, &position, ty) {
        return Some(part.into());
    }
    let (source, position) = match earlier_source(f, source, &position, ty) {
        Some((source, _)) if f.type_of(source) == ty => return Some(source.into()),
        Some(earlier) => earlier,
        None if position == old => return None,
        None => (source, position),
    };
    let (values, numbers) = Mixed::split(f, &position);
    f.edit(op).source(source).dynamic_position(&values);
    f.set_attr(op, "static_position", Some(numbers));
    Some(Folded::InPlace)
}

/// Returns the part of the constant `source` at `position`. The part has the type `ty`.
fn constant_part(module: &Module, source: Value, position: &[Mixed], ty: Type) -> Option<Attr> {
    let lanes = match stored_lanes(module, source)? {
        splat @ [_] => splat,
        all => all.get(lane_range(dimensions_of(module, source), position)?)?,
    };
    Some(if is_vector(module, ty) { module.dense_attr(ty, lanes) } else { lanes[0] })
}

/// Looks through the operation that defines `source`. Returns an earlier value and a position in it
/// that hold the same part as `source` does at `position`.
fn earlier_source(
    module: &Module,
    source: Value,
    position: &[Mixed],
    ty: Type,
) -> Option<(Value, Vec<Mixed>)> {
    let origin = module.defining_op(source)?;
    if let Some(broadcast) = module.cast::<Broadcast>(origin) {
        return before_broadcast(module, broadcast.source(module), position, ty);
    }
    let lanes = numbers(position)?;
    if let Some(outer) = module.cast::<Extract>(origin) {
        let (whole, start) = (outer.source(module), outer.position(module));
        let fits = part_type(module, module.type_of(whole), start.len()) == module.type_of(source);
        return numbers(&start).filter(|_| fits).map(|_| (whole, [&start, position].concat()));
    }
    if let (Some(shuffle), &[lane]) = (module.cast::<Shuffle>(origin), &lanes[..]) {
        let entry = shuffle.mask(module)[lane as usize];
        let (operand, at) = shuffle.source_of(module, entry).unwrap_or((0, POISON_INDEX));
        let operand = module.operand(shuffle, operand);
        return (dimensions_of(module, operand).len() == 1)
            .then(|| (operand, vec![Mixed::Static(at)]));
    }
    if module.is::<FromElements>(origin) && !is_vector(module, ty) {
        let lane = lane_range(dimensions_of(module, source), position)?.start;
        return Some((module.operand(origin, lane), Vec::new()));
    }
    before_insertions(module, source, position)
}

fn before_broadcast(
    module: &Module,
    input: Value,
    position: &[Mixed],
    ty: Type,
) -> Option<(Value, Vec<Mixed>)> {
    let sizes = dimensions_of(module, input);
    let leading = sizes.strip_suffix(dimensions(module, ty))?;
    let own = position[position.len() - leading.len()..].iter().zip(leading);
    let subscript = |(&at, &it)| if it == Dimension::Fixed(1) { Mixed::Static(0) } else { at };
    let is_scalar = !is_vector(module, module.type_of(input));
    (!is_scalar || module.type_of(input) == ty).then(|| (input, own.map(subscript).collect()))
}

/// Follows a chain of insertions backward. Skips those at other positions, and stops at the
/// inserted value of one that covers all of `position`.
fn before_insertions(
    module: &Module,
    source: Value,
    position: &[Mixed],
) -> Option<(Value, Vec<Mixed>)> {
    let mut vector = source;
    for _ in 0..LONGEST_CHAIN {
        let Some(insert) = module.defined_by::<Insert>(vector) else {
            return (vector != source).then(|| (vector, position.to_vec()));
        };
        // Both a dynamic subscript and the poison index are stored as negative numbers.
        let inserted = insert.static_position(module);
        (inserted.iter().all(|&it| it >= 0) && insert.fits(module)).then_some(())?;
        if inserted.iter().zip(position).all(|(&a, &b)| Mixed::Static(a) == b) {
            return Some((insert.value(module), position.get(inserted.len()..)?.to_vec()));
        }
        vector = insert.dest(module);
    }
    None
}

pub(super) const INSERT_EXAMPLES: &[&str] = &[
    "func.func @f() -> (vector<2x2xi2>, vector<2x2xi2>) {
       %at = arith.constant ${-1|1|2} : index
       %m = arith.constant ${dense<[[0, 1], [2, 3]]>|dense<1>} : vector<2x2xi2>
       %two = arith.constant 2 : i2
       %row = arith.constant ${dense<[3, 0]>|dense<0>} : vector<2xi2>
       %0 = vector.insert %two, %m[0, %at] : i2 into vector<2x2xi2>
       %1 = vector.insert %row, %m[1] : vector<2xi2> into vector<2x2xi2>
       return %0, %1 : vector<2x2xi2>, vector<2x2xi2>
     }",
    "func.func @f(%a: i1, %b: i1, %v: vector<2xi1>, %i: index) -> vector<2xi1> {
       %one = arith.constant 1 : index
       %0 = vector.insert %a, %v[%i] : i1 into vector<2xi1>
       %1 = vector.insert %b, %0[${%i|%one}] : i1 into vector<2xi1>
       %2 = vector.insert %1, %v[] : vector<2xi1> into vector<2xi1>
       return %2 : vector<2xi1>
     }",
];

pub(super) fn insert(f: &mut Folder<'_>) -> Option<Folded> {
    let op = Insert::assume(f.op());
    let (value, dest, old) = (op.value(f), op.dest(f), op.position(f));
    if !op.fits(f) {
        return None;
    }
    if f.type_of(value) == f.type_of(dest) {
        return Some(value.into());
    }
    let overwritten = f.defined_by::<Insert>(dest).filter(|it| it.position(f) == old);
    // In unreachable code, an insertion may be its own destination.
    if let Some(before) = overwritten.map(|it| it.dest(f)).filter(|&before| before != dest) {
        f.edit(op).dest(before);
        return Some(Folded::InPlace);
    }
    let position = with_constants(f, dest, &old);
    if position.contains(&Mixed::Static(POISON_INDEX)) {
        return Some(ub::poison_attr(f).into());
    }
    if let Some(constant) = constant_with_part(f, dest, &position, value) {
        return Some(constant.into());
    }
    let (values, numbers) = (position != old).then(|| Mixed::split(f, &position))?;
    f.edit(op).dynamic_position(&values);
    f.set_attr(op, "static_position", Some(numbers));
    Some(Folded::InPlace)
}

fn constant_with_part(
    module: &Module,
    dest: Value,
    position: &[Mixed],
    value: Value,
) -> Option<Attr> {
    let (ty, old) = (module.type_of(dest), stored_lanes(module, dest)?);
    let count =
        lane_count(module, ty).filter(|&it| it <= MOST_COPIED_LANES || module.has_one_use(dest))?;
    let scalar = scalar_constant(module, value);
    let part = stored_lanes(module, value).or(scalar.as_ref().map(std::slice::from_ref))?;
    let range = lane_range(dimensions(module, ty), position)?;
    let mut lanes: Vec<Attr> = old.iter().copied().cycle().take(count).collect();
    lanes[range].iter_mut().zip(part.iter().cycle()).for_each(|(lane, &new)| *lane = new);
    Some(module.dense_attr(ty, &lanes))
}

pub(super) fn broadcast(f: &mut Folder<'_>) -> Option<Folded> {
    let (source, ty) = (f.input(0), f.result_type());
    if f.type_of(source) == ty {
        return Some(source.into());
    }
    if is_poison(f, source) {
        return Some(ub::poison_attr(f).into());
    }
    Some(f.dense_attr(ty, &[splat_lane(f, source).or_else(|| scalar_constant(f, source))?]).into())
}

pub(super) const FROM_ELEMENTS_EXAMPLES: &[&str] = &["func.func @f() -> vector<2xi2> {
  %a = arith.constant $a : i2
  %b = ${arith.constant 1|ub.poison} : i2
  %r = vector.from_elements %a, %b : vector<2xi2>
  return %r : vector<2xi2>
}"];

pub(super) fn from_elements(f: &mut Folder<'_>) -> Option<Folded> {
    let lanes = f.operands(f.op()).iter().map(|&element| scalar_constant(f, element));
    Some(f.dense_attr(f.result_type(), &lanes.collect::<Option<Vec<_>>>()?).into())
}

pub(super) const SHUFFLE_EXAMPLES: &[&str] = &["func.func @f(%v: vector<2xi3>) -> vector<2xi3> {
  %a = ${arith.constant dense<[1, 2]>|ub.poison} : vector<2xi3>
  %b = ${arith.constant dense<[3, 4, 5]>|arith.constant dense<6>|ub.poison} : vector<3xi3>
  %c = vector.shuffle %a, %b [4, 1, -1, 2] : vector<2xi3>, vector<3xi3>
  %r = vector.shuffle %c, %v [${4, 5|1, 0}] : vector<4xi3>, vector<2xi3>
  %s = vector.shuffle %r, %c [0, 1] : vector<2xi3>, vector<4xi3>
  return %s : vector<2xi3>
}"];

pub(super) fn shuffle(f: &mut Folder<'_>) -> Option<Folded> {
    let (op, ty) = (Shuffle::assume(f.op()), f.result_type());
    let (operands, mask) = ([op.first(f), op.second(f)], op.mask(f));
    for (operand, start) in operands.into_iter().zip([0, op.lengths(f)[0]]) {
        if f.type_of(operand) == ty
            && mask.iter().zip(start..).all(|(&it, at)| u64::try_from(it) == Ok(at))
        {
            return Some(operand.into());
        }
    }
    if operands.iter().all(|&operand| is_poison(f, operand)) {
        return Some(ub::poison_attr(f).into());
    }
    let stored = operands.map(|operand| stored_lanes(f, operand));
    let is_known = |index: usize| stored[index].is_some() || is_poison(f, operands[index]);
    if !is_known(0) || !is_known(1) || dimensions_of(f, operands[0]).len() != 1 {
        return None;
    }
    // A dense constant cannot have poison lanes, so any other lane's value is used for them.
    let any = stored[0].or(stored[1])?[0];
    let pick = |entry| {
        let (operand, at) = op.source_of(f, entry)?;
        stored[operand].map(|lanes| lanes[at as usize % lanes.len()])
    };
    let lanes: Vec<Attr> = mask.iter().map(|&entry| pick(entry).unwrap_or(any)).collect();
    Some(f.dense_attr(ty, &lanes).into())
}

pub(super) const BITCAST_EXAMPLES: &[&str] = &[
    "func.func @f(%v: vector<2xi2>) -> (vector<2xi2>, vector<4xi1>) {
       %wide = vector.bitcast %v : vector<2xi2> to vector<1xi4>
       %back = vector.bitcast %wide : vector<1xi4> to vector<2xi2>
       %bits = vector.bitcast %wide : vector<1xi4> to vector<4xi1>
       return %back, %bits : vector<2xi2>, vector<4xi1>
     }",
    "func.func @f() -> (vector<1xf32>, vector<1xi6>) {
       %halves = arith.constant dense<1.5> : vector<2xf16>
       %thirds = arith.constant dense<2> : vector<3xi2>
       %0 = vector.bitcast %halves : vector<2xf16> to vector<1xf32>
       %1 = vector.bitcast %thirds : vector<3xi2> to vector<1xi6>
       return %0, %1 : vector<1xf32>, vector<1xi6>
     }",
];

pub(super) fn bitcast(f: &mut Folder<'_>) -> Option<Folded> {
    let (op, source, ty) = (BitCast::assume(f.op()), f.input(0), f.result_type());
    if f.type_of(source) == ty {
        return Some(source.into());
    }
    if let Some(first) = f.defined_by::<BitCast>(source).map(|it| it.source(f)) {
        if f.type_of(first) == ty {
            return Some(first.into());
        }
        f.edit(op).source(first);
        return Some(Folded::InPlace);
    }
    let (lane, wide) = (splat_lane(f, source)?, f.element_type(ty));
    match *f.attr_kind(lane) {
        AttrKind::Float(Type::F16, bits) if wide == Type::F32 => {
            Some(f.float_attr(ty, bits << 16 | bits).into())
        }
        AttrKind::Integer(narrow, ref value) if narrow != Type::INDEX => {
            let (step, width) = (value.width(), f.int_width(wide).filter(|&it| it <= 1 << 10)?);
            (step > 0 && step < width && width % step == 0).then_some(())?;
            let value = value.resize_unsigned(width);
            let copies =
                (0..width / step).fold(Int::zero(width), |high, _| high.shl(step).or(&value));
            Some(f.wide_int_attr(ty, copies).into())
        }
        _ => None,
    }
}

/// Returns `position` with each constant subscript made static, if it is -1 or within the bounds of
/// `vector`.
fn with_constants(f: &Folder<'_>, vector: Value, position: &[Mixed]) -> Vec<Mixed> {
    let subscripts = position.iter().zip(dimensions_of(f, vector));
    let constant = |(&subscript, &dimension): (&Mixed, &Dimension)| {
        let stored = subscript.value().and_then(|value| crate::arith::int_value(f, value));
        let number = stored.and_then(|it| it.resize_signed(f.index_width()).to_i64());
        let is_valid = |&number: &i64| number == POISON_INDEX || (number as u64) < size(dimension);
        number.filter(is_valid).map_or(subscript, Mixed::Static)
    };
    subscripts.map(constant).collect()
}

/// Returns the subscripts, if all are static and none is -1.
fn numbers(position: &[Mixed]) -> Option<Vec<u64>> {
    position.iter().map(|subscript| subscript.extent()?.try_into().ok()).collect()
}

/// Returns the range of lanes at `position` in a vector with the dimensions `sizes`.
pub(super) fn lane_range(
    sizes: &[Dimension],
    position: &[Mixed],
) -> Option<std::ops::Range<usize>> {
    let (subscripts, length) =
        (numbers(position)?, product(sizes).and(product(&sizes[position.len()..]))?);
    let part =
        subscripts.iter().zip(sizes).fold(0, |part, (at, &it)| part * size(it) + at) as usize;
    Some(part * length..(part + 1) * length)
}

fn is_poison(module: &Module, value: Value) -> bool {
    module.constant_value(value).is_some_and(|constant| ub::is_poison(module, constant))
}

/// Returns the stored lanes of a constant vector: all of them, or a single one for a splat.
fn stored_lanes(module: &Module, value: Value) -> Option<&[Attr]> {
    match module.attr_kind(module.constant_value(value)?) {
        AttrKind::Dense(ty, lanes) if *ty == module.type_of(value) => Some(lanes),
        _ => None,
    }
}

fn splat_lane(module: &Module, value: Value) -> Option<Attr> {
    stored_lanes(module, value).filter(|lanes| lanes.len() == 1).map(|lanes| lanes[0])
}

/// Returns the attribute of the scalar constant `value`, if the two have the same type. They may
/// differ for an `llvm.mlir.constant`.
fn scalar_constant(module: &Module, value: Value) -> Option<Attr> {
    let constant = module.constant_value(value)?;
    match *module.attr_kind(constant) {
        AttrKind::Integer(ty, _) | AttrKind::Float(ty, _) if ty == module.type_of(value) => {
            Some(constant)
        }
        _ => None,
    }
}
