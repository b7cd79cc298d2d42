//! Finds the value that each load reads, in one dominator tree walk that tracks each slot's value.

use indexmap::IndexMap;
use pebble_ir::interfaces::{Access, Extension, RegionFlow, Target};
use pebble_ir::{Block, Module, Op, Region, Value};
use rustc_hash::FxHashMap;

use super::placement::{Plan, Site, SlotId};
use crate::effects::is_isolated;
use crate::order::DominatorWalk;
use crate::transforms::all_flows;

/// One slot at one of its join points, like a phi.
pub(super) type Meeting = (Site, SlotId);

/// What a slot holds.
#[derive(Clone, Copy)]
pub(super) enum Content {
    Value(Value),
    /// The value of a join that is not built yet. For a join at an operation, the target selects
    /// its result or the argument of one of its regions.
    Met(Meeting, Target),
}

/// A value that an operation must pass to a join.
pub(super) struct Input {
    pub from: Op,
    /// For a branch, the index of the successor.
    pub successor: usize,
    pub content: Content,
}

/// A point in the walk: the number of edges that were passed before it.
type Time = usize;

struct Edge {
    from: Op,
    successor: usize,
    time: Time,
}

pub(super) struct Reads {
    /// The value that each load reads, keyed by the load's result.
    pub loads: IndexMap<Value, Content>,
    /// The edges into each site, in the order of the walk.
    edges: FxHashMap<Site, Vec<Edge>>,
    /// For each slot, the contents that it had during the walk, each with the time it was set.
    history: Vec<Vec<(Time, Content)>>,
}

impl Reads {
    pub fn find(module: &Module, scope: Op, plan: &Plan) -> Reads {
        let history = vec![Vec::new(); plan.slots.len()];
        let reads = Reads { loads: IndexMap::new(), edges: FxHashMap::default(), history };
        let mut walk = Walk { module, plan, reads, time: 0, undo: Vec::new() };
        module.regions(scope).iter().for_each(|&region| walk.region(region));
        walk.reads
    }

    /// Returns the inputs of a join, in the order of the walk. They are looked up on demand, since
    /// a site may have many edges and many slots, of which loads need few.
    pub fn inputs(&self, (site, slot): Meeting) -> impl Iterator<Item = Input> {
        let history = &self.history[slot];
        self.edges.get(&site).into_iter().flatten().map(move |&Edge { from, successor, time }| {
            let (_, content) = history[history.partition_point(|it| it.0 <= time) - 1];
            Input { from, successor, content }
        })
    }
}

struct Walk<'a> {
    module: &'a Module,
    plan: &'a Plan,
    reads: Reads,
    time: Time,
    /// The earlier contents of slots, the most recent last.
    undo: Vec<(SlotId, Content)>,
}

impl<'a> Walk<'a> {
    fn current(&self, slot: SlotId) -> Option<Content> {
        self.reads.history[slot].last().map(|it| it.1)
    }

    fn set(&mut self, slot: SlotId, content: Content) {
        self.undo.extend(self.current(slot).map(|old| (slot, old)));
        self.reads.history[slot].push((self.time, content));
    }

    fn restore(&mut self, len: usize) {
        for (slot, old) in self.undo.drain(len..).rev() {
            self.reads.history[slot].push((self.time, old));
        }
    }

    fn slots_at(&self, site: Site) -> &'a [SlotId] {
        self.plan.meetings.get(&site).map_or(&[], Vec::as_slice)
    }

    fn send(&mut self, site: Site, from: Op, successor: usize) {
        if !self.slots_at(site).is_empty() {
            let edge = Edge { from, successor, time: self.time };
            self.reads.edges.entry(site).or_default().push(edge);
            self.time += 1;
        }
    }

    fn receive(&mut self, site: Site, target: Target) {
        self.slots_at(site)
            .iter()
            .for_each(|&slot| self.set(slot, Content::Met((site, slot), target)));
    }

    /// Walks `region`, and then restores the contents that the slots had before it.
    fn region(&mut self, region: Region) {
        let (module, start) = (self.module, self.undo.len());
        match module.first_block(region) {
            None => {}
            Some(only) if module.next_block(only).is_none() => self.block(only),
            Some(_) => {
                let mut walk = DominatorWalk::new(module, region);
                while let Some((block, len)) = walk.next(self.undo.len()) {
                    self.restore(len);
                    self.block(block);
                }
            }
        }
        self.restore(start);
    }

    fn block(&mut self, block: Block) {
        let module = self.module;
        self.receive(Site::Block(block), Target::Results);
        for op in module.ops(block) {
            match self.plan.accesses.get(&op) {
                Some(&(slot, access)) => self.access(op, slot, access),
                None if !module.regions(op).is_empty() && !is_isolated(module, op) => {
                    self.regions(op)
                }
                None => {}
            }
        }
        let Some((exit, owner)) = module.last_op(block).zip(module.block_owner(block)) else {
            return;
        };
        for (index, &successor) in module.successors(exit).iter().enumerate() {
            self.send(Site::Block(successor), exit, index);
        }
        if !all_flows(module, owner, exit).is_empty() {
            self.send(Site::Regions(owner), exit, 0);
        }
    }

    fn access(&mut self, op: Op, slot: SlotId, access: Option<Access>) {
        let stored = match access {
            Some(Access::Store(value)) => Some(value),
            Some(_) => {
                let content = self.current(slot).expect("a slot's allocation dominates its loads");
                self.reads.loads.insert(self.module.result(op, 0), content);
                None
            }
            None => self.plan.slots[slot].initial,
        };
        if let Some(value) = stored {
            self.set(slot, self.reads.loads.get(&value).copied().unwrap_or(Content::Value(value)));
        }
    }

    fn regions(&mut self, op: Op) {
        let (module, site) = (self.module, Site::Regions(op));
        let is_carried = matches!(extension(module, op), Some(Extension::Carried));
        // An empty region forwards the value that the slot has on entry to the operation.
        if is_carried
            || module.regions(op).iter().any(|&region| module.first_block(region).is_none())
        {
            self.send(site, op, 0);
        }
        for (index, &region) in module.regions(op).iter().enumerate() {
            if is_carried {
                self.receive(site, Target::Region(index));
            }
            self.region(region);
        }
        self.receive(site, Target::Results);
    }
}

pub(super) fn extension(module: &Module, op: Op) -> Option<Extension> {
    module.interface::<RegionFlow>(op)?.extension
}
