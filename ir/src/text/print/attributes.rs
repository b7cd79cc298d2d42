//! Attributes.

use super::Printer;
use super::aliases::Aliased;
use crate::definition::{AttrDef, EnumStorage};
use crate::text::float;
use crate::{Attr, AttrKind, FloatFormat, Int, Param, Signedness, Type, TypeKind};

impl Printer<'_> {
    /// Writes `attr`.
    #[inline]
    pub fn attr(&mut self, attr: Attr) {
        if let Some(ty) = self.attr_value(attr) {
            self.text(" : ");
            self.ty(ty);
        }
    }

    /// Writes `attr` without its `: type`.
    pub fn attr_without_type(&mut self, attr: Attr) {
        self.attr_value(attr);
    }

    /// Writes the alias of `attr`, or else `attr` without its `#dialect.name`.
    pub fn attr_without_name(&mut self, attr: Attr) {
        match self.context.attr_kind(attr) {
            AttrKind::Dialect(..) if self.alias(Aliased::Attr(attr)) => {}
            AttrKind::Dialect(definition, params) => self.attr_params(attr, definition, params),
            _ => self.attr(attr),
        }
    }

    /// Writes `attr`, omitting the type of a number if it is the default (`i64` or `f64`).
    pub(super) fn attr_without_default_type(&mut self, attr: Attr) {
        let is_implied = match *self.context.attr_kind(attr) {
            AttrKind::Integer(ty, _) => ty == Type::I64,
            AttrKind::Float(Type::F64, bits) => float::to_decimal(FloatFormat::F64, bits).is_some(),
            _ => false,
        };
        if is_implied { self.attr_without_type(attr) } else { self.attr(attr) }
    }

    /// Writes `attr` up to its `: type`, and returns that type.
    #[inline]
    fn attr_value(&mut self, attr: Attr) -> Option<Type> {
        if self.is_finding_aliases() {
            self.alias(Aliased::Attr(attr));
            return self.context.attr_type(attr);
        }
        if self.alias(Aliased::Attr(attr)) { None } else { self.write_attr(attr) }
    }

    pub(super) fn write_attr(&mut self, attr: Attr) -> Option<Type> {
        let context = self.context;
        match *context.attr_kind(attr) {
            AttrKind::Unit => self.text("unit"),
            AttrKind::Integer(Type::I1, ref value) => self.boolean(value.is_one()),
            AttrKind::Integer(ty, ref value) => {
                self.int(ty, value);
                return Some(ty);
            }
            AttrKind::Float(ty, bits) => {
                self.float(ty, bits);
                return Some(ty);
            }
            AttrKind::String(string, ty) => {
                self.string(string);
                return ty;
            }
            AttrKind::Type(ty) => self.ty(ty),
            AttrKind::SymbolRef(root, ref nested) => {
                self.symbol(root);
                for &name in nested {
                    self.text("::");
                    self.symbol(name);
                }
            }
            AttrKind::Array(ref elements) => {
                self.text("[");
                self.list(elements, |p, &element| p.attr_without_default_type(element));
                self.text("]");
            }
            AttrKind::Dictionary(ref entries) => {
                self.entries(entries.iter().map(|&(key, value)| (context.bytes(key), value)));
            }
            AttrKind::DenseArray(element, ref values) => self.dense_array(element, values),
            AttrKind::Dense(ty, _) | AttrKind::Sparse(ty, ..) | AttrKind::Resource(ty, _) => {
                self.elements_attr(attr);
                return Some(ty);
            }
            AttrKind::Strided(ref strides, offset) => self.strided(strides, offset),
            AttrKind::AffineMap(body) => match context.as_affine_map(attr) {
                Some(map) => self.display(format_args!("affine_map<{map}>")),
                None => self.texts(["affine_map<", &context.text(body), ">"]),
            },
            AttrKind::AffineSet(body) => match context.as_affine_set(attr) {
                Some(set) => self.display(format_args!("affine_set<{set}>")),
                None => self.texts(["affine_set<", &context.text(body), ">"]),
            },
            AttrKind::Distinct(number, wrapped) => {
                let number = self.distinct_number(number);
                self.display(format_args!("distinct[{number}]<"));
                self.list(Some(wrapped).filter(|&it| it != Attr::UNIT), Self::attr);
                self.text(">");
            }
            AttrKind::Location(ref kind) => self.location(kind),
            AttrKind::Enum(cases, value) => {
                match cases.storage {
                    EnumStorage::Attribute(name) => self.texts(["#", name, "<"]),
                    EnumStorage::Keyword(name) => {
                        self.texts(["#", &name.replacen('.', "<", 1), " "])
                    }
                    EnumStorage::Integer(_) => return None,
                }
                self.enum_value(cases, value);
                self.text(">");
            }
            AttrKind::Dialect(definition, ref params) => {
                self.texts(["#", definition.name]);
                self.attr_params(attr, definition, params);
            }
            AttrKind::Opaque(dialect, body, ty) => {
                self.opaque("#", dialect, body);
                return ty;
            }
        }
        None
    }

    fn attr_params(&mut self, attr: Attr, definition: &AttrDef, params: &[Param]) {
        match &definition.hooks {
            Some(hooks) => (hooks.print)(self, attr),
            None => self.params(definition.name, definition.params, definition.format, params),
        }
    }

    pub(super) fn boolean(&mut self, value: bool) {
        self.text(if value { "true" } else { "false" });
    }

    pub(super) fn int(&mut self, ty: Type, value: &Int) {
        match (self.context.type_kind(ty), value.to_i64()) {
            (TypeKind::Integer(_, Signedness::Unsigned), _) => self.display(value.unsigned()),
            (_, Some(small)) => self.integer(small),
            (_, None) => self.display(value.signed()),
        }
    }

    pub(super) fn float(&mut self, ty: Type, bits: u128) {
        match self.context.float_format(ty).and_then(|format| float::to_decimal(format, bits)) {
            Some(decimal) => self.text(&decimal),
            None => self.display(format_args!("0x{bits:X}")),
        }
    }

    /// Writes `{key = value, flag}`.
    pub(super) fn entries<'k>(&mut self, entries: impl IntoIterator<Item = (&'k [u8], Attr)>) {
        self.text("{");
        self.list(entries, |p, (key, value)| {
            p.keyword_or_string(key);
            if value != Attr::UNIT {
                p.text(" = ");
                p.attr(value);
            }
        });
        self.text("}");
    }

    fn strided(&mut self, strides: &[Option<i64>], offset: Option<i64>) {
        let size = |p: &mut Self, size: &Option<i64>| match *size {
            Some(size) => p.integer(size),
            None => p.text("?"),
        };
        self.text("strided<[");
        self.list(strides, size);
        self.text("]");
        if offset != Some(0) {
            self.text(", offset: ");
            size(self, &offset);
        }
        self.text(">");
    }
}
