//! The patterns and folds of a registry, and applying one of them once.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use pebble_conversion::{
    Conversion, ConversionTarget, Mode, Pattern, PatternKind, Registry, apply_pattern,
    reconcile_casts,
};
use pebble_ir::builtin::UnrealizedCast;
use pebble_ir::definition::Folded;
use pebble_ir::{Builder, Context, Diagnostic, Module, Op, OpDef, Traits, TypeKind, verify};

use super::{Kind, NARROW_WIDTHS, Options};

/// A registry's patterns, at each width of `index`.
pub(super) struct Catalog {
    pub context: Arc<Context>,
    sets: Vec<(&'static str, Kind)>,
    builds: BTreeMap<u32, Build>,
}

struct Build {
    sets: Vec<Vec<Pattern>>,
    /// Applies every conversion pattern, and leaves what none of them takes.
    lowering: OnceLock<Conversion>,
}

/// A pattern or fold to check.
pub(super) struct Subject {
    pub name: String,
    pub root: String,
    pub kind: Kind,
    pub examples: Vec<String>,
    /// A pattern's set and its place there; nothing for a fold.
    place: Option<(usize, usize)>,
}

/// How a rewrite was made fit to be checked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Settled {
    AsItIs,
    LoweredWhole,
}

impl Catalog {
    pub fn new(registry: &Registry, options: &Options) -> Catalog {
        let sets = registry.pattern_sets.iter().map(|set| match set.kind {
            PatternKind::Conversion => (set.name, Kind::Conversion),
            PatternKind::Canonicalization => (set.name, Kind::Canonicalization),
        });
        let build = |width| registry.pattern_sets.iter().map(|set| (set.build)(width)).collect();
        Catalog::with(registry.context(), sets.collect(), options, build)
    }

    /// The catalog of one rule's pattern.
    pub fn of_rule(context: &Arc<Context>, pattern: &Pattern, options: &Options) -> Catalog {
        Catalog::with(context.clone(), vec![("", Kind::Rule)], options, |_| {
            vec![vec![pattern.clone()]]
        })
    }

    fn with(
        context: Arc<Context>,
        sets: Vec<(&'static str, Kind)>,
        options: &Options,
        build: impl Fn(u32) -> Vec<Vec<Pattern>>,
    ) -> Catalog {
        let widths = options
            .widths
            .iter()
            .copied()
            .chain(NARROW_WIDTHS)
            .chain([64])
            .collect::<BTreeSet<_>>()
            .into_iter();
        let builds =
            widths.map(|width| (width, Build { sets: build(width), lowering: OnceLock::new() }));
        Catalog { context, sets, builds: builds.collect() }
    }

    /// The patterns and then the folds that `filter` matches.
    pub fn subjects(&self, filter: &str) -> Vec<Subject> {
        let mut subjects = Vec::new();
        for (set, (patterns, &(set_name, kind))) in
            self.builds[&64].sets.iter().zip(&self.sets).enumerate()
        {
            let matching = |(_, it): &(usize, &Pattern)| {
                [it.name(), it.root(), set_name].iter().any(|it| it.contains(filter))
            };
            subjects.extend(patterns.iter().enumerate().filter(matching).map(
                |(index, pattern)| Subject {
                    name: pattern.name().to_owned(),
                    root: pattern.root().to_owned(),
                    kind,
                    examples: pattern.examples().map(str::to_owned).collect(),
                    place: Some((set, index)),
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
            name: definition.name.to_owned(),
            root: definition.name.to_owned(),
            kind: Kind::Fold,
            examples: definition.examples.iter().map(|&text| text.to_owned()).collect(),
            place: None,
        }));
        subjects
    }

    /// Applies `subject` to `op`, and tells whether it did anything. The caller holds a snapshot.
    pub fn apply(&self, subject: &Subject, module: &mut Module, op: Op, index_width: u32) -> bool {
        let Some((set, index)) = subject.place else {
            return fold(module, op, index_width).is_some();
        };
        // A set may differ from one width to the next.
        let patterns = &self.builds[&index_width].sets[set];
        let mut candidates = patterns.get(index).into_iter().chain(patterns);
        let pattern = candidates.find(|it| it.name() == subject.name && it.root() == subject.root);
        pattern.is_some_and(|pattern| apply_pattern(module, pattern, op, index_width).is_ok())
    }

    /// Verifies a rewritten module. A conversion that changes a value's representation, or one half
    /// of an agreement such as a function's and its calls', has the rest of the module lowered too.
    pub fn settle(
        &self,
        subject: &Subject,
        module: &mut Module,
        index_width: u32,
    ) -> Result<Settled, Diagnostic> {
        let validity = verify(module);
        if subject.kind != Kind::Conversion || (validity.is_ok() && !changes_representation(module))
        {
            return validity.map(|()| Settled::AsItIs);
        }
        let build = &self.builds[&index_width];
        let lowering = build.lowering.get_or_init(|| {
            let sets =
                build.sets.iter().zip(&self.sets).filter(|(_, set)| set.1 == Kind::Conversion);
            let patterns: Vec<Pattern> = sets.flat_map(|(patterns, _)| patterns).cloned().collect();
            let is_final = |it: &&&OpDef| patterns.iter().all(|pattern| pattern.root() != it.name);
            let finals = self.context.op_definitions().iter().filter(is_final);
            let target = finals.fold(ConversionTarget::new(), |target, it| target.legal(it.name));
            let mut conversion = Conversion::new(Mode::Partial, target, patterns);
            conversion.folding = false;
            conversion
        });
        // If this fails the module stays as it is, and is judged so.
        if lowering.run(module).is_ok() {
            reconcile_casts(module, module.root());
        }
        verify(module).map(|()| Settled::LoweredWhole)
    }
}

fn fold(module: &mut Module, op: Op, index_width: u32) -> Option<()> {
    if let Folded::Results(results) = module.fold(op, index_width)? {
        for (index, folded) in results.into_iter().enumerate() {
            let new = Builder::before(module, op).materialize(op, index, folded)?;
            module.replace_all_uses(module.result(op, index), new);
        }
        module.erase_op(op);
    }
    Some(())
}

/// Whether a cast stands between a dialect's own type and another.
fn changes_representation(module: &Module) -> bool {
    let casts = module.walk(module.root()).filter(|&op| module.is::<UnrealizedCast>(op));
    let mut types =
        casts.flat_map(|cast| module.operand_types(cast).chain(module.result_types(cast)));
    types.any(|ty| matches!(module.type_kind(ty), TypeKind::Dialect(..)))
}
