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

// The functions below test the eight bytes of a little-endian word at once. Tokens vary in length,
// so a loop over their bytes would cost one mispredicted branch per token.

const ONES: u64 = u64::from_ne_bytes([1; 8]);
const TOPS: u64 = ONES << 7;

/// The top bit of each byte of `word` that is in the ASCII range `first..=last`.
#[inline]
pub(super) fn bytes_in(word: u64, first: u8, last: u8) -> u64 {
    let at_least = |byte: u8| (word | TOPS) - ONES * u64::from(byte);
    at_least(first) & !at_least(last + 1) & !word & TOPS
}

/// Returns a word whose lowest set bit is the top bit of the first byte of `word` that equals
/// `byte`.
#[inline]
pub(super) fn find_byte(word: u64, byte: u8) -> u64 {
    let difference = word ^ (ONES * u64::from(byte));
    difference.wrapping_sub(ONES) & !difference & TOPS
}

/// How many bytes at the start of `tops` have their top bit set.
#[inline]
pub(super) fn leading_bytes(tops: u64) -> usize {
    (!tops & TOPS).trailing_zeros() as usize / 8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_agree_with_their_bytes() {
        for (byte, place) in (0..=u8::MAX).flat_map(|byte| (0..8).map(move |place| (byte, place))) {
            let mut bytes = *b"01234567";
            bytes[place] = byte;
            let word = u64::from_le_bytes(bytes);
            let digits = if byte.is_ascii_digit() { 8 } else { place };
            assert_eq!(leading_bytes(bytes_in(word, b'0', b'9')), digits);
            let percent = if byte == b'%' { place } else { 8 };
            assert_eq!(find_byte(word, b'%').trailing_zeros() as usize / 8, percent);
        }
    }
}
