//! `{-# ... #-}`: the data that `dense_resource` attributes name. It is kept as text.

use super::{Parsed, Parser};
use crate::Name;

/// Sections hold groups, which hold entries.
const ENTRY_LEVEL: usize = 3;

impl<'a> Parser<'a> {
    /// Parses the `{-# ... #-}` section, and returns its dialect resources formatted for printing.
    pub(super) fn resources(&mut self, earlier: Option<Name>) -> Parsed<Option<Name>> {
        if earlier.is_some() {
            return Err(self.error("a file may have only one block of dialect resources"));
        }
        let sections = self.list("{-#", "#-}", |p| {
            if !p.at("dialect_resources") && !p.at("external_resources") {
                return Err(p.error("expected 'dialect_resources' or 'external_resources'"));
            }
            // External resources configure the tool that wrote them.
            let is_kept = p.at("dialect_resources");
            Ok(p.resource_entry(1)?.filter(|_| is_kept))
        })?;
        Ok(join(sections).map(|text| self.context.name(text)))
    }

    /// Parses `key: value`, and returns its text unless it is an empty group.
    fn resource_entry(&mut self, level: usize) -> Parsed<Option<String>> {
        let (indent, key) = ("  ".repeat(level), self.keyword_or_string_text()?);
        self.expect(":")?;
        if level == ENTRY_LEVEL {
            return Ok(Some(format!("{indent}{key}: {}", self.keyword_or_string_text()?)));
        }
        let entries = self.list("{", "}", |p| p.resource_entry(level + 1))?;
        Ok(join(entries).map(|entries| format!("{indent}{key}: {{\n{entries}\n{indent}}}")))
    }

    fn keyword_or_string_text(&mut self) -> Parsed<&'a str> {
        let start = self.offset;
        if !self.at("\"") {
            return self.keyword();
        }
        self.advance_to(self.string_end(start)?);
        Ok(&self.text[start..self.last_end])
    }
}

fn join(entries: Vec<Option<String>>) -> Option<String> {
    let entries: Vec<String> = entries.into_iter().flatten().collect();
    (!entries.is_empty()).then(|| entries.join(",\n"))
}
