//! MLIR's text format.

use crate::{Attr, Context, Type};

/// How an operation is written, besides its generic form.
#[derive(Clone, Copy, Debug)]
pub enum OpSyntax {
    /// The generic form alone.
    Generic,
    /// An assembly format, which drives both parser and printer.
    Format(&'static str),
}

impl Context {
    /// `ty` as it is written.
    pub fn show_type(&self, ty: Type) -> String {
        format!("{:?}", self.type_kind(ty))
    }

    /// `attr` as it is written.
    pub fn show_attr(&self, attr: Attr) -> String {
        format!("{:?}", self.attr_kind(attr))
    }
}
