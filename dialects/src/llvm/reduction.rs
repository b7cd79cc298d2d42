//! The intrinsics that reduce a vector, or load and store it under a mask.

use pebble_ir::definition::{Effects, I32Attr, TypeRule, UnitAttr, bool_like, same_as};
use pebble_ir::meaning::{Core, Scalar, Shape, Term};
use pebble_ir::{OpDef, OpKind, define_op};

use super::attributes::FastMath;
use super::flags::fast_math;
use super::type_rules::{PTR, VECTOR};
use super::types::{as_vector, is_float};
use super::{Export, Form};
use crate::vector::CombiningKind;

pub(super) const OPS: &[&OpDef] = &[
    ReduceAdd::DEFINITION,
    ReduceMul::DEFINITION,
    ReduceAnd::DEFINITION,
    ReduceOr::DEFINITION,
    ReduceXor::DEFINITION,
    ReduceSMax::DEFINITION,
    ReduceSMin::DEFINITION,
    ReduceUMax::DEFINITION,
    ReduceUMin::DEFINITION,
    ReduceFMax::DEFINITION,
    ReduceFMin::DEFINITION,
    ReduceFMaximum::DEFINITION,
    ReduceFMinimum::DEFINITION,
    ReduceFAdd::DEFINITION,
    ReduceFMul::DEFINITION,
    MaskedLoad::DEFINITION,
    MaskedStore::DEFINITION,
];

const INTEGERS: TypeRule = TypeRule::new("an LLVM vector of signless integers", |cx, ty| {
    as_vector(cx, ty).is_some_and(|(_, lane)| cx.int_width(lane).is_some())
});
const FLOATS: TypeRule = TypeRule::new("an LLVM vector of floats", |cx, ty| {
    as_vector(cx, ty).is_some_and(|(_, lane)| is_float(cx, lane))
});
const LANE: TypeRule =
    TypeRule::derived("the vector's element type", "input", |cx, ty| Some(cx.element_type(ty)));

/// Defines a table of reductions that share their operands, options and builder calls.
macro_rules! reductions {
    (
        $operands:tt, $options:tt, $calls:tt;
        $($op:ident = $name:literal, $kind:ident, $doc:literal;)*
    ) => {
        $(reductions!($op = $name, $kind, $doc, $operands, $options, $calls);)*
    };
    ($op:ident = $name:literal, $kind:ident, $doc:literal, $operands:tt, $options:tt, { $($calls:tt)* }) => {
        define_op! {
            #[doc = $doc]
            pub struct $op = $name {
                operands $operands
                results { result: one(LANE) }
                options $options
                .effects(Effects::None)
                .meaning(|m| reduce(m, CombiningKind::$kind))
                $($calls)*
            }
        }
    };
}

reductions! {
    { input: one(INTEGERS) }, {}, { .interfaces(&[&Export::new(Form::Intrinsic(&[0]))]) };
    ReduceAdd = "llvm.intr.vector.reduce.add", Add, "The wrapped sum of the lanes.";
    ReduceMul = "llvm.intr.vector.reduce.mul", Mul, "The wrapped product of the lanes.";
    ReduceAnd = "llvm.intr.vector.reduce.and", And, "The bits that are set in every lane.";
    ReduceOr = "llvm.intr.vector.reduce.or", Or, "The bits that are set in any lane.";
    ReduceXor = "llvm.intr.vector.reduce.xor", Xor, "The exclusive or of the lanes.";
    ReduceSMax = "llvm.intr.vector.reduce.smax", MaxSI, "The greatest lane, as signed.";
    ReduceSMin = "llvm.intr.vector.reduce.smin", MinSI, "The least lane, as signed.";
    ReduceUMax = "llvm.intr.vector.reduce.umax", MaxUI, "The greatest lane, as unsigned.";
    ReduceUMin = "llvm.intr.vector.reduce.umin", MinUI, "The least lane, as unsigned.";
}

reductions! {
    { input: one(FLOATS) }, { fastmath_flags("fastmathFlags"): FastMath }, {
        .modelled(&["fastmathFlags"])
        .format("`(` $input `)` attr-dict `:` functional-type(operands, results)")
        .interfaces(&[&Export::new(Form::Intrinsic(&[0]))])
    };
    ReduceFMax = "llvm.intr.vector.reduce.fmax", MaxNumF, "The greatest lane, by `llvm.intr.maxnum`.";
    ReduceFMin = "llvm.intr.vector.reduce.fmin", MinNumF, "The least lane, by `llvm.intr.minnum`.";
    ReduceFMaximum = "llvm.intr.vector.reduce.fmaximum", MaximumF, "The greatest lane, by `llvm.intr.maximum`.";
    ReduceFMinimum = "llvm.intr.vector.reduce.fminimum", MinimumF, "The least lane, by `llvm.intr.minimum`.";
}

reductions! {
    { start: one(LANE), input: one(FLOATS) }, { fastmath_flags("fastmathFlags"): FastMath }, {
        .modelled(&["fastmathFlags"])
        .interfaces(&[&Export::new(Form::Intrinsic(&[1]))])
    };
    ReduceFAdd = "llvm.intr.vector.reduce.fadd", Add, "Adds the lanes to `start`, in order unless it has `reassoc`.";
    ReduceFMul = "llvm.intr.vector.reduce.fmul", Mul, "Multiplies `start` by the lanes, in order unless it has `reassoc`.";
}

fn reduce(m: &Core<'_>, kind: CombiningKind) {
    let lanes: Vec<_> = m.operands().iter().flat_map(|it| it.scalars().to_vec()).collect();
    kind.reduce(m, fast_math(m), &lanes);
}

define_op! {
    /// Loads the lanes that are enabled in `mask`. The other lanes come from `pass_through`, or are
    /// poison without it. Their memory is not accessed.
    ///
    /// ```mlir
    /// %v = llvm.intr.masked.load %p, %mask {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>) -> vector<4xf32>
    /// ```
    pub struct MaskedLoad = "llvm.intr.masked.load" {
        operands {
            address: one(PTR),
            mask: one(bool_like("result")),
            pass_through: optional(same_as("result")),
        }
        results { result: one(VECTOR) }
        attributes { alignment("alignment"): I32Attr }
        options { nontemporal("nontemporal"): UnitAttr }
        .modelled(&["alignment"])
        .descriptive(&["nontemporal"])
        .effects(Effects::Reads)
        .format("operands attr-dict `:` functional-type(operands, results)")
        .meaning(masked_load)
    }
}

define_op! {
    /// Stores the lanes that are enabled in `mask`. The memory of the other lanes is not accessed.
    ///
    /// ```mlir
    /// llvm.intr.masked.store %v, %p, %mask {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into !llvm.ptr
    /// ```
    pub struct MaskedStore = "llvm.intr.masked.store" {
        operands { value: one(VECTOR), address: one(PTR), mask: one(bool_like("value")) }
        attributes { alignment("alignment"): I32Attr }
        .modelled(&["alignment"])
        .format("$value `,` $address `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($address)")
        .meaning(masked_store)
    }
}

fn masked_load(m: &Core<'_>) {
    let (op, lane) = (m.op_as::<MaskedLoad>(), Shape::from(m.result_sort()));
    let others = op.pass_through(m).map_or_else(|| m.poison(&m.result_shape()), |it| m.value(it));
    let mask = m.operand(1);
    let load = |(index, &other): (usize, &Scalar<'_>)| {
        let (read, done) = (m.label([]), m.label([lane.clone()]));
        m.branch(is_enabled(m, mask.at(index)), read.with(&[]), done.with(&[other.into()]));
        m.resume(read);
        m.jump(done.with(&[m.load(lane_address(m, 0, &lane, index, op.alignment(m)), &lane)]));
        m.resume(done).remove(0)
    };
    let lanes: Vec<_> = others.scalars().iter().enumerate().map(load).collect();
    m.set_results(lanes);
}

fn masked_store(m: &Core<'_>) {
    let (alignment, mask) = (m.op_as::<MaskedStore>().alignment(m), m.operand(2));
    for (index, &lane) in m.operand(0).scalars().iter().enumerate() {
        m.when(is_enabled(m, mask.at(index)), || {
            m.store(lane_address(m, 1, &lane.value.sort().into(), index, alignment), lane);
        });
    }
}

/// The Language Reference does not say what a poison mask does, so that case is marked inexact.
fn is_enabled<'m>(m: &Core<'m>, bit: Scalar<'m>) -> Term<'m> {
    m.inexact_if(bit.poison, "a lane of a mask is poison");
    bit.value
}

/// The address of a lane of the vector that the operand at `operand` points to.
fn lane_address<'m>(
    m: &Core<'m>,
    operand: usize,
    lane: &Shape,
    index: usize,
    alignment: i64,
) -> Term<'m> {
    let width = lane.element_sort().map_or(0, |sort| sort.width());
    m.require(width.is_multiple_of(8), "its lanes are not whole bytes");
    let start = super::memory::address(m, operand, lane, Some(alignment));
    start.offset_by(index as i64 * i64::from(width / 8))
}
