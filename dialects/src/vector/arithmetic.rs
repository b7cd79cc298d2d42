//! Fused multiply-add, and the reduction of a vector to one lane.

use pebble_ir::definition::{Defaulted, Effects, EnumStorage, TypeRule, same_as};
use pebble_ir::meaning::{Core, Scalar, Sort, Term};
use pebble_ir::{Diagnostic, Module, Op, OpKind, Type, TypeKind, define_enum, define_op};

use super::types::{VECTOR, dimensions_of, is_vector, lane_of};
use crate::arith::{self, FastMathFlags};
use crate::llvm;

const FLOATS: TypeRule = TypeRule::new("a vector of floats", |cx, ty| {
    is_vector(cx, ty) && cx.float_format(cx.element_type(ty)).is_some()
});

define_op! {
    /// Computes `lhs * rhs + acc` in each lane. It is lowered to `llvm.intr.fmuladd`, so the
    /// product may or may not be rounded. The interpreter does not round it.
    ///
    /// ```mlir
    /// %r = vector.fma %a, %b, %c : vector<8xf32>
    /// ```
    pub struct Fma = "vector.fma" {
        operands { lhs: one(FLOATS), rhs: one(same_as("lhs")), acc: one(same_as("lhs")) }
        results { result: one(same_as("lhs")) }
        .effects(Effects::None)
        .format("$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)")
        .meaning(|m| llvm::FMulAdd::DEFINITION.meaning.into_iter().for_each(|meaning| meaning(m)))
    }
}

define_enum! {
    /// How a reduction combines two lanes. Each kind behaves like the corresponding `arith`
    /// operation.
    pub enum CombiningKind: EnumStorage::Attribute("vector.kind") => {
        Add = 0 "add", Mul = 1 "mul", MinUI = 2 "minui", MinSI = 3 "minsi", MinNumF = 4 "minnumf",
        MaxUI = 5 "maxui", MaxSI = 6 "maxsi", MaxNumF = 7 "maxnumf", And = 8 "and", Or = 9 "or",
        Xor = 10 "xor", MinimumF = 11 "minimumf", MaximumF = 12 "maximumf",
    }
}

impl CombiningKind {
    /// Whether the kind applies to floats (if `is_float`) or to integers (otherwise).
    fn takes(self, is_float: bool) -> bool {
        use CombiningKind::*;
        matches!(self, Add | Mul)
            || is_float == matches!(self, MinNumF | MaxNumF | MinimumF | MaximumF)
    }

    pub(crate) fn combine<'m>(self, a: Term<'m>, b: Term<'m>) -> Term<'m> {
        match self {
            Self::Add => a + b,
            Self::Mul => a * b,
            Self::MinUI => a.ult(b).select(a, b),
            Self::MinSI => a.slt(b).select(a, b),
            Self::MaxUI => a.ugt(b).select(a, b),
            Self::MaxSI => a.sgt(b).select(a, b),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::MinNumF => a.min_num(b),
            Self::MaxNumF => a.max_num(b),
            Self::MinimumF => a.minimum(b),
            Self::MaximumF => a.maximum(b),
        }
    }

    /// Sets the result to `lanes` combined from left to right, applying `flags` at each step.
    pub(crate) fn reduce<'m>(
        self,
        m: &Core<'m>,
        flags: pebble_ir::meaning::FastMath,
        lanes: &[Scalar<'m>],
    ) {
        m.set_results(self.combine_all(flags, lanes));
    }

    fn combine_all<'m>(
        self,
        flags: pebble_ir::meaning::FastMath,
        lanes: &[Scalar<'m>],
    ) -> Option<Scalar<'m>> {
        let operands = lanes.iter().map(|lane| lane.fast_math(flags));
        operands.reduce(|a, b| {
            self.combine(a.value, b.value).poison_if(a.poison | b.poison).fast_math(flags)
        })
    }
}

define_op! {
    /// Reduces the lanes of a vector, and the optional accumulator `acc`, to one value. The result
    /// is poison if any lane or `acc` is.
    ///
    /// A float sum or product is computed from left to right, starting with `acc`. Without `acc`, a
    /// product starts with 1, and a sum with a zero of either sign. A minimum or maximum combines
    /// `acc` last.
    ///
    /// ```mlir
    /// %sum = vector.reduction <add>, %v, %so_far : vector<8xf32> into f32
    /// ```
    pub struct Reduction = "vector.reduction" {
        operands { vector: one(VECTOR), acc: optional(lane_of("vector")) }
        results { result: one(lane_of("vector")) }
        attributes { kind("kind"): CombiningKind }
        options { fastmath("fastmath"): Defaulted<FastMathFlags> }
        .modelled(&["kind", "fastmath"])
        .effects(Effects::None)
        .format(
            "$kind `,` $vector (`,` $acc^)? (`fastmath` `` $fastmath^)? attr-dict \
             `:` type($vector) `into` type($result)"
        )
        .verify(verify_reduction)
        .meaning(reduction)
    }
}

fn verify_reduction(module: &Module, op: Op) -> Result<(), Diagnostic> {
    let op = Reduction(op);
    let (ty, rank) =
        (module.type_of(op.result(module)), dimensions_of(module, op.vector(module)).len());
    if rank > 1 {
        return Err(module.op_error(op, format!("cannot reduce a vector of rank {rank}")));
    }
    let is_float = module.float_format(ty).is_some();
    let is_number =
        is_float || ty == Type::INDEX || matches!(module.type_kind(ty), TypeKind::Integer(..));
    if !is_number || !op.kind(module).takes(is_float) {
        let kind = CombiningKind::DEFINITION.keyword(op.kind(module).bits()).unwrap_or_default();
        let message = format!("cannot combine lanes of '{}' by '{kind}'", module.show_type(ty));
        return Err(module.op_error(op, message));
    }
    Ok(())
}

fn reduction(m: &Core<'_>) {
    let (op, sort) = (m.op_as::<Reduction>(), m.result_sort());
    let (kind, mut lanes) = (op.kind(m), m.operand(0).scalars().to_vec());
    let acc = op.acc(m).map(|acc| m.value(acc).scalar());
    match (kind, sort) {
        // MLIR's lowering starts a sum at +0, while its canonicalization behaves as if it started
        // at -0.
        (CombiningKind::Add, Sort::Float(_)) => {
            let zero = m.int(1, 0).unsigned_to_float(sort);
            let either = || m.choose(1, m.bool(true)).select(-zero, zero).into();
            lanes.insert(0, acc.unwrap_or_else(either));
        }
        (CombiningKind::Mul, Sort::Float(_)) => {
            lanes.insert(0, acc.unwrap_or_else(|| m.int(1, 1).unsigned_to_float(sort).into()));
        }
        // The lowering first reduces the lanes under the flags, and then combines the result with
        // `acc`.
        (_, Sort::Float(_)) if let Some(acc) = acc => {
            let extremum = kind.combine_all(arith::fast_math(m), &lanes);
            let permit = |extremum, flag| m.permitted(flag, extremum);
            lanes = extremum
                .map(|it| arith::permissions(m).fold(it, permit))
                .into_iter()
                .chain([acc])
                .collect();
        }
        _ => lanes.extend(acc),
    }
    kind.reduce(m, arith::fast_math(m), &lanes);
}
