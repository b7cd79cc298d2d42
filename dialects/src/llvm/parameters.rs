//! The attributes of arguments and results, such as `llvm.noundef`, and what they mean.

use pebble_ir::meaning::{Core, Scalar, Sort, Term, Val};
use pebble_ir::{Attr, Context, Int};

use super::constant_range;

/// The attributes of the argument or result at `index` of a list that may be absent.
pub(super) fn at(all: Option<&[Attr]>, index: usize) -> Attr {
    all.and_then(|all| all.get(index)).copied().unwrap_or(Attr::EMPTY_DICTIONARY)
}

/// For each of `all`, whether it has `llvm.noundef`.
pub(super) fn noundef(cx: &Context, all: Option<&[Attr]>) -> Vec<bool> {
    let has = |&one: &Attr| cx.dictionary_entry(one, "llvm.noundef").is_some();
    all.unwrap_or_default().iter().map(has).collect()
}

/// `values` as they arrive through arguments or results with the attributes in `all`.
pub(super) fn pass_all<'m>(
    m: &Core<'m>,
    all: Option<&[Attr]>,
    values: Vec<Val<'m>>,
) -> Vec<Val<'m>> {
    let values = values.into_iter().enumerate();
    values.map(|(index, value)| value.map(|scalar| pass(m, at(all, index), scalar))).collect()
}

/// `scalar` as it arrives through an argument or result with these `attributes`.
pub(super) fn pass<'m>(m: &Core<'m>, attributes: Attr, mut scalar: Scalar<'m>) -> Scalar<'m> {
    let (value, mut noundef) = (scalar.value, false);
    for &(key, attr) in m.as_dictionary(attributes).unwrap_or_default() {
        let Some(key) = m.bytes(key).strip_prefix(b"llvm.") else { continue };
        let number = m.as_int(attr).and_then(Int::to_u64).unwrap_or(1);
        match key {
            b"noundef" => noundef = true,
            b"range" => scalar = scalar.poison_if(is_outside(m, attr, value)),
            b"align" => scalar = scalar.poison_if(!value.is_aligned(number)),
            b"nonnull" => {
                let null = m.zero(&Sort::Pointer.into()).scalar().value;
                let (address, null) = value.comparable(null, true);
                scalar = scalar.poison_if(address.eq(null));
            }
            // These only say how the bits travel.
            b"signext" | b"zeroext" | b"inreg" | b"alignstack" | b"name" => {}
            b"byval" | b"inalloca" | b"preallocated" => {
                m.require(false, "it passes memory by value")
            }
            _ => {
                m.inexact_if(m.bool(true), "an attribute of an argument or result is not modelled")
            }
        }
    }
    m.undefined_if(noundef & scalar.poison, "a noundef argument or result is poison");
    scalar
}

/// Whether `value` is outside a `#llvm.constant_range<i8, low, high>`, which may wrap.
fn is_outside<'m>(m: &Core<'m>, range: Attr, value: Term<'m>) -> Term<'m> {
    let Some((low, high)) = constant_range(m, range) else {
        m.require(false, "its 'llvm.range' has none");
        return m.bool(false);
    };
    (value - &low).uge(&high.sub(&low))
}

/// Makes a check unknown if the operation has one of these properties, whose promise is not modelled.
pub(super) fn inexact_with(m: &Core<'_>, properties: &[&str], why: &'static str) {
    m.inexact_if(m.bool(properties.iter().any(|name| m.attr(m.op(), name).is_some())), why);
}
