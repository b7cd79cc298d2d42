//! Decodes the bytes of a file as text.

const BYTECODE_MAGIC: &[u8] = b"ML\xefR";

/// The reason that the input is not MLIR text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DecodeError {
    /// The input is MLIR bytecode.
    #[error("this is MLIR bytecode; convert it to text with `mlir-opt FILE -o FILE.mlir`")]
    Bytecode,
    /// The input is UTF-16 or UTF-32.
    #[error("the input is UTF-16 or UTF-32; save it as UTF-8")]
    WideEncoding,
    /// The input is not valid UTF-8 for some other reason.
    #[error("the input is not valid UTF-8 (byte 0x{byte:02X}); save it as UTF-8")]
    NotUtf8 {
        /// The first invalid byte.
        byte: u8,
        /// The line of that byte.
        line: u32,
        /// The column of that byte.
        column: u32,
    },
}

impl DecodeError {
    /// The line and column at which to report the error.
    pub fn position(&self) -> (u32, u32) {
        match *self {
            DecodeError::NotUtf8 { line, column, .. } => (line, column),
            DecodeError::Bytecode | DecodeError::WideEncoding => (1, 1),
        }
    }
}

/// Converts `bytes`, which must be UTF-8, to a string without copying.
///
/// ```
/// use pebble_ir::text::{DecodeError, decode};
/// assert_eq!(decode(b"module {}".to_vec()).as_deref(), Ok("module {}"));
/// assert_eq!(decode(b"ML\xefR\x0d".to_vec()), Err(DecodeError::Bytecode));
/// ```
pub fn decode(bytes: Vec<u8>) -> Result<String, DecodeError> {
    if bytes.starts_with(BYTECODE_MAGIC) {
        return Err(DecodeError::Bytecode);
    }
    // Without a byte order mark, a wide encoding is recognized by a zero byte in the first
    // character.
    if let [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] | [0, _, ..] | [_, 0, ..] = bytes[..] {
        return Err(DecodeError::WideEncoding);
    }
    String::from_utf8(bytes).map_err(|error| {
        let (before, after) = error.as_bytes().split_at(error.utf8_error().valid_up_to());
        let line_start = memchr::memrchr(b'\n', before).map_or(0, |end| end + 1);
        DecodeError::NotUtf8 {
            byte: after[0],
            line: memchr::memchr_iter(b'\n', before).count() as u32 + 1,
            column: (before.len() - line_start) as u32 + 1,
        }
    })
}
