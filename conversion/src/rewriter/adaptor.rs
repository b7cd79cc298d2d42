//! The converted operands that a pattern receives.

use std::cell::Cell;
use std::ops::{Index, Range};

use pebble_ir::Value;
use smallvec::SmallVec;

/// The values that replace one value: none, one or several.
pub type ValueList = SmallVec<[Value; 4]>;

/// The converted operands of a pattern's root, by the index of the original operand.
///
/// Use `operands[i]` if the pattern expects each operand to be converted to one value. If that
/// operand was converted to none or several, the driver refuses the attempt and reports why.
#[derive(Debug, Default)]
pub struct Adaptor {
    values: ValueList,
    /// Each original operand, with the end of its range in `values`. Empty while every operand maps
    /// to one value.
    groups: Vec<(Value, usize)>,
    misread: Cell<Option<usize>>,
}

impl Adaptor {
    /// Returns the converted values of the operand at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> &[Value] {
        self.range(index..index + 1)
    }

    /// Returns the converted values of the operands in `range`, concatenated.
    #[inline]
    pub fn range(&self, range: Range<usize>) -> &[Value] {
        &self.values[self.start(range.start)..self.start(range.end)]
    }

    /// Returns the converted values of all operands, concatenated.
    #[inline]
    pub fn all(&self) -> &[Value] {
        &self.values
    }

    /// Returns whether each operand was converted to exactly one value.
    #[inline]
    pub fn is_one_to_one(&self) -> bool {
        self.groups.is_empty()
    }

    #[inline]
    fn start(&self, index: usize) -> usize {
        if index == 0 || self.is_one_to_one() { index } else { self.groups[index - 1].1 }
    }

    /// Adds the single converted value of the next operand. All earlier operands must be one to
    /// one.
    #[inline]
    pub(super) fn push_one(&mut self, value: Value) {
        self.values.push(value);
    }

    /// Adds the converted values of `originals[index]`.
    pub(super) fn push(&mut self, originals: &[Value], index: usize, values: &[Value]) {
        if let (&[value], true) = (values, self.is_one_to_one()) {
            return self.values.push(value);
        }
        let earlier = originals[..index].iter().copied().zip(1..).skip(self.groups.len());
        self.groups.extend(earlier);
        self.values.extend_from_slice(values);
        self.groups.push((originals[index], self.values.len()));
    }

    /// Returns the index of an operand that the pattern read as one value although it has none or
    /// several.
    #[inline]
    pub(super) fn misread(&self) -> Option<usize> {
        self.misread.get()
    }
}

impl Index<usize> for Adaptor {
    type Output = Value;

    #[inline]
    fn index(&self, index: usize) -> &Value {
        match self.get(index) {
            [value] => value,
            _ => {
                self.misread.set(Some(index));
                &self.groups[index].0
            }
        }
    }
}
