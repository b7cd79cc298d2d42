fn main() -> std::process::ExitCode {
    pebble_opt::opt_main("mat-opt", &mat_opt::registry())
}
