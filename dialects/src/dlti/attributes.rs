//! The attributes of `dlti`. Most are tables whose keys are types or strings.

use pebble_ir::definition::{AttrDef, ParamKind};
use pebble_ir::text::{Parsed, Parser, Printer};
use pebble_ir::{Attr, AttrKind, Context, Param};
use rustc_hash::FxHashSet;

pub(super) static ALL: [&AttrDef; 6] = [&ENTRY, &SPEC, &MAP, &DEVICE, &SYSTEM, &FUNCTION_POINTER];

static ENTRY: AttrDef = AttrDef::new("dlti.dl_entry")
    .doc("A key, which is a type or a string, and its value.")
    .params(&[("key", ParamKind::Attr), ("value", ParamKind::Attr)])
    .verify(|cx, params| match params[0] {
        Param::Attr(key) if is_key(cx, key) => Ok(()),
        _ => Err("expected a type or a quoted string".into()),
    });

macro_rules! tables {
    ($($table:ident = $name:literal, $doc:literal;)*) => {$(
        pub(super) static $table: AttrDef =
            AttrDef::new($name).doc($doc).hooks(|p| parse_table(p, &$table), print_table);
    )*};
}

tables! {
    SPEC = "dlti.dl_spec", "A data layout, such as `#dlti.dl_spec<index = 32>`.";
    MAP = "dlti.map", "Any keys and values.";
    DEVICE = "dlti.target_device_spec", "Facts about one device.";
    SYSTEM = "dlti.target_system_spec", "The devices of a system, by name.";
}

pub(super) static FUNCTION_POINTER: AttrDef = AttrDef::new("dlti.function_pointer_alignment")
    .doc("The alignment of a function's address, and whether it is also a multiple of the function's own.")
    .params(&[("alignment", ParamKind::Int), ("dependent", ParamKind::Attr)])
    .format("`<` $alignment `,` `function_dependent` `=` $dependent `>`");

fn is_key(cx: &Context, key: Attr) -> bool {
    cx.as_type(key).is_some() || cx.as_string(key).is_some()
}

/// The parameters of `attr`, if it is of this `kind`.
pub(super) fn params<'a>(
    cx: &'a Context,
    attr: Attr,
    kind: &'static AttrDef,
) -> Option<&'a [Param]> {
    match cx.attr_kind(attr) {
        AttrKind::Dialect(definition, params) if *definition == kind => Some(params),
        _ => None,
    }
}

/// Returns the key-value pairs of a table, whose parameters alternate between keys and values.
pub(super) fn entries(params: &[Param]) -> impl Iterator<Item = (Attr, Attr)> {
    params.chunks(2).filter_map(|pair| match *pair {
        [Param::Attr(key), Param::Attr(value)] => Some((key, value)),
        _ => None,
    })
}

fn parse_table(p: &mut Parser<'_>, kind: &'static AttrDef) -> Parsed<Attr> {
    let (cx, mut keys) = (p.context(), FxHashSet::default());
    let entry = |p: &mut Parser<'_>| {
        let start = p.here();
        let first = p.attr()?;
        let (key, value) = match params(cx, first, &ENTRY).and_then(|it| entries(it).next()) {
            Some(entry) => entry,
            None if is_key(cx, first) => (first, p.expect("=").and_then(|()| p.attr())?),
            None => return Err(p.error_at(start, "expected a type or a quoted string")),
        };
        let fault = match cx.as_string(key).map(|name| cx.bytes(name)) {
            Some([]) => "is empty",
            None if kind == &DEVICE || kind == &SYSTEM => "must be a string",
            _ if kind == &SYSTEM && params(cx, value, &DEVICE).is_none() => {
                "needs a #dlti.target_device_spec"
            }
            _ if !keys.insert(key) => "is repeated",
            _ => return Ok([key, value].map(Param::Attr)),
        };
        Err(p.error_at(start, format!("the key {} {fault}", cx.show_attr(key))))
    };
    Ok(cx.dialect_attr(kind, p.list("<", ">", entry)?.as_flattened()))
}

fn print_table(p: &mut Printer<'_>, table: Attr) {
    let AttrKind::Dialect(_, params) = p.context().attr_kind(table) else { return };
    p.text("<");
    p.list(entries(params), |p, (key, value)| {
        p.attr(key);
        p.text(" = ");
        p.attr(value);
    });
    p.text(">");
}
