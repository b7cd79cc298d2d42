//! Runs each `console` block of the guide and the rule manual in `docs/lecture`, and compares what
//! it shows with what the commands write. With `UPDATE_DOCS=1` the pages take the new output.

use std::io::{Read, Seek};
use std::path::{Path, PathBuf};

use libtest_mimic::{Failed, Trial};

use crate::support;

const OPENING: &str = "```console\n";
const CLOSING: &str = "```\n";

pub fn trials() -> Vec<Trial> {
    let page = |name| Trial::test(format!("page::{name}"), move || check_page(name));
    vec![page("lecture.md"), page("rules.md"), Trial::test("page::rule_blocks", check_rule_blocks)]
}

fn docs() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("docs")
}

fn check_page(name: &str) -> Result<(), Failed> {
    let path = docs().join(name);
    let page = std::fs::read_to_string(&path)?;
    let (head, blocks) = page.split_once(OPENING).ok_or("the page has no example")?;
    let mut updated = head.to_owned();
    let mut differences = String::new();
    for block in blocks.split(OPENING) {
        let (shown, prose) = block.split_once(CLOSING).ok_or("a block is not closed")?;
        let commands = shown.lines().filter_map(|line| line.strip_prefix("$ "));
        let real = commands.map(transcript).collect::<Result<String, _>>()?;
        if real != shown {
            differences += &format!("the page shows\n{shown}\nbut the truth is\n{real}\n");
        }
        updated.extend([OPENING, &real, CLOSING, prose]);
    }
    if std::env::var_os("UPDATE_DOCS").is_some() {
        return Ok(std::fs::write(path, updated)?);
    }
    if differences.is_empty() { Ok(()) } else { Err(differences.into()) }
}

/// The command `line` and its output, as a terminal shows them.
fn transcript(line: &str) -> Result<String, Failed> {
    let folder = docs().join("lecture");
    let words = shlex::split(line).ok_or("a quote is not closed")?;
    let mut output = String::new();
    if words[0] == "cat" {
        output = std::fs::read_to_string(folder.join(&words[1]))?;
    } else {
        let mut terminal = tempfile::tempfile()?;
        let mut command = support::command(&words[0]);
        command.args(&words[1..]).current_dir(folder);
        let status =
            command.stdout(terminal.try_clone()?).stderr(terminal.try_clone()?).status()?;
        terminal.rewind()?;
        terminal.read_to_string(&mut output)?;
        let complains = output.contains("error: ") || output.contains("invalid: ");
        assert_eq!(status.code(), Some(complains.into()), "{line}\n{output}");
    }
    Ok(format!("$ {line}\n{}\n", output.trim_end()))
}

/// The rules that the manual holds up as models must be right.
fn check_rule_blocks() -> Result<(), Failed> {
    let page = std::fs::read_to_string(docs().join("rules.md"))?;
    let blocks = page.split("```rules\n").skip(1).filter_map(|rest| rest.split(CLOSING).next());
    let rules = format!("version 1\n{}", blocks.collect::<String>());
    let table = support::output_of("pebble-check", &["rules", "--widths=1..4"], &rules);
    let count = rules.matches("\nrule ").count();
    assert!(table.ends_with(&format!("{count} checked: {count} exhaustive\n")), "{table}");
    Ok(())
}
