//! Builds the joins that loads need, and erases the slots.

use indexmap::IndexMap;
use pebble_ir::interfaces::{Branch, Extension, Target};
use pebble_ir::{Builder, InsertPoint, Module, Op, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::placement::{Plan, Site, SlotId};
use super::renaming::{Content, Meeting, Reads, extension};
use crate::effects::is_dead;
use crate::{TypeList, ValueList};

pub(super) fn apply(module: &mut Module, plan: &Plan, reads: Reads) {
    let needed = needed_meetings(&reads);
    let mut built = Built::default();
    for (&site, slots) in &needed {
        built.add_receivers(module, plan, site, slots);
    }
    // The extra operands that each operation must pass, by successor.
    let mut passed: IndexMap<Op, FxHashMap<usize, ValueList>> = IndexMap::new();
    for (&site, slots) in &needed {
        for input in slots.iter().flat_map(|&slot| reads.inputs((site, slot))) {
            let list = passed.entry(input.from).or_default().entry(input.successor).or_default();
            list.push(built.value(input.content));
        }
    }
    passed.into_iter().for_each(|(from, lists)| built.pass(module, from, &lists));
    for (&load, &content) in &reads.loads {
        module.replace_all_uses(load, built.value(content));
    }
    plan.accesses.keys().chain(built.ops.keys()).for_each(|&op| module.erase_op(op));
    for slot in &plan.slots {
        let initial = slot.initial.and_then(|it| module.defining_op(it));
        initial.filter(|&op| is_dead(module, op)).into_iter().for_each(|op| module.erase_op(op));
    }
}

/// Returns the joins whose values reach a load, grouped by site.
fn needed_meetings(reads: &Reads) -> IndexMap<Site, Vec<SlotId>> {
    let (mut pending, mut seen): (Vec<Content>, _) =
        (reads.loads.values().rev().copied().collect(), FxHashSet::default());
    let mut sites: IndexMap<Site, Vec<SlotId>> = IndexMap::new();
    while let Some(content) = pending.pop() {
        if let Content::Met(meeting, _) = content
            && seen.insert(meeting)
        {
            sites.entry(meeting.0).or_default().push(meeting.1);
            pending.extend(reads.inputs(meeting).map(|input| input.content));
        }
    }
    sites.values_mut().for_each(|slots| slots.sort_unstable());
    sites
}

#[derive(Default)]
struct Built {
    receivers: FxHashMap<(Meeting, Target), Value>,
    /// Maps each operation that was rebuilt with more results to its replacement. `results` does
    /// the same for the old results.
    ops: IndexMap<Op, Op>,
    results: FxHashMap<Value, Value>,
}

impl Built {
    fn value(&self, content: Content) -> Value {
        match content {
            Content::Value(value) => self.results.get(&value).copied().unwrap_or(value),
            Content::Met(meeting, target) => self.receivers[&(meeting, target)],
        }
    }

    fn add_receivers(&mut self, module: &mut Module, plan: &Plan, site: Site, slots: &[SlotId]) {
        let initial =
            |slot: SlotId| plan.slots[slot].initial.expect("a slot that is loaded has a type");
        let blocks = match site {
            Site::Block(block) => vec![(block, Target::Results)],
            Site::Regions(old) => {
                let added = slots.iter().map(|&slot| module.type_of(initial(slot)));
                let types: TypeList = module.result_types(old).chain(added).collect();
                let new = module.rebuild_op(old, &types);
                let mut results = module.results(new).iter();
                for (old, new) in module.results(old).iter().zip(&mut results) {
                    module.replace_all_uses(old, new);
                    self.results.insert(old, new);
                }
                self.receivers
                    .extend(slots.iter().map(|&slot| ((site, slot), Target::Results)).zip(results));
                self.ops.insert(old, new);
                let is_carried = matches!(extension(module, new), Some(Extension::Carried));
                let regions = module.regions(new).iter().enumerate().filter(|_| is_carried);
                regions
                    .filter_map(|(index, &it)| {
                        Some((module.first_block(it)?, Target::Region(index)))
                    })
                    .collect()
            }
        };
        for (block, target) in blocks {
            for &slot in slots {
                let (ty, location) =
                    (module.type_of(initial(slot)), module.location(plan.slots[slot].op));
                self.receivers
                    .insert(((site, slot), target), module.add_argument(block, ty, location));
            }
        }
    }

    fn pass(&self, module: &mut Module, from: Op, lists: &FxHashMap<usize, ValueList>) {
        let from = self.ops.get(&from).copied().unwrap_or(from);
        if let Some(branch) = module.interface::<Branch>(from) {
            let all = (0..module.successors(from).len()).map(|index| {
                let own = module.successor_operands(from, index).unwrap_or_default();
                own.iter().chain(lists.get(&index).into_iter().flatten()).copied().collect()
            });
            let all: Vec<ValueList> = all.collect();
            return branch.pass(module, from, &all);
        }
        let Some(Extension::Yielded(build_exit)) = extension(module, from) else {
            return append_operands(module, from, &lists[&0]);
        };
        for region in module.regions(from).to_vec() {
            if module.first_block(region).is_none() {
                let (block, location) = (module.append_block(region, &[]), module.location(from));
                let exit = build_exit(&mut Builder::new(module, InsertPoint::End(block), location));
                append_operands(module, exit, &lists[&0]);
            }
        }
    }
}

fn append_operands(module: &mut Module, op: Op, values: &[Value]) {
    let last = module.definition(op).operands.len() - 1;
    module.set_operand_group(op, last, &[module.operand_group(op, last), values].concat());
}
