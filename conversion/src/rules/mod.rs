//! Rewrite rules written as text.
//!
//! A rule declares its parameters and lists source operations in MLIR's syntax. After `=>` come the
//! operations that replace the last source operation. Patterns in MLIR's `pdl` dialect are read as
//! rules too. `docs/rules.md` describes both.
//!
//! ```
//! use pebble_conversion::rules;
//! use pebble_ir::Context;
//!
//! let text = "
//!     version 1
//!     rule cast-and-back(%x: !T) benefit 2 {
//!       %wide = builtin.unrealized_conversion_cast %x : !T to i128
//!       %back = builtin.unrealized_conversion_cast %wide : i128 to !T
//!     =>
//!       %back = %x
//!     }";
//! let rules = rules::parse(&Context::new([]), "casts.rules", text).unwrap();
//! let pattern = rules[0].pattern();
//! assert_eq!((pattern.root(), pattern.current_benefit()), ("builtin.unrealized_conversion_cast", 2));
//! ```

// A file is parsed by `syntax`, and its names are resolved into a `definition`. For each
// combination of types that occurs, the IR parser builds a `template`, which the `matcher` applies.
// The `doc(hidden)` items are only for `pebble-refine`, and are not part of the stable API.
mod definition;
mod expression;
mod formulas;
mod functions;
mod matcher;
mod pdl;
mod syntax;
mod template;
#[doc(hidden)]
pub mod vocabulary;

use std::sync::Arc;

use pebble_ir::{Context, Diagnostic, Dialect, Location, Type};

use self::definition::Definition;
use self::matcher::Matcher;
use self::pdl::Pdl;
#[doc(hidden)]
pub use self::pdl::{Instance, Instances};
use self::template::Template;
use crate::{PassOptions, PassSetup, Pattern};

/// Parses the rules in `text`. Diagnostics refer to the text as `file_name`. Each rule must be well
/// typed for some choice of its type variables.
///
/// A text that contains `pdl.pattern` and does not start with `version` is parsed as PDL. A PDL
/// pattern that calls native code never applies.
pub fn parse(context: &Arc<Context>, file_name: &str, text: &str) -> Result<Vec<Rule>, Diagnostic> {
    let rules = read(context, file_name, text)?;
    for rule in &rules {
        if let Form::Text { definition, .. } = &rule.0 {
            template::check_some_types(definition)?;
        }
    }
    Ok(rules)
}

/// Returns the patterns for rules that are embedded in a program, for example with `include_str!`.
/// The rules may use the operations of `dialects`.
///
/// # Panics
/// If the text is invalid.
pub fn embed(text: &str, dialects: &[&'static Dialect]) -> Vec<Pattern> {
    let context = Context::new(dialects.iter().copied());
    match read(&context, "<embedded rules>", text) {
        Ok(rules) => rules.iter().map(Rule::pattern).collect(),
        Err(fault) => {
            let line = context.file_position(fault.location).map_or(0, |position| position.line);
            panic!("line {line} of the embedded rules: {}", fault.message)
        }
    }
}

/// Loads the files named by the option `rules`, and returns their rules as patterns.
pub(crate) fn load(
    options: &PassOptions,
    setup: &PassSetup<'_>,
) -> Result<Vec<Pattern>, Diagnostic> {
    let mut patterns = Vec::new();
    for path in options.list("rules")? {
        let text = (setup.read_file)(path).map_err(|reason| {
            Diagnostic::error(Location::UNKNOWN, format!("rules={path}: {reason}"))
        })?;
        for rule in parse(setup.context, path, &text)? {
            if let Form::Pdl(pdl) = &rule.0
                && let Some(why) = &pdl.obstacle
            {
                let message = format!("the pattern '{}' cannot be applied: {why}", pdl.name);
                return Err(Diagnostic::error(pdl.location, message));
            }
            patterns.push(rule.pattern());
        }
    }
    Ok(patterns)
}

fn read(context: &Arc<Context>, file_name: &str, text: &str) -> Result<Vec<Rule>, Diagnostic> {
    let source = context
        .add_source(file_name, text)
        .ok_or_else(|| Diagnostic::error(Location::UNKNOWN, "the rule file is too large"))?;
    let is_code = |line: &&str| !line.is_empty() && !line.starts_with("//");
    let first_line = text.trim_start_matches('\u{feff}').lines().map(str::trim).find(is_code);
    if text.contains("pdl.pattern") && !first_line.is_some_and(|it| it.starts_with("version")) {
        let patterns = pdl::read(context, source)?.into_iter();
        return Ok(patterns.map(|pdl| Rule(Form::Pdl(Arc::new(pdl)))).collect());
    }
    let rules = syntax::parse(source)?.into_iter().map(|syntax| {
        let definition = Definition::new(Arc::clone(context), source.location(0), syntax)?;
        let outline = Template::outline(&definition, context)?;
        Ok(Rule(Form::Text { definition: Arc::new(definition), outline: Arc::new(outline) }))
    });
    rules.collect()
}

/// A rewrite rule. Its diagnostics, and any types passed to it, belong to the context that parsed
/// it.
#[derive(Clone, Debug)]
pub struct Rule(Form);

#[derive(Clone, Debug)]
enum Form {
    Text { definition: Arc<Definition>, outline: Arc<Template> },
    Pdl(Arc<Pdl>),
}

/// A name such as `!T` that stands for a type in a [`Rule`].
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeVariable {
    /// The name, including the `!`.
    name: String,
    /// The types that the variable ranges over.
    pub class: TypeClass,
}

/// The types that a [`TypeVariable`] ranges over.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TypeClass {
    /// Signless integers.
    Integer,
    /// Signless integers, `index`, and vectors and tensors of them.
    IntegerLike,
    /// Floats.
    Float,
}

impl Rule {
    /// Returns the rule's name.
    pub fn name(&self) -> &str {
        match &self.0 {
            Form::Text { definition, .. } => definition.name(),
            Form::Pdl(pdl) => &pdl.name,
        }
    }

    /// Returns the type variables: first the declared ones, then the others in order of appearance.
    #[doc(hidden)]
    pub fn type_variables(&self) -> &[TypeVariable] {
        match &self.0 {
            Form::Text { definition, .. } => &definition.syntax.type_variables,
            Form::Pdl(_) => &[],
        }
    }

    /// For a PDL pattern, returns its instances with unconstrained types drawn from `types`, or the
    /// reason why it cannot be checked. Returns `None` for other rules.
    #[doc(hidden)]
    pub fn instances(&self, types: &[Type]) -> Option<Result<Instances, String>> {
        let Form::Pdl(pdl) = &self.0 else { return None };
        Some(Instances::new(pdl, types))
    }

    /// Returns the rule as an ordinary pattern. It works with any driver, and in any context that
    /// has the rule's dialects.
    pub fn pattern(&self) -> Pattern {
        let (rule, outline) = match &self.0 {
            Form::Text { definition, outline } => (definition, outline),
            Form::Pdl(pdl) => return pdl.pattern(),
        };
        let root = rule.context.op_name_text(outline.root().name).to_owned();
        let matcher = Matcher::new(Arc::clone(rule), Arc::clone(outline));
        let pattern =
            Pattern::untyped(self.name().to_owned(), root, None, move |op, _, rewriter| {
                matcher.rewrite(op, rewriter)
            })
            .function_scoped();
        let mut pattern =
            pattern.benefit(rule.syntax.benefit).generates(matcher::generated(rule, outline));
        pattern.producers = matcher::producers(rule, outline);
        functions::example(rule, outline).into_iter().fold(pattern, Pattern::example)
    }

    /// Returns the rule as IR functions for a checker, with the scalar `types` for its type
    /// variables. Fails if the rule is ill typed for these types.
    ///
    /// The rule is correct if `@tgt` refines `@src`. Both take the rule's parameters as arguments,
    /// and the constant parameters are never poison. `@src` has undefined behavior when the
    /// precondition does not hold.
    ///
    /// `@applies` takes the same arguments and returns the precondition, and `@never` returns
    /// false. The rule therefore never applies if `@applies` refines `@never`.
    ///
    /// # Panics
    /// If there is not one type for each variable.
    #[doc(hidden)]
    pub fn pair(&self, types: &[Type]) -> Result<String, Diagnostic> {
        let Form::Text { definition: rule, .. } = &self.0 else {
            return Err(Diagnostic::error(Location::UNKNOWN, "a PDL pattern has instances"));
        };
        assert!(types.len() == self.type_variables().len(), "give one type for each type variable");
        let names = vocabulary::Vocabulary::of(&rule.context).ok_or_else(|| {
            Diagnostic::error(
                Location::UNKNOWN,
                "no dialect has the operations to check a rule with",
            )
        })?;
        let text = functions::pair(rule, &Template::new(rule, &rule.context, types)?, types, names);
        Ok(vocabulary::spell_out(&rule.context, text))
    }
}
