//! What `pebble-opt` does with files and pipes.

mod support;

use std::io::Read;
use std::process::Stdio;

use support::{command, file_with, output_of, run};

const PROGRAM: &str = "// Halves.\nfunc.func @half(%x: i64) -> i64 {\n  %two = pebble.const 2 : i64\n  \
    %r = pebble.div %x, %two : i64\n  return %r : i64\n}\n// -----\nfunc.func private @g()\n";

fn errors_of(arguments: &[&str], input: impl AsRef<[u8]>) -> String {
    let output = run(command("pebble-opt").args(arguments), input);
    assert_eq!((output.status.code(), &*output.stdout), (Some(1), &[][..]));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_file_gives_the_same_however_it_was_saved() {
    for flags in [&["--convert-pebble-to-llvm"][..], &["--split-input-file"]] {
        let clean = output_of("pebble-opt", flags, PROGRAM);
        let saved = [
            PROGRAM.replace('\n', "\r\n"),
            format!("\u{feff}{PROGRAM}"),
            PROGRAM.trim_end().to_owned(),
        ];
        for text in saved {
            assert_eq!(output_of("pebble-opt", flags, text), clean);
        }
    }
    assert_eq!(
        output_of("pebble-opt", &[], PROGRAM.replace("  ", "\t")),
        output_of("pebble-opt", &[], PROGRAM)
    );
    assert_eq!(output_of("pebble-opt", &[], ""), "module {\n}\n\n");
}

#[test]
fn another_encoding_or_bytecode_is_named() {
    let utf16: Vec<u8> =
        format!("\u{feff}{PROGRAM}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(errors_of(&[], utf16).contains("UTF-8"));
    let latin1 = errors_of(&[], b"\n// caf\xe9\n");
    assert!(latin1.starts_with("<stdin>:2:7: error:") && latin1.contains("UTF-8"), "{latin1}");
    assert!(errors_of(&[], b"ML\xefR\x0dMLIR22\0").contains("bytecode"));
}

#[test]
fn an_error_shows_its_place_and_its_line() {
    let errors = errors_of(&[], PROGRAM.replace("pebble.div", "pebble.dvi"));
    assert!(errors.starts_with("<stdin>:4:8: error:"), "{errors}");
    assert!(
        errors.contains("4 |   %r = pebble.dvi %x, %two : i64\n  |        ^^^^^^^^^^\n"),
        "{errors}"
    );
    assert!(errors.contains("pebble.div'"), "{errors}");
}

#[test]
fn an_error_in_a_huge_line_is_short() {
    let filler = "func.func private @g() ".repeat(10_000);
    assert!(errors_of(&[], format!("{filler} ? {filler}")).len() < 1000);
}

#[test]
fn the_output_file_is_written_only_on_success() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("out.mlir");
    let name = path.to_str().unwrap();
    std::fs::write(&path, "precious").unwrap();
    errors_of(&["-o", name], "?");
    errors_of(&["-o", name, "--emit=llvm"], PROGRAM);
    errors_of(&["-o", name, "--split-input-file"], format!("{PROGRAM}?"));
    errors_of(&["-o", name, "--convert-pebble-to-llvm"], "func.func private @f(tensor<i8>)");
    assert_eq!(std::fs::read_to_string(&path).unwrap(), "precious");

    std::fs::write(&path, PROGRAM).unwrap();
    output_of("pebble-opt", &[name, "-o", name], "");
    assert_eq!(std::fs::read_to_string(&path).unwrap(), output_of("pebble-opt", &[], PROGRAM));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let input: String =
        (0..20_000).map(|number| format!("func.func private @f{number}()\n")).collect();
    let mut tool = command("pebble-opt");
    let mut child =
        tool.stdin(file_with(input)).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 6]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &*output.stderr), (Some(0), &[][..]));
}

#[test]
fn passes_run_in_the_order_given() {
    let input = "func.func @f(%c: i1) {\n  scf.if %c {\n  }\n  return\n}";
    assert!(
        output_of("pebble-opt", &["--convert-scf-to-cf", "--convert-cf-to-llvm"], input)
            .contains("llvm.cond_br")
    );
    assert!(
        output_of("pebble-opt", &["--convert-cf-to-llvm", "--convert-scf-to-cf"], input)
            .contains("cf.cond_br")
    );
}

#[test]
fn help_fits_two_screens() {
    let help = output_of("pebble-opt", &["--help"], "");
    assert!(
        help.lines().count() <= 60 && help.lines().all(|line| line.chars().count() <= 110),
        "{help}"
    );
    assert_eq!(
        output_of("pebble-opt", &["--version"], ""),
        format!("pebble-opt {}\n", env!("CARGO_PKG_VERSION"))
    );
}
