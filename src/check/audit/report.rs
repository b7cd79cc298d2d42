//! Reports the findings of an audit as text, as JSON and as files.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use indexmap::IndexMap;
use pebble_ir::{Diagnostic, Module, Traits};
use pebble_refine::Verdict;
use serde_json::json;

use super::case::Case;
use super::judge::{Fault, Outcome};
use super::tool::Tool;
use crate::check::Exit;
use crate::cli;

const LABELS: [&str; 6] = ["exhaustive", "proved", "bounded", "sampled", "unknown", "invalid"];
/// The text report lists at most this many of the reasons why something was not judged.
const MOST_REASONS: usize = 5;

#[derive(Default)]
pub(super) struct Report {
    pub findings: Vec<Finding>,
    inputs: u64,
    /// The number of functions with each verdict in [`LABELS`].
    verdicts: [u64; 6],
    unjudged: u64,
    /// How often each reason left an input unjudged, or a function unknown.
    reasons: IndexMap<String, u64>,
}

pub(super) struct Finding {
    pub fault: Fault,
    /// The names of the relevant ops. Findings with the same ops and symptom count as duplicates.
    pub ops: BTreeSet<String>,
    pub case: Case,
    pub outcome: Outcome,
    /// The tool's output for the case.
    pub output: String,
    /// The file or the seed that it was shrunk from.
    pub origin: String,
    /// The number of failures that shrank to these ops.
    pub count: u64,
    /// The number of later failures that contained these ops before shrinking. `unshrunk` counts
    /// those that were not shrunk.
    pub suspects: u64,
    pub unshrunk: u64,
}

/// Returns the names of the ops in `module`, except those that any function has, such as returns
/// and constants.
pub(super) fn telling_ops(module: &Module) -> BTreeSet<String> {
    let is_telling = |&op: &_| {
        let is_frame = [Traits::SYMBOL, Traits::SYMBOL_TABLE, Traits::TERMINATOR]
            .into_iter()
            .any(|it| module.has_traits(op, it));
        (!is_frame || module.successors(op).len() > 1) && module.definition(op).constant.is_none()
    };
    module.walk(module.root()).filter(is_telling).map(|op| module.name_of(op).to_owned()).collect()
}

impl Finding {
    fn kind(&self) -> &'static str {
        match self.fault {
            Fault::WrongCode => "wrong code",
            Fault::Crash => "crash",
            Fault::Hang => "hang",
        }
    }

    fn reason(&self) -> String {
        match (&self.outcome, self.outcome.first_invalid()) {
            (_, Some((_, Verdict::Invalid(counterexample)))) => counterexample.reason.to_string(),
            (Outcome::Crash(how), _) => how.clone(),
            _ => "the tool did not end in time".to_owned(),
        }
    }

    /// Returns the name of its file. The name includes a hash of the command and the input, so that
    /// a later audit does not overwrite a different finding.
    fn file_name(&self, tool: &Tool) -> String {
        let bytes = tool.command_for("").into_bytes().into_iter().chain(self.case.text.bytes());
        let hash = bytes
            .fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        format!("{}-{hash:08x}.{}", self.kind().replace(' ', "-"), self.case.extension())
    }

    /// Returns the input, with comments that describe the fault.
    fn text(&self, tool: &Tool) -> String {
        let mut head = format!("{}: {}\nfrom: {}", self.kind(), self.reason(), self.origin);
        if self.count > 1 {
            let _ = write!(head, ", and {} more that shrink to the same ops", self.count - 1);
        }
        if self.unshrunk > 0 {
            let _ =
                write!(head, "; not shrunk: {} more with these ops among others", self.unshrunk);
        }
        let _ = writeln!(head, "\ncommand: {}", tool.command_for(&self.file_name(tool)));
        let mut tail = String::new();
        if let Some((name, Verdict::Invalid(counterexample))) = self.outcome.first_invalid() {
            let _ = write!(head, "function: @{name}\n{}", counterexample.details());
            tail = format!("the tool gives:\n{}", self.output.trim_end());
        }
        let mark = if self.case.is_llvm_ir { ";" } else { "//" };
        let comment = |text: &str| {
            let lines = text.split_terminator(['\n', '\r']).map(|line| format!("{mark} {line}"));
            lines.map(|line| line.trim_end().to_owned() + "\n").collect::<String>()
        };
        format!("{}{}\n{}", comment(&head), self.case.text.trim_end(), comment(&tail))
    }

    pub fn save(&self, tool: &Tool, folder: &Path) -> Result<(), Diagnostic> {
        let path = folder.join(self.file_name(tool));
        cli::write_to(&path, |file| file.write_all(self.text(tool).as_bytes()))
    }

    fn json(&self, tool: &Tool) -> serde_json::Value {
        let counterexample = self.outcome.first_invalid().and_then(|(name, verdict)| {
            let Verdict::Invalid(it) = verdict else { return None };
            Some(json!({"function": name, "call": it.call(), "details": it.details()}))
        });
        json!({
            "kind": self.kind(),
            "reason": self.reason(),
            "ops": self.ops,
            "from": self.origin,
            "count": self.count,
            "unshrunk": self.unshrunk,
            "file": self.file_name(tool),
            "command": tool.command_for(&self.file_name(tool)),
            "input": self.case.text,
            "output": self.output,
            "counterexample": counterexample,
        })
    }
}

impl Report {
    pub fn count(&mut self, outcome: &Outcome) {
        self.inputs += 1;
        let mut note = |why: &String| *self.reasons.entry(why.clone()).or_default() += 1;
        match outcome {
            Outcome::Judged(verdicts) => {
                for (_, verdict) in verdicts {
                    let position = LABELS.iter().position(|&it| it == verdict.label());
                    self.verdicts[position.unwrap_or(4)] += 1;
                    if let Verdict::Unknown(why) = verdict {
                        note(why);
                    }
                }
            }
            Outcome::Unjudged(why) => {
                self.unjudged += 1;
                note(why);
            }
            Outcome::Crash(_) | Outcome::Hang => self.unjudged += 1,
        }
    }

    /// Whether to attribute a failure with `ops` to an existing finding without shrinking it.
    /// Shrinking takes most of the time, so among the failures that contain a finding's ops, only
    /// the 1st, 2nd, 4th and so on are shrunk.
    pub fn passes_over(&mut self, outcome: &Outcome, ops: &BTreeSet<String>) -> bool {
        let likely = self
            .findings
            .iter_mut()
            .filter(|it| it.outcome.is_like(outcome) && it.ops.is_subset(ops));
        let Some(likely) = likely.max_by_key(|it| it.count + it.unshrunk) else { return false };
        likely.suspects += 1;
        let is_passed_over = !likely.suspects.is_power_of_two();
        likely.unshrunk += u64::from(is_passed_over);
        is_passed_over
    }

    pub fn sort(&mut self) {
        self.findings.sort_by_key(|it| it.fault);
        self.reasons.sort_by(|_, a, _, b| b.cmp(a));
    }

    pub fn exit(&self, is_strict: bool) -> Exit {
        let [exhaustive, proved, bounded, sampled, unknown, _] = self.verdicts;
        match self.findings.iter().map(|it| it.fault).min() {
            Some(Fault::WrongCode) => Exit::Invalid,
            Some(_) => Exit::ToolBroke,
            None if exhaustive + proved + bounded + sampled == 0 => Exit::Unknown,
            None if is_strict && bounded + sampled + unknown + self.unjudged > 0 => Exit::Unknown,
            None => Exit::Valid,
        }
    }

    pub fn text(&self, tool: &Tool) -> String {
        let mut text: String = self.findings.iter().map(|it| it.text(tool) + "\n").collect();
        for (why, count) in self.reasons.iter().take(MOST_REASONS) {
            let _ = writeln!(text, "not judged ({count}): {why}");
        }
        let verdicts =
            LABELS.iter().zip(self.verdicts).map(|(label, count)| format!("{count} {label}"));
        let found = |fault| self.findings.iter().filter(|it| it.fault == fault).count();
        text + &format!(
            "inputs: {}, of which {} not judged\nfunctions: {}\nfindings: {} wrong code, {} crash, {} hang\n",
            self.inputs,
            self.unjudged,
            Vec::from_iter(verdicts).join(", "),
            found(Fault::WrongCode),
            found(Fault::Crash),
            found(Fault::Hang),
        )
    }

    pub fn json(&self, tool: &Tool) -> String {
        let verdicts = LABELS.iter().zip(self.verdicts).map(|(&label, count)| (label, count));
        let reasons =
            self.reasons.iter().map(|(why, count)| json!({"reason": why, "count": count}));
        let report = json!({
            "version": 1,
            "inputs": self.inputs,
            "inputs_not_judged": self.unjudged,
            "functions": serde_json::Value::from_iter(verdicts),
            "not_judged": Vec::from_iter(reasons),
            "findings": Vec::from_iter(self.findings.iter().map(|it| it.json(tool))),
        });
        format!("{report:#}\n")
    }
}
