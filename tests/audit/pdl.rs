//! PDL patterns are applied as MLIR applies them, and get the right verdicts.

use libtest_mimic::{Failed, Trial};

use crate::{MLIR_OPT, check, support, write};

const MATCHING: &str = include_str!("inputs/matching.mlir");
const COMPILER: &str = "mlir-pdll-22";
/// From Debian's `libmlir-22-dev`.
const HEADER: &str = "/usr/lib/llvm-22/include/mlir/Dialect/Arith/IR/ArithOps.td";
const ADD_ZERO: &str = r#"pdl.pattern @add_zero : benefit(1) {
  %t = type
  %x = operand
  %value = attribute = 0 : i8
  %zero = operation "arith.constant" {"value" = %value} -> (%t : !pdl.type)
  %y = result 0 of %zero
  %op = operation "arith.addi"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %op {
    replace %op with (%x : !pdl.value)
  }
}
"#;

pub fn trials() -> Vec<Trial> {
    vec![
        support::needing(&[MLIR_OPT], "pdl::is_applied_as_by_mlir", is_applied_as_by_mlir),
        support::needing(&[COMPILER, HEADER], "pdl::each_pattern_gets_its_verdict", verdicts),
        support::needing(&[COMPILER], "pdl::pdll_is_applied", pdll_is_applied),
        Trial::test("pdl::a_changed_constant_is_noticed", changed_constant),
        Trial::test("pdl::what_cannot_be_checked_is_unknown", obstacles),
        Trial::test("pdl::mistakes_are_located", mistakes),
        Trial::test("pdl::no_damage_to_a_file_makes_a_panic", damage),
    ]
}

fn is_applied_as_by_mlir() -> Result<(), Failed> {
    let foreign = "--allow-unregistered-dialect";
    let expected = support::output_of(MLIR_OPT, &[foreign, "--test-pdl-bytecode-pass"], MATCHING);
    let ir = format!("module {{ {} }}", &MATCHING[MATCHING.find("module @ir").ok_or("no IR")?..]);
    assert!(expected.contains("foo.rotated") && expected.contains("arith.select"));
    let generic = support::output_of(MLIR_OPT, &[foreign, "--mlir-print-op-generic"], MATCHING);
    let folder = tempfile::tempdir()?;
    for patterns in [MATCHING, &generic] {
        let pass = format!("--canonicalize=rules={}", write(folder.path(), "p.mlir", patterns));
        assert_eq!(
            support::output_of("pebble-opt", &[foreign, &pass], &ir).trim(),
            expected.trim()
        );
    }
    Ok(())
}

fn verdicts() -> Result<(), Failed> {
    let arguments = ["rules", "tests/audit/inputs/verdicts.pdll", "--widths=1..3", "--json"];
    let (status, report) = check(&arguments, "");
    let report: serde_json::Value = serde_json::from_str(&report)?;
    let expected = [
        ("AddBack", "exhaustive", ""),
        ("CommuteConstant", "exhaustive", ""),
        ("DropsConstant", "invalid", "value mismatch"),
        ("KeepsFlags", "invalid", "overflow<nsw>"),
        ("AnyPredicate", "invalid", "arith.cmpi slt"),
        ("ReusesPoison", "invalid", "more poisonous"),
        ("OnlyOneType", "invalid", "the rewrite gives invalid IR"),
        ("SelectToAnd", "invalid", "more poisonous"),
        ("FloatsToo", "invalid", "f16"),
        ("Constrained", "unknown", "the native constraint 'IsOdd'"),
        ("Rewritten", "unknown", "the native rewrite 'Double'"),
        ("Foreign", "unknown", "'foo.bar'"),
    ];
    let rows = report["patterns"].as_array().ok_or("no rows")?;
    assert_eq!((status, rows.len()), (1, expected.len()));
    for (row, (name, verdict, why)) in rows.iter().zip(expected) {
        assert!(row["name"] == name && row["verdict"] == verdict, "{row}");
        assert!(row["explanation"].as_str().unwrap_or("").contains(why), "{row}");
    }
    Ok(())
}

fn pdll_is_applied() -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let pattern = "Pattern => replace op<arith.andi>(x: Value, y: Value) with op<arith.ori>(y, x);";
    let pass = format!("--canonicalize=rules={}", write(folder.path(), "-or.pdll", pattern));
    let ir = "func.func @f(%x: i8, %y: i8) -> i8 { %r = arith.andi %x, %y : i8 return %r : i8 }";
    assert!(support::output_of("pebble-opt", &[&pass], ir).contains("arith.ori %arg1, %arg0 : i8"));
    let (status, report) = check(&["rules", &write(folder.path(), "bad.pdll", "Pattern {")], "");
    assert!(status == 2 && report.contains("bad.pdll:1:"), "{report}");
    Ok(())
}

fn changed_constant() -> Result<(), Failed> {
    let saved_on_windows = format!("\u{feff}{}", ADD_ZERO.replace('\n', "\r\n"));
    assert_eq!(check(&["rules"], ADD_ZERO), check(&["rules"], &saved_on_windows));
    assert_eq!(check(&["rules"], ADD_ZERO).0, 0);
    assert_eq!(check(&["rules"], &ADD_ZERO.replace("0 : i8", "1 : i8")).0, 1);
    let (status, report) = check(&["rules"], &ADD_ZERO.replace("0 : i8", "0.0 : f32"));
    assert!(status == 3 && report.contains("matches no valid IR"), "{report}");
    Ok(())
}

fn obstacles() -> Result<(), Failed> {
    let native = "apply_native_constraint \"Small\"(%x : !pdl.value)\n  rewrite";
    let cases = [
        ("rewrite", native, "the native constraint 'Small'"),
        ("replace %op with (%x : !pdl.value)", "", "neither replaces nor erases"),
        ("with (%x : !pdl.value)", "with (%x : !pdl.value) erase %zero", "other than its root"),
        ("\"arith.addi\"", "", "its root may be any op"),
        ("\"arith.constant\"", "", "an op of any name"),
        ("(%x, %y :", "(%x, %x :", "its root does not depend on"),
        ("arith.constant", "memref.alloca_scope", "has regions"),
    ];
    for (old, new, why) in cases {
        let (status, report) = check(&["rules"], &ADD_ZERO.replace(old, new));
        assert!(status == 3 && report.contains(why), "{new}: {report}");
    }
    let folder = tempfile::tempdir()?;
    let path = write(folder.path(), "p.mlir", &ADD_ZERO.replace("rewrite", native));
    let output =
        support::run(support::command("pebble-opt").arg(format!("--convert=rules={path}")), "");
    let errors = String::from_utf8(output.stderr)?;
    assert!(
        errors.contains("p.mlir:1:1: error: the pattern 'add_zero' cannot be applied"),
        "{errors}"
    );
    Ok(())
}

fn mistakes() -> Result<(), Failed> {
    let cases = [
        ("result 0 of %zero", "result 0 of %none", ":6:"),
        ("result 0 of", "result of", ":6:8: error: 'pdl.result' needs an index"),
        (
            "benefit(1)",
            "benefit(70000)",
            ":1:1: error: 'pdl.pattern' has a benefit that is out of range",
        ),
        ("%t = type", "%t = type : 5", ":2:8: error: 'pdl.type' has a constant that is not a type"),
        ("    replace", "%a = attribute replace", ":9:6: error: 'pdl.attribute' needs a value"),
    ];
    for (old, new, error) in cases {
        let (status, report) = check(&["rules"], &ADD_ZERO.replace(old, new));
        assert!(status == 2 && report.contains(error), "{new}: {report}");
    }
    Ok(())
}

/// Leaves out each word in turn, and swaps it with others.
fn damage() -> Result<(), Failed> {
    use pebble_opt::refine::patterns::{Options, check_rule};
    let context = pebble_opt::registry().context();
    let mut options = Options::quick(Default::default());
    options.widths = vec![2];
    let inferred = MATCHING.split("  pdl.pattern").last().and_then(|it| it.split("\n}\n").next());
    let mut read = 0;
    for text in [ADD_ZERO.to_owned(), format!("pdl.pattern{}", inferred.ok_or("no pattern")?)] {
        let text = text.replace('(', "( ").replace(',', " ,").replace(')', " )");
        let words: Vec<&str> = text.split_whitespace().collect();
        for position in 0..words.len() {
            for other in [
                "",
                "%t",
                "%x",
                "%op",
                "1",
                "types",
                "operands",
                "results",
                "\"arith.cmpi\"",
                "\"ub.poison\"",
            ] {
                let damaged =
                    [&words[..position], &[other], &words[position + 1..]].concat().join(" ");
                for rule in pebble_opt::conversion::rules::parse(&context, "p.mlir", &damaged)
                    .unwrap_or_default()
                {
                    read += 1;
                    check_rule(&context, &rule, &options);
                }
            }
        }
    }
    assert!(read > 20, "only {read} were read");
    Ok(())
}
