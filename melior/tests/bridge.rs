//! Crosses to MLIR and back, and runs `pebblec`'s example programs in MLIR's JIT.

use std::mem::transmute;
use std::path::Path;
use std::process::Command;
use std::ptr::NonNull;
use std::{env, fs};

use pebble_melior::melior::{self, pass};
use pebble_melior::{Error, from_melior, jit, to_melior};
use pebble_opt::ir::text::{self, PrintOptions};
use pebble_opt::lowering::{lower, registry, runtime};

const PROGRAMS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/pebblec/programs");
const TV: &str = include_str!("../../examples/tv.mlir");

#[test]
fn pir_comes_back_with_its_locations() {
    let (mlir, cx) = (pebble_melior::context(), registry().context());
    let show = |module: &_| text::print_with(module, &PrintOptions::new().debug_info(true));
    for name in ["tour.pbl", "nbody.pbl"] {
        let source = fs::read_to_string(Path::new(PROGRAMS).join(name)).unwrap();
        let ours = pebblec::compile(&cx, name, &source).unwrap();
        let back = from_melior(&to_melior(&ours, &mlir).unwrap(), &cx).unwrap();
        assert_eq!(show(&back), show(&ours));
    }
}

#[test]
fn mlir_passes_go_on_where_ours_stop() {
    let (mlir, registry) = (pebble_melior::context(), registry());
    let text = "func.func @absolute_sum(%a: i32, %b: i32) -> i32 {
        %sum = arith.addi %a, %b : i32
        %r = math.absi %sum : i32
        return %r : i32
    }";
    let theirs = melior::ir::Module::parse(&mlir, text).unwrap();
    let mut ours = from_melior(&theirs, &registry.context()).unwrap();
    registry.run(&mut ours, "convert-arith-to-llvm,convert-func-to-llvm").unwrap();
    let mut theirs = to_melior(&ours, &mlir).unwrap();
    assert!(matches!(jit(&theirs, 0), Err(Error::NotLowered { name, .. }) if name == "math.absi"));

    let passes = pass::PassManager::new(&mlir);
    passes.add_pass(pass::conversion::create_math_to_llvm());
    passes.run(&mut theirs).unwrap();
    let engine = jit(&theirs, 2).unwrap();
    let address = NonNull::new(engine.lookup("absolute_sum")).unwrap();
    // SAFETY: the function has this signature, and `engine` outlives the call.
    let absolute_sum: extern "C" fn(i32, i32) -> i32 = unsafe { transmute(address) };
    assert_eq!(absolute_sum(-50, 8), 42);
}

#[test]
fn a_context_without_the_dialect_is_an_error() {
    let registry = registry();
    let mut ours = text::parse(&registry.context(), TV).unwrap();
    let bare = melior::Context::new();
    let refusal = to_melior(&ours, &bare).unwrap_err().to_string();
    assert!(refusal.contains("unregistered dialect"), "{refusal}");

    lower(&mut ours).unwrap();
    bare.set_allow_unregistered_dialects(true);
    assert!(matches!(jit(&to_melior(&ours, &bare).unwrap(), 0), Err(Error::Mlir(_))));
}

#[test]
fn a_failed_translation_is_an_error() {
    let mlir = pebble_melior::context();
    let text = r#"llvm.func @f() attributes {passthrough = [["noinline", "1"]]}"#;
    let refusal = jit(&melior::ir::Module::parse(&mlir, text).unwrap(), 0).err().unwrap();
    assert!(refusal.to_string().contains("noinline"), "{refusal}");
}

/// A trap ends its process, so each program runs in a copy of this one.
#[test]
fn example_programs_run_in_the_jit() {
    const CHILD: &str = "PEBBLE_JIT_PROGRAM";
    const START: &str = "<the program starts>\n";
    if let Ok(name) = env::var(CHILD) {
        print!("{START}");
        std::process::exit(run(&name));
    }
    let mut count = 0;
    for path in fs::read_dir(PROGRAMS).unwrap().map(|entry| entry.unwrap().path()) {
        if path.extension().is_none_or(|extension| extension != "pbl") {
            continue;
        }
        let mut child = Command::new(env::current_exe().unwrap());
        child.args(["--exact", "example_programs_run_in_the_jit", "--nocapture"]);
        let output = child.env(CHILD, path.file_name().unwrap()).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        let trap = fs::read_to_string(path.with_extension("err")).unwrap_or_default();
        assert_eq!(stderr, trap, "{path:?}");
        let expected = fs::read_to_string(path.with_extension("out")).unwrap();
        assert_eq!(stdout.split_once(START).unwrap().1, expected, "{path:?}");
        assert_eq!(output.status.code(), Some(if trap.is_empty() { 0 } else { 101 }), "{path:?}");
        count += 1;
    }
    assert!(count > 0);
}

fn run(name: &str) -> i32 {
    let (mlir, registry) = (pebble_melior::context(), registry());
    let source = fs::read_to_string(Path::new(PROGRAMS).join(name)).unwrap();
    let mut module = pebblec::compile(&registry.context(), name, &source).unwrap();
    lower(&mut module).unwrap();
    runtime::link(&mut module).unwrap();
    let engine = jit(&to_melior(&module, &mlir).unwrap(), 2).unwrap();
    let address = NonNull::new(engine.lookup("pebble_main")).unwrap();
    // SAFETY: `pebble_main` has this signature, and `engine` outlives the call.
    let main: extern "C" fn() -> i64 = unsafe { transmute(address) };
    main() as i32
}
