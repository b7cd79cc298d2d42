//! Finds the slots that can be promoted, and the join points of the values stored in each.

use indexmap::{IndexMap, IndexSet};
use pebble_ir::interfaces::{Access, Branch, MemoryAccess, RegionFlow, Slot};
use pebble_ir::{Block, Builder, Dominators, Module, Op, Region, Traits, Type, Use, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// The position of a slot in [`Plan::slots`].
pub(super) type SlotId = usize;

/// An operation that uses a slot, and the kind of access.
type User = (Op, Access);

pub(super) struct Promotable {
    pub op: Op,
    /// The slot's initial value, which has already been built just before `op`.
    pub initial: Option<Value>,
}

/// A join point: a place where a slot gets a new value because several control flow paths merge.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Site {
    Block(Block),
    /// An operation with a store in its regions.
    Regions(Op),
}

#[derive(Default)]
pub(super) struct Plan {
    pub slots: Vec<Promotable>,
    /// The slot of each load and store. The operation that allocates a slot counts as a store of
    /// its initial value.
    pub accesses: IndexMap<Op, (SlotId, Option<Access>)>,
    pub meetings: FxHashMap<Site, Vec<SlotId>>,
    graphs: FxHashMap<Region, Graph>,
}

impl Plan {
    pub fn new(module: &mut Module, slots: &[Op]) -> Plan {
        let mut plan = Plan::default();
        // This may replace values that other slots store, so it runs before any slot is planned.
        for &slot in slots {
            if accesses(module, slot).is_none() {
                let snapshot = module.snapshot();
                match plan.make_plain(module, slot) {
                    Some(()) => module.commit(snapshot),
                    None => module.rollback(snapshot),
                }
            }
        }
        for &slot in slots {
            plan.add(module, slot);
        }
        plan
    }

    /// Rewrites the uses of `slot` into loads and stores of one type. Returns `None` unless the
    /// slot can then be promoted.
    fn make_plain(&mut self, module: &mut Module, slot: Op) -> Option<()> {
        drop_aliases(module, module.results(slot).iter().next()?)?;
        if accesses(module, slot).is_none() {
            (module.interface::<Slot>(slot)?.unify)(module, slot)?;
        }
        self.sites(module, slot, &accesses(module, slot)?.0).map(drop)
    }

    fn add(&mut self, module: &mut Module, op: Op) -> Option<()> {
        let (accesses, ty) = accesses(module, op)?;
        let sites = self.sites(module, op, &accesses)?;
        let initial = match ty {
            Some(ty) => {
                Some((module.interface::<Slot>(op)?.initial)(&mut Builder::before(module, op), ty)?)
            }
            None => None,
        };
        let id = self.slots.len();
        self.slots.push(Promotable { op, initial });
        self.accesses.insert(op, (id, None));
        self.accesses.extend(accesses.into_iter().map(|(user, access)| (user, (id, Some(access)))));
        sites.into_iter().for_each(|site| self.meetings.entry(site).or_default().push(id));
        Some(())
    }

    /// Returns the join points of `slot`, or `None` if one of them cannot take a new argument or
    /// result.
    fn sites(&mut self, module: &Module, slot: Op, accesses: &[User]) -> Option<IndexSet<Site>> {
        let home = module.parent_block(slot)?;
        let home_region = module.parent_region(home)?;
        let owner = module.region_owner(home_region)?;
        (module.definition(owner).is_registered()
            && !module.has_traits(owner, Traits::GRAPH_REGIONS))
        .then_some(())?;
        let (mut sites, mut stored) = (IndexSet::new(), IndexSet::from([home]));
        let mut passed = FxHashSet::default();
        for &(user, access) in accesses {
            let (is_store, mut block) = (access != Access::Load, module.parent_block(user)?);
            while passed.insert((block, is_store)) {
                stored.extend(is_store.then_some(block));
                if module.parent_region(block) == Some(home_region) {
                    break;
                }
                let holder = module.block_owner(block)?;
                let flow = module.interface::<RegionFlow>(holder)?;
                if is_store {
                    flow.extension?;
                    sites.insert(Site::Regions(holder));
                }
                block = module.parent_block(holder)?;
            }
        }
        // Compute the iterated dominance frontier: a join block counts as a block with a store.
        let mut next = 0;
        while let Some(&block) = stored.get_index(next) {
            next += 1;
            let region = module.parent_region(block)?;
            if module.first_block(region) == module.last_block(region) {
                continue;
            }
            let graph = self.graphs.entry(region).or_insert_with(|| Graph::new(module, region));
            // From any other block, a path to a load passes the allocation, which resets the slot.
            let sees_slot =
                |it: Block| region != home_region || (it != home && graph.tree.dominates(home, it));
            for &meeting in
                graph.frontiers.get(&block).into_iter().flatten().filter(|&&it| sees_slot(it))
            {
                (!graph.fixed.contains(&meeting)).then_some(())?;
                sites.insert(Site::Block(meeting));
                stored.insert(meeting);
            }
        }
        Some(sites)
    }
}

/// Erases the markers of `address`, and replaces its aliases with `address` itself. Returns `None`
/// if a user does not implement `MemoryAccess`.
fn drop_aliases(module: &mut Module, address: Value) -> Option<()> {
    let (mut pending, mut erased) = (vec![address], Vec::new());
    while let Some(alias) = pending.pop() {
        for Use { op, index } in module.uses(alias) {
            match (module.interface::<MemoryAccess>(op)?.of)(module, op, index) {
                Access::Marker => erased.push(op),
                Access::Alias if module.result_types(op).eq([module.type_of(address)]) => {
                    pending.push(module.result(op, 0));
                    erased.push(op);
                }
                _ => {}
            }
        }
    }
    for op in erased {
        if module.is_live(op) {
            module.results(op).iter().for_each(|alias| module.replace_all_uses(alias, address));
            module.erase_op(op);
        }
    }
    Some(())
}

/// Returns the uses of `slot` and their type, if all of them are loads and stores of one type.
fn accesses(module: &Module, slot: Op) -> Option<(Vec<User>, Option<Type>)> {
    let (mut all, mut only_type) = (Vec::new(), None);
    for Use { op, index } in module.uses(module.results(slot).iter().next()?) {
        let access = (module.interface::<MemoryAccess>(op)?.of)(module, op, index);
        let ty = match access {
            Access::Load => module.result_types(op).next()?,
            Access::Store(value) => module.type_of(value),
            _ => return None,
        };
        (*only_type.get_or_insert(ty) == ty).then_some(())?;
        all.push((op, access));
    }
    Some((all, only_type))
}

struct Graph {
    tree: Dominators,
    frontiers: FxHashMap<Block, Vec<Block>>,
    /// The blocks that cannot get a new argument, because some branch to them cannot pass one.
    fixed: FxHashSet<Block>,
}

impl Graph {
    fn new(module: &Module, region: Region) -> Graph {
        let mut graph = Graph {
            tree: Dominators::new(module, region),
            frontiers: Default::default(),
            fixed: Default::default(),
        };
        for block in module.blocks(region) {
            let dominator = graph.tree.immediate_dominator(block);
            for Use { op, .. } in module.block_uses(block) {
                graph.fixed.extend(module.interface::<Branch>(op).is_none().then_some(block));
                let mut runner = module.parent_block(op);
                while let Some(current) = runner.filter(|_| runner != dominator) {
                    let frontier = graph.frontiers.entry(current).or_default();
                    if frontier.last() == Some(&block) {
                        break;
                    }
                    frontier.push(block);
                    runner = graph.tree.immediate_dominator(current);
                }
            }
        }
        graph
    }
}
