//! Reads MLIR text, runs passes and prints the result.

fn main() -> std::process::ExitCode {
    pebble_opt::opt_main("pebble-opt", &pebble_opt::registry())
}
