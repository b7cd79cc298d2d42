//! A module to rewrite, whose constants can be changed in place.

use pebble_ir::builtin::UnrealizedCast;
use pebble_ir::{Attr, Module, Op, Traits, Type, Value};
use rustc_hash::FxHashMap;

/// A constant that takes each value in turn.
pub(super) struct Hole {
    pub ty: Type,
    /// The properties that hold it, by op and slot.
    pub places: Vec<(Op, usize)>,
}

/// An operand and its defining op.
pub(super) type Source = (Value, Option<Op>);

pub(super) struct Specimen {
    pub module: Module,
    pub holes: Vec<Hole>,
    /// The ops to try the pattern on.
    pub sites: Vec<Op>,
}

impl Specimen {
    /// Sets the holes to these values. Returns whether the module is then valid.
    pub fn fill(&mut self, values: &[Attr]) -> bool {
        let mut is_safe = true;
        for (hole, &value) in self.holes.iter().zip(values) {
            for &(op, slot) in &hole.places {
                self.module.set_property(op, slot, Some(value));
                is_safe &= self.module.definition(op).constant.is_some();
            }
        }
        is_safe || pebble_ir::verify(&self.module).is_ok()
    }
}

/// Returns the top-level functions of `module` that have a body.
pub(super) fn functions(module: &Module) -> impl Iterator<Item = Op> {
    let is_defined = |&op: &Op| module.child_blocks(op).next().is_some();
    module
        .ops(module.body())
        .filter(|&op| module.has_traits(op, Traits::FUNCTION))
        .filter(is_defined)
}

/// A fingerprint of the IR that one op was rewritten to, ignoring where the op's operands come
/// from. Two rewrites with the same outline differ only in the origin of those operands.
pub(super) type Outline = Vec<usize>;

pub(super) fn outline(module: &Module, operands: &[Source]) -> Outline {
    let mut numbers: FxHashMap<Value, usize> = FxHashMap::default();
    operands.iter().enumerate().for_each(|(index, &(value, _))| _ = numbers.insert(value, index));
    let mut blocks = FxHashMap::default();
    let mut outline = Vec::new();

    let function = functions(module).next();
    // The driver places an operand's cast according to where the operand is defined, so ignore
    // casts.
    let casts = operands.iter().enumerate().flat_map(|(index, &(value, _))| {
        module.users(value).filter(|&op| module.is::<UnrealizedCast>(op)).map(move |op| (index, op))
    });
    let casts: Vec<(usize, Op)> = casts
        .filter(|it| module.operands(it.1).len() == 1 && module.results(it.1).len() == 1)
        .collect();
    casts.iter().for_each(|&(index, cast)| _ = numbers.insert(module.result(cast, 0), index));
    let is_given =
        |op| operands.iter().any(|it| it.1 == Some(op)) || casts.iter().any(|it| it.1 == op);
    for op in module.walk(module.root()).filter(|&op| !is_given(op) && Some(op) != function) {
        outline.extend([usize::MAX, module.op_name(op).index(), module.attributes(op).index()]);
        outline.extend(
            module.stored_properties(op).iter().map(|it| it.map_or(0, |it| it.index() + 1)),
        );
        let parent = module.parent_block(op);
        let arguments = parent.filter(|&block| {
            module.first_op(block) == Some(op) && module.previous_block(block).is_some()
        });
        let defined =
            arguments.into_iter().flat_map(|block| module.arguments(block).iter().copied());
        for value in
            defined.chain(module.operands(op).iter().copied()).chain(module.results(op).iter())
        {
            let next = operands.len() + numbers.len();
            outline.extend([*numbers.entry(value).or_insert(next), module.type_of(value).index()]);
        }
        for block in parent.into_iter().chain(module.successors(op).iter().copied()) {
            let next = blocks.len();
            outline.push(*blocks.entry(block).or_insert(next));
        }
        let position = module.file_position(module.location(op));
        outline.extend(position.into_iter().flat_map(|it| [it.line as usize, it.column as usize]));
    }
    outline
}
