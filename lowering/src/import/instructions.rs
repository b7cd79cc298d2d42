//! Reads instructions other than phis, calls and branches. The syntax of the regular ones is
//! derived from the [`Export`] interface.

use pebble_dialects::llvm::{
    self, Export, FCmpPredicate, FastMathFlags, Filler, ICmpPredicate, OverflowFlags, annotations,
};
use pebble_ir::{Attr, Context, Dimension, OpDef, OpKind, Type, TypeKind};
use rustc_hash::FxHashMap;

use super::draft::{Draft, Form, Operand};
use super::lexer::Kind;
use super::reader::{Read, Reader};

/// The instructions of LLVM that the dialect has no operation for.
const UNSUPPORTED: &str = "callbr indirectbr ptrtoaddr";
const FOR_EXCEPTIONS: &str =
    "catchpad catchret catchswitch cleanuppad cleanupret invoke landingpad resume";

#[derive(Clone, Copy)]
pub(super) struct Opcode {
    pub definition: &'static OpDef,
    pub export: &'static Export,
}

/// The operations that implement [`Export`], keyed by whether they are intrinsics and by LLVM name.
pub(super) struct Opcodes(FxHashMap<(bool, &'static str), Opcode>);

impl Opcodes {
    pub fn new(cx: &Context) -> Opcodes {
        let entry = |&definition: &&'static OpDef| {
            let export = cx.op_interface::<Export>(cx.op_name_of(definition))?;
            let own = definition.name.trim_start_matches("llvm.").trim_start_matches("intr.");
            let is_intrinsic = matches!(export.form, llvm::Form::Intrinsic(_));
            Some(((is_intrinsic, export.name.unwrap_or(own)), Opcode { definition, export }))
        };
        Opcodes(llvm::DIALECT.ops.iter().filter_map(entry).collect())
    }

    pub fn instruction(&self, name: &str) -> Option<Opcode> {
        self.0.get(&(false, name)).copied()
    }

    pub fn intrinsic(&self, name: &str) -> Option<Opcode> {
        self.0.get(&(true, name)).copied()
    }
}

type Syntax<'a> = fn(&mut Reader<'a>, &mut Draft<'a>) -> Read<()>;

impl<'a> Reader<'a> {
    /// Reads any instruction other than a phi, a call or a branch.
    pub fn instruction(&mut self) -> Read<Draft<'a>> {
        let (word, token) = (self.word(), self.peek());
        if let Some(Opcode { definition, export }) = self.opcodes.instruction(word) {
            self.advance();
            let mut draft = Draft::new(definition, token);
            self.flags(&mut draft, export);
            return self.regular(&mut draft, export.form, false).map(|()| draft);
        }
        let (definition, syntax): (_, Syntax<'a>) = match word {
            "icmp" => (llvm::ICmp::DEFINITION, Self::icmp),
            "fcmp" => (llvm::FCmp::DEFINITION, Self::fcmp),
            "extractvalue" => (llvm::ExtractValue::DEFINITION, Self::member),
            "insertvalue" => (llvm::InsertValue::DEFINITION, Self::member),
            "shufflevector" => (llvm::ShuffleVector::DEFINITION, Self::shuffle),
            "va_arg" => (llvm::VaArg::DEFINITION, Self::va_arg),
            "ret" => (llvm::Return::DEFINITION, Self::ret),
            "alloca" => (llvm::Alloca::DEFINITION, Self::alloca),
            "load" => (llvm::Load::DEFINITION, Self::load),
            "store" => (llvm::Store::DEFINITION, Self::store),
            "atomicrmw" => (llvm::AtomicRmw::DEFINITION, Self::atomic_update),
            "cmpxchg" => (llvm::CmpXchg::DEFINITION, Self::atomic_exchange),
            "fence" => (llvm::Fence::DEFINITION, |r, draft| r.ordering(draft, "ordering")),
            "getelementptr" => (llvm::Gep::DEFINITION, |r, draft| {
                r.gep_flags(draft).and_then(|()| r.gep(draft, Self::typed))
            }),
            _ if UNSUPPORTED.split(' ').any(|it| it == word) => return Err(self.unsupported(token)),
            _ if FOR_EXCEPTIONS.split(' ').any(|it| it == word) => {
                return Err(self.unsupported(token).note("the 'llvm' dialect has no exceptions"));
            }
            _ => return Err(self.expected("an instruction")),
        };
        let mut draft = Draft::new(definition, self.advance());
        syntax(self, &mut draft).map(|()| draft)
    }

    pub fn flags(&mut self, draft: &mut Draft<'a>, export: &Export) {
        let mut wraps = 0;
        loop {
            let word = self.word();
            if let Some(flag) = export.flags.iter().find(|flag| flag.1 == word) {
                draft.set(flag.0, true);
            } else if matches!(word, "nsw" | "nuw") && draft.has("overflowFlags") {
                wraps |= OverflowFlags::DEFINITION.value(word).unwrap_or(0);
                draft.set("overflowFlags", OverflowFlags::from_bits(wraps));
            } else {
                break;
            }
            self.advance();
        }
        let is_float_cast =
            [llvm::FPExt::DEFINITION, llvm::FPTrunc::DEFINITION].contains(&draft.definition);
        if is_float_cast || draft.has("fastmathFlags") {
            draft.fast_math(self.cx, self.fast_math());
        }
    }

    /// Reads any fast-math flags and returns their bits.
    pub fn fast_math(&mut self) -> u32 {
        let mut all = 0;
        while let Some(flags @ 1..) = FastMathFlags::DEFINITION.value(self.word()) {
            self.advance();
            all |= flags;
        }
        all
    }

    /// Reads the operands and result type of an instruction of this `form`, or of the corresponding
    /// constant expression.
    pub fn regular(
        &mut self,
        draft: &mut Draft<'a>,
        form: llvm::Form,
        is_constant: bool,
    ) -> Read<()> {
        let typed = if is_constant { Self::typed_constant } else { Self::typed };
        let mut types = Vec::new();
        for index in 0..draft.definition.operands.len() {
            if index > 0 {
                self.expect(",")?;
            }
            types.push(draft.push(match (form, types.first()) {
                (llvm::Form::Binary, Some(&ty)) if !is_constant => self.operand(ty)?,
                _ => typed(self)?,
            }));
        }
        draft.result = match form {
            llvm::Form::Cast => Some(self.expect("to").and_then(|()| self.ty())?),
            _ if draft.definition == llvm::Select::DEFINITION => Some(types[1]),
            _ if draft.definition == llvm::ExtractElement::DEFINITION => {
                Some(self.cx.element_type(types[0]))
            }
            _ => types.first().copied(),
        };
        Ok(())
    }

    fn icmp(&mut self, draft: &mut Draft<'a>) -> Read<()> {
        if self.eat("samesign") {
            draft.annotate(annotations::SAME_SIGN, Attr::UNIT);
        }
        draft.set("predicate", self.case(ICmpPredicate::DEFINITION, "a predicate")?);
        self.comparison(draft)
    }

    fn fcmp(&mut self, draft: &mut Draft<'a>) -> Read<()> {
        draft.fast_math(self.cx, self.fast_math());
        draft.set("predicate", self.case(FCmpPredicate::DEFINITION, "a predicate")?);
        self.comparison(draft)
    }

    fn comparison(&mut self, draft: &mut Draft<'a>) -> Read<()> {
        self.regular(draft, llvm::Form::Binary, false)?;
        draft.result = draft.result.map(|ty| self.cx.with_element_type(ty, Type::I1));
        Ok(())
    }

    /// Reads an `extractvalue` or an `insertvalue`.
    fn member(&mut self, draft: &mut Draft<'a>) -> Read<()> {
        self.regular(draft, llvm::Form::Listed, false)?;
        let (mut position, mut member) = (Vec::new(), draft.groups[0][0].ty);
        while position.is_empty() || self.at_further_operand() {
            self.expect(",")?;
            let index = self.number::<u32>()?.into();
            let missing = || format!("'{}' has no member {index}", self.cx.show_type(member));
            let inner = llvm::member_type(self.cx, member, index);
            member = inner.ok_or_else(|| self.error(self.last(), missing()))?;
            position.push(index);
        }
        draft.set("position", self.cx.dense_array_attr(Type::I64, &position));
        if draft.groups.len() == 1 {
            draft.result = Some(member);
        }
        Ok(())
    }

    /// Whether the next token is a comma that is not followed by metadata.
    pub fn at_further_operand(&self) -> bool {
        self.at(",") && self.ahead(1).kind != Kind::Metadata
    }

    fn shuffle(&mut self, draft: &mut Draft<'a>) -> Read<()> {
        let cx = self.cx;
        self.regular(draft, llvm::Form::Listed, false)?;
        let mask = self.expect(",").and_then(|()| self.typed_constant())?;
        let (
            Some((lanes @ (Dimension::Fixed(count) | Dimension::Scalable(count)), Type::I32)),
            Some((_, element)),
        ) = (llvm::as_vector(cx, mask.ty), llvm::as_vector(cx, draft.groups[0][0].ty))
        else {
            return Err(self.error(draft.token, "this needs two vectors and a vector of i32"));
        };
        self.expand(count as usize)?;
        let lane = |operand: &Operand<'_>| match operand.form {
            Form::Literal(attr) => Some(cx.as_int(cx.splat_element(attr))?.to_u64()? as i64),
            Form::Filler(Filler::Undef | Filler::Poison) => Some(-1),
            _ => None,
        };
        let picks: Option<Vec<i64>> = match &mask.form {
            Form::Members(members) => members.iter().map(lane).collect(),
            _ if let Some(pick) = lane(&mask) => Some(vec![pick; count as usize]),
            &Form::Literal(attr) => (cx.dense_elements(attr).into_iter().flatten())
                .map(|it| Some(cx.as_int(it)?.to_u64()? as i64))
                .collect(),
            _ => None,
        };
        let available = match llvm::as_vector(cx, draft.groups[0][0].ty) {
            Some((Dimension::Fixed(lanes), _)) => (2 * lanes as i64).min(1 << 31),
            _ => 1,
        };
        let picks = picks.filter(|all| all.iter().all(|&pick| pick < available));
        let picks = picks.ok_or_else(|| {
            self.error(
                mask.token,
                "each element of a mask must be the index of a lane of the operands",
            )
        })?;
        draft.set("mask", cx.dense_array_attr(Type::I32, &picks));
        draft.result = Some(cx.intern_type(TypeKind::Vector([lanes].into(), element)));
        Ok(())
    }

    fn va_arg(&mut self, draft: &mut Draft<'a>) -> Read<()> {
        draft.push(self.typed()?);
        draft.result = Some(self.expect(",").and_then(|()| self.ty())?);
        Ok(())
    }

    fn ret(&mut self, draft: &mut Draft<'a>) -> Read<()> {
        draft.groups.push(if self.eat("void") { Vec::new() } else { vec![self.typed()?] });
        Ok(())
    }
}
