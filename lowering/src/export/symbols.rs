//! The module, its globals and its functions.

use pebble_dialects::llvm::{self, Alias, Func, Global, Linkage, UnnamedAddr, Visibility};
use pebble_ir::{Module, Name, Op, Type};

use super::attributes::Alignment;
use super::writer::{Piece, Quoted, Writer, emit};

impl Piece for Option<UnnamedAddr> {
    fn write(self, w: &mut Writer<'_>) {
        if let Some(kind @ (UnnamedAddr::Local | UnnamedAddr::Global)) = self {
            emit!(w, " ", UnnamedAddr::DEFINITION.keyword(kind.bits()));
        }
    }
}

/// Whether `op` is written separately, together with the other ops of its kind.
fn is_written_apart(m: &Module, op: Op) -> bool {
    m.is::<llvm::Comdat>(op)
        || m.is::<llvm::ComdatSelector>(op)
        || m.is::<llvm::GlobalCtors>(op)
        || m.is::<llvm::GlobalDtors>(op)
        || m.is::<llvm::LinkerOptions>(op)
        || m.is::<llvm::ModuleFlags>(op)
}

impl Writer<'_> {
    pub fn module(&mut self) {
        let m = self.m;
        self.target();
        let types_start = self.out.len();
        self.comdats();
        self.symbols_on_threads(&m.ops(m.body()).collect::<Vec<_>>());
        if self.has_failed() {
            return;
        }
        self.intrinsic_declarations();
        self.library_name_attributes();
        self.module_lists();
        self.module_flags();
        self.kept_named_metadata();
        self.node_definitions();
        // LLVM must know a struct's fields before it reads an instruction that depends on them.
        let types = self.capture(Writer::struct_definitions);
        self.out.insert_str(types_start, &types);
    }

    /// Writes the top-level operation `op`.
    pub fn symbol(&mut self, op: Op) {
        let m = self.m;
        self.op = op;
        match (m.cast::<Func>(op), m.cast::<Global>(op)) {
            (Some(func), _) => self.function(func),
            (_, Some(global)) => self.global(global),
            _ if let Some(alias) = m.cast(op) => self.alias(alias),
            _ if is_written_apart(m, op) => {}
            _ => self.refuse_op(),
        }
    }

    fn global(&mut self, global: Global) {
        let m = self.m;
        let (ty, linkage) = (global.global_type(m), global.linkage(m));
        let (value, returned) = (global.value(m), global.returned(m));
        let is_external = matches!(linkage, Linkage::External | Linkage::ExternWeak);
        let is_declaration =
            linkage == Linkage::ExternWeak || is_external && value.is_none() && returned.is_none();
        self.refuse_properties(|name| name == "target_specific_attrs");
        self.check_global(global, is_declaration);
        emit!(
            self,
            "@",
            global.sym_name(m),
            " =",
            (is_declaration && linkage == Linkage::External).then_some(" external")
        );
        self.linkage(linkage, global.dso_local(m), global.visibility(m));
        emit!(self, global.thread_local(m).then_some(" thread_local"), global.unnamed_addr(m));
        self.address_space(global.addr_space(m));
        emit!(
            self,
            global.externally_initialized(m).then_some(" externally_initialized"),
            if global.is_constant(m) { " constant " } else { " global " },
        );
        self.any_type(ty);
        emit!(self, (!is_declaration).then_some(" "));
        let start = self.out.len();
        match (value, returned) {
            _ if is_declaration => {}
            _ if linkage == Linkage::Common => self.common_zero(global),
            (Some(value), _) => self.literal(ty, value),
            (_, Some(value)) => self.constant(value),
            _ => emit!(self, "undef"),
        }
        let is_list_of_uses =
            matches!(m.bytes(global.sym_name(m)), b"llvm.used" | b"llvm.compiler.used");
        if is_list_of_uses && !is_declaration {
            let symbols = self.out[start..].matches("ptr @").count() as u64;
            if symbols == 0 || llvm::as_array(m, ty).is_none_or(|(length, _)| length != symbols) {
                self.fail("needs the address of a symbol in each element");
            }
        }
        self.named(", section ", global.section(m));
        self.comdat(",");
        emit!(self, Alignment(",", global.alignment(m)));
        self.kept_metadata(",");
        emit!(self, "\n");
    }

    fn check_global(&mut self, global: Global, is_declaration: bool) {
        let m = self.m;
        let (ty, linkage) = (global.global_type(m), global.linkage(m));
        let pointer = llvm::ptr_type(m);
        // LLVM gives globals with these names a special role, and requires a particular type.
        let element = match m.bytes(global.sym_name(m)).strip_prefix(b"llvm.") {
            Some(b"used" | b"compiler.used") => Some(pointer),
            Some(b"global_ctors" | b"global_dtors") => {
                Some(llvm::struct_type(m, &[Type::I32, pointer, pointer]))
            }
            _ => None,
        };
        if let Some(element) = element
            && (linkage != Linkage::Appending
                || llvm::as_array(m, ty).is_none_or(|it| it.1 != element))
        {
            self.fail(format_args!("must be an 'appending' array of '{}'", m.show_type(element)));
        }
        if !is_declaration {
            self.require_size(ty);
        }
        if self.holds_special(ty) {
            self.fail(format_args!("cannot have the type '{}' in LLVM IR", m.show_type(ty)));
        }
    }

    fn common_zero(&mut self, global: Global) {
        let m = self.m;
        let is_zero = |value| {
            m.defined_by::<llvm::Zero>(value).is_some()
                || m.constant_value(value).is_some_and(|attr| super::constants::is_zero(m, attr))
        };
        if global.is_constant(m)
            || !global.returned(m).is_none_or(is_zero)
            || super::types::lacks_zero(m, global.global_type(m))
        {
            self.fail("must be a zero-initialized variable to have 'common' linkage");
        }
        emit!(self, "zeroinitializer");
    }

    /// Writes the address of the symbol `name`, as a pointer of type `ty`.
    pub fn address(&mut self, name: Name, ty: Type) {
        let m = self.m;
        let space = self.symbols.get(name).map(|op| match m.cast::<Global>(op) {
            Some(global) => global.addr_space(m),
            None => (m.cast::<Alias>(op).and_then(|alias| alias.returned(m)))
                .and_then(|address| llvm::address_space(m, m.type_of(address)))
                .unwrap_or(self.code_space),
        });
        let is_variable = || {
            let global = self.symbols.get(name).and_then(|op| m.cast::<Global>(op));
            global.is_some_and(|it| it.linkage(m) != Linkage::Appending)
        };
        let problem = match space {
            None => "is not in the module",
            _ if m.bytes(name).starts_with(b"llvm.") && !is_variable() => {
                "has no address in LLVM IR"
            }
            _ if space != llvm::address_space(m, ty) => "is in another address space",
            _ => return emit!(self, "@", name),
        };
        self.fail(format_args!("uses '@{}', which {problem}", m.text(name).escape_debug()));
    }

    fn function(&mut self, func: Func) {
        let m = self.m;
        let (ty, name) = (func.function_type(m), func.sym_name(m));
        let blocks = self.number_body(func.body(m));
        if m.bytes(name).starts_with(b"llvm.") {
            if !blocks.is_empty() {
                self.fail("cannot have a body, since LLVM reserves names that start with 'llvm.' for its intrinsics");
            }
            // An intrinsic is declared at the end of the module, and only if it has a call that
            // passed the checks.
            return;
        }
        if !blocks.is_empty() && matches!(func.linkage(m), Linkage::Appending | Linkage::ExternWeak)
        {
            self.fail("cannot have a body with 'appending' or 'extern_weak' linkage");
        }
        self.check_convention(func);
        emit!(self, if blocks.is_empty() { "declare" } else { "\ndefine" });
        if blocks.is_empty() {
            self.kept_metadata("");
        }
        self.linkage(func.linkage(m), func.dso_local(m), func.visibility(m));
        emit!(self, func.convention(m));
        self.result_attributes(func.res_attrs(m), ty.result);
        emit!(self, " ");
        self.result_type(ty.result);
        emit!(self, " @", name, "(");
        let attributes = func.arg_attrs(m);
        self.list(ty.inputs.iter().enumerate(), |w, (index, &input)| {
            emit!(w, input);
            w.parameter_attributes(attributes, index, input);
            emit!(w, blocks.first().map(|&entry| (" ", m.arguments(entry)[index])));
        });
        if let Some(all) = attributes {
            self.check_roles(all, ty.inputs, ty.inputs.len(), ty.result);
        }
        self.ellipsis(ty);
        emit!(self, ")", func.unnamed_addr(m));
        self.function_attributes(func);
        if !blocks.is_empty() {
            self.disown_library_names();
        }
        self.named(" section ", func.section(m));
        self.comdat("");
        emit!(self, Alignment("", func.alignment(m)));
        self.named(" gc ", func.garbage_collector(m));
        if !blocks.is_empty() {
            if let Some(personality) = func.personality(m) {
                let pointer = llvm::ptr_type_in(m, self.code_space);
                emit!(self, " personality ", pointer, " ");
                self.address(personality, pointer);
            }
            if let Some(count) = func.function_entry_count(m) {
                let node = self.node(|w| emit!(w, "!{!\"function_entry_count\", i64 ", count, "}"));
                emit!(self, " !prof ", node);
            }
            self.kept_metadata("");
            self.debug_function(name);
            emit!(self, " {\n");
            self.body(&blocks);
            emit!(self, "}\n");
        }
        emit!(
            self,
            (blocks.is_empty()
                || m.next_op(func).is_some_and(|next| m.child_blocks(next).next().is_none()))
            .then_some("\n")
        );
    }

    pub fn linkage(&mut self, linkage: Linkage, dso_local: bool, visibility: Visibility) {
        if linkage != Linkage::External {
            emit!(self, " ", Linkage::DEFINITION.keyword(linkage.bits()));
        }
        emit!(self, dso_local.then_some(" dso_local"));
        // A private or internal symbol cannot have a visibility.
        if visibility != Visibility::Default
            && !matches!(linkage, Linkage::Private | Linkage::Internal)
        {
            emit!(self, " ", Visibility::DEFINITION.keyword(visibility.bits()));
        }
    }

    fn named(&mut self, prefix: &str, name: Option<Name>) {
        emit!(self, name.map(|name| (prefix, Quoted(self.m.bytes(name)))));
    }

    /// Fails if the current operation has a property that would change the program if it were left out.
    pub fn refuse_properties(&mut self, is_refused: impl Fn(&str) -> bool) {
        let (m, op) = (self.m, self.op);
        let mut properties = m.definition(op).properties.iter().zip(m.stored_properties(op));
        if let Some((property, _)) =
            properties.find(|(property, stored)| stored.is_some() && is_refused(property.name))
        {
            self.refuse(format_args!("'{}'", property.name));
        }
    }
}
