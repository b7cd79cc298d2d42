//! The dialect's types, with functions to create and inspect them.

use pebble_ir::definition::TypeDef;
use pebble_ir::meaning::{Shape, Shapes, Sort};
use pebble_ir::{Context, Dimension, FloatFormat, Name, Param, Type, TypeKind};

use super::syntax::types as syntax;

pub(super) static POINTER: TypeDef = TypeDef::new("llvm.ptr")
    .doc("An opaque pointer: `!llvm.ptr`, or `!llvm.ptr<3>` in another address space.")
    .meaning(|_, _| Some(Sort::Pointer.into()))
    .hooks(syntax::parse_pointer, syntax::print_pointer);
pub(super) static ARRAY: TypeDef = TypeDef::new("llvm.array")
    .doc("A fixed number of elements: `!llvm.array<4 x i32>`.")
    .meaning(array_shape)
    .hooks(syntax::parse_array, syntax::print_array);
pub(super) static STRUCT: TypeDef = TypeDef::new("llvm.struct")
    .doc(
        "Fields in order: `!llvm.struct<(i32, ptr)>`, `!llvm.struct<packed (i8, i32)>`, \
     `!llvm.struct<\"name\", (i32)>` or `!llvm.struct<\"name\", opaque>`.",
    )
    .meaning(struct_shape)
    .hooks(syntax::parse_struct, syntax::print_struct);
pub(super) static FUNCTION: TypeDef = TypeDef::new("llvm.func")
    .doc("A signature: `!llvm.func<i32 (ptr, ...)>`.")
    .hooks(syntax::parse_function, syntax::print_function);
pub(super) static TARGET: TypeDef = TypeDef::new("llvm.target")
    .doc("A type that only one target understands: `!llvm.target<\"spirv.Image\", i32, 0>`.")
    .hooks(syntax::parse_target, syntax::print_target);
pub(super) static VOID: TypeDef =
    TypeDef::new("llvm.void").doc("The result type of a function without a result.");
pub(super) static TOKEN: TypeDef =
    TypeDef::new("llvm.token").doc("A value that cannot pass through a phi or a select.");
pub(super) static LABEL: TypeDef = TypeDef::new("llvm.label").doc("A code label.");
pub(super) static METADATA: TypeDef =
    TypeDef::new("llvm.metadata").doc("Metadata passed as an argument.");
pub(super) static PPC_FP128: TypeDef =
    TypeDef::new("llvm.ppc_fp128").doc("PowerPC's pair of doubles.");
pub(super) static X86_AMX: TypeDef = TypeDef::new("llvm.x86_amx").doc("An x86 tile register.");

pub(super) static ALL: [&TypeDef; 11] = [
    &POINTER, &ARRAY, &STRUCT, &FUNCTION, &TARGET, &VOID, &TOKEN, &LABEL, &METADATA, &PPC_FP128,
    &X86_AMX,
];

fn array_shape(shapes: &Shapes<'_>, params: &[Param]) -> Option<Shape> {
    let (length, element) = as_array(shapes, shapes.dialect_type(&ARRAY, params))?;
    Some(Shape::array(shapes.of(element)?, length))
}

fn struct_shape(shapes: &Shapes<'_>, params: &[Param]) -> Option<Shape> {
    let parts = StructType::of(shapes, shapes.dialect_type(&STRUCT, params))?;
    let StructBody::Fields { fields, packed } = parts.body else { return None };
    let fields = fields.iter().map(|&field| shapes.of(field)).collect::<Option<Vec<_>>>()?;
    Some(if packed { Shape::packed_structure(fields) } else { Shape::structure(fields) })
}

/// `!llvm.ptr`.
pub fn ptr_type(cx: &Context) -> Type {
    cx.dialect_type(&POINTER, &[])
}

/// `!llvm.ptr<address_space>`.
pub fn ptr_type_in(cx: &Context, address_space: u32) -> Type {
    match address_space {
        0 => ptr_type(cx),
        _ => cx.dialect_type(&POINTER, &[Param::Int(address_space.into())]),
    }
}

/// The address space of `ty`, if it is a pointer.
#[inline]
pub fn address_space(cx: &Context, ty: Type) -> Option<u32> {
    match *cx.type_params(ty, &POINTER)? {
        [Param::Int(space)] => Some(space as u32),
        _ => Some(0),
    }
}

/// Whether `ty` is a pointer.
#[inline]
pub fn is_ptr(cx: &Context, ty: Type) -> bool {
    is(cx, ty, &POINTER)
}

/// `!llvm.array<length x element>`.
pub fn array_type(cx: &Context, length: u64, element: Type) -> Type {
    cx.dialect_type(&ARRAY, &[Param::Int(length as i64), Param::Type(element)])
}

/// Returns the length and element type of `ty`, if it is an array.
pub fn as_array(cx: &Context, ty: Type) -> Option<(u64, Type)> {
    match *cx.type_params(ty, &ARRAY)? {
        [Param::Int(length), Param::Type(element)] => Some((length as u64, element)),
        _ => None,
    }
}

/// Returns the length and element type of `ty`, if it is a one-dimensional vector.
pub fn as_vector(cx: &Context, ty: Type) -> Option<(Dimension, Type)> {
    match cx.type_kind(ty) {
        TypeKind::Vector(shape, element) if shape.len() == 1 => Some((shape[0], *element)),
        _ => None,
    }
}

/// `!llvm.struct<(fields)>`.
pub fn struct_type(cx: &Context, fields: &[Type]) -> Type {
    StructType { name: None, body: StructBody::Fields { fields, packed: false } }.intern(cx)
}

/// The components of a struct type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StructType<'a> {
    /// The name, or `None` for a literal struct.
    pub name: Option<Name>,
    /// The fields.
    pub body: StructBody<'a>,
}

/// The body of a struct type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StructBody<'a> {
    /// A list of fields.
    Fields {
        /// The types of the fields.
        fields: &'a [Type],
        /// Whether there is no padding between the fields.
        packed: bool,
    },
    /// An opaque struct, whose fields are not known.
    Opaque,
    /// A recursive reference to the enclosing struct of the same name.
    Recursive,
}

impl<'a> StructType<'a> {
    const UNPACKED: i64 = 0;
    const PACKED: i64 = 1;
    const OPAQUE: i64 = 2;
    const RECURSIVE: i64 = 3;

    /// The parts of `ty`, if it is a struct.
    pub fn of(cx: &'a Context, ty: Type) -> Option<StructType<'a>> {
        let &[Param::Int(kind), Param::Type(tuple), ref name @ ..] = cx.type_params(ty, &STRUCT)?
        else {
            return None;
        };
        let body = match (kind, cx.type_kind(tuple)) {
            (Self::UNPACKED | Self::PACKED, TypeKind::Tuple(fields)) => {
                StructBody::Fields { fields, packed: kind == Self::PACKED }
            }
            (Self::OPAQUE, _) => StructBody::Opaque,
            _ => StructBody::Recursive,
        };
        let name = match *name {
            [Param::Attr(name)] => cx.as_string(name),
            _ => None,
        };
        Some(StructType { name, body })
    }

    /// The type with these parts.
    pub fn intern(self, cx: &Context) -> Type {
        let kind = Param::Int(match self.body {
            StructBody::Fields { packed: false, .. } => Self::UNPACKED,
            StructBody::Fields { packed: true, .. } => Self::PACKED,
            StructBody::Opaque => Self::OPAQUE,
            StructBody::Recursive => Self::RECURSIVE,
        });
        let tuple = Param::Type(cx.intern_type(TypeKind::Tuple(self.fields().into())));
        match self.name {
            Some(name) => {
                let name = Param::Attr(cx.string_attr(cx.bytes(name)));
                cx.dialect_type(&STRUCT, &[kind, tuple, name])
            }
            None => cx.dialect_type(&STRUCT, &[kind, tuple]),
        }
    }

    /// The types of the fields. The list is empty for an opaque or recursive struct.
    pub fn fields(self) -> &'a [Type] {
        match self.body {
            StructBody::Fields { fields, .. } => fields,
            StructBody::Opaque | StructBody::Recursive => &[],
        }
    }
}

/// `!llvm.func<result (inputs)>`. A `result` of `None` means `void`.
pub fn func_type(cx: &Context, inputs: &[Type], result: Option<Type>) -> Type {
    FuncType { inputs, result, variadic: false }.intern(cx)
}

/// The components of a function type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FuncType<'a> {
    /// The types of the parameters.
    pub inputs: &'a [Type],
    /// The type of the result, or `None` for `void`.
    pub result: Option<Type>,
    /// Whether more arguments may follow.
    pub variadic: bool,
}

impl<'a> FuncType<'a> {
    /// The parts of `ty`, if it is an `!llvm.func`.
    #[inline]
    pub fn of(cx: &'a Context, ty: Type) -> Option<FuncType<'a>> {
        let &[Param::Type(signature), Param::Int(variadic)] = cx.type_params(ty, &FUNCTION)? else {
            return None;
        };
        let (inputs, results) = cx.function_signature(signature)?;
        Some(FuncType { inputs, result: results.first().copied(), variadic: variadic != 0 })
    }

    /// The type with these parts.
    pub fn intern(self, cx: &Context) -> Type {
        let result = self.result.filter(|&ty| !is(cx, ty, &VOID));
        let signature = cx.function_type(self.inputs, result.as_slice());
        cx.dialect_type(&FUNCTION, &[Param::Type(signature), Param::Int(self.variadic.into())])
    }
}

/// The name and the other parameters of `ty`, if it is an `!llvm.target`.
pub fn as_target(cx: &Context, ty: Type) -> Option<(Name, &[Param])> {
    match *cx.type_params(ty, &TARGET)? {
        [Param::Attr(name), ref rest @ ..] => Some((cx.as_string(name)?, rest)),
        _ => None,
    }
}

/// The type of the member of the array or struct `ty` at `index`, if it has one.
pub fn member_type(cx: &Context, ty: Type, index: i64) -> Option<Type> {
    let index = u64::try_from(index).ok()?;
    match as_array(cx, ty) {
        Some((length, element)) => (index < length).then_some(element),
        None => StructType::of(cx, ty)?.fields().get(usize::try_from(index).ok()?).copied(),
    }
}

/// Whether `ty` and all types nested in it exist in LLVM IR.
pub fn is_compatible(cx: &Context, ty: Type) -> bool {
    let holds = |&ty: &Type| is_compatible(cx, ty);
    if !is_outwardly_compatible(cx, ty) {
        false
    } else if let Some((_, element)) = as_vector(cx, ty) {
        holds(&element)
    } else if let Some((_, element)) = as_array(cx, ty) {
        holds(&element)
    } else if let Some(parts) = StructType::of(cx, ty) {
        parts.fields().iter().all(holds)
    } else if let Some(parts) = FuncType::of(cx, ty) {
        parts.inputs.iter().chain(&parts.result).all(holds)
    } else {
        true
    }
}

/// Whether `ty` exists in LLVM IR, without looking at nested types.
#[inline]
pub(super) fn is_outwardly_compatible(cx: &Context, ty: Type) -> bool {
    cx.int_width(ty).is_some()
        || match cx.type_kind(ty) {
            TypeKind::Dialect(definition, _) => ALL.contains(definition),
            TypeKind::Vector(shape, _) => shape.len() == 1,
            _ => is_float(cx, ty),
        }
}

/// Whether `ty` is a float that LLVM IR has.
#[inline]
pub(super) fn is_float(cx: &Context, ty: Type) -> bool {
    use FloatFormat::{BF16, F16, F32, F64, F80, F128};
    match cx.float_format(ty) {
        Some(format) => matches!(format, F16 | BF16 | F32 | F64 | F80 | F128),
        None => is(cx, ty, &PPC_FP128),
    }
}

#[inline]
pub(super) fn is(cx: &Context, ty: Type, definition: &'static TypeDef) -> bool {
    cx.type_params(ty, definition).is_some()
}

pub(super) fn is_any(cx: &Context, ty: Type, definitions: &[&'static TypeDef]) -> bool {
    matches!(cx.type_kind(ty), TypeKind::Dialect(definition, _) if definitions.contains(definition))
}

/// Whether `ty` is a target extension type that has no zero value and cannot be the type of a
/// global.
pub(super) fn is_restricted_target(cx: &Context, ty: Type) -> bool {
    as_target(cx, ty).is_some_and(|(name, _)| !cx.bytes(name).starts_with(b"spirv."))
}

/// Whether `ty` is a target extension type that cannot be stored in memory.
pub(super) fn is_unstorable_target(cx: &Context, ty: Type) -> bool {
    is_restricted_target(cx, ty)
        && as_target(cx, ty).is_some_and(|(name, _)| cx.bytes(name) != b"aarch64.svcount")
}
