//! The syntax of the attributes that are [records](crate::llvm::metadata).

use pebble_ir::definition::AttrDef;
use pebble_ir::text::{Parsed, Parser, Printer};
use pebble_ir::{Attr, AttrKind, LocationKind, Param, Type};

use crate::llvm::metadata::{Field, Kind, TBAA_ROOT, TBAA_TYPE, is, metadata_field};

/// Parses `<key = value, ...>` in any order if `is_keyed`, and `<value, ...>` otherwise.
pub fn parse(
    p: &mut Parser<'_>,
    record: &'static AttrDef,
    fields: &[Field],
    is_keyed: bool,
) -> Parsed<Attr> {
    let (cx, start) = (p.context(), p.here());
    let mut values = vec![None; fields.len()];
    // In a list without brackets, each element after the first looks like a field without a key.
    let (mut position, mut list) = (0, Vec::new());
    let mut read_field = |p: &mut Parser<'_>| {
        if let Some(&Field { kind: Kind::Many(element), .. }) = fields.get(position)
            && !list.is_empty()
            && (p.at("<") || p.at("#"))
        {
            list.push(p.attr_of_definition(element)?);
            return Ok(());
        }
        let here = p.here();
        let wanted = if is_keyed { Some(p.keyword()?) } else { None };
        let is_next = |&index: &usize| {
            values[index].is_none() && wanted.is_none_or(|key| key == fields[index].key)
        };
        let unexpected =
            || p.error_at(here, format!("unknown or repeated field of #{}", record.name));
        position = (0..fields.len()).find(is_next).ok_or_else(unexpected)?;
        if is_keyed {
            p.expect("=")?;
        }
        values[position] = Some(parse_value(p, fields[position].kind)?);
        if matches!(fields[position].kind, Kind::Many(_)) {
            list.extend(values[position]);
        }
        Ok(())
    };
    if p.at("<") {
        p.list("<", ">", &mut read_field)?;
    }
    let mut entries = Vec::new();
    for (field, value) in fields.iter().zip(values) {
        match (field.kind, value) {
            (_, None) if field.is_required => {
                return Err(p.error_at(start, format!("#{} needs '{}'", record.name, field.key)));
            }
            (_, None) | (Kind::Flag, Some(Attr::FALSE)) => {}
            (Kind::Many(_), _) => entries.push((cx.name(field.key), cx.array_attr(&list))),
            (_, Some(value)) => entries.push((cx.name(field.key), value)),
        }
    }
    Ok(cx.dialect_attr(record, &[Param::Attr(cx.dictionary_attr(entries))]))
}

fn parse_value(p: &mut Parser<'_>, kind: Kind) -> Parsed<Attr> {
    let (cx, start) = (p.context(), p.here());
    let attr = match kind {
        Kind::One(record) | Kind::Many(record) => return p.attr_of_definition(record),
        Kind::Braced(record) => {
            return Ok(cx.array_attr(&p.list("{", "}", |p| p.attr_of_definition(record))?));
        }
        Kind::Number => return Ok(cx.wide_int_attr(Type::I64, p.wide_integer(64)?)),
        Kind::Keyword(words) => {
            let word = words.iter().find(|word| p.eat(word));
            let unknown = || p.expected(&format!("one of {}", words.join(", ")));
            return word.map(|word| cx.string_attr(word.as_bytes())).ok_or_else(unknown);
        }
        _ => p.attr()?,
    };
    let needed = match (kind, cx.attr_kind(attr)) {
        (Kind::Bool | Kind::Flag, _) if attr != Attr::TRUE && attr != Attr::FALSE => {
            "true or false"
        }
        (Kind::Integer, _) if cx.as_int(attr).is_none() => "an integer",
        (Kind::Text, _) if cx.as_string(attr).is_none() => "a string",
        (Kind::Symbol, _) if cx.as_symbol(attr).is_none() => "a symbol",
        (Kind::Location, found)
            if !matches!(found, AttrKind::Location(LocationKind::Fused(..))) =>
        {
            "a fused location"
        }
        (Kind::Distinct, found) if !matches!(found, AttrKind::Distinct(..)) => {
            "a distinct attribute"
        }
        (Kind::Identity, found)
            if !matches!(found, AttrKind::Distinct(..) | AttrKind::String(..)) =>
        {
            "a distinct attribute or a string"
        }
        (Kind::TypeNode, _) if !is(cx, attr, &TBAA_ROOT) && !is(cx, attr, &TBAA_TYPE) => {
            "a root or a type"
        }
        _ => return Ok(attr),
    };
    Err(p.error_at(start, format!("expected {needed}")))
}

pub fn print(p: &mut Printer<'_>, attr: Attr, fields: &[Field], is_keyed: bool) {
    let cx = p.context();
    let present = fields.iter().filter_map(|it| Some((it, metadata_field(cx, attr, it.key)?)));
    let list = |p: &mut Printer<'_>, all| {
        p.list(cx.as_array(all).unwrap_or_default(), |p, &one| p.attr_without_name(one))
    };
    // As in MLIR, only an empty TBAA root is printed without brackets.
    if is(cx, attr, &TBAA_ROOT) && metadata_field(cx, attr, "id").is_none() {
        return;
    }
    p.text("<");
    p.list(present, |p, (field, value)| {
        if is_keyed {
            p.text(field.key);
            p.text(" = ");
        }
        match field.kind {
            Kind::One(_) => p.attr_without_name(value),
            Kind::Many(_) => list(p, value),
            Kind::Braced(_) => {
                p.text("{");
                list(p, value);
                p.text("}");
            }
            Kind::Number => p.attr_without_type(value),
            Kind::Keyword(_) => p.list(cx.as_string(value), |p, word| p.text(&cx.text(word))),
            _ => p.attr(value),
        }
    });
    p.text(">");
}
