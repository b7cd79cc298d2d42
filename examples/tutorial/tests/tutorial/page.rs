//! Checks that `docs/tutorial.md` shows only code from this crate, and output that it really
//! produces.

use std::process::Command;

const PAGE: &str = include_str!("../../../../docs/tutorial.md");

fn blocks(language: &str) -> Vec<&'static str> {
    let fenced = PAGE.split("```").skip(1).step_by(2);
    let found: Vec<_> =
        fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect();
    assert!(!found.is_empty(), "the page has no {language}");
    found
}

/// Asserts that `output` contains one of the page's output blocks.
#[track_caller]
pub fn assert_shown(output: &str) {
    let is_shown = blocks("text").iter().any(|block| output.contains(block.trim_end()));
    assert!(is_shown, "the page does not show this:\n{output}");
}

pub fn panic_message(body: fn()) -> String {
    let payload = std::panic::catch_unwind(body).unwrap_err();
    payload
        .downcast()
        .map_or_else(|text| text.downcast_ref::<&str>().unwrap().to_string(), |text| *text)
}

#[test]
fn its_code_is_this_crate() {
    let files = [
        include_str!("../../src/lib.rs"),
        include_str!("../../src/main.rs"),
        include_str!("../../glow.mlir"),
        include_str!("main.rs"),
    ];
    for block in [blocks("rust"), blocks("mlir")].concat() {
        assert!(
            files.iter().any(|file| file.contains(block)),
            "this is not in the crate:\n{block}"
        );
    }
}

#[test]
fn it_shows_the_counterexample() {
    assert_shown(&panic_message(super::a_wrong_pattern_is_caught));
}

#[test]
fn it_shows_what_the_tool_prints() {
    let mut tool = Command::new(env!("CARGO_BIN_EXE_pixel-opt"));
    let output =
        tool.args(["glow.mlir", "--convert-pixel-to-llvm", "--emit=llvm"]).output().unwrap();
    assert!(output.status.success());
    assert_shown(&String::from_utf8(output.stdout).unwrap());
}
