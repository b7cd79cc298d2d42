//! The meaning of each operation. Mismatched sizes are undefined behavior.

use pebble_opt::ir::Dimension;
use pebble_opt::ir::meaning::{Core, Output, Scalar, Shape, Shapes, Term};
use pebble_opt::prelude::*;

use crate::dialect::{Size, size};

/// A matrix of unknown size has room for this many rows and columns. A larger one has no meaning.
const ROOM: Size = [4, 4];

/// Represents a tensor of unknown size as its two sizes and a fixed-size array of elements. Tensors
/// of a known size already have a meaning.
pub fn unsized_shape(shapes: &Shapes<'_>, ty: Type) -> Option<Shape> {
    (shapes.shape(ty)? == [Dimension::Dynamic; 2]).then_some(())?;
    let elements = Shape::array(shapes.of(shapes.element_type(ty))?, ROOM[0] * ROOM[1]);
    Some(Shape::structure([Sort::WORD.into(), Sort::WORD.into(), elements]))
}

struct Matrix<'m> {
    rows: Term<'m>,
    columns: Term<'m>,
    room: Size,
    elements: Vec<Scalar<'m>>,
}

impl<'m> Matrix<'m> {
    fn operand(m: &Core<'m>, index: usize) -> Matrix<'m> {
        let (value, operand) = (m.operand(index), Module::operands(m, m.op())[index]);
        let Some(room) = size(m, m.type_of(operand)) else {
            let [rows, columns] = [0, 1].map(|field| value.at(field).defined());
            return Matrix { rows, columns, room: ROOM, elements: value.scalars()[2..].to_vec() };
        };
        let index = |it: u64| m.int(64, it as i64);
        let load = |it| {
            memref::load_element(m, operand, &[index(it / room[1]), index(it % room[1])]).scalar()
        };
        let elements = match memref::is_memref(m, m.type_of(operand)) {
            true => (0..room[0] * room[1]).map(load).collect(),
            false => value.scalars().to_vec(),
        };
        Matrix { rows: index(room[0]), columns: index(room[1]), room, elements }
    }

    /// The element, or zero outside the matrix.
    fn at(&self, row: u64, column: u64) -> Scalar<'m> {
        let zero = Scalar::from(self.elements[0].value.like(0));
        if row >= self.room[0] || column >= self.room[1] {
            return zero;
        }
        let is_inside = self.rows.ugt(row as i64) & self.columns.ugt(column as i64);
        Scalar::from(is_inside).select(self.elements[(row * self.room[1] + column) as usize], zero)
    }
}

fn give<'m>(m: &Core<'m>, rows: Term<'m>, columns: Term<'m>, at: impl Fn(u64, u64) -> Scalar<'m>) {
    let stated = size(m, m.type_of(m.result(m.op(), 0)));
    let [height, width] = stated.unwrap_or(ROOM);
    let mut scalars: Vec<Scalar<'m>> = Vec::new();
    if stated.is_some() {
        m.undefined_if(
            rows.ne(height as i64) | columns.ne(width as i64),
            "the result has another size",
        );
    } else {
        m.inexact_if(
            rows.ugt(height as i64) | columns.ugt(width as i64),
            "a matrix of unknown size is too large",
        );
        scalars.extend([Scalar::from(rows), columns.into()]);
    }
    scalars.extend((0..height * width).map(|it| at(it / width, it % width)));
    m.set_results(scalars);
}

fn combine<'m>(
    a: Scalar<'m>,
    b: Scalar<'m>,
    how: fn(Term<'m>, Term<'m>) -> Term<'m>,
) -> Scalar<'m> {
    how(a.value, b.value).poison_if(a.poison | b.poison)
}

pub fn add(m: &Core<'_>) {
    let (a, b) = (Matrix::operand(m, 0), Matrix::operand(m, 1));
    m.undefined_if(a.rows.ne(b.rows) | a.columns.ne(b.columns), "the sizes differ");
    give(m, a.rows, a.columns, |i, j| combine(a.at(i, j), b.at(i, j), |x, y| x + y));
}

pub fn mul(m: &Core<'_>) {
    let (a, b) = (Matrix::operand(m, 0), Matrix::operand(m, 1));
    m.undefined_if(a.columns.ne(b.rows), "the inner sizes differ");
    give(m, a.rows, b.columns, |i, j| {
        let products = (0..a.room[1]).map(|k| combine(a.at(i, k), b.at(k, j), |x, y| x * y));
        products
            .reduce(|sum, next| combine(sum, next, |x, y| x + y))
            .expect("a matrix has a column")
    });
}

pub fn transpose(m: &Core<'_>) {
    let a = Matrix::operand(m, 0);
    give(m, a.columns, a.rows, |i, j| a.at(j, i));
}

pub fn cast(m: &Core<'_>) {
    let a = Matrix::operand(m, 0);
    give(m, a.rows, a.columns, |i, j| a.at(i, j));
}

pub fn print(m: &Core<'_>) {
    let a = Matrix::operand(m, 0);
    // Printing poison is undefined behavior. Check all elements before anything is printed.
    (0..a.room[0] * a.room[1]).for_each(|it| _ = a.at(it / a.room[1], it % a.room[1]).defined());
    for i in 0..a.room[0] {
        m.when(a.rows.ugt(i as i64), || {
            for j in 0..a.room[1] {
                m.when(a.columns.ugt(j as i64), || {
                    m.print(Output::Bytes(if j == 0 { b"( " } else { b", " }));
                    m.print(Output::Decimal(a.at(i, j).value));
                });
            }
            m.print(Output::Bytes(b" )\n"));
        });
    }
}
