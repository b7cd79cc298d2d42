//! The JSON of a trace for replay. `proof/Replay/Trace.lean` declares the same types.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::{Legality, Refusal};

/// Operations are numbered in order of creation. A rollback frees their numbers.
pub(super) type OpId = usize;
pub(super) type BlockId = usize;

#[derive(Serialize)]
pub(super) struct Document {
    pub format: &'static str,
    pub version: u32,
    pub conversions: Vec<Recording>,
}

#[derive(Default, Serialize)]
pub(super) struct Recording {
    pub mode: String,
    pub folding: bool,
    pub pruning: bool,
    pub patterns: Vec<PatternEntry>,
    pub kinds: BTreeMap<String, Kind>,
    /// The operations in textual order, which is also the order of their numbers.
    pub input: Vec<OpEntry>,
    /// The types of the arguments of each block of the input.
    pub arguments: Vec<(BlockId, Vec<String>)>,
    pub records: Vec<Record>,
    /// Each operation, with the indices of the operands that come from the driver's casts.
    pub output: Vec<(OpId, (OpEntry, Vec<usize>))>,
    /// Something the conversion did that the model cannot express. The recording stops there.
    pub unmodelled: Option<&'static str>,
}

#[derive(Serialize)]
pub(super) struct PatternEntry {
    pub name: String,
    pub root: String,
    pub benefit: u16,
    pub recursive: bool,
    pub generates: Vec<String>,
}

/// How the target marks the operations of one name.
#[derive(Serialize)]
pub(super) struct Kind {
    pub marking: String,
    pub recursive: bool,
}

#[derive(Serialize)]
pub(super) struct OpEntry {
    pub name: String,
    /// The operation's properties, attributes and types.
    pub attributes: Vec<Attribute>,
    pub operands: Vec<ValueEntry>,
    pub regions: Vec<Vec<BlockId>>,
    pub successors: Vec<BlockId>,
    pub block: BlockId,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Attribute {
    Text { text: String },
    OperandType { r#type: String },
    ResultType { r#type: String },
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
pub(super) struct ValueEntry {
    pub owner: Owner,
    pub index: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Owner {
    Op { id: OpId },
    Block { id: BlockId },
}

/// A step of the driver, which the model must reproduce, and the inputs that the model gets for it.
#[derive(Serialize)]
pub(super) struct Record {
    pub step: Step,
    /// The operations of this step that satisfy the target's dynamic condition.
    pub accepted: Vec<OpId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub script: Option<Script>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Step {
    Started {
        worklist: Vec<OpId>,
    },
    Entered {
        op: OpId,
        legality: &'static str,
    },
    /// A fold has no pattern.
    Trying {
        pattern: Option<usize>,
    },
    Returned {
        adaptor: Vec<ValueEntry>,
    },
    Committed,
    Refused {
        reason: &'static str,
    },
    Left {
        legalized: bool,
    },
    Finished {
        succeeded: bool,
        restored: bool,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Script {
    pub edits: Vec<Edit>,
    pub gives_up: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Edit {
    Create {
        op: OpEntry,
        before: Option<OpId>,
    },
    Modify {
        id: OpId,
        attributes: Vec<Attribute>,
        operands: Vec<ValueEntry>,
        successors: Vec<BlockId>,
    },
    SetOperands {
        id: OpId,
        operands: Vec<ValueEntry>,
    },
    SetRegions {
        id: OpId,
        regions: Vec<Vec<BlockId>>,
    },
    SetArguments {
        block: BlockId,
        types: Vec<String>,
    },
    Move {
        id: OpId,
        block: BlockId,
        before: Option<OpId>,
    },
    Replace {
        id: OpId,
        values: Vec<ValueEntry>,
    },
    ReplaceValues {
        owner: Owner,
        values: Vec<ValueEntry>,
    },
}

pub(super) fn legality_name(legality: Legality) -> &'static str {
    match legality {
        Legality::Legal => "legal",
        Legality::RecursivelyLegal => "recursivelyLegal",
        Legality::Illegal => "illegal",
        Legality::DynamicallyIllegal => "dynamicallyIllegal",
        Legality::Unmarked => "unmarked",
    }
}

pub(super) fn refusal_name(refusal: &Refusal) -> &'static str {
    match refusal {
        Refusal::Mismatch(_) | Refusal::UnconvertibleOperand(..) => "mismatch",
        Refusal::Illegal(_) => "illegal",
        Refusal::Unchanged => "unchanged",
        Refusal::Cycle => "cycle",
        Refusal::OverLimit => "overLimit",
        Refusal::Pruned => "pruned",
    }
}
