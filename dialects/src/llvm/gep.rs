//! `llvm.getelementptr`.

use pebble_ir::definition::{Defaulted, Effects, I32ArrayAttr, TypeAttr};
use pebble_ir::meaning::{Core, Form, Scalar, Shape, Term};
use pebble_ir::{Context, Diagnostic, Module, Op, Type, Value, define_op};
use smallvec::SmallVec;

use super::syntax::instructions;
use super::type_rules::{INTS, PTRS};
use super::types::{StructType, as_array, as_vector, member_type};
use super::{GepFlags, fold};

define_op! {
    /// Computes the address of an element, treating `base` as an array of `elem_type`. The first
    /// index steps over whole values, and each further index selects a member of an array, vector
    /// or struct.
    ///
    /// With `inbounds`, the result is poison if the address leaves the object that `base` points
    /// into. With `nusw` or `nuw`, it is poison if the signed or unsigned offset wraps.
    ///
    /// ```mlir
    /// %field = llvm.getelementptr inbounds %p[%i, 1] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(i8, i32)>
    /// ```
    pub struct Gep = "llvm.getelementptr" {
        operands { base: one(PTRS), dynamic_indices: many(INTS) }
        results { result: one(PTRS) }
        attributes { raw_indices("rawConstantIndices"): I32ArrayAttr, elem_type("elem_type"): TypeAttr }
        options { flags("noWrapFlags"): Defaulted<GepFlags> }
        .effects(Effects::None)
        .verify(verify)
        .fold(fold::gep)
        .interfaces(&[&super::promotion::SAME_ADDRESS])
        .examples(&["llvm.func @f(%a: i8, %b: i8) -> i8 {
          %four = llvm.mlir.constant(4 : i32) : i32
          %p = llvm.alloca %four x i8 : (i32) -> !llvm.ptr
          \"llvm.intr.memset\"(%p, %a, %four) <{isVolatile = false}> : (!llvm.ptr, i8, i32) -> ()
          llvm.store %b, %p : i8, !llvm.ptr
          %i = llvm.mlir.constant($c : $T) : $T
          %q = llvm.getelementptr ${|inbounds} %p[%i] : (!llvm.ptr, $T) -> !llvm.ptr, i8
          %r = llvm.load %q : !llvm.ptr -> i8
          llvm.return %r : i8
        }"])
        .meaning(|m| {
            super::spaces::doubt_null(m, 0);
            m.elementwise(|operands| address(m, operands[0], &operands[1..]));
        })
        .modelled(&["rawConstantIndices", "elem_type", "noWrapFlags"])
        .hooks(instructions::parse_gep, instructions::print_gep)
    }
}

/// One index of a [`Gep`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GepIndex {
    /// A constant other than `i32::MIN`. An index into a struct must be a constant.
    Constant(i32),
    /// An operand.
    Value(Value),
}

/// The raw index that stands for the next dynamic operand.
pub(super) const DYNAMIC: i64 = i32::MIN as i64;

impl Gep {
    /// Its indices in order.
    pub fn indices(self, m: &Module) -> impl Iterator<Item = GepIndex> {
        let mut operands = self.dynamic_indices(m).iter();
        self.raw_indices(m).iter().filter_map(move |&raw| match raw {
            DYNAMIC => operands.next().copied().map(GepIndex::Value),
            _ => Some(GepIndex::Constant(raw as i32)),
        })
    }
}

/// Splits `indices` into the raw indices and the dynamic operands.
pub(super) fn split(indices: &[GepIndex]) -> (SmallVec<[i64; 4]>, SmallVec<[Value; 4]>) {
    let mut operands = SmallVec::new();
    let raw = indices.iter().map(|&index| match index {
        GepIndex::Constant(index) => index.into(),
        GepIndex::Value(value) => {
            operands.push(value);
            DYNAMIC
        }
    });
    (raw.collect(), operands)
}

/// The element type of an array or vector.
pub(super) fn sequence_element(cx: &Context, ty: Type) -> Option<Type> {
    as_array(cx, ty).map(|array| array.1).or_else(|| as_vector(cx, ty).map(|vector| vector.1))
}

/// Computes one lane of the result from the same lane of the base and of each dynamic index.
fn address<'m>(m: &Core<'m>, base: Scalar<'m>, dynamic: &[Scalar<'m>]) -> Scalar<'m> {
    let gep = m.op_as::<Gep>();
    let has = |flag| gep.flags(m).contains(flag);
    let (nusw, nuw) = (has(GepFlags::NUSW), has(GepFlags::NUW));
    let (mut shape, mut dynamic) = (Shape::array(m.shape(gep.elem_type(m)), 1), dynamic.iter());
    let (mut offset, mut poison) = (m.int(64, 0), base.poison);
    let (mut moves, mut strays) = (m.bool(false), !base.value.in_bounds());
    for &raw in gep.raw_indices(m) {
        let operand = if raw == DYNAMIC { dynamic.next().copied() } else { None };
        let written = operand.unwrap_or_else(|| m.int(64, raw).into());
        let (index, width) = (written.value.sext(64), written.value.width());
        let (count, stride);
        (shape, count, stride) = step(&shape, raw, index);
        let bytes = count * stride;
        let wraps_signed = index.sext(width).ne(written.value)
            | count.smul_overflows(stride)
            | offset.sadd_overflows(bytes);
        let wraps_unsigned = index.zext(width).ne(written.value)
            | count.umul_overflows(stride)
            | offset.uadd_overflows(bytes);
        offset = offset + bytes;
        poison = poison | written.poison | (nusw & wraps_signed) | (nuw & wraps_unsigned);
        moves = moves | index.ne(0);
        strays = strays | !base.value.offset_by(offset).in_bounds();
    }
    if has(GepFlags::INBOUNDS) {
        poison = poison | (moves & strays);
    }
    // No object wraps around the address space. So within an object, the unsigned addition wraps
    // exactly when the offset is negative.
    m.inexact_if(
        (nusw || nuw) & moves & strays & !poison,
        "whether an address wraps depends on the layout",
    );
    base.value.offset_by(offset).poison_if(poison | (nuw & offset.slt(0)))
}

/// Returns the byte offset that `gep` adds, if its indices are constants.
pub(super) fn constant_offset<'m>(m: &Core<'m>, gep: Gep) -> Option<Term<'m>> {
    let (mut shape, mut offset) = (Shape::array(m.shape(gep.elem_type(m)), 1), m.int(64, 0));
    for index in gep.indices(m) {
        let index = match index {
            GepIndex::Constant(index) => index.into(),
            GepIndex::Value(value) => {
                super::branch::known_int(m, value, &|it| m.constant_value(it))?.to_i64()?
            }
        };
        let (count, stride);
        (shape, count, stride) = step(&shape, index, m.int(64, index));
        offset = offset + count * stride;
    }
    Some(offset)
}

/// Returns the member of `shape` at an index, and two factors whose product is its byte offset.
fn step<'m>(shape: &Shape, raw: i64, index: Term<'m>) -> (Shape, Term<'m>, Term<'m>) {
    let (member, count, stride) = match shape.form() {
        Form::Array(element, _) => (Shape::clone(element), index, element.size()),
        Form::Scalar(sort) | Form::Vector(sort, _) => ((*sort).into(), index, sort.bytes()),
        Form::Struct(fields) => {
            let (field, offset) = fields[raw as usize].clone();
            (field, index.like(1), offset)
        }
    };
    (member, count, index.like(stride as i64))
}

fn verify(m: &Module, op: Op) -> Result<(), Diagnostic> {
    let gep = Gep(op);
    let raw = gep.raw_indices(m);
    if raw.iter().filter(|&&index| index == DYNAMIC).count() != gep.dynamic_indices(m).len() {
        return Err(
            m.op_error(op, "needs one operand for each dynamic index in 'rawConstantIndices'")
        );
    }
    if gep.flags(m) & GepFlags::INBOUNDS == GepFlags::INBOUNDS_FLAG {
        return Err(m.op_error(op, "cannot have 'inbounds_flag' alone: write 'inbounds'"));
    }
    let mut ty = gep.elem_type(m);
    for (place, &index) in raw.iter().enumerate().skip(1) {
        ty = sequence_element(m, ty).or_else(|| member_type(m, ty, index)).ok_or_else(|| {
            let problem = match StructType::of(m, ty) {
                Some(_) if index == DYNAMIC => "must be a constant to index",
                Some(_) => "is out of bounds for",
                None => "cannot index",
            };
            m.op_error(op, format!("index {place} {problem} '{}'", m.show_type(ty)))
        })?;
    }
    Ok(())
}

/// MLIR keeps a constant index in 29 bits.
pub(super) fn fits_inline(index: i64) -> bool {
    (-(1 << 28)..1 << 28).contains(&index)
}
