//! The `builtin` dialect, which every context has.

use crate::definition::{ANY_TYPE, Effects, Folded, Folder, Optional, RegionShape, StringAttr};
use crate::interfaces::Inlinable;
use crate::{Dialect, OpKind, Traits, define_op};

/// The `builtin` dialect.
pub static DIALECT: Dialect = Dialect::new("builtin")
    .function_scoped()
    .doc("Modules, and the casts that a conversion leaves. Every context has it.")
    .ops(&[ModuleOp::DEFINITION, UnrealizedCast::DEFINITION]);

define_op! {
    /// A container of symbols. Its body is a graph: a use may come before its definition.
    ///
    /// ```mlir
    /// module @name attributes {my.flag} {
    /// }
    /// ```
    pub struct ModuleOp = "builtin.module" {
        options {
            sym_name("sym_name"): Optional<StringAttr>,
            sym_visibility("sym_visibility"): Optional<StringAttr>,
        }
        regions { body: one(RegionShape::OneBlock) }
        .traits(&[Traits::ISOLATED, Traits::SYMBOL_TABLE, Traits::SYMBOL, Traits::GRAPH_REGIONS, Traits::NO_TERMINATOR])
        .default_dialect("builtin")
        .format("(symbol($sym_name)^)? attr-dict-with-keyword $body")
        .verify(|module, op| module.module_attributes(op).try_for_each(|it| it.map(drop)))
    }
}

define_op! {
    /// Stands for a change of types that a conversion has yet to carry out.
    ///
    /// ```mlir
    /// %1 = builtin.unrealized_conversion_cast %0 : index to i64
    /// ```
    pub struct UnrealizedCast = "builtin.unrealized_conversion_cast" {
        operands { inputs: many(ANY_TYPE) }
        results { outputs: many(ANY_TYPE) }
        .effects(Effects::None)
        .format("($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict")
        .fold(fold_cast)
        .interfaces(&[&Inlinable::ALWAYS])
        .meaning(crate::meaning::unrealized_cast)
        .examples(&["<function> @f(%a: $T) -> $T {
          %v = builtin.unrealized_conversion_cast %a : $T to vector<1x$T>
          %b = builtin.unrealized_conversion_cast %v : vector<1x$T> to $T
          %c = builtin.unrealized_conversion_cast %b : $T to $T
          <return> %c : $T
        }"])
        .verify(|module, op| match module.results(op).is_empty() {
            true => Err(module.op_error(op, "expected at least one result")),
            false => Ok(()),
        })
    }
}

/// Folds a cast whose input and result types are equal, or that exactly undoes another cast.
fn fold_cast(f: &mut Folder<'_>) -> Option<Folded> {
    let (op, inputs) = (f.op(), f.operands(f.op()));
    let earlier = f.defined_by::<UnrealizedCast>(*inputs.first()?);
    let undone = earlier.filter(|&earlier| f.results(earlier).iter().eq(inputs.iter().copied()));
    let mut sources = std::iter::once(op).chain(undone.map(UnrealizedCast::op));
    let source = sources.find(|&source| f.operand_types(source).eq(f.result_types(op)))?;
    Some(Folded::Results(f.operands(source).iter().map(|&value| value.into()).collect()))
}
