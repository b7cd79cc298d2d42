//! Rewrite rules written as text.

use pebble_ir::{Diagnostic, Location};

use crate::{PassOptions, PassSetup, Pattern};

/// The rules in each file that the option `rules` names, as patterns.
pub fn load(options: &PassOptions, _: &PassSetup<'_>) -> Result<Vec<Pattern>, Diagnostic> {
    match options.list("rules")?.first() {
        Some(path) => {
            Err(Diagnostic::error(Location::UNKNOWN, format!("cannot read '{path}' yet")))
        }
        None => Ok(Vec::new()),
    }
}
