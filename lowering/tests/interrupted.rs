//! Checks that a lowering that fails at any point leaves the module unchanged.

use std::sync::atomic::{AtomicUsize, Ordering};

use pebble_ir::text::{self, PrintOptions};
use pebble_ir::{Context, Module, Use};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Statements over `%n`, `%i`, `%c` and `%s` that move regions, split blocks, change signatures,
/// fold in place and declare symbols.
const STATEMENTS: &[&str] = &[
    "%0 = pebble.div %n, %n : i64 pebble.print %0 : i64",
    "%0 = pebble.mul %n, %n : i64",
    "%0 = arith.constant 3 : index %1 = arith.addi %0, %i : index",
    "%0 = arith.constant 0 : i64 %1 = arith.ori %n, %0 : i64 pebble.print %1 : i64",
    "%0 = scf.for %k = %i to %i step %i iter_args(%t = %s) -> !pebble.str {
       pebble.print %t : !pebble.str
       scf.yield %t : !pebble.str
     }",
    "%0 = scf.while (%k = %i) : (index) -> index { scf.condition(%c) %k : index }
     do { ^body(%k: index): scf.yield %k : index }",
    "%0:2 = func.call @pair(%s, %i) : (!pebble.str, index) -> (!pebble.str, index)",
    "%0 = pebble.local : !pebble.ref<i64> pebble.store %n, %0 : i64",
    r#"cf.assert %c, "no""#,
];

fn program(statements: &[usize]) -> Module {
    let body: String =
        statements.iter().map(|&it| format!("scf.if %c {{ {} }}\n", STATEMENTS[it])).collect();
    let text = format!(
        "func.func private @pair(!pebble.str, index) -> (!pebble.str, index)
         func.func @f(%n: i64, %i: index, %c: i1, %s: !pebble.str) -> !pebble.str {{
           {body}
           cf.br ^exit(%s : !pebble.str)
         ^exit(%r: !pebble.str):
           return %r : !pebble.str
         }}"
    );
    text::parse(&Context::new(pebble_dialects::all()), text).unwrap()
}

/// Captures the printed text, every key, and the order of every use list.
fn fingerprint(module: &Module) -> (String, String) {
    let parts = module.walk(module.root()).map(|op| {
        let blocks = module.child_blocks(op);
        let arguments = blocks.clone().flat_map(|block| module.arguments(block).iter().copied());
        let values = module.results(op).iter().chain(arguments);
        let uses: Vec<(_, Vec<Use>)> = values.map(|it| (it, module.uses(it).collect())).collect();
        let branches: Vec<(_, Vec<Use>)> =
            blocks.map(|it| (it, module.block_uses(it).collect())).collect();
        format!("{op:?} {uses:?} {branches:?}\n")
    });
    (text::print_with(module, &PrintOptions::new().debug_info(true)), parts.collect())
}

/// Lowers `module` with a target that rejects an `llvm` operation if `is_refused` holds for its
/// turn, which counts the legality checks so far. Returns whether the lowering succeeded, and the
/// number of turns.
fn lower(
    module: &mut Module,
    is_refused: impl Fn(usize) -> bool + Send + Sync + 'static,
) -> (bool, usize) {
    let turns = std::sync::Arc::new(AtomicUsize::new(0));
    let counter = turns.clone();
    let mut conversion = pebble_lowering::to_llvm(&pebble_lowering::llvm_types(64));
    let is_legal = move |_: &Module, _| !is_refused(counter.fetch_add(1, Ordering::Relaxed));
    conversion.target = conversion.target.dynamic("llvm", is_legal);
    (conversion.run(module).is_ok(), turns.load(Ordering::Relaxed))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 96, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_failure_at_any_point_leaves_no_trace(
        statements in prop::collection::vec(0..STATEMENTS.len(), 0..6),
        point in any::<prop::sample::Index>(),
        goes_on in any::<bool>(),
    ) {
        let mut module = program(&statements);
        let before = fingerprint(&module);
        let mut undisturbed = module.clone();
        let (succeeded, turns) = lower(&mut undisturbed, |_| false);
        prop_assert!(succeeded);

        // If only one op is refused, the conversion continues and may succeed with another pattern.
        let point = point.index(turns);
        let (succeeded, _) = lower(&mut module, move |turn| turn == point || (turn > point && !goes_on));
        if succeeded {
            prop_assert!(goes_on && pebble_ir::verify(&module).is_ok());
        } else {
            prop_assert_eq!(fingerprint(&module), before);
            lower(&mut module, |_| false);
            prop_assert_eq!(module.to_string(), undisturbed.to_string());
        }
    }
}
