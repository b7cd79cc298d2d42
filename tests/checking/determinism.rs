//! Each program's output depends on its input and flags alone.

use libtest_mimic::Trial;

use crate::{needing, support};

/// Wrong on many inputs, the first of which is far enough in for threads to race for it.
const PAIR: &str = "
func.func @src(%a: i12, %b: i12) -> i12 {
  %r = arith.addi %a, %b : i12
  return %r : i12
}
func.func @tgt(%a: i12, %b: i12) -> i12 {
  %limit = arith.constant 2500 : i12
  %low = arith.minui %a, %limit : i12
  %r = arith.addi %low, %b : i12
  return %r : i12
}";

const PROGRAM: &str = include_str!("../filetests/validate/teaching.mlir");
const RULES: &str = include_str!("../filetests/check/inputs/samples.rules");
const VALIDATE: &str = "pebble-opt --canonicalize --cse --convert-pebble-to-llvm --validate";

pub fn trials() -> Vec<Trial> {
    let sampling = format!("{VALIDATE} --validate-timeout=0");
    let cases: [(&str, &[&str], &str, &str, &str); 8] = [
        ("pair", &[], "pebble-check pair", PAIR, "input: %a = -1595, %b = 0"),
        ("patterns", &[], "pebble-check patterns --quick --filter pebble.div", "", "exhaustive"),
        ("rules", &[], "pebble-check rules - --widths 1..4", RULES, "input: "),
        ("run", &[], "pebble-run", PROGRAM, "24"),
        ("sampling", &[], &sampling, PROGRAM, "@f: sampled"),
        ("pair_by_solver", &["z3"], "pebble-check pair --smt", PAIR, "input: "),
        ("rules_by_solver", &["z3"], "pebble-check rules - --smt --widths 4,9", RULES, "input: "),
        ("validation", &["z3"], VALIDATE, PROGRAM, "@f: proved"),
    ];
    let trial =
        |(name, programs, line, input, expected): (_, _, &str, &'static str, &'static str)| {
            let line = line.to_owned();
            needing(programs, format!("determinism::{name}"), move || {
                let first = transcript(&line, input, 1);
                assert!(first.contains(expected), "{first}");
                for threads in [1, 2, 7] {
                    assert_eq!(transcript(&line, input, threads), first, "on {threads} threads");
                }
            })
        };
    cases.into_iter().map(trial).collect()
}

/// The exit status and both streams of the command `line`, run in a new folder.
fn transcript(line: &str, input: &str, threads: usize) -> String {
    let (folder, mut words) = (tempfile::tempdir().unwrap(), line.split(' '));
    let mut command = support::command(words.next().unwrap());
    command.args(words).current_dir(&folder).env("RAYON_NUM_THREADS", threads.to_string());
    let output = support::run(&mut command, input);
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    format!("{}\n{stdout}\n{stderr}", output.status)
}
