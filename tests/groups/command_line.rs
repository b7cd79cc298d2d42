//! `pebble-opt`, which reads, transforms and prints a file a group at a time.

use crate::generate;
use crate::programs::{Style, program};
use crate::support::{command, run};

const LOWER: &str = "--convert-pebble-to-llvm";
const STEPWISE: &str = "--convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts";
const SIMPLIFY: &str = "--canonicalize --cse";

const ADD: &str = "func.func @add(%a: i32) -> i32 {\n  %r = pebble.add %a, %a : i32\n  \
    return %r : i32\n}\n";
const CALL: &str = "func.func @call(%a: i32) -> i32 {\n  %r = call @add(%a) : (i32) -> i32\n  \
    return %r : i32\n}\n";
const PRINT: &str = "func.func @print(%a: i64) {\n  pebble.print %a : i64\n  return\n}\n";

/// What `pebble-opt` did with a file that it could divide anywhere.
#[derive(Debug, PartialEq)]
enum Route {
    InGroups,
    Whole,
    Failed,
}
use Route::{Failed, InGroups, Whole};

/// The status, the output and the diagnostics.
fn opt(flags: &str, text: &str, size: usize, threads: usize) -> (Option<i32>, String, String) {
    let mut opt = command("pebble-opt");
    opt.args(flags.split_whitespace()).arg(format!("--ops-per-group={size}"));
    let output = run(opt.env("RAYON_NUM_THREADS", threads.to_string()), text);
    let [out, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    (output.status.code(), out, errors)
}

/// Checks that groups change nothing.
#[track_caller]
fn route(flags: &str, text: &str) -> Route {
    assert_eq!(opt(flags, text, 1, 2), opt(flags, text, 0, 1), "{flags}\n{text}");
    let (status, _, report) = opt(&format!("{flags} --mlir-timing"), text, 1, 2);
    match status {
        Some(0) if report.contains(" groups\n") => InGroups,
        Some(0) => Whole,
        Some(1) => Failed,
        _ => panic!("{flags}: {status:?}\n{report}\n{text}"),
    }
}

#[test]
fn seeded_files_give_the_same_at_any_size_and_thread_count() {
    let all_flags = [
        LOWER.to_owned(),
        format!("{LOWER} --emit=llvm"),
        format!("--lower-affine --convert-scf-to-cf {LOWER}"),
        format!("{SIMPLIFY} {LOWER} --verify-each=0 --mlir-print-local-scope"),
        format!("--convert-cf-to-llvm {STEPWISE} {LOWER} --mlir-print-debuginfo"),
        format!("--cse --canonicalize=test-convergence=1 {LOWER} --mlir-print-op-generic"),
    ];
    let mut failures = 0;
    for (seed, flags) in (0..200).zip(all_flags.iter().cycle()) {
        let (flags, text) =
            (format!("{flags} --allow-unregistered-dialect"), generate::module(seed));
        let whole = opt(&flags, &text, 0, 1);
        assert!(matches!(whole.0, Some(0 | 1)), "seed {seed}: {}", whole.2);
        failures += usize::from(whole.0 == Some(1));
        for (size, threads) in [(1, 1), (1, 5), (15, 2)] {
            let divided = opt(&flags, &text, size, threads);
            assert_eq!(divided, whole, "seed {seed}, {size} ops, {threads} threads: {flags}");
        }
    }
    assert!((40..160).contains(&failures), "{failures} files have errors");
}

/// A function `name` without arguments, which runs `ops`.
fn function(name: &str, ops: &str) -> String {
    format!("func.func @{name}() {{\n  {ops}\n  return\n}}\n")
}

#[test]
fn generated_programs_go_in_groups() {
    for (style, flags) in
        [(Style::Branches, STEPWISE), (Style::Structured, STEPWISE), (Style::Checked, LOWER)]
    {
        let text = program(style, 600, 30);
        for flags in [flags, SIMPLIFY, "", &format!("{flags} --mlir-disable-threading")] {
            assert_eq!(route(flags, &text), InGroups, "{flags}");
        }
    }
}

#[test]
fn a_file_of_ordinary_size_needs_no_flag() {
    let text = program(Style::Structured, 20_000, 100);
    let opt = |flag| run(command("pebble-opt").args([LOWER, "--mlir-timing", flag]), &text);
    let (cut, whole) = (opt("--verify-each"), opt("--ops-per-group=0"));
    assert!(String::from_utf8_lossy(&cut.stderr).contains("Printing groups"));
    assert!(cut.status.success() && cut.stdout == whole.stdout);
}

#[test]
fn a_large_module_is_exported_alike_on_any_number_of_threads() {
    let function = |name: &str, ops: &str| {
        format!("llvm.func @{name}(%a: i32, %p: !llvm.ptr) {{\n{ops}\nllvm.return\n}}\n")
    };
    let filler = "llvm.store %a, %p : i32, !llvm.ptr\n".repeat(100);
    let middle: String = (0..200).map(|it| function(&format!("f{it}"), &filler)).collect();
    let load = |ty: &str| format!("%v = llvm.load %p : !llvm.ptr -> !llvm.struct<{ty}>");
    let intrinsic = |name| format!("%v = llvm.intr.{name}(%a, %a) : (i32, i32) -> i32");
    let wide = |fields| load(&format!("({})", vec!["i64"; fields].join(", ")));
    let marked = |mark| format!("%v = llvm.load %p {mark} : !llvm.ptr -> i32");
    for (first, last, status) in [
        (intrinsic("smax"), intrinsic("smax"), 0),
        (intrinsic("smax"), intrinsic("umin"), 0),
        (load("\"s\", (i8)"), load("\"t\", (i16)"), 0),
        (load("\"s\", (i8)"), load("\"s\", (i16)"), 1),
        (wide(300), wide(301), 0),
        (marked("invariant"), marked("{nontemporal}"), 0),
        (String::new(), "%v = arith.addi %a, %a : i32".to_owned(), 1),
    ] {
        let text = [function("first", &first), middle.clone(), function("last", &last)].concat();
        let alone = opt("--emit=llvm", &text, 0, 1);
        assert_eq!(alone.0, Some(status), "{last}: {}", alone.2);
        assert!(opt("--emit=llvm", &text, 0, 3) == alone, "{last}");
    }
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
        assert_eq!(route(LOWER, &text), InGroups, "{text}");
    }
}

#[test]
fn only_the_top_level_is_divided() {
    let body = [ADD, CALL, PRINT].concat();
    let two = format!("module @a {{\n{body}}}\nmodule @b {{\n{body}}}");
    assert_eq!((route(LOWER, &two), route("", &two)), (InGroups, Whole));
    assert_eq!(route(LOWER, &format!("{ADD}module @b {{\n{body}}}\n{CALL}")), InGroups);
    assert_eq!(route(LOWER, &format!("{ADD}module @b {{\n{CALL}}}")), Failed);
    let foreign = format!("\"my.module\"() ({{\n{ADD}{PRINT}}}) : () -> ()");
    assert_ne!(route("--allow-unregistered-dialect", &foreign), InGroups);
}

#[test]
fn references_between_groups_are_verified() {
    assert_eq!(route(LOWER, &[CALL, PRINT, ADD].concat()), InGroups);
    assert_eq!(route("", &[CALL, PRINT].concat()), Failed);
    assert_eq!(route("", &[CALL, PRINT, &ADD.replace("i32", "i64")].concat()), Failed);
    assert_eq!(route("", &[ADD, PRINT, ADD].concat()), Failed);
    let address = function("take", "%f = func.constant @add : (i32) -> i32");
    assert_eq!(route(LOWER, &[&address, PRINT, ADD].concat()), InGroups);
    assert_eq!(route("", &[&address, PRINT].concat()), Failed);
}

#[test]
fn the_runtime_is_declared_once_and_in_order() {
    let other = |text: &str| text.replace("func @", "func @other_");
    for parts in [[ADD, PRINT, &other(ADD)], [PRINT, ADD, &other(PRINT)]] {
        assert_eq!(route(LOWER, &parts.concat()), InGroups);
    }
}

#[test]
fn a_later_symbol_keeps_its_name_however_that_is_written() {
    let check = function("check", "%c = arith.constant true\n  cf.assert %c, \"it holds\"");
    let later = [
        "module @assert_msg {}",
        r#"module @"assert\5Fmsg" {}"#,
        r#"module attributes {sym_name = "assert_msg"} {}"#,
        r#""builtin.module"() <{sym_name = "assert_msg"}> ({^bb0:}) : () -> ()"#,
    ];
    for symbol in later {
        let text = [&check, ADD, CALL, PRINT, symbol].concat();
        // One thread reads no further than it must.
        let (divided, whole) = (opt(LOWER, &text, 1, 1), opt(LOWER, &text, 0, 1));
        assert!(divided.1.contains("@assert_msg_0"), "{symbol}: {divided:?}");
        assert_eq!(divided, whole, "{symbol}");
        assert_eq!(route(LOWER, &text), InGroups, "{symbol}");
    }
}

#[test]
fn functions_see_the_symbols_of_other_groups() {
    let check = |name| function(name, "%c = arith.constant true\n  cf.assert %c, \"it holds\"");
    let declared = "llvm.func @pebble_print_int(i64)\n";
    let variadic = "func.func private @add(i32) -> i32 attributes {func.varargs = true}\n";
    let files = [
        [ADD, &check("a"), &check("b")].concat(),
        [ADD, PRINT, declared].concat(),
        [declared, ADD, PRINT].concat(),
        [CALL, PRINT, variadic].concat(),
    ];
    for text in files {
        assert_eq!(route(LOWER, &text), InGroups, "{text}");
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
        format!("{ADD}{PRINT}unrealized_conversion_cast to i8\n{CALL}"),
        format!("{ADD}{PRINT}\"arith.constant\"() <{{value = 1}}> : () -> i64"),
        format!("module {{\n{ADD}{PRINT}}}\n{{-# dialect_resources: {{ a: {{ b: c }} }} #-}}"),
        format!("module {{\n{ADD}{PRINT}// }}\n}}\n// {{\nfunc.func private @\"}}\"()"),
        format!("%k = arith.constant 1 : i32\n{ADD}{PRINT}%l = arith.addi %k, %k : i32"),
        format!("{ADD}{PRINT}%l = arith.addi %k, %k : i32\n{CALL}%k = arith.constant 1 : i32"),
    ];
    for text in files {
        for flags in ["", "--mlir-print-local-scope", "--mlir-print-debuginfo", "--cse"] {
            assert_ne!(route(flags, &text), Failed, "{flags}\n{text}");
        }
    }
    assert_eq!(route("--cse --mlir-print-op-generic", &[ADD, CALL, PRINT].concat()), InGroups);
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
        [ADD, PRINT, "func.func private @a() loc(#nowhere)"].concat(),
        ["module {\n", ADD, PRINT, "}\n#a = ="].concat(),
        ["module attributes {sym_name = 1} {\n", ADD, PRINT, "}"].concat(),
        ["module {\n", ADD, PRINT, "#a = 1\n}"].concat(),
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
fn every_file_test_gives_the_same_in_groups() {
    let mut in_groups = 0;
    for entry in walkdir::WalkDir::new("tests/filetests") {
        let path = entry.unwrap().into_path();
        if path.extension().is_some_and(|extension| extension == "mlir") {
            let text = std::fs::read_to_string(path).unwrap();
            for passes in [LOWER, SIMPLIFY, "--mem2reg --sccp"] {
                let flags = format!("--split-input-file --allow-unregistered-dialect {passes}");
                in_groups += usize::from(route(&flags, &text) == InGroups);
            }
        }
    }
    assert!(in_groups > 40, "only {in_groups} runs used groups");
}
