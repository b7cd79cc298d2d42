//! Interprets a module at any stage of lowering.

fn main() -> std::process::ExitCode {
    pebble_opt::run_main("pebble-run", &pebble_opt::registry())
}
