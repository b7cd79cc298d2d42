//! The representation of a memref value in meanings: the fields of MLIR's memref descriptor.
//!
//! An unranked memref is represented by its rank and the address of such a descriptor.

use pebble_ir::interfaces::ValueShape;
use pebble_ir::meaning::{Core, Scalar, Shape, Shapes, Sort, Term, Val};
use pebble_ir::{Context, Type, Value};

use super::{Extent, MemRefType, element};

pub(super) const SHAPE: ValueShape = ValueShape::new(shape).samples(samples);

fn shape(shapes: &Shapes<'_>, ty: Type) -> Option<Shape> {
    let index = shapes.of(Type::INDEX)?;
    shapes.of(element(shapes, ty)?)?;
    match MemRefType::of(shapes, ty) {
        Some(ranked) => ranked.strided(shapes).map(|_| ranked_shape(index, ranked.rank())),
        None => Some(Shape::structure([index, Sort::Pointer.into()])),
    }
}

/// Returns sample descriptors for `ty`, with small sizes for each `?`, and with gaps between
/// elements if the layout allows them.
fn samples(cx: &Context, ty: Type) -> Vec<Vec<Option<i64>>> {
    const SIZES: [i64; 7] = [2, 3, 4, 1, 8, 5, 0];
    let Some((ty, layout)) =
        MemRefType::of(cx, ty).and_then(|ty| Some((ty.clone(), ty.strided(cx)?)))
    else {
        return Vec::new();
    };
    let sample = |round: usize| {
        // In every other sample, all dynamic sizes are equal.
        let size = |index: usize| SIZES[(round / 2 + index * (round % 2)) % SIZES.len()];
        let sizes: Vec<_> =
            ty.sizes.iter().zip(0..).map(|(stated, at)| stated.unwrap_or(size(at))).collect();
        let gap = if ty.layout.is_some() { round as i64 % 3 } else { 0 };
        let (mut strides, mut next) = (layout.strides.clone(), 1 + gap);
        for (stride, size) in strides.iter_mut().zip(&sizes).rev() {
            next = stride.get_or_insert(next).saturating_mul(*size);
        }
        let start = [None, None, layout.offset.or(Some(gap))];
        start.into_iter().chain(sizes.into_iter().map(Some)).chain(strides).collect()
    };
    (0..2 * SIZES.len()).map(sample).collect()
}

pub(super) fn ranked_shape(index: Shape, rank: usize) -> Shape {
    let lists = (rank > 0).then(|| Shape::array(index.clone(), rank as u64));
    let start = [Sort::Pointer.into(), Sort::Pointer.into(), index];
    Shape::structure(start.into_iter().chain(lists.clone()).chain(lists))
}

/// The fields of a ranked memref, for use in a meaning. The integers are as wide as `index`.
#[derive(Clone)]
pub struct Descriptor<'m> {
    /// The pointer that `memref.dealloc` frees.
    pub allocated: Scalar<'m>,
    /// The base address that the offset is relative to.
    pub aligned: Scalar<'m>,
    /// The offset of the first element, counted in elements.
    pub offset: Scalar<'m>,
    /// The size of each dimension.
    pub sizes: Vec<Scalar<'m>>,
    /// The stride of each dimension, in elements.
    pub strides: Vec<Scalar<'m>>,
    /// The shape of an element.
    pub element: Shape,
    /// Whether a dynamic stride is negative.
    pub(super) steps_back: Option<Term<'m>>,
}

impl<'m> Descriptor<'m> {
    /// Returns the descriptor of `memref`, which must be ranked. Fields that are static in its type
    /// are constants.
    pub fn of(m: &Core<'m>, memref: Value) -> Descriptor<'m> {
        let ty = MemRefType::of_value(m, memref);
        let mut memref = Descriptor::unpack(m, &m.value(memref), &ty).at_type(m, &ty);
        let stated = ty.layout.and(ty.strided(m)).map_or(Vec::new(), |layout| layout.strides);
        let unstated = (0..stated.len()).filter(|&index| stated[index].is_none());
        memref.steps_back = unstated
            .map(|index| memref.strides[index].value.slt(0) & memref.sizes[index].value.sgt(1))
            .reduce(|a, b| a | b);
        memref
    }

    pub(super) fn unpack(m: &Core<'m>, value: &Val<'m>, ty: &MemRefType) -> Descriptor<'m> {
        let list = |start: usize| (0..ty.rank()).map(|index| value.at(start + index)).collect();
        Descriptor {
            allocated: value.at(0),
            aligned: value.at(1),
            offset: value.at(2),
            sizes: list(3),
            strides: list(3 + ty.rank()),
            element: m.shape(ty.element),
            steps_back: None,
        }
    }

    /// Returns the offset, the sizes and the strides, each paired with its extent in `ty`.
    pub(super) fn numbers(
        &mut self,
        m: &Core<'m>,
        ty: &MemRefType,
    ) -> impl Iterator<Item = (&mut Scalar<'m>, Extent)> {
        let stated = ty.numbers(m).unwrap_or_default();
        [&mut self.offset].into_iter().chain(&mut self.sizes).chain(&mut self.strides).zip(stated)
    }

    pub(super) fn at_type(mut self, m: &Core<'m>, ty: &MemRefType) -> Descriptor<'m> {
        for (number, stated) in self.numbers(m, ty) {
            *number =
                stated.map_or(*number, |stated| number.value.like(stated).poison_if(number.poison));
        }
        self
    }

    pub(super) fn scalars(&self) -> impl Iterator<Item = Scalar<'m>> {
        let lists = self.sizes.iter().chain(&self.strides).copied();
        [self.allocated, self.aligned, self.offset].into_iter().chain(lists)
    }

    /// Returns the address of the element at `subscripts`. A subscript that is out of bounds is
    /// undefined behavior.
    pub fn address(&self, m: &Core<'m>, subscripts: &[Term<'m>]) -> Term<'m> {
        let address = self.address_unchecked(m, subscripts);
        let (mut place, mut overflows) = (self.offset.value.like(0), m.bool(false));
        for ((&subscript, size), stride) in subscripts.iter().zip(&self.sizes).zip(&self.strides) {
            m.undefined_if(
                subscript.slt(0) | subscript.sge(size.value),
                "a subscript is out of bounds",
            );
            let step = subscript * stride.value;
            overflows =
                overflows | subscript.smul_overflows(stride.value) | place.sadd_overflows(step);
            place = place + step;
        }
        let bytes = m.int(64, self.element.size() as i64);
        overflows = overflows | place.sext(64).smul_overflows(bytes);
        m.undefined_if(overflows, "the address of an element overflows");
        if self.offset.value.known() != Some(0) {
            let first = self.aligned.value.offset_by(self.offset.value.sext(64) * bytes);
            m.undefined_if(!first.in_bounds(), "a memref starts outside its memory");
        }
        address
    }

    /// Returns the address for `subscripts`, without checking bounds.
    pub fn address_unchecked(&self, m: &Core<'m>, subscripts: &[Term<'m>]) -> Term<'m> {
        m.undefined_if(
            self.is_poison(),
            "a memref is poison, or a view that does not fit its source",
        );
        if let Some(steps_back) = self.steps_back {
            // MLIR's lowering treats a negative stride as a large unsigned number.
            m.inexact_if(steps_back, "a stride that is not in the type is negative");
        }
        let steps = subscripts.iter().zip(&self.strides);
        let place = steps.fold(self.offset.value.sext(64), |place, (subscript, stride)| {
            place + subscript.sext(64) * stride.value.sext(64)
        });
        self.aligned.value.offset_by(place * self.element.size() as i64)
    }

    /// Whether any part that an access needs is poison.
    pub(super) fn is_poison(&self) -> Term<'m> {
        self.scalars().skip(2).fold(self.aligned.poison, |any, part| any | part.poison)
    }
}

/// Reads the element of `memref` at `subscripts`, as `memref.load` does.
pub fn load_element<'m>(m: &Core<'m>, memref: Value, subscripts: &[Term<'m>]) -> Val<'m> {
    let memref = Descriptor::of(m, memref);
    m.load(aligned_address(m, &memref, subscripts, None), &memref.element)
}

/// Writes the element of `memref` at `subscripts`, as `memref.store` does.
pub fn store_element<'m>(m: &Core<'m>, memref: Value, subscripts: &[Term<'m>], value: Val<'m>) {
    m.store(aligned_address(m, &Descriptor::of(m, memref), subscripts, None), value);
}

/// Returns the address of an element. It must have the `stated` alignment, or by default the
/// element's natural alignment.
pub(super) fn aligned_address<'m>(
    m: &Core<'m>,
    memref: &Descriptor<'m>,
    subscripts: &[Term<'m>],
    stated: Option<i64>,
) -> Term<'m> {
    let address = memref.address(m, subscripts);
    let alignment = stated.map_or(memref.element.align(), |bytes| bytes as u64);
    if alignment > 1 {
        m.undefined_if(!address.is_aligned(alignment), "an access is misaligned");
    }
    address
}
