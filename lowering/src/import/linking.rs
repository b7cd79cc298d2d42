//! Reads module-level information: the target, comdats, constructors and named metadata.

use indexmap::IndexMap;
use pebble_dialects::llvm::{self, ComdatKind, Filler, annotations};
use pebble_ir::{Attr, AttrKind, Block, OpKind, Type};

use super::draft::{Draft, Form, Operand};
use super::lexer::{Kind, Token};
use super::metadata::DEBUG_NODE;
use super::reader::{Read, Reader};

/// The `llvm.comdat` that holds all selectors. It has the name that MLIR gives it.
const COMDATS: &str = "__llvm_global_comdat";

/// Named metadata that is dropped because it does not affect semantics.
const DESCRIPTIVE: [&str; 5] =
    ["llvm.commandline", "llvm.dbg.cu", "llvm.debugify", "llvm.gcov", "llvm.ident"];

/// The module flags that concern debug information.
const DEBUG_FLAGS: [&str; 4] =
    ["CodeView", "Debug Info Version", "Dwarf Version", "debug-info-assignment-tracking"];

/// The data layout and the triple, if the file specifies them.
pub(super) type Target = [Option<Attr>; 2];

#[derive(Default)]
pub(super) struct Linking<'a> {
    pub assembly: Vec<Attr>,
    selectors: Option<Block>,
    metadata: IndexMap<&'a str, Vec<Attr>>,
}

impl<'a> Reader<'a> {
    /// Reads the `target` and `source_filename` lines at the start of a file.
    pub fn target(&mut self) -> Read<Target> {
        let mut target = [None; 2];
        while let first @ ("target" | "source_filename") = self.word() {
            self.advance();
            let is_layout = first == "target" && self.eat("datalayout");
            if first == "target" && !is_layout && !self.eat("triple") {
                return Err(self.expected("'datalayout' or 'triple'"));
            }
            let token = self.expect("=").and_then(|()| self.take(Kind::String, "a string"))?;
            let text = String::from_utf8_lossy(&token.bytes()).into_owned();
            if is_layout && let Err(part) = self.layout.state(&text) {
                let part = part.escape_debug();
                return Err(
                    self.error(token, format!("'{part}' is not a valid part of a data layout"))
                );
            }
            if first == "target" && !text.is_empty() {
                target[usize::from(!is_layout)] = Some(self.cx.string_attr(token.bytes()));
            }
        }
        self.layout.is_stated = target != [None; 2];
        // LLVM derives the layout from the triple, which Pebble cannot do.
        self.layout.agrees &= !matches!(target, [None, Some(_)]);
        Ok(target)
    }

    /// Sets the attributes of the module, once all of it has been read.
    pub fn describe_module(&mut self, mut target: Target, linking: Linking<'a>) {
        let (cx, root) = (self.cx, self.m.root());
        let names = match self.layout.agrees {
            true => [annotations::DATA_LAYOUT, annotations::TARGET_TRIPLE],
            false => ["llvm.data_layout", "llvm.target_triple"],
        };
        if !self.layout.agrees && !self.layout.is_stated {
            // The layout "e" selects all of LLVM's defaults.
            target[0] = Some(cx.string_attr("e"));
        }
        let assembly = (!linking.assembly.is_empty()).then(|| cx.array_attr(&linking.assembly));
        let stated = names.into_iter().zip(target).chain([("llvm.module_asm", assembly)]);
        let mut entries: Vec<_> =
            stated.filter_map(|(name, it)| Some((cx.name(name), it?))).collect();
        for (name, nodes) in linking.metadata.into_iter().filter(|it| !it.1.is_empty()) {
            let flags = nodes
                .iter()
                .map(|&it| self.module_flag(it).filter(|_| name == "llvm.module.flags"));
            match flags.collect::<Option<Vec<_>>>() {
                Some(flags) => {
                    let (body, place) = (self.m.body(), self.last());
                    self.builder(body, place).create(llvm::ModuleFlags::new(cx.array_attr(&flags)));
                }
                None => entries
                    .push((cx.name([annotations::METADATA, name].concat()), cx.array_attr(&nodes))),
            }
        }
        self.m.set_attributes(root, cx.dictionary_attr(entries));
    }

    /// Reads what follows `!name =`.
    pub fn named_metadata(&mut self, name: Token<'a>, linking: &mut Linking<'a>) -> Read<()> {
        if DESCRIPTIVE.contains(&name.text) {
            return self.skip_node();
        }
        self.expect("!").and_then(|()| self.expect("{"))?;
        let cx = self.cx;
        let is_debug_flag = |node| {
            let key = cx.as_array(node).and_then(|parts| cx.as_string(*parts.get(1)?));
            name.text == "llvm.module.flags"
                && key.is_some_and(|it| DEBUG_FLAGS.contains(&&*cx.text(it)))
        };
        for node in self.list("}", Self::node)? {
            self.expand(node.extent.size)?;
            if node.attr != DEBUG_NODE && !is_debug_flag(node.attr) {
                linking.metadata.entry(name.text).or_default().push(node.attr);
            }
        }
        Ok(())
    }

    fn module_flag(&self, node: Attr) -> Option<Attr> {
        let cx = self.cx;
        let &[behavior, key, value] = cx.as_array(node)? else { return None };
        let behavior =
            llvm::FLAG_BEHAVIORS.get((cx.as_int(behavior)?.to_u64()? as usize).checked_sub(1)?)?;
        let is_profile = matches!(cx.bytes(cx.as_string(key)?), b"CG Profile" | b"ProfileSummary");
        let is_plain = cx.as_int(value).is_some() || cx.as_string(value).is_some();
        let fields = [("behavior", cx.string_attr(behavior)), ("key", key), ("value", value)];
        (is_plain && !is_profile)
            .then(|| self.record("mlir.module_flag", &fields.map(|it| (it.0, Some(it.1)))))
    }

    /// Reads what follows `$name =`.
    pub fn comdat(&mut self, name: Token<'a>, linking: &mut Linking<'a>) -> Read<()> {
        self.expect("comdat")?;
        let mut selector = Draft::new(llvm::ComdatSelector::DEFINITION, name);
        selector.set("sym_name", self.symbol(name));
        selector.set("comdat", self.case(ComdatKind::DEFINITION, "a kind of comdat")?);
        let block = *linking.selectors.get_or_insert_with(|| {
            let (body, state) = (self.m.body(), llvm::Comdat::new(self.cx.name(COMDATS)));
            let holder = self.builder(body, name).create(state);
            self.m.append_block(self.m.region(holder, 0), &[])
        });
        self.build(selector, block).map(drop)
    }

    pub fn comdat_reference(&self, name: Token<'a>) -> Attr {
        self.cx.intern_attr(AttrKind::SymbolRef(self.cx.name(COMDATS), [self.symbol(name)].into()))
    }

    /// Drafts the operation for the global `name`, if it is the list of constructors or
    /// destructors.
    pub fn function_list(
        &self,
        name: Token<'a>,
        initializer: Option<&Operand<'a>>,
    ) -> Option<Draft<'a>> {
        let (definition, property) = match &*name.bytes() {
            b"llvm.global_ctors" => (llvm::GlobalCtors::DEFINITION, "ctors"),
            b"llvm.global_dtors" => (llvm::GlobalDtors::DEFINITION, "dtors"),
            _ => return None,
        };
        let Form::Members(entries) = &initializer?.form else { return None };
        let mut columns = [const { Vec::new() }; 3];
        for entry in entries {
            let Form::Members(fields) = &entry.form else { return None };
            for (index, field) in <&[_; 3]>::try_from(&fields[..]).ok()?.iter().enumerate() {
                columns[index].push(match (index, &field.form) {
                    (0, &Form::Literal(priority)) if field.ty == Type::I32 => priority,
                    (1 | 2, Form::Symbol) => self.cx.symbol_attr(self.symbol(field.token)),
                    (2, Form::Filler(Filler::Zero)) => Filler::Zero.intern(self.cx),
                    _ => return None,
                });
            }
        }
        let mut draft = Draft::new(definition, name);
        for (property, column) in ["priorities", property, "data"].into_iter().zip(columns) {
            draft.set(property, self.cx.array_attr(&column));
        }
        Some(draft)
    }
}
