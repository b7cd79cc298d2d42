//! The descriptor: the LLVM struct that a memref is lowered to.

use pebble_conversion::{Mismatch, Rewriter, TypeConverter, ValueList};
use pebble_dialects::llvm::{self, StructType};
use pebble_dialects::memref::{self, MemRefType};
use pebble_ir::{Builder, Context, Type, Value};

use super::build::Indices;

/// A lowered ranked memref: a struct with every [`Field`], in which the sizes and the strides are
/// two arrays. A descriptor of rank 0 has neither array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Descriptor(pub Value);

/// A member of a [`Descriptor`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    /// The pointer that the allocator returned, used to free the memory.
    Allocated,
    /// The aligned base pointer, to which the offset is added.
    Aligned,
    /// The distance from the aligned pointer to the first element, in elements.
    Offset,
    /// The size of a dimension.
    Size(usize),
    /// The distance between consecutive elements along a dimension, in elements.
    Stride(usize),
}

impl Field {
    /// The position of the array of sizes in the struct.
    pub(super) const SIZES: i64 = 3;

    #[inline]
    fn at<T>(self, access: impl FnOnce(&[i64]) -> T) -> T {
        match self {
            Field::Allocated => access(&[0]),
            Field::Aligned => access(&[1]),
            Field::Offset => access(&[2]),
            Field::Size(dimension) => access(&[Field::SIZES, dimension as i64]),
            Field::Stride(dimension) => access(&[Field::SIZES + 1, dimension as i64]),
        }
    }
}

impl Descriptor {
    /// Builds a descriptor of type `ty` in which every field is poison.
    pub fn poison(b: &mut Builder<'_>, ty: Type) -> Descriptor {
        Descriptor(b.value(llvm::Poison::new().result(ty)))
    }

    /// Reads a field.
    ///
    /// # Panics
    /// If the descriptor has no such field.
    pub fn get(self, b: &mut Builder<'_>, field: Field) -> Value {
        field.at(|position| llvm::extract_value(b, self.0, position))
    }

    /// Sets `field` to `value`.
    pub fn set(&mut self, b: &mut Builder<'_>, field: Field, value: Value) {
        self.0 = field.at(|position| llvm::insert_value(b, self.0, value, position));
    }

    /// Builds a descriptor of type `ty` in which only the allocated and aligned pointers are set.
    pub(super) fn with_pointers(
        b: &mut Builder<'_>,
        ty: Type,
        [allocated, aligned]: [Value; 2],
    ) -> Descriptor {
        let mut descriptor = Descriptor::poison(b, ty);
        descriptor.set(b, Field::Allocated, allocated);
        descriptor.set(b, Field::Aligned, aligned);
        descriptor
    }
}

/// The type of the descriptor of the memref type `ty`.
pub(crate) fn type_for(types: &TypeConverter, cx: &Context, ty: Type) -> Option<Type> {
    let index = types.convert_one(cx, Type::INDEX)?;
    let Some(memref) = MemRefType::of(cx, ty) else {
        return Some(llvm::struct_type(cx, &[index, llvm::ptr_type(cx)]));
    };
    memref.strided(cx).and(types.convert_one(cx, memref.element))?;
    let pointer = pointer_type(cx, ty).ok()?;
    let numbers = llvm::array_type(cx, memref.rank() as u64, index);
    let fields = [pointer, pointer, index, numbers, numbers];
    Some(llvm::struct_type(cx, if memref.rank() == 0 { &fields[..3] } else { &fields }))
}

/// The type of a pointer to an element of the memref type `ty`.
pub(super) fn pointer_type(cx: &Context, ty: Type) -> Result<Type, Mismatch> {
    let number = |space| u32::try_from(cx.as_int(space)?.to_u64()?).ok();
    let space = memref::memory_space(cx, ty).map_or(Some(0), number);
    Ok(llvm::ptr_type_in(
        cx,
        space.ok_or("its memory space is not the number of an address space")?,
    ))
}

/// Returns the converted element type of the memref type `ty`.
pub(super) fn element_type(rw: &mut Rewriter<'_>, ty: Type) -> Result<Type, Mismatch> {
    rw.convert_type(memref::element(rw, ty).ok_or("it needs a memref")?)
}

/// One integer or pointer in a ranked or unranked descriptor.
pub(crate) struct Part {
    pub ty: Type,
    position: Vec<i64>,
}

/// The parts of the descriptor type `ty`, in order.
pub(crate) fn parts(cx: &Context, ty: Type) -> Vec<Part> {
    let mut parts = Vec::new();
    for (field, &ty) in (0..).zip(StructType::of(cx, ty).map_or(&[][..], StructType::fields)) {
        match llvm::as_array(cx, ty) {
            Some((length, ty)) => parts
                .extend((0..length as i64).map(|index| Part { ty, position: vec![field, index] })),
            None => parts.push(Part { ty, position: vec![field] }),
        }
    }
    parts
}

/// Extracts every part of `descriptor`, in order.
pub(crate) fn unpack(b: &mut Builder<'_>, descriptor: Value) -> ValueList {
    let parts = parts(b, b.type_of(descriptor));
    parts.iter().map(|part| llvm::extract_value(b, descriptor, &part.position)).collect()
}

/// Builds a descriptor of type `ty` from the `values` of its parts. The size and stride of each
/// dimension are inserted together.
pub(crate) fn pack(b: &mut Builder<'_>, ty: Type, values: &[Value]) -> Value {
    let mut parts: Vec<_> = parts(b, ty).into_iter().zip(values).collect();
    parts.sort_by_key(|(part, _)| part.position.get(1).copied());
    let empty = Descriptor::poison(b, ty).0;
    parts
        .iter()
        .fold(empty, |all, &(ref part, &value)| llvm::insert_value(b, all, value, &part.position))
}

/// Rebuilds the descriptor of an argument of type `original` from the `arguments` of the lowered
/// function.
pub(crate) fn from_arguments(
    b: &mut Builder<'_>,
    arguments: &[Value],
    types: &[Type],
    original: Type,
) -> Option<ValueList> {
    let (&[ty], true) = (types, memref::is_memref(b, original)) else { return None };
    let (parts, given) = (parts(b, ty), arguments.iter().map(|&argument| b.type_of(argument)));
    let descriptor = match *arguments {
        [pointer] if b.type_of(pointer) == parts.first()?.ty => {
            StaticLayout::of(b, original)?.describe(b, ty, [pointer; 2]).0
        }
        _ if given.eq(parts.iter().map(|part| part.ty)) => pack(b, ty, arguments),
        _ => return None,
    };
    Some([descriptor][..].into())
}

/// The offset, sizes and strides of a memref type in which all of them are static.
pub(crate) struct StaticLayout(Vec<(Field, i64)>);

impl StaticLayout {
    pub fn of(cx: &Context, ty: Type) -> Option<StaticLayout> {
        let memref = MemRefType::of(cx, ty)?;
        let layout = memref.strided(cx)?;
        let mut fields = vec![(Field::Offset, layout.offset?)];
        for (dimension, (size, stride)) in memref.sizes.into_iter().zip(layout.strides).enumerate()
        {
            fields.extend([(Field::Size(dimension), size?), (Field::Stride(dimension), stride?)]);
        }
        Some(StaticLayout(fields))
    }

    /// Builds a descriptor of type `ty` with this layout and the allocated and aligned `pointers`.
    pub fn describe(&self, b: &mut Builder<'_>, ty: Type, pointers: [Value; 2]) -> Descriptor {
        let offset = Field::Offset.at(|position| llvm::member_type(b, ty, position[0]));
        let indices = Indices(offset.expect("a descriptor has an offset"));
        let mut descriptor = Descriptor::with_pointers(b, ty, pointers);
        for &(field, number) in &self.0 {
            let number = indices.constant(b, number);
            descriptor.set(b, field, number);
        }
        descriptor
    }
}
