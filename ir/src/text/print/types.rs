//! Types, and the parameters of dialects' types and attributes.

use std::borrow::Borrow;

use super::Printer;
use super::aliases::Aliased;
use super::tokens::append_padded;
use crate::definition::{ParamKind, TypeDef};
use crate::text::format::{ParamStep, param_steps};
use crate::{Dimension, Name, Param, Signedness, Type, TypeKind};

/// Longer text is not cached, since each level of a nested type would keep a copy.
const LONGEST_KEPT: usize = 1024;

impl Printer<'_> {
    /// Writes `ty`.
    #[inline]
    pub fn ty(&mut self, ty: Type) {
        match self.type_spans.get(ty.index()) {
            Some(span) if span.end > 0 => {
                append_padded(&mut self.out, &self.type_text[span.start..], span.len())
            }
            _ => self.write_and_keep(ty),
        }
    }

    fn write_and_keep(&mut self, ty: Type) {
        let start = self.out.len();
        if !self.alias(Aliased::Type(ty)) {
            self.write_type(ty);
        }
        if self.out.len() - start <= LONGEST_KEPT && !self.is_finding_aliases() {
            self.type_spans.resize(self.type_spans.len().max(ty.index() + 1), 0..0);
            let kept = self.type_text.len();
            self.type_text.extend_from_slice(&self.out[start..]);
            self.type_spans[ty.index()] = kept..self.type_text.len();
        }
    }

    /// Writes `ty`, omitting the `!dialect.` prefix if it belongs to `dialect`.
    pub fn dialect_type(&mut self, dialect: &str, ty: Type) {
        if let TypeKind::Dialect(definition, params) = self.context.type_kind(ty)
            && let Some((prefix, name)) = definition.name.split_once('.')
            && prefix == dialect
        {
            self.text(name);
            return self.type_body(ty, definition, params);
        }
        self.ty(ty);
    }

    /// Writes each type, with `, ` between them.
    #[inline]
    pub fn types(&mut self, types: impl IntoIterator<Item: Borrow<Type>>) {
        self.list(types, |p, ty| p.ty(*ty.borrow()));
    }

    /// Writes `T` or `(T, U)`.
    pub fn result_types(&mut self, types: impl IntoIterator<Item: Borrow<Type>>) {
        let mut types = types.into_iter().map(|ty| *ty.borrow());
        match (types.next(), types.next()) {
            (Some(only), None) if self.context.function_signature(only).is_none() => self.ty(only),
            (first, second) => {
                self.text("(");
                self.types(first.into_iter().chain(second).chain(types));
                self.text(")");
            }
        }
    }

    /// Writes ` -> T` or ` -> (T, U)`, unless there are no types.
    pub fn arrow_types(&mut self, types: impl IntoIterator<Item: Borrow<Type>>) {
        let mut types = types.into_iter().peekable();
        if types.peek().is_some() {
            self.text(" -> ");
            self.result_types(types);
        }
    }

    /// Writes `(inputs) -> results`.
    pub fn function_type(
        &mut self,
        inputs: impl IntoIterator<Item: Borrow<Type>>,
        results: impl IntoIterator<Item: Borrow<Type>>,
    ) {
        self.text("(");
        self.types(inputs);
        self.text(") -> ");
        self.result_types(results);
    }

    pub(super) fn write_type(&mut self, ty: Type) {
        match *self.context.type_kind(ty) {
            TypeKind::Integer(width, sign) => {
                self.text(match sign {
                    Signedness::Signless => "i",
                    Signedness::Signed => "si",
                    Signedness::Unsigned => "ui",
                });
                self.integer(width.into());
            }
            TypeKind::Index => self.text("index"),
            TypeKind::Float(format) => self.text(format.keyword()),
            TypeKind::None => self.text("none"),
            TypeKind::Function(ref inputs, ref results) => self.function_type(inputs, results),
            TypeKind::Vector(ref shape, element) => {
                self.shaped("vector<", Some(shape), element);
                self.text(">");
            }
            TypeKind::Tensor { ref shape, element, encoding } => {
                self.shaped("tensor<", shape.as_deref(), element);
                if let Some(encoding) = encoding {
                    self.text(", ");
                    self.attr(encoding);
                }
                self.text(">");
            }
            TypeKind::MemRef { ref shape, element, layout, memory_space } => {
                self.shaped("memref<", shape.as_deref(), element);
                for attr in layout.into_iter().chain(memory_space) {
                    self.text(", ");
                    self.attr_without_default_type(attr);
                }
                self.text(">");
            }
            TypeKind::Complex(element) => {
                self.shaped("complex<", Some(&[]), element);
                self.text(">");
            }
            TypeKind::Tuple(ref members) => {
                self.text("tuple<");
                self.types(members);
                self.text(">");
            }
            TypeKind::Dialect(definition, ref params) => {
                self.texts(["!", definition.name]);
                self.type_body(ty, definition, params);
            }
            TypeKind::Opaque(dialect, body) => self.opaque("!", dialect, body),
        }
    }

    fn shaped(&mut self, opening: &str, shape: Option<&[Dimension]>, element: Type) {
        self.text(opening);
        self.text(if shape.is_none() { "*x" } else { "" });
        for dimension in shape.unwrap_or_default() {
            match dimension {
                Dimension::Fixed(size) => self.display(format_args!("{size}x")),
                Dimension::Scalable(size) => self.display(format_args!("[{size}]x")),
                Dimension::Dynamic => self.text("?x"),
            }
        }
        self.ty(element);
    }

    fn type_body(&mut self, ty: Type, definition: &TypeDef, params: &[Param]) {
        match &definition.hooks {
            Some(hooks) => (hooks.print)(self, ty),
            None => self.params(definition.name, definition.params, definition.format, params),
        }
    }

    pub(super) fn params(
        &mut self,
        name: &str,
        kinds: &'static [(&'static str, ParamKind)],
        format: Option<&'static str>,
        params: &[Param],
    ) {
        let mut params = params.iter();
        for (spaced, step) in param_steps(name, kinds, format) {
            self.text(if spaced { " " } else { "" });
            match step {
                ParamStep::Literal(literal) => self.text(literal),
                ParamStep::Param(ParamKind::Types) => self.list(&mut params, Self::param),
                ParamStep::Param(_) => self.list(params.next(), Self::param),
            }
        }
    }

    fn param(&mut self, param: &Param) {
        match *param {
            Param::Type(ty) => self.ty(ty),
            Param::Int(value) => self.integer(value),
            Param::Attr(attr) => self.attr(attr),
        }
    }

    /// Writes `!dialect.body` if that parses back correctly, or else `!dialect<body>`.
    pub(super) fn opaque(&mut self, prefix: &str, dialect: Name, body: Name) {
        let (dialect, body) = (self.context.text(dialect), self.context.text(body));
        let rest =
            body.trim_start_matches(|it: char| it.is_ascii_alphanumeric() || "._".contains(it));
        let is_plain = body.starts_with(|first: char| first.is_ascii_alphabetic())
            && (rest.is_empty() || (rest.starts_with('<') && rest.ends_with('>')));
        let (open, close) = if is_plain { (".", "") } else { ("<", ">") };
        self.texts([prefix, &dialect, open, &body, close]);
    }
}
