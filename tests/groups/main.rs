//! Passes that work within functions run on groups of them, on several threads. That must give the
//! output and the diagnostics of one thread on the whole module, so these tests divide small
//! modules in many ways and compare.

mod command_line;
mod generate;
mod library;
#[path = "../../benches/common/programs.rs"]
mod programs;
#[path = "../support/mod.rs"]
mod support;
