//! Seeded modules whose functions depend on each other in every way that a function may.

use rand::prelude::*;

/// Lines of a body with the arguments `%a` and `%b`. `$N` is a fresh number, `$F` that of any
/// function, and `$K` one of a few.
const STATEMENTS: [&str; 12] = [
    "%v$N = func.call @f$F(%a, %b) : (i32, i32) -> i32",
    "%v$N = func.constant @f$F : (i32, i32) -> i32",
    "%v$N = func.call @variadic(%a) : (i32) -> i32",
    "%c$N = arith.cmpi ne, %a, %b : i32\n  cf.assert %c$N, \"check $K }\"",
    "%v$N = pebble.add %a, %b : i32\n  pebble.print %v$N : i32",
    "%s$N = pebble.string \"text $K\"\n  pebble.print %s$N : !pebble.str",
    "%k$N = arith.constant $K : i32\n  %v$N = arith.muli %k$N, %a : i32\n  pebble.print %v$N : i32",
    "scf.for %i$N = %a to %b step %b : i32 {\n    pebble.print %i$N : i32 // {\n  }",
    "%v$N = func.call @f$F(%b, %a) {my.map = affine_map<(d0) -> (d0 + $K)>} : (i32, i32) -> i32",
    "%v$N = func.call @f$F(%b, %b) {my.tag = #early, my.id = distinct[$K]<>} : (i32, i32) -> i32",
    "%v$N = pebble.div %a, %b : i32 loc(#place)",
    "%v$N = llvm.mlir.addressof @counter : !llvm.ptr\n  llvm.store %a, %v$N : i32, !llvm.ptr",
];

/// Each is an error at another step, from the parser to the end of a full conversion.
const FAULTS: [&str; 8] = [
    "%v$N = arith.addi %a, : i32",
    "%v$N = arith.addi %a, %undefined : i32",
    "%v$N = arith.addi %v$N, %a : i32",
    "func.call @missing$K() : () -> ()",
    "func.call @f$F() : () -> ()",
    "func.call @abort() : () -> ()",
    "\"my.op\"() : () -> ()\n  \"my.op\"() : () -> ()\n  \"my.op\"() : () -> ()",
    "%v$N = llvm.freeze %a : i32\n  %w$N = builtin.unrealized_conversion_cast %v$N : i32 to i8\n  \
     pebble.print %w$N : i8",
];

/// Symbols that a lowering would otherwise declare, or that take a name which it would choose.
const RIVALS: [&str; 5] = [
    "llvm.func @puts(!llvm.ptr) -> i32",
    "func.func private @pebble_print_newline()",
    "func.func private @pebble_print_int(f32)",
    "llvm.mlir.global private @assert_msg_1(0 : i8) : i8",
    "func.func private @f1()",
];

/// A module of a few functions. For about half of all seeds it has errors.
pub fn module(seed: u64) -> String {
    let rng = &mut SmallRng::seed_from_u64(seed);
    let count = rng.random_range(2..14);
    let mut lines: Vec<&str> = STATEMENTS.into_iter().filter(|_| rng.random_bool(0.6)).collect();
    lines.push(STATEMENTS[0]);
    let faults: Vec<&str> = FAULTS.into_iter().filter(|_| rng.random_bool(0.08)).collect();
    let mut symbols = vec![
        "func.func private @variadic(i32) -> i32 attributes {func.varargs = true}".to_owned(),
        "llvm.mlir.global internal @counter(0 : i32) : i32".to_owned(),
    ];
    symbols.extend(RIVALS.into_iter().filter(|_| rng.random_bool(0.08)).map(String::from));
    for number in 0..count {
        let twin = if rng.random_bool(0.1) { "attributes {llvm.emit_c_interface} " } else { "" };
        let mut text = format!("func.func @f{number}(%a: i32, %b: i32) -> i32 {twin}{{\n");
        for index in 0..rng.random_range(0..6) {
            let fault = faults.choose(rng).filter(|_| rng.random_bool(0.3));
            let line = fault.or(lines.choose(rng)).unwrap().replace("$N", &index.to_string());
            let line = line.replace("$F", &rng.random_range(0..count).to_string());
            text += &format!("  {}\n", line.replace("$K", &rng.random_range(0..4).to_string()));
        }
        symbols.push(text + "  return %a : i32\n}");
    }
    symbols.shuffle(rng);
    let body = match (symbols.join("\n"), rng.random_range(0..3)) {
        (body, 0) => body,
        (body, 1) => format!("module {{\n{body}\n}}"),
        (body, _) => format!("module @named attributes {{my.tag = #early}} {{\n{body}\n}}"),
    };
    let (early, place) = ("#early = affine_map<() -> (7)>", "#place = loc(\"a.pbl\":3:4)");
    match rng.random_bool(0.7) {
        true => format!("{early}\n{place}\n{body}\n"),
        false => format!("{early}\n{body}\n{place}\n"),
    }
}
