//! Pebble's lowerings to the LLVM dialect, its runtime and its LLVM IR exporter.

pub mod arith_to_llvm;
pub mod export;
pub mod pebble_to_llvm;
pub mod runtime;
pub mod scf_to_cf;
pub mod ub_to_llvm;
