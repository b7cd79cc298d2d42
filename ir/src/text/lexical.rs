//! The classes of characters that tokens are made of.

const SPACE: u8 = 1;
const KEYWORD_START: u8 = 2;
const KEYWORD: u8 = 4;
const SUFFIX: u8 = 8;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b' ' | b'\t' | b'\n' | b'\r' | 0 => SPACE,
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => KEYWORD_START | KEYWORD | SUFFIX,
            b'0'..=b'9' | b'$' | b'.' => KEYWORD | SUFFIX,
            b'-' => SUFFIX,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline]
pub(super) fn is_space(byte: u8) -> bool {
    CLASSES[byte as usize] & SPACE != 0
}

#[inline]
pub(super) fn starts_keyword(byte: u8) -> bool {
    CLASSES[byte as usize] & KEYWORD_START != 0
}

#[inline]
pub(super) fn continues_keyword(byte: u8) -> bool {
    CLASSES[byte as usize] & KEYWORD != 0
}

/// Whether `byte` may be in the name after `%`, `^`, `#` or `!`.
#[inline]
pub(super) fn continues_suffix(byte: u8) -> bool {
    CLASSES[byte as usize] & SUFFIX != 0
}

/// Whether `bytes` need no quotes as a symbol or key.
pub(super) fn is_keyword(bytes: &[u8]) -> bool {
    bytes.first().is_some_and(|&first| starts_keyword(first))
        && bytes.iter().all(|&byte| continues_keyword(byte))
}
