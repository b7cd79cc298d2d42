//! Integer intrinsics, `llvm.intr.assume` and `llvm.intr.trap`.

use pebble_ir::definition::{ArrayAttr, BoolAttr, Effects, I1, Optional, same_as};
use pebble_ir::meaning::Core;
use pebble_ir::{Attr, Context, Module, Type, Value, define_op};

use super::attributes::Sizes;
use super::syntax::calls;
use super::type_rules::{ANY, INTS};
use super::{bundle, is_ptr, struct_type};

pub(super) const UNARY: &str = "`(` $input `)` attr-dict `:` functional-type(operands, results)";
pub(super) const BINARY: &str =
    "`(` $lhs `,` $rhs `)` attr-dict `:` functional-type(operands, results)";

macro_rules! with_overflow {
    ($($op:ident = $name:literal, $what:literal, $meaning:expr;)*) => {$(
        define_op! {
            #[doc = concat!("A struct of the wrapped ", $what, " and whether it overflowed.")]
            ///
            /// The result type is [`with_overflow_type`] of the operands' type.
            pub struct $op = $name {
                operands { lhs: one(INTS), rhs: one(INTS) }
                results { result: one(ANY) }
                .effects(Effects::None)
                .meaning(|m| m.binary($meaning))
            }
        }
    )*};
}

with_overflow! {
    SAddWithOverflow = "llvm.intr.sadd.with.overflow", "signed sum",
        |a, b| (a + b, a.sadd_overflows(b));
    SSubWithOverflow = "llvm.intr.ssub.with.overflow", "signed difference",
        |a, b| (a - b, a.ssub_overflows(b));
    SMulWithOverflow = "llvm.intr.smul.with.overflow", "signed product",
        |a, b| (a * b, a.smul_overflows(b));
    UAddWithOverflow = "llvm.intr.uadd.with.overflow", "unsigned sum",
        |a, b| (a + b, a.uadd_overflows(b));
    USubWithOverflow = "llvm.intr.usub.with.overflow", "unsigned difference",
        |a, b| (a - b, a.usub_overflows(b));
    UMulWithOverflow = "llvm.intr.umul.with.overflow", "unsigned product",
        |a, b| (a * b, a.umul_overflows(b));
}

/// The result type of an `llvm.intr.*.with.overflow` on operands of type `ty`:
/// `!llvm.struct<(ty, i1)>`.
pub fn with_overflow_type(cx: &Context, ty: Type) -> Type {
    struct_type(cx, &[ty, cx.with_element_type(ty, Type::I1)])
}

macro_rules! extremum {
    ($(#[doc = $doc:expr])* $op:ident = $name:literal $($rest:tt)*) => {
        define_op! {
            $(#[doc = $doc])*
            pub struct $op = $name {
                operands { lhs: one(INTS), rhs: one(INTS.same_as("lhs")) }
                results { result: one(same_as("lhs")) }
                .effects(Effects::None)
                .format(BINARY)
                $($rest)*
            }
        }
    };
}

extremum! {
    /// The larger of two signed integers.
    SMax = "llvm.intr.smax"
    .meaning(|m| m.binary(|a, b| a.sgt(b).select(a, b)))
}

extremum! {
    /// The smaller of two signed integers.
    SMin = "llvm.intr.smin"
    .meaning(|m| m.binary(|a, b| a.slt(b).select(a, b)))
}

extremum! {
    /// The larger of two unsigned integers.
    UMax = "llvm.intr.umax"
    .meaning(|m| m.binary(|a, b| a.ugt(b).select(a, b)))
}

extremum! {
    /// The smaller of two unsigned integers.
    UMin = "llvm.intr.umin"
    .meaning(|m| m.binary(|a, b| a.ult(b).select(a, b)))
}

define_op! {
    /// The absolute value. For the minimum value the result is that same value, or poison if
    /// `is_int_min_poison` is set.
    pub struct Abs = "llvm.intr.abs" {
        operands { input: one(INTS) }
        results { result: one(same_as("input")) }
        attributes { is_int_min_poison("is_int_min_poison"): BoolAttr }
        .modelled(&["is_int_min_poison"])
        .effects(Effects::None)
        .meaning(|m| m.unary(|a| {
            let is_excluded = m.op_as::<Abs>().is_int_min_poison(m) & a.eq(a.signed_min());
            a.slt(0).select(-a, a).poison_if(is_excluded)
        }))
    }
}

define_op! {
    /// The number of bits that are set.
    pub struct CtPop = "llvm.intr.ctpop" {
        operands { input: one(INTS) }
        results { result: one(same_as("input")) }
        .effects(Effects::None)
        .format(UNARY)
        .meaning(|m| m.unary(|a| a.count_ones()))
    }
}

define_op! {
    /// Counts the zeros above the highest set bit. For zero the result is the bit width, or poison
    /// if `is_zero_poison` is set.
    pub struct CountLeadingZeros = "llvm.intr.ctlz" {
        operands { input: one(INTS) }
        results { result: one(same_as("input")) }
        attributes { is_zero_poison("is_zero_poison"): BoolAttr }
        .modelled(&["is_zero_poison"])
        .effects(Effects::None)
        .meaning(|m| m.unary(|a| {
            a.leading_zeros().poison_if(m.op_as::<CountLeadingZeros>().is_zero_poison(m) & a.eq(0))
        }))
    }
}

define_op! {
    /// Counts the zeros below the lowest set bit. For zero the result is the bit width, or poison
    /// if `is_zero_poison` is set.
    pub struct CountTrailingZeros = "llvm.intr.cttz" {
        operands { input: one(INTS) }
        results { result: one(same_as("input")) }
        attributes { is_zero_poison("is_zero_poison"): BoolAttr }
        .modelled(&["is_zero_poison"])
        .effects(Effects::None)
        .meaning(|m| m.unary(|a| {
            a.trailing_zeros().poison_if(m.op_as::<CountTrailingZeros>().is_zero_poison(m) & a.eq(0))
        }))
    }
}

macro_rules! funnel_shift {
    ($(#[doc = $doc:expr])* $op:ident = $name:literal $($rest:tt)*) => {
        define_op! {
            $(#[doc = $doc])*
            pub struct $op = $name {
                operands { high: one(INTS), low: one(same_as("high")), amount: one(same_as("high")) }
                results { result: one(same_as("high")) }
                .effects(Effects::None)
                .format("`(` $high `,` $low `,` $amount `)` attr-dict `:` functional-type(operands, results)")
                $($rest)*
            }
        }
    };
}

funnel_shift! {
    /// Funnel shift left: concatenates `high` and `low`, shifts left by `amount` modulo the width,
    /// and returns the high half.
    Fshl = "llvm.intr.fshl"
    .meaning(|m| m.ternary(|high, low, amount| {
        let width = amount.like(amount.width().into());
        high.shl(amount.urem(width)) | low.lshr(width - amount.urem(width))
    }))
}

funnel_shift! {
    /// Funnel shift right: concatenates `high` and `low`, shifts right by `amount` modulo the
    /// width, and returns the low half.
    Fshr = "llvm.intr.fshr"
    .meaning(|m| m.ternary(|high, low, amount| {
        let width = amount.like(amount.width().into());
        high.shl(width - amount.urem(width)) | low.lshr(amount.urem(width))
    }))
}

define_op! {
    /// Assumes that `condition` and every operand bundle hold. Otherwise the behavior is undefined.
    /// The bundles include `"nonnull"(%p)`, `"noundef"(%x)`, `"align"(%p, %bytes)`, and
    /// `"align"(%p, %bytes, %offset)`, which is about the address minus the offset.
    ///
    /// ```mlir
    /// llvm.intr.assume %condition : i1
    /// ```
    pub struct Assume = "llvm.intr.assume" {
        operands { condition: one(I1), bundle_operands: many(ANY) }
        options {
            bundle_sizes("op_bundle_sizes"): Sizes,
            bundle_tags("op_bundle_tags"): Optional<ArrayAttr>,
        }
        .verify(|m, op| Assume(op).bundles(m).verify(m, op))
        .meaning(|m| {
            m.undefined_if(!m.operand(0).defined(), "an assumption does not hold");
            m.op_as::<Assume>().bundles(m).iter().for_each(|(tag, operands)| assume(m, tag, operands));
        })
        .modelled(&["op_bundle_sizes", "op_bundle_tags"])
        .hooks(calls::parse_assume, calls::print_assume)
    }
}

impl Assume {
    /// The operand bundles.
    pub fn bundles(self, m: &Module) -> bundle::Bundles<'_> {
        bundle::Bundles::new(self.bundle_operands(m), self.bundle_sizes(m), self.bundle_tags(m))
    }
}

fn assume(m: &Core<'_>, tag: Attr, operands: &[Value]) {
    let is_int = |&value: &Value| m.int_width(m.type_of(value)).is_some();
    let starts_with_pointer = operands.first().is_some_and(|&it| is_ptr(m, m.type_of(it)));
    match (m.as_string(tag).map_or(&[][..], |tag| m.bytes(tag)), operands) {
        (b"ignore" | b"cold", _) => {}
        (b"noundef", &[value]) => m.value(value).scalars().iter().for_each(|it| _ = it.defined()),
        (b"nonnull", &[pointer]) if starts_with_pointer => {
            let is_null = m.value(pointer).defined().is_null();
            m.undefined_if(is_null, "a pointer that is assumed not to be null is null");
        }
        (b"dereferenceable", &[pointer, bytes]) if starts_with_pointer && is_int(&bytes) => {
            let (pointer, bytes) = (m.value(pointer).defined(), m.value(bytes).defined().zext(64));
            let is_false = bytes.ne(0) & !pointer.is_dereferenceable(bytes);
            m.undefined_if(is_false, "a pointer is not dereferenceable as is assumed");
        }
        (b"align", [pointer, numbers @ ..])
            if starts_with_pointer
                && numbers.len() <= 2
                && numbers.iter().all(is_int)
                && let Some(bytes) =
                    numbers.first().and_then(|&it| m.value(it).defined().known())
                && bytes.is_power_of_two() =>
        {
            let offset = numbers.get(1).map_or(m.int(64, 0), |&it| m.value(it).defined().sext(64));
            let start = m.value(*pointer).defined().offset_by(-offset);
            m.undefined_if(!start.is_aligned(bytes), "a pointer is not aligned as is assumed");
        }
        _ => m.opaque("op_bundle_tags", Some(tag)),
    }
}

define_op! {
    /// Aborts the program.
    pub struct Trap = "llvm.intr.trap" {
        .format("attr-dict")
        .meaning(|m| m.abort())
    }
}
