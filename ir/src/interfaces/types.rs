//! The interfaces of types.

use crate::definition::setters;
use crate::meaning::{Shape, Shapes};
use crate::{Context, Type, define_interface};

define_interface!(ValueShape, ResultRule);

type SamplesFn = fn(&Context, Type) -> Vec<Vec<Option<i64>>>;

/// The meaning of a type that has none of its own, such as a tensor.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ValueShape {
    /// What its values are.
    pub of: fn(&Shapes<'_>, Type) -> Option<Shape>,
    /// Where not every choice of its scalars is a value of the type: some values, for a check to sample
    /// in place of random ones. Each has an entry for each scalar, with a number for an integer that it fixes.
    pub samples: SamplesFn,
}

impl ValueShape {
    /// Its values are as `of` says.
    pub const fn new(of: fn(&Shapes<'_>, Type) -> Option<Shape>) -> ValueShape {
        ValueShape { of, samples: |_, _| Vec::new() }
    }

    setters! {
        /// Lists the values that a check may pass as arguments.
        samples(samples: SamplesFn) = samples;
    }
}

/// A type that a function may not return, by itself or in a tuple.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ResultRule {
    /// Why not, as a clause for the user.
    pub objection: fn(&Context, Type) -> Option<&'static str>,
}

impl ResultRule {
    /// The verifier refuses the types that `objection` gives a reason for.
    pub const fn new(objection: fn(&Context, Type) -> Option<&'static str>) -> ResultRule {
        ResultRule { objection }
    }
}
