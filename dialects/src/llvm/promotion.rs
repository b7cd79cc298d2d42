//! Lets `--mem2reg` promote an `llvm.alloca` that has other uses than loads and stores of a single
//! type.
//!
//! In memory, poison does not spread from one byte to its neighbors. The rewrites here must not
//! spread it either.

use pebble_ir::interfaces::{Access, MemoryAccess, Slot};
use pebble_ir::meaning::Shapes;
use pebble_ir::{Attr, Builder, Int, Module, Op, Type, Use, Value};

use super::types::{is_float, is_ptr};
use super::{
    Alloca, And, Bitcast, Constant, Freeze, Gep, GepIndex, IntToPtr, Load, Memcpy, Memmove, Memset,
    Mul, Or, PtrToInt, Store, Trunc, Undef, ZExt, constant,
};

pub(super) const SLOT: Slot =
    Slot::new(|b, ty| Some(b.value(Undef::new().result(ty)))).unify(unify);

/// The interface of a cast or an `llvm.getelementptr`, whose result may be the same address as its
/// operand.
pub(super) const SAME_ADDRESS: MemoryAccess = MemoryAccess::new(|m, op, _| {
    let is_zero = |index| match index {
        GepIndex::Constant(index) => index == 0,
        GepIndex::Value(index) => integer(m, index).is_some_and(Int::is_zero),
    };
    let stays = m.cast::<Gep>(op).is_none_or(|gep| gep.indices(m).all(is_zero));
    if stays { Access::Alias } else { Access::Unknown }
});

/// Examples for checking promotion: slots with several types, `memset` and `memcpy`.
pub(super) const EXAMPLES: &[&str] = &[
    "llvm.func @f(%a: i8, %b: i1) -> i8 {
      %one = llvm.mlir.constant(1 : i32) : i32
      %two = llvm.mlir.constant(2 : i32) : i32
      %k = llvm.mlir.constant(7 : i8) : i8
      %p = llvm.alloca %one x i16 : (i32) -> !llvm.ptr
      %q = llvm.getelementptr %p[0] : (!llvm.ptr) -> !llvm.ptr, i8
      \"llvm.intr.memset\"(%q, ${%a|%k}, %two) <{isVolatile = false}> : (!llvm.ptr, i8, i32) -> ()
      %low = llvm.sext %b : i1 to i8
      llvm.store %low, %p : i8, !llvm.ptr
      %r = llvm.load %p : !llvm.ptr -> i8
      llvm.return %r : i8
    }",
    "llvm.func @f(%a: i8) -> i8 {
      %one = llvm.mlir.constant(1 : i32) : i32
      %two = llvm.mlir.constant(2 : i32) : i32
      %p = llvm.alloca %one x i16 : (i32) -> !llvm.ptr
      %q = llvm.alloca %one x i16 : (i32) -> !llvm.ptr
      %zeros = llvm.mlir.zero : vector<2xi8>
      %pair = llvm.insertelement %a, %zeros[%one : i32] : vector<2xi8>
      llvm.store %pair, %p : vector<2xi8>, !llvm.ptr
      \"llvm.intr.memcpy\"(%q, %p, %two) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i32) -> ()
      %whole = llvm.load %q : !llvm.ptr -> f16
      %bits = llvm.bitcast %whole : f16 to vector<2xi8>
      %r = llvm.extractelement %bits[%one : i32] : vector<2xi8>
      llvm.return %r : i8
    }",
];

/// The longest `llvm.intr.memset`, in bytes, that is turned into a store of one integer.
const WIDEST_FILL: u64 = 16;

fn integer(m: &Module, value: Value) -> Option<&Int> {
    m.as_int(m.constant_value(value)?)
}

fn unify(m: &mut Module, slot: Op) -> Option<()> {
    let address = m.result(slot, 0);
    let (mut accesses, mut copies) = (Vec::new(), Vec::new());
    for Use { op, index } in m.uses(address).collect::<Vec<_>>() {
        if m.is::<Memcpy>(op) || m.is::<Memmove>(op) {
            copies.push((op, index));
        } else if m.is::<Memset>(op) {
            accesses.push(fill_to_store(m, op)?);
        } else {
            let access = (m.interface::<MemoryAccess>(op)?.of)(m, op, index);
            accesses.push(matches!(access, Access::Load | Access::Store(_)).then_some(op)?);
        }
    }
    if copies.is_empty() {
        return cast_accesses(m, &accesses);
    }
    // A load and a store are equivalent to a copy only if the slot is always accessed at that type.
    let ty = accesses.first().map_or(m.cast::<Alloca>(slot)?.elem_type(m), |&op| accessed(m, op));
    let is_one_way = copies.iter().all(|copy| copy.1 == copies[0].1);
    (is_one_way && accesses.iter().all(|&op| accessed(m, op) == ty)).then_some(())?;
    copies.into_iter().try_for_each(|(copy, _)| copy_to_accesses(m, copy, ty))
}

/// The type that a load or store accesses.
fn accessed(m: &Module, op: Op) -> Type {
    m.result_types(op).chain(m.operand_types(op)).next().expect("a load or a store")
}

/// Returns the length of a copy or fill, if it is constant and the operation is not volatile.
fn length(m: &Module, op: Op) -> Option<u64> {
    integer(m, m.operand(op, 2)).filter(|_| m.attr(op, "isVolatile") == Some(Attr::FALSE))?.to_u64()
}

fn fill_to_store(m: &mut Module, fill: Op) -> Option<Op> {
    let bytes = length(m, fill).filter(|bytes| (1..=WIDEST_FILL).contains(bytes))? as u32;
    let (address, byte, ty) = (m.operand(fill, 0), m.operand(fill, 1), m.int_type(8 * bytes));
    let b = &mut Builder::before(m, fill);
    let repeated = |b: &mut Builder<'_>, byte: u64| {
        let bits = Int::from_u128(8 * bytes, u128::from_le_bytes([byte as u8; 16]));
        b.value(Constant::new(b.wide_int_attr(ty, bits)).result(ty))
    };
    let value = match integer(b, byte).and_then(Int::to_u64) {
        _ if bytes == 1 => byte,
        Some(byte) => repeated(b, byte),
        None => {
            let (wide, ones) = (b.value(ZExt::new(byte).result(ty)), repeated(b, 1));
            b.value(Mul::new(wide, ones))
        }
    };
    let store = b.create(Store::new(value, address));
    b.erase_op(fill);
    Some(store)
}

fn copy_to_accesses(m: &mut Module, copy: Op, ty: Type) -> Option<()> {
    let shape = Shapes::new(m, 64).of(ty)?;
    let is_whole =
        length(m, copy)? == shape.size() && shape.size() <= WIDEST_COPY && !shape.has_padding();
    let mut has_whole_bytes = true;
    is_whole.then(|| shape.for_each_sort(|sort| has_whole_bytes &= sort.width() % 8 == 0))?;
    (has_whole_bytes && has_usual_layout(m)).then_some(())?;
    let b = &mut Builder::before(m, copy);
    // A copy promises no alignment.
    let value = b.value(Load::new(b.operand(copy, 1)).result(ty).with("alignment", 1));
    b.create(Store::new(value, b.operand(copy, 0)).with("alignment", 1));
    b.erase_op(copy);
    Some(())
}

/// The longest copy, in bytes, that is turned into a load and a store.
const WIDEST_COPY: u64 = 256;

/// Whether the module is known to be little-endian with 64-bit pointers. Any explicit data layout
/// gives false.
pub(super) fn has_usual_layout(m: &Module) -> bool {
    ["dlti.dl_spec", "llvm.data_layout"].iter().all(|name| m.attr(m.root(), name).is_none())
}

/// Returns the bit width of a whole value of type `ty`, and of each of its elements.
fn widths(m: &Module, ty: Type) -> Option<(u64, u32)> {
    let shape = Shapes::new(m, 64).of(ty)?;
    let element = shape.element_sort()?.width();
    let is_plain = element % 8 == 0 && (is_ptr(m, ty) || !is_ptr(m, m.element_type(ty)));
    is_plain.then(|| (shape.scalar_count() * u64::from(element), element))
}

/// Rewrites `accesses` so that all load and store a single type, by casting their values.
fn cast_accesses(m: &mut Module, accesses: &[Op]) -> Option<()> {
    let Some(held) = held_type(m, accesses) else {
        return accesses
            .windows(2)
            .all(|two| accessed(m, two[0]) == accessed(m, two[1]))
            .then_some(());
    };
    for &op in accesses {
        let (ty, b) = (accessed(m, op), &mut Builder::before(m, op));
        match b.cast::<Store>(op) {
            _ if ty == held => {}
            Some(store) => {
                let value = overwrite(b, store, held)?;
                b.set_operand(op, 0, value);
            }
            None => {
                let whole = b.value(Load::new(b.operand(op, 0)).result(held));
                let value = convert(b, whole, ty)?;
                b.replace_all_uses(b.result(op, 0), value);
                b.erase_op(op);
            }
        }
    }
    Some(())
}

/// Picks a type that can represent whatever any of `accesses` leaves in the slot.
fn held_type(m: &Module, accesses: &[Op]) -> Option<Type> {
    let all: Vec<_> = accesses
        .iter()
        .map(|&op| Some((accessed(m, op), widths(m, accessed(m, op))?, m.is::<Store>(op))))
        .collect::<Option<_>>()?;
    let has_one_size = all.iter().all(|it| it.1.0 == all[0].1.0);
    let pointer = all.iter().map(|it| it.0).find(|&ty| is_ptr(m, ty));
    let is_possible = match pointer {
        Some(pointer) => {
            all.iter().all(|it| it.0 == pointer || it.0 == Type::I64) && has_usual_layout(m)
        }
        None => {
            has_one_size || (all.iter().all(|it| m.shape(it.0).is_none()) && has_usual_layout(m))
        }
    };
    is_possible.then_some(())?;
    let mut stored = all.iter().filter(|it| it.2);
    let &(first, ..) = stored.clone().next().or(all.first())?;
    if stored.clone().all(|it| it.0 == first) {
        Some(first)
    } else if has_one_size {
        // Pick the type with the narrowest elements. Each must lie within one element of every
        // other stored type.
        let &(finest, (_, width), _) = stored.clone().min_by_key(|it| it.1.1)?;
        stored.all(|it| it.1.1 % width == 0).then_some(pointer.unwrap_or(finest))
    } else {
        Some(m.int_type(stored.map(|it| it.1.1).max()?))
    }
}

/// Builds the contents of the slot after `store`, which may overwrite only the first bytes.
fn overwrite(b: &mut Builder<'_>, store: Store, held: Type) -> Option<Value> {
    let (bits, all) = (widths(b, b.type_of(store.value(b)))?.0, widths(b, held)?.0);
    if bits == all {
        return convert(b, store.value(b), held);
    }
    let old = b.value(Load::new(store.address(b)).result(held));
    // Freeze both parts, so that poison in one does not spread to the other.
    let [old, new] = [old, store.value(b)].map(|part| b.value(Freeze::new(part)));
    let new = convert(b, new, held)?;
    let mask = constant(b, held, (-1_i64).checked_shl(bits as u32)?);
    let kept = b.value(And::new(old, mask));
    Some(b.value(Or::new(kept, new)))
}

/// Builds the value that a load of `ty` reads after `value` was stored. Bytes past the end of
/// `value` are zero.
fn convert(b: &mut Builder<'_>, value: Value, ty: Type) -> Option<Value> {
    let from = b.type_of(value);
    let (given, wanted) = (widths(b, from)?.0, widths(b, ty)?.0);
    let state = if is_ptr(b, from) {
        PtrToInt::new(value)
    } else if is_ptr(b, ty) {
        IntToPtr::new(value)
    } else if given == wanted {
        Bitcast::new(value)
    } else if is_float(b, from) || is_float(b, ty) {
        let bits = if is_float(b, from) { given } else { wanted };
        let integer = convert(b, value, b.int_type(bits as u32))?;
        return if b.type_of(integer) == ty { Some(integer) } else { convert(b, integer, ty) };
    } else if given < wanted {
        ZExt::new(value)
    } else {
        Trunc::new(value)
    };
    Some(b.value(state.result(ty)))
}
