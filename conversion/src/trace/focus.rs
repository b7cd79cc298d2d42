//! Filters the events down to those about one function.

use std::collections::BTreeSet;

use pebble_ir::{Module, Op, Traits};
use rustc_hash::FxHashSet;

use crate::{Event, Simplification};

/// How many other functions an error lists.
const MOST_NAMED: usize = 8;

#[derive(Default)]
pub(super) struct Focus {
    name: String,
    was_found: bool,
    /// The names of the other functions that were seen.
    others: BTreeSet<String>,
    /// The replacements that patterns have created for the function, followed by the function
    /// itself.
    functions: Vec<Op>,
    /// The function and the operations that it contained when the conversion began.
    members: FxHashSet<Op>,
    /// The nesting depth of entered operations. `is_inside` says whether the outermost is a member.
    depth: usize,
    is_inside: bool,
}

impl Focus {
    pub(super) fn new(name: &str) -> Focus {
        Focus { name: name.to_owned(), ..Focus::default() }
    }

    pub(super) fn functions(&self) -> &[Op] {
        &self.functions
    }

    /// Returns an error message if no pass has seen the function.
    pub(super) fn complaint(&self) -> Option<String> {
        let (name, others) = (&self.name, self.others.iter().map(String::as_str));
        let holds_it = |other: &&str| other.to_lowercase().contains(&name.to_lowercase());
        let near = pebble_ir::suggest(name, others.clone()).or(others.clone().find(holds_it));
        let hint = match near {
            Some(near) => format!("; did you mean @{near}?"),
            None if self.others.is_empty() => String::new(),
            None => {
                let more = if self.others.len() > MOST_NAMED { " and more" } else { "" };
                let named: Vec<_> = others.take(MOST_NAMED).collect();
                format!("; the functions are @{}{more}", named.join(", @"))
            }
        };
        (!self.was_found).then(|| format!("no conversion met a function called @{name}{hint}"))
    }

    /// Returns the functions among `ops` that have the requested name.
    fn find(&mut self, module: &Module, ops: impl Iterator<Item = Op>) -> Vec<Op> {
        let mut found = Vec::new();
        for op in ops.filter(|&op| module.is_live(op) && module.has_traits(op, Traits::FUNCTION)) {
            match module.symbol_name(op).map(|name| module.text(name)) {
                Some(name) if *name == self.name => found.push(op),
                Some(name) if !self.was_found => _ = self.others.insert(name.into()),
                _ => {}
            }
        }
        self.was_found |= !found.is_empty();
        found
    }

    /// Returns the part of `worklist` that is in the function.
    pub(super) fn start(&mut self, module: &Module, worklist: &[Op]) -> Vec<Op> {
        self.functions = self.find(module, worklist.iter().copied());
        self.members = self.functions.iter().flat_map(|&function| module.walk(function)).collect();
        worklist.iter().copied().filter(|op| self.members.contains(op)).collect()
    }

    pub(super) fn admits(&mut self, module: &Module, event: Event<'_>) -> bool {
        let holds = |op| module.ancestors(op).any(|outer| self.functions.contains(&outer));
        match event {
            Event::PassStarted { .. }
            | Event::PassFinished { .. }
            | Event::Simplified {
                by: Simplification::Constants | Simplification::Regions, ..
            } => {
                self.functions = self.find(module, module.walk(module.root()));
                return true;
            }
            Event::Entered { op, .. } => {
                if self.depth == 0 {
                    self.is_inside = self.members.contains(&op);
                }
                self.depth += 1;
            }
            Event::Left { .. } => self.depth -= 1,
            Event::Rewrote { created, .. } if self.is_inside => {
                let made = self.find(module, created.iter().copied());
                self.functions.splice(0..0, made);
            }
            Event::GreedyStarted => return true,
            Event::Visited { op } => self.is_inside = holds(op),
            Event::CastRemains { op, .. } => return holds(op),
            // A failure in another function decides the outcome too.
            Event::Failed { .. }
            | Event::Connected { .. }
            | Event::Reported { .. }
            | Event::Finished { .. } => return !self.members.is_empty(),
            _ => {}
        }
        self.is_inside
    }
}
