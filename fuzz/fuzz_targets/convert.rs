//! Parses, verifies, prints and converts whatever libFuzzer makes up.

#![no_main]

mod exercise;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(text) = pebble_ir::text::decode(bytes.to_vec()) {
        exercise::exercise(&text);
    }
});
