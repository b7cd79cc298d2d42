//! Types. Each is spelled once, and copied from then on.

use pebble_dialects::llvm::{self, FuncType, StructBody, StructType};
use pebble_ir::{Dimension, FloatFormat, Name, Param, Type, TypeKind};

use super::writer::{Piece, Quoted, Writer, emit};

/// LLVM's limit on the width of an integer.
const WIDEST_INTEGER: u32 = 1 << 23;

impl Piece for Type {
    #[inline]
    fn write(self, w: &mut Writer<'_>) {
        if let Some(width @ 1..=WIDEST_INTEGER) = w.m.int_width(self) {
            emit!(w, "i", width);
        } else if let Some(spelling) = w.spellings.get(&self) {
            w.out.push_str(spelling);
        } else {
            let start = w.out.len();
            w.spell(self);
            w.spellings.insert(self, w.out[start..].into());
        }
    }
}

impl Piece for FuncType<'_> {
    fn write(self, w: &mut Writer<'_>) {
        w.result_type(self.result);
        emit!(w, " (");
        w.list(self.inputs, |w, &input| emit!(w, input));
        w.ellipsis(self);
        emit!(w, ")");
    }
}

impl Writer<'_> {
    pub fn result_type(&mut self, ty: Option<Type>) {
        emit!(self, ty, ty.is_none().then_some("void"));
    }

    /// What follows the parameters of a variadic function.
    pub fn ellipsis(&mut self, ty: FuncType<'_>) {
        emit!(self, ty.variadic.then_some(if ty.inputs.is_empty() { "..." } else { ", ..." }));
    }

    fn spell(&mut self, ty: Type) {
        let m = self.m;
        if let Some(space) = llvm::address_space(m, ty) {
            emit!(self, "ptr");
            self.address_space(space);
        } else if let Some((length, element)) = llvm::as_array(m, ty) {
            emit!(self, "[", length, " x ", element, "]");
        } else if let Some((Dimension::Fixed(length), element)) = llvm::as_vector(m, ty) {
            emit!(self, "<", length, " x ", element, ">");
        } else if let Some((Dimension::Scalable(length), element)) = llvm::as_vector(m, ty) {
            emit!(self, "<vscale x ", length, " x ", element, ">");
        } else if let Some(StructType { name, body }) = StructType::of(m, ty) {
            match name {
                Some(name) => self.named_struct(ty, name, body),
                None => self.struct_body(body),
            }
        } else if let Some(signature) = FuncType::of(m, ty) {
            emit!(self, signature);
        } else if let Some((name, params)) = llvm::as_target(m, ty) {
            emit!(self, "target(", Quoted(m.bytes(name)));
            params.iter().for_each(|param| match *param {
                Param::Type(ty) => emit!(self, ", ", ty),
                Param::Int(value) => emit!(self, ", ", value),
                Param::Attr(_) => {}
            });
            emit!(self, ")");
        } else if let Some(keyword) = keyword(m.type_kind(ty)) {
            emit!(self, keyword);
        } else {
            self.fail(format_args!(
                "uses the type '{}', which LLVM IR does not have",
                m.show_type(ty)
            ));
        }
    }

    pub fn address_space(&mut self, space: u32) {
        emit!(self, (space != 0).then_some(format_args!(" addrspace({space})")));
    }

    fn named_struct(&mut self, ty: Type, name: Name, body: StructBody<'_>) {
        let definition = self.capture(|w| w.struct_body(body));
        if self.structs.entry(name).or_insert((ty, definition)).0 != ty {
            self.fail(format_args!(
                "gives the struct \"{}\" a second body",
                self.m.text(name).escape_debug()
            ));
        }
        emit!(self, "%", name);
    }

    fn struct_body(&mut self, body: StructBody<'_>) {
        match body {
            StructBody::Fields { fields, packed } => {
                emit!(self, if packed { "<{ " } else { "{ " });
                self.list(fields, |w, &field| emit!(w, field));
                emit!(self, if packed { " }>" } else { " }" });
            }
            StructBody::Opaque => emit!(self, "opaque"),
            StructBody::Recursive => {
                self.fail("uses a struct that contains itself, which LLVM IR does not allow")
            }
        }
    }
}

fn keyword(kind: &TypeKind) -> Option<&'static str> {
    match kind {
        TypeKind::Float(FloatFormat::F16) => Some("half"),
        TypeKind::Float(FloatFormat::BF16) => Some("bfloat"),
        TypeKind::Float(FloatFormat::F32) => Some("float"),
        TypeKind::Float(FloatFormat::F64) => Some("double"),
        TypeKind::Float(FloatFormat::F80) => Some("x86_fp80"),
        TypeKind::Float(FloatFormat::F128) => Some("fp128"),
        TypeKind::Dialect(definition, _) => definition.name.strip_prefix("llvm."),
        _ => None,
    }
}
