//! The linkage of symbols.

use super::Core;
use crate::{Module, Op};

/// The linkage of a symbol: how it appears from outside its module.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Linking {
    /// Whether other modules can use it.
    pub is_exported: bool,
    /// Whether a different definition from another module may replace this one.
    pub is_replaceable: bool,
    /// Whether it may have no definition at all, and so be at the null address.
    pub may_be_missing: bool,
    /// Whether its address differs from that of every other symbol, even one with the same contents.
    pub has_identity: bool,
    /// Everything else that other modules can observe, as text. An exported symbol must preserve
    /// it.
    pub details: String,
}

impl Linking {
    /// Returns the linkage of an ordinary symbol, which is exported unless its `sym_visibility` is
    /// `private`.
    pub fn of(module: &Module, symbol: Op) -> Linking {
        let visibility = module.attr(symbol, "sym_visibility").and_then(|it| module.as_string(it));
        let is_private = visibility.is_some_and(|name| module.bytes(name) == b"private");
        Linking { is_exported: !is_private, has_identity: true, ..Linking::literal() }
    }

    /// Returns whether other modules cannot distinguish this linkage from `other`.
    pub fn looks_like(&self, other: &Linking) -> bool {
        self.is_exported == other.is_exported
            && (!self.is_exported || self.details == other.details)
    }

    /// Returns the linkage of a string literal.
    pub(super) fn literal() -> Linking {
        Linking {
            is_exported: false,
            is_replaceable: false,
            may_be_missing: false,
            has_identity: false,
            details: String::new(),
        }
    }
}

impl Core<'_> {
    /// Sets the linkage of the symbol that the op defines. The default is [`Linking::of`].
    pub fn define_linking(&self, linking: Linking) {
        self.linking.replace(Some(linking));
    }
}
