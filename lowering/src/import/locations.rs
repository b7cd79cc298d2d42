//! Reads debug locations. All other debug information is skipped.

use pebble_ir::{FilePosition, Location, LocationKind, Name};

use super::lexer::Kind;
use super::reader::{DEEPEST, Read, Reader};

/// The fields of a debug information node that describe a source position.
#[derive(Default)]
struct Fields {
    line: u32,
    column: u32,
    /// The token indices at which the scope, file and caller nodes are defined.
    scope: Option<usize>,
    file: Option<usize>,
    caller: Option<usize>,
    file_name: Option<Name>,
}

impl Reader<'_> {
    /// Reads the node after `!dbg` and returns its location, if it has a file and a line.
    pub fn debug_location(&mut self) -> Read<Option<Location>> {
        let start = match self.reference()? {
            Some(start) => start,
            None => Some(self.next)
                .filter(|_| self.skip_node().is_ok())
                .ok_or_else(|| self.expected("a location"))?,
        };
        // Inlining may leave long chains of callers, so they are followed without recursion.
        let (mut next, mut unbuilt) = (Some(start), Vec::new());
        while let Some(start) = next.filter(|it| !self.nodes.locations.contains_key(it)) {
            // This entry also stops the loop on a cycle.
            self.nodes.locations.insert(start, (Location::UNKNOWN, 0));
            let fields = self.elsewhere(start, Self::fields)?;
            next = fields.caller;
            unbuilt.push((start, fields));
        }
        for (start, fields) in unbuilt.into_iter().rev() {
            let file = fields.file.or(fields.scope).map(|it| self.file_name(it)).transpose()?;
            let Some(file) = file.flatten().filter(|_| fields.line > 0) else { continue };
            let position = FilePosition { file, line: fields.line, column: fields.column };
            let own = self.cx.intern_location(LocationKind::File(position));
            let located = match fields.caller.map(|it| self.nodes.locations[&it]) {
                Some((caller, depth)) if caller != Location::UNKNOWN && depth < DEEPEST => {
                    (self.cx.intern_location(LocationKind::CallSite(own, caller)), depth + 1)
                }
                _ => (own, 0),
            };
            self.nodes.locations.insert(start, located);
        }
        Ok(Some(self.nodes.locations[&start].0).filter(|&it| it != Location::UNKNOWN))
    }

    /// Returns the file name of the file node or scope node defined at token `start`.
    fn file_name(&mut self, start: usize) -> Read<Option<Name>> {
        if let Some(&known) = self.nodes.files.get(&start) {
            return Ok(known);
        }
        let fields = self.elsewhere(start, Self::fields)?;
        let outer = fields.file.map(|file| self.nested(|r| r.file_name(file))).transpose()?;
        let name = fields.file_name.or(outer.flatten());
        self.nodes.files.insert(start, name);
        Ok(name)
    }

    fn fields(&mut self) -> Read<Fields> {
        let mut fields = Fields::default();
        self.eat("distinct");
        if self.eat_kind(Kind::Metadata).is_none() || !self.eat("(") {
            return Ok(fields);
        }
        while !self.eat(")") && self.peek().kind != Kind::End {
            if self.at("(") {
                self.skip("(", ")")?;
                continue;
            }
            match Some(self.advance()).filter(|it| it.kind == Kind::Label).map(|it| it.text) {
                Some("line") => fields.line = self.number()?,
                Some("column") => fields.column = self.number()?,
                Some("scope") => fields.scope = self.reference()?,
                Some("file") => fields.file = self.reference()?,
                Some("inlinedAt") => fields.caller = self.reference()?,
                Some("filename") => fields.file_name = self.cx.as_string(self.string()?),
                _ => {}
            }
        }
        Ok(fields)
    }
}
