//! Statements without regions. Operands are usually chosen to avoid undefined behavior and traps.

use rand::Rng;

use super::programs::{BOOL, Generator, Type, WORD};

impl Generator<'_> {
    pub fn simple_statement(&mut self) {
        let width = self.width();
        let (value, ty) = match self.random.random_range(0..16) {
            0..4 => self.total(width),
            4..7 => self.checked(width),
            7 => self.partial(width),
            8 => self.extended(width),
            9 | 10 => self.comparison(width),
            11 | 12 => self.float(width),
            _ => self.memory(),
        };
        self.publish(value, ty);
    }

    fn operands(&mut self, ty: Type) -> String {
        format!("{}, {}", self.operand(ty), self.operand(ty))
    }

    fn total(&mut self, width: u32) -> (String, Type) {
        let pebble = ["wrapping_add", "wrapping_sub", "wrapping_mul", "and", "or", "xor"];
        let arith =
            ["addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui"];
        let (ty, operands) = (Type::Int(width), self.operands(Type::Int(width)));
        let op = match self.random.random_range(0..10) {
            0 => format!("pebble.not {}", self.operand(ty)),
            1 => format!("arith.select {}, {operands}", self.operand(BOOL)),
            2..6 => format!("pebble.{} {operands}", self.pick(&pebble)),
            _ => format!("arith.{} {operands}", self.pick(&arith)),
        };
        (self.op(format!("{op} : {ty}")), ty)
    }

    /// An operand, which is usually below eight.
    fn tame(&mut self, width: u32) -> String {
        if self.random.random_ratio(1, 6) {
            self.operand(Type::Int(width))
        } else {
            self.masked(width, if width > 5 { 7 } else { 2 })
        }
    }

    fn odd(&mut self, value: String, width: u32) -> String {
        let one = self.integer(1, width);
        self.op(format!("arith.ori {value}, {one} : i{width}"))
    }

    fn checked(&mut self, width: u32) -> (String, Type) {
        let (ty, name) = (
            Type::Int(width),
            self.pick(&["add", "sub", "mul", "div", "rem", "shl", "shr", "neg", "cast"]),
        );
        let a = if matches!(name, "mul" | "cast") { self.tame(width) } else { self.operand(ty) };
        let mut b = self.tame(width);
        if matches!(name, "div" | "rem") && self.random.random_ratio(7, 8) {
            b = self.odd(b, width);
        }
        let to = Type::Int(self.pick(&[5, 8, 32, 64]));
        match name {
            "cast" if to != ty => (self.op(format!("pebble.cast {a} : {ty} to {to}")), to),
            "neg" | "cast" => (self.op(format!("pebble.neg {a} : {ty}")), ty),
            _ => (self.op(format!("pebble.{name} {a}, {b} : {ty}")), ty),
        }
    }

    /// Emits an op that can produce poison or undefined behavior. The few programs in which that is
    /// observable are discarded.
    fn partial(&mut self, width: u32) -> (String, Type) {
        let (ty, a) = (Type::Int(width), self.operand(Type::Int(width)));
        let op = match self.random.random_range(0..5) {
            0 => {
                let (a, b) = (self.tame(width), self.tame(width));
                format!(
                    "{} {a}, {b} overflow<{}>",
                    self.pick(&["addi", "muli"]),
                    self.pick(&["nsw", "nuw"])
                )
            }
            1 | 2 => {
                let amount = self.masked(width, (1 << width.ilog2()) - 1);
                format!("{} {a}, {amount}", self.pick(&["shli", "shrsi", "shrui"]))
            }
            _ => {
                let names =
                    ["divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi"];
                let b = self.operand(ty);
                format!("{} {a}, {}", self.pick(&names), self.odd(b, width))
            }
        };
        (self.op(format!("arith.{op} : {ty}")), ty)
    }

    fn extended(&mut self, width: u32) -> (String, Type) {
        let (ty, operands, results) =
            (Type::Int(width), self.operands(Type::Int(width)), self.name());
        let (name, second) = self.pick(&[("mulsi", ty), ("mului", ty), ("addui", BOOL)]);
        let carry = if name == "addui" { ", i1" } else { "" };
        self.line(format!("{results}:2 = arith.{name}_extended {operands} : {ty}{carry}"));
        self.publish(format!("{results}#0"), ty);
        (format!("{results}#1"), second)
    }

    fn comparison(&mut self, width: u32) -> (String, Type) {
        let (name, predicates, ty): (_, &[_], _) = match self.random.random_range(0..5) {
            0 => (
                "arith.cmpf",
                &["oeq", "one", "olt", "oge", "ueq", "une", "ule", "ugt", "uno"],
                Type::Float(64),
            ),
            1 | 2 => ("pebble.cmp", &["eq", "ne", "lt", "le", "gt", "ge"], Type::Int(width)),
            _ => (
                "arith.cmpi",
                &["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"],
                Type::Int(width),
            ),
        };
        let (predicate, operands) = (self.pick(predicates), self.operands(ty));
        (self.op(format!("{name} {predicate}, {operands} : {ty}")), BOOL)
    }

    fn float(&mut self, width: u32) -> (String, Type) {
        let (ty, integer) = (Type::Float(self.pick(&[32, 64])), Type::Int(width));
        let op = match self.random.random_range(0..8) {
            0 => format!("negf {} : {ty}", self.operand(ty)),
            1 | 2 => format!(
                "{} {} : {integer} to {ty}",
                self.pick(&["sitofp", "uitofp"]),
                self.operand(integer)
            ),
            3 => {
                // The integer is poison if the float is large, but in that case it is not selected.
                let (x, limit, other) = (
                    self.operand(ty),
                    self.op(format!("arith.constant 1.0e9 : {ty}")),
                    self.operand(WORD),
                );
                let square = self.op(format!("arith.mulf {x}, {x} : {ty}"));
                let fits = self.op(format!("arith.cmpf olt, {square}, {limit} : {ty}"));
                let whole = self.op(format!("arith.fptosi {x} : {ty} to i64"));
                return (self.op(format!("arith.select {fits}, {whole}, {other} : i64")), WORD);
            }
            _ => format!(
                "{} {} : {ty}",
                self.pick(&["addf", "subf", "mulf", "divf", "remf", "minimumf", "maximumf"]),
                self.operands(ty)
            ),
        };
        (self.op(format!("arith.{op}")), ty)
    }

    /// Stores to an element of the function's array, or of a slice or copy of it, and loads another.
    fn memory(&mut self) -> (String, Type) {
        let (ty, array) = (self.element, format!("!pebble.array<4 x {}>", self.element));
        let (mut from, mut container, mut mask) =
            ("%array".to_owned(), format!("!pebble.ref<{array}>"), 3);
        match self.random.random_range(0..4) {
            0 => {
                let (low, high) = (self.masked(64, 1), self.pick(&[3, 3, 4, 4, 4, 4, 4, 5]));
                let high = self.integer(high, 64);
                from = self.op(format!("pebble.slice %array[{low}, {high}] : {container}"));
                (container, mask) = (format!("!pebble.slice<{ty}>"), 1);
                let len = self.op(format!("pebble.len {from} : {container}"));
                self.publish(len, WORD);
            }
            1 => {
                let record = format!("!pebble.ref<!pebble.struct<i8, {array}>>");
                let local = self.op(format!("pebble.local : {record}"));
                from = self.op(format!("pebble.field {local}[1] : {record}"));
                self.line(format!("pebble.copy %array, {from} : {array}"));
            }
            _ => {}
        }
        let [stored, loaded] = [(); 2].map(|()| {
            let mask = if self.random.random_ratio(1, 20) { -5 } else { mask };
            let index = self.masked(64, mask);
            self.op(format!("pebble.element {from}[{index}] : {container}"))
        });
        let value = self.operand(ty);
        self.line(format!("pebble.store {value}, {stored} : {ty}"));
        (self.op(format!("pebble.load {loaded} : {ty}")), ty)
    }
}
