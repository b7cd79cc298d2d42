//! Static tables that define dialects: operations, types, attributes and enumerations.
//!
//! Start at [`define_op!`](crate::define_op).

mod dialect;
mod editor;
mod enums;
mod fold;
mod interface;
mod layout;
mod macros;
mod module_attribute;
mod op;
mod property;
mod reference;
mod type_rule;

pub use dialect::*;
pub use editor::{Editable, PropertyValue};
pub use enums::{EnumDef, EnumStorage};
pub use fold::{FoldFn, FoldValue, Folded, Folder};
pub(crate) use interface::Implementations;
pub use interface::{Attachment, BuiltinType, Interface, InterfaceId};
pub(crate) use layout::{OpLayout, TypeOrigin};
pub use module_attribute::{ModuleAttribute, ModuleAttributeFn};
pub(crate) use op::UNREGISTERED;
pub use op::{
    Arity, Class, Effects, OpDef, OpKind, PropertyDef, RegionDef, RegionShape, SuccessorDef,
    Traits, ValueGroup,
};
pub use property::*;
pub use type_rule::*;

/// Compares and hashes a definition by its address, which is unique since each is a `static`.
macro_rules! identified_by_address {
    ($definition:ty) => {
        impl PartialEq for $definition {
            fn eq(&self, other: &Self) -> bool {
                std::ptr::eq(self, other)
            }
        }

        impl Eq for $definition {}

        impl std::hash::Hash for $definition {
            fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
                std::ptr::hash(self, state);
            }
        }

        impl std::fmt::Debug for $definition {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.write_str(self.name)
            }
        }
    };
}
pub(crate) use identified_by_address;

/// Generates a `const fn field(self, value) -> Self` setter for each field of a definition.
macro_rules! setters {
    ($($(#[$doc:meta])* $field:ident($value:ident: $ty:ty) = $stored:expr;)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub const fn $field(mut self, $value: $ty) -> Self {
            self.$field = $stored;
            self
        }
    )*};
}
pub(crate) use setters;
