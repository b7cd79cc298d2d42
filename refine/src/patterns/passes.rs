//! Finds the patterns that a pass runs but that no registered pattern set contains in that form.

use std::sync::Arc;

use pebble_conversion::{PassOptions, PassSetup, Pattern, Registry, TypeList};
use pebble_ir::{Context, Type};

pub(super) struct Unlisted {
    pub pass: &'static str,
    /// Each pattern's name and root.
    names: Vec<(String, String)>,
}

/// Returns, for each conversion pass, the patterns that are in no set or that use a different type
/// conversion in the pass.
pub(super) fn unlisted(registry: &Registry, context: &Arc<Context>) -> Vec<Unlisted> {
    let mut known: Vec<Pattern> =
        registry.pattern_sets.iter().flat_map(|set| (set.build)(64)).collect();
    // What `index` converts to distinguishes a type converter for a different target from one that
    // only has more rules.
    let converted = |it: &Pattern| -> Option<Option<TypeList>> {
        Some(it.types()?.convert(context, Type::INDEX))
    };
    let mut all = Vec::new();
    for pass in &registry.passes {
        let mut patterns = of_pass(registry, context, pass.name, 64);
        patterns.retain(|new| {
            !known.iter().any(|it| {
                (it.name(), it.root()) == (new.name(), new.root())
                    && converted(it) == converted(new)
            })
        });
        let names: Vec<_> =
            patterns.iter().map(|it| (it.name().to_owned(), it.root().to_owned())).collect();
        all.extend((!names.is_empty()).then_some(Unlisted { pass: pass.name, names }));
        known.extend(patterns);
    }
    all
}

impl Unlisted {
    pub fn patterns(
        &self,
        registry: &Registry,
        context: &Arc<Context>,
        index_width: u32,
    ) -> Vec<Pattern> {
        let mut patterns = of_pass(registry, context, self.pass, index_width);
        // A pass may support only one `index` width.
        patterns.retain(|it| {
            it.types().is_none_or(|types| {
                types.is_legal(context, Type::INDEX) || types.index_width() == index_width
            })
        });
        patterns.retain(|it| {
            self.names.iter().any(|(name, root)| (&**name, &**root) == (it.name(), it.root()))
        });
        patterns
    }
}

/// Returns the patterns of the pass `name` with default options, if it is a conversion.
fn of_pass(
    registry: &Registry,
    context: &Arc<Context>,
    name: &str,
    index_width: u32,
) -> Vec<Pattern> {
    let mut setup = PassSetup::new(registry, context);
    setup.index_width = index_width;
    let pass = registry.find_pass(name).and_then(|it| (it.build)(&PassOptions::default(), &setup));
    pass.ok().and_then(|pass| Some(pass.conversion()?.patterns.clone())).unwrap_or_default()
}
