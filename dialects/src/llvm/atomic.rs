//! Atomic updates and fences.
//!
//! Their meanings assume a single thread. Orderings are opaque, so the checker accepts an atomic
//! operation that a pass preserves, and assumes nothing about the value that it reads.

use pebble_ir::definition::{I64Attr, Optional, StringAttr, TypeRule, UnitAttr, same_as};
use pebble_ir::meaning::{Core, Scalar, Term};
use pebble_ir::{Context, Diagnostic, Dimension, Module, Op, Type, define_op};

use super::attributes::{AccessGroups, AliasScopes, TbaaTags};
use super::memory::address;
use super::type_rules::{ANY, PTR};
use super::types::{as_vector, is_float, is_ptr};
use super::{AtomicBinOp, AtomicOrdering, struct_type};

const INT_OR_PTR: TypeRule = TypeRule::new("a signless integer or an LLVM pointer", |cx, ty| {
    cx.int_width(ty).is_some() || is_ptr(cx, ty)
});
const WITH_SUCCESS: TypeRule =
    TypeRule::derived("a struct of its value and i1", "new_value", |cx, ty| {
        Some(struct_type(cx, &[ty, Type::I1]))
    });

define_op! {
    /// Atomically reads the value at `address`, combines it with `value` and stores the outcome.
    /// Returns the old value.
    ///
    /// ```mlir
    /// %old = llvm.atomicrmw add %p, %one monotonic : !llvm.ptr, i32
    /// ```
    pub struct AtomicRmw = "llvm.atomicrmw" {
        operands { address: one(PTR), value: one(ANY) }
        results { result: one(same_as("value")) }
        attributes { operation("bin_op"): AtomicBinOp, ordering("ordering"): AtomicOrdering }
        options {
            syncscope("syncscope"): Optional<StringAttr>,
            alignment("alignment"): Optional<I64Attr>,
            is_volatile("volatile_"): UnitAttr,
            access_groups("access_groups"): Optional<AccessGroups>,
            alias_scopes("alias_scopes"): Optional<AliasScopes>,
            noalias_scopes("noalias_scopes"): Optional<AliasScopes>,
            tbaa("tbaa"): Optional<TbaaTags>,
        }
        .format(
            "(`volatile` $volatile_^)? $bin_op $address `,` $value (`syncscope` `(` $syncscope^ `)`)? \
             $ordering attr-dict `:` type($address) `,` type($value)"
        )
        .verify(verify_update)
        .meaning(update)
        .modelled(&["bin_op", "alignment"])
        .opaque(OPAQUE)
    }
}

define_op! {
    /// Atomically stores `new_value` at `address` if the current value equals `expected`. Returns
    /// the old value, and whether the store happened. A `weak` exchange may also fail spuriously.
    pub struct CmpXchg = "llvm.cmpxchg" {
        operands { address: one(PTR), expected: one(same_as("new_value")), new_value: one(INT_OR_PTR) }
        results { result: one(WITH_SUCCESS) }
        attributes {
            success_ordering("success_ordering"): AtomicOrdering,
            failure_ordering("failure_ordering"): AtomicOrdering,
        }
        options {
            syncscope("syncscope"): Optional<StringAttr>,
            alignment("alignment"): Optional<I64Attr>,
            is_weak("weak"): UnitAttr,
            is_volatile("volatile_"): UnitAttr,
            access_groups("access_groups"): Optional<AccessGroups>,
            alias_scopes("alias_scopes"): Optional<AliasScopes>,
            noalias_scopes("noalias_scopes"): Optional<AliasScopes>,
            tbaa("tbaa"): Optional<TbaaTags>,
        }
        .format(
            "(`weak` $weak^)? (`volatile` $volatile_^)? $address `,` $expected `,` $new_value \
             (`syncscope` `(` $syncscope^ `)`)? $success_ordering $failure_ordering \
             attr-dict `:` type($address) `,` type($new_value)"
        )
        .verify(verify_exchange)
        .meaning(exchange)
        .modelled(&["alignment"])
        .opaque(OPAQUE)
    }
}

define_op! {
    /// Orders the memory accesses before and after it, as seen by other threads.
    pub struct Fence = "llvm.fence" {
        attributes { ordering("ordering"): AtomicOrdering }
        options { syncscope("syncscope"): Optional<StringAttr> }
        .format("(`syncscope` `(` $syncscope^ `)`)? $ordering attr-dict")
        .verify(|m, op| match Fence(op).ordering(m).bits() < AtomicOrdering::Acquire.bits() {
            true => Err(m.op_error(op, "needs the ordering 'acquire', 'release', 'acq_rel' or 'seq_cst'")),
            false => Ok(()),
        })
        .meaning(|_| {})
        .opaque(OPAQUE)
    }
}

const OPAQUE: &[&str] = &[
    "ordering",
    "success_ordering",
    "failure_ordering",
    "syncscope",
    "weak",
    "volatile_",
    "access_groups",
    "alias_scopes",
    "noalias_scopes",
    "tbaa",
];

fn update(m: &Core<'_>) {
    let (op, value) = (m.op_as::<AtomicRmw>(), m.operand(1));
    let address = address(m, 0, value.shape(), op.alignment(m));
    let old = m.load(address, value.shape());
    let mut lanes = 0..;
    let new = value.map(|given| combine(op.operation(m), old.at(lanes.next().unwrap_or(0)), given));
    m.store(address, new);
    m.set_result(old);
}

fn combine<'m>(operation: AtomicBinOp, old: Scalar<'m>, given: Scalar<'m>) -> Scalar<'m> {
    use AtomicBinOp::*;
    let (a, b) = (old.value, given.value);
    let new: Term<'m> = match operation {
        Xchg => return given,
        Add | FAdd => a + b,
        Sub | FSub => a - b,
        And => a & b,
        Nand => !(a & b),
        Or => a | b,
        Xor => a ^ b,
        Max => a.sgt(b).select(a, b),
        Min => a.slt(b).select(a, b),
        UMax => a.ugt(b).select(a, b),
        UMin => a.ult(b).select(a, b),
        FMax => a.max_num(b),
        FMin => a.min_num(b),
        FMaximum => a.maximum(b),
        FMinimum => a.minimum(b),
        UIncWrap => a.uge(b).select(a.like(0), a + 1),
        UDecWrap => (a.eq(0) | a.ugt(b)).select(b, a - 1),
        USubCond => a.uge(b).select(a - b, a),
        USubSat => a.uge(b).select(a - b, 0),
    };
    new.poison_if(old.poison | given.poison)
}

fn exchange(m: &Core<'_>) {
    let (expected, new) = (m.operand(1).defined(), m.operand(2));
    let address = address(m, 0, new.shape(), m.op_as::<CmpXchg>().alignment(m));
    let old = m.load(address, new.shape());
    let (found, expected) = old.defined().comparable(expected, true);
    let succeeds = found.eq(expected);
    m.when(succeeds, || m.store(address, new));
    m.set_result(m.poison(&m.result_shape()).insert([0], &old).insert([1], &succeeds.into()));
}

/// Whether one instruction can load or store a value of type `ty` atomically.
pub(super) fn is_accessible(cx: &Context, ty: Type) -> bool {
    let is_whole = |width: u32| width >= 8 && width.is_power_of_two();
    let is_number = cx.int_width(ty).is_some() || is_float(cx, ty);
    is_ptr(cx, ty) || is_number && cx.scalar_width(ty).is_none_or(is_whole)
}

fn verify_update(m: &Module, op: Op) -> Result<(), Diagnostic> {
    use AtomicBinOp::*;
    let (update, ty) = (AtomicRmw(op), m.type_of(m.operand(op, 1)));
    let (fits, needed) = match update.operation(m) {
        Xchg => {
            (is_accessible(m, ty), "a pointer, or a number whose size in bytes is a power of 2")
        }
        FAdd | FSub | FMax | FMin | FMaximum | FMinimum => {
            let fixed = as_vector(m, ty).filter(|it| matches!(it.0, Dimension::Fixed(_)));
            (
                is_float(m, fixed.map_or(ty, |it| it.1)),
                "a float, or a vector of them of fixed length",
            )
        }
        _ => (matches!(m.int_width(ty), Some(8 | 16 | 32 | 64)), "i8, i16, i32 or i64"),
    };
    if !fits {
        return Err(m.op_error(op, format!("needs {needed}, not '{}'", m.show_type(ty))));
    }
    verify_ordered(m, op, update.ordering(m))
}

fn verify_exchange(m: &Module, op: Op) -> Result<(), Diagnostic> {
    let exchange = CmpXchg(op);
    let (ty, on_failure) = (m.type_of(exchange.new_value(m)), exchange.failure_ordering(m));
    if !is_accessible(m, ty) {
        return Err(m.op_error(op, format!("cannot access '{}' atomically", m.show_type(ty))));
    }
    if matches!(on_failure, AtomicOrdering::Release | AtomicOrdering::AcqRel) {
        return Err(m.op_error(op, "cannot have the failure ordering 'release' or 'acq_rel'"));
    }
    verify_ordered(m, op, exchange.success_ordering(m))?;
    verify_ordered(m, op, on_failure)
}

fn verify_ordered(m: &Module, op: Op, ordering: AtomicOrdering) -> Result<(), Diagnostic> {
    if ordering.bits() < AtomicOrdering::Monotonic.bits() {
        return Err(m.op_error(op, "needs an ordering that is at least 'monotonic'"));
    }
    Ok(())
}
