//! Reads whatever libFuzzer makes up as LLVM IR, and then prints and exports it.

#![no_main]

mod exercise_llvm_ir;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(text) = pebble_ir::text::decode(bytes.to_vec()) {
        exercise_llvm_ir::exercise(&text);
    }
});
