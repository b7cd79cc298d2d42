//! Regions, blocks and their arguments.

use smallvec::SmallVec;

use super::locations::Trailing;
use super::names::NameTable;
use super::ops::Located;
use super::tokens::brief;
use super::{OpParser, Operand, Parsed, Position, Values};
use crate::text::limits;
use crate::{Block, BlockPoint, InsertPoint, Module, OpDef, OpParts, Region, Traits, Type};

/// An argument of an entry block that is named before its region.
#[derive(Clone, Copy, Debug)]
pub struct Argument {
    name: Operand,
    ty: Type,
    pub(super) location: Option<Trailing>,
}

impl Argument {
    /// Creates an argument with the given name and type.
    pub fn new(name: Operand, ty: Type) -> Argument {
        Argument { name, ty, location: None }
    }

    /// The argument's type.
    pub fn ty(&self) -> Type {
        self.ty
    }
}

/// The regions being parsed. Regions are numbered in the order of the text, and the file is number
/// 0.
pub(super) struct Scopes<'a> {
    is_open: Vec<bool>,
    current: u32,
    depth: usize,
    /// One table per nesting depth, since a block's name is not visible in nested regions.
    labels: Vec<NameTable<'a, Label>>,
    /// The blocks of open regions, and where each was first named.
    named: Vec<(Block, Position)>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Label {
    pub(super) block: Option<Block>,
    scope: u32,
}

impl<'a> Scopes<'a> {
    pub(super) fn new() -> Self {
        let labels = vec![NameTable::default()];
        Scopes { is_open: vec![true], current: 0, depth: 0, labels, named: Vec::new() }
    }

    #[inline]
    pub(super) fn is_open(&self, scope: u32) -> bool {
        self.is_open[scope as usize]
    }

    #[inline]
    pub(super) fn current(&self) -> u32 {
        self.current
    }

    pub(super) fn has_labels(&self) -> bool {
        !self.named.is_empty()
    }

    /// The entry for the label `text[start..end]`. It may be left over from a closed region.
    #[inline]
    pub(super) fn label(&mut self, text: &'a str, start: usize, end: usize) -> &mut Label {
        self.labels[self.depth].entry(text.as_bytes(), start + 1, end)
    }

    /// The block that the label `text[start..end]` names. A new label creates a block.
    pub(super) fn successor(
        &mut self,
        module: &mut Module,
        text: &'a str,
        start: usize,
        end: usize,
    ) -> Block {
        let (scope, label) = (self.current, self.label(text, start, end));
        if let Some(block) = label.block.filter(|_| label.scope == scope) {
            return block;
        }
        let block = module.create_block(&[]);
        *label = Label { block: Some(block), scope };
        self.named.push((block, Position(start as u32)));
        block
    }
}

impl OpParser<'_> {
    /// Parses a region, `{...}`, whose entry block has `arguments`. If `arguments` is empty, the
    /// entry block may have a label.
    pub fn region(&mut self, arguments: &[Argument]) -> Parsed<Region> {
        let (outer, named, op_start) =
            (self.scopes.current, self.scopes.named.len(), self.op_start);
        self.open_region()?;
        if let Some(end) = self.end_of_skipped_region.take() {
            self.offset = end;
        }
        let region = self.module.create_region();
        if !arguments.is_empty() || !(self.at("}") || self.at("^")) {
            let entry = self.entry_block(region, arguments)?;
            self.operations(entry)?;
        }
        while !self.eat("}") {
            let block = self.block_header(region)?;
            self.operations(block)?;
        }
        self.check_labels(named)?;
        self.scopes.is_open[self.scopes.current as usize] = false;
        (self.scopes.current, self.op_start) = (outer, op_start);
        self.scopes.depth -= 1;
        Ok(region)
    }

    pub(super) fn open_region(&mut self) -> Parsed<()> {
        if self.scopes.depth == limits::REGION_DEPTH {
            return Err(self.past_limit(
                self.here(),
                "the nesting of regions",
                limits::REGION_DEPTH,
            ));
        }
        self.expect("{")?;
        let scopes = &mut self.scopes;
        scopes.current = scopes.is_open.len() as u32;
        scopes.is_open.push(true);
        scopes.depth += 1;
        if scopes.labels.len() == scopes.depth {
            scopes.labels.push(NameTable::default());
        }
        Ok(())
    }

    /// Creates a region without blocks.
    pub fn empty_region(&mut self) -> Region {
        self.module.create_region()
    }

    /// Appends a `terminator` to the last block of `region`, unless that block already ends in a
    /// terminator. Creates the block if the region is empty.
    pub fn ensure_terminator(&mut self, region: Region, terminator: &'static OpDef) {
        let location = self.location_of(self.op_start);
        let module = &mut self.module;
        let block = module.last_block(region).unwrap_or_else(|| module.append_block(region, &[]));
        if !module.last_op(block).is_some_and(|last| module.has_traits(last, Traits::TERMINATOR)) {
            let parts = OpParts::new(module.op_name_of(terminator), location);
            module.create_op(&parts, Some(InsertPoint::End(block)));
        }
    }

    fn entry_block(&mut self, region: Region, arguments: &[Argument]) -> Parsed<Block> {
        if self.at("^") {
            return Err(self.error("invalid block name in region with named arguments"));
        }
        let entry = self.module.append_block(region, &[]);
        arguments.iter().try_for_each(|&argument| self.add_argument(entry, argument))?;
        Ok(entry)
    }

    fn operations(&mut self, block: Block) -> Parsed<()> {
        while self.block_has_more()? {
            self.operation(block)?;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn block_has_more(&mut self) -> Parsed<bool> {
        match self.peek() {
            b'}' | b'^' => Ok(false),
            _ if self.is_at_end() => Err(self.expected("'}' to end the region")),
            _ => Ok(true),
        }
    }

    fn block_header(&mut self, region: Region) -> Parsed<Block> {
        let (start, block) = (self.here(), self.successor()?);
        if self.module.is_block_attached(block) {
            let message = format!("redefinition of block '{}'", self.label_text(start));
            return Err(self.error_at(start, message));
        }
        self.module.move_block(block, BlockPoint::End(region));
        self.module.written.blocks.push((block, self.parser.location_of(start)));
        let mut has_more = self.at("(") && self.open_list("(", ")")?;
        while has_more {
            let argument = self.argument()?;
            self.add_argument(block, argument)?;
            has_more = self.continue_list(")")?;
        }
        self.expect(":")?;
        Ok(block)
    }

    /// Parses `%name: type`, and its location if one is written.
    pub fn argument(&mut self) -> Parsed<Argument> {
        let name = self.value_name()?;
        self.expect(":")?;
        Ok(Argument { name, ty: self.ty()?, location: self.trailing_location()? })
    }

    fn add_argument(&mut self, block: Block, argument: Argument) -> Parsed<()> {
        if argument.name.number != 0 {
            return Err(self.error_at(argument.name.start, "an argument has no result number"));
        }
        let location = self.location_of(argument.name.start);
        let value = self.module.add_argument(block, argument.ty, location);
        if let Some(trailing) = argument.location {
            self.relocate(Located::Argument(value), trailing);
            self.module.written.values.push((value, location));
        }
        self.define(argument.name, value, 1)
    }

    fn label_text(&self, start: Position) -> String {
        brief(&self.text[start.0 as usize..self.prefixed_name_end(start.0 as usize)]).into_owned()
    }

    /// Parses `^name`.
    pub fn successor(&mut self) -> Parsed<Block> {
        let start = self.offset;
        self.prefixed_name(b'^', "a block name")?;
        Ok(self.scopes.successor(&mut self.module, self.parser.text, start, self.parser.last_end))
    }

    /// Parses `^name` or `^name(%a, %b : i32, i32)`.
    pub fn successor_and_operands(&mut self) -> Parsed<(Block, Values)> {
        let block = self.successor()?;
        if !self.eat("(") {
            return Ok((block, Values::new()));
        }
        let (operands, mut types) = (self.operands()?, SmallVec::<[Type; 4]>::new());
        if !operands.is_empty() {
            self.expect(":")?;
            self.push_types(&mut types)?;
        }
        self.expect(")")?;
        Ok((block, self.resolve_all(&operands, &types)?))
    }

    /// Checks that the blocks named in the current region are defined. The first `outer` named
    /// blocks belong to enclosing regions.
    pub(super) fn check_labels(&mut self, outer: usize) -> Parsed<()> {
        let named = &self.scopes.named[outer..];
        if let Some(&(_, start)) = named.iter().find(|it| !self.module.is_block_attached(it.0)) {
            let message = format!("reference to an undefined block '{}'", self.label_text(start));
            return Err(self.error_at(start, message));
        }
        self.scopes.named.truncate(outer);
        Ok(())
    }
}
