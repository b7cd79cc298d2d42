//! Converts types to their equivalents in the `llvm` dialect.

use pebble_conversion::TypeConverter;
use pebble_dialects::llvm::{self, StructBody, StructType};
use pebble_ir::{Context, Dimension, FloatFormat, Type, TypeKind};

use crate::memref_to_llvm::descriptor;

/// The type converter of every lowering to `llvm`, with an `index` of `index_width` bits.
///
/// A memref becomes its [descriptor](crate::memref_to_llvm::Descriptor), and a multi-dimensional
/// vector becomes nested arrays of vectors. Tensors, tuples and memrefs whose layout is not strided
/// cannot be converted.
///
/// ```
/// use pebble_ir::{Context, Type};
///
/// let context = Context::new(pebble_dialects::all());
/// let types = pebble_lowering::llvm_types(32);
/// assert_eq!(types.convert_one(&context, Type::INDEX), Some(Type::I32));
/// assert_eq!(types.convert_one(&context, Type::NONE), None);
/// ```
pub fn llvm_types(index_width: u32) -> TypeConverter {
    let builtin = TypeConverter::new().rule(|types, cx, ty| Some(convert(types, cx, ty).into()));
    let builtin =
        builtin.index_as_int(index_width).target_materialization_from(descriptor::from_arguments);
    crate::pebble_to_llvm::with_types(builtin.function_scoped())
}

fn convert(types: &TypeConverter, cx: &Context, ty: Type) -> Option<Type> {
    let inner = |ty| types.convert_one(cx, ty);
    match *cx.type_kind(ty) {
        // MLIR converts the other small floats to integers, but not `tf32`.
        TypeKind::Float(FloatFormat::TF32) => None,
        TypeKind::Integer(..) | TypeKind::Float(_) if !llvm::is_compatible(cx, ty) => {
            Some(cx.int_type(cx.scalar_width(ty)?))
        }
        TypeKind::Function(..) => Some(llvm::ptr_type(cx)),
        TypeKind::Complex(part) => Some(llvm::struct_type(cx, &[inner(part)?; 2])),
        TypeKind::Vector(ref shape, element) => {
            let (&length, outer) = shape.split_last().unwrap_or((&Dimension::Fixed(1), &[]));
            nested_arrays(
                cx,
                outer,
                cx.intern_type(TypeKind::Vector([length].into(), inner(element)?)),
            )
        }
        TypeKind::MemRef { .. } => descriptor::type_for(types, cx, ty),
        _ if llvm::is_compatible(cx, ty) => Some(ty),
        _ => convert_members(types, cx, ty),
    }
}

/// The limit on array nesting, needed because all code that reads a type is recursive.
const MOST_DIMENSIONS: usize = 64;

/// Returns nested arrays of `element`, one level per dimension of `shape`. Returns `None` if a
/// dimension is not fixed, or if there are too many.
pub(crate) fn nested_arrays(cx: &Context, shape: &[Dimension], element: Type) -> Option<Type> {
    shape.iter().rev().try_fold(element, |inner, &dimension| match dimension {
        Dimension::Fixed(length) if shape.len() <= MOST_DIMENSIONS => {
            Some(llvm::array_type(cx, length, inner))
        }
        _ => None,
    })
}

/// Converts the members of an `llvm` aggregate, which may have unconverted types such as `index`.
fn convert_members(types: &TypeConverter, cx: &Context, ty: Type) -> Option<Type> {
    let inner = |&ty: &Type| types.convert_one(cx, ty);
    if let Some((length, element)) = llvm::as_array(cx, ty) {
        return Some(llvm::array_type(cx, length, inner(&element)?));
    }
    let StructType { name, body: StructBody::Fields { fields, packed } } = StructType::of(cx, ty)?
    else {
        return None;
    };
    // A recursive struct has no size, and its references to itself would keep the old name.
    if fields.iter().any(|&field| is_recursive(cx, field)) {
        return None;
    }
    let fields: Vec<Type> = fields.iter().map(inner).collect::<Option<_>>()?;
    // A struct name can have only one body, so the converted struct is renamed, as in MLIR.
    let name = name.map(|name| cx.name([b"_Converted.", cx.bytes(name)].concat()));
    Some(StructType { name, body: StructBody::Fields { fields: &fields, packed } }.intern(cx))
}

/// Whether `ty` contains a recursive reference to an enclosing struct.
fn is_recursive(cx: &Context, ty: Type) -> bool {
    match (llvm::as_array(cx, ty), StructType::of(cx, ty)) {
        (Some((_, element)), _) => is_recursive(cx, element),
        (_, Some(parts)) => {
            parts.body == StructBody::Recursive
                || parts.fields().iter().any(|&field| is_recursive(cx, field))
        }
        _ => false,
    }
}
