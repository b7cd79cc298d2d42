//! The names that the editors offer as completions.

use pebble_conversion::PatternKind;
use pebble_lowering::registry;
use serde::Serialize;

#[derive(Serialize)]
pub(crate) struct Vocabulary {
    passes: Vec<Pass>,
    pattern_sets: Vec<&'static str>,
    /// Each pattern's name and root op.
    patterns: Vec<(String, String)>,
    dialects: Vec<&'static str>,
    ops: Vec<&'static str>,
}

#[derive(Serialize)]
struct Pass {
    name: &'static str,
    summary: &'static str,
    options: &'static [(&'static str, &'static str)],
}

pub(crate) fn all() -> Vocabulary {
    let registry = registry();
    let context = registry.context();
    let passes = registry.passes.iter().map(|it| Pass {
        name: it.name,
        summary: it.summary,
        options: it.options,
    });
    let sets = registry.pattern_sets.iter();
    let patterns = sets.clone().flat_map(|set| (set.build)(64));
    Vocabulary {
        passes: passes.collect(),
        pattern_sets: sets
            .filter(|set| set.kind == PatternKind::Conversion)
            .map(|set| set.name)
            .collect(),
        patterns: patterns.map(|it| (it.name().to_owned(), it.root().to_owned())).collect(),
        dialects: context.dialects().iter().map(|dialect| dialect.name).collect(),
        ops: context.op_definitions().iter().map(|op| op.name).collect(),
    }
}
