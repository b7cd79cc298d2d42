//! Enumerations and sets of flags that operations carry as properties.

use super::identified_by_address;
use crate::Type;

/// How an enumeration appears in generic form.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EnumStorage {
    /// As an integer of this type: `predicate = 2 : i64`.
    Integer(Type),
    /// As an attribute with this name: `#arith.overflow<nsw>`.
    Attribute(&'static str),
    /// As an attribute with this name, without brackets around the keyword, in generic form or in a
    /// format: `#index<cmp_predicate ult>`.
    Keyword(&'static str),
}

/// The table behind [`define_enum!`](crate::define_enum) and [`define_flags!`](crate::define_flags).
#[non_exhaustive]
pub struct EnumDef {
    /// The name of the Rust type.
    pub name: &'static str,
    /// How the enumeration appears in generic form.
    pub storage: EnumStorage,
    /// Each keyword with its value. Flags may list a keyword for zero, and keywords for several bits.
    pub cases: &'static [(&'static str, u32)],
    /// The text printed between flags, or `None` for a plain enumeration.
    pub separator: Option<&'static str>,
}

identified_by_address!(EnumDef);

impl EnumDef {
    /// Defines an enumeration, or a set of flags if `separator` is given.
    pub const fn new(
        name: &'static str,
        storage: EnumStorage,
        cases: &'static [(&'static str, u32)],
        separator: Option<&'static str>,
    ) -> EnumDef {
        EnumDef { name, storage, cases, separator }
    }

    fn all_flags(&self) -> u32 {
        self.cases.iter().fold(0, |all, &(_, bits)| all | bits)
    }

    /// Returns whether `value` is a valid case or combination of flags.
    pub fn holds(&self, value: u32) -> bool {
        match self.separator {
            Some(_) => value & !self.all_flags() == 0,
            None => self.keyword(value).is_some(),
        }
    }

    /// Returns every case, or every combination of flags.
    pub fn values(&self) -> Vec<u32> {
        match self.separator {
            Some(_) => (0..=self.all_flags()).filter(|&value| self.holds(value)).collect(),
            None => self.cases.iter().map(|&(_, value)| value).collect(),
        }
    }

    /// Returns the keyword for exactly `value`.
    pub fn keyword(&self, value: u32) -> Option<&'static str> {
        self.cases.iter().find(|case| case.1 == value).map(|case| case.0)
    }

    /// Returns the value of `keyword`.
    pub fn value(&self, keyword: &str) -> Option<u32> {
        self.cases.iter().find(|case| case.0 == keyword).map(|case| case.1)
    }
}

/// Defines a Rust enum that an operation can carry as a [`Property`](crate::definition::Property).
///
/// ```
/// use pebble_ir::{Type, define_enum, definition::EnumStorage};
/// define_enum! {
///     /// Which way to turn.
///     pub enum Turn: EnumStorage::Integer(Type::I64) => { Left = 0 "left", Right = 1 "right" }
/// }
/// assert_eq!(Turn::DEFINITION.keyword(Turn::Right as u32), Some("right"));
/// ```
#[macro_export]
macro_rules! define_enum {
    (
        $(#[$meta:meta])*
        $vis:vis enum $name:ident: $storage:expr => {
            $($case:ident = $value:literal $keyword:literal),+ $(,)?
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $vis enum $name {
            $(#[doc = concat!("`", $keyword, "`.")] $case = $value,)+
        }

        impl $name {
            /// Every case.
            pub const ALL: &'static [$name] = &[$($name::$case),+];

            /// Returns the numeric value of this case.
            pub const fn bits(self) -> u32 {
                self as u32
            }

            /// Returns the case with the numeric value `bits`.
            pub const fn from_bits(bits: u32) -> Option<$name> {
                match bits {
                    $($value => Some($name::$case),)+
                    _ => None,
                }
            }
        }

        $crate::__enum_property!($name, $storage, None, $(($keyword, $value)),+);
    };
}

/// Defines a set of flags that an operation can carry as a
/// [`Property`](crate::definition::Property). The string is printed between flags.
///
/// ```
/// use pebble_ir::{define_flags, definition::EnumStorage};
/// define_flags! {
///     /// How to draw.
///     pub struct Style: EnumStorage::Attribute("draw.style"), ", " => {
///         NONE = 0 "none", BOLD = 1 "bold", DASHED = 2 "dashed",
///     }
/// }
/// assert!((Style::BOLD | Style::DASHED).contains(Style::BOLD));
/// ```
#[macro_export]
macro_rules! define_flags {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident: $storage:expr, $separator:literal => {
            $($flag:ident = $value:literal $keyword:literal),+ $(,)?
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        $vis struct $name(u32);

        impl $name {
            $(#[doc = concat!("`", $keyword, "`.")] pub const $flag: $name = $name($value);)+

            /// Returns the flags as a number.
            pub const fn bits(self) -> u32 {
                self.0
            }

            /// Returns the flags in `bits`, or `None` if an undefined bit is set.
            pub const fn from_bits(bits: u32) -> Option<$name> {
                if bits & !(0 $(| $value)+) == 0 { Some($name(bits)) } else { None }
            }

            /// Returns whether all of `flags` are set.
            pub const fn contains(self, flags: $name) -> bool {
                self.0 & flags.0 == flags.0
            }
        }

        impl ::std::ops::BitOr for $name {
            type Output = $name;
            fn bitor(self, other: $name) -> $name {
                $name(self.0 | other.0)
            }
        }

        impl ::std::ops::BitAnd for $name {
            type Output = $name;
            fn bitand(self, other: $name) -> $name {
                $name(self.0 & other.0)
            }
        }

        $crate::__enum_property!($name, $storage, Some($separator), $(($keyword, $value)),+);
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __enum_property {
    ($name:ident, $storage:expr, $separator:expr, $($case:expr),+) => {
        impl $name {
            /// The table of keywords and values.
            pub const DEFINITION: &'static $crate::definition::EnumDef = {
                static DEFINITION: $crate::definition::EnumDef = $crate::definition::EnumDef::new(
                    stringify!($name), $storage, &[$($case),+], $separator,
                );
                &DEFINITION
            };
        }

        impl $crate::definition::Property for $name {
            const RULE: $crate::definition::AttrRule = $crate::definition::AttrRule::new(
                stringify!($name),
                |context, attr| context.as_enum(attr, $name::DEFINITION).is_some(),
            )
            .form($crate::definition::AttrForm::Enum($name::DEFINITION));

            type Value<'a> = $name;

            #[inline]
            fn read(context: &$crate::Context, attr: Option<$crate::Attr>) -> Option<$name> {
                $name::from_bits(context.as_enum(attr?, $name::DEFINITION)?)
            }
        }

        impl From<$name> for $crate::AttrValue {
            fn from(value: $name) -> $crate::AttrValue {
                $crate::AttrValue::Enum($name::DEFINITION, value.bits())
            }
        }
    };
}
