//! Rewrite rules written as text.
//!
//! A rule names its parameters, gives source operations in MLIR's syntax, and after `=>` the
//! operations that replace the last of them. `docs/rules.md` describes the format.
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

// A file is read into `syntax`, and its names are resolved into a `definition`. For each choice of
// types that it meets, the IR's parser makes a `template` of it, which the `matcher` applies.
// What is `doc(hidden)` here is for `pebble-refine` alone, and no part of the stable interface.
mod definition;
mod expression;
mod formulas;
mod functions;
mod matcher;
mod syntax;
mod template;
#[doc(hidden)]
pub mod vocabulary;

use std::sync::Arc;

use pebble_ir::{Context, Diagnostic, Dialect, Location, Type};

use self::definition::Definition;
use self::matcher::Matcher;
use self::template::Template;
use crate::{PassOptions, PassSetup, Pattern};

/// Reads the rules in `text`, which diagnostics call `file_name`. Each must be well typed for some
/// choice of its type variables.
pub fn parse(context: &Arc<Context>, file_name: &str, text: &str) -> Result<Vec<Rule>, Diagnostic> {
    let rules = read(context, file_name, text)?;
    rules.iter().try_for_each(|rule| template::check_some_types(&rule.definition))?;
    Ok(rules)
}

/// The patterns for rules that are part of a program, as with `include_str!`. The rules may use
/// the operations of `dialects`.
///
/// # Panics
/// If the text has a mistake.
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

/// The rules in each file that the option `rules` names, as patterns.
pub(crate) fn load(
    options: &PassOptions,
    setup: &PassSetup<'_>,
) -> Result<Vec<Pattern>, Diagnostic> {
    let mut patterns = Vec::new();
    for path in options.list("rules")? {
        let text = (setup.read_file)(path).map_err(|reason| {
            Diagnostic::error(Location::UNKNOWN, format!("rules={path}: {reason}"))
        })?;
        patterns.extend(parse(setup.context, path, &text)?.iter().map(Rule::pattern));
    }
    Ok(patterns)
}

fn read(context: &Arc<Context>, file_name: &str, text: &str) -> Result<Vec<Rule>, Diagnostic> {
    let source = context
        .add_source(file_name, text)
        .ok_or_else(|| Diagnostic::error(Location::UNKNOWN, "the rule file is too large"))?;
    let rules = syntax::parse(source)?.into_iter().map(|syntax| {
        let definition = Definition::new(Arc::clone(context), source.location(0), syntax)?;
        let outline = Template::outline(&definition, context)?;
        Ok(Rule { definition: Arc::new(definition), outline: Arc::new(outline) })
    });
    rules.collect()
}

/// A rewrite rule. Its diagnostics, and the types given to it, belong to the context that read it.
#[derive(Clone, Debug)]
pub struct Rule {
    definition: Arc<Definition>,
    outline: Arc<Template>,
}

/// A name such as `!T` that stands for a type in a [`Rule`].
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TypeVariable {
    /// Its name, with the `!`.
    name: String,
    /// The types that it stands for.
    pub class: TypeClass,
}

/// The types that a [`TypeVariable`] stands for.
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
    /// Its name.
    pub fn name(&self) -> &str {
        self.definition.name()
    }

    /// Its type variables: those that it declares, then the others as they appear.
    #[doc(hidden)]
    pub fn type_variables(&self) -> &[TypeVariable] {
        &self.definition.syntax.type_variables
    }

    /// The rule as an ordinary pattern, for any driver and any context with its dialects.
    pub fn pattern(&self) -> Pattern {
        let (rule, outline) = (&self.definition, &self.outline);
        let root = rule.context.op_name_text(outline.root().name).to_owned();
        let matcher = Matcher::new(Arc::clone(rule), Arc::clone(outline));
        let pattern =
            Pattern::untyped(self.name().to_owned(), root, None, move |op, _, rewriter| {
                matcher.rewrite(op, rewriter)
            })
            .function_scoped();
        let pattern =
            pattern.benefit(rule.syntax.benefit).generates(matcher::generated(rule, outline));
        functions::example(rule, outline).into_iter().fold(pattern, Pattern::example)
    }

    /// The rule as functions for a checker, with scalar `types` for its type
    /// variables. It fails where the rule is ill typed at these.
    ///
    /// The rule is right if `@tgt` refines `@src`. Both take its parameters, constants among them
    /// as arguments that are never poison, and `@src` has undefined behavior where the precondition does
    /// not hold. `@applies` takes the same arguments and gives the precondition, and `@never` gives
    /// false, so the rule is idle if `@applies` refines `@never`.
    ///
    /// # Panics
    /// If there is not one type for each variable.
    #[doc(hidden)]
    pub fn pair(&self, types: &[Type]) -> Result<String, Diagnostic> {
        let rule = &self.definition;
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
