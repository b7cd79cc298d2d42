//! What a lecture relies on: the guide's examples, clear errors in rule files, and that the modes are MLIR's.

mod modes;
mod pages;
mod rule_files;
#[path = "../support/mod.rs"]
mod support;

fn main() {
    support::main(
        [pages::trials(), rule_files::trials(), modes::trials()].into_iter().flatten().collect(),
    );
}
