//! Operand bundles: tagged groups of extra operands on a call or an assumption.

use pebble_ir::{Attr, Diagnostic, Module, Op, Value};

use super::attributes::Sizes;

/// The operand bundles of one operation.
#[derive(Clone, Copy, Debug)]
pub struct Bundles<'a> {
    operands: &'a [Value],
    sizes: &'a [i64],
    tags: &'a [Attr],
}

impl<'a> Bundles<'a> {
    pub(super) fn new(operands: &'a [Value], sizes: &'a [i64], tags: Option<&'a [Attr]>) -> Self {
        Bundles { operands, sizes, tags: tags.unwrap_or_default() }
    }

    /// Whether there are no bundles.
    pub fn is_empty(self) -> bool {
        self.sizes.is_empty()
    }

    /// Each bundle's tag, which is a string, and its operands.
    pub fn iter(self) -> impl Iterator<Item = (Attr, &'a [Value])> {
        self.tags.iter().zip(self.sizes).scan(self.operands, |rest, (&tag, &size)| {
            Some((tag, rest.split_off(..size as usize)?))
        })
    }

    pub(super) fn verify(self, m: &Module, op: Op) -> Result<(), Diagnostic> {
        if !Sizes::add_up(self.sizes, self.operands.len()) {
            return Err(m.op_error(op, "has 'op_bundle_sizes' that do not add up to its operands"));
        }
        if self.tags.iter().any(|&tag| m.as_string(tag).is_none()) {
            return Err(m.op_error(op, "has an operand bundle tag that is not a string"));
        }
        let (bundles, tags) = (self.sizes.len(), self.tags.len());
        if bundles != tags {
            return Err(m.op_error(op, format!("has {bundles} operand bundles but {tags} tags")));
        }
        Ok(())
    }
}
