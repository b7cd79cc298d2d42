//! The printer.
//!
//! [`Printer`] writes tokens, types and attributes. [`OpPrinter`] adds values, blocks and
//! operations. Names are worked out before the text that uses them, so the parts of a large module
//! can be printed on several threads and still give the same bytes.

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
pub use regions::RegionStyle;
pub(super) use signature::function;
pub use tokens::Printer;

use crate::definition::setters;
use crate::{Attr, Block, Context, Location, Module, Op, Type, Value};

/// How a module is written.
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
    /// Custom form where an operation has one, no locations, and threads where they gain.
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
        /// Says whether affine maps, locations and the like get aliases, or are written in place.
        /// A module still gets them if a location shares its parts too often to be written out.
        aliases(allowed: bool) = allowed;
        /// Says whether a large module may be written on several threads.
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

/// The text of `module`, as `options` say.
pub fn print_with(module: &Module, options: &PrintOptions) -> String {
    let aliases = aliases_of(module, *options);
    let file = File::new(module, *options, aliases.as_ref());
    let mut printer = file.printer();
    printer.file();
    printer.printer.into_text()
}

/// Writes the text of `module` to `out` in large pieces, without holding all of it.
pub fn write(out: &mut dyn io::Write, module: &Module, options: &PrintOptions) -> io::Result<()> {
    let aliases = aliases_of(module, *options);
    let file = File::new(module, *options, aliases.as_ref());
    let mut printer = file.printer();
    printer.stream_to(out);
    printer.file();
    printer.finish_stream()
}

/// The text of `module`, and the bytes of it that each operation takes, in the order of the text.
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

/// What is worked out about a whole module before it is written.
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
    /// The top-level operations alone.
    Body,
}

/// `finder`, once it has seen that much of `module` too.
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

/// Whether writing `module` without aliases would cut a location short.
fn has_huge_location(module: &Module, options: PrintOptions) -> bool {
    dry_run(module, options, Extent::File, None, |printer| printer.allowance.was_exceeded)
}

/// Prints `module` and throws the text away, for what `read` then learns from the printer.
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

/// The text of `op`, without a last newline. Values have the names that they have in the custom
/// form of the whole module, and working those out takes a walk of the function around `op`.
pub fn print_op(module: &Module, op: impl Into<Op>, options: &PrintOptions) -> String {
    let op = op.into();
    let names = Names::around(module, op, options);
    let mut printer = OpPrinter::new(module, *options, Naming::Numbered(&names));
    printer.operation(op);
    printer.printer.into_text()
}

/// The text of `op`, with the caller's names for values and blocks, `%` and `^` included. It reads
/// nothing around `op`.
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
    /// `ty` as it is written.
    pub fn show_type(&self, ty: Type) -> String {
        self.show(|printer| printer.write_type(ty))
    }

    /// `attr` as it is written.
    pub fn show_attr(&self, attr: Attr) -> String {
        self.show(|printer| printer.attr(attr))
    }

    /// `location` as it is written: `loc(...)`. If it shares its parts very often, it ends in `"..."`.
    pub fn show_location(&self, location: Location) -> String {
        self.show(|printer| printer.location(&self.location_kind(location)))
    }

    fn show(&self, write: impl FnOnce(&mut Printer<'_>)) -> String {
        let mut printer = Printer::new(self);
        write(&mut printer);
        printer.into_text()
    }
}
