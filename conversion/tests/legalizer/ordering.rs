//! The order of operations, folds and patterns.

use pebble_conversion::{Conversion, Event, Mode, Pattern};
use pebble_ir::Module;

use crate::dialect::*;

#[test]
fn what_a_pattern_makes_is_legalized_in_turn() {
    let mut module = chain("a");
    let conversion = full(&["t.c"], [rename::<B, C>(), rename::<A, B>()]);
    assert_eq!(attempts(&conversion, &mut module), "a-to-b b-to-c ok ok");
    assert_eq!(names(&module), "c");
}

#[test]
fn a_higher_benefit_beats_a_shorter_way() {
    let conversion =
        full(&["t.d"], [rename::<A, D>(), rename::<A, B>().benefit(2), rename::<B, D>()]);
    assert_eq!(attempts(&conversion, &mut chain("a")), "a-to-b b-to-d ok ok");
}

#[test]
fn at_equal_benefit_the_shorter_way_comes_first() {
    let conversion = full(&["t.d"], [rename::<A, B>(), rename::<B, D>(), rename::<A, D>()]);
    assert_eq!(attempts(&conversion, &mut chain("a")), "a-to-d ok");
}

#[test]
fn the_graph_prunes_only_on_request() {
    let cautious = rename::<A, B>().generates(["t.c"]).benefit(2);
    let mut conversion = full(&["t.b", "t.d"], [cautious, rename::<A, D>()]);
    assert_eq!(attempts(&conversion, &mut chain("a")), "a-to-b ok");
    conversion.pruning = true;
    assert_eq!(attempts(&conversion, &mut chain("a")), "a-to-b no a-to-d ok");
}

#[test]
fn the_graph_knows_dead_ends_and_cycles() {
    let conversion = full(&["t.d"], [rename::<A, B>(), rename::<B, A>(), rename::<C, D>()]);
    let graph = conversion.graph();
    let facts = |name| graph.node(name).map(|node| (node.depth, node.is_on_cycle));
    assert_eq!([facts("t.a"), facts("t.c")], [Some((None, true)), Some((Some(1), false))]);
}

#[test]
fn a_fold_comes_before_patterns_and_sees_the_original_operands() {
    let mut conversion = full(&["t.b"], [rename::<Flip, B>()]);
    let mut module = chain("flip flip");
    assert_eq!(attempts(&conversion, &mut module), "flip-to-b ok fold ok");
    assert_has(&module.to_string(), "t.end %arg0");
    conversion.folding = false;
    assert_eq!(attempts(&conversion, &mut chain("flip flip")), "flip-to-b ok flip-to-b ok");
}

#[test]
fn unmarked_ops_fold_in_partial_mode_and_legal_ones_do_not() {
    for (legal, left) in [(&[][..], "flip"), (&["t.flip"], "flip flip")] {
        let mut module = chain("flip flip");
        Conversion::new(Mode::Partial, target(legal), vec![]).run(&mut module).unwrap();
        assert_eq!(names(&module), left);
    }
}

#[test]
fn blocks_are_visited_from_the_entry_on_and_unreachable_ones_last() {
    let mut module = scope(
        "t.br ^first
         ^unreachable: %2 = t.c %x : i8 t.end
         ^second: %1 = t.b %0 : i8 t.end
         ^first: %0 = t.a %x : i8 t.br ^second",
    );
    let conversion = full(&["t.d"], [rename::<C, D>(), rename::<B, D>(), rename::<A, D>()]);
    assert_eq!(attempts(&conversion, &mut module), "a-to-d ok b-to-d ok c-to-d ok");
}

#[test]
fn replacement_waits_for_the_end() {
    let second = Pattern::converting("look", &Default::default(), |op: C, operands, rw| {
        let producer = |value| rw.name_of(rw.defining_op(value).unwrap());
        assert_eq!((producer(op.input(rw)), producer(operands[0])), ("t.a", "t.b"));
        rw.replace_op(op, &[operands[0]]);
        Ok(())
    });
    let mut module = chain("a c");
    full(&["t.b"], [rename::<A, B>(), second]).run(&mut module).unwrap();
    assert_eq!(names(&module), "b");
}

#[test]
fn an_op_that_another_pattern_replaced_is_not_visited() {
    let both = Pattern::new("both", |op: A, rw| {
        let (user, input) = (rw.users(op.result(rw)).next().unwrap(), op.input(rw));
        rw.replace_op(user, &[input]);
        rw.erase_op(op);
        Ok(())
    });
    let mut module = chain("a c");
    let mut entered = Vec::new();
    let mut listener = |module: &Module, event: Event<'_>| {
        if let Event::Entered { op, .. } = event {
            entered.push(module.name_of(op).to_owned());
        }
    };
    let root = module.root();
    full(&[], [both]).run_on(&mut module, &[root], Some(&mut listener)).unwrap();
    assert_eq!(entered, ["builtin.module", "t.scope", "t.a", "t.end"]);
}

#[test]
fn an_op_changed_in_place_is_judged_again() {
    let tag = Pattern::new("tag", |op: A, rw| {
        rw.set_attr(op, "done", Some(true.into()));
        Ok(())
    });
    let tagged = target(&[]).dynamic("t.a", |module, op| module.attr(op, "done").is_some());
    let mut module = chain("a");
    assert_has(&errors(&full(&[], [tag.clone()]), &mut module), "the patterns form a cycle");
    Conversion::new(Mode::Full, tagged, vec![tag]).run(&mut module).unwrap();
    assert_has(&module.to_string(), "{done = true}");
}
