//! How a memref goes into a function and out of it.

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

/// How one function takes and gives memrefs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Passing {
    /// It takes each part of a descriptor as an argument, and gives a whole one.
    Descriptor,
    /// It takes and gives a pointer, and the type says the rest.
    BarePointer,
}

impl Passing {
    /// That of `function`, where `self` is the default.
    pub fn of(self, module: &Module, function: Option<Op>) -> Passing {
        let asks = |op| module.dictionary_entry(module.attributes(op), "llvm.bareptr").is_some();
        if function.is_some_and(asks) { Passing::BarePointer } else { self }
    }

    /// The arguments that one of type `ty` becomes.
    pub fn argument_types(self, rw: &mut Rewriter<'_>, ty: Type) -> Result<TypeList, Mismatch> {
        if self == Passing::BarePointer || !memref::is_memref(rw, ty) {
            return self.result_types(rw, &[ty]);
        }
        let descriptor = rw.convert_type(ty)?;
        Ok(parts(rw, descriptor).into_iter().map(|part| part.ty).collect())
    }

    /// The results that those of `types` become.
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

    /// What `call` passes.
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

    /// What the return `op` gives. An unranked memref points to the stack, so that part moves to the heap.
    pub fn returned(
        self,
        rw: &mut Rewriter<'_>,
        op: Op,
        operands: &Adaptor,
    ) -> Result<ValueList, Mismatch> {
        map_memrefs(rw, op, operands, |rw, ty, descriptor| match self {
            // The caller may have to free it.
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

    /// Turns the `values` that the new form of `call` gives into what its results convert to.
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
                    // MLIR aligns these bytes to 1, and then loads pointers from them.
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

/// The converted operands of `op`, with what `change` makes of each memref's type and descriptor.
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
