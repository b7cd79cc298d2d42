//! The tool under audit, as a child process.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use pebble_ir::Diagnostic;

use crate::cli;

/// The argument that is replaced by the path of the input file.
const FILE: &str = "{}";
/// A tool that writes more bytes than this is killed, so that it cannot fill the disk.
const MOST_OUTPUT: u64 = 1 << 30;

pub(in crate::check) struct Tool {
    words: Vec<String>,
    timeout: Duration,
}

/// How a run of a tool ends.
pub(in crate::check) enum Run {
    Output(Vec<u8>),
    /// The tool exited with an error, and printed this message.
    Refusal(String),
    Crash(String),
    Hang,
}

impl Tool {
    pub fn new(command: &str, timeout: Duration) -> Result<Tool, Diagnostic> {
        let words =
            shlex::split(command).ok_or_else(|| cli::error("--tool has an unclosed quote"))?;
        if words.is_empty() {
            return Err(cli::error("--tool needs a command"));
        }
        if let Some(word) =
            words.iter().find(|it| ["|", "<", ">", "&&", ";"].contains(&it.as_str()))
        {
            let message = format!("--tool is not run by a shell, so it cannot contain '{word}'");
            return Err(cli::error(message).note("put the commands in a script"));
        }
        Ok(Tool { words, timeout })
    }

    /// Returns a shell command that runs the tool on the file at `path`.
    pub fn command_for(&self, path: &str) -> String {
        let quote =
            |word: &str| match word.chars().all(|c| c.is_alphanumeric() || "-_=./+:".contains(c)) {
                true if !word.is_empty() => word.to_owned(),
                _ => shlex::try_quote(word).unwrap_or_default().into_owned(),
            };
        let words = self.words.iter().map(|word| quote(if word == FILE { path } else { word }));
        let line = Vec::from_iter(words).join(" ");
        if self.words.iter().any(|it| it == FILE) {
            line
        } else {
            format!("{line} < {}", quote(path))
        }
    }

    /// Runs the tool on `text`, which is written to a file with this `extension`.
    pub fn run(&self, text: &str, extension: &str) -> Result<Run, Diagnostic> {
        let program = &self.words[0];
        let run = self.start_and_wait(text, extension);
        run.map_err(|cause| cli::error(format!("cannot run '{program}': {cause}")))
    }

    /// Uses files for the standard streams, so that neither process can block on a full pipe.
    fn start_and_wait(&self, text: &str, extension: &str) -> io::Result<Run> {
        let mut input = tempfile::NamedTempFile::with_suffix(format!(".{extension}"))?;
        input.write_all(text.as_bytes())?;
        let (output, errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let mut command = Command::new(&self.words[0]);
        command.stdin(input.reopen()?).stdout(output.try_clone()?).stderr(errors.try_clone()?);
        // LLVM's tools take seconds to symbolize the stack trace of a crash.
        command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
        for word in &self.words[1..] {
            match word.as_str() {
                FILE => command.arg(input.path()).stdin(Stdio::null()),
                _ => command.arg(word),
            };
        }
        let (start, mut child) = (Instant::now(), command.spawn()?);
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status;
            }
            let written = output.metadata()?.len() + errors.metadata()?.len();
            if start.elapsed() > self.timeout || written > MOST_OUTPUT {
                return child.kill().and_then(|()| child.wait()).map(|_| Run::Hang);
            }
            std::thread::sleep((start.elapsed() / 16).max(Duration::from_millis(1)));
        };
        if status.success() {
            return contents(output).map(Run::Output);
        }
        let errors = contents(errors)?;
        Ok(failure(status, &String::from_utf8_lossy(&errors)))
    }
}

fn contents(mut file: File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind().and_then(|()| file.read_to_end(&mut bytes)).map(|_| bytes)
}

/// Classifies a failed run. A signal is a crash, even if a script reports it as a status above 128.
/// So is a Rust panic.
fn failure(status: ExitStatus, errors: &str) -> Run {
    let line_with = |marks: &[&str]| {
        let line = errors.lines().find(|line| marks.iter().any(|mark| line.contains(mark)));
        line.map(|line| line.trim().chars().take(300).collect::<String>())
    };
    if status.code().is_some_and(|code| (1..=128).contains(&code) && code != 101) {
        let complaint = line_with(&["error:"]).or_else(|| line_with(&[""]));
        let complaint = complaint.unwrap_or_else(|| status.to_string());
        return Run::Refusal(
            complaint.split_once("error: ").map_or(&*complaint, |it| it.1).to_owned(),
        );
    }
    Run::Crash(match line_with(&["Assertion", "LLVM ERROR", "UNREACHABLE", "panicked"]) {
        Some(line) => format!("{status}: {line}"),
        None => status.to_string(),
    })
}
