//! Reading a module to check, from MLIR text or from LLVM IR.

use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;

use pebble_ir::text::{self, ParseOptions};
use pebble_ir::{Context, Diagnostic, Module};
use regex_lite::{Captures, Regex};

use crate::cli::{self, Input};

const IMPORTERS: [&str; 2] = ["mlir-translate-22", "mlir-translate"];

pub(super) fn read_module(context: &Arc<Context>, path: &Path) -> Result<Module, Diagnostic> {
    let mut input = Input::read(context, path)?;
    if path.extension().is_some_and(|extension| extension == "ll") {
        input.text = with_argument_names(&import(path)?, &input.text);
        input.name.push_str(" (imported)");
    }
    let options = ParseOptions::new().file_name(&input.name).allow_unregistered(true);
    text::parse_with(context, input.text, &options)
}

fn import(path: &Path) -> Result<String, Diagnostic> {
    for program in IMPORTERS {
        let mut command = Command::new(program);
        match command.args(["--import-llvm", "--"]).arg(path).stdin(Stdio::null()).output() {
            Err(cause) if cause.kind() == ErrorKind::NotFound => {}
            Err(cause) => return Err(cli::error(format!("cannot run {program}: {cause}"))),
            Ok(output) if output.status.success() => {
                return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
            }
            Ok(output) => {
                let error = cli::error(format!("{program} cannot import '{}'", path.display()));
                return Err(error.note(String::from_utf8_lossy(&output.stderr).trim_end()));
            }
        }
    }
    let error = cli::error("reading LLVM IR needs mlir-translate, which is not on PATH");
    Err(error.note("install MLIR 22, for example with `apt-get install mlir-22-tools`"))
}

/// The importer numbers arguments. This gives those of `@src` back the names that `llvm_ir` has.
fn with_argument_names(imported: &str, llvm_ir: &str) -> String {
    let regex = |pattern| Regex::new(pattern).expect("the pattern is valid");
    let header = regex(r"(?m)^define [^@\n]*@src\((.*)\)").captures(llvm_ir);
    let parameters = header.map_or("", |header| header.extract::<1>().1[0]);
    let name = regex(r"%[A-Za-z_][\w.]*(?:,|$)");
    let names: Vec<&str> =
        name.find_iter(parameters).map(|it| it.as_str().trim_end_matches(',')).collect();
    if names.len() != parameters.split(',').count()
        || names.iter().any(|name| name.starts_with("%arg"))
    {
        return imported.to_owned();
    }
    let function = regex(r"(?ms)^  llvm\.func [^@\n]*@src\(.*?^  \}");
    let rename = |found: &Captures<'_>| {
        found[1]
            .parse()
            .ok()
            .and_then(|index: usize| names.get(index).copied())
            .unwrap_or(&found[0])
            .to_owned()
    };
    let renamed =
        |text: &Captures<'_>| regex(r"%arg(\d+)").replace_all(&text[0], rename).into_owned();
    function.replace(imported, renamed).into_owned()
}
