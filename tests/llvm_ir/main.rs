//! Reading LLVM IR: what is kept, what it means, what is refused, and programs from a C compiler.

mod compiled;
mod errors;
mod proofs;
mod round_trips;
#[path = "../support/mod.rs"]
mod support;
mod verdicts;

use pebble_ir::Module;

/// The module in `text`, or the error as a user sees it.
fn read(text: &str) -> Result<Module, String> {
    let context = pebble_lowering::registry().context();
    let module = pebble_lowering::import::from_llvm_ir(&context, "in.ll", text);
    module.map_err(|error| error.render(&context))
}

fn main() {
    let all = [
        round_trips::trials(),
        verdicts::trials(),
        proofs::trials(),
        errors::trials(),
        compiled::trials(),
    ];
    support::main(all.into_iter().flatten().collect());
}
