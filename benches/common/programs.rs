//! Seeded programs that look like a front end's output.

use std::fmt::Write;

use rand::prelude::*;

/// What a program is made of, besides arithmetic and calls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// `cf` branches.
    Branches,
    /// Nested `scf` loops and conditions.
    Structured,
    /// PIR's checked arithmetic.
    Checked,
}

/// About `ops` operations, in functions of about `ops_per_function`.
pub fn program(style: Style, ops: usize, ops_per_function: usize) -> String {
    let mut writer = Writer {
        style,
        rng: SmallRng::seed_from_u64(1),
        text: String::new(),
        names: 0,
        visible: Vec::new(),
    };
    for number in 0..ops.div_ceil(ops_per_function) {
        writer.function(number, ops_per_function);
    }
    writer.text
}

struct Writer {
    style: Style,
    rng: SmallRng,
    text: String,
    /// Values are `%0`, `%1` and so on in each function.
    names: usize,
    visible: Vec<usize>,
}

impl Writer {
    fn function(&mut self, number: usize, ops: usize) {
        (self.names, self.visible) = (3, vec![0, 1, 2]);
        self.line(format!("func.func @f{number}(%0: i32, %1: i32, %2: i32) -> i32 {{"));
        while self.names < ops {
            match (self.rng.random_range(0..24), self.style) {
                (0, _) => {
                    let (callee, [a, b]) = (self.rng.random_range(0..=number), self.operands());
                    self.value(format!("call @f{callee}(%{a}, %{b}, %0) : (i32, i32, i32) -> i32"));
                }
                (1 | 2, Style::Branches) => self.shortcut(),
                (1 | 2, Style::Structured) => self.guarded_loop(),
                _ => self.arithmetic(),
            }
        }
        let [last, _] = self.operands();
        self.line(format!("return %{last} : i32\n}}"));
    }

    fn arithmetic(&mut self) {
        let names: &[&str] = match self.style {
            Style::Checked => &["pebble.add", "pebble.mul", "pebble.wrapping_sub", "pebble.or"],
            _ => &[
                "arith.addi",
                "arith.muli",
                "arith.subi",
                "arith.shrui",
                "arith.remsi",
                "arith.minsi",
            ],
        };
        let (name, [a, mut b]) = (names[self.rng.random_range(0..names.len())], self.operands());
        if self.rng.random_bool(0.2) {
            let number = self.rng.random_range(2..30);
            b = self.define(format!("arith.constant {number} : i32"));
        }
        self.value(format!("{name} %{a}, %{b} : i32"));
    }

    /// A branch around two operations.
    fn shortcut(&mut self) {
        let ([a, _], test, outer) = (self.operands(), self.test(), self.visible.len());
        self.line(format!(
            "cf.cond_br %{test}, ^long{test}, ^join{test}(%{a} : i32)\n^long{test}:"
        ));
        let (result, joined) = (self.two_ops(outer), self.name());
        self.line(format!("cf.br ^join{test}(%{result} : i32)\n^join{test}(%{joined}: i32):"));
        self.visible.push(joined);
    }

    /// A loop whose body is a condition around two operations.
    fn guarded_loop(&mut self) {
        let ([a, b], outer) = (self.operands(), self.visible.len());
        let [result, counter, carried, chosen] = [(); 4].map(|()| self.name());
        self.line(format!(
            "%{result} = scf.for %{counter} = %0 to %{b} step %1 iter_args(%{carried} = %{a}) -> i32 : i32 {{"
        ));
        self.visible.extend([counter, carried]);
        let test = self.test();
        self.line(format!("%{chosen} = scf.if %{test} -> i32 {{"));
        let changed = self.two_ops(outer);
        self.line(format!(
            "scf.yield %{changed} : i32\n}} else {{\nscf.yield %{carried} : i32\n}}"
        ));
        self.line(format!("scf.yield %{chosen} : i32\n}}"));
        self.visible.push(result);
    }

    /// Gives the last result, and hides all but the first `outer` visible values.
    fn two_ops(&mut self, outer: usize) -> usize {
        self.arithmetic();
        self.arithmetic();
        let [result, _] = self.operands();
        self.visible.truncate(outer);
        result
    }

    fn test(&mut self) -> usize {
        let [a, b] = self.operands();
        self.define(format!("arith.cmpi ult, %{a}, %{b} : i32"))
    }

    /// The latest value, and another recent one.
    fn operands(&mut self) -> [usize; 2] {
        let last = self.visible.len() - 1;
        [self.visible[last], self.visible[self.rng.random_range(last.saturating_sub(6)..last)]]
    }

    fn name(&mut self) -> usize {
        self.names += 1;
        self.names - 1
    }

    fn define(&mut self, op: String) -> usize {
        let name = self.name();
        self.line(format!("%{name} = {op}"));
        name
    }

    fn value(&mut self, op: String) {
        let name = self.define(op);
        self.visible.push(name);
    }

    fn line(&mut self, line: String) {
        let _ = writeln!(self.text, "  {line}");
    }
}
