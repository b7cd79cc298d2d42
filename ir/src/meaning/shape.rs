//! The meaning of a type: the scalars that make up its values, and their layout in memory.
//!
//! Sizes and alignments are those of x86-64 and AArch64.

use std::fmt;
use std::sync::Arc;

/// A binary floating-point format with a modelled meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Precision {
    /// IEEE half precision.
    F16,
    /// The top half of an `f32`.
    BF16,
    /// IEEE single precision.
    F32,
    /// IEEE double precision.
    F64,
}

impl Precision {
    /// The total number of bits.
    #[inline]
    pub const fn width(self) -> u32 {
        1 + self.exponent_bits() + self.fraction_bits()
    }

    /// The number of exponent bits.
    #[inline]
    pub const fn exponent_bits(self) -> u32 {
        match self {
            Self::F16 => 5,
            Self::BF16 | Self::F32 => 8,
            Self::F64 => 11,
        }
    }

    /// The number of stored significand bits, without the implicit one.
    #[inline]
    pub const fn fraction_bits(self) -> u32 {
        match self {
            Self::F16 => 10,
            Self::BF16 => 7,
            Self::F32 => 23,
            Self::F64 => 52,
        }
    }
}

/// The kind of one scalar.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sort {
    /// A bit vector of this width, at least 1. Conditions are one bit wide.
    Bits(u32),
    /// A float. NaNs with different bits are different values.
    Float(Precision),
    /// A memory block and a 64-bit offset into it.
    Pointer,
}

impl Sort {
    /// The sort of conditions and poison flags.
    pub const BOOL: Sort = Sort::Bits(1);
    /// The sort of sizes, offsets and block numbers.
    pub const WORD: Sort = Sort::Bits(64);

    /// The number of bits in a value; for a pointer, in its offset.
    #[inline]
    pub const fn width(self) -> u32 {
        match self {
            Sort::Bits(width) => width,
            Sort::Float(format) => format.width(),
            Sort::Pointer => 64,
        }
    }

    /// The number of bytes that a load or store touches.
    #[inline]
    pub const fn bytes(self) -> u64 {
        self.width().div_ceil(8) as u64
    }
}

impl fmt::Display for Sort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Sort::Bits(width) => write!(f, "i{width}"),
            Sort::Float(Precision::BF16) => f.write_str("bf16"),
            Sort::Float(format) => write!(f, "f{}", format.width()),
            Sort::Pointer => f.write_str("ptr"),
        }
    }
}

/// A tree of scalars. A value of a shape is its scalars in order, each with its own poison flag.
///
/// Cloning is cheap. Sizes saturate, so a shape too large to allocate still has a meaning.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    form: Form,
    scalars: u64,
    size: u64,
    align: u64,
}

/// The root of a [`Shape`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Form {
    /// One scalar.
    Scalar(Sort),
    /// A vector of this many scalars, with their bits packed in memory.
    Vector(Sort, u32),
    /// This many elements of one shape.
    Array(Arc<Shape>, u64),
    /// Fields, each with its offset in bytes.
    Struct(Arc<[(Shape, u64)]>),
}

fn round_up(size: u64, align: u64) -> u64 {
    size.checked_next_multiple_of(align).unwrap_or(u64::MAX)
}

impl From<Sort> for Shape {
    fn from(sort: Sort) -> Shape {
        let align = sort.bytes().next_power_of_two().min(16);
        Shape { form: Form::Scalar(sort), scalars: 1, size: round_up(sort.bytes(), align), align }
    }
}

impl Shape {
    /// A vector of `len` scalars.
    pub fn vector(element: Sort, len: u32) -> Shape {
        let size = (u64::from(element.width()) * u64::from(len)).div_ceil(8).next_power_of_two();
        Shape { form: Form::Vector(element, len), scalars: len.into(), size, align: size }
    }

    /// An array of `len` elements.
    pub fn array(element: Shape, len: u64) -> Shape {
        Shape {
            scalars: element.scalars.saturating_mul(len),
            size: element.size.saturating_mul(len),
            align: element.align,
            form: Form::Array(Arc::new(element), len),
        }
    }

    /// A struct with each field at its natural alignment.
    pub fn structure(fields: impl IntoIterator<Item = Shape>) -> Shape {
        Shape::lay_out(fields, u64::MAX)
    }

    /// A struct without padding.
    pub fn packed_structure(fields: impl IntoIterator<Item = Shape>) -> Shape {
        Shape::lay_out(fields, 1)
    }

    fn lay_out(fields: impl IntoIterator<Item = Shape>, max_align: u64) -> Shape {
        let (mut scalars, mut size, mut align) = (0u64, 0, 1);
        let place = |field: Shape| {
            let field_align = field.align.min(max_align);
            let offset = round_up(size, field_align);
            scalars = scalars.saturating_add(field.scalars);
            size = offset.saturating_add(field.size);
            align = field_align.max(align);
            (field, offset)
        };
        let form = Form::Struct(fields.into_iter().map(place).collect());
        Shape { form, scalars, size: round_up(size, align), align }
    }

    /// The root of the tree.
    pub fn form(&self) -> &Form {
        &self.form
    }

    /// The size in bytes, including padding. This is the stride in an array.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The natural alignment in bytes.
    pub fn align(&self) -> u64 {
        self.align
    }

    /// Whether some of the [`size`](Self::size) bytes are padding.
    pub fn has_padding(&self) -> bool {
        let mut bytes = 0;
        self.for_each_part(0, &mut |part, _| {
            let width = part.element_sort().map_or(0, Sort::width);
            bytes += (u64::from(width) * part.scalars).div_ceil(8);
        });
        bytes < self.size
    }

    /// The number of scalars in a value.
    pub fn scalar_count(&self) -> u64 {
        self.scalars
    }

    /// The sort of a scalar, or of each element of a vector.
    pub fn element_sort(&self) -> Option<Sort> {
        match self.form {
            Form::Scalar(sort) | Form::Vector(sort, _) => Some(sort),
            _ => None,
        }
    }

    /// Like [`element_sort`](Self::element_sort), also for arrays of scalars or vectors, however nested.
    pub fn innermost_sort(&self) -> Option<Sort> {
        match &self.form {
            Form::Array(element, _) => element.innermost_sort(),
            _ => self.element_sort(),
        }
    }

    /// The shape and byte offset of a field or element, if there is one at `index`.
    pub fn member(&self, index: u64) -> Option<(Shape, u64)> {
        match &self.form {
            Form::Scalar(_) => None,
            Form::Vector(sort, len) => {
                (index < u64::from(*len)).then(|| ((*sort).into(), index * sort.bytes()))
            }
            Form::Array(element, len) => {
                (index < *len).then(|| (Shape::clone(element), index.saturating_mul(element.size)))
            }
            Form::Struct(fields) => fields.get(usize::try_from(index).ok()?).cloned(),
        }
    }

    /// The shape of the member that `path` leads to, and the position of its first scalar.
    pub(super) fn locate(&self, path: impl IntoIterator<Item = u64>) -> Option<(Shape, usize)> {
        path.into_iter().try_fold((self.clone(), 0), |(shape, start), index| {
            let (member, _) = shape.member(index)?;
            let skipped = match &shape.form {
                Form::Struct(fields) => {
                    fields[..index as usize].iter().map(|(field, _)| field.scalars).sum()
                }
                _ => index * member.scalars,
            };
            Some((member, start + skipped as usize))
        })
    }

    /// Calls `visit` with each scalar or vector in the tree and its byte offset, in order.
    pub(super) fn for_each_part(&self, offset: u64, visit: &mut impl FnMut(&Shape, u64)) {
        match &self.form {
            _ if self.scalars == 0 => {}
            Form::Scalar(_) | Form::Vector(..) => visit(self, offset),
            Form::Array(element, len) => {
                (0..*len).for_each(|i| element.for_each_part(offset + i * element.size, visit))
            }
            Form::Struct(fields) => {
                fields.iter().for_each(|(field, at)| field.for_each_part(offset + at, visit))
            }
        }
    }

    /// Calls `visit` with the sort of each scalar, in order.
    pub fn for_each_sort(&self, mut visit: impl FnMut(Sort)) {
        self.for_each_part(0, &mut |part, _| {
            let sort = part.element_sort().expect("a part is a scalar or a vector");
            (0..part.scalars).for_each(|_| visit(sort));
        });
    }
}
