//! Everything that a tool knows by name: dialects, pattern sets and passes.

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

/// Patterns that go by one name, such as `arith-to-llvm`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PatternSet {
    /// Its name.
    pub name: &'static str,
    /// Which driver it is for.
    pub kind: PatternKind,
    /// Makes the patterns, for an `index` of this many bits.
    pub build: fn(u32) -> Vec<Pattern>,
}

impl PatternSet {
    /// A set for conversions.
    pub const fn conversion(name: &'static str, build: fn(u32) -> Vec<Pattern>) -> PatternSet {
        PatternSet { name, kind: PatternKind::Conversion, build }
    }

    /// A set that `--canonicalize` applies.
    pub const fn canonicalization(
        name: &'static str,
        build: fn(u32) -> Vec<Pattern>,
    ) -> PatternSet {
        PatternSet { name, kind: PatternKind::Canonicalization, build }
    }
}

type BuildPass = fn(&PassOptions, &PassSetup<'_>) -> Result<Box<dyn Pass>, Diagnostic>;

/// A pass by the name that the command line knows it by.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PassDef {
    /// Its name, without dashes in front.
    pub name: &'static str,
    /// What it does, in one line.
    pub summary: &'static str,
    /// Each option's name, with one line on it. Any other option is an error.
    pub options: &'static [(&'static str, &'static str)],
    /// Makes the pass from its options.
    pub build: BuildPass,
}

impl PassDef {
    /// A pass without options.
    pub const fn new(name: &'static str, summary: &'static str, build: BuildPass) -> PassDef {
        PassDef { name, summary, options: &[], build }
    }

    /// Lists its options.
    #[must_use]
    pub const fn options(self, options: &'static [(&'static str, &'static str)]) -> PassDef {
        PassDef { options, ..self }
    }
}

/// What a pass is made from, besides its options.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct PassSetup<'a> {
    /// The registry that the pass is in.
    pub registry: &'a Registry,
    /// The context of the modules that it will run on.
    pub context: &'a Arc<Context>,
    /// The bits in an `index`, unless an option of a pass in the pipeline says otherwise.
    pub index_width: u32,
    /// Reads a file that an option names. By default no file can be read.
    pub read_file: &'a dyn Fn(&str) -> Result<String, String>,
}

impl<'a> PassSetup<'a> {
    /// A setup with a 64-bit `index` and no files.
    pub fn new(registry: &'a Registry, context: &'a Arc<Context>) -> PassSetup<'a> {
        let read_file = &|_: &str| Err("files cannot be read here".to_owned());
        PassSetup { registry, context, index_width: 64, read_file }
    }
}

/// The dialects, pattern sets and passes of one tool.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Registry {
    /// Its dialects, besides `builtin`.
    pub dialects: Vec<&'static Dialect>,
    /// Its pattern sets. The pattern checker covers them all.
    pub pattern_sets: Vec<PatternSet>,
    /// Its passes.
    pub passes: Vec<PassDef>,
    /// The meanings of its external functions and globals.
    pub externals: Vec<Externals>,
}

impl Registry {
    /// Adds a dialect, in place of any with its name.
    #[must_use]
    pub fn dialect(mut self, dialect: &'static Dialect) -> Registry {
        self.dialects.retain(|known| known.name != dialect.name);
        self.dialects.push(dialect);
        self
    }

    /// Adds a pattern set, in place of any with its name.
    #[must_use]
    pub fn patterns(mut self, set: PatternSet) -> Registry {
        self.pattern_sets.retain(|known| known.name != set.name);
        self.pattern_sets.push(set);
        self
    }

    /// Adds a pass, in place of any with its name.
    #[must_use]
    pub fn pass(mut self, pass: PassDef) -> Registry {
        self.passes.retain(|known| known.name != pass.name);
        self.passes.push(pass);
        self
    }

    /// Adds meanings for symbols that modules declare and do not define. Every tool that is made
    /// from the registry sees them, ahead of earlier ones and of the runtime's.
    #[must_use]
    pub fn externals(mut self, externals: Externals) -> Registry {
        self.externals.push(externals);
        self
    }

    /// A new context with its dialects and externals.
    pub fn context(&self) -> Arc<Context> {
        Context::with_externals(self.dialects.iter().copied(), &self.externals)
    }

    /// Runs `passes` on `module`, such as `canonicalize,func.func(cse)`, and verifies it after each.
    /// They share one width of `index`, as in any [`Pipeline`]; by default that of the module's data layout.
    pub fn run(&self, module: &mut Module, passes: &str) -> Result<(), Vec<Diagnostic>> {
        let mut setup = PassSetup::new(self, module.context());
        let stated = module.stated_index_width().map_err(|error| vec![error])?;
        setup.index_width = stated.unwrap_or(setup.index_width);
        let pipeline = Pipeline::parse(&format!("builtin.module({passes})"), &setup);
        pipeline.map_err(|error| vec![error])?.run(module, &mut PassRun::default())
    }

    /// The pass called `name`, or an error with a suggestion.
    pub fn find_pass(&self, name: &str) -> Result<&PassDef, Diagnostic> {
        let found = self.passes.iter().find(|pass| pass.name == name);
        found.ok_or_else(|| unknown("pass", name, self.passes.iter().map(|pass| pass.name)))
    }

    /// The pattern set called `name`, or an error with a suggestion.
    pub fn find_patterns(&self, name: &str) -> Result<&PatternSet, Diagnostic> {
        let found = self.pattern_sets.iter().find(|set| set.name == name);
        found.ok_or_else(|| {
            unknown("pattern set", name, self.pattern_sets.iter().map(|set| set.name))
        })
    }
}

/// An error that `name` is no known `what`, with the closest name or else all of them.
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
