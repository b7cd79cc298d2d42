//! `--symbol-dce`.

use pebble_ir::meaning::code::Translator;
use pebble_ir::meaning::{Environment, Linking};
use pebble_ir::{Attr, AttrKind, Module, Name, Op, Traits};
use rustc_hash::{FxHashMap, FxHashSet};

/// Erases the private symbols in `root` that no live code refers to, including cycles of such
/// symbols.
pub fn erase_dead_symbols(module: &mut Module, root: Op) {
    erase_dead(module, root, |_, _| true);
}

/// Like `erase_dead_symbols`, but erases only the symbols that `may_go` accepts.
pub(super) fn erase_dead(module: &mut Module, root: Op, may_go: fn(&Module, Op) -> bool) {
    let mut translator = Translator::new(module, Environment::default());
    let mut is_hidden = |op| {
        module.has_traits(op, Traits::SYMBOL)
            && !Linking::of(module, op).is_exported
            && may_go(module, op)
            // The symbol's meaning may export it in another way, such as a section that the linker
            // collects.
            && !translator.declaration(op).linking.is_exported
    };
    // Symbols of the same name in different tables are kept or erased together.
    let mut unused: FxHashMap<Name, Vec<Op>> = FxHashMap::default();
    let (mut references, mut live) = (References::default(), vec![root]);
    while let Some(op) = live.pop() {
        let properties = module.stored_properties(op).iter().flatten().copied();
        properties.chain([module.attributes(op)]).for_each(|attr| references.collect(module, attr));
        for nested in module.child_blocks(op).flat_map(|block| module.ops(block)) {
            let name = is_hidden(nested).then(|| module.symbol_name(nested)).flatten();
            match name.filter(|name| !references.all.contains(name)) {
                Some(name) => unused.entry(name).or_default().push(nested),
                None => live.push(nested),
            }
        }
        live.extend(references.new.drain(..).filter_map(|name| unused.remove(&name)).flatten());
    }
    unused.into_values().flatten().for_each(|op| module.erase_op(op));
}

#[derive(Default)]
struct References {
    all: FxHashSet<Name>,
    new: Vec<Name>,
    visited: FxHashSet<Attr>,
}

impl References {
    fn add(&mut self, name: Name) {
        self.new.extend(self.all.insert(name).then_some(name));
    }

    fn collect(&mut self, module: &Module, attr: Attr) {
        use AttrKind::*;
        match module.attr_kind(attr) {
            Unit | Integer(..) | Float(..) | String(..) | DenseArray(..) | Dense(..) | Enum(..) => {
            }
            _ if !self.visited.insert(attr) => {}
            SymbolRef(first, rest) => rest.iter().chain([first]).for_each(|&name| self.add(name)),
            Array(all) => all.iter().for_each(|&it| self.collect(module, it)),
            Dictionary(all) => all.iter().for_each(|it| self.collect(module, it.1)),
            // The references in an attribute of an unknown dialect can be found only in its text.
            _ => module
                .show_attr(attr)
                .split('@')
                .skip(1)
                .for_each(|rest| self.add(leading_name(module, rest))),
        }
    }
}

/// Parses the symbol name at the start of `text`.
fn leading_name(module: &Module, text: &str) -> Name {
    let quoted = text.strip_prefix('"').and_then(|inside| {
        let mut ends = inside.match_indices('"').map(|(at, _)| &text[..at + 2]).take(8);
        ends.find_map(|it| {
            module.as_string(pebble_ir::text::parse_attr(module.context(), it).ok()?)
        })
    });
    let is_end = |next: char| !next.is_ascii_alphanumeric() && !"_$.".contains(next);
    quoted.unwrap_or_else(|| module.name(text.split(is_end).next().unwrap_or_default()))
}
