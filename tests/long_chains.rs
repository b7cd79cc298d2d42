//! The greedy driver makes a linear number of edits on the chains of the growth benchmark.

#[path = "../benches/common/mod.rs"]
mod common;

use common::shapes::SHAPES;
use pebble_conversion::{Convergence, Greedy};
use pebble_ir::{Context, Module};

/// Returns the canonical form of the shape `name`, and the number of edits that it took.
fn canonicalize(name: &str, size: usize, top_down: bool) -> (Module, u64) {
    let shape = SHAPES.iter().find(|shape| shape.name == name).expect("the shape exists");
    let context = Context::new(pebble_dialects::all());
    let mut module = pebble_ir::text::parse(&context, (shape.write)(size)).expect("it parses");
    let (mut driver, before) =
        (Greedy::new(pebble_dialects::canonicalizations()), module.revision());
    driver.top_down = top_down;
    assert_eq!(driver.run(&mut module), Convergence::Reached);
    let edits = module.revision() - before;
    (module, edits)
}

fn assert_linear(name: &str, size: usize, top_down: bool) {
    let [small, large] = [size, 4 * size].map(|size| canonicalize(name, size, top_down).1);
    assert!(large < 5 * small, "{name}: {small} edits, and {large} at four times the size");
}

#[test]
fn dead_carried_values_are_dropped_together() {
    assert_linear("wide while", 100, true);
}

#[test]
fn a_bottom_up_visit_does_not_move_uses_link_by_link() {
    assert_linear("branch chain", 500, false);
    assert_linear("fold chain", 500, false);
}

#[test]
fn extractions_skip_a_chain_that_is_too_long_for_their_fold() {
    assert_linear("insert chain", 2500, true);
    let (module, _) = canonicalize("insert chain", 2500, true);
    assert!(module.walk(module.root()).all(|op| module.name_of(op) != "llvm.extractvalue"));
}
