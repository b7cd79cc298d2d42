//! The tutorial's tests, and a test that the page shows this crate and its real output.

mod misuse;
mod page;

use pebble_opt::prelude::*;

#[test]
fn patterns_are_correct() {
    pebble_opt::assert_patterns_correct(&pixel_opt::registry(), "pixel");
}

fn naive_blend(op: pixel_opt::Blend, args: &Adaptor, rw: &mut Rewriter) -> MatchResult {
    let sum = rw.value(arith::AddI::new(args[0], args[1]));
    let one = arith::int_constant(rw, Type::I8, 1);
    rw.replace_op_with(op, arith::ShRUI::new(sum, one));
    Ok(())
}

#[test]
#[should_panic(expected = "value mismatch")]
fn a_wrong_pattern_is_caught() {
    let naive = |_| vec![Pattern::converting("naive-blend", &pixel_opt::types(), naive_blend)];
    let registry = pixel_opt::registry().patterns(PatternSet::conversion("naive", naive));
    pebble_opt::assert_patterns_correct(&registry, "naive");
}
