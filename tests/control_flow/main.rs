//! Runs the passes that reshape control flow on random functions. The pattern checker covers each
//! pattern alone; this covers the drivers, dead code and patterns that feed each other.

mod generate;

use pebble_ir::meaning::Environment;
use pebble_ir::text;
use pebble_refine::{Budget, Validator};

/// `PEBBLE_SEEDS` asks for more.
const SEEDS: u64 = 100;

/// Checks that `passes` leave valid IR that refines its input. Gives each output.
fn check(passes: &str) -> Vec<String> {
    let seeds = std::env::var("PEBBLE_SEEDS").map_or(SEEDS, |it| it.parse().expect("a number"));
    let registry = pebble_lowering::registry();
    let context = registry.context();
    let mut validator = Validator::new(Environment::new(pebble_lowering::runtime::externals));
    validator.budget = Budget::work(3_000_000);
    validator.budget.steps = 2000;
    let (mut outputs, mut exhaustive) = (Vec::new(), 0);
    for seed in 0..seeds {
        let input = generate::function(seed);
        let fail = |why: String| -> ! { panic!("seed {seed}, {passes}: {why}\n{input}") };
        let before = text::parse(&context, &*input).unwrap_or_else(|it| fail(it.render(&context)));
        let mut after = before.clone();
        if let Err(errors) = registry.run(&mut after, passes) {
            fail(errors[0].render(&context));
        }
        let validation = validator.compare(&before, &after);
        if validation.first_invalid().is_some() {
            fail(format!("{validation}\n{after}"));
        }
        exhaustive += u64::from(validation.is_valid());
        outputs.push(after.to_string());
    }
    // The rest loop for ever on some input, and are checked up to a bound.
    assert!(exhaustive * 2 > seeds, "only {exhaustive} of {seeds} were checked in full");
    outputs
}

#[test]
fn canonicalizing_refines_and_settles() {
    let registry = pebble_lowering::registry();
    let context = registry.context();
    for once in check("canonicalize{test-convergence}") {
        let mut module = text::parse(&context, &*once).expect("the output can be read");
        registry.run(&mut module, "canonicalize").expect("it cannot fail");
        assert_eq!(module.to_string(), once);
    }
}

#[test]
fn canonicalizing_refines_under_every_option() {
    check("cse,canonicalize{test-convergence region-simplify=aggressive},cse");
    check("canonicalize{region-simplify=disabled top-down=false}");
    check("canonicalize{max-iterations=1 max-num-rewrites=7}");
}

#[test]
fn lowering_to_branches_refines() {
    assert!(check("convert-scf-to-cf").iter().all(|output| !output.contains("scf.")));
    check("convert-scf-to-cf,canonicalize{test-convergence region-simplify=aggressive}");
}

/// Each iteration removes only the last of the diamonds, whose result nothing uses. In a large
/// function, the later iterations visit only the blocks near it.
#[test]
fn a_large_function_is_simplified_like_a_small_one() {
    let simplified = |filler: usize| {
        let calls = "func.call @g(%a) : (i32) -> ()\n".repeat(filler);
        let diamond = |n: usize| {
            format!(
                "^top{n}(%x{n}: i32): %c{n} = arith.cmpi slt, %x{n}, %b : i32
                 cf.cond_br %c{n}, ^left{n}, ^right{n}
                 ^left{n}: %l{n} = arith.muli %a, %b : i32  cf.br ^top{next}(%l{n} : i32)
                 ^right{n}: %r{n} = arith.subi %a, %b : i32  cf.br ^top{next}(%r{n} : i32)\n",
                next = n + 1
            )
        };
        let diamonds: String = (0..6).map(diamond).collect();
        let input = format!(
            "func.func private @g(i32)
             func.func @f(%a: i32, %b: i32) {{
               {calls} cf.br ^top0(%a : i32) {diamonds} ^top6(%x6: i32): return
             }}"
        );
        let registry = pebble_lowering::registry();
        let mut module = text::parse(&registry.context(), input).unwrap();
        registry.run(&mut module, "canonicalize{test-convergence}").unwrap();
        let text = module.to_string();
        text.lines().filter(|line| !line.contains("call @g")).collect::<Vec<_>>().join("\n")
    };
    assert!(!simplified(1).contains("arith."), "{}", simplified(1));
    assert_eq!(simplified(5000), simplified(1));
}
