//! The meanings of unranked memrefs and of casts.

use pebble_ir::meaning::{Core, Scalar, Term, Val};
use pebble_ir::{Type, Value};

use super::super::descriptor::ranked_shape;
use super::super::{Cast, Descriptor, MemRefType, element};
use super::{Exact, give};

/// The size in bytes of the two pointers at the start of a descriptor.
const POINTERS: i64 = 16;

/// A memref with or without a rank.
pub(super) struct AnyRank<'m> {
    /// For an unranked memref, this holds only the pointers and the offset.
    start: Descriptor<'m>,
    /// For an unranked memref: the rank, and the address of the descriptor.
    stored: Option<(Term<'m>, Term<'m>)>,
}

impl<'m> AnyRank<'m> {
    pub(super) fn of(m: &Core<'m>, memref: Value) -> AnyRank<'m> {
        let ty = m.type_of(memref);
        if MemRefType::of(m, ty).is_some() {
            return AnyRank { start: Descriptor::of(m, memref), stored: None };
        }
        let element = element(m, ty).expect("the verifier has found a memref");
        let point = MemRefType { sizes: Vec::new(), element, layout: None, memory_space: None };
        let (rank, address) = rank_and_address(&m.value(memref));
        AnyRank { start: read(m, address, &point), stored: Some((rank, address)) }
    }

    /// The pointers and the offset, and also the dimensions if the memref is ranked.
    pub(super) fn start(&self) -> &Descriptor<'m> {
        &self.start
    }

    pub(super) fn rank(&self, m: &Core<'m>) -> Term<'m> {
        let stated = || m.int(self.start.offset.value.width(), self.start.sizes.len() as i64);
        self.stored.map_or_else(stated, |(rank, _)| rank)
    }

    pub(super) fn size(&self, m: &Core<'m>, index: Term<'m>) -> Scalar<'m> {
        match self.stored {
            Some((_, address)) => number(m, address, index.zext(64)),
            None => pick(&self.start.sizes, index),
        }
    }

    pub(super) fn stride(&self, m: &Core<'m>, index: Term<'m>) -> Scalar<'m> {
        match self.stored {
            Some((rank, address)) => number(m, address, rank.zext(64) + index.zext(64)),
            None => pick(&self.start.strides, index),
        }
    }
}

fn rank_and_address<'m>(memref: &Val<'m>) -> (Term<'m>, Term<'m>) {
    (memref.at(0).defined(), memref.at(1).defined())
}

fn read<'m>(m: &Core<'m>, address: Term<'m>, ty: &MemRefType) -> Descriptor<'m> {
    let shape = ranked_shape(m.shape(Type::INDEX), ty.rank());
    Descriptor::unpack(m, &m.load_constant(address, &shape), ty)
}

/// Loads the entry at index `place` among the sizes and strides of the descriptor at `address`.
fn number<'m>(m: &Core<'m>, address: Term<'m>, place: Term<'m>) -> Scalar<'m> {
    let index = m.shape(Type::INDEX);
    m.load_constant(address.offset_by((place + 1) * index.size() as i64 + POINTERS), &index)
        .scalar()
}

fn pick<'m>(list: &[Scalar<'m>], index: Term<'m>) -> Scalar<'m> {
    if let Some(&known) = index.known().and_then(|index| list.get(index as usize)) {
        return known;
    }
    let choose = |other, (&item, at)| Scalar::from(index.zext(64).eq(at)).select(item, other);
    list.iter().zip(0_i64..).fold(index.into(), choose)
}

pub(in crate::memref) fn cast(m: &Core<'_>) {
    let cast = m.op_as::<Cast>();
    let [from, to] = [cast.source(m), cast.result(m)].map(|it| MemRefType::of(m, m.type_of(it)));
    let known = from.as_ref().and_then(|ty| ty.numbers(m)).unwrap_or_default();
    let (mut memref, ty) = match (from, to) {
        (Some(_), Some(to)) => (Descriptor::of(m, cast.source(m)), to),
        (None, Some(to)) => {
            let (rank, address) = rank_and_address(&m.operand(0));
            m.undefined_if(rank.zext(64).ne(to.rank() as i64), "a memref is cast to another rank");
            (read(m, address, &to), to)
        }
        (from, None) => return forget_rank(m, from.map_or(0, |ty| ty.rank())),
    };
    for (place, (number, stated)) in memref.numbers(m, &ty).enumerate() {
        if let Some(stated) = stated.filter(|_| known.get(place) != Some(&stated)) {
            let differs = number.poison | number.value.sext(64).ne(stated);
            m.undefined_if(differs, "a memref is cast to another size, stride or offset");
        }
    }
    give(m, memref);
}

fn forget_rank(m: &Core<'_>, rank: usize) {
    let (exact, memref) = (Exact::new(m), m.operand(0));
    let rank = exact.number(rank as i64).poison_if(exact.fails.get());
    m.set_results([rank, m.constant_block(memref).into()]);
}
