//! The core language that meanings are written in.
//!
//! An op's [`Meaning`] is a function that reads the op's operands from a [`Core`], combines [`Term`]s and
//! sets the results. It runs once, when the op is translated, and builds code; the interpreter, the
//! exhaustive checker and the SMT encoder all read that code and know no dialect.
//!
//! | To write | Use |
//! |---|---|
//! | An element-wise op that passes poison on | [`Core::unary`], [`Core::binary`], [`Core::ternary`], [`Core::divide`] |
//! | An element-wise op that looks at poison | [`Core::elementwise`] |
//! | Anything else on values | [`Core::operand`], [`Val`], [`Core::set_result`] |
//! | Branches and regions | [`Core::successor`], [`Core::region`], [`Core::branch`], [`Core::leave`] |
//! | Functions and globals | [`Core::define_function`], [`Core::define_global`], [`Core::call`] |
//! | Memory | [`Core::local`], [`Core::allocate_heap`], [`Core::load`], [`Core::store`], [`Term::offset_by`] |
//! | Events | [`Core::write`], [`Core::trap_if`], [`Core::abort`] |
//! | What is not modelled | [`Class`](crate::definition::Class), [`Core::opaque`], [`Core::permit`], [`Core::inexact_if`] |
//!
//! ```
//! use pebble_ir::meaning::Core;
//!
//! /// Addition that is poison on signed overflow, for integers and vectors of them.
//! fn add_nsw(m: &Core<'_>) {
//!     m.binary(|a, b| (a + b).poison_if(a.sadd_overflows(b)));
//! }
//!
//! /// Runs one of two regions, whose terminators call `m.leave(&m.operands())`.
//! fn if_else(m: &Core<'_>) {
//!     let done = m.label(m.result_shapes());
//!     let (then, otherwise) = (m.region(0, done), m.region(1, done));
//!     m.branch(m.operand(0).defined(), then.with(&[]), otherwise.with(&[]));
//!     m.set_results(m.resume(done));
//! }
//! ```
//!
//! A meaning that misuses the language, say by adding integers of two widths, does not panic: its op is
//! reported as having no meaning, with the reason, when a run reaches it.

mod behavior;
mod calls;
#[doc(hidden)]
pub mod code;
mod control;
mod define;
mod effects;
mod emitter;
mod finish;
mod float;
mod library;
mod linking;
mod mathematics;
mod opaque;
mod operands;
mod pointer;
mod primitive;
mod shape;
mod symbols;
mod term;
mod translate;
mod types;
mod value;

pub use behavior::Behavior;
pub use calls::Promises;
pub use control::{Jump, Label};
pub use define::{FunctionDefinition, GlobalDefinition, Initializer};
pub use effects::{Output, Stream};
pub use float::FastMath;
pub use library::MathFunction;
pub use linking::Linking;
pub use operands::{Elements, unrealized_cast};
pub use shape::{Form, Precision, Shape, Sort};
pub use term::{IntoTerm, Term};
pub use translate::{Core, Environment};
pub use types::Shapes;
pub use value::{Scalar, Val};

/// What an operation, or a call of an external function, does.
pub type Meaning = fn(&Core<'_>);

/// What the values of a dialect's type are, given the type's parameters; `None` if they have no meaning.
pub type TypeMeaning = fn(&Shapes<'_>, &[crate::Param]) -> Option<Shape>;

/// The meanings of symbols that a module declares and does not define, by name.
///
/// A function's meaning finds the arguments as its operands. A global's sets one result, its contents.
pub type Externals = fn(&str) -> Option<Meaning>;
