//! What a conversion has promised but not yet done: replacements, erasures and stand-in casts.
//!
//! The module's journal undoes edits of the IR. This has a log of its own for the rest, and the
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
    /// It stands for a symbol in another group of functions, or is nested in one that does.
    StandIn,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Logged {
    /// The operation is dead, and its results are replaced.
    ReplacedOp(Op, ConverterId),
    /// The operation is nested in a dead one.
    Buried(Op),
    ReplacedValue(Value, ConverterId),
    /// The type is that of the value which the cast stands for.
    Cast(Op, Direction, ConverterId, Type),
    ConvertedBlock(Block, ConverterId),
    Declared(Op, Name),
    StandIn(Op),
}

/// In `Pending::single`, for a value that became none or several: it maps to itself.
fn is_grouped(value: Value, replacement: Value) -> bool {
    value == replacement
}

#[derive(Default)]
pub(crate) struct Pending {
    /// Whether replacing and erasing wait for the end. The greedy driver's do not.
    pub(crate) is_deferred: bool,
    /// What [`Rewriter::index_width`](super::Rewriter::index_width) gives.
    pub(crate) index_width: u32,
    pub(crate) log: Vec<Logged>,
    pub(crate) types: TypeCache,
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

    /// Keeps the conversion from legalizing `stand_in`, which was made during an attempt.
    pub(super) fn pass_over(&mut self, module: &Module, stand_in: Op) {
        for op in module.walk(stand_in) {
            self.set_role(op, Role::StandIn);
            self.log.push(Logged::StandIn(op));
        }
    }

    /// Marks `op` dead, with all that is nested in it. Its results must be mapped already.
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

    #[inline]
    fn replacement(&self, value: Value) -> Option<Value> {
        self.single.get(value.index()).copied().flatten()
    }

    /// Notes that `new` stands for `old`. Refuses, changing nothing, if `new` leads back to `old`.
    #[inline]
    pub(super) fn map(&mut self, old: Value, new: &[Value]) -> bool {
        assert!(self.replacement(old).is_none(), "this value was replaced already");
        match *new {
            [new] if self.resolve_one(new).is_some_and(|leaf| leaf != old) => {
                *grown(&mut self.single, old.index()) = Some(new);
            }
            _ if new.iter().any(|&new| self.resolve(new).contains(&old)) => return false,
            _ => {
                *grown(&mut self.single, old.index()) = Some(old);
                self.groups.insert(old, new.into());
            }
        }
        true
    }

    #[inline]
    fn unmap(&mut self, value: Value) {
        let slot = self.single.get_mut(value.index()).and_then(Option::take);
        if slot.is_some_and(|replacement| is_grouped(value, replacement)) {
            self.groups.remove(&value);
        }
    }

    /// The latest stand-in for `value`, if each step on the way was one to one.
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

    /// The latest stand-ins for `value`.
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

    /// The latest stand-ins for `value`, cast to `types` if they have others.
    pub(crate) fn materialize(
        &mut self,
        module: &mut Module,
        value: Value,
        types: &[Type],
        made_for: (Direction, ConverterId, Location),
    ) -> ValueList {
        self.cast(module, value, self.resolve(value), types, made_for)
    }

    /// `inputs`, which stand for `value`, cast to `types` if they have others.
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
        // With no input, the place of the cast is that of the dropped value.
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

    /// Forgets all that was logged from `len` on. The module must not be rolled back yet.
    pub(crate) fn undo_to(&mut self, module: &Module, len: usize) {
        while self.log.len() > len
            && let Some(entry) = self.log.pop()
        {
            match entry {
                Logged::ReplacedOp(op, _) => {
                    self.set_role(op, Role::Ordinary);
                    module.results(op).iter().for_each(|result| self.unmap(result));
                }
                // A cast's entry in `casts` goes stale with it, and is then passed over.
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

/// The earliest place where all of `values` are defined. Each dominates the use that they stand
/// in for, so they lie on one path of the dominator tree.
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
        // Walk on from both, so that the cost is the distance between them.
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
