//! What a lecture relies on: the guide's examples, and that the modes are MLIR's.

mod modes;
mod pages;
#[path = "../support/mod.rs"]
mod support;

fn main() {
    support::main(pages::trials().into_iter().chain(modes::trials()).collect());
}
