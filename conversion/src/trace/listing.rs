//! The IR as lines, and how these change from step to step.

use indexmap::IndexSet;
use pebble_ir::{Module, Op, Traits};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::document::{Edit, Line, OpEntry, OpId};
use super::names::{Names, position};
use crate::{ConversionTarget, Legality};

/// A listing shows this many lines of the IR.
const MOST_LINES: usize = 1000;

pub(super) struct Listing {
    pub ops: Vec<OpEntry>,
    pub lines: IndexSet<Line, FxBuildHasher>,
    /// The target is asked once, since it need not expect operations that were replaced.
    pub legalities: FxHashMap<Op, Legality>,
    ids: FxHashMap<Op, OpId>,
    names: Names,
    target: ConversionTarget,
    shown: Vec<usize>,
}

impl Listing {
    pub(super) fn new(module: &Module, target: &ConversionTarget) -> Listing {
        let (ops, lines, legalities, ids, shown) = Default::default();
        Listing {
            ops,
            lines,
            legalities,
            ids,
            names: Names::new(module),
            target: target.clone(),
            shown,
        }
    }

    pub(super) fn id(&mut self, module: &Module, op: Op) -> OpId {
        *self.ids.entry(op).or_insert_with(|| {
            self.ops
                .push(OpEntry { name: module.name_of(op).to_owned(), at: position(module, op) });
            self.ops.len() - 1
        })
    }

    /// Lists `roots` anew, and gives the difference from the last time.
    pub(super) fn update(&mut self, module: &Module, roots: &[Op]) -> Option<Edit> {
        let old = std::mem::take(&mut self.shown);
        let mut live = roots.iter().filter(|&&root| module.is_live(root));
        if live.try_for_each(|&root| self.add_op(module, root, 0, false)).is_none() {
            let text = String::from(
                "// The listing is cut at 1,000 lines. --trace-function=NAME shows one function.",
            );
            self.shown
                .push(self.lines.insert_full(Line { indent: 0, text, op: None, legality: None }).0);
        }
        let same = |(old, new): &(&usize, &usize)| old == new;
        let at = old.iter().zip(&self.shown).take_while(same).count();
        let (old, new) = (&old[at..], &self.shown[at..]);
        let tail = old.iter().rev().zip(new.iter().rev()).take_while(same).count();
        (old != new).then(|| Edit {
            at,
            remove: old.len() - tail,
            insert: new[..new.len() - tail].to_vec(),
        })
    }

    /// Gives nothing once the listing is full.
    fn add_op(&mut self, module: &Module, op: Op, indent: usize, is_skipped: bool) -> Option<()> {
        let legality =
            *self.legalities.entry(op).or_insert_with(|| self.target.legality(module, op));
        let has_body = module.child_blocks(op).next().is_some();
        let line = Line {
            indent,
            text: self.names.op_line(module, op) + if has_body { " {" } else { "" },
            op: Some(self.id(module, op)),
            legality: Some(if is_skipped { "skipped".to_owned() } else { legality.to_string() }),
        };
        self.add(line)?;
        if !has_body {
            return Some(());
        }
        let skips = is_skipped || legality == Legality::RecursivelyLegal;
        for (index, &region) in module.regions(op).iter().enumerate() {
            if index > 0 {
                self.add_plain(indent, "} {".to_owned())?;
            }
            for (place, block) in module.blocks(region).enumerate() {
                let needs_label =
                    !module.arguments(block).is_empty() && !module.has_traits(op, Traits::FUNCTION);
                if place > 0 || needs_label {
                    self.add_plain(indent, self.names.block_line(module, block))?;
                }
                module
                    .ops(block)
                    .try_for_each(|nested| self.add_op(module, nested, indent + 1, skips))?;
            }
        }
        self.add_plain(indent, "}".to_owned())
    }

    fn add_plain(&mut self, indent: usize, text: String) -> Option<()> {
        self.add(Line { indent, text, op: None, legality: None })
    }

    fn add(&mut self, line: Line) -> Option<()> {
        (self.shown.len() < MOST_LINES).then(|| self.shown.push(self.lines.insert_full(line).0))
    }
}
