//! Printing a module that exists only as groups.
//!
//! A group is printed as soon as it is ready, unless it needs an alias. Aliases are numbered across
//! the whole file, so such a group waits until all groups have been added.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::aliases::Aliases;
use super::{Extent, File, PrintOptions, find_aliases, has_huge_location};
use crate::Module;
use crate::groups::Position;

/// A smaller group is printed on one thread, since other groups keep the remaining cores busy.
const LEAST_OPS_FOR_THREADS: usize = 200_000;

/// Prints the groups of a module. Groups must be valid, and may be added from any thread, in any
/// order.
pub struct GroupPrinter {
    options: PrintOptions,
    parts: Mutex<BTreeMap<Position, Part>>,
}

enum Part {
    Printed(Vec<u8>),
    Waiting(Box<Module>),
}

/// A module whose top-level operations have already been printed.
pub struct PrintedGroups {
    frame: Module,
    options: PrintOptions,
    aliases: Option<Aliases>,
    texts: Vec<Vec<u8>>,
}

impl GroupPrinter {
    /// Creates a printer. Returns `None` for the generic form, which numbers values across
    /// functions.
    pub fn new(options: &PrintOptions) -> Option<GroupPrinter> {
        let options = options.verified(true);
        (!options.generic).then(|| GroupPrinter { options, parts: Mutex::default() })
    }

    /// Adds `group` at `position`. If it could be printed at once, returns it so its memory can be
    /// reused.
    pub fn add(&self, position: Position, group: Module) -> Option<Module> {
        let options = self.options;
        let needs_alias =
            || find_aliases(&group, options, Extent::Body, Box::default()).finish().is_some();
        let (part, spare) = if options.debug_info || (group.has_aliased_items() && needs_alias()) {
            (Part::Waiting(Box::new(group)), None)
        } else {
            (Part::Printed(print_body(&group, options, None)), Some(group))
        };
        self.parts.lock().unwrap_or_else(PoisonError::into_inner).insert(position, part);
        spare
    }

    /// Prints the groups that were waiting for aliases. `frame` is the module without its groups.
    pub fn finish(self, frame: Module) -> PrintedGroups {
        let options = self.options;
        let parts = self.parts.into_inner().unwrap_or_else(PoisonError::into_inner);
        let waiting = parts.values().filter_map(|part| match part {
            Part::Printed(_) => None,
            Part::Waiting(group) => Some(&**group),
        });
        let is_huge = |module| has_huge_location(module, options);
        let mut aliases = None;
        if options.aliases || waiting.clone().chain([&frame]).any(is_huge) {
            let finder = find_aliases(&frame, options, Extent::File, Box::default());
            let add = |finder, group| find_aliases(group, options, Extent::Body, finder);
            aliases = waiting.fold(finder, add).finish();
        }
        let text = |part| match part {
            Part::Printed(text) => text,
            Part::Waiting(group) => print_body(&group, options, aliases.as_ref()),
        };
        let parts: Vec<Part> = parts.into_values().collect();
        let texts = match options.threads && parts.iter().any(|it| matches!(it, Part::Waiting(_))) {
            true => parts.into_par_iter().map(text).collect(),
            false => parts.into_iter().map(text).collect(),
        };
        PrintedGroups { frame, options, aliases, texts }
    }
}

impl PrintedGroups {
    /// Writes the same text as [`write`](super::write) would for the whole module.
    pub fn write(&self, out: &mut dyn io::Write) -> io::Result<()> {
        let PrintedGroups { frame, options, aliases, texts } = self;
        let file = File::new(frame, *options, aliases.as_ref());
        let mut printer = file.printer();
        printer.printed_body = texts;
        printer.stream_to(out);
        printer.file();
        printer.finish_stream()
    }
}

fn print_body(group: &Module, options: PrintOptions, aliases: Option<&Aliases>) -> Vec<u8> {
    let options = options.threads(options.threads && group.op_count() >= LEAST_OPS_FOR_THREADS);
    let file = File::new(group, options, aliases);
    let mut printer = file.printer();
    printer.body();
    let mut text = printer.printer.out;
    text.shrink_to_fit();
    text
}
