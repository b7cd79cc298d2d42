//! Operands, constants and results, and the lifting of scalar meanings over poison and vectors.

use smallvec::{SmallVec, smallvec};

use super::code::Inst;
use super::{Core, FastMath, Form, Scalar, Shape, Sort, Term, Val};
use crate::{Attr, AttrKind, Int, Signedness, TypeKind, Value};

/// The result of an element-wise meaning for one element: a [`Term`], a [`Scalar`], or a pair of
/// them.
///
/// A pair is for an op with two results, or with one struct of two fields.
pub trait Elements<'m> {
    /// One scalar for each result.
    fn into_scalars(self) -> SmallVec<[Scalar<'m>; 2]>;
}

impl<'m> Elements<'m> for Term<'m> {
    fn into_scalars(self) -> SmallVec<[Scalar<'m>; 2]> {
        smallvec![self.into()]
    }
}

impl<'m> Elements<'m> for Scalar<'m> {
    fn into_scalars(self) -> SmallVec<[Scalar<'m>; 2]> {
        smallvec![self]
    }
}

impl<'m, A: Into<Scalar<'m>>, B: Into<Scalar<'m>>> Elements<'m> for (A, B) {
    fn into_scalars(self) -> SmallVec<[Scalar<'m>; 2]> {
        smallvec![self.0.into(), self.1.into()]
    }
}

/// Computes one element of each result. It is a trait object, since hundreds of meanings pass one and
/// a generic parameter would compile the code around it once for each.
type Element<'a, 'm> = dyn FnMut(&[Scalar<'m>]) -> SmallVec<[Scalar<'m>; 2]> + 'a;

/// The meaning of a cast that only regroups scalars, such as `builtin.unrealized_conversion_cast`.
///
/// The cast has no meaning between types with different scalars.
pub fn unrealized_cast(m: &Core<'_>) {
    m.set_results(m.operands());
}

impl<'m> Core<'m> {
    /// Returns the meaning of a value that is in scope at the op.
    pub fn value(&self, value: Value) -> Val<'m> {
        self.values
            .borrow()
            .get(&value)
            .cloned()
            .unwrap_or_else(|| self.missing("a value is used before it is defined"))
    }

    /// The meanings of several values.
    pub fn values(&self, values: &[Value]) -> Vec<Val<'m>> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    /// The operand, or the external function's argument, at `index`.
    pub fn operand(&self, index: usize) -> Val<'m> {
        self.operands
            .borrow()
            .get(index)
            .cloned()
            .unwrap_or_else(|| self.missing("it has too few operands"))
    }

    /// All the operands.
    pub fn operands(&self) -> Vec<Val<'m>> {
        self.operands.borrow().clone()
    }

    fn missing(&self, why: &str) -> Val<'m> {
        self.require(false, why);
        self.bool(false).into()
    }

    /// The shapes of the results.
    pub fn result_shapes(&self) -> Vec<Shape> {
        self.result_shapes.borrow().clone()
    }

    /// The shape of the first result.
    pub fn result_shape(&self) -> Shape {
        self.result_shapes
            .borrow()
            .first()
            .cloned()
            .unwrap_or_else(|| self.missing("it has no result").shape)
    }

    /// The sort of the first result, or of its elements.
    pub fn result_sort(&self) -> Sort {
        self.result_shape().innermost_sort().unwrap_or(Sort::BOOL)
    }

    /// Sets the only result.
    pub fn set_result(&self, result: impl Into<Val<'m>>) {
        self.set_results([result]);
    }

    /// Sets the results. Only the order of scalars matters, so a struct may be given field by field.
    pub fn set_results(&self, results: impl IntoIterator<Item = impl Into<Val<'m>>>) {
        let scalars: SmallVec<[_; 2]> =
            results.into_iter().flat_map(|result| result.into().scalars).collect();
        let mut results = self.results.borrow_mut();
        results.clear();
        results.extend(scalars);
    }

    /// Applies `change` to each scalar of the results that are already set.
    pub fn map_results(&self, change: impl FnMut(Scalar<'m>) -> Scalar<'m>) {
        self.set_results(self.results.take().into_iter().map(change));
    }

    /// Applies `change` to the results that are already set, unless the op has ended the block.
    pub fn map_result_values(&self, change: impl FnOnce(Vec<Val<'m>>) -> Vec<Val<'m>>) {
        if self.is_open() {
            self.set_results(change(self.take_results().into_vec()));
        }
    }

    /// The integer `value` at `width` bits.
    pub fn int(&self, width: u32, value: i64) -> Term<'m> {
        Term::int(self.code, width, value)
    }

    /// A constant condition.
    pub fn bool(&self, value: bool) -> Term<'m> {
        self.int(1, value.into())
    }

    /// An integer of any width.
    pub fn wide_int(&self, value: &Int) -> Term<'m> {
        Term::new(
            self.code,
            self.code.borrow_mut().constant(Sort::Bits(value.width().max(1)), value),
        )
    }

    /// The value of this shape whose scalars are all zero or null.
    pub fn zero(&self, shape: &Shape) -> Val<'m> {
        Val::build(self.code, shape, |sort| Term::zero(self.code, sort).into())
    }

    /// The value of this shape whose scalars are all poison.
    pub fn poison(&self, shape: &Shape) -> Val<'m> {
        Val::build(self.code, shape, |sort| Term::zero(self.code, sort).poison_if(true))
    }

    /// Returns the value of this shape whose scalars are all `undef`. A check that observes one
    /// answers unknown.
    pub fn undef(&self, shape: &Shape) -> Val<'m> {
        Val::build(self.code, shape, |sort| {
            let flag = self.code.borrow_mut().reg(Sort::BOOL);
            self.code.borrow_mut().push(Inst::Undef(flag));
            self.code.borrow_mut().last_undef = Some(flag);
            Term::zero(self.code, sort).poison_if(Term::new(self.code, flag))
        })
    }

    /// Returns a nondeterministic integer of `width` bits if `condition` holds, and zero otherwise.
    pub fn choose(&self, width: u32, condition: Term<'m>) -> Term<'m> {
        condition.then_any(width)
    }

    /// Returns the value of an integer, float, dense, resource, string or array attribute, in this
    /// shape.
    ///
    /// An integer is truncated or extended to its sort. It is zero-extended if its type is unsigned
    /// or `i1`, and sign-extended otherwise.
    pub fn constant(&self, attr: Attr, shape: &Shape) -> Val<'m> {
        let shape = self.small(shape.clone());
        let (mut leaves, mut pending) = (Vec::new(), vec![attr]);
        // Bound the work, since aliases can make an attribute exponentially large.
        for _ in 0..64 * shape.scalar_count() {
            let Some(attr) = pending.pop() else { break };
            match self.attr_kind(attr) {
                AttrKind::Integer(ty, value) => {
                    let is_unsigned = matches!(
                        self.type_kind(*ty),
                        TypeKind::Integer(1, _) | TypeKind::Integer(_, Signedness::Unsigned)
                    );
                    leaves.push((self.wide_int(value), is_unsigned));
                }
                AttrKind::Float(ty, bits) => {
                    let sort = self.shape(*ty).element_sort().unwrap_or(Sort::BOOL);
                    leaves.push((self.int(sort.width(), *bits as i64).bits_as(sort), false));
                }
                AttrKind::String(text, _) => leaves.extend(
                    self.bytes(*text).iter().map(|&byte| (self.int(8, byte.into()), false)),
                ),
                AttrKind::Resource(..) if let Some(bytes) = self.packed_bytes(attr, &shape) => {
                    let sort = shape.innermost_sort().unwrap_or(Sort::BOOL);
                    let number = |bytes: &[u8]| num_bigint::BigUint::from_bytes_le(bytes);
                    let numbers = bytes.chunks(sort.bytes() as usize).map(number);
                    leaves.extend(
                        numbers.map(|it| {
                            (self.wide_int(&Int::from_unsigned(sort.width(), it)), false)
                        }),
                    );
                }
                AttrKind::Dense(_, parts) | AttrKind::Array(parts) => {
                    pending.extend(parts.iter().rev())
                }
                _ => return self.missing("its constant has no meaning"),
            }
        }
        let is_splat = leaves.len() == 1;
        self.require(
            is_splat || leaves.len() as u64 == shape.scalar_count(),
            "its constant does not fit its type",
        );
        let mut leaves = leaves.into_iter().cycle();
        Val::build(self.code, &shape, |sort| {
            let (leaf, is_unsigned) = leaves.next().unwrap_or_else(|| (self.bool(false), false));
            match (leaf.sort(), sort) {
                (Sort::Bits(_), Sort::Bits(width)) if is_unsigned => leaf.zext(width).into(),
                (Sort::Bits(_), Sort::Bits(width)) => leaf.sext(width).into(),

                (own, _) if own == sort => leaf.into(),
                (Sort::Float(_), Sort::Float(_)) => leaf.convert_float(sort).into(),
                _ => leaf.to_bits().bits_as(sort).into(),
            }
        })
    }

    /// Makes [`unary`](Self::unary), [`binary`](Self::binary) and [`ternary`](Self::ternary) apply these flags
    /// to the op's float operands and results.
    pub fn fast_math(&self, flags: FastMath) -> &Self {
        self.fast_math.set(flags);
        self
    }

    /// Computes the results element by element from the operands. `element` must handle poison
    /// itself.
    ///
    /// A scalar operand is broadcast if other operands are vectors or aggregates.
    pub fn elementwise<R: Elements<'m>>(&self, mut element: impl FnMut(&[Scalar<'m>]) -> R) {
        self.lift(&mut |scalars| element(scalars).into_scalars());
    }

    fn lift(&self, element: &mut Element<'_, 'm>) {
        let operands: SmallVec<[_; 3]> = self.operands.borrow().iter().cloned().collect();
        let is_scalar = |operand: &Val<'m>| matches!(operand.shape.form(), Form::Scalar(_));
        let len = operands
            .iter()
            .find(|operand| !is_scalar(operand))
            .map_or(1, |operand| operand.scalars.len());
        let mut row = |index| {
            let pick = |operand: &Val<'m>| operand.at(if is_scalar(operand) { 0 } else { index });
            element(&operands.iter().map(pick).collect::<SmallVec<[_; 3]>>())
        };
        let rows: SmallVec<[_; 1]> = (0..len).map(&mut row).collect();
        let columns = 0..rows.first().map_or(0, |row| row.len());
        let mut results = self.results.borrow_mut();
        results.clear();
        results.extend(columns.flat_map(|column| rows.iter().map(move |row| row[column])));
    }

    /// Like [`elementwise`](Self::elementwise) on `N` operands, but poison in any operand makes the
    /// result poison.
    fn strict<const N: usize, R: Elements<'m>>(
        &self,
        mut element: impl FnMut([Scalar<'m>; N]) -> R,
    ) {
        self.lift_strictly(N, &mut |scalars| {
            element(std::array::from_fn(|index| scalars[index])).into_scalars()
        });
    }

    fn lift_strictly(&self, arity: usize, element: &mut Element<'_, 'm>) {
        let flags = self.fast_math.get();
        if self.operands.borrow().len() != arity {
            return self.require(false, "it has the wrong number of operands");
        }
        self.lift(&mut |scalars| {
            let scalars: SmallVec<[_; 3]> = scalars.iter().map(|it| it.fast_math(flags)).collect();
            let poison = scalars
                .iter()
                .fold(self.bool(false), |any, scalar: &Scalar<'m>| any | scalar.poison);
            let results = element(&scalars).into_iter();
            results.map(|result| result.poison_if(poison).fast_math(flags)).collect()
        });
    }

    /// Computes the result element by element from one operand, and propagates poison.
    pub fn unary<R: Elements<'m>>(&self, mut element: impl FnMut(Term<'m>) -> R) {
        self.strict(|[a]| element(a.value));
    }

    /// Computes the results element by element from two operands, and propagates poison from
    /// either.
    pub fn binary<R: Elements<'m>>(&self, mut element: impl FnMut(Term<'m>, Term<'m>) -> R) {
        self.strict(|[a, b]| element(a.value, b.value));
    }

    /// Computes the result element by element from three operands, and propagates poison from any.
    pub fn ternary<R: Elements<'m>>(
        &self,
        mut element: impl FnMut(Term<'m>, Term<'m>, Term<'m>) -> R,
    ) {
        self.strict(|[a, b, c]| element(a.value, b.value, c.value));
    }

    /// Like [`binary`](Self::binary), for a division or remainder.
    ///
    /// A zero or poison divisor is undefined behavior. If `signed`, so is a divisor of -1 with a dividend that
    /// is the minimum or poison.
    pub fn divide<R: Elements<'m>>(
        &self,
        signed: bool,
        mut element: impl FnMut(Term<'m>, Term<'m>) -> R,
    ) {
        self.strict(|[a, b]| {
            self.undefined_if(b.poison, "the divisor is poison");
            self.undefined_if(b.value.eq(0), "division by zero");
            if signed {
                let may_be_min = a.poison | a.value.eq(a.value.signed_min());
                self.undefined_if(may_be_min & b.value.eq(-1), "signed division overflows");
            }
            element(a.value, b.value)
        });
    }
}
