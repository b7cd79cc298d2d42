//! Reproduces each fault of `docs/mlir-faults.md`, in each of the ways that its entry names.

use libtest_mimic::Trial;
use regex_lite::Regex;

use crate::{MLIR_OPT, check, support, write};

const PAGE: &str = include_str!("../../docs/mlir-faults.md");
const RUNNER: &str = "mlir-runner-22";
const LOWERING: &str = "--pass-pipeline=builtin.module(expand-strided-metadata,lower-affine,\
    convert-scf-to-cf,convert-vector-to-llvm,convert-to-llvm,reconcile-unrealized-casts)";

pub fn trials() -> Vec<Trial> {
    let entries = || PAGE.split("\n### ").skip(1);
    let trial = |entry: &'static str| {
        let number = entry.split('.').next().expect("an entry has a number");
        support::needing(&[MLIR_OPT, RUNNER], format!("faults::{number:0>2}"), move || {
            reproduce(entry);
            Ok(())
        })
    };
    let counted = Trial::test("faults::the_page_counts_them", move || {
        assert!(PAGE.contains(&format!("lists {} faults", entries().count())));
        Ok(())
    });
    entries().map(trial).chain([counted]).collect()
}

fn captures<const N: usize>(pattern: &str, text: &str) -> Option<[String; N]> {
    let found = Regex::new(pattern).expect("the expression is valid").captures(text)?;
    Some(found.extract::<N>().1.map(String::from))
}

fn reproduce(entry: &str) {
    let [input] = captures("(?s)```mlir\n(.*?)```", entry).expect("there is an input");
    let [flags] = captures("// mlir-opt-22 (.*)", &input).expect("there is a command");
    let [witnesses] = captures("// Seen by: (.*)", &input).expect("there is evidence");
    let flags = shlex::split(&flags).expect("the quotes are closed");
    let output =
        support::output_of(MLIR_OPT, &Vec::from_iter(flags.iter().map(String::as_str)), &input);
    let width = if input.contains("// An index has 32 bits") { 32 } else { 64 };
    let width = format!("--index-bitwidth={width}");
    let results =
        || captures(r"// f\((.*)\) is (.*), and becomes (.*)", &input).expect("there are results");
    for witness in witnesses.split(", ") {
        match witness {
            "checker" => {
                let folder = tempfile::tempdir().expect("a folder can be made");
                let before = write(folder.path(), "before.mlir", &input);
                let (status, report) =
                    check(&["modules", &before, "-", "--solver=none", &width], &output);
                assert!(status == 1 && report.contains("@f: invalid"), "{report}");
            }
            "interpreter" => {
                let [arguments, right, wrong] = results();
                assert_eq!(interpret(&input, &arguments, &width), right);
                assert_eq!(interpret(&output, &arguments, &width), wrong);
                assert_ne!(right, wrong);
            }
            "native code" => {
                let [arguments, right, wrong] = results();
                let native = Native::new(&input, &arguments);
                let body = output.trim_end().strip_suffix('}').expect("the output is a module");
                assert_eq!(native.run(&(input.clone() + &native.main)), native.bits(&right));
                assert_eq!(native.run(&format!("{body}{}}}", native.main)), native.bits(&wrong));
                assert_ne!(native.bits(&right), native.bits(&wrong));
            }
            _ => panic!("'{witness}' is no way to see a fault"),
        }
    }
}

fn interpret(module: &str, arguments: &str, width: &str) -> String {
    let mut command = support::command("pebble-run");
    let output =
        support::run(command.args(["-", width, "--call", &format!("f({arguments})")]), module);
    match String::from_utf8_lossy(&output.stderr).contains("error: undefined behavior") {
        true => "undefined".to_owned(),
        false => String::from_utf8_lossy(&output.stdout).trim().replace("-nan", "nan"),
    }
}

/// A call of `@f` that MLIR alone compiles and runs.
struct Native {
    /// A function that returns the result as an `i64`. A float is given by its bits as an `f32`.
    main: String,
    is_float: bool,
}

impl Native {
    fn new(input: &str, arguments: &str) -> Native {
        let [parameters, ty] = captures(r"@f\((.*)\) -> (\w+)", input).expect("@f has one result");
        let types = Vec::from_iter(parameters.split(", ").filter_map(|it| it.split(": ").nth(1)));
        let names = Vec::from_iter((0..types.len()).map(|it| format!("%a{it}")));
        let mut main = "func.func @main() -> i64 {\n".to_owned();
        for ((name, value), ty) in names.iter().zip(arguments.split(", ")).zip(&types) {
            main += &format!("{name} = arith.constant {value} : {ty}\n");
        }
        main += &format!("%r = call @f({}) : ({}) -> {ty}\n", names.join(", "), types.join(", "));
        let bits = "%b = arith.bitcast %s : f32 to i32\n%w = arith.extui %b : i32 to i64";
        main += &match &*ty {
            "f32" => bits.replace("%s", "%r"),
            "f16" | "bf16" => format!("%s = arith.extf %r : {ty} to f32\n{bits}"),
            "index" => "%w = arith.index_cast %r : index to i64".to_owned(),
            "i64" => "%w = arith.bitcast %r : i64 to i64".to_owned(),
            "i1" => "%w = arith.extui %r : i1 to i64".to_owned(),
            _ => format!("%w = arith.extsi %r : {ty} to i64"),
        };
        Native { main: main + "\nreturn %w : i64\n}\n", is_float: ty.contains('f') }
    }

    fn bits(&self, result: &str) -> i64 {
        match self.is_float {
            true => result.parse::<f32>().expect("it is a float").to_bits().into(),
            false => result.parse().expect("it is an integer"),
        }
    }

    fn run(&self, module: &str) -> i64 {
        let lowered = support::output_of(MLIR_OPT, &[LOWERING], module);
        let printed = support::output_of(RUNNER, &["--entry-point-result=i64"], lowered);
        let bits: i64 = printed.trim().parse().expect("the runner prints a number");
        if self.is_float && f32::from_bits(bits as u32).is_nan() { self.bits("nan") } else { bits }
    }
}
