//! Reading and replacing the part of a vector at a position.

use pebble_ir::definition::{ANY_TYPE, Effects, I64ArrayAttr, INDEX, same_as};
use pebble_ir::meaning::{Core, Scalar, Term};
use pebble_ir::{Build, Diagnostic, Dimension, Module, Op, OpState, Type, Value, define_op};

use super::fold;
use super::types::{VECTOR, dimensions, dimensions_of, is_vector, lane_type, size};
use crate::memref::{DYNAMIC, Mixed};

/// The index that gives poison, in a position or a mask.
pub(super) const POISON_INDEX: i64 = -1;

define_op! {
    /// Extracts a lane, or a vector of lower rank, at a position in the leading dimensions. The
    /// result is poison if a subscript is -1, out of bounds or poison.
    ///
    /// ```mlir
    /// %row = vector.extract %m[%i] : vector<4xf32> from vector<2x4xf32>
    /// ```
    pub struct Extract = "vector.extract" {
        operands { source: one(VECTOR), dynamic_position: many(INDEX) }
        results { result: one(ANY_TYPE) }
        attributes { static_position("static_position"): I64ArrayAttr }
        .modelled(&["static_position"])
        .effects(Effects::None)
        .format(
            "$source `` mixed($dynamic_position, $static_position) attr-dict \
             `:` type($result) `from` type($source)"
        )
        .verify(verify_extract)
        .fold(fold::extract)
        .examples(fold::EXTRACT_EXAMPLES)
        .meaning(extract)
    }
}

impl Extract {
    /// Describes an extraction at `position`, which must not have more subscripts than `source` has
    /// dimensions.
    pub fn at(module: &Module, source: Value, position: &[Mixed]) -> OpState {
        let (values, numbers) = Mixed::split(module, position);
        let ty = part_type(module, module.type_of(source), position.len());
        Extract::new(source, &values, numbers).result(ty)
    }

    /// The subscripts.
    pub fn position(self, module: &Module) -> Vec<Mixed> {
        Mixed::list(self.static_position(module), self.dynamic_position(module))
    }
}

/// Builds an extraction of one lane from a vector of rank 1, or of the only lane from a vector of
/// rank 0.
pub fn extract_lane<'a>(builder: &mut impl Build<'a>, source: Value, lane: i64) -> Value {
    let builder = builder.builder();
    let position = vec![Mixed::Static(lane); dimensions_of(builder, source).len()];
    builder.value(Extract::at(builder, source, &position))
}

define_op! {
    /// Returns `dest` with `value` inserted at a position in the leading dimensions. `value` is a
    /// lane or a vector of lower rank. The whole result is poison if a subscript is -1, out of
    /// bounds or poison.
    ///
    /// ```mlir
    /// %r = vector.insert %x, %m [1, %j] : f32 into vector<2x4xf32>
    /// ```
    pub struct Insert = "vector.insert" {
        operands { value: one(ANY_TYPE), dest: one(VECTOR), dynamic_position: many(INDEX) }
        results { result: one(same_as("dest")) }
        attributes { static_position("static_position"): I64ArrayAttr }
        .modelled(&["static_position"])
        .effects(Effects::None)
        .format(
            "$value `,` $dest mixed($dynamic_position, $static_position) attr-dict \
             `:` type($value) `into` type($dest)"
        )
        .verify(verify_insert)
        .fold(fold::insert)
        .examples(fold::INSERT_EXAMPLES)
        .meaning(insert)
    }
}

impl Insert {
    /// Describes the insertion at `position`.
    pub fn at(module: &Module, value: Value, dest: Value, position: &[Mixed]) -> OpState {
        let (values, numbers) = Mixed::split(module, position);
        Insert::new(value, dest, &values, numbers)
    }

    /// The subscripts.
    pub fn position(self, module: &Module) -> Vec<Mixed> {
        Mixed::list(self.static_position(module), self.dynamic_position(module))
    }

    /// Whether the inserted value has the shape of the part that it replaces. As in MLIR, the
    /// verifier requires only the rank to match.
    pub(super) fn fits(self, module: &Module) -> bool {
        let (dest, depth) = (module.type_of(self.dest(module)), self.static_position(module).len());
        module.type_of(self.value(module)) == part_type(module, dest, depth)
    }
}

/// Returns the type of the part that `depth` subscripts select from a vector.
pub(super) fn part_type(module: &Module, vector: Type, depth: usize) -> Type {
    match &dimensions(module, vector)[depth..] {
        [] => module.element_type(vector),
        rest => module
            .intern_type(pebble_ir::TypeKind::Vector(rest.into(), module.element_type(vector))),
    }
}

fn verify_extract(module: &Module, op: Op) -> Result<(), Diagnostic> {
    let op = Extract(op);
    let (source, result) = (module.type_of(op.source(module)), module.type_of(op.result(module)));
    let position = (op.static_position(module), op.dynamic_position(module));
    verify_position(module, op.op(), source, result, position)?;
    let expected = part_type(module, source, position.0.len());
    // The result may also be a vector of one lane in place of a scalar.
    let is_boxed =
        !is_vector(module, expected) && dimensions(module, result) == [Dimension::Fixed(1)];
    if result != expected && !is_boxed {
        return Err(module.op_error(op, format!("must give '{}'", module.show_type(expected))));
    }
    Ok(())
}

fn verify_insert(module: &Module, op: Op) -> Result<(), Diagnostic> {
    let op = Insert(op);
    let (value, dest) = (module.type_of(op.value(module)), module.type_of(op.dest(module)));
    let position = (op.static_position(module), op.dynamic_position(module));
    verify_position(module, op.op(), dest, value, position)?;
    if position.0.len() + dimensions(module, value).len() != dimensions(module, dest).len() {
        let message =
            "expects its subscripts and the dimensions of its value to add up to the vector's rank";
        return Err(module.op_error(op, message));
    }
    Ok(())
}

fn verify_position(
    module: &Module,
    op: Op,
    whole: Type,
    part: Type,
    (numbers, values): (&[i64], &[Value]),
) -> Result<(), Diagnostic> {
    let sizes = dimensions(module, whole);
    let is_outside = |(&number, &dimension): (&i64, &Dimension)| {
        !matches!(number, DYNAMIC | POISON_INDEX) && number as u64 >= size(dimension)
    };
    let message = if lane_type(module, part) != module.element_type(whole) {
        "expects the part to have the element type of the vector".to_owned()
    } else if is_vector(module, part) && dimensions(module, part).is_empty() {
        "expects a scalar, not a vector of no dimensions".to_owned()
    } else if numbers.iter().filter(|&&number| number == DYNAMIC).count() != values.len() {
        "expects one operand for each dynamic subscript".to_owned()
    } else if numbers.len() > sizes.len() {
        format!("has {} subscripts for a vector of rank {}", numbers.len(), sizes.len())
    } else if let Some(index) = numbers.iter().zip(sizes).position(is_outside) {
        format!("expects subscript #{} to be within its dimension, or -1 for poison", index + 1)
    } else {
        return Ok(());
    };
    Err(module.op_error(op, message))
}

/// Returns one condition for each part of `vector` that a position of this length can select:
/// whether `position` selects that part. All are poison if it selects none.
fn picks<'m>(m: &Core<'m>, vector: Value, position: &[Mixed]) -> Vec<Scalar<'m>> {
    let (mut picks, mut misses): (Vec<Term<'m>>, _) = (vec![m.bool(true)], m.bool(false));
    for (&subscript, &dimension) in position.iter().zip(dimensions_of(m, vector)) {
        let Scalar { value, poison } = match subscript {
            Mixed::Static(number) => m.int(64, number).into(),
            Mixed::Dynamic(value) => m.value(value).scalar(),
        };
        let (value, size) = (value.sext(64), size(dimension) as i64);
        misses = misses | poison | value.uge(size);
        let is_at: Vec<_> = (0..size).map(|index| value.eq(index)).collect();
        picks = picks.iter().flat_map(|&outer| is_at.iter().map(move |&it| outer & it)).collect();
    }
    picks.into_iter().map(|pick| pick.poison_if(misses)).collect()
}

fn extract(m: &Core<'_>) {
    let (op, source) = (m.op_as::<Extract>(), m.operand(0));
    let picks = picks(m, op.source(m), &op.position(m));
    let length = source.scalars().len() / picks.len();
    m.set_results((0..length).map(|lane| {
        let candidates = picks.iter().zip(source.scalars()[lane..].iter().step_by(length));
        candidates.fold(source.at(lane), |other, (pick, &own)| pick.select(own, other))
    }));
}

fn insert(m: &Core<'_>) {
    let (op, value, dest) = (m.op_as::<Insert>(), m.operand(0), m.operand(1));
    if !op.fits(m) {
        return m.require(false, "its value has another shape than the part that it replaces");
    }
    let picks = picks(m, op.dest(m), &op.position(m));
    let length = value.scalars().len();
    let lanes = dest.scalars().iter().enumerate();
    m.set_results(
        lanes.map(|(lane, &old)| picks[lane / length].select(value.at(lane % length), old)),
    );
}
