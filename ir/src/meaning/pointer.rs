//! Operations on pointer terms. A pointer is a block and an offset, and has no fixed address.

use super::code::{ADDRESS_SHIFT, Address, Extent, Inst};
use super::{Sort, Term};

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

    /// What is known of the block pointed into.
    fn extent(self) -> Extent<Term<'m>> {
        let block = self.address().block;
        let code = &mut *self.code.borrow_mut();
        let [size, align, skew] = [Sort::WORD; 3].map(|sort| code.reg(sort));
        let [unique, is_heap] = [Sort::BOOL; 2].map(|sort| code.reg(sort));
        let extent = Extent { size, align, skew, unique, is_heap };
        code.push(Inst::Extent(extent, block));
        let [size, align, skew, unique, is_heap] =
            extent.parts().map(|reg| Term::new(self.code, reg));
        Extent { size, align, skew, unique, is_heap }
    }

    /// This pointer moved by a 64-bit number of bytes. It stays in its block, and may leave its bounds.
    pub fn offset_by(self, bytes: impl super::IntoTerm<'m>) -> Term<'m> {
        let (block, offset) = self.parts();
        Term::pointer(block, offset + bytes)
    }

    /// Whether this pointer is within its block or just past the end.
    pub fn in_bounds(self) -> Term<'m> {
        self.parts().1.ule(self.extent().size)
    }

    /// Whether this pointer is in a block, and so is not null. It takes for granted that an
    /// allocation succeeds, which [`comparable`](Self::comparable) does not.
    pub fn is_in_a_block(self) -> Term<'m> {
        self.parts().0.ne(0) & self.in_bounds()
    }

    /// Whether this pointer is certain to be a multiple of `align`, a power of two.
    pub fn is_aligned(self, align: u64) -> Term<'m> {
        let low_bits = align.saturating_sub(1) as i64;
        let Extent { align, skew, .. } = self.extent();
        (((self.parts().1 + skew) | align) & low_bits).eq(0)
    }

    /// Whether the `len` bytes at this pointer and at `other` overlap without being the same bytes.
    pub fn overlaps_partly(self, other: Term<'m>, len: Term<'m>) -> Term<'m> {
        let ((block, a), (other_block, b)) = (self.parts(), other.parts());
        block.eq(other_block) & a.ne(b) & ((a - b).ult(len) | (b - a).ult(len))
    }

    /// The 64-bit address. It depends on the layout unless the block is null's, so a run that asks for
    /// one proves nothing: at best the verdict is sampled.
    pub fn to_address(self) -> Term<'m> {
        let ((block, offset), at) = (self.parts(), self.address());
        if block.known() == Some(0) {
            return offset;
        }
        self.emit(|code| {
            let result = code.reg(Sort::WORD);
            code.push(Inst::AddressOf(result, at));
            result
        })
    }

    fn some_address(self) -> Term<'m> {
        let (block, offset) = self.parts();
        block.shl(i64::from(ADDRESS_SHIFT)) + offset
    }

    /// The pointer with this address, an integer of any width. A check that uses it is unknown unless it is null
    /// or in a block whose address has been observed, since any other address may hold memory.
    pub fn to_pointer(self) -> Term<'m> {
        let address = self.zext(64);
        if address.known() == Some(0) {
            return Term::pointer(address, address);
        }
        let (address, code) = (address.plain(), &mut *self.code.borrow_mut());
        let [block, offset] = [Sort::WORD; 2].map(|sort| code.reg(sort));
        code.push(Inst::PointerAt(Address { block, offset }, address));
        Term { code: self.code, reg: offset, block: Some(block) }
    }

    /// Two integers that compare as these two integers or pointers do.
    ///
    /// `equality` tells that only `==` or `!=` will be asked. Pointers into different blocks are unequal
    /// if one is null and the other in bounds and not on the heap, or if both point at a byte and neither block can be merged
    /// with another. Pointers within the bounds of one block are ordered as unsigned. Any other answer
    /// depends on the layout, and makes a check unknown.
    pub fn comparable(self, other: Term<'m>, equality: bool) -> (Term<'m>, Term<'m>) {
        if self.sort() != Sort::Pointer {
            return (self, other);
        }
        let is_distinct = |pointer: Term<'m>| {
            let ((_, offset), Extent { size, unique, .. }) = (pointer.parts(), pointer.extent());
            unique & (offset.ult(size) | offset.eq(0))
        };
        let is_null = |pointer: Term<'m>| (pointer.parts().0 | pointer.parts().1).eq(0);
        let is_not_null = |pointer: Term<'m>| pointer.in_bounds() & !pointer.extent().is_heap;
        let ((block, offset), (other_block, other_offset)) = (self.parts(), other.parts());
        let are_apart = (is_distinct(self) & is_distinct(other))
            | (is_null(self) & is_not_null(other))
            | (is_null(other) & is_not_null(self));
        let are_ordered =
            block.eq(0) | offset.eq(other_offset) | (self.in_bounds() & other.in_bounds());
        let is_decided = block.eq(other_block).select(are_ordered | equality, equality & are_apart);
        (!is_decided)
            .guard(|when| Inst::InexactIf(when, "how two pointers compare depends on the layout"));

        (self.some_address(), other.some_address())
    }
}
