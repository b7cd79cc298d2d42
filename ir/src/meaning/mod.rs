//! The core language that meanings are written in.

/// What an operation does.
pub type Meaning = fn();

/// What the values of a type are.
pub type TypeMeaning = fn();
