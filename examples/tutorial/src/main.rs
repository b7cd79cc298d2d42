fn main() -> std::process::ExitCode {
    pebble_opt::opt_main("pixel-opt", &pixel_opt::registry())
}
