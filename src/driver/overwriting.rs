//! Rejects a command line on which an output would overwrite one of the other files.

use std::path::Path;

use pebble_ir::Diagnostic;

use super::flags::Flags;
use crate::{cli, files};

/// Fails if an output would overwrite another file in use. `named` lists the files that passes have
/// read, such as rules. Only `-o` may name the input.
pub(super) fn refuse<'a>(
    flags: &'a Flags,
    named: impl Iterator<Item = &'a Path>,
) -> Result<(), Diagnostic> {
    // The shell may have redirected a standard stream to one of the files.
    let or_stream = |path: &'a Path, stream: &'static str| {
        if cli::is_standard_stream(path) { Path::new(stream) } else { path }
    };
    let check = |flag: &str, written: &Path, (role, other): (&str, &Path)| {
        if cli::is_standard_stream(written) || !files::are_same(written, other) {
            return Ok(());
        }
        Err(cli::error(format!("{flag} '{}' would overwrite {role}", written.display())))
    };
    let mut taken: Vec<_> =
        named.map(|path| ("a file that a pass reads", or_stream(path, "/dev/stdin"))).collect();
    taken.iter().try_for_each(|&other| check("-o", &flags.output, other))?;
    let Some(trace) = &flags.trace.trace_file else { return Ok(()) };
    taken.push(("the input", or_stream(&flags.input, "/dev/stdin")));
    // The trace and the output may share standard output, where neither overwrites the other.
    if trace != Path::new("/dev/stdout") || !cli::is_standard_stream(&flags.output) {
        taken.push(("the output", or_stream(&flags.output, "/dev/stdout")));
    }
    taken.iter().try_for_each(|&other| check("--trace-file", trace, other))
}
