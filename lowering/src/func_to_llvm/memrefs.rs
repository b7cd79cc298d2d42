//! The calling conventions for memref arguments and results.

use pebble_conversion::{Adaptor, MatchResult, Mismatch, Rewriter, TypeList, ValueList};
use pebble_dialects::{llvm, memref};
use pebble_ir::{Module, Op, OpKind, Type, Value};

use super::library;
use crate::memref_to_llvm::descriptor::{StaticLayout, parts, unpack};
use crate::memref_to_llvm::unranked::{POINTER_SIZE, Unranked};
use crate::memref_to_llvm::{Descriptor, Field};

pub(super) const GENERATED: [&str; 9] = [
    llvm::Constant::NAME,
    llvm::Poison::NAME,
    llvm::ExtractValue::NAME,
    llvm::InsertValue::NAME,
    llvm::Add::NAME,
    llvm::Mul::NAME,
    llvm::Alloca::NAME,
    llvm::Memcpy::NAME,
    llvm::Call::NAME,
];

/// How a function receives and returns memrefs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Passing {
    /// Each part of a descriptor is a separate argument. A result is a whole descriptor.
    Descriptor,
    /// Arguments and results are single pointers. The offset, sizes and strides come from the type.
    BarePointer,
}

impl Passing {
    /// Returns the convention of `function`, with `self` as the default.
    pub fn of(self, module: &Module, function: Option<Op>) -> Passing {
        let asks = |op| module.dictionary_entry(module.attributes(op), "llvm.bareptr").is_some();
        if function.is_some_and(asks) { Passing::BarePointer } else { self }
    }

    /// Returns the types that an argument of type `ty` is lowered to.
    pub fn argument_types(self, rw: &mut Rewriter<'_>, ty: Type) -> Result<TypeList, Mismatch> {
        if self == Passing::BarePointer || !memref::is_memref(rw, ty) {
            return self.result_types(rw, &[ty]);
        }
        let descriptor = rw.convert_type(ty)?;
        Ok(parts(rw, descriptor).into_iter().map(|part| part.ty).collect())
    }

    /// Returns the types that results of `types` are lowered to.
    pub fn result_types(self, rw: &mut Rewriter<'_>, types: &[Type]) -> Result<TypeList, Mismatch> {
        let mut all = TypeList::new();
        for &ty in types {
            if self == Passing::BarePointer && memref::is_memref(rw, ty) {
                let descriptor = rw.convert_type(ty)?;
                static_layout(rw, ty)?;
                all.push(parts(rw, descriptor)[0].ty);
            } else {
                all.extend(rw.convert_type_n(ty)?);
            }
        }
        Ok(all)
    }

    /// Builds the arguments of the lowered `call`.
    pub fn arguments(
        self,
        rw: &mut Rewriter<'_>,
        call: Op,
        operands: &Adaptor,
    ) -> Result<ValueList, Mismatch> {
        map_memrefs(rw, call, operands, |rw, ty, descriptor| match self {
            Passing::Descriptor => Ok(unpack(rw, descriptor)),
            Passing::BarePointer => bare_pointer(rw, ty, descriptor, Field::Aligned),
        })
    }

    /// Builds the operands of the lowered return `op`. An unranked memref points to a ranked
    /// descriptor on the stack, so that descriptor is copied to the heap.
    pub fn returned(
        self,
        rw: &mut Rewriter<'_>,
        op: Op,
        operands: &Adaptor,
    ) -> Result<ValueList, Mismatch> {
        map_memrefs(rw, op, operands, |rw, ty, descriptor| match self {
            // Return the allocated pointer, because the caller may have to free the memory.
            Passing::BarePointer => bare_pointer(rw, ty, descriptor, Field::Allocated),
            Passing::Descriptor if rw.shape(ty).is_some() => Ok([descriptor][..].into()),
            Passing::Descriptor => {
                let size = Unranked(descriptor).ranked_size(rw);
                let heap = library::allocate(rw, op, "malloc", &[size])?;
                Unranked(descriptor).copy_ranked(rw, heap, size);
                Ok([Unranked(descriptor).pointing_to(rw, heap)][..].into())
            }
        })
    }

    /// Rewrites `values`, the results of the lowered `call`, into values of the converted result
    /// types.
    pub fn receive(self, rw: &mut Rewriter<'_>, call: Op, values: &mut [Value]) -> MatchResult {
        let mut place = 0;
        for result in rw.results(call).iter() {
            let ty = rw.type_of(result);
            let converted = rw.convert_type_n(ty)?;
            if memref::is_memref(rw, ty) {
                let value = &mut values[place];
                if self == Passing::BarePointer {
                    *value = static_layout(rw, ty)?.describe(rw, converted[0], [*value; 2]).0;
                } else if rw.shape(ty).is_none() {
                    let (size, pointer) = (Unranked(*value).ranked_size(rw), llvm::ptr_type(rw));
                    // MLIR gives this allocation an alignment of 1, although it loads pointers from
                    // it.
                    let room = llvm::Alloca::new(size, Type::I8).with("alignment", POINTER_SIZE);
                    let stack = rw.value(room.result(pointer));
                    let heap = Unranked(*value).copy_ranked(rw, stack, size);
                    library::call(rw, call, "free", &[heap], None)?;
                    *value = Unranked(*value).pointing_to(rw, stack);
                }
            }
            place += converted.len();
        }
        Ok(())
    }
}

/// Returns the converted operands of `op`, with each memref replaced by the result of calling
/// `change` on its type and descriptor.
fn map_memrefs(
    rw: &mut Rewriter<'_>,
    op: Op,
    operands: &Adaptor,
    change: impl Fn(&mut Rewriter<'_>, Type, Value) -> Result<ValueList, Mismatch>,
) -> Result<ValueList, Mismatch> {
    let mut all = ValueList::new();
    for index in 0..rw.operands(op).len() {
        match rw.type_of(rw.operand(op, index)) {
            ty if memref::is_memref(rw, ty) => all.extend(change(rw, ty, operands[index])?),
            _ => all.extend_from_slice(operands.get(index)),
        }
    }
    Ok(all)
}

fn bare_pointer(
    rw: &mut Rewriter<'_>,
    ty: Type,
    descriptor: Value,
    field: Field,
) -> Result<ValueList, Mismatch> {
    static_layout(rw, ty)?;
    Ok([Descriptor(descriptor).get(rw, field)][..].into())
}

fn static_layout(module: &Module, ty: Type) -> Result<StaticLayout, Mismatch> {
    StaticLayout::of(module, ty).ok_or_else(|| {
        let ty = module.show_type(ty);
        format!("a bare pointer cannot stand for {ty}, whose sizes, strides or offset are dynamic")
            .into()
    })
}
