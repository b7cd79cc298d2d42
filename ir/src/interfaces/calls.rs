//! The interfaces for calls, functions and inlining.

use crate::definition::setters;
use crate::{Block, Builder, Module, Name, Op, Type, Value, define_interface};

define_interface!(Call, Callable, Inlinable);

type SignatureFn = fn(&Module, Op) -> Option<(&[Type], &[Type])>;
type CastFn = fn(&mut Builder<'_>, Value, Type) -> Option<Value>;
type ReceiveFn = fn(&mut Builder<'_>, Op, usize, Value) -> Option<Value>;
type JumpFn = fn(&mut Builder<'_>, Block, &[Value]) -> Option<Op>;

/// An operation that calls a function. Its results are the callee's results.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Call {
    /// Returns the name of the callee, if it is known.
    pub callee: fn(&Module, Op) -> Option<Name>,
    /// Returns the arguments of the call.
    pub arguments: fn(&Module, Op) -> &[Value],
    /// Returns whether the call may be inlined.
    pub may_inline: fn(&Module, Op) -> bool,
    /// Casts an argument or returned value to another type, if the types of the call and callee
    /// differ.
    pub cast: CastFn,
}

impl Call {
    /// Describes a call that passes all its operands, and may be inlined if its types match the
    /// callee's.
    pub const fn new(callee: fn(&Module, Op) -> Option<Name>) -> Call {
        Call {
            callee,
            arguments: |module, op| module.operands(op),
            may_inline: |_, _| true,
            cast: |_, _, _| None,
        }
    }

    setters! {
        /// Sets the function that returns the arguments.
        arguments(arguments: fn(&Module, Op) -> &[Value]) = arguments;
        /// Sets the function that decides whether the call may be inlined.
        may_inline(may_inline: fn(&Module, Op) -> bool) = may_inline;
        /// Sets the function that casts between the types of the call and the callee.
        cast(cast: CastFn) = cast;
    }
}

/// A [function](crate::Traits::FUNCTION) whose body can be inlined at a [`Call`]. It returns
/// through its [return-like](crate::Traits::RETURN_LIKE) operations.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Callable {
    /// Returns the function's argument and result types.
    pub signature: SignatureFn,
    /// Returns whether the callee (the first operation) may be inlined into the caller (the
    /// second).
    pub may_inline: fn(&Module, Op, Op) -> bool,
    /// Builds the branch that replaces a return. It is needed to inline a body of several blocks.
    pub jump: JumpFn,
    /// Builds the value that the inlined body uses for the argument at an index, such as a copy.
    pub receive: ReceiveFn,
}

impl Callable {
    /// Describes a function with a builtin `function_type`, which may be inlined into functions of
    /// the same kind.
    pub const fn new() -> Callable {
        Callable {
            signature: builtin_signature,
            may_inline: |module, callee, caller| module.op_name(callee) == module.op_name(caller),
            jump: |_, _, _| None,
            receive: |_, _, _, argument| Some(argument),
        }
    }

    setters! {
        /// Sets how to get the signature, for a `function_type` that is not the builtin function
        /// type.
        signature(signature: SignatureFn) = signature;
        /// Sets the function that decides which callers it may be inlined into.
        may_inline(may_inline: fn(&Module, Op, Op) -> bool) = may_inline;
        /// Sets the function that builds a branch to a block with the given arguments.
        jump(jump: JumpFn) = jump;
        /// Sets the function that prepares an argument for the inlined body.
        receive(receive: ReceiveFn) = receive;
    }
}

impl Default for Callable {
    fn default() -> Callable {
        Callable::new()
    }
}

fn builtin_signature(module: &Module, function: Op) -> Option<(&[Type], &[Type])> {
    module.function_signature(module.as_type(module.attr(function, "function_type")?)?)
}

impl Module {
    /// Returns the argument and result types of any kind of function.
    pub fn signature_of(&self, function: Op) -> Option<(&[Type], &[Type])> {
        let callable = self.interface::<Callable>(function);
        callable.map_or(builtin_signature as SignatureFn, |it| it.signature)(self, function)
    }
}

/// Where an operation is placed when the function that contains it is inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Placement {
    /// With the rest of the body.
    InPlace,
    /// At the start of the caller, so that a loop around the call does not repeat it. The operation
    /// must be in the entry block, and its operands must be constants.
    Entry,
    /// The operation depends on its function, so that function cannot be inlined.
    Nowhere,
}

/// An operation that can be moved into another function by inlining.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Inlinable {
    /// Returns where the operation is placed.
    pub placement: fn(&Module, Op) -> Placement,
    /// Returns whether the operation is still valid after inlining. It is called on the copied
    /// operations and on the users of the call's results. If it returns false, the call is not
    /// inlined.
    pub holds: fn(&Module, Op) -> bool,
}

impl Inlinable {
    /// An operation that can always be inlined in place. Most dialects attach this to [all their
    /// operations](crate::definition::Attachment::own_ops).
    pub const ALWAYS: Inlinable = Inlinable::new(|_, _| Placement::InPlace);

    /// Describes an operation that is placed as `placement` says.
    pub const fn new(placement: fn(&Module, Op) -> Placement) -> Inlinable {
        Inlinable { placement, holds: |_, _| true }
    }

    setters! {
        /// Sets the function that checks whether the operation is still valid after inlining.
        holds(holds: fn(&Module, Op) -> bool) = holds;
    }
}
