//! Intrinsics that mainly carry information for the optimizer or the debugger.

use pebble_ir::define_op;
use pebble_ir::definition::{Effects, I1, INTEGER, same_as};

use super::Constant;
use super::attributes::{AliasScope, DebugExpression, DebugLabel, DebugVariable, FailureKind};
use super::syntax::hints;
use super::type_rules::{ANY, PTR};

define_op! {
    /// Returns `value`, and hints that it is likely to equal `expected`.
    pub struct Expect = "llvm.intr.expect" {
        operands { value: one(INTEGER), expected: one(same_as("value")) }
        results { result: one(same_as("value")) }
        .effects(Effects::None)
        .format("$value `,` $expected attr-dict `:` type($value)")
        .meaning(|m| m.set_result(m.operand(0)))
    }
}

define_op! {
    /// Whether the optimizer has found `value` to be a constant. The result is true for a literal,
    /// and may be true or false for any other value.
    pub struct IsConstant = "llvm.intr.is.constant" {
        operands { value: one(ANY) }
        results { result: one(I1) }
        .effects(Effects::None)
        .meaning(|m| match m.defined_by::<Constant>(m.op_as::<IsConstant>().value(m)) {
            Some(_) => m.set_result(m.bool(true)),
            None => m.set_result(m.choose(1, m.bool(true))),
        })
    }
}

define_op! {
    /// The address that the thread-local `global` has in this thread.
    pub struct ThreadLocalAddress = "llvm.intr.threadlocal.address" {
        operands { global: one(PTR) }
        results { result: one(ANY) }
        .effects(Effects::None)
        .meaning(|m| m.set_result(m.operand(0)))
    }
}

define_op! {
    /// Starts a new instance of the alias scope `scope` each time that it runs.
    pub struct NoAliasScopeDecl = "llvm.intr.experimental.noalias.scope.decl" {
        attributes { scope("scope"): AliasScope }
        .hooks(hints::parse_scope, hints::print_scope)
        .meaning(|_| {})
        .opaque(&["scope"])
    }
}

macro_rules! debug_variables {
    ($($(#[doc = $doc:expr])* $op:ident = $name:literal, $operand:ident: $rule:ident;)*) => {$(
        define_op! {
            $(#[doc = $doc])*
            pub struct $op = $name {
                operands { $operand: one($rule) }
                attributes { variable("varInfo"): DebugVariable }
                options { expression("locationExpr"): DebugExpression }
                .meaning(|_| {})
                .interfaces(&[&pebble_ir::interfaces::MemoryAccess::MARKER])
                .descriptive(&["varInfo", "locationExpr"])
                .hooks(hints::parse_debug_variable, hints::print_debug_variable)
            }
        }
    )*};
}

debug_variables! {
    /// Tells a debugger that a source variable is stored at `address`.
    DbgDeclare = "llvm.intr.dbg.declare", address: PTR;
    /// Tells a debugger that a source variable holds `value` from this point on.
    DbgValue = "llvm.intr.dbg.value", value: ANY;
}

define_op! {
    /// Tells a debugger that a source label is at this point.
    pub struct DbgLabel = "llvm.intr.dbg.label" {
        attributes { label("label"): DebugLabel }
        .format("$label attr-dict")
        .meaning(|_| {})
        .descriptive(&["label"])
    }
}

define_op! {
    /// Breaks into the debugger. If there is no debugger, the program aborts.
    pub struct DebugTrap = "llvm.intr.debugtrap" {
        .format("attr-dict")
        .meaning(|m| {
            m.inexact_if(m.bool(true), "a debugger may go on after 'llvm.intr.debugtrap'");
            m.abort();
        })
    }
}

define_op! {
    /// Aborts the program. `failureKind` is encoded in the trap instruction, for crash reports.
    ///
    /// ```mlir
    /// llvm.intr.ubsantrap <{failureKind = 1 : i8}>
    /// ```
    pub struct UbsanTrap = "llvm.intr.ubsantrap" {
        attributes { failure_kind("failureKind"): FailureKind }
        .meaning(|m| m.abort())
        .opaque(&["failureKind"])
        .hooks(hints::parse_ubsan_trap, hints::print_ubsan_trap)
    }
}
