//! Remembering which types and properties were found to suit which kind of operation.

use crate::{Attr, Module, OpName, Results, Value};

const KEPT: usize = 256;

/// An operation's name, how many operands, results and properties it has, and up to six of those.
type Form = [u32; 8];

/// Forms that were seen lately. The walk ends at its first fault, so they were all sound.
pub(super) struct SoundForms(Box<[Form; KEPT]>);

impl SoundForms {
    pub(super) fn new() -> SoundForms {
        SoundForms(Box::new([[u32::MAX; 8]; KEPT]))
    }

    /// Notes an operation's form, and gives whether it was known.
    #[inline]
    pub(super) fn note(
        &mut self,
        module: &Module,
        name: OpName,
        operands: &[Value],
        results: Results,
        properties: &[Option<Attr>],
    ) -> bool {
        if operands.len() + results.len() + properties.len() > 6 {
            return false;
        }
        let counts = operands.len() | results.len() << 4 | properties.len() << 8;
        let mut form: Form = [name.index() as u32, counts as u32, 0, 0, 0, 0, 0, 0];
        let (mut len, mut hash) = (2, form[0]);
        let mut add = |word: usize| {
            form[len % 8] = word as u32;
            len += 1;
            hash = hash.wrapping_mul(31).wrapping_add(word as u32);
        };
        operands.iter().for_each(|&operand| add(module.type_of(operand).index()));
        results.iter().for_each(|result| add(module.type_of(result).index()));
        properties.iter().for_each(|property| add(property.map_or(usize::MAX, Attr::index)));
        let kept = &mut self.0[(hash.wrapping_mul(0x9E37_79B9) >> 24) as usize];
        let is_known =
            kept.iter().zip(&form).fold(0, |differences, (a, b)| differences | (a ^ b)) == 0;
        if !is_known {
            *kept = form;
        }
        is_known
    }
}
