//! Remembering which types and properties were found to suit which kind of operation.

use crate::{Attr, Module, Op};

const KEPT: usize = 512;
/// A form has room for this many types and properties, of this many bits each.
const MOST_PARTS: usize = 6;
const PART_BITS: u32 = 17;
const NAME_BITS: u32 = 14;

/// An operation's name, its numbers of operands and results, and its types and properties.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Form(u128);

impl Form {
    /// The form of `op`, unless that is too large to pack.
    #[inline(always)]
    pub(super) fn of(module: &Module, op: Op) -> Option<Form> {
        let (name, operands) = (module.op_name(op).index(), module.operand_types(op));
        let (results, properties) = (module.result_types(op), module.stored_properties(op));
        if operands.len() + results.len() + properties.len() > MOST_PARTS || name >> NAME_BITS != 0
        {
            return None;
        }
        // The leading bit tells how many parts follow.
        let mut packed =
            (((1 << NAME_BITS | name) << 3 | operands.len()) << 3 | results.len()) as u128;
        let mut all_bits = 0;
        let mut add = |part: usize| {
            packed = packed << PART_BITS | part as u128;
            all_bits |= part;
        };
        operands.for_each(|ty| add(ty.index()));
        results.for_each(|ty| add(ty.index()));
        properties
            .iter()
            .for_each(|property| add(property.map_or(0, |attr: Attr| attr.index() + 1)));
        (all_bits >> PART_BITS == 0).then_some(Form(packed))
    }

    #[inline]
    fn place(self) -> usize {
        let folded = self.0 as u64 ^ (self.0 >> 64) as u64;
        (folded.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - KEPT.ilog2())) as usize
    }
}

/// What is known of an operation by its form.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Known {
    Nothing,
    /// Its types and properties suit it.
    SoundForm,
    /// That, and its definition asks for nothing else.
    Everything,
}

/// The forms that were found sound lately.
pub(super) struct SoundForms(Box<[(Form, Known); KEPT]>);

impl SoundForms {
    pub(super) fn new() -> SoundForms {
        SoundForms(Box::new([(Form(0), Known::Nothing); KEPT]))
    }

    #[inline]
    pub(super) fn get(&self, form: Form) -> Known {
        let (kept, known) = self.0[form.place()];
        if kept == form { known } else { Known::Nothing }
    }

    pub(super) fn insert(&mut self, form: Form, known: Known) {
        self.0[form.place()] = (form, known);
    }
}
