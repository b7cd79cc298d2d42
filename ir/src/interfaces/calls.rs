//! Calls, functions, and what may move from one function into another.

use crate::definition::setters;
use crate::{Block, Builder, Module, Name, Op, Type, Value, define_interface};

define_interface!(Call, Callable, Inlinable);

type SignatureFn = fn(&Module, Op) -> Option<(&[Type], &[Type])>;
type CastFn = fn(&mut Builder<'_>, Value, Type) -> Option<Value>;
type ReceiveFn = fn(&mut Builder<'_>, Op, usize, Value) -> Option<Value>;
type JumpFn = fn(&mut Builder<'_>, Block, &[Value]) -> Option<Op>;

/// An operation that calls a function. Its results are what that returns.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Call {
    /// The symbol that it calls, if that is known.
    pub callee: fn(&Module, Op) -> Option<Name>,
    /// The values that it passes.
    pub arguments: fn(&Module, Op) -> &[Value],
    /// Whether the callee's body may take its place.
    pub may_inline: fn(&Module, Op) -> bool,
    /// Turns an argument or a returned value into another type, where the call and its callee differ.
    pub cast: CastFn,
}

impl Call {
    /// A call that passes all its operands, and may be inlined if its types are its callee's.
    pub const fn new(callee: fn(&Module, Op) -> Option<Name>) -> Call {
        Call {
            callee,
            arguments: |module, op| module.operands(op),
            may_inline: |_, _| true,
            cast: |_, _, _| None,
        }
    }

    setters! {
        /// Says which values it passes.
        arguments(arguments: fn(&Module, Op) -> &[Value]) = arguments;
        /// Says when it may be inlined.
        may_inline(may_inline: fn(&Module, Op) -> bool) = may_inline;
        /// Says how to bridge a difference between its types and its callee's.
        cast(cast: CastFn) = cast;
    }
}

/// A [function](crate::Traits::FUNCTION) whose body may take the place of a [`Call`]. It returns
/// through its [return-like](crate::Traits::RETURN_LIKE) operations.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Callable {
    /// The types of its arguments and results.
    pub signature: SignatureFn,
    /// Whether it, the first operation, may be inlined into the second.
    pub may_inline: fn(&Module, Op, Op) -> bool,
    /// Builds the branch that stands for a return. A body of several blocks needs it to be inlined.
    pub jump: JumpFn,
    /// Builds what its body sees in place of the argument at this index, such as a copy.
    pub receive: ReceiveFn,
}

impl Callable {
    /// A function with a builtin `function_type`, which may be inlined into others of its own kind.
    pub const fn new() -> Callable {
        Callable {
            signature: builtin_signature,
            may_inline: |module, callee, caller| module.op_name(callee) == module.op_name(caller),
            jump: |_, _, _| None,
            receive: |_, _, _, argument| Some(argument),
        }
    }

    setters! {
        /// Says what it takes and gives, where its `function_type` is not the builtin one.
        signature(signature: SignatureFn) = signature;
        /// Says into which functions it may be inlined.
        may_inline(may_inline: fn(&Module, Op, Op) -> bool) = may_inline;
        /// Says how to branch to a block with these arguments.
        jump(jump: JumpFn) = jump;
        /// Says what a call does to an argument before the body sees it.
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
    /// The types of the arguments and results of any kind of function.
    pub fn signature_of(&self, function: Op) -> Option<(&[Type], &[Type])> {
        let callable = self.interface::<Callable>(function);
        callable.map_or(builtin_signature as SignatureFn, |it| it.signature)(self, function)
    }
}

/// Where an operation goes when the function around it is inlined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Placement {
    /// With the rest of the body.
    InPlace,
    /// To the start of the caller, so that a loop around the call does not repeat it. It must be in
    /// the entry block, and its operands must be constants.
    Entry,
    /// It depends on its function, which then cannot be inlined.
    Nowhere,
}

/// An operation that does the same in any function.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Inlinable {
    /// Where it goes.
    pub placement: fn(&Module, Op) -> Placement,
    /// Whether it is still valid once it has been copied, or uses what a copy gives. If not, the call stays.
    pub holds: fn(&Module, Op) -> bool,
}

impl Inlinable {
    /// It needs no care. Most dialects attach this to [all their operations](crate::definition::Attachment::own_ops).
    pub const ALWAYS: Inlinable = Inlinable::new(|_, _| Placement::InPlace);

    /// It goes where `placement` says.
    pub const fn new(placement: fn(&Module, Op) -> Placement) -> Inlinable {
        Inlinable { placement, holds: |_, _| true }
    }

    setters! {
        /// Says whether it is still valid after inlining.
        holds(holds: fn(&Module, Op) -> bool) = holds;
    }
}
