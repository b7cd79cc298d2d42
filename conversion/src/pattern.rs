//! A named rewrite of one kind of operation.

use std::borrow::Cow;
use std::sync::Arc;

use pebble_ir::{Context, Dialect, Op, OpDef, OpKind, OpName, Scope};

use crate::{Adaptor, Rewriter, TypeConverter};

/// What a pattern gives: it rewrote the operation, or says why it did not.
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

/// A named rewrite of one kind of operation, its root.
///
/// A pattern must replace, erase or change its root. It may give up at any point, even after it
/// has edited the IR: the driver rolls that back.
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
    /// The definition that it is written for, where the name is not enough.
    definition: Option<&'static OpDef>,
    benefit: u16,
    generated: Vec<Cow<'static, str>>,
    examples: Vec<Cow<'static, str>>,
    is_recursive: bool,
    skips_solver: bool,
    scope: Scope,
    types: Option<TypeConverter>,
    pub(crate) body: Arc<Body>,
}

impl Pattern {
    /// A pattern that keeps types as they are. It suits every driver.
    pub fn new<K: OpKind>(
        name: impl Into<Cow<'static, str>>,
        rewrite: impl Fn(K, &mut Rewriter<'_>) -> MatchResult + Send + Sync + 'static,
    ) -> Pattern {
        Pattern::untyped(name, K::NAME, None, move |op, _, rewriter| {
            rewrite(K::assume(op), rewriter)
        })
    }

    /// A pattern that gets its operands as `types` converts them.
    pub fn converting<K: OpKind>(
        name: impl Into<Cow<'static, str>>,
        types: &TypeConverter,
        rewrite: impl Fn(K, &Adaptor, &mut Rewriter<'_>) -> MatchResult + Send + Sync + 'static,
    ) -> Pattern {
        Pattern::untyped(name, K::NAME, Some(types), move |op, operands, rewriter| {
            rewrite(K::assume(op), operands, rewriter)
        })
    }

    /// A pattern whose root is given by name, and need not be registered.
    pub fn untyped(
        name: impl Into<Cow<'static, str>>,
        root: impl Into<Cow<'static, str>>,
        types: Option<&TypeConverter>,
        rewrite: impl Fn(Op, &Adaptor, &mut Rewriter<'_>) -> MatchResult + Send + Sync + 'static,
    ) -> Pattern {
        Pattern {
            name: name.into(),
            root: root.into(),
            definition: None,
            benefit: 1,
            generated: Vec::new(),
            examples: Vec::new(),
            is_recursive: false,
            skips_solver: false,
            scope: Scope::Module,
            types: types.cloned(),
            body: Arc::new(rewrite),
        }
    }

    /// Sets the benefit, which starts at 1. Of one root's patterns, the highest is tried first.
    #[must_use]
    pub fn benefit(mut self, benefit: u16) -> Pattern {
        self.benefit = benefit;
        self
    }

    /// Says that a solver would not finish with it. A check with a solver then runs its instances,
    /// and its verdict there is sampled.
    #[must_use]
    pub fn without_solver(mut self) -> Pattern {
        self.skips_solver = true;
        self
    }

    /// Whether it is checked [without a solver](Self::without_solver).
    #[doc(hidden)]
    pub fn skips_solver(&self) -> bool {
        self.skips_solver
    }

    /// Keeps it to its root as one of `dialects` defines that. It is then left out in a context that
    /// lacks that dialect, or has another operation of the same name.
    #[must_use]
    pub fn within(mut self, dialects: &[&'static Dialect]) -> Pattern {
        let own = dialects.iter().filter(|dialect| self.root.starts_with(dialect.name));
        self.definition =
            own.flat_map(|dialect| dialect.ops).find(|op| op.name == self.root).copied();
        self
    }

    /// Whether `context` has the operation that it is written for.
    #[doc(hidden)]
    pub fn fits(&self, context: &Context) -> bool {
        let known = || Some(context.op_definition(context.find_op_name(&self.root)?));
        self.definition.is_none_or(|own| known() == Some(own))
    }

    /// Declares operations that it may make, for the [`LegalizationGraph`](crate::LegalizationGraph).
    #[must_use]
    pub fn generates<N: Into<Cow<'static, str>>>(
        mut self,
        names: impl IntoIterator<Item = N>,
    ) -> Pattern {
        self.generated.extend(names.into_iter().map(Into::into));
        self
    }

    /// Adds a function in which it applies, for the pattern checker. A pattern needs one if it
    /// looks at more than its root's types, properties and constant operands.
    #[must_use]
    pub fn example(mut self, text: impl Into<Cow<'static, str>>) -> Pattern {
        self.examples.push(text.into());
        self
    }

    /// Lets a conversion apply it to what it made itself. Otherwise that counts as a cycle.
    #[must_use]
    pub fn recursive(mut self) -> Pattern {
        self.is_recursive = true;
        self
    }

    /// Promises that it keeps within [`Scope::Function`]. It reaches other symbols only through
    /// [`Rewriter::symbol`], [`Rewriter::declare_symbol`] and [`Rewriter::fresh_symbol`].
    #[must_use]
    pub fn function_scoped(mut self) -> Pattern {
        self.scope = Scope::Function;
        self
    }

    /// What it needs to see.
    pub fn scope(&self) -> Scope {
        self.scope.max(self.types.as_ref().map_or(Scope::Function, TypeConverter::scope))
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name of the operation that it rewrites.
    pub fn root(&self) -> &str {
        &self.root
    }

    /// Its benefit.
    pub fn current_benefit(&self) -> u16 {
        self.benefit
    }

    /// The operations that it declares it may make.
    pub fn generated(&self) -> impl ExactSizeIterator<Item = &str> {
        self.generated.iter().map(|name| &**name)
    }

    /// Its examples.
    pub fn examples(&self) -> impl ExactSizeIterator<Item = &str> {
        self.examples.iter().map(|text| &**text)
    }

    /// The converter of its operands' types.
    pub fn types(&self) -> Option<&TypeConverter> {
        self.types.as_ref()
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

/// Patterns by root, in the order to try them.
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
