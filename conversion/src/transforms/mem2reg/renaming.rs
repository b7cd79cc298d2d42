//! What each load reads: one walk down the dominator trees, with the latest value of each slot.

use indexmap::IndexMap;
use pebble_ir::interfaces::{Access, Extension, RegionFlow, Target};
use pebble_ir::{Block, Module, Op, Region, Value};
use rustc_hash::FxHashMap;

use super::placement::{Plan, Site, SlotId};
use crate::effects::is_isolated;
use crate::order::DominatorWalk;
use crate::transforms::all_flows;

/// One slot at one place where its values meet.
pub(super) type Meeting = (Site, SlotId);

/// What a slot holds.
#[derive(Clone, Copy)]
pub(super) enum Content {
    Value(Value),
    /// What a meeting will give. At an operation, the target says which of its receivers that is.
    Met(Meeting, Target),
}

/// A value that an operation must pass to a meeting.
pub(super) struct Input {
    pub from: Op,
    /// For a branch, the index of the successor.
    pub successor: usize,
    pub content: Content,
}

#[derive(Default)]
pub(super) struct Reads {
    /// By the result of each load.
    pub loads: IndexMap<Value, Content>,
    /// In the order of the walk.
    pub inputs: IndexMap<Meeting, Vec<Input>>,
}

impl Reads {
    pub fn find(module: &Module, scope: Op, plan: &Plan) -> Reads {
        let mut walk = Walk {
            module,
            plan,
            reads: Reads::default(),
            current: FxHashMap::default(),
            undo: Vec::new(),
        };
        module.regions(scope).iter().for_each(|&region| walk.region(region));
        walk.reads
    }
}

struct Walk<'a> {
    module: &'a Module,
    plan: &'a Plan,
    reads: Reads,
    current: FxHashMap<SlotId, Content>,
    /// What slots held before, the latest last.
    undo: Vec<(SlotId, Content)>,
}

impl<'a> Walk<'a> {
    fn set(&mut self, slot: SlotId, content: Content) {
        self.undo.extend(self.current.insert(slot, content).map(|old| (slot, old)));
    }

    fn restore(&mut self, len: usize) {
        self.current.extend(self.undo.drain(len..).rev());
    }

    fn slots_at(&self, site: Site) -> &'a [SlotId] {
        self.plan.meetings.get(&site).map_or(&[], Vec::as_slice)
    }

    fn send(&mut self, site: Site, from: Op, successor: usize) {
        for &slot in self.slots_at(site) {
            let input = Input { from, successor, content: self.current[&slot] };
            self.reads.inputs.entry((site, slot)).or_default().push(input);
        }
    }

    fn receive(&mut self, site: Site, target: Target) {
        self.slots_at(site)
            .iter()
            .for_each(|&slot| self.set(slot, Content::Met((site, slot), target)));
    }

    /// Leaves each slot as it was before.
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
                self.reads.loads.insert(self.module.result(op, 0), self.current[&slot]);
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
        // An empty region passes on what the operation starts with.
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
