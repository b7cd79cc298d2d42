//! The solver's verdicts on pairs with memory, attributes, loops and recursion.
//!
//! A case in `inputs/*.pairs` starts with a line `;; VERDICT: name`. `[a|b]` stands for `a` in `@src` and
//! `b` in `@tgt`, and `@F` for the function itself. A line that starts with `;>` must be in the output.
//! The verdict `open` is that of a wrong pair for which no counterexample is expected.

use libtest_mimic::{Failed, Trial};
use regex_lite::Regex;

use crate::support;

const FILES: [&str; 4] = [
    include_str!("inputs/memory.pairs"),
    include_str!("inputs/attributes.pairs"),
    include_str!("inputs/induction.pairs"),
    include_str!("inputs/undef.pairs"),
];

pub fn trials() -> Vec<Trial> {
    let cases = FILES.into_iter().flat_map(|file| file.split(";; ").skip(1));
    let trial = |case: &'static str| {
        let (title, text) = case.split_once('\n').expect("a case has a title");
        let (verdict, _) = title.split_once(':').expect("a title has a verdict");
        support::needing(&["z3"], title, move || check(text, verdict))
    };
    cases.map(trial).collect()
}

fn check(text: &str, verdict: &str) -> Result<(), Failed> {
    let (declarations, function) = text.split_at(text.rfind("define ").ok_or("no function")?);
    let alternatives = Regex::new(r"\[([^\[\]|]*)\|([^\[\]|]*)\]")?;
    let side = |name, group| alternatives.replace_all(function, group).replace("@F", name);
    let file = format!("; ModuleID\n{declarations}{}{}", side("@src", "$1"), side("@tgt", "$2"));
    let mut command = support::command("pebble-check");
    let output = support::run(command.args(["pair", "--smt", "--timeout", "120", "-"]), &file);
    let said = String::from_utf8([output.stdout, output.stderr].concat())?;
    let statuses = [("valid", 0), ("invalid", 1), ("open", 3)];
    let expected = statuses.into_iter().find(|it| it.0 == verdict).ok_or("no such verdict")?.1;
    assert_eq!(output.status.code(), Some(expected), "{said}\n{file}");
    for line in text.lines().filter_map(|line| line.strip_prefix(";> ")) {
        assert!(said.contains(line), "{said}");
    }
    Ok(())
}
