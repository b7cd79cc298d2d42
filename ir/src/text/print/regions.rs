//! Regions and blocks.

use smallvec::SmallVec;

use super::OpPrinter;
use super::names::Naming;
use super::templates::Mention;
use crate::definition::setters;
use crate::{Block, Module, Op, Region, Traits, Value};

/// Which parts of a region's entry block [`OpPrinter::region`] writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegionStyle {
    arguments: bool,
    terminator: bool,
    empty_label: bool,
}

impl RegionStyle {
    /// Writes everything. The entry block gets a label if it has arguments.
    pub const FULL: RegionStyle =
        RegionStyle { arguments: true, terminator: true, empty_label: false };
    /// Omits the entry block's label, for a region whose arguments are written before it.
    pub const WITHOUT_ARGUMENTS: RegionStyle =
        RegionStyle { arguments: false, ..RegionStyle::FULL };
    pub(super) const GENERIC: RegionStyle = RegionStyle { empty_label: true, ..RegionStyle::FULL };

    setters! {
        /// Sets whether the entry block's terminator is written.
        terminator(is_written: bool) = is_written;
    }
}

/// A line of a region: a block label, or an operation with everything nested in it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Item {
    Label(Block),
    Op(Block, Op),
}

/// The lines of one region.
#[derive(Clone, Copy)]
pub(super) struct Lines<'a> {
    module: &'a Module,
    /// The terminator that is left out.
    hidden: Option<Op>,
    pub(super) is_top_level: bool,
}

impl Lines<'_> {
    #[inline(always)]
    fn after(self, item: Item) -> Option<Item> {
        let (block, next) = match item {
            Item::Label(block) => (block, self.module.first_op(block)),
            Item::Op(block, op) => (block, self.module.next_op(op)),
        };
        match next {
            Some(op) if next != self.hidden => Some(Item::Op(block, op)),
            _ => self.module.next_block(block).map(Item::Label),
        }
    }

    pub(super) fn from(self, first: Item) -> impl Iterator<Item = Item> {
        std::iter::successors(Some(first), move |&item| self.after(item))
    }
}

impl OpPrinter<'_> {
    /// Writes `{...}`.
    pub fn region(&mut self, region: Region, style: RegionStyle) {
        if self.options.skip_regions {
            return self.text("{...}");
        }
        self.text("{\n");
        std::mem::take(&mut self.printed_body).iter().for_each(|text| self.emit(text));
        self.region_lines(region, style);
        self.indentation();
        self.text("}");
    }

    /// Writes the top-level operations, as they appear between the braces of the root.
    pub(super) fn body(&mut self) {
        self.region_lines(self.module.region(self.module.root(), 0), RegionStyle::FULL);
    }

    #[inline]
    fn region_lines(&mut self, region: Region, style: RegionStyle) {
        let module = self.module;
        if let Some(entry) = module.first_block(region) {
            let owner = module.region_owner(region);
            let is_hidden =
                |&last: &Op| !style.terminator && module.has_traits(last, Traits::TERMINATOR);
            let hidden = module.last_op(entry).filter(is_hidden);
            let lines = Lines { module, hidden, is_top_level: owner == Some(module.root()) };
            let has_label = (style.arguments && !module.arguments(entry).is_empty())
                || (style.empty_label && module.first_op(entry).is_none());
            let first =
                if has_label { Some(Item::Label(entry)) } else { lines.after(Item::Label(entry)) };
            let dialect = owner.map_or("", |owner| module.definition(owner).default_dialect);
            let outer = std::mem::replace(&mut self.default_dialect, dialect);
            if self.omits.is_some() {
                self.places.extend(module.blocks(region).zip(0..));
            }
            self.indent += 2;
            if let Some(first) = first.filter(|&first| !self.lines_on_threads(lines, first)) {
                self.lines(lines, first, usize::MAX);
            }
            self.indent -= 2;
            self.default_dialect = outer;
        }
    }

    pub(super) fn lines(&mut self, lines: Lines<'_>, first: Item, count: usize) {
        let mut next = Some(first);
        for _ in 0..count {
            let Some(item) = next.filter(|_| !self.has_failed()) else { return };
            next = lines.after(item);
            match item {
                Item::Label(block) => self.label(block),
                Item::Op(_, op) => {
                    if let (true, Naming::Numbered(names)) = (lines.is_top_level, self.naming) {
                        names.enter_top_level(self.module, op);
                    }
                    self.line(op);
                }
            }
        }
    }

    fn label(&mut self, block: Block) {
        let module = self.module;
        self.indent -= 2;
        self.indentation();
        self.indent += 2;
        self.successor(block);
        if !module.arguments(block).is_empty() {
            self.text("(");
            self.list(module.arguments(block).iter().copied(), Self::argument);
            self.text(")");
        }
        self.text(":");
        let mut predecessors = SmallVec::<[Block; 4]>::new();
        module.predecessors(block).for_each(|it| predecessors.push(it));
        match predecessors.len() {
            0 if module.previous_block(block).is_none() => {}
            0 => self.text("  // no predecessors"),
            1 => self.text("  // pred: "),
            count => {
                self.text("  // ");
                self.integer(count as i64);
                self.text(" preds: ");
            }
        }
        if let Naming::Numbered(names) = self.naming {
            predecessors.sort_unstable_by_key(|&block| names.block(block));
        } else if self.omits.is_some() {
            predecessors.sort_unstable_by_key(|block| self.places.get(block));
        }
        self.list(predecessors, Self::successor);
        self.text("\n");
    }

    /// Writes the name of `block`.
    pub fn successor(&mut self, block: Block) {
        let start = self.out.len();
        match self.naming {
            Naming::Numbered(names) => names.write_block(&mut self.out, block),
            Naming::Given(_, name) => self.text(&name(block)),
        }
        self.mention(Mention::Block(block), start);
    }

    /// Writes `^name` or `^name(%a, %b : i32, i32)`.
    pub fn successor_and_operands(&mut self, block: Block, operands: &[Value]) {
        self.successor(block);
        if !operands.is_empty() {
            self.text("(");
            self.values(operands);
            self.text(" : ");
            self.value_types(operands);
            self.text(")");
        }
    }
}
