//! Expands affine expressions into `arith` operations.

use std::slice::SliceIndex;

use pebble_conversion::{Mismatch, Rewriter, ValueList};
use pebble_dialects::arith::{
    self, AddI, CmpI, CmpIPredicate, Constant, DivSI, MaxSI, MinSI, MulI, OverflowFlags, RemSI,
    Select, SubI,
};
use pebble_ir::affine::{AffineExpr, AffineMap, AffineOperator};
use pebble_ir::{OpKind, OpState, Type, Value};

pub(super) const GENERATED: [&str; 10] = [
    Constant::NAME,
    AddI::NAME,
    SubI::NAME,
    MulI::NAME,
    DivSI::NAME,
    RemSI::NAME,
    CmpI::NAME,
    Select::NAME,
    MinSI::NAME,
    MaxSI::NAME,
];

/// An owned copy of a map and its operands, so that the module can be changed while it is used.
pub(super) struct Expansion {
    map: AffineMap,
    operands: ValueList,
}

impl Expansion {
    pub(super) fn new(map: &AffineMap, operands: &[Value]) -> Expansion {
        Expansion { map: map.clone(), operands: ValueList::from_slice(operands) }
    }

    pub(super) fn all(&self, rw: &mut Rewriter<'_>) -> Result<ValueList, Mismatch> {
        self.map.results().iter().map(|expr| self.value(rw, expr)).collect()
    }

    /// Combines the map results in `range` with `join`, from left to right. `range` must not be
    /// empty.
    pub(super) fn combined(
        &self,
        rw: &mut Rewriter<'_>,
        range: impl SliceIndex<[AffineExpr], Output = [AffineExpr]>,
        join: fn(Value, Value) -> OpState,
    ) -> Result<Value, Mismatch> {
        let values = self.map.results()[range].iter().map(|expr| self.value(rw, expr));
        let values: ValueList = values.collect::<Result<_, _>>()?;
        Ok(values[1..].iter().fold(values[0], |so_far, &next| rw.value(join(so_far, next))))
    }

    pub(super) fn value(
        &self,
        rw: &mut Rewriter<'_>,
        expr: &AffineExpr,
    ) -> Result<Value, Mismatch> {
        let binary = match expr {
            &AffineExpr::Constant(number) => return Ok(index(rw, number)),
            &AffineExpr::Dimension(position) => return Ok(self.operands[position]),
            &AffineExpr::Symbol(position) => {
                return Ok(self.operands[self.map.dimensions() + position]);
            }
            AffineExpr::Binary(binary) => binary,
        };
        if binary.operator.divides() && binary.rhs.as_constant().is_some_and(|it| it <= 0) {
            return Err(format!("the divisor in '{expr}' is not positive").into());
        }
        let (lhs, rhs) = (self.value(rw, &binary.lhs)?, self.value(rw, &binary.rhs)?);
        Ok(match binary.operator {
            AffineOperator::Add => rw.value(AddI::new(lhs, rhs)),
            AffineOperator::Mul => {
                rw.value(MulI::new(lhs, rhs).with("overflowFlags", OverflowFlags::NSW))
            }
            AffineOperator::FloorDiv => floor_quotient(rw, lhs, rhs),
            AffineOperator::CeilDiv => ceiling_quotient(rw, lhs, rhs),
            AffineOperator::Mod => remainder(rw, lhs, rhs),
        })
    }
}

pub(super) fn index(rw: &mut Rewriter<'_>, number: i64) -> Value {
    arith::int_constant(rw, Type::INDEX, number)
}

/// `a < 0 ? -1 - (-1 - a) / b : a / b`.
fn floor_quotient(rw: &mut Rewriter<'_>, a: Value, b: Value) -> Value {
    let (zero, minus_one) = (index(rw, 0), index(rw, -1));
    let is_negative = rw.value(CmpI::new(a, zero, CmpIPredicate::Slt));
    let mirrored = rw.value(SubI::new(minus_one, a));
    let dividend = rw.value(Select::new(is_negative, mirrored, a));
    let quotient = rw.value(DivSI::new(dividend, b));
    let mirrored = rw.value(SubI::new(minus_one, quotient));
    rw.value(Select::new(is_negative, mirrored, quotient))
}

/// `a <= 0 ? -(-a / b) : (a - 1) / b + 1`.
fn ceiling_quotient(rw: &mut Rewriter<'_>, a: Value, b: Value) -> Value {
    let (zero, one) = (index(rw, 0), index(rw, 1));
    let is_low = rw.value(CmpI::new(a, zero, CmpIPredicate::Sle));
    let (negated, less) = (rw.value(SubI::new(zero, a)), rw.value(SubI::new(a, one)));
    let dividend = rw.value(Select::new(is_low, negated, less));
    let quotient = rw.value(DivSI::new(dividend, b));
    let (negated, more) = (rw.value(SubI::new(zero, quotient)), rw.value(AddI::new(quotient, one)));
    rw.value(Select::new(is_low, negated, more))
}

/// `a % b < 0 ? a % b + b : a % b`.
fn remainder(rw: &mut Rewriter<'_>, a: Value, b: Value) -> Value {
    let (truncated, zero) = (rw.value(RemSI::new(a, b)), index(rw, 0));
    let is_negative = rw.value(CmpI::new(truncated, zero, CmpIPredicate::Slt));
    let raised = rw.value(AddI::new(truncated, b));
    rw.value(Select::new(is_negative, raised, truncated))
}
