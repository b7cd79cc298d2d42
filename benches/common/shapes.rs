//! Modules of any size, in shapes that invite quadratic work.

use super::programs::{Style, program};

/// A generator of modules, and the jobs to measure on them.
pub struct Shape {
    pub name: &'static str,
    pub write: fn(usize) -> String,
    pub jobs: &'static [Job],
}

/// A run of `pebble-opt`, and the exit status that it must have.
pub struct Job {
    pub name: &'static str,
    pub flags: &'static [&'static str],
    pub status: i32,
}

const fn job(name: &'static str, flags: &'static [&'static str]) -> Job {
    Job { name, flags, status: 0 }
}

const LOWER: Job = job("lower", &["--convert-pebble-to-llvm"]);
const SIMPLIFY: Job = job("simplify", &["--canonicalize", "--cse"]);
const BOTTOM_UP: Job = job("bottom-up", &["--canonicalize=top-down=false"]);
const CONVERT: Job = job("convert", &["--convert-to-llvm"]);
const EXPORT: Job = job("export", &["--convert-to-llvm", "--emit=llvm"]);
const SCCP: Job = job("sccp", &["--sccp"]);
const MEM2REG: Job = job("mem2reg", &["--mem2reg"]);
const EXPAND: Job = job("expand", &["--expand-strided-metadata"]);

const fn shape(name: &'static str, write: fn(usize) -> String, jobs: &'static [Job]) -> Shape {
    Shape { name, write, jobs }
}

pub const SHAPES: &[Shape] = &[
    shape("huge block", huge_block, &[LOWER, SIMPLIFY]),
    shape("block chain", block_chain, &[LOWER, SIMPLIFY]),
    shape("huge switch", huge_switch, &[LOWER, SIMPLIFY]),
    shape("many uses", many_uses, &[LOWER, SIMPLIFY]),
    shape("many predecessors", many_predecessors, &[LOWER, SIMPLIFY]),
    shape("many functions", many_functions, &[LOWER, SIMPLIFY]),
    shape("many arguments", many_arguments, &[LOWER, SIMPLIFY]),
    shape("checked ops", checked_ops, &[LOWER, SIMPLIFY]),
    shape("conditions", conditions, &[LOWER, SIMPLIFY]),
    shape("one line", one_line, &[LOWER, SIMPLIFY]),
    shape("all illegal", all_illegal, &[Job { status: 1, ..LOWER }, SIMPLIFY]),
    shape("wide while", wide_while, &[SIMPLIFY, SCCP]),
    shape("wide for", wide_for, &[SIMPLIFY]),
    shape("equal carried", equal_carried, &[SIMPLIFY]),
    shape("varying carried", varying_carried, &[SCCP]),
    shape("branch chain", branch_chain, &[SIMPLIFY, BOTTOM_UP]),
    shape("insert chain", insert_chain, &[SIMPLIFY]),
    shape("fold chain", fold_chain, &[CONVERT, BOTTOM_UP]),
    shape("many results", many_results, &[EXPORT]),
    shape("view chain", view_chain, &[EXPAND]),
    shape("many slots", many_slots, &[MEM2REG]),
];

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

/// Like [`each`], with commas between the items.
fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    (1..=count).map(item).collect::<Vec<_>>().join(", ")
}

/// A loop that moves each of its values to the next place in every iteration. `%new` enters at the
/// first place, and every value starts as `init`.
fn shifting_while(n: usize, init: &str) -> String {
    let types = list(n, |_| "i64".into());
    format!(
        "%r:{n} = scf.while ({}) : ({types}) -> ({types}) {{\nscf.condition(%c) {} : {types}\n\
         }} do {{\n^body({}):\n%new = arith.addi %y1, %v0 : i64\nscf.yield %new{} : {types}\n}}\n",
        list(n, |i| format!("%x{i} = {init}")),
        list(n, |i| format!("%x{i}")),
        list(n, |i| format!("%y{i}: i64")),
        each(n - 1, |i| format!(", %y{i}")),
    )
}

/// The later half of the carried values is dead, but each only once the next one is.
fn wide_while(n: usize) -> String {
    function(format!("{}%v1 = arith.muli %r#{}, %v0 : i64\n", shifting_while(n, "%v0"), n / 2), 1)
}

/// Each carried value seems constant until the one before it is found to vary.
fn varying_carried(n: usize) -> String {
    let (results, types) = (list(n, |i| format!("%r#{}", i - 1)), list(n, |_| "i64".into()));
    let user = format!("%v1 = \"other.op\"({results}) : ({types}) -> i64\n");
    function(format!("%k = arith.constant 3 : i64\n{}{user}", shifting_while(n, "%k")), 1)
}

/// A loop that moves each of its values `distance` places on, and fills the first places with
/// `entering`.
fn shifting_for(n: usize, distance: usize, entering: &str) -> String {
    let next = |i| if i <= distance { entering.into() } else { format!("%x{}", i - distance) };
    let types = list(n, |_| "i64".into());
    let body = format!(
        "%end = arith.muli %v0, %v0 : i64\n\
         %r:{n} = scf.for %i = %v0 to %end step %v0 iter_args({}) -> ({types}) : i64 {{\n\
         %new = arith.muli %x1, %i : i64\nscf.yield {} : {types}\n}}\n\
         %v1 = arith.muli %r#{}, %r#{} : i64\n",
        list(n, |i| format!("%x{i} = %v0")),
        list(n, next),
        n - 1,
        n - 2,
    );
    function(body, 1)
}

/// Every carried value is invariant, but each only once the one before it is.
fn wide_for(n: usize) -> String {
    shifting_for(n, 1, "%v0")
}

/// The carried values are equal in pairs, but each pair only once the pair before it is.
fn equal_carried(n: usize) -> String {
    shifting_for(n, 2, "%new")
}

/// A function in which `chain` defines `%v{n}`, which then has `n` uses.
fn with_many_uses(chain: String, n: usize) -> String {
    let calls = format!("call @use(%v{n}) : (i64) -> ()\n").repeat(n);
    format!("func.func private @use(i64)\n{}", function(chain + &calls, n))
}

fn branch_chain(n: usize) -> String {
    with_many_uses(each(n, |i| format!("cf.br ^b{i}(%v{} : i64)\n^b{i}(%v{i}: i64):\n", i - 1)), n)
}

fn fold_chain(n: usize) -> String {
    let chain = each(n, |i| format!("%v{i} = arith.addi %v{}, %zero : i64\n", i - 1));
    with_many_uses(format!("%zero = arith.constant 0 : i64\n{chain}"), n)
}

fn insert_chain(n: usize) -> String {
    let array = format!("!llvm.array<{n} x i64>");
    let insert = |i| format!("%a{i} = llvm.insertvalue %v0, %a{0}[{0}] : {array}\n", i - 1);
    let extract = |i| {
        format!(
            "%e{i} = llvm.extractvalue %a{n}[{0}] : {array}\n%v{i} = llvm.mul %v{0}, %e{i} : i64\n",
            i - 1
        )
    };
    function(format!("%a0 = llvm.mlir.zero : {array}\n{}{}", each(n, insert), each(n, extract)), n)
}

fn many_results(n: usize) -> String {
    let (results, types) = (list(n, |i| format!("%r#{}", i - 1)), list(n, |_| "index".into()));
    format!(
        "func.func @f() -> ({types}) {{\n%r:{n} = call @f() : () -> ({types})\n\
         return {results} : {types}\n}}\n"
    )
}

/// Each view counts as ten items, since it expands to several operations.
fn view_chain(n: usize) -> String {
    let ty = "memref<?xi64, strided<[?], offset: ?>>";
    let link = |i| {
        format!(
            "%m{i} = memref.subview %m{}[%k] [%k] [1] : {ty} to {ty}\n\
             memref.store %v, %m{i}[%k] : {ty}\n",
            i - 1
        )
    };
    format!("func.func @f(%m0: {ty}, %k: index, %v: i64) {{\n{}return\n}}\n", each(n / 10, link))
}

/// Every slot has a join at the exit block, which has a predecessor for every slot.
fn many_slots(n: usize) -> String {
    let slots = each(n, |i| format!("%m{i} = memref.alloca() : memref<i64>\n"));
    let link = |i| {
        format!(
            "memref.store %v{}, %m{i}[] : memref<i64>\n%v{i} = memref.load %m{i}[] : memref<i64>\n\
             cf.cond_br %c, ^exit, ^b{i}\n^b{i}:\n",
            i - 1
        )
    };
    function(format!("{slots}{}return %v{n} : i64\n^exit:\n", each(n, link)), 0)
}
