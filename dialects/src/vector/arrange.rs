//! Operations that build vectors from scalars, or from the lanes or bits of other vectors.

use pebble_ir::definition::{ANY_TYPE, Effects, I64ArrayAttr, TypeRule};
use pebble_ir::meaning::{Core, Shape};
use pebble_ir::text::{OpDraft, OpParser, OpPrinter, Parsed};
use pebble_ir::{Context, Diagnostic, Dimension, Module, Op, Type, TypeKind, define_op};

use super::fold;
use super::position::POISON_INDEX;
use super::types::{
    FIXED_VECTOR, VECTOR, dimensions, dimensions_of, is_vector, lane_of, lane_type, product, size,
    subscripts,
};

define_op! {
    /// Repeats a scalar or a vector along new leading dimensions, and along the source's dimensions
    /// of size 1.
    ///
    /// ```mlir
    /// %r = vector.broadcast %row : vector<4xf32> to vector<2x4xf32>
    /// ```
    pub struct Broadcast = "vector.broadcast" {
        operands { source: one(ANY_TYPE) }
        results { result: one(VECTOR) }
        .effects(Effects::None)
        .format("$source attr-dict `:` type($source) `to` type($result)")
        .verify(|m, op| {
            let [from, to] = [m.operand(op, 0), m.result(op, 0)].map(|it| m.type_of(it));
            check_broadcast(m, from, to).map_err(|why| m.op_error(op, why))
        })
        .fold(fold::broadcast)
        .meaning(broadcast)
    }
}

pub(super) fn check_broadcast(cx: &Context, from: Type, to: Type) -> Result<(), &'static str> {
    let (source, result) = (dimensions(cx, from), dimensions(cx, to));
    let mut pairs = source.iter().rev().zip(result.iter().rev());
    if lane_type(cx, from) != cx.element_type(to) {
        Err("expects its source and its result to have the same element type")
    } else if source.len() > result.len() {
        Err("has a source of a higher rank than its result")
    } else if !pairs.all(|(from, to)| from == to || *from == Dimension::Fixed(1)) {
        Err("expects each dimension of its source to be 1, or that of its result")
    } else {
        Ok(())
    }
}

fn broadcast(m: &Core<'_>) {
    let (op, source) = (m.op_as::<Broadcast>(), m.operand(0));
    let (from, to) = (dimensions_of(m, op.source(m)), dimensions_of(m, op.result(m)));
    m.set_results(subscripts(to).map(|position| {
        let own = position[to.len() - from.len()..].iter().zip(from);
        source.at(own.fold(0, |lane, (at, &it)| lane * size(it) + at % size(it)) as usize)
    }));
}

define_op! {
    /// Builds a vector whose lanes are the operands.
    ///
    /// ```mlir
    /// %r = vector.from_elements %a, %b : vector<2xf32>
    /// ```
    pub struct FromElements = "vector.from_elements" {
        operands { elements: many(lane_of("result")) }
        results { result: one(FIXED_VECTOR) }
        .effects(Effects::None)
        .format("$elements attr-dict `:` type($result)")
        .verify(|m, op| match product(dimensions_of(m, m.result(op, 0))) {
            Some(lanes) if lanes == m.operands(op).len() => Ok(()),
            _ => Err(m.op_error(op, "expects one operand for each lane of its result")),
        })
        .fold(fold::from_elements)
        .examples(fold::FROM_ELEMENTS_EXAMPLES)
        .meaning(|m| m.set_results(m.operands()))
    }
}

const INDICES: TypeRule = TypeRule::new("a vector of index of one dimension", |cx, ty| {
    dimensions(cx, ty).len() == 1 && cx.element_type(ty) == Type::INDEX
});

define_op! {
    /// Returns the vector `[0, 1, 2, ...]`.
    ///
    /// ```mlir
    /// %r = vector.step : vector<4xindex>
    /// ```
    pub struct Step = "vector.step" {
        results { result: one(INDICES) }
        .effects(Effects::None)
        .format("attr-dict `:` type($result)")
        .meaning(|m| {
            let (lanes, width) = (m.result_shape().scalar_count(), m.result_sort().width());
            m.set_results((0..lanes as i64).map(|lane| m.int(width, lane)));
        })
    }
}

define_op! {
    /// Concatenates `first` and `second` along their leading dimension, and selects the entries
    /// that `mask` lists. An index of -1 gives poison.
    ///
    /// ```mlir
    /// %r = vector.shuffle %a, %b [0, 4, -1] : vector<2xf32>, vector<3xf32>
    /// ```
    pub struct Shuffle = "vector.shuffle" {
        operands { first: one(FIXED_VECTOR), second: one(FIXED_VECTOR) }
        results { result: one(VECTOR) }
        attributes { mask("mask"): I64ArrayAttr }
        .modelled(&["mask"])
        .effects(Effects::None)
        .hooks(parse_shuffle, print_shuffle)
        .verify(verify_shuffle)
        .fold(fold::shuffle)
        .examples(fold::SHUFFLE_EXAMPLES)
        .meaning(shuffle)
    }
}

impl Shuffle {
    /// Returns the result type for a first operand of type `first` and a mask of `length` entries.
    pub fn result_type(cx: &Context, first: Type, length: usize) -> Type {
        let rest = dimensions(cx, first).iter().skip(1).copied();
        let shape = [Dimension::Fixed(length as u64)].into_iter().chain(rest).collect();
        cx.intern_type(TypeKind::Vector(shape, cx.element_type(first)))
    }

    /// Returns the size of each operand's leading dimension, or 1 for rank 0.
    pub fn lengths(self, module: &Module) -> [u64; 2] {
        let length = |operand| dimensions_of(module, operand).first().map_or(1, |&it| size(it));
        [self.first(module), self.second(module)].map(length)
    }

    /// Returns the operand, and the subscript in it, that a mask `entry` selects. Returns `None`
    /// for poison.
    pub fn source_of(self, module: &Module, entry: i64) -> Option<(usize, i64)> {
        let (entry, first) = (u64::try_from(entry).ok()?, self.lengths(module)[0]);
        Some(entry.checked_sub(first).map_or((0, entry as i64), |rest| (1, rest as i64)))
    }
}

fn parse_shuffle(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let operands = p.operands()?;
    let mask = p.list("[", "]", |p| p.integer())?;
    op.set(p.context(), "mask", p.context().dense_array_attr(Type::I64, &mask));
    p.attr_dict(op)?;
    p.expect(":")?;
    let types = p.types()?;
    if mask.is_empty() || types.len() != 2 || !is_vector(p.context(), types[0]) {
        return Err(
            p.error_at(p.op_position(), "expected two vectors and a mask that is not empty")
        );
    }
    p.resolve_all(&operands, &types)?.chunks(1).for_each(|operand| op.add_operands(operand));
    op.add_results(&[Shuffle::result_type(p.context(), types[0], mask.len())]);
    Ok(())
}

fn print_shuffle(p: &mut OpPrinter<'_>, module: &Module, op: Op) {
    p.text(" ");
    p.values(module.operands(op));
    p.text(" [");
    p.list(Shuffle(op).mask(module), |p, &entry| p.integer(entry));
    p.text("]");
    p.attr_dict(op, &["mask"]);
    p.text(" : ");
    p.value_types(module.operands(op));
}

fn verify_shuffle(module: &Module, op: Op) -> Result<(), Diagnostic> {
    let op = Shuffle(op);
    let [first, second, result] =
        [op.first(module), op.second(module), op.result(module)].map(|it| module.type_of(it));
    let (mask, [left, right]) = (op.mask(module), op.lengths(module));
    let is_outside = |&entry: &i64| {
        entry != POISON_INDEX && (entry < 0 || entry as u64 >= left.saturating_add(right))
    };
    let gives_result = |operand| Shuffle::result_type(module, operand, mask.len()) == result;
    let message = if dimensions(module, first).len() != dimensions(module, second).len() {
        "expects its operands to have the same rank".to_owned()
    } else if dimensions(module, result).first() != Some(&Dimension::Fixed(mask.len() as u64)) {
        "expects the leading dimension of its result to be the length of its mask".to_owned()
    } else if !gives_result(first) || !gives_result(second) {
        "expects its operands and its result to differ only in the leading dimension".to_owned()
    } else if let Some(index) = mask.iter().position(is_outside) {
        format!("has entry #{} of its mask out of range", index + 1)
    } else {
        return Ok(());
    };
    Err(module.op_error(op, message))
}

fn shuffle(m: &Core<'_>) {
    let (op, operands) = (m.op_as::<Shuffle>(), m.operands());
    let length = operands[0].scalars().len() / op.lengths(m)[0] as usize;
    let pick = |entry, lane| match op.source_of(m, entry) {
        Some((operand, at)) => operands[operand].at(at as usize * length + lane),
        None => operands[0].at(0).poison_if(true),
    };
    m.set_results(op.mask(m).iter().flat_map(|&entry| (0..length).map(move |it| pick(entry, it))));
}

define_op! {
    /// Reinterprets the bits of a vector as lanes of another type, with lane 0 in the lowest bits.
    /// Only the last dimension changes. A result lane is poison if any source lane that it overlaps
    /// is.
    ///
    /// ```mlir
    /// %r = vector.bitcast %v : vector<4xf32> to vector<2xi64>
    /// ```
    pub struct BitCast = "vector.bitcast" {
        operands { source: one(VECTOR) }
        results { result: one(VECTOR) }
        .effects(Effects::None)
        .format("$source attr-dict `:` type($source) `to` type($result)")
        .verify(verify_bitcast)
        .fold(fold::bitcast)
        .examples(fold::BITCAST_EXAMPLES)
        .meaning(bitcast)
    }
}

fn verify_bitcast(module: &Module, op: Op) -> Result<(), Diagnostic> {
    let [from, to] = [module.operand(op, 0), module.result(op, 0)].map(|value| {
        let mut sizes: Vec<u64> = dimensions_of(module, value).iter().map(|&it| size(it)).collect();
        // An `index` and a pointer count as 64 bits.
        let width = module.scalar_width(module.element_type(module.type_of(value))).unwrap_or(64);
        let rank = sizes.len();
        let row_bits = u128::from(sizes.pop().unwrap_or(1)) * u128::from(width);
        (rank, sizes, row_bits)
    });
    let message = if from.0 != to.0 {
        "expects its source and its result to have the same rank"
    } else if from.1 != to.1 {
        "can change only the last dimension"
    } else if from.2 != to.2 {
        "must keep the number of bits in the last dimension"
    } else {
        return Ok(());
    };
    Err(module.op_error(op, message))
}

/// Rows are contiguous, so the whole vector is cast as a single row.
fn bitcast(m: &Core<'_>) {
    let (op, source) = (m.op_as::<BitCast>(), m.operand(0));
    let row = |vector, lanes: u64| {
        let lane = m.shape(m.element_type(m.type_of(vector))).element_sort();
        lane.map(|sort| Shape::vector(sort, lanes as u32))
    };
    let from = row(op.source(m), source.shape().scalar_count());
    if let (Some(from), Some(to)) = (from, row(op.result(m), m.result_shape().scalar_count())) {
        let mut lanes = (0..).map(|lane| source.at(lane));
        m.set_result(m.zero(&from).map(|zero| lanes.next().unwrap_or(zero)).bitcast(&to));
    }
}
