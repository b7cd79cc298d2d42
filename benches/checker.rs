//! The lane engine beside the scalar engine, and the exhaustive check beside z3.

mod common;

use std::time::{Duration, Instant};

use pebble_opt::ir::meaning::Environment;
use pebble_opt::ir::text;
use pebble_opt::refine::smt::{Solver, SolverKind};
use pebble_opt::refine::{Budget, Pair, Routine, Verdict};

/// Ten ops without division: both sides compute `(a + b) * (a - b)`.
const TEN_OPS: [&str; 2] = [
    "%x = arith.xori %a, %b : $T
     %n = arith.andi %a, %b : $T
     %c = arith.addi %n, %n : $T
     %s = arith.addi %x, %c overflow<nuw> : $T
     %d = arith.subi %a, %b : $T
     %r = arith.muli %s, %d : $T",
    "%p = arith.muli %a, %a : $T
     %q = arith.muli %b, %b : $T
     %m = arith.subi %p, %q : $T
     %r = arith.maxui %m, %m : $T",
];
const BITWISE: [&str; 2] = [
    "%o = arith.ori %a, %b : $T
     %n = arith.andi %a, %b : $T
     %r = arith.addi %o, %n : $T",
    "%r = arith.addi %a, %b : $T",
];
const DIVISION: [&str; 2] = [
    "%q = arith.divsi %a, %b : $T
     %p = arith.muli %q, %b : $T
     %r = arith.subi %a, %p : $T",
    "%r = arith.remsi %a, %b : $T",
];

fn routines(bodies: [&str; 2], width: u32) -> [Routine; 2] {
    bodies.map(|body| {
        let function = format!("func.func @f(%a: $T, %b: $T) -> $T {{\n{body}\nreturn %r : $T\n}}");
        let module = text::parse(
            &pebble_opt::registry().context(),
            function.replace("$T", &format!("i{width}")),
        );
        Routine::named(&module.expect("it parses"), "f", Environment::default())
            .expect("it is a function")
    })
}

/// The verdict, and the seconds of the fastest of `runs` checks.
fn timed(runs: usize, check: impl Fn() -> Verdict) -> (Verdict, f64) {
    let run = |_| {
        let start = Instant::now();
        (check(), start.elapsed().as_secs_f64())
    };
    (0..runs).map(run).min_by(|a, b| a.1.total_cmp(&b.1)).expect("there is a run")
}

fn enumerate(pair: &Pair<'_>, lanes: bool, runs: usize) -> f64 {
    let mut budget = Budget::default();
    budget.lanes = lanes;
    let (verdict, seconds) =
        timed(runs, || pair.enumerate(&budget).expect("it is within the budget"));
    assert!(verdict.is_valid(), "{verdict}");
    seconds
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    if common::is_selected("lanes") {
        let one_core = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
        for width in [8, 10] {
            let [source, target] = routines(TEN_OPS, width);
            let pair = Pair::new(&source, &target)?;
            let inputs = pair.input_count().expect("they are few") as f64;
            let [lanes, scalar] = [(true, 100), (false, 5)]
                .map(|(lanes, runs)| one_core.install(|| enumerate(&pair, lanes, runs)));
            println!(
                "ten ops at i{width:<2} on one core: lanes are {:.0} times as fast ({:.2} ns an input against {:.0} ns)",
                scalar / lanes,
                lanes * 1e9 / inputs,
                scalar * 1e9 / inputs
            );
        }
    }
    if common::is_selected("z3") {
        let mut z3 = Solver::new(SolverKind::Z3, "z3")?;
        z3.timeout = Duration::from_secs(30);
        for (name, bodies) in [("bitwise", BITWISE), ("ten ops", TEN_OPS), ("division", DIVISION)] {
            for (width, runs) in [(8, 5), (16, 1)] {
                let [source, target] = routines(bodies, width);
                let pair = Pair::new(&source, &target)?;
                let (ours, (verdict, theirs)) =
                    (enumerate(&pair, true, runs), timed(runs, || z3.prove(&pair)));
                println!(
                    "{name:8} at i{width:<2}: exhaustive in {ours:.4} s; z3 in {theirs:.4} s, {}",
                    verdict.label()
                );
            }
        }
    }
    Ok(())
}
