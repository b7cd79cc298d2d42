//! The encoding of one byte of memory as terms, and of scalars as sequences of bytes.

use pebble_ir::meaning::code::{BinaryOp, Slot};

use super::terms::{FALSE, Field, Term, Terms};

// The roles of a byte, which say what it is part of. The last byte of an `n`-bit integer has the
// role `INTEGER + n % 8`, and byte `n` of a pointer has the role `POINTER + n`.
const UNINITIALIZED: u64 = 0;
/// A loop has written the byte, and its value is unknown.
const FORGOTTEN: u64 = 1;
/// The byte was written by external code, and may be read as any type.
const FOREIGN: u64 = 2;
const INTEGER: u64 = 8;
const POINTER: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Byte {
    /// Its bits, as a part of a number.
    pub value: Term,
    pub poison: Term,
    role: Term,
    /// The block of the pointer that it is part of, and its part of the offset.
    pub block: Term,
    offset: Term,
}

impl Byte {
    fn new(terms: &Terms, value: Term, poison: Term, role: u64) -> Byte {
        Byte { value, poison, role: terms.int(8, role), block: terms.word(0), offset: value }
    }

    pub fn integer(terms: &Terms, value: Term, poison: Term) -> Byte {
        Byte::new(terms, value, poison, INTEGER)
    }

    pub fn uninitialized(terms: &Terms) -> Byte {
        Byte::new(terms, terms.int(8, 0), FALSE, UNINITIALIZED)
    }

    /// Returns an unknown byte. It has a fresh variable, so two logs that contain one are never
    /// equal.
    pub fn forgotten(terms: &Terms) -> Byte {
        Byte::new(terms, terms.variable(8), FALSE, FORGOTTEN)
    }

    /// Returns the byte that external code left at `place`. Its value as a number and its value as
    /// a pointer are independent, which covers any real relation between them. `block` turns
    /// [`Field::Block`] into a block number.
    pub fn foreign(terms: &Terms, place: [Term; 3], block: impl FnOnce(Term) -> Term) -> Byte {
        let [value, poison, offset, raw] =
            [Field::Value, Field::Poison, Field::Offset, Field::Block]
                .map(|field| terms.given(field, place));
        Byte { block: block(raw), offset, ..Byte::new(terms, value, poison, FOREIGN) }
    }

    /// Byte `index` of a stored integer or pointer.
    pub fn of(terms: &Terms, slot: Slot<Term>, index: u32) -> Byte {
        let width = terms.width(slot.value);
        let part =
            |whole| terms.extract(terms.widen(whole, width.next_multiple_of(8)), 8 * index, 8);
        let byte = Byte::new(
            terms,
            part(slot.value),
            slot.poison,
            role(width, slot.block.is_some(), index),
        );
        let Some(block) = slot.block else { return byte };
        let address = terms.given(Field::AsNumber, [terms.word(0), block, slot.value]);
        let value = terms.select(terms.eq(block, terms.word(0)), byte.value, part(address));
        Byte { value, block, ..byte }
    }

    pub fn select(terms: &Terms, condition: Term, then: Byte, otherwise: Byte) -> Byte {
        let pick = |part: fn(Byte) -> Term| terms.select(condition, part(then), part(otherwise));
        Byte {
            value: pick(|it| it.value),
            poison: pick(|it| it.poison),
            role: pick(|it| it.role),
            block: pick(|it| it.block),
            offset: pick(|it| it.offset),
        }
    }

    fn is(self, terms: &Terms, role: u64) -> Term {
        terms.eq(self.role, terms.int(8, role))
    }

    fn is_at_least(self, terms: &Terms, role: u64) -> Term {
        terms.ule(terms.int(8, role), self.role)
    }

    pub fn is_pointer(self, terms: &Terms) -> Term {
        self.is_at_least(terms, POINTER)
    }

    /// Whether it can be printed, unless it is poison.
    pub fn is_plain(self, terms: &Terms) -> Term {
        terms.or(self.is(terms, INTEGER), self.is(terms, FOREIGN))
    }

    /// Returns the condition that the byte `other` refines this byte.
    pub fn allows(self, terms: &Terms, other: Byte) -> Term {
        let same = |part: fn(Byte) -> Term| terms.eq(part(self), part(other));
        let (ours, theirs) = (self.is(terms, FOREIGN), other.is(terms, FOREIGN));
        // A pointer from outside takes its block from its first byte.
        let is_later = |byte: Byte| byte.is_at_least(terms, POINTER + 1);
        let same_pointer = terms.all([
            terms.any([
                terms.and(same(|it| it.role), self.is_pointer(terms)),
                terms.and(ours, other.is_pointer(terms)),
                terms.and(theirs, self.is_pointer(terms)),
                terms.all([ours, theirs, same(|it| it.value)]),
            ]),
            same(|it| it.offset),
            terms.any([
                same(|it| it.block),
                terms.and(ours, is_later(other)),
                terms.and(theirs, is_later(self)),
            ]),
        ]);
        let unused = terms.binary(BinaryOp::Sub, terms.int(8, 0), self.role);
        let unused = terms.and(unused, terms.int(8, 7));
        let difference = terms.binary(BinaryOp::Xor, self.value, other.value);
        let same_bits = terms.eq(terms.binary(BinaryOp::Shl, difference, unused), terms.int(8, 0));
        let is_integer = terms.and_not(self.is_at_least(terms, INTEGER), self.is_pointer(terms));
        let is_null = |it: Byte| terms.and(it.is_pointer(terms), terms.eq(it.block, terms.word(0)));
        let is_whole = |it: Byte| terms.or(it.is(terms, INTEGER), is_null(it));
        let kept = terms.any([
            self.is(terms, UNINITIALIZED),
            same_pointer,
            terms.all([is_integer, terms.or(same(|it| it.role), theirs), same_bits]),
            terms.all([is_whole(self), is_whole(other), same(|it| it.value)]),
        ]);
        let is_known = terms.not(other.is(terms, FORGOTTEN));
        terms.or(self.poison, terms.and_not(terms.and(kept, is_known), other.poison))
    }
}

fn role(width: u32, is_pointer: bool, index: u32) -> u64 {
    match is_pointer {
        true => POINTER + u64::from(index),
        false => INTEGER + u64::from((width - 8 * index).min(8) % 8),
    }
}

/// The result of loading some bytes.
pub(super) struct Assembled {
    pub slot: Slot<Term>,
    /// The condition that they were stored as another type, or never stored.
    pub is_undef: Term,
    /// The condition that a pointer is read as a number, or a number as a pointer. In the second
    /// case, `slot` is meaningless.
    pub is_punned: Term,
    pub is_forgotten: Term,
    /// The bytes as a number.
    pub number: Term,
}

/// The integer of `width` bits, or the pointer, that `bytes` hold.
pub(super) fn assemble(terms: &Terms, bytes: &[Byte], width: u32, is_pointer: bool) -> Assembled {
    let whole = |part: fn(&Byte) -> Term| {
        let all =
            bytes[1..].iter().fold(part(&bytes[0]), |low, high| terms.concat(part(high), low));
        terms.extract(all, 0, width)
    };
    let any = |test: &dyn Fn(Byte) -> Term| terms.any(bytes.iter().map(|&byte| test(byte)));
    let all = |test: &dyn Fn(Byte, u64) -> Term| {
        terms.all(bytes.iter().zip(0..).map(|(&byte, at)| test(byte, role(width, is_pointer, at))))
    };
    let (number, poison) = (whole(|it| it.value), any(&|it| it.poison));
    let is_forgotten = any(&|it| it.is(terms, FORGOTTEN));
    if !is_pointer {
        let fits = |byte: Byte, role| {
            let is_whole = if role == INTEGER { byte.is_pointer(terms) } else { FALSE };
            terms.any([byte.is(terms, role), byte.is(terms, FOREIGN), is_whole])
        };
        let (is_undef, is_punned) = (terms.not(all(&fits)), any(&|it| it.is_pointer(terms)));
        let slot = Slot { value: number, block: None, poison };
        return Assembled { slot, is_undef, is_punned, is_forgotten, number };
    }
    let block = bytes[0].block;
    let as_stored = all(&|byte, role| terms.and(byte.is(terms, role), terms.eq(byte.block, block)));
    let is_null =
        all(&|byte, _| terms.and(byte.is(terms, INTEGER), terms.eq(byte.value, terms.int(8, 0))));
    let is_undef = any(&|it| it.is(terms, UNINITIALIZED));
    let is_whole = terms.any([as_stored, is_null, all(&|byte, _| byte.is(terms, FOREIGN))]);
    let slot = Slot { value: whole(|it| it.offset), block: Some(block), poison };
    let is_punned = terms.not(terms.any([is_whole, is_undef, is_forgotten]));
    Assembled { slot, is_undef, is_punned, is_forgotten, number }
}
