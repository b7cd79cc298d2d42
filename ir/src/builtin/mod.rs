//! The `builtin` dialect, which every context has.

use crate::definition::{ANY_TYPE, Effects, Optional, RegionShape, StringAttr};
use crate::{Dialect, OpKind, Traits, define_op};

/// The `builtin` dialect.
pub static DIALECT: Dialect =
    Dialect::new("builtin").ops(&[ModuleOp::DEFINITION, UnrealizedCast::DEFINITION]);

define_op! {
    /// A container of symbols. Its body is a graph: a use may come before its definition.
    pub struct ModuleOp = "builtin.module" {
        options {
            sym_name("sym_name"): Optional<StringAttr>,
            sym_visibility("sym_visibility"): Optional<StringAttr>,
        }
        regions { body: one(RegionShape::OneBlock) }
        .traits(&[Traits::ISOLATED, Traits::SYMBOL_TABLE, Traits::SYMBOL, Traits::GRAPH_REGIONS, Traits::NO_TERMINATOR])
        .default_dialect("builtin")
        .format("(symbol($sym_name)^)? attr-dict-with-keyword $body")
    }
}

define_op! {
    /// Stands for a change of types that a conversion has yet to carry out.
    pub struct UnrealizedCast = "builtin.unrealized_conversion_cast" {
        operands { inputs: many(ANY_TYPE) }
        results { outputs: many(ANY_TYPE) }
        .effects(Effects::None)
        .format("($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict")
    }
}
