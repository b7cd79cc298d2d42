//! Printing of expressions, maps and sets.
//!
//! MLIR prints `a + (b + c)` and `(a + b) + c` alike. The alternate format, `{:#}`, keeps the
//! parentheses, so that its text identifies a map uniquely.

use std::fmt::{self, Display, Formatter};

use super::AffineOperator::{Add, Mul};
use super::{AffineExpr, AffineMap, AffineSet};

pub(crate) enum Token {
    Text(&'static str),
    Integer(i64),
    Dimension(usize),
    Symbol(usize),
}

/// Passes each token of an expression to `emit`.
pub(crate) struct Speller<F> {
    pub(crate) emit: F,
    pub(crate) is_exact: bool,
}

impl<F: FnMut(Token)> Speller<F> {
    pub(crate) fn expr(&mut self, expr: &AffineExpr) {
        let binary = match expr {
            &AffineExpr::Constant(value) => return (self.emit)(Token::Integer(value)),
            &AffineExpr::Dimension(position) => return (self.emit)(Token::Dimension(position)),
            &AffineExpr::Symbol(position) => return (self.emit)(Token::Symbol(position)),
            AffineExpr::Binary(binary) => binary,
        };
        if binary.operator == Add {
            self.expr(&binary.lhs);
            self.later_term(&binary.rhs);
        } else if let Some((negated, -1)) = expr.with_constant(Mul) {
            self.text("-");
            self.factor(negated);
        } else {
            self.factor(&binary.lhs);
            [" ", binary.operator.spelling(), " "].into_iter().for_each(|text| self.text(text));
            self.factor(&binary.rhs);
        }
    }

    fn later_term(&mut self, term: &AffineExpr) {
        let is_negative = |value: i64| value < 0 && value != i64::MIN;
        let is_sum = |expr: &AffineExpr| expr.sides(Add).is_some();
        match (term.with_constant(Mul), term.as_constant()) {
            (Some((subtracted, -1)), _) => {
                self.text(" - ");
                self.enclosed_if(is_sum(subtracted), subtracted);
            }
            (Some((subtracted, factor)), _) if is_negative(factor) => {
                self.text(" - ");
                self.factor(subtracted);
                self.text(" * ");
                (self.emit)(Token::Integer(-factor));
            }
            (_, Some(value)) if is_negative(value) => {
                self.text(" - ");
                (self.emit)(Token::Integer(-value));
            }
            _ => {
                self.text(" + ");
                self.enclosed_if(self.is_exact && is_sum(term), term);
            }
        }
    }

    fn factor(&mut self, expr: &AffineExpr) {
        self.enclosed_if(expr.as_binary().is_some(), expr);
    }

    fn enclosed_if(&mut self, is_enclosed: bool, expr: &AffineExpr) {
        self.text(if is_enclosed { "(" } else { "" });
        self.expr(expr);
        self.text(if is_enclosed { ")" } else { "" });
    }

    fn text(&mut self, text: &'static str) {
        (self.emit)(Token::Text(text));
    }
}

impl Display for AffineExpr {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let (mut result, is_exact) = (Ok(()), out.alternate());
        let emit = |token| {
            result = result.and_then(|()| match token {
                Token::Text(text) => out.write_str(text),
                Token::Integer(value) => write!(out, "{value}"),
                Token::Dimension(position) => write!(out, "d{position}"),
                Token::Symbol(position) => write!(out, "s{position}"),
            });
        };
        Speller { emit, is_exact }.expr(self);
        result
    }
}

impl Display for AffineMap {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        inputs(out, self)?;
        list(out, [" -> (", ")"], self.results().iter().map(|result| (result.clone(), "")))
    }
}

impl Display for AffineSet {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        inputs(out, self.map())?;
        let relation = |is_equality| if is_equality { " == 0" } else { " >= 0" };
        list(out, [" : (", ")"], self.constraints().map(|it| (it.0.clone(), relation(it.1))))
    }
}

fn inputs(out: &mut Formatter<'_>, map: &AffineMap) -> fmt::Result {
    list(out, ["(", ")"], (0..map.dimensions()).map(|it| (AffineExpr::Dimension(it), "")))?;
    match map.symbols() {
        0 => Ok(()),
        count => list(out, ["[", "]"], (0..count).map(|it| (AffineExpr::Symbol(it), ""))),
    }
}

fn list(
    out: &mut Formatter<'_>,
    [open, close]: [&str; 2],
    items: impl Iterator<Item = (AffineExpr, &'static str)>,
) -> fmt::Result {
    out.write_str(open)?;
    for (index, (expr, suffix)) in items.enumerate() {
        out.write_str(if index > 0 { ", " } else { "" })?;
        expr.fmt(out)?;
        out.write_str(suffix)?;
    }
    out.write_str(close)
}
