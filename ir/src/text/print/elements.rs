//! Attributes with many elements: `dense`, `sparse`, `dense_resource` and `array`.

use super::Printer;
use crate::{Attr, AttrKind, Dimension, Int, Type};

/// MLIR prints an attribute with more numbers than this as one hexadecimal string.
const MOST_IN_DECIMAL: usize = 100;

impl Printer<'_> {
    pub(super) fn dense_array(&mut self, element: Type, values: &[i64]) {
        self.text("array<");
        self.ty(element);
        self.text(if values.is_empty() { "" } else { ": " });
        self.array_elements(element, values);
        self.text(">");
    }

    pub(super) fn array_elements(&mut self, element: Type, values: &[i64]) {
        let width = self.context.scalar_width(element).unwrap_or(64);
        let is_float = self.context.float_format(element).is_some();
        self.list(values, |p, &value| match width {
            1 => p.boolean(value != 0),
            _ if is_float => p.float(element, (value as u64).into()),
            _ => p.int(element, &Int::from_i64(width, value)),
        });
    }

    pub(super) fn elements_attr(&mut self, attr: Attr) {
        match *self.context.attr_kind(attr) {
            AttrKind::Resource(_, key) => {
                self.text("dense_resource<");
                self.keyword_or_string(self.context.bytes(key));
            }
            AttrKind::Sparse(_, indices, values) => {
                self.text("sparse<");
                if !self.parts_of(values).1.is_empty() {
                    // The one index into a tensor of rank 0 has no coordinates.
                    self.text(if self.parts_of(indices).1.is_empty() { "[[]]" } else { "" });
                    self.elements(indices, false);
                    self.text(", ");
                    self.elements(values, true);
                }
            }
            _ => {
                self.text("dense<");
                self.elements(attr, true);
            }
        }
        self.text(">");
    }

    fn elements(&mut self, dense: Attr, may_use_hex: bool) {
        let (shape, elements) = self.parts_of(dense);
        let is_string = |attr| self.context.as_string(attr).is_some();
        match *elements {
            [] => {}
            [splat] => self.element(splat),
            [first, ..] if may_use_hex && elements.len() > MOST_IN_DECIMAL && !is_string(first) => {
                self.hex_elements(elements);
            }
            _ => self.rows(shape, elements),
        }
    }

    fn rows(&mut self, shape: &[Dimension], elements: &[Attr]) {
        let [Dimension::Fixed(rows) | Dimension::Scalable(rows), inner @ ..] = shape else {
            return self.list(elements.iter().copied(), Self::element);
        };
        self.text("[");
        let row_length = (elements.len() / (*rows as usize).max(1)).max(1);
        self.list(elements.chunks(row_length), |p, row| p.rows(inner, row));
        self.text("]");
    }

    fn element(&mut self, element: Attr) {
        match self.context.attr_kind(element) {
            AttrKind::Integer(_, value) if value.width() == 1 => self.boolean(value.is_one()),
            AttrKind::Array(parts) if parts.len() == 2 => {
                self.text("(");
                self.element(parts[0]);
                self.text(",");
                self.element(parts[1]);
                self.text(")");
            }
            _ => self.attr_without_type(element),
        }
    }

    fn hex_elements(&mut self, elements: &[Attr]) {
        let context = self.context;
        self.text("\"0x");
        if context.as_int(elements[0]).is_some_and(|first| first.width() == 1) {
            let is_set = |&bit: &Attr| context.as_int(bit).is_some_and(Int::is_one);
            for bits in elements.chunks(8) {
                self.hex_byte(
                    bits.iter().rev().fold(0, |byte, bit| byte << 1 | u8::from(is_set(bit))),
                );
            }
        } else {
            elements.iter().for_each(|&element| self.hex_element(element));
        }
        self.text("\"");
    }

    fn hex_element(&mut self, element: Attr) {
        let (ty, bytes) = match *self.context.attr_kind(element) {
            AttrKind::Integer(ty, ref value) => (ty, value.unsigned().to_bytes_le()),
            AttrKind::Float(ty, bits) => (ty, bits.to_le_bytes().into()),
            AttrKind::Array(ref parts) => return parts.iter().for_each(|&it| self.hex_element(it)),
            _ => return,
        };
        let size = self.context.scalar_width(ty).unwrap_or_default().div_ceil(8);
        let padded = bytes.into_iter().chain(std::iter::repeat(0));
        padded.take(size as usize).for_each(|byte| self.hex_byte(byte));
    }
}

impl<'a> Printer<'a> {
    /// The shape and elements of a `dense<...>`.
    fn parts_of(&self, dense: Attr) -> (&'a [Dimension], &'a [Attr]) {
        match self.context.attr_kind(dense) {
            AttrKind::Dense(ty, elements) => {
                (self.context.shape(*ty).unwrap_or_default(), elements)
            }
            _ => (&[], &[]),
        }
    }
}
