//! Files as editors and other tools save them.

use pebble_opt::ir::text::{self, DecodeError, PrintOptions};

use crate::{OPEN, read, refusal};

const CLEAN: &str = "// A comment.
func.func @f(%a: i32) -> i32 {
  \"t.op\"() {a = #t.wrapped<1,
    2>} : () -> ()
  return %a : i32 // Another.
}
";

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let with_locations =
        |source| text::print_with(&read(source), &PrintOptions::new().debug_info(true));
    for variant in [&CLEAN.replace('\n', "\r\n"), &format!("\u{feff}{CLEAN}"), CLEAN.trim_end()] {
        assert_eq!(with_locations(variant), with_locations(CLEAN), "{variant:?}");
    }
}

#[test]
fn tabs_are_spaces() {
    let spaced = "func.func @f(%a: i32) -> i32 { return %a : i32 }";
    assert_eq!(read(&spaced.replace(' ', "\t")).to_string(), read(spaced).to_string());
}

#[test]
fn an_empty_file_is_an_empty_module() {
    for empty in ["", "\n", "\u{feff}", "// Nothing."] {
        assert_eq!(read(empty).to_string(), "module {\n}\n");
    }
}

#[test]
fn other_encodings_are_told_to_be_utf8() {
    let little: Vec<u8> = CLEAN.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = CLEAN.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let latin = b"module {\n  // caf\xE9\n}".to_vec();
    assert_eq!(text::decode(latin.clone()).unwrap_err().position(), (2, 9));
    for bytes in [[&[0xFF, 0xFE], &little[..]].concat(), little, big, latin] {
        assert!(text::decode(bytes).unwrap_err().to_string().ends_with("save it as UTF-8"));
    }
}

#[test]
fn bytecode_is_told_how_to_become_text() {
    let error = text::decode(b"ML\xefR\x0dMLIR22.1.0\0".to_vec()).unwrap_err();
    assert_eq!(error, DecodeError::Bytecode);
    assert!(error.to_string().contains("mlir-opt"));
}

#[test]
fn a_part_of_a_file_keeps_its_line_numbers() {
    assert_eq!(refusal("\n  ^", &OPEN.first_line(40)), "41:3: expected an operation");
}
