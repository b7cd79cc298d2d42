//! The meanings of the functions of `<string.h>` that LLVM rewrites most, and of `abs` and `ffs`.

use pebble_ir::meaning::{Core, Meaning, Scalar, Sort, Term};

pub(super) fn externals(name: &str) -> Option<Meaning> {
    Some(match name {
        "memcpy" => |m| {
            let (to, from, len) = (argument(m, 0), argument(m, 1), size(m, 2));
            m.undefined_if(to.overlaps_partly(from, len), "the ranges of a memcpy overlap");
            m.copy(to, from, len);
            m.set_result(to);
        },
        "memmove" => |m| {
            m.copy(argument(m, 0), argument(m, 1), size(m, 2));
            m.set_result(argument(m, 0));
        },
        "memset" => |m| {
            let byte = m.operand(1).scalar();
            m.fill(argument(m, 0), byte.value.trunc(8).poison_if(byte.poison), size(m, 2));
            m.set_result(argument(m, 0));
        },
        "memcmp" => |m| compare_memory(m, m.choose(31, m.bool(true)).zext(32)),
        "bcmp" => |m| compare_memory(m, m.choose(32, m.bool(true))),
        "strcmp" => |m| compare_strings(m, m.int(64, -1)),
        "strncmp" => |m| compare_strings(m, size(m, 2)),
        "strlen" => |m| m.set_result(string_length(m, argument(m, 0), m.int(64, -1))),
        "strnlen" => |m| m.set_result(string_length(m, argument(m, 0), size(m, 1))),
        "memchr" => |m| find(m, size(m, 2), |index| index, false),
        "memrchr" => |m| find(m, size(m, 2), |index| size(m, 2) - index - 1, false),
        "strchr" => |m| find(m, m.int(64, -1), |index| index, true),
        "abs" | "labs" | "llabs" => |m| {
            m.unary(|a| a.slt(0).select(-a, a).poison_if(a.slt(0) & (-a).slt(0)));
        },
        "ffs" | "ffsl" | "ffsll" => {
            |m| m.unary(|a| a.eq(0).select(a, a.trailing_zeros() + 1).zext(32))
        }
        _ => return None,
    })
}

fn argument<'m>(m: &Core<'m>, index: usize) -> Term<'m> {
    m.operand(index).defined()
}

fn size<'m>(m: &Core<'m>, index: usize) -> Term<'m> {
    argument(m, index).zext(64)
}

fn byte<'m>(m: &Core<'m>, start: Term<'m>, index: Term<'m>) -> Scalar<'m> {
    m.load(start.offset_by(index), &Sort::Bits(8).into()).scalar()
}

/// Returns the first index below `most` at which `look` says to stop, and the value that `look`
/// returned there. If there is none, returns `most` and 0.
fn search<'m>(
    m: &Core<'m>,
    most: Term<'m>,
    look: impl FnOnce(Term<'m>) -> (Term<'m>, Scalar<'m>),
) -> (Term<'m>, Scalar<'m>) {
    let (test, body) = (m.label([Sort::WORD.into()]), m.label([]));
    let done = m.label([Sort::WORD.into(), Sort::Bits(32).into()]);
    m.jump(test.with(&[m.int(64, 0).into()]));
    let index = m.resume(test)[0].scalar().value;
    m.branch(index.ult(most), body.with(&[]), done.with(&[index.into(), m.int(32, 0).into()]));
    m.resume(body);
    let (stops, found) = look(index);
    m.branch(stops, done.with(&[index.into(), found.into()]), test.with(&[(index + 1).into()]));
    let end = m.resume(done);
    (end[0].scalar().value, end[1].scalar())
}

/// The number of bytes before the first zero, or `most` if that is less.
pub(super) fn string_length<'m>(m: &Core<'m>, string: Term<'m>, most: Term<'m>) -> Term<'m> {
    search(m, most, |index| (byte(m, string, index).defined().eq(0), m.int(32, 0).into())).0
}

/// Searches for the byte in the second argument, and sets the result to its address or to null.
/// `place` maps the step number to the offset to examine.
fn find<'m>(
    m: &Core<'m>,
    most: Term<'m>,
    place: impl Fn(Term<'m>) -> Term<'m>,
    ends_at_zero: bool,
) {
    let (start, wanted) = (argument(m, 0), argument(m, 1).trunc(8));
    let (index, is_found) = search(m, most, |index| {
        let byte = byte(m, start, place(index)).defined();
        (byte.eq(wanted) | (ends_at_zero & byte.eq(0)), byte.eq(wanted).zext(32).into())
    });
    let null = m.zero(&Sort::Pointer.into()).scalar().value;
    m.set_result(is_found.value.ne(0).select(start.offset_by(place(index)), null));
}

fn compare_memory<'m>(m: &Core<'m>, magnitude: Term<'m>) {
    let len = size(m, 2);
    for index in 0..2 {
        let is_outside = !m.operand(index).scalar().value.is_dereferenceable(len);
        let is_bad = len.ne(0) & (is_outside | m.operand(index).scalar().poison);
        m.undefined_if(is_bad, "memory is accessed out of bounds");
    }
    compare(m, len, false, magnitude);
}

fn compare_strings<'m>(m: &Core<'m>, most: Term<'m>) {
    (0..2).for_each(|index| _ = argument(m, index));
    compare(m, most, true, m.choose(31, m.bool(true)).zext(32));
}

/// Compares bytes. C specifies only the sign of the result, so `magnitude` supplies its size. If
/// `magnitude` is 0, the result is the difference of the bytes.
fn compare<'m>(m: &Core<'m>, most: Term<'m>, ends_at_zero: bool, magnitude: Term<'m>) {
    let (_, difference) = search(m, most, |index| {
        let [a, b] = [0, 1].map(|at| byte(m, m.operand(at).scalar().value, index));
        let (poison, difference) = (a.poison | b.poison, a.value.zext(32) - b.value.zext(32));
        (poison | difference.ne(0) | (ends_at_zero & a.value.eq(0)), difference.poison_if(poison))
    });
    let Scalar { value, poison } = difference;
    let chosen = value.slt(0).select(-magnitude, magnitude);
    m.set_result((value.eq(0) | magnitude.eq(0)).select(value, chosen).poison_if(poison));
}
