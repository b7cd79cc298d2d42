//! The rewrites that are not patterns, such as CSE and inlining. Each is checked on whole programs,
//! namely the variations of all examples.

use pebble_conversion::{
    Greedy, Pattern, RegionSimplification, eliminate_common_subexpressions, reconcile_casts,
    transforms,
};
use pebble_ir::Module;

use super::Kind;
use super::subject::{Build, partial};
use super::trial::Setting;

pub(super) struct Driver {
    pub name: &'static str,
    /// Whether it may leave a module half converted.
    pub converts: bool,
    pub run: fn(&mut Module, &Build, Setting),
}

pub(super) static DRIVERS: [Driver; 11] = [
    Driver {
        name: "common-subexpressions",
        converts: false,
        run: |module, _, _| eliminate_common_subexpressions(module, module.root()),
    },
    Driver {
        name: "dead-code",
        converts: false,
        run: |module, _, setting| {
            greedily(module, Vec::new(), RegionSimplification::Normal, setting)
        },
    },
    Driver {
        name: "block-merging",
        converts: false,
        run: |module, _, setting| {
            greedily(module, Vec::new(), RegionSimplification::Aggressive, setting)
        },
    },
    Driver {
        name: "greedy-rewriting",
        converts: false,
        run: |module, build, setting| {
            greedily(
                module,
                build.patterns(Kind::Canonicalization),
                RegionSimplification::Normal,
                setting,
            )
        },
    },
    Driver {
        name: "cast-reconciliation",
        converts: false,
        run: |module, _, _| drop(reconcile_casts(module, module.root())),
    },
    Driver {
        name: "inlining",
        converts: false,
        run: |module, _, _| {
            transforms::Inliner::default().run(module, module.root());
        },
    },
    Driver {
        name: "propagation",
        converts: false,
        run: |module, _, setting| {
            transforms::propagate_constants(module, module.root(), setting.index_width)
        },
    },
    Driver {
        name: "promotion",
        converts: false,
        run: |module, _, _| transforms::promote_slots(module, module.root()),
    },
    Driver {
        name: "code-motion",
        converts: false,
        run: |module, _, setting| {
            transforms::hoist_invariants(module, module.root(), setting.index_width)
        },
    },
    Driver { name: "materializations", converts: true, run: convert_one_set },
    Driver {
        name: "legalization",
        converts: true,
        run: |module, build, setting| {
            drop(partial(module, build.patterns(Kind::Conversion), setting.index_width).run(module))
        },
    },
];

fn greedily(
    module: &mut Module,
    patterns: Vec<Pattern>,
    regions: RegionSimplification,
    setting: Setting,
) {
    let mut driver = Greedy::new(patterns);
    (driver.regions, driver.index_width, driver.top_down) =
        (regions, setting.index_width, !setting.salt.is_multiple_of(4));
    driver.run(module);
}

/// Applies only one pattern set, so that converted and unconverted ops need materializations
/// between them.
fn convert_one_set(module: &mut Module, build: &Build, setting: Setting) {
    let is_used = |pattern: &Pattern| {
        module.op_names().any(|name| module.op_name_text(name) == pattern.root())
    };
    let sets: Vec<_> = build
        .sets
        .iter()
        .filter(|set| set.1 == Kind::Conversion && set.0.iter().any(is_used))
        .collect();
    if let Some(index) = (setting.salt as usize >> 8).checked_rem(sets.len()) {
        partial(module, sets[index].0.clone(), setting.index_width).run(module).ok();
    }
}
