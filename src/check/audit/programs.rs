//! Generates the programs that the command line asks for.

use std::sync::Arc;

use pebble_ir::{Context, Diagnostic, Module, text};

use crate::check::flags::GeneratorFlags;
use crate::cli::{self, Input};
use crate::random::{self, Family, Grammar, Program};

/// The maximum number of invalid or excluded programs to generate for one seed before failing.
const MOST_ATTEMPTS: u64 = 1_000;

pub(super) struct Programs<'a> {
    flags: &'a GeneratorFlags,
    grammar: Grammar,
    /// The families of whole programs that the dialects allow. With `(family, n)`, every `n`th seed
    /// uses that family.
    families: Vec<(Family, u64)>,
}

impl<'a> Programs<'a> {
    pub fn new(context: &Context, flags: &'a GeneratorFlags) -> Result<Programs<'a>, Diagnostic> {
        if let Some(path) = &flags.grammar {
            let input = Input::read(context, path)?;
            let grammar = Grammar::parse(context, &input.name, &input.text)?;
            return Ok(Programs { flags, grammar, families: Vec::new() });
        }
        let has = |name: &str| flags.dialects.iter().any(|it| it == name);
        let mut grammar = Grammar::parse(context, "<built-in grammar>", Grammar::BUILT_IN)?;
        let dialects = flags.dialects.iter().map(String::as_str).filter(|&it| it != "pebble");
        grammar.restrict(&Vec::from_iter(dialects))?;
        let families = [
            has("pebble").then_some((Family::Scalars, flags.dialects.len() as u64)),
            (has("affine") && has("memref") && has("arith")).then_some((Family::Buffers, 31)),
        ];
        Ok(Programs { flags, grammar, families: families.into_iter().flatten().collect() })
    }

    /// The program of `seed`, which is the same on every machine.
    pub fn get(&self, context: &Arc<Context>, seed: u64) -> Result<Module, Diagnostic> {
        let mut family = self.families.iter().find(|it| seed.is_multiple_of(it.1)).map(|it| it.0);
        let mut last_fault = None;
        for attempt in 0..MOST_ATTEMPTS {
            let text = match family.take() {
                Some(Family::Buffers) => {
                    Some(Program::new(Family::Buffers, seed).generate().0 + random::SHOW)
                }
                Some(family) => Some(Program::new(family, seed).generate().0),
                None => {
                    self.grammar.function("f", seed * MOST_ATTEMPTS + attempt, &self.flags.widths.0)
                }
            };
            let is_wanted = |text: &String| !self.flags.without.iter().any(|it| text.contains(it));
            let options =
                text::ParseOptions::new().file_name("<generated>").allow_unregistered(true);
            match text.filter(is_wanted).map(|text| text::parse_with(context, text, &options)) {
                Some(Ok(module)) => return Ok(module),
                Some(Err(fault)) => last_fault = Some(fault),
                None => {}
            }
        }
        let error =
            cli::error(format!("seed {seed} gives no valid program in {MOST_ATTEMPTS} attempts"));
        Err(match last_fault {
            // Render the fault here, because the error is reported with a different context.
            Some(fault) => error
                .note(format!("the last one was invalid:\n{}", fault.render(context).trim_end())),
            None => error
                .note("no statement can be generated with these dialects, --without or grammar"),
        })
    }
}
