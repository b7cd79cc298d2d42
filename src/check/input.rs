//! Reading a module to check, from MLIR text or from LLVM IR.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;

use pebble_ir::text::{self, ParseOptions};
use pebble_ir::{Context, Diagnostic, Module};
use regex_lite::{Captures, Regex};

use crate::cli::{self, Input};

const IMPORTERS: [&str; 2] = ["mlir-translate-22", "mlir-translate"];

/// The module at `path`, and why no verdict on it can be trusted, if reading it has lost something.
pub(super) fn read_module(
    context: &Arc<Context>,
    path: &Path,
) -> Result<(Module, Option<String>), Diagnostic> {
    let mut input = Input::read(context, path)?;
    let original =
        path.extension().is_some_and(|extension| extension == "ll").then(|| input.text.clone());
    if original.is_some() {
        input.text = with_argument_names(&import(path)?, &input.text);
        input.name.push_str(" (imported)");
    }
    let options = ParseOptions::new().file_name(&input.name).allow_unregistered(true);
    let module = text::parse_with(context, input.text, &options)?;
    let loss = original.and_then(|original| loss(&original, &module));
    Ok((module, loss))
}

/// The importer drops some flags without a word. They are then missing when `module` is exported again.
fn loss(original: &str, module: &Module) -> Option<String> {
    let Ok(exported) = pebble_lowering::export::to_llvm_ir(module) else {
        return Some(
            "there is no telling whether mlir-translate has imported all of the file".to_owned(),
        );
    };
    let kept = keywords(&exported);
    let (lost, _) =
        keywords(original).into_iter().find(|(word, count)| kept.get(word) < Some(count))?;
    Some(format!("mlir-translate does not import '{lost}'"))
}

/// How often each keyword and kind of metadata occurs in the functions of `llvm_ir`.
fn keywords(llvm_ir: &str) -> BTreeMap<String, usize> {
    let regex = |pattern| Regex::new(pattern).expect("the pattern is valid");
    let groups = regex(r"(?m)^attributes (#\d+) = \{(.*)\}");
    let groups: BTreeMap<&str, &str> =
        groups.captures_iter(llvm_ir).map(|it| it.extract().1.into()).collect();
    let rest = regex(r"(?m)^(attributes|source_filename|target|!|declare .*@llvm\.).*")
        .replace_all(llvm_ir, "");
    let rest = regex(r"#\d+")
        .replace_all(&rest, |it: &Captures<'_>| groups.get(&it[0]).copied().unwrap_or(""));
    let mut counts = BTreeMap::new();
    for word in regex(r#""[^"]*"|;.*|[%@!]?[\w.$-]+:?"#).find_iter(&rest).map(|it| it.as_str()) {
        let is_keyword =
            word.trim_start_matches('!').bytes().all(|it| it.is_ascii_lowercase() || it == b'_');
        // These only spell constants and operands, which the importer may spell otherwise.
        if is_keyword
            && !["label", "true", "false", "splat", "zeroinitializer", "poison", "ptr", "x", "to"]
                .contains(&word)
        {
            *counts.entry(word.to_owned()).or_default() += 1;
        }
    }
    counts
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
