//! One input for the audited tool, and how several inputs are joined to share one run of it.

use std::sync::LazyLock;

use indexmap::{IndexMap, IndexSet};
use pebble_ir::meaning::Environment;
use pebble_ir::meaning::code::Translator;
use pebble_ir::text::{self, PrintOptions};
use pebble_ir::{Attr, Module, Op, Traits};
use pebble_lowering::export;
use regex_lite::{Captures, Regex};

static REFERENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"@([\w$.]+)").expect("the expression is valid"));

#[derive(Clone)]
pub(super) struct Case {
    /// The text that the tool receives.
    pub text: String,
    pub is_llvm_ir: bool,
    /// The private symbols. A tool may change them along with their users, so only the users are
    /// checked.
    pub private: IndexSet<String>,
    /// Its symbols, if they can be joined into one module with those of other cases.
    symbols: Option<Vec<Symbol>>,
}

#[derive(Clone)]
struct Symbol {
    /// `None` for a function declaration, which is shared between cases.
    name: Option<String>,
    text: String,
}

impl Case {
    /// Creates the case for a file whose contents are `text`, which parses to `module`.
    pub fn as_written(
        module: &Module,
        is_llvm_ir: bool,
        text: String,
        environment: Environment,
    ) -> Case {
        let mut translator = Translator::new(module, environment);
        let symbols = module.walk(module.root()).filter(|&op| is_member_symbol(module, op));
        let private = symbols.filter(|&op| !translator.declaration(op).linking.is_exported);
        let private = private.filter_map(|op| path(module, op)).collect();
        Case { text, is_llvm_ir, private, symbols: None }
    }

    /// Creates the case by printing `module`. Returns `None` if it cannot be exported as LLVM IR.
    pub fn new(module: &Module, is_llvm_ir: bool, environment: Environment) -> Option<Case> {
        let symbols = if is_llvm_ir { None } else { separate_symbols(module) };
        let text = match &symbols {
            Some(symbols) => symbols.iter().map(|it| &*it.text).collect(),
            None if is_llvm_ir => export::to_llvm_ir(module).ok()?,
            None => text::print(module),
        };
        Some(Case { symbols, ..Case::as_written(module, is_llvm_ir, text, environment) })
    }

    pub fn extension(&self) -> &'static str {
        if self.is_llvm_ir { "ll" } else { "mlir" }
    }

    /// Joins all `cases` into one module. A symbol `@f` of the case at position 3 becomes `@f.3`.
    pub fn join(cases: &[Case]) -> Option<String> {
        let mut texts = IndexSet::new();
        for (position, case) in cases.iter().enumerate() {
            let symbols = case.symbols.as_ref()?;
            let own: IndexSet<&str> = symbols.iter().filter_map(|it| it.name.as_deref()).collect();
            let rename = |found: &Captures<'_>| match own.contains(&found[1]) {
                true => format!("{}.{position}", &found[0]),
                false => found[0].to_owned(),
            };
            texts.extend(symbols.iter().map(|it| REFERENCE.replace_all(&it.text, rename)));
        }
        Some(texts.into_iter().collect())
    }

    /// Splits the name of a symbol in a [joined](Case::join) module into the position of its case
    /// and its original name.
    pub fn origin(joined: &str) -> Option<(usize, &str)> {
        let (name, position) = joined.rsplit_once('.')?;
        Some((position.parse().ok()?, name))
    }
}

fn is_member_symbol(module: &Module, op: Op) -> bool {
    module.has_traits(op, Traits::SYMBOL) && !module.has_traits(op, Traits::SYMBOL_TABLE)
}

/// Returns the name under which the validator reports a symbol.
fn path(module: &Module, op: Op) -> Option<String> {
    let outer = module.ancestors(op).filter(|&it| it != module.root());
    let names = outer.filter_map(|it| module.symbol_name(it));
    let names = std::iter::once(module.symbol_name(op)?).chain(names);
    let names = names.map(|name| module.text(name).escape_debug().to_string());
    names.reduce(|inner, outer| format!("{outer}::@{inner}"))
}

fn printed(module: &Module, op: Op) -> String {
    let text = text::print_op(module, op, &PrintOptions::new().aliases(false));
    format!("{}\n", text.trim_end())
}

fn separate_symbols(module: &Module) -> Option<Vec<Symbol>> {
    if module.attributes(module.root()) != Attr::EMPTY_DICTIONARY {
        return None;
    }
    let symbol = |op| {
        let name = module.text(module.symbol_name(op).filter(|_| is_member_symbol(module, op))?);
        let is_declared =
            module.has_traits(op, Traits::FUNCTION) && module.child_blocks(op).next().is_none();
        let text = printed(module, op);
        let is_renamable = REFERENCE.captures(&text).is_some_and(|it| it[1] == *name);
        is_renamable.then(|| Symbol { name: (!is_declared).then(|| name.into_owned()), text })
    };
    module.ops(module.body()).map(symbol).collect()
}

/// Returns `module` with only the symbol `name` and those that it depends on, if `name` exists.
pub(super) fn slice(module: &Module, name: &str) -> Option<Module> {
    let named = |op| Some((module.text(module.symbol_name(op)?).into_owned(), op));
    let mut unneeded: IndexMap<String, Op> = module.ops(module.body()).filter_map(named).collect();
    let mut pending = vec![unneeded.swap_remove(name)?];
    while let Some(op) = pending.pop() {
        let text = printed(module, op);
        pending
            .extend(REFERENCE.captures_iter(&text).filter_map(|it| unneeded.swap_remove(&it[1])));
    }
    let mut sliced = module.clone();
    unneeded.into_values().for_each(|op| sliced.erase_op(op));
    pebble_ir::verify(&sliced).ok().map(|()| sliced)
}
