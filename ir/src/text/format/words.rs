//! Splits a format into words, decides where spaces are printed, and compiles the formats of type
//! and attribute parameters.

use crate::definition::ParamKind;
use crate::text::lexical::starts_keyword;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Word {
    Literal(&'static str),
    Variable(&'static str),
    /// A directive's name, or a single mark such as `(`.
    Bare(&'static str),
}

/// Splits a format into words. An unclosed literal yields a bare backtick, which callers reject.
pub(super) fn words(mut rest: &'static str) -> impl Iterator<Item = Word> {
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let first = rest.chars().next()?;
        if let Some((literal, after)) = rest.strip_prefix('`').and_then(|it| it.split_once('`')) {
            rest = after;
            return Some(Word::Literal(literal));
        }
        let is_in_name = |it: char| it.is_alphanumeric() || "$_-".contains(it);
        let length = rest.find(|it| !is_in_name(it)).unwrap_or(rest.len());
        let word;
        (word, rest) = rest.split_at(length.max(first.len_utf8()));
        Some(word.strip_prefix('$').map_or(Word::Bare(word), Word::Variable))
    })
}

/// Decides, element by element, where MLIR puts spaces.
#[derive(Clone, Copy)]
pub(super) struct Spacing {
    wants_space: bool,
    after_punctuation: bool,
}

impl Spacing {
    pub(super) const AFTER_NAME: Spacing = Spacing { wants_space: true, after_punctuation: false };

    pub(super) fn before_literal(&mut self, literal: &str) -> bool {
        if literal.trim().is_empty() {
            *self = Spacing { wants_space: false, after_punctuation: literal.is_empty() };
            return !literal.is_empty();
        }
        let is_one_of = |marks: &str| literal.len() == 1 && marks.contains(literal);
        let clings = is_one_of(if self.after_punctuation { ">)}]," } else { "<>(){}[]," });
        let spaced = self.wants_space && !clings;
        self.wants_space = !is_one_of("<({[");
        self.after_punctuation = !starts_keyword(literal.as_bytes()[0]);
        spaced
    }

    pub(super) fn before_variable(&mut self) -> bool {
        let spaced = self.wants_space || !self.after_punctuation;
        *self = Spacing::AFTER_NAME;
        spaced
    }

    /// A dictionary prints its own space.
    pub(super) fn pass_dictionary(&mut self) {
        self.after_punctuation = false;
    }
}

pub(in crate::text) enum ParamStep {
    Literal(&'static str),
    Param(ParamKind),
}

/// The steps for the parameters of the type or attribute `name`, each with whether a space precedes
/// it. The parser and the printer both cache the text of a type, so this runs once per type.
pub(in crate::text) fn param_steps(
    name: &str,
    params: &'static [(&'static str, ParamKind)],
    format: Option<&'static str>,
) -> Vec<(bool, ParamStep)> {
    let words: Vec<Word> = match format {
        Some(format) => words(format).collect(),
        None if params.is_empty() => Vec::new(),
        None => {
            let listed = params.iter().flat_map(|it| [Word::Literal(","), Word::Variable(it.0)]);
            let opened = std::iter::once(Word::Literal("<")).chain(listed.skip(1));
            opened.chain([Word::Literal(">")]).collect()
        }
    };
    let (mut spacing, mut unwritten) = (Spacing::AFTER_NAME, params.iter());
    let fault = || -> ! {
        panic!("the format of '{name}' must be literals, and each `$parameter` once and in order")
    };
    let steps = words.into_iter().map(|word| match word {
        Word::Literal(literal) => {
            (spacing.before_literal(literal), ParamStep::Literal(literal.trim()))
        }
        Word::Variable(variable) => match unwritten.next() {
            Some(&(next, kind)) if next == variable => {
                (spacing.before_variable(), ParamStep::Param(kind))
            }
            _ => fault(),
        },
        Word::Bare(_) => fault(),
    });
    let steps = steps.collect();
    if unwritten.next().is_some() { fault() } else { steps }
}
