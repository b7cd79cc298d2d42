//! Operations on pointer terms. A pointer is a block and an offset, and has no fixed address.

use super::code::{Address, Comparison, Extent, Inst, Reg};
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

    /// Returns the facts about the block that this pointer points into.
    fn extent(self) -> Extent<Term<'m>> {
        let block = self.address().block;
        let code = &mut *self.code.borrow_mut();
        let [size, align, skew] = [Sort::WORD; 3].map(|sort| code.reg(sort));
        let [is_live, is_fresh] = [Sort::BOOL; 2].map(|sort| code.reg(sort));
        let extent = Extent { size, align, skew, is_live, is_fresh };
        code.push(Inst::Extent(extent, block));
        let [size, align, skew, is_live, is_fresh] =
            extent.parts().map(|reg| Term::new(self.code, reg));
        Extent { size, align, skew, is_live, is_fresh }
    }

    /// Returns the size and alignment of the block, if the allocating instruction is known
    /// statically.
    fn allocation(self) -> Option<(Reg, u64)> {
        self.code.borrow().allocations.get(&self.block?).copied()
    }

    /// This pointer moved by a 64-bit number of bytes. It stays in its block, and may leave its bounds.
    pub fn offset_by(self, bytes: impl super::IntoTerm<'m>) -> Term<'m> {
        let (block, offset) = self.parts();
        Term::pointer(block, offset + bytes)
    }

    /// Whether this pointer is within its block or just past the end.
    pub fn in_bounds(self) -> Term<'m> {
        let size =
            self.allocation().map_or_else(|| self.extent().size, |it| Term::new(self.code, it.0));
        self.parts().1.ule(size)
    }

    /// Whether the `len` bytes at this pointer, a 64-bit number, are within a block that is not freed.
    pub fn is_dereferenceable(self, len: Term<'m>) -> Term<'m> {
        let (offset, Extent { size, is_live, .. }) = (self.parts().1, self.extent());
        is_live & offset.ule(size) & len.ule(size - offset)
    }

    /// The number of bytes from this pointer to the end of its block. The pointer must be in
    /// bounds.
    pub fn room(self) -> Term<'m> {
        self.extent().size - self.parts().1
    }

    /// Whether this pointer is null, or is the only pointer into a heap block that the run has
    /// allocated.
    pub fn is_fresh(self) -> Term<'m> {
        self.parts().0.eq(0) | self.extent().is_fresh
    }

    /// Whether these two scalars are the same: the same bits, or the same offset in the same block.
    pub fn is_same(self, other: Term<'m>) -> Term<'m> {
        if self.sort() != Sort::Pointer {
            return self.to_bits().eq(other.to_bits());
        }
        let ((block, offset), (other_block, other_offset)) = (self.parts(), other.parts());
        block.eq(other_block) & offset.eq(other_offset)
    }

    /// Whether this pointer is in a block, and so is not null.
    pub fn is_in_a_block(self) -> Term<'m> {
        self.parts().0.ne(0) & self.in_bounds()
    }

    /// Whether this pointer is certain to be a multiple of `align`, a power of two.
    pub fn is_aligned(self, align: u64) -> Term<'m> {
        let low_bits = align.saturating_sub(1) as i64;
        if align <= self.allocation().map_or(1, |it| it.1) {
            return (self.parts().1 & low_bits).eq(0);
        }
        let Extent { align, skew, .. } = self.extent();
        (((self.parts().1 + skew) | align) & low_bits).eq(0)
    }

    /// Whether the `len` bytes at this pointer and at `other` overlap without being the same bytes.
    pub fn overlaps_partly(self, other: Term<'m>, len: Term<'m>) -> Term<'m> {
        let ((block, a), (other_block, b)) = (self.parts(), other.parts());
        block.eq(other_block) & a.ne(b) & ((a - b).ult(len) | (b - a).ult(len))
    }

    /// The 64-bit address. It depends on the memory layout unless the block is null's. A concrete
    /// run uses only one layout, so only a solver can then prove refinement.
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

    /// Converts this integer, of any width, to a pointer. A check that uses the pointer answers
    /// unknown unless it is null or in a block whose address has been observed, since any other
    /// address may refer to unknown memory.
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

    /// Returns two integers that compare in the same way as these two integers or pointers.
    ///
    /// Set `equality` if they will only be compared with `==` or `!=`. If the outcome depends on
    /// the memory layout, it counts as observing both [addresses](Self::to_address).
    pub fn comparable(self, other: Term<'m>, equality: bool) -> (Term<'m>, Term<'m>) {
        if self.sort() == Sort::Pointer {
            self.compare(other, equality, true)
        } else {
            (self, other)
        }
    }

    /// Whether this pointer is null. This is for checking attributes, and does not count as the
    /// program observing the pointer.
    pub fn is_null(self) -> Term<'m> {
        let (address, null) = self.compare(Term::zero(self.code, Sort::Pointer), true, false);
        address.eq(null)
    }

    fn compare(self, other: Term<'m>, is_equality: bool, is_shown: bool) -> (Term<'m>, Term<'m>) {
        let ((block, offset), (other_block, other_offset)) = (self.parts(), other.parts());
        if block.reg == other_block.reg && (is_equality || block.known() == Some(0)) {
            return (offset, other_offset);
        }
        let (operands, code) = ([self.address(), other.address()], &mut *self.code.borrow_mut());
        let results = [Sort::WORD; 2].map(|sort| code.reg(sort));
        code.push(Inst::Compare(Box::new(Comparison { results, operands, is_equality, is_shown })));
        (Term::new(self.code, results[0]), Term::new(self.code, results[1]))
    }
}
