//! Turns one side of a pair into a graph: branches become masks, and calls are inlined.
//!
//! Blocks are visited in reverse postorder, each with the mask of the lanes that reach it. A
//! program with loops becomes one loop over all its blocks. One pass of that loop is a *lap*, and a
//! backward edge defers its lanes to the next lap. Values that merge at a block are carried from
//! lap to lap. All other values are recomputed from those, and come out the same for a lane that is
//! waiting.
//!
//! A lane that reaches something unsupported, such as a global or an unknown call, is dropped from
//! its mask. It reaches no end, so the scalar engine checks it instead.

use pebble_ir::meaning::code::{
    Address, BinaryOp, Body, Call, Contents, Edge, Global, Inst, Obscurity, Reg, SymbolKind,
    Terminator, Text,
};
use pebble_ir::meaning::{Sort, Stream};

use super::graph::{Carried, FALSE, Graph, Id, Loop, Node, TRUE};
use super::locals::Locals;
use crate::{End, Routine, Trap};

const DEEPEST_CALL: usize = 8;
/// Past this many steps in one lap, further calls are not inlined.
const MOST_STEPS: u64 = 20_000;

/// A mask of lanes, and the values that they pass to a block or return.
#[derive(Clone)]
pub struct Arrival {
    pub mask: Id,
    pub values: Vec<Id>,
}

/// The lanes that end in each way.
pub struct Ends {
    pub returned: Arrival,
    pub undefined: Id,
    /// Traps, aborts and exits.
    pub others: Vec<(End, Id)>,
    /// The writes, in the order in which any one lane makes them.
    pub writes: Vec<Write>,
}

/// Output of the lanes in `mask`.
pub struct Write {
    pub mask: Id,
    pub stream: Stream,
    /// The text, whose register stands for `value`.
    pub text: Text,
    pub value: Id,
}

/// What lanes do at a nondeterministic choice.
#[derive(Clone, Copy, PartialEq)]
pub enum Choices {
    /// They choose zero. This suits the source, where one outcome that allows the target's is
    /// enough.
    Zero,
    /// They drop out. This suits the target, where every outcome must be checked.
    Drop,
}

/// Flattens `routine` and returns its ends, or `None` if a run might exceed `most_steps`. The lanes
/// in `ignored` may be left out.
pub fn flatten(
    graph: &mut Graph,
    routine: &Routine,
    inputs: &[Id],
    ignored: Id,
    choices: Choices,
    most_steps: u64,
) -> Option<Ends> {
    let goes_back = |body: &Body| {
        body.blocks
            .iter()
            .zip(0..)
            .any(|(block, index)| block.end.0.edges().any(|edge| edge.target.0 <= index))
    };
    let loops = routine.bodies().any(goes_back);
    // One lane that never ends would keep its whole batch going.
    let entering = graph.unless(TRUE, ignored);
    let start = graph.nodes.len();
    let mut side = Flattener {
        graph,
        routine,
        choices,
        loops,
        carried: Vec::new(),
        locals: Locals::default(),
        writes: Vec::new(),
        again: FALSE,
        undefined: FALSE,
        others: Vec::new(),
        steps: 0,
    };
    let mask = if loops { side.carry(entering, FALSE).0 } else { TRUE };
    let returned =
        side.body(routine.body(routine.entry())?, Arrival { mask, values: inputs.to_vec() }, 0);
    let mut returned = returned.unwrap_or(Arrival { mask: FALSE, values: Vec::new() });
    returned.mask = side.ever(returned.mask);
    let undefined = side.ever(side.undefined);
    let others = std::mem::take(&mut side.others)
        .into_iter()
        .map(|(end, mask)| (end, side.ever(mask)))
        .collect();

    let Flattener { mut carried, again, steps, writes, .. } = side;
    if loops {
        for Carried { next, .. } in &mut carried {
            if let (Node::Variable(_), sort) = graph.nodes[*next] {
                *next = graph.add(Node::Copy(*next), sort);
            }
        }
        graph.loops.push(Loop {
            nodes: start..graph.nodes.len(),
            carried,
            again,
            most_laps: most_steps / steps,
        });
    }
    (steps <= most_steps).then_some(Ends { returned, undefined, others, writes })
}

pub struct Flattener<'a> {
    pub graph: &'a mut Graph,
    pub routine: &'a Routine,
    choices: Choices,
    pub loops: bool,
    pub carried: Vec<Carried>,
    pub locals: Locals,
    writes: Vec<Write>,
    /// The lanes that go on in the next lap.
    again: Id,
    undefined: Id,
    others: Vec<(End, Id)>,
    /// An upper bound on the steps that the scalar engine needs for the work of one lap.
    pub steps: u64,
}

/// One inlined call.
pub struct Frame<'a> {
    pub body: &'a Body,
    /// Whether the current block may be in a loop of this body.
    pub has_looped: bool,
    /// The node of each register; `None` for a wide one.
    nodes: Vec<Option<Id>>,
    arrivals: Vec<Vec<Arrival>>,
    /// For each loop header, the positions in `carried` of its mask and then its parameters.
    headers: Vec<Vec<usize>>,
    returns: Vec<Arrival>,
}

impl Frame<'_> {
    pub fn node(&self, reg: Reg) -> Option<Id> {
        self.nodes[reg.0 as usize]
    }

    fn nodes(&self, regs: impl IntoIterator<Item = Reg>) -> Option<Vec<Id>> {
        regs.into_iter().map(|reg| self.node(reg)).collect()
    }

    pub fn bind(&mut self, regs: impl IntoIterator<Item = Reg>, values: Vec<Id>) {
        regs.into_iter()
            .zip(values)
            .for_each(|(reg, value)| self.nodes[reg.0 as usize] = Some(value));
    }
}

impl Flattener<'_> {
    /// Adds a loop-carried variable, and returns it with its position in `carried`.
    pub fn carry(&mut self, first: Id, next: Id) -> (Id, usize) {
        let variable = self.graph.variable(self.graph.sort(first));
        self.carried.push(Carried { variable, first, next });
        (variable, self.carried.len() - 1)
    }

    /// The lanes that are in `mask` in any lap so far.
    fn ever(&mut self, mask: Id) -> Id {
        if !self.loops || mask == FALSE {
            return mask;
        }
        let (earlier, position) = self.carry(FALSE, FALSE);
        self.carried[position].next = self.graph.or(earlier, mask);
        self.carried[position].next
    }

    /// Merges arrivals. For a loop header, `slots` receives the positions of its carried variables.
    fn merge(
        &mut self,
        arrivals: &[Arrival],
        mut slots: Option<&mut Vec<usize>>,
    ) -> Option<Arrival> {
        let first = arrivals.first()?;
        let mut mask =
            arrivals.iter().fold(FALSE, |mask, arrival| self.graph.or(mask, arrival.mask));
        if let Some(slots) = &mut slots {
            let (waiting, position) = self.carry(FALSE, FALSE);
            mask = self.graph.or(mask, waiting);
            slots.push(position);
        }
        let value = |(index, &value): (usize, &Id)| {
            if slots.is_none() && arrivals.iter().all(|arrival| arrival.values[index] == value) {
                return value;
            }
            let zero = self.graph.add(Node::Constant(0), self.graph.sort(value));
            let carried = self.loops.then(|| self.carry(zero, zero));
            let otherwise = carried.map_or(value, |(variable, _)| variable);
            let choose = |otherwise, arrival: &Arrival| {
                self.graph.select(arrival.mask, arrival.values[index], otherwise)
            };
            let merged = arrivals.iter().fold(otherwise, choose);
            if let Some((_, position)) = carried {
                self.carried[position].next = merged;
                slots.iter_mut().for_each(|slots| slots.push(position));
            }
            merged
        };
        Some(Arrival { mask, values: first.values.iter().enumerate().map(value).collect() })
    }

    /// Inlines a call of `body`, and returns the lanes that return from it.
    fn body(&mut self, body: &Body, entry: Arrival, depth: usize) -> Option<Arrival> {
        let (nodes, count) = (vec![None; body.sorts.len()], body.blocks.len());
        let (arrivals, headers) = (vec![Vec::new(); count], vec![Vec::new(); count]);
        let mut frame =
            Frame { body, has_looped: false, nodes, arrivals, headers, returns: Vec::new() };
        for (reg, value) in body.constants.iter().filter(|(_, value)| value.width() <= 64) {
            frame.nodes[reg.0 as usize] =
                value.to_u64().map(|word| self.graph.add(Node::Constant(word), body.sort(*reg)));
        }
        let mut is_header = vec![false; count];
        for (block, index) in body.blocks.iter().zip(0..) {
            for edge in block.end.0.edges() {
                is_header[edge.target.0 as usize] |= edge.target.0 <= index;
                self.steps += 1 + 2 * edge.args.len() as u64;
            }
            self.steps += 1 + block.insts.len() as u64;
        }
        frame.arrivals[0].push(entry);
        let outer_blocks = self.locals.blocks.len();
        for (index, block) in body.blocks.iter().enumerate() {
            let arrivals = std::mem::take(&mut frame.arrivals[index]);
            frame.has_looped |= is_header[index];
            let slots = is_header[index].then_some(&mut frame.headers[index]);
            let Some(Arrival { mask, values }) = self.merge(&arrivals, slots) else { continue };
            frame.bind(block.params.iter().copied(), values);
            let step =
                |mask, (inst, _): &(Inst, _)| self.instruction(&mut frame, inst, mask, depth);
            if let Some(mask) = block.insts.iter().try_fold(mask, step) {
                self.terminator(&mut frame, index, mask);
            }
        }
        self.locals.blocks[outer_blocks..].fill(None);
        self.merge(&frame.returns, None)
    }

    /// The lanes of `mask` that go on after `inst`; `None` if all drop out.
    fn instruction(
        &mut self,
        frame: &mut Frame<'_>,
        inst: &Inst,
        mask: Id,
        depth: usize,
    ) -> Option<Id> {
        let narrow = |reg| Some(frame.body.sort(reg)).filter(|sort| sort.width() <= 64);
        match *inst {
            Inst::Compute(result, expr) => {
                let mut is_narrow = true;
                let expr = expr.map(|reg| {
                    frame.node(reg).unwrap_or_else(|| {
                        is_narrow = false;
                        FALSE
                    })
                });
                let sort = narrow(result).filter(|_| is_narrow)?;
                frame.nodes[result.0 as usize] = Some(self.graph.apply(expr, sort));
                Some(mask)
            }
            Inst::Choose { result, when } => {
                frame.nodes[result.0 as usize] =
                    Some(self.graph.add(Node::Constant(0), narrow(result)?));
                let dropped = if self.choices == Choices::Drop { frame.node(when)? } else { FALSE };
                Some(self.graph.unless(mask, dropped))
            }
            Inst::UndefinedIf(condition, _) => {
                let condition = frame.node(condition)?;
                let undefined = self.graph.and(mask, condition);
                self.undefined = self.graph.or(self.undefined, undefined);
                Some(self.graph.unless(mask, condition))
            }
            Inst::InexactIf(condition, _) => Some(self.graph.unless(mask, frame.node(condition)?)),
            Inst::ChooseNan(ref choice) => {
                let value = frame.node(choice.value)?;
                frame.bind([choice.result], vec![value]);
                let is_number = self.graph.binary(BinaryOp::FloatEq, value, value);
                Some(self.graph.and(mask, is_number))
            }
            // The source is free to give the exact result, even if a flag allows an inexact one.
            Inst::Obscure { result, value, by: Obscurity::Permission(_), .. }
                if self.choices == Choices::Zero =>
            {
                frame.bind([result], vec![frame.node(value)?]);
                Some(mask)
            }
            Inst::Mark(ref mark) if !mark.is_event => Some(mask),
            Inst::Call(ref call) => self.call(frame, call, mask, depth),
            Inst::Write(stream, ref text) if !self.loops => self.write(frame, stream, text, mask),
            _ if self.steps > MOST_STEPS => None,
            _ => self.memory(frame, inst, mask),
        }
    }

    fn write(&mut self, frame: &Frame<'_>, stream: Stream, text: &Text, mask: Id) -> Option<Id> {
        /// An upper bound on the length of a float in decimal.
        const LONGEST_NUMBER: usize = 320;
        let (text, value, len) = match *text {
            Text::Literal(ref bytes) => (text.clone(), FALSE, bytes.len()),
            Text::Byte(reg) => (Text::Byte(Reg(0)), frame.node(reg)?, 1),
            Text::Decimal(reg) => (Text::Decimal(Reg(0)), frame.node(reg)?, LONGEST_NUMBER),
            Text::Float(reg) => (Text::Float(Reg(0)), frame.node(reg)?, LONGEST_NUMBER),
            Text::Formatted(..) | Text::Memory(..) | Text::CString(_) => return None,
        };
        self.steps += len as u64;
        self.writes.push(Write { mask, stream, text, value });
        Some(mask)
    }

    fn call(&mut self, frame: &mut Frame<'_>, call: &Call, mask: Id, depth: usize) -> Option<Id> {
        let (routine, at) = (self.routine, self.address(frame, call.callee)?);
        let symbol = routine.program().symbol_at(at.block)?;
        let callee = routine.program().function(symbol)?;
        if at.offset != 0
            || routine.program().symbol(symbol).linking.is_replaceable
            || depth == DEEPEST_CALL
            || self.steps > MOST_STEPS
            || !call.fits(frame.body, callee)
        {
            return None;
        }
        let values = frame.nodes(call.args.iter().flat_map(|slot| slot.parts()))?;
        let returned = self.body(callee.body.as_ref()?, Arrival { mask, values }, depth + 1)?;
        frame.bind(call.results.iter().flat_map(|slot| slot.parts()), returned.values);
        Some(returned.mask)
    }

    fn terminator(&mut self, frame: &mut Frame<'_>, block: usize, mut mask: Id) -> Option<()> {
        let end = match &frame.body.blocks[block].end.0 {
            Terminator::Jump(edge) => return self.edge(frame, block, edge, mask),
            Terminator::Branch(condition, then, otherwise) => {
                let condition = frame.node(*condition)?;
                let masks = (self.graph.and(mask, condition), self.graph.unless(mask, condition));
                self.edge(frame, block, then, masks.0);
                return self.edge(frame, block, otherwise, masks.1);
            }
            Terminator::Switch(value, cases, default) => {
                let value = frame.node(*value)?;
                for (case, edge) in cases {
                    let case =
                        self.graph.add(Node::Constant(case.to_u64()?), Sort::Bits(case.width()));
                    let matches = self.graph.binary(BinaryOp::Eq, value, case);
                    let taken = self.graph.and(mask, matches);
                    self.edge(frame, block, edge, taken);
                    mask = self.graph.unless(mask, matches);
                }
                return self.edge(frame, block, default, mask);
            }
            Terminator::Return(regs) => {
                frame.returns.push(Arrival { mask, values: frame.nodes(regs.iter().copied())? });
                return Some(());
            }
            Terminator::Undefined(_) => {
                self.undefined = self.graph.or(self.undefined, mask);
                return Some(());
            }
            // Ending the program may break a promise to return, so leave that to the scalar engine.
            _ if self.routine.promises_to_return() => return None,
            Terminator::Trap(trap) => End::Trap(Trap {
                kind: self.text(frame, trap.kind)?,
                file: self.text(frame, trap.file)?,
                line: self.known(frame, trap.line)? as u32,
                column: self.known(frame, trap.column)? as u32,
            }),
            Terminator::Abort => End::Abort,
            Terminator::Exit(status) => End::Exit(self.known(frame, *status)? as u8),
            Terminator::Unsupported(_) => return None,
        };
        match self.others.iter_mut().find(|(other, _)| *other == end) {
            Some((_, earlier)) => *earlier = self.graph.or(*earlier, mask),
            None => self.others.push((end, mask)),
        }
        Some(())
    }

    fn edge(&mut self, frame: &mut Frame<'_>, from: usize, edge: &Edge, mask: Id) -> Option<()> {
        let values = frame.nodes(edge.args.iter().copied()).filter(|_| mask != FALSE)?;
        let target = edge.target.0 as usize;
        if target > from {
            frame.arrivals[target].push(Arrival { mask, values });
            return Some(());
        }
        let slots = Some(&frame.headers[target]).filter(|slots| !slots.is_empty())?;
        for (&slot, value) in slots.iter().zip(std::iter::once(TRUE).chain(values)) {
            self.carried[slot].next = self.graph.select(mask, value, self.carried[slot].next);
        }
        self.again = self.graph.or(self.again, mask);
        Some(())
    }

    pub fn known(&self, frame: &Frame<'_>, reg: Reg) -> Option<u64> {
        self.graph.known(frame.node(reg)?)
    }

    pub fn address(&self, frame: &Frame<'_>, at: Address) -> Option<Address<u64>> {
        Some(Address { block: self.known(frame, at.block)?, offset: self.known(frame, at.offset)? })
    }

    /// The C string at a fixed address in constant memory.
    fn text(&self, frame: &Frame<'_>, at: Address) -> Option<String> {
        let (program, at) = (self.routine.program(), self.address(frame, at)?);
        let SymbolKind::Global(Global { constant: true, contents: Contents::Bytes(bytes), .. }) =
            &program.symbol(program.symbol_at(at.block)?).kind
        else {
            return None;
        };
        let text =
            std::ffi::CStr::from_bytes_until_nul(bytes.get(usize::try_from(at.offset).ok()?..)?);
        Some(text.ok()?.to_string_lossy().into_owned())
    }
}
