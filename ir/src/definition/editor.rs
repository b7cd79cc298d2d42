//! Typed setters. [`define_op!`](crate::define_op) generates one for each operand group and
//! property.

use super::{AttrForm, OpKind};
use crate::{Attr, AttrValue, Context, Module, Op};

/// A kind of operation that has setters, for [`Module::edit`].
pub trait Editable: OpKind {
    /// A type with a setter for each operand group and property, named like its accessor.
    type Editor<'a>;
    /// Returns the setters of this operation.
    fn editor(self, module: &mut Module) -> Self::Editor<'_>;
}

/// A Rust value that a property can be set to.
pub trait PropertyValue {
    /// Returns the attribute for a property of this form, or `None` to remove the property.
    fn to_attr(self, context: &Context, form: AttrForm) -> Option<Attr>;
}

impl<T: Into<AttrValue>> PropertyValue for T {
    fn to_attr(self, context: &Context, form: AttrForm) -> Option<Attr> {
        self.into().intern(context, form)
    }
}

macro_rules! lists {
    ($($item:ty: $intern:expr;)*) => {$(
        impl PropertyValue for &[$item] {
            fn to_attr(self, context: &Context, form: AttrForm) -> Option<Attr> {
                let intern: fn(&Context, AttrForm, &[$item]) -> Attr = $intern;
                Some(intern(context, form, self))
            }
        }

        impl PropertyValue for Option<&[$item]> {
            fn to_attr(self, context: &Context, form: AttrForm) -> Option<Attr> {
                self?.to_attr(context, form)
            }
        }
    )*};
}

lists! {
    Attr: |context, _, all| context.array_attr(all);
    i64: |context, form, all| match form {
        AttrForm::DenseArray(ty) => context.dense_array_attr(ty, all),
        _ => context.dense_array_attr(crate::Type::I64, all),
    };
}

impl Module {
    /// Returns the setters of `op`. Each takes the type that the accessor of the same name returns,
    /// and calls can be chained: `module.edit(rotate).amount(5).left(true)`.
    pub fn edit<K: Editable>(&mut self, op: K) -> K::Editor<'_> {
        op.editor(self)
    }

    /// Sets the property of `op` in `slot` to a Rust value.
    pub fn write_property(&mut self, op: Op, slot: usize, value: impl PropertyValue) {
        let attr = value.to_attr(self, self.definition(op).properties[slot].rule.form);
        self.set_property(op, slot, attr);
    }
}
