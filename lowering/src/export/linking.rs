//! Writes the module-level items for the linker: aliases, comdats, constructors and linker options.

use pebble_dialects::llvm::{
    self, AddressOf, Alias, ComdatKind, ComdatSelector, Func, Global, GlobalCtors, GlobalDtors,
    Linkage, LinkerOptions,
};
use pebble_ir::{AttrKind, Module, Name, Op};
use rustc_hash::FxHashMap;

use super::metadata::Text;
use super::writer::{Writer, emit};
use crate::runtime::c_library::is_declaration;

/// The maximum length of a chain of aliases. This limit also catches cycles.
const LONGEST_CHAIN: usize = 256;

/// A priority, a function, and the symbol that it depends on.
type Entry = (u32, Name, Option<Name>);

impl Writer<'_> {
    pub fn alias(&mut self, alias: Alias) {
        let m = self.m;
        let Some(address) = alias.returned(m) else { return };
        if m.bytes(alias.sym_name(m)).starts_with(b"llvm.") {
            self.fail("cannot have a name that starts with 'llvm.'");
        }
        self.check_targets(alias, 0);
        emit!(self, "@", alias.sym_name(m), " =");
        self.linkage(alias.linkage(m), alias.dso_local(m), alias.visibility(m));
        emit!(
            self,
            alias.thread_local(m).then_some(" thread_local"),
            alias.unnamed_addr(m),
            " alias "
        );
        match llvm::FuncType::of(m, alias.alias_type(m)) {
            Some(signature) => emit!(self, signature),
            None => self.any_type(alias.alias_type(m)),
        }
        emit!(self, ", ", m.type_of(address), " ", address, "\n");
    }

    /// Checks that `alias` resolves to definitions in this module, and not through an alias that
    /// the linker may replace.
    fn check_targets(&mut self, alias: Alias, depth: usize) {
        let m = self.m;
        if depth > LONGEST_CHAIN {
            self.fail(format_args!(
                "is in a cycle of aliases, or in a chain of more than {LONGEST_CHAIN}"
            ));
        }
        if self.has_failed() || self.sound_aliases.contains(&alias) {
            return;
        }
        let named = m.walk(alias).filter_map(|op| Some(m.cast::<AddressOf>(op)?.global_name(m)));
        let targets: Vec<Op> = named.filter_map(|name| self.symbols.get(name)).collect();
        if targets.is_empty() || alias.returned(m).is_some_and(|it| is_filler(m, it)) {
            self.fail("needs an address in a global or a function");
        }
        let is_copy = |op| linkage(m, op) == Linkage::AvailableExternally;
        for target in targets {
            if is_declaration(m, target) || is_copy(target) != is_copy(alias.op()) {
                self.fail("needs a target that is defined in its module");
            } else if let Some(next) = m.cast::<Alias>(target) {
                if matches!(next.linkage(m), Linkage::Weak | Linkage::Linkonce) {
                    self.fail("cannot point to an alias that another module may replace");
                }
                self.check_targets(next, depth + 1);
            }
        }
        self.sound_aliases.insert(alias);
    }

    /// Declares every selector of every comdat. In LLVM, they all share one namespace.
    pub fn comdats(&mut self) {
        let m = self.m;
        let outer =
            m.ops(m.body()).filter(|&op| m.is::<llvm::Comdat>(op) || m.is::<ComdatSelector>(op));
        let mut kinds = FxHashMap::default();
        for selector in
            outer.flat_map(|op| m.walk(op)).filter_map(|op| m.cast::<ComdatSelector>(op))
        {
            let (name, kind) = (selector.sym_name(m), selector.kind(m));
            self.op = selector.op();
            if kinds.insert(name, kind).is_some() {
                self.fail("has the name of a selector in another comdat");
            }
            emit!(self, "$", name, " = comdat ", ComdatKind::DEFINITION.keyword(kind.bits()), "\n");
        }
    }

    /// Writes the comdat of the current global or function, if it has one, after `separator`.
    pub fn comdat(&mut self, separator: &str) {
        let (m, op) = (self.m, self.op);
        let Some(AttrKind::SymbolRef(root, nested)) =
            m.attr(op, "comdat").map(|it| m.attr_kind(it))
        else {
            return;
        };
        use Linkage::{AvailableExternally, Common, ExternWeak};
        if is_declaration(m, op)
            || matches!(linkage(m, op), AvailableExternally | Common | ExternWeak)
        {
            self.fail(
                "cannot be in a comdat, since the linker does not take its definition from here",
            );
        }
        emit!(self, separator, " comdat($", *nested.last().unwrap_or(root), ")");
    }

    /// Writes the arrays of constructors and destructors, and the linker's options.
    pub fn module_lists(&mut self) {
        let m = self.m;
        let ops = || m.ops(m.body());
        let constructors = ops().filter_map(|op| m.cast::<GlobalCtors>(op));
        let constructors = constructors.flat_map(|op| op.entries(m).map(move |it| (op.op(), it)));
        self.function_list("llvm.global_ctors", constructors.collect());
        let destructors = ops().filter_map(|op| m.cast::<GlobalDtors>(op));
        let destructors = destructors.flat_map(|op| op.entries(m).map(move |it| (op.op(), it)));
        self.function_list("llvm.global_dtors", destructors.collect());

        let mut lists = Vec::new();
        for options in ops().filter_map(|op| m.cast::<LinkerOptions>(op)) {
            let options = options.options(m).iter().filter_map(|&it| m.as_string(it));
            lists.push(self.node(|w| {
                emit!(w, "!{");
                w.list(options, |w, option| emit!(w, Text(m.bytes(option))));
                emit!(w, "}");
            }));
        }
        self.named_metadata("llvm.linker.options", &lists);
    }

    fn function_list(&mut self, name: &str, entries: Vec<(Op, Entry)>) {
        let m = self.m;
        let Some(&(first, _)) = entries.first() else { return };
        self.op = first;
        if self.symbols.get(m.name(name)).is_some() {
            self.fail(format_args!("needs the name '@{name}', which the module already uses"));
        }
        let (code, data) = (llvm::ptr_type_in(m, self.code_space), llvm::ptr_type(m));
        let entry = llvm::struct_type(m, &[pebble_ir::Type::I32, code, data]);
        emit!(self, "@", name, " = appending global [", entries.len(), " x ", entry, "] [");
        self.list(entries, |w, (op, (priority, function, key))| {
            w.op = op;
            emit!(w, entry, " { i32 ", priority, ", ", code, " @", function, ", ptr ");
            match key {
                Some(key) => w.address(key, data),
                None => emit!(w, "null"),
            }
            emit!(w, " }");
        });
        emit!(self, "]\n");
    }
}

fn is_filler(m: &Module, value: pebble_ir::Value) -> bool {
    m.constant_value(value).is_some_and(|it| llvm::Filler::of(m, it).is_some())
}

fn linkage(m: &Module, op: Op) -> Linkage {
    let of_func = m.cast::<Func>(op).map(|it| it.linkage(m));
    let of_global = || m.cast::<Global>(op).map(|it| it.linkage(m));
    let of_alias = || m.cast::<Alias>(op).map(|it| it.linkage(m));
    of_func.or_else(of_global).or_else(of_alias).unwrap_or(Linkage::External)
}
