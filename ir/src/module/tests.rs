//! Checks that rolling back random edits restores the module exactly.

use std::fmt::Write;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::text::{self, PrintOptions};

#[test]
fn hot_structs_stay_small() {
    assert_eq!(size_of::<OpData>(), 48);
    assert_eq!(size_of::<ValueData>(), 12);
    assert_eq!(size_of::<uses::Link>(), 12);
    assert_eq!(size_of::<journal::Entry>(), 24);
}

#[test]
fn a_handle_stays_stale_however_often_its_slot_is_reused() {
    let mut module = Module::new(Context::new([]));
    let parts = OpParts::new(module.intern_op_name("test.op"), Location::UNKNOWN);
    let parts = OpParts { result_types: &[Type::I8], ..parts };
    let first = module.create_op(&parts, None);
    let result = module.result(first, 0);
    module.erase_op(first);
    for _ in 0..70_000 {
        let later = module.create_op(&parts, None);
        assert!(!module.is_live(first) && !module.is_live(module.defining_op(result).unwrap()));
        module.erase_op(later);
    }
    assert_eq!(module.op_bound(), 3);
}

/// A kind of edit, and numbers that pick what it acts on.
type Edit = (u8, [usize; 3]);
const KINDS: u8 = 22;

fn edits(most: usize) -> impl Strategy<Value = Vec<Edit>> {
    prop::collection::vec((0..KINDS, [0..1000_usize, 0..1000, 0..1000]), 0..most)
}

/// Everything reachable from the root.
struct Contents {
    ops: Vec<Op>,
    blocks: Vec<Block>,
    values: Vec<Value>,
}

fn contents(module: &Module) -> Contents {
    let all: Vec<Op> = module.walk(module.root()).collect();
    let blocks: Vec<Block> = all.iter().flat_map(|&op| module.child_blocks(op)).collect();
    let results = all.iter().flat_map(|&op| module.results(op).iter());
    let arguments = blocks.iter().flat_map(|&block| module.arguments(block).iter().copied());
    Contents { values: results.chain(arguments).collect(), ops: all[1..].to_vec(), blocks }
}

/// The text, every key, and the order of every list of uses.
fn fingerprint(module: &Module) -> String {
    let Contents { ops, blocks, values } = contents(module);
    let mut all = text::print_with(module, &PrintOptions::new().generic(true).debug_info(true));
    for op in ops {
        let links = (module.parent_block(op), module.previous_op(op), module.next_op(op));
        let parts = (module.operands(op), module.successors(op), module.regions(op));
        writeln!(all, "{op:?} {links:?} {parts:?}").unwrap();
    }
    for block in blocks {
        let uses: Vec<Use> = module.block_uses(block).collect();
        writeln!(
            all,
            "{block:?} {:?} {:?} {uses:?}",
            module.previous_block(block),
            module.last_op(block)
        )
        .unwrap();
    }
    for value in values {
        let uses: Vec<Use> = module.uses(value).collect();
        writeln!(all, "{value:?} {:?} {uses:?}", module.value_def(value)).unwrap();
    }
    all
}

/// Whether erasing `ops` and `blocks` would leave a use of something that is gone.
fn is_needed(module: &Module, ops: &[Op], blocks: &[Block]) -> bool {
    let results = ops.iter().flat_map(|&op| module.results(op).iter());
    let arguments = blocks.iter().flat_map(|&block| module.arguments(block).iter().copied());
    let branches = blocks.iter().flat_map(|&block| module.block_uses(block).map(|used| used.op));
    results
        .chain(arguments)
        .flat_map(|value| module.users(value))
        .chain(branches)
        .any(|user| !ops.contains(&user))
}

fn nested(module: &Module, roots: impl Iterator<Item = Op>) -> (Vec<Op>, Vec<Block>) {
    let ops: Vec<Op> = roots.flat_map(|op| module.walk(op)).collect();
    let blocks = ops.iter().flat_map(|&op| module.child_blocks(op)).collect();
    (ops, blocks)
}

/// Applies an edit. Returns `None` if the module has nothing that the edit could act on.
fn apply(module: &mut Module, (kind, [a, b, c]): Edit) -> Option<()> {
    fn pick<T: Copy>(items: &[T], number: usize) -> Option<T> {
        items.get(number.checked_rem(items.len())?).copied()
    }
    let Contents { ops, blocks, values } = contents(module);
    let (op, block, other) = (pick(&ops, a), pick(&blocks, a)?, pick(&blocks, b)?);
    let some_values: Vec<Value> = (0..c % 4).filter_map(|index| pick(&values, b + index)).collect();
    let point =
        pick(&ops, b).filter(|_| c % 2 == 0).map_or(InsertPoint::End(other), InsertPoint::Before);
    let (ty, location) =
        (module.int_type(1 + c as u32 % 9), module.file_location("f", c as u32, 1));
    let attr = module.int_attr(Type::I32, c as i64);
    let holds = |module: &Module, outer: Block, inner: Block| {
        outer == inner || nested(module, module.ops(outer)).1.contains(&inner)
    };
    match kind {
        0..=4 => {
            let regions: Vec<Region> =
                (kind == 3).then(|| module.create_region()).into_iter().collect();
            regions.iter().for_each(|&region| _ = module.append_block(region, &[ty]));
            let parts = OpParts {
                operands: &some_values,
                result_types: &[ty, ty][..a % 3],
                successors: &[block, other][..if kind == 4 { 2 } else { 0 }],
                regions: &regions,
                ..OpParts::new(module.intern_op_name("test.op"), location)
            };
            module.create_op(&parts, Some(point));
        }
        5 => _ = module.insert_block(module.after_block(block), &[ty]),
        6 => _ = module.add_argument(block, ty, location),
        7 => {
            let (ops, blocks) = nested(module, op.into_iter());
            (!is_needed(module, &ops, &blocks)).then_some(())?;
            module.erase_op(op?);
        }
        8 => {
            let (ops, mut blocks) = nested(module, module.ops(block));
            blocks.push(block);
            (block != module.body() && !is_needed(module, &ops, &blocks)).then_some(())?;
            module.erase_block(block);
        }
        9 if !nested(module, op.into_iter()).1.contains(&module.block_at(point)) => {
            module.move_op(op?, point)
        }
        10 if block != module.body() && !holds(module, block, other) => {
            module.move_block(block, module.after_block(other));
        }
        11 => _ = module.split_block(point),
        12 if !holds(module, block, other) => module.merge_blocks(other, block),
        13 => {
            module.set_operand(op?, b.checked_rem(module.operands(op?).len())?, pick(&values, c)?)
        }
        14 => module.set_operands(op?, &some_values),
        15 => module.replace_all_uses(pick(&values, a)?, pick(&values, b)?),
        16 => module.set_successor(op?, c.checked_rem(module.successors(op?).len())?, other),
        17 => module.set_attr(op?, ["x", "y"][b % 2], (c % 3 > 0).then_some(attr)),
        18 => module.set_property(op?, 0, (c % 3 > 0).then_some(attr)),
        19 => {
            module.set_type(pick(&values, a)?, ty);
            module.set_value_location(pick(&values, b)?, location);
        }
        20 => {
            let used: Vec<bool> =
                module.arguments(block).iter().map(|&it| module.is_used(it)).collect();
            module.retain_arguments(block, |index| used[index] || index % 2 == c % 2);
        }
        21 if ops.len() < 100 => _ = module.clone_op(op?, point, &mut ValueMap::default()),
        _ => {}
    }
    Some(())
}

fn apply_all(module: &mut Module, edits: &[Edit]) {
    edits.iter().for_each(|&edit| _ = apply(module, edit));
}

fn built_by(edits: &[Edit]) -> Module {
    let mut module = Module::new(Context::new([]));
    apply_all(&mut module, edits);
    module
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn nested_rollbacks_restore_text_keys_and_use_order(
        start in edits(60),
        steps in prop::collection::vec((edits(12), 0..3_u8), 1..10),
    ) {
        let mut module = built_by(&start);
        let mut open = vec![(fingerprint(&module), module.snapshot())];
        for (edits, next) in steps {
            apply_all(&mut module, &edits);
            match open.pop_if(|_| next > 0) {
                Some((_, snapshot)) if next == 1 => module.commit(snapshot),
                Some((before, snapshot)) => {
                    module.rollback(snapshot);
                    prop_assert_eq!(fingerprint(&module), before);
                }
                None => open.push((fingerprint(&module), module.snapshot())),
            }
        }
        while let Some((before, snapshot)) = open.pop() {
            module.rollback(snapshot);
            prop_assert_eq!(fingerprint(&module), before);
        }
    }

    #[test]
    fn a_commit_gives_what_unrecorded_edits_give(start in edits(40), more in edits(40)) {
        let (mut recorded, mut plain) = (built_by(&start), built_by(&start));
        let snapshot = recorded.snapshot();
        apply_all(&mut recorded, &more);
        recorded.commit(snapshot);
        apply_all(&mut plain, &more);
        prop_assert_eq!(recorded.to_string(), plain.to_string());
        prop_assert_eq!(recorded.op_count(), recorded.walk(recorded.root()).count());
    }
}
