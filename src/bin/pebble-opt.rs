//! Reads MLIR text, runs passes and prints the result.

fn main() {}
