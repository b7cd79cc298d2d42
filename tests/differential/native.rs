//! Runs many programs as native code in one go. A trap ends a process, so each gets a fork of its own.

use std::io::{Read, Seek};

use crate::Behavior;
use crate::support::{command, file_with, run};

/// The line between a program's output and its wait status.
const MARK: &str = "status";

/// A `@pebble_main` that runs each of `entries` in a child, and prints how the child ended.
pub fn driver(entries: &[String]) -> String {
    let mut text = format!(
        r#"
llvm.func @fork() -> i32
llvm.func @alarm(i32) -> i32
llvm.func @wait(!llvm.ptr) -> i32
llvm.func @fflush(!llvm.ptr) -> i32
func.func @is_child() -> i1 {{
  %zero = arith.constant 0 : i32
  %id = llvm.call @fork() : () -> i32
  %is_child = arith.cmpi eq, %id, %zero : i32
  scf.if %is_child {{
    %seconds = arith.constant 60 : i32
    %earlier = llvm.call @alarm(%seconds) : (i32) -> i32
  }} else {{
    %one = arith.constant 1 : i32
    %place = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
    %ended = llvm.call @wait(%place) : (!llvm.ptr) -> i32
    %status = llvm.load %place : !llvm.ptr -> i32
    %mark = pebble.string "{MARK}"
    pebble.print %mark : !pebble.str
    pebble.print %status : i32
    %all = llvm.mlir.zero : !llvm.ptr
    %failed = llvm.call @fflush(%all) : (!llvm.ptr) -> i32
  }}
  return %is_child : i1
}}
func.func @pebble_main() -> i64 {{
"#
    );
    for (n, entry) in entries.iter().enumerate() {
        text += &format!(
            "  %is_child{n} = call @is_child() : () -> i1
  cf.cond_br %is_child{n}, ^child{n}, ^parent{n}
^child{n}:
  %result{n} = call @{entry}() : () -> i64
  return %result{n} : i64
^parent{n}:
"
        );
    }
    text + "  %zero = arith.constant 0 : i64\n  return %zero : i64\n}\n"
}

/// The LLVM IR that MLIR's own exporter makes of `text`.
pub fn translate(text: &str) -> Result<String, String> {
    filter("mlir-translate-22", "--mlir-to-llvmir", text)
}

/// The LLVM IR that MLIR alone makes of `text` with `passes`.
pub fn lower_with_mlir(text: &str, passes: &str) -> Result<String, String> {
    translate(&filter("mlir-opt-22", &format!("--pass-pipeline=builtin.module({passes})"), text)?)
}

fn filter(program: &str, flag: &str, text: &str) -> Result<String, String> {
    let output = run(command(program).arg(flag), text);
    let lossy = |bytes| String::from_utf8_lossy(bytes).into_owned();
    if output.status.success() { Ok(lossy(&output.stdout)) } else { Err(lossy(&output.stderr)) }
}

/// What each program does under the [`driver`] in `llvm_ir`. The programs may be in `library`.
pub fn behaviors(llvm_ir: &str, library: Option<&str>) -> Result<Vec<Behavior>, String> {
    let mut both = file_with("");
    let shared = || both.try_clone().expect("a file can be shared");
    let mut lli = command("lli-22");
    lli.args(["-O0", "--jit-kind=mcjit"]).stdout(shared()).stderr(shared());
    let folder = tempfile::tempdir().map_err(|cause| cause.to_string())?;
    if let Some(library) = library {
        let path = folder.path().join("programs.ll");
        std::fs::write(&path, library).map_err(|cause| cause.to_string())?;
        lli.arg("--extra-module").arg(path);
    }
    let status = run(&mut lli, llvm_ir).status;
    let mut output = String::new();
    both.rewind()
        .and_then(|()| both.read_to_string(&mut output))
        .map_err(|cause| cause.to_string())?;
    if !status.success() {
        return Err(format!("lli-22: {status}\n{output}"));
    }
    let (mut behaviors, mut rest) = (Vec::new(), &output[..]);
    while let Some((output, tail)) = rest.split_once(&format!("{MARK}\n")) {
        let (status, tail) = tail.split_once('\n').ok_or("the output is cut short")?;
        let end = match status.parse::<u32>().map_err(|cause| cause.to_string())? {
            status if status & 0x7f == 0 => format!("status {}", status >> 8),
            status => format!("signal {}", status & 0x7f),
        };
        behaviors.push(Behavior { output: output.to_owned(), end });
        rest = tail;
    }
    Ok(behaviors)
}
