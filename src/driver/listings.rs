//! The flags that list a tool's dialects, passes or patterns instead of reading input.

use pebble_conversion::{PassDef, Registry, convert_pass};
use pebble_ir::Context;

use super::Flags;

pub(super) fn requested(flags: &Flags, registry: &Registry, context: &Context) -> Option<String> {
    if flags.show_dialects {
        let mut names: Vec<&str> = context.dialects().iter().map(|dialect| dialect.name).collect();
        names.sort_unstable();
        Some(format!("Available Dialects: {}\n", names.join(",")))
    } else if flags.list_passes {
        Some(registry.passes.iter().map(describe).collect())
    } else {
        flags.list_patterns.then(|| convert_pass::list_patterns(registry))
    }
}

fn describe(pass: &PassDef) -> String {
    let options = pass.options.iter().map(|(name, summary)| format!("    {name:30} {summary}\n"));
    format!("--{:32} {}\n{}", pass.name, pass.summary, options.collect::<String>())
}
