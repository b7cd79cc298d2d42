//! The stack: freeing part of a frame, the lifetimes of locals, and variadic arguments.

use pebble_ir::interfaces::MemoryAccess;
use pebble_ir::meaning::{Core, Sort, Term};
use pebble_ir::{Module, Value, define_op};

use super::type_rules::{ANY, PTR};
use super::{Alloca, Poison};

macro_rules! on_pointer {
    ($($(#[doc = $doc:expr])* $op:ident = $name:literal $(.$method:ident($argument:expr))*;)*) => {$(
        define_op! {
            $(#[doc = $doc])*
            pub struct $op = $name {
                operands { pointer: one(PTR) }
                .format("$pointer attr-dict `:` type($pointer)")
                $(.$method($argument))*
            }
        }
    )*};
}

define_op! {
    /// Saves the state of the stack, for `llvm.intr.stackrestore`.
    pub struct StackSave = "llvm.intr.stacksave" {
        results { result: one(ANY) }
        .format("attr-dict `:` type($result)")
        .meaning(|m| m.set_result(m.stack_mark()))
    }
}

on_pointer! {
    /// Frees the memory that `llvm.alloca` has allocated since the `llvm.intr.stacksave` that
    /// returned `pointer`.
    StackRestore = "llvm.intr.stackrestore".meaning(|m| m.release_stack(m.operand(0).defined()));
    /// Starts the lifetime of an `llvm.alloca`, whose memory becomes usable and uninitialized.
    /// Before that, the memory is dead.
    LifetimeStart = "llvm.intr.lifetime.start".meaning(|m| mark_lifetime(m, Core::start_lifetime))
        .interfaces(&[&MemoryAccess::MARKER]);
    /// Ends the lifetime of an `llvm.alloca`. Its memory is dead until the lifetime starts again.
    LifetimeEnd = "llvm.intr.lifetime.end".meaning(|m| mark_lifetime(m, Core::end_lifetime))
        .interfaces(&[&MemoryAccess::MARKER]);
    /// Initializes the `va_list` at `pointer` with the variadic arguments of the current call.
    VaStart = "llvm.intr.vastart".meaning(start_list);
    /// Ends the use of the `va_list` at `pointer`.
    VaEnd = "llvm.intr.vaend".meaning(|m| m.forget(list(m, 0), m.int(64, LIST_SIZE)));
}

fn mark_lifetime<'m>(m: &Core<'m>, mark: fn(&Core<'m>, Term<'m>)) {
    let pointer = Module::operand(m, m.op(), 0);
    if m.defined_by::<Poison>(pointer).is_none() {
        let is_other = m.defined_by::<Alloca>(pointer).is_none();
        m.inexact_if(m.bool(is_other), "LLVM marks the lifetime only of an 'llvm.alloca' itself");
        mark(m, m.operand(0).defined());
    }
}

/// Whether the memory of an `llvm.alloca` starts dead, because an `llvm.intr.lifetime.start` uses
/// it.
pub(super) fn starts_dead(m: &Module, pointer: Value) -> bool {
    m.uses(pointer).any(|it| m.is::<LifetimeStart>(it.op))
}

// The size of a `va_list`. Pebble uses the x86-64 layout, with all registers marked as used, so
// that code which reads the fields directly also works.
const LIST_SIZE: i64 = 24;
/// The `gp_offset` and `fp_offset` that mark all integer and float registers as used.
const USED_REGISTERS: [i64; 2] = [48, 176];
/// The offset of the field that points to the next argument.
const NEXT_ARGUMENT: i64 = 8;

fn list<'m>(m: &Core<'m>, operand: usize) -> Term<'m> {
    m.inexact_if(m.bool(true), "the layout of a va_list depends on the target");
    m.operand(operand).defined()
}

fn start_list(m: &Core<'_>) {
    let list = list(m, 0);
    m.fill(list, m.int(8, 0), m.int(64, LIST_SIZE));
    for (used, offset) in USED_REGISTERS.into_iter().zip([0, 4]) {
        m.store(list.offset_by(offset), m.int(32, used));
    }
    m.store(list.offset_by(NEXT_ARGUMENT), m.variadic_arguments());
}

fn next_argument(m: &Core<'_>) {
    let (cursor, shape) = (list(m, 0).offset_by(NEXT_ARGUMENT), m.result_shape());
    m.require(shape.scalar_count() == 1, "it takes a vector or an aggregate");
    let next = m.load(cursor, &Sort::Pointer.into()).defined();
    m.set_result(m.load(next, &shape));
    m.store(cursor, next.offset_by(shape.size().next_multiple_of(8) as i64));
}

define_op! {
    /// Copies the `va_list` at `source`, with its current position, to `destination`.
    pub struct VaCopy = "llvm.intr.vacopy" {
        operands { destination: one(PTR), source: one(PTR) }
        .format("$source `to` $destination attr-dict `:` type($destination) `,` type($source)")
        .meaning(|m| m.copy(list(m, 0), list(m, 1), m.int(64, LIST_SIZE)))
    }
}

define_op! {
    /// Takes the next argument from the `va_list` at `list`.
    pub struct VaArg = "llvm.va_arg" {
        operands { list: one(PTR) }
        results { result: one(ANY) }
        .format("$list attr-dict `:` functional-type($list, $result)")
        .meaning(next_argument)
    }
}
