//! Random programs. Their operations have no meaning, only a `level` for patterns to count down.

use std::fmt::Write;

use pebble_ir::definition::{ANY_TYPE, Folded, Folder};
use pebble_ir::{Dialect, InsertPoint, Module, Op, OpKind, OpParts, Type, Value, define_op};
use rand::Rng;
use rand::rngs::SmallRng;

use crate::pick;

pub const PLAIN: [&str; 7] = ["u.a", "u.b", "u.c", "u.d", "u.e", Forward::NAME, Step::NAME];
/// The operations that have a region.
pub const BOXES: [&str; 2] = ["u.box", "u.bag"];
pub const ENDLESS: &str = "u.endless";

define_op! {
    /// Folds to its first operand, unless its level is odd.
    pub struct Forward = "t.forward" {
        operands { inputs: many(ANY_TYPE) }
        results { outputs: many(ANY_TYPE) }
        .fold(|f| (level(f, f.op()) % 2 == 0).then(|| f.input(0).into()))
    }
}

define_op! {
    /// Folds in place to the next lower level. At level 2, it also gives its users a new value.
    pub struct Step = "t.step" {
        operands { inputs: many(ANY_TYPE) }
        results { outputs: many(ANY_TYPE) }
        .fold(step)
    }
}

pub static DIALECT: Dialect = Dialect::new("t").ops(&[Forward::DEFINITION, Step::DEFINITION]);

fn step(f: &mut Folder<'_>) -> Option<Folded> {
    let (op, input) = (f.op(), f.input(0));
    let lower = Some(level(f, op) - 1).filter(|&lower| lower >= 0)?;
    set_level(f, op, lower);
    if lower == 1 {
        let (old, ty) = (f.result(op, 0), f.result_type());
        let new = make(f, "u.e", (&[input], ty), 0, op);
        let new = f.result(new, 0);
        f.replace_all_uses(old, new);
    }
    Some(Folded::InPlace)
}

pub fn level(module: &Module, op: Op) -> i64 {
    let level = module.attr(op, "level").and_then(|attr| module.as_int(attr));
    level.and_then(|level| level.to_i64()).unwrap_or(0)
}

pub fn set_level(module: &mut Module, op: Op, level: i64) {
    let attr = module.int_attr(Type::I64, level);
    module.set_attr(op, "level", Some(attr));
}

/// Creates an operation with one result. One of the `BOXES` also gets an empty region.
pub fn make(
    module: &mut Module,
    name: &str,
    (operands, result): (&[Value], Type),
    level: i64,
    before: Op,
) -> Op {
    let regions = Vec::from_iter(BOXES.contains(&name).then(|| module.create_region()));
    let level = module.int_attr(Type::I64, level);
    let parts = OpParts {
        operands,
        result_types: &[result],
        attributes: module.dictionary_attr(vec![(module.name("level"), level)]),
        regions: &regions,
        ..OpParts::new(module.intern_op_name(name), module.location(before))
    };
    module.create_op(&parts, Some(InsertPoint::Before(before)))
}

pub fn random(rng: &mut SmallRng, is_endless: bool) -> String {
    let mut writer = Writer { rng, text: String::from("\"s.function\"() ({\n"), values: 0 };
    writer.region(Vec::new(), 0);
    if is_endless {
        writer.text += "^last(%last: i8):\n";
        writer.text += &format!("\"{ENDLESS}\"(%last) : (i8) -> i8\n\"s.end\"() : () -> ()\n");
    }
    writer.text + "}) : () -> ()"
}

struct Writer<'a> {
    rng: &'a mut SmallRng,
    text: String,
    values: usize,
}

impl Writer<'_> {
    /// Any block but the entry may be unreachable, or part of a loop.
    fn region(&mut self, mut scope: Vec<usize>, depth: usize) {
        let blocks = pick(self.rng, &[1, 1, 1, 3, 4]);
        let mut dominating = 0;
        for block in 0..blocks {
            let argument = self.fresh();
            let _ = writeln!(self.text, "^bb{block}(%{argument}: i8):");
            scope.push(argument);
            for _ in 0..self.rng.random_range(1..=if blocks == 1 { 5 } else { 2 }) {
                let result = self.op(&scope, depth);
                scope.push(result);
            }
            let used = pick(self.rng, &scope);
            let _ = if blocks > 1 && self.rng.random_bool(0.8) {
                let [yes, no] = [(); 2].map(|()| self.rng.random_range(1..blocks));
                writeln!(self.text, "\"s.branch\"(%{used})[^bb{yes}, ^bb{no}] : (i8) -> ()")
            } else {
                writeln!(self.text, "\"s.end\"(%{used}) : (i8) -> ()")
            };
            dominating = if block == 0 { scope.len() } else { dominating };
            scope.truncate(dominating);
        }
    }

    fn op(&mut self, scope: &[usize], depth: usize) -> usize {
        let is_box = depth < 2 && self.rng.random_bool(0.2);
        let name = pick(self.rng, if is_box { &BOXES } else { &PLAIN });
        let (result, left, right) = (self.fresh(), pick(self.rng, scope), pick(self.rng, scope));
        let _ = write!(self.text, "%{result} = \"{name}\"(%{left}, %{right})");
        if is_box {
            self.text += " ({\n";
            self.region(scope.to_vec(), depth + 1);
            self.text += "})";
        }
        let _ =
            writeln!(self.text, " {{level = {}}} : (i8, i8) -> i8", self.rng.random_range(0..4));
        result
    }

    fn fresh(&mut self) -> usize {
        self.values += 1;
        self.values
    }
}
