//! Replaces one call with a copy of the callee's body.

use pebble_ir::definition::RegionShape;
use pebble_ir::interfaces::{Call, Callable, Inlinable, Placement};
use pebble_ir::text::limits::REGION_DEPTH;
use pebble_ir::{
    Block, BlockPoint, Builder, InsertPoint, Location, LocationKind, Module, Op, Region, Traits,
    Type, Value, ValueMap,
};
use rustc_hash::FxHashMap;

use crate::{TypeList, ValueList};

/// A function that can be inlined.
pub(super) struct Body {
    function: Op,
    callable: &'static Callable,
    /// The number of its operations.
    pub size: usize,
    /// How deep its regions nest.
    depth: usize,
}

impl Body {
    pub fn of(module: &Module, function: Op, size_limit: usize) -> Option<Body> {
        let entry = module.first_block(module.region(function, 0))?;
        let (mut size, mut depth) = (0, 0);
        for op in module.walk(function).skip(1) {
            let is_movable = match placement(module, op) {
                Placement::InPlace => true,
                Placement::Entry => {
                    module.parent_block(op) == Some(entry)
                        && module.operands(op).iter().all(|&it| module.constant_value(it).is_some())
                }
                _ => false,
            };
            size += 1;
            (is_movable && size <= size_limit).then_some(())?;
            if !module.regions(op).is_empty() {
                depth =
                    depth.max(module.ancestors(op).take_while(|&it| it != function).count() + 1);
            }
        }
        Some(Body { function, callable: module.interface(function)?, size, depth })
    }

    /// Inlines the function at `call`. Returns false, and changes nothing, if that is not possible.
    pub fn replace(
        &self,
        module: &mut Module,
        call: Op,
        caller: Op,
        sites: &mut CallSites,
    ) -> bool {
        let is_allowed = |it: &&Call| {
            (it.may_inline)(module, call)
                && (self.callable.may_inline)(module, self.function, caller)
                && module.enclosing(call, Traits::ISOLATED).is_none_or(|it| it == caller)
                // Stay within the parser's nesting limit, so that the printed IR can be parsed
                // again.
                && module.ancestors(call).count() + self.depth < REGION_DEPTH
        };
        let Some(interface) = module.interface::<Call>(call).filter(is_allowed) else {
            return false;
        };
        let snapshot = module.snapshot();
        let done = Splice { call, interface, callable: self.callable }.run(
            module,
            self.function,
            caller,
            sites,
        );
        match done {
            Some(()) => module.commit(snapshot),
            None => module.rollback(snapshot),
        }
        done.is_some()
    }
}

fn placement(module: &Module, op: Op) -> Placement {
    module.interface::<Inlinable>(op).map_or(Placement::Nowhere, |it| (it.placement)(module, op))
}

struct Splice {
    call: Op,
    interface: &'static Call,
    callable: &'static Callable,
}

impl Splice {
    fn run(
        &self,
        module: &mut Module,
        callee: Op,
        caller: Op,
        sites: &mut CallSites,
    ) -> Option<()> {
        let (call, original) = (self.call, module.region(callee, 0));
        let returns = |module: &Module, block| {
            module.last_op(block).filter(|&it| module.has_traits(it, Traits::RETURN_LIKE))
        };
        let first = module.first_block(original)?;
        let is_straight = module.next_block(first).is_none() && returns(module, first).is_some();
        (is_straight || may_branch(module, call)).then_some(())?;

        let body = module.clone_region(original, &mut ValueMap::default());
        sites.relocate(module, body, module.location(call));
        let entry = module.first_block(body)?;
        let passed = ValueList::from_slice((self.interface.arguments)(module, call));
        let types: TypeList = module.argument_types(entry).collect();
        let arguments = self.cast(&mut Builder::before(module, call), &passed, &types)?;
        let (first, location) = (module.block_start(entry), module.location(call));
        for (index, passed) in arguments.into_iter().enumerate() {
            let builder = &mut Builder::new(module, first, location);
            let new = (self.callable.receive)(builder, callee, index, passed)?;
            module.replace_all_uses(module.arguments(entry)[index], new);
        }
        let copies =
            module.blocks(body).flat_map(|it| module.ops(it)).flat_map(|it| module.walk(it));
        let users = module.results(call).iter().flat_map(|result| module.users(result));
        let affected: Vec<Op> = copies.chain(users).collect();
        let early = module.ops(entry).filter(|&op| placement(module, op) == Placement::Entry);
        let (early, start): (Vec<Op>, _) = (early.collect(), module.child_blocks(caller).next()?);
        let exits: Vec<Op> =
            module.blocks(body).filter_map(|block| returns(module, block)).collect();

        let results = match is_straight {
            true => {
                let results = self.returned(module, exits[0])?;
                module.erase_op(exits[0]);
                module.move_ops(entry, InsertPoint::Before(call));
                module.erase_block(entry);
                results
            }
            false => self.with_branches(module, body, &exits)?,
        };
        early.into_iter().rev().for_each(|op| move_to_start(module, op, start));
        for (old, new) in module.results(call).iter().zip(results) {
            module.replace_all_uses(old, new);
        }
        module.erase_op(call);
        let holds =
            |op: Op| module.interface::<Inlinable>(op).is_none_or(|it| (it.holds)(module, op));
        affected.into_iter().filter(|&op| module.is_live(op)).all(holds).then_some(())
    }

    /// Splits the block at the call, and replaces each of `exits` with a branch to the second half.
    /// Returns the arguments of that second block.
    fn with_branches(&self, module: &mut Module, body: Region, exits: &[Op]) -> Option<ValueList> {
        let (head, entry) = (module.parent_block(self.call)?, module.first_block(body)?);
        let tail = module.split_block(InsertPoint::Before(self.call));
        let (types, location): (TypeList, _) =
            (module.result_types(self.call).collect(), module.location(self.call));
        let results = types.iter().map(|&ty| module.add_argument(tail, ty, location)).collect();
        for &exit in exits {
            let values = self.returned(module, exit)?;
            (self.callable.jump)(&mut Builder::before(module, exit), tail, &values)?;
            module.erase_op(exit);
        }
        module.merge_blocks(head, entry);
        module.erase_block(entry);
        module.move_blocks(body, BlockPoint::Before(tail));
        Some(results)
    }

    /// Returns the operands of `exit`, cast to the result types of the call.
    fn returned(&self, module: &mut Module, exit: Op) -> Option<ValueList> {
        let values = ValueList::from_slice(module.operands(exit));
        let types: TypeList = module.result_types(self.call).collect();
        self.cast(&mut Builder::before(module, exit), &values, &types)
    }

    fn cast(
        &self,
        builder: &mut Builder<'_>,
        values: &[Value],
        types: &[Type],
    ) -> Option<ValueList> {
        (values.len() == types.len()).then_some(())?;
        let cast = |(&value, &ty)| match builder.type_of(value) == ty {
            true => Some(value),
            false => (self.interface.cast)(builder, value, ty),
        };
        values.iter().zip(types).map(cast).collect()
    }
}

/// Returns whether the region that contains `op` may have several blocks.
fn may_branch(module: &Module, op: Op) -> bool {
    module.parent_op(op).map(|owner| module.definition(owner)).is_some_and(|owner| {
        owner.is_registered()
            && !owner.traits.intersects(Traits::GRAPH_REGIONS | Traits::NO_TERMINATOR)
            && owner.regions.iter().all(|region| region.shape == RegionShape::Any)
    })
}

/// Moves `op` and its constant operands to the start of `block`.
fn move_to_start(module: &mut Module, op: Op, block: Block) {
    module.move_op(op, module.block_start(block));
    for operand in ValueList::from_slice(module.operands(op)) {
        if let Some(constant) = module.defining_op(operand) {
            module.move_op(constant, module.block_start(block));
        }
    }
}

/// The maximum nesting of call sites in a location, so that its text can be parsed again.
const DEEPEST_LOCATION: usize = 64;

/// Builds the locations of inlined code, and caches the nesting depth of each location.
#[derive(Default)]
pub(super) struct CallSites(FxHashMap<Location, usize>);

impl CallSites {
    fn relocate(&mut self, module: &mut Module, body: Region, call: Location) {
        let top = module.blocks(body).flat_map(|block| module.ops(block));
        let ops: Vec<Op> = top.flat_map(|op| module.walk(op)).collect();
        let blocks = module.blocks(body).chain(ops.iter().flat_map(|&op| module.child_blocks(op)));
        for argument in
            blocks.flat_map(|block| module.arguments(block)).copied().collect::<Vec<_>>()
        {
            module.set_value_location(
                argument,
                self.join(module, module.value_location(argument), call),
            );
        }
        for op in ops {
            module.set_location(op, self.join(module, module.location(op), call));
        }
    }

    fn join(&mut self, module: &Module, own: Location, call: Location) -> Location {
        let is_shallow = self.depth(module, own).max(self.depth(module, call)) < DEEPEST_LOCATION;
        // A trap without a file position must not inherit the position of the call.
        match is_shallow && module.file_position(own).is_some() {
            true => module.intern_location(LocationKind::CallSite(own, call)),
            false => own,
        }
    }

    fn depth(&mut self, module: &Module, location: Location) -> usize {
        if let Some(&depth) = self.0.get(&location) {
            return depth;
        }
        let parts = match module.location_kind(location) {
            LocationKind::Named(_, child) => vec![child],
            LocationKind::CallSite(callee, caller) => vec![callee, caller],
            LocationKind::Fused(parts, _) => parts.into_vec(),
            _ => Vec::new(),
        };
        let depth = parts.into_iter().map(|part| 1 + self.depth(module, part)).max().unwrap_or(0);
        self.0.insert(location, depth);
        depth
    }
}
