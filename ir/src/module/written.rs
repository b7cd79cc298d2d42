//! The names that the parsed text gave to values and blocks.
//!
//! A module stores no names. Most can be read from the source text at the value's location, so the
//! parser records only the positions of the others.

use super::{Block, Module, Value};
use crate::Location;

/// The source positions of the names that cannot be found through a value's location.
#[derive(Clone, Default)]
pub(crate) struct Written {
    /// Values that have a `loc(...)` or are one of several named results. Each member of a result
    /// group is listed.
    pub(crate) values: Vec<(Value, Location)>,
    pub(crate) blocks: Vec<(Block, Location)>,
}

impl Module {
    /// The label, with its `^`, of each block that had one in the text. Some of the blocks may have
    /// been erased.
    #[doc(hidden)]
    pub fn written_labels(&self) -> impl Iterator<Item = (Block, &str)> {
        self.written.blocks.iter().filter_map(|&(block, at)| Some((block, self.name_at(at)?)))
    }

    /// The name, with its `%`, that the text gave to `value` or its result group. For a value
    /// created by a pass, this is the name found at the value's location.
    #[doc(hidden)]
    pub fn written_name(&self, value: Value) -> Option<&str> {
        let noted = &self.written.values;
        if let Ok(place) = noted.binary_search_by_key(&value.index(), |it| it.0.index()) {
            return self.name_at(noted[place].1);
        }
        let location = self.value_location(value);
        let (source, offset) = self.source_offset(location)?;
        // An argument's location points at its name. Result names precede an operation's location.
        self.name_at(location).or_else(|| {
            let before = source.text().get(..offset)?.trim_end().strip_suffix('=')?.trim_end();
            let start = before.trim_end_matches(|it| is_in_name(it) || it == ':').len();
            self.name_at(source.location(start.checked_sub(1)?))
        })
    }

    fn name_at(&self, location: Location) -> Option<&str> {
        let (source, offset) = self.source_offset(location)?;
        let text = source.text().get(offset..)?;
        let rest = text.strip_prefix(['%', '^'])?.trim_start_matches(is_in_name);
        Some(&text[..text.len() - rest.len()])
    }
}

fn is_in_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "_$.-".contains(letter)
}
