//! What the test programs share: running a command, and tests that need outside programs.

// Each test program uses its own part.
#![allow(dead_code)]

use std::io::{Seek, Write};
use std::process::{Command, Output};

use libtest_mimic::{Arguments, Failed, Trial};

/// A test that needs `programs`, or files given by absolute path. Where one is missing, the test is
/// ignored and its name says why. In CI it fails.
pub fn needing(
    programs: &[&str],
    name: impl Into<String>,
    test: impl FnOnce() -> Result<(), Failed> + Send + 'static,
) -> Trial {
    let exists = |name: &str| match name.starts_with('/') {
        true => std::path::Path::new(name).exists(),
        false => which::which(name).is_ok(),
    };
    let Some(missing) = programs.iter().find(|name| !exists(name)) else {
        return Trial::test(name, test);
    };
    let reason = format!("{missing} is not installed");
    Trial::test(format!("{} ({reason})", name.into()), move || Err(reason.into()))
        .with_ignored_flag(std::env::var_os("CI").is_none())
}

/// Runs `trials` as `cargo test` asks, and exits.
pub fn main(trials: Vec<Trial>) -> ! {
    libtest_mimic::run(&Arguments::from_args(), trials).exit()
}

/// The command for one of our programs, or for one on the path.
pub fn command(program: &str) -> Command {
    let built = std::path::Path::new(env!("CARGO_BIN_EXE_pebble-opt")).with_file_name(program);
    Command::new(if program.starts_with("pebble-") { built } else { program.into() })
}

/// Runs `command` to its end, with `input` as its standard input.
pub fn run(command: &mut Command, input: impl AsRef<[u8]>) -> Output {
    command.stdin(file_with(input)).output().expect("the program starts")
}

/// What `program` writes to standard output. It must succeed.
pub fn output_of(program: &str, arguments: &[&str], input: impl AsRef<[u8]>) -> String {
    let output = run(command(program).args(arguments), input);
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{program} {arguments:?}: {}\n{errors}", output.status);
    String::from_utf8(output.stdout).expect("the output is UTF-8")
}

/// A nameless file that holds `bytes`. Unlike a pipe, it never blocks its writer.
pub fn file_with(bytes: impl AsRef<[u8]>) -> std::fs::File {
    let mut file = tempfile::tempfile().expect("a temporary file can be made");
    file.write_all(bytes.as_ref()).and_then(|()| file.rewind()).expect("the file can be written");
    file
}
