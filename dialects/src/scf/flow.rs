//! The control flow and data flow between the regions of each operation.

use pebble_ir::interfaces::{Extension, Flows, RegionFlow, Target};
use pebble_ir::{Module, Op, OpKind};
use smallvec::smallvec;

use super::{Condition, If, Yield};

const YIELDED: Extension = Extension::Yielded(|builder| builder.create(Yield::new(&[])));

pub(super) const IF: RegionFlow = RegionFlow::new(|module, op, from, known| {
    let choice = If::assume(op);
    let otherwise = choice.else_block(module).map_or(Target::Results, |_| Target::Region(1));
    match module.known_bool(choice.condition(module), known) {
        _ if from != op => yielded(module, from, &[Target::Results]),
        Some(true) => smallvec![(Target::Region(0), 0..0)],
        Some(false) => smallvec![(otherwise, 0..0)],
        None => smallvec![(Target::Region(0), 0..0), (otherwise, 0..0)],
    }
})
.extension(YIELDED);

pub(super) const FOR: RegionFlow = RegionFlow::new(|module, op, from, _| {
    let targets = [Target::Region(0), Target::Results];
    match from == op {
        true => targets.into_iter().map(|target| (target, module.operand_range(op, 3))).collect(),
        false => yielded(module, from, &targets),
    }
})
.extension(Extension::Carried);

pub(super) const WHILE: RegionFlow = RegionFlow::new(|module, _, from, known| {
    let Some(test) = module.cast::<Condition>(from) else {
        return smallvec![(Target::Region(0), 0..module.operands(from).len())];
    };
    let goes_on = module.known_bool(test.condition(module), known);
    let ways = [(Target::Region(1), true), (Target::Results, false)].into_iter();
    let open = ways.filter(|way| goes_on.is_none_or(|it| it == way.1));
    open.map(|(target, _)| (target, module.operand_range(from, 1))).collect()
})
.extension(Extension::Carried);

pub(super) const INDEX_SWITCH: RegionFlow =
    RegionFlow::new(|module, op, from, _| match from == op {
        // Which case a constant picks depends on the width of `index`, which is not known here.
        true => (0..module.regions(op).len()).map(|index| (Target::Region(index), 0..0)).collect(),
        false => yielded(module, from, &[Target::Results]),
    })
    .extension(YIELDED);

pub(super) const EXECUTE_REGION: RegionFlow =
    RegionFlow::new(|module, op, from, _| match from == op {
        true => smallvec![(Target::Region(0), 0..0)],
        false => yielded(module, from, &[Target::Results]),
    })
    .extension(YIELDED);

/// Returns the flows from `exit` to `targets`. A terminator other than `scf.yield`, such as
/// `llvm.unreachable`, has none.
fn yielded(module: &Module, exit: Op, targets: &[Target]) -> Flows {
    let targets = targets.iter().filter(|_| module.is::<Yield>(exit));
    targets.map(|&target| (target, 0..module.operands(exit).len())).collect()
}
