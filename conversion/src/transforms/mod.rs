//! Passes that work on any dialect. They use only an operation's
//! [interfaces](pebble_ir::interfaces), traits, fold and meaning, and skip operations that lack the
//! ones they need.

mod debug_info;
mod inline;
mod licm;
mod mem2reg;
mod sccp;
mod symbol_dce;

pub use debug_info::strip_debug_info;
pub use inline::Inliner;
pub use licm::hoist_invariants;
pub use mem2reg::promote_slots;
use pebble_ir::interfaces::{Flows, RegionFlow};
use pebble_ir::{Module, Op};
pub use sccp::propagate_constants;
pub use symbol_dce::erase_dead_symbols;

use crate::{FunctionScoped, Pass, PassDef, PassRun};

/// `--inline`, `--symbol-dce`, `--sccp`, `--mem2reg`, `--loop-invariant-code-motion` and `--strip-debuginfo`.
pub const PASSES: [PassDef; 6] = [
    inline::PASS,
    PassDef::new("symbol-dce", "Erase private symbols that nothing uses", |_, _| {
        Ok(Box::new(each_root(erase_dead_symbols)))
    }),
    PassDef::new("sccp", "Propagate constants through branches, loops and regions", |_, setup| {
        let index_width = setup.index_width;
        Ok(Box::new(FunctionScoped(each_root(move |module, root| {
            propagate_constants(module, root, index_width)
        }))))
    }),
    PassDef::new(
        "mem2reg",
        "Turn memory that is only loaded and stored into values",
        |options, _| {
            options.switch("region-simplify")?;
            Ok(Box::new(FunctionScoped(each_root(promote_slots))))
        },
    )
    .options(&[(
        "region-simplify",
        "Ignored: a function with a slot always loses its unreachable blocks",
    )]),
    PassDef::new(
        "loop-invariant-code-motion",
        "Move what does not change out of loops",
        |_, setup| {
            let index_width = setup.index_width;
            // An operation's meaning may read the symbols that it refers to, so this pass needs the
            // whole module.
            Ok(Box::new(each_root(move |module, root| hoist_invariants(module, root, index_width))))
        },
    ),
    PassDef::new("strip-debuginfo", "Remove locations, except those of traps", |_, setup| {
        let index_width = setup.index_width;
        Ok(Box::new(each_root(move |module, root| strip_debug_info(module, root, index_width))))
    }),
];

fn each_root(transform: impl Fn(&mut Module, Op) + Send + Sync) -> impl Pass {
    move |module: &mut Module, run: &mut PassRun<'_>| {
        run.roots.iter().for_each(|&root| transform(module, root));
        Ok(())
    }
}

/// Returns every place that control may go from `from`, for any operand values. `from` is `op`
/// itself or the terminator of one of its blocks.
fn all_flows(module: &Module, op: Op, from: Op) -> Flows {
    let flow = module.interface::<RegionFlow>(op).filter(|_| module.successors(from).is_empty());
    flow.map(|it| (it.flows)(module, op, from, &|_| None)).unwrap_or_default()
}
