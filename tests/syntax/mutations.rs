//! Damaged text is refused or read, and never panics. `fuzz/` searches further with the same check.

#[path = "../../fuzz/fuzz_targets/exercise.rs"]
mod exercise;

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

const ROUNDS: usize = 4000;
const LONGEST_SAMPLE: usize = 3000;
const INSERTIONS: &[&str] = &[
    "(",
    ")",
    "<",
    ">",
    "{",
    "}",
    "[",
    "]",
    ",",
    ":",
    "\"",
    "\\",
    "%0",
    "^bb1",
    "@f",
    "#",
    "!",
    "-",
    "0",
    "0x",
    "1.",
    "i0",
    "i1",
    "index",
    "f16",
    "é",
    "\0",
    "//",
    "99999999999999999999",
    "loc(",
    "->",
];

fn mutate(rng: &mut SmallRng, text: &mut String) {
    let tokens: Vec<&str> = text.split_inclusive(|it: char| !it.is_alphanumeric()).collect();
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let mut pieces = if rng.random_bool(0.3) { lines } else { tokens };
    let (here, there) = (rng.random_range(0..pieces.len()), rng.random_range(0..pieces.len()));
    match rng.random_range(0..5) {
        0 => pieces[here] = " ",
        1 => pieces[here] = pieces[there],
        2 => pieces.swap(here, there),
        3 => pieces.insert(here, INSERTIONS.choose(rng).unwrap()),
        _ => pieces.truncate(here + 1),
    }
    *text = pieces.concat();
}

#[test]
fn mutated_text_never_panics() {
    let mut samples = crate::samples();
    samples.retain(|sample| (1..=LONGEST_SAMPLE).contains(&sample.len()));
    let (mut rng, mut valid) = (SmallRng::seed_from_u64(4), 0);
    for _ in 0..ROUNDS {
        let mut text = samples.choose(&mut rng).unwrap().clone();
        (0..rng.random_range(1..=2)).for_each(|_| mutate(&mut rng, &mut text));
        match std::panic::catch_unwind(|| exercise::exercise(&text)) {
            Ok(is_valid) => valid += usize::from(is_valid),
            Err(_) => panic!("this text gave a panic:\n{text}"),
        }
    }
    assert!(valid > ROUNDS / 50, "only {valid} texts got past the verifier");
}

#[test]
fn an_operation_in_a_malformed_parent_can_be_printed() {
    for dialect in ["func", "llvm"] {
        let text = format!(
            r#""{dialect}.func"() <{{sym_name = "f"}}> ({{ "{dialect}.return"() : () -> () }}) : () -> ()"#
        );
        assert!(!exercise::exercise(&text));
    }
}
