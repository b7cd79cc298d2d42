//! Runs the `pebblec` program as a user would.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use libtest_mimic::{Arguments, Failed, Trial};

const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/programs");

/// A body for `main`, then the column and the kind of its trap.
const TRAPS: &[(&str, u32, &str)] = &[
    ("let z = 0; print((4 &* 8) / z);", 18, "div_by_zero"),
    ("let z = 0; print(1 + (8 % z));", 23, "div_by_zero"),
    ("let m = -9223372036854775808; print(-m);", 37, "overflow"),
    ("var m = 9223372036854775807; m += 1;", 30, "overflow"),
    ("1 << 64;", 1, "shift"),
    ("let a = [1, 2]; print(a[2]);", 23, "bounds"),
    ("var a = [1, 2]; a[1..][-1] = 0;", 17, "bounds"),
    ("var a = [1, 2]; let s = a[2..1];", 25, "bounds"),
    ("print(1e19 as int);", 7, "overflow"),
    ("print((0.0 / 0.0) as int);", 7, "overflow"),
    ("assert(1 > 2);", 1, "assert"),
];

/// A program, then what it prints.
const PRINTS: &[(&str, &str)] = &[
    ("fn exit(n: int) { print(n); } fn memset() {} fn main() { exit(3); memset(); var a: [int; 99]; }", "3\n"),
    ("fn main() { for i in 0..2 { var n: int; var a: [int; 1]; n += 1; a[0] += n; print(a[0]); } }", "1\n1\n"),
    ("fn main() { let x = 1; if true { let x = x + 1; print(x); } print(x); }", "2\n1\n"),
    ("fn main() { for i in 9223372036854775806..9223372036854775807 { print(1); } for i in 3..1 { print(2); } }", "1\n"),
    (
        "fn set(s: [int]) -> int { s[0] = 9; return 0; } fn first(a: [int; 1], n: int) -> int { return a[0]; }
         fn main() { var a = [1]; print(first(a, set(a[..]))); print(a[0]); }",
        "1\n9\n",
    ),
    (
        "fn flip(a: [int; 2]) -> [int; 2] { return [a[1], a[0]]; }
         fn main() { var a = [1, 2]; a = flip(a); print(a[0] * 10 + flip(a)[0]); }",
        "21\n",
    ),
    (
        r#"fn main() { var s = "a"; for i in 0..4 { print(s); var t = "b"; if i == 0 { s = t; continue; }
           s = "c"; if i == 1 { break; } } print(s); }"#,
        "a\nb\nc\n",
    ),
    ("fn f() -> int { while true { return 1; print(2); } } fn main() { print(f()); return; print(3); }", "1\n"),
    ("fn main() { let nan = 0.0 / 0.0; print(nan != nan); print(nan == nan); print(-1.0 / 0.0); }", "true\nfalse\n-inf\n"),
    ("\u{feff}fn main() {\r\n\tprint(\"größe\"); // ö\r\n}", "größe\n"),
    ("// a\rfn main() { // b\rprint(1); }", "1\n"),
];

/// A program, then the column and the start of its error.
const ERRORS: &[(&str, u32, &str)] = &[
    ("fn main() { let x = 1 }", 23, "expected `;`, found `}`"),
    ("fn main() {", 12, "expected `}`, found the end of the file"),
    ("fn main() { print(é); }", 19, "unexpected character 'é'"),
    ("fn main() { print(\"a); }", 19, "this string has no closing quote"),
    ("fn main() { print(9223372036854775808); }", 19, "this is not a number that fits in an `int`"),
    ("fn main() { print(1 + 2.0); }", 23, "expected `int`, found `float`"),
    ("fn main() { print(1.0 % 2.0); }", 19, "`%` takes `int`, not `float`"),
    ("fn main() { print(y); }", 19, "unknown variable `y`"),
    ("fn main() { let a = [1]; a[0] = 2; }", 26, "cannot assign to `a`, which is not a `var`"),
    ("fn main() { let a = [1]; let s = a[..]; }", 34, "cannot slice `a`"),
    ("fn main() { let a = [\"x\"]; }", 21, "an array, a slice or a struct cannot hold `str`"),
    ("fn main() { var a: [int; 9999999999]; }", 20, "this type is larger than 1 GiB"),
    ("fn main() { break; }", 13, "this is not inside a loop"),
    ("fn main() { main(1); }", 13, "`main` takes 0 arguments, not 1"),
    (
        "fn main() -> int { while true { break; } }",
        4,
        "`main` can reach its end without returning `int`",
    ),
    ("fn f(s: [int]) -> [int] { return s; }", 19, "a function cannot return a slice"),
    ("struct S { s: S }", 15, "unknown type `S`"),
    (
        "struct P { x: int, y: int } fn main() { P { x: 1 }; }",
        41,
        "the field `y` of `P` has no value",
    ),
    ("fn f() {}", 1, "this program has no `fn main()`"),
];

fn main() {
    let has_llvm = ["clang-22", "llc-22"]
        .iter()
        .any(|tool| Command::new(tool).arg("--version").output().is_ok());
    let native_is_ignored = !has_llvm && std::env::var_os("CI").is_none();
    let mut trials = vec![
        test("errors_show_the_source", errors_show_the_source),
        test("deep_nesting_is_refused", deep_nesting_is_refused),
        test("each_stage_prints", each_stage_prints),
        test("the_program_is_not_overwritten", the_program_is_not_overwritten)
            .with_ignored_flag(cfg!(not(unix))),
    ];
    let has_gdb = Command::new("gdb").arg("--version").output().is_ok();
    let cannot_debug = !(has_llvm && has_gdb) && std::env::var_os("CI").is_none();
    trials.push(
        test("a_debugger_stops_at_a_line", a_debugger_stops_at_a_line)
            .with_kind(if cannot_debug { "needs LLVM 22 and gdb" } else { "" })
            .with_ignored_flag(cannot_debug),
    );
    let ways: [(&str, Run); 3] =
        [("interpreted", interpreted), ("optimized", optimized), ("native", native)];
    for (way, run) in ways {
        let ignored = way == "native" && native_is_ignored;
        let reason = if ignored { "needs LLVM 22" } else { "" };
        let checks = [("programs", programs as fn(Run)), ("traps", traps), ("corners", corners)];
        trials.extend(checks.map(|(name, check)| {
            test(&format!("{way}::{name}"), move || check(run))
                .with_kind(reason)
                .with_ignored_flag(ignored)
        }));
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}

fn test(name: &str, body: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, move || -> Result<(), Failed> {
        body();
        Ok(())
    })
}

#[derive(Debug, PartialEq)]
struct Outcome {
    stdout: String,
    stderr: String,
    status: Option<i32>,
}

impl Outcome {
    fn new(stdout: &str, stderr: &str, status: i32) -> Self {
        Self { stdout: stdout.into(), stderr: stderr.into(), status: Some(status) }
    }
}

impl From<Output> for Outcome {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            stdout: text(output.stdout),
            stderr: text(output.stderr),
            status: output.status.code(),
        }
    }
}

/// Runs the program with this file name and text.
type Run = fn(&str, &str) -> Outcome;

fn pebblec(name: &str, text: &str, arguments: &[&str]) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), text).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_pebblec"));
    command.current_dir(&folder).args(arguments).arg(name).output().unwrap().into()
}

fn interpreted(name: &str, text: &str) -> Outcome {
    pebblec(name, text, &["run"])
}

fn optimized(name: &str, text: &str) -> Outcome {
    pebblec(name, text, &["run", "-O"])
}

fn native(name: &str, text: &str) -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let executable = folder.path().join("a program");
    assert_eq!(pebblec(name, text, &["-o", executable.to_str().unwrap()]), Outcome::new("", "", 0));
    Command::new(executable).output().unwrap().into()
}

fn programs(run: Run) {
    let mut count = 0;
    for path in fs::read_dir(PROGRAMS).unwrap().map(|entry| entry.unwrap().path()) {
        if path.extension().is_some_and(|extension| extension == "pbl") {
            let read = |extension| fs::read_to_string(path.with_extension(extension));
            let trap = read("err").unwrap_or_default();
            let expected =
                Outcome::new(&read("out").unwrap(), &trap, if trap.is_empty() { 0 } else { 101 });
            let name = path.file_name().unwrap().to_str().unwrap();
            assert_eq!(run(name, &read("pbl").unwrap()), expected, "{name}");
            count += 1;
        }
    }
    assert!(count > 0);
}

fn traps(run: Run) {
    for (body, column, kind) in TRAPS {
        let expected = Outcome::new("", &format!("t.pbl:2:{column}: trap: {kind}\n"), 101);
        assert_eq!(run("t.pbl", &format!("fn main() {{\n{body}\n}}")), expected, "{body}");
    }
}

fn corners(run: Run) {
    for (text, stdout) in PRINTS {
        assert_eq!(run("t.pbl", text), Outcome::new(stdout, "", 0), "{text}");
    }
    assert_eq!(run("t.pbl", "fn main() -> int { return 256 + 7; }"), Outcome::new("", "", 7));
}

fn errors_show_the_source() {
    for (text, column, message) in ERRORS {
        let Outcome { stdout, stderr, status } = interpreted("t.pbl", text);
        assert!(
            stderr.starts_with(&format!("t.pbl:1:{column}: error: {message}")),
            "{text}\n{stderr}"
        );
        assert!(stderr.contains(text), "{stderr}");
        assert_eq!((stdout.as_str(), status), ("", Some(1)));
    }
}

fn deep_nesting_is_refused() {
    let shapes =
        [("let x = ", "(", "1", ")"), ("let x = ", "", "1", " + 1"), ("let x = ", "!", "1", "")];
    for (start, open, core, close) in shapes.into_iter().chain([("", "if true {", "", "}")]) {
        let end = if start.is_empty() { "" } else { ";" };
        let nested = |depth| {
            format!(
                "fn main() {{ {start}{}{core}{}{end} }}",
                open.repeat(depth),
                close.repeat(depth)
            )
        };
        assert_eq!(interpreted("t.pbl", &nested(250)), Outcome::new("", "", 0));
        let refused = interpreted("t.pbl", &nested(50_000));
        assert!(refused.status == Some(1) && refused.stderr.contains("nested more than 256 deep"));
    }
}

fn each_stage_prints() {
    let text = fs::read_to_string(Path::new(PROGRAMS).join("tv.pbl")).unwrap();
    let stage = |flag| pebblec("tv.pbl", &text, &[flag]).stdout;
    let pir = stage("--emit=pir");
    assert!(pir.contains("pebble.div") && pir.contains(r#""tv.pbl":3:13"#), "{pir}");
    let lowered = stage("--emit=llvm-dialect");
    assert!(lowered.contains("llvm.sdiv") && !lowered.contains("pebble.div"), "{lowered}");
    assert!(stage("--emit=llvm").contains("i32 @main("));
}

fn a_debugger_stops_at_a_line() {
    let text = "fn show(x: int) {\n print(x);\n}\nfn main() {\n print(1);\n show(2);\n}";
    let folder = tempfile::tempdir().unwrap();
    let executable = folder.path().join("program");
    // Under -O the call is inlined, and still shows as a frame.
    for flags in [&["-g"][..], &["-g", "-O"]] {
        let arguments = [flags, &["-o", executable.to_str().unwrap()]].concat();
        assert_eq!(pebblec("t.pbl", text, &arguments), Outcome::new("", "", 0));
        let mut gdb = Command::new("gdb");
        gdb.args(["-batch", "-nx", "-ex", "break t.pbl:2", "-ex", "run", "-ex", "backtrace"]);
        let said = Outcome::from(gdb.arg(&executable).output().unwrap()).stdout;
        let has_frame =
            |number, end| said.lines().any(|it| it.starts_with(number) && it.ends_with(end));
        assert!(has_frame("#0", "pbl.show () at t.pbl:2"), "{said}");
        assert!(has_frame("#1", "pebble_main () at t.pbl:6"), "{said}");
    }
}

fn the_program_is_not_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let (program, link) = (folder.path().join("t.pbl"), folder.path().join("link"));
    fs::write(&program, "fn main() {}").unwrap();
    fs::hard_link(&program, &link).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_pebblec"));
    let refused =
        Outcome::from(command.arg(&program).args(["--emit=pir", "-o"]).arg(link).output().unwrap());
    assert!(refused.status == Some(1) && refused.stderr.contains("would overwrite the program"));
    assert_eq!(fs::read_to_string(program).unwrap(), "fn main() {}");
}
