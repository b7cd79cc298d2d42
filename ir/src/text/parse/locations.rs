//! Every form of `loc(...)`.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Parsed, Parser, Position};
use crate::{Attr, AttrKind, FilePosition, Location, LocationKind, Name};

/// The location after an operation or argument.
#[derive(Clone, Copy, Debug)]
pub(super) enum Trailing {
    Known(Location),
    /// An alias, whose name is at this position. It may be defined later in the file.
    Alias(Position),
}

impl Parser<'_> {
    /// Parses `loc(...)`, if it is next.
    #[inline]
    pub(super) fn trailing_location(&mut self) -> Parsed<Option<Trailing>> {
        if self.eat("loc") { self.trailing_body().map(Some) } else { Ok(None) }
    }

    fn trailing_body(&mut self) -> Parsed<Trailing> {
        self.expect("(")?;
        let start = self.here();
        let trailing = if self.at_alias(b'#') {
            self.prefixed_name(b'#', "an alias")?;
            Trailing::Alias(start)
        } else {
            Trailing::Known(self.location()?)
        };
        self.expect(")")?;
        Ok(trailing)
    }

    pub(super) fn location_attr(&mut self) -> Parsed<Attr> {
        self.expect("(")?;
        let location = self.location()?;
        self.expect(")")?;
        Ok(self.context.intern_attr(AttrKind::Location(self.context.location_kind(location))))
    }

    pub(super) fn as_location(&self, attr: Attr, start: Position) -> Parsed<Location> {
        match self.context.attr_kind(attr) {
            AttrKind::Location(_) => Ok(Location::from_attr(attr)),
            _ => Err(self.error_at(start, "expected a location, but found another attribute")),
        }
    }

    fn location(&mut self) -> Parsed<Location> {
        let start = self.here();
        if self.at_alias(b'#') {
            let attr = self.shared_attr_alias()?;
            return self.as_location(attr, start);
        }
        let read = match self.peek() {
            b'"' => Self::quoted_location,
            _ if self.eat("unknown") => return Ok(Location::UNKNOWN),
            _ if self.eat("callsite") => Self::call_site,
            _ if self.eat("fused") => Self::fused,
            _ => return Err(self.expected("a location")),
        };
        Ok(self.context.intern_location(self.nested(read)?))
    }

    fn call_site(&mut self) -> Parsed<LocationKind> {
        self.expect("(")?;
        let callee = self.location()?;
        self.expect("at")?;
        let caller = self.location()?;
        self.expect(")")?;
        Ok(LocationKind::CallSite(callee, caller))
    }

    fn fused(&mut self) -> Parsed<LocationKind> {
        let mut metadata = None;
        if self.eat("<") {
            metadata = Some(self.attr()?);
            self.expect(">")?;
        }
        let mut parts = IndexSet::<Location, FxBuildHasher>::default();
        for part in self.list("[", "]", Self::location)? {
            match self.context.location_kind(part) {
                LocationKind::Unknown => {}
                LocationKind::Fused(inner, its) if its == metadata => {
                    self.count_expansion(inner.len(), self.here())?;
                    parts.extend(inner);
                }
                _ => parts.extend([part]),
            }
        }
        Ok(match (parts.len(), metadata) {
            (0, None) => LocationKind::Unknown,
            (0, Some(_)) => LocationKind::Fused([Location::UNKNOWN].into(), metadata),
            (1, None) => self.context.location_kind(parts[0]),
            _ => LocationKind::Fused(parts.into_iter().collect(), metadata),
        })
    }

    fn quoted_location(&mut self) -> Parsed<LocationKind> {
        let name = self.string()?;
        if self.eat(":") {
            return self.file_range(name);
        }
        let mut child = Location::UNKNOWN;
        if self.eat("(") {
            child = self.location()?;
            self.expect(")")?;
        }
        Ok(LocationKind::Named(name, child))
    }

    fn file_range(&mut self, file: Name) -> Parsed<LocationKind> {
        let line = self.line_or_column()?;
        let column = if self.eat(":") { self.line_or_column()? } else { 0 };
        let start = FilePosition { file, line, column };
        if !self.eat("to") {
            return Ok(LocationKind::File(start));
        }
        let last_line = if self.at(":") { line } else { self.line_or_column()? };
        self.expect(":")?;
        Ok(match (last_line, self.line_or_column()?) {
            end if end == (line, column) => LocationKind::File(start),
            (last_line, last_column) => LocationKind::Range(start, last_line, last_column),
        })
    }

    fn line_or_column(&mut self) -> Parsed<u32> {
        let (start, number) = (self.here(), self.integer()?);
        u32::try_from(number).map_err(|_| self.error_at(start, "expected a line or column number"))
    }
}
