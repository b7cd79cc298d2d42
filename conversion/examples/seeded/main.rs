//! Converts seeded programs under random targets and patterns, and prints the trace for replay.
//!
//! ```sh
//! cargo run -p pebble-conversion --example seeded -- 0 500 > seeded.json
//! ```

mod patterns;
mod programs;

use std::io::{self, BufWriter};
use std::process::ExitCode;

use pebble_conversion::trace::{Format, Trace};
use pebble_conversion::{Conversion, ConversionTarget, Mode, TypeConverter};
use pebble_ir::text::{self, ParseOptions};
use pebble_ir::{Context, Module, Op, Type};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::programs::{BOXES, DIALECT, PLAIN, level};

fn main() -> io::Result<ExitCode> {
    let numbers: Result<Vec<u64>, _> = std::env::args().skip(1).map(|text| text.parse()).collect();
    let Ok(&[first, count]) = numbers.as_deref() else {
        eprintln!("Usage: seeded FIRST_SEED COUNT");
        return Ok(ExitCode::from(2));
    };
    let mut trace = Trace::new(Format::Replay, BufWriter::new(io::stdout()));
    for seed in first..first.saturating_add(count) {
        let (program, conversion) = case(seed);
        let (mut traced, mut untraced) = (parse(&program), parse(&program));
        let roots = [traced.root()];
        let with = conversion.run_on(&mut traced, &roots, Some(&mut trace)).is_ok();
        // Without a listener the driver takes shortcuts, which no trace can show.
        let without = conversion.run(&mut untraced).is_ok();
        if (with, traced.to_string()) != (without, untraced.to_string()) {
            eprintln!("error: seed {seed} gives another result without a trace\n{program}");
            return Ok(ExitCode::from(3));
        }
    }
    trace.finish()?;
    Ok(ExitCode::SUCCESS)
}

fn case(seed: u64) -> (String, Conversion) {
    let rng = &mut SmallRng::seed_from_u64(seed);
    // Some programs have an op that is rewritten forever. With one such pattern the conversion
    // reaches the depth limit, and with two it reaches the limit on refusals.
    let endless = usize::from(seed % 50 == 7) + usize::from(seed % 500 == 57);
    let program = programs::random(rng, endless > 0);
    let mode = pick(rng, &[Mode::Partial, Mode::Partial, Mode::Full, Mode::Full, Mode::Analysis]);
    let widen = TypeConverter::new().rule(|_, _, ty| (ty == Type::I8).then(|| [Type::I16].into()));
    let widening_share = pick(rng, &[0.0, 0.0, 0.7]);
    let patterns = (0..rng.random_range(4..16)).map(|index| {
        let types = rng.random_bool(widening_share).then_some(&widen);
        patterns::random(rng, index, types)
    });
    let patterns = patterns.chain((0..endless).map(|_| patterns::endless())).collect();
    let mut conversion = Conversion::new(mode, target(rng), patterns);
    conversion.folding = rng.random_bool(0.8);
    conversion.pruning = endless == 0 && rng.random_bool(0.15);
    (program, conversion)
}

fn target(rng: &mut SmallRng) -> ConversionTarget {
    let mut target = ConversionTarget::new().legal("s");
    let strictness = rng.random_range(0.2..0.9);
    for name in PLAIN.into_iter().chain(BOXES) {
        target = match rng.random_range(0..6) {
            _ if !rng.random_bool(strictness) => target.legal(name),
            0 | 1 => target.illegal(name),
            2 => target.dynamic(name, |module, op| level(module, op) < 2),
            3 => target.dynamic(name, has_another_kind_next),
            _ => target,
        };
    }
    if rng.random_bool(0.3) { target.recursive(pick(rng, &BOXES)) } else { target }
}

fn has_another_kind_next(module: &Module, op: Op) -> bool {
    module.next_op(op).is_some_and(|next| module.op_name(next) != module.op_name(op))
}

fn parse(program: &str) -> Module {
    let context = Context::new([&DIALECT]);
    text::parse_with(&context, program.to_owned(), &ParseOptions::new().allow_unregistered(true))
        .unwrap_or_else(|error| panic!("{}", error.render(&context)))
}

fn pick<T: Copy>(rng: &mut SmallRng, choices: &[T]) -> T {
    choices[rng.random_range(0..choices.len())]
}
