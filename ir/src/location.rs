//! Source locations.
//!
//! Most locations are a position in parsed text. They are stored as a plain offset into the
//! context's sources, so the parser need not intern them or count lines.

use std::sync::{OnceLock, PoisonError};

use crate::{Attr, AttrKind, Context, Name};

/// A source location: a position in a [`Source`], or an interned `loc(...)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Location(u32);

const IN_SOURCE: u32 = 1 << 31;

impl Location {
    /// `loc(unknown)`.
    pub const UNKNOWN: Location = Location(Attr::UNKNOWN_LOCATION.index() as u32);

    /// Converts `attr`, which must be an [`AttrKind::Location`], to a location.
    pub(crate) fn from_attr(attr: Attr) -> Location {
        Location(attr.index() as u32)
    }
}

/// The contents of a [`Location`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LocationKind {
    /// `unknown`.
    Unknown,
    /// `"file":3:13`.
    File(FilePosition),
    /// `"file":3:13 to 4:1`: the start, the last line and the last column.
    Range(FilePosition, u32, u32),
    /// `"name"(child)`.
    Named(Name, Location),
    /// `callsite(callee at caller)`.
    CallSite(Location, Location),
    /// `fused<metadata>[parts]`.
    Fused(Box<[Location]>, Option<Attr>),
}

/// A file, line and column. Lines and columns count from 1, and columns count bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FilePosition {
    /// The file's name.
    pub file: Name,
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

/// A named text that locations point into and diagnostics quote.
#[derive(Debug)]
pub struct Source {
    name: Name,
    text: String,
    start: u32,
    lines_before: u32,
    line_starts: OnceLock<Vec<u32>>,
}

impl Source {
    /// The file's name.
    pub fn name(&self) -> Name {
        self.name
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The location of the byte at `offset`, clamped to the end of the text.
    #[inline]
    pub fn location(&self, offset: usize) -> Location {
        Location(IN_SOURCE | (self.start + offset.min(self.text.len()) as u32))
    }

    /// The line and column of the byte at `offset`.
    pub fn position(&self, offset: usize) -> FilePosition {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start as usize <= offset);
        let column = offset as u32 - starts[line - 1] + 1;
        FilePosition {
            file: self.name,
            line: self.lines_before.saturating_add(line as u32),
            column,
        }
    }

    /// The text of line `number`, without its line ending.
    pub fn line(&self, number: u32) -> Option<&str> {
        let start = *self.line_starts().get(number.checked_sub(self.lines_before + 1)? as usize)?;
        Some(self.text[start as usize..].lines().next().unwrap_or(""))
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let ends = memchr::memchr_iter(b'\n', self.text.as_bytes());
            std::iter::once(0).chain(ends.map(|end| end as u32 + 1)).collect()
        })
    }
}

impl Context {
    /// Stores `text` so that locations can point into it. Returns `None` if all sources together
    /// would reach 2 GiB.
    pub fn add_source(&self, name: &str, text: impl Into<String>) -> Option<&Source> {
        self.add_excerpt(name, 1, text.into())
    }

    /// Stores `text`, an excerpt of a file that starts at line `first_line`.
    pub(crate) fn add_excerpt(&self, name: &str, first_line: u32, text: String) -> Option<&Source> {
        let mut end = self.sources_end.lock().unwrap_or_else(PoisonError::into_inner);
        let start = *end;
        let next = start.checked_add(u32::try_from(text.len() + 1).ok()?)?;
        *end = (next < IN_SOURCE).then_some(next)?;
        let lines_before = first_line.saturating_sub(1);
        let source = Source {
            name: self.name(name),
            text,
            start,
            lines_before,
            line_starts: OnceLock::new(),
        };
        self.sources.get(self.sources.push(source))
    }

    /// The most recently added source called `name`.
    pub fn find_source(&self, name: Name) -> Option<&Source> {
        let latest_first = (0..self.sources.count()).rev();
        latest_first.map(|index| &self.sources[index]).find(|source| source.name == name)
    }

    /// The source and offset of a location that [`Source::location`] made.
    pub fn source_offset(&self, location: Location) -> Option<(&Source, usize)> {
        let offset = location.0.checked_sub(IN_SOURCE)?;
        let (mut low, mut high) = (0, self.sources.count());
        while high - low > 1 {
            let middle = low.midpoint(high);
            if self.sources[middle].start <= offset { low = middle } else { high = middle }
        }
        let source = self.sources.get(low)?;
        Some((source, (offset - source.start) as usize))
    }

    /// Interns `kind`.
    pub fn intern_location(&self, kind: LocationKind) -> Location {
        Location(self.attrs.intern(AttrKind::Location(kind)))
    }

    /// Converts `location` to an attribute. The same file name, line and column give the same
    /// attribute.
    pub(crate) fn location_attr(&self, location: Location) -> Attr {
        match location.0 & IN_SOURCE {
            0 => Attr::at(location.0),
            _ => Attr::at(self.intern_location(self.location_kind(location)).0),
        }
    }

    /// `loc("file":line:column)`.
    pub fn file_location(&self, file: &str, line: u32, column: u32) -> Location {
        self.intern_location(LocationKind::File(FilePosition {
            file: self.name(file),
            line,
            column,
        }))
    }

    /// The contents of `location`.
    pub fn location_kind(&self, location: Location) -> LocationKind {
        if let Some((source, offset)) = self.source_offset(location) {
            return LocationKind::File(source.position(offset));
        }
        match self.attr_kind(Attr::at(location.0)) {
            AttrKind::Location(kind) => kind.clone(),
            _ => panic!("use a location only with the context that made it"),
        }
    }

    /// The first file position in `location`.
    pub fn file_position(&self, location: Location) -> Option<FilePosition> {
        let mut later = Vec::new();
        // Through aliases, one part can occur exponentially often, so visit each part once.
        let mut seen = rustc_hash::FxHashSet::default();
        let mut current = location;
        loop {
            match self.location_kind(current) {
                LocationKind::File(start) | LocationKind::Range(start, ..) => return Some(start),
                _ if !seen.insert(current) => {}
                LocationKind::Unknown => {}
                LocationKind::Named(_, child) => later.push(child),
                LocationKind::CallSite(callee, caller) => later.extend([caller, callee]),
                LocationKind::Fused(parts, _) => later.extend(parts.iter().rev()),
            }
            current = later.pop()?;
        }
    }
}
