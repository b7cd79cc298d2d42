//! The data that `dense_resource` attributes refer to.

use rustc_hash::FxHashMap;

use crate::text::parse::hex_byte;
use crate::{Module, Name};

/// A blob starts with its alignment, in this many hexadecimal digits.
const ALIGNMENT_DIGITS: usize = 8;

/// The blobs of a module's `{-# dialect_resources ... #-}`, by key.
pub struct Resources {
    blobs: FxHashMap<Name, Vec<u8>>,
}

impl Resources {
    /// Decodes the blobs of `module`.
    pub fn of(module: &Module) -> Resources {
        // The parser has put each entry on a line of its own.
        let lines =
            module.resources.map_or(&[][..], |text| module.bytes(text)).split(|&it| it == b'\n');
        let entries =
            lines.map(<[u8]>::trim_ascii).skip_while(|&line| line != b"builtin: {").skip(1);
        let entry = |line: &[u8]| {
            let colon = memchr::memrchr(b':', line)?;
            let value = line[colon + 1..].strip_prefix(b" \"0x")?;
            let key = line[..colon].strip_prefix(b"\"").and_then(|it| it.strip_suffix(b"\""));
            let digits = value.get(ALIGNMENT_DIGITS..memchr::memchr(b'"', value)?)?;
            let bytes = digits.chunks(2).map(|pair| hex_byte(pair[0], *pair.get(1)?));
            Some((module.name(key.unwrap_or(&line[..colon])), bytes.collect::<Option<_>>()?))
        };
        let blobs = entries.take_while(|line| !line.starts_with(b"}")).filter_map(entry).collect();
        Resources { blobs }
    }

    /// The elements of the blob `key`, packed and little-endian, or `None` if there is no such
    /// blob.
    pub fn get(&self, key: Name) -> Option<&[u8]> {
        self.blobs.get(&key).map(Vec::as_slice)
    }
}
