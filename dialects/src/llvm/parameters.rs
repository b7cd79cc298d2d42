//! The attributes of arguments and results, such as `llvm.noundef`, and what they mean.

use pebble_ir::meaning::{Core, Form, Scalar, Shape, Sort, Term, Val};
use pebble_ir::{Attr, AttrKind, Context, Diagnostic, Int, Module, Name, Op, Type, Value};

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
fn at(all: Option<&[Attr]>, index: usize) -> Attr {
    all.and_then(|all| all.get(index)).copied().unwrap_or(Attr::EMPTY_DICTIONARY)
}

/// For each of `all`, whether it has `llvm.noundef`.
pub(super) fn noundef(cx: &Context, all: Option<&[Attr]>) -> Vec<bool> {
    let has = |&one: &Attr| cx.dictionary_entry(one, "llvm.noundef").is_some();
    all.unwrap_or_default().iter().map(has).collect()
}

/// The current op's `arg_attrs` or `res_attrs`.
pub(crate) fn named<'a>(m: &'a Core<'_>, name: &str) -> Option<&'a [Attr]> {
    m.as_array(m.attr(m.op(), name)?)
}

/// What one attribute does to a value.
enum Effect {
    None,
    /// It says how the bits travel, on which caller and callee must agree.
    Interface,
    NoUndef,
    /// It is poison outside of this range, which may wrap.
    Range(Int, Int),
    Align(u64),
    NonNull,
    ByValue,
    Opaque,
}

fn effect(cx: &Context, key: &[u8], attr: Attr, shape: &Shape) -> Effect {
    let is_pointer = *shape.form() == Form::Scalar(Sort::Pointer);
    let fits = |(low, _): &(Int, Int)| shape.element_sort() == Some(Sort::Bits(low.width()));
    match key.strip_prefix(b"llvm.").unwrap_or_default() {
        b"name" => Effect::None,
        b"signext" | b"zeroext" | b"inreg" | b"alignstack" => Effect::Interface,
        b"noundef" => Effect::NoUndef,
        b"range" if let Some((low, high)) = constant_range(cx, attr).filter(fits) => {
            Effect::Range(low, high)
        }
        b"align" if is_pointer && let Some(bytes) = cx.as_int(attr).and_then(Int::to_u64) => {
            Effect::Align(bytes)
        }
        b"nonnull" if is_pointer => Effect::NonNull,
        b"byval" | b"inalloca" | b"preallocated" => Effect::ByValue,
        _ => Effect::Opaque,
    }
}

/// An attribute that says how the bits of the argument or result at `index` travel.
pub(super) struct Interface {
    pub text: String,
    index: usize,
    entry: (Name, Attr),
}

/// Notes the opaque ones among the attributes of values with these `types`, and gives those that
/// caller and callee must agree on. `noun` is what the values are.
pub(super) fn survey(
    m: &Core<'_>,
    all: Option<&[Attr]>,
    types: &[Type],
    noun: &str,
) -> Vec<Interface> {
    let mut interface = Vec::new();
    for (index, (&attributes, &ty)) in all.unwrap_or_default().iter().zip(types).enumerate() {
        for &(key, attr) in m.as_dictionary(attributes).unwrap_or_default() {
            let name = || format!("{} on {noun} {index}", m.text(key));
            match effect(m, m.bytes(key), attr, &m.shape(ty)) {
                Effect::Interface => interface.push(Interface {
                    text: format!("{} = {}", name(), m.show_attr(attr)),
                    index,
                    entry: (key, attr),
                }),
                Effect::Opaque => m.opaque(&name(), Some(attr)),
                _ => {}
            }
        }
    }
    interface
}

/// The meaning of the attributes on a call, around the `call` itself.
pub(crate) fn around_call<'m>(
    m: &Core<'m>,
    callee: Option<Name>,
    arguments: &[Value],
    call: impl FnOnce(&[Val<'m>]),
) {
    m.known_as("call");
    let [on_arguments, on_results] = ["arg_attrs", "res_attrs"].map(|name| named(m, name));
    if on_arguments.or(on_results).is_none() {
        return call(&m.values(arguments));
    }
    let inputs: Vec<Type> = arguments.iter().map(|&argument| m.type_of(argument)).collect();
    let outputs: Vec<Type> = m.result_types(m.op()).collect();
    let callee = callee.and_then(|name| m.symbol(name));
    for (name, types, noun) in
        [("arg_attrs", &inputs, "argument"), ("res_attrs", &outputs, "result")]
    {
        // What the callee states of how bits travel holds for a direct call, whether or not that repeats it.
        let stated = callee.and_then(|callee| m.as_array(m.attr(callee, name)?));
        for own in survey(m, named(m, name), types, noun) {
            if !m.as_dictionary(at(stated, own.index)).unwrap_or_default().contains(&own.entry) {
                m.opaque(&own.text, None);
            }
        }
    }
    call(&pass_all(m, on_arguments, m.values(arguments)));
    m.map_result_values(|results| pass_all(m, on_results, results));
}

/// `values` as they arrive through arguments or results with the attributes in `all`.
pub(super) fn pass_all<'m>(
    m: &Core<'m>,
    all: Option<&[Attr]>,
    values: Vec<Val<'m>>,
) -> Vec<Val<'m>> {
    let pass_one = |(index, value): (usize, Val<'m>)| {
        let attributes = m.as_dictionary(at(all, index)).unwrap_or_default().iter();
        let effects: Vec<_> =
            attributes.map(|&(key, attr)| effect(m, m.bytes(key), attr, value.shape())).collect();
        value.map(|scalar| pass(m, &effects, scalar))
    };
    values.into_iter().enumerate().map(pass_one).collect()
}

fn pass<'m>(m: &Core<'m>, effects: &[Effect], mut scalar: Scalar<'m>) -> Scalar<'m> {
    let (value, mut noundef) = (scalar.value, false);
    for effect in effects {
        match effect {
            Effect::NoUndef => noundef = true,
            Effect::Range(low, high) => {
                scalar = scalar.poison_if((value - low).uge(&high.sub(low)))
            }
            Effect::Align(bytes) => scalar = scalar.poison_if(!value.is_aligned(*bytes)),
            Effect::NonNull => scalar = scalar.poison_if(is_null(m, value)),
            Effect::ByValue => m.require(false, "it passes memory by value"),
            Effect::None | Effect::Interface | Effect::Opaque => {}
        }
    }
    m.undefined_if(noundef & scalar.poison, "a noundef argument or result is poison");
    scalar
}

pub(super) fn is_null<'m>(m: &Core<'m>, pointer: Term<'m>) -> Term<'m> {
    let (address, null) = pointer.comparable(m.zero(&Sort::Pointer.into()).scalar().value, true);
    address.eq(null)
}
