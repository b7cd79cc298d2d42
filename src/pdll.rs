//! Reads a file of rules. A PDLL file is first compiled with MLIR's `mlir-pdll`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use pebble_ir::{Context, Diagnostic};

use crate::cli::{self, Input};

const COMPILERS: [&str; 2] = ["mlir-pdll-22", "mlir-pdll"];

/// Reads the rules or PDL patterns at `path`. A file that ends in `.pdll` is compiled to PDL.
pub(crate) fn read_rules(context: &Context, path: &Path) -> Result<Input, Diagnostic> {
    let mut input = Input::read(context, path)?;
    if path.extension().is_none_or(|extension| extension != "pdll") {
        return Ok(input);
    }
    let compiler = compiler().ok_or_else(|| {
        cli::error(format!("'{}' needs mlir-pdll, which is not on PATH", input.name))
            .note("or give the output of `mlir-pdll -x mlir` in a .mlir file")
    })?;
    let mut command = Command::new(&compiler);
    command.args(["-x", "mlir"]).stdin(Stdio::null());
    // MLIR's own .td files are installed beside its programs.
    let headers = compiler.ancestors().nth(2).map(|prefix| prefix.join("include"));
    let own = Path::new(".").join(path.parent().unwrap_or(Path::new("")));
    for folder in [own].into_iter().chain(headers) {
        command.arg("-I").arg(folder);
    }
    let output = command.arg("--").arg(path).output();
    let output = output
        .map_err(|cause| cli::error(format!("cannot run '{}': {cause}", compiler.display())))?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(cli::error(format!(
            "mlir-pdll cannot compile '{}':\n{}",
            input.name,
            complaint.trim_end()
        )));
    }
    input.text = String::from_utf8_lossy(&output.stdout).into_owned();
    if !input.text.contains("pdl.pattern") {
        return Err(cli::error(format!("there is no pattern in '{}'", input.name)));
    }
    // Error locations refer to the PDLL file. Rename the input, so that errors do not quote the
    // same line numbers from the compiled text.
    input.name += " (compiled)";
    Ok(input)
}

fn compiler() -> Option<PathBuf> {
    let path = std::env::var_os("PATH")?;
    let mut candidates =
        COMPILERS.iter().flat_map(|name| std::env::split_paths(&path).map(move |it| it.join(name)));
    candidates.find(|it| it.is_file())?.canonicalize().ok()
}
