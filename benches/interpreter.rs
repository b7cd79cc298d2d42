//! `pebble-run` beside `lli-22 --force-interpreter` as whole processes, on pebblec's example programs.

mod common;

use std::path::Path;
use std::process::Command;

use common::process::{launch_if_asked, measure};
use pebble_opt::ir::text;
use pebble_opt::lowering::{export, runtime};

/// LLVM's interpreter does not know the overflow intrinsics, so checked arithmetic takes the portable patterns.
const LOWER: &str = "convert-pebble-to-llvm{illegal=llvm.intr.sadd.with.overflow,\
    llvm.intr.ssub.with.overflow,llvm.intr.smul.with.overflow}";

/// A `@pebble_main` that runs the program's own fifty times, so that start-up does not decide.
const REPEAT: &str = "
func.func @pebble_main() -> i64 {
  %zero = arith.constant 0 : i64
  %one = arith.constant 1 : i64
  %times = arith.constant 50 : i64
  scf.for %i = %zero to %times step %one : i64 {
    %status = func.call @once() : () -> i64
  }
  return %zero : i64
}
}";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    launch_if_asked();
    let (registry, folder) = (pebble_opt::registry(), tempfile::tempdir()?);
    let context = registry.context();
    let [pir, lowered, llvm] =
        ["pir.mlir", "lowered.mlir", "program.ll"].map(|name| folder.path().join(name));
    for name in
        ["nbody", "queens", "sieve", "sort"].into_iter().filter(|name| common::is_selected(name))
    {
        let source = std::fs::read_to_string(
            Path::new("examples/pebblec/programs").join(name).with_extension("pbl"),
        )?;
        let once =
            text::print(&pebblec::compile(&context, name, &source).expect("the example compiles"));
        let open = once.trim_end().strip_suffix('}').expect("a module ends in a brace");
        let repeated = open.replace("@pebble_main", "@once") + REPEAT;
        for (times, program) in [("once", &once), ("50 times", &repeated)] {
            let mut module = text::parse(&context, program.as_str()).expect("the text is valid");
            registry.run(&mut module, LOWER).expect("the example lowers");
            std::fs::write(&pir, program)?;
            std::fs::write(&lowered, text::print(&module))?;
            runtime::link(&mut module).expect("the runtime links");
            std::fs::write(&llvm, export::to_llvm_ir(&module).expect("the module exports"))?;

            let ours = env!("CARGO_BIN_EXE_pebble-run");
            let mut commands = [ours, ours, "lli-22"].map(Command::new);
            commands[0].arg(&pir);
            commands[1].arg(&lowered);
            commands[2].arg("--force-interpreter").arg(&llvm);
            let [on_pir, on_lowered, theirs] = measure(commands, 0, 3).map(|cost| cost.seconds);
            println!(
                "{name:7}{times:9} lli takes {theirs:.3} s; pebble-run is {:.1} times as fast on PIR and {:.1} on the lowered code",
                theirs / on_pir,
                theirs / on_lowered
            );
        }
    }
    Ok(())
}
