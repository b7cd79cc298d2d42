//! The JSON form of a trace. `viewer/trace.d.ts` declares the same types for the page.
//!
//! Within a version, fields and kinds of step may be added, but none is changed or removed.

use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Document {
    format: &'static str,
    version: u32,
    conversions: Vec<Recording>,
    /// What passes did outside any conversion.
    other_passes: Vec<Recording>,
    /// Errors that did not come from a pass, such as those of the parser or the verifier.
    errors: Vec<String>,
}

impl Document {
    pub(super) fn new(recordings: Vec<Recording>, errors: Vec<String>) -> Document {
        let (other_passes, conversions) = recordings.into_iter().partition(|it| it.mode == NO_MODE);
        Document { format: "pebble-trace", version: 1, conversions, other_passes, errors }
    }
}

/// An index into [`Recording::ops`].
pub(super) type OpId = usize;

/// The mode of a recording that is not a conversion.
pub(super) const NO_MODE: &str = "pass";

#[derive(Default, Serialize)]
pub(super) struct Recording {
    /// The recording's position among all conversions and other passes.
    pub order: usize,
    pub pass: Option<String>,
    pub rollback: bool,
    pub succeeded: bool,
    /// Whether the IR's text at the end differs from that at the start.
    pub changed: bool,
    pub failures: Vec<Failure>,
    /// How many more failures there are.
    pub omitted: usize,
    pub mode: String,
    pub worklist: Vec<OpId>,
    pub ops: Vec<OpEntry>,
    /// Every line that appears in the listing at any step.
    pub lines: Vec<Line>,
    pub steps: Vec<Step>,
    pub graph: Graph,
    /// The first step that has no listing, if the trace is too long.
    pub cut_at: Option<usize>,
}

#[derive(Serialize)]
pub(super) struct Failure {
    /// The name of the operation or cast, if one is the cause.
    pub op: Option<String>,
    pub function: Option<String>,
    /// `FILE:LINE:COL`.
    pub at: Option<String>,
    pub message: String,
    /// The attempts, and any advice.
    pub notes: Vec<String>,
    /// The step that shows the failure, unless it is outside the traced function.
    pub step: Option<usize>,
}

#[derive(Serialize)]
pub(super) struct OpEntry {
    pub name: String,
    pub at: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Line {
    pub indent: usize,
    pub text: String,
    /// The operation that starts on this line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub op: Option<OpId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub legality: Option<String>,
    /// The terminators that the custom syntax omits from the operation that ends on this line.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub implicit: Vec<OpId>,
}

#[derive(Serialize)]
pub(super) struct Step {
    #[serde(flatten)]
    pub kind: StepKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edit: Option<Edit>,
    /// Replaces `edit` from step `cut_at` on, where only failures and the last step include the IR.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub jump: Option<Edit>,
    /// The casts and materializations created since the previous step, for the operations that
    /// remain.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub connected: Vec<OpId>,
}

/// The names of a replaced value and of its replacements.
#[derive(Serialize)]
pub(super) struct Substitution {
    pub old: String,
    pub new: Vec<String>,
}

impl std::fmt::Display for Substitution {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.new[..] {
            [] => write!(out, "{} is dropped", self.old),
            new => write!(out, "{} becomes {}", self.old, new.join(", ")),
        }
    }
}

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub(super) enum StepKind {
    Started,
    Entered {
        op: OpId,
        legality: String,
    },
    /// A fold has no pattern.
    Trying {
        pattern: Option<String>,
        benefit: Option<u16>,
    },
    Rewrote {
        created: Vec<OpId>,
        modified: Vec<OpId>,
        replaced: Vec<OpId>,
        values: Vec<Substitution>,
    },
    Committed,
    Refused {
        reason: String,
        rolled_back: bool,
    },
    Left {
        legalized: bool,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        untried: Vec<String>,
    },
    CastRemains {
        op: OpId,
        reason: String,
    },
    /// Only in [`Document::other_passes`].
    Simplified {
        op: Option<OpId>,
        by: &'static str,
        pattern: Option<String>,
        values: Vec<Substitution>,
    },
    Finished {
        succeeded: bool,
        restored: bool,
    },
}

/// How a step changes the listing: `remove` lines starting at `at` are replaced by `insert`.
#[derive(Default, Serialize)]
pub(super) struct Edit {
    pub at: usize,
    pub remove: usize,
    /// Indices into [`Recording::lines`].
    pub insert: Vec<usize>,
    /// In a jump, the listed operations that the conversion has created so far.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub created: Vec<OpId>,
    /// In a jump, the listed operations that the conversion has replaced so far.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replaced: Vec<OpId>,
}

#[derive(Default, Serialize)]
pub(super) struct Graph {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

#[derive(Serialize)]
pub(super) struct Node {
    pub name: String,
    pub marking: String,
    pub dead_end: bool,
    pub on_cycle: bool,
}

#[derive(Serialize)]
pub(super) struct Edge {
    pub from: String,
    pub to: String,
    pub pattern: String,
    pub benefit: u16,
}
