//! Checks patterns, rules, pairs of functions and pairs of modules for refinement.

fn main() -> std::process::ExitCode {
    let externals = pebble_opt::lowering::runtime::externals;
    pebble_opt::check_main("pebble-check", &pebble_opt::registry(), externals)
}
