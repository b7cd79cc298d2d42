//! Affine maps and sets. They are checked and respaced, and their variables renamed to `d0` and
//! `s0`, but their expressions are not simplified.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::tokens::brief;
use super::{Parsed, Parser};
use crate::{Attr, AttrKind, Name};

/// The text so far, and the letter and number that each variable goes by in it.
#[derive(Default)]
struct Affine<'a> {
    text: String,
    variables: FxHashMap<&'a str, (char, usize)>,
}

impl<'a> Parser<'a> {
    pub(super) fn affine_map(&mut self) -> Parsed<Attr> {
        let text = self.affine_body("->", |p, affine| p.affine_sum(affine).map(drop))?;
        Ok(self.context.intern_attr(AttrKind::AffineMap(text)))
    }

    pub(super) fn affine_set(&mut self) -> Parsed<Attr> {
        let text = self.affine_body(":", |p, affine| {
            p.affine_sum(affine)?;
            let relation = [">=", "<=", "=="].into_iter().find(|relation| p.eat(relation));
            let relation = relation.ok_or_else(|| p.expected("'>=', '<=' or '=='"))?;
            affine.text.extend([" ", relation, " "]);
            p.affine_sum(affine).map(drop)
        })?;
        Ok(self.context.intern_attr(AttrKind::AffineSet(text)))
    }

    /// The number of dimensions of the map with this text.
    pub(super) fn map_rank(&self, text: Name) -> usize {
        let dimensions = self.context.bytes(text).iter().take_while(|&&byte| byte != b')');
        dimensions.filter(|&&byte| byte == b'd').count()
    }

    pub(super) fn is_identity_map(&self, attr: Attr) -> bool {
        let &AttrKind::AffineMap(text) = self.context.attr_kind(attr) else { return false };
        self.context.text(text).split_once(" -> ").is_some_and(|(from, to)| from.starts_with(to))
    }

    fn affine_body(
        &mut self,
        arrow: &str,
        mut item: impl FnMut(&mut Self, &mut Affine<'a>) -> Parsed<()>,
    ) -> Parsed<Name> {
        let mut affine = Affine::default();
        self.expect("<")?;
        self.affine_variables(&mut affine, 'd', "(", ")")?;
        if self.at("[") {
            self.affine_variables(&mut affine, 's', "[", "]")?;
            affine.text.truncate(affine.text.trim_end_matches("[]").len());
        }
        self.expect(arrow)?;
        affine.text.extend([" ", arrow, " "]);
        self.affine_list(&mut affine, "(", ")", &mut item)?;
        self.expect(">")?;
        Ok(self.context.name(affine.text))
    }

    fn affine_list(
        &mut self,
        affine: &mut Affine<'a>,
        open: &str,
        close: &str,
        mut item: impl FnMut(&mut Self, &mut Affine<'a>) -> Parsed<()>,
    ) -> Parsed<()> {
        affine.text.push_str(open);
        let mut separator = "";
        self.list(open, close, |p| {
            affine.text.push_str(std::mem::replace(&mut separator, ", "));
            item(p, affine)
        })?;
        affine.text.push_str(close);
        Ok(())
    }

    fn affine_variables(
        &mut self,
        affine: &mut Affine<'a>,
        letter: char,
        open: &str,
        close: &str,
    ) -> Parsed<()> {
        let earlier = affine.variables.len();
        self.affine_list(affine, open, close, |p, affine| {
            let (start, name, number) = (p.here(), p.keyword()?, affine.variables.len() - earlier);
            if affine.variables.insert(name, (letter, number)).is_some() {
                return Err(p.error_at(start, format!("redefinition of '{}'", brief(name))));
            }
            _ = write!(affine.text, "{letter}{number}");
            Ok(())
        })
    }

    /// Takes an expression, and says whether it depends on a dimension.
    fn affine_sum(&mut self, affine: &mut Affine<'a>) -> Parsed<bool> {
        let mut varies = self.affine_product(affine)?;
        while let Some(operator) = ["+", "-"].into_iter().find(|operator| self.eat(operator)) {
            affine.text.extend([" ", operator, " "]);
            varies |= self.affine_product(affine)?;
        }
        Ok(varies)
    }

    fn affine_product(&mut self, affine: &mut Affine<'a>) -> Parsed<bool> {
        let mut varies = self.affine_operand(affine)?;
        let operators = ["*", "floordiv", "ceildiv", "mod"];
        while let Some(operator) = operators.into_iter().find(|operator| self.eat(operator)) {
            affine.text.extend([" ", operator, " "]);
            let (start, right_varies) = (self.here(), self.affine_operand(affine)?);
            if right_varies && (varies || operator != "*") {
                let message = format!("non-affine expression: '{operator}' by a dimension");
                return Err(self.error_at(start, message));
            }
            varies |= right_varies;
        }
        Ok(varies)
    }

    fn affine_operand(&mut self, affine: &mut Affine<'a>) -> Parsed<bool> {
        while self.eat("-") {
            affine.text.push('-');
        }
        if self.eat("(") {
            affine.text.push('(');
            let varies = self.nested(|p| p.affine_sum(affine))?;
            affine.text.push(')');
            return self.expect(")").map(|()| varies);
        }
        if self.at_integer() {
            _ = write!(affine.text, "{}", self.integer()?);
            return Ok(false);
        }
        let name = self.peek_keyword().ok_or_else(|| self.expected("an affine expression"))?;
        let Some(&(letter, number)) = affine.variables.get(name) else {
            return Err(self.error(format!("use of undeclared identifier '{}'", brief(name))));
        };
        _ = write!(affine.text, "{letter}{number}");
        self.keyword().map(|_| letter == 'd')
    }
}
