//! What being able to roll back adds to a conversion, and what a rollback itself costs.

mod common;

use std::time::Instant;

use common::programs::{Style, program};
use pebble_opt::lowering::{llvm_types, to_llvm};
use pebble_opt::prelude::*;

const RUNS: usize = 15;

fn main() {
    let context = pebble_opt::registry().context();
    let with = to_llvm(&llvm_types(64));
    let mut without = with.clone();
    without.rollback = false;
    // An analysis converts everything, and then undoes it.
    let mut undone = with.clone();
    undone.mode = Mode::Analysis;
    println!("{:12}{:>14}{:>14}{:>14}", "", "no rollback", "able to", "all undone");
    for (name, style) in [
        ("branches", Style::Branches),
        ("structured", Style::Structured),
        ("checked", Style::Checked),
    ] {
        let module =
            text::parse(&context, program(style, 200_000, 100)).expect("the program is valid");
        let mut least = [f64::INFINITY; 3];
        for _ in 0..RUNS {
            for (conversion, least) in [&without, &with, &undone].into_iter().zip(&mut least) {
                let mut module = module.clone();
                let start = Instant::now();
                conversion.run(&mut module).expect("the program lowers");
                *least = least.min(start.elapsed().as_secs_f64());
            }
        }
        let [base, able, undone] = least;
        let more = |seconds: f64| 100.0 * (seconds / base - 1.0);
        println!("{name:12}{:11.1} ms{:+13.0}%{:+13.0}%", 1e3 * base, more(able), more(undone));
    }
}
