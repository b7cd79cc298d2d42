//! Reads and checks a `#dlti.dl_spec`, and translates it to LLVM's data layout string.

use pebble_ir::definition::ModuleAttribute;
use pebble_ir::{
    Attr, AttrKind, Context, FloatFormat, Module, Op, Param, Signedness, Type, TypeKind,
};

use super::attributes::{FUNCTION_POINTER, MAP, SPEC, SYSTEM, entries, params};
use crate::llvm;

/// Each string key, with the prefix of its part in LLVM's data layout string.
const KEYS: [(&str, Option<&str>); 9] = [
    ("dlti.endianness", Some("")),
    ("dlti.mangling_mode", Some("m:")),
    ("dlti.program_memory_space", Some("P")),
    ("dlti.global_memory_space", Some("G")),
    ("dlti.alloca_memory_space", Some("A")),
    ("dlti.stack_alignment", Some("S")),
    ("dlti.function_pointer_alignment", Some("F")),
    ("dlti.legal_int_widths", Some("n")),
    ("dlti.default_memory_space", None),
];

/// The `dlti.dl_spec` of a module.
#[derive(Clone, Copy)]
pub struct DataLayout<'a> {
    cx: &'a Context,
    table: &'a [Param],
}

impl<'a> DataLayout<'a> {
    /// Returns the data layout of `op`, or of its nearest ancestor that has one.
    pub fn of(module: &'a Module, op: Op) -> Option<DataLayout<'a>> {
        let spec = [op]
            .into_iter()
            .chain(module.ancestors(op))
            .find_map(|it| module.attr(it, SPEC.name))?;
        Some(DataLayout { cx: module, table: params(module, spec, &SPEC)? })
    }

    /// The bit width of `index`, if the layout specifies it.
    pub fn index_width(self) -> Option<i64> {
        let (_, bits) =
            entries(self.table).find(|&(key, _)| self.cx.as_type(key) == Some(Type::INDEX))?;
        self.cx.as_int(bits)?.to_i64()
    }

    /// Returns LLVM's data layout string, which is empty if no entry is relevant to LLVM. An error
    /// names the entry that cannot be expressed.
    pub fn to_llvm(self) -> Result<String, String> {
        let (types, strings): (Vec<_>, Vec<_>) =
            entries(self.table).partition(|it| self.cx.as_type(it.0).is_some());
        let mut parts = Vec::new();
        for (key, value) in strings.into_iter().chain(types) {
            let part = match self.cx.as_type(key) {
                Some(ty) => self.type_part(ty, value),
                None => self.named_part(key, value),
            };
            parts.push(part.ok_or_else(|| {
                format!(
                    "LLVM's data layout cannot express the entry for {}",
                    self.cx.show_attr(key)
                )
            })?);
        }
        parts.retain(|part| !part.is_empty());
        Ok(parts.join("-"))
    }

    fn named_part(self, key: Attr, value: Attr) -> Option<String> {
        let (cx, key) = (self.cx, self.cx.text(self.cx.as_string(key)?));
        let letters = KEYS.iter().find(|it| it.0 == key)?.1?;
        let rest = match (letters, cx.attr_kind(value)) {
            ("", _) => if cx.bytes(cx.as_string(value)?) == b"big" { "E" } else { "e" }.to_owned(),
            ("m:", _) => cx.text(cx.as_string(value)?).into_owned(),
            ("n", AttrKind::DenseArray(_, widths)) => joined(widths),
            ("F", _) => match *params(cx, value, &FUNCTION_POINTER)? {
                [Param::Int(0), _] => return Some(String::new()),
                [Param::Int(bits), Param::Attr(is_dependent)] => {
                    format!("{}{bits}", if cx.as_int(is_dependent)?.is_zero() { 'i' } else { 'n' })
                }
                _ => return None,
            },
            _ => match cx.as_int(value)?.to_u64()? {
                0 => return Some(String::new()),
                number => number.to_string(),
            },
        };
        Some(format!("{letters}{rest}"))
    }

    fn type_part(self, ty: Type, value: Attr) -> Option<String> {
        use FloatFormat::{F16, F32, F64, F80, F128};
        let letter = match *self.cx.type_kind(ty) {
            TypeKind::Index => return Some(String::new()),
            TypeKind::Integer(_, Signedness::Signless) => 'i',
            TypeKind::Float(F16 | F32 | F64 | F80 | F128) => 'f',
            _ => {
                let mut bits = numbers(self.cx, value)?;
                // Offsets are as wide as the pointer, unless the entry has a fourth number.
                bits.extend((bits.len() == 3).then_some(bits[0]));
                return Some(format!("p{}:{}", llvm::address_space(self.cx, ty)?, joined(&bits)));
            }
        };
        let mut alignments = numbers(self.cx, value)?;
        alignments.dedup();
        Some(format!("{letter}{}:{}", self.cx.scalar_width(ty)?, joined(&alignments)))
    }

    fn check(self, key: Attr, value: Attr) -> Result<(), String> {
        let cx = self.cx;
        let are_alignments = |bits: &[i64]| matches!(bits, [_] | [_, _]) && bits.is_sorted();
        let (bits, text) =
            (numbers(cx, value).unwrap_or_default(), |it| cx.as_string(it).map(|it| cx.text(it)));
        let wanted = match (cx.as_type(key).map(|ty| (ty, cx.type_kind(ty))), text(key).as_deref())
        {
            (_, Some("dlti.endianness"))
                if !matches!(text(value).as_deref(), Some("big" | "little")) =>
            {
                "must be \"big\" or \"little\""
            }
            (_, Some(name)) if name.starts_with("dlti.") && KEYS.iter().all(|it| it.0 != name) => {
                "is unknown"
            }
            (Some((_, TypeKind::Index)), _) if cx.as_int(value).is_none() => "must be an integer",
            (Some((ty, _)), _)
                if llvm::is_ptr(cx, ty)
                    && !(matches!(bits.len(), 3 | 4) && are_alignments(&bits[1..3])) =>
            {
                "must be a dense i64 vector: a size, an alignment, a preferred one no smaller, and perhaps a size of offsets"
            }
            (Some((_, TypeKind::Integer(..) | TypeKind::Float(_))), _)
                if !are_alignments(&bits) =>
            {
                "must be a dense i64 vector: an alignment, and perhaps a preferred one no smaller"
            }
            (None, _)
            | (
                Some((
                    _,
                    TypeKind::Index
                    | TypeKind::Integer(..)
                    | TypeKind::Float(_)
                    | TypeKind::Dialect(..)
                    | TypeKind::Opaque(..),
                )),
                _,
            ) => return Ok(()),
            _ => "is not allowed, since that type has no layout of its own",
        };
        Err(format!("has an entry for {} that {wanted}", cx.show_attr(key)))
    }
}

/// The elements of a short dense vector of `i64`.
fn numbers(cx: &Context, value: Attr) -> Option<Vec<i64>> {
    let elements = cx.dense_elements(value).filter(|it| it.len() <= 4)?;
    elements
        .map(|it| cx.as_int(it).filter(|_| cx.attr_type(it) == Some(Type::I64))?.to_i64())
        .collect()
}

fn joined(numbers: &[i64]) -> String {
    numbers.iter().map(i64::to_string).collect::<Vec<_>>().join(":")
}

pub(super) fn module_attribute(
    cx: &Context,
    name: &str,
    value: Attr,
) -> Result<ModuleAttribute, String> {
    let kind = [&SPEC, &MAP, &SYSTEM].into_iter().find(|kind| kind.name == name);
    let kind = kind.ok_or("is not an attribute of the dlti dialect")?;
    let table = params(cx, value, kind).ok_or_else(|| format!("must be a #{name}"))?;
    if kind != &SPEC {
        return Ok(ModuleAttribute::modelled());
    }
    let layout = DataLayout { cx, table };
    entries(table).try_for_each(|(key, value)| layout.check(key, value))?;
    let states_only_index = entries(table).all(|(key, _)| cx.as_type(key) == Some(Type::INDEX));
    let mut meaning =
        if states_only_index { ModuleAttribute::modelled() } else { ModuleAttribute::default() };
    meaning.index_width = layout.index_width();
    Ok(meaning)
}
