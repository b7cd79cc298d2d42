//! How much of a module a piece of code needs to see.

use crate::{Module, Op, OpDef, Traits};

/// How much of a module a pass, a pattern or the hooks of a dialect need to see. Code with
/// [`Scope::Function`] can run on several groups of functions in parallel.
///
/// A wider scope compares as greater.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Scope {
    /// One top-level operation at a time, such as a function or a global. The code may also:
    ///
    /// - read the attributes of the module;
    /// - read the signature of another symbol: its name, properties and attributes, and whether
    ///   it has a body. It must not matter whether the running pass has rewritten that symbol yet;
    /// - ask for a symbol to be declared, if the module does not have it.
    ///
    /// A pattern does the last two through its rewriter, and a pass through
    /// [`SymbolTable::find`](crate::SymbolTable::find) and
    /// [`SymbolTable::declare`](crate::SymbolTable::declare).
    Function,
    /// The whole module. This is the default for code that does not declare a scope.
    #[default]
    Module,
}

/// Whether operations of this kind are symbols that share no values with the operations around
/// them.
pub(crate) fn is_self_contained(definition: &OpDef) -> bool {
    definition.traits.contains(Traits::SYMBOL)
        && definition.operands.is_empty()
        && definition.results.is_empty()
        && (definition.traits.contains(Traits::ISOLATED) || definition.regions.is_empty())
}

impl Module {
    /// Whether `op` is a symbol that shares no value with the operations around it.
    #[doc(hidden)]
    pub fn is_self_contained(&self, op: Op) -> bool {
        is_self_contained(self.definition(op))
            && self.operands(op).is_empty()
            && self.results(op).is_empty()
    }
}
