//! `memref.copy`, for any layouts and ranks.

use pebble_ir::meaning::{Core, Term, Val};

use super::super::CopyElements;
use super::unranked::AnyRank;

/// The highest rank for which the dimensions are unrolled. Higher ranks use a loop over the
/// dimensions, as unranked memrefs do.
const MOST_UNROLLED: u64 = 8;

pub(in crate::memref) fn copy<'m>(m: &Core<'m>) {
    let op = m.op_as::<CopyElements>();
    let (from, to) = (AnyRank::of(m, op.source(m)), AnyRank::of(m, op.target(m)));
    let differ = "the memrefs of a copy have different shapes";
    m.undefined_if(from.rank(m).ne(to.rank(m)), differ);

    let start = [m.int(64, 1), m.bool(true)];
    let [count, is_contiguous] = dimensions(m, &from, start, |index, [count, is_contiguous]| {
        let size = from.size(m, index).defined();
        m.undefined_if(size.ne(to.size(m, index).defined()), differ);
        let follows = |memref| count.eq(stride(m, memref, index));
        [count * size.zext(64), is_contiguous & (size.eq(1) | (follows(&from) & follows(&to)))]
    });
    let element = from.start().element.size() as i64;
    m.when(count.ne(0), || {
        let [source, target] = [&from, &to].map(|it| it.start().address_unchecked(m, &[]));
        m.when(is_contiguous, || {
            let bytes = count * element;
            m.undefined_if(target.overlaps_partly(source, bytes), "the memrefs of a copy overlap");
            m.copy(target, source, bytes);
        });
        let copy_element = |position: Term<'m>, []: [Term<'m>; 0]| {
            let start = [position, position.like(0), position.like(0)];
            let [_, read, written] = dimensions(m, &from, start, |index, [rest, read, written]| {
                let size = from.size(m, index).value.zext(64);
                let step = |memref| rest.urem(size) * stride(m, memref, index) * element;
                [rest.udiv(size), read + step(&from), written + step(&to)]
            });
            m.copy(target.offset_by(written), source.offset_by(read), position.like(element));
            []
        };
        m.when(!is_contiguous, || [] = repeat(m, count, [], copy_element));
    });
}

fn stride<'m>(m: &Core<'m>, memref: &AnyRank<'m>, index: Term<'m>) -> Term<'m> {
    memref.stride(m, index).defined().sext(64)
}

/// Passes `state` through `step` for each dimension of `memref`, from the last to the first.
fn dimensions<'m, const N: usize>(
    m: &Core<'m>,
    memref: &AnyRank<'m>,
    state: [Term<'m>; N],
    step: impl Fn(Term<'m>, [Term<'m>; N]) -> [Term<'m>; N],
) -> [Term<'m>; N] {
    let rank = memref.rank(m);
    match rank.known() {
        Some(known @ ..=MOST_UNROLLED) => {
            (0..known as i64).rev().fold(state, |state, index| step(rank.like(index), state))
        }
        _ => repeat(m, rank, state, |done, state| step(rank - 1 - done, state)),
    }
}

/// Emits a loop that passes `state` through `step` for each number below `count`.
fn repeat<'m, const N: usize>(
    m: &Core<'m>,
    count: Term<'m>,
    state: [Term<'m>; N],
    step: impl Fn(Term<'m>, [Term<'m>; N]) -> [Term<'m>; N],
) -> [Term<'m>; N] {
    let pack = |done: Term<'m>, state: [Term<'m>; N]| -> Vec<Val<'m>> {
        [done].into_iter().chain(state).map(Val::from).collect()
    };
    let start = pack(count.like(0), state);
    let (head, body, exit) = (m.label_like(&start), m.label([]), m.label([]));
    m.jump(head.with(&start));
    let current = m.resume(head);
    let (done, state) =
        (current[0].at(0).value, std::array::from_fn(|at| current[at + 1].at(0).value));
    m.branch(done.ult(count), body.with(&[]), exit.with(&[]));
    m.resume(body);
    let next = pack(done + 1, step(done, state));
    m.jump(head.with(&next));
    m.resume(exit);
    state
}
