//! Types: interned handles, and their contents.

use std::num::NonZeroU32;

use crate::definition::TypeDef;
use crate::{Attr, Context, Name};

/// An interned type. Equal handles are equal types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(NonZeroU32);

/// The contents of a [`Type`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TypeKind {
    /// `i32`, `si32` or `ui32`.
    Integer(u32, Signedness),
    /// `index`.
    Index,
    /// A floating-point type, such as `f32`.
    Float(FloatFormat),
    /// `none`.
    None,
    /// `(inputs) -> results`.
    Function(Box<[Type]>, Box<[Type]>),
    /// `vector<4x[8]xT>`: the dimensions and the element type.
    Vector(Box<[Dimension]>, Type),
    /// `tensor<4x?xT, encoding>`.
    Tensor {
        /// The dimensions, or `None` if the tensor is unranked (`*`).
        shape: Option<Box<[Dimension]>>,
        /// The element type.
        element: Type,
        /// The encoding.
        encoding: Option<Attr>,
    },
    /// `memref<4x?xT, layout, space>`.
    MemRef {
        /// The dimensions, or `None` if the memref is unranked (`*`).
        shape: Option<Box<[Dimension]>>,
        /// The element type.
        element: Type,
        /// The layout, unless it is the identity.
        layout: Option<Attr>,
        /// The memory space, unless it is the default.
        memory_space: Option<Attr>,
    },
    /// `complex<T>`.
    Complex(Type),
    /// `tuple<T, U>`.
    Tuple(Box<[Type]>),
    /// A type of a registered dialect.
    Dialect(&'static TypeDef, Box<[Param]>),
    /// An unregistered type, kept as text: its dialect, and the text after the dialect's name.
    Opaque(Name, Name),
}

impl TypeKind {
    /// The base name of the alias that MLIR prints for this type, if it prints one.
    #[inline]
    pub(crate) fn alias_stem(&self) -> Option<&'static str> {
        matches!(self, TypeKind::Tuple(members) if members.len() > 16).then_some("!tuple")
    }
}

/// A parameter of a dialect's type or attribute.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Param {
    /// A type.
    Type(Type),
    /// A number.
    Int(i64),
    /// Anything else.
    Attr(Attr),
}

/// One dimension of a shaped type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dimension {
    /// `4`.
    Fixed(u64),
    /// `[4]`.
    Scalable(u64),
    /// `?`.
    Dynamic,
}

/// The signedness of an integer type, which its prefix shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// `i`.
    Signless,
    /// `si`.
    Signed,
    /// `ui`.
    Unsigned,
}

macro_rules! float_formats {
    ($($format:ident $keyword:literal $width:literal,)*) => {
        /// A floating-point format.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum FloatFormat {
            $(#[doc = concat!("`", $keyword, "`.")] $format,)*
        }

        impl FloatFormat {
            /// Every format.
            pub const ALL: &[FloatFormat] = &[$(FloatFormat::$format),*];

            /// The type's spelling.
            pub const fn keyword(self) -> &'static str {
                match self { $(FloatFormat::$format => $keyword,)* }
            }

            /// The number of bits.
            pub const fn width(self) -> u32 {
                match self { $(FloatFormat::$format => $width,)* }
            }
        }
    };
}

float_formats! {
    F16 "f16" 16, BF16 "bf16" 16, F32 "f32" 32, F64 "f64" 64, F80 "f80" 80, F128 "f128" 128,
    TF32 "tf32" 19, F8E5M2 "f8E5M2" 8, F8E4M3 "f8E4M3" 8, F8E4M3FN "f8E4M3FN" 8,
    F8E5M2FNUZ "f8E5M2FNUZ" 8, F8E4M3FNUZ "f8E4M3FNUZ" 8, F8E4M3B11FNUZ "f8E4M3B11FNUZ" 8,
    F8E3M4 "f8E3M4" 8, F8E8M0FNU "f8E8M0FNU" 8, F6E2M3FN "f6E2M3FN" 6, F6E3M2FN "f6E3M2FN" 6,
    F4E2M1FN "f4E2M1FN" 4,
}

/// Signless integers up to this width have the same handle in every context.
const WIDEST_CONSTANT_INT: u32 = 128;

impl Type {
    /// `i1`.
    pub const I1: Type = Type::at(1);
    /// `i8`.
    pub const I8: Type = Type::at(8);
    /// `i16`.
    pub const I16: Type = Type::at(16);
    /// `i32`.
    pub const I32: Type = Type::at(32);
    /// `i64`.
    pub const I64: Type = Type::at(64);
    /// `index`.
    pub const INDEX: Type = Type::at(WIDEST_CONSTANT_INT + 1);
    /// `none`.
    pub const NONE: Type = Type::at(WIDEST_CONSTANT_INT + 2);
    /// `f16`.
    pub const F16: Type = Type::float(FloatFormat::F16);
    /// `bf16`.
    pub const BF16: Type = Type::float(FloatFormat::BF16);
    /// `f32`.
    pub const F32: Type = Type::float(FloatFormat::F32);
    /// `f64`.
    pub const F64: Type = Type::float(FloatFormat::F64);

    /// The type of floats in `format`.
    pub const fn float(format: FloatFormat) -> Type {
        Type::at(WIDEST_CONSTANT_INT + 3 + format as u32)
    }

    const fn at(index: u32) -> Type {
        Type(NonZeroU32::MIN.saturating_add(index))
    }

    /// Returns a small dense index, for side tables. It must not decide the order of any output.
    #[inline]
    pub const fn index(self) -> usize {
        self.0.get() as usize - 1
    }

    pub(crate) fn intern_constants(context: &Context) {
        let ints =
            (0..=WIDEST_CONSTANT_INT).map(|width| TypeKind::Integer(width, Signedness::Signless));
        let floats = FloatFormat::ALL.iter().map(|&format| TypeKind::Float(format));
        for kind in ints.chain([TypeKind::Index, TypeKind::None]).chain(floats) {
            context.intern_type(kind);
        }
    }
}

impl Context {
    /// Interns `kind`.
    pub fn intern_type(&self, kind: TypeKind) -> Type {
        self.note_alias(kind.alias_stem());
        Type::at(self.types.intern(kind))
    }

    /// The contents of `ty`.
    #[inline]
    pub fn type_kind(&self, ty: Type) -> &TypeKind {
        self.types.get(ty.index() as u32)
    }

    /// The signless integer type of `width` bits.
    #[inline]
    pub fn int_type(&self, width: u32) -> Type {
        match width {
            0..=WIDEST_CONSTANT_INT => Type::at(width),
            _ => self.intern_type(TypeKind::Integer(width, Signedness::Signless)),
        }
    }

    /// `(inputs) -> results`.
    pub fn function_type(&self, inputs: &[Type], results: &[Type]) -> Type {
        Type::at(self.types.intern_lazily(
            (inputs, results),
            |kind| matches!(kind, TypeKind::Function(from, to) if (&**from, &**to) == (inputs, results)),
            || TypeKind::Function(inputs.into(), results.into()),
        ))
    }

    /// A one-dimensional vector type of fixed length.
    pub fn vector_type(&self, length: u64, element: Type) -> Type {
        self.intern_type(TypeKind::Vector([Dimension::Fixed(length)].into(), element))
    }

    /// `tensor<2x?xT>`, or the unranked `tensor<*xT>` if `shape` is `None`.
    pub fn tensor_type(&self, shape: Option<&[Dimension]>, element: Type) -> Type {
        self.intern_type(TypeKind::Tensor { shape: shape.map(Box::from), element, encoding: None })
    }

    /// `memref<2x?xT>`, or the unranked `memref<*xT>` if `shape` is `None`.
    pub fn memref_type(&self, shape: Option<&[Dimension]>, element: Type) -> Type {
        let shape = shape.map(Box::from);
        self.intern_type(TypeKind::MemRef { shape, element, layout: None, memory_space: None })
    }

    /// The dialect type `definition` with the parameters `params`.
    pub fn dialect_type(&self, definition: &'static TypeDef, params: &[Param]) -> Type {
        Type::at(self.types.intern_lazily(
            (definition, params),
            |kind| matches!(kind, TypeKind::Dialect(of, known) if *of == definition && **known == *params),
            || TypeKind::Dialect(definition, params.into()),
        ))
    }

    /// The parameters of `ty`, if it is an instance of `definition`.
    #[inline]
    pub fn type_params(&self, ty: Type, definition: &'static TypeDef) -> Option<&[Param]> {
        match self.type_kind(ty) {
            TypeKind::Dialect(made_by, params) if *made_by == definition => Some(params),
            _ => None,
        }
    }

    /// The width of `ty`, if it is a signless integer.
    #[inline]
    pub fn int_width(&self, ty: Type) -> Option<u32> {
        if ty.index() <= WIDEST_CONSTANT_INT as usize {
            return Some(ty.index() as u32);
        }
        match *self.type_kind(ty) {
            TypeKind::Integer(width, Signedness::Signless) => Some(width),
            _ => None,
        }
    }

    /// The format of `ty`, if it is a float.
    #[inline]
    pub fn float_format(&self, ty: Type) -> Option<FloatFormat> {
        FloatFormat::ALL.get(ty.index().wrapping_sub(Type::F16.index())).copied()
    }

    /// The width in bits of a constant of an integer, float or `index` type. For `index` it is 64.
    pub fn scalar_width(&self, ty: Type) -> Option<u32> {
        match *self.type_kind(ty) {
            TypeKind::Integer(width, _) => Some(width),
            TypeKind::Index => Some(64),
            TypeKind::Float(format) => Some(format.width()),
            _ => None,
        }
    }

    /// The inputs and results of `ty`, if it is a function type.
    pub fn function_signature(&self, ty: Type) -> Option<(&[Type], &[Type])> {
        match self.type_kind(ty) {
            TypeKind::Function(inputs, results) => Some((inputs, results)),
            _ => None,
        }
    }

    /// The dimensions of a vector, or of a ranked tensor or memref.
    pub fn shape(&self, ty: Type) -> Option<&[Dimension]> {
        match self.type_kind(ty) {
            TypeKind::Vector(shape, _) => Some(shape),
            TypeKind::Tensor { shape, .. } | TypeKind::MemRef { shape, .. } => shape.as_deref(),
            _ => None,
        }
    }

    /// The element type of a vector or tensor. Any other type is returned unchanged.
    #[inline]
    pub fn element_type(&self, ty: Type) -> Type {
        if ty.index() <= Type::F64.index() {
            return ty;
        }
        match *self.type_kind(ty) {
            TypeKind::Vector(_, element) | TypeKind::Tensor { element, .. } => element,
            _ => ty,
        }
    }

    /// Replaces the element type of a vector or tensor. For any other `ty`, returns `element`.
    #[inline]
    pub fn with_element_type(&self, ty: Type, element: Type) -> Type {
        if self.element_type(ty) == ty {
            return element;
        }
        let mut kind = self.type_kind(ty).clone();
        if let TypeKind::Vector(_, old) | TypeKind::Tensor { element: old, .. } = &mut kind {
            *old = element;
        }
        self.intern_type(kind)
    }
}
