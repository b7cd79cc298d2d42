//! One line of text for an operation, with names that last through a conversion.
//!
//! The printer numbers values afresh each time, which would hide what changed. Here a value keeps
//! its name from the input, and one that a pattern makes for `%sum` is `%sum.1`.

use std::cell::RefCell;
use std::fmt::Write;

use pebble_ir::text::{self, PrintOptions};
use pebble_ir::{Block, Location, Module, Op, Traits, Type, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// A longer line is cut.
const LONGEST_LINE: usize = 240;

#[derive(Default)]
pub(super) struct Names(RefCell<Tables>);

#[derive(Default)]
struct Tables {
    /// Values below this index were there when the conversion began.
    first_new: usize,
    /// A rollback frees values for reuse, so each goes with its operation.
    values: FxHashMap<(Value, Option<Op>), String>,
    /// The names of the input that a value has taken.
    taken: FxHashSet<(Location, String)>,
    last_suffix: FxHashMap<String, usize>,
    blocks: FxHashMap<Block, usize>,
}

impl Names {
    pub(super) fn new(module: &Module) -> Names {
        Names(RefCell::new(Tables { first_new: module.value_bound(), ..Tables::default() }))
    }

    fn value(&self, module: &Module, value: Value) -> String {
        let Tables { first_new, values, taken, last_suffix, .. } = &mut *self.0.borrow_mut();
        let name = values.entry((value, module.defining_op(value))).or_insert_with(|| {
            let stem = match written_name(module, value) {
                Some((location, name))
                    if value.index() < *first_new && taken.insert((location, name.clone())) =>
                {
                    return name;
                }
                Some((_, name)) => name,
                None => "%v".to_owned(),
            };
            let suffix = last_suffix.entry(stem.clone()).or_default();
            *suffix += 1;
            format!("{stem}.{suffix}")
        });
        name.clone()
    }

    fn block(&self, block: Block) -> String {
        let blocks = &mut self.0.borrow_mut().blocks;
        let next = blocks.len() + 1;
        format!("^bb{}", blocks.entry(block).or_insert(next))
    }

    /// `op` without its regions.
    pub(super) fn op_line(&self, module: &Module, op: Op) -> String {
        shorten(if module.regions(op).is_empty() {
            text::print_op_with_names(
                module,
                op,
                &PrintOptions::new(),
                &|value| self.value(module, value),
                &|block| self.block(block),
            )
        } else {
            self.heading(module, op)
        })
    }

    /// The label of `block`, with its arguments.
    pub(super) fn block_line(&self, module: &Module, block: Block) -> String {
        let arguments = if module.arguments(block).is_empty() {
            String::new()
        } else {
            self.arguments(module, block)
        };
        shorten(format!("{}{arguments}:", self.block(block)))
    }

    fn arguments(&self, module: &Module, block: Block) -> String {
        let typed = |&value: &Value| {
            format!("{}: {}", self.value(module, value), module.show_type(module.type_of(value)))
        };
        format!("({})", list(module.arguments(block).iter().map(typed)))
    }

    /// The arguments of a function's body and the results of its type, or else that type whole.
    fn signature(&self, module: &Module, function: Op) -> String {
        let ty = module.attr(function, "function_type").and_then(|attr| module.as_type(attr));
        let Some(entry) = module.first_block(module.region(function, 0)) else {
            return ty.map_or(String::new(), |ty| format!(" : {}", module.show_type(ty)));
        };
        let (_, results) = ty.and_then(|ty| module.function_signature(ty)).unwrap_or_default();
        self.arguments(module, entry) + &arrow(module, results.iter().copied())
    }

    /// An operation's own syntax may need its regions, which a pattern may have taken.
    fn heading(&self, module: &Module, op: Op) -> String {
        let name = |value| self.value(module, value);
        let mut line = list(module.results(op).iter().map(name));
        line.push_str(if line.is_empty() { "" } else { " = " });
        let _ = write!(line, "{}", module.name_of(op).escape_debug());
        if let Some(symbol) = module.symbol_name(op) {
            let _ = write!(line, " {}", module.show_attr(module.symbol_attr(symbol)));
        }
        if module.has_traits(op, Traits::FUNCTION) {
            line.push_str(&self.signature(module, op));
        }
        if !module.operands(op).is_empty() {
            let _ = write!(line, " {}", list(module.operands(op).iter().copied().map(name)));
        }
        line + &arrow(module, module.result_types(op))
    }
}

fn arrow(module: &Module, types: impl ExactSizeIterator<Item = Type>) -> String {
    let (count, types) = (types.len(), list(types.map(|ty| module.show_type(ty))));
    match count {
        0 => String::new(),
        1 => format!(" -> {types}"),
        _ => format!(" -> ({types})"),
    }
}

/// As many `items` as a line can show.
fn list(items: impl Iterator<Item = String>) -> String {
    items.take(LONGEST_LINE / 2).collect::<Vec<_>>().join(", ")
}

fn shorten(mut line: String) -> String {
    if line.len() > LONGEST_LINE {
        line.truncate(line.floor_char_boundary(LONGEST_LINE));
        line.push_str("...");
    }
    line
}

/// The name that the input has at the location of `value`.
fn written_name(module: &Module, value: Value) -> Option<(Location, String)> {
    let is_name_char = |c: char| c.is_ascii_alphanumeric() || "%_$.-".contains(c);
    let op = module.defining_op(value);
    if op.is_some_and(|op| !module.is_live(op)) {
        return None;
    }
    let location = module.value_location(value);
    let (source, offset) = module.source_offset(location)?;
    let (before, after) = source.text().split_at_checked(offset)?;
    if after.starts_with('%') {
        return Some((location, after.split(|c| !is_name_char(c)).next()?.to_owned()));
    }
    // The location of an operation is that of its name, so its results come just before.
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(LONGEST_LINE))..];
    let written = before.trim_end().strip_suffix('=')?.rsplit(['\n', '{', '}']).next()?;
    let results = module.results(op?);
    let place = results.iter().position(|result| result == value)?;
    let group = written.rsplit(',').nth(results.len() - 1 - place).unwrap_or(written);
    let name = group[group.rfind('%')?..].trim_end();
    match name.split_once(':') {
        Some((name, _)) => Some((location, format!("{name}#{place}"))),
        None => name.chars().all(is_name_char).then(|| (location, name.to_owned())),
    }
}

/// The line and column of `op`.
pub(crate) fn position(module: &Module, op: Op) -> Option<String> {
    let position = module.file_position(module.location(op)).filter(|at| at.line > 0)?;
    Some(format!("{}:{}", position.line, position.column))
}
