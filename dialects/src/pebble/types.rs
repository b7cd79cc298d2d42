//! The dialect's types, and the memory layout of the storable ones.

use pebble_ir::definition::{ParamKind, TypeDef, TypeRule};
use pebble_ir::interfaces::ResultRule;
use pebble_ir::meaning::{Shape, Shapes, Sort};
use pebble_ir::{Context, Param, Type, TypeKind};

/// The largest size of a type, in bytes. The limit ensures that no offset overflows.
pub(super) const MAX_SIZE: u64 = 1 << 40;

const BORROWED: ResultRule =
    ResultRule::new(|_, _| Some("it could outlive the local that it points to"));

#[expect(deprecated, reason = "programs may still read `is_borrowed`")]
pub(super) static REF: TypeDef = TypeDef::new("pebble.ref")
    .doc("`!pebble.ref<T>` points at a storable `T`. It cannot be stored, or returned from a function.")
    .params(&[("pointee", ParamKind::Type)]).borrowed().interfaces(&[&BORROWED]).verify(verify_parts).meaning(|_, _| Some(Sort::Pointer.into()));

#[expect(deprecated, reason = "programs may still read `is_borrowed`")]
pub(super) static SLICE: TypeDef = TypeDef::new("pebble.slice")
    .doc("`!pebble.slice<T>` is a pointer to consecutive storable `T`s, with their number. It cannot be stored, or returned from a function.")
    .params(&[("element", ParamKind::Type)]).borrowed().interfaces(&[&BORROWED]).verify(verify_parts).meaning(pointer_and_length);

pub(super) static STR: TypeDef = TypeDef::new("pebble.str")
    .doc("A constant byte string. It may be passed and returned, but not stored.")
    .meaning(pointer_and_length);

pub(super) static ARRAY: TypeDef = TypeDef::new("pebble.array")
    .doc("`!pebble.array<4 x T>` is an array of four storable `T`s. It exists only in memory.")
    .params(&[("length", ParamKind::Int), ("element", ParamKind::Type)])
    .format("`<` $length `x` $element `>`")
    .verify(|cx, params| verify_aggregate(cx, &ARRAY, params));

pub(super) static STRUCT: TypeDef = TypeDef::new("pebble.struct")
    .doc("`!pebble.struct<T, U>` has two fields, of the storable types `T` and `U`. It exists only in memory.")
    .params(&[("fields", ParamKind::Types)])
    .verify(|cx, params| verify_aggregate(cx, &STRUCT, params));

fn pointer_and_length(_: &Shapes<'_>, _: &[Param]) -> Option<Shape> {
    Some(Shape::structure([Sort::Pointer.into(), Sort::WORD.into()]))
}

/// `!pebble.ref<pointee>`.
pub fn ref_type(cx: &Context, pointee: Type) -> Type {
    cx.dialect_type(&REF, &[Param::Type(pointee)])
}

/// `!pebble.slice<element>`.
pub fn slice_type(cx: &Context, element: Type) -> Type {
    cx.dialect_type(&SLICE, &[Param::Type(element)])
}

/// `!pebble.str`.
pub fn str_type(cx: &Context) -> Type {
    cx.dialect_type(&STR, &[])
}

/// `!pebble.array<length x element>`.
pub fn array_type(cx: &Context, length: u64, element: Type) -> Type {
    cx.dialect_type(&ARRAY, &[Param::Int(length as i64), Param::Type(element)])
}

/// `!pebble.struct<fields>`.
pub fn struct_type(cx: &Context, fields: &[Type]) -> Type {
    cx.dialect_type(&STRUCT, &fields.iter().copied().map(Param::Type).collect::<Vec<_>>())
}

/// One of the dialect's types, with its parameters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum PirType {
    /// `!pebble.ref<T>`.
    Ref(Type),
    /// `!pebble.slice<T>`.
    Slice(Type),
    /// `!pebble.str`.
    Str,
    /// `!pebble.array<N x T>`.
    Array(u64, Type),
    /// `!pebble.struct<...>`. Use [`field_of`] to get its fields.
    Struct,
}

impl PirType {
    /// Returns the kind and parameters of `ty`, if it belongs to this dialect.
    pub fn of(cx: &Context, ty: Type) -> Option<PirType> {
        let TypeKind::Dialect(definition, params) = cx.type_kind(ty) else { return None };
        Some(match **params {
            [Param::Type(pointee)] if **definition == REF => PirType::Ref(pointee),
            [Param::Type(element)] if **definition == SLICE => PirType::Slice(element),
            [Param::Int(length), Param::Type(element)] if **definition == ARRAY => {
                PirType::Array(length as u64, element)
            }
            _ if **definition == STR => PirType::Str,
            _ if **definition == STRUCT => PirType::Struct,
            _ => return None,
        })
    }
}

/// The `T` of `!pebble.ref<T>`.
pub fn pointee(cx: &Context, ty: Type) -> Option<Type> {
    match PirType::of(cx, ty)? {
        PirType::Ref(pointee) => Some(pointee),
        _ => None,
    }
}

/// Returns the element type of a slice or of a ref to an array. For an array, also returns its
/// length.
pub fn sequence(cx: &Context, ty: Type) -> Option<(Type, Option<u64>)> {
    match (PirType::of(cx, ty)?, pointee(cx, ty).and_then(|pointee| PirType::of(cx, pointee))) {
        (PirType::Slice(element), _) => Some((element, None)),
        (_, Some(PirType::Array(length, element))) => Some((element, Some(length))),
        _ => None,
    }
}

/// The type and the byte offset of a field of the struct `ty`.
pub fn field_of(cx: &Context, ty: Type, index: usize) -> Option<(Type, u64)> {
    let fields = cx.type_params(ty, &STRUCT)?.get(..=index)?;
    let &Param::Type(last) = fields.last()? else { return None };
    Some((last, Layout::packed(cx, fields)?.size - Layout::of(cx, last)?.size))
}

/// The size and alignment of a storable type, in bytes. They are the same on every target.
///
/// An integer takes 1, 2, 4 or 8 bytes, whichever is the smallest that fits it. Each scalar is
/// aligned to its size, and fields keep their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Layout {
    /// The size, which is a multiple of the alignment.
    pub size: u64,
    /// The alignment.
    pub align: u64,
}

impl Layout {
    /// The layout of `ty`, if it is storable.
    pub fn of(cx: &Context, ty: Type) -> Option<Layout> {
        if is_scalar(cx, ty) {
            let size = u64::from(cx.scalar_width(ty)?).div_ceil(8).next_power_of_two();
            return Some(Layout { size, align: size });
        }
        let TypeKind::Dialect(definition, params) = cx.type_kind(ty) else { return None };
        Layout::of_aggregate(cx, definition, params)
    }

    fn of_aggregate(cx: &Context, definition: &TypeDef, params: &[Param]) -> Option<Layout> {
        let layout = match *params {
            [Param::Int(length), Param::Type(element)] if *definition == ARRAY => {
                let element = Layout::of(cx, element)?;
                Layout { size: element.size.checked_mul(length.try_into().ok()?)?, ..element }
            }
            _ if *definition == STRUCT => {
                let Layout { size, align } = Layout::packed(cx, params)?;
                Layout { size: size.next_multiple_of(align), align }
            }
            _ => return None,
        };
        (layout.size <= MAX_SIZE).then_some(layout)
    }

    /// The layout of `fields`, without padding after the last.
    fn packed(cx: &Context, fields: &[Param]) -> Option<Layout> {
        fields.iter().try_fold(Layout { size: 0, align: 1 }, |before, field| {
            let &Param::Type(field) = field else { return None };
            let Layout { size, align } = Layout::of(cx, field)?;
            let size = before.size.next_multiple_of(align) + size;
            (size <= MAX_SIZE).then_some(Layout { size, align: align.max(before.align) })
        })
    }
}

fn verify_parts(cx: &Context, params: &[Param]) -> Result<(), String> {
    params.iter().try_for_each(|param| match *param {
        Param::Type(part) if Layout::of(cx, part).is_none() => Err(format!(
            "{} is not storable; i1 to i64, f64, and arrays and structs of them are",
            cx.show_type(part)
        )),
        Param::Int(..0) => Err("an array's length cannot be negative".into()),
        _ => Ok(()),
    })
}

fn verify_aggregate(cx: &Context, definition: &TypeDef, params: &[Param]) -> Result<(), String> {
    if Layout::of_aggregate(cx, definition, params).is_some() {
        return Ok(());
    }
    verify_parts(cx, params)?;
    Err("this type is larger than the limit of 2^40 bytes".into())
}

pub(super) fn is_int(cx: &Context, ty: Type) -> bool {
    matches!(cx.int_width(ty), Some(1..=64))
}

fn is_scalar(cx: &Context, ty: Type) -> bool {
    is_int(cx, ty) || ty == Type::F64
}

fn is_storable(cx: &Context, ty: Option<Type>) -> bool {
    ty.is_some_and(|ty| Layout::of(cx, ty).is_some())
}

pub(super) const INT: TypeRule = TypeRule::new("an integer from i1 to i64", is_int);
pub(super) const SCALAR: TypeRule = TypeRule::new("an integer from i1 to i64, or f64", is_scalar);
pub(super) const PRINTABLE: TypeRule =
    TypeRule::new("an integer from i1 to i64, f64 or !pebble.str", |cx, ty| {
        is_scalar(cx, ty) || PirType::of(cx, ty) == Some(PirType::Str)
    });
pub(super) const ANY_REF: TypeRule =
    TypeRule::new("a ref to a storable type", |cx, ty| is_storable(cx, pointee(cx, ty)));
pub(super) const ANY_SLICE: TypeRule =
    TypeRule::new("a slice", |cx, ty| matches!(PirType::of(cx, ty), Some(PirType::Slice(_))));
pub(super) const SEQUENCE: TypeRule = TypeRule::new("a slice, or a ref to an array", |cx, ty| {
    sequence(cx, ty).is_some_and(|(element, _)| is_storable(cx, pointee(cx, ty).or(Some(element))))
});
pub(super) const STRING: TypeRule = TypeRule::fixed("!pebble.str", str_type);
