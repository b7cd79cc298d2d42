//! The interfaces of types.

use crate::meaning::{Shape, Shapes};
use crate::{Context, Type, define_interface};

define_interface!(ValueShape, ResultRule);

/// The meaning of a type that has none of its own, such as a tensor.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ValueShape {
    /// What its values are.
    pub of: fn(&Shapes<'_>, Type) -> Option<Shape>,
}

impl ValueShape {
    /// Its values are as `of` says.
    pub const fn new(of: fn(&Shapes<'_>, Type) -> Option<Shape>) -> ValueShape {
        ValueShape { of }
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
