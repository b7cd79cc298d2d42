//! Verdicts and their text, on pairs and modules written as MLIR.

use std::sync::Mutex;

use pebble_dialects::{arith, cf, func, llvm, pebble, scf, ub};
use pebble_ir::meaning::{Environment, Sort};
use pebble_ir::text::{self, ParseOptions};
use pebble_ir::{Context, Int, Module};
use pebble_refine::{Budget, Datum, Pair, Reason, Routine, Validator, Verdict};

fn parse(text: &str) -> Module {
    let dialects = [
        &arith::DIALECT,
        &cf::DIALECT,
        &func::DIALECT,
        &llvm::DIALECT,
        &pebble::DIALECT,
        &scf::DIALECT,
        &ub::DIALECT,
    ];
    let context = Context::new(dialects);
    text::parse_with(&context, text, &ParseOptions::new().allow_unregistered(true))
        .unwrap_or_else(|error| panic!("{}", error.render(&context)))
}

/// Calls `check` with a pair of functions that have this signature and these bodies.
fn with_pair<R>(
    signature: &str,
    source: &str,
    target: &str,
    check: impl FnOnce(Pair<'_>) -> R,
) -> R {
    let module = parse(&format!(
        "func.func private @unknown(i2) -> i2
        func.func @src{signature} {{\n{source}\n}}
        func.func @tgt{signature} {{\n{target}\n}}"
    ));
    let mut environment = Environment::default();
    environment.written_positions_only = true;
    let [source, target] =
        ["src", "tgt"].map(|name| Routine::named(&module, name, environment).unwrap());
    check(Pair::new(&source, &target).unwrap())
}

/// Returns the report on all inputs, and checks that the lane engine does not change the verdict.
fn report(signature: &str, source: &str, target: &str) -> String {
    with_pair(signature, source, target, |pair| {
        let mut budget = Budget::default();
        budget.steps = 100_000;
        let verdict = pair.enumerate(&budget).unwrap();
        budget.lanes = false;
        assert_eq!(pair.enumerate(&budget).unwrap(), verdict);
        pair.report(&verdict)
    })
}

const UNARY: &str = "(%x: i8) -> i8";
const SAME: &str = "return %x : i8";
const FROZEN: &str = "%f = llvm.freeze %x : i8  return %f : i8";
const VALID: &str = "valid: @tgt refines @src (257 inputs)\n";

#[test]
fn each_reason_has_its_words() {
    let double = |flags| format!("%r = arith.addi %x, %x {flags} : i8  return %r : i8");
    assert_eq!(report(UNARY, &double("overflow<nsw>"), &double("")), VALID);
    assert_eq!(
        report(UNARY, &double(""), &double("overflow<nsw>")),
        "invalid: target is more poisonous than source\ninput: %x = 64\nsource: -128\ntarget: poison\n"
    );
    assert_eq!(
        report(UNARY, SAME, &double("")),
        "invalid: value mismatch\ninput: %x = 1\nsource: 1\ntarget: 2\n"
    );
    assert_eq!(
        report(UNARY, SAME, "%r = arith.divui %x, %x : i8  return %x : i8"),
        "invalid: target has undefined behavior where source does not\ninput: %x = 0\nsource: 0\n\
         target: undefined behavior: division by zero\n"
    );
    assert_eq!(
        report(UNARY, "pebble.print %x : i8  return %x : i8", SAME),
        "invalid: observable behavior differs\ninput: %x = 0\nsource: prints \"0\\n\", then returns 0\ntarget: 0\n"
    );
}

#[test]
fn the_first_counterexample_is_the_same_on_any_number_of_threads() {
    let sum = |flags| {
        format!("%p = arith.andi %a, %c : i8  %r = arith.addi %p, %p {flags} : i8  return %r : i8")
    };
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| report("(%a: i8, %b: i4, %c: i8) -> i8", &sum(""), &sum("overflow<nsw>")))
    };
    for threads in [1, 2, 7] {
        assert!(on(threads).contains("input: %a = 64, %b = 0, %c = 64\n"));
    }
}

#[test]
fn the_target_may_choose_less_than_the_source_but_not_more() {
    let twice = "%f = llvm.freeze %x : i8  %g = llvm.freeze %x : i8  %r = arith.addi %f, %g : i8  return %r : i8";
    let once = "%f = llvm.freeze %x : i8  %r = arith.addi %f, %f : i8  return %r : i8";
    assert_eq!(report(UNARY, twice, once), VALID);
    assert_eq!(
        report(UNARY, once, twice),
        "invalid: value mismatch\ninput: %x = poison\nsource: 0\ntarget: 1\n"
    );
    assert!(report(UNARY, FROZEN, SAME).starts_with("invalid: target is more poisonous"));
}

#[test]
fn undefined_behavior_on_any_choice_of_the_source_allows_anything() {
    let source = "%f = llvm.freeze %x : i2  %n = pebble.not %f : i2  %q = arith.divui %n, %n : i2  return %f : i2";
    assert!(report("(%x: i2) -> i2", source, "return %x : i2").starts_with("valid"));
}

#[test]
fn traps_compare_positions_only_where_both_are_written() {
    let negate = |location| format!("%r = pebble.neg %x : i8 {location}  return %r : i8");
    assert_eq!(report(UNARY, &negate("loc(\"a\":1:2)"), &negate("")), VALID);
    assert_eq!(
        report(UNARY, &negate("loc(\"a\":1:2)"), &negate("loc(\"a\":1:3)")),
        "invalid: observable behavior differs\ninput: %x = -128\nsource: a:1:2: trap: overflow\ntarget: a:1:3: trap: overflow\n"
    );
}

#[test]
fn running_for_ever_is_observable() {
    let spin = "cf.cond_br %c, ^spin, ^done  ^spin: cf.br ^spin  ^done: return";
    assert!(report("(%c: i1)", spin, spin).starts_with("valid"));
    assert_eq!(
        report("(%c: i1)", spin, "return"),
        "invalid: observable behavior differs\ninput: %c = 1\nsource: runs for ever\ntarget: returns\n"
    );
}

#[test]
fn a_run_that_is_cut_off_is_bounded_if_another_ends() {
    let count = "%one = arith.constant 1 : i64  cf.br ^next(%one : i64)
        ^next(%n: i64): %m = arith.addi %n, %one : i64  cf.br ^next(%m : i64)";
    assert_eq!(
        report("()", count, "return"),
        "unknown: no run ends: the limit of 100000 steps is reached\n"
    );
    let sometimes = format!("cf.cond_br %c, ^end, ^count  ^end: return  ^count: {count}");
    assert_eq!(
        report("(%c: i1)", &sometimes, "return"),
        "bounded: no counterexample, but the limit of 100000 steps is reached\n"
    );
}

#[test]
fn unknown_functions_return_the_same_on_both_sides() {
    let call = |tail| format!("%y = call @unknown(%x) : (i2) -> i2  {tail}");
    assert!(
        report("(%x: i2) -> i2", &call("return %y : i2"), &call("return %y : i2"))
            .starts_with("valid")
    );
    assert_eq!(
        report("(%x: i2) -> i2", &call("return %y : i2"), &call("return %x : i2")),
        "invalid: value mismatch\ninput: %x = 0\nunknown calls return: 1\n\
         source: calls @unknown(0), then returns 1\ntarget: calls @unknown(0), then returns 0\n"
    );
}

#[test]
fn what_has_no_meaning_is_unknown() {
    let foreign = "%r = \"other.op\"(%x) : (i8) -> i8  return %r : i8";
    assert_eq!(report(UNARY, foreign, foreign), "unknown: 'other.op' has no meaning\n");
    let undef = "%r = llvm.mlir.undef : i8  return %r : i8";
    assert_eq!(report(UNARY, undef, SAME), "unknown: undef or uninitialized memory is observed\n");
}

#[test]
fn choices_too_wide_to_enumerate_are_never_called_valid() {
    let frozen = "%p = ub.poison : i32  %f = llvm.freeze %p : i32  return %f : i32";
    assert!(report("() -> i32", frozen, frozen).starts_with("sampled"));
    assert!(
        report("() -> i32", frozen, "%c = arith.constant 123456 : i32  return %c : i32")
            .starts_with("valid")
    );
}

#[test]
fn too_much_work_is_refused_with_its_size() {
    let refusal = |signature, body| {
        with_pair(signature, body, body, |pair| {
            pair.enumerate(&Budget::default()).unwrap_err().to_string()
        })
    };
    assert_eq!(
        refusal("(%a: i64, %b: i64)", "return"),
        "too large to enumerate: about 2^128 inputs"
    );
    let frozen =
        "%s = arith.addi %a, %b overflow<nsw> : i16  %f = llvm.freeze %s : i16  return %f : i16";
    assert!(
        refusal("(%a: i16, %b: i16) -> i16", frozen)
            .contains("4295098369 inputs, which would take about")
    );
}

#[test]
fn progress_reaches_the_number_of_inputs() {
    let body = "pebble.print %a : i8  return";
    with_pair("(%a: i8, %b: i8)", body, body, |pair| {
        let (heard, mut budget) = (Mutex::new(Vec::new()), Budget::default());
        budget.lanes = false;
        pair.enumerate_with(&budget, &|done, all| heard.lock().unwrap().push((done, all))).unwrap();
        assert_eq!(heard.into_inner().unwrap().into_iter().max(), Some((257 * 257, 257 * 257)));
    });
}

#[test]
fn a_restricted_claim_counts_its_own_inputs() {
    with_pair(
        "(%a: i8, %b: i8) -> i8",
        "%r = arith.muli %a, %b : i8  return %r : i8",
        "return %a : i8",
        |mut pair| {
            pair.restrict(
                1,
                vec![Datum::from_bits(Sort::Bits(8), Int::from_u64(8, 1)), Datum::Poison],
            );
            assert_eq!(pair.enumerate(&Budget::default()), Ok(Verdict::Exhaustive { inputs: 514 }));
        },
    );
}

#[test]
fn a_counterexample_gives_the_call_that_replays_it() {
    with_pair(UNARY, FROZEN, SAME, |pair| {
        let Ok(Verdict::Invalid(found)) = pair.enumerate(&Budget::default()) else {
            panic!("dropping a freeze is wrong");
        };
        assert_eq!((found.reason, found.call()), (Reason::MorePoisonous, "src(poison)"));
    });
}

#[test]
fn inputs_cost_work_even_where_both_sides_are_the_same_code() {
    let check = |width| {
        let square = format!("%r = arith.muli %x, %x : i{width}  return %r : i{width}");
        with_pair(&format!("(%x: i{width}) -> i{width}"), &square, &square, |pair| {
            pair.enumerate(&Budget::default()).ok()
        })
    };
    assert_eq!(check(32), Some(Verdict::Exhaustive { inputs: (1 << 32) + 1 }));
    assert_eq!(check(60), None);
}

#[test]
fn stores_through_an_argument_are_observable() {
    let store = "pebble.store %x, %p : i8  return";
    assert!(report("(%p: !pebble.ref<i8>, %x: i8)", store, store).starts_with("sampled"));
    assert!(
        report("(%p: !pebble.ref<i8>, %x: i8)", store, "return")
            .contains("source: stores buffer0[0] = ")
    );
}

#[test]
fn validation_follows_calls_and_finds_the_broken_function() {
    let before = parse(
        "func.func private @twice(%x: i8) -> i8 { %r = arith.addi %x, %x : i8  return %r : i8 }
        func.func @inlined(%x: i8) -> i8 { %r = call @twice(%x) : (i8) -> i8  return %r : i8 }
        func.func @kept(%x: i64) -> i64 { return %x : i64 }
        func.func @broken(%x: i64) -> i64 { return %x : i64 }
        func.func @lost() { return }",
    );
    let after = parse(
        "func.func @inlined(%x: i8) -> i8 { %r = arith.addi %x, %x : i8  return %r : i8 }
        func.func @kept(%x: i64) -> i64 { %r = arith.andi %x, %x : i64  %s = arith.maxsi %r, %x : i64  return %s : i64 }
        func.func @broken(%x: i64) -> i64 { %c = arith.constant 0x7fffffffffffffff : i64  %r = arith.andi %x, %c : i64  return %r : i64 }",
    );
    let validation = Validator::new(Environment::default()).compare(&before, &after);
    assert_eq!(validation.first_invalid().unwrap().0, "broken");
    assert_eq!(
        validation.counts(),
        "1 exhaustive, 0 proved, 0 bounded, 1 sampled, 1 unknown, 1 invalid"
    );
}

#[test]
fn output_and_locals_leave_two_wide_arguments_within_reach() {
    let body = |last: &str| {
        format!(
            "%slot = pebble.local : !pebble.ref<i11>
            pebble.store %a, %slot : i11
            %less = arith.cmpi ult, %a, %b : i11
            scf.if %less {{ pebble.print %b : i11  pebble.store %b, %slot : i11 }}
            %max = pebble.load %slot : i11
            pebble.print {last} : i11
            return"
        )
    };
    let check = |target: &str| {
        with_pair("(%a: i11, %b: i11)", &body("%max"), target, |pair| {
            pair.report(&pair.enumerate(&Budget::work(50_000_000)).unwrap())
        })
    };
    let direct = "%less = arith.cmpi ugt, %b, %a : i11  scf.if %less { pebble.print %b : i11 }
        %max = arith.maxui %a, %b : i11  pebble.print %max : i11  return";
    assert_eq!(check(direct), "valid: @tgt refines @src (4198401 inputs)\n");
    let wrong = with_pair("(%a: i11, %b: i11)", &body("%max"), &body("%b"), |pair| {
        pair.report(&pair.enumerate(&Budget::default()).unwrap())
    });
    assert!(wrong.contains("input: %a = 1, %b = 0\n"), "{wrong}");
}
