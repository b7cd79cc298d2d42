//! Failed attempts and their rollback.

use pebble_conversion::Pattern;

use crate::dialect::*;

#[test]
fn a_dead_end_is_undone_however_deep_and_the_next_pattern_tried() {
    let conversion =
        full(&["t.d"], [rename::<A, B>().benefit(2), rename::<B, C>(), rename::<A, D>()]);
    let mut module = chain("a");
    assert_eq!(attempts(&conversion, &mut module), "a-to-b b-to-c undone undone a-to-d ok");
    assert_eq!(module.to_string(), chain("d").to_string());
}

#[test]
fn an_inner_success_is_undone_with_the_attempt_around_it() {
    let two = Pattern::new("two", |op: A, rw| {
        let input = op.input(rw);
        let first = rw.value(B::new(input));
        rw.replace_op_with(op, C::new(first));
        Ok(())
    });
    let conversion = full(&["t.d"], [two.benefit(2), rename::<B, D>(), rename::<A, D>()]);
    let mut module = chain("a");
    assert_eq!(attempts(&conversion, &mut module), "two b-to-d ok undone a-to-d ok");
    assert_eq!(names(&module), "d");
}

#[test]
fn a_pattern_may_give_up_after_editing() {
    let messy = Pattern::new("messy", |op: A, rw| {
        let point = rw.point();
        rw.split_block(point);
        rw.erase_op(op);
        Err("it changed its mind".into())
    });
    let errors = errors(&full(&[], [messy]), &mut chain("a"));
    assert_has(&errors, "pattern 'messy' (benefit 1): it changed its mind");
}

#[test]
fn an_error_goes_down_to_the_op_at_the_bottom() {
    let conversion = full(&[], [rename::<A, B>(), rename::<B, C>()]);
    assert_has(
        &errors(&conversion, &mut chain("a")),
        "'t.a' is not marked legal
  pattern 'a-to-b' (benefit 1): it gives 't.b', which is not marked legal
    pattern 'b-to-c' (benefit 1): it gives 't.c', which is not marked legal, and no pattern converts it",
    );
}

#[test]
fn a_failure_undoes_what_was_converted_before_it() {
    let conversion = full(&["t.b"], [rename::<A, B>()]);
    assert_has(&errors(&conversion, &mut chain("a a c a")), "'t.c'");
}

#[test]
fn without_rollback_the_output_is_the_same_until_one_is_needed() {
    let refuses = Pattern::new("refuses", |_: A, _| Err("never".into())).benefit(3);
    let mut conversion =
        full(&["t.d"], [refuses, rename::<A, D>(), rename::<C, B>().benefit(2), rename::<C, D>()]);
    conversion.rollback = false;
    let mut module = chain("a a");
    conversion.run(&mut module).unwrap();
    assert_eq!(names(&module), "d d");
    let mut module = chain("a c a");
    assert!(conversion.run(&mut module).unwrap_err().needed_rollback);
    assert_eq!(names(&module), "d c a");
}

#[test]
fn a_cycle_of_patterns_ends_with_a_reason() {
    let conversion = full(&[], [rename::<A, B>(), rename::<B, A>()]);
    assert_has(&errors(&conversion, &mut chain("a")), "the patterns form a cycle");
}

#[test]
fn endless_recursion_ends_at_the_limit_though_it_branches() {
    let again = rename::<A, A>().recursive();
    let error = full(&[], [again.clone(), again]).run(&mut chain("a")).unwrap_err();
    assert!(format!("{:?}", error.failures).contains("OverLimit"));
}

#[test]
fn a_pattern_that_does_nothing_is_no_success() {
    let idle = Pattern::new("idle", |_: A, _| Ok(()));
    assert_has(
        &errors(&full(&[], [idle]), &mut chain("a")),
        "did not replace, erase or change the op",
    );
}

#[test]
fn a_replacement_with_the_wrong_number_of_values_is_refused() {
    let short = Pattern::new("short", |op: A, rw| {
        rw.replace_op(op, &[]);
        Ok(())
    });
    assert_has(
        &errors(&full(&[], [short]), &mut chain("a")),
        "replaces the 1 results of 't.a' with 0",
    );
}

#[test]
fn a_symbol_declared_by_an_undone_attempt_is_forgotten() {
    let declaring = |succeeds: bool| {
        Pattern::new("declare", move |op: A, rw| {
            let name = rw.fresh_symbol(op, "s");
            let state = pebble_ir::builtin::ModuleOp::new().with("sym_name", name);
            rw.declare_symbol(op, name, |rw| {
                let declared = rw.create(state);
                let region = rw.region(declared, 0);
                rw.append_block(region, &[]);
                declared
            });
            let input = op.input(rw);
            rw.replace_op(op, &[input]);
            if succeeds { Ok(()) } else { Err("not this one".into()) }
        })
    };
    let mut module = chain("a a a a a");
    full(&[], [declaring(false), declaring(true)]).run(&mut module).unwrap();
    let names =
        module.ops(module.body()).filter_map(|op| Some(module.text(module.symbol_name(op)?)));
    assert_eq!(names.collect::<Vec<_>>(), ["s_3", "s_2", "s_1", "s_0", "s"]);
}
