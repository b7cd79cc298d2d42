//! The trace that the Lean model of the legalizer replays. `docs/proof.md` describes both.

mod document;
mod numbering;
mod script;

use std::io::{self, Write};

use indexmap::IndexMap;
use pebble_ir::{Change, Module, Op, Value};

use self::document::{
    Document, Kind, OpId, PatternEntry, Record, Recording, Script, Step, ValueEntry, legality_name,
    refusal_name,
};
use self::numbering::{CAST_CYCLE, Numbering};
use self::script::Layout;
use crate::{Conversion, ConversionTarget, Event, Marking, Mode, Pattern, Refusal, ValueList};

/// Limits the module's size, since recording or replaying each attempt takes time linear in that
/// size.
const MOST_OPS: usize = 2000;

/// The error names the feature that the model does not support.
type Modelled<T> = Result<T, &'static str>;

#[derive(Default)]
pub(super) struct ReplayWriter {
    done: Vec<Recording>,
    current: Option<Box<Current>>,
}

impl ReplayWriter {
    pub(super) fn record(&mut self, module: &Module, event: Event<'_>) {
        if let Event::Started { conversion, .. } = event {
            self.current = Some(Box::new(Current::new(module, conversion)));
        }
        let Some(current) = &mut self.current else { return };
        current.recording.unmodelled = current.record(module, event).err();
        if current.recording.unmodelled.is_some() || matches!(event, Event::Finished { .. }) {
            self.done.extend(self.current.take().map(|current| current.recording));
        }
    }

    pub(super) fn write(self, out: &mut impl Write) -> io::Result<()> {
        let document = Document { format: "pebble-replay", version: 1, conversions: self.done };
        serde_json::to_writer(&mut *out, &document)?;
        writeln!(out)
    }
}

struct Current {
    recording: Recording,
    target: ConversionTarget,
    /// The address of each pattern, since two may have one name.
    patterns: Vec<usize>,
    numbering: Numbering,
    /// The layout from before the current pattern or fold.
    layout: Layout,
    /// The replacement of each value that was replaced by one value.
    stand_ins: IndexMap<Value, Value>,
    /// The numbers of operations and replacements at the start of each attempt in progress.
    marks: Vec<(usize, usize)>,
    /// Whether a cast of the driver may cancel one that was in the input, or that a pattern made.
    has_cast_of_cast: bool,
}

impl Current {
    fn new(module: &Module, conversion: &Conversion) -> Current {
        let patterns = conversion.patterns.iter().filter(|pattern| pattern.fits(module));
        let entry = |pattern: &Pattern| PatternEntry {
            name: pattern.name().to_owned(),
            root: pattern.root().to_owned(),
            benefit: pattern.current_benefit(),
            recursive: pattern.is_recursive(),
            generates: pattern.generated().map(str::to_owned).collect(),
        };
        let mut current = Current {
            recording: Recording {
                mode: conversion.mode.to_string(),
                folding: conversion.folding,
                pruning: conversion.pruning,
                patterns: patterns.clone().map(entry).collect(),
                ..Recording::default()
            },
            target: conversion.target.clone(),
            patterns: patterns.clone().map(address).collect(),
            numbering: Numbering::default(),
            layout: Layout::default(),
            stand_ins: IndexMap::new(),
            marks: Vec::new(),
            has_cast_of_cast: false,
        };
        for pattern in patterns {
            pattern.generated().chain([pattern.root()]).for_each(|name| current.add_kind(name));
        }
        current
    }

    fn record(&mut self, module: &Module, event: Event<'_>) -> Modelled<()> {
        let (mut asked, mut script) = (Vec::new(), None);
        let step = match event {
            Event::Started { conversion, worklist } => {
                asked = module.walk(module.root()).collect();
                self.start(module, conversion, worklist, &asked)?
            }
            Event::Entered { op, legality } => {
                asked.push(op);
                // Record the layout here, since a fold is reported only after it has run.
                if !legality.is_legal() {
                    self.layout = self.numbering.layout(module);
                }
                Step::Entered { op: self.numbering.id(op), legality: legality_name(legality) }
            }
            Event::Trying { pattern } => {
                self.marks.push((self.numbering.ops.len(), self.stand_ins.len()));
                if pattern.is_some() {
                    self.layout = self.numbering.layout(module);
                }
                let place = |pattern| self.patterns.iter().position(|&it| it == address(pattern));
                Step::Trying { pattern: pattern.and_then(place) }
            }
            Event::Returned { adaptor, changes, replaced, values, casts, gave_up } => {
                for &change in changes {
                    match change {
                        Change::Erased(_) => return Err("an op that is erased at once"),
                        Change::Created(op) if !casts.contains(&op) => asked.push(op),
                        _ => {}
                    }
                }
                self.add_ops(module, &asked)?;
                self.note_casts(module, casts, values);
                let mut edits = self.numbering.edits(module, &self.layout, changes)?;
                edits.extend(self.numbering.replacements(module, replaced, values)?);
                script = Some(Script { edits, gives_up: gave_up });
                let adaptor = adaptor.iter().map(|&value| self.operand(module, value));
                let adaptor = adaptor.collect::<Modelled<_>>()?;
                let first = |(old, new): &(Value, ValueList)| Some((*old, *new.first()?));
                self.stand_ins.extend(values.iter().filter_map(first));
                Step::Returned { adaptor }
            }
            Event::Committed => {
                self.marks.pop();
                Step::Committed
            }
            Event::Refused { refusal: Refusal::UnconvertibleOperand(..), .. } => {
                // The pattern was not run, so the last record has no adaptor to compare.
                self.recording.records.pop();
                return Err("a type without a conversion");
            }
            Event::Refused { refusal, .. } => {
                let (ops, stand_ins) = self.marks.pop().unwrap_or_default();
                self.numbering.ops.truncate(ops);
                self.stand_ins.truncate(stand_ins);
                Step::Refused { reason: refusal_name(refusal) }
            }
            Event::Left { legalized } => {
                let is_untried = matches!(
                    self.recording.records.last(),
                    Some(Record { step: Step::Entered { .. }, .. })
                );
                if self.marks.is_empty() && !is_untried {
                    self.layout = self.numbering.layout(module);
                }
                Step::Left { legalized }
            }
            Event::Connected { created } => return self.check_connection(module, created),
            Event::CastRemains { op, .. } => {
                return self.numbering.value(module, module.result(op, 0)).map(drop);
            }
            Event::Finished { succeeded, restored } => {
                self.add_output(module)?;
                Step::Finished { succeeded, restored }
            }
            _ => return Ok(()),
        };
        let accepted = self.accepted(module, &asked);
        self.recording.records.push(Record { step, accepted, script });
        Ok(())
    }

    fn start(
        &mut self,
        module: &Module,
        conversion: &Conversion,
        worklist: &[Op],
        all: &[Op],
    ) -> Modelled<Step> {
        if !conversion.rollback && conversion.mode != Mode::Analysis {
            return Err("a conversion without rollback");
        }
        if worklist.first() != Some(&module.root()) {
            return Err("a conversion of a part of the module");
        }
        self.add_ops(module, all)?;
        let entries = all.iter().map(|&op| self.numbering.entry(module, op));
        self.recording.input = entries.collect::<Modelled<_>>()?;
        self.layout = self.numbering.layout(module);
        self.recording.arguments = self.layout.retyped_blocks(module, &Layout::default());
        Ok(Step::Started { worklist: worklist.iter().map(|&op| self.numbering.id(op)).collect() })
    }

    fn add_kind(&mut self, name: &str) {
        if !self.recording.kinds.contains_key(name) {
            let marking = self.target.marking(name).to_string();
            let kind = Kind { marking, recursive: self.target.is_recursive(name) };
            self.recording.kinds.insert(name.to_owned(), kind);
        }
    }

    fn add_ops(&mut self, module: &Module, ops: &[Op]) -> Modelled<()> {
        if self.numbering.ops.len() + ops.len() > MOST_OPS {
            return Err("more than 2,000 ops, old and new");
        }
        self.numbering.ops.extend(ops);
        ops.iter().for_each(|&op| self.add_kind(module.name_of(op)));
        Ok(())
    }

    /// Describes an operand in an adaptor. The driver's casts keep their old input until the end,
    /// but the model sees the input's replacement immediately.
    fn operand(&mut self, module: &Module, mut value: Value) -> Modelled<ValueEntry> {
        for _ in 0..MOST_OPS {
            let Some(input) = self.numbering.cast_input(module, value)? else {
                return self.numbering.value(module, value);
            };
            value = input;
            while let Some(&later) = self.stand_ins.get(&value).filter(|&&later| later != value) {
                value = later;
            }
        }
        Err(CAST_CYCLE)
    }

    fn note_casts(&mut self, module: &Module, casts: &[Op], values: &[(Value, ValueList)]) {
        let inputs = casts.iter().flat_map(|&cast| module.operands(cast));
        let mut inputs = inputs.chain(values.iter().flat_map(|(_, new)| new));
        self.has_cast_of_cast |= inputs.any(|&it| self.numbering.is_given_cast(module, it));
    }

    /// Fails if the end of the conversion did more than redirect uses and create casts.
    fn check_connection(&mut self, module: &Module, created: &[Op]) -> Modelled<()> {
        if !created.iter().all(|&op| self.numbering.is_cast(module, op)) {
            return Err("an op that a materialization built");
        }
        if self.has_cast_of_cast {
            return Err("a cast of a cast that the driver did not make");
        }
        let layout = self.numbering.layout(module);
        let is_branch = |id| !module.successors(self.numbering.ops[id]).is_empty();
        if layout.retyped_ops(&self.layout).any(is_branch) {
            return Err("a branch that is fitted to a converted block");
        }
        Ok(())
    }

    fn add_output(&mut self, module: &Module) -> Modelled<()> {
        for op in module.walk(module.root()) {
            if !self.numbering.is_cast(module, op) {
                let is_cast = |&index: &usize| {
                    module
                        .defining_op(module.operand(op, index))
                        .is_some_and(|it| self.numbering.is_cast(module, it))
                };
                let casts = (0..module.operands(op).len()).filter(is_cast).collect();
                let entry = self.numbering.entry(module, op)?;
                self.recording.output.push((self.numbering.id(op), (entry, casts)));
            }
        }
        Ok(())
    }

    /// Returns the `ops` that satisfy a dynamic condition. It queries the target directly, so that
    /// the replay does not depend on the driver's answer.
    fn accepted(&self, module: &Module, ops: &[Op]) -> Vec<OpId> {
        let is_accepted = |&&op: &&Op| {
            self.target.marking(module.name_of(op)) == Marking::Dynamic
                && self.target.legality(module, op).is_legal()
        };
        ops.iter().filter(is_accepted).filter_map(|&op| self.numbering.find(op)).collect()
    }
}

fn address(pattern: &Pattern) -> usize {
    std::ptr::from_ref(pattern).addr()
}
