//! The module, its globals and its functions.

use pebble_dialects::llvm::{Func, Global, Linkage, UnnamedAddr, Visibility};
use pebble_ir::{Name, SymbolTable};

use super::attributes::Alignment;
use super::writer::{Piece, Quoted, Writer, emit};

/// Attributes of the module, and the directives that they become.
const DIRECTIVES: [(&str, &str); 3] = [
    ("llvm.data_layout", "target datalayout = "),
    ("llvm.target_triple", "target triple = "),
    ("llvm.module_asm", "module asm "),
];

impl Piece for Option<UnnamedAddr> {
    fn write(self, w: &mut Writer<'_>) {
        if let Some(kind @ (UnnamedAddr::Local | UnnamedAddr::Global)) = self {
            emit!(w, " ", UnnamedAddr::DEFINITION.keyword(kind.bits()));
        }
    }
}

impl Writer<'_> {
    pub fn module(&mut self) {
        let m = self.m;
        self.directives();
        let types_start = self.out.len();
        for op in m.ops(m.body()) {
            self.op = op;
            match (m.cast::<Func>(op), m.cast::<Global>(op)) {
                (Some(func), _) => self.function(func),
                (_, Some(global)) => self.global(global),
                _ => self.refuse_op(),
            }
            if self.has_failed() {
                return;
            }
        }
        let symbols = SymbolTable::new(m, m.root());
        for (name, declaration) in std::mem::take(&mut self.intrinsics) {
            if symbols.get(m.name(name)).is_none() {
                emit!(self, "declare ", &*declaration, "\n");
            }
        }
        // LLVM must know a struct's fields before it reads an instruction that depends on them.
        let types = self.capture(|w| {
            for (name, (_, body)) in std::mem::take(&mut w.structs) {
                emit!(w, "%", name, " = type ", &*body, "\n");
            }
        });
        self.out.insert_str(types_start, &types);
    }

    fn directives(&mut self) {
        let m = self.m;
        for (name, directive) in DIRECTIVES {
            let value = m.attr(m.root(), name);
            let lines = value.and_then(|value| m.as_array(value)).unwrap_or(value.as_slice());
            for line in lines.iter().filter_map(|&line| m.as_string(line)) {
                emit!(self, directive, Quoted(m.bytes(line)), "\n");
            }
        }
    }

    fn global(&mut self, global: Global) {
        let m = self.m;
        let (ty, linkage) = (global.global_type(m), global.linkage(m));
        let (value, returned) = (global.value(m), global.returned(m));
        let is_external = matches!(linkage, Linkage::External | Linkage::ExternWeak);
        let is_declaration =
            linkage == Linkage::ExternWeak || is_external && value.is_none() && returned.is_none();
        self.refuse_properties(|name| matches!(name, "comdat" | "target_specific_attrs"));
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
            ty,
            (!is_declaration).then_some(" ")
        );
        match (value, returned) {
            _ if is_declaration => {}
            (Some(value), _) => self.literal(ty, value),
            (_, Some(value)) => self.constant(value),
            _ if linkage == Linkage::Common => emit!(self, "zeroinitializer"),
            _ => emit!(self, "undef"),
        }
        self.named(", section ", global.section(m));
        emit!(self, Alignment(",", global.alignment(m)), "\n");
    }

    fn function(&mut self, func: Func) {
        let m = self.m;
        let (ty, name) = (func.function_type(m), func.sym_name(m));
        let blocks = self.number_body(func.body(m));
        self.refuse_properties(|name| name == "comdat");
        if !blocks.is_empty() && m.bytes(name).starts_with(b"llvm.") {
            self.fail("cannot have a body, since LLVM keeps names that start with 'llvm.' for its intrinsics");
        }
        emit!(self, if blocks.is_empty() { "declare" } else { "\ndefine" });
        self.linkage(func.linkage(m), func.dso_local(m), func.visibility(m));
        emit!(self, func.convention(m));
        self.parameter_attributes(func.res_attrs(m), 0);
        emit!(self, " ");
        self.result_type(ty.result);
        emit!(self, " @", name, "(");
        let attributes = func.arg_attrs(m);
        self.list(ty.inputs.iter().enumerate(), |w, (index, &input)| {
            emit!(w, input);
            w.parameter_attributes(attributes, index);
            emit!(w, blocks.first().map(|&entry| (" ", m.arguments(entry)[index])));
        });
        self.ellipsis(ty);
        emit!(self, ")", func.unnamed_addr(m));
        self.function_attributes(func);
        self.named(" section ", func.section(m));
        emit!(self, Alignment("", func.alignment(m)));
        self.named(" gc ", func.garbage_collector(m));
        if !blocks.is_empty() {
            emit!(self, func.personality(m).map(|name| (" personality ptr @", name)), " {\n");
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

    fn linkage(&mut self, linkage: Linkage, dso_local: bool, visibility: Visibility) {
        if linkage != Linkage::External {
            emit!(self, " ", Linkage::DEFINITION.keyword(linkage.bits()));
        }
        emit!(self, dso_local.then_some(" dso_local"));
        // A symbol that stays in its module has no visibility.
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
    fn refuse_properties(&mut self, is_refused: impl Fn(&str) -> bool) {
        let (m, op) = (self.m, self.op);
        let mut properties = m.definition(op).properties.iter().zip(m.stored_properties(op));
        if let Some((property, _)) =
            properties.find(|(property, stored)| stored.is_some() && is_refused(property.name))
        {
            self.fail(format_args!(
                "has '{}', which only mlir-translate can export",
                property.name
            ));
        }
    }
}
