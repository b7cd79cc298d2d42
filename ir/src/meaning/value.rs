//! [`Scalar`], a term that may be poison, and [`Val`], the scalars of one IR value.

use std::cell::RefCell;

use smallvec::{SmallVec, smallvec};

use super::code::{Inst, Slot};
use super::emitter::Emitter;
use super::{Form, IntoTerm, Shape, Sort, Term};

/// An integer, float or pointer that may be poison.
#[derive(Clone, Copy)]
pub struct Scalar<'m> {
    /// The value. It is arbitrary where `poison` holds.
    pub value: Term<'m>,
    /// The condition under which the scalar is poison.
    pub poison: Term<'m>,
}

impl<'m> From<Term<'m>> for Scalar<'m> {
    fn from(value: Term<'m>) -> Scalar<'m> {
        value.poison_if(false)
    }
}

impl<'m> Term<'m> {
    /// This term, or poison where `condition` holds.
    pub fn poison_if(self, condition: impl IntoTerm<'m>) -> Scalar<'m> {
        Scalar { value: self, poison: condition.into_term(self) }
    }

    /// The zero, or null, of a sort.
    pub(super) fn zero(code: &'m RefCell<Emitter>, sort: Sort) -> Term<'m> {
        let bits = Term::int(code, sort.width(), 0);
        if sort == Sort::Pointer { Term::pointer(bits, bits) } else { bits.bits_as(sort) }
    }
}

impl<'m> Scalar<'m> {
    pub(super) fn from_slot(code: &'m RefCell<Emitter>, slot: Slot) -> Scalar<'m> {
        Scalar {
            value: Term { code, reg: slot.value, block: slot.block },
            poison: Term::new(code, slot.poison),
        }
    }

    /// A scalar in new registers, for an instruction or edge to assign.
    pub(super) fn fresh(code: &'m RefCell<Emitter>, sort: Sort) -> Scalar<'m> {
        let emitter = &mut *code.borrow_mut();
        let is_pointer = sort == Sort::Pointer;
        let value = emitter.reg(if is_pointer { Sort::WORD } else { sort });
        let block = is_pointer.then(|| emitter.reg(Sort::WORD));
        Scalar::from_slot(code, Slot { value, block, poison: emitter.reg(Sort::BOOL) })
    }

    pub(super) fn slot(self) -> Slot {
        Slot {
            value: self.value.reg,
            block: self.value.block,
            poison: self.poison.reg_of(Sort::BOOL),
        }
    }

    /// This scalar, or poison where `condition` holds.
    pub fn poison_if(self, condition: impl IntoTerm<'m>) -> Scalar<'m> {
        self.value.poison_if(self.poison | condition)
    }

    /// Returns the value, and emits undefined behavior if it is poison.
    pub fn defined(self) -> Term<'m> {
        self.poison.guard(|poison| Inst::UndefinedIf(poison, "an operand is poison"));
        self.value
    }

    /// Returns the value, or a nondeterministic value of its sort if it is poison.
    pub fn freeze(self) -> Term<'m> {
        let any = match self.value.sort() {
            Sort::Pointer => {
                self.poison.guard(|poison| Inst::InexactIf(poison, "a poison pointer is frozen"));
                Term::zero(self.value.code, Sort::Pointer)
            }
            sort => self.poison.then_any(sort.width()).bits_as(sort),
        };
        self.poison.select(any, self.value)
    }

    /// Selects `then` or `otherwise` by this condition. The result is poison if the condition or
    /// the selected scalar is.
    pub fn select(self, then: Scalar<'m>, otherwise: Scalar<'m>) -> Scalar<'m> {
        let poison = self.poison | self.value.select(then.poison, otherwise.poison);
        self.value.select(then.value, otherwise.value).poison_if(poison)
    }
}

/// The meaning of one IR value: a [`Shape`] and its scalars.
#[derive(Clone)]
pub struct Val<'m> {
    pub(super) code: &'m RefCell<Emitter>,
    pub(super) shape: Shape,
    pub(super) scalars: SmallVec<[Scalar<'m>; 1]>,
}

impl<'m> From<Scalar<'m>> for Val<'m> {
    fn from(scalar: Scalar<'m>) -> Val<'m> {
        Val {
            code: scalar.value.code,
            shape: scalar.value.sort().into(),
            scalars: smallvec![scalar],
        }
    }
}

impl<'m> From<Term<'m>> for Val<'m> {
    fn from(term: Term<'m>) -> Val<'m> {
        Scalar::from(term).into()
    }
}

impl<'m> Val<'m> {
    /// A value of `shape` with each scalar made by `make`.
    pub(super) fn build(
        code: &'m RefCell<Emitter>,
        shape: &Shape,
        mut make: impl FnMut(Sort) -> Scalar<'m>,
    ) -> Val<'m> {
        let mut scalars = SmallVec::new();
        shape.for_each_sort(|sort| scalars.push(make(sort)));
        Val { code, shape: shape.clone(), scalars }
    }

    fn misuse(&self, what: &str) -> Scalar<'m> {
        self.code.borrow_mut().check(false, what);
        Term::zero(self.code, Sort::BOOL).into()
    }

    /// The shape.
    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// All the scalars, in order.
    pub fn scalars(&self) -> &[Scalar<'m>] {
        &self.scalars
    }

    /// The scalar at `index` among [`scalars`](Self::scalars).
    pub fn at(&self, index: usize) -> Scalar<'m> {
        self.scalars
            .get(index)
            .copied()
            .unwrap_or_else(|| self.misuse("a value has too few scalars"))
    }

    /// This value with each scalar passed through `change`, which must keep its sort.
    pub fn map(mut self, mut change: impl FnMut(Scalar<'m>) -> Scalar<'m>) -> Val<'m> {
        self.scalars.iter_mut().for_each(|scalar| *scalar = change(*scalar));
        self
    }

    /// The only scalar.
    pub fn scalar(&self) -> Scalar<'m> {
        if self.scalars.len() == 1 {
            self.scalars[0]
        } else {
            self.misuse("an aggregate is used as a scalar")
        }
    }

    /// Returns the value of the only scalar, and emits undefined behavior if it is poison.
    pub fn defined(&self) -> Term<'m> {
        self.scalar().defined()
    }

    /// Returns the member at `path`, a list of field and element indices.
    pub fn extract(&self, path: impl IntoIterator<Item = u64>) -> Val<'m> {
        let Some((shape, start)) = self.shape.locate(path) else {
            return self.misuse("no such member").into();
        };
        let scalars = self.scalars[start..][..shape.scalar_count() as usize].into();
        Val { code: self.code, shape, scalars }
    }

    /// Returns this value with the member at `path` replaced by `member`.
    pub fn insert(mut self, path: impl IntoIterator<Item = u64>, member: &Val<'m>) -> Val<'m> {
        match self.shape.locate(path) {
            Some((shape, start)) if shape == member.shape => {
                self.scalars[start..][..member.scalars.len()].copy_from_slice(&member.scalars)
            }
            _ => drop(self.misuse("no such member")),
        }
        self
    }

    /// Reinterprets the bits as another scalar, vector or array shape. Element 0 has the lowest
    /// bits.
    ///
    /// An element is poison if any element that it overlaps is.
    pub fn bitcast(&self, to: &Shape) -> Val<'m> {
        if self.shape == *to {
            return self.clone();
        }
        let bits =
            |shape: &Shape| Some(u64::from(shape.innermost_sort()?.width()) * shape.scalar_count());
        let (Some(from), Some(sort), true) =
            (self.shape.innermost_sort(), to.innermost_sort(), bits(&self.shape) == bits(to))
        else {
            return self.misuse("a bitcast changes the number of bits").into();
        };
        if from == sort {
            return Val { shape: to.clone(), ..self.clone() };
        }
        if from.width() != sort.width() {
            self.code.borrow_mut().depends_on_layout();
        }
        let pieces: Vec<_> = self
            .scalars
            .iter()
            .map(|piece| piece.value.to_bits().poison_if(piece.poison))
            .collect();
        let (size, width) = (i64::from(from.width()), sort.width());
        let mut start = 0;
        Val::build(self.code, to, |_| {
            let end = start + i64::from(width);
            let mut element = Scalar::from(Term::int(self.code, width, 0));
            for index in start / size..=(end - 1) / size {
                let (piece, at) = (pieces[index as usize], index * size - start);
                let placed = piece.value.lshr((-at).max(0)).zext(width).shl(at.max(0));
                element = (element.value | placed).poison_if(element.poison | piece.poison);
            }
            start = end;
            element.value.bits_as(sort).poison_if(element.poison)
        })
    }

    /// For a vector whose elements are not whole bytes, returns the integer shape that stores it in
    /// memory.
    pub(super) fn packed(shape: &Shape) -> Option<Shape> {
        match *shape.form() {
            Form::Vector(sort, len) if !sort.width().is_multiple_of(8) => {
                Some(Sort::Bits(sort.width().saturating_mul(len)).into())
            }
            _ => None,
        }
    }
}
