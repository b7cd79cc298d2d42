//! Turns LLVM IR into an executable, with `clang`, or with `llc` and `cc`.

use std::io;
use std::path::Path;
use std::process::Command;

/// Older releases cannot read opaque pointers.
const OLDEST_LLVM: u32 = 15;

/// Compiles `llvm_ir`, which has a `main`, and links it with libc. Gives the executable's bytes,
/// since a linker that fails deletes its output.
pub fn build(llvm_ir: &str) -> io::Result<Vec<u8>> {
    let scratch = tempfile::tempdir()?;
    let (input, object) = (scratch.path().join("program.ll"), scratch.path().join("program.o"));
    let executable = scratch.path().join("program.exe");
    std::fs::write(&input, llvm_ir)?;
    if let Some(mut clang) = find("clang") {
        run(clang.args(["-O2", "-Wno-override-module"]).arg(&input).arg("-o").arg(&executable))?;
    } else if let Some(mut llc) = find("llc") {
        run(llc
            .args(["-O2", "-filetype=obj", "-relocation-model=pic"])
            .arg(&input)
            .arg("-o")
            .arg(&object))?;
        run(Command::new("cc").arg(&object).arg("-o").arg(&executable))?;
    } else {
        return Err(io::Error::other(format!(
            "building an executable needs `clang` or `llc`, version {OLDEST_LLVM} or later, on the PATH; \
             `pebblec run` needs neither"
        )));
    }
    std::fs::read(executable)
}

/// Lets whoever may read the file at `path` run it.
pub fn make_executable(path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    if path.is_file() {
        use std::os::unix::fs::PermissionsExt;
        let mode = path.metadata()?.permissions().mode();
        std::fs::set_permissions(path, PermissionsExt::from_mode(mode | (mode & 0o444) >> 2))?;
    }
    Ok(())
}

/// An LLVM tool that is new enough, under its plain name or with Debian's version suffix.
fn find(tool: &str) -> Option<Command> {
    let suffixed = (OLDEST_LLVM..=30).rev().map(|version| format!("{tool}-{version}"));
    let mut names = std::iter::once(tool.to_owned()).chain(suffixed);
    names.find(|name| major_version(name) >= Some(OLDEST_LLVM)).map(Command::new)
}

fn major_version(tool: &str) -> Option<u32> {
    let banner =
        String::from_utf8(Command::new(tool).arg("--version").output().ok()?.stdout).ok()?;
    banner.split_once("version ")?.1.split('.').next()?.parse().ok()
}

fn run(command: &mut Command) -> io::Result<()> {
    let tool = command.get_program().display().to_string();
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(io::Error::other(format!("`{tool}` failed ({status})"))),
        Err(error) => Err(io::Error::other(format!("cannot start `{tool}`: {error}"))),
    }
}
