//! Operations on pointer terms. A pointer is a block and an offset, and has no fixed address.

use super::code::{Address, Inst};
use super::{Sort, Term};

/// Block `n` is given the addresses from `n << ADDRESS_SHIFT` when a program asks for one.
const ADDRESS_SHIFT: i64 = 32;

impl<'m> Term<'m> {
    pub(super) fn pointer(block: Term<'m>, offset: Term<'m>) -> Term<'m> {
        Term {
            code: block.code,
            reg: offset.reg_of(Sort::WORD),
            block: Some(block.reg_of(Sort::WORD)),
        }
    }

    pub(super) fn address(self) -> Address {
        self.code.borrow_mut().check(self.block.is_some(), "a number is used as a pointer");
        Address { block: self.block.unwrap_or(self.reg), offset: self.reg }
    }

    fn parts(self) -> (Term<'m>, Term<'m>) {
        let Address { block, offset } = self.address();
        (Term::new(self.code, block), Term::new(self.code, offset))
    }

    /// The size and alignment of the block pointed into, and whether no other can share its address.
    fn extent(self) -> (Term<'m>, Term<'m>, Term<'m>) {
        let block = self.address().block;
        let code = &mut *self.code.borrow_mut();
        let [size, align, unique] = [Sort::WORD, Sort::WORD, Sort::BOOL].map(|sort| code.reg(sort));
        code.push(Inst::Extent { block, size, align, unique });
        [size, align, unique].map(|reg| Term::new(self.code, reg)).into()
    }

    /// This pointer moved by a 64-bit number of bytes. It stays in its block, and may leave its bounds.
    pub fn offset_by(self, bytes: impl super::IntoTerm<'m>) -> Term<'m> {
        let (block, offset) = self.parts();
        Term::pointer(block, offset + bytes)
    }

    /// Whether this pointer is within its block or just past the end.
    pub fn in_bounds(self) -> Term<'m> {
        self.parts().1.ule(self.extent().0)
    }

    /// Whether this pointer is certain to be a multiple of `align`, a power of two.
    pub fn is_aligned(self, align: u64) -> Term<'m> {
        let low_bits = align.saturating_sub(1) as i64;
        ((self.parts().1 | self.extent().1) & low_bits).eq(0)
    }

    /// Whether the `len` bytes at this pointer and at `other` overlap without being the same bytes.
    pub fn overlaps_partly(self, other: Term<'m>, len: Term<'m>) -> Term<'m> {
        let ((block, a), (other_block, b)) = (self.parts(), other.parts());
        block.eq(other_block) & a.ne(b) & ((a - b).ult(len) | (b - a).ult(len))
    }

    /// The 64-bit address. A check that asks for that of a block is unknown, for it depends on the layout.
    pub fn to_address(self) -> Term<'m> {
        let block = self.parts().0;
        block.ne(0).guard(|when| Inst::InexactIf(when, "the address of a pointer is observed"));
        self.some_address()
    }

    fn some_address(self) -> Term<'m> {
        let (block, offset) = self.parts();
        block.shl(ADDRESS_SHIFT) + offset
    }

    /// The pointer with this address, an integer of any width. A check is unknown unless it is null,
    /// since any other address may hold memory.
    pub fn to_pointer(self) -> Term<'m> {
        let address = self.zext(64);
        let block = address.lshr(ADDRESS_SHIFT);
        address.ne(0).guard(|when| Inst::InexactIf(when, "a pointer is made from an integer"));
        Term::pointer(block, address - block.shl(ADDRESS_SHIFT))
    }

    /// Two integers that compare as these two integers or pointers do.
    ///
    /// `equality` tells that only `==` or `!=` will be asked. Pointers into different blocks are unequal
    /// if one is null and the other in bounds, or if both point at a byte and neither block can be merged
    /// with another. Pointers within the bounds of one block are ordered as unsigned. Any other answer
    /// depends on the layout, and makes a check unknown.
    pub fn comparable(self, other: Term<'m>, equality: bool) -> (Term<'m>, Term<'m>) {
        if self.sort() != Sort::Pointer {
            return (self, other);
        }
        let is_distinct = |pointer: Term<'m>| {
            let ((_, offset), (size, _, unique)) = (pointer.parts(), pointer.extent());
            unique & (offset.ult(size) | offset.eq(0))
        };
        let is_null = |pointer: Term<'m>| (pointer.parts().0 | pointer.parts().1).eq(0);
        let ((block, offset), (other_block, other_offset)) = (self.parts(), other.parts());
        let are_apart = (is_distinct(self) & is_distinct(other))
            | (is_null(self) & other.in_bounds())
            | (is_null(other) & self.in_bounds());
        let are_ordered =
            block.eq(0) | offset.eq(other_offset) | (self.in_bounds() & other.in_bounds());
        let is_decided = block.eq(other_block).select(are_ordered | equality, equality & are_apart);
        (!is_decided)
            .guard(|when| Inst::InexactIf(when, "how two pointers compare depends on the layout"));

        (self.some_address(), other.some_address())
    }
}
