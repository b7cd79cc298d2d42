//! Names for values and blocks that are stable across all passes.
//!
//! The printer renumbers values each time, which would hide what changed. In a trace, a value keeps
//! its name from the input, and a pattern's replacement for `%sum` is called `%sum.1`. Names are
//! unique within a function, since a pass may move a value out of its region.

mod tables;

use std::cell::RefCell;
use std::ops::Range;

use pebble_ir::internal::Outline;
use pebble_ir::text::PrintOptions;
use pebble_ir::{Location, Module, Op, Value};

use self::tables::Tables;
use super::document::Substitution;
use crate::{Event, ValueList};

#[derive(Default)]
pub(super) struct Names {
    tables: RefCell<Tables>,
    /// The module's revision and first location after the last pass, to detect a new input.
    left: Option<(u64, Option<Location>)>,
    is_in_pass: bool,
    substituted: Vec<(Value, ValueList)>,
}

impl Names {
    /// Must be called on each event before anything is printed for it. Only `roots` may be printed.
    pub(super) fn follow(&mut self, module: &Module, event: Event<'_>, roots: &[Op]) {
        let first = || module.first_op(module.body()).map(|op| module.location(op));
        let tables = self.tables.get_mut();
        // A rollback frees values for reuse.
        tables.values.truncate(module.value_bound());
        match event {
            Event::Started { .. } if self.is_in_pass => tables.settle(module, roots),
            Event::Started { .. } | Event::PassStarted { .. } => {
                if self.left.take() != Some((module.revision(), first())) {
                    *tables = Tables::new(module);
                }
                self.is_in_pass = matches!(event, Event::PassStarted { .. });
                tables.settle(module, roots);
            }
            Event::Finished { .. } | Event::PassFinished { .. } => {
                tables.subjects.clear();
                if matches!(event, Event::PassFinished { .. }) {
                    self.is_in_pass = false;
                    tables.settle(module, roots);
                }
                self.left = Some((module.revision(), first()));
            }
            Event::Entered { op, .. } | Event::Visited { op } => {
                let stem =
                    module.results(op).iter().next().map(|it| tables.name(module, it).stem.clone());
                if matches!(event, Event::Visited { .. }) {
                    tables.subjects.clear();
                }
                tables.subjects.push(stem);
            }
            Event::Left { .. } | Event::GreedyStarted => _ = tables.subjects.pop(),
            Event::Returned { values, .. } | Event::Simplified { values, .. } => {
                tables.name_arguments(module, values);
                self.substituted = values.to_vec();
            }
            // Name the results in order of creation, so that names do not depend on the order of
            // printing.
            Event::Rewrote { created, .. } | Event::Connected { created } => {
                let live = created.iter().filter(|&&op| module.is_live(op));
                for result in live.flat_map(|&op| module.results(op).iter()) {
                    tables.name(module, result);
                }
            }
            _ => {}
        }
    }

    /// Prints `op`, and returns the text with the range of each operation in it. See
    /// [`Outline::omits`].
    pub(super) fn print(
        &self,
        module: &Module,
        op: Op,
        options: &PrintOptions,
        omits: &dyn Fn(Op, usize) -> bool,
    ) -> (String, Vec<(Op, Range<usize>)>) {
        let value_name = &|value| self.value(module, value);
        let block_name = &|block| self.tables.borrow_mut().label(module, block);
        Outline { value_name, block_name, omits }.print(module, op, options)
    }

    /// Prints `op` on one line, with `{...}` for each region.
    pub(super) fn op_line(&self, module: &Module, op: Op) -> String {
        let (text, _) =
            self.print(module, op, &PrintOptions::new().skip_regions(true), &|_, _| false);
        text.lines().map(str::trim).collect::<Vec<_>>().join(" ")
    }

    /// Returns the values that the last rewrite replaced.
    pub(super) fn substitutions(&self, module: &Module) -> Vec<Substitution> {
        let name = |value| self.value(module, value);
        let substitution = |(old, new): &(Value, ValueList)| Substitution {
            old: name(*old),
            new: new.iter().map(|&value| name(value)).collect(),
        };
        self.substituted.iter().map(substitution).collect()
    }

    fn value(&self, module: &Module, value: Value) -> String {
        self.tables.borrow_mut().name(module, value).text.clone()
    }
}
