//! What the benchmarks share: programs to work on, and measuring a process.

// Each benchmark uses its own part.
#![allow(dead_code)]

pub mod kernels;
pub mod process;
pub mod programs;
pub mod shapes;

/// Whether the command line asks for `name`: it does if it names nothing.
pub fn is_selected(name: &str) -> bool {
    let mut filters = std::env::args().skip(1).filter(|word| !word.starts_with('-')).peekable();
    filters.peek().is_none() || filters.any(|filter| name.contains(&filter))
}
