//! Lowers the powers with an integer exponent that no LLVM intrinsic covers.

use pebble_conversion::{Adaptor, MatchResult, Pattern, Rewriter, TypeConverter};
use pebble_dialects::llvm::{
    self, Add, Bitcast, CopySign, FPExt, FPTrunc, Freeze, ICmp, ICmpPredicate, LShr, Mul, Pow,
    PowI, SExt, SIToFP, Select, Trunc,
};
use pebble_dialects::{math, scf};
use pebble_ir::text::limits;
use pebble_ir::{Builder, Dimension, InsertPoint, OpKind, Type, Value};

use crate::arith_to_llvm::arithmetic_type;
use crate::arith_to_llvm::counterpart::fast_math;
use crate::arith_to_llvm::special::lane_width;
use crate::math_to_libm::elements::Elements;

pub(super) fn patterns(types: &TypeConverter) -> [Pattern; 2] {
    [
        Pattern::converting("math-fpowi-of-any-exponent", types, float_power)
            .benefit(2)
            .generates([FPExt::NAME, SIToFP::NAME, Pow::NAME, CopySign::NAME])
            .generates([Trunc::NAME, Select::NAME, FPTrunc::NAME, SExt::NAME, PowI::NAME])
            .generates(Elements::GENERATED)
            .example(
                "func.func @f(%x: $F, %n: ${i32|i64}) -> $F {
                  %r = math.fpowi %x, %n : $F, ${i32|i64}
                  return %r : $F
                }",
            ),
        Pattern::converting("math-ipowi-to-loop", types, integer_power)
            .generates([scf::While::NAME, scf::Condition::NAME, scf::Yield::NAME])
            .generates([llvm::Constant::NAME, Freeze::NAME, ICmp::NAME, Bitcast::NAME])
            .generates([Trunc::NAME, Mul::NAME, Select::NAME, LShr::NAME, Add::NAME]),
    ]
}

/// Lowers `math.fpowi` with any exponent type. LLVM compiles `powi` only if the exponent is a
/// scalar C `int`.
fn float_power(op: math::FPowI, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let ty = arithmetic_type(rw, rw.type_of(op.lhs(rw)))?;
    let (element, flags) = (rw.element_type(ty), fast_math(rw, op.into()));
    let result = Elements::of(rw, ty)?.map(rw, operands.all(), |rw, scalars| {
        let (base, power) = (scalars[0], scalars[1]);
        let power = match lane_width(rw, rw.type_of(power)) {
            ..32 => rw.value(SExt::new(power).result(Type::I32)),
            32 => power,
            _ => return Ok(by_pow(rw, base, power)),
        };
        Ok(rw.value(PowI::new(base, power).with("fastmathFlags", flags).result(element)))
    })?;
    rw.replace_op(op, &[result]);
    Ok(())
}

fn by_pow(b: &mut Builder<'_>, mut base: Value, power: Value) -> Value {
    let ty = b.type_of(base);
    let is_narrow = lane_width(b, ty) < 64;
    if is_narrow {
        base = b.value(FPExt::new(base).result(Type::F64));
    }
    let exponent = SIToFP::new(power).result(b.type_of(base));
    let exponent = b.value(exponent);
    let value = b.value(Pow::new(base, exponent));
    // A large exponent loses its lowest bit when converted to a float, so fix the sign separately.
    let is_odd = lowest_bit(b, power);
    let signed = b.value(CopySign::new(value, base));
    let result = b.value(Select::new(is_odd, signed, value));
    if is_narrow { b.value(FPTrunc::new(result).result(ty)) } else { result }
}

/// Lowers `math.ipowi` to a square-and-multiply loop, which runs until the remaining exponent is
/// zero in every lane.
fn integer_power(op: math::IPowI, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let ty = arithmetic_type(rw, rw.type_of(op.lhs(rw)))?;
    let lanes = match rw.shape(ty) {
        None => None,
        Some(&[Dimension::Fixed(count)]) if count <= limits::CONSTANT_WIDTH.into() => {
            Some(count as u32)
        }
        Some(_) => return Err("its vectors are scalable, or too long".into()),
    };
    if lane_width(rw, ty) > limits::CONSTANT_WIDTH {
        return Err(
            format!("it needs constants of more than {} bits", limits::CONSTANT_WIDTH).into()
        );
    }
    let one = llvm::constant(rw, ty, 1);
    // Every power of an `i1` is 1 or poison, and an `i1` cannot be shifted by 1.
    if lane_width(rw, ty) == 1 {
        rw.replace_op(op, &[one]);
        return Ok(());
    }
    let [zero, two] = [0, 2].map(|value| llvm::constant(rw, ty, value));
    // Freeze the exponent, since a branch on poison would be undefined behavior.
    let (base, power) = (operands[0], rw.value(Freeze::new(operands[1])));
    let (repeat, [test, body]) = scf::While::build(rw, &[one, base, power], &[ty; 3]);

    rw.go_to_end(test);
    let state = rw.arguments(test).to_vec();
    let mut goes_on = rw.value(ICmp::new(state[2], zero, ICmpPredicate::Ne));
    if let Some(count) = lanes {
        let bits = rw.int_type(count);
        let (mask, none) =
            (rw.value(Bitcast::new(goes_on).result(bits)), llvm::constant(rw, bits, 0));
        goes_on = rw.value(ICmp::new(mask, none, ICmpPredicate::Ne));
    }
    rw.create(scf::Condition::new(goes_on, &state));

    rw.go_to_end(body);
    let [product, square, rest] = [0, 1, 2].map(|index| rw.arguments(body)[index]);
    let is_odd = lowest_bit(rw, rest);
    let multiplied = rw.value(Mul::new(product, square));
    let next =
        [Select::new(is_odd, multiplied, product), Mul::new(square, square), LShr::new(rest, one)];
    let next = next.map(|state| rw.value(state));
    rw.create(scf::Yield::new(&next));

    // With a negative exponent the result rounds to zero, unless the base is -1, 0 or 1.
    rw.go_to(InsertPoint::Before(op.into()));
    let product = rw.result(repeat, 0);
    let successor = rw.value(Add::new(base, one));
    let is_small = rw.value(ICmp::new(successor, two, ICmpPredicate::Ule));
    let reciprocal = rw.value(Select::new(is_small, product, zero));
    let is_negative = rw.value(ICmp::new(power, zero, ICmpPredicate::Slt));
    rw.replace_op_with(op, Select::new(is_negative, reciprocal, product));
    Ok(())
}

fn lowest_bit(b: &mut Builder<'_>, value: Value) -> Value {
    let bit = b.with_element_type(b.type_of(value), Type::I1);
    b.value(Trunc::new(value).result(bit))
}
