//! A definition's names resolved to indices, once per context, so that hot paths compare no strings.

use std::sync::OnceLock;

use super::{Absence, Arity, OpDef, TypeSource, ValueGroup};
use crate::text::Format;
use crate::{Attr, Context};

/// The operand group, result group or property from whose type another type is derived.
#[derive(Clone, Copy, Debug)]
pub(crate) enum TypeOrigin {
    Operand(usize),
    Result(usize),
    Property(usize),
}

pub(crate) struct OpLayout {
    /// The default value of each property, by slot.
    pub(crate) defaults: Box<[Option<Attr>]>,
    /// The properties from this slot on may be absent.
    pub(crate) required_len: usize,
    /// The slot of `operandSegmentSizes`.
    pub(crate) segments: Option<usize>,
    /// Whether every operand group has exactly one operand.
    pub(crate) has_single_operands: bool,
    /// The origin of each operand group's type, if it is derived.
    pub(crate) operand_origins: Box<[Option<TypeOrigin>]>,
    pub(crate) result_origins: Box<[Option<TypeOrigin>]>,
    /// Compiled at first use, to keep start-up fast.
    pub(crate) format: OnceLock<Format>,
}

impl OpLayout {
    pub(crate) fn new(context: &Context, definition: &OpDef) -> OpLayout {
        let name = definition.name;
        let varying =
            |groups: &[ValueGroup]| groups.iter().filter(|group| group.arity != Arity::One).count();
        let segments = definition.property_slot("operandSegmentSizes");
        assert!(
            varying(definition.operands) < 2 || segments.is_some(),
            "'{name}' has two operand groups that vary in length: add the option \
             `segments(\"operandSegmentSizes\"): I32ArrayAttr`"
        );
        assert!(
            varying(definition.results) < 2,
            "'{name}' has two result groups that vary in length"
        );
        assert!(definition.properties.len() <= u8::MAX.into(), "'{name}' has too many properties");
        let origins = |groups: &[ValueGroup]| {
            groups.iter().map(|group| TypeOrigin::of(definition, group)).collect()
        };
        let defaults = definition.properties.iter().map(|property| match property.rule.absence {
            Absence::Default(make) => Some(make(context)),
            Absence::Invalid | Absence::Allowed => None,
        });
        OpLayout {
            defaults: defaults.collect(),
            required_len: (definition.properties.iter())
                .rposition(|property| matches!(property.rule.absence, Absence::Invalid))
                .map_or(0, |last| last + 1),
            segments,
            has_single_operands: varying(definition.operands) == 0,
            operand_origins: origins(definition.operands),
            result_origins: origins(definition.results),
            format: OnceLock::new(),
        }
    }
}

impl TypeOrigin {
    fn of(definition: &OpDef, group: &ValueGroup) -> Option<TypeOrigin> {
        let (TypeSource::SameAs(from) | TypeSource::Derived(from, _)) = group.rule.source else {
            return None;
        };
        let find = |groups: &[ValueGroup]| groups.iter().position(|group| group.name == from);
        let origin = (find(definition.operands).map(TypeOrigin::Operand))
            .or_else(|| find(definition.results).map(TypeOrigin::Result))
            .or_else(|| definition.property_slot(from).map(TypeOrigin::Property));
        assert!(
            origin.is_some(),
            "'{}' takes the type of `{}` from `{from}`, which it does not have",
            definition.name,
            group.name
        );
        origin
    }
}
