//! The conversion target, which says which operations may remain after a conversion.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use pebble_ir::builtin::ModuleOp;
use pebble_ir::{Module, Op, OpKind, OpName, Scope};

/// The legality of one operation under a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Legality {
    /// The operation may remain.
    Legal,
    /// The operation may remain, and so may everything nested in it.
    RecursivelyLegal,
    /// The operation must be converted.
    Illegal,
    /// The operation must be converted, because it fails the target's condition for its kind.
    DynamicallyIllegal,
    /// The target does not mention the operation. It may remain after a partial conversion, but not
    /// after a full one.
    Unmarked,
}

impl Legality {
    /// Returns whether the operation may remain in every mode.
    pub fn is_legal(self) -> bool {
        matches!(self, Legality::Legal | Legality::RecursivelyLegal)
    }

    /// Returns whether the operation must be converted in every mode.
    pub fn is_illegal(self) -> bool {
        matches!(self, Legality::Illegal | Legality::DynamicallyIllegal)
    }
}

impl std::fmt::Display for Legality {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(match self {
            Legality::Legal => "legal",
            Legality::RecursivelyLegal => "recursively legal",
            Legality::Illegal => "illegal",
            Legality::DynamicallyIllegal => "dynamically illegal",
            Legality::Unmarked => "unmarked",
        })
    }
}

/// How a target marks a kind of operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Marking {
    /// All operations of this kind may remain.
    Legal,
    /// All operations of this kind must be converted.
    Illegal,
    /// A callback decides for each operation.
    Dynamic,
    /// The target does not mention this kind.
    Unmarked,
}

impl std::fmt::Display for Marking {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(match self {
            Marking::Legal => "legal",
            Marking::Illegal => "illegal",
            Marking::Dynamic => "dynamic",
            Marking::Unmarked => "unmarked",
        })
    }
}

type Condition = dyn Fn(&Module, Op) -> bool + Send + Sync;

#[derive(Clone)]
enum Entry {
    Legal,
    Illegal,
    Dynamic(Arc<Condition>, Scope),
}

/// Specifies which operations may remain after a conversion.
///
/// A name with a dot refers to an operation, and a name without one to a dialect. An entry for an
/// operation overrides the entry for its dialect, and a later entry overrides an earlier one of the
/// same name. `builtin.module` is legal by default.
///
/// ```
/// use pebble_conversion::{ConversionTarget, Marking};
/// use pebble_ir::Type;
///
/// let target = ConversionTarget::new()
///     .legal("llvm")
///     .illegal("arith")
///     .dynamic("arith.addi", |module, op| module.result_types(op).eq([Type::I32]));
/// assert_eq!(target.marking("arith.muli"), Marking::Illegal);
/// assert_eq!(target.marking("arith.addi"), Marking::Dynamic);
/// ```
#[derive(Clone)]
pub struct ConversionTarget {
    entries: IndexMap<String, Entry>,
    recursive: IndexSet<String>,
    otherwise: Option<Entry>,
    pub(crate) advice: fn(&Module, Op) -> Option<&'static str>,
}

impl Default for ConversionTarget {
    fn default() -> ConversionTarget {
        ConversionTarget::new()
    }
}

impl ConversionTarget {
    /// Creates a target in which `builtin.module` is legal and everything else is unmarked.
    pub fn new() -> ConversionTarget {
        let entries = IndexMap::new();
        ConversionTarget {
            entries,
            recursive: IndexSet::new(),
            otherwise: None,
            advice: |_, _| None,
        }
        .legal(ModuleOp::NAME)
    }

    fn mark(mut self, name: &str, entry: Entry) -> ConversionTarget {
        self.entries.insert(name.to_owned(), entry);
        self
    }

    /// Sets a callback whose text is added as a note to the error for an operation that cannot be
    /// legalized.
    #[must_use]
    pub fn advice(self, advice: fn(&Module, Op) -> Option<&'static str>) -> ConversionTarget {
        ConversionTarget { advice, ..self }
    }

    /// Marks an operation or dialect as legal.
    #[must_use]
    pub fn legal(self, name: &str) -> ConversionTarget {
        self.mark(name, Entry::Legal)
    }

    /// Marks an operation or dialect as illegal.
    #[must_use]
    pub fn illegal(self, name: &str) -> ConversionTarget {
        self.mark(name, Entry::Illegal)
    }

    /// Marks an operation or dialect as legal where `is_legal` returns true, and illegal elsewhere.
    #[must_use]
    pub fn dynamic(
        self,
        name: &str,
        is_legal: impl Fn(&Module, Op) -> bool + Send + Sync + 'static,
    ) -> ConversionTarget {
        self.mark(name, Entry::Dynamic(Arc::new(is_legal), Scope::Module))
    }

    /// Makes everything nested in a legal operation of this name or dialect legal too.
    #[must_use]
    pub fn recursive(mut self, name: &str) -> ConversionTarget {
        self.recursive.insert(name.to_owned());
        self
    }

    /// Marks every operation that has no entry as legal.
    #[must_use]
    pub fn otherwise_legal(mut self) -> ConversionTarget {
        self.otherwise = Some(Entry::Legal);
        self
    }

    /// Uses `is_legal` to decide the legality of every operation that has no entry.
    #[must_use]
    pub fn otherwise(
        mut self,
        is_legal: impl Fn(&Module, Op) -> bool + Send + Sync + 'static,
    ) -> ConversionTarget {
        self.otherwise = Some(Entry::Dynamic(Arc::new(is_legal), Scope::Module));
        self
    }

    /// Declares that the callbacks added so far read only the function that contains their
    /// operation.
    #[must_use]
    pub fn function_scoped(mut self) -> ConversionTarget {
        for entry in self.entries.values_mut().chain(&mut self.otherwise) {
            if let Entry::Dynamic(_, scope) = entry {
                *scope = Scope::Function;
            }
        }
        self
    }

    /// Returns how much of the module the callbacks need to read. This is the whole module unless
    /// `builtin.module` is marked legal.
    pub fn scope(&self) -> Scope {
        let scope = |entry: &Entry| match *entry {
            Entry::Dynamic(_, scope) => scope,
            Entry::Legal | Entry::Illegal => Scope::Function,
        };
        let root_stays = self.marking(ModuleOp::NAME) == Marking::Legal;
        let of_root = if root_stays { Scope::Function } else { Scope::Module };
        self.entries.values().chain(&self.otherwise).map(scope).fold(of_root, Scope::max)
    }

    /// Returns how the target marks operations called `name`.
    pub fn marking(&self, name: &str) -> Marking {
        match self.resolve(name).entry {
            Some(Entry::Legal) => Marking::Legal,
            Some(Entry::Illegal) => Marking::Illegal,
            Some(Entry::Dynamic(..)) => Marking::Dynamic,
            None => Marking::Unmarked,
        }
    }

    /// Returns the legality of `op`.
    pub fn legality(&self, module: &Module, op: Op) -> Legality {
        self.resolve(module.name_of(op)).legality(module, op)
    }

    /// Returns whether everything nested in a legal operation called `name` is legal too.
    pub(crate) fn is_recursive(&self, name: &str) -> bool {
        self.resolve(name).is_recursive
    }

    fn resolve(&self, name: &str) -> Resolved<'_> {
        let dialect = name.split_once('.').map_or(name, |(dialect, _)| dialect);
        let entry = self.entries.get(name).or_else(|| self.entries.get(dialect));
        let entry = entry.or(self.otherwise.as_ref());
        Resolved {
            entry,
            is_always_legal: matches!(entry, Some(Entry::Legal)),
            is_recursive: self.recursive.contains(name) || self.recursive.contains(dialect),
        }
    }
}

impl std::fmt::Debug for ConversionTarget {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_map().entries(self.entries.keys().map(|name| (name, self.marking(name)))).finish()
    }
}

#[derive(Clone, Copy)]
struct Resolved<'a> {
    entry: Option<&'a Entry>,
    is_always_legal: bool,
    is_recursive: bool,
}

impl Resolved<'_> {
    #[inline]
    fn legality(self, module: &Module, op: Op) -> Legality {
        match self.entry {
            None => Legality::Unmarked,
            Some(Entry::Illegal) => Legality::Illegal,
            Some(Entry::Dynamic(is_legal, _)) if !is_legal(module, op) => {
                Legality::DynamicallyIllegal
            }
            Some(_) if self.is_recursive => Legality::RecursivelyLegal,
            Some(_) => Legality::Legal,
        }
    }
}

/// A target with a cache, so that each operation name is looked up only once.
pub(crate) struct TargetTable<'a> {
    target: &'a ConversionTarget,
    by_name: Vec<Option<Resolved<'a>>>,
}

impl<'a> TargetTable<'a> {
    pub(crate) fn new(target: &'a ConversionTarget) -> TargetTable<'a> {
        TargetTable { target, by_name: Vec::new() }
    }

    #[inline]
    pub(crate) fn legality(&mut self, module: &Module, op: Op) -> Legality {
        self.resolve(module, module.op_name(op)).legality(module, op)
    }

    /// Returns whether operations called `name` are unconditionally legal.
    #[inline]
    pub(crate) fn is_always_legal(&mut self, module: &Module, name: OpName) -> bool {
        match self.by_name.get(name.index()) {
            Some(Some(resolved)) => resolved.is_always_legal,
            _ => self.look_up(module, name).is_always_legal,
        }
    }

    #[inline]
    fn resolve(&mut self, module: &Module, name: OpName) -> Resolved<'a> {
        match self.by_name.get(name.index()) {
            Some(&Some(resolved)) => resolved,
            _ => self.look_up(module, name),
        }
    }

    #[cold]
    fn look_up(&mut self, module: &Module, name: OpName) -> Resolved<'a> {
        self.by_name.resize(self.by_name.len().max(name.index() + 1), None);
        *self.by_name[name.index()].insert(self.target.resolve(module.op_name_text(name)))
    }
}
