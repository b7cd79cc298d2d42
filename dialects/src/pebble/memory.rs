//! Locals, and the refs and slices that point into them.

use pebble_ir::definition::{Effects, I64, I64Attr, TypeRule, TypeSource, same_as};
use pebble_ir::interfaces::{MemoryAccess, Slot};
use pebble_ir::meaning::{Core, Shape, Sort, Term};
use pebble_ir::{Build, Builder, Context, Diagnostic, Module, Op, Type, Value, define_op};

use super::range::Checks;
use super::types::{ANY_REF, ANY_SLICE, MAX_SIZE, SCALAR, SEQUENCE};
use super::{Layout, TrapKind, field_of, pointee, ref_type, sequence, slice_type, syntax};

const fn ref_to(other: &'static str) -> TypeRule {
    TypeRule::derived("a ref to the type of the value", other, |cx, ty| Some(ref_type(cx, ty)))
}

const LOADED: TypeRule = {
    let mut rule = SCALAR;
    rule.source = TypeSource::Derived("address", pointee);
    rule
};

const ELEMENT: TypeRule = TypeRule::derived("a ref to an element", "base", |cx, ty| {
    Some(ref_type(cx, sequence(cx, ty)?.0))
});

const SUBSLICE: TypeRule = TypeRule::derived("a slice of the elements", "base", |cx, ty| {
    Some(slice_type(cx, sequence(cx, ty)?.0))
});

define_op! {
    /// Returns a ref to a local variable. The operation has one stack slot in each call of the
    /// function. Every execution returns that same slot, and fills it with zeros.
    ///
    /// ```mlir
    /// %p = pebble.local : !pebble.ref<!pebble.array<4 x i64>>
    /// ```
    pub struct Local = "pebble.local" {
        results { result: one(ANY_REF) }
        // Its effects are left unknown, because in a loop it overwrites the memory that an earlier
        // result points to.
        .format("attr-dict `:` type($result)")
        .interfaces(&[&Slot::new(zero), &Checks::NONE])
        .meaning(|m| {
            let Layout { size, align } = pointee_layout(m, m.result(m.op(), 0));
            let unit = Shape::from(Sort::Bits(8 * align as u32));
            let slot = m.local(&Shape::array(unit, size / align));
            m.fill(slot, m.int(8, 0), m.int(64, size as i64));
            m.set_result(slot);
        })
    }
}

fn zero(builder: &mut Builder<'_>, ty: Type) -> Option<Value> {
    if builder.float_format(ty).is_none() {
        return Some(super::constant(builder, ty, 0));
    }
    builder.dialect(crate::arith::DIALECT.name)?;
    Some(crate::arith::constant(builder, builder.float_attr(ty, 0)))
}

/// Builds a local that holds a `ty`.
pub fn local<'a>(builder: &mut impl Build<'a>, ty: Type) -> Value {
    let builder = builder.builder();
    let ty = ref_type(builder, ty);
    builder.value(Local::new().result(ty))
}

define_op! {
    /// Reads the integer or `f64` that a ref points to.
    ///
    /// ```mlir
    /// %v = pebble.load %p : i64
    /// ```
    pub struct Load = "pebble.load" {
        operands { address: one(ref_to("result")) }
        results { result: one(LOADED) }
        .effects(Effects::Reads)
        .format("$address attr-dict `:` type($result)")
        .interfaces(&[&MemoryAccess::LOAD])
        .meaning(|m| {
            let (address, sort) = (reference(m, 0), m.result_sort());
            let Sort::Bits(width) = sort else {
                return m.set_result(m.load(address, &sort.into()));
            };
            let stored = m.load(address, &Sort::Bits(stored_width(m, 0)).into()).scalar();
            m.set_result(stored.value.trunc(width).poison_if(stored.poison));
        })
    }
}

define_op! {
    /// Writes an integer or `f64` through a ref.
    ///
    /// ```mlir
    /// pebble.store %v, %p : i64
    /// ```
    pub struct Store = "pebble.store" {
        operands { value: one(SCALAR), address: one(ref_to("value")) }
        .format("$value `,` $address attr-dict `:` type($value)")
        .interfaces(&[&MemoryAccess::STORE, &Checks::NONE])
        .meaning(|m| {
            let mut stored = m.operand(0).scalar();
            if let Sort::Bits(_) = stored.value.sort() {
                stored.value = stored.value.zext(stored_width(m, 1));
            }
            m.store(reference(m, 1), stored);
        })
    }
}

define_op! {
    /// Copies a whole value between two refs, which may be the same.
    ///
    /// ```mlir
    /// pebble.copy %from, %to : !pebble.array<4 x i64>
    /// ```
    pub struct CopyValue = "pebble.copy" {
        operands { from: one(ANY_REF), to: one(same_as("from")) }
        .hooks(syntax::parse_copy, syntax::print_copy)
        .interfaces(&[&Checks::NONE])
        .meaning(|m| {
            let size = m.int(64, pointee_layout(m, CopyValue(m.op()).from(m)).size as i64);
            m.copy(reference(m, 1), reference(m, 0), size);
        })
    }
}

define_op! {
    /// Returns a ref to one field of a struct.
    ///
    /// ```mlir
    /// %f = pebble.field %s[1] : !pebble.ref<!pebble.struct<i8, f64>>
    /// ```
    pub struct Field = "pebble.field" {
        operands { base: one(ANY_REF) }
        results { result: one(ANY_REF) }
        attributes { index("index"): I64Attr }
        .modelled(&["index"])
        .effects(Effects::None)
        .hooks(syntax::parse_field, syntax::print_field)
        .verify(verify_field)
        .meaning(|m| m.unary(|base| {
            let field = base.offset_by(Field(m.op()).offset(m) as i64);
            field.poison_if(!(base.in_bounds() & field.in_bounds()))
        }))
    }
}

impl Field {
    /// The byte offset of the field within the struct.
    pub fn offset(self, module: &Module) -> u64 {
        let found = find_field(module, module.type_of(self.base(module)), self.index(module));
        found.expect("the verifier has found the field").1
    }
}

/// Builds a ref to the field at `index` of the struct that `base` points at.
///
/// # Panics
/// If there is no such field.
pub fn field<'a>(builder: &mut impl Build<'a>, base: Value, index: usize) -> Value {
    let builder = builder.builder();
    let found = find_field(builder, builder.type_of(base), index as i64);
    let (ty, _) = found.unwrap_or_else(|why| panic!("'pebble.field' {why}"));
    builder.value(Field::new(base, index as i64).result(ty))
}

/// Returns the type of a ref to field `index`, and the field's offset. `base` is the type of a ref
/// to the struct.
pub(super) fn find_field(cx: &Context, base: Type, index: i64) -> Result<(Type, u64), String> {
    let found = pointee(cx, base).and_then(|ty| field_of(cx, ty, index.try_into().ok()?));
    found.map(|(ty, offset)| (ref_type(cx, ty), offset)).ok_or_else(|| {
        format!("needs a ref to a struct that has a field {index}, not '{}'", cx.show_type(base))
    })
}

fn verify_field(module: &Module, op: Op) -> Result<(), Diagnostic> {
    let field = Field(op);
    let found = find_field(module, module.type_of(field.base(module)), field.index(module));
    let (expected, _) = found.map_err(|why| module.op_error(op, why))?;
    if module.type_of(field.result(module)) != expected {
        return Err(module.op_error(op, format!("must give '{}'", module.show_type(expected))));
    }
    Ok(())
}

define_op! {
    /// Returns a ref to one element of an array or slice. Traps with `bounds` unless 0 <= `index` <
    /// length.
    ///
    /// ```mlir
    /// %e = pebble.element %a[%i] : !pebble.ref<!pebble.array<4 x i64>>
    /// %f = pebble.element %s[%i] : !pebble.slice<i64>
    /// ```
    pub struct Element = "pebble.element" {
        operands { base: one(SEQUENCE), index: one(I64) }
        results { result: one(ELEMENT) }
        .format("$base `[` $index `]` attr-dict `:` type($base)")
        .interfaces(&[&Checks(&[TrapKind::Bounds])])
        .meaning(|m| {
            let ((start, length, stride), index) = (elements(m), m.operand(1).defined());
            m.trap_if(index.uge(length), TrapKind::Bounds.name());
            m.set_result(part(m, start, index * stride));
        })
    }
}

define_op! {
    /// Returns the slice from `low` up to, but not including, `high` of an array or slice. It
    /// refers to the same memory. Traps with `bounds` unless 0 <= `low` <= `high` <= length.
    ///
    /// ```mlir
    /// %s = pebble.slice %a[%lo, %hi] : !pebble.ref<!pebble.array<4 x i64>>
    /// ```
    pub struct Slice = "pebble.slice" {
        operands { base: one(SEQUENCE), low: one(I64), high: one(I64) }
        results { result: one(SUBSLICE) }
        .format("$base `[` $low `,` $high `]` attr-dict `:` type($base)")
        .interfaces(&[&Checks(&[TrapKind::Bounds])])
        .meaning(|m| {
            let (start, length, stride) = elements(m);
            let (low, high) = (m.operand(1).defined(), m.operand(2).defined());
            m.trap_if(low.ugt(high) | high.ugt(length), TrapKind::Bounds.name());
            m.set_results([part(m, start, low * stride), high - low]);
        })
    }
}

define_op! {
    /// The number of elements in a slice.
    ///
    /// ```mlir
    /// %n = pebble.len %s : !pebble.slice<i64>
    /// ```
    pub struct Len = "pebble.len" {
        operands { input: one(ANY_SLICE) }
        results { result: one(I64) }
        .effects(Effects::None)
        .format("$input attr-dict `:` type($input)")
        .meaning(|m| m.set_result(m.operand(0).at(1)))
    }
}

/// Returns the start, length and stride of the first operand. A length is never negative, so one
/// unsigned comparison with it also rules out a negative index.
///
/// A program cannot create a slice that is longer than the largest array, but the checker may try
/// one as an argument.
fn elements<'m>(m: &Core<'m>) -> (Term<'m>, Term<'m>, i64) {
    let ty = m.type_of(Module::operand(m, m.op(), 0));
    let (element, length) = sequence(m, ty).expect("the verifier has found a sequence");
    let base = m.operand(0);
    let stride = Layout::of(m, element).expect("an element is storable").size;
    let slice_length = || {
        let longest = MAX_SIZE.checked_div(stride).map_or(i64::MAX, |count| count as i64);
        let length = base.at(1).defined();
        m.undefined_if(length.ugt(longest), "a slice is longer than any array");
        length
    };
    let length = length.map_or_else(slice_length, |length| m.int(64, length as i64));
    (base.at(0).defined(), length, stride as i64)
}

// The checks in the next two functions can fail only for a ref or slice that comes from a caller
// outside PIR.

/// Returns the ref in the operand at `index`, which must be aligned.
fn reference<'m>(m: &Core<'m>, index: usize) -> Term<'m> {
    let (address, layout) =
        (m.operand(index).defined(), pointee_layout(m, Module::operand(m, m.op(), index)));
    m.undefined_if(!address.is_aligned(layout.align), "a ref is misaligned");
    address
}

/// Returns the address `bytes` bytes after `start`. Both addresses must be in bounds.
fn part<'m>(m: &Core<'m>, start: Term<'m>, bytes: Term<'m>) -> Term<'m> {
    let address = start.offset_by(bytes);
    m.undefined_if(
        !(start.in_bounds() & address.in_bounds()),
        "a ref or a slice is outside of its memory",
    );
    address
}

fn pointee_layout(module: &Module, reference: Value) -> Layout {
    let layout = pointee(module, module.type_of(reference)).and_then(|ty| Layout::of(module, ty));
    layout.expect("the verifier has found a ref to a storable type")
}

/// Returns the number of bits that the integer behind the ref operand at `index` occupies in
/// memory.
fn stored_width(m: &Core<'_>, index: usize) -> u32 {
    8 * pointee_layout(m, Module::operand(m, m.op(), index)).size as u32
}
