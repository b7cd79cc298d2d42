//! Lists that mix values and numbers, such as `[%i, 4]`. They are stored as operands plus an array
//! of numbers.

use pebble_ir::{Attr, Builder, Context, Module, Type, Value};

use super::{DYNAMIC, Extent};

/// An offset, size or stride of an operation: a number, or an `index` value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mixed {
    /// A number.
    Static(i64),
    /// A value.
    Dynamic(Value),
}

impl Mixed {
    /// Rebuilds a list from its stored form: `numbers`, with each [`DYNAMIC`] replaced by the next
    /// of `values`.
    pub fn list(numbers: &[i64], values: &[Value]) -> Vec<Mixed> {
        let extents = numbers.iter().map(|&number| (number != DYNAMIC).then_some(number));
        Mixed::fill(extents, values)
    }

    /// Returns `extents`, with each `?` replaced by the next of `values`.
    pub fn fill(extents: impl IntoIterator<Item = Extent>, values: &[Value]) -> Vec<Mixed> {
        let mut values = values.iter().copied().map(Mixed::Dynamic);
        let item = |extent: Extent| extent.map(Mixed::Static).or_else(|| values.next());
        extents.into_iter().map_while(item).collect()
    }

    /// Splits `list` into its stored form: the operands and the array attribute.
    pub fn split(cx: &Context, list: &[Mixed]) -> (Vec<Value>, Attr) {
        let numbers: Vec<_> = list.iter().map(|item| item.extent().unwrap_or(DYNAMIC)).collect();
        let values = list.iter().filter_map(|item| item.value()).collect();
        (values, cx.dense_array_attr(Type::I64, &numbers))
    }

    /// Returns the static number, or `None` (`?`) for a value.
    pub fn extent(self) -> Extent {
        match self {
            Mixed::Static(number) => Some(number),
            Mixed::Dynamic(_) => None,
        }
    }

    /// Returns the value, or `None` for a static number.
    pub fn value(self) -> Option<Value> {
        match self {
            Mixed::Static(_) => None,
            Mixed::Dynamic(value) => Some(value),
        }
    }

    /// Returns the number, if it is static or the value is a constant.
    pub fn constant(self, module: &Module) -> Extent {
        self.constant_at(module, 64)
    }

    /// Like [`constant`](Self::constant), where an `index` has `width` bits when the program runs.
    pub fn constant_at(self, module: &Module, width: u32) -> Extent {
        let of_value =
            || module.as_int(module.constant_value(self.value()?)?)?.resize_signed(width).to_i64();
        self.extent().or_else(of_value).filter(|&number| number != DYNAMIC)
    }

    /// Returns the value, or builds an `arith.constant` for a static number.
    pub fn materialize(self, builder: &mut Builder<'_>) -> Value {
        match self {
            Mixed::Static(number) => {
                crate::arith::constant(builder, builder.int_attr(Type::INDEX, number))
            }
            Mixed::Dynamic(value) => value,
        }
    }
}
