//! Compares the lane engine with the scalar engine on every input of random pairs.

use pebble_dialects::{arith, cf, func, pebble, scf, ub};
use pebble_ir::meaning::Environment;
use pebble_ir::{Context, text};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use super::{BATCH, Lanes, Tape};
use crate::check::judge::{Finding, Judge};
use crate::{Budget, Pair, Routine};

const BINARY: &str = "arith.addi arith.subi arith.muli arith.andi arith.ori arith.xori arith.addi arith.subi \
    arith.shli arith.shrsi arith.shrui arith.minsi arith.maxui arith.divsi arith.remui arith.floordivsi \
    pebble.add pebble.mul pebble.rem pebble.wrapping_sub";

/// Writes a function on `i4` arguments that computes in `ty`.
struct Writer {
    random: SmallRng,
    ty: String,
    text: String,
    scope: Vec<String>,
    names: usize,
    /// The number of the binary op to replace.
    mutation: Option<usize>,
    binary_ops: usize,
}

impl Writer {
    fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    fn op(&mut self, op: String) -> String {
        let name = self.name();
        self.text += &format!("{name} = {op} loc(\"f\":{}:1)\n", self.names);
        name
    }

    fn value(&mut self) -> String {
        let recent = self.scope.len().saturating_sub(if self.random.random() { 3 } else { 99 });
        self.scope[recent..].choose(&mut self.random).unwrap().clone()
    }

    fn condition(&mut self) -> String {
        let predicate = *["eq", "ne", "slt", "ule", "sgt"].choose(&mut self.random).unwrap();
        let (a, b) = (self.value(), self.value());
        self.op(format!("arith.cmpi {predicate}, {a}, {b} : {}", self.ty))
    }

    /// Some statements in a scope of their own, and a value from it.
    fn region(&mut self, head: String, bound: &[&String], depth: u32) -> String {
        let outer = self.scope.len();
        self.text += &head;
        self.scope.extend(bound.iter().map(|&name| name.clone()));
        (0..self.random.random_range(1..4)).for_each(|_| self.statement(depth + 1));
        let value = self.value();
        self.scope.truncate(outer);
        value
    }

    fn statement(&mut self, depth: u32) {
        let (ty, a, b, result) = (self.ty.clone(), self.value(), self.value(), self.name());
        let [i, x] = [self.name(), self.name()];
        let tail = match self.random.random_range(if depth < 2 { 0 } else { 3 }..15) {
            0 => {
                let condition = self.condition();
                let then =
                    self.region(format!("{result} = scf.if {condition} -> {ty} {{\n"), &[], depth);
                let otherwise =
                    self.region(format!("scf.yield {then} : {ty}\n}} else {{\n"), &[], depth);
                format!("scf.yield {otherwise} : {ty}\n}}")
            }
            1 => {
                let end = self.op(format!("arith.andi {a}, %three : {ty}"));
                let head = format!(
                    "{result} = scf.for {i} = %zero to {end} step %one iter_args({x} = {b}) -> {ty} : {ty} {{\n"
                );
                format!("scf.yield {} : {ty}\n}}", self.region(head, &[&i, &x], depth))
            }
            2 => {
                // The values computed in the first region become the loop's results unchanged.
                let head = format!(
                    "{result}:2 = scf.while ({i} = %three, {x} = {a}) : ({ty}, {ty}) -> ({ty}, {ty}) {{\n"
                );
                let value = self.region(head, &[&i, &x], depth);
                let less = self.op(format!("arith.subi {i}, %one : {ty}"));
                let low = self.op(format!("arith.andi {value}, %three : {ty}"));
                let again = self.op(format!("arith.cmpi sgt, {less}, {low} : {ty}"));
                format!(
                    "scf.condition({again}) {value}, {less} : {ty}, {ty}
                    }} do {{ ^body({x}: {ty}, {i}: {ty}): scf.yield {i}, {x} : {ty}, {ty} }}"
                )
            }
            3 => format!("{result} = arith.select {}, {a}, {b} : {ty}", self.condition()),
            4 => format!("{result} = arith.addi {a}, {b} overflow<nsw> : {ty}"),
            5 => format!("{result} = func.call @helper({a}, {b}) : ({ty}, {ty}) -> {ty}"),
            6 => format!("{result} = arith.constant {} : {ty}", self.random.random_range(-8..8)),
            7 => {
                let float = self.op(format!("arith.sitofp {a} : {ty} to f16"));
                let square = self.op(format!("arith.mulf {float}, {float} : f16"));
                format!("{result} = arith.fptoui {square} : f16 to {ty}")
            }
            8 => format!("{result} = pebble.load %slot : {ty}\npebble.store {a}, %slot : {ty}"),
            _ => {
                let ops: Vec<_> = BINARY.split_whitespace().collect();
                self.binary_ops += 1;
                let index = self.random.random_range(0..ops.len())
                    + usize::from(self.mutation == Some(self.binary_ops));
                format!(
                    "{result} = {} {a}, {b} : {ty} loc(\"f\":{}:1)",
                    ops[index % ops.len()],
                    self.names
                )
            }
        };
        self.text += &(tail + "\n");
        self.scope.push(result);
    }

    /// Blocks that jump to each other at random, until a counter runs out.
    fn function(mut self, name: &str) -> String {
        let (ty, blocks) = (self.ty.clone(), self.random.random_range(1..4));
        self.text = format!(
            "func.func @{name}(%a: i4, %b: i4) -> {ty} {{
            %zero = arith.constant 0 : {ty}
            %one = arith.constant 1 : {ty}
            %three = arith.constant 3 : {ty}
            %slot = pebble.local : !pebble.ref<{ty}>
            %x = arith.extsi %a : i4 to {ty}
            %y = arith.extui %b : i4 to {ty}
            cf.br ^b0(%three, %x : {ty}, {ty})
            ^exit(%unused: {ty}, %result: {ty}):
            return %result : {ty}\n"
        );
        for block in 0..blocks {
            let (fuel, carried) = (self.name(), self.name());
            self.scope = vec!["%x".to_owned(), "%y".to_owned()];
            let value =
                self.region(format!("^b{block}({fuel}: {ty}, {carried}: {ty}):\n"), &[&carried], 0);
            let less = self.op(format!("arith.subi {fuel}, %one : {ty}"));
            let is_spent = self.op(format!("arith.cmpi eq, {less}, %zero : {ty}"));
            let low = self.op(format!("arith.andi {value}, %three : {ty}"));
            let key = self.op(format!("arith.select {is_spent}, %zero, {low} : {ty}"));
            let mut edge = |passed: &str| {
                format!("^b{}({less}, {passed} : {ty}, {ty})", self.random.random_range(0..blocks))
            };
            let (first, second) = (edge(&value), edge(&carried));
            self.text += &format!(
                "cf.switch {key} : {ty}, [default: ^exit({less}, {value} : {ty}, {ty}), 1: {first}, 3: {second}]\n"
            );
        }
        self.text + "}\n"
    }
}

fn random_pair(seed: u64) -> String {
    let ty = format!("i{}", [5, 8, 9, 16, 27, 32, 40, 64][seed as usize % 8]);
    let side = |name, mutation| {
        let (random, text, scope) = (SmallRng::seed_from_u64(seed), String::new(), Vec::new());
        Writer { random, ty: ty.clone(), text, scope, names: 0, mutation, binary_ops: 0 }
            .function(name)
    };
    let helper = format!(
        "func.func @helper(%a: {ty}, %b: {ty}) -> {ty} {{
          %slot = pebble.local : !pebble.ref<{ty}>
          %zero = pebble.load %slot : {ty}
          pebble.store %a, %slot : {ty}
          %less = arith.cmpi slt, %zero, %b : {ty}
          cf.cond_br %less, ^swap, ^subtract
        ^swap:
          return %b : {ty}
        ^subtract:
          %difference = arith.subi %a, %b overflow<nuw> : {ty}
          return %difference : {ty}
        }}\n"
    );
    helper + &side("src", None) + &side("tgt", Some(1 + seed as usize % 3))
}

#[test]
fn lanes_settle_exactly_the_inputs_that_the_scalar_engine_accepts() {
    let context = Context::new([
        &arith::DIALECT,
        &cf::DIALECT,
        &func::DIALECT,
        &pebble::DIALECT,
        &scf::DIALECT,
        &ub::DIALECT,
    ]);
    let (budget, mut arguments, mut wrong_pairs) = (Budget::default(), Vec::new(), 0);
    for seed in 0..400 {
        let text = random_pair(seed);
        let module = text::parse(&context, &*text)
            .unwrap_or_else(|error| panic!("{}", error.render(&context)));
        let [source, target] = ["src", "tgt"]
            .map(|name| Routine::named(&module, name, Environment::default()).unwrap());
        let pair = Pair::new(&source, &target).unwrap();
        let count = pair.input_count().unwrap() as usize;
        assert!(count <= BATCH);
        let mut judge = Judge::new(&pair, &budget);
        let mut is_refuted = |&index: &usize| {
            pair.input_at(index as u64, &mut arguments);
            !matches!(judge.input(&arguments), Finding::Holds)
        };
        let refuted: Vec<_> = (0..count).filter(&mut is_refuted).collect();
        let tape = Tape::new(&pair, &budget);
        let unsettled = tape.map_or_else(
            || (0..count).collect(),
            |tape| Lanes::new(&tape).unsettled_in_order(0, count),
        );
        assert_eq!(unsettled, refuted, "seed {seed}:\n{text}");
        wrong_pairs += usize::from(!refuted.is_empty());
    }
    assert!((40..360).contains(&wrong_pairs), "{wrong_pairs} of the pairs are wrong");
}
