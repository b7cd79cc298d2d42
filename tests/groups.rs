//! `pebble-opt` takes a large file a few functions at a time. That must give the same output,
//! errors and status as taking it whole, so these tests cut small files at every function.

#[path = "../benches/common/programs.rs"]
mod programs;
mod support;

use programs::{Style, program};
use support::{command, run};

const LOWER: &str = "--convert-pebble-to-llvm";
const STEPWISE: &str = "--convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts";
const SIMPLIFY: &str = "--canonicalize --cse";

const ADD: &str = "func.func @add(%a: i32) -> i32 {\n  %r = pebble.add %a, %a : i32\n  \
    return %r : i32\n}\n";
const CALL: &str = "func.func @call(%a: i32) -> i32 {\n  %r = call @add(%a) : (i32) -> i32\n  \
    return %r : i32\n}\n";
const PRINT: &str = "func.func @print(%a: i64) {\n  pebble.print %a : i64\n  return\n}\n";

/// What `pebble-opt` did with a file that it could cut anywhere.
#[derive(Debug, PartialEq)]
enum Route {
    InBatches,
    Whole,
    Failed,
}
use Route::{Failed, InBatches, Whole};

/// Checks that batches change nothing.
#[track_caller]
fn route(flags: &str, text: &str) -> Route {
    let opt = |more: &[&str]| {
        let output = run(command("pebble-opt").args(flags.split_whitespace()).args(more), text);
        let [out, errors] = [output.stdout, output.stderr].map(String::from_utf8);
        (output.status.code(), out.unwrap(), errors.unwrap())
    };
    let whole = opt(&["--ops-per-batch=0"]);
    assert_eq!(opt(&["--ops-per-batch=1"]), whole, "{flags}\n{text}");
    let (status, _, report) = opt(&["--ops-per-batch=1", "--mlir-timing"]);
    match status {
        Some(0) if report.contains("Joining batches") => InBatches,
        Some(0) => Whole,
        Some(1) => Failed,
        _ => panic!("{flags}: {status:?}\n{report}\n{text}"),
    }
}

/// A function `name` without arguments, which runs `ops`.
fn function(name: &str, ops: &str) -> String {
    format!("func.func @{name}() {{\n  {ops}\n  return\n}}\n")
}

#[test]
fn generated_programs_go_in_batches() {
    for (style, flags) in
        [(Style::Branches, STEPWISE), (Style::Structured, STEPWISE), (Style::Checked, LOWER)]
    {
        let text = program(style, 600, 30);
        for flags in [flags, SIMPLIFY, "", &format!("{flags} --mlir-disable-threading")] {
            assert_eq!(route(flags, &text), InBatches, "{flags}");
        }
    }
}

#[test]
fn a_file_of_ordinary_size_needs_no_flag() {
    let text = program(Style::Structured, 20_000, 100);
    let opt = |flag| run(command("pebble-opt").args([LOWER, "--mlir-timing", flag]), &text);
    let (cut, whole) = (opt("--verify-each"), opt("--ops-per-batch=0"));
    assert!(String::from_utf8_lossy(&cut.stderr).contains("Joining batches"));
    assert!(cut.status.success() && cut.stdout == whole.stdout);
}

#[test]
fn the_module_around_the_functions_keeps_its_name_and_attributes() {
    let body = [ADD, CALL, PRINT].concat();
    let wrapped = [
        format!("module {{\n{body}}}"),
        format!("module @named attributes {{my.note = 1 : i8}} {{\n{body}}}"),
        format!("\"builtin.module\"() ({{\n{body}}}) {{my.note}} : () -> ()"),
        format!("module {{\n{body}}} loc(\"other.pbl\":1:1)"),
    ];
    for text in wrapped {
        assert_eq!(route(LOWER, &text), InBatches, "{text}");
    }
}

#[test]
fn only_the_top_level_is_cut() {
    let body = [ADD, CALL, PRINT].concat();
    assert_eq!(route(LOWER, &format!("module @a {{\n{body}}}\nmodule @b {{\n{body}}}")), Whole);
    assert_eq!(route(LOWER, &format!("{ADD}module @b {{\n{body}}}\n{CALL}")), InBatches);
    assert_eq!(route(LOWER, &format!("{ADD}module @b {{\n{CALL}}}")), Failed);
    let foreign = format!("\"my.module\"() ({{\n{ADD}{PRINT}}}) : () -> ()");
    assert_ne!(route("--allow-unregistered-dialect", &foreign), InBatches);
}

#[test]
fn references_between_batches_are_verified() {
    assert_eq!(route(LOWER, &[CALL, PRINT, ADD].concat()), InBatches);
    assert_eq!(route("", &[CALL, PRINT].concat()), Failed);
    assert_eq!(route("", &[CALL, PRINT, &ADD.replace("i32", "i64")].concat()), Failed);
    assert_eq!(route("", &[ADD, PRINT, ADD].concat()), Failed);
    let address = function("take", "%f = func.constant @add : (i32) -> i32");
    assert_eq!(route(LOWER, &[&address, PRINT, ADD].concat()), InBatches);
    assert_eq!(route("", &[&address, PRINT].concat()), Failed);
}

#[test]
fn the_runtime_is_declared_once_and_in_order() {
    let other = |text: &str| text.replace("func @", "func @other_");
    for parts in [[ADD, PRINT, &other(ADD)], [PRINT, ADD, &other(PRINT)]] {
        assert_eq!(route(LOWER, &parts.concat()), InBatches);
    }
}

#[test]
fn functions_that_depend_on_others_stay_together() {
    let check = |name| function(name, "%c = arith.constant true\n  cf.assert %c, \"it holds\"");
    let declared = "llvm.func @pebble_print_i64(i64)\n";
    let variadic = "func.func private @add(i32) -> i32 attributes {func.varargs = true}\n";
    let files = [
        [ADD, &check("a"), &check("b")].concat(),
        [ADD, PRINT, declared].concat(),
        [declared, ADD, PRINT].concat(),
        [CALL, PRINT, variadic].concat(),
    ];
    for text in files {
        assert_eq!(route(LOWER, &text), Whole, "{text}");
    }
}

#[test]
fn what_is_numbered_or_named_through_the_file_is_kept() {
    let tagged = |name, tag| format!("func.func private @{name}() attributes {{my.tag = {tag}}}\n");
    let files = [
        tagged("a", "affine_map<(d0) -> (d0)>") + &tagged("b", "affine_map<(d0) -> (d0 + 1)>"),
        tagged("a", "distinct[7]<1>") + &tagged("b", "distinct[3]<1>") + ADD,
        format!("{ADD}{PRINT}func.func private @a() loc(#late)\n#late = loc(\"a.pbl\":1:2)"),
        format!("{ADD}{PRINT}{{-# external_resources: {{ mine: {{ key: true }} }} #-}}"),
        format!("{ADD}{PRINT}!word = i32\nfunc.func private @a(!word)\n{CALL}"),
        format!("%k = arith.constant 1 : i32\n{ADD}{PRINT}%l = arith.addi %k, %k : i32"),
        format!("{ADD}{PRINT}%l = arith.addi %k, %k : i32\n{CALL}%k = arith.constant 1 : i32"),
    ];
    for text in files {
        for flags in ["", "--mlir-print-local-scope", "--mlir-print-debuginfo", "--cse"] {
            assert_ne!(route(flags, &text), Failed, "{flags}\n{text}");
        }
    }
    assert_eq!(route("--mlir-print-op-generic", &[ADD, CALL, PRINT].concat()), Whole);
}

#[test]
fn errors_are_those_of_the_whole_file() {
    let illegal = |name| function(name, "\"my.op\"() : () -> ()");
    let flags = format!("{LOWER} --allow-unregistered-dialect");
    let files = [
        [ADD, &illegal("a"), PRINT, &illegal("b")].concat(),
        [ADD, PRINT, &function("a", "%r = arith.addi %x, %x : i32"), CALL].concat(),
        [ADD, PRINT, &function("a", "return"), "func.func @"].concat(),
        [&function("a", "return"), ADD, PRINT].concat(),
    ];
    for text in files {
        assert_eq!(route(&flags, &text), Failed, "{text}");
    }
}

#[test]
fn a_limit_on_rewrites_counts_the_whole_file() {
    let text = program(Style::Branches, 200, 20);
    assert_eq!(route("--canonicalize=max-num-rewrites=3", &text), Whole);
}

#[test]
fn every_file_test_gives_the_same_in_batches() {
    let mut in_batches = 0;
    for entry in walkdir::WalkDir::new("tests/filetests") {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "mlir") {
            let text = std::fs::read_to_string(path).unwrap();
            for passes in [LOWER, SIMPLIFY] {
                let flags = format!("--split-input-file --allow-unregistered-dialect {passes}");
                in_batches += usize::from(route(&flags, &text) == InBatches);
            }
        }
    }
    assert!(in_batches > 40, "only {in_batches} runs used batches");
}
