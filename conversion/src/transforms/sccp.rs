//! `--sccp`: sparse conditional constant propagation, after Wegman and Zadeck.
//!
//! It assumes that no block runs and no value varies until it sees otherwise. It does no arithmetic:
//! an operation is given its known operands under a snapshot, and folded.

use std::collections::VecDeque;

use indexmap::IndexSet;
use pebble_ir::definition::{FoldValue, Folded};
use pebble_ir::interfaces::{Branch, RegionFlow, Target};
use pebble_ir::{Attr, Block, Builder, InsertPoint, Module, Op, Traits, Type, Value, ValueMap};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::ValueList;
use crate::effects::{is_dead, is_isolated};

/// Replaces each value in `root` that is always one constant, and erases the operations that folded.
///
/// Each function is taken alone. Branches on the new constants stay, for `--canonicalize` to remove.
pub fn propagate_constants(module: &mut Module, root: Op, index_width: u32) {
    let scopes = module.walk(root).filter(|&op| op == root || is_isolated(module, op));
    for scope in scopes.filter(|&op| !module.regions(op).is_empty()).collect::<Vec<_>>() {
        // One that was nested in an unused operation is gone.
        if module.is_live(scope) {
            let mut solver = Solver::new(module, scope, index_width);
            solver.solve();
            solver.rewrite();
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Fact {
    /// It always equals this result of a constant operation, which may be anywhere.
    Constant(Value),
    Varies,
}

struct Solver<'m> {
    module: &'m mut Module,
    scope: Op,
    index_width: u32,
    /// A value without a fact has not been seen to be defined.
    facts: FxHashMap<Value, Fact>,
    /// One operation for each constant, so that equal facts compare as equal.
    constants: FxHashMap<(Type, Attr), Value>,
    /// Holds the constants that folds gave.
    scratch: Block,
    reached: IndexSet<Block, FxBuildHasher>,
    pending: VecDeque<Op>,
    is_pending: FxHashSet<Op>,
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
            is_pending: Default::default(),
            folded: Default::default(),
        }
    }

    fn solve(&mut self) {
        self.enter_all_regions(self.scope);
        let mut waiting = VecDeque::new();
        loop {
            while let Some(op) = self.pending.pop_front() {
                self.is_pending.remove(&op);
                match self.module.operands(op).iter().all(|it| self.facts.contains_key(it)) {
                    true => self.visit(op),
                    false => waiting.push_back(op),
                }
            }
            // What is still unknown comes from outside the scope, or from a cycle in a graph.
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
        self.pending
            .extend(ops.into_iter().filter(is_due).filter(|&op| self.is_pending.insert(op)));
    }

    fn learn(&mut self, value: Value, fact: Fact) {
        let old = self.facts.get(&value).copied();
        let new = if old.is_none_or(|old| old == fact) { fact } else { Fact::Varies };
        if old != Some(new) {
            self.facts.insert(value, new);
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

    /// Gives the last of `receivers` the values `passed`. The others may get anything.
    fn receive(&mut self, receivers: &[Value], passed: &[Value]) {
        let mut passed = passed.iter().rev();
        for &receiver in receivers.iter().rev() {
            let fits = |&&it: &&Value| self.module.type_of(it) == self.module.type_of(receiver);
            self.learn(
                receiver,
                passed.next().filter(fits).map_or(Fact::Varies, |&it| self.fact(it)),
            );
        }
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
        }
    }

    fn follow_branch(&mut self, op: Op) {
        let branch = self.module.interface::<Branch>(op);
        let taken = branch.and_then(|it| (it.taken)(self.module, op, &|value| self.known(value)));
        for index in taken.map_or(0..self.module.successors(op).len(), |it| it..it + 1) {
            let passed = ValueList::from_slice(
                self.module.successor_operands(op, index).unwrap_or_default(),
            );
            self.enter(self.module.successors(op)[index], &passed);
        }
    }

    fn follow_regions(&mut self, flow: &RegionFlow, op: Op, from: Op) {
        // Only the operands of `from` bring it back here when they change.
        let known =
            |value| self.known(value).filter(|_| self.module.operands(from).contains(&value));
        for (target, operands) in (flow.flows)(self.module, op, from, &known) {
            let passed = ValueList::from_slice(&self.module.operands(from)[operands]);
            match target {
                Target::Results => self.receive(&self.module.results(op).to_vec(), &passed),
                Target::Region(index) => {
                    let entry = self.module.first_block(self.module.region(op, index));
                    entry.into_iter().for_each(|entry| self.enter(entry, &passed));
                }
            }
        }
    }

    /// The facts about the results of `op`, if it is a constant or folds away.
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

    /// The fact for `value`, if an operation without operands gives it as a constant.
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

/// The entry block of the region of `scope` that `block` is in.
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
