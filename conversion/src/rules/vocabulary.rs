//! The operations in which a rule is written out for a checker. A dialect supplies their names.

use pebble_ir::{Context, define_interface};

/// The operations and attributes used in the text for a checker. Each operation has the syntax and
/// meaning of the MLIR operation of that name, on signless integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each goes by MLIR's name for it")]
pub enum Word {
    Func,
    Return,
    Constant,
    /// The attribute of an argument that is never poison.
    NoUndef,
    AddI,
    SubI,
    MulI,
    DivUI,
    DivSI,
    RemUI,
    RemSI,
    AndI,
    OrI,
    XOrI,
    ShLI,
    ShRUI,
    ShRSI,
    MinUI,
    MaxUI,
    CmpI,
    Select,
    TruncI,
    ExtSI,
    ExtUI,
}

/// An interface that maps each [`Word`] to its name. One operation of the context implements it.
pub struct Vocabulary(pub fn(Word) -> &'static str);
define_interface!(Vocabulary);

impl Vocabulary {
    pub(super) fn of(context: &Context) -> Option<&'static Vocabulary> {
        context.op_definitions().iter().find_map(|&op| context.op_interface(context.op_name_of(op)))
    }
}

/// Replaces `<function>`, `<return>` and `<constant>` in `example` with operation names. Rules and
/// definitions use these placeholders because they do not know the checker's dialects.
pub fn spell_out(context: &Context, example: String) -> String {
    let words =
        [("<function>", Word::Func), ("<return>", Word::Return), ("<constant>", Word::Constant)];
    match example.starts_with(words[0].0).then(|| Vocabulary::of(context)).flatten() {
        Some(names) => {
            words.into_iter().fold(example, |text, (mark, word)| text.replace(mark, names.0(word)))
        }
        None => example,
    }
}
