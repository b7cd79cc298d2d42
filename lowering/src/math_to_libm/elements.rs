//! Computes a vector one element at a time.

use pebble_conversion::{Mismatch, Rewriter};
use pebble_dialects::memref::Mixed;
use pebble_dialects::{arith, vector};
use pebble_ir::{Dimension, Module, OpKind, Type, TypeKind, Value};

/// A vector with more elements is refused.
const MOST_ELEMENTS: u64 = 1 << 16;

/// A float type, or a vector type that can be split into its float elements.
pub(crate) struct Elements {
    ty: Type,
    /// The dimensions of the vector, or `None` for a scalar.
    sizes: Option<Vec<u64>>,
}

impl Elements {
    pub const GENERATED: [&str; 3] =
        [arith::Constant::NAME, vector::Extract::NAME, vector::Insert::NAME];

    pub fn of(module: &Module, ty: Type) -> Result<Elements, Mismatch> {
        let shape = match module.type_kind(ty) {
            TypeKind::Float(_) => return Ok(Elements { ty, sizes: None }),
            TypeKind::Vector(shape, _) => shape,
            _ => {
                return Err(
                    "it is on tensors, which mlir-opt --convert-elementwise-to-linalg lowers"
                        .into(),
                );
            }
        };
        let size = |size: &Dimension| match *size {
            Dimension::Fixed(size) => Ok(size),
            _ => Err("the length of a scalable vector is not known"),
        };
        let sizes: Vec<u64> = shape.iter().map(size).collect::<Result<_, _>>()?;
        if sizes.iter().fold(1, |count: u64, &size| count.saturating_mul(size)) > MOST_ELEMENTS {
            return Err(format!("its vectors have more than {MOST_ELEMENTS} elements").into());
        }
        Ok(Elements { ty, sizes: Some(sizes) })
    }

    /// Builds the result by calling `compute` on the elements of `operands` at each position.
    pub fn map(
        &self,
        rw: &mut Rewriter<'_>,
        operands: &[Value],
        compute: impl Fn(&mut Rewriter<'_>, Vec<Value>) -> Result<Value, Mismatch>,
    ) -> Result<Value, Mismatch> {
        let Some(sizes) = &self.sizes else { return compute(rw, operands.to_vec()) };
        let zeros = rw.float_attr(self.ty, 0);
        let mut results = arith::constant(rw, zeros);
        for index in 0..sizes.iter().product() {
            let at = position(index, sizes);
            let extract = |&operand| {
                let state = vector::Extract::at(rw, operand, &at);
                rw.value(state)
            };
            let scalars = operands.iter().map(extract).collect();
            let result = compute(rw, scalars)?;
            let state = vector::Insert::at(rw, result, results, &at);
            results = rw.value(state);
        }
        Ok(results)
    }
}

/// The position of the element that comes at `index` in row-major order.
fn position(mut index: u64, sizes: &[u64]) -> Vec<Mixed> {
    let mut position = vec![Mixed::Static(0); sizes.len()];
    for (at, size) in position.iter_mut().zip(sizes).rev() {
        (*at, index) = (Mixed::Static((index % size) as i64), index / size);
    }
    position
}
