//! The printed lines of the current IR.
//!
//! A step changes little, so the printer is told to skip untouched functions and unchanged
//! operations. Their rows come from a cache.

use std::hash::BuildHasher;

use indexmap::IndexSet;
use pebble_ir::text::PrintOptions;
use pebble_ir::{Module, Op, Traits};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::names::Names;
use crate::{ConversionTarget, Legality};

/// The cost of printing a line, relative to reusing the cached rows of one operation.
const WORK_OF_PRINTING: usize = 8;

/// An index into [`Rows::all`].
pub(super) type RowId = u32;

#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct Row {
    pub indent: usize,
    pub text: String,
    pub op: Option<Op>,
    pub legality: Option<String>,
    pub implicit: Vec<Op>,
}

#[derive(Default)]
pub(super) struct Rows {
    pub all: IndexSet<Row, FxBuildHasher>,
    /// An estimate of the work so far, from the operations and lines processed.
    pub work: usize,
    /// `None` for a pass that is not a conversion.
    target: Option<ConversionTarget>,
    /// Cached, since the target's callbacks need not handle operations that have been replaced.
    legalities: FxHashMap<Op, Legality>,
    /// The cached rows of functions and of operations without regions, each with its [`look`].
    kept: FxHashMap<Op, (u64, SmallVec<[RowId; 2]>)>,
    /// The operations that the current steps work on, and their ancestors.
    touched: FxHashSet<Op>,
    /// The one-line text of operations, saved before a pattern could move their regions away.
    headings: FxHashMap<Op, String>,
}

impl Rows {
    pub(super) fn new(target: Option<&ConversionTarget>) -> Rows {
        Rows { target: target.cloned(), ..Rows::default() }
    }

    /// Notes that `op` may change, until [`Rows::untouch`].
    pub(super) fn touch(&mut self, module: &Module, op: Op) {
        self.touched.extend(module.ancestors(op).chain([op]));
    }

    pub(super) fn untouch(&mut self) {
        self.touched.clear();
    }

    pub(super) fn keep_heading(&mut self, module: &Module, names: &Names, op: Op) {
        if module.child_blocks(op).next().is_some() {
            self.headings.insert(op, names.op_line(module, op));
        }
    }

    /// Discards the cached legality and rows of `changed`.
    pub(super) fn ask_again(&mut self, changed: &[Op]) {
        for op in changed {
            self.legalities.remove(op);
            self.kept.remove(op);
        }
    }

    /// Discards all cached rows, after changes that were not tracked.
    pub(super) fn forget_text(&mut self) {
        self.kept.clear();
    }

    pub(super) fn forget_all(&mut self) {
        self.kept.clear();
        self.legalities.clear();
        self.headings.clear();
    }

    pub(super) fn add(&mut self, row: Row) -> RowId {
        self.all.insert_full(row).0 as RowId
    }

    /// Appends the rows of `root` to `out`.
    pub(super) fn list(&mut self, module: &Module, names: &Names, root: Op, out: &mut Vec<RowId>) {
        let omits = |op, indent| {
            let is_kept = || self.kept.get(&op).is_some_and(|it| it.0 == look(module, op, indent));
            let has_regions = !module.regions(op).is_empty();
            (has_regions && self.heading(module, op).is_some())
                || (!(has_regions && self.touched.contains(&op)) && is_kept())
        };
        let (text, spans) = names.print(module, root, &PrintOptions::new(), &omits);
        let mut spans = spans.into_iter().peekable();
        // The operations that have begun, each with its end offset, indentation and first row.
        let mut open: Vec<(Op, usize, usize, usize)> = Vec::new();
        let mut start = 0;
        for line in text.split('\n') {
            let end = start + line.len();
            start = end + 1;
            let bare = line.trim_start_matches(' ');
            let spaces = line.len() - bare.len();
            let starting = spans.next_if(|(_, span)| span.start <= end);
            self.work += 1;
            if let Some((op, span)) = &starting
                && span.start == span.end
            {
                self.restore(module, *op, spaces, out);
                continue;
            }
            open.extend(starting.as_ref().map(|(op, span)| (*op, span.end, spaces, out.len())));
            let ending = open.pop_if(|it| it.1 <= end);
            let mut row = self.row(module, starting.map(|it| it.0), spaces, bare);
            if let Some((op, .., first)) = ending {
                row.implicit = self.unlisted(module, op, &out[first..]);
            }
            self.work += WORK_OF_PRINTING + line.len() / 32;
            out.push(self.add(row));
            if let Some((op, _, spaces, first)) = ending
                && (module.regions(op).is_empty() || module.has_traits(op, Traits::FUNCTION))
            {
                self.kept.insert(op, (look(module, op, spaces), out[first..].into()));
            }
        }
    }

    /// Returns the saved text of `op`, if it has since lost its blocks.
    fn heading(&self, module: &Module, op: Op) -> Option<&String> {
        self.headings.get(&op).filter(|_| module.child_blocks(op).next().is_none())
    }

    /// Appends the rows of an operation that the printer skipped.
    fn restore(&mut self, module: &Module, op: Op, spaces: usize, out: &mut Vec<RowId>) {
        if !module.regions(op).is_empty()
            && let Some(heading) = self.heading(module, op).cloned()
        {
            let row = self.row(module, Some(op), spaces, &heading);
            self.kept.remove(&op);
            out.push(self.add(row));
        } else {
            out.extend_from_slice(&self.kept[&op].1);
        }
    }

    fn row(&mut self, module: &Module, op: Option<Op>, spaces: usize, text: &str) -> Row {
        let legality = op.and_then(|op| {
            let own = self.legality(module, op)?;
            let mut around = module.ancestors(op);
            let skips = |outer| self.legality(module, outer) == Some(Legality::RecursivelyLegal);
            Some(if around.any(skips) { "skipped".to_owned() } else { own.to_string() })
        });
        Row { indent: spaces / 2, text: text.to_owned(), op, legality, implicit: Vec::new() }
    }

    fn legality(&mut self, module: &Module, op: Op) -> Option<Legality> {
        let target = self.target.as_ref()?;
        Some(*self.legalities.entry(op).or_insert_with(|| target.legality(module, op)))
    }

    /// Returns the terminators of the entry blocks of `op` that are not among its `rows`.
    fn unlisted(&self, module: &Module, op: Op, rows: &[RowId]) -> Vec<Op> {
        let entries = module.regions(op).iter().filter_map(|&region| module.first_block(region));
        let is_listed =
            |last| rows.iter().rev().any(|&row| self.all[row as usize].op == Some(last));
        let lasts = entries.filter_map(|entry| module.last_op(entry));
        lasts.filter(|&last| module.successors(last).is_empty() && !is_listed(last)).collect()
    }
}

/// Hashes everything that the text of `op` depends on, except its nested operations.
fn look(module: &Module, op: Op, indent: usize) -> u64 {
    let types = module.operand_types(op).chain(module.result_types(op));
    let types = types.fold(0_usize, |hash, ty| hash.rotate_left(11) ^ ty.index());
    let parts = (module.operands(op), module.successors(op), module.stored_properties(op));
    FxBuildHasher.hash_one((parts, types, module.attributes(op), module.parent_op(op), indent))
}
