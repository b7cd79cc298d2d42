//! The top-level symbols of all groups, after each stage.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use pebble_ir::groups::{Outline, Position, redefinition};
use pebble_ir::{Context, Diagnostic, Name};
use rustc_hash::FxHashMap;

use super::group::Group;
use super::schedule::Task;

#[derive(Clone)]
pub(super) struct Symbol {
    pub(super) position: Position,
    /// The symbol's index within its group.
    index: usize,
    /// Whether the pass of this stage created the symbol through `Rewriter::declare_symbol`.
    pub(super) is_requested: bool,
    pub(super) outline: Arc<Outline>,
}

pub(super) struct Directory {
    stages: Vec<Stage>,
}

#[derive(Default)]
struct Stage {
    /// The first definition of each name in the text.
    symbols: FxHashMap<Name, Symbol>,
    redefinitions: Vec<(Name, Symbol)>,
}

impl Symbol {
    fn place(&self) -> (Position, usize) {
        (self.position, self.index)
    }
}

impl Directory {
    pub(super) fn new(stages: usize) -> Directory {
        Directory { stages: std::iter::repeat_with(Stage::default).take(stages).collect() }
    }

    /// Adds the symbols that `group` has after `task`.
    pub(super) fn publish(&mut self, task: Task, group: &Group, is_requested: bool) {
        let Some(stage) = self.stages.get_mut(task.stage) else { return };
        for (index, (name, outline)) in group.symbols().iter().cloned().enumerate() {
            let mut symbol = Symbol { position: task.position, index, is_requested, outline };
            match stage.symbols.entry(name) {
                Entry::Vacant(place) => _ = place.insert(symbol),
                Entry::Occupied(mut first) => {
                    if symbol.place() < first.get().place() {
                        symbol = first.insert(symbol);
                    }
                    stage.redefinitions.push((name, symbol));
                }
            }
        }
    }

    pub(super) fn get(&self, stage: usize, name: Name) -> Option<&Symbol> {
        self.stages.get(stage)?.symbols.get(&name)
    }

    /// Returns the group that most recently defined `name` before `stage`.
    pub(super) fn last_holder(&self, stage: usize, name: Name) -> Option<Position> {
        (0..stage).rev().find_map(|earlier| self.get(earlier, name)).map(|symbol| symbol.position)
    }

    /// Returns the error for the first symbol that is defined twice after `stage`.
    pub(super) fn redefinition(&self, context: &Context, stage: usize) -> Option<Diagnostic> {
        let Stage { symbols, redefinitions } = &self.stages[stage];
        let (name, second) = redefinitions.iter().min_by_key(|(_, symbol)| symbol.place())?;
        let first = symbols[name].outline.location();
        Some(redefinition(&context.text(*name), first, second.outline.location()))
    }
}
