//! Operations and operands that have been read but not yet built.

use pebble_dialects::llvm::{self, FastMathFlags, Filler, annotations};
use pebble_ir::{
    Attr, AttrValue, Block, Builder, Context, Dimension, Location, Name, Op, OpDef, OpState, Type,
    Value,
};

use super::lexer::Token;
use super::reader::{Read, Reader};

pub(super) struct Operand<'a> {
    pub ty: Type,
    pub token: Token<'a>,
    pub form: Form<'a>,
}

pub(super) enum Form<'a> {
    /// The local value named by the operand's token.
    Local,
    /// The address of the symbol named by the operand's token.
    Symbol,
    /// A number, a string or dense elements.
    Literal(Attr),
    Filler(Filler),
    Members(Vec<Operand<'a>>),
    Splat(Box<Operand<'a>>),
    Expression(Box<Draft<'a>>),
}

pub(super) struct Draft<'a> {
    pub definition: &'static OpDef,
    pub token: Token<'a>,
    pub state: OpState,
    pub groups: Vec<Vec<Operand<'a>>>,
    pub result: Option<Type>,
    pub debug_location: Option<Location>,
    annotations: Vec<(String, Attr)>,
}

impl<'a> Draft<'a> {
    pub fn new(definition: &'static OpDef, token: Token<'a>) -> Draft<'a> {
        Draft {
            definition,
            token,
            state: OpState::new(definition),
            groups: Vec::new(),
            result: None,
            debug_location: None,
            annotations: Vec::new(),
        }
    }

    /// Adds a group with a single operand, and returns the operand's type.
    pub fn push(&mut self, operand: Operand<'a>) -> Type {
        let ty = operand.ty;
        self.groups.push(vec![operand]);
        ty
    }

    pub fn has(&self, property: &str) -> bool {
        self.definition.property_slot(property).is_some()
    }

    pub fn set(&mut self, property: &str, value: impl Into<AttrValue>) {
        let slot = self.definition.property_slot(property).expect("the operation has it");
        self.state.set_slot(slot, value.into());
    }

    pub fn annotate(&mut self, name: &str, value: Attr) {
        self.annotations.push((name.to_owned(), value));
    }

    /// Sets `property` if the operation has it, and otherwise the `annotation`.
    pub fn keep(&mut self, property: &str, annotation: &str, value: Attr) {
        if self.has(property) {
            self.set(property, value)
        } else {
            self.annotate(annotation, value)
        }
    }

    pub fn fast_math(&mut self, cx: &Context, flags: u32) {
        if flags != 0 {
            let flags = cx.enum_attr(FastMathFlags::DEFINITION, flags);
            self.keep("fastmathFlags", annotations::FAST_MATH, flags);
        }
    }
}

impl<'a> Reader<'a> {
    /// Builds `draft` at the end of `block`, after the constants that it uses.
    pub fn build(&mut self, mut draft: Draft<'a>, block: Block) -> Read<Op> {
        for group in draft.groups {
            let values = group.into_iter().map(|operand| self.value(operand, block));
            draft.state.add_operand_group(&values.collect::<Read<Vec<_>>>()?);
        }
        let mut state = draft.state.results(draft.result.as_slice());
        if !draft.annotations.is_empty() {
            let entries = draft.annotations.iter().map(|(name, it)| (self.cx.name(name), *it));
            state = state.attributes(self.cx.dictionary_attr(entries.collect()));
        }
        let op = self.builder(block, draft.token).create(state);
        self.debug_locations.extend(draft.debug_location.map(|location| (op, location)));
        Ok(op)
    }

    pub fn builder(&mut self, block: Block, token: Token<'_>) -> Builder<'_> {
        let location = self.location(token);
        Builder::new(&mut self.m, pebble_ir::InsertPoint::End(block), location)
    }

    pub fn symbol(&self, token: Token<'_>) -> Name {
        self.cx.name(token.bytes())
    }

    /// Returns the value of `operand`, building ops for a constant. The recursion is bounded by the
    /// nesting limit of constants.
    pub fn value(&mut self, operand: Operand<'a>, block: Block) -> Read<Value> {
        let (cx, Operand { ty, token, form }) = (self.cx, operand);
        let state = match form {
            Form::Local => return self.local(token, ty),
            Form::Symbol => llvm::AddressOf::new(self.symbol(token)),
            Form::Literal(attr) => llvm::Constant::new(attr),
            Form::Filler(Filler::Zero) => llvm::Zero::new(),
            Form::Filler(Filler::Undef) => llvm::Undef::new(),
            Form::Filler(Filler::Poison) => llvm::Poison::new(),
            Form::Members(members) => return self.assemble(ty, token, members, block),
            Form::Splat(element) => {
                let Some((Dimension::Fixed(lanes) | Dimension::Scalable(lanes), _)) =
                    llvm::as_vector(cx, ty)
                else {
                    unreachable!("only a vector is a splat")
                };
                self.expand(lanes as usize)?;
                let first = self.assemble(ty, token, vec![*element], block)?;
                let mask = cx.dense_array_attr(Type::I32, &vec![0; lanes as usize]);
                llvm::ShuffleVector::new(first, first, mask)
            }
            Form::Expression(draft) => {
                return self.build(*draft, block).map(|op| self.m.result(op, 0));
            }
        };
        Ok(self.builder(block, token).value(state.result(ty)))
    }

    /// Inserts `members` into poison, one at a time.
    fn assemble(
        &mut self,
        ty: Type,
        token: Token<'a>,
        members: Vec<Operand<'a>>,
        block: Block,
    ) -> Read<Value> {
        let mut whole = self.builder(block, token).value(llvm::Poison::new().result(ty));
        for (member, index) in members.into_iter().zip(0..) {
            if matches!(member.form, Form::Filler(Filler::Poison)) {
                continue;
            }
            // Each insertion repeats the type in the printed module.
            self.expand(self.extent(ty).size)?;
            let member = self.value(member, block)?;
            let mut b = self.builder(block, token);
            whole = if llvm::as_vector(&b, ty).is_some() {
                let index = llvm::constant(&mut b, Type::I32, index);
                b.value(llvm::InsertElement::new(whole, member, index))
            } else {
                llvm::insert_value(&mut b, whole, member, &[index])
            };
        }
        Ok(whole)
    }
}
