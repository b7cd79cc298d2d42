//! The meanings of the `memref` operations.

pub(super) mod allocation;
pub(super) mod copy;
pub(super) mod unranked;
pub(super) mod views;

use std::cell::Cell;

use pebble_ir::Type;
use pebble_ir::meaning::{Core, Scalar, Term};

use super::descriptor::aligned_address;
use super::{
    AssumeAlignment, Descriptor, Dim, ExtractAlignedPointerAsIndex, ExtractStridedMetadata, Load,
    MemRefType, Mixed, Rank, Store,
};
use unranked::AnyRank;

/// Checked arithmetic on sizes, strides and offsets. It records in `fails` whether any value is
/// poison or overflows.
struct Exact<'a, 'm> {
    m: &'a Core<'m>,
    width: u32,
    fails: Cell<Term<'m>>,
}

impl<'a, 'm> Exact<'a, 'm> {
    fn new(m: &'a Core<'m>) -> Exact<'a, 'm> {
        let width = m.shape(Type::INDEX).element_sort().map_or(64, |sort| sort.width());
        Exact { m, width, fails: Cell::new(m.bool(false)) }
    }

    fn fail_if(&self, condition: Term<'m>) {
        self.fails.set(self.fails.get() | condition);
    }

    fn number(&self, number: i64) -> Term<'m> {
        let term = self.m.int(self.width, number);
        self.fail_if(term.sext(64).ne(number));
        term
    }

    fn item(&self, item: Mixed) -> Term<'m> {
        match item {
            Mixed::Static(number) => self.number(number),
            Mixed::Dynamic(value) => {
                let scalar = self.m.value(value).scalar();
                self.fail_if(scalar.poison);
                scalar.value
            }
        }
    }

    fn size(&self, item: Mixed) -> Term<'m> {
        let size = self.item(item);
        self.fail_if(size.slt(0));
        size
    }

    fn add(&self, a: Term<'m>, b: Term<'m>) -> Term<'m> {
        self.fail_if(a.sadd_overflows(b));
        a + b
    }

    fn mul(&self, a: Term<'m>, b: Term<'m>) -> Term<'m> {
        self.fail_if(a.smul_overflows(b));
        a * b
    }

    /// Returns the row-major strides for `sizes`, given the stride `last` of the last dimension.
    fn row_major(&self, sizes: &[Term<'m>], last: Term<'m>) -> Vec<Term<'m>> {
        let mut strides = vec![last; sizes.len()];
        for index in (1..sizes.len()).rev() {
            strides[index - 1] = self.mul(strides[index], sizes[index]);
        }
        strides
    }

    /// The product of `factors`.
    fn product(&self, factors: impl IntoIterator<Item = Term<'m>>) -> Term<'m> {
        factors.into_iter().reduce(|a, b| self.mul(a, b)).unwrap_or_else(|| self.number(1))
    }
}

fn scalars<'m>(terms: impl IntoIterator<Item = Term<'m>>) -> Vec<Scalar<'m>> {
    terms.into_iter().map(Scalar::from).collect()
}

fn result_type(m: &Core<'_>) -> MemRefType {
    MemRefType::of_value(m, m.result(m.op(), 0))
}

/// Sets the result to `memref`. Static numbers in the result type override the computed ones.
fn give<'m>(m: &Core<'m>, memref: Descriptor<'m>) {
    m.set_results(memref.at_type(m, &result_type(m)).scalars());
}

fn subscripts<'m>(m: &Core<'m>, first: usize) -> Vec<Term<'m>> {
    m.operands().iter().skip(first).map(|subscript| subscript.defined()).collect()
}

pub(super) fn load(m: &Core<'_>) {
    let load = m.op_as::<Load>();
    let memref = Descriptor::of(m, load.memref(m));
    let address = aligned_address(m, &memref, &subscripts(m, 1), load.alignment(m));
    m.set_result(m.load(address, &memref.element));
}

pub(super) fn store(m: &Core<'_>) {
    let store = m.op_as::<Store>();
    let memref = Descriptor::of(m, store.memref(m));
    m.store(aligned_address(m, &memref, &subscripts(m, 2), store.alignment(m)), m.operand(0));
}

pub(super) fn dim(m: &Core<'_>) {
    let (source, index) = (AnyRank::of(m, m.op_as::<Dim>().source(m)), m.operand(1).defined());
    m.undefined_if(index.uge(source.rank(m)), "a memref has no such dimension");
    m.set_result(source.size(m, index));
}

pub(super) fn rank(m: &Core<'_>) {
    match MemRefType::of(m, m.type_of(m.op_as::<Rank>().memref(m))) {
        Some(ty) => m.set_result(m.int(m.result_sort().width(), ty.rank() as i64)),
        None => m.set_result(m.operand(0).at(0)),
    }
}

pub(super) fn aligned_pointer(m: &Core<'_>) {
    let source = AnyRank::of(m, m.op_as::<ExtractAlignedPointerAsIndex>().source(m));
    let Scalar { value, poison } = source.start().aligned;
    m.set_result(value.to_address().trunc(m.result_sort().width()).poison_if(poison));
}

pub(super) fn strided_metadata(m: &Core<'_>) {
    let source = Descriptor::of(m, m.op_as::<ExtractStridedMetadata>().source(m));
    let base = [source.allocated, source.aligned, source.offset.value.like(0).into()];
    m.set_results(base.into_iter().chain(source.scalars().skip(2)));
}

pub(super) fn assume_alignment(m: &Core<'_>) {
    let op = m.op_as::<AssumeAlignment>();
    let first = Descriptor::of(m, op.memref(m)).address_unchecked(m, &[]);
    m.undefined_if(!first.is_aligned(op.alignment(m) as u64), "a memref is not aligned as assumed");
    m.set_result(m.operand(0));
}
