//! The operations on rows, written as plain loops over arrays for the compiler to turn into vector code.
//!
//! All of it is inlined into [`execute`], which is compiled once for each set of vector instructions. A
//! lane holds its value zero-extended.

use std::cell::Cell;

use pebble_ir::meaning::code::{BinaryOp, Expr, UnaryOp, word_mask};

use super::BATCH;
use super::schedule::{Row, Step, size_class};
use crate::scalar::{float, primitives};

/// The number of lanes that a loop handles at once. This many bytes fill the widest vector
/// register.
const CHUNK: usize = 64;
const VECTOR_BYTES: usize = 64;

/// The rows of one lane type, aligned for vector instructions.
pub struct Pool<T> {
    lanes: Vec<T>,
    start: usize,
}

impl<T: Lane> Pool<T> {
    fn new(rows: usize) -> Pool<T> {
        let lanes = vec![T::default(); if rows == 0 { 0 } else { rows * BATCH + VECTOR_BYTES }];
        Pool {
            start: lanes.as_ptr().align_offset(VECTOR_BYTES).min(VECTOR_BYTES).min(lanes.len()),
            lanes,
        }
    }

    #[inline(always)]
    pub fn row(&mut self, row: Row) -> &mut [T] {
        &mut self.lanes[self.start + row.index * BATCH..][..BATCH]
    }

    #[inline(always)]
    fn view(&mut self, chunks: usize) -> View<'_, T> {
        let all = self.lanes[self.start..].as_chunks_mut().0;
        View { all: Cell::from_mut(all).as_slice_of_cells(), chunks }
    }
}

/// The rows of each size class.
pub struct Pools(pub Pool<u8>, pub Pool<u16>, pub Pool<u32>, pub Pool<u64>);

impl Pools {
    pub fn new([a, b, c, d]: [usize; 4]) -> Pools {
        Pools(Pool::new(a), Pool::new(b), Pool::new(c), Pool::new(d))
    }
}

/// Evaluates `$body` with `$name` bound to the member of `$all` that holds `$row`.
macro_rules! by_size {
    ($row:expr, $name:pat in ($($borrow:tt)*) $all:expr => $body:expr) => {
        match size_class($row.sort) {
            0 => { let $name = $($borrow)* $all.0; $body }
            1 => { let $name = $($borrow)* $all.1; $body }
            2 => { let $name = $($borrow)* $all.2; $body }
            _ => { let $name = $($borrow)* $all.3; $body }
        }
    };
}
pub(super) use by_size;

type Chunks<'a, T> = &'a [Cell<[T; CHUNK]>];

/// The first chunks of each row of a pool. Cells let a step write a row that it also reads.
#[derive(Clone, Copy)]
struct View<'a, T> {
    all: Chunks<'a, T>,
    chunks: usize,
}

impl<'a, T> View<'a, T> {
    #[inline(always)]
    fn row(self, row: Row) -> Chunks<'a, T> {
        &self.all[row.index * (BATCH / CHUNK)..][..self.chunks]
    }
}

type Views<'a> = (View<'a, u8>, View<'a, u16>, View<'a, u32>, View<'a, u64>);

/// Runs `steps` on the first `len` lanes. No loop runs for more than `patience` laps.
///
/// `looped` is called after each loop with its steps, its number of laps, and whether it was cut
/// off.
#[multiversion::multiversion(targets(
    "x86_64+avx512f+avx512bw+avx512vl+avx512dq",
    "x86_64+avx2+fma",
    "x86_64+sse4.2",
))]
pub fn execute(
    steps: &[Step],
    pools: &mut Pools,
    len: usize,
    patience: u64,
    looped: &mut dyn FnMut(std::ops::Range<usize>, u64, bool),
) {
    let chunks = len.div_ceil(CHUNK);
    let views =
        (pools.0.view(chunks), pools.1.view(chunks), pools.2.view(chunks), pools.3.view(chunks));
    let (mut next, mut laps) = (0, 1);
    let mut resume = None;
    while let Some(step) = steps.get(next) {
        next += 1;
        match *step {
            Step::Apply(to, expr) => apply(&views, to, expr),
            Step::Copy(to, from) => {
                by_size!(to, view in () views => map(view.row(to), view.row(from), |a| a))
            }
            Step::Lap { again, commits, start, most_laps } => {
                let goes_on = any(views.0.row(again));
                if goes_on && laps < most_laps.min(patience) {
                    laps += 1;
                    resume = Some((next + commits, start));
                } else {
                    looped(start..next + commits, std::mem::replace(&mut laps, 1), goes_on);
                    next += commits;
                }
            }
        }
        if let Some((_, start)) = resume.take_if(|(end, _)| *end == next) {
            next = start;
        }
    }
}

#[inline(always)]
fn apply(views: &Views<'_>, to: Row, expr: Expr<Row>) {
    use UnaryOp::{FloatFromBits, FloatToBits, SignExtend, Truncate, ZeroExtend};
    match expr {
        Expr::Select(condition, a, b) => {
            by_size!(to, view in () views => select(view.row(to), views.0.row(condition), view.row(a), view.row(b)))
        }
        Expr::Binary(op, a, b) if op.is_float() => {
            each_lane(views, to, [a, b], &|[x, y]| primitives::binary(op, a.sort, x, y))
        }
        Expr::Fma(a, b, c) => {
            each_lane(views, to, [a, b, c], &|all| float::fma(float::format(to.sort), all))
        }
        Expr::Binary(op, a, b) if op.is_comparison() => {
            by_size!(a, view in () views => compare(op, a.sort.width(), views.0.row(to), view.row(a), view.row(b)))
        }
        Expr::Binary(op, a, b) => {
            by_size!(a, view in () views => Lane::arithmetic(op, a.sort.width(), view.row(to), view.row(a), view.row(b)))
        }
        Expr::Unary(op @ (ZeroExtend | SignExtend | Truncate | FloatToBits | FloatFromBits), a) => {
            let sign = if op == SignExtend { 1 << (a.sort.width() - 1) } else { 0 };
            let mask = word_mask(to.sort.width());
            by_size!(a, from in () views => by_size!(to, view in () views => resize(view.row(to), from.row(a), sign, mask)))
        }
        Expr::Unary(op, a) => {
            each_lane(views, to, [a], &|[x]| primitives::unary(op, a.sort, to.sort, x))
        }
    }
}

/// The fallback for floats: applies the scalar engine's operation to each lane.
#[inline(never)]
fn each_lane<const N: usize>(
    views: &Views<'_>,
    to: Row,
    operands: [Row; N],
    operation: &dyn Fn([u64; N]) -> u64,
) {
    for chunk in 0..views.0.chunks {
        let read = |row: Row| by_size!(row, view in () views => view.row(row)[chunk].get().map(Lane::word));
        let operands = operands.map(read);
        let result: [u64; CHUNK] =
            std::array::from_fn(|lane| operation(operands.each_ref().map(|row| row[lane])));
        by_size!(to, view in () views => view.row(to)[chunk].set(result.map(Lane::low)));
    }
}

#[inline(always)]
fn any(row: Chunks<'_, u8>) -> bool {
    row.iter().any(|chunk| chunk.get() != [0; CHUNK])
}

#[inline(always)]
fn map<A: Lane, R: Lane>(to: Chunks<'_, R>, a: Chunks<'_, A>, f: impl Fn(A) -> R) {
    zip(to, a, a, |a, _| f(a));
}

#[inline(always)]
fn zip<A: Lane, R: Lane>(
    to: Chunks<'_, R>,
    a: Chunks<'_, A>,
    b: Chunks<'_, A>,
    f: impl Fn(A, A) -> R,
) {
    for (to, (a, b)) in to.iter().zip(a.iter().zip(b)) {
        let (a, b, mut result) = (a.get(), b.get(), [R::default(); CHUNK]);
        for lane in 0..CHUNK {
            result[lane] = f(a[lane], b[lane]);
        }
        to.set(result);
    }
}

#[inline(always)]
fn select<T: Lane>(
    to: Chunks<'_, T>,
    conditions: Chunks<'_, u8>,
    a: Chunks<'_, T>,
    b: Chunks<'_, T>,
) {
    for ((to, conditions), (a, b)) in to.iter().zip(conditions).zip(a.iter().zip(b)) {
        let (conditions, a, mut result) = (conditions.get(), a.get(), b.get());
        for lane in 0..CHUNK {
            let set = T::low(u64::from(conditions[lane]).wrapping_neg());
            result[lane] = result[lane] ^ ((result[lane] ^ a[lane]) & set);
        }
        to.set(result);
    }
}

#[inline(always)]
fn compare<T: Lane>(
    op: BinaryOp,
    width: u32,
    to: Chunks<'_, u8>,
    a: Chunks<'_, T>,
    b: Chunks<'_, T>,
) {
    let sign = T::low(1 << (width - 1));
    match op {
        BinaryOp::Eq => zip(to, a, b, |a, b| u8::from(a == b)),
        BinaryOp::Ult => zip(to, a, b, |a, b| u8::from(a < b)),
        _ => zip(to, a, b, |a, b| u8::from((a ^ sign) < (b ^ sign))),
    }
}

/// Extends or truncates. `sign` is the bit to copy upward, or zero.
#[inline(always)]
fn resize<A: Lane, R: Lane>(to: Chunks<'_, R>, a: Chunks<'_, A>, sign: u64, mask: u64) {
    let (sign, mask) = (R::low(sign), R::low(mask));
    map(to, a, |a| (R::low(a.word()) ^ sign).minus(sign) & mask);
}

pub trait Lane:
    Copy + Default + Ord + std::ops::BitXor<Output = Self> + std::ops::BitAnd<Output = Self>
{
    fn low(word: u64) -> Self;
    fn word(self) -> u64;
    fn minus(self, other: Self) -> Self;
    fn arithmetic(
        op: BinaryOp,
        width: u32,
        to: &[Cell<[Self; CHUNK]>],
        a: &[Cell<[Self; CHUNK]>],
        b: &[Cell<[Self; CHUNK]>],
    );
}

/// Divides two numbers below 2¹⁶ using floats, because vector units have no integer division.
#[inline(always)]
fn short_quotient(a: u16, b: u16) -> u32 {
    /// Adding this leaves the nearest integer in the low bits.
    const ROUNDER: f32 = 12_582_912.0;
    // The extra half keeps the exact quotient far enough from a whole number to outweigh the rounding.
    (((f32::from(a) + 0.5) / f32::from(b) - 0.5) + ROUNDER).to_bits()
}

macro_rules! lanes {
    ($($lane:ident $signed:ident $double:ident $signed_double:ident;)*) => {$(
        impl Lane for $lane {
            #[inline(always)]
            fn low(word: u64) -> $lane {
                word as $lane
            }

            #[inline(always)]
            fn word(self) -> u64 {
                self.into()
            }

            #[inline(always)]
            fn minus(self, other: $lane) -> $lane {
                self.wrapping_sub(other)
            }

            #[inline(always)]
            fn arithmetic(op: BinaryOp, width: u32, to: Chunks<'_, $lane>, a: Chunks<'_, $lane>, b: Chunks<'_, $lane>) {
                use BinaryOp::*;
                let (mask, sign, last) = (word_mask(width) as $lane, (1u64 << (width - 1)) as $lane, width as $lane - 1);
                let signed = |a: $lane| (a ^ sign).wrapping_sub(sign) as $signed;
                match op {
                    Add => zip(to, a, b, |a, b| a.wrapping_add(b) & mask),
                    Sub => zip(to, a, b, |a, b| a.wrapping_sub(b) & mask),
                    Mul => zip(to, a, b, |a, b| a.wrapping_mul(b) & mask),
                    And => zip(to, a, b, |a, b| a & b),
                    Or => zip(to, a, b, |a, b| a | b),
                    Xor => zip(to, a, b, |a, b| a ^ b),
                    Shl => zip(to, a, b, |a, b| if b > last { 0 } else { a.wrapping_shl(b as u32) & mask }),
                    LShr => zip(to, a, b, |a, b| if b > last { 0 } else { a.wrapping_shr(b as u32) }),
                    AShr => zip(to, a, b, |a, b| signed(a).wrapping_shr(b.min(last) as u32) as $lane & mask),
                    // With one factor moved to the top of its lane, the high half starts at a fixed bit.
                    UMulHigh => zip(to, a, b, |a, b| {
                        let a = a.wrapping_shl($lane::BITS - width);
                        (($double::from(a) * $double::from(b)) >> $lane::BITS) as $lane
                    }),
                    SMulHigh => zip(to, a, b, |a, b| {
                        let a = a.wrapping_shl($lane::BITS - width) as $signed;
                        (($signed_double::from(a) * $signed_double::from(signed(b))) >> $lane::BITS) as $lane & mask
                    }),
                    UDiv | URem | SDiv | SRem => {
                        let sign = if matches!(op, SDiv | SRem) { sign } else { 0 };
                        let is_remainder = matches!(op, URem | SRem);
                        zip(to, a, b, #[inline(always)] |a, b| {
                            let negate = |x: $lane, when: $lane| if when & sign != 0 { x.wrapping_neg() & mask } else { x };
                            let (x, y) = (negate(a, a), negate(b, b));
                            let quotient = match $lane::BITS {
                                ..=16 => short_quotient(x as u16, y as u16) as $lane,
                                _ => x / y.max(1),
                            };
                            let remainder = negate(x.wrapping_sub(quotient.wrapping_mul(y)), a);
                            if is_remainder { remainder } else { negate(if y == 0 { mask } else { quotient }, a ^ b) }
                        })
                    }
                    _ => unreachable!("{op:?} is a comparison or works on floats"),
                }
            }
        }
    )*};
}

lanes! {
    u8 i8 u16 i16;
    u16 i16 u32 i32;
    u32 i32 u64 i64;
    u64 i64 u128 i128;
}

#[cfg(test)]
mod tests {
    use pebble_ir::meaning::Sort;
    use rand::{Rng, SeedableRng};

    use super::*;
    use crate::Datum;

    fn agrees(op: BinaryOp, width: u32, operands: &[(u64, u64)]) {
        let row = |index, width| Row { sort: Sort::Bits(width), index };
        let (a, b, to) =
            (row(0, width), row(1, width), row(2, if op.is_comparison() { 1 } else { width }));
        let mut pools = Pools::new([3; 4]);
        for batch in operands.chunks(BATCH) {
            for (lane, &(x, y)) in batch.iter().enumerate() {
                by_size!(a, pool in (&mut) pools => (pool.row(a)[lane], pool.row(b)[lane]) = (Lane::low(x), Lane::low(y)));
            }
            execute(
                &[Step::Apply(to, Expr::Binary(op, a, b))],
                &mut pools,
                batch.len(),
                0,
                &mut |_, _, _| {},
            );
            for (lane, &(x, y)) in batch.iter().enumerate() {
                let found = by_size!(to, pool in (&mut) pools => pool.row(to)[lane].word());
                assert_eq!(Some(found), op.on_words(width, x, y), "{op:?} {x} {y} at i{width}");
            }
        }
    }

    #[test]
    fn kernels_agree_with_the_scalar_primitives() {
        let mut random = rand::rngs::SmallRng::seed_from_u64(1);
        for width in 1..=64 {
            let edges = Datum::edges(Sort::Bits(width))
                .into_iter()
                .filter_map(|edge| edge.bits()?.to_u64());
            let values: Vec<_> = match width {
                ..=8 => (0..1 << width).collect(),
                _ => edges
                    .chain((0..80).map(|shift| {
                        (random.random::<u64>() & word_mask(width)) >> (shift % width)
                    }))
                    .collect(),
            };
            let operands: Vec<_> =
                values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b))).collect();
            primitives::INTEGER_OPS.into_iter().for_each(|op| agrees(op, width, &operands));
        }
    }

    #[test]
    fn short_quotients_are_exact_on_both_sides_of_every_multiple() {
        for b in 1..=u16::MAX {
            for multiple in (b..=u16::MAX).step_by(b.into()) {
                for a in [multiple - 1, multiple, u16::MAX] {
                    assert_eq!(short_quotient(a, b) as u16, a / b, "{a} / {b}");
                }
            }
        }
    }
}
