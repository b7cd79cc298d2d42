//! Attributes with many elements: `dense`, `sparse`, `dense_resource` and `array`.

use num_bigint::BigUint;

use super::numbers::Number;
use super::tokens::hex_byte;
use super::{Parsed, Parser, Position};
use crate::{Attr, AttrKind, Dimension, Int, Name, Type, TypeKind};

/// The elements as they are written, before their type is known.
struct Literal<'a> {
    start: Position,
    /// `None` if the literal has no brackets.
    shape: Option<Vec<u64>>,
    scalars: Vec<Scalar<'a>>,
    /// How many pairs of `scalars` are written `(real, imaginary)`.
    pairs: usize,
}

#[derive(Clone, Copy)]
enum Scalar<'a> {
    Number(Number<'a>),
    Bool(bool),
    String(Name),
}

impl<'a> Parser<'a> {
    pub(super) fn dense(&mut self, ty: Option<Type>) -> Parsed<Attr> {
        self.expect("<")?;
        let literal = self.literal()?;
        self.expect(">")?;
        let (ty, shape) = self.static_type(ty)?;
        self.elements_attr(&literal, ty, &shape)
    }

    pub(super) fn sparse(&mut self, ty: Option<Type>) -> Parsed<Attr> {
        self.expect("<")?;
        let indices = self.literal()?;
        if !self.at(">") {
            self.expect(",")?;
        }
        let values = self.literal()?;
        self.expect(">")?;
        let (ty, shape) = self.static_type(ty)?;
        let rank = shape.len() as u64;
        let splat_count = u64::from(!indices.scalars.is_empty());
        let index_shape = indices.shape.clone().unwrap_or(vec![splat_count, rank]);
        let count = index_shape[0];
        if index_shape != [count, rank] && !(rank == 1 && index_shape == [count]) {
            return Err(self.error_at(indices.start, "expected one index for each dimension"));
        }
        let tensor = |shape: &[u64], element| {
            let shape = Some(shape.iter().map(|&size| Dimension::Fixed(size)).collect());
            self.context.intern_type(TypeKind::Tensor { shape, element, encoding: None })
        };
        for (scalar, &size) in indices.scalars.iter().zip(shape.iter().cycle()) {
            let index = self.context.as_int(self.scalar_attr(*scalar, Type::I64, indices.start)?);
            if index.and_then(Int::to_u64).is_none_or(|index| index >= size) {
                return Err(self.error_at(indices.start, "a sparse index is outside the shape"));
            }
        }
        let indices =
            self.elements_attr(&indices, tensor(&index_shape, Type::I64), &index_shape)?;
        let values =
            self.elements_attr(&values, tensor(&[count], self.element_of(ty)), &[count])?;
        Ok(self.context.intern_attr(AttrKind::Sparse(ty, indices, values)))
    }

    pub(super) fn resource(&mut self, ty: Option<Type>) -> Parsed<Attr> {
        self.expect("<")?;
        let key = if self.at("\"") { self.string()? } else { self.context.name(self.keyword()?) };
        self.expect(">")?;
        let (start, ty) = (self.here(), self.trailing_type(ty)?);
        let is_shaped = |&ty: &Type| self.element_of(ty) != ty;
        let ty =
            ty.filter(is_shaped).ok_or_else(|| self.error_at(start, "expected a shaped type"))?;
        Ok(self.context.intern_attr(AttrKind::Resource(ty, key)))
    }

    pub(super) fn dense_array(&mut self) -> Parsed<Attr> {
        self.expect("<")?;
        let (start, element) = (self.here(), self.ty()?);
        let width = self.context.scalar_width(element).filter(|_| element != Type::INDEX);
        if !width.is_some_and(|width| width == 1 || (width % 8 == 0 && width <= 64)) {
            let message = "expected an integer or float type of one bit, or of 1 to 8 whole bytes";
            return Err(self.error_at(start, message));
        }
        let values = match self.eat(">") {
            true => Vec::new(),
            false => self.list(":", ">", |p| p.array_element(element))?,
        };
        Ok(self.context.intern_attr(AttrKind::DenseArray(element, values.into())))
    }

    pub(super) fn array_element(&mut self, element: Type) -> Parsed<i64> {
        let start = self.here();
        let kind = match self.scalar()? {
            Scalar::Number(number) => self.number_kind(number, element)?,
            other => self.context.attr_kind(self.scalar_attr(other, element, start)?).clone(),
        };
        Ok(match kind {
            AttrKind::Integer(_, value) if value.width() == 1 => value.is_one().into(),
            AttrKind::Integer(_, value) => value.to_i64().unwrap_or_default(),
            AttrKind::Float(_, bits) => bits as i64,
            _ => 0,
        })
    }

    /// Parses the type of an elements attribute unless it is `given`. Returns it with its static
    /// shape.
    fn static_type(&mut self, given: Option<Type>) -> Parsed<(Type, Vec<u64>)> {
        let start = self.here();
        let ty = self.trailing_type(given)?.ok_or_else(|| self.expected("':'"))?;
        let size = |dimension: &Dimension| match *dimension {
            Dimension::Fixed(size) | Dimension::Scalable(size) => Some(size),
            Dimension::Dynamic => None,
        };
        match self.context.shape(ty).and_then(|shape| shape.iter().map(size).collect()) {
            Some(shape) => Ok((ty, shape)),
            None => Err(self.error_at(start, "elements literal type must have static shape")),
        }
    }

    fn element_of(&self, shaped: Type) -> Type {
        match *self.context.type_kind(shaped) {
            TypeKind::MemRef { element, .. } => element,
            _ => self.context.element_type(shaped),
        }
    }

    fn literal(&mut self) -> Parsed<Literal<'a>> {
        let mut literal =
            Literal { start: self.here(), shape: None, scalars: Vec::new(), pairs: 0 };
        if !self.at(">") {
            let mut shape = self.literal_part(&mut literal)?;
            shape.reverse();
            literal.shape = Some(shape).filter(|shape| !shape.is_empty());
        }
        Ok(literal)
    }

    /// Parses an element or a list, and returns its shape, innermost dimension first.
    fn literal_part(&mut self, literal: &mut Literal<'a>) -> Parsed<Vec<u64>> {
        if self.eat("(") {
            literal.scalars.push(self.scalar()?);
            self.expect(",")?;
            literal.scalars.push(self.scalar()?);
            self.expect(")")?;
            literal.pairs += 1;
        } else if self.at("[") {
            return self.nested(|p| p.literal_list(literal));
        } else {
            literal.scalars.push(self.scalar()?);
        }
        Ok(Vec::new())
    }

    fn literal_list(&mut self, literal: &mut Literal<'a>) -> Parsed<Vec<u64>> {
        let mut shape = None;
        let parts = self.list("[", "]", |p| match (p.literal_part(literal)?, &shape) {
            (part, Some(first)) if part != *first => {
                Err(p.error("tensor literal is invalid; ranks are not consistent between elements"))
            }
            (part, _) => {
                shape = Some(part);
                Ok(())
            }
        })?;
        let mut shape = shape.unwrap_or_default();
        shape.push(parts.len() as u64);
        Ok(shape)
    }

    fn scalar(&mut self) -> Parsed<Scalar<'a>> {
        Ok(match self.peek() {
            b'"' => Scalar::String(self.string()?),
            _ if self.eat("true") => Scalar::Bool(true),
            _ if self.eat("false") => Scalar::Bool(false),
            _ => Scalar::Number(self.number()?),
        })
    }

    fn scalar_attr(&self, scalar: Scalar<'_>, ty: Type, start: Position) -> Parsed<Attr> {
        let context = self.context;
        match (scalar, context.type_kind(ty)) {
            (Scalar::Number(number), _) => self.number_attr(number, ty),
            (Scalar::Bool(value), TypeKind::Integer(1, _)) => {
                Ok(context.int_attr(ty, value.into()))
            }
            (Scalar::String(string), _) if context.scalar_width(ty).is_none() => {
                Ok(context.intern_attr(AttrKind::String(string, None)))
            }
            _ => Err(self.error_at(start, format!("expected elements of {}", self.quote_type(ty)))),
        }
    }

    fn elements_attr(&self, literal: &Literal<'_>, ty: Type, shape: &[u64]) -> Parsed<Attr> {
        let (context, element) = (self.context, self.element_of(ty));
        let (part, parts) = match *context.type_kind(element) {
            TypeKind::Complex(part) => (part, 2),
            _ => (element, 1),
        };
        let count = shape.iter().fold(1, |count: u64, &size| count.saturating_mul(size));
        let fault = |message: String| Err(self.error_at(literal.start, message));
        let scalars = match (&literal.shape, &literal.scalars[..], context.scalar_width(part)) {
            (None, &[Scalar::String(hex)], Some(width)) => {
                self.check_constant_width(width, literal.start)?;
                match self.raw_scalars(context.bytes(hex), part, width, parts, count) {
                    Some(scalars) => scalars,
                    None => return fault("elements hex data is invalid for its type".to_owned()),
                }
            }
            (Some(written), ..) if written != shape => {
                return fault(format!(
                    "inferred shape of elements literal ({written:?}) does not match type ({shape:?})"
                ));
            }
            (None, [], _) if count > 0 => {
                return fault(format!("parsed zero elements, but the type has {count}"));
            }
            (_, scalars, _) if literal.pairs * 2 != scalars.len() * (parts - 1) => {
                return fault(format!("expected elements of {}", self.quote_type(element)));
            }
            (_, scalars, _) => (scalars.iter())
                .map(|&scalar| self.scalar_attr(scalar, part, literal.start))
                .collect::<Parsed<_>>()?,
        };
        let elements = match parts {
            1 => scalars,
            _ => scalars.chunks(parts).map(|pair| context.array_attr(pair)).collect(),
        };
        Ok(context.dense_attr(ty, &elements))
    }

    /// Decodes the scalars in `"0x..."`. Each is little-endian and padded to whole bytes, except
    /// that one-bit scalars are packed eight to a byte.
    fn raw_scalars(
        &self,
        hex: &[u8],
        ty: Type,
        width: u32,
        parts: usize,
        count: u64,
    ) -> Option<Vec<Attr>> {
        let (digits, []) = hex.strip_prefix(b"0x")?.as_chunks() else { return None };
        let bytes: Vec<u8> =
            digits.iter().map(|&[high, low]| hex_byte(high, low)).collect::<Option<_>>()?;
        let scalar = |bits: Int| match self.context.float_format(ty) {
            Some(_) => self.context.float_attr(ty, bits.to_u128().unwrap_or_default()),
            None => self.context.wide_int_attr(ty, bits),
        };
        if width == 1 && parts == 1 {
            let bit = |index: u64| bytes[index as usize / 8] >> (index % 8) & 1 == 1;
            let count = match bytes[..] {
                [0 | 0xFF] => 1,
                _ => Some(count).filter(|count| count.div_ceil(8) == bytes.len() as u64)?,
            };
            return Some((0..count).map(|index| scalar(Int::from_bool(bit(index)))).collect());
        }
        let size = width.div_ceil(8) as usize;
        let holds =
            |count: u64| count.checked_mul((size * parts) as u64) == Some(bytes.len() as u64);
        let read = |chunk| scalar(Int::from_unsigned(width, BigUint::from_bytes_le(chunk)));
        (size > 0 && (holds(1) || holds(count))).then(|| bytes.chunks(size).map(read).collect())
    }
}
