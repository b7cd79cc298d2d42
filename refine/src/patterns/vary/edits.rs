//! Edits of operands, of the ops around the root, and of blocks.

use pebble_ir::builtin::UnrealizedCast;
use pebble_ir::definition::Arity;
use pebble_ir::{
    Block, BlockPoint, InsertPoint, Module, Op, OpDef, OpState, Traits, Value, ValueMap,
};
use rand::Rng;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;

use super::draft::Draft;
use super::kit::{Kit, visible};
use super::{Edit, attributes};
use crate::patterns::constants::Domain;

/// Only this many operands of an op are swapped and repeated in every way.
const MOST_OPERANDS: usize = 6;

/// The ops that a pattern for `site` is likely to look at.
fn neighborhood(module: &Module, site: Op) -> Vec<Op> {
    let producers =
        |op: Op| module.operands(op).iter().filter_map(|&value| module.defining_op(value));
    let blocks = module.child_blocks(site).chain(module.successors(site).iter().copied());
    let mut ops = vec![site];
    ops.extend(blocks.filter_map(|block| module.last_op(block)));
    ops.extend(producers(site).flat_map(|op| producers(op).chain([op])));
    ops.into_iter()
        .filter(|&op| op != module.root())
        .collect::<indexmap::IndexSet<_>>()
        .into_iter()
        .collect()
}

/// Returns the edits that are always tried. For each op near `site`, they swap, repeat or replace
/// its operands, change their widths, add a use of its results, and insert a call before it and in
/// each of its blocks.
pub(super) fn essential<'a>(kit: &'a Kit<'a>, module: &Module, site: Op) -> Vec<Edit<'a>> {
    let mut edits = Vec::<Edit<'a>>::new();
    for op in neighborhood(module, site) {
        let operands: Vec<(usize, Value)> =
            module.operands(op).iter().copied().enumerate().take(MOST_OPERANDS).collect();
        for &(i, a) in &operands {
            edits.push(Box::new(move |m| {
                kit.fresh(m, op, m.type_of(a)).map(|new| m.set_operand(op, i, new))
            }));
            edits.push(Box::new(move |m| {
                let entry = m.child_blocks(m.enclosing(op, Traits::FUNCTION)?).next()?;
                let first = m.first_op(entry)?;
                kit.some_constant(m, first, m.type_of(a)).map(|new| m.set_operand(op, i, new))
            }));
            for step in [-1, 1] {
                edits.push(Box::new(move |m| {
                    let width =
                        m.int_width(m.type_of(a))?.checked_add_signed(step).filter(|&it| it > 0)?;
                    kit.fresh(m, op, m.int_type(width)).map(|new| m.set_operand(op, i, new))
                }));
            }
            for &(j, b) in
                operands.iter().filter(|it| it.1 != a && module.type_of(it.1) == module.type_of(a))
            {
                edits.extend([[(i, b), (j, b)], [(i, b), (j, a)]].map(|changes| -> Edit<'a> {
                    Box::new(move |m| {
                        changes.into_iter().for_each(|(at, new)| m.set_operand(op, at, new));
                        Some(())
                    })
                }));
            }
        }
        edits.push(Box::new(move |m| kit.observe(m, InsertPoint::Before(op), &[])));
        edits.push(Box::new(move |m| observe_results(kit, m, op)));
        for block in module.child_blocks(op).chain(module.successors(op).iter().copied()) {
            let next = module.last_op(block).map_or(&[][..], |end| module.successors(end));
            for &place in next.iter().chain([&block]) {
                edits.push(Box::new(move |m| observe_arguments(kit, m, block, place)));
            }
        }
    }
    edits
}

fn observe_results(kit: &Kit<'_>, module: &mut Module, op: Op) -> Option<()> {
    let (point, results) = (module.after_op(op), module.results(op).to_vec());
    kit.observe(module, point, &results)
}

fn observe_arguments(kit: &Kit<'_>, module: &mut Module, block: Block, place: Block) -> Option<()> {
    let (point, arguments) = (module.block_start(place), module.arguments(block).to_vec());
    kit.observe(module, point, &arguments)
}

/// Makes one edit, mostly near `site`.
pub(super) fn random(
    kit: &Kit<'_>,
    module: &mut Module,
    site: Op,
    index_width: u32,
    random: &mut SmallRng,
) -> Option<()> {
    let mut ops = neighborhood(module, site);
    if site == module.root() || random.random_ratio(1, 2) {
        ops = module
            .walk(module.root())
            .filter(|&op| module.enclosing(op, Traits::FUNCTION).is_some())
            .collect();
    }
    let op = *ops.choose(random)?;
    let mut editor = Editor { kit, module, op, index_width, random };
    match editor.random.random_range(0..20) {
        0..7 => editor.change_operand(),
        7 => editor.swap_operands(),
        8..11 => attributes::change(editor.module, op, index_width, editor.random),
        11 => editor.become_sibling(),
        12 => observe_results(kit, editor.module, op),
        13 => editor.observe_any(),
        14 => editor.duplicate(),
        15 => editor.abandon(),
        16 => editor.move_up(),
        17 => editor.redirect(),
        18 => editor.duplicate_block(),
        _ => editor.change_regions(),
    }
}

struct Editor<'a, 'k> {
    kit: &'a Kit<'k>,
    module: &'a mut Module,
    op: Op,
    index_width: u32,
    random: &'a mut SmallRng,
}

impl Editor<'_, '_> {
    fn index(&mut self, len: usize) -> Option<usize> {
        (len > 0).then(|| self.random.random_range(0..len))
    }

    /// Finds or creates a value that has the type of `like` and is available at the op.
    fn value_like(&mut self, like: Value) -> Option<Value> {
        let (kit, op, ty) = (self.kit, self.op, self.module.type_of(like));
        let mut known = visible(self.module, op);
        known.retain(|&value| self.module.type_of(value) == ty && value != like);
        match self.random.random_range(0..8) {
            0..4 if !known.is_empty() => known.choose(self.random).copied(),
            0..5 => kit.fresh(self.module, op, ty),
            5 if self.random.random() => {
                let user = self.module.definition(op);
                kit.harness.poison(&mut kit.builder(self.module, InsertPoint::Before(op)), user, ty)
            }
            _ => {
                let value =
                    *Domain::new(self.module, ty, self.index_width)?.edges.choose(self.random)?;
                kit.constant(self.module, op, value)
            }
        }
    }

    fn change_operand(&mut self) -> Option<()> {
        let index = self.index(self.module.operands(self.op).len())?;
        let old = self.module.operand(self.op, index);
        let (ty, other) = (self.module.type_of(old), self.value_like(old)?);
        let mut builder = self.kit.builder(self.module, InsertPoint::Before(self.op));
        let new = match self.random.random_range(0..12) {
            0..8 => other,
            8..11 => {
                let mut fitting = self.kit.binary.clone();
                fitting.retain(|it| (it.operands[0].rule.accepts)(&builder, ty));
                builder.value(
                    OpState::new(fitting.choose(self.random)?).operands(&[old, other]).result(ty),
                )
            }
            _ => {
                let between = builder.vector_type(1, ty);
                (builder.scalar_width(ty).is_some()).then_some(())?;
                let there = builder.value(UnrealizedCast::new(&[old]).result(between));
                builder.value(UnrealizedCast::new(&[there]).result(ty))
            }
        };
        self.module.set_operand(self.op, index, new);
        Some(())
    }

    fn swap_operands(&mut self) -> Option<()> {
        let mut operands = self.module.operands(self.op).to_vec();
        let (i, j) = (self.index(operands.len())?, self.index(operands.len())?);
        operands.swap(i, j);
        self.module.set_operands(self.op, &operands);
        Some(())
    }

    /// Replaces the op with another op of its dialect that has the same structure.
    fn become_sibling(&mut self) -> Option<()> {
        let mut draft = Draft::of(self.module, self.op);
        let own = draft.definition;
        let outline = |it: &OpDef| {
            let arities: Vec<Arity> =
                it.operands.iter().chain(it.results).map(|group| group.arity).collect();
            (
                it.name.split('.').next(),
                it.operands.len(),
                arities,
                it.regions.len(),
                it.successors.len(),
            )
        };
        let mut siblings = self.module.op_definitions().to_vec();
        siblings.retain(|&it| it != own && it.meaning.is_some() && outline(it) == outline(own));
        draft.definition = siblings.choose(self.random)?;
        let inherited = |name| draft.properties[own.property_slot(name)?];
        draft.properties =
            draft.definition.properties.iter().map(|it| inherited(it.name)).collect();
        draft.replace(self.module);
        Some(())
    }

    fn observe_any(&mut self) -> Option<()> {
        let values: Vec<Value> =
            visible(self.module, self.op).choose_multiple(self.random, 2).copied().collect();
        self.kit.observe(self.module, InsertPoint::Before(self.op), &values)
    }

    /// Clones the op, either right after it or at the end of its block.
    fn duplicate(&mut self) -> Option<()> {
        let last = self
            .module
            .last_op(self.module.parent_block(self.op)?)
            .filter(|&last| last != self.op)?;
        let point = if self.random.random() {
            self.module.after_op(self.op)
        } else {
            InsertPoint::Before(last)
        };
        let copy = self.module.clone_op(self.op, point, &mut ValueMap::default());
        match self.random.random() {
            true => observe_results(self.kit, self.module, copy),
            false => attributes::change(self.module, copy, self.index_width, self.random)
                .and_then(|()| observe_results(self.kit, self.module, copy)),
        }
    }

    /// Replaces the uses of one result with another value, or erases the op if it has no results.
    fn abandon(&mut self) -> Option<()> {
        let Some(index) = self.index(self.module.results(self.op).len()) else {
            return (!self.module.has_traits(self.op, Traits::TERMINATOR))
                .then(|| self.module.erase_op(self.op));
        };
        let old = self.module.result(self.op, index);
        let new = self.value_like(old)?;
        self.module.replace_all_uses(old, new);
        Some(())
    }

    fn move_up(&mut self) -> Option<()> {
        let before = self.module.previous_op(self.op)?;
        self.module.move_op(self.op, InsertPoint::Before(before));
        Some(())
    }

    /// Redirects one of the op's successors to another block.
    fn redirect(&mut self) -> Option<()> {
        let index = self.index(self.module.successors(self.op).len())?;
        let region = self.module.parent_region(self.module.parent_block(self.op)?)?;
        let blocks: Vec<Block> = self.module.blocks(region).skip(1).collect();
        self.module.set_successor(self.op, index, *blocks.choose(self.random)?);
        Some(())
    }

    /// Clones the op's block, and may redirect one incoming edge to the clone.
    fn duplicate_block(&mut self) -> Option<()> {
        let (module, mut values) = (&mut *self.module, ValueMap::default());
        let block = module.parent_block(self.op)?;
        let types: Vec<_> = module.argument_types(block).collect();
        let copy = module.insert_block(module.after_block(block), &types);
        values.extend(
            module.arguments(block).iter().copied().zip(module.arguments(copy).iter().copied()),
        );
        for op in module.ops(block).collect::<Vec<_>>() {
            module.clone_op(op, InsertPoint::End(copy), &mut values);
        }
        let edges: Vec<_> = module.block_uses(block).collect();
        if let Some(edge) = edges.choose(self.random).filter(|_| self.random.random_ratio(3, 4)) {
            module.set_successor(edge.op, edge.index, copy);
        }
        Some(())
    }

    /// Swaps the blocks of two regions, or empties one.
    fn change_regions(&mut self) -> Option<()> {
        let regions = self.module.regions(self.op).to_vec();
        let (a, b) = (*regions.choose(self.random)?, *regions.choose(self.random)?);
        let aside = self.module.create_region();
        self.module.move_blocks(a, BlockPoint::End(aside));
        if a == b {
            let blocks: Vec<Block> = self.module.blocks(aside).collect();
            blocks.into_iter().for_each(|it| self.module.erase_block(it));
            return Some(());
        }
        self.module.move_blocks(b, BlockPoint::End(a));
        self.module.move_blocks(aside, BlockPoint::End(b));
        Some(())
    }
}
