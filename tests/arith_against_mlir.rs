//! Lowers each `arith` operation on edge operands, and compares with `mlir-opt-22` byte for byte.
//! A conversion folds first, so this also shows that the folds are the same, no more and no fewer.

mod support;

use libtest_mimic::Failed;

const MLIR: &str = "mlir-opt-22";

/// Each type, with constants at its edges.
const INTEGERS: &[(&str, &[&str])] = &[
    ("i1", &["0", "1"]),
    ("i8", &["0", "1", "-1", "3", "-7", "-128", "127"]),
    ("index", &["0", "1", "-1", "-9223372036854775808"]),
    ("i128", &["5", "-170141183460469231731687303715884105727"]),
    ("vector<2xi8>", &["dense<0>", "dense<1>", "dense<[5, 2]>"]),
];
const FLOATS: &[(&str, &[&str])] = &[
    ("f16", &["0.0", "-0.0", "1.0", "-2.5", "65504.0", "0x0001", "0x7C00", "0xFC00", "0x7E00"]),
    ("f64", &["1.0", "0.1", "-128.9", "1.0e300"]),
    ("vector<2xf32>", &["dense<1.0>", "dense<[-0.0, 2.5]>"]),
];

const INTEGER_ARITHMETIC: &str = "addi subi muli divsi divui remsi remui ceildivsi ceildivui \
    floordivsi andi ori xori shli shrsi shrui maxsi maxui minsi minui";
const FLOAT_ARITHMETIC: &str = "addf subf mulf divf remf maximumf minimumf maxnumf minnumf";
const INTEGER_PREDICATES: &str = "eq ne slt sle sgt sge ult ule ugt uge";
const FLOAT_PREDICATES: &str = "false oeq ogt ole one ord ueq uge ult une uno true";

/// The names of casts, and the two types that each goes between.
const CASTS: &[(&str, &str, &str)] = &[
    ("extsi extui", "i1", "i8"),
    ("extsi extui", "i8", "i128"),
    ("trunci", "i128", "i8"),
    ("index_cast index_castui", "i8", "index"),
    ("index_cast index_castui", "index", "i8"),
    ("index_cast index_castui", "index", "i128"),
    ("sitofp uitofp", "i8", "f16"),
    ("sitofp uitofp", "i128", "f64"),
    ("sitofp uitofp", "vector<2xi8>", "vector<2xf32>"),
    ("fptosi fptoui", "f16", "i8"),
    ("fptosi fptoui", "f64", "i8"),
    ("extf", "f16", "f80"),
    ("truncf", "f64", "bf16"),
    ("bitcast", "f16", "i16"),
    ("bitcast", "i8", "f8E5M2"),
    ("bitcast", "vector<2xf32>", "vector<2xf32>"),
];

fn main() {
    let trial = |name, functions: fn() -> Vec<String>| {
        support::needing(&[MLIR], name, move || compare(&functions()))
    };
    support::main(vec![
        trial("integer_arithmetic", || {
            binary(INTEGER_ARITHMETIC, INTEGERS, |name| format!("{name} "))
        }),
        trial("float_arithmetic", || binary(FLOAT_ARITHMETIC, FLOATS, |name| format!("{name} "))),
        trial("integer_comparisons", || {
            binary(INTEGER_PREDICATES, INTEGERS, |name| format!("cmpi {name}, "))
        }),
        trial("float_comparisons", || {
            binary(FLOAT_PREDICATES, FLOATS, |name| format!("cmpf {name}, "))
        }),
        trial("casts", casts),
    ]);
}

/// The ways to get an operand of type `ty`: each is a line that may be empty, and the value.
fn operands(ty: &str, name: &str) -> Vec<(String, String)> {
    let (_, constants) =
        INTEGERS.iter().chain(FLOATS).find(|known| known.0 == ty).expect("a listed type");
    let sources =
        constants.iter().map(|value| format!("arith.constant {value}")).chain(["ub.poison".into()]);
    let defined =
        sources.map(|source| (format!("%{name} = {source} : {ty}\n"), format!("%{name}")));
    defined.chain([(String::new(), "%argument".into())]).collect()
}

fn binary(names: &str, types: &[(&str, &[&str])], spell: fn(&str) -> String) -> Vec<String> {
    let mut functions = Vec::new();
    for operation in names.split_whitespace().map(spell) {
        for &(ty, _) in types {
            // MLIR miscompiles this one, as docs/mlir-faults.md says.
            if (&*operation, ty) == ("floordivsi ", "i128") {
                continue;
            }
            let truth = if ty.starts_with("vector") { "vector<2xi1>" } else { "i1" };
            let result = if operation.starts_with("cmp") { truth } else { ty };
            for (left, lhs) in operands(ty, "lhs") {
                for (right, rhs) in operands(ty, "rhs") {
                    let body = format!("{left}{right}%r = arith.{operation}{lhs}, {rhs} : {ty}");
                    functions.push(function(ty, result, &body));
                }
            }
        }
    }
    functions
}

fn casts() -> Vec<String> {
    let mut functions = Vec::new();
    for &(names, from, to) in CASTS {
        for name in names.split_whitespace() {
            for (line, input) in operands(from, "input") {
                functions.push(function(
                    from,
                    to,
                    &format!("{line}%r = arith.{name} {input} : {from} to {to}"),
                ));
            }
        }
    }
    functions
}

/// A function without its name.
fn function(argument: &str, result: &str, body: &str) -> String {
    format!("(%argument: {argument}) -> {result} {{\n{body}\nreturn %r : {result}\n}}\n")
}

fn compare(functions: &[String]) -> Result<(), Failed> {
    let named =
        functions.iter().enumerate().map(|(index, rest)| format!("func.func @f{index}{rest}"));
    let input: String = named.collect();
    let [expected, actual] = [MLIR, "pebble-opt"]
        .map(|program| support::output_of(program, &["--convert-to-llvm"], &input));
    let [expected, actual] =
        [&expected, &actual].map(|output| output.split("llvm.func").skip(1).collect::<Vec<_>>());
    assert_eq!((expected.len(), actual.len()), (functions.len(), functions.len()));
    match functions
        .iter()
        .zip(expected)
        .zip(actual)
        .find(|((_, expected), actual)| expected != actual)
    {
        Some(((input, expected), actual)) => {
            Err(format!("{input}\nMLIR:{expected}\nPebble:{actual}").into())
        }
        None => Ok(()),
    }
}
