//! Lists such as `[%i, 4]`, which are kept as operands and an array of numbers.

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
    /// The list that is kept as `numbers`, with the next of `values` for each [`DYNAMIC`].
    pub fn list(numbers: &[i64], values: &[Value]) -> Vec<Mixed> {
        let extents = numbers.iter().map(|&number| (number != DYNAMIC).then_some(number));
        Mixed::fill(extents, values)
    }

    /// `extents`, with the next of `values` for each `?`.
    pub fn fill(extents: impl IntoIterator<Item = Extent>, values: &[Value]) -> Vec<Mixed> {
        let mut values = values.iter().copied().map(Mixed::Dynamic);
        let item = |extent: Extent| extent.map(Mixed::Static).or_else(|| values.next());
        extents.into_iter().map_while(item).collect()
    }

    /// The operands and the array that `list` is kept as.
    pub fn split(cx: &Context, list: &[Mixed]) -> (Vec<Value>, Attr) {
        let numbers: Vec<_> = list.iter().map(|item| item.extent().unwrap_or(DYNAMIC)).collect();
        let values = list.iter().filter_map(|item| item.value()).collect();
        (values, cx.dense_array_attr(Type::I64, &numbers))
    }

    /// The number, or `?` for a value.
    pub fn extent(self) -> Extent {
        match self {
            Mixed::Static(number) => Some(number),
            Mixed::Dynamic(_) => None,
        }
    }

    /// The value, if it is one.
    pub fn value(self) -> Option<Value> {
        match self {
            Mixed::Static(_) => None,
            Mixed::Dynamic(value) => Some(value),
        }
    }

    /// The number, or that of a constant value.
    pub fn constant(self, module: &Module) -> Extent {
        self.constant_at(module, 64)
    }

    /// Like [`constant`](Self::constant), where an `index` has `width` bits when the program runs.
    pub fn constant_at(self, module: &Module, width: u32) -> Extent {
        let of_value =
            || module.as_int(module.constant_value(self.value()?)?)?.resize_signed(width).to_i64();
        self.extent().or_else(of_value).filter(|&number| number != DYNAMIC)
    }

    /// The value, or a new `arith.constant` of the number.
    pub fn materialize(self, builder: &mut Builder<'_>) -> Value {
        match self {
            Mixed::Static(number) => {
                crate::arith::constant(builder, builder.int_attr(Type::INDEX, number))
            }
            Mixed::Dynamic(value) => value,
        }
    }
}
