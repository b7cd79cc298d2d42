//! A named rewrite of one kind of operation.

use std::borrow::Cow;
use std::sync::Arc;

use pebble_ir::{Context, Dialect, Module, Op, OpDef, OpKind, OpName, Scope};

use crate::{Adaptor, Rewriter, TypeConverter};

/// The result of a pattern: `Ok` if it rewrote the operation, or else the reason why it did not.
pub type MatchResult = Result<(), Mismatch>;

/// Why a pattern does not apply, as a clause for the user: "the divisor is not a constant".
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Mismatch(Cow<'static, str>);

impl From<&'static str> for Mismatch {
    fn from(reason: &'static str) -> Mismatch {
        Mismatch(reason.into())
    }
}

impl From<String> for Mismatch {
    fn from(reason: String) -> Mismatch {
        Mismatch(reason.into())
    }
}

type Body = dyn Fn(Op, &Adaptor, &mut Rewriter<'_>) -> MatchResult + Send + Sync;

/// A named rewrite of one kind of operation, which is called the pattern's root.
///
/// A pattern that succeeds must replace, erase or modify its root. It may fail at any point, even
/// after editing the IR, since the driver rolls its edits back.
///
/// ```
/// use pebble_conversion::Pattern;
/// use pebble_ir::builtin::UnrealizedCast;
///
/// let pattern = Pattern::new("drop-unused-cast", |cast: UnrealizedCast, rw| {
///     if cast.outputs(rw).iter().any(|output| rw.is_used(output)) {
///         return Err("a result is used".into());
///     }
///     rw.erase_op(cast);
///     Ok(())
/// });
/// assert_eq!(pattern.root(), "builtin.unrealized_conversion_cast");
/// ```
#[derive(Clone)]
pub struct Pattern {
    name: Cow<'static, str>,
    root: Cow<'static, str>,
    /// The definition of the root, for when several dialects define an operation of that name.
    definition: Option<&'static OpDef>,
    benefit: u16,
    generated: Vec<Cow<'static, str>>,
    examples: Vec<Cow<'static, str>>,
    is_recursive: bool,
    skips_solver: bool,
    scope: Scope,
    pub(crate) may_add_symbols: bool,
    types: Option<TypeConverter>,
    /// What must define some of the root's operands, by their index, for it to match.
    pub(crate) producers: Vec<(usize, Producer)>,
    pub(crate) body: Arc<Body>,
}

/// The kind of operation that defines an operand.
#[derive(Clone)]
pub(crate) enum Producer {
    Constant,
    Named(Box<str>),
}

impl Pattern {
    /// Creates a pattern that does not convert types. It works with every driver.
    pub fn new<K: OpKind>(
        name: impl Into<Cow<'static, str>>,
        rewrite: impl Fn(K, &mut Rewriter<'_>) -> MatchResult + Send + Sync + 'static,
    ) -> Pattern {
        Pattern::untyped(name, K::NAME, None, move |op, _, rewriter| {
            rewrite(K::assume(op), rewriter)
        })
    }

    /// Creates a pattern that receives its operands converted by `types`.
    pub fn converting<K: OpKind>(
        name: impl Into<Cow<'static, str>>,
        types: &TypeConverter,
        rewrite: impl Fn(K, &Adaptor, &mut Rewriter<'_>) -> MatchResult + Send + Sync + 'static,
    ) -> Pattern {
        Pattern::untyped(name, K::NAME, Some(types), move |op, operands, rewriter| {
            rewrite(K::assume(op), operands, rewriter)
        })
    }

    /// Creates a pattern whose root is given by name and need not be registered.
    pub fn untyped(
        name: impl Into<Cow<'static, str>>,
        root: impl Into<Cow<'static, str>>,
        types: Option<&TypeConverter>,
        rewrite: impl Fn(Op, &Adaptor, &mut Rewriter<'_>) -> MatchResult + Send + Sync + 'static,
    ) -> Pattern {
        Pattern::with_body(name.into(), root.into(), types, Arc::new(rewrite))
    }

    fn with_body(
        name: Cow<'static, str>,
        root: Cow<'static, str>,
        types: Option<&TypeConverter>,
        body: Arc<Body>,
    ) -> Pattern {
        Pattern {
            name,
            root,
            definition: None,
            benefit: 1,
            generated: Vec::new(),
            examples: Vec::new(),
            is_recursive: false,
            skips_solver: false,
            scope: Scope::Module,
            may_add_symbols: true,
            types: types.cloned(),
            producers: Vec::new(),
            body,
        }
    }

    /// Sets the benefit (default: 1). Among patterns with the same root, the highest is tried
    /// first.
    #[must_use]
    pub fn benefit(mut self, benefit: u16) -> Pattern {
        self.benefit = benefit;
        self
    }

    /// Marks the pattern as too hard for an SMT solver. A check that would use a solver runs the
    /// pattern's instances instead, and reports the verdict as sampled.
    #[must_use]
    pub fn without_solver(mut self) -> Pattern {
        self.skips_solver = true;
        self
    }

    /// Returns whether the pattern is checked [without a solver](Self::without_solver).
    #[doc(hidden)]
    pub fn skips_solver(&self) -> bool {
        self.skips_solver
    }

    /// Restricts the pattern to the definition of its root in one of `dialects`. The pattern is
    /// then ignored in a context that lacks this dialect or has a different operation of the same
    /// name.
    #[must_use]
    pub fn within(mut self, dialects: &[&'static Dialect]) -> Pattern {
        let own = dialects.iter().filter(|dialect| self.root.starts_with(dialect.name));
        self.definition =
            own.flat_map(|dialect| dialect.ops).find(|op| op.name == self.root).copied();
        self
    }

    /// Returns whether `context` has the operation definition that the pattern is written for.
    #[doc(hidden)]
    pub fn fits(&self, context: &Context) -> bool {
        let known = || Some(context.op_definition(context.find_op_name(&self.root)?));
        self.definition.is_none_or(|own| known() == Some(own))
    }

    /// Declares operations that the pattern may create, for the
    /// [`LegalizationGraph`](crate::LegalizationGraph).
    #[must_use]
    pub fn generates<N: Into<Cow<'static, str>>>(
        mut self,
        names: impl IntoIterator<Item = N>,
    ) -> Pattern {
        self.generated.extend(names.into_iter().map(Into::into));
        self
    }

    /// Adds the text of a function in which the pattern applies, for the pattern checker. A pattern
    /// needs an example if it inspects more than its root's types, properties and constant
    /// operands.
    #[must_use]
    pub fn example(mut self, text: impl Into<Cow<'static, str>>) -> Pattern {
        self.examples.push(text.into());
        self
    }

    /// Allows a conversion to apply the pattern to its own output, which otherwise counts as a
    /// cycle.
    #[must_use]
    pub fn recursive(mut self) -> Pattern {
        self.is_recursive = true;
        self
    }

    /// Declares that the pattern stays within [`Scope::Function`]. It must access other symbols
    /// only through [`Rewriter::symbol`], [`Rewriter::declare_symbol`],
    /// [`Rewriter::fresh_symbol`] and [`Rewriter::declare_fresh_symbol`].
    #[must_use]
    pub fn function_scoped(mut self) -> Pattern {
        self.scope = Scope::Function;
        self
    }

    /// Declares that neither the pattern nor its type converter gives the module a new symbol name.
    /// See [`Pass::may_add_symbols`](crate::Pass::may_add_symbols).
    #[must_use]
    pub fn adds_no_symbols(mut self) -> Pattern {
        self.may_add_symbols = false;
        self
    }

    /// Returns how much of the module the pattern and its type converter need to access.
    pub fn scope(&self) -> Scope {
        self.scope.max(self.types.as_ref().map_or(Scope::Function, TypeConverter::scope))
    }

    /// Returns the pattern's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Returns the name of the operation that the pattern rewrites.
    pub fn root(&self) -> &str {
        &self.root
    }

    /// Returns the pattern's benefit.
    pub fn current_benefit(&self) -> u16 {
        self.benefit
    }

    /// Returns the names of the operations that the pattern declares it may create.
    pub fn generated(&self) -> impl ExactSizeIterator<Item = &str> {
        self.generated.iter().map(|name| &**name)
    }

    /// Returns the examples that were added for the pattern checker.
    pub fn examples(&self) -> impl ExactSizeIterator<Item = &str> {
        self.examples.iter().map(|text| &**text)
    }

    /// Returns the pattern's type converter, if it has one.
    pub fn types(&self) -> Option<&TypeConverter> {
        self.types.as_ref()
    }

    /// A quick test that is false only if the pattern cannot match `op`. It gives no reason, so
    /// only the greedy driver uses it.
    #[inline]
    pub(crate) fn may_match(&self, module: &Module, op: Op) -> bool {
        self.producers.iter().all(|(index, producer)| {
            module.operands(op).get(*index).is_some_and(|&operand| match producer {
                Producer::Constant => module.constant_value(operand).is_some(),
                Producer::Named(name) => {
                    module.defining_op(operand).is_some_and(|it| module.name_of(it) == &**name)
                }
            })
        })
    }

    pub(crate) fn is_recursive(&self) -> bool {
        self.is_recursive
    }
}

impl std::fmt::Debug for Pattern {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} on {} (benefit {})", self.name, self.root, self.benefit)
    }
}

/// Patterns grouped by root, in the order in which they are tried.
pub(crate) struct PatternIndex<'a>(Vec<Vec<&'a Pattern>>);

impl<'a> PatternIndex<'a> {
    /// Orders each root's patterns by decreasing benefit, and otherwise keeps their order.
    pub(crate) fn new(context: &Context, patterns: impl IntoIterator<Item = &'a Pattern>) -> Self {
        let mut by_root: Vec<Vec<&Pattern>> = Vec::new();
        for pattern in patterns.into_iter().filter(|pattern| pattern.fits(context)) {
            let root = context.intern_op_name(pattern.root()).index();
            by_root.resize_with(by_root.len().max(root + 1), Vec::new);
            let place = by_root[root].partition_point(|other| other.benefit >= pattern.benefit);
            by_root[root].insert(place, pattern);
        }
        PatternIndex(by_root)
    }

    #[inline]
    pub(crate) fn of(&self, root: OpName) -> &[&'a Pattern] {
        self.0.get(root.index()).map_or(&[], Vec::as_slice)
    }

    /// One more than the greatest index of a root.
    pub(crate) fn root_bound(&self) -> usize {
        self.0.len()
    }
}
