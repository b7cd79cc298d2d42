//! Random functions that nest every kind of control flow. Some never end, and some have
//! unreachable blocks.

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

/// A value's name and type.
type Value = (String, &'static str);

const DEEPEST: u32 = 2;

/// The text of `@f`, which has few enough inputs to run them all.
pub fn function(seed: u64) -> String {
    let mut generator = Generator { rng: SmallRng::seed_from_u64(seed), names: 0 };
    let scope =
        [("%yes", "i1"), ("%one", "i3"), ("%c", "i1"), ("%d", "i1"), ("%a", "i3"), ("%b", "i3")];
    let scope = scope.map(|(name, ty)| (name.to_owned(), ty));
    let body = generator.blocks(&scope, 0, "return", &["i3", "i1"]);
    format!(
        "func.func @f(%c: i1, %d: i1, %a: i3, %b: i3) -> (i3, i1) {{\n\
         %yes = arith.constant true\n%one = arith.constant 1 : i3\n{body}}}\n"
    )
}

struct Generator {
    rng: SmallRng,
    names: usize,
}

impl Generator {
    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.rng).expect("there is a choice")
    }

    fn types(&mut self) -> Vec<&'static str> {
        (0..self.one_of(&[0, 1, 1, 2, 3])).map(|_| self.one_of(&["i3", "i3", "i1"])).collect()
    }

    fn fresh(&mut self, types: &[&'static str]) -> Vec<Value> {
        let start = self.names;
        self.names += types.len();
        types.iter().zip(start..).map(|(&ty, number)| (format!("%v{number}"), ty)).collect()
    }

    /// One of the latest values of type `ty`.
    fn pick(&mut self, scope: &[Value], ty: &str) -> String {
        let latest: Vec<_> = scope.iter().rev().filter(|value| value.1 == ty).take(5).collect();
        self.one_of(&latest).0.clone()
    }

    /// `%a, %b : i3, i1`, or nothing.
    fn operands(&mut self, scope: &[Value], types: &[&str]) -> String {
        let values = list(types, |ty| self.pick(scope, ty));
        if types.is_empty() { values } else { format!("{values} : {}", types.join(", ")) }
    }

    /// `%x = %a, %y = %b`.
    fn initial_values(&mut self, scope: &[Value], arguments: &[Value]) -> String {
        list(arguments, |(name, ty)| format!("{name} = {}", self.pick(scope, ty)))
    }

    /// A few operations, whose results join `scope`.
    fn ops(&mut self, scope: &mut Vec<Value>, depth: u32) -> String {
        let mut text = String::new();
        for _ in 0..self.one_of(&[0, 0, 1, 1, 2, 3]) {
            let (types, op) = match depth < DEEPEST && self.rng.random_bool(0.6) {
                true => self.structured(scope, depth + 1),
                false => self.plain(scope),
            };
            let results = self.fresh(&types);
            let equals = if results.is_empty() { "" } else { " = " };
            text += &format!("{}{equals}{op}\n", list(&results, |result| result.0.clone()));
            scope.extend(results);
        }
        text
    }

    fn plain(&mut self, scope: &[Value]) -> (Vec<&'static str>, String) {
        let [a, b, c] = ["i3", "i3", "i1"].map(|ty| self.pick(scope, ty));
        let binary = self.one_of(&["addi", "subi", "muli", "xori"]);
        let predicate = self.one_of(&["eq", "slt", "sge", "ult"]);
        match self.rng.random_range(0..7) {
            0 => (vec!["i3"], format!("arith.constant {} : i3", self.rng.random_range(-4..4))),
            1 => (vec!["i3"], format!("arith.{binary} {a}, {b} : i3")),
            2 => (vec!["i3"], format!("pebble.add {a}, {b} : i3")),
            3 => (vec!["i1"], format!("arith.cmpi {predicate}, {a}, {b} : i3")),
            4 => (vec!["i1"], format!("arith.xori {c}, %yes : i1")),
            _ => (vec![], format!("pebble.print {a} : i3")),
        }
    }

    fn structured(&mut self, scope: &[Value], depth: u32) -> (Vec<&'static str>, String) {
        let types = self.types();
        let results = types.join(", ");
        let [a, b, c] = ["i3", "i3", "i1"].map(|ty| self.pick(scope, ty));
        let op = match self.rng.random_range(0..7) {
            0..3 => {
                let [then, otherwise] = [(); 2].map(|()| self.yielding(scope, &[], depth, &types));
                match types.is_empty() && self.rng.random() {
                    true => format!("scf.if {c} {{\n{then}}}"),
                    false => {
                        format!("scf.if {c} -> ({results}) {{\n{then}}} else {{\n{otherwise}}}")
                    }
                }
            }
            3 => {
                let arguments = self.fresh(&[&["i3"], &types[..]].concat());
                let (sign, counter) = (self.one_of(&["", "unsigned"]), &arguments[0].0);
                let inits = self.initial_values(scope, &arguments[1..]);
                let body = self.yielding(scope, &arguments, depth, &types);
                format!(
                    "scf.for {sign} {counter} = {a} to {b} step %one iter_args({inits}) \
                     -> ({results}) : i3 {{\n{body}}}"
                )
            }
            4 => self.while_loop(scope, depth, &types),
            5 => {
                let [case, default] = [(); 2].map(|()| self.yielding(scope, &[], depth, &types));
                let arrow = if types.is_empty() { "" } else { "->" };
                let flag = self.fresh(&["index"]).remove(0).0;
                let inner = self.fresh(&types);
                let names = list(&inner, |value| value.0.clone());
                let (equals, colon) = if types.is_empty() { ("", "") } else { ("=", ":") };
                format!(
                    "scf.execute_region -> ({results}) {{\n\
                     {flag} = arith.index_cast {a} : i3 to index\n\
                     {names} {equals} scf.index_switch {flag} {arrow} {results}\n\
                     case 1 {{\n{case}}} default {{\n{default}}}\n\
                     scf.yield {names} {colon} {results}\n}}"
                )
            }
            _ => {
                let body = self.blocks(scope, depth, "scf.yield", &types);
                format!("scf.execute_region -> ({results}) {{\n{body}}}")
            }
        };
        (types, op)
    }

    fn while_loop(&mut self, scope: &[Value], depth: u32, results: &[&'static str]) -> String {
        let inputs = self.types();
        let (first, second) = (self.fresh(&inputs), self.fresh(results));
        let inits = self.initial_values(scope, &first);
        let mut inner = [scope, &first].concat();
        let before = self.ops(&mut inner, depth);
        let (condition, passed) = (self.pick(&inner, "i1"), self.operands(&inner, results));
        let after = self.yielding(scope, &second, depth, &inputs);
        format!(
            "scf.while ({inits}) : ({}) -> ({}) {{\n{before}scf.condition({condition}) {passed}\n\
             }} do {{\n^entry({}):\n{after}}}",
            inputs.join(", "),
            results.join(", "),
            declarations(&second)
        )
    }

    fn yielding(&mut self, scope: &[Value], more: &[Value], depth: u32, types: &[&str]) -> String {
        let mut scope = [scope, more].concat();
        let ops = self.ops(&mut scope, depth);
        format!("{ops}scf.yield {}\n", self.operands(&scope, types))
    }

    /// The blocks of a region, most of whose branches go forward.
    fn blocks(&mut self, scope: &[Value], depth: u32, exit: &str, results: &[&str]) -> String {
        let count = self.one_of(if depth == 0 { &[1, 2, 4, 7] } else { &[1, 2, 3] });
        let signatures: Vec<_> = (0..count).map(|_| self.types()).collect();
        let graph: Vec<Vec<usize>> = (0..count).map(|from| self.successors(from, count)).collect();
        let (mut text, mut defined) = (String::new(), Vec::<Vec<Value>>::new());
        for (block, successors) in graph.iter().enumerate() {
            let dominators = (0..block).filter(|&earlier| dominates(&graph, earlier, block));
            let mut scope = scope.to_vec();
            scope.extend(dominators.flat_map(|earlier| defined[earlier].clone()));
            let known = scope.len();
            if block > 0 {
                scope.extend(self.fresh(&signatures[block]));
                text += &format!("^b{block}({}):\n", declarations(&scope[known..]));
            }
            text += &self.ops(&mut scope, depth);
            let edge = |&to: &usize| match self.operands(&scope, &signatures[to]) {
                values if values.is_empty() => format!("^b{to}"),
                values => format!("^b{to}({values})"),
            };
            let edges: Vec<String> = successors.iter().map(edge).collect();
            let [flag, condition] = ["i3", "i1"].map(|ty| self.pick(&scope, ty));
            text += &match &edges[..] {
                [only] => format!("cf.br {only}\n"),
                [yes, no] => format!("cf.cond_br {condition}, {yes}, {no}\n"),
                [default, first, second] => {
                    let value = self.one_of(&[0, 1, 2]);
                    format!(
                        "cf.switch {flag} : i3, [default: {default}, 1: {first}, {value}: {second}]\n"
                    )
                }
                _ => format!("{exit} {}\n", self.operands(&scope, results)),
            };
            defined.push(scope.split_off(known));
        }
        text
    }

    fn successors(&mut self, from: usize, count: usize) -> Vec<usize> {
        let is_last = from + 1 == count;
        if count == 1 || (is_last && self.rng.random_bool(0.9)) {
            return Vec::new();
        }
        let successors = self.one_of(&[0, 1, 1, 1, 2, 2, 2, 3]);
        let successor = |_| {
            let least = if is_last || self.rng.random_bool(0.1) { 1 } else { from + 1 };
            self.rng.random_range(least..count)
        };
        (0..successors).map(successor).collect()
    }
}

fn dominates(graph: &[Vec<usize>], dominator: usize, block: usize) -> bool {
    let (mut seen, mut pending) = (vec![false; graph.len()], vec![0]);
    while let Some(next) = pending.pop() {
        if next != dominator && !std::mem::replace(&mut seen[next], true) {
            pending.extend(&graph[next]);
        }
    }
    !seen[block]
}

fn list<T>(items: &[T], show: impl FnMut(&T) -> String) -> String {
    items.iter().map(show).collect::<Vec<_>>().join(", ")
}

fn declarations(values: &[Value]) -> String {
    list(values, |(name, ty)| format!("{name}: {ty}"))
}
