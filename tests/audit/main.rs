//! Checking other tools: `pebble-check audit`, PDL patterns, and the faults that they found in MLIR.

mod faults;
mod pdl;
#[path = "../support/mod.rs"]
mod support;
mod tools;

use std::path::Path;

const MLIR_OPT: &str = "mlir-opt-22";

fn main() {
    support::main(
        [faults::trials(), pdl::trials(), tools::trials()].into_iter().flatten().collect(),
    );
}

/// The exit status of `pebble-check`, and its output followed by its errors.
fn check(arguments: &[&str], input: &str) -> (i32, String) {
    let output = support::run(support::command("pebble-check").args(arguments), input);
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    (output.status.code().expect("it is not killed"), text)
}

/// Writes a file in `folder`, and gives its path.
fn write(folder: &Path, name: &str, text: &str) -> String {
    let path = folder.join(name);
    std::fs::write(&path, text).expect("the file can be written");
    path.display().to_string()
}
