//! `#name = attribute` and `!name = type`.
//!
//! Each alias records the depth and length of its expansion. So a chain of aliases that doubles in
//! size at each step is rejected without being expanded.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use super::tokens::{brief, with_suggestion};
use super::{Parsed, Parser, Position};
use crate::text::limits;
use crate::{Attr, AttrKind, Location, Type};

#[derive(Default)]
pub(super) struct Aliases<'a> {
    /// Keyed by name, including the `#` or `!`. A type is stored as a type attribute.
    defined: FxHashMap<&'a str, Alias>,
    /// The total size in bytes of all alias expansions and wide constants so far.
    expanded: Cell<usize>,
    /// The size of the location aliases in the alias being defined. `expanded` does not count them.
    shared: usize,
}

#[derive(Clone, Copy)]
struct Alias {
    value: Attr,
    depth: usize,
    length: usize,
}

impl Aliases<'_> {
    pub(super) fn expanded(&self) -> usize {
        self.expanded.get()
    }
}

impl<'a> Parser<'a> {
    /// Whether the name of an alias is next: it has no dot, and no `<` follows.
    pub(super) fn at_alias(&self, prefix: u8) -> bool {
        self.peek() == prefix && self.alias_name(self.offset).is_some()
    }

    pub(super) fn alias_name(&self, start: usize) -> Option<&'a str> {
        let end = self.prefixed_name_end(start);
        Some(&self.text[start..end]).filter(|name| !name.contains('.') && self.byte(end) != b'<')
    }

    pub(super) fn is_alias_defined(&self, name: &str) -> bool {
        self.aliases.defined.contains_key(name)
    }

    pub(super) fn alias_definition(&mut self) -> Parsed<()> {
        let (start, prefix) = (self.here(), self.peek());
        let name = self.prefixed_name(prefix, "the name of an alias")?;
        if self.is_alias_defined(name) {
            return Err(self.error_at(start, format!("redefinition of alias '{}'", brief(name))));
        }
        if name.contains('.') {
            return Err(self.error_at(start, "names with a '.' are reserved for dialects"));
        }
        self.expect("=")?;
        let (body, expanded) = (self.offset, self.aliases.expanded());
        (self.deepest, self.aliases.shared) = (0, 0);
        let value = if prefix == b'#' { self.attr()? } else { self.type_as_attr()? };
        let written = self.last_end - body + (self.aliases.expanded() - expanded);
        let length = written.saturating_add(self.aliases.shared);
        // `loc(#other)` adds no level of its own.
        let is_location = matches!(self.context.attr_kind(value), AttrKind::Location(_));
        let depth = self.deepest.saturating_sub(is_location.into());
        self.aliases.defined.insert(name, Alias { value, depth, length });
        Ok(())
    }

    fn find_alias(&self, start: Position) -> Parsed<Alias> {
        let offset = start.0 as usize;
        let name = &self.text[offset..self.prefixed_name_end(offset)];
        self.aliases.defined.get(name).copied().ok_or_else(|| {
            let error = self.error_at(start, format!("undefined alias '{}'", brief(name)));
            with_suggestion(error, name, self.aliases.defined.keys().copied())
        })
    }

    /// Resolves the alias named at `start`, and counts its expansion against the limits.
    pub(super) fn use_alias(&mut self, start: Position) -> Parsed<Attr> {
        let alias = self.find_alias(start)?;
        self.reach_depth(self.depth.saturating_sub(1) + alias.depth, start)?;
        self.count_expansion(alias.length, start)?;
        Ok(alias.value)
    }

    pub(super) fn count_expansion(&self, length: usize, start: Position) -> Parsed<()> {
        let limit = (self.text.len().saturating_mul(limits::EXPANSION_FACTOR))
            .saturating_add(limits::EXPANSION);
        self.aliases.expanded.update(|bytes| bytes.saturating_add(length));
        if self.aliases.expanded() > limit {
            return Err(self.past_limit(
                start,
                "the size in bytes of expanded aliases and constants",
                limit,
            ));
        }
        Ok(())
    }

    pub(super) fn attr_alias(&mut self) -> Parsed<Attr> {
        let start = self.here();
        self.prefixed_name(self.peek(), "the name of an alias")?;
        self.use_alias(start)
    }

    pub(super) fn type_alias(&mut self) -> Parsed<Type> {
        let attr = self.attr_alias()?;
        Ok(self.context.as_type(attr).expect("a `!name` stands for a type"))
    }

    /// Parses an alias inside a location. Locations are printed as aliases again, so its length
    /// counts only if the enclosing alias is used as an attribute.
    pub(super) fn shared_attr_alias(&mut self) -> Parsed<Attr> {
        let start = self.here();
        self.prefixed_name(b'#', "the name of an alias")?;
        let alias = self.find_alias(start)?;
        self.reach_depth(self.depth + alias.depth, start)?;
        self.aliases.shared = self.aliases.shared.saturating_add(alias.length);
        Ok(alias.value)
    }

    /// The location that the alias named at `start` stands for.
    pub(super) fn location_alias(&self, start: Position) -> Parsed<Location> {
        self.as_location(self.find_alias(start)?.value, start)
    }
}
