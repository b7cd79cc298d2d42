//! The attributes of arguments and results, such as `llvm.noundef`, and what they mean.

use pebble_ir::meaning::{Core, Scalar, Sort, Term, Val};
use pebble_ir::{Attr, AttrKind, Context, Diagnostic, Int, Module, Op, Type};

use super::{constant_range, is_ptr};

/// What an attribute is: the kind of its value, the types it goes with, and whether a result may have it.
fn rule(key: &[u8]) -> Option<(&'static str, &'static str, bool)> {
    Some(match key.strip_prefix(b"llvm.")? {
        b"noalias" | b"nonnull" => (UNIT, POINTER, true),
        b"readonly" | b"readnone" | b"writeonly" | b"nest" | b"nocapture" | b"nofree" => {
            (UNIT, POINTER, false)
        }
        b"signext" | b"zeroext" => (UNIT, INTEGER, true),
        b"inreg" | b"noundef" => (UNIT, ANY, true),
        b"returned" => (UNIT, ANY, false),
        b"allocalign" | b"allocptr" => (ANY, ANY, false),
        b"align" | b"dereferenceable" | b"dereferenceable_or_null" => (INTEGER, POINTER, true),
        b"alignstack" => (INTEGER, ANY, false),
        b"byval" | b"byref" | b"sret" | b"inalloca" | b"preallocated" => (TYPE, POINTER, false),
        b"elementtype" => (TYPE, POINTER, true),
        _ => return None,
    })
}

const ANY: &str = "anything";
const UNIT: &str = "no value";
const INTEGER: &str = "an integer";
const POINTER: &str = "a pointer";
const TYPE: &str = "a type";

/// Checks the attributes of a function's arguments or results, which have these `types`.
pub(super) fn verify(
    m: &Module,
    op: Op,
    all: Option<&[Attr]>,
    types: &[Type],
    are_results: bool,
) -> Result<(), Diagnostic> {
    let Some(all) = all else { return Ok(()) };
    if all.len() != types.len() {
        let what = if are_results { "results" } else { "arguments" };
        return Err(m.op_error(
            op,
            format!("has attributes for {} {what}, but {} {what}", all.len(), types.len()),
        ));
    }
    for (&attributes, &ty) in all.iter().zip(types) {
        for &(key, attr) in m.as_dictionary(attributes).unwrap_or_default() {
            let Some((value, on, on_results)) = rule(m.bytes(key)) else { continue };
            let has_value = matches!(
                (value, m.attr_kind(attr)),
                (ANY, _)
                    | (UNIT, AttrKind::Unit)
                    | (INTEGER, AttrKind::Integer(..))
                    | (TYPE, AttrKind::Type(_))
            );
            let problem = if are_results && !on_results {
                "on a result, where it means nothing".into()
            } else if !has_value {
                format!("with the wrong value: it takes {value}")
            } else if on == POINTER && !is_ptr(m, ty) || on == INTEGER && m.int_width(ty).is_none()
            {
                format!("on '{}', which is not {on}", m.show_type(ty))
            } else {
                continue;
            };
            return Err(m.op_error(op, format!("has '{}' {problem}", m.text(key))));
        }
    }
    Ok(())
}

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
