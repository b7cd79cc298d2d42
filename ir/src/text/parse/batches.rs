//! Handing over the top level of a large file in batches, while the rest is still being read.

use std::sync::Arc;

use super::{OpParser, ParseOptions, Parsed, Parser, add_source};
use crate::{Block, Context, Diagnostic, Module, Op, Source, Traits};

/// A text that can be read more than once.
#[derive(Clone, Copy, Debug)]
pub struct Reader<'a> {
    context: &'a Arc<Context>,
    source: &'a Source,
    allow_unregistered: bool,
}

/// Where a file is cut, and what becomes of the batches.
#[derive(Clone, Copy)]
pub struct Cutter<'a> {
    /// A batch ends with the top-level operation that brings it to this many operations.
    pub ops_per_batch: usize,
    /// Whether the symbols in a block can do without those of other batches.
    pub are_independent: fn(&Module, Block) -> bool,
    /// Takes each batch after the first, and gives whether to go on.
    pub take: &'a dyn Fn(Module) -> bool,
    /// Gives a batch that is done with, if there is one, so that its memory serves the next.
    pub spare: &'a dyn Fn() -> Option<Module>,
}

/// What reading with a [`Cutter`] has given.
#[derive(Debug)]
pub enum Cut {
    /// Nothing was handed over.
    Whole(Result<Module, Diagnostic>),
    /// The first batch, which has the file's own root. The others have been handed over.
    First(Module),
    /// What was handed over is of no use, and the text has to be read whole.
    Abandoned,
}

impl<'a> Reader<'a> {
    /// Gives `text` to `context` to keep. Nothing that is read from it is verified.
    pub fn new(
        context: &'a Arc<Context>,
        text: String,
        options: &ParseOptions<'_>,
    ) -> Result<Reader<'a>, Diagnostic> {
        let source = add_source(context, text, options)?;
        Ok(Reader { context, source, allow_unregistered: options.allow_unregistered })
    }

    /// The context that keeps the text.
    pub fn context(&self) -> &'a Arc<Context> {
        self.context
    }

    /// Reads it as one module.
    pub fn whole(&self) -> Result<Module, Diagnostic> {
        let mut parser = self.parser();
        parser.file()?;
        Ok(parser.module)
    }

    /// Reads it in batches, if it is large enough and they can stand alone.
    pub fn in_batches(&self, cutter: Cutter<'_>) -> Cut {
        let mut parser = self.parser();
        parser.cutter = Some(cutter);
        match (parser.file(), parser.cut_from) {
            (read, None) => Cut::Whole(read.map(|()| parser.module).map_err(Diagnostic::from)),
            (Ok(()), Some(block)) if block == parser.module.body() => Cut::First(parser.module),
            _ => Cut::Abandoned,
        }
    }

    fn parser(&self) -> OpParser<'a> {
        let parser = Parser::at_start(self.context, self.source, self.allow_unregistered);
        OpParser::new(parser, Module::new(self.context.clone()))
    }
}

impl OpParser<'_> {
    /// Whether the innermost open region is one of the file's first operation. If that turns out
    /// to be a `module` around everything, this is the top level.
    pub(super) fn may_be_top_level(&self) -> bool {
        self.scopes.depth() == 1
            && self.cutter.is_some()
            && self.cut_from.is_none()
            && self.module.first_op(self.module.body()).is_none()
    }

    /// Takes operations while `has_more` says so. Those past the first batch do not go to `block`.
    pub(super) fn top_level_operations(
        &mut self,
        block: Block,
        has_more: fn(&mut Self) -> Parsed<bool>,
    ) -> Parsed<()> {
        let mut cutter = self.cutter;
        while has_more(self)? {
            if let Some(cutter) = cutter.take_if(|it| self.is_full(block, it))
                && self.cut_from.is_none()
                && self.can_cut(block, &cutter)
            {
                self.cut_from = Some(block);
                return self.later_batches(&cutter, has_more);
            }
            self.operation(block)?;
        }
        Ok(())
    }

    fn later_batches(
        &mut self,
        cutter: &Cutter<'_>,
        has_more: fn(&mut Self) -> Parsed<bool>,
    ) -> Parsed<()> {
        let first = self.start_batch(cutter)?;
        while has_more(self)? {
            let body = self.module.body();
            self.operation(body)?;
            if (self.is_full(body, cutter) || !has_more(self)?)
                && !(self.can_cut(body, cutter) && (cutter.take)(self.start_batch(cutter)?))
            {
                return Err(self.error("the file cannot be taken in batches"));
            }
        }
        // A `{-# ... #-}` after the last cut has been noted in the empty module.
        self.module.resources = std::mem::replace(&mut self.module, first).resources;
        Ok(())
    }

    fn is_full(&self, block: Block, cutter: &Cutter<'_>) -> bool {
        self.module.op_count() >= cutter.ops_per_batch && self.module.first_op(block).is_some()
    }

    /// No handle into this module may be used for what follows in the text, and the reverse.
    fn can_cut(&self, block: Block, cutter: &Cutter<'_>) -> bool {
        let module = &self.module;
        let is_closed = |op: Op| {
            module.has_traits(op, Traits::ISOLATED)
                && module.symbol_name(op).is_some()
                && module.operands(op).is_empty()
                && module.results(op).is_empty()
        };
        !self.has_loose_ends()
            && module.resources.is_none()
            && module.arguments(block).is_empty()
            && module.ops(block).all(is_closed)
            && (cutter.are_independent)(module, block)
    }

    /// Gives the module so far, and goes on with an empty one.
    fn start_batch(&mut self, cutter: &Cutter<'_>) -> Parsed<Module> {
        self.finish_values()?;
        let new = || Module::new(self.module.context().clone());
        let next = (cutter.spare)().map_or_else(new, Module::emptied);
        Ok(std::mem::replace(&mut self.module, next))
    }
}
