//! The pass `--convert`, whose options describe a whole conversion.
//!
//! A pass with its own conversion can accept the same options by calling [`configure`]:
//!
//! ```
//! use pebble_conversion::{Conversion, ConversionTarget, Mode, PassDef, convert_pass};
//!
//! const LOWER: PassDef = PassDef::new("lower", "Leave only builtin ops", |options, setup| {
//!     let target = ConversionTarget::new().legal("builtin");
//!     convert_pass::configure(Conversion::new(Mode::Full, target, Vec::new()), options, setup)
//! })
//! .options(convert_pass::OPTIONS);
//! ```

mod outcomes;
mod patterns;
mod table;
mod target;

use pebble_ir::{Diagnostic, Location, Module, Scope};

pub use self::patterns::list_patterns;
use crate::pass::unknown;
use crate::{Conversion, ConversionTarget, Mode, Pass, PassDef, PassOptions, PassRun, PassSetup};

/// `--convert`: by default a partial conversion with no patterns and an empty target.
pub const CONVERT: PassDef =
    PassDef::new("convert", "Run the conversion that its options describe", |options, setup| {
        let nothing = Conversion::new(Mode::Partial, ConversionTarget::new(), Vec::new());
        configure(nothing, options, setup)
    })
    .options(OPTIONS);

/// The options that [`configure`] reads.
pub const OPTIONS: &[(&str, &str)] = &[
    ("mode", "partial, full, analysis, or compare for a table of all three"),
    ("patterns", "Pattern sets or single patterns, in place of the pass's own"),
    ("rules", "Files of rules to use as well"),
    ("without", "Patterns to leave out"),
    ("benefit", "New benefits, each as PATTERN:NUMBER"),
    ("legal", "Dialects and ops that may stay"),
    ("illegal", "Dialects and ops that must go"),
    ("dynamic", "Dialects and ops that may stay only at some types, each as NAME:TYPE|TYPE"),
    ("recursive", "Dialects and ops that may stay with all that is nested in them"),
    ("fold", "Try an op's fold before its patterns (default 1)"),
    ROLLBACK,
    ("rollback", "Short for allow-pattern-rollback"),
    ("prune", "Skip patterns that the legalization graph calls dead ends (default 0)"),
    INDEX_WIDTH,
];

/// The option that [`index_width`] reads, with its help.
pub const INDEX_WIDTH: (&str, &str) = ("index-bitwidth", "The bit width of index");
/// MLIR's option for [`Conversion::rollback`], with its help.
pub const ROLLBACK: (&str, &str) =
    ("allow-pattern-rollback", "Undo a failed attempt and try the next pattern (default 1)");

/// Returns the bit width of `index` from `options`, or else from `setup`. A pass should build its
/// own patterns for this width before it calls [`configure`].
pub fn index_width(options: &PassOptions, setup: &PassSetup<'_>) -> Result<u32, Diagnostic> {
    // As in MLIR, zero asks for the default.
    let given = options.number(INDEX_WIDTH.0, 0..=64)?.filter(|&bits| bits > 0);
    Ok(given.map_or(setup.index_width, |bits| bits as u32))
}

/// Builds a pass that runs the conversion `defaults`, adjusted by the given [`OPTIONS`].
///
/// In the modes `analysis` and `compare`, the pass leaves the module unchanged and writes a table
/// to [`PassRun::output`].
pub fn configure(
    defaults: Conversion,
    options: &PassOptions,
    setup: &PassSetup<'_>,
) -> Result<Box<dyn Pass>, Diagnostic> {
    let mut conversion = defaults;
    conversion.index_width = index_width(options, setup)?;
    let mode = options.text("mode");
    conversion.mode = match mode {
        None => conversion.mode,
        Some("partial") => Mode::Partial,
        Some("full") => Mode::Full,
        Some("analysis" | "compare") => Mode::Analysis,
        Some(other) => {
            let known = ["partial", "full", "analysis", "compare"];
            return Err(unknown("mode", other, known.into_iter()));
        }
    };
    conversion.patterns = patterns::choose(conversion.patterns, options, setup)?;
    let foreign_names;
    (conversion.target, foreign_names) = target::mark(conversion.target, options, setup.context)?;
    let rollback = options.switch("rollback")?.or(options.switch(ROLLBACK.0)?);
    conversion.rollback = rollback.unwrap_or(conversion.rollback);
    conversion.folding = options.switch("fold")?.unwrap_or(conversion.folding);
    conversion.pruning = options.switch("prune")?.unwrap_or(conversion.pruning);
    Ok(Box::new(ConvertPass { conversion, compares: mode == Some("compare"), foreign_names }))
}

struct ConvertPass {
    conversion: Conversion,
    compares: bool,
    /// Names in the options that belong to no registered dialect. They are checked against the
    /// module, to catch typos.
    foreign_names: Vec<String>,
}

impl Pass for ConvertPass {
    fn run(&self, module: &mut Module, run: &mut PassRun<'_>) -> Result<(), Vec<Diagnostic>> {
        target::check_foreign(&self.foreign_names, module).map_err(|error| vec![error])?;
        let table = match self.conversion.mode {
            _ if self.compares => outcomes::compare(&self.conversion, module, run),
            Mode::Analysis => outcomes::analyze(&self.conversion, module, run),
            Mode::Partial | Mode::Full => return Pass::run(&self.conversion, module, run),
        };
        run.output.push_str(&table);
        Ok(())
    }

    fn conversion(&self) -> Option<&Conversion> {
        Some(&self.conversion)
    }

    fn scope(&self) -> Scope {
        if self.foreign_names.is_empty() { self.conversion.scope() } else { Scope::Module }
    }
}

fn error(message: String) -> Diagnostic {
    Diagnostic::error(Location::UNKNOWN, message)
}

/// Returns an "unknown `what`" error for `name`, for when there are too many known names to list.
fn unknown_among_many<'a>(
    what: &str,
    name: &str,
    known: impl IntoIterator<Item = &'a str>,
    advice: &str,
) -> Diagnostic {
    match pebble_ir::suggest(name, known) {
        Some(close) => error(format!("unknown {what} '{name}'; did you mean '{close}'?")),
        None => error(format!("unknown {what} '{name}'; {advice}")),
    }
}
