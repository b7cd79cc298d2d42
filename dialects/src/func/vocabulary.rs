//! The `func` and `arith` operations that the checker uses to turn a rule into IR.

use pebble_conversion::rules::vocabulary::{Vocabulary, Word};
use pebble_ir::OpKind;

use crate::{arith, func};

macro_rules! names {
    ($word:expr, $($dialect:ident: $($op:ident)*;)*) => {
        match $word {
            Word::NoUndef => "llvm.noundef",
            $($(Word::$op => $dialect::$op::NAME,)*)*
        }
    };
}

pub(super) const VOCABULARY: Vocabulary = Vocabulary(|word| {
    names! { word,
        func: Func Return;
        arith: Constant AddI SubI MulI DivUI DivSI RemUI RemSI AndI OrI XOrI ShLI ShRUI ShRSI
            MinUI MaxUI CmpI Select TruncI ExtSI ExtUI;
    }
});
