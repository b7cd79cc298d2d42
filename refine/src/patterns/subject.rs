//! Collects the patterns, folds and drivers of a registry, and applies one of them once.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use indexmap::IndexSet;
use pebble_conversion::{
    Conversion, ConversionTarget, Mode, Pattern, PatternKind, Registry, apply_fold, apply_greedily,
    apply_pattern, reconcile_casts,
};
use pebble_ir::builtin::UnrealizedCast;
use pebble_ir::{Context, Diagnostic, Module, Op, OpDef, Traits, TypeKind, verify};

use super::drivers::{DRIVERS, Driver};
use super::passes;
use super::trial::Setting;
use super::vary::{self, Seed};
use super::{Kind, NARROW_WIDTHS, Options};

/// A registry's patterns, at each width of `index`.
pub(super) struct Catalog {
    pub context: Arc<Context>,
    sets: Vec<Set>,
    builds: BTreeMap<u32, Build>,
    library: OnceLock<Vec<Seed>>,
}

struct Set {
    name: &'static str,
    kind: Kind,
    /// Whether the set stands for the patterns that only the pass of this name runs.
    is_of_pass: bool,
}

pub(super) struct Build {
    /// The patterns of each set, and its kind.
    pub sets: Vec<(Vec<Pattern>, Kind)>,
    lowering: OnceLock<Conversion>,
}

/// A pattern, fold or driver to check.
pub(super) struct Subject {
    pub skips_solver: bool,
    pub name: String,
    pub root: String,
    pub kind: Kind,
    pub examples: Vec<String>,
    action: Action,
}

enum Action {
    /// The index of the pattern's set, its index in that set, and its name.
    Pattern(usize, usize, String),
    Fold,
    Driver(&'static Driver),
}

/// What had to be done to a rewritten module before it could be checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Settled {
    AsItIs,
    LoweredWhole,
}

impl Subject {
    /// Whether it is applied to one op, as opposed to the whole module.
    pub fn has_root(&self) -> bool {
        self.kind != Kind::Driver
    }

    pub fn definition(&self, context: &Context) -> Option<&'static OpDef> {
        context.find_op_name(&self.root).map(|name| context.op_definition(name))
    }

    /// The ops of `module` to try it on.
    pub fn sites(&self, module: &Module) -> Vec<Op> {
        module.walk(module.root()).filter(|&op| module.name_of(op) == self.root).collect()
    }

    /// The multiplier for [`Options::variations`]. Drivers get more, since they have no other
    /// instances.
    pub fn share_of_variations(&self) -> u64 {
        if self.has_root() { 1 } else { 10 }
    }

    pub fn converts(&self) -> bool {
        self.kind == Kind::Conversion
            || matches!(self.action, Action::Driver(driver) if driver.converts)
    }
}

impl Catalog {
    pub fn new(registry: &Registry, options: &Options) -> Catalog {
        let context = registry.context();
        let listed = registry.pattern_sets.iter().map(|set| {
            let is_conversion = set.kind == PatternKind::Conversion;
            Set {
                name: set.name,
                kind: if is_conversion { Kind::Conversion } else { Kind::Canonicalization },
                is_of_pass: false,
            }
        });
        let unlisted = passes::unlisted(registry, &context);
        let of_passes = unlisted.iter().map(|it| Set {
            name: it.pass,
            kind: Kind::Conversion,
            is_of_pass: true,
        });
        let fitting = |mut patterns: Vec<Pattern>| {
            patterns.retain(|pattern| pattern.fits(&context));
            patterns
        };
        let build = |width| {
            let listed = registry.pattern_sets.iter().map(|set| fitting((set.build)(width)));
            listed.chain(unlisted.iter().map(|it| it.patterns(registry, &context, width))).collect()
        };
        Catalog::with(context.clone(), listed.chain(of_passes).collect(), options, build)
    }

    /// The catalog of one rule's pattern.
    pub fn of_rule(context: &Arc<Context>, pattern: &Pattern, options: &Options) -> Catalog {
        let set = Set { name: "", kind: Kind::Rule, is_of_pass: false };
        Catalog::with(context.clone(), vec![set], options, |_| vec![vec![pattern.clone()]])
    }

    fn with(
        context: Arc<Context>,
        sets: Vec<Set>,
        options: &Options,
        build: impl Fn(u32) -> Vec<Vec<Pattern>>,
    ) -> Catalog {
        let widths = options.widths.iter().copied().chain(NARROW_WIDTHS).chain(super::WIDE_WIDTHS);
        let widths: IndexSet<u32> = widths.map(super::index_width).collect();
        let build = |width| {
            let sets = build(width).into_iter().zip(sets.iter().map(|set| set.kind)).collect();
            (width, Build { sets, lowering: OnceLock::new() })
        };
        let builds = widths.into_iter().map(build).collect();
        Catalog { context, sets, builds, library: OnceLock::new() }
    }

    /// Returns the patterns, then the folds, then the drivers that match `filter`.
    pub fn subjects(&self, filter: &str) -> Vec<Subject> {
        let mut subjects = Vec::new();
        for (number, ((patterns, _), set)) in
            self.builds[&64].sets.iter().zip(&self.sets).enumerate()
        {
            let matching = |(_, it): &(usize, &Pattern)| {
                // A pass also runs other dialects' patterns, so its name does not count as a match.
                [it.name(), it.root()].iter().any(|it| it.contains(filter))
                    || (!set.is_of_pass && set.name.contains(filter))
            };
            subjects.extend(patterns.iter().enumerate().filter(matching).map(
                |(index, pattern)| Subject {
                    skips_solver: pattern.skips_solver(),
                    name: if set.is_of_pass {
                        format!("{} in --{}", pattern.name(), set.name)
                    } else {
                        pattern.name().to_owned()
                    },
                    root: pattern.root().to_owned(),
                    kind: set.kind,
                    examples: pattern.examples().map(str::to_owned).collect(),
                    action: Action::Pattern(number, index, pattern.name().to_owned()),
                },
            ));
        }
        let folds = |it: &&&OpDef| it.fold.is_some() || it.traits.contains(Traits::COMMUTATIVE);
        let matching = self
            .context
            .op_definitions()
            .iter()
            .filter(folds)
            .filter(|it| it.name.contains(filter));
        subjects.extend(matching.map(|definition| Subject {
            skips_solver: false,
            name: definition.name.to_owned(),
            root: definition.name.to_owned(),
            kind: Kind::Fold,
            examples: definition.examples.iter().map(|&text| text.to_owned()).collect(),
            action: Action::Fold,
        }));
        subjects.extend(DRIVERS.iter().filter(|it| it.name.contains(filter)).map(|driver| {
            Subject {
                skips_solver: false,
                name: driver.name.to_owned(),
                root: "builtin.module".to_owned(),
                kind: Kind::Driver,
                examples: Vec::new(),
                action: Action::Driver(driver),
            }
        }));
        subjects
    }

    /// The examples of all patterns and ops, each once.
    pub fn examples(&self) -> IndexSet<&str> {
        let of_patterns =
            self.builds[&64].sets.iter().flat_map(|set| &set.0).flat_map(Pattern::examples);
        of_patterns
            .chain(self.context.op_definitions().iter().flat_map(|it| it.examples).copied())
            .collect()
    }

    /// Returns one instance of each example.
    pub fn library(&self, options: &Options) -> &[Seed] {
        self.library.get_or_init(|| vary::library(self, options))
    }

    /// Applies `subject` to `op` through its usual driver, and returns whether anything changed.
    /// The caller holds a snapshot. Folds and rules run under both the greedy and the conversion
    /// driver, so their variations alternate between the two.
    pub fn apply(&self, subject: &Subject, module: &mut Module, op: Op, setting: Setting) -> bool {
        let (index_width, takes_turn) = (setting.index_width, setting.salt % 2 == 1);
        let (set, index, name) = match &subject.action {
            Action::Pattern(set, index, name) => (*set, *index, name),
            Action::Fold if takes_turn => return apply_fold(module, op, index_width),
            Action::Fold => return apply_greedily(module, None, op, index_width),
            Action::Driver(driver) => {
                let revision = module.revision();
                (driver.run)(module, &self.builds[&index_width], setting);
                return module.revision() != revision;
            }
        };
        // A set may differ from one width to the next.
        let patterns = &self.builds[&index_width].sets[set].0;
        let mut candidates = patterns.get(index).into_iter().chain(patterns);
        let Some(pattern) = candidates.find(|it| it.name() == name && it.root() == subject.root)
        else {
            return false;
        };
        match subject.kind {
            Kind::Conversion => apply_pattern(module, pattern, op, index_width).is_ok(),
            Kind::Rule if takes_turn => apply_pattern(module, pattern, op, index_width).is_ok(),
            _ => apply_greedily(module, Some(pattern), op, index_width),
        }
    }

    /// Verifies a rewritten module. The rest of the module is lowered first if a conversion changed
    /// a value's representation, or changed only one of two parts that must agree, such as a
    /// function and its calls.
    pub fn settle(
        &self,
        subject: &Subject,
        module: &mut Module,
        index_width: u32,
    ) -> Result<Settled, Diagnostic> {
        let validity = verify(module);
        if !subject.converts() || (validity.is_ok() && !changes_representation(module)) {
            return validity.map(|()| Settled::AsItIs);
        }
        // If lowering fails, the module is left unchanged and is checked in that state.
        self.builds[&index_width].lower(module, index_width);
        verify(module).map(|()| Settled::LoweredWhole)
    }

    /// Whether lowering `module` leaves an op that a conversion pattern declined to convert.
    pub fn leaves_some(&self, module: &Module, index_width: u32) -> bool {
        let (build, mut module) = (&self.builds[&index_width], module.clone());
        build.lower(&mut module, index_width);
        let is_left = |pattern: &Pattern| {
            module.op_names().any(|it| module.op_name_text(it) == pattern.root())
        };
        build.sets.iter().any(|set| set.1 == Kind::Conversion && set.0.iter().any(is_left))
    }
}

impl Build {
    pub fn patterns(&self, kind: Kind) -> Vec<Pattern> {
        self.sets.iter().filter(|set| set.1 == kind).flat_map(|set| &set.0).cloned().collect()
    }

    /// Applies every conversion pattern, and leaves the ops that none of them converts.
    fn lower(&self, module: &mut Module, index_width: u32) {
        let lowering = self.lowering.get_or_init(|| {
            let mut conversion = partial(module, self.patterns(Kind::Conversion), index_width);
            conversion.folding = false;
            conversion
        });
        if lowering.run(module).is_ok() {
            reconcile_casts(module, module.root());
        }
    }
}

/// Returns a partial conversion that applies `patterns` wherever it can.
pub(super) fn partial(context: &Context, patterns: Vec<Pattern>, index_width: u32) -> Conversion {
    let is_final = |it: &&&OpDef| patterns.iter().all(|pattern| pattern.root() != it.name);
    let finals = context.op_definitions().iter().filter(is_final);
    let target = finals.fold(ConversionTarget::new(), |target, it| target.legal(it.name));
    let mut conversion = Conversion::new(Mode::Partial, target, patterns);
    conversion.index_width = index_width;
    conversion
}

/// Whether the module has an unrealized cast to or from a memref or a dialect type.
fn changes_representation(module: &Module) -> bool {
    let casts = module.walk(module.root()).filter(|&op| module.is::<UnrealizedCast>(op));
    let mut types =
        casts.flat_map(|cast| module.operand_types(cast).chain(module.result_types(cast)));
    types.any(|ty| matches!(module.type_kind(ty), TypeKind::Dialect(..) | TypeKind::MemRef { .. }))
}
