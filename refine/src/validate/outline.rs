//! A summary of a module: the symbols that it defines, and everything else that is externally
//! visible.

use indexmap::{IndexMap, IndexSet};
use pebble_ir::meaning::Linking;
use pebble_ir::meaning::code::{SymbolKind, Translator};
use pebble_ir::text::{self, PrintOptions};
use pebble_ir::{Block, Module, Op, Traits, Value};

pub(super) struct Outline {
    /// The functions with a body and the globals with contents, by their path from the root.
    pub symbols: IndexMap<String, Definition>,
    /// The attributes of the module and its nested modules, and each op directly in them that is
    /// not a symbol with a meaning.
    rest: Vec<Remnant>,
    /// The values and blocks that the ops in `rest` refer to.
    names: IndexSet<(bool, usize)>,
}

pub(super) struct Definition {
    pub op: Op,
    pub is_function: bool,
    pub linking: Linking,
}

#[derive(PartialEq, Eq)]
struct Remnant {
    /// A noun phrase that describes it in messages.
    what: String,
    text: String,
}

impl Outline {
    pub fn new(module: &Module, translator: &mut Translator<'_>) -> Outline {
        let mut outline =
            Outline { symbols: IndexMap::new(), rest: Vec::new(), names: IndexSet::new() };
        for op in module.walk(module.root()) {
            let is_member =
                module.parent_op(op).is_some_and(|it| module.has_traits(it, Traits::SYMBOL_TABLE));
            let is_function = module.has_traits(op, Traits::FUNCTION);
            if module.has_traits(op, Traits::SYMBOL_TABLE) {
                outline.add_attributes(module, op);
            } else if is_function || (is_member && module.has_traits(op, Traits::SYMBOL)) {
                outline.add_symbol(module, op, translator);
            } else if is_member {
                outline.add_remnant(module, op);
            }
        }
        outline
    }

    fn add_attributes(&mut self, module: &Module, op: Op) {
        for &(name, value) in module.as_dictionary(module.attributes(op)).unwrap_or_default() {
            let what = format!("the attribute '{}'", module.text(name).escape_debug());
            self.rest.push(Remnant { what, text: module.show_attr(value) });
        }
    }

    fn add_remnant(&mut self, module: &Module, op: Op) {
        let what = format!("an op '{}' outside of any function", module.name_of(op).escape_debug());
        // Number values in order of appearance, to avoid walking the whole module for each op.
        let order = std::cell::RefCell::new(&mut self.names);
        let name = |key| format!("%{}", order.borrow_mut().insert_full(key).0);
        let (value_name, block_name) =
            (|it: Value| name((true, it.index())), |it: Block| name((false, it.index())));
        let text =
            text::print_op_with_names(module, op, &PrintOptions::new(), &value_name, &block_name);
        self.rest.push(Remnant { what, text });
    }

    fn add_symbol(&mut self, module: &Module, op: Op, translator: &mut Translator<'_>) {
        let (mut symbol, is_function) =
            (translator.declaration(op), module.has_traits(op, Traits::FUNCTION));
        match symbol.kind {
            _ if is_function && module.child_blocks(op).next().is_none() => return,
            _ if is_function => {}
            SymbolKind::Global(global) if global.is_declared_only => return,
            // A function's opaque attributes show up in its runs. A global's must be compared here.
            SymbolKind::Global(global) => {
                symbol.linking.details += &format!("{:?}", (global.size, &symbol.opaque))
            }
            _ => return self.add_remnant(module, op),
        }
        let outer = module.ancestors(op).filter(|&outer| outer != module.root());
        let names = std::iter::once(op).chain(outer).filter_map(|op| module.symbol_name(op));
        let mut names: Vec<_> =
            names.map(|name| module.text(name).escape_debug().to_string()).collect();
        names.reverse();
        let mut path = names.join("::@");
        // Unnamed modules can contain functions with the same name, so number the duplicates.
        if self.symbols.contains_key(&path) {
            path = format!("{path} #{}", self.symbols.len() + 1);
        }
        self.symbols.insert(path, Definition { op, is_function, linking: symbol.linking });
    }

    /// Whether other modules can see the symbol, or something that is not modelled refers to it.
    pub fn exposes(&self, module: &Module, definition: &Definition) -> bool {
        let reference =
            || Some(module.show_attr(module.symbol_attr(module.symbol_name(definition.op)?)));
        let is_mentioned =
            |reference: String| self.rest.iter().any(|it| it.text.contains(&reference));
        definition.linking.is_exported
            || (!self.rest.is_empty() && reference().is_none_or(is_mentioned))
    }

    /// Describes the first change in `later` outside of the symbols, if there is one.
    pub fn other_change(&self, later: &Outline) -> Option<String> {
        let position = (0..=self.rest.len()).find(|&it| self.rest.get(it) != later.rest.get(it))?;
        let is_new = |it: &&Remnant| !self.rest.contains(it);
        let changed = later
            .rest
            .get(position)
            .filter(is_new)
            .or(self.rest.get(position))
            .or(later.rest.get(position))?;
        Some(format!("{} has changed, and is not modelled", changed.what))
    }
}
