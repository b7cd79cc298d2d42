//! The dialect's attributes, and the kinds of property that its operations share.
//!
//! Debug information and the attributes of functions have no definition here. They are kept as
//! unparsed text.

use pebble_ir::definition::{
    Absence, AttrDef, AttrForm, AttrRule, Defaulted, I32ArrayAttr, I32Attr, Property,
};
use pebble_ir::{Attr, AttrKind, Context, Int, Type, define_property};

use super::metadata;
use super::{FastMathFlags, FuncType, OverflowFlags};

pub(super) static ZERO: AttrDef = AttrDef::new("llvm.zero").doc("All zeros, of any type.");
pub(super) static UNDEF: AttrDef = AttrDef::new("llvm.undef").doc("`undef`, of any type.");
pub(super) static POISON: AttrDef = AttrDef::new("llvm.poison").doc("Poison, of any type.");

/// An attribute that stands for a whole value of any type: zero, `undef` or poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filler {
    /// `#llvm.zero`.
    Zero,
    /// `#llvm.undef`.
    Undef,
    /// `#llvm.poison`.
    Poison,
}

impl Filler {
    fn definition(self) -> &'static AttrDef {
        match self {
            Filler::Zero => &ZERO,
            Filler::Undef => &UNDEF,
            Filler::Poison => &POISON,
        }
    }

    /// Returns the filler that `attr` represents, if any.
    pub fn of(cx: &Context, attr: Attr) -> Option<Filler> {
        let AttrKind::Dialect(definition, _) = *cx.attr_kind(attr) else { return None };
        let all = [Filler::Zero, Filler::Undef, Filler::Poison];
        all.into_iter().find(|filler| filler.definition() == definition)
    }

    /// This filler as an attribute.
    pub fn intern(self, cx: &Context) -> Attr {
        cx.dialect_attr(self.definition(), &[])
    }
}

pub(super) type FastMath = Defaulted<FastMathFlags>;
pub(super) type Overflow = Defaulted<OverflowFlags>;

/// Returns the text between the angle brackets, if `attr` is an `#llvm.mnemonic<...>` that is kept
/// as unparsed text.
pub fn opaque_body<'a>(cx: &'a Context, attr: Attr, mnemonic: &str) -> Option<&'a [u8]> {
    let AttrKind::Opaque(dialect, text, _) = *cx.attr_kind(attr) else { return None };
    let rest = cx.bytes(text);
    let body = rest.strip_prefix(mnemonic.as_bytes())?.strip_prefix(b"<")?.strip_suffix(b">")?;
    (cx.bytes(dialect) == b"llvm").then_some(body)
}

/// Creates the attribute `#llvm.text`, which is kept as unparsed text.
pub(super) fn opaque_attr(cx: &Context, text: &str) -> Attr {
    cx.intern_attr(AttrKind::Opaque(cx.name("llvm"), cx.name(text), None))
}

/// Returns the value of `key`, without its type, from an `#llvm.mnemonic<key = value, ...>` whose
/// values are not nested.
pub fn opaque_field<'a>(cx: &'a Context, attr: Attr, mnemonic: &str, key: &str) -> Option<&'a str> {
    let fields = str::from_utf8(opaque_body(cx, attr, mnemonic)?).ok()?.split(',');
    let (_, value) =
        fields.filter_map(|field| field.split_once('=')).find(|(name, _)| name.trim() == key)?;
    Some(value.split(':').next()?.trim())
}

/// Returns the bounds of a `#llvm.constant_range<i8, low, high>` of at most 128 bits. The range
/// includes `low`, excludes `high`, and may wrap around.
pub fn constant_range(cx: &Context, attr: Attr) -> Option<(Int, Int)> {
    let body = str::from_utf8(opaque_body(cx, attr, "constant_range")?).ok()?;
    let mut parts = body.split(',').map(str::trim);
    let width =
        parts.next()?.strip_prefix('i')?.parse().ok().filter(|width| (1..=128).contains(width))?;
    let mut bound = || {
        Some(Int::from_u128(128, parts.next()?.parse::<i128>().ok()? as u128).resize_signed(width))
    };
    Some((bound()?, bound()?))
}

macro_rules! opaque_properties {
    ($(one $one:ident $one_mnemonic:literal;)* $(many $many:ident $many_mnemonic:literal;)*) => {
        define_property! {
            $(
                #[doc = concat!("An `#llvm.", $one_mnemonic, "`.")]
                pub struct $one = AttrRule::new(concat!("an #llvm.", $one_mnemonic), |cx, attr| {
                    opaque_body(cx, attr, $one_mnemonic).is_some()
                });
            )*
            $(
                #[doc = concat!("An array of `#llvm.", $many_mnemonic, "`.")]
                pub struct $many = AttrRule::new(concat!("an array of #llvm.", $many_mnemonic), |cx, attr| {
                    is_array_of(cx, attr, |one| opaque_body(cx, one, $many_mnemonic).is_some())
                });
            )*
        }
    };
}

opaque_properties! {
    one DebugLabel "di_label";
    one DebugVariable "di_local_variable";
    one Dereferenceable "dereferenceable";
    one FramePointer "framePointerKind";
    one MemoryEffects "memory_effects";
    one TargetFeatures "target_features";
    one UnwindTable "uwtableKind";
    one VecTypeHint "vec_type_hint";
    one VScaleRange "vscale_range";
    many DebugExpressions "di_global_variable_expression";
}

fn is_array_of(cx: &Context, attr: Attr, fits: impl Fn(Attr) -> bool) -> bool {
    cx.as_array(attr).is_some_and(|all| all.iter().all(|&one| fits(one)))
}

macro_rules! record_properties {
    ($($property:ident = $summary:literal, $is:expr, $record:ident;)*) => {
        define_property! {$(
            #[doc = concat!("A property that is ", $summary, ".")]
            pub struct $property = AttrRule::new($summary, |cx, attr| $is(cx, attr, &metadata::$record));
        )*}
    };
}

fn are(cx: &Context, attr: Attr, record: &AttrDef) -> bool {
    is_array_of(cx, attr, |one| metadata::is(cx, one, record))
}

record_properties! {
    LoopAnnotation = "an #llvm.loop_annotation", metadata::is, LOOP;
    AliasScope = "an #llvm.alias_scope", metadata::is, ALIAS_SCOPE;
    AliasScopes = "an array of #llvm.alias_scope", are, ALIAS_SCOPE;
    AccessGroups = "an array of #llvm.access_group", are, ACCESS_GROUP;
    TbaaTags = "an array of #llvm.tbaa_tag", are, TBAA_TAG;
    ModuleFlagList = "an array of #llvm.mlir.module_flag", are, MODULE_FLAG;
}

define_property! {
    /// A symbol reference, which may be nested.
    pub struct NestedSymbol = AttrRule::new("a symbol reference", |cx, attr| {
        matches!(cx.attr_kind(attr), AttrKind::SymbolRef(..))
    });
    /// An `#llvm.di_expression`, which is empty when absent.
    pub struct DebugExpression = AttrRule::new("an #llvm.di_expression", |cx, attr| {
        opaque_body(cx, attr, "di_expression").is_some()
    })
    .absence(Absence::Default(|cx| opaque_attr(cx, "di_expression<>")));
    /// The `i8` that tells which check of a sanitizer has failed.
    pub struct FailureKind = AttrRule::new("an i8", |cx, attr| {
        matches!(cx.attr_kind(attr), AttrKind::Integer(Type::I8, _))
    });
}

define_property! {
    /// An `!llvm.func`.
    pub struct Signature("an LLVM function type", AttrForm::Type) -> FuncType<'a>
        = |cx, attr| FuncType::of(cx, cx.as_type(attr)?);
    /// The number of an address space.
    pub struct AddressSpace("an i32 that is not negative", AttrForm::Integer(Type::I32)) -> u32
        = |cx, attr| u32::try_from(I32Attr::read(cx, Some(attr))?).ok();
    /// An array of strings.
    pub struct Strings("an array of strings", AttrForm::Any) -> &'a [Attr]
        = |cx, attr| cx.as_array(attr).filter(|all| all.iter().all(|&it| cx.as_string(it).is_some()));
    /// An array of references to symbols of the nearest table.
    pub struct Symbols("an array of flat symbol references", AttrForm::Any) -> &'a [Attr]
        = |cx, attr| cx.as_array(attr).filter(|all| all.iter().all(|&it| cx.as_symbol(it).is_some()));
    /// An array of `i32`.
    pub struct Integers("an array of i32", AttrForm::Any) -> &'a [Attr]
        = |cx, attr| cx.as_array(attr).filter(|all| all.iter().all(|&it| I32Attr::read(cx, Some(it)).is_some()));
    /// The values of a switch's cases. If all are equal, only one is stored.
    pub struct CaseValues("a dense list of integers", AttrForm::Any) -> Attr
        = |cx, attr| match cx.attr_kind(attr) {
            AttrKind::Dense(ty, _) if cx.int_width(cx.element_type(*ty)).is_some() => Some(attr),
            _ => None,
        };
}

/// An `array<i32>` of lengths that is empty when absent.
pub struct Sizes;

impl Property for Sizes {
    const RULE: AttrRule =
        I32ArrayAttr::RULE.absence(Absence::Default(|cx| cx.dense_array_attr(Type::I32, &[])));
    type Value<'a> = &'a [i64];

    #[inline]
    fn read(cx: &Context, attr: Option<Attr>) -> Option<&[i64]> {
        I32ArrayAttr::read(cx, attr)
    }
}

impl Sizes {
    /// Whether `sizes` are all non-negative and add up to `total`.
    pub(super) fn add_up(sizes: &[i64], total: usize) -> bool {
        sizes.iter().all(|&size| size >= 0) && sizes.iter().sum::<i64>() == total as i64
    }
}
