//! A pattern's operands, as the conversion has converted them.

use std::cell::Cell;
use std::ops::{Index, Range};

use pebble_ir::Value;
use smallvec::SmallVec;

/// What one value becomes: none, one or several.
pub type ValueList = SmallVec<[Value; 4]>;

/// The converted operands of a pattern's root, by the index of the original operand.
///
/// `operands[i]` is for patterns that expect one value for each. Where the operand became none or
/// several, the driver then refuses the attempt and says so.
#[derive(Debug, Default)]
pub struct Adaptor {
    values: ValueList,
    /// Each original operand, and where its values end. Empty while each became one value.
    groups: Vec<(Value, usize)>,
    misread: Cell<Option<usize>>,
}

impl Adaptor {
    /// The values that the operand at `index` became.
    #[inline]
    pub fn get(&self, index: usize) -> &[Value] {
        self.range(index..index + 1)
    }

    /// The values that the operands in `range` became, one after another.
    #[inline]
    pub fn range(&self, range: Range<usize>) -> &[Value] {
        &self.values[self.start(range.start)..self.start(range.end)]
    }

    /// The values that all operands became, one after another.
    #[inline]
    pub fn all(&self) -> &[Value] {
        &self.values
    }

    /// Whether each operand became exactly one value.
    #[inline]
    pub fn is_one_to_one(&self) -> bool {
        self.groups.is_empty()
    }

    #[inline]
    fn start(&self, index: usize) -> usize {
        if index == 0 || self.is_one_to_one() { index } else { self.groups[index - 1].1 }
    }

    /// Adds the one value that the next operand became, as each before it did.
    #[inline]
    pub(super) fn push_one(&mut self, value: Value) {
        self.values.push(value);
    }

    /// Adds what `originals[index]` became.
    pub(super) fn push(&mut self, originals: &[Value], index: usize, values: &[Value]) {
        if let (&[value], true) = (values, self.is_one_to_one()) {
            return self.values.push(value);
        }
        let earlier = originals[..index].iter().copied().zip(1..).skip(self.groups.len());
        self.groups.extend(earlier);
        self.values.extend_from_slice(values);
        self.groups.push((originals[index], self.values.len()));
    }

    /// An operand that was read as one value but is not.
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
