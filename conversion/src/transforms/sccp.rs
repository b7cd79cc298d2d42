//! `--sccp`: sparse conditional constant propagation, after Wegman and Zadeck.
//!
//! The analysis is optimistic: it assumes that blocks are unreachable and values are constant until
//! it finds otherwise. To evaluate an operation, it substitutes the known operands under a
//! snapshot, folds the operation, and rolls back.

use std::collections::VecDeque;
use std::ops::Range;

use indexmap::IndexSet;
use pebble_ir::definition::{FoldValue, Folded};
use pebble_ir::interfaces::{Branch, RegionFlow, Target};
use pebble_ir::{
    Attr, Block, Builder, InsertPoint, Module, Op, Traits, Type, Use, Value, ValueMap,
};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::ValueList;
use crate::effects::{is_dead, is_isolated};

/// Replaces each value in `root` that always has the same constant value, and erases the operations
/// that folded.
///
/// Each function is analyzed separately. Branches on the new constants are left for
/// `--canonicalize` to remove.
pub fn propagate_constants(module: &mut Module, root: Op, index_width: u32) {
    let scopes = module.walk(root).filter(|&op| op == root || is_isolated(module, op));
    for scope in scopes.filter(|&op| !module.regions(op).is_empty()).collect::<Vec<_>>() {
        // A scope is already erased if it was nested in an unused operation.
        if module.is_live(scope) {
            let mut solver = Solver::new(module, scope, index_width);
            solver.solve();
            solver.rewrite();
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fact {
    /// The value always equals this result of a constant operation, which need not dominate it.
    Constant(Value),
    Varies,
}

/// A way in which control leaves an operation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Edge {
    Successor(usize),
    Flow(Target),
}

struct Solver<'m> {
    module: &'m mut Module,
    scope: Op,
    index_width: u32,
    /// A value has no entry until the analysis reaches its definition.
    facts: FxHashMap<Value, Fact>,
    /// One operation for each constant, so that equal facts compare as equal.
    constants: FxHashMap<(Type, Attr), Value>,
    /// A detached block that holds the constants created by folds.
    scratch: Block,
    reached: IndexSet<Block, FxBuildHasher>,
    pending: VecDeque<Op>,
    /// The operations that need no scheduling: those in `pending`, and those whose facts are final.
    scheduled: FxHashSet<Op>,
    /// The edges that were followed, each with the operation that it leaves and the operands that
    /// it passes.
    followed: FxHashSet<(Op, Edge, Range<usize>)>,
    /// For each operation that has followed an edge, the operands whose facts changed since its
    /// last visit. A loop may need a visit for each of its many operands, so only these are passed.
    changed: FxHashMap<Op, Vec<usize>>,
    /// The operations whose latest fold replaced them.
    folded: FxHashSet<Op>,
}

impl<'m> Solver<'m> {
    fn new(module: &'m mut Module, scope: Op, index_width: u32) -> Solver<'m> {
        Solver {
            scratch: module.create_block(&[]),
            module,
            scope,
            index_width,
            facts: Default::default(),
            constants: Default::default(),
            reached: Default::default(),
            pending: Default::default(),
            scheduled: Default::default(),
            followed: Default::default(),
            changed: Default::default(),
            folded: Default::default(),
        }
    }

    fn solve(&mut self) {
        self.enter_all_regions(self.scope);
        let mut waiting = VecDeque::new();
        loop {
            while let Some(op) = self.pending.pop_front() {
                self.scheduled.remove(&op);
                let has_fact = |operand| self.facts.contains_key(operand);
                match self.changed.contains_key(&op)
                    || self.module.operands(op).iter().all(has_fact)
                {
                    true => self.visit(op),
                    false => waiting.push_back(op),
                }
            }
            // An operand that still has no fact is defined outside the scope, or on a cycle in a
            // graph region.
            let Some(op) = waiting.pop_front() else { return };
            for operand in ValueList::from_slice(self.module.operands(op)) {
                if !self.facts.contains_key(&operand) {
                    self.learn(operand, Fact::Varies);
                }
            }
        }
    }

    fn schedule(&mut self, ops: Vec<Op>) {
        let is_due =
            |op: &Op| self.module.parent_block(*op).is_some_and(|it| self.reached.contains(&it));
        self.pending.extend(ops.into_iter().filter(is_due).filter(|&op| self.scheduled.insert(op)));
    }

    fn learn(&mut self, value: Value, fact: Fact) {
        let old = self.facts.get(&value).copied();
        let new = if old.is_none_or(|old| old == fact) { fact } else { Fact::Varies };
        if old != Some(new) {
            self.facts.insert(value, new);
            for Use { op, index } in self.module.uses(value) {
                self.changed.entry(op).and_modify(|changed| changed.push(index));
            }
            self.schedule(self.module.users(value).collect());
        }
    }

    fn fact(&self, value: Value) -> Fact {
        self.facts.get(&value).copied().unwrap_or(Fact::Varies)
    }

    fn known(&self, value: Value) -> Option<Attr> {
        match self.fact(value) {
            Fact::Constant(constant) => self.module.constant_value(constant),
            Fact::Varies => None,
        }
    }

    /// Propagates the facts of `passed` to the trailing `receivers`. Any other receivers become
    /// `Varies`.
    fn receive(&mut self, receivers: &[Value], passed: &[Value]) {
        let mut passed = passed.iter().rev();
        for &receiver in receivers.iter().rev() {
            self.pass(passed.next().copied(), receiver);
        }
    }

    fn pass(&mut self, value: Option<Value>, receiver: Value) {
        let fits = |&it: &Value| self.module.type_of(it) == self.module.type_of(receiver);
        self.learn(receiver, value.filter(fits).map_or(Fact::Varies, |it| self.fact(it)));
    }

    fn enter(&mut self, block: Block, passed: &[Value]) {
        self.receive(&ValueList::from_slice(self.module.arguments(block)), passed);
        if self.reached.insert(block) {
            self.schedule(self.module.ops(block).collect());
        }
    }

    fn enter_all_regions(&mut self, op: Op) {
        let entries = self.module.regions(op).iter().filter_map(|&it| self.module.first_block(it));
        entries.collect::<Vec<_>>().into_iter().for_each(|entry| self.enter(entry, &[]));
    }

    fn region_flow(&self, op: Op) -> Option<&'static RegionFlow> {
        self.module.interface(op).filter(|_| !is_isolated(self.module, op) && op != self.scope)
    }

    fn visit(&mut self, op: Op) {
        if let Some(flow) = self.region_flow(op) {
            return self.follow_regions(flow, op, op);
        }
        let facts = self.evaluate(op);
        for (index, result) in self.module.results(op).iter().enumerate() {
            self.learn(
                result,
                facts.as_ref().and_then(|all| all.get(index).copied()).unwrap_or(Fact::Varies),
            );
        }
        if !is_isolated(self.module, op) {
            self.enter_all_regions(op);
        }
        if !self.module.successors(op).is_empty() {
            self.follow_branch(op);
        } else if let Some(parent) =
            self.module.parent_op(op).filter(|_| self.module.next_op(op).is_none())
            && let Some(flow) = self.region_flow(parent)
        {
            self.follow_regions(flow, parent, op);
        } else if self.module.definition(op).fold.is_none() {
            // Nothing depends on the facts about its operands.
            self.scheduled.insert(op);
        }
    }

    fn follow_branch(&mut self, op: Op) {
        let branch = self.module.interface::<Branch>(op);
        let taken = branch.and_then(|it| (it.taken)(self.module, op, &|value| self.known(value)));
        let passed = self.module.definition(op).successor_operands;
        let edges =
            taken.map_or(0..self.module.successors(op).len(), |it| it..it + 1).map(|index| {
                (Edge::Successor(index), passed.map_or(0..0, |range| range(self.module, op, index)))
            });
        self.follow(op, op, edges.collect());
    }

    fn follow_regions(&mut self, flow: &RegionFlow, op: Op, from: Op) {
        // Use only facts about the operands of `from`, since no other change causes a revisit.
        let known =
            |value| self.known(value).filter(|_| self.module.operands(from).contains(&value));
        let flows = (flow.flows)(self.module, op, from, &known).into_iter();
        self.follow(op, from, flows.map(|(target, range)| (Edge::Flow(target), range)).collect());
    }

    /// Passes a range of the operands of `from` along each of `edges`. The edges lead to the
    /// successors, regions or results of `op`.
    fn follow(&mut self, op: Op, from: Op, edges: Vec<(Edge, Range<usize>)>) {
        let mut changed = self.changed.insert(from, Vec::new()).unwrap_or_default();
        changed.sort_unstable();
        for (edge, range) in edges {
            let block = match edge {
                Edge::Successor(index) => Some(self.module.successors(op)[index]),
                Edge::Flow(Target::Results) => None,
                Edge::Flow(Target::Region(index)) => {
                    let entry = self.module.first_block(self.module.region(op, index));
                    let Some(entry) = entry else { continue };
                    Some(entry)
                }
            };
            if self.followed.insert((from, edge, range.clone())) {
                let passed = self.module.operands(from).get(range).unwrap_or_default();
                let passed = ValueList::from_slice(passed);
                match block {
                    Some(block) => self.enter(block, &passed),
                    None => self.receive(&self.module.results(op).to_vec(), &passed),
                }
                continue;
            }
            let [start, end] =
                [range.start, range.end].map(|it| changed.partition_point(|&at| at < it));
            for &index in &changed[start..end] {
                if let Some(receiver) = self.receiver(op, block, range.end - index) {
                    self.pass(Some(self.module.operand(from, index)), receiver);
                }
            }
        }
    }

    /// Returns the argument of `block`, or else the result of `op`, that is `place` from the end.
    fn receiver(&self, op: Op, block: Option<Block>, place: usize) -> Option<Value> {
        match block.map(|it| self.module.arguments(it)) {
            Some(arguments) => Some(arguments[arguments.len().checked_sub(place)?]),
            None => Some(self.module.result(op, self.module.results(op).len().checked_sub(place)?)),
        }
    }

    /// Returns the facts about the results of `op`, if it is a constant or folds away.
    fn evaluate(&mut self, op: Op) -> Option<Vec<Fact>> {
        if self.module.definition(op).constant.is_some() {
            return Some(vec![self.constant(self.module.result(op, 0))?]);
        }
        self.module.definition(op).fold.filter(|_| self.module.regions(op).is_empty())?;
        self.folded.remove(&op);
        let results = self.fold(op)?;
        self.folded.insert(op);
        let fact = |(index, result)| match result {
            FoldValue::Value(value) if self.module.operands(op).contains(&value) => {
                Some(self.fact(value))
            }
            FoldValue::Value(value) => self.constant(value),
            FoldValue::Constant(attr) => {
                let known =
                    self.constants.get(&(self.module.type_of(self.module.result(op, index)), attr));
                let built = known.copied().or_else(|| {
                    let (point, location) =
                        (InsertPoint::End(self.scratch), self.module.location(op));
                    Builder::new(self.module, point, location).materialize(op, index, result)
                });
                self.constant(built?)
            }
        };
        Some(
            results
                .into_iter()
                .enumerate()
                .map(fact)
                .map(|it| it.unwrap_or(Fact::Varies))
                .collect(),
        )
    }

    fn fold(&mut self, op: Op) -> Option<Vec<FoldValue>> {
        let snapshot = self.module.snapshot();
        for index in 0..self.module.operands(op).len() {
            if let Fact::Constant(constant) = self.fact(self.module.operand(op, index)) {
                self.module.set_operand(op, index, constant);
            }
        }
        // The first fold may only move a constant to the right.
        let results = (0..2).find_map(|_| match self.module.fold(op, self.index_width) {
            Some(Folded::InPlace) => None,
            Some(Folded::Results(results)) => Some(Some(results.into_vec())),
            None => Some(None),
        });
        self.module.rollback(snapshot);
        results?
    }

    /// Returns the fact for `value`, if it is the result of a constant operation without operands.
    fn constant(&mut self, value: Value) -> Option<Fact> {
        let attr = self.module.constant_value(value)?;
        self.module.operands(self.module.defining_op(value)?).is_empty().then_some(())?;
        Some(Fact::Constant(
            *self.constants.entry((self.module.type_of(value), attr)).or_insert(value),
        ))
    }

    fn rewrite(self) {
        let Solver { module, scope, facts, scratch, reached, folded, .. } = self;
        let mut built = FxHashMap::default();
        let mut replaced = Vec::new();
        for block in reached {
            let results = module.ops(block).flat_map(|op| module.results(op).iter());
            let values: Vec<Value> =
                module.arguments(block).iter().copied().chain(results).collect();
            for value in values {
                let Some(&Fact::Constant(constant)) = facts.get(&value) else { continue };
                if module.constant_value(value).is_some() {
                    continue;
                }
                if module.is_used(value) {
                    let home = home(module, scope, block);
                    let new = *built
                        .entry((home, constant))
                        .or_insert_with(|| copy(module, constant, home));
                    module.replace_all_uses(value, new);
                }
                replaced.extend(module.defining_op(value));
            }
        }
        for op in replaced.into_iter().rev() {
            let is_unused =
                |module: &Module| !module.results(op).iter().any(|it| module.is_used(it));
            if module.is_live(op)
                && is_unused(module)
                && (folded.contains(&op) || is_dead(module, op))
                && !module.has_traits(op, Traits::TERMINATOR)
            {
                module.erase_op(op);
            }
        }
        module.erase_block(scratch);
    }
}

/// Returns the entry block of the region of `scope` that contains `block`.
fn home(module: &Module, scope: Op, mut block: Block) -> Block {
    while let Some(outer) =
        module.block_owner(block).filter(|&it| it != scope).and_then(|it| module.parent_block(it))
    {
        block = outer;
    }
    module.parent_region(block).and_then(|region| module.first_block(region)).unwrap_or(block)
}

fn copy(module: &mut Module, constant: Value, home: Block) -> Value {
    let op = module.defining_op(constant).expect("a constant is the result of an operation");
    let copy = module.clone_op(op, module.block_start(home), &mut ValueMap::default());
    module.result(copy, 0)
}
