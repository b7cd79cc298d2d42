//! The JSON form of a trace. `viewer/trace.d.ts` declares the same types for the page.
//!
//! Within a version, fields and kinds of step may be added, but none is changed or removed.

use serde::Serialize;

#[derive(Serialize)]
pub(super) struct Document {
    format: &'static str,
    version: u32,
    conversions: Vec<Recording>,
}

impl Document {
    pub(super) fn new(conversions: Vec<Recording>) -> Document {
        Document { format: "pebble-trace", version: 1, conversions }
    }
}

/// An index into [`Recording::ops`].
pub(super) type OpId = usize;

#[derive(Serialize)]
pub(super) struct Recording {
    pub mode: String,
    pub worklist: Vec<OpId>,
    pub ops: Vec<OpEntry>,
    /// Every line that the listing ever has.
    pub lines: Vec<Line>,
    pub steps: Vec<Step>,
    pub graph: Graph,
    /// The first step that has no listing, if the trace is too long.
    pub cut_at: Option<usize>,
}

#[derive(Serialize)]
pub(super) struct OpEntry {
    pub name: String,
    pub at: Option<String>,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
pub(super) struct Line {
    pub indent: usize,
    pub text: String,
    /// The operation that starts on this line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub op: Option<OpId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub legality: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Step {
    #[serde(flatten)]
    pub kind: StepKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edit: Option<Edit>,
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
    },
    Committed,
    Refused {
        reason: String,
        rolled_back: bool,
    },
    Left {
        legalized: bool,
    },
    CastRemains {
        op: OpId,
        reason: String,
    },
    Finished {
        succeeded: bool,
        restored: bool,
    },
}

/// How a step changes the listing: `remove` lines go from `at` on, and `insert` takes their place.
#[derive(Serialize)]
pub(super) struct Edit {
    pub at: usize,
    pub remove: usize,
    /// Indices into [`Recording::lines`].
    pub insert: Vec<usize>,
}

#[derive(Serialize)]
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
