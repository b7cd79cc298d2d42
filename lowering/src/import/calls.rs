//! Reads calls to functions, intrinsics and inline assembly.

use pebble_dialects::llvm::{
    self, AsmDialect, CallingConvention, FuncType, TailCallKind, annotations,
};
use pebble_ir::definition::{Absence, Arity};
use pebble_ir::{Attr, OpKind, Type};

use super::draft::{Draft, Form, Operand};
use super::instructions::Opcode;
use super::lexer::{Kind, Token};
use super::reader::{Read, Reader};
use super::types::Stated;
use crate::export::signatures::stem;

const SCOPE: &str = "llvm.experimental.noalias.scope.decl";
/// The supported intrinsics that take metadata arguments.
const ON_METADATA: [&str; 5] =
    ["llvm.dbg.assign", "llvm.dbg.declare", "llvm.dbg.label", "llvm.dbg.value", SCOPE];

/// The parts of a call that follow the callee.
struct Site<'a> {
    arguments: Vec<Operand<'a>>,
    /// A dictionary for each argument.
    attributes: Vec<Attr>,
    bundles: Vec<(Attr, Vec<Operand<'a>>)>,
}

impl<'a> Reader<'a> {
    /// Reads a call. Returns `None` for a call to a debug intrinsic.
    pub fn call(&mut self) -> Read<Option<Draft<'a>>> {
        let (cx, token, tail) = (self.cx, self.peek(), self.eat_case(TailCallKind::DEFINITION));
        self.expect("call")?;
        let (flags, convention) = (self.fast_math(), self.convention()?);
        let on_result = self.parameter_attributes()?;
        let pointer = llvm::ptr_type_in(cx, self.address_space()?);
        let stated = self.stated_type()?;
        let name = (self.peek().kind == Kind::Global).then(|| self.peek().bytes());
        let intrinsic = name
            .as_deref()
            .and_then(|it| str::from_utf8(it).ok())
            .filter(|it| it.starts_with("llvm."));
        if let Some(name) = intrinsic.filter(|it| ON_METADATA.contains(it)) {
            return self.call_on_metadata(token, name);
        }
        let assembly = if self.eat("asm") { Some(self.assembly(token)?) } else { None };
        let callee = assembly.is_none().then(|| self.operand(pointer)).transpose()?;
        let mut site = self.arguments()?;
        let attributes = self.function_attributes()?;
        site.bundles = self.bundles()?;

        let given: Vec<Type> = site.arguments.iter().map(|it| it.ty).collect();
        let signature = match stated {
            Stated::Result(result) => FuncType { inputs: &given, result, variadic: false },
            Stated::Signature(ty) => FuncType::of(cx, ty).expect("it is a signature"),
        };
        if !given.starts_with(signature.inputs) || !signature.variadic && given != signature.inputs
        {
            return Err(self.error(token, "the arguments of this call do not match its type"));
        }
        let mut draft = match (assembly, callee, intrinsic) {
            (_, Some(callee), None) => self.function_call(token, callee, signature, &mut site),
            (_, _, Some(name)) => self.intrinsic_call(token, name, signature.result, &mut site),
            (assembly, ..) => self.assembly_call(assembly.expect("there is no callee"), &mut site),
        };
        draft.result = signature.result;
        draft.fast_math(cx, flags);
        self.finish_call(&mut draft, site, on_result)?;
        if draft.has("CConv") {
            draft.set("CConv", convention);
            draft.set("TailCallKind", tail);
        } else if matches!(token.text, "tail" | "musttail")
            && given.iter().any(|&ty| llvm::is_ptr(cx, cx.element_type(ty)))
        {
            // `tail` promises that the callee does not access the caller's allocas, which matters
            // only if it receives a pointer.
            draft.keep(
                "tail_call_kind",
                annotations::TAIL,
                cx.enum_attr(TailCallKind::DEFINITION, TailCallKind::Tail.bits()),
            );
        }
        self.apply_attributes(&mut draft, attributes);
        Ok(Some(draft))
    }

    pub fn convention(&mut self) -> Read<Option<Attr>> {
        let (cases, token, word) = (CallingConvention::DEFINITION, self.peek(), self.word());
        let number = match word.strip_prefix("cc") {
            Some("") => self.advance_to_number()?,
            Some(digits) if let Ok(number) = digits.parse() => number,
            _ if word == "ghccc" => CallingConvention::Ghc.bits(),
            // The dialect ends each name with `cc`, and omits the `_` that LLVM has in some.
            _ if let Some(case) = cases.cases.iter().find(|case| is_spelling(case.0, word)) => {
                case.1
            }
            _ if word.ends_with("cc") => return Err(self.unsupported(token)),
            _ => return Ok(None),
        };
        self.advance();
        let unknown =
            || self.error(token, format!("Pebble does not read calling convention {number}"));
        cases.holds(number).then(|| Some(self.cx.enum_attr(cases, number))).ok_or_else(unknown)
    }

    fn advance_to_number(&mut self) -> Read<u32> {
        self.advance();
        self.word().parse().map_err(|_| self.expected("a number"))
    }

    fn arguments(&mut self) -> Read<Site<'a>> {
        self.expect("(")?;
        let (all, _) = self.parameters(|r| {
            if r.at("metadata") {
                return Err(r.error(r.peek(), "Pebble does not read metadata as an argument"));
            }
            let (ty, attributes) = (r.ty()?, r.parameter_attributes()?);
            Ok((r.operand(ty)?, attributes))
        })?;
        let (arguments, attributes) = all.into_iter().unzip();
        Ok(Site { arguments, attributes, bundles: Vec::new() })
    }

    fn bundles(&mut self) -> Read<Vec<(Attr, Vec<Operand<'a>>)>> {
        if !self.eat("[") {
            return Ok(Vec::new());
        }
        self.list("]", |r| {
            Ok((r.string()?, r.expect("(").and_then(|()| r.list(")", Self::typed))?))
        })
    }

    /// Drafts an `llvm.call`. LLVM allows the type of a call to differ from that of its callee, but
    /// the dialect does not, so such a call becomes an indirect one.
    fn function_call(
        &mut self,
        token: Token<'a>,
        callee: Operand<'a>,
        signature: FuncType<'_>,
        site: &mut Site<'a>,
    ) -> Draft<'a> {
        let mut draft = Draft::new(llvm::Call::DEFINITION, token);
        let name = matches!(callee.form, Form::Symbol).then(|| self.symbol(callee.token));
        let function = name.and_then(|name| self.m.cast::<llvm::Func>(*self.symbols.get(&name)?));
        let is_direct = function.is_some_and(|it| it.function_type(&self.m) == signature);
        draft.set("callee", name.filter(|_| is_direct));
        draft.set("var_callee_type", signature.variadic.then(|| signature.intern(self.cx)));
        let pointer = (!is_direct).then_some(callee);
        draft.groups.push(pointer.into_iter().chain(site.arguments.drain(..)).collect());
        draft
    }

    fn intrinsic_call(
        &mut self,
        token: Token<'a>,
        name: &str,
        result: Option<Type>,
        site: &mut Site<'a>,
    ) -> Draft<'a> {
        let stem = stem(name);
        // Before LLVM 22, the first argument was a size.
        if stem.starts_with("lifetime.") && site.arguments.len() == 2 {
            site.arguments.remove(0);
            site.attributes.remove(0);
        }
        let opcode = self.opcodes.intrinsic(stem).filter(|&it| self.fits(it, result, site));
        let Some(Opcode { definition, export }) = opcode else {
            let is_assumption = (stem, site.arguments.len(), result) == ("assume", 1, None);
            let kind = if is_assumption {
                llvm::Assume::DEFINITION
            } else {
                llvm::CallIntrinsic::DEFINITION
            };
            let mut draft = Draft::new(kind, token);
            if !is_assumption {
                draft.set("intrin", self.cx.string_attr(name));
            }
            draft.groups.push(std::mem::take(&mut site.arguments));
            return draft;
        };
        let mut draft = Draft::new(definition, token);
        if let Some(property) = export.immediate
            && let Some(Operand { form: Form::Literal(value), .. }) = site.arguments.pop()
        {
            site.attributes.pop();
            draft.set(property, value);
        }
        site.arguments.drain(..).for_each(|argument| _ = draft.push(argument));
        draft
    }

    /// Whether `name` is an intrinsic whose calls need no declaration, since they become operations.
    pub fn is_operation(&self, name: &str) -> bool {
        name.starts_with("llvm.")
            && (name == "llvm.assume"
                || ON_METADATA.contains(&name)
                || self.opcodes.intrinsic(stem(name)).is_some())
    }

    /// Whether the call can become the operation of `opcode`. If not, it needs
    /// `llvm.call_intrinsic`.
    fn fits(&self, opcode: Opcode, result: Option<Type>, site: &Site<'a>) -> bool {
        let Opcode { definition, export } = opcode;
        let (cx, operands) = (self.cx, definition.operands);
        let last = site.arguments.last().map(|it| &it.form);
        site.bundles.is_empty()
            && site.arguments.len() == operands.len() + usize::from(export.immediate.is_some())
            && definition.results.len() == result.as_slice().len()
            && (operands.iter().zip(&site.arguments)).all(|(group, given)| {
                group.arity == Arity::One && (group.rule.accepts)(cx, given.ty)
            })
            && definition.properties.iter().all(|property| match last {
                Some(&Form::Literal(value)) if export.immediate == Some(property.name) => {
                    (property.rule.accepts)(cx, value)
                }
                _ => !matches!(property.rule.absence, Absence::Invalid),
            })
    }

    /// Reads what follows `asm`.
    fn assembly(&mut self, token: Token<'a>) -> Read<Draft<'a>> {
        let mut draft = Draft::new(llvm::InlineAsm::DEFINITION, token);
        draft.set("has_side_effects", self.eat("sideeffect"));
        draft.set("is_align_stack", self.eat("alignstack"));
        draft.set("asm_dialect", self.eat("inteldialect").then_some(AsmDialect::Intel));
        if self.at("unwind") {
            return Err(self.unsupported(self.peek()));
        }
        draft.set("asm_string", self.string()?);
        draft.set("constraints", self.expect(",").and_then(|()| self.string())?);
        Ok(draft)
    }

    /// Adds the arguments to an inline assembly call. Of their attributes, only `elementtype` is
    /// kept. The others are only promises, which are safe to drop.
    fn assembly_call(&mut self, mut draft: Draft<'a>, site: &mut Site<'a>) -> Draft<'a> {
        let cx = self.cx;
        let pointee = |all| {
            let ty = cx.dictionary_entry(all, "llvm.elementtype");
            cx.dictionary_attr(Vec::from_iter(ty.map(|ty| (cx.name("elementtype"), ty))))
        };
        let pointees: Vec<_> = site.attributes.drain(..).map(pointee).collect();
        draft.set("operand_attrs", self.unless_empty(&pointees));
        draft.groups.push(std::mem::take(&mut site.arguments));
        draft
    }

    fn finish_call(&mut self, draft: &mut Draft<'a>, site: Site<'a>, on_result: Attr) -> Read<()> {
        if let Some(all) = self.unless_empty(&site.attributes) {
            draft.keep("arg_attrs", annotations::ARGUMENTS, all);
        }
        if let Some(all) = self.unless_empty(&[on_result]).filter(|_| draft.result.is_some()) {
            draft.keep("res_attrs", annotations::RESULTS, all);
        }
        if !draft.has("op_bundle_sizes") {
            let why = "Pebble does not read operand bundles on assembly code";
            return if site.bundles.is_empty() {
                Ok(())
            } else {
                Err(self.error(draft.token, why))
            };
        }
        let (tags, operands): (Vec<_>, Vec<_>) = site.bundles.into_iter().unzip();
        let sizes: Vec<_> = operands.iter().map(|it| it.len() as i64).collect();
        draft.set("op_bundle_sizes", self.cx.dense_array_attr(Type::I32, &sizes));
        draft.set("op_bundle_tags", (!tags.is_empty()).then(|| self.cx.array_attr(&tags)));
        draft.groups.push(operands.into_iter().flatten().collect());
        Ok(())
    }

    /// Reads a call to the intrinsic `name`, whose arguments are metadata.
    fn call_on_metadata(&mut self, token: Token<'a>, name: &str) -> Read<Option<Draft<'a>>> {
        let mut draft = Draft::new(llvm::NoAliasScopeDecl::DEFINITION, token);
        self.advance();
        if name == SCOPE {
            let list = self.parenthesized(|r| r.expect("metadata").and_then(|()| r.node()))?;
            let scopes = self.alias_scopes(list.attr);
            let Some(&[scope]) = scopes.and_then(|all| self.cx.as_array(all)) else {
                return Err(self.error(token, "this needs a list of one alias scope"));
            };
            draft.set("scope", scope);
        } else {
            self.skip("(", ")")?;
        }
        self.function_attributes()?;
        if name == SCOPE { Ok(Some(draft)) } else { self.attachments(&mut draft).map(|()| None) }
    }
}

fn is_spelling(own: &str, word: &str) -> bool {
    let letters = |it: &'_ str| it.replace('_', "");
    !word.is_empty()
        && (own == word
            || word.contains('_') && [letters(word), letters(word) + "cc"].contains(&letters(own)))
}
