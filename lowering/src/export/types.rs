//! Writes types. The text of each type is built once and then cached.

use pebble_dialects::llvm::{self, FuncType, StructBody, StructType};
use pebble_ir::meaning::Shapes;
use pebble_ir::{Context, Dimension, FloatFormat, Name, Param, Type, TypeKind};

use super::writer::{Piece, Quoted, Writer, emit};

/// LLVM's limit on the width of an integer.
const WIDEST_INTEGER: u32 = 1 << 23;

/// LLVM aligns a vector to its size, and aligns nothing to more than 2^32 bytes.
const MOST_VECTOR_BITS: u64 = 8 << 32;

/// A literal struct with a longer text gets a number. Otherwise a struct of N fields would be
/// spelled out in each of the N instructions that build it. No intrinsic returns such a struct.
const LONGEST_LITERAL_STRUCT: usize = 1024;

/// The type of a value.
impl Piece for Type {
    #[inline]
    fn write(self, w: &mut Writer<'_>) {
        if let Some(width @ 1..=WIDEST_INTEGER) = w.m.int_width(self) {
            emit!(w, "i", width);
        } else if let Some(spelling) = w.spellings.get(&self) {
            w.out.push_str(spelling);
        } else {
            if holds_opaque(w.m, self) {
                w.fail(format_args!("cannot have a value of type '{}'", w.m.show_type(self)));
            }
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

    /// Writes the `...` after the parameters, if the function is variadic.
    pub fn ellipsis(&mut self, ty: FuncType<'_>) {
        emit!(self, ty.variadic.then_some(if ty.inputs.is_empty() { "..." } else { ", ..." }));
    }

    /// Writes the type of a global or a member, which may contain an opaque struct, unlike the type
    /// of a value.
    pub fn any_type(&mut self, ty: Type) {
        if holds_opaque(self.m, ty) { self.spell(ty) } else { emit!(self, ty) }
    }

    /// Fails unless `ty` has a size, and so can be stored in memory.
    #[inline]
    pub fn require_size(&mut self, ty: Type) {
        let m = self.m;
        if m.int_width(ty).is_none() && !self.sized.contains(&ty) {
            match has_size(m, ty) {
                true => drop(self.sized.insert(ty)),
                false => self
                    .fail(format_args!("needs the size of '{}', which has none", m.show_type(ty))),
            }
        }
    }

    /// Whether `ty` contains a scalable vector, or a target extension type that is not allowed in
    /// globals.
    pub fn holds_special(&mut self, ty: Type) -> bool {
        let m = self.m;
        *self.special.entry(ty).or_insert_with(|| holds(m, ty, &|ty| is_special(m, ty)))
    }

    fn vector(&mut self, ty: Type, length: Dimension, element: Type) {
        let m = self.m;
        let (Dimension::Fixed(lanes) | Dimension::Scalable(lanes)) = length else {
            return self.no_such_type(ty);
        };
        let bits = match m.scalar_width(element) {
            Some(bits) => bits.into(),
            None if llvm::is_ptr(m, element) => 64,
            None if keyword(m.type_kind(element)) == Some("ppc_fp128") => 128,
            None => u64::MAX,
        };
        if !(1..=u32::MAX.into()).contains(&lanes) || lanes.saturating_mul(bits) > MOST_VECTOR_BITS
        {
            self.no_such_type(ty);
        }
        let scale = matches!(length, Dimension::Scalable(_)).then_some("vscale x ");
        emit!(self, "<", scale, lanes, " x ", element, ">");
    }

    fn target_type(&mut self, ty: Type, name: Name, params: &[Param]) {
        let name = self.m.bytes(name);
        let types = params.iter().take_while(|param| matches!(param, Param::Type(_))).count();
        let needed = match name {
            b"aarch64.svcount" => (0, 0),
            b"amdgcn.named.barrier" => (0, 1),
            b"riscv.vector.tuple" => (1, 1),
            _ => (types, params.len() - types),
        };
        if (types, params.len() - types) != needed {
            self.no_such_type(ty);
        }
        emit!(self, "target(", Quoted(name));
        for (index, param) in params.iter().enumerate() {
            match *param {
                Param::Type(void) if index < types && self.m.show_type(void) == "!llvm.void" => {
                    emit!(self, ", void")
                }
                Param::Type(ty) if index < types => emit!(self, ", ", ty),
                Param::Int(value) if u32::try_from(value).is_ok() => emit!(self, ", ", value),
                _ => self.no_such_type(ty),
            }
        }
        emit!(self, ")");
    }

    fn no_such_type(&mut self, ty: Type) {
        let ty = self.m.show_type(ty);
        self.fail(format_args!("uses the type '{ty}', which LLVM IR does not have"));
    }

    fn spell(&mut self, ty: Type) {
        let m = self.m;
        if let Some(space) = llvm::address_space(m, ty) {
            emit!(self, "ptr");
            self.address_space(space);
        } else if let Some((length, element)) = llvm::as_array(m, ty) {
            emit!(self, "[", length, " x ");
            self.any_type(element);
            emit!(self, "]");
        } else if let Some((length, element)) = llvm::as_vector(m, ty) {
            self.vector(ty, length, element);
        } else if let Some(StructType { name, body }) = StructType::of(m, ty) {
            match name {
                Some(name) => self.named_struct(ty, name, body),
                None => self.literal_struct(body),
            }
        } else if let Some((name, params)) = llvm::as_target(m, ty) {
            self.target_type(ty, name, params);
        } else if let Some(keyword) = keyword(m.type_kind(ty)) {
            emit!(self, keyword);
        } else if matches!(m.type_kind(ty), TypeKind::Dialect(..)) && llvm::is_compatible(m, ty) {
            // Tokens, metadata and the like are only for intrinsics that Pebble does not export.
            self.fail(format_args!("cannot have a value of type '{}'", m.show_type(ty)));
        } else {
            self.no_such_type(ty);
        }
    }

    pub fn address_space(&mut self, space: u32) {
        if space >= 1 << 24 {
            self.fail("needs an address space below 2^24");
        }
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

    fn literal_struct(&mut self, body: StructBody<'_>) {
        let text = self.capture(|w| w.struct_body(body));
        if text.len() <= LONGEST_LITERAL_STRUCT {
            return emit!(self, &*text);
        }
        let (number, _) = self.numbered_structs.insert_full(text);
        emit!(self, "%", number);
    }

    /// Defines the numbered and named structs that have been used.
    pub fn struct_definitions(&mut self) {
        for (number, body) in std::mem::take(&mut self.numbered_structs).iter().enumerate() {
            emit!(self, "%", number, " = type ", &**body, "\n");
        }
        for (name, (_, body)) in std::mem::take(&mut self.structs) {
            emit!(self, "%", name, " = type ", &*body, "\n");
        }
    }

    fn struct_body(&mut self, body: StructBody<'_>) {
        match body {
            StructBody::Fields { fields, packed } => {
                emit!(self, if packed { "<{ " } else { "{ " });
                self.list(fields, |w, &field| w.any_type(field));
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
        TypeKind::Dialect(definition, _) if definition.name == "llvm.ppc_fp128" => {
            Some("ppc_fp128")
        }
        _ => None,
    }
}

fn is_opaque(cx: &Context, ty: Type) -> bool {
    StructType::of(cx, ty).is_some_and(|parts| parts.body == StructBody::Opaque)
}

fn holds_opaque(cx: &Context, ty: Type) -> bool {
    holds(cx, ty, &|ty| is_opaque(cx, ty))
}

fn is_scalable(cx: &Context, ty: Type) -> bool {
    matches!(llvm::as_vector(cx, ty), Some((Dimension::Scalable(_), _)))
}

/// Returns the name of `ty` if it is a target extension type, except for the SPIR-V types that
/// behave like pointers.
fn restricted_target(cx: &Context, ty: Type) -> Option<&[u8]> {
    llvm::as_target(cx, ty).map(|it| cx.bytes(it.0)).filter(|name| {
        let own = name.strip_prefix(b"spirv.");
        matches!(own, None | Some(b"IntegralConstant" | b"Literal" | b"Padding" | b"Type"))
    })
}

fn is_special(cx: &Context, ty: Type) -> bool {
    is_scalable(cx, ty) || restricted_target(cx, ty).is_some()
}

pub(super) fn lacks_zero(cx: &Context, ty: Type) -> bool {
    let is_image = |name| matches!(cx.bytes(name), b"spirv.Image" | b"spirv.SignedImage");
    is_opaque(cx, ty)
        || restricted_target(cx, ty).is_some()
        || llvm::as_target(cx, ty).is_some_and(|it| is_image(it.0))
}

/// Whether `ty`, or a member at any depth, satisfies `wanted`.
fn holds(cx: &Context, ty: Type, wanted: &dyn Fn(Type) -> bool) -> bool {
    let element = llvm::as_array(cx, ty).map(|array| array.1);
    let fields = StructType::of(cx, ty).map_or(&[][..], StructType::fields);
    wanted(ty) || element.iter().chain(fields).any(|&member| holds(cx, member, wanted))
}

fn has_size(cx: &Context, ty: Type) -> bool {
    !holds(cx, ty, &|ty| {
        let fields = StructType::of(cx, ty).map_or(&[][..], StructType::fields);
        let is_uniform = || fields.iter().all(|&it| it == fields[0] && is_scalable(cx, it));
        is_opaque(cx, ty)
            || restricted_target(cx, ty).is_some_and(|name| name != b"aarch64.svcount")
            // A struct may hold scalable vectors only if it holds nothing else.
            || fields.iter().any(|&field| holds(cx, field, &|ty| is_special(cx, ty))) && !is_uniform()
    })
}

/// The size of `ty` in bytes. A scalar or vector type without a meaning counts as 16 bytes per
/// lane.
pub(super) fn size(cx: &Context, ty: Type) -> u64 {
    if let Some(shape) = Shapes::new(cx, 64).of(ty) {
        return shape.size();
    }
    match (llvm::as_array(cx, ty), llvm::as_vector(cx, ty), StructType::of(cx, ty)) {
        (Some((length, element)), ..) => length.saturating_mul(size(cx, element)),
        (_, Some((Dimension::Fixed(lanes), _)), _) => lanes.saturating_mul(16),
        (.., Some(parts)) => {
            parts.fields().iter().fold(0, |sum, &it| size(cx, it).saturating_add(sum))
        }
        _ => 16,
    }
}
