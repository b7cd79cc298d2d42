//! Positions in the source text, and the errors that point at them.

/// A byte offset into the source text.
pub type Offset = usize;

/// A syntax or type error.
#[derive(Debug)]
pub struct Error {
    pub at: Offset,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Error>;

pub fn error<T>(at: Offset, message: impl Into<String>) -> Result<T> {
    Err(Error { at, message: message.into() })
}
