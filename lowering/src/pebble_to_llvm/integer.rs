//! Lowers integer operations to `arith` operations, plus those run-time checks that can fail.

use pebble_conversion::{Adaptor, MatchResult, Pattern, Rewriter, TypeConverter};
use pebble_dialects::arith::{self, CmpIPredicate, CmpIPredicate::*};
use pebble_dialects::llvm;
use pebble_dialects::pebble::{self, TrapKind, can_trap};
use pebble_ir::{Int, OpKind, OpState, Value};

use super::{examples, lower, traps};

type Binary = fn(Value, Value) -> OpState;

const CHECK: [&str; 3] = [arith::Constant::NAME, arith::CmpI::NAME, pebble::Assert::NAME];

pub(super) fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    vec![
        lower("to-arith", types, |op: pebble::Const, _, rw| {
            rw.replace_op_with(op, arith::Constant::new(op.value(rw)));
            Ok(())
        })
        .generates([arith::Constant::NAME]),
        plain::<pebble::WrappingAdd, arith::AddI>(types, arith::AddI::new),
        plain::<pebble::WrappingSub, arith::SubI>(types, arith::SubI::new),
        plain::<pebble::WrappingMul, arith::MulI>(types, arith::MulI::new),
        plain::<pebble::And, arith::AndI>(types, arith::AndI::new),
        plain::<pebble::Or, arith::OrI>(types, arith::OrI::new),
        plain::<pebble::Xor, arith::XOrI>(types, arith::XOrI::new),
        lower("to-arith", types, not).generates([arith::Constant::NAME, arith::XOrI::NAME]),
        lower("to-arith", types, |op: pebble::Cmp, args, rw| {
            let predicate = CmpIPredicate::from(op.predicate(rw));
            rw.replace_op_with(op, arith::CmpI::new(args[0], args[1], predicate));
            Ok(())
        })
        .generates([arith::CmpI::NAME]),
        intrinsic::<pebble::Add, llvm::SAddWithOverflow>(types, llvm::SAddWithOverflow::new),
        intrinsic::<pebble::Sub, llvm::SSubWithOverflow>(types, llvm::SSubWithOverflow::new),
        intrinsic::<pebble::Mul, llvm::SMulWithOverflow>(types, llvm::SMulWithOverflow::new),
        lower("portable", types, portable_add)
            .generates([arith::AddI::NAME, arith::XOrI::NAME, arith::AndI::NAME])
            .generates(CHECK),
        lower("portable", types, portable_sub)
            .generates([arith::SubI::NAME, arith::XOrI::NAME, arith::AndI::NAME])
            .generates(CHECK),
        lower("portable", types, portable_mul)
            .generates([arith::MulSIExtended::NAME, arith::ShRSI::NAME])
            .generates(CHECK),
        lower("to-sub", types, neg).generates([arith::Constant::NAME, pebble::Sub::NAME]),
        division::<pebble::Div, arith::DivSI>(types, arith::DivSI::new),
        division::<pebble::Rem, arith::RemSI>(types, arith::RemSI::new),
        shift::<pebble::Shl, arith::ShLI>(types, arith::ShLI::new),
        shift::<pebble::Shr, arith::ShRSI>(types, arith::ShRSI::new),
        lower("to-arith", types, cast)
            .generates([
                arith::ExtSI::NAME,
                arith::TruncI::NAME,
                arith::CmpI::NAME,
                pebble::Assert::NAME,
            ])
            .example(examples::MASKED_CAST),
    ]
}

/// Traps with `kind` unless `predicate` holds of `lhs` and `rhs`.
pub(super) fn require(
    rw: &mut Rewriter<'_>,
    kind: TrapKind,
    (lhs, predicate, rhs): (Value, CmpIPredicate, Value),
) {
    let holds = rw.value(arith::CmpI::new(lhs, rhs, predicate));
    rw.create(pebble::Assert::new(holds, kind));
}

fn constant_like(rw: &mut Rewriter<'_>, like: Value, value: i64) -> Value {
    let ty = rw.type_of(like);
    arith::int_constant(rw, ty, value)
}

fn width(rw: &Rewriter<'_>, value: Value) -> u32 {
    rw.int_width(rw.type_of(value)).expect("the verifier has found an integer")
}

fn plain<From: OpKind, To: OpKind>(types: &TypeConverter, to: Binary) -> Pattern {
    lower("to-arith", types, move |op: From, args, rw| {
        rw.replace_op_with(op, to(args[0], args[1]));
        Ok(())
    })
    .generates([To::NAME])
}

fn not(op: pebble::Not, args: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let ones = constant_like(rw, args[0], -1);
    rw.replace_op_with(op, arith::XOrI::new(args[0], ones));
    Ok(())
}

fn neg(op: pebble::Neg, args: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let zero = constant_like(rw, args[0], 0);
    rw.replace_op_with(op, pebble::Sub::new(zero, args[0]));
    Ok(())
}

/// Lowers a checked operation to an overflow intrinsic. Its flag is true on failure, but
/// `pebble.assert` needs true on success. Branching on the flag directly saves a negation for each
/// checked operation.
fn intrinsic<From: OpKind, To: OpKind>(types: &TypeConverter, to: Binary) -> Pattern {
    lower("to-intrinsic", types, move |op: From, args, rw| {
        rw.require_branches(op)?;
        let ty = llvm::with_overflow_type(rw, rw.type_of(args[0]));
        let pair = rw.value(to(args[0], args[1]).result(ty));
        let [result, overflowed] = [0, 1].map(|index| llvm::extract_value(rw, pair, &[index]));
        traps::branch(rw, op.into(), TrapKind::Overflow, |trap, go_on| {
            llvm::CondBr::new(overflowed, &[], &[], trap, go_on)
        })?;
        rw.replace_op(op, &[result]);
        Ok(())
    })
    .benefit(2)
    .generates([To::NAME, llvm::ExtractValue::NAME, llvm::CondBr::NAME])
    .generates(traps::GENERATED)
}

/// A sum overflows when its sign differs from those of both operands.
fn portable_add(op: pebble::Add, args: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let sum = rw.value(arith::AddI::new(args[0], args[1]));
    require_sign_of_either(rw, sum, [args[0], args[1]]);
    rw.replace_op(op, &[sum]);
    Ok(())
}

/// `a - b` overflows when the sum `(a - b) + b` does.
fn portable_sub(op: pebble::Sub, args: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let difference = rw.value(arith::SubI::new(args[0], args[1]));
    require_sign_of_either(rw, args[0], [difference, args[1]]);
    rw.replace_op(op, &[difference]);
    Ok(())
}

fn require_sign_of_either(rw: &mut Rewriter<'_>, sum: Value, terms: [Value; 2]) {
    let [first, second] = terms.map(|term| rw.value(arith::XOrI::new(sum, term)));
    let differs_from_both = rw.value(arith::AndI::new(first, second));
    let zero = constant_like(rw, sum, 0);
    require(rw, TrapKind::Overflow, (differs_from_both, Sge, zero));
}

/// A product does not overflow when its high half is the sign extension of its low half.
fn portable_mul(op: pebble::Mul, args: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let product = rw.create(arith::MulSIExtended::new(args[0], args[1]));
    let (low, high) = (rw.result(product, 0), rw.result(product, 1));
    let top_bit = i64::from(width(rw, low)) - 1;
    let top_bit = constant_like(rw, low, top_bit);
    let sign = rw.value(arith::ShRSI::new(low, top_bit));
    require(rw, TrapKind::Overflow, (high, Eq, sign));
    rw.replace_op(op, &[low]);
    Ok(())
}

fn division<From: OpKind, To: OpKind>(types: &TypeConverter, to: Binary) -> Pattern {
    lower("to-arith", types, move |op: From, args, rw| {
        let (dividend, divisor) = (args[0], args[1]);
        if can_trap(rw, op, TrapKind::DivByZero) {
            let zero = constant_like(rw, divisor, 0);
            require(rw, TrapKind::DivByZero, (divisor, Ne, zero));
        }
        if can_trap(rw, op, TrapKind::Overflow) {
            let (ty, minimum) = (rw.type_of(dividend), Int::signed_min(width(rw, dividend)));
            let minimum = arith::wide_int_constant(rw, ty, minimum);
            let minus_one = constant_like(rw, divisor, -1);
            let not_minimum = rw.value(arith::CmpI::new(dividend, minimum, Ne));
            let not_minus_one = rw.value(arith::CmpI::new(divisor, minus_one, Ne));
            let fits = rw.value(arith::OrI::new(not_minimum, not_minus_one));
            rw.create(pebble::Assert::new(fits, TrapKind::Overflow));
        }
        rw.replace_op_with(op, to(dividend, divisor));
        Ok(())
    })
    .generates([To::NAME, arith::OrI::NAME])
    .generates(CHECK)
    .example(examples::masked_operand(From::NAME))
}

fn shift<From: OpKind, To: OpKind>(types: &TypeConverter, to: Binary) -> Pattern {
    lower("to-arith", types, move |op: From, args, rw| {
        if can_trap(rw, op, TrapKind::Shift) {
            // Read as unsigned, a negative amount is at least the width.
            let width = width(rw, args[1]);
            let width = constant_like(rw, args[1], width.into());
            require(rw, TrapKind::Shift, (args[1], Ult, width));
        }
        rw.replace_op_with(op, to(args[0], args[1]));
        Ok(())
    })
    .generates([To::NAME])
    .generates(CHECK)
    .example(examples::masked_operand(From::NAME))
}

fn cast(op: pebble::Cast, args: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let (input, from, to) = (args[0], rw.type_of(args[0]), rw.type_of(op.result(rw)));
    let result = match rw.int_width(from).cmp(&rw.int_width(to)) {
        std::cmp::Ordering::Less => rw.value(arith::ExtSI::new(input).result(to)),
        std::cmp::Ordering::Equal => input,
        std::cmp::Ordering::Greater => rw.value(arith::TruncI::new(input).result(to)),
    };
    if can_trap(rw, op, TrapKind::Overflow) {
        let back = rw.value(arith::ExtSI::new(result).result(from));
        require(rw, TrapKind::Overflow, (back, Eq, input));
    }
    rw.replace_op(op, &[result]);
    Ok(())
}
