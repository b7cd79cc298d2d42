//! The interfaces of types.

use crate::definition::setters;
use crate::meaning::{Shape, Shapes};
use crate::{Context, Type, define_interface};

define_interface!(ValueShape, ResultRule);

type SamplesFn = fn(&Context, Type) -> Vec<Vec<Option<i64>>>;

/// Supplies a meaning for a type that has none of its own, such as a tensor.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ValueShape {
    /// Returns the shape of the type's values.
    pub of: fn(&Shapes<'_>, Type) -> Option<Shape>,
    /// Returns sample values for a check to use instead of random ones. This is for types in which
    /// not every combination of scalars is valid. A sample has an entry for each scalar: a number
    /// fixes that integer, and `None` leaves the scalar free.
    pub samples: SamplesFn,
}

impl ValueShape {
    /// Describes a type whose shape is given by `of`.
    pub const fn new(of: fn(&Shapes<'_>, Type) -> Option<Shape>) -> ValueShape {
        ValueShape { of, samples: |_, _| Vec::new() }
    }

    setters! {
        /// Sets the function that lists the values that a check may pass as arguments.
        samples(samples: SamplesFn) = samples;
    }
}

/// A type that a function may not return, by itself or in a tuple.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ResultRule {
    /// Returns the reason why the type must not be returned, as a clause for the user.
    pub objection: fn(&Context, Type) -> Option<&'static str>,
}

impl ResultRule {
    /// Creates a rule under which the verifier rejects the types for which `objection` returns a
    /// reason.
    pub const fn new(objection: fn(&Context, Type) -> Option<&'static str>) -> ResultRule {
        ResultRule { objection }
    }
}
