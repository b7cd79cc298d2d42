//! The `ub` dialect: a poison constant, and a terminator for unreachable code.

use pebble_conversion::Pattern;
use pebble_ir::definition::Attachment;
use pebble_ir::definition::{ANY_TYPE, Absence, AttrDef, AttrRule, Effects};
use pebble_ir::interfaces::Inlinable;
use pebble_ir::{
    Attr, AttrKind, Build, Context, Dialect, OpKind, Traits, Type, Value, define_op,
    define_property,
};

/// The `ub` dialect.
pub static DIALECT: Dialect = Dialect::new("ub")
    .function_scoped()
    .doc("Poison: the result of an invalid operation, which is harmless until it is relied on.")
    .ops(&[Poison::DEFINITION, Unreachable::DEFINITION])
    .attributes(&[&POISON])
    .constant(|builder, value, ty| is_poison(builder, value).then(|| poison(builder, ty)))
    .attachments(&[Attachment::own_ops(&Inlinable::ALWAYS)]);

static POISON: AttrDef = AttrDef::new("ub.poison").doc("Poison of any type, in every element.");

define_property! {
    /// `#ub.poison`, which is also the default.
    pub struct PoisonAttr = AttrRule::new("#ub.poison", is_poison).absence(Absence::Default(poison_attr));
}

define_op! {
    /// A value that is poison in every element.
    ///
    /// ```mlir
    /// %0 = ub.poison : i32
    /// ```
    pub struct Poison = "ub.poison" {
        results { result: one(ANY_TYPE) }
        options { value("value"): PoisonAttr }
        .modelled(&["value"])
        .effects(Effects::None)
        .format("attr-dict (`<` $value^ `>`)? `:` type($result)")
        .constant(|module, op| Poison::assume(op).value(module))
        .meaning(|m| m.set_result(m.poison(&m.result_shape())))
    }
}

define_op! {
    /// A terminator that must never be reached. Executing it is undefined behavior.
    ///
    /// ```mlir
    /// ub.unreachable
    /// ```
    pub struct Unreachable = "ub.unreachable" {
        .traits(&[Traits::TERMINATOR])
        .format("attr-dict")
        .meaning(|m| m.undefined("'ub.unreachable' is reached"))
    }
}

/// Builds poison of type `ty`.
pub fn poison<'a>(builder: &mut impl Build<'a>, ty: Type) -> Value {
    let builder = builder.builder();
    builder.value(Poison::new().result(ty))
}

/// `#ub.poison`.
pub fn poison_attr(context: &Context) -> Attr {
    context.dialect_attr(&POISON, &[])
}

/// Whether `attr` is `#ub.poison`.
#[inline]
pub fn is_poison(context: &Context, attr: Attr) -> bool {
    matches!(context.attr_kind(attr), AttrKind::Dialect(definition, _) if **definition == POISON)
}

/// The patterns that `--canonicalize` applies to this dialect.
pub fn canonicalizations() -> Vec<Pattern> {
    Vec::new()
}
