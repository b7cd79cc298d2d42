//! Random programs that always terminate: loops are counted, and functions call only earlier ones.

use std::collections::BTreeSet;
use std::fmt::{self, Write};

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

/// A random program, identified by its seed and the statements that are omitted from it.
#[derive(Clone)]
pub struct Program {
    family: Family,
    /// The seed of its random choices.
    pub seed: u64,
    /// The statements left out, by number. Uses of their results get a constant instead.
    omitted: BTreeSet<usize>,
}

/// The dialects of a [`Program`].
#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    /// `pebble`, `arith` and `scf`.
    Scalars,
    /// `affine` and `memref`.
    Buffers,
}

impl Program {
    /// Creates the complete program for `seed`.
    pub fn new(family: Family, seed: u64) -> Program {
        Program { family, seed, omitted: BTreeSet::new() }
    }

    /// Omits each statement that is not needed for `fails` to hold.
    pub fn shrink(mut self, fails: impl Fn(&Program) -> bool) -> Program {
        for statement in 0..self.generate().1 {
            let mut smaller = self.clone();
            smaller.omitted.insert(statement);
            if smaller.generate() != self.generate() && fails(&smaller) {
                self = smaller;
            }
        }
        self
    }

    /// Returns the name of the function to run. It takes no arguments and returns an `i64`.
    pub fn entry(&self) -> String {
        format!("p{}_main", self.seed)
    }

    /// Returns the program's text, and the number of statements including the omitted ones.
    pub fn generate(&self) -> (String, usize) {
        let mut generator = Generator {
            program: self,
            random: SmallRng::seed_from_u64(self.seed),
            text: String::new(),
            values: Vec::new(),
            functions: Vec::new(),
            names: 0,
            statements: 0,
            depth: 0,
            element: Type::Int(64),
        };
        if self.family == Family::Buffers {
            generator.buffer_program(&self.entry());
            return (generator.text, generator.statements);
        }
        for number in 0..generator.random.random_range(1..=2) {
            let params = (0..3).map(|_| generator.any_type()).collect();
            let result = generator.any_type();
            generator.function(format!("p{}_f{number}", self.seed), params, result, 7);
        }
        generator.function(self.entry(), Vec::new(), Type::Int(64), 0);
        (generator.text, generator.statements)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Int(u32),
    Float(u32),
}

pub const BOOL: Type = Type::Int(1);
pub const WORD: Type = Type::Int(64);
const SLOTS: [&str; 2] = ["%first", "%second"];

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Int(width) => write!(out, "i{width}"),
            Type::Float(width) => write!(out, "f{width}"),
        }
    }
}

pub struct Generator<'a> {
    program: &'a Program,
    pub random: SmallRng,
    text: String,
    /// The values in scope. A value from an omitted statement has no name.
    values: Vec<(Option<String>, Type)>,
    functions: Vec<(String, Vec<Type>, Type)>,
    names: usize,
    statements: usize,
    pub depth: usize,
    /// The element type of the function's array, `%array`.
    pub element: Type,
}

impl Generator<'_> {
    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        *options.choose(&mut self.random).expect("there is an option")
    }

    pub fn width(&mut self) -> u32 {
        self.pick(&[1, 5, 8, 8, 13, 16, 32, 32, 33, 64, 64, 64])
    }

    fn any_type(&mut self) -> Type {
        if self.random.random_ratio(1, 6) {
            Type::Float(self.pick(&[32, 64]))
        } else {
            Type::Int(self.width())
        }
    }

    pub fn name(&mut self) -> String {
        self.names += 1;
        format!("%v{}", self.names)
    }

    pub fn line(&mut self, line: impl fmt::Display) {
        writeln!(self.text, "{:1$}{line}", "", 2 * self.depth).expect("a string takes any text");
    }

    /// Emits an op with one result. It gets an explicit location, independent of its place in the
    /// file.
    pub fn op(&mut self, op: impl fmt::Display) -> String {
        let (name, line) = (self.name(), self.names);
        self.line(format!("{name} = {op} loc(\"random\":{line}:1)"));
        name
    }

    /// Lets later statements use `value`, and often prints it.
    pub fn publish(&mut self, value: String, ty: Type) {
        if self.random.random_ratio(2, 3) {
            let (shown, ty) = match ty {
                Type::Float(32) => {
                    (self.op(format!("arith.extf {value} : f32 to f64")), Type::Float(64))
                }
                _ => (value.clone(), ty),
            };
            self.line(format!("pebble.print {shown} : {ty}"));
        }
        self.values.push((Some(value), ty));
    }

    pub fn integer(&mut self, value: i64, width: u32) -> String {
        let value = value << (64 - width) >> (64 - width);
        match width {
            1 => self.op(format!("arith.constant {}", value != 0)),
            _ => self.op(format!("arith.constant {value} : i{width}")),
        }
    }

    fn constant(&mut self, ty: Type) -> String {
        let (small, large) = (self.random.random_range(-4..12), self.random.random());
        match ty {
            Type::Int(width) => {
                let least = -1 << (width - 1);
                let value =
                    self.pick(&[0, 1, -1, 2, least, !least, small, small, small, large, large]);
                self.integer(value, width)
            }
            Type::Float(_) => {
                let value =
                    self.pick(&[0.0, -0.0, 0.1, 1e30, small as f64 / 4.0, large as f64 / 1e15]);
                self.op(format!("arith.constant {value:.9e} : {ty}"))
            }
        }
    }

    /// Returns a value in scope, a value converted from another type, or a constant.
    pub fn operand(&mut self, ty: Type) -> String {
        let is_near = |other: Type| std::mem::discriminant(&other) == std::mem::discriminant(&ty);
        let exact = self.random.random_ratio(2, 3) && self.values.iter().any(|value| value.1 == ty);
        let fitting =
            self.values.iter().filter(|value| if exact { value.1 == ty } else { is_near(value.1) });
        let fitting: Vec<_> = fitting.cloned().collect();
        let Some((name, from)) =
            fitting.choose(&mut self.random).filter(|_| self.random.random_ratio(4, 5)).cloned()
        else {
            return self.constant(ty);
        };
        // Draw the same random numbers whether or not the value was omitted, to keep the rest
        // stable.
        let (extend, spare) = (self.pick(&["extsi", "extui"]), self.name());
        let name = name.unwrap_or_else(|| {
            self.line(format!(
                "{spare} = arith.constant {} : {from}",
                if matches!(from, Type::Int(_)) { "1" } else { "1.0" }
            ));
            spare
        });
        let cast = match (from, ty) {
            _ if from == ty => return name,
            (Type::Int(from), Type::Int(to)) => {
                if from < to {
                    extend
                } else {
                    "trunci"
                }
            }
            (_, Type::Float(64)) => "extf",
            _ => "truncf",
        };
        self.op(format!("arith.{cast} {name} : {from} to {ty}"))
    }

    /// An operand with only the bits of `mask`.
    pub fn masked(&mut self, width: u32, mask: i64) -> String {
        let (value, mask) = (self.operand(Type::Int(width)), self.integer(mask, width));
        self.op(format!("arith.andi {value}, {mask} : i{width}"))
    }

    fn function(&mut self, name: String, params: Vec<Type>, result: Type, statements: usize) {
        self.values = params.iter().map(|&ty| (Some(self.name()), ty)).collect();
        let signature: Vec<_> = self
            .values
            .iter()
            .map(|(name, ty)| format!("{}: {ty}", name.as_deref().unwrap_or("")))
            .collect();
        self.line(format!("func.func @{name}({}) -> {result} {{", signature.join(", ")));
        self.depth += 1;
        if statements > 0 {
            self.element = if self.random.random_ratio(1, 8) {
                Type::Float(64)
            } else {
                Type::Int(self.width())
            };
            self.line(format!(
                "%array = pebble.local : !pebble.ref<!pebble.array<4 x {}>>",
                self.element
            ));
            for slot in SLOTS {
                self.line(format!("{slot} = pebble.local : !pebble.ref<{}>", self.element));
            }
            (0..statements).for_each(|_| self.statement(Self::any_statement));
        } else {
            for callee in (0..self.functions.len()).flat_map(|callee| [callee; 2]) {
                self.statement(|this| this.call(callee));
            }
        }
        let value = self.operand(result);
        self.line(format!("return {value} : {result}"));
        self.depth -= 1;
        self.line("}");
        self.functions.push((name, params, result));
    }

    /// Indents what `emit` writes, and then closes the brace that the previous line opened.
    pub fn nested(&mut self, emit: impl FnOnce(&mut Self)) {
        self.depth += 1;
        emit(self);
        self.depth -= 1;
        self.line("}");
    }

    pub fn statement(&mut self, emit: impl FnOnce(&mut Self)) {
        let (number, start, scope) = (self.statements, self.text.len(), self.values.len());
        self.statements += 1;
        emit(self);
        if self.program.omitted.contains(&number) {
            self.text.truncate(start);
            self.values[scope..].iter_mut().for_each(|value| value.0 = None);
        }
    }

    fn any_statement(&mut self) {
        match self.random.random_range(if self.depth < 3 { 0 } else { 4 }..28) {
            0 => self.branch(),
            1 => self.counted_loop(),
            2 => self.while_loop(),
            3 => self.switch(),
            4 if !self.functions.is_empty() => self.call(0),
            5..=8 => self.variable(),
            _ => self.simple_statement(),
        }
    }

    /// Emits the statements of a region with the arguments `bound`, and returns a value of `ty` for
    /// it to yield.
    fn region(&mut self, bound: &[(&String, Type)], ty: Type) -> String {
        let scope = self.values.len();
        self.values.extend(bound.iter().map(|&(name, ty)| (Some(name.clone()), ty)));
        self.depth += 1;
        (0..self.random.random_range(0..3)).for_each(|_| self.statement(Self::any_statement));
        let value = self.operand(ty);
        self.depth -= 1;
        self.values.truncate(scope);
        value
    }

    fn yielding(&mut self, head: impl fmt::Display, bound: &[(&String, Type)], ty: Type) {
        self.line(format!("{head} {{"));
        let value = self.region(bound, ty);
        self.line(format!("  scf.yield {value} : {ty}"));
        self.line("}");
    }

    fn call(&mut self, callee: usize) {
        let (name, params, result) = self.functions[callee].clone();
        let arguments: Vec<_> = params.iter().map(|&ty| self.operand(ty)).collect();
        let types: Vec<_> = params.iter().map(Type::to_string).collect();
        let value = self.op(format!(
            "func.call @{name}({}) : ({}) -> {result}",
            arguments.join(", "),
            types.join(", ")
        ));
        self.publish(value, result);
    }

    /// Reads or writes one of the function's scalar locals.
    fn variable(&mut self) {
        let (ty, slot) = (self.element, self.pick(&SLOTS));
        if self.random.random_ratio(2, 3) {
            let value = self.operand(ty);
            self.line(format!("pebble.store {value}, {slot} : {ty}"));
        } else {
            let value = self.op(format!("pebble.load {slot} : {ty}"));
            self.publish(value, ty);
        }
    }

    fn branch(&mut self) {
        let (ty, condition, result) = (self.any_type(), self.operand(BOOL), self.name());
        self.yielding(format!("{result} = scf.if {condition} -> ({ty})"), &[], ty);
        self.yielding("else", &[], ty);
        self.publish(result, ty);
    }

    fn switch(&mut self) {
        let (ty, value, result) = (self.any_type(), self.masked(8, 3), self.name());
        let index = self.op(format!("arith.index_cast {value} : i8 to index"));
        self.line(format!("{result} = scf.index_switch {index} -> {ty}"));
        ["case 0", "case 2", "default"].into_iter().for_each(|head| self.yielding(head, &[], ty));
        self.publish(result, ty);
    }

    fn counted_loop(&mut self) {
        let (ty, width, step) =
            (self.any_type(), self.pick(&[8, 32, 64]), self.random.random_range(1..4));
        let low = self.random.random_range(-3..3);
        let (low, high, step) =
            (self.integer(low, width), self.masked(width, 3), self.integer(step, width));
        let (first, [result, counter, carried]) = (self.operand(ty), [(); 3].map(|()| self.name()));
        let head = format!(
            "{result} = scf.for {counter} = {low} to {high} step {step} iter_args({carried} = {first}) -> ({ty}) : i{width}"
        );
        self.yielding(head, &[(&counter, Type::Int(width)), (&carried, ty)], ty);
        self.publish(result, ty);
    }

    /// Halves a counter until it is zero.
    fn while_loop(&mut self) {
        let (ty, count, zero, one) =
            (self.any_type(), self.masked(8, 15), self.integer(0, 8), self.integer(1, 8));
        let (first, [result, tested, passed, counter, carried]) =
            (self.operand(ty), [(); 5].map(|()| self.name()));
        self.line(format!("{result}:2 = scf.while ({tested} = {count}, {passed} = {first}) : (i8, {ty}) -> ({ty}, i8) {{"));
        let goes_on = self.op(format!("arith.cmpi ne, {tested}, {zero} : i8"));
        self.line(format!("scf.condition({goes_on}) {passed}, {tested} : {ty}, i8"));
        self.line(format!("}} do {{ ^body({carried}: {ty}, {counter}: i8):"));
        let value = self.region(&[(&counter, Type::Int(8)), (&carried, ty)], ty);
        let half = self.op(format!("arith.shrui {counter}, {one} : i8"));
        self.line(format!("scf.yield {half}, {value} : i8, {ty}"));
        self.line("}");
        self.publish(format!("{result}#0"), ty);
    }
}
