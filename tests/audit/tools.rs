//! `pebble-check audit` on tools with planted faults, on broken tools, and on Pebble's own passes.

use libtest_mimic::{Failed, Trial};
use serde_json::Value;

use crate::{MLIR_OPT, check, support, write};

const DIALECTS: &str = "--dialects=affine,arith,cf,index,llvm,math,memref,pebble,scf,ub,vector";
const FILE: &str = "
func.func private @helper(%x: i8) -> i8 {
  %r = arith.subi %x, %x : i8
  return %r : i8
}
func.func @wrong(%x: i8, %y: i8, %c: i1) -> i8 {
  %a = arith.muli %x, %y : i8
  cf.cond_br %c, ^then, ^end(%a : i8)
^then:
  %b = arith.maxsi %a, %y : i8
  %d = arith.addi %b, %x overflow<nsw> : i8
  cf.br ^end(%d : i8)
^end(%r: i8):
  return %r : i8
}
func.func @same_cause(%x: i4, %y: i4) -> i4 {
  %r = arith.maxsi %x, %y : i4
  return %r : i4
}
";

type Test = fn() -> Result<(), Failed>;

pub fn trials() -> Vec<Trial> {
    let with_sed = |name, test| support::needing(&["sed", "sh"], format!("tools::{name}"), test);
    let tests: [(&str, Test); 8] = [
        ("a_fault_in_a_file_is_shrunk_and_merged", fault_in_a_file),
        ("a_fault_is_found_by_generation", generated_fault),
        ("llvm_ir_is_shrunk_as_llvm_ir", llvm_ir),
        ("crashes_and_hangs_are_kept_apart", crashes_and_hangs),
        ("what_is_not_judged_does_not_pass", not_judged),
        ("a_grammar_can_be_given", grammar),
        ("bad_usage_is_refused", bad_usage),
        ("our_own_passes_hold", own_passes),
    ];
    let real = support::needing(&[MLIR_OPT], "tools::a_fault_of_mlir_is_found", fault_of_mlir);
    tests.into_iter().map(|(name, test)| with_sed(name, test)).chain([real]).collect()
}

fn audit(tool: &str, arguments: &[&str], input: &str) -> (i32, Value) {
    let (status, report) =
        check(&[&["audit", "--json", "--tool", tool], arguments].concat(), input);
    (status, serde_json::from_str(&report).unwrap_or_else(|_| panic!("{report}")))
}

fn only_finding(report: &Value) -> &Value {
    assert_eq!(report["findings"].as_array().map(Vec::len), Some(1), "{report:#}");
    &report["findings"][0]
}

fn fault_in_a_file() -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let output = folder.path().display().to_string();
    // The change to the private function is no fault, since nothing calls it.
    let tool = "sed -e s/maxsi/maxui/ -e s/subi/addi/ {}";
    let (status, report) = audit(tool, &["-", "-o", &output], FILE);
    let finding = only_finding(&report);
    assert!(
        status == 1 && finding["count"] == 2 && report["functions"]["invalid"] == 2,
        "{report:#}"
    );
    assert_eq!(finding["input"].as_str().map(|it| it.lines().count()), Some(4), "{report:#}");
    let name = finding["file"].as_str().ok_or("no file")?;
    assert_eq!(finding["command"], tool.replace("{}", name));
    let saved = folder.path().join(name).display().to_string();
    assert!(std::fs::read_to_string(&saved)?.contains("// source: "));
    assert_eq!(audit(tool, &[&saved], "").0, 1);
    assert_eq!(audit("cat", &[&saved, "--strict"], "").0, 0);
    Ok(())
}

fn generated_fault() -> Result<(), Failed> {
    let run = |threads| audit("sed s/arith.subi/arith.addi/", &["--generate=150", threads], "");
    let (status, report) = run("-j1");
    let finding = &report["findings"][0];
    assert!(status == 1 && finding["ops"] == Value::from(["arith.subi"]), "{report:#}");
    assert_eq!(report, run("-j2").1);
    Ok(())
}

fn llvm_ir() -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let text = "define i8 @f(i8 %x, i8 %y) {\n  %a = mul i8 %x, %y\n  %b = ashr i8 %a, 1\n  ret i8 %b\n}\n";
    let (status, report) = audit("sed s/ashr/lshr/", &[&write(folder.path(), "f.ll", text)], "");
    let input = only_finding(&report)["input"].as_str().ok_or("no input")?;
    assert!(status == 1 && input.contains("= ashr i8") && !input.contains("mul"), "{input}");
    Ok(())
}

fn crashes_and_hangs() -> Result<(), Failed> {
    let (status, report) = audit("sh -c 'if grep -q muli; then kill -ABRT $$; fi'", &["-"], FILE);
    let finding = only_finding(&report);
    assert!(
        status == 4 && finding["kind"] == "crash" && finding["ops"] == Value::from(["arith.muli"]),
        "{report:#}"
    );
    let (status, report) = audit("sleep 600", &["-", "--tool-timeout=0.02"], FILE);
    assert!(status == 4 && only_finding(&report)["kind"] == "hang", "{report:#}");
    Ok(())
}

fn not_judged() -> Result<(), Failed> {
    let cases = [
        ("false", "the tool refuses"),
        ("echo nonsense", "cannot be read"),
        ("true", "no body in the target"),
    ];
    for (tool, why) in cases {
        let (status, report) = audit(tool, &["-"], FILE);
        assert!(status == 3 && report["not_judged"].to_string().contains(why), "{report:#}");
    }
    let wide = "func.func @f(%x: i64) -> i64 { %r = arith.muli %x, %x : i64 %s = arith.addi %r, %x : i64 return %s : i64 }";
    let tool = "sed 's/addi %r, %x/addi %x, %r/'";
    let (status, report) = audit(tool, &["-", "--strict"], wide);
    assert_eq!(status == 3, report["functions"]["sampled"] == 1, "{report:#}");
    assert_eq!(audit(tool, &["-"], wide).0, 0);
    Ok(())
}

fn grammar() -> Result<(), Failed> {
    let arguments = ["audit", "--tool=sed s/andi/ori/", "--generate=8", "--grammar=-"];
    let text = "\u{feff}// Comment\r\nop: $(andi|xori)\r\nstatement:\r\n  $def(%r; $T) = arith.$op $use($T), $use($T) : $T\r\n";
    assert_eq!(check(&arguments, text).0, 1);
    assert_eq!(check(&[&arguments[..], &["--without=andi"]].concat(), text).0, 0);
    let cases = [
        ("statement: $usee($T)", ":1:1: error: $usee is not defined; did you mean $use?"),
        ("\nstatement: $(a|b", ":2:1: error: a `)` is missing"),
        ("statement: $def(%r)", "$def takes 2"),
        ("other: x", "needs the rule `statement`"),
        ("statement: $statement $statement", "gives no valid program"),
        ("statement: arith.addi", "gives no valid program"),
    ];
    for (text, error) in cases {
        let (status, report) = check(&arguments, text);
        assert!(status == 2 && report.contains(error), "{text}: {report}");
    }
    Ok(())
}

fn bad_usage() -> Result<(), Failed> {
    let cases: [(&[&str], &str); 6] = [
        (&["--tool=no-such-tool", "--generate=1"], "cannot run 'no-such-tool'"),
        (&["--tool=false", "--generate=1"], "fails even on an empty module"),
        (&["--tool=cat | cat", "--generate=1"], "--tool is not run by a shell"),
        (&["--tool=cat '", "--generate=1"], "unclosed quote"),
        (&["--tool=cat", "--generate=1", "--dialects=tosa"], "no generator for 'tosa'"),
        (&["--tool=cat", "no-such-file.mlir"], "cannot read 'no-such-file.mlir'"),
    ];
    for (arguments, error) in cases {
        let (status, report) = check(&[&["audit"], arguments].concat(), "");
        assert!(status == 2 && report.contains(error), "{arguments:?}: {report}");
    }
    Ok(())
}

fn own_passes() -> Result<(), Failed> {
    let program = support::command("pebble-opt").get_program().to_string_lossy().into_owned();
    for passes in [
        "--canonicalize --cse",
        "--inline --mem2reg --sccp --loop-invariant-code-motion",
        "--convert-pebble-to-llvm",
    ] {
        let tool = format!("{} {passes}", shlex::try_quote(&program)?);
        let (status, report) = audit(&tool, &["--generate=128", DIALECTS], "");
        assert!(status == 0 && report["inputs_not_judged"] == 0, "{passes}: {report:#}");
    }
    Ok(())
}

fn fault_of_mlir() -> Result<(), Failed> {
    let arguments = ["--generate=40", "--dialects=math", "--without=fma", "--without=ctlz"];
    let (status, report) = audit(&format!("{MLIR_OPT} --math-expand-ops"), &arguments, "");
    assert!(
        status == 1 && report["findings"][0]["ops"] == Value::from(["math.ceil"]),
        "{report:#}"
    );
    Ok(())
}
