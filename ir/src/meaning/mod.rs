//! The core language in which meanings, the formal semantics of ops, are written.
//!
//! An op's [`Meaning`] is a function that reads the op's operands from a [`Core`], combines
//! [`Term`]s and sets the results. It runs once, when the op is translated, and emits code. The
//! interpreter, the exhaustive checker and the SMT encoder all read that code, so they depend on no
//! dialect.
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
//! | What is not modelled | [`Class`](crate::definition::Class), [`Core::opaque`], [`Core::permit`], [`Core::claim`], [`Core::inexact_if`] |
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
//! A meaning that misuses the language, for example by adding integers of different widths, does
//! not panic. When a run reaches its op, the op is reported as having no meaning, with the reason.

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
mod origins;
mod pointer;
mod primitive;
mod promises;
mod shape;
mod symbols;
mod term;
mod translate;
mod types;
mod value;

pub use behavior::Behavior;
pub use control::{Jump, Label};
pub use define::{FunctionDefinition, GlobalDefinition, Initializer};
pub use effects::{Output, Stream};
pub use float::FastMath;
pub use library::MathFunction;
pub use linking::Linking;
pub use operands::{Elements, unrealized_cast};
pub use promises::Promises;
pub use shape::{Form, Precision, Shape, Sort};
pub use term::{IntoTerm, Term};
pub use translate::{Core, Environment};
pub use types::Shapes;
pub use value::{Scalar, Val};

/// The formal semantics of an operation, or of a call of an external function.
pub type Meaning = fn(&Core<'_>);

/// Returns the shape of a dialect type's values, given the type's parameters, or `None` if the type
/// has no meaning.
pub type TypeMeaning = fn(&Shapes<'_>, &[crate::Param]) -> Option<Shape>;

/// Looks up the meaning of a symbol that a module declares but does not define.
///
/// A function's meaning receives the arguments as its operands. A global's meaning sets one result,
/// the global's contents.
pub type Externals = fn(&str) -> Option<Meaning>;
