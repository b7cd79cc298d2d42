//! The options that select patterns, and the listing of all registered patterns.

use pebble_ir::Diagnostic;

use super::{error, index_width, table, unknown_among_many};
use crate::{PassOptions, PassSetup, Pattern, PatternKind, Registry, rules};

const ADVICE: &str = "--list-patterns shows them all";

/// Applies the options `patterns`, `rules`, `without` and `benefit` to `defaults`.
pub(super) fn choose(
    defaults: Vec<Pattern>,
    options: &PassOptions,
    setup: &PassSetup<'_>,
) -> Result<Vec<Pattern>, Diagnostic> {
    let mut patterns = match options.text("patterns") {
        Some(_) => named(&options.list("patterns")?, setup.registry, index_width(options, setup)?)?,
        None => defaults,
    };
    patterns.extend(rules::load(options, setup)?);
    for item in options.list("benefit")? {
        let parts = item.rsplit_once([':', '=']);
        let Some((name, Ok(benefit))) = parts.map(|(name, number)| (name, number.parse())) else {
            let form = format!("PATTERN:NUMBER, with a number up to {}", u16::MAX);
            return Err(error(format!("the option 'benefit' takes {form}, not '{item}'")));
        };
        check_chosen(name, &patterns)?;
        for pattern in patterns.iter_mut().filter(|pattern| pattern.name() == name) {
            *pattern = pattern.clone().benefit(benefit);
        }
    }
    let left_out = options.list("without")?;
    left_out.iter().try_for_each(|name| check_chosen(name, &patterns))?;
    patterns.retain(|pattern| !left_out.contains(&pattern.name()));
    Ok(patterns)
}

/// Returns the patterns that `names` refer to, without duplicates.
fn named(names: &[&str], registry: &Registry, width: u32) -> Result<Vec<Pattern>, Diagnostic> {
    let mut chosen = indexmap::IndexMap::new();
    for &name in names {
        let patterns = match registry.find_patterns(name) {
            Ok(set) => (set.build)(width),
            Err(_) => single(name, registry, width)?,
        };
        for pattern in patterns {
            chosen.entry((pattern.name().to_owned(), pattern.root().to_owned())).or_insert(pattern);
        }
    }
    Ok(chosen.into_values().collect())
}

fn single(name: &str, registry: &Registry, width: u32) -> Result<Vec<Pattern>, Diagnostic> {
    let sets = &registry.pattern_sets;
    let all = sets.iter().flat_map(|set| (set.build)(width));
    let (found, others): (Vec<_>, Vec<_>) = all.partition(|pattern| pattern.name() == name);
    if found.is_empty() {
        let known = sets.iter().map(|set| set.name).chain(others.iter().map(Pattern::name));
        return Err(unknown_among_many("pattern or pattern set", name, known, ADVICE));
    }
    Ok(found)
}

fn check_chosen(name: &str, patterns: &[Pattern]) -> Result<(), Diagnostic> {
    let known = patterns.iter().map(Pattern::name);
    if known.clone().any(|known| known == name) {
        return Ok(());
    }
    Err(unknown_among_many("pattern", name, known, "it is not among this conversion's patterns"))
}

/// Returns a table for each pattern set of `registry`, with each pattern's root, benefit and
/// generated operations.
pub fn list_patterns(registry: &Registry) -> String {
    let sets = registry.pattern_sets.iter().map(|set| {
        let mut rows = vec![["  pattern", "root", "benefit", "generates"].map(String::from)];
        rows.extend((set.build)(64).iter().map(|pattern| {
            [
                format!("  {}", pattern.name()),
                pattern.root().to_owned(),
                pattern.current_benefit().to_string(),
                pattern.generated().collect::<Vec<_>>().join(", "),
            ]
        }));
        let kind = match set.kind {
            PatternKind::Conversion => "conversion",
            PatternKind::Canonicalization => "canonicalization",
        };
        format!("{} ({kind})\n{}", set.name, table::render(&rows))
    });
    sets.collect::<Vec<_>>().join("\n")
}
