//! Pebble's lowerings to the LLVM dialect, its runtime and its LLVM IR exporter.
