//! The registry of a tool's dialects, pattern sets and passes.

use std::sync::Arc;

use pebble_ir::meaning::Externals;
use pebble_ir::{Context, Diagnostic, Dialect, Location, Module};

use super::{Pass, PassOptions, PassRun, Pipeline};
use crate::Pattern;

/// Which driver a [`PatternSet`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatternKind {
    /// A [`Conversion`](crate::Conversion).
    Conversion,
    /// The greedy driver of `--canonicalize`.
    Canonicalization,
}

/// A named set of patterns, such as `arith-to-llvm`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PatternSet {
    /// The name of the set.
    pub name: &'static str,
    /// The driver that the patterns are for.
    pub kind: PatternKind,
    /// Builds the patterns for the given bit width of `index`.
    pub build: fn(u32) -> Vec<Pattern>,
}

impl PatternSet {
    /// Creates a set for conversions.
    pub const fn conversion(name: &'static str, build: fn(u32) -> Vec<Pattern>) -> PatternSet {
        PatternSet { name, kind: PatternKind::Conversion, build }
    }

    /// Creates a set that `--canonicalize` applies.
    pub const fn canonicalization(
        name: &'static str,
        build: fn(u32) -> Vec<Pattern>,
    ) -> PatternSet {
        PatternSet { name, kind: PatternKind::Canonicalization, build }
    }
}

type BuildPass = fn(&PassOptions, &PassSetup<'_>) -> Result<Box<dyn Pass>, Diagnostic>;

/// The definition of a pass that can be named on the command line.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PassDef {
    /// The name of the pass, without leading dashes.
    pub name: &'static str,
    /// A one-line description of the pass.
    pub summary: &'static str,
    /// The name and one-line description of each option. Any other option is an error.
    pub options: &'static [(&'static str, &'static str)],
    /// Builds the pass from its options.
    pub build: BuildPass,
}

impl PassDef {
    /// Defines a pass without options.
    pub const fn new(name: &'static str, summary: &'static str, build: BuildPass) -> PassDef {
        PassDef { name, summary, options: &[], build }
    }

    /// Sets the options that the pass accepts.
    #[must_use]
    pub const fn options(self, options: &'static [(&'static str, &'static str)]) -> PassDef {
        PassDef { options, ..self }
    }
}

/// The environment in which a pass is built, apart from its options.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct PassSetup<'a> {
    /// The registry that the pass is in.
    pub registry: &'a Registry,
    /// The context of the modules that the pass will run on.
    pub context: &'a Arc<Context>,
    /// The bit width of `index`, unless an option of a pass in the pipeline overrides it.
    pub index_width: u32,
    /// Reads a file that an option names. By default no file can be read.
    pub read_file: &'a dyn Fn(&str) -> Result<String, String>,
}

impl<'a> PassSetup<'a> {
    /// Creates a setup with a 64-bit `index` and no access to files.
    pub fn new(registry: &'a Registry, context: &'a Arc<Context>) -> PassSetup<'a> {
        let read_file = &|_: &str| Err("files cannot be read here".to_owned());
        PassSetup { registry, context, index_width: 64, read_file }
    }
}

/// The dialects, pattern sets and passes of one tool.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Registry {
    /// The dialects, apart from `builtin`.
    pub dialects: Vec<&'static Dialect>,
    /// The pattern sets. The pattern checker covers all of them.
    pub pattern_sets: Vec<PatternSet>,
    /// The passes.
    pub passes: Vec<PassDef>,
    /// The meanings of external functions and globals.
    pub externals: Vec<Externals>,
}

impl Registry {
    /// Adds a dialect, replacing any of the same name.
    #[must_use]
    pub fn dialect(mut self, dialect: &'static Dialect) -> Registry {
        self.dialects.retain(|known| known.name != dialect.name);
        self.dialects.push(dialect);
        self
    }

    /// Adds a pattern set, replacing any of the same name.
    #[must_use]
    pub fn patterns(mut self, set: PatternSet) -> Registry {
        self.pattern_sets.retain(|known| known.name != set.name);
        self.pattern_sets.push(set);
        self
    }

    /// Adds a pass, replacing any of the same name.
    #[must_use]
    pub fn pass(mut self, pass: PassDef) -> Registry {
        self.passes.retain(|known| known.name != pass.name);
        self.passes.push(pass);
        self
    }

    /// Adds meanings for symbols that modules declare but do not define. Every tool built from the
    /// registry uses them. They take precedence over those added earlier and over the runtime's.
    #[must_use]
    pub fn externals(mut self, externals: Externals) -> Registry {
        self.externals.push(externals);
        self
    }

    /// Creates a context with the registry's dialects and externals.
    pub fn context(&self) -> Arc<Context> {
        Context::with_externals(self.dialects.iter().copied(), &self.externals)
    }

    /// Runs `passes`, such as `canonicalize,func.func(cse)`, on `module`, and verifies the module
    /// after each. As in any [`Pipeline`], the passes share one width of `index`. By default it
    /// comes from the module's data layout.
    pub fn run(&self, module: &mut Module, passes: &str) -> Result<(), Vec<Diagnostic>> {
        let mut setup = PassSetup::new(self, module.context());
        let stated = module.stated_index_width().map_err(|error| vec![error])?;
        setup.index_width = stated.unwrap_or(setup.index_width);
        let pipeline = Pipeline::parse(&format!("builtin.module({passes})"), &setup);
        pipeline.map_err(|error| vec![error])?.run(module, &mut PassRun::default())
    }

    /// Returns the pass called `name`, or an error with a suggestion.
    pub fn find_pass(&self, name: &str) -> Result<&PassDef, Diagnostic> {
        let found = self.passes.iter().find(|pass| pass.name == name);
        found.ok_or_else(|| unknown("pass", name, self.passes.iter().map(|pass| pass.name)))
    }

    /// Returns the pattern set called `name`, or an error with a suggestion.
    pub fn find_patterns(&self, name: &str) -> Result<&PatternSet, Diagnostic> {
        let found = self.pattern_sets.iter().find(|set| set.name == name);
        found.ok_or_else(|| {
            unknown("pattern set", name, self.pattern_sets.iter().map(|set| set.name))
        })
    }
}

/// Returns an "unknown `what`" error for `name`. It suggests the closest known name, or lists them
/// all.
pub(crate) fn unknown<'a>(
    what: &str,
    name: &str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Diagnostic {
    let hint = match pebble_ir::suggest(name, known.clone()) {
        Some(close) => format!("did you mean '{close}'?"),
        None if known.clone().next().is_none() => "there are none".to_owned(),
        None => format!("the choices are {}", known.collect::<Vec<_>>().join(", ")),
    };
    Diagnostic::error(Location::UNKNOWN, format!("unknown {what} '{name}'; {hint}"))
}
