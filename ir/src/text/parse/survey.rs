//! A quick scan of a file that decides whether it can be parsed in groups.
//!
//! A group is printed before later groups are parsed. That is correct only if the top level holds
//! only self-contained symbols, and any `module` around them is the whole file. The scan skips
//! nested braces, and looks at the names of the remaining operations and symbols.

use std::ops::Range;
use std::sync::Arc;

use memchr::{memchr, memchr2, memchr3};
use rustc_hash::FxHashSet;

use crate::builtin::{self, ModuleOp};
use crate::scope::is_self_contained;
use crate::text::lexical::{continues_keyword, continues_suffix, is_space, starts_keyword};
use crate::{Context, Name, OpDef, OpKind};

/// Whether the top-level symbols of a file are wrapped in a `module`.
pub(super) enum Layout {
    Bare,
    /// In a `module`, from the `{` of its body up to the `}`.
    Wrapped(Range<usize>),
}

/// The names that the top-level symbols of a file may have. The default allows any name.
#[derive(Clone, Default)]
pub struct Roster(Option<Arc<FxHashSet<Name>>>);

impl Roster {
    /// Whether the file may have a top-level symbol called `name`. A false answer is certain.
    pub fn may_have(&self, name: Name) -> bool {
        self.0.as_ref().is_none_or(|names| names.contains(&name))
    }
}

/// Scans `text`, whose first operation is at `start`. Returns `None` if it must be parsed whole.
pub(super) fn survey(context: &Context, text: &str, start: usize) -> Option<(Layout, Roster)> {
    let names = Some(FxHashSet::default());
    let mut survey = Survey { context, text, offset: start, next_slash: 0, names };
    let layout = find_layout(&mut survey)?;
    Some((layout, Roster(survey.names.map(Arc::new))))
}

fn find_layout(survey: &mut Survey<'_>) -> Option<Layout> {
    let start = survey.offset;
    if !matches!(survey.next()?, Item::Op(first) if first == ModuleOp::DEFINITION) {
        survey.offset = start;
        return (survey.skip_symbols()? == Item::End).then_some(Layout::Bare);
    }
    let mut item = survey.next()?;
    if matches!(item, Item::Symbol(_) | Item::Other) {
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
    // Give up at a trailing `loc`: the groups need the module's location before it would be parsed.
    let mut item = survey.next().filter(|&item| item != Item::Word("loc"))?;
    loop {
        match item {
            Item::End => return Some(Layout::Wrapped(open..close)),
            Item::Op(_) | Item::Close => return None,
            Item::Open => survey.skip_to_closing_brace()?,
            Item::Word(_) | Item::Symbol(_) | Item::Other => {}
        }
        item = survey.next()?;
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Item<'a> {
    /// The name of an operation.
    Op(&'static OpDef),
    Word(&'a str),
    /// The name after an `@`, unless it is in quotes.
    Symbol(&'a str),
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
    /// Every `@name` at the top level, or `None` once a symbol is named in some other way.
    names: Option<FxHashSet<Name>>,
}

impl<'a> Survey<'a> {
    /// Skips past the next unmatched `}`, or to the end. Returns `None` at an operation that is not
    /// a self-contained symbol.
    fn skip_symbols(&mut self) -> Option<Item<'a>> {
        let mut awaits_name = false;
        loop {
            let item = self.next()?;
            if awaits_name && !matches!(item, Item::Word(_) | Item::Symbol(_)) {
                self.names = None;
            }
            match item {
                Item::Op(definition) if !is_self_contained(definition) => return None,
                Item::Op(_) => awaits_name = true,
                Item::Symbol(name) => {
                    awaits_name = false;
                    if let Some(names) = &mut self.names {
                        names.insert(self.context.name(name));
                    }
                }
                Item::Open => self.skip_to_closing_brace()?,
                Item::Close | Item::End => return Some(item),
                Item::Word(_) | Item::Other => {}
            }
        }
    }

    /// Scans the next item. Returns `None` at a block label, an unterminated string or an
    /// unregistered operation in generic form.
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
            b'@' => {
                self.skip_while(continues_keyword);
                Item::Symbol(&self.text[start + 1..self.offset])
            }
            b'#' | b'!' | b'%' => {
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

    /// Skips past the `}` that matches the last `{` consumed.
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

    /// Skips past the end of a string whose opening quote has been consumed.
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
