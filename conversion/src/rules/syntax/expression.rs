//! Reading constant expressions.

use super::reader::{Reader, is_name_char};
use super::{Parsed, Span};

const DEEPEST_EXPRESSION: usize = 64;

/// Infix operators, from the lowest precedence to the highest. `not` comes between `and` and the
/// comparisons.
const PRECEDENCE: &[&[&str]] = &[
    &["or"],
    &["and"],
    &["==", "!=", "<=", ">=", "<", ">"],
    &["|"],
    &["^"],
    &["&"],
    &["<<"],
    &["+", "-"],
    &["*"],
];
const COMPARISON_LEVEL: usize = 2;

/// A constant expression in postfix order, so that it can be processed without recursion.
pub(in crate::rules) type Expression = Vec<(Item, Span)>;

#[derive(Clone, Copy, Debug)]
pub(in crate::rules) enum Item {
    Number(u128),
    Truth(bool),
    Value,
    Type,
    /// Applies the function or operator named by the span to this many arguments.
    Apply(usize),
}

impl Reader<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expression> {
        let mut items = Vec::new();
        self.infix(0, 0, &mut items)?;
        Ok(items)
    }

    fn infix(&mut self, level: usize, depth: usize, items: &mut Expression) -> Parsed<()> {
        if depth > DEEPEST_EXPRESSION {
            return Err(self.error(format!("expressions nest {DEEPEST_EXPRESSION} deep at most")));
        }
        if level == COMPARISON_LEVEL
            && let Some(operator) = self.eat_any(&["not"])
        {
            self.infix(level, depth + 1, items)?;
            items.push((Item::Apply(1), operator));
            return Ok(());
        }
        let Some(operators) = PRECEDENCE.get(level) else { return self.operand(depth, items) };
        self.infix(level + 1, depth, items)?;
        while let Some(operator) = self.eat_any(operators) {
            self.infix(level + 1, depth, items)?;
            items.push((Item::Apply(2), operator));
            if level == COMPARISON_LEVEL {
                break;
            }
        }
        if level == 0 && ["/", ">>", "&&", "||"].iter().any(|other| self.peek(other)) {
            let known = "`and`, `or`, or the functions sdiv, udiv, ashr and lshr";
            return Err(self.error("unknown operator").note(format!("use {known}")));
        }
        Ok(())
    }

    fn operand(&mut self, depth: usize, items: &mut Expression) -> Parsed<()> {
        let item = if let Some(operator) = self.eat_any(&["-", "~"]) {
            self.infix(PRECEDENCE.len(), depth + 1, items)?;
            (Item::Apply(1), operator)
        } else if self.eat("(") {
            self.infix(0, depth + 1, items)?;
            return self.expect(")");
        } else if self.peek("%") {
            (Item::Value, self.value()?)
        } else if self.rest().starts_with(|c: char| c.is_ascii_digit()) {
            let (number, span) = self.number()?;
            (Item::Number(number), span)
        } else if let Some(span) = self.eat_any(&["true", "false"]) {
            (Item::Truth(&self.text[span.clone()] == "true"), span)
        } else {
            let sigil = if self.peek("!") { "!" } else { "" };
            let name = self.token(sigil, is_name_char, "an expression")?;
            if sigil.is_empty() && self.eat("(") {
                let arguments = self.list(")", |reader| reader.infix(0, depth + 1, items))?;
                (Item::Apply(arguments.len()), name)
            } else {
                (Item::Type, name)
            }
        };
        items.push(item);
        Ok(())
    }
}
