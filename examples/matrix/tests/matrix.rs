//! The tests of the tutorial's second part, and a test that its page shows this crate and its real output.

use std::process::Command;

use pebble_opt::ir::meaning::{Environment, Stream};
use pebble_opt::lowering::runtime;
use pebble_opt::prelude::*;
use pebble_opt::refine::{Limits, Routine};

const PAGE: &str = include_str!("../../../docs/tutorial-matrices.md");
const PROGRAM: &str = include_str!("../gram.mlir");
const PASSES: [&str; 4] =
    ["inline", "canonicalize", "convert-mat-to-affine", "convert-mat-to-llvm"];

#[test]
fn patterns_are_correct() {
    pebble_opt::assert_patterns_correct(&mat_opt::registry(), "mat.");
}

#[test]
fn the_program_prints_the_same_after_each_pass() {
    let registry = mat_opt::registry();
    let mut module = text::parse(&registry.context(), PROGRAM).unwrap();
    let printed = |module: &Module| {
        let show = Routine::named(module, "show", Environment::new(runtime::externals)).unwrap();
        show.run(&show.parse_arguments("2, 5").unwrap(), &Limits::default()).written(Stream::Stdout)
    };
    assert_eq!(printed(&module), b"( 30, 17 )\n( 17, 30 )\n");
    for pass in PASSES {
        registry.run(&mut module, pass).unwrap();
        assert_eq!(printed(&module), b"( 30, 17 )\n( 17, 30 )\n", "after {pass}");
    }
    assert!(module.walk(module.root()).skip(1).all(|op| module.name_of(op).starts_with("llvm.")));
}

#[test]
fn sizes_that_do_not_fit_are_refused() {
    let registry = mat_opt::registry();
    let wrong = PROGRAM.replace("mat.mul %t, %a", "mat.mul %a, %a");
    let mut module = text::parse(&registry.context(), &wrong).unwrap();
    let errors = registry.run(&mut module, &PASSES.join(",")).unwrap_err();
    assert!(errors.iter().any(|it| it.message.contains("'mat.mul'")), "{errors:?}");
}

fn blocks(language: &str) -> impl Iterator<Item = &'static str> {
    let fenced = PAGE.split("```").skip(1).step_by(2);
    fenced.filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn the_page_shows_this_crate() {
    let files = [
        include_str!("../src/dialect.rs"),
        include_str!("../src/meaning.rs"),
        include_str!("../src/shapes.rs"),
        include_str!("../src/lowering.rs"),
        include_str!("matrix.rs"),
        PROGRAM,
    ];
    let shown: Vec<_> = blocks("rust").chain(blocks("mlir")).collect();
    assert!(!shown.is_empty());
    for block in shown {
        assert!(
            files.iter().any(|file| file.contains(block)),
            "this is not in the crate:\n{block}"
        );
    }
}

/// Each `console` block is a command, followed by consecutive lines of its output.
#[test]
fn the_page_shows_what_the_tool_prints() {
    assert!(blocks("console").count() > 0);
    for session in blocks("console") {
        let (command, shown) =
            session.strip_prefix("$ mat-opt ").unwrap().split_once('\n').unwrap();
        let output =
            Command::new(env!("CARGO_BIN_EXE_mat-opt")).args(command.split(' ')).output().unwrap();
        let printed = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
        assert!(printed.contains(shown), "the page does not show this:\n{printed}");
    }
}

#[test]
fn the_compilation_validates() {
    let mut tool = Command::new(env!("CARGO_BIN_EXE_mat-opt"));
    let output = tool
        .args(PASSES.map(|pass| format!("--{pass}")))
        .args(["gram.mlir", "--validate"])
        .output()
        .unwrap();
    let verdicts = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{verdicts}");
    // CI has a solver.
    let is_sampled = verdicts.contains("only sampled") && std::env::var_os("CI").is_none();
    let expected = blocks("text").next().unwrap();
    assert!(
        if is_sampled { verdicts.contains("4 sampled") } else { verdicts.contains(expected) },
        "{verdicts}"
    );
}
