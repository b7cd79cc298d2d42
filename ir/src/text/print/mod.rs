//! The printer.
//!
//! [`Printer`] writes tokens, types and attributes. [`OpPrinter`] adds values, blocks and
//! operations. Names are assigned before the text that uses them is printed, so the parts of a
//! large module can be printed on several threads without changing the output.

mod affine;
mod aliases;
mod attributes;
mod candidates;
mod elements;
mod format;
mod generic;
mod groups;
mod locations;
mod names;
mod ops;
mod outline;
mod regions;
mod signature;
mod templates;
mod threads;
mod tokens;
mod types;

use std::ops::Range;
use std::{fmt, io};

use aliases::{Aliases, Aliasing, Finder};
pub(super) use format::group_types;
pub use groups::{GroupPrinter, PrintedGroups};
use names::{Names, Naming};
pub use ops::OpPrinter;
pub use outline::Outline;
pub use regions::RegionStyle;
pub(super) use signature::function;
pub use tokens::Printer;

use crate::definition::setters;
use crate::{Attr, Block, Context, Location, Module, Op, Type, Value};

/// Options for printing a module.
#[derive(Clone, Copy, Debug)]
pub struct PrintOptions {
    generic: bool,
    debug_info: bool,
    aliases: bool,
    threads: bool,
    verified: bool,
    skip_regions: bool,
}

impl PrintOptions {
    /// The defaults: custom form where an operation has one, no locations, and threads for large
    /// modules.
    pub const fn new() -> PrintOptions {
        PrintOptions {
            generic: false,
            debug_info: false,
            aliases: true,
            threads: true,
            verified: false,
            skip_regions: false,
        }
    }

    setters! {
        /// Writes every operation in generic form.
        generic(generic: bool) = generic;
        /// Writes the location of each operation and argument.
        debug_info(wanted: bool) = wanted;
        /// Sets whether affine maps, locations and the like get aliases, or are written inline.
        /// Aliases are used regardless if a location shares its parts too often to be written
        /// inline.
        aliases(allowed: bool) = allowed;
        /// Sets whether a large module may be printed on several threads.
        threads(allowed: bool) = allowed;
        /// Promises that the module is valid, which saves time. Otherwise each operation is
        /// checked, and one that breaks its definition is written in generic form.
        verified(is_valid: bool) = is_valid;
        /// Writes each region as `{...}`.
        skip_regions(skip: bool) = skip;
    }
}

impl Default for PrintOptions {
    fn default() -> PrintOptions {
        PrintOptions::new()
    }
}

/// The text of `module`, which ends with a newline.
pub fn print(module: &Module) -> String {
    print_with(module, &PrintOptions::new())
}

/// Prints `module` to a string with the given options.
pub fn print_with(module: &Module, options: &PrintOptions) -> String {
    let aliases = aliases_of(module, *options);
    let file = File::new(module, *options, aliases.as_ref());
    let mut printer = file.printer();
    printer.file();
    printer.printer.into_text()
}

/// Writes the text of `module` to `out` in large chunks, without keeping all of it in memory.
pub fn write(out: &mut dyn io::Write, module: &Module, options: &PrintOptions) -> io::Result<()> {
    let aliases = aliases_of(module, *options);
    let file = File::new(module, *options, aliases.as_ref());
    let mut printer = file.printer();
    printer.stream_to(out);
    printer.file();
    printer.finish_stream()
}

/// Returns the text of `module` and the byte range of each operation, in the order of the text.
pub fn print_with_spans(
    module: &Module,
    options: &PrintOptions,
) -> (String, Vec<(Op, Range<usize>)>) {
    let aliases = aliases_of(module, *options);
    let file = File::new(module, options.threads(false), aliases.as_ref());
    let mut printer = file.printer();
    printer.spans = Some(Vec::new());
    printer.file();
    let spans = printer.spans.take().unwrap_or_default();
    (printer.printer.into_text(), spans)
}

/// The names and aliases of a whole module, computed before it is printed.
struct File<'a> {
    module: &'a Module,
    options: PrintOptions,
    names: Names,
    aliases: Option<&'a Aliases>,
}

impl<'a> File<'a> {
    fn new(module: &'a Module, options: PrintOptions, aliases: Option<&'a Aliases>) -> File<'a> {
        File { module, options, names: Names::of_module(module, &options), aliases }
    }

    fn printer(&self) -> OpPrinter<'_> {
        let mut printer = OpPrinter::new(self.module, self.options, Naming::Numbered(&self.names));
        printer.aliasing = self.aliases.map_or(Aliasing::Off, Aliasing::Using);
        printer
    }
}

fn aliases_of(module: &Module, options: PrintOptions) -> Option<Aliases> {
    let may_need_any = (options.debug_info || module.has_aliased_items())
        && (options.aliases || has_huge_location(module, options));
    may_need_any.then(|| find_aliases(module, options, Extent::File, Box::default()))?.finish()
}

/// How much of a module is printed.
#[derive(Clone, Copy)]
enum Extent {
    File,
    /// Only the top-level operations, without the root.
    Body,
}

/// Runs `finder` over the given `extent` of `module`, and returns it.
fn find_aliases(
    module: &Module,
    options: PrintOptions,
    extent: Extent,
    finder: Box<Finder>,
) -> Box<Finder> {
    if !(options.debug_info || options.generic || candidates::holds_aliased_item(module)) {
        return finder;
    }
    dry_run(module, options, extent, Some(finder), |printer| match printer.aliasing {
        Aliasing::Finding(finder) => finder,
        _ => unreachable!("a printer keeps its finder"),
    })
}

/// Whether printing `module` without aliases would truncate a location.
fn has_huge_location(module: &Module, options: PrintOptions) -> bool {
    dry_run(module, options, Extent::File, None, |printer| printer.allowance.was_exceeded)
}

/// Prints `module`, discards the text, and returns what `read` extracts from the printer.
fn dry_run<T>(
    module: &Module,
    options: PrintOptions,
    extent: Extent,
    finder: Option<Box<Finder>>,
    read: impl FnOnce(Printer<'_>) -> T,
) -> T {
    let mut sink = io::sink();
    let mut printer =
        OpPrinter::new(module, options, Naming::Given(&|_| String::new(), &|_| String::new()));
    printer.aliasing = finder.map_or(Aliasing::Off, Aliasing::Finding);
    printer.stream_to(&mut sink);
    match extent {
        Extent::File => printer.file(),
        Extent::Body => printer.body(),
    }
    read(printer.printer)
}

/// The text of `op`, without a trailing newline. Values have the same names as in the custom form
/// of the whole module. Computing those names takes a walk of the function around `op`.
pub fn print_op(module: &Module, op: impl Into<Op>, options: &PrintOptions) -> String {
    let op = op.into();
    let names = Names::around(module, op, options);
    let mut printer = OpPrinter::new(module, *options, Naming::Numbered(&names));
    printer.operation(op);
    printer.printer.into_text()
}

/// The text of `op`, with the caller's names for values and blocks, which must include the `%` or
/// `^`. Does not look at the IR around `op`.
pub fn print_op_with_names(
    module: &Module,
    op: impl Into<Op>,
    options: &PrintOptions,
    value_name: &dyn Fn(Value) -> String,
    block_name: &dyn Fn(Block) -> String,
) -> String {
    let mut printer = OpPrinter::new(module, *options, Naming::Given(value_name, block_name));
    printer.operation(op.into());
    printer.printer.into_text()
}

impl fmt::Display for Module {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&print(self))
    }
}

impl Context {
    /// The text of `ty`.
    pub fn show_type(&self, ty: Type) -> String {
        self.show(|printer| printer.write_type(ty))
    }

    /// The text of `attr`.
    pub fn show_attr(&self, attr: Attr) -> String {
        self.show(|printer| printer.attr(attr))
    }

    /// The text of `location`: `loc(...)`. A location that shares its parts very often is truncated
    /// with `"..."`.
    pub fn show_location(&self, location: Location) -> String {
        self.show(|printer| printer.location(&self.location_kind(location)))
    }

    fn show(&self, write: impl FnOnce(&mut Printer<'_>)) -> String {
        let mut printer = Printer::new(self);
        write(&mut printer);
        printer.into_text()
    }
}
