//! The trace as indented text.

use std::fmt::Display;
use std::io::{self, Write};

use pebble_ir::{Module, Op};

use super::names::{Names, position};
use crate::{Event, Legality, Mode};

#[derive(Default)]
pub(super) struct Narrator {
    names: Names,
    depth: usize,
    folds: bool,
    mode: Option<Mode>,
    /// What the target says of each entered operation, and whether it has had an attempt.
    entered: Vec<(Legality, bool)>,
}

impl Narrator {
    pub(super) fn tell(
        &mut self,
        out: &mut impl Write,
        module: &Module,
        event: Event<'_>,
    ) -> io::Result<()> {
        match event {
            Event::Started { conversion, worklist } => {
                let (mode, count) = (conversion.mode, worklist.len());
                let names = Names::new(module);
                *self = Narrator {
                    names,
                    folds: conversion.folding,
                    mode: Some(mode),
                    ..Narrator::default()
                };
                writeln!(
                    out,
                    "{mode} conversion of {count} op{}",
                    if count == 1 { "" } else { "s" }
                )
            }
            Event::Entered { op, legality } => self.enter(out, module, op, legality),
            Event::Trying { pattern } => {
                self.begin_attempt(out, pattern.is_none())?;
                match pattern {
                    Some(pattern) => self.line(
                        out,
                        format_args!(
                            "pattern '{}' (benefit {})",
                            pattern.name(),
                            pattern.current_benefit()
                        ),
                    )?,
                    None => self.line(out, "fold")?,
                }
                self.depth += 1;
                Ok(())
            }
            Event::Rewrote { created, modified, replaced } => {
                for (sign, ops) in [('-', replaced), ('~', modified), ('+', created)] {
                    for &op in ops.iter().filter(|&&op| module.is_live(op)) {
                        self.line(out, format_args!("{sign} {}", self.names.op_line(module, op)))?;
                    }
                }
                Ok(())
            }
            Event::Committed => self.end_attempt(out, "commit"),
            Event::Refused { refusal, rolled_back } => {
                let verb = if rolled_back { "roll back" } else { "does not apply" };
                self.end_attempt(out, format_args!("{verb}: {}", refusal.summary(module)))
            }
            Event::Left { legalized } => self.leave(out, legalized),
            Event::CastRemains { cast, .. } => self.line(out, cast.explain(module)),
            Event::Finished { succeeded, restored } => self.line(
                out,
                match (succeeded, restored) {
                    (true, false) => "the conversion succeeds",
                    (true, true) => "the analysis ends, and all is rolled back",
                    (false, true) => "the conversion fails, and all is rolled back",
                    (false, false) => "the conversion fails, and nothing is rolled back",
                },
            ),
        }
    }

    fn enter(
        &mut self,
        out: &mut impl Write,
        module: &Module,
        op: Op,
        legality: Legality,
    ) -> io::Result<()> {
        let name = module.name_of(op).escape_debug();
        let at = position(module, op)
            .filter(|_| self.depth == 0)
            .map_or(String::new(), |at| format!(" at {at}"));
        self.line(out, format_args!("'{name}'{at} is {legality}"))?;
        self.entered.push((legality, false));
        self.depth += 1;
        Ok(())
    }

    /// The driver is silent about a fold that does not apply.
    fn begin_attempt(&mut self, out: &mut impl Write, is_fold: bool) -> io::Result<()> {
        let is_first =
            self.entered.last_mut().is_some_and(|(_, tried)| !std::mem::replace(tried, true));
        if is_first && self.folds && !is_fold { self.line(out, "no fold") } else { Ok(()) }
    }

    fn end_attempt(&mut self, out: &mut impl Write, outcome: impl Display) -> io::Result<()> {
        self.line(out, outcome)?;
        self.depth -= 1;
        Ok(())
    }

    fn leave(&mut self, out: &mut impl Write, legalized: bool) -> io::Result<()> {
        if let (Some((legality, tried)), false) = (self.entered.pop(), legalized) {
            let cause = match (tried, self.folds) {
                (true, _) => "nothing else to try",
                (false, true) => "no fold and no pattern",
                (false, false) => "no pattern",
            };
            let may_stay = self.mode == Some(Mode::Partial)
                && self.entered.is_empty()
                && !legality.is_illegal();
            let effect = if may_stay {
                "it stays, as a partial conversion allows"
            } else {
                "it cannot be legalized"
            };
            self.line(out, format_args!("{cause}: {effect}"))?;
        }
        self.depth -= 1;
        Ok(())
    }

    fn line(&self, out: &mut impl Write, text: impl Display) -> io::Result<()> {
        writeln!(out, "{:indent$}{text}", "", indent = 2 * self.depth)
    }
}
