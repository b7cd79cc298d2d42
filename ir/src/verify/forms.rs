//! A cache of the combinations of operation name, types and properties that have passed
//! verification.

use crate::{Attr, Module, Op};

const KEPT: usize = 512;
/// A form holds at most `MOST_PARTS` types and properties, of `PART_BITS` bits each.
const MOST_PARTS: usize = 6;
const PART_BITS: u32 = 17;
const NAME_BITS: u32 = 14;

/// The cache key: an operation's name, operand and result counts, types and properties, packed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Form(u128);

impl Form {
    /// The form of `op`, or `None` if it is too large to pack.
    #[inline(always)]
    pub(super) fn of(module: &Module, op: Op) -> Option<Form> {
        let (name, operands) = (module.op_name(op).index(), module.operand_types(op));
        let (results, properties) = (module.result_types(op), module.stored_properties(op));
        if operands.len() + results.len() + properties.len() > MOST_PARTS || name >> NAME_BITS != 0
        {
            return None;
        }
        // The position of the leading 1 bit encodes how many parts follow.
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

/// What the cache knows about operations of one form.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Known {
    Nothing,
    /// The types and properties satisfy the definition.
    SoundForm,
    /// The types and properties satisfy the definition, which has no other requirements.
    Everything,
}

/// A direct-mapped cache of recently verified forms.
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
