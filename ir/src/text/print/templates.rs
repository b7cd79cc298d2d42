//! A cache of printed operations.
//!
//! If two operations without regions have the same name, types and attributes, their texts differ
//! only in the names of operands and successors. The text around those names is cached as a
//! template.

use std::ops::Range;

use super::OpPrinter;
use super::names::Names;
use super::tokens::{PADDING, append_padded};
use crate::text::memo::{Key, Memo, are_distinct};
use crate::{Attr, Block, Op, Value};

/// Longer text is not cached.
const LONGEST_TEXT: usize = 512;

#[derive(Default)]
pub(super) struct Templates {
    memo: Memo<Template>,
    key: Key,
    /// The names written so far and their byte ranges, while a template is being recorded.
    pub(super) mentions: Option<Vec<(Mention, Range<usize>)>>,
}

#[derive(Clone, Copy)]
pub(super) enum Mention {
    Value(Value),
    Block(Block),
}

struct Template {
    /// The text without the names, followed by padding.
    text: Box<[u8]>,
    /// The length of each piece of `text`, and what follows it.
    pieces: Box<[(usize, Hole)]>,
}

#[derive(Clone, Copy)]
enum Hole {
    Operand(usize),
    Successor(usize),
    End,
}

impl OpPrinter<'_> {
    /// Writes `op` from its name onward, using a template if possible.
    #[inline]
    pub(super) fn by_template(&mut self, op: Op, is_custom: bool, names: &Names) {
        let module = self.module;
        let (operands, successors) = (module.operands(op), module.successors(op));
        if self.make_key(op, is_custom).is_none() {
            return self.name_and_syntax(op, is_custom);
        }
        let Some(template) = self.templates.memo.get(&self.templates.key) else {
            return self.write_and_keep_template(op, is_custom);
        };
        let (out, mut text) = (&mut self.printer.out, &template.text[..]);
        for &(length, hole) in &template.pieces {
            append_padded(out, text, length);
            text = &text[length..];
            match hole {
                Hole::Operand(index) => names.write_value(out, module, operands[index]),
                Hole::Successor(index) => names.write_block(out, successors[index]),
                Hole::End => {}
            }
        }
    }

    /// Builds the cache key of `op`. Returns `None` if `op` has regions or too many parts.
    #[inline]
    fn make_key(&mut self, op: Op, is_custom: bool) -> Option<()> {
        let (module, key) = (self.module, &mut self.templates.key);
        let (operands, results) = (module.operand_types(op), module.result_types(op));
        let (properties, successors) = (module.stored_properties(op), module.successors(op).len());
        let pair = |high: usize, low: usize| (high as u64) << 32 | low as u64;
        let counts = [operands.len(), results.len(), successors, is_custom.into()];
        if !module.regions(op).is_empty() || counts.iter().any(|&count| count > u8::MAX.into()) {
            return None;
        }
        key.start(self.default_dialect);
        key.push(pair(module.op_name(op).index(), module.attributes(op).index()))?;
        key.push(pair(self.indent, u32::from_le_bytes(counts.map(|count| count as u8)) as usize))?;
        for ty in operands {
            key.push(ty.index() as u64)?;
        }
        for ty in results {
            key.push(ty.index() as u64)?;
        }
        let stored = |(slot, attr): (usize, &Option<Attr>)| Some(pair(slot, (*attr)?.index()));
        properties.iter().enumerate().filter_map(stored).try_for_each(|word| key.push(word))
    }

    #[inline(never)]
    fn write_and_keep_template(&mut self, op: Op, is_custom: bool) {
        let start = self.out.len();
        let is_worth_keeping = self.module.may_cache_syntax(self.module.op_name(op))
            && self.templates.memo.recurs(&self.templates.key);
        self.templates.mentions = is_worth_keeping.then(Vec::new);
        self.name_and_syntax(op, is_custom);
        let mentions = self.templates.mentions.take();
        if let Some(template) = mentions.and_then(|mentions| self.template_of(op, start, mentions))
        {
            self.templates.memo.insert(&self.templates.key, template);
        }
    }

    /// The template of `op`, whose text starts at `start`.
    fn template_of(
        &self,
        op: Op,
        mut start: usize,
        mentions: Vec<(Mention, Range<usize>)>,
    ) -> Option<Template> {
        let (operands, successors) = (self.module.operands(op), self.module.successors(op));
        // If two operands or successors were equal, we could not tell which was written where.
        if self.out.len() - start > LONGEST_TEXT
            || !are_distinct(operands)
            || !are_distinct(successors)
        {
            return None;
        }
        let (mut text, mut pieces) = (Vec::new(), Vec::new());
        for (mention, name) in mentions {
            let hole = match mention {
                Mention::Value(value) => {
                    Hole::Operand(operands.iter().position(|&it| it == value)?)
                }
                Mention::Block(block) => {
                    Hole::Successor(successors.iter().position(|&it| it == block)?)
                }
            };
            text.extend(&self.out[start..name.start]);
            pieces.push((name.start - start, hole));
            start = name.end;
        }
        text.extend(self.out[start..].iter().chain(&[0; PADDING]));
        pieces.push((self.out.len() - start, Hole::End));
        Some(Template { text: text.into(), pieces: pieces.into() })
    }

    /// Records that the text from `start` onward is the name of `mention`.
    #[inline]
    pub(super) fn mention(&mut self, mention: Mention, start: usize) {
        if let Some(mentions) = &mut self.templates.mentions {
            mentions.push((mention, start..self.printer.out.len()));
        }
    }
}
