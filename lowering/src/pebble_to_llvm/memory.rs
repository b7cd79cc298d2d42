//! Refs become pointers, and arrays and structs become bytes laid out by [`Layout`].

use pebble_conversion::{Adaptor, MatchResult, Mismatch, Pattern, Rewriter, TypeConverter};
use pebble_dialects::arith::{self, CmpIPredicate::*};
use pebble_dialects::llvm::{self, GepFlags, GepIndex};
use pebble_dialects::pebble::{self, Layout, TrapKind, can_trap};
use pebble_ir::{Context, OpKind, Traits, Type, Value};

use super::integer::require;
use super::{examples, lower};

const BOUNDS_CHECK: [&str; 3] = [arith::Constant::NAME, arith::CmpI::NAME, pebble::Assert::NAME];

pub(super) fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    vec![
        lower("to-alloca", types, local)
            .generates([llvm::Constant::NAME, llvm::Alloca::NAME, llvm::Memset::NAME])
            .generates([llvm::Zero::NAME, llvm::Store::NAME])
            .example(examples::LOCAL_IN_LOOP)
            .example(examples::FIELDS)
            .example(examples::FLOAT_IN_MEMORY),
        lower("to-llvm", types, load)
            .generates([llvm::Load::NAME, arith::TruncI::NAME])
            .example(examples::FIELDS)
            .example(examples::FLOAT_IN_MEMORY),
        lower("to-llvm", types, store)
            .generates([llvm::Store::NAME, arith::ExtUI::NAME])
            .example(examples::FIELDS)
            .example(examples::FLOAT_IN_MEMORY),
        lower("to-memmove", types, copy)
            .generates([llvm::Constant::NAME, llvm::Memmove::NAME])
            .example(examples::COPY),
        lower("to-gep", types, field)
            .generates([llvm::Constant::NAME, llvm::Gep::NAME])
            .example(examples::FIELDS),
        lower("to-gep", types, element)
            .generates([llvm::Gep::NAME])
            .generates(BOUNDS_CHECK)
            .example(examples::ELEMENT)
            .example(examples::ELEMENT_OF_ELEMENT)
            .example(examples::SLICE_OF_SLICE),
        lower("to-pair", types, slice)
            .generates([llvm::Gep::NAME, arith::SubI::NAME])
            .generates(BOUNDS_CHECK)
            .example(examples::SLICE)
            .example(examples::SLICE_OF_SLICE),
        lower("of-pair", types, |op: pebble::Len, args, rw| {
            rw.replace_op(op, &[*args.get(0).get(1).ok_or(NOT_A_PAIR)?]);
            Ok(())
        })
        .example(examples::SLICE)
        .example(examples::SLICE_THROUGH_CONTROL_FLOW),
    ]
}

const NOT_A_PAIR: &str =
    "the slice is not a pointer and a length; see `pebble_to_llvm::with_types`";

/// How a storable type is represented in memory.
struct Storage {
    layout: Layout,
    /// The LLVM type in memory: an integer of whole bytes, `f64`, or an array of bytes.
    ty: Type,
    is_scalar: bool,
}

impl Storage {
    fn of(cx: &Context, stored: Type) -> Result<Storage, Mismatch> {
        let layout = Layout::of(cx, stored).ok_or("the type is not storable")?;
        let (ty, is_scalar) = match stored {
            Type::F64 => (stored, true),
            _ if cx.int_width(stored).is_some() => (cx.int_type(8 * layout.size as u32), true),
            _ => (llvm::array_type(cx, layout.size, Type::I8), false),
        };
        Ok(Storage { layout, ty, is_scalar })
    }

    fn behind(rw: &Rewriter<'_>, reference: Value) -> Result<Storage, Mismatch> {
        Storage::of(rw, pebble::pointee(rw, rw.type_of(reference)).ok_or("it needs a ref")?)
    }
}

/// Lowers a local to a zeroed stack slot. The slot is allocated in the entry block, so that a loop
/// does not grow the stack.
fn local(op: pebble::Local, _: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let Storage { layout, ty, is_scalar } = Storage::behind(rw, op.result(rw))?;
    let function =
        rw.enclosing(op, Traits::ISOLATED).filter(|&it| rw.has_traits(it, Traits::FUNCTION));
    let entry =
        function.and_then(|it| rw.child_blocks(it).next()).ok_or("it is not in a function")?;
    let point = rw.point();
    rw.go_to(rw.block_start(entry));
    let one = llvm::constant(rw, Type::I64, 1);
    let alloca = llvm::Alloca::new(one, ty).with("alignment", layout.align as i64);
    let slot = rw.value(alloca.result(llvm::ptr_type(rw)));
    rw.go_to(point);
    if is_scalar {
        let zero = rw.value(llvm::Zero::new().result(ty));
        rw.create(llvm::Store::new(zero, slot));
    } else {
        let zero = llvm::constant(rw, Type::I8, 0);
        let size = llvm::constant(rw, Type::I64, layout.size as i64);
        rw.create(llvm::Memset::new(slot, zero, size, false));
    }
    rw.replace_op(op, &[slot]);
    Ok(())
}

fn load(op: pebble::Load, args: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let ty = rw.type_of(op.result(rw));
    let stored = Storage::of(rw, ty)?.ty;
    let mut value = rw.value(llvm::Load::new(args[0]).result(stored));
    if stored != ty {
        value = rw.value(arith::TruncI::new(value).result(ty));
    }
    rw.replace_op(op, &[value]);
    Ok(())
}

fn store(op: pebble::Store, args: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let (mut value, ty) = (args[0], rw.type_of(args[0]));
    let stored = Storage::of(rw, ty)?.ty;
    if stored != ty {
        value = rw.value(arith::ExtUI::new(value).result(stored));
    }
    rw.replace_op_with(op, llvm::Store::new(value, args[1]));
    Ok(())
}

fn copy(op: pebble::CopyValue, args: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let size = Storage::behind(rw, op.from(rw))?.layout.size;
    let size = llvm::constant(rw, Type::I64, size as i64);
    rw.replace_op_with(op, llvm::Memmove::new(args[1], args[0], size, false));
    Ok(())
}

fn field(op: pebble::Field, args: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let address = match op.offset(rw) {
        0 => args[0],
        offset => {
            let offset = llvm::constant(rw, Type::I64, offset as i64);
            advance(rw, args[0], Type::I8, offset)
        }
    };
    rw.replace_op(op, &[address]);
    Ok(())
}

/// A length is never negative, so a single unsigned comparison also catches a negative index.
fn element(op: pebble::Element, args: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let (sequence, index) = (Sequence::of(rw, op.base(rw), args.get(0))?, args[1]);
    if can_trap(rw, op, TrapKind::Bounds) {
        let length = sequence.length(rw);
        require(rw, TrapKind::Bounds, (index, Ult, length));
    }
    let address = advance(rw, sequence.start, sequence.element, index);
    rw.replace_op(op, &[address]);
    Ok(())
}

fn slice(op: pebble::Slice, args: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let (sequence, low, high) = (Sequence::of(rw, op.base(rw), args.get(0))?, args[1], args[2]);
    if can_trap(rw, op, TrapKind::Bounds) {
        let length = sequence.length(rw);
        require(rw, TrapKind::Bounds, (high, Ule, length));
        require(rw, TrapKind::Bounds, (low, Ule, high));
    }
    let start = advance(rw, sequence.start, sequence.element, low);
    let length = rw.value(arith::SubI::new(high, low));
    rw.replace_op_n(op, [[start, length]]);
    Ok(())
}

fn advance(rw: &mut Rewriter<'_>, start: Value, element: Type, count: Value) -> Value {
    llvm::gep(rw, GepFlags::INBOUNDS, element, start, &[GepIndex::Value(count)])
}

/// A converted slice, or ref to an array.
struct Sequence {
    start: Value,
    element: Type,
    length: Length,
}

enum Length {
    Fixed(u64),
    Dynamic(Value),
}

impl Sequence {
    fn of(rw: &Rewriter<'_>, original: Value, converted: &[Value]) -> Result<Sequence, Mismatch> {
        let (element, fixed) =
            pebble::sequence(rw, rw.type_of(original)).ok_or("it needs an array or a slice")?;
        let (start, length) = match (converted, fixed) {
            (&[start], Some(length)) => (start, Length::Fixed(length)),
            (&[start, length], None) => (start, Length::Dynamic(length)),
            _ => return Err(NOT_A_PAIR.into()),
        };
        Ok(Sequence { start, element: Storage::of(rw, element)?.ty, length })
    }

    fn length(&self, rw: &mut Rewriter<'_>) -> Value {
        match self.length {
            Length::Fixed(length) => arith::int_constant(rw, Type::I64, length as i64),
            Length::Dynamic(length) => length,
        }
    }
}
