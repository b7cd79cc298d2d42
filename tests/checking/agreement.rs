//! The SMT engine against the engines that run code, on generated pairs.

use libtest_mimic::Trial;
use pebble_opt::prelude::*;
use pebble_opt::refine::smt::{Solver, SolverKind};
use pebble_opt::refine::{Budget, Datum, End, Limits, Pair, Routine, Verdict};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::{environment, needing};

pub fn trials() -> Vec<Trial> {
    let for_solver = |(kind, seeds, rows): (SolverKind, std::ops::Range<u64>, usize)| {
        let name = kind.name();
        let solver = move || {
            let mut solver = Solver::new(kind, name).unwrap();
            // A busy machine must not turn a proof into a timeout.
            solver.timeout = std::time::Duration::from_secs(300);
            solver
        };
        [
            needing(&[name], format!("agreement::{name}_on_random_pairs"), move || {
                random_pairs(&solver(), seeds)
            }),
            needing(&[name], format!("agreement::{name}_on_float_operations"), move || {
                float_operations(&solver(), rows)
            }),
        ]
    };
    [(SolverKind::Z3, 0..400, 32), (SolverKind::Cvc5, 400..500, 6)]
        .into_iter()
        .flat_map(for_solver)
        .collect()
}

/// The statements of a random function. `A` and `B` are earlier values, `K` is a constant, `%r` is
/// the result, and a name that ends in `_` is made unique.
const STATEMENTS: &[&str] = &[
    "%r = arith.constant K : i3",
    "%r = arith.addi A, B overflow<nsw> : i3",
    "%r = arith.subi A, B overflow<nuw> : i3",
    "%r = arith.muli A, B overflow<nsw, nuw> : i3",
    "%r = arith.muli A, B : i3",
    "%r = arith.xori A, B : i3",
    "%r = arith.shli A, B : i3",
    "%r = arith.shrsi A, B exact : i3",
    "%r = arith.ceildivui A, B : i3",
    "%r = arith.floordivsi A, B : i3",
    "%low_, %r = arith.mului_extended A, B : i3",
    "%r = llvm.freeze A : i3",
    "%r = pebble.add A, B : i3 loc(\"a\":1:1)",
    "%r = pebble.rem A, B : i3 loc(\"a\":2:1)",
    "%r = arith.ori A, B : i3\n pebble.print %r : i3",
    "%r = arith.andi A, B : i3\n func.call @sink(%r) : (i3) -> ()",
    "%r = func.call @source() : () -> i3",
    "%r = func.call @checked(A, B) : (i3, i3) -> i3",
    "%c_ = arith.cmpi slt, A, B : i3\n %r = arith.select %c_, A, B : i3",
    "%c_ = arith.cmpi ult, A, B : i3
     %r = scf.if %c_ -> i3 { pebble.store A, %slot : i3\n scf.yield B : i3 }
     else { %text_ = pebble.string \"no\"\n pebble.print %text_ : !pebble.str\n scf.yield A : i3 }",
    "%r = pebble.load %slot : i3\n pebble.store A, %slot : i3",
    "%i_ = arith.extui A : i3 to i64
     %e_ = pebble.element %array[%i_] : !pebble.ref<!pebble.array<5 x i3>> loc(\"a\":3:1)
     %r = pebble.load %e_ : i3\n pebble.store B, %e_ : i3",
    "%one_ = arith.constant 1 : i3
     %r = scf.for %i_ = A to B step %one_ iter_args(%sum_ = A) -> i3 : i3 {
       %next_ = arith.addi %sum_, %i_ : i3\n scf.yield %next_ : i3 }",
    "%r = scf.while (%n_ = A) : (i3) -> i3 {
       %one_ = arith.constant 1 : i3\n %half_ = arith.shrui %n_, %one_ : i3
       %more_ = arith.cmpi ugt, %half_, B : i3\n scf.condition(%more_) %half_ : i3
     } do { ^bb0(%m_: i3): pebble.store %m_, %slot : i3\n scf.yield %m_ : i3 }",
];

const HELPERS: &str = r#"
    func.func private @sink(i3)
    func.func private @source() -> i3
    func.func private @checked(%a: i3, %b: i3) -> i3 {
      %r = pebble.sub %a, %b : i3 loc("b":1:1)
      return %r : i3
    }"#;

fn statement(random: &mut SmallRng, number: usize) -> String {
    let [a, b] = [(); 2].map(|()| format!("%v{}", random.random_range(0..number)));
    let text =
        STATEMENTS.choose(random).unwrap().replace('K', &random.random_range(-4..4).to_string());
    let unique = regex_lite::Regex::new(r"(%[a-z]+_)")
        .unwrap()
        .replace_all(&text, format!("${{1}}{number}"));
    unique.replace("%r", &format!("%v{number}")).replace('A', &a).replace('B', &b)
}

fn module(statements: &[String], result: usize) -> Module {
    let text = format!(
        "{HELPERS}
        func.func @f(%v0: i3, %v1: i3) -> i3 {{
          %slot = pebble.local : !pebble.ref<i3>
          %array = pebble.local : !pebble.ref<!pebble.array<5 x i3>>
          {}
          return %v{result} : i3
        }}",
        statements.join("\n")
    );
    text::parse(&pebble_opt::registry().context(), text).unwrap()
}

/// Each source is set against itself with one statement changed, which is then lowered half the time.
fn random_pairs(solver: &Solver, seeds: std::ops::Range<u64>) {
    let (mut valid, mut invalid, total) = (0, 0, seeds.clone().count());
    for seed in seeds {
        let random = &mut SmallRng::seed_from_u64(seed);
        let mut statements: Vec<String> =
            (2..random.random_range(3..7)).map(|it| statement(random, it)).collect();
        let result = random.random_range(1..statements.len() + 2);
        let before = module(&statements, result);
        if random.random_ratio(2, 3) {
            let changed = random.random_range(0..statements.len());
            statements[changed] = statement(random, changed + 2);
        }
        let mut after = module(&statements, result);
        if random.random() {
            pebble_opt::lowering::lower(&mut after).unwrap();
        }
        let [source, target] =
            [&before, &after].map(|it| Routine::named(it, "f", environment()).unwrap());
        let pair = Pair::new(&source, &target).unwrap();
        match (pair.enumerate(&Budget::default()).unwrap(), solver.prove(&pair)) {
            (Verdict::Exhaustive { .. }, Verdict::Proved) => valid += 1,
            (Verdict::Invalid(_), Verdict::Invalid(_)) => invalid += 1,
            // Enumeration gives up on long sequences of choices and answers.
            (Verdict::Sampled { .. }, _) => {}
            (run, solved) => panic!("seed {seed}: {run}, but {solved}\n{before}\n{after}"),
        }
    }
    assert!(valid > total / 4 && invalid > total / 4, "{valid} valid and {invalid} invalid");
}

/// Each operation on `rows` edge values, which an argument selects, against a table of the results.
fn float_operations(solver: &Solver, rows: usize) {
    let binary = ["addf", "subf", "mulf", "divf", "remf", "maximumf"]
        .map(|op| (format!("%r = arith.{op} %a, %b : f16"), "f16"));
    let others = [
        ("%r = arith.cmpf ule, %a, %b : f16", "i1"),
        ("%r = arith.extf %a : f16 to f32", "f32"),
        ("%r = arith.fptosi %a : f16 to i8", "i8"),
        ("%r = arith.fptoui %a : f16 to i1", "i1"),
        ("%w = arith.extf %a : f16 to f64\n %r = arith.truncf %w : f64 to bf16", "bf16"),
        ("%i = arith.fptosi %a : f16 to i17\n %r = arith.uitofp %i : i17 to f16", "f16"),
        ("%i = arith.fptosi %a : f16 to i17\n %r = arith.sitofp %i : i17 to bf16", "bf16"),
    ];
    let (context, random) = (pebble_opt::registry().context(), &mut SmallRng::seed_from_u64(0));
    let routine = |text: String| {
        Routine::named(&text::parse(&context, text).unwrap(), "f", environment()).unwrap()
    };
    for (body, ty) in binary.into_iter().chain(others.map(|(body, ty)| (body.to_owned(), ty))) {
        let direct = routine(format!(
            "func.func @f(%a: f16, %b: f16) -> {ty} {{ {body}\n return %r : {ty} }}"
        ));
        let edges = Datum::edges(direct.param_sorts()[0]);
        let run = |a: &Datum, b: &Datum| match direct
            .run(&[a.clone(), b.clone()], &Limits::default())
            .end
        {
            End::Return(results) => [a.clone(), b.clone(), results[0].clone()],
            end => panic!("{end:?}"),
        };
        let function = |body: String| {
            routine(format!("func.func @f(%n: i5) -> {ty} {{ {body}\n return %r : {ty} }}"))
        };
        // A table fixes the bits of a NaN, so it refines the operation but is not refined by it.
        for table_is_source in [false, true] {
            let is_nan =
                |it: &Datum| matches!(*it, Datum::Float(format, bits) if format.is_nan(bits));
            let mut edge = || edges.choose(random).unwrap();
            let runs = std::iter::repeat_with(|| run(edge(), edge()));
            let runs: Vec<_> =
                runs.filter(|it| !(table_is_source && is_nan(&it[2]))).take(rows).collect();
            let [a, b, results] = [0, 1, 2]
                .map(|column| runs.iter().map(|it| it[column].clone()).collect::<Vec<_>>());
            let computed =
                function(format!("{}{}{body}", table("a", &a, "f16"), table("b", &b, "f16")));
            let listed = function(table("r", &results, ty));
            let pair = if table_is_source {
                Pair::new(&listed, &computed)
            } else {
                Pair::new(&computed, &listed)
            };
            assert_eq!(solver.prove(&pair.unwrap()), Verdict::Proved, "{body}");
        }
    }
}

/// Code that sets `%name` to entry `%n` of `values`.
fn table(name: &str, values: &[Datum], ty: &str) -> String {
    let mut text = format!("%{name}0 = ub.poison : {ty}\n");
    for (index, value) in values.iter().enumerate() {
        let entry = value
            .bits()
            .map_or("ub.poison".into(), |bits| format!("arith.constant 0x{:X}", bits.unsigned()));
        let next = if index + 1 == values.len() {
            name.to_owned()
        } else {
            format!("{name}{}", index + 1)
        };
        text += &format!(
            "%{name}_at{index} = arith.constant {index} : i5
             %{name}_is{index} = arith.cmpi eq, %n, %{name}_at{index} : i5
             %{name}_entry{index} = {entry} : {ty}
             %{next} = arith.select %{name}_is{index}, %{name}_entry{index}, %{name}{index} : {ty}\n"
        );
    }
    text
}
