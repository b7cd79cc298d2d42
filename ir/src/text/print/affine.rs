//! Affine expressions of SSA values.

use super::OpPrinter;
use crate::Value;
use crate::affine::spelling::{Speller, Token};
use crate::affine::{AffineExpr, AffineMap};

impl OpPrinter<'_> {
    /// Writes `exprs` with `operands` in place of the inputs of `map`, as in `%i + 1, symbol(%n)`.
    ///
    /// # Panics
    /// If there are fewer `operands` than inputs.
    pub fn affine_exprs(&mut self, map: &AffineMap, exprs: &[AffineExpr], operands: &[Value]) {
        self.list(exprs, |p, expr| {
            let emit = |token| match token {
                Token::Text(text) => p.text(text),
                Token::Integer(value) => p.integer(value),
                Token::Dimension(position) => p.value(operands[position]),
                Token::Symbol(position) => {
                    p.text("symbol(");
                    p.value(operands[map.dimensions() + position]);
                    p.text(")");
                }
            };
            Speller { emit, is_exact: false }.expr(expr);
        });
    }
}
