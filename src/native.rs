//! Turns a module of the `llvm` dialect into an object file or an executable.
//!
//! It runs `clang`, or else `llc` and `cc`, from the `PATH`.
//!
//! ```no_run
//! use pebble_opt::lowering::{export::LineTables, lower, runtime};
//! use pebble_opt::{ir::text, native::Compiler};
//!
//! let source = "func.func @pebble_main() -> i64 { %0 = arith.constant 0 : i64  return %0 : i64 }";
//! let mut module = text::parse(&pebble_opt::registry().context(), source).unwrap();
//! let lines = LineTables::new(&module);
//! lower(&mut module).unwrap();
//! runtime::link(&mut module).unwrap();
//! Compiler::new().line_tables(lines).executable(&module, "program".as_ref()).unwrap();
//! ```

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;

use pebble_ir::{Diagnostic, Module};
use pebble_lowering::export::{self, LineTables};

use crate::cli;
use crate::files::OutputFile;

/// The oldest supported LLVM. Older releases cannot read opaque pointers. Some intrinsics and flags
/// need an even newer release.
const OLDEST_LLVM: u32 = 15;

/// The settings for compiling to native code.
#[derive(Clone, Debug)]
pub struct Compiler {
    optimizes: bool,
    lines: Option<LineTables>,
    linker_arguments: Vec<OsString>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Product {
    Object,
    Executable,
}

impl Compiler {
    /// Creates a compiler that optimizes and writes no line tables.
    pub fn new() -> Compiler {
        Compiler { optimizes: true, lines: None, linker_arguments: Vec::new() }
    }

    /// Sets whether LLVM runs at `-O2` or at `-O0`.
    #[must_use]
    pub fn optimize(self, optimizes: bool) -> Compiler {
        Compiler { optimizes, ..self }
    }

    /// Writes line tables, so that a debugger can stop at a line of the source.
    #[must_use]
    pub fn line_tables(self, lines: LineTables) -> Compiler {
        Compiler { lines: Some(lines), ..self }
    }

    /// Passes `argument`, such as an object file or `-lz`, to the linker when making an executable.
    #[must_use]
    pub fn link_with(mut self, argument: impl Into<OsString>) -> Compiler {
        self.linker_arguments.push(argument.into());
        self
    }

    /// Writes position-independent code for `module` to the object file `path`.
    ///
    /// # Errors
    ///
    /// Fails if the module cannot be [exported](export::to_llvm_ir), or if a tool is missing or
    /// fails. The file is then left unchanged.
    pub fn object(&self, module: &Module, path: &Path) -> Result<(), Diagnostic> {
        self.make(Product::Object, module, path)
    }

    /// Compiles `module` and links it with libc and libm into the executable `path`. The module
    /// needs a `main`, such as the one that [`runtime::link`](pebble_lowering::runtime::link) adds.
    ///
    /// # Errors
    /// As for [`object`](Self::object).
    pub fn executable(&self, module: &Module, path: &Path) -> Result<(), Diagnostic> {
        self.make(Product::Executable, module, path)
    }

    fn make(&self, product: Product, module: &Module, path: &Path) -> Result<(), Diagnostic> {
        let llvm_ir = match &self.lines {
            Some(lines) => export::to_llvm_ir_with_lines(module, lines)?,
            None => export::to_llvm_ir(module)?,
        };
        let triple =
            module.attr(module.root(), "llvm.target_triple").and_then(|it| module.as_string(it));
        let triple = triple.map(|it| module.text(it)).filter(|it| !it.is_empty());
        let written = self.build(product, &llvm_ir, triple.as_deref()).and_then(|bytes| {
            let mut file = OutputFile::create(path)?;
            file.write_all(&bytes)?;
            file.commit()?;
            if product == Product::Executable { make_executable(path) } else { Ok(()) }
        });
        written.map_err(|cause| cli::error(format!("cannot build '{}': {cause}", path.display())))
    }

    /// Builds in a temporary folder and returns the bytes, since a failing linker deletes its
    /// output.
    fn build(&self, product: Product, llvm_ir: &str, triple: Option<&str>) -> io::Result<Vec<u8>> {
        let scratch = tempfile::tempdir()?;
        let [input, object, executable] =
            ["ll", "o", "exe"].map(|it| scratch.path().join("program").with_extension(it));
        std::fs::write(&input, llvm_ir)?;
        let target = triple.map(|triple| format!("--target={triple}"));
        let (mut compiler, mut linker) = if let Some(name) = find("clang") {
            let [mut compiler, mut linker] = [&name; 2].map(Command::new);
            compiler.args(["-c", "-fPIC", "-Wno-override-module"]).args(&target);
            linker.args(&target);
            (compiler, linker)
        } else if let Some(name) = find("llc") {
            let mut compiler = Command::new(name);
            compiler.args(["-filetype=obj", "-relocation-model=pic"]);
            (compiler, Command::new("cc"))
        } else {
            return Err(io::Error::other(format!(
                "native code needs `clang` or `llc`, version {OLDEST_LLVM} or later, on the PATH"
            )));
        };
        run(compiler
            .arg(if self.optimizes { "-O2" } else { "-O0" })
            .arg(&input)
            .arg("-o")
            .arg(&object))?;
        if product == Product::Object {
            return std::fs::read(object);
        }
        run(linker.arg(&object).args(&self.linker_arguments).args(["-lm", "-o"]).arg(&executable))?;
        std::fs::read(executable)
    }
}

impl Default for Compiler {
    fn default() -> Compiler {
        Compiler::new()
    }
}

/// Makes the file at `path` executable for everyone who may read it.
fn make_executable(path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    if path.is_file() {
        use std::os::unix::fs::PermissionsExt;
        let mode = path.metadata()?.permissions().mode();
        std::fs::set_permissions(path, PermissionsExt::from_mode(mode | (mode & 0o444) >> 2))?;
    }
    Ok(())
}

/// Finds an LLVM tool that is new enough, under its plain name or with Debian's version suffix.
fn find(tool: &str) -> Option<String> {
    let suffixed = (OLDEST_LLVM..=30).rev().map(|version| format!("{tool}-{version}"));
    let mut names = std::iter::once(tool.to_owned()).chain(suffixed);
    names.find(|name| major_version(name) >= Some(OLDEST_LLVM))
}

fn major_version(tool: &str) -> Option<u32> {
    let banner =
        String::from_utf8(Command::new(tool).arg("--version").output().ok()?.stdout).ok()?;
    banner.split_once("version ")?.1.split('.').next()?.parse().ok()
}

fn run(command: &mut Command) -> io::Result<()> {
    let tool = command.get_program().display().to_string();
    match command.output() {
        Ok(output) if output.status.success() => Ok(()),
        Ok(output) => {
            let said = String::from_utf8_lossy(&output.stderr);
            let message = format!("`{tool}` failed ({})\n{said}", output.status);
            Err(io::Error::other(message.trim_end()))
        }
        Err(error) => Err(io::Error::other(format!("cannot start `{tool}`: {error}"))),
    }
}
