//! The attributes of arguments and results, such as `llvm.noundef`, and what they mean.

use std::borrow::Cow;

use pebble_ir::meaning::{Core, Form, Promises, Scalar, Shape, Sort, Val};
use pebble_ir::{Attr, AttrKind, Context, Diagnostic, Int, Module, Name, Op, Type, Value};

use super::types::is_compatible;
use super::{constant_range, is_ptr, library, promises};

/// Returns the rules for an attribute: the kind of its value, the types it applies to, and whether
/// a result may have it.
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

/// Checks the attributes of a function's arguments or results, which have these `types`. Only
/// an LLVM type is checked against its attributes, since any other may be lowered to one that fits.
pub(crate) fn verify(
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
            let fits = match on {
                POINTER => is_ptr(m, ty),
                INTEGER => m.int_width(ty).is_some(),
                _ => true,
            };
            let problem = if are_results && !on_results {
                "on a result, where it means nothing".into()
            } else if !has_value {
                format!("with the wrong value: it takes {value}")
            } else if !fits && is_compatible(m, ty) {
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

/// Returns the current op's `arg_attrs` or `res_attrs`, as chosen by `name`.
pub(crate) fn named<'a>(m: &'a Core<'_>, name: &str) -> Option<&'a [Attr]> {
    m.as_array(m.attr(m.op(), name)?)
}

/// What one attribute does to a value.
enum Effect {
    None,
    /// The attribute says how the value is passed. The caller and the callee must agree on it.
    Interface,
    NoUndef,
    /// The value is poison outside this range, which may wrap.
    Range(Int, Int),
    /// The value is poison if it is in one of these float classes.
    NoFloatClass(u32),
    Align(u64),
    NonNull,
    /// This many bytes can be read through the pointer. If the flag is set, the pointer may be null
    /// instead.
    Dereferenceable(u64, bool),
    /// The dereferenceable bytes can also be written.
    Writable,
    /// The callee gets a copy of a value of this type.
    ByValue(Type),
    NoAlias,
    /// A promise that no check can confirm.
    Claim(Name, Attr),
    Opaque,
}

fn effect(m: &Core<'_>, key: Name, attr: Attr, shape: &Shape) -> Effect {
    let is_pointer = *shape.form() == Form::Scalar(Sort::Pointer);
    let is_float = matches!(shape.element_sort(), Some(Sort::Float(_)));
    let fits = |(low, _): &(Int, Int)| shape.element_sort() == Some(Sort::Bits(low.width()));
    let bytes = m.as_int(attr).and_then(Int::to_u64).filter(|_| is_pointer);
    let (word, text) = spelled(m, key, attr);
    match word {
        b"name" | b"returned" | b"ir.immarg" => Effect::None,
        _ if promises::of_parameter(word, &text).is_some() => Effect::None,
        _ if library::is_fact(m, &m.text(key)) => Effect::None,
        b"signext" | b"zeroext" | b"inreg" | b"alignstack" | b"sret" => Effect::Interface,
        b"noundef" => Effect::NoUndef,
        b"range" if let Some((low, high)) = constant_range(m, attr).filter(fits) => {
            Effect::Range(low, high)
        }
        b"ir.nofpclass" if is_float && let Some(classes) = float_classes(&text) => {
            Effect::NoFloatClass(classes)
        }
        b"align" if let Some(bytes) = bytes => Effect::Align(bytes),
        b"nonnull" if is_pointer => Effect::NonNull,
        b"dereferenceable" | b"dereferenceable_or_null" if let Some(bytes) = bytes => {
            Effect::Dereferenceable(bytes, word.ends_with(b"null"))
        }
        b"ir.writable" if is_pointer => Effect::Writable,
        b"byval" if is_pointer && let Some(ty) = m.as_type(attr) => Effect::ByValue(ty),
        b"noalias" if is_pointer => Effect::NoAlias,
        b"inalloca" | b"preallocated" => {
            m.require(false, "it passes memory on the caller's stack");
            Effect::Opaque
        }
        b"ir.initializes" | b"ir.dead_on_unwind" | b"ir.dead_on_return" => Effect::Claim(key, attr),
        _ => Effect::Opaque,
    }
}

/// The name of an attribute without its `llvm.`, and its value if that is a string.
fn spelled<'c>(cx: &'c Context, key: Name, attr: Attr) -> (&'c [u8], Cow<'c, str>) {
    let text = cx.as_string(attr).map(|it| cx.text(it)).unwrap_or_default();
    (cx.bytes(key).strip_prefix(b"llvm.").unwrap_or_default(), text)
}

/// Parses the classes in `nofpclass(nan inf)` into the mask that `llvm.intr.is.fpclass` takes.
fn float_classes(text: &str) -> Option<u32> {
    const SINGLE: [&str; 10] =
        ["snan", "qnan", "ninf", "nnorm", "nsub", "nzero", "pzero", "psub", "pnorm", "pinf"];
    let bits = |word: &str| {
        let members = (0..).zip(SINGLE).filter(|it| [it.1, &it.1[1..], "all"].contains(&word));
        members.map(|it| 1u32 << it.0).reduce(|all, one| all | one)
    };
    let words = text.strip_prefix("nofpclass(")?.strip_suffix(')')?.split(' ');
    words.map(bits).try_fold(0, |all, one| Some(all | one?))
}

/// Returns the promises that each dictionary in `all` makes about its argument.
pub(super) fn promised(cx: &Context, all: Option<&[Attr]>) -> Vec<Promises> {
    let of_entry = |&(key, attr): &(Name, Attr)| match spelled(cx, key, attr) {
        (b"noalias", _) => Some(Promises::EXCLUSIVE),
        (word, text) => promises::of_parameter(word, &text),
    };
    let of_one = |&one: &Attr| -> Promises {
        cx.as_dictionary(one).unwrap_or_default().iter().filter_map(of_entry).collect()
    };
    all.unwrap_or_default().iter().map(of_one).collect()
}

/// An attribute that says how the argument or result at `index` is passed.
pub(super) struct Interface {
    pub text: String,
    index: usize,
    entry: (Name, Attr),
}

/// Scans the attributes of values with the given `types`. Records the opaque attributes, and
/// returns those that the caller and the callee must agree on. `noun` is "argument" or "result".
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
            match effect(m, key, attr, &m.shape(ty)) {
                Effect::Interface | Effect::ByValue(_) => interface.push(Interface {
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

/// Applies the attributes of a call: those of the arguments before running `call`, and those of the
/// results after.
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
        // The callee's attributes on how values are passed apply to a direct call, whether or not
        // the call repeats them.
        let stated = callee.and_then(|callee| m.as_array(m.attr(callee, name)?));
        for own in survey(m, named(m, name), types, noun) {
            if !m.as_dictionary(at(stated, own.index)).unwrap_or_default().contains(&own.entry) {
                m.opaque(&own.text, None);
            }
        }
    }
    let arguments = pass_all(m, on_arguments, m.values(arguments));
    m.passing(&arguments, &promised(m, on_arguments));
    call(&arguments);
    m.map_result_values(|results| {
        give_all(m, on_results, with_returned(m, on_arguments, &arguments, results))
    });
}

/// Applies the argument attributes in `all` to `values`.
pub(super) fn pass_all<'m>(
    m: &Core<'m>,
    all: Option<&[Attr]>,
    values: Vec<Val<'m>>,
) -> Vec<Val<'m>> {
    through(m, all, values, false)
}

/// Applies the result attributes in `all` to `values`.
pub(super) fn give_all<'m>(
    m: &Core<'m>,
    all: Option<&[Attr]>,
    values: Vec<Val<'m>>,
) -> Vec<Val<'m>> {
    through(m, all, values, true)
}

fn through<'m>(
    m: &Core<'m>,
    all: Option<&[Attr]>,
    values: Vec<Val<'m>>,
    are_results: bool,
) -> Vec<Val<'m>> {
    let pass_one = |(index, value): (usize, Val<'m>)| {
        let attributes = m.as_dictionary(at(all, index)).unwrap_or_default().iter();
        let effects: Vec<_> =
            attributes.map(|&(key, attr)| effect(m, key, attr, value.shape())).collect();
        value.map(|scalar| in_memory(m, &effects, restricted(m, &effects, scalar), are_results))
    };
    values.into_iter().enumerate().map(pass_one).collect()
}

/// Applies to `scalar` the attributes that rule out some of its values.
fn restricted<'m>(m: &Core<'m>, effects: &[Effect], mut scalar: Scalar<'m>) -> Scalar<'m> {
    let value = scalar.value;
    for effect in effects {
        scalar = scalar.poison_if(match effect {
            Effect::Range(low, high) => (value - low).uge(&high.sub(low)),
            Effect::NoFloatClass(classes) => value.is_in_classes(*classes),
            Effect::Align(bytes) => !value.is_aligned(*bytes),
            Effect::NonNull => value.is_null(),
            _ => continue,
        });
    }
    let noundef = effects.iter().any(|it| matches!(it, Effect::NoUndef));
    m.undefined_if(noundef & scalar.poison, "a noundef argument or result is poison");
    scalar
}

/// Applies to `pointer` the attributes about the memory that it points to.
fn in_memory<'m>(
    m: &Core<'m>,
    effects: &[Effect],
    pointer: Scalar<'m>,
    is_result: bool,
) -> Scalar<'m> {
    let (mut passed, value) = (pointer, pointer.value);
    for effect in effects {
        match *effect {
            Effect::Dereferenceable(bytes, or_null) => {
                dereferenceable(m, pointer, bytes, or_null);
                if !or_null && effects.iter().any(|it| matches!(it, Effect::Writable)) {
                    m.copy(value, value, m.int(64, bytes as i64));
                }
            }
            Effect::ByValue(ty) => {
                let (shape, size) = (m.shape(ty), m.int(64, m.shape(ty).size() as i64));
                let stated = effects.iter().find_map(|it| match *it {
                    Effect::Align(bytes) => Some(bytes).filter(|&it| it > shape.align()),
                    _ => None,
                });
                passed = stated.map_or_else(|| m.local(&shape), |it| m.allocate(size, it)).into();
                m.copy(passed.value, pointer.defined(), size);
            }
            Effect::NoAlias if is_result => {
                m.claim(!value.is_fresh(), ("llvm.noalias on a result", None), &[])
            }
            Effect::NoAlias => m.claim(m.bool(true), ("llvm.noalias", None), &[value]),
            Effect::Claim(key, attr) => m.claim(m.bool(true), (&m.text(key), Some(attr)), &[value]),
            _ => {}
        }
    }
    passed
}

/// Makes it undefined behavior if `bytes` bytes cannot be read at `pointer`. With `or_null`, a null
/// pointer is allowed too. Returns `pointer`.
pub(super) fn dereferenceable<'m>(
    m: &Core<'m>,
    pointer: Scalar<'m>,
    bytes: u64,
    or_null: bool,
) -> Scalar<'m> {
    let is_excused = if or_null { pointer.value.is_null() } else { m.bool(false) };
    let holds = is_excused | pointer.value.is_dereferenceable(m.int(64, bytes as i64));
    m.undefined_if(
        pointer.poison | !holds,
        "a pointer is not dereferenceable as an attribute says",
    );
    pointer
}

/// Applies `llvm.returned` to `results`: if an argument has that attribute in `all`, a result that
/// differs from it is undefined behavior.
pub(super) fn with_returned<'m>(
    m: &Core<'m>,
    all: Option<&[Attr]>,
    arguments: &[Val<'m>],
    mut results: Vec<Val<'m>>,
) -> Vec<Val<'m>> {
    let is_returned =
        |it: &(usize, _)| m.dictionary_entry(at(all, it.0), "llvm.returned").is_some();
    for (_, argument) in arguments.iter().enumerate().filter(is_returned) {
        let Some(result) = results.first_mut().filter(|it| it.shape() == argument.shape()) else {
            m.inexact_if(
                m.bool(true),
                "a 'returned' argument does not have the type of the result",
            );
            continue;
        };
        let mut given = argument.scalars().iter();
        *result = result.clone().map(|got| {
            let given = *given.next().unwrap_or(&got);
            let differs = !(got.poison | given.poison | got.value.is_same(given.value));
            m.undefined_if(differs, "the result is not the 'returned' argument");
            given.poison_if(got.poison)
        });
    }
    results
}
