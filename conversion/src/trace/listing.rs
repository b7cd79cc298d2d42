//! The IR listing in a trace, and how its lines change from step to step.

use indexmap::IndexMap;
use pebble_ir::{Module, Op};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::document::{Edit, Line, OpEntry, OpId};
use super::names::Names;
use super::position;
use super::rows::{Row, RowId, Rows};
use crate::ConversionTarget;

/// A longer listing shows only a window of lines around the current operation.
const MOST_LINES: usize = 20_000;
/// The number of lines in that window.
const WINDOW: usize = 400;
/// The cost in [`Rows::work`] of each line in an [`Edit`], which accounts for its space.
const WORK_OF_INSERTING: usize = 32;

#[derive(Default)]
pub(super) struct Listing {
    pub ops: IndexMap<Op, OpEntry, FxBuildHasher>,
    pub lines: Vec<Line>,
    pub rows: Rows,
    line_of_row: FxHashMap<RowId, usize>,
    /// The rows of the whole IR. `shown` is the part that is displayed.
    pub whole: Vec<RowId>,
    window_start: usize,
    shown: Vec<RowId>,
}

impl Listing {
    pub(super) fn new(target: Option<&ConversionTarget>) -> Listing {
        Listing { rows: Rows::new(target), ..Listing::default() }
    }

    pub(super) fn id(&mut self, module: &Module, op: Op) -> OpId {
        let entry = self.ops.entry(op);
        let id = entry.index();
        entry.or_insert_with(|| OpEntry {
            name: module.name_of(op).to_owned(),
            at: position(module, op),
        });
        id
    }

    /// Returns the displayed operations that are in `set`.
    pub(super) fn shown_of(&self, set: &FxHashSet<Op>) -> Vec<OpId> {
        let shown = self.shown.iter().filter_map(|&row| self.rows.all[row as usize].op);
        shown.filter(|op| set.contains(op)).filter_map(|op| self.ops.get_index_of(&op)).collect()
    }

    /// Recomputes the rows of `roots`.
    pub(super) fn refresh(&mut self, module: &Module, names: &Names, roots: &[Op]) {
        self.whole.clear();
        for &root in roots.iter().filter(|&&root| module.is_live(root)) {
            self.rows.list(module, names, root, &mut self.whole);
        }
        self.rows.work += self.whole.len() / 16;
    }

    pub(super) fn is_partial(&self) -> bool {
        self.whole.len() > MOST_LINES
    }

    /// Updates the displayed rows so that they include `subject`, and returns the difference.
    pub(super) fn show(&mut self, module: &Module, subject: Option<Op>) -> Option<Edit> {
        let new = if self.is_partial() { self.excerpt(subject) } else { self.whole.clone() };
        let old = std::mem::replace(&mut self.shown, new);
        let same = |(old, new): &(&RowId, &RowId)| old == new;
        let at = old.iter().zip(&self.shown).take_while(same).count();
        let (old, new) = (&old[at..], &self.shown[at..]);
        if old.is_empty() && new.is_empty() {
            return None;
        }
        let tail = old.iter().rev().zip(new.iter().rev()).take_while(same).count();
        let inserted = new[..new.len() - tail].to_vec();
        self.rows.work += inserted.len() * WORK_OF_INSERTING;
        let insert = inserted.into_iter().map(|row| self.line(module, row)).collect();
        Some(Edit { at, remove: old.len() - tail, insert, ..Edit::default() })
    }

    /// Moves the window of a partial listing to `subject`, unless it is already visible.
    pub(super) fn aim_at(&mut self, subject: Option<Op>) {
        let is_subject = |&row: &RowId| {
            let row = &self.rows.all[row as usize];
            subject.is_some_and(|op| row.op == Some(op) || row.implicit.contains(&op))
        };
        let last_start = self.whole.len() - WINDOW;
        let mut start = self.window_start.min(last_start);
        if subject.is_some() && !self.whole[start..][..WINDOW].iter().any(is_subject) {
            let place = self.whole.iter().position(is_subject);
            start = place.map_or(start, |place| place.saturating_sub(WINDOW / 4).min(last_start));
            self.rows.work += place.unwrap_or(self.whole.len()) / 4;
        }
        self.rows.work += WINDOW / 4;
        self.window_start = start;
    }

    fn excerpt(&mut self, subject: Option<Op>) -> Vec<RowId> {
        self.aim_at(subject);
        let (start, last_start) = (self.window_start, self.whole.len() - WINDOW);
        let [before, after] =
            [(start > 0, "above"), (start < last_start, "below")].map(|(is_cut, side)| {
                let text = format!(
                    "// The lines {side} are left out. --trace-function=NAME shows one function."
                );
                is_cut.then(|| self.rows.add(Row { text, ..Row::default() }))
            });
        before
            .into_iter()
            .chain(self.whole[start..][..WINDOW].iter().copied())
            .chain(after)
            .collect()
    }

    fn line(&mut self, module: &Module, id: RowId) -> usize {
        if let Some(&line) = self.line_of_row.get(&id) {
            return line;
        }
        let Row { indent, text, op, legality, implicit } = &self.rows.all[id as usize];
        let (indent, text, op, legality, implicit) =
            (*indent, text.clone(), *op, legality.clone(), implicit.clone());
        let op = op.map(|op| self.id(module, op));
        let implicit = implicit.into_iter().map(|op| self.id(module, op)).collect();
        self.lines.push(Line { indent, text, op, legality, implicit });
        self.line_of_row.insert(id, self.lines.len() - 1);
        self.lines.len() - 1
    }
}
