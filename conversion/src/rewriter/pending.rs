//! The deferred state of a conversion: replacements, erasures and temporary casts.
//!
//! The module's journal undoes edits of the IR. The deferred state has its own undo log, and the
//! two are always rolled back together.

use pebble_ir::builtin::UnrealizedCast;
use pebble_ir::{Block, Builder, InsertPoint, Location, Module, Name, Op, Type, Value, ValueDef};
use rustc_hash::FxHashMap;

use super::ValueList;
use super::type_cache::{ConverterId, TypeCache};
use crate::TypeList;
use crate::type_converter::Direction;

/// The role of an operation in the conversion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Role {
    #[default]
    Ordinary,
    /// Replaced or erased, or nested in an operation that is.
    Dead,
    /// A cast that the conversion made itself.
    Cast,
    /// A stand-in for a symbol in another group of functions, or an operation nested in a stand-in.
    StandIn,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Logged {
    /// The operation is dead, and its results are replaced.
    ReplacedOp(Op, ConverterId),
    /// The operation is nested in a dead one.
    Buried(Op),
    ReplacedValue(Value, ConverterId),
    /// A temporary cast. The type is that of the original value.
    Cast(Op, Direction, ConverterId, Type),
    ConvertedBlock(Block, ConverterId),
    Declared(Op, Name),
    StandIn(Op),
}

/// In `Pending::single`, a value maps to itself if its replacements are in `Pending::groups`.
fn is_grouped(value: Value, replacement: Value) -> bool {
    value == replacement
}

#[derive(Default)]
pub(crate) struct Pending {
    /// Whether replacements and erasures are deferred to the end. False for the greedy driver.
    pub(crate) is_deferred: bool,
    /// The value of [`Rewriter::index_width`](super::Rewriter::index_width).
    pub(crate) index_width: u32,
    pub(crate) log: Vec<Logged>,
    pub(crate) types: TypeCache,
    /// The converted operands of the last pattern. Recorded only if there is a listener.
    pub(crate) adaptor: Option<ValueList>,
    roles: Vec<Role>,
    single: Vec<Option<Value>>,
    groups: FxHashMap<Value, ValueList>,
    casts: FxHashMap<(ValueList, TypeList), Op>,
    pub(super) symbols: FxHashMap<Op, FxHashMap<Name, Op>>,
}

impl Pending {
    pub(crate) fn immediate(index_width: u32) -> Pending {
        Pending { index_width, ..Pending::default() }
    }

    pub(crate) fn deferred(index_width: u32) -> Pending {
        Pending { is_deferred: true, index_width, ..Pending::default() }
    }

    #[inline]
    pub(crate) fn role(&self, op: Op) -> Role {
        self.roles.get(op.index()).copied().unwrap_or_default()
    }

    #[inline]
    pub(crate) fn is_dead(&self, op: Op) -> bool {
        self.role(op) == Role::Dead
    }

    #[inline]
    fn set_role(&mut self, op: Op, role: Role) {
        *grown(&mut self.roles, op.index()) = role;
    }

    /// Excludes `stand_in`, which was created during an attempt, from legalization.
    pub(super) fn pass_over(&mut self, module: &Module, stand_in: Op) {
        for op in module.walk(stand_in) {
            self.set_role(op, Role::StandIn);
            self.log.push(Logged::StandIn(op));
        }
    }

    /// Marks `op` and everything nested in it as dead. Its results must be mapped already.
    #[inline]
    pub(super) fn kill(&mut self, module: &Module, op: Op, converter: ConverterId) {
        assert!(!self.is_dead(op), "'{}' was replaced or erased already", module.name_of(op));
        self.set_role(op, Role::Dead);
        self.log.push(Logged::ReplacedOp(op, converter));
        if !module.regions(op).is_empty() {
            for nested in module.walk(op).skip(1) {
                if self.role(nested) == Role::Ordinary {
                    self.set_role(nested, Role::Dead);
                    self.log.push(Logged::Buried(nested));
                }
            }
        }
    }

    /// Revives operations that were logged as `Buried` from index `len` on, but were then moved out
    /// of their dead parent. They stay in the module, so they must be legalized.
    #[inline]
    pub(super) fn revive_moved(&mut self, module: &Module, len: usize) {
        if !self.log[len..].iter().any(|entry| matches!(entry, Logged::Buried(_))) {
            return;
        }
        // A parent is logged before the operations nested in it, so it is revived first.
        for entry in self.log.split_off(len) {
            match entry {
                Logged::Buried(op)
                    if module.is_live(op)
                        && module.parent_op(op).is_some_and(|parent| !self.is_dead(parent)) =>
                {
                    self.set_role(op, Role::Ordinary)
                }
                _ => self.log.push(entry),
            }
        }
    }

    #[inline]
    fn replacement(&self, value: Value) -> Option<Value> {
        self.single.get(value.index()).copied().flatten()
    }

    /// Records that `new` replaces `old`. Returns false and changes nothing if that would form a
    /// cycle.
    #[inline]
    pub(super) fn map(&mut self, old: Value, new: &[Value]) -> bool {
        assert!(self.replacement(old).is_none(), "this value was replaced already");
        // Storing the latest replacement keeps chains of folds short. It is safe to undo, because
        // the mappings that lead to it are older than this one.
        match *new {
            [new] if let Some(latest) = self.resolve_one(new).filter(|&it| it != old) => {
                *grown(&mut self.single, old.index()) = Some(latest);
                true
            }
            _ => self.map_to_group(old, new),
        }
    }

    fn map_to_group(&mut self, old: Value, new: &[Value]) -> bool {
        let latest: ValueList = new.iter().flat_map(|&new| self.resolve(new)).collect();
        if latest.contains(&old) {
            return false;
        }
        *grown(&mut self.single, old.index()) = Some(old);
        self.groups.insert(old, latest);
        true
    }

    #[inline]
    fn unmap(&mut self, value: Value) {
        let slot = self.single.get_mut(value.index()).and_then(Option::take);
        if slot.is_some_and(|replacement| is_grouped(value, replacement)) {
            self.groups.remove(&value);
        }
    }

    /// Follows the replacements of `value` to the final one. Returns `None` if any is not one to
    /// one.
    #[inline]
    pub(crate) fn resolve_one(&self, mut value: Value) -> Option<Value> {
        while let Some(replacement) = self.replacement(value) {
            if is_grouped(value, replacement) {
                return None;
            }
            value = replacement;
        }
        Some(value)
    }

    /// Follows the replacements of `value` to the final values.
    pub(crate) fn resolve(&self, value: Value) -> ValueList {
        let mut leaves = ValueList::new();
        let mut later = ValueList::from_slice(&[value]);
        while let Some(value) = later.pop() {
            match self.replacement(value) {
                None => leaves.push(value),
                Some(marker) if is_grouped(value, marker) => {
                    later.extend(self.groups[&value].iter().rev().copied())
                }
                Some(replacement) => later.push(replacement),
            }
        }
        leaves
    }

    /// Returns the final replacements of `value`, cast to `types` if their types differ.
    pub(crate) fn materialize(
        &mut self,
        module: &mut Module,
        value: Value,
        types: &[Type],
        made_for: (Direction, ConverterId, Location),
    ) -> ValueList {
        self.cast(module, value, self.resolve(value), types, made_for)
    }

    /// Returns `inputs`, the replacements of `value`, cast to `types` if their types differ.
    pub(super) fn cast(
        &mut self,
        module: &mut Module,
        value: Value,
        inputs: ValueList,
        types: &[Type],
        made_for: (Direction, ConverterId, Location),
    ) -> ValueList {
        if inputs.iter().map(|&input| module.type_of(input)).eq(types.iter().copied()) {
            return inputs;
        }
        if types.is_empty() {
            return ValueList::new();
        }
        // A cast without inputs is placed at the definition of the dropped value.
        let key =
            (if inputs.is_empty() { [value][..].into() } else { inputs.clone() }, types.into());
        let cast = self.casts.get(&key).copied().filter(|&cast| module.is_live(cast));
        let cast = cast.unwrap_or_else(|| {
            let (direction, converter, location) = made_for;
            let point = after_definitions(module, &key.0);
            let state = UnrealizedCast::new(&inputs).results(types);
            let cast = Builder::new(module, point, location).create(state);
            self.set_role(cast, Role::Cast);
            self.log.push(Logged::Cast(cast, direction, converter, module.type_of(value)));
            self.casts.insert(key, cast);
            cast
        });
        module.results(cast).to_vec()
    }

    /// Undoes the log entries from index `len` on. Call this before rolling back the module.
    pub(crate) fn undo_to(&mut self, module: &Module, len: usize) {
        while self.log.len() > len
            && let Some(entry) = self.log.pop()
        {
            match entry {
                Logged::ReplacedOp(op, _) => {
                    self.set_role(op, Role::Ordinary);
                    module.results(op).iter().for_each(|result| self.unmap(result));
                }
                // The entry in `casts` is left behind. Lookups ignore it once the cast is erased.
                Logged::Buried(op) | Logged::Cast(op, ..) | Logged::StandIn(op) => {
                    self.set_role(op, Role::Ordinary)
                }
                Logged::ReplacedValue(value, _) => self.unmap(value),
                Logged::ConvertedBlock(..) => {}
                Logged::Declared(table, name) => {
                    self.symbols.entry(table).or_default().remove(&name);
                }
            }
        }
    }
}

#[inline]
fn grown<T: Clone + Default>(table: &mut Vec<T>, index: usize) -> &mut T {
    if table.len() <= index {
        table.resize((index + 1).next_multiple_of(256), T::default());
    }
    &mut table[index]
}

/// Returns the earliest point at which all of `values` are defined. They all dominate the same use,
/// so they lie on one path of the dominator tree.
fn after_definitions(module: &Module, values: &[Value]) -> InsertPoint {
    let last =
        values.iter().copied().reduce(|a, b| if is_defined_before(module, a, b) { b } else { a });
    match module.value_def(last.expect("a cast has a value to go by")) {
        ValueDef::Result(op, _) => module.after_op(op),
        ValueDef::Argument(block, _) => module.block_start(block),
    }
}

fn is_defined_before(module: &Module, first: Value, second: Value) -> bool {
    let (Some(first_block), Some(second_block)) =
        (module.defining_block(first), module.defining_block(second))
    else {
        return true;
    };
    if first_block == second_block {
        let (Some(first), Some(second)) = (module.defining_op(first), module.defining_op(second))
        else {
            return module.defining_op(first).is_none();
        };
        // Walk forward from both operations, so that the cost is at most the distance between them.
        let onward = |op| std::iter::successors(Some(op), |&op| module.next_op(op));
        let (mut from_first, mut from_second) = (onward(first), onward(second));
        loop {
            match (from_first.next(), from_second.next()) {
                (Some(op), _) if op == second => return true,
                (_, Some(op)) if op == first => return false,
                (None, _) => return false,
                (_, None) => return true,
                _ => {}
            }
        }
    }
    match (module.parent_region(first_block), module.parent_region(second_block)) {
        (Some(region), Some(other)) if region == other => {
            pebble_ir::Dominators::new(module, region).dominates(first_block, second_block)
        }
        _ => {
            let depth =
                |block| module.block_owner(block).map_or(0, |op| module.ancestors(op).count());
            depth(first_block) < depth(second_block)
        }
    }
}
