//! How time and memory grow when the input grows tenfold, on shapes that invite quadratic work.

mod common;

use std::path::PathBuf;
use std::process::Command;

use common::process::{Cost, launch_if_asked, measure};
use common::programs::{Style, program};

const SMALL: usize = 100_000;
const ROUNDS: usize = 3;

/// The text of `item` for each number from 1 to `count`.
fn each(count: usize, item: impl Fn(usize) -> String) -> String {
    (1..=count).map(item).collect()
}

/// A function of `%v0` and `%c`, whose `body` ends by defining `%v{last}`.
fn function(body: String, last: usize) -> String {
    format!("func.func @f(%v0: i64, %c: i1) -> i64 {{\n{body}return %v{last} : i64\n}}\n")
}

fn huge_block(n: usize) -> String {
    function(
        each(n, |i| format!("%v{i} = arith.muli %v{}, %v{} : i64\n", i - 1, i.saturating_sub(2))),
        n,
    )
}

fn block_chain(n: usize) -> String {
    let link = |i| {
        format!(
            "%s{i} = arith.muli %v{0}, %v{0} : i64\ncf.br ^b{i}(%s{i} : i64)\n^b{i}(%v{i}: i64):\n",
            i - 1
        )
    };
    function(each(n, link), n)
}

fn huge_switch(n: usize) -> String {
    let cases = each(n, |i| format!(",\n{i}: ^b{i}(%v0 : i64)"));
    let blocks = each(n, |i| {
        format!("^b{i}(%a{i}: i64):\n%r{i} = arith.constant {i} : i64\nreturn %r{i} : i64\n")
    });
    function(format!("cf.switch %v0 : i64, [default: ^exit{cases}]\n{blocks}^exit:\n"), 0)
}

fn many_uses(n: usize) -> String {
    let uses = each(n, |i| format!("%v{i} = arith.muli %v{}, %k : i64\n", i - 1));
    function(format!("%k = arith.constant 3 : i64\n{uses}"), n)
}

fn many_predecessors(n: usize) -> String {
    let link = |i| {
        format!(
            "%s{i} = arith.constant {i} : i64\n%t{i} = arith.cmpi eq, %v0, %s{i} : i64\ncf.cond_br %t{i}, ^exit(%s{i} : i64), ^b{i}\n^b{i}:\n"
        )
    };
    function(format!("{}cf.br ^exit(%v0 : i64)\n^exit(%v1: i64):\n", each(n, link)), 1)
}

fn many_functions(n: usize) -> String {
    each(n, |i| {
        format!(
            "func.func @f{i}(%a: index) -> index {{\n%r = call @f{}(%a) : (index) -> index\nreturn %r : index\n}}\n",
            i.div_ceil(2)
        )
    })
}

fn many_arguments(n: usize) -> String {
    let declared = |letter: char| each(n, |i| format!(", %{letter}{i}: index"));
    let (passed, types) = (each(n, |i| format!(", %a{i}")), ", index".repeat(n));
    format!(
        "func.func @f(%a0: index{}) {{\ncf.br ^next(%a0{passed} : index{types})\n^next(%b0: index{}):\n\
         call @f(%b0{passed}) : (index{types}) -> ()\nreturn\n}}\n",
        declared('a'),
        declared('b')
    )
}

fn checked_ops(n: usize) -> String {
    function(each(n, |i| format!("%v{i} = pebble.add %v{}, %v0 : i64\n", i - 1)), n)
}

fn conditions(n: usize) -> String {
    let condition = |i| {
        format!(
            "%v{i} = scf.if %c -> i64 {{\n%q = arith.divsi %v{0}, %v0 : i64\nscf.yield %q : i64\n}} else {{\nscf.yield %v{0} : i64\n}}\n",
            i - 1
        )
    };
    function(each(n, condition), n)
}

fn one_line(n: usize) -> String {
    program(Style::Checked, n, 100).replace('\n', " ")
}

fn all_illegal(n: usize) -> String {
    function(each(n, |i| format!("%v{i} = \"other.op\"(%v{}) : (i64) -> i64\n", i - 1)), n)
}

type Shape = (&'static str, fn(usize) -> String);

const SHAPES: [Shape; 11] = [
    ("huge block", huge_block),
    ("block chain", block_chain),
    ("huge switch", huge_switch),
    ("many uses", many_uses),
    ("many predecessors", many_predecessors),
    ("many functions", many_functions),
    ("many arguments", many_arguments),
    ("checked ops", checked_ops),
    ("conditions", conditions),
    ("one line", one_line),
    ("all illegal", all_illegal),
];

/// The least cost of `passes` on each of `inputs`.
fn least_costs(inputs: &[PathBuf; 2], passes: &[&str], status: i32) -> [Cost; 2] {
    let command = |input| {
        let mut tool = Command::new(env!("CARGO_BIN_EXE_pebble-opt"));
        tool.arg(input).arg("--allow-unregistered-dialect").args(passes);
        tool
    };
    measure(inputs.each_ref().map(command), status, ROUNDS)
}

fn main() -> std::io::Result<()> {
    launch_if_asked();
    let folder = tempfile::tempdir()?;
    let inputs = ["small", "large"].map(|name| folder.path().join(name));
    println!("Time and memory at {} items, over those at {SMALL}:", 10 * SMALL);
    for (name, write) in SHAPES.into_iter().filter(|shape| common::is_selected(shape.0)) {
        std::fs::write(&inputs[0], write(SMALL))?;
        std::fs::write(&inputs[1], write(10 * SMALL))?;
        let lowering_status = i32::from(name == "all illegal");
        let lowering = least_costs(&inputs, &["--convert-pebble-to-llvm"], lowering_status);
        let simplifying = least_costs(&inputs, &["--canonicalize", "--cse"], 0);
        print!("{name:18}");
        for (job, [small, large]) in [("lower", lowering), ("simplify", simplifying)] {
            let (time, memory) = (large.seconds / small.seconds, large.mebibytes / small.mebibytes);
            print!("   {job} {time:4.1} {memory:4.1} ({:5.2} s)", large.seconds);
        }
        println!();
    }
    Ok(())
}
