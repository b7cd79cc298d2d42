//! A quick look over a file, to see whether it can be read in groups.
//!
//! A group is printed before later ones are read. That is right only if the top level holds nothing
//! but self-contained symbols, and a `module` around them is the whole file. This skips what is in
//! braces, and looks at the names of the operations that are left.

use std::ops::Range;

use memchr::{memchr, memchr2, memchr3};

use crate::builtin::{self, ModuleOp};
use crate::scope::is_self_contained;
use crate::text::lexical::{continues_keyword, continues_suffix, is_space, starts_keyword};
use crate::{Context, OpDef, OpKind};

/// How the symbols of a file are written.
pub(super) enum Layout {
    Bare,
    /// In a `module`, from the `{` of its body up to the `}`.
    Wrapped(Range<usize>),
}

/// The layout of `text`, whose first operation is at `start`. Gives nothing if it must be read whole.
pub(super) fn survey(context: &Context, text: &str, start: usize) -> Option<Layout> {
    let mut survey = Survey { context, text, offset: start, next_slash: 0 };
    if !matches!(survey.next()?, Item::Op(first) if first == ModuleOp::DEFINITION) {
        survey.offset = start;
        return (survey.skip_symbols()? == Item::End).then_some(Layout::Bare);
    }
    let mut item = survey.next()?;
    if item == Item::Other {
        item = survey.next()?;
    }
    if item == Item::Word("attributes") && survey.next()? == Item::Open {
        survey.skip_to_closing_brace()?;
        item = survey.next()?;
    }
    let open = survey.offset - 1;
    if item != Item::Open || survey.skip_symbols()? != Item::Close {
        return None;
    }
    let close = survey.offset - 1;
    // The groups need the module's location before that would be read.
    let mut item = survey.next().filter(|&item| item != Item::Word("loc"))?;
    loop {
        match item {
            Item::End => return Some(Layout::Wrapped(open..close)),
            Item::Op(_) | Item::Close => return None,
            Item::Open => survey.skip_to_closing_brace()?,
            Item::Word(_) | Item::Other => {}
        }
        item = survey.next()?;
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Item<'a> {
    /// The name of an operation.
    Op(&'static OpDef),
    Word(&'a str),
    Open,
    Close,
    Other,
    End,
}

struct Survey<'a> {
    context: &'a Context,
    text: &'a str,
    offset: usize,
    /// No `/` lies between `offset` and this.
    next_slash: usize,
}

impl<'a> Survey<'a> {
    /// Goes past the next `}` or to the end. Gives nothing at an operation of another kind.
    fn skip_symbols(&mut self) -> Option<Item<'a>> {
        loop {
            match self.next()? {
                Item::Op(definition) if !is_self_contained(definition) => return None,
                Item::Open => self.skip_to_closing_brace()?,
                last @ (Item::Close | Item::End) => return Some(last),
                _ => {}
            }
        }
    }

    /// Gives nothing at a label, or at a string that does not end.
    fn next(&mut self) -> Option<Item<'a>> {
        self.skip_space();
        let start = self.offset;
        let Some(&first) = self.rest().first() else { return Some(Item::End) };
        self.offset += 1;
        Some(match first {
            b'{' => Item::Open,
            b'}' => Item::Close,
            b'^' => return None,
            b'@' if self.rest().starts_with(b"\"") => {
                self.offset += 1;
                self.skip_string().map(|()| Item::Other)?
            }
            b'@' | b'#' | b'!' | b'%' => {
                self.skip_while(continues_suffix);
                Item::Other
            }
            b'"' => {
                self.skip_string()?;
                let name = &self.text[start + 1..self.offset - 1];
                self.skip_space();
                match self.rest().starts_with(b"(") {
                    true => Item::Op(self.definition(name)?),
                    false => Item::Other,
                }
            }
            _ if starts_keyword(first) => {
                self.skip_while(continues_keyword);
                let word = &self.text[start..self.offset];
                self.definition(word).map_or(Item::Word(word), Item::Op)
            }
            _ => Item::Other,
        })
    }

    fn definition(&self, name: &str) -> Option<&'static OpDef> {
        if name.contains('.') {
            return self.context.find_op_name(name).map(|name| self.context.op_definition(name));
        }
        let is_named = |op: &&OpDef| op.name.strip_prefix("builtin.") == Some(name);
        builtin::DIALECT.ops.iter().copied().find(is_named)
    }

    /// Goes past the `}` of the `{` that was taken last.
    fn skip_to_closing_brace(&mut self) -> Option<()> {
        let (bytes, mut depth) = (self.text.as_bytes(), 1_usize);
        while depth > 0 {
            if self.next_slash <= self.offset {
                let distance = memchr(b'/', self.rest());
                self.next_slash = distance.map_or(bytes.len(), |it| self.offset + it);
            }
            let distance = memchr3(b'{', b'}', b'"', &bytes[self.offset..self.next_slash]);
            let found = distance.map_or(self.next_slash, |it| self.offset + it);
            self.offset = found + 1;
            match *bytes.get(found)? {
                b'{' => depth += 1,
                b'}' => depth -= 1,
                b'"' => self.skip_string()?,
                _ if self.rest().starts_with(b"/") => self.skip_line(),
                _ => {}
            }
        }
        Some(())
    }

    /// Goes past the end of a string whose opening quote has been taken.
    fn skip_string(&mut self) -> Option<()> {
        loop {
            self.offset += memchr2(b'"', b'\\', self.rest())? + 1;
            if self.text.as_bytes()[self.offset - 1] == b'"' {
                return Some(());
            }
            self.offset += 1;
        }
    }

    fn skip_space(&mut self) {
        self.skip_while(is_space);
        while self.rest().starts_with(b"//") {
            self.skip_line();
            self.skip_while(is_space);
        }
    }

    fn skip_line(&mut self) {
        self.offset += memchr2(b'\n', b'\r', self.rest()).unwrap_or(self.rest().len());
    }

    fn skip_while(&mut self, goes_on: impl Fn(u8) -> bool) {
        self.offset += self.rest().iter().take_while(|&&byte| goes_on(byte)).count();
    }

    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.offset..).unwrap_or_default()
    }
}
