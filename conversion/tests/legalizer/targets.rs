//! Which operations a target allows to remain, in each mode.

use pebble_conversion::{Conversion, Mode, Pattern, Verdict};
use pebble_ir::{InsertPoint, Type};

use crate::dialect::*;

#[test]
fn a_legal_op_is_left_alone_though_a_pattern_fits() {
    let mut module = chain("a");
    assert_eq!(attempts(&full(&["t.a", "t.b"], [rename::<A, B>()]), &mut module), "");
    assert_eq!(names(&module), "a");
}

#[test]
fn an_ops_entry_beats_its_dialects_in_either_order() {
    for target in [target(&["t"]).illegal("t.a"), target(&[]).illegal("t.a").legal("t")] {
        let mut module = chain("a c");
        let patterns = vec![rename::<A, B>(), rename::<C, B>()];
        Conversion::new(Mode::Full, target, patterns).run(&mut module).unwrap();
        assert_eq!(names(&module), "b c");
    }
}

#[test]
fn an_unmarked_op_may_stay_in_partial_mode_alone() {
    let conversion = |mode| Conversion::new(mode, target(&["t.b"]), vec![rename::<A, B>()]);
    let mut module = chain("a c");
    assert_has(&errors(&conversion(Mode::Full), &mut module), "'t.c' is not marked legal");
    conversion(Mode::Partial).run(&mut module).unwrap();
    assert_eq!(names(&module), "b c");
}

#[test]
fn an_illegal_op_fails_a_partial_conversion() {
    let conversion = Conversion::new(Mode::Partial, target(&[]).illegal("t.c"), vec![]);
    let errors = errors(&conversion, &mut chain("a c"));
    assert_has(
        &errors,
        ":4:6: error: failed to legalize operation 't.c' that was explicitly marked illegal",
    );
}

#[test]
fn what_a_pattern_makes_must_be_legal_even_in_partial_mode() {
    let mut module = chain("a");
    Conversion::new(Mode::Partial, target(&[]), vec![rename::<A, B>()]).run(&mut module).unwrap();
    assert_eq!(names(&module), "a");
}

#[test]
fn a_condition_decides_for_each_op() {
    let mut module =
        scope("%0 = t.a %x : i8\n%1 = \"u.make\"() : () -> i32\n%2 = t.a %1 : i32\nt.end");
    let target =
        target(&["t.b", "u"]).dynamic("t.a", |module, op| module.result_types(op).eq([Type::I32]));
    Conversion::new(Mode::Full, target, vec![rename::<A, B>()]).run(&mut module).unwrap();
    assert_eq!(names(&module), "b make a");
}

#[test]
fn recursive_legality_covers_what_is_nested_only_where_the_op_is_legal() {
    let mut module = scope(
        "%0 = t.a %x : i8\n\"u.box\"() ({ %1 = t.a %x : i8 }) {keep} : () -> ()\n\"u.box\"() ({ %1 = t.a %x : i8 }) : () -> ()\nt.end",
    );
    let target = target(&["t.b"]).dynamic("u.box", |module, op| module.attr(op, "keep").is_some());
    let conversion =
        Conversion::new(Mode::Analysis, target.recursive("u.box"), vec![rename::<A, B>()]);
    let verdicts = conversion.run(&mut module).unwrap().verdicts;
    assert_eq!(verdicts.iter().filter(|(_, verdict)| *verdict == Verdict::Converted).count(), 2);
}

#[test]
fn an_analysis_changes_nothing_and_judges_each_op() {
    let mut module = chain("a b c");
    let before = module.to_string();
    let conversion =
        Conversion::new(Mode::Analysis, target(&["t.b"]).illegal("t.c"), vec![rename::<A, B>()]);
    let report = conversion.run(&mut module).unwrap();
    assert_eq!(module.to_string(), before);
    let verdicts: Vec<&Verdict> = report.verdicts.iter().map(|(_, verdict)| verdict).collect();
    assert!(matches!(verdicts[2..5], [Verdict::Converted, Verdict::Legal, Verdict::Failed(_)]));
}

#[test]
fn every_failure_is_reported_up_to_a_cap() {
    let conversion = full(&[], []);
    assert_eq!(errors(&conversion, &mut chain("a b c")).matches("error:").count(), 3);
    let many = errors(&conversion, &mut chain(&"a ".repeat(50)));
    assert_eq!(many.matches("error:").count(), 20);
    assert_has(&many, "30 more errors");
}

#[test]
fn an_op_that_is_moved_out_of_a_replaced_one_is_still_legalized() {
    let unbox = Pattern::untyped("unbox", "u.box", None, |op, _, rw| {
        let body = rw.child_blocks(op).next().unwrap();
        rw.erase_op(op);
        rw.move_ops(body, InsertPoint::Before(op));
        Ok(())
    });
    let boxed = || scope("\"u.box\"() ({ %0 = t.a %x : i8 }) : () -> ()\nt.end");
    assert_has(&errors(&full(&[], [unbox.clone()]), &mut boxed()), "'t.a' is not marked legal");
    let mut module = boxed();
    full(&["t.b"], [unbox, rename::<A, B>()]).run(&mut module).unwrap();
    assert_eq!(names(&module), "b");
}

/// `legality_needs_a_local_target` in `proof/Theorems.lean` says the same of the model.
#[test]
fn an_op_that_was_legal_is_not_asked_again_when_its_neighbor_changes() {
    let target = target(&["t.c"])
        .dynamic("t.a", |module, _| !module.walk(module.root()).any(|op| module.is::<C>(op)));
    let mut module = chain("a b");
    Conversion::new(Mode::Full, target.clone(), vec![rename::<B, C>()]).run(&mut module).unwrap();
    let a = module.walk(module.root()).find(|&op| module.is::<A>(op)).unwrap();
    assert!(target.legality(&module, a).is_illegal());
}
