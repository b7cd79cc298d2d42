//! The trace as indented text.

use std::fmt::Display;
use std::io::{self, Write};

use pebble_ir::{Module, Op};
use rustc_hash::FxHashMap;

use super::names::Names;
use super::position;
use crate::{Event, Legality, Mode, Simplification};

#[derive(Default)]
pub(super) struct Narrator {
    names: Names,
    depth: usize,
    folds: bool,
    mode: Option<Mode>,
    /// The legality of each entered operation, and whether any attempt was made on it.
    entered: Vec<(Legality, bool)>,
    /// The one-line text of operations, saved before a pattern could move their regions or erase
    /// them.
    headings: FxHashMap<Op, String>,
    may_roll_back: bool,
    /// Whether the conversion has stopped because it needs a rollback, which is disabled.
    has_stopped: bool,
    /// The patterns that were not tried on the innermost entered operation because of that stop.
    untried: Vec<String>,
    /// The module's revision when the pass began, or `None` once the pass has reported a step.
    silent_since: Option<u64>,
    /// The text and position of the operation that the greedy driver is visiting.
    visited: (String, String),
}

impl Narrator {
    pub(super) fn tell(
        &mut self,
        out: &mut impl Write,
        module: &Module,
        event: Event<'_>,
        roots: &[Op],
    ) -> io::Result<()> {
        self.names.follow(module, event, roots);
        match event {
            Event::PassStarted { name } => {
                self.silent_since = Some(module.revision());
                writeln!(out, "pass --{name}")
            }
            Event::PassFinished { errors } => match self.silent_since.take() {
                Some(_) if !errors.is_empty() => writeln!(out, "the pass fails"),
                Some(old) if old == module.revision() => writeln!(out, "the pass changes nothing"),
                Some(_) => writeln!(out, "the pass has run, and reports no steps"),
                None => Ok(()),
            },
            Event::Visited { op } => {
                self.visited = (self.names.op_line(module, op), at(module, op));
                Ok(())
            }
            Event::Simplified { by, .. } => self.simplify(out, module, by),
            Event::Untried { patterns } => {
                self.untried = patterns.iter().map(|it| format!("'{}'", it.name())).collect();
                Ok(())
            }
            Event::Connected { created } => {
                let is_shown = |&&op: &&Op| module.ancestors(op).any(|it| roots.contains(&it));
                created.iter().filter(is_shown).try_for_each(|&op| {
                    writeln!(out, "at the end: + {}", self.names.op_line(module, op))
                })
            }
            Event::GreedyStarted
            | Event::Returned { .. }
            | Event::Failed { .. }
            | Event::Reported { .. } => Ok(()),
            Event::Started { conversion, worklist } => {
                let (mode, count) = (conversion.mode, worklist.len());
                let names = std::mem::take(&mut self.names);
                *self = Narrator {
                    names,
                    folds: conversion.folding,
                    mode: Some(mode),
                    may_roll_back: conversion.rollback || mode == Mode::Analysis,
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
                        let earlier = self.headings.get(&op).filter(|_| sign == '-').cloned();
                        let text = earlier.unwrap_or_else(|| self.names.op_line(module, op));
                        self.line(out, format_args!("{sign} {text}"))?;
                    }
                }
                self.names.substitutions(module).iter().try_for_each(|value| self.line(out, value))
            }
            Event::Committed => self.end_attempt(out, "commit"),
            Event::Refused { refusal, rolled_back } => {
                let verb = match (rolled_back, self.may_roll_back) {
                    _ if self.has_stopped => return self.end_attempt(out, "abandoned"),
                    (true, true) => "roll back",
                    (true, false) => "stop, since rollback is off",
                    (false, _) => "does not apply",
                };
                self.has_stopped = rolled_back && !self.may_roll_back;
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
                    (false, false) => "the conversion fails, and what it had committed stays",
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
        let at = if self.depth == 0 { at(module, op) } else { String::new() };
        if !legality.is_legal() && !module.regions(op).is_empty() {
            self.headings.insert(op, self.names.op_line(module, op));
        }
        self.line(out, format_args!("'{name}'{at} is {legality}"))?;
        self.entered.push((legality, false));
        self.depth += 1;
        Ok(())
    }

    /// Prints "no fold" before the first pattern, since a fold that does not apply has no event.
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
        let entered = self.entered.pop();
        if self.has_stopped {
            let untried = std::mem::take(&mut self.untried);
            if !untried.is_empty() {
                self.line(out, format_args!("never tried: {}", untried.join(", ")))?;
            }
        } else if let (Some((legality, tried)), false) = (entered, legalized) {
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

    fn simplify(
        &mut self,
        out: &mut impl Write,
        module: &Module,
        by: Simplification<'_>,
    ) -> io::Result<()> {
        self.silent_since = None;
        let action = match by {
            Simplification::Fold => "fold".to_owned(),
            Simplification::Pattern(pattern) => format!("pattern '{}'", pattern.name()),
            Simplification::Unused => "erase what is unused".to_owned(),
            Simplification::Constant => "pool a constant".to_owned(),
            Simplification::Constants => return writeln!(out, "pool the constants"),
            Simplification::Regions => return writeln!(out, "simplify the regions"),
        };
        let (text, at) = &self.visited;
        writeln!(out, "{action}{at}: {text}")?;
        self.names.substitutions(module).iter().try_for_each(|value| writeln!(out, "  {value}"))
    }

    fn line(&self, out: &mut impl Write, text: impl Display) -> io::Result<()> {
        writeln!(out, "{:indent$}{text}", "", indent = 2 * self.depth)
    }
}

fn at(module: &Module, op: Op) -> String {
    position(module, op).map_or(String::new(), |at| format!(" at {at}"))
}
