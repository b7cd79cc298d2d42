//! Partial printing, for a caller that tracks a module through many small changes.

use std::ops::Range;

use super::names::Naming;
use super::{OpPrinter, PrintOptions};
use crate::{Block, Module, Op, Results, Value};

/// Callbacks that name values and blocks, and choose the operations to print.
#[derive(Clone, Copy)]
pub struct Outline<'a> {
    /// Returns a value's name with its `%`. The results of one operation may be `%x#0`, `%x#1`,
    /// etc.
    pub value_name: &'a dyn Fn(Value) -> String,
    /// Returns a block's label with its `^`.
    pub block_name: &'a dyn Fn(Block) -> String,
    /// Returns whether to omit an operation, given its indentation in spaces. An omitted operation
    /// has a blank line and an empty span.
    pub omits: &'a dyn Fn(Op, usize) -> bool,
}

impl Outline<'_> {
    /// Returns the text of `op` and the byte range of each operation, in the order of the text.
    pub fn print(
        &self,
        module: &Module,
        op: Op,
        options: &PrintOptions,
    ) -> (String, Vec<(Op, Range<usize>)>) {
        let naming = Naming::Given(self.value_name, self.block_name);
        let mut printer = OpPrinter::new(module, *options, naming);
        (printer.omits, printer.spans) = (Some(self.omits), Some(Vec::new()));
        if op != module.root() {
            // Printed without its parent, an operation has no default dialect and needs its full
            // name.
            printer.default_dialect = "";
        }
        printer.operation(op);
        if op == module.root() {
            printer.text("\n");
            printer.resources();
            printer.out.pop();
        }
        let spans = printer.spans.take().unwrap_or_default();
        (printer.printer.into_text(), spans)
    }
}

impl OpPrinter<'_> {
    /// Writes `%x#0` and `%x#1` as `%x:2`.
    pub(super) fn grouped_names(&mut self, results: Results, name: &dyn Fn(Value) -> String) {
        let names: Vec<String> = results.iter().map(name).collect();
        let groups = names.chunk_by(|_, next| next.contains('#') && !next.ends_with("#0"));
        self.list(groups, |p, group| match group[0].split_once('#') {
            Some((shared, _)) => p.display(format_args!("{shared}:{}", group.len())),
            None => p.text(&group[0]),
        });
    }
}
