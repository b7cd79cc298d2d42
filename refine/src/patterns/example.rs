//! Builds instances from a pattern's examples by substituting their `$` placeholders.

use std::sync::Arc;

use pebble_ir::text::{self, ParseOptions};
use pebble_ir::{Context, Module};

use super::specimen::{Hole, Specimen};
use super::{Options, count, product};

/// With more choices of integer types than this, the later type variables take only the extreme
/// widths and those next to the first variable's.
const MOST_TYPINGS: u64 = 5000;

/// An example with its types and alternatives chosen. Its constants are still `$names`.
pub(super) struct Variant {
    text: String,
    pub index_width: u32,
    /// The widest integer type that was chosen.
    pub width: u32,
    /// How many variants have these types.
    pub siblings: u64,
}

/// Returns each way to assign widths to `variables` type variables, narrowest first.
pub(super) fn width_choices(widths: &[u32], variables: usize) -> Vec<Vec<u32>> {
    let free = vec![widths.to_vec(); variables];
    let mut choices: Vec<Vec<u32>> = if count(&free) <= MOST_TYPINGS {
        product(&free).collect()
    } else {
        let near = |index: usize| {
            let mut near =
                [0, index.saturating_sub(1), index, index + 1, widths.len() - 1].to_vec();
            near.retain(|&index| index < widths.len());
            near.dedup();
            let mut lists = vec![near.into_iter().map(|index| widths[index]).collect(); variables];
            lists[0] = vec![widths[index]];
            product(&lists).take(MOST_TYPINGS as usize / widths.len() + 1).collect::<Vec<_>>()
        };
        (0..widths.len()).flat_map(near).collect()
    };
    choices.sort_by_key(|choice| choice.iter().copied().max());
    choices
}

/// The names of the float types to check.
pub(super) fn float_names(options: &Options) -> Vec<&'static str> {
    ["f16", "f32", "f64"].into_iter().chain(options.solver.is_none().then_some("bf16")).collect()
}

/// Whether `program` uses a memref. Its `index` then stays at 64 bits, so that it can hold an
/// address.
pub(super) fn has_memref(program: &str) -> bool {
    program.contains("memref<")
}

pub(super) fn variants(example: &str, options: &Options) -> Vec<Variant> {
    let used = |names: &[&'static str]| -> Vec<&str> {
        let is_used = |name| example.contains(name) || (name == "$T" && example.contains("$W"));
        names.iter().copied().filter(|&name| is_used(name)).collect()
    };
    let (integers, floats) = (used(&["$T", "$U", "$V"]), used(&["$F", "$G"]));
    let has_index = !has_memref(example)
        && example
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .any(|it| it == "index" || it.ends_with("xindex"));
    let texts = alternatives(example);
    let float_choices: Vec<_> = product(&vec![float_names(options); floats.len()]).collect();
    let mut variants = Vec::new();
    for widths in width_choices(&options.widths, integers.len() + usize::from(has_index)) {
        let width = widths.iter().copied().max().unwrap_or(0);
        let index_width = if has_index { super::index_width(widths[integers.len()]) } else { 64 };
        for (text, formats) in
            texts.iter().flat_map(|text| float_choices.iter().map(move |it| (text, it)))
        {
            let mut text = text.replace("$W", &widths.first().unwrap_or(&0).to_string());
            integers
                .iter()
                .zip(&widths)
                .for_each(|(name, width)| text = text.replace(name, &format!("i{width}")));
            floats.iter().zip(formats).for_each(|(name, format)| text = text.replace(name, format));
            let siblings = texts.len() * if has_index { options.widths.len() } else { 1 };
            variants.push(Variant { text, index_width, width, siblings: siblings as u64 });
        }
    }
    variants
}

/// Expands `text` into every combination of its `${a|b}` alternatives.
fn alternatives(text: &str) -> Vec<String> {
    let (mut pieces, mut rest) = (Vec::new(), text);
    while let Some((before, after)) = rest.split_once("${") {
        let (mut depth, mut start, mut choices) = (0, 0, Vec::new());
        let mut end = after.len();
        for (at, c) in after.char_indices() {
            match c {
                '{' => depth += 1,
                '}' if depth > 0 => depth -= 1,
                '|' | '}' if depth == 0 => {
                    choices.extend(alternatives(&after[start..at]));
                    start = at + 1;
                    if c == '}' {
                        end = start;
                        break;
                    }
                }
                _ => {}
            }
        }
        pieces.extend([vec![before.to_owned()], choices]);
        rest = &after[end..];
    }
    pieces.push(vec![rest.to_owned()]);
    product(&pieces).map(|parts| parts.concat()).collect()
}

impl Variant {
    /// Returns the text with 1 for the constant named `one` and 0 for the others, and the names of
    /// all constants.
    fn with_one(&self, one: Option<&str>) -> (String, Vec<&str>) {
        let mut pieces = self.text.split('$');
        let (mut text, mut names) = (pieces.next().unwrap_or_default().to_owned(), Vec::new());
        for piece in pieces {
            let is_name = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
            let (name, rest) = piece.split_at(piece.find(|c| !is_name(c)).unwrap_or(piece.len()));
            if !name.starts_with(|c: char| c.is_ascii_lowercase()) {
                text.extend(["$", piece]);
                continue;
            }
            names.extend((!names.contains(&name)).then_some(name));
            let ty =
                rest.split(':').nth(1).and_then(|it| it.split_whitespace().next()).unwrap_or("");
            let is_float = ["f16", "f32", "f64"].iter().any(|name| ty.contains(name));
            let (open, close) = if ty.starts_with("vector") && !text.ends_with('<') {
                ("dense<", ">")
            } else {
                ("", "")
            };
            text.extend([
                open,
                if Some(name) == one { "1" } else { "0" },
                if is_float { ".0" } else { "" },
                close,
                rest,
            ]);
        }
        (text, names)
    }

    /// Parses the text. Each constant is located by parsing again with another value for it, and
    /// seeing which properties change.
    pub fn specimen(&self, context: &Arc<Context>, root: &str) -> Result<Specimen, String> {
        let read = |text: String| {
            let text = pebble_conversion::rules::vocabulary::spell_out(context, text);
            let options = ParseOptions::new().file_name("example").verify(false);
            text::parse_with(context, text, &options).map_err(|fault| fault.render(context))
        };
        let (text, names) = self.with_one(None);
        let module = read(text)?;
        let mut fault = pebble_ir::verify(&module).err();
        let mut holes = Vec::new();
        for name in names {
            let changed = read(self.with_one(Some(name)).0)?;
            fault = fault.filter(|_| pebble_ir::verify(&changed).is_err());
            let misplaced = || format!("${name} must be a whole attribute, as in `${name} : $T`\n");
            holes.push(difference(&module, &changed).ok_or_else(misplaced)?);
        }
        if let Some(fault) = fault {
            return Err(fault.render(context));
        }
        let sites = module.walk(module.root()).filter(|&op| module.name_of(op) == root).collect();
        Ok(Specimen { module, holes, sites })
    }
}

/// Returns the properties in which two modules of the same structure differ, if those properties
/// all have the same type.
fn difference(module: &Module, changed: &Module) -> Option<Hole> {
    let (mut places, mut types) = (Vec::new(), Vec::new());
    for (op, twin) in module.walk(module.root()).zip(changed.walk(changed.root())) {
        let pairs = module.stored_properties(op).iter().zip(changed.stored_properties(twin));
        for (slot, (&attr, _)) in pairs.enumerate().filter(|(_, (ours, theirs))| ours != theirs) {
            types.push(module.attr_type(attr?)?);
            places.push((op, slot));
        }
    }
    types.dedup();
    let [ty] = types[..] else { return None };
    Some(Hole { ty, places })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn alternatives_vary_independently_and_may_hold_braces() {
        assert_eq!(alternatives("${a|b}-${|{x}}"), ["a-", "a-{x}", "b-", "b-{x}"]);
        assert_eq!(alternatives("${a${1|2}|b}"), ["a1", "a2", "b"]);
    }

    #[test]
    fn many_widths_keep_every_first_choice() {
        let widths: Vec<u32> = (1..=64).collect();
        let choices = width_choices(&widths, 3);
        assert!(choices.len() <= MOST_TYPINGS as usize);
        assert!(widths.iter().all(|&width| choices.contains(&vec![width, 64, 1])));
    }
}
