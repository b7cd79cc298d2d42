//! The type converters in use, each with a cache of its results.

use pebble_ir::{Context, Type};

use crate::{TypeConverter, TypeList};

/// A converter in a [`TypeCache`], or none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ConverterId(u16);

impl ConverterId {
    pub(crate) const NONE: ConverterId = ConverterId(u16::MAX);
}

#[derive(Clone, Default)]
enum Answer {
    #[default]
    NotAsked,
    One(Type),
    Other(Option<Box<TypeList>>),
}

#[derive(Default)]
pub(crate) struct TypeCache(Vec<(TypeConverter, Vec<Answer>)>);

impl TypeCache {
    #[inline]
    pub(crate) fn id(&mut self, converter: Option<&TypeConverter>) -> ConverterId {
        let Some(converter) = converter else { return ConverterId::NONE };
        let index =
            self.0.iter().position(|(known, _)| known.is_same(converter)).unwrap_or_else(|| {
                self.0.push((converter.clone(), Vec::new()));
                self.0.len() - 1
            });
        ConverterId(u16::try_from(index).expect("a conversion has fewer than 2^16 type converters"))
    }

    pub(crate) fn converter(&self, id: ConverterId) -> Option<&TypeConverter> {
        self.0.get(usize::from(id.0)).map(|(converter, _)| converter)
    }

    /// Converts `ty`, if the result is exactly one type. Without a converter, returns `ty`.
    #[inline]
    pub(crate) fn one(&mut self, context: &Context, id: ConverterId, ty: Type) -> Option<Type> {
        match self.answer(context, id, ty) {
            None => Some(ty),
            Some(Answer::One(converted)) => Some(*converted),
            Some(_) => None,
        }
    }

    pub(crate) fn all(&mut self, context: &Context, id: ConverterId, ty: Type) -> Option<TypeList> {
        match self.answer(context, id, ty) {
            Some(Answer::One(converted)) => Some([*converted][..].into()),
            Some(Answer::Other(types)) => types.as_deref().cloned(),
            None | Some(Answer::NotAsked) => Some([ty][..].into()),
        }
    }

    #[inline]
    fn answer(&mut self, context: &Context, id: ConverterId, ty: Type) -> Option<&Answer> {
        let (converter, answers) = self.0.get_mut(usize::from(id.0))?;
        if matches!(answers.get(ty.index()), None | Some(Answer::NotAsked)) {
            ask(converter, answers, context, ty);
        }
        answers.get(ty.index())
    }
}

#[cold]
fn ask(converter: &TypeConverter, answers: &mut Vec<Answer>, context: &Context, ty: Type) {
    answers.resize(answers.len().max(ty.index() + 1), Answer::NotAsked);
    answers[ty.index()] = match converter.convert(context, ty) {
        Some(types) if types.len() == 1 => Answer::One(types[0]),
        other => Answer::Other(other.map(Box::new)),
    };
}
