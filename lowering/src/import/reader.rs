//! The parser state, and the primitives that the rest of the parser is built from.

use std::fmt::Display;
use std::str::FromStr;
use std::sync::Arc;

use pebble_ir::definition::EnumDef;
use pebble_ir::text::limits;
use pebble_ir::{Attr, Context, Diagnostic, Location, Module, Name, Op, Source};
use rustc_hash::FxHashMap;

use super::attributes::FunctionAttribute;
use super::body::Body;
use super::instructions::Opcodes;
use super::layout::Layout;
use super::lexer::{self, Key, Kind, Token};
use super::metadata::Nodes;
use super::types::Types;

pub(super) type Read<T> = Result<T, Diagnostic>;

/// How deeply types, constants and metadata may nest. One level here can become several levels in
/// the MLIR text.
pub(super) const DEEPEST: usize = limits::ATTRIBUTE_DEPTH / 4;

pub(super) struct Reader<'a> {
    pub cx: &'a Context,
    source: &'a Source,
    tokens: Vec<Token<'a>>,
    /// The index of the next token.
    pub next: usize,
    depth: usize,
    /// The remaining budget for expanding names and compact constants. See `expand`.
    expansion_left: usize,
    /// The token index at which each named type, attribute group and metadata node is defined.
    definitions: FxHashMap<(u8, Key<'a>), usize>,
    pub m: Module,
    pub opcodes: Opcodes,
    pub layout: Layout<'a>,
    pub types: Types,
    pub nodes: Nodes,
    /// The attribute groups read so far, keyed by the index of their first token.
    pub groups: FxHashMap<usize, Vec<FunctionAttribute<'a>>>,
    pub symbols: FxHashMap<Name, Op>,
    pub body: Body<'a>,
    pub debug_locations: Vec<(Op, Location)>,
}

impl<'a> Reader<'a> {
    pub fn new(context: &'a Arc<Context>, source: &'a Source) -> Read<Reader<'a>> {
        let expansion = source.text().len().saturating_mul(limits::EXPANSION_FACTOR);
        let mut reader = Reader {
            cx: context,
            source,
            tokens: lexer::tokens(source)?,
            next: 0,
            depth: 0,
            expansion_left: expansion.saturating_add(limits::EXPANSION),
            definitions: FxHashMap::default(),
            m: Module::new(context.clone()),
            opcodes: Opcodes::new(context),
            layout: Layout::new(context),
            types: Types::default(),
            nodes: Nodes::default(),
            groups: FxHashMap::default(),
            symbols: FxHashMap::default(),
            body: Body::default(),
            debug_locations: Vec::new(),
        };
        reader.m.set_location(reader.m.root(), source.location(0));
        reader.find_definitions()?;
        Ok(reader)
    }

    /// Finds all definitions in advance, because names may be used before they are defined.
    fn find_definitions(&mut self) -> Read<()> {
        for (index, window) in self.tokens.windows(3).enumerate() {
            let &[name, equals, first] = window else { continue };
            let is_definition = equals.is("=")
                && (matches!(name.kind, Kind::Hash | Kind::Metadata)
                    || name.kind == Kind::Local && first.is("type"));
            // Named metadata may be defined more than once, and the lists are concatenated.
            let may_repeat = || name.kind == Kind::Metadata && matches!(name.key(), Key::Name(_));
            if is_definition
                && self.definitions.insert((name.kind as u8, name.key()), index + 2).is_some()
                && !may_repeat()
            {
                return Err(self.error(name, format!("{} is defined twice", self.show(name))));
            }
        }
        Ok(())
    }

    /// The index of the token after `name =`.
    pub fn definition(&self, name: Token<'a>) -> Read<usize> {
        let start = self.definitions.get(&(name.kind as u8, name.key()));
        start.copied().ok_or_else(|| self.undefined(name))
    }

    /// Runs `read` at the token index `start`, then restores the current position.
    pub fn elsewhere<T>(
        &mut self,
        start: usize,
        read: impl FnOnce(&mut Self) -> Read<T>,
    ) -> Read<T> {
        let back = std::mem::replace(&mut self.next, start);
        let result = read(self);
        self.next = back;
        result
    }

    /// Runs `read` one level deeper, enforcing the nesting limit. All recursion must go through
    /// this.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        self.depth += 1;
        let result = self.check_depth(self.depth).and_then(|()| read(self));
        self.depth -= 1;
        result
    }

    pub fn check_depth(&self, depth: usize) -> Read<()> {
        if depth > DEEPEST {
            return Err(self.error(self.last(), format!("this nests over {DEEPEST} deep")));
        }
        Ok(())
    }

    /// Charges `size` to the expansion budget, so that a short input cannot produce a huge module.
    pub fn expand(&mut self, size: usize) -> Read<()> {
        let left = self.expansion_left.checked_sub(size);
        let why = "the names and constants up to here are too large when expanded";
        self.expansion_left = left.ok_or_else(|| self.error(self.last(), why))?;
        Ok(())
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead(0)
    }

    pub fn ahead(&self, distance: usize) -> Token<'a> {
        self.tokens[(self.next + distance).min(self.tokens.len() - 1)]
    }

    pub fn last(&self) -> Token<'a> {
        self.tokens[self.next.saturating_sub(1)]
    }

    pub fn advance(&mut self) -> Token<'a> {
        let token = self.peek();
        self.next += usize::from(token.kind != Kind::End);
        token
    }

    /// The text of the next token if it is a word, and otherwise the empty string.
    pub fn word(&self) -> &'a str {
        if self.peek().kind == Kind::Word { self.peek().text } else { "" }
    }

    pub fn at(&self, word: &str) -> bool {
        self.peek().is(word)
    }

    pub fn eat(&mut self, word: &str) -> bool {
        let is_there = self.at(word);
        self.next += usize::from(is_there);
        is_there
    }

    /// Consumes a comma followed by `word`, or else nothing.
    pub fn eat_clause(&mut self, word: &str) -> bool {
        self.ahead(1).is(word) && self.eat(",") && self.eat(word)
    }

    pub fn eat_kind(&mut self, kind: Kind) -> Option<Token<'a>> {
        (self.peek().kind == kind).then(|| self.advance())
    }

    /// Consumes a keyword of `cases`. The dialect prefixes some cases with `_`, and uses `none`
    /// where LLVM has no keyword.
    pub fn eat_case(&mut self, cases: &'static EnumDef) -> Option<Attr> {
        let word = Some(self.word()).filter(|&word| word != "none")?;
        let &(_, value) = cases.cases.iter().find(|case| case.0.trim_start_matches('_') == word)?;
        self.advance();
        Some(self.cx.enum_attr(cases, value))
    }

    pub fn case(&mut self, cases: &'static EnumDef, what: &str) -> Read<Attr> {
        self.eat_case(cases).ok_or_else(|| self.expected(what))
    }

    pub fn expect(&mut self, word: &str) -> Read<()> {
        if self.eat(word) { Ok(()) } else { Err(self.expected(format_args!("'{word}'"))) }
    }

    pub fn take(&mut self, kind: Kind, what: &str) -> Read<Token<'a>> {
        self.eat_kind(kind).ok_or_else(|| self.expected(what))
    }

    pub fn string(&mut self) -> Read<Attr> {
        Ok(self.cx.string_attr(self.take(Kind::String, "a string")?.bytes()))
    }

    pub fn number<T: FromStr>(&mut self) -> Read<T> {
        let number = self.word().parse().map_err(|_| self.expected("a number in range"))?;
        self.advance();
        Ok(number)
    }

    pub fn parenthesized<T>(&mut self, read: impl FnOnce(&mut Self) -> Read<T>) -> Read<T> {
        self.expect("(")?;
        let inner = read(self)?;
        self.expect(")").map(|()| inner)
    }

    /// Reads comma-separated elements, and then `close`.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut element: impl FnMut(&mut Self) -> Read<T>,
    ) -> Read<Vec<T>> {
        let mut all = Vec::new();
        while !self.eat(close) {
            if !all.is_empty() && !self.eat(",") {
                return Err(self.expected(format_args!("',' or '{close}'")));
            }
            all.push(element(self)?);
        }
        Ok(all)
    }

    /// Skips from `open` to the `close` that matches it.
    pub fn skip(&mut self, open: &str, close: &str) -> Read<()> {
        let (first, mut depth) = (self.peek(), 1);
        self.expect(open)?;
        while depth > 0 {
            let token = self.advance();
            if token.kind == Kind::End {
                return Err(self.error(first, format!("this '{open}' has no '{close}'")));
            }
            depth = depth + usize::from(token.is(open)) - usize::from(token.is(close));
        }
        Ok(())
    }

    /// The text of the tokens from `start` to the current position, spaced as LLVM prints them.
    pub fn spelling(&self, start: usize) -> String {
        let mut text = String::new();
        let mut is_glued = true;
        for &token in &self.tokens[start..self.next] {
            let follows_comma = text.ends_with(',');
            if follows_comma
                || !is_glued && !["(", ")", ",", "=", ":"].iter().any(|it| token.is(it))
            {
                text.push(' ');
            }
            text.extend([token.text, if token.kind == Kind::Label { ":" } else { "" }]);
            is_glued = token.is("(") || token.is("=");
        }
        text
    }

    pub fn location(&self, token: Token<'_>) -> Location {
        self.source.location(token.at as usize)
    }

    pub fn error(&self, token: Token<'_>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.location(token), message)
    }

    pub fn expected(&self, what: impl Display) -> Diagnostic {
        self.error(self.peek(), format!("expected {what}, but found {}", self.show(self.peek())))
    }

    pub fn undefined(&self, name: Token<'_>) -> Diagnostic {
        self.error(name, format!("{} is not defined", self.show(name)))
    }

    /// The error for a keyword that is LLVM IR, but that the dialect cannot express.
    pub fn unsupported(&self, token: Token<'_>) -> Diagnostic {
        self.error(token, format!("Pebble does not read {}", self.show(token)))
    }

    pub fn show(&self, token: Token<'_>) -> String {
        let sigil = match token.kind {
            Kind::End => return "the end of the file".to_owned(),
            Kind::Word | Kind::String | Kind::Label => "",
            _ => &self.source.text()[token.at as usize..][..1],
        };
        let shown = token.text.chars().take(60).map(|it| if it.is_control() { '?' } else { it });
        format!("'{sigil}{}'", String::from_iter(shown))
    }
}
