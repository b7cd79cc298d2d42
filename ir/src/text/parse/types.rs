//! The builtin types.

use super::tokens::brief;
use super::{Parsed, Parser, Position};
use crate::text::limits;
use crate::{Attr, AttrKind, Dimension, FloatFormat, Signedness, Type, TypeKind};

/// A type up to this long is looked up in a cache by its text before it is parsed.
const LONGEST_REMEMBERED: usize = 256;

impl<'a> Parser<'a> {
    /// Whether a type is next.
    pub fn at_type(&self) -> bool {
        self.at("(") || self.at("!") || self.peek_keyword().is_some_and(is_type_keyword)
    }

    /// Parses a type.
    #[inline]
    pub fn ty(&mut self) -> Parsed<Type> {
        let width = match self.text.as_bytes()[self.offset..] {
            [b'i', ones @ b'0'..=b'9', b' ' | b'\n' | b',' | b')', ..] => (ones - b'0', 2),
            [b'i', tens @ b'1'..=b'9', ones @ b'0'..=b'9', b' ' | b'\n' | b',' | b')', ..] => {
                ((tens - b'0') * 10 + ones - b'0', 3)
            }
            _ => return self.uncommon_type(),
        };
        self.advance_to(self.offset + width.1);
        Ok(self.context.int_type(width.0.into()))
    }

    fn uncommon_type(&mut self) -> Parsed<Type> {
        let Some(text) = self.rememberable_text() else { return self.nested(Self::any_type) };
        let end = self.offset + text.len();
        if let Some(&ty) = self.known_types.get(text) {
            self.advance_to(end);
            return Ok(ty);
        }
        let expanded = self.aliases.expanded();
        let ty = self.nested(Self::any_type)?;
        // Do not cache a type that uses an alias: every use must count against the expansion limit.
        if self.last_end == end && self.aliases.expanded() == expanded {
            self.known_types.insert(text, ty);
        }
        Ok(ty)
    }

    /// Guesses the text of the next type, if it is not nested: a name and an optional `<...>`.
    fn rememberable_text(&self) -> Option<&'a str> {
        if self.depth > 0 || !matches!(self.peek(), b'!' | b'v' | b't' | b'm' | b'c') {
            return None;
        }
        let name_end = self.prefixed_name_end(self.offset);
        if self.byte(name_end) != b'<' {
            // The type may still continue with a `<` after spaces or a comment.
            let next = self.byte(self.scan(name_end, |byte| byte.is_ascii_whitespace()));
            return (!matches!(next, b'<' | b'/')).then(|| &self.text[self.offset..name_end]);
        }
        let mut open = 0;
        let length = self.text[name_end..].bytes().take(LONGEST_REMEMBERED).position(|byte| {
            open += i32::from(byte == b'<') - i32::from(byte == b'>');
            open == 0
        })?;
        Some(&self.text[self.offset..=name_end + length])
    }

    fn any_type(&mut self) -> Parsed<Type> {
        match self.peek() {
            b'!' => self.prefixed_type(),
            b'(' => self.arrow_type(),
            _ => self.keyword_type(),
        }
    }

    fn arrow_type(&mut self) -> Parsed<Type> {
        let inputs = self.list("(", ")", Self::ty)?;
        self.expect("->")?;
        let results = self.result_types()?;
        Ok(self.context.intern_type(TypeKind::Function(inputs.into(), results.into())))
    }

    fn keyword_type(&mut self) -> Parsed<Type> {
        let start = self.here();
        let Some(keyword) = self.peek_keyword().filter(|&keyword| is_type_keyword(keyword)) else {
            return Err(self.expected("a type"));
        };
        self.advance_to(self.offset + keyword.len());
        let body: fn(&mut Self) -> Parsed<TypeKind> = match keyword {
            "vector" => Self::vector,
            "tensor" => Self::tensor,
            "memref" => Self::memref,
            "complex" => Self::complex,
            "tuple" => Self::tuple,
            _ => return self.scalar_type(keyword, start),
        };
        self.expect("<")?;
        let kind = body(self)?;
        self.expect(">")?;
        Ok(self.context.intern_type(kind))
    }

    fn scalar_type(&self, keyword: &str, start: Position) -> Parsed<Type> {
        let Some((sign, digits)) = integer_keyword(keyword) else {
            let other = if keyword == "index" { Type::INDEX } else { Type::NONE };
            return Ok(float_keyword(keyword).map_or(other, Type::float));
        };
        match (digits.parse(), sign) {
            (Ok(width @ ..=limits::INTEGER_WIDTH), Signedness::Signless) => {
                Ok(self.context.int_type(width))
            }
            (Ok(width @ ..=limits::INTEGER_WIDTH), _) => {
                Ok(self.context.intern_type(TypeKind::Integer(width, sign)))
            }
            _ => Err(self.past_limit(start, "integer bitwidth", limits::INTEGER_WIDTH as usize)),
        }
    }

    /// Parses one or more comma-separated types.
    pub fn types(&mut self) -> Parsed<Vec<Type>> {
        let mut types = Vec::new();
        self.push_types(&mut types)?;
        Ok(types)
    }

    #[inline]
    pub(super) fn push_types(&mut self, types: &mut impl Extend<Type>) -> Parsed<()> {
        loop {
            types.extend([self.ty()?]);
            if !self.eat(",") {
                return Ok(());
            }
        }
    }

    /// Parses `T` or `(T, U)`.
    pub fn result_types(&mut self) -> Parsed<Vec<Type>> {
        let mut types = Vec::new();
        self.push_result_types(&mut types)?;
        Ok(types)
    }

    pub(super) fn push_result_types(&mut self, types: &mut Vec<Type>) -> Parsed<()> {
        if !self.eat("(") {
            types.push(self.ty()?);
        } else if !self.eat(")") {
            self.push_types(types)?;
            self.expect(")")?;
        }
        Ok(())
    }

    /// Parses `-> T` or `-> (T, U)`, if an arrow is next.
    pub fn arrow_types(&mut self) -> Parsed<Vec<Type>> {
        if self.eat("->") { self.result_types() } else { Ok(Vec::new()) }
    }

    /// Parses a function type, and returns its inputs and results.
    pub fn function_type(&mut self) -> Parsed<(&'a [Type], &'a [Type])> {
        let (start, ty) = (self.here(), self.ty()?);
        let signature = self.context.function_signature(ty);
        signature.ok_or_else(|| self.error_at(start, "expected a function type"))
    }

    /// Parses a function type into `types` without interning it, and returns the number of inputs.
    pub(super) fn push_function_type(&mut self, types: &mut Vec<Type>) -> Parsed<usize> {
        if !self.at("(") {
            let (inputs, results) = self.function_type()?;
            types.extend(inputs.iter().chain(results));
            return Ok(inputs.len());
        }
        let start = types.len();
        self.push_result_types(types)?;
        let inputs = types.len() - start;
        self.expect("->")?;
        self.push_result_types(types)?;
        Ok(inputs)
    }

    pub(super) fn quote_type(&self, ty: Type) -> String {
        format!("'{}'", brief(&self.context.show_type(ty)))
    }

    /// Parses a dimension size and the `x` after it. Spaces are optional: `4xi8`, `0 x f32`.
    pub fn dimension(&mut self) -> Parsed<u64> {
        let size = self.decimal_size()?;
        self.times()?;
        Ok(size)
    }

    fn decimal_size(&mut self) -> Parsed<u64> {
        let end = self.scan(self.offset, |byte| byte.is_ascii_digit());
        let size = self.text[self.offset..end].parse::<i64>();
        let size = size.map_err(|_| self.error("invalid dimension"))?;
        self.advance_to(end);
        Ok(size as u64)
    }

    fn times(&mut self) -> Parsed<()> {
        if self.peek() != b'x' {
            return Err(self.expected("'x' in dimension list"));
        }
        self.advance_to(self.offset + 1);
        Ok(())
    }

    fn dimensions(&mut self, is_vector: bool) -> Parsed<Box<[Dimension]>> {
        let mut dimensions = Vec::new();
        loop {
            dimensions.push(if self.peek().is_ascii_digit() {
                Dimension::Fixed(self.decimal_size()?)
            } else if !is_vector && self.eat("?") {
                Dimension::Dynamic
            } else if is_vector && self.eat("[") {
                let size = self.decimal_size()?;
                self.expect("]")?;
                Dimension::Scalable(size)
            } else {
                return Ok(dimensions.into());
            });
            self.times()?;
            if dimensions.len() > limits::ATTRIBUTE_DEPTH {
                return Err(self.past_limit(self.here(), "the rank", limits::ATTRIBUTE_DEPTH));
            }
        }
    }

    fn maybe_ranked(&mut self) -> Parsed<Option<Box<[Dimension]>>> {
        if self.eat("*") { self.times().map(|()| None) } else { self.dimensions(false).map(Some) }
    }

    /// Parses the element type of a `container`. It must be a scalar or satisfy `also_fits`.
    fn element(&mut self, container: &str, also_fits: fn(&TypeKind) -> bool) -> Parsed<Type> {
        let (start, ty) = (self.here(), self.ty()?);
        if self.context.scalar_width(ty).is_some() || also_fits(self.context.type_kind(ty)) {
            return Ok(ty);
        }
        Err(self
            .error_at(start, format!("invalid {container} element type {}", self.quote_type(ty))))
    }

    fn vector(&mut self) -> Parsed<TypeKind> {
        let (start, shape) = (self.here(), self.dimensions(true)?);
        if shape.iter().any(|size| matches!(size, Dimension::Fixed(0) | Dimension::Scalable(0))) {
            return Err(self.error_at(start, "vector types must have positive constant sizes"));
        }
        Ok(TypeKind::Vector(shape, self.element("vector", is_of_dialect)?))
    }

    fn tensor(&mut self) -> Parsed<TypeKind> {
        let shape = self.maybe_ranked()?;
        let element = self.element("tensor", is_tensor_element)?;
        let encoding = if self.eat(",") { Some(self.attr()?) } else { None };
        if shape.is_none() && encoding.is_some() {
            return Err(self.error("cannot apply encoding to unranked tensor"));
        }
        Ok(TypeKind::Tensor { shape, element, encoding })
    }

    fn memref(&mut self) -> Parsed<TypeKind> {
        let shape = self.maybe_ranked()?;
        let element = self.element("memref", |kind| {
            is_tensor_element(kind) || matches!(kind, TypeKind::MemRef { .. })
        })?;
        let (mut layout, mut memory_space) = (None, None);
        while self.eat(",") {
            let (start, attr) = (self.here(), self.attr()?);
            let rank = self.layout_rank(attr);
            // Another dialect's attribute is known to be a layout only if a memory space follows.
            let is_foreign = matches!(self.context.attr_kind(attr), AttrKind::Opaque(..));
            let fault = match &shape {
                _ if memory_space.is_some() => "expected memory space to be last in memref type",
                _ if rank.is_none() && !(is_foreign && self.at(",")) => {
                    memory_space = Some(attr);
                    continue;
                }
                None => "cannot have a layout for unranked memref type",
                Some(shape) if rank.is_some_and(|rank| rank != shape.len()) => {
                    "memref layout mismatch between rank and layout"
                }
                Some(_) => {
                    layout = Some(attr).filter(|&attr| !self.is_identity_map(attr));
                    continue;
                }
            };
            return Err(self.error_at(start, fault));
        }
        let is_default = |&space: &Attr| self.context.as_int(space).is_some_and(|it| it.is_zero());
        let memory_space = memory_space.filter(|space| !is_default(space));
        Ok(TypeKind::MemRef { shape, element, layout, memory_space })
    }

    fn layout_rank(&self, attr: Attr) -> Option<usize> {
        match self.context.attr_kind(attr) {
            AttrKind::Strided(strides, _) => Some(strides.len()),
            AttrKind::AffineMap(_) => self.context.as_affine_map(attr).map(|map| map.dimensions()),
            _ => None,
        }
    }

    fn complex(&mut self) -> Parsed<TypeKind> {
        let start = self.here();
        match self.element("complex", |_| false)? {
            Type::INDEX => Err(self.error_at(start, "invalid complex element type 'index'")),
            element => Ok(TypeKind::Complex(element)),
        }
    }

    fn tuple(&mut self) -> Parsed<TypeKind> {
        Ok(TypeKind::Tuple(if self.at(">") { Box::default() } else { self.types()?.into() }))
    }
}

fn is_of_dialect(kind: &TypeKind) -> bool {
    matches!(kind, TypeKind::Dialect(..) | TypeKind::Opaque(..))
}

fn is_tensor_element(kind: &TypeKind) -> bool {
    is_of_dialect(kind) || matches!(kind, TypeKind::Vector(..) | TypeKind::Complex(_))
}

pub(super) fn is_type_keyword(keyword: &str) -> bool {
    matches!(keyword, "index" | "none" | "vector" | "tensor" | "memref" | "complex" | "tuple")
        || integer_keyword(keyword).is_some()
        || float_keyword(keyword).is_some()
}

pub(super) fn integer_keyword(keyword: &str) -> Option<(Signedness, &str)> {
    let (sign, digits) = match keyword.as_bytes() {
        [b'i', _, ..] => (Signedness::Signless, &keyword[1..]),
        [b's', b'i', _, ..] => (Signedness::Signed, &keyword[2..]),
        [b'u', b'i', _, ..] => (Signedness::Unsigned, &keyword[2..]),
        _ => return None,
    };
    digits.bytes().all(|byte| byte.is_ascii_digit()).then_some((sign, digits))
}

fn float_keyword(keyword: &str) -> Option<FloatFormat> {
    FloatFormat::ALL.iter().copied().find(|format| format.keyword() == keyword)
}
