//! Runs the `// RUN:` lines of each `.mlir` file under this folder.
//!
//! A line is a pipeline of programs. `not` in front of one expects an exit status other than 0,
//! `exits N` expects that status, and `2>&1` joins its standard error to its output. `%s` is the
//! file, `%S` its folder and `%t` a fresh path. A line that ends in `\` goes on in the next.
//! `FileCheck` is built in.

#[path = "../support/mod.rs"]
mod support;

use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

use clap::Parser;
use libtest_mimic::{Failed, Trial};
use litcheck_filecheck::litcheck::diagnostics::miette::NarratableReportHandler;
use litcheck_filecheck::{Config, Options, Test, litcheck, source_file};

const FILECHECK: &str = "FileCheck";

fn main() {
    let files = walkdir::WalkDir::new("tests/filetests").sort_by_file_name().into_iter();
    let paths = files.map(|entry| entry.expect("the folder can be read").into_path());
    let is_test = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "mlir");
    support::main(paths.filter(is_test).flat_map(trials).collect());
}

/// The lines that need only our programs make one test. If others need more, all make a second.
fn trials(path: PathBuf) -> Vec<Trial> {
    let name = path.strip_prefix("tests/filetests").expect("it is under the folder").display();
    let text = std::fs::read_to_string(&path).expect("a test is UTF-8");
    let pipelines = pipelines(&text);
    let outside: Vec<&str> =
        pipelines.iter().flatten().filter_map(Stage::outside_program).collect();
    let is_own = |stages: &&Vec<Stage>| stages.iter().all(|it| it.outside_program().is_none());
    let leading: Vec<_> = pipelines.iter().take_while(is_own).cloned().collect();
    let trial = |programs: &[&str], name: String, pipelines: Vec<Vec<Stage>>| {
        let path = path.clone();
        support::needing(programs, name, move || run_file(&path, &pipelines))
    };
    let whole = trial(&outside, name.to_string(), pipelines.clone());
    if whole.has_ignored_flag() && !leading.is_empty() {
        return vec![trial(&[], format!("{name} (first lines)"), leading), whole];
    }
    vec![whole]
}

#[derive(Clone)]
enum Status {
    Exactly(i32),
    Failure,
}

/// One program of a pipeline.
#[derive(Clone)]
struct Stage {
    words: Vec<String>,
    status: Status,
    joins_errors: bool,
}

impl Stage {
    fn new(words: &[String]) -> Stage {
        let (status, words) = match words {
            [not, rest @ ..] if not == "not" => (Status::Failure, rest),
            [exits, code, rest @ ..] if exits == "exits" => {
                (Status::Exactly(code.parse().expect("`exits` takes a number")), rest)
            }
            _ => (Status::Exactly(0), words),
        };
        let kept: Vec<String> = words.iter().filter(|word| *word != "2>&1").cloned().collect();
        Stage { joins_errors: kept.len() < words.len(), words: kept, status }
    }

    fn outside_program(&self) -> Option<&str> {
        Some(&*self.words[0]).filter(|name| *name != FILECHECK && !name.starts_with("pebble-"))
    }

    fn run(&self, words: &[String], input: Vec<u8>) -> Result<Vec<u8>, Failed> {
        let (mut output, mut errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
        let status = support::command(&words[0])
            .args(&words[1..])
            .stdin(support::file_with(input))
            .stdout(output.try_clone()?)
            .stderr(if self.joins_errors { &output } else { &errors }.try_clone()?)
            .status()?;
        let (output, errors) = (contents(&mut output)?, contents(&mut errors)?);
        let is_expected = match self.status {
            Status::Exactly(code) => status.code() == Some(code),
            // A panic exits with 101, as a trap does: tests of traps say `exits 101`.
            Status::Failure => status.code().is_some_and(|code| code != 0 && code != 101),
        };
        if is_expected {
            return Ok(output);
        }
        let written = String::from_utf8_lossy(&[output, errors].concat()).into_owned();
        Err(format!("{}: {status}\n{written}", words.join(" ")).into())
    }
}

fn contents(file: &mut std::fs::File) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn pipelines(text: &str) -> Vec<Vec<Stage>> {
    let lines = text.lines().filter_map(|line| line.strip_prefix("// RUN:"));
    let script = lines.collect::<Vec<_>>().join("\n").replace("\\\n", " ");
    let stages = |line| {
        let words = shlex::split(line).expect("the quotes of a RUN line are closed");
        words.split(|word| word == "|").map(Stage::new).collect()
    };
    script.lines().map(stages).collect()
}

fn run_file(path: &Path, pipelines: &[Vec<Stage>]) -> Result<(), Failed> {
    if pipelines.is_empty() {
        return Err("the file has no RUN line".into());
    }
    let scratch = tempfile::tempdir()?;
    let expand = |word: &String| {
        word.replace("%s", &path.to_string_lossy())
            .replace("%S", &path.parent().unwrap_or(path).to_string_lossy())
            .replace("%t", &scratch.path().join("t").to_string_lossy())
    };
    for stages in pipelines {
        stages.iter().try_fold(Vec::new(), |input, stage| {
            let words: Vec<String> = stage.words.iter().map(expand).collect();
            if words[0] == FILECHECK {
                file_check(&words[1], &words[2..], &input).map(|()| Vec::new())
            } else {
                stage.run(&words, input)
            }
        })?;
    }
    Ok(())
}

fn file_check(path: &str, flags: &[String], input: &[u8]) -> Result<(), Failed> {
    let config = Config { options: Options::try_parse_from(flags)?, ..Config::default() };
    let input = String::from_utf8_lossy(input);
    // As in LLVM's FileCheck, any run of spaces is one space.
    let spaces =
        regex_lite::Regex::new(if config.options.strict_whitespace { " " } else { "[ \t]+" })?;
    let load = |name: &str, text: &str| {
        source_file!(config, name.to_owned(), spaces.replace_all(text, " ").into_owned())
    };
    let checks = load(path, &std::fs::read_to_string(path)?);
    let Err(report) = Test::new(checks, &config).verify(load("input", &input)) else {
        return Ok(());
    };
    let mut text = String::new();
    NarratableReportHandler::new().with_context_lines(0).render_report(&mut text, &*report)?;
    let failures = text.split("Advice: the input that was checked").next().unwrap_or_default();
    Err(format!("{failures}\nThe input was:\n{input}").into())
}
