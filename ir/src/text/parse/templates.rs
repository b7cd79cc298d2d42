//! A cache of parsed lines.
//!
//! Most lines of a large file differ from an earlier line only in the names of values and blocks.
//! Those names are the line's holes. The rest of the line is the key to a template of the parsed
//! operation, so a repeated line costs one hash and a look-up of each name. The key also includes
//! the first token of the next line, since the parser used it to decide that the operation ended.

use super::{OpDraft, OpParser, Operand, Parser, Position};
use crate::text::lexical::{continues_keyword, find_byte, is_space, starts_keyword};
use crate::text::memo::{Key, Memo, are_distinct};
use crate::{Attr, Block, InsertPoint, Op, OpName, OpParts, Type, Value};

const MOST_HOLES: usize = 8;
/// A line's key stops at `loc(#`, since each operation has its own location alias.
const LOCATION: &str = "loc(";

#[derive(Default)]
pub(super) struct Templates {
    memo: Memo<Template>,
    line: Line,
    /// The operands resolved so far, while a template is being recorded.
    pub(super) resolved: Option<Vec<(Operand, Value)>>,
    /// Whether the current operation's syntax merges repeated mentions of a value into one operand.
    pub(super) merges_operands: bool,
    operands: Vec<Value>,
    successors: Vec<Block>,
}

/// The rest of the line, from the name of an operation on.
#[derive(Default)]
struct Line {
    key: Key,
    /// The start and end of each `%name` and `^name`.
    holes: [(u32, u32); MOST_HOLES],
    hole_count: usize,
    end: usize,
    next_token: usize,
}

struct Template {
    name: OpName,
    /// For each operand: its hole, its result number and its type.
    operands: Box<[(usize, u32, Type)]>,
    /// For each successor: its hole.
    successors: Box<[usize]>,
    result_types: Box<[Type]>,
    properties: Box<[Option<Attr>]>,
    attributes: Attr,
    merges_operands: bool,
    /// The bytes between the last token and the end of the line.
    trailing: usize,
}

impl Line {
    /// Builds the key and finds the holes. Returns `None` if the line cannot be cached, for example
    /// if it is too long or too near the end of the text.
    #[inline]
    fn scan(&mut self, parser: &Parser<'_>, default_dialect: &'static str) -> Option<()> {
        self.key.start(default_dialect);
        self.hole_count = 0;
        let mut offset = parser.offset;
        loop {
            let word = parser.word(offset)?;
            let found = b"%^#\n".iter().fold(0, |found, &byte| found | find_byte(word, byte));
            // All of the word, or the bytes up to the one that was found.
            self.key.push(word & (found ^ found.wrapping_sub(1)))?;
            offset += found.trailing_zeros() as usize / 8;
            if found == 0 {
                continue;
            }
            match parser.byte(offset) {
                b'\n' => break,
                b'#' if parser.text[..offset].ends_with(LOCATION) => {
                    (self.end, self.next_token) =
                        (offset - LOCATION.len(), offset - LOCATION.len());
                    return Some(());
                }
                b'#' => offset += 1,
                _ => {
                    let end =
                        Some(parser.prefixed_name_end(offset)).filter(|&end| end > offset + 1)?;
                    *self.holes.get_mut(self.hole_count)? = (offset as u32, end as u32);
                    (self.hole_count, offset) = (self.hole_count + 1, end);
                }
            }
        }
        (self.end, self.next_token) = (offset, parser.scan(offset + 1, is_space));
        self.push_next_token(parser)
    }

    #[inline]
    fn push_next_token(&mut self, parser: &Parser<'_>) -> Option<()> {
        let start = self.next_token;
        let end = match parser.byte(start) {
            mark @ (b'%' | b'^' | b'}' | b'"') => return self.key.push(mark.into()),
            first if starts_keyword(first) => parser.scan(start, continues_keyword),
            _ => return None,
        };
        let pack = |bytes: &[u8]| bytes.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
        parser.text.as_bytes()[start..end]
            .chunks(8)
            .try_for_each(|bytes| self.key.push(pack(bytes)))
    }
}

impl OpParser<'_> {
    /// Parses the next operation from a template, if its line has one, and appends it to `block`.
    /// If the line has none but recurs, starts recording for [`OpParser::keep_template`].
    #[inline]
    pub(super) fn by_template(&mut self, block: Block) -> Option<Op> {
        let OpParser { templates, parser, module, values, scopes, .. } = self;
        let Templates { memo, line, resolved, merges_operands, operands, successors } = templates;
        (*resolved, *merges_operands) = (None, false);
        line.scan(parser, self.default_dialect)?;
        let Some(template) = memo.get(&line.key) else {
            *resolved = memo.recurs(&line.key).then(Vec::new);
            return None;
        };
        operands.clear();
        for &(hole, number, ty) in &template.operands {
            let (start, end) = line.holes[hole];
            let operand = Operand { start: Position(start), end, number };
            // Leave errors and forward references to the full parser.
            let value = values.find(parser.text, operand, scopes);
            operands.push(value.filter(|&value| module.type_of(value) == ty)?);
        }
        if template.merges_operands && !are_distinct(operands) {
            return None;
        }
        successors.clear();
        for &hole in &template.successors {
            let (start, end) = line.holes[hole];
            successors.push(scopes.successor(module, parser.text, start as usize, end as usize));
        }
        let parts = OpParts {
            name: template.name,
            location: parser.location_of(parser.here()),
            operands,
            result_types: &template.result_types,
            properties: &template.properties,
            attributes: template.attributes,
            successors,
            regions: &[],
        };
        (parser.last_end, parser.offset) = (line.end - template.trailing, line.next_token);
        Some(module.create_op(&parts, Some(InsertPoint::End(block))))
    }

    /// Caches a template of `op`, which the full parser has just read, if `op` spans exactly one
    /// line.
    pub(super) fn keep_template(&mut self, op: Op, draft: &OpDraft) -> Option<()> {
        let (resolved, line) = (self.templates.resolved.take()?, &self.templates.line);
        let holes = &line.holes[..line.hole_count];
        let is_label = |&hole: &usize| self.parser.byte(holes[hole].0 as usize) == b'^';
        let successors: Box<[usize]> = (0..holes.len()).filter(is_label).collect();
        let hole_of = |operand: Operand| holes.iter().position(|hole| hole.0 == operand.start.0);
        let operand = |&(operand, value): &(Operand, Value)| {
            Some((hole_of(operand)?, operand.number, self.module.type_of(value)))
        };
        let operands: Box<[_]> = resolved.iter().map(operand).collect::<Option<_>>()?;
        let labelled = successors.iter().map(|&hole| {
            let (start, end) = holes[hole];
            self.scopes.label(self.parser.text, start as usize, end as usize).block
        });
        // If two operands or successors were equal, we could not tell which hole each came from.
        let is_plain = draft.regions.is_empty()
            && self.parser.offset == line.next_token
            && operands.len() + successors.len() == holes.len()
            && resolved.iter().map(|it| it.1).eq(draft.operands.iter().copied())
            && labelled.eq(draft.successors.iter().map(|&block| Some(block)))
            && are_distinct(&draft.operands)
            && are_distinct(&draft.successors);
        let trailing = line.end.checked_sub(self.last_end).filter(|_| is_plain)?;
        let template = Template {
            name: self.module.op_name(op),
            operands,
            successors,
            result_types: draft.result_types[..].into(),
            properties: self.module.stored_properties(op).into(),
            attributes: self.module.attributes(op),
            merges_operands: self.templates.merges_operands,
            trailing,
        };
        self.templates.memo.insert(&self.templates.line.key, template);
        Some(())
    }
}
