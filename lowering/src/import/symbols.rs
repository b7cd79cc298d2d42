//! The module, its globals and its functions.

use pebble_dialects::llvm::{self, FuncType, Linkage, UnnamedAddr, Visibility};
use pebble_ir::{Op, OpKind, Type};

use super::body::Parameter;
use super::draft::{Draft, Form, Operand};
use super::lexer::{Key, Kind, Token};
use super::reader::{Read, Reader};
use super::types::Stated;

/// The LLVM keywords on symbols that the dialect cannot represent.
const UNSUPPORTED: &str = "code_model dllexport dllimport ifunc no_sanitize_address \
    no_sanitize_hwaddress partition prefix prologue sanitize_address_dyninit sanitize_memtag";

/// A function whose body is read once all symbols are known.
struct Definition<'a> {
    function: llvm::Func,
    parameters: Vec<Parameter<'a>>,
    start: usize,
}

impl<'a> Reader<'a> {
    pub fn module(&mut self) -> Read<()> {
        let target = self.target()?;
        let (mut definitions, mut linking) = (Vec::new(), super::linking::Linking::default());
        loop {
            let token = self.advance();
            match (token.kind, token.text) {
                (Kind::End, _) => break,
                (Kind::Word, "define" | "declare") => definitions.extend(self.function(token)?),
                (Kind::Word, "attributes") => {
                    self.take(Kind::Hash, "the number of a group")?;
                    self.expect("=").and_then(|()| self.attribute_group())?;
                }
                (Kind::Word, "module") => {
                    linking.assembly.push(self.expect("asm").and_then(|()| self.string())?)
                }
                (Kind::Word, "source_filename") => {
                    _ = self.expect("=").and_then(|()| self.string())?
                }
                (Kind::Word, "target") => {
                    return Err(self.error(token, "the target must come first"));
                }
                (Kind::Word, "uselistorder" | "^") => return Err(self.unsupported(token)),
                (Kind::Global, _) => self.expect("=").and_then(|()| self.global(token))?,
                (Kind::Local, _) => {
                    _ = self.expect("=").and_then(|()| self.type_definition(token))?
                }
                (Kind::Comdat, _) => {
                    self.expect("=").and_then(|()| self.comdat(token, &mut linking))?
                }
                (Kind::Metadata, _) => {
                    self.expect("=")?;
                    match token.key() {
                        Key::Number(_) => self.skip_node()?,
                        Key::Name(_) => self.named_metadata(token, &mut linking)?,
                    }
                }
                _ => {
                    let found = self.show(token);
                    return Err(
                        self.error(token, format!("expected a definition, but found {found}"))
                    );
                }
            }
        }
        for Definition { function, parameters, start } in definitions {
            let inputs = function.function_type(&self.m).inputs.to_vec();
            self.next = start;
            self.function_body(function.body(&self.m), &inputs, &parameters)?;
        }
        self.describe_module(target, linking);
        Ok(())
    }

    fn refuse_unsupported(&self, token: Token<'a>) -> Read<()> {
        if UNSUPPORTED.split(' ').any(|it| token.is(it)) {
            Err(self.unsupported(token))
        } else {
            Ok(())
        }
    }

    /// Reads the start of any symbol: its optional linkage, `dso_local` and optional visibility.
    fn linkage(&mut self) -> Read<(Option<pebble_ir::Attr>, bool, Option<pebble_ir::Attr>)> {
        let linkage = self.eat_case(Linkage::DEFINITION);
        let is_local = !self.eat("dso_preemptable") && self.eat("dso_local");
        let visibility = self.eat_case(Visibility::DEFINITION);
        self.refuse_unsupported(self.peek()).map(|()| (linkage, is_local, visibility))
    }

    fn add_symbol(&mut self, mut draft: Draft<'a>, name: Token<'a>) -> Read<Op> {
        let symbol = self.symbol(name);
        draft.set("sym_name", symbol);
        let op = self.build(draft, self.m.body())?;
        match self.symbols.insert(symbol, op) {
            Some(first) => Err(self
                .error(name, format!("{} is defined twice", self.show(name)))
                .note_at(self.m.location(first), "it is first defined here")),
            None => Ok(op),
        }
    }

    /// Reads what follows `@name =`.
    fn global(&mut self, name: Token<'a>) -> Read<()> {
        let is_declaration = self.at("external") || self.at("extern_weak");
        let is_private = self.at("internal") || self.at("private");
        let (linkage, is_local, visibility) = self.linkage()?;
        let is_own = linkage.is_none() || is_private;
        let is_thread_local = self.eat("thread_local");
        // The TLS model is dropped, since the default model is correct wherever another one is.
        if is_thread_local && self.at("(") {
            self.skip("(", ")")?;
        }
        let unnamed = self.eat_case(UnnamedAddr::DEFINITION);
        self.refuse_unsupported(self.peek())?;
        let is_alias = self.eat("alias");
        let mut draft = Draft::new(
            if is_alias { llvm::Alias::DEFINITION } else { llvm::Global::DEFINITION },
            name,
        );
        draft.set("linkage", linkage.map_or(Linkage::External.into(), pebble_ir::AttrValue::Attr));
        draft.set("dso_local", is_local);
        draft.set("visibility_", visibility);
        draft.set("thread_local_", is_thread_local);
        draft.set("unnamed_addr", unnamed);
        let mut initializer = match is_alias {
            true => Some(self.alias(&mut draft)?),
            false => self.variable(&mut draft, name, is_declaration, is_own)?,
        };
        if let Some(list) = self.function_list(name, initializer.as_ref()) {
            return self.build(list, self.m.body()).map(drop);
        }
        if let Some(Operand { form: Form::Literal(value), .. }) =
            initializer.as_ref().filter(|_| !is_alias)
        {
            draft.set("value", *value);
            initializer = None;
        }
        let op = self.add_symbol(draft, name)?;
        if let Some(initializer) = initializer {
            let block = self.m.append_block(self.m.region(op, 0), &[]);
            let mut exit = Draft::new(llvm::Return::DEFINITION, name);
            exit.push(initializer);
            self.build(exit, block)?;
        }
        Ok(())
    }

    fn alias(&mut self, draft: &mut Draft<'a>) -> Read<Operand<'a>> {
        match self.stated_type()? {
            Stated::Result(Some(ty)) | Stated::Signature(ty) => draft.set("alias_type", ty),
            Stated::Result(None) => return Err(self.error(self.last(), "no value has this type")),
        }
        self.expect(",")?;
        // A constant expression is written without its type here.
        let ty = if self.at("ptr") { self.ty()? } else { llvm::ptr_type(self.cx) };
        self.constant(ty)
    }

    /// Reads the rest of a global variable, and returns its initializer.
    fn variable(
        &mut self,
        draft: &mut Draft<'a>,
        name: Token<'a>,
        is_declaration: bool,
        is_own: bool,
    ) -> Read<Option<Operand<'a>>> {
        draft.set("addr_space", i64::from(self.address_space()?));
        draft.set("externally_initialized", self.eat("externally_initialized"));
        draft.set("constant", self.at("constant"));
        if !self.eat("constant") && !self.eat("global") {
            return Err(self.expected("'global', 'constant' or 'alias'"));
        }
        let ty = self.ty()?;
        draft.set("global_type", ty);
        self.imply_alignment(draft, ty, is_own);
        let initializer = (!is_declaration).then(|| self.constant(ty)).transpose()?;
        while self.eat(",") {
            if !self.placement(draft, name)? {
                self.attachment(draft)?;
            }
        }
        if matches!(self.peek().kind, Kind::Hash | Kind::String) {
            return Err(self.error(self.peek(), "Pebble does not read attributes on a variable"));
        }
        Ok(initializer)
    }

    /// Sets the alignment that LLVM assumes, if Pebble's default differs. For a variable that no
    /// other module can define (`is_own`), LLVM uses the preferred alignment, and at least 16 bytes
    /// if the variable is large.
    fn imply_alignment(&mut self, draft: &mut Draft<'a>, ty: Type, is_own: bool) {
        let measures = self.layout.measure(ty);
        let preferred = measures.preferred.max(if measures.size > 16 { 16 } else { 1 });
        let implied = if is_own { preferred } else { measures.align };
        if self.layout.own_alignment(ty).is_some_and(|own| implied != own) {
            draft.set("alignment", implied as i64);
        }
    }

    /// Reads a section, a comdat or an alignment, and returns whether there was one.
    fn placement(&mut self, draft: &mut Draft<'a>, name: Token<'a>) -> Read<bool> {
        self.refuse_unsupported(self.peek())?;
        if self.eat("section") {
            draft.set("section", self.string()?);
        } else if self.eat("align") {
            draft.set("alignment", self.alignment()?);
        } else if self.eat("comdat") {
            let named = |r: &mut Self| r.take(Kind::Comdat, "a comdat");
            let selector = if self.at("(") { self.parenthesized(named)? } else { name };
            draft.set("comdat", self.comdat_reference(selector));
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// Reads what follows `keyword`, which is `define` or `declare`.
    fn function(&mut self, keyword: Token<'a>) -> Read<Option<Definition<'a>>> {
        let mut draft = Draft::new(llvm::Func::DEFINITION, keyword);
        while self.peek().kind == Kind::Metadata {
            self.attachment(&mut draft)?;
        }
        let (linkage, is_local, visibility) = self.linkage()?;
        draft.set("linkage", linkage);
        draft.set("dso_local", is_local);
        draft.set("visibility_", visibility);
        draft.set("CConv", self.convention()?);
        let on_result = self.parameter_attributes()?;
        let Stated::Result(result) = self.stated_type()? else {
            return Err(self.error(self.last(), "a function cannot return a function"));
        };
        let name = self.take(Kind::Global, "the name of a function")?;
        self.expect("(")?;
        let (all, variadic) = self.parameters(|r| {
            let (place, ty, attributes) = (r.peek(), r.ty()?, r.parameter_attributes()?);
            Ok((ty, (attributes, (r.eat_kind(Kind::Local), place))))
        })?;
        let (inputs, (attributes, parameters)): (Vec<_>, (Vec<_>, Vec<_>)) =
            all.into_iter().unzip();
        draft.set("function_type", FuncType { inputs: &inputs, result, variadic }.intern(self.cx));
        draft.set("arg_attrs", self.unless_empty(&attributes));
        draft.set("res_attrs", self.unless_empty(&[on_result]));
        self.after_parameters(&mut draft, name)?;
        if keyword.is("declare") {
            // LLVM gives an intrinsic its own attributes, whatever is declared.
            let is_operation = self.is_operation(&String::from_utf8_lossy(&name.bytes()));
            return if is_operation {
                Ok(None)
            } else {
                self.add_symbol(draft, name).map(|_| None)
            };
        }
        while self.peek().kind == Kind::Metadata {
            self.attachment(&mut draft)?;
        }
        let (function, start) = (llvm::Func::assume(self.add_symbol(draft, name)?), self.next);
        self.skip("{", "}").map(|()| Some(Definition { function, parameters, start }))
    }

    fn after_parameters(&mut self, draft: &mut Draft<'a>, name: Token<'a>) -> Read<()> {
        draft.set("unnamed_addr", self.eat_case(UnnamedAddr::DEFINITION));
        let space = self.peek();
        if self.address_space()? != 0 {
            return Err(
                self.error(space, "Pebble does not read a function in another address space")
            );
        }
        let mut attributes = self.function_attributes()?;
        while self.placement(draft, name)? {
            attributes.extend(self.function_attributes()?);
        }
        self.apply_attributes(draft, attributes);
        if self.eat("gc") {
            draft.set("garbageCollector", self.string()?);
        }
        self.refuse_unsupported(self.peek())?;
        if self.eat("personality") {
            let routine = self.ty().and_then(|_| self.take(Kind::Global, "a function"))?;
            draft.set("personality", self.symbol(routine));
        }
        Ok(())
    }
}
