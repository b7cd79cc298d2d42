//! Reads operands: value names and constants.

use pebble_dialects::llvm::{self, Filler, StructType};
use pebble_ir::{AttrKind, Dimension, OpKind, Type};

use super::draft::{Draft, Form, Operand};
use super::lexer::Kind;
use super::reader::{Read, Reader};

/// The constants of LLVM that the dialect has no operation for.
const UNSUPPORTED: [&str; 6] =
    ["blockaddress", "dso_local_equivalent", "no_cfi", "none", "ptrauth", "ptrtoaddr"];

impl<'a> Reader<'a> {
    /// Reads a type followed by an operand of that type.
    pub fn typed(&mut self) -> Read<Operand<'a>> {
        self.ty().and_then(|ty| self.operand(ty))
    }

    pub fn typed_constant(&mut self) -> Read<Operand<'a>> {
        self.ty().and_then(|ty| self.constant(ty))
    }

    pub fn operand(&mut self, ty: Type) -> Read<Operand<'a>> {
        match self.eat_kind(Kind::Local) {
            Some(token) => Ok(Operand { ty, token, form: Form::Local }),
            None => self.constant(ty),
        }
    }

    pub fn constant(&mut self, ty: Type) -> Read<Operand<'a>> {
        let token = self.peek();
        Ok(Operand { ty, token, form: self.nested(|r| r.constant_form(ty))? })
    }

    fn constant_form(&mut self, ty: Type) -> Read<Form<'a>> {
        let (cx, token, word) = (self.cx, self.peek(), self.word());
        let is_pointer = llvm::is_ptr(cx, ty);
        let form = match word {
            _ if token.kind == Kind::Global && is_pointer => Form::Symbol,
            "undef" => Form::Filler(Filler::Undef),
            "poison" => Form::Filler(Filler::Poison),
            "null" if is_pointer => Form::Filler(Filler::Zero),
            "zeroinitializer" => self.zero(ty)?,
            "c" => return self.text(ty),
            "splat" => return self.splat(ty),
            "[" | "{" | "<" => return self.aggregate(ty),
            _ if UNSUPPORTED.contains(&word) => return Err(self.unsupported(token)),
            _ if self.ahead(1).is("(") || word.starts_with(char::is_lowercase) => {
                return self
                    .expression(ty)?
                    .map_or_else(|| self.literal(ty).map(Form::Literal), Ok);
            }
            _ => return self.literal(ty).map(Form::Literal),
        };
        self.advance();
        Ok(form)
    }

    fn zero(&mut self, ty: Type) -> Read<Form<'a>> {
        let (cx, element) = (self.cx, self.cx.element_type(ty));
        Ok(match (cx.int_width(element), cx.float_format(element)) {
            (Some(width), _) => {
                self.check_width(width).map(|()| Form::Literal(cx.int_attr(ty, 0)))?
            }
            (_, Some(_)) => Form::Literal(cx.float_attr(ty, 0)),
            _ => Form::Filler(Filler::Zero),
        })
    }

    fn text(&mut self, ty: Type) -> Read<Form<'a>> {
        self.advance();
        let token = self.take(Kind::String, "a string")?;
        let bytes = token.bytes();
        self.check_type(token, llvm::array_type(self.cx, bytes.len() as u64, Type::I8), ty)?;
        Ok(Form::Literal(self.cx.string_attr(bytes)))
    }

    fn splat(&mut self, ty: Type) -> Read<Form<'a>> {
        let token = self.advance();
        let (_, lane) = llvm::as_vector(self.cx, ty)
            .ok_or_else(|| self.error(token, "a splat must have a vector type"))?;
        let element = self.parenthesized(Self::typed_constant)?;
        self.check_type(element.token, element.ty, lane)?;
        Ok(match element.form {
            Form::Literal(number) => Form::Literal(self.cx.dense_attr(ty, &[number])),
            Form::Filler(filler) => Form::Filler(filler),
            _ => Form::Splat(Box::new(element)),
        })
    }

    fn aggregate(&mut self, ty: Type) -> Read<Form<'a>> {
        let (cx, token) = (self.cx, self.peek());
        let (count, brackets): (_, &[&str]) =
            match (llvm::as_array(cx, ty), llvm::as_vector(cx, ty)) {
                (Some((length, _)), _) => (length, &["[", "]"]),
                (_, Some((Dimension::Fixed(lanes), _))) => (lanes, &["<", ">"]),
                _ => match StructType::of(cx, ty).map(|parts| parts.body) {
                    Some(llvm::StructBody::Fields { fields, packed }) => (
                        fields.len() as u64,
                        if packed { &["<", "{", "}", ">"] } else { &["{", "}"] },
                    ),
                    _ => return self.literal(ty).map(Form::Literal),
                },
            };
        let (opening, closing) = brackets.split_at(brackets.len() / 2);
        opening.iter().try_for_each(|it| self.expect(it))?;
        let members = self.list(closing[0], Self::typed_constant)?;
        closing[1..].iter().try_for_each(|it| self.expect(it))?;
        if members.len() as u64 != count {
            let (given, ty) = (members.len(), cx.show_type(ty));
            return Err(
                self.error(token, format!("this has {given} members, but '{ty}' has {count}"))
            );
        }
        for (member, index) in members.iter().zip(0..) {
            let needed = llvm::member_type(cx, ty, index).unwrap_or_else(|| cx.element_type(ty));
            self.check_type(member.token, member.ty, needed)?;
        }
        Ok(match self.dense(ty, &members)? {
            _ if members.is_empty() => Form::Filler(Filler::Zero),
            Some(dense) => dense,
            None => Form::Members(members),
        })
    }

    /// Returns `members` as one dense attribute, if they are all numbers or all dense arrays.
    fn dense(&mut self, ty: Type, members: &[Operand<'a>]) -> Read<Option<Form<'a>>> {
        let cx = self.cx;
        let (mut shape, mut element) = (Vec::new(), ty);
        while let Some((length, inner)) = llvm::as_array(cx, element) {
            shape.push(Dimension::Fixed(length));
            element = inner;
        }
        let dense_type = match llvm::as_vector(cx, ty) {
            Some(_) => ty,
            None if cx.scalar_width(element).is_some() => cx.tensor_type(Some(&shape), element),
            None => return Ok(None),
        };
        let mut numbers = Vec::with_capacity(members.len());
        for member in members {
            let Form::Literal(attr) = member.form else { return Ok(None) };
            match cx.attr_kind(attr) {
                AttrKind::Dense(..) => {
                    numbers.extend(cx.dense_elements(attr).into_iter().flatten())
                }
                AttrKind::String(..) => return Ok(None),
                _ => numbers.push(attr),
            }
        }
        Ok(Some(Form::Literal(cx.dense_attr(dense_type, &numbers))))
    }

    /// Reads a constant expression, if there is one.
    fn expression(&mut self, ty: Type) -> Read<Option<Form<'a>>> {
        let token = self.peek();
        let draft = if self.eat("getelementptr") {
            let mut draft = Draft::new(llvm::Gep::DEFINITION, token);
            self.gep_flags(&mut draft)?;
            self.parenthesized(|r| r.gep(&mut draft, Self::typed_constant))?;
            draft
        } else if let Some(opcode) = self.opcodes.instruction(token.text) {
            self.advance();
            let mut draft = Draft::new(opcode.definition, token);
            self.flags(&mut draft, opcode.export);
            self.parenthesized(|r| r.regular(&mut draft, opcode.export.form, true))?;
            draft
        } else {
            return Ok(None);
        };
        let result = draft.result.ok_or_else(|| self.error(token, "this is not a constant"))?;
        self.check_type(token, result, ty)?;
        Ok(Some(Form::Expression(Box::new(draft))))
    }

    pub fn check_type(
        &self,
        token: super::lexer::Token<'_>,
        given: Type,
        needed: Type,
    ) -> Read<()> {
        if given == needed {
            return Ok(());
        }
        let (given, needed) = (self.cx.show_type(given), self.cx.show_type(needed));
        Err(self.error(token, format!("this has the type '{given}', but is used as '{needed}'")))
    }
}
