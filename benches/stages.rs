//! The time per operation of each stage: parse, verify, convert and print.

mod common;

use common::programs::{Style, program};
use criterion::{BatchSize, Criterion, Throughput, criterion_group, criterion_main};
use pebble_opt::ir::text::{self, ParseOptions, PrintOptions};
use pebble_opt::{ir, lowering};

fn stages(criterion: &mut Criterion) {
    let registry = pebble_opt::registry();
    for (name, style) in [
        ("branches", Style::Branches),
        ("structured", Style::Structured),
        ("checked", Style::Checked),
    ] {
        let source = program(style, 50_000, 100);
        let module = text::parse(&registry.context(), &*source).expect("the program is valid");
        let mut lowered = module.clone();
        lowering::lower(&mut lowered).expect("the program lowers");

        let mut group = criterion.benchmark_group(name);
        group.sample_size(20).throughput(Throughput::Elements(module.op_count() as u64));
        group.bench_function("parse", |bencher| {
            let parse = |(context, source)| {
                text::parse_with(&context, source, &ParseOptions::new().verify(false))
            };
            bencher.iter_batched(
                || (registry.context(), source.clone()),
                parse,
                BatchSize::PerIteration,
            );
        });
        group.bench_function("verify", |bencher| bencher.iter(|| ir::verify(&module)));
        group.bench_function("convert", |bencher| {
            bencher.iter_batched_ref(|| module.clone(), lowering::lower, BatchSize::PerIteration);
        });
        group.throughput(Throughput::Elements(lowered.op_count() as u64));
        group.bench_function("print", |bencher| {
            bencher.iter(|| {
                text::write(&mut std::io::sink(), &lowered, &PrintOptions::new().verified(true))
            });
        });
    }
}

criterion_group!(benches, stages);
criterion_main!(benches);
