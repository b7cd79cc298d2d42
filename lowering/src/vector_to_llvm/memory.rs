//! Lowers `vector.load` and `vector.store`.

use pebble_conversion::{Mismatch, Pattern, Rewriter, TypeConverter};
use pebble_dialects::llvm::{self, ExtractElement, GepFlags, GepIndex, InsertElement};
use pebble_dialects::memref::MemRefType;
use pebble_dialects::vector::{self, Load, Store};
use pebble_ir::{Attr, Context, Op, OpKind, OpState, Type, Value};

use super::{Promises, lane_count, least_lanes, lower};
use crate::memref_to_llvm::element_address;

const ADDRESSING: [&str; 5] = [
    llvm::ExtractValue::NAME,
    llvm::Constant::NAME,
    llvm::Mul::NAME,
    llvm::Add::NAME,
    llvm::Gep::NAME,
];

pub(super) fn patterns(types: &TypeConverter, promises: Promises) -> Vec<Pattern> {
    let load = lower(types, move |op: Load, operands, rw| {
        let (base, ty) = (op.base(rw), rw.converted_result_type(op)?);
        let access = Access::of(rw, op.op(), base, operands.all(), ty, promises)?;
        let Some(lanes) = access.lanes_apart else {
            rw.replace_op_with(op, access.with_hints(llvm::Load::new(access.start).result(ty)));
            return Ok(());
        };
        let mut result = rw.value(llvm::Poison::new().result(ty));
        for lane in 0..lanes {
            let (address, position) = access.lane(rw, lane);
            let element =
                rw.value(llvm::Load::new(address).with("alignment", 1).result(access.element));
            result = rw.value(InsertElement::new(result, element, position));
        }
        rw.replace_op(op, &[result]);
        Ok(())
    });
    let store = lower(types, move |op: Store, operands, rw| {
        let (base, value) = (op.base(rw), operands[0]);
        let ty = rw.type_of(value);
        let access = Access::of(rw, op.op(), base, &operands.all()[1..], ty, promises)?;
        let Some(lanes) = access.lanes_apart else {
            rw.replace_op_with(op, access.with_hints(llvm::Store::new(value, access.start)));
            return Ok(());
        };
        for lane in 0..lanes {
            let (address, position) = access.lane(rw, lane);
            let element = rw.value(ExtractElement::new(value, position));
            rw.create(llvm::Store::new(element, address).with("alignment", 1));
        }
        rw.erase_op(op);
        Ok(())
    });
    let patterns = [
        load.generates([llvm::Load::NAME, llvm::Poison::NAME, InsertElement::NAME]),
        store.generates([llvm::Store::NAME, ExtractElement::NAME]),
    ];
    patterns
        .map(|it| {
            it.generates(ADDRESSING)
                .example(example("i8"))
                .example(example("i2"))
                .example(OF_VECTORS)
        })
        .into()
}

/// Stores a vector and loads one that overlaps it, and reads an element of the first as a scalar.
fn example(ty: &str) -> String {
    format!(
        "func.func @f(%v: vector<2x{ty}>) -> (vector<2x{ty}>, {ty}) {{
           %zero = arith.constant 0 : index
           %one = arith.constant 1 : index
           %ones = arith.constant -1 : {ty}
           %m = memref.alloca() {{alignment = 4}} : memref<2x3x{ty}>
           memref.store %ones, %m[%one, %zero] : memref<2x3x{ty}>
           vector.store %v, %m[%one, %one] {{alignment = 4}} : memref<2x3x{ty}>, vector<2x{ty}>
           %r = vector.load %m[%one, %zero] : memref<2x3x{ty}>, vector<2x{ty}>
           %last = memref.load %m[%one, %one] : memref<2x3x{ty}>
           return %r, %last : vector<2x{ty}>, {ty}
         }}"
    )
}

const OF_VECTORS: &str = "func.func @f(%v: vector<2xi2>) -> vector<2xi2> {
  %one = arith.constant 1 : index
  %m = memref.alloca() : memref<2xvector<2xi2>>
  vector.store %v, %m[%one] : memref<2xvector<2xi2>>, vector<2xi2>
  %r = vector.load %m[%one] {nontemporal = true} : memref<2xvector<2xi2>>, vector<2xi2>
  return %r : vector<2xi2>
}";

struct Access {
    start: Value,
    /// The converted element of the memref.
    element: Type,
    alignment: i64,
    is_nontemporal: bool,
    /// The number of lanes, if they must be accessed one by one. A memref pads elements such as
    /// `i1` and `i24`, but a vector packs them. MLIR's lowering ignores this difference.
    lanes_apart: Option<usize>,
}

impl Access {
    /// `place` holds the converted `memref` and subscripts, and `ty` is the converted vector type.
    fn of(
        rw: &mut Rewriter<'_>,
        op: Op,
        memref: Value,
        place: &[Value],
        ty: Type,
        promises: Promises,
    ) -> Result<Access, Mismatch> {
        let element = MemRefType::of_value(rw, memref).element;
        let (element, memref) = (rw.convert_type(element)?, rw.type_of(memref));
        let is_padded =
            rw.scalar_width(element).is_some_and(|bits| bits < 8 || !bits.is_power_of_two());
        let is_apart = is_padded && vector::lane_count(rw, ty) != Some(1);
        let stated = rw.attr(op, "alignment").and_then(|it| rw.as_int(it)?.to_i64());
        let natural = preferred_alignment(rw, if promises.vector_alignment { ty } else { element });
        Ok(Access {
            lanes_apart: is_apart.then(|| lane_count(rw, ty)).transpose()?,
            is_nontemporal: rw.attr(op, "nontemporal") == Some(Attr::TRUE),
            start: element_address(rw, memref, place[0], &place[1..])?,
            alignment: stated.unwrap_or(natural),
            element,
        })
    }

    fn with_hints(&self, access: OpState) -> OpState {
        access.with("alignment", self.alignment).with("nontemporal", self.is_nontemporal)
    }

    /// Builds the address of a lane, and its index as a constant.
    fn lane(&self, rw: &mut Rewriter<'_>, lane: usize) -> (Value, Value) {
        let position = llvm::constant(rw, Type::I64, lane as i64);
        let index = [GepIndex::Value(position)];
        (llvm::gep(rw, GepFlags::NONE, self.element, self.start, &index), position)
    }
}

/// The alignment that LLVM's default data layout prefers.
fn preferred_alignment(cx: &Context, ty: Type) -> i64 {
    let bits = least_lanes(cx, ty)
        .saturating_mul(cx.scalar_width(cx.element_type(ty)).unwrap_or(64).into());
    let most = if cx.int_width(ty).is_some() { 8 } else { 1 << 32 };
    bits.div_ceil(8).min(most).next_power_of_two() as i64
}
