//! The canonicalization patterns of `pebble`. They remove run-time checks that cannot fail, and
//! never remove a possible trap.

use pebble_conversion::{MatchResult, Pattern, Rewriter};
use pebble_ir::{Op, OpKind, OpState, Value};

use super::range::Range;
use super::{
    Add, Assert, Cast, Cmp, Const, CopyValue, Div, Element, Len, Local, Mul, Neg, Predicate, Rem,
    Shl, Shr, Slice, Store, Sub, TrapKind, WrappingSub, can_trap, constant,
};
use crate::arith::{self, OverflowFlags};

/// The patterns that `--canonicalize` applies to this dialect.
pub fn canonicalizations() -> Vec<Pattern> {
    vec![
        unchecked::<Add, arith::AddI>(|a, b| no_signed_wrap(arith::AddI::new(a, b))),
        unchecked::<Sub, arith::SubI>(|a, b| no_signed_wrap(arith::SubI::new(a, b))),
        unchecked::<Mul, arith::MulI>(|a, b| no_signed_wrap(arith::MulI::new(a, b))),
        unchecked::<Div, arith::DivSI>(arith::DivSI::new),
        unchecked::<Rem, arith::RemSI>(arith::RemSI::new),
        unchecked::<Shl, arith::ShLI>(arith::ShLI::new),
        unchecked::<Shr, arith::ShRSI>(arith::ShRSI::new),
        Pattern::new("pebble-neg-unchecked", unchecked_neg)
            .generates([arith::Constant::NAME, arith::SubI::NAME])
            .example(MASKED_NEG),
        Pattern::new("pebble-cast-unchecked", unchecked_cast)
            .generates([arith::ExtSI::NAME, arith::TruncI::NAME])
            .example(MASKED_CAST),
        Pattern::new("pebble-cmp-of-bounds", decide_comparison)
            .generates([Const::NAME])
            .example(BOUNDS_OF_BINARY)
            .example(BOUNDS_OF_CHAIN)
            .example(BOUNDS_OF_BOTH)
            .example(BOUNDS_OF_CAST),
        Pattern::new("pebble-assert-true", erase_idle::<Assert>).example(CONSTANT_ASSERT),
        Pattern::new("pebble-element-unused", erase_idle::<Element>).example(UNUSED_ELEMENT),
        Pattern::new("pebble-slice-unused", erase_idle::<Slice>).example(UNUSED_SLICE),
        Pattern::new("pebble-len-of-slice", len_of_slice)
            .generates([WrappingSub::NAME])
            .example(LEN_OF_SLICE),
        Pattern::new("pebble-local-unread", erase_unread_local).example(UNREAD_LOCAL),
        Pattern::new("pebble-copy-to-itself", erase_self_copy).example(SELF_COPY),
    ]
}

fn require_no_trap(rw: &Rewriter<'_>, op: impl Into<Op> + Copy) -> MatchResult {
    match TrapKind::ALL.iter().any(|&kind| can_trap(rw, op, kind)) {
        true => Err("it may trap".into()),
        false => Ok(()),
    }
}

fn no_signed_wrap(state: OpState) -> OpState {
    state.with("overflowFlags", OverflowFlags::NSW)
}

/// Replaces a `Checked` operation that cannot trap with the unchecked `Plain` operation that
/// `plain` describes.
fn unchecked<Checked: OpKind, Plain: OpKind>(plain: fn(Value, Value) -> OpState) -> Pattern {
    let name = format!("{}-unchecked", Checked::NAME.replace('.', "-"));
    let pattern = Pattern::new(name, move |op: Checked, rw| {
        require_no_trap(rw, op)?;
        rw.replace_op_with(op, plain(rw.operand(op, 0), rw.operand(op, 1)));
        Ok(())
    });
    pattern.generates([Plain::NAME]).example(NARROW_OPERANDS.replace("CHECKED", Checked::NAME))
}

fn unchecked_neg(neg: Neg, rw: &mut Rewriter<'_>) -> MatchResult {
    require_no_trap(rw, neg)?;
    let (input, ty) = (neg.input(rw), rw.type_of(neg.result(rw)));
    let zero = arith::int_constant(rw, ty, 0);
    rw.replace_op_with(neg, no_signed_wrap(arith::SubI::new(zero, input)));
    Ok(())
}

fn unchecked_cast(cast: Cast, rw: &mut Rewriter<'_>) -> MatchResult {
    require_no_trap(rw, cast)?;
    let (input, ty) = (cast.input(rw), rw.type_of(cast.result(rw)));
    let state = match rw.int_width(rw.type_of(input)).cmp(&rw.int_width(ty)) {
        std::cmp::Ordering::Less => arith::ExtSI::new(input),
        std::cmp::Ordering::Greater => arith::TruncI::new(input),
        std::cmp::Ordering::Equal => return Err("it folds".into()),
    };
    rw.replace_op_with(cast, state.result(ty));
    Ok(())
}

fn decide_comparison(cmp: Cmp, rw: &mut Rewriter<'_>) -> MatchResult {
    let bounds = |value| Range::of(rw, value).ok_or("an operand is not an integer");
    let (lhs, rhs, predicate) = (bounds(cmp.lhs(rw))?, bounds(cmp.rhs(rw))?, cmp.predicate(rw));
    let (least, greatest) = (lhs.low.cmp(&rhs.high), lhs.high.cmp(&rhs.low));
    let is_decided = match predicate {
        Predicate::Eq | Predicate::Ne => least == greatest,
        _ => predicate.holds(least) == predicate.holds(greatest),
    };
    if !is_decided {
        return Err("the bounds of its operands do not decide it".into());
    }
    let answer = constant(rw, pebble_ir::Type::I1, predicate.holds(least).into());
    rw.replace_op(cmp, &[answer]);
    Ok(())
}

/// Erases an operation whose results are unused and whose check cannot fail.
fn erase_idle<K: OpKind>(op: K, rw: &mut Rewriter<'_>) -> MatchResult {
    if rw.results(op).iter().any(|result| rw.is_used(result)) {
        return Err("its result is used".into());
    }
    require_no_trap(rw, op)?;
    rw.erase_op(op);
    Ok(())
}

fn len_of_slice(len: Len, rw: &mut Rewriter<'_>) -> MatchResult {
    let slice: Slice = rw.defined_by(len.input(rw)).ok_or("the slice is made elsewhere")?;
    rw.replace_op_with(len, WrappingSub::new(slice.high(rw), slice.low(rw)));
    Ok(())
}

fn erase_unread_local(local: Local, rw: &mut Rewriter<'_>) -> MatchResult {
    // The pattern runs again whenever the local loses a use, so each run must be cheap.
    const MOST_STORES: usize = 16;
    let stores: Vec<Op> = rw.users(local.result(rw)).take(MOST_STORES + 1).collect();
    if stores.len() > MOST_STORES || !stores.iter().all(|&user| rw.is::<Store>(user)) {
        return Err("it may be read".into());
    }
    stores.into_iter().for_each(|store| rw.erase_op(store));
    rw.erase_op(local);
    Ok(())
}

fn erase_self_copy(copy: CopyValue, rw: &mut Rewriter<'_>) -> MatchResult {
    if copy.from(rw) != copy.to(rw) {
        return Err("the refs may differ".into());
    }
    rw.erase_op(copy);
    Ok(())
}

const NARROW_OPERANDS: &str = "func.func @f(%a: $U, %b: $T) -> $T {
  %mask = pebble.const $mask : $T
  %narrow = pebble.cast %a : $U to $T
  %masked = pebble.and %b, %mask : $T
  %r = CHECKED ${%narrow, %masked|%masked, %narrow|%narrow, %mask} : $T
  return %r : $T
}";

const MASKED_NEG: &str = "func.func @f(%a: $T) -> $T {
  %c = pebble.const $c : $T
  %b = pebble.${and|shr|wrapping_add} %a, %c : $T
  %r = pebble.neg %b : $T
  return %r : $T
}";

const MASKED_CAST: &str = "func.func @f(%a: $T) -> $U {
  %c = pebble.const $c : $T
  %b = pebble.${and|shr} %a, %c : $T
  %r = pebble.cast %b : $T to $U
  return %r : $U
}";

const BOUNDS_OF_BINARY: &str = "func.func @f(%a: $T) -> i1 {
  %c = pebble.const $c : $T
  %limit = pebble.const $limit : $T
  %b = ${pebble.and|pebble.rem|pebble.div|pebble.shr|arith.andi|arith.remsi|arith.divsi|arith.shrsi} ${%a, %c|%c, %a} : $T
  %r = pebble.cmp ${eq|lt|gt}, %b, %limit : $T
  return %r : i1
}";

const BOUNDS_OF_CHAIN: &str = "func.func @f(%a: i2) -> i1 {
  %c = pebble.const $c : $T
  %limit = pebble.const $limit : $T
  %narrow = pebble.cast %a : i2 to $T
  %b = ${pebble.add|pebble.sub|pebble.mul|pebble.wrapping_add|pebble.wrapping_sub|pebble.wrapping_mul|arith.addi|arith.subi|arith.muli} %c, %narrow : $T
  %r = pebble.cmp ${ne|le|ge}, %b, %limit : $T
  return %r : i1
}";

const BOUNDS_OF_BOTH: &str = "func.func @f(%a: i2, %b: i2) -> i1 {
  %c = pebble.const ${-5|0|5} : i5
  %d = pebble.const ${-2|0|2|3} : i5
  %limit = pebble.const $limit : i5
  %near_a = pebble.cast %a : i2 to i5
  %near_b = pebble.cast %b : i2 to i5
  %x = pebble.add %near_a, %c : i5
  %y = pebble.add %near_b, %d : i5
  %z = pebble.${and|rem|div|shr|mul|sub} %x, %y : i5
  %r = pebble.cmp ${lt|gt}, %z, %limit : i5
  return %r : i1
}";

const BOUNDS_OF_CAST: &str = "func.func @f(%a: i3) -> i1 {
  %limit = pebble.const $limit : i4
  %wide = arith.${extsi|extui} %a : i3 to i8
  %b = arith.trunci %wide : i8 to i4
  %r = pebble.cmp ${eq|ne|lt|le|gt|ge}, %b, %limit : i4
  return %r : i1
}";

const CONSTANT_ASSERT: &str = "func.func @f() {
  %c = pebble.const ${0|1} : i1
  pebble.assert %c, ${overflow|div_by_zero|bounds|shift|assert}
  return
}";

const UNUSED_ELEMENT: &str = "func.func @f(%a: i8) {
  %array = pebble.local : !pebble.ref<!pebble.array<4 x i8>>
  %wide = pebble.cast %a : i8 to i64
  %mask = pebble.const ${-1|0|3|4} : i64
  %i = pebble.and %wide, %mask : i64
  %e = pebble.element %array[%i] : !pebble.ref<!pebble.array<4 x i8>>
  return
}";

const UNUSED_SLICE: &str = "func.func @f(%a: i8) {
  %array = pebble.local : !pebble.ref<!pebble.array<4 x i8>>
  %wide = pebble.cast %a : i8 to i64
  %mask = pebble.const ${-1|0|3|4} : i64
  %low = pebble.and %wide, %mask : i64
  %high = pebble.const ${-1|0|2|3|4|5} : i64
  %s = pebble.slice %array[%low, %high] : !pebble.ref<!pebble.array<4 x i8>>
  return
}";

const LEN_OF_SLICE: &str = "func.func @f(%a: i8, %b: i8) -> i64 {
  %array = pebble.local : !pebble.ref<!pebble.array<4 x i8>>
  %low = pebble.cast %a : i8 to i64
  %high = pebble.cast %b : i8 to i64
  %s = pebble.slice %array[%low, %high] : !pebble.ref<!pebble.array<4 x i8>>
  %n = pebble.len %s : !pebble.slice<i8>
  return %n : i64
}";

const UNREAD_LOCAL: &str = "func.func @f(%a: $T) -> $T {
  %unread = pebble.local : !pebble.ref<$T>
  %read = pebble.local : !pebble.ref<$T>
  pebble.store %a, %unread : $T
  pebble.store %a, %read : $T
  %r = pebble.load %read : $T
  return %r : $T
}";

const SELF_COPY: &str = "func.func @f(%a: $T) -> $T {
  %p = pebble.local : !pebble.ref<$T>
  %q = pebble.local : !pebble.ref<$T>
  pebble.store %a, %p : $T
  pebble.copy ${%p|%q}, %p : $T
  %r = pebble.load %p : $T
  return %r : $T
}";
