//! Writes the target information of the module: the data layout, the triple and module assembly.

use pebble_dialects::dlti::DataLayout;
use pebble_dialects::llvm::annotations;

use super::writer::{Quoted, Writer, emit};

/// The sizes and alignments that types have in Pebble, which are those of x86-64 and AArch64.
/// Without a layout, LLVM aligns an `i64` to four bytes.
const NATURAL_LAYOUT: &str = "e-i64:64-i128:128-n32:64-S128";

/// The symbol mangling mode, which `lli` also reads from the data layout.
const MANGLING: &str = if cfg!(target_vendor = "apple") { "-m:o" } else { "" };

impl Writer<'_> {
    pub fn target(&mut self) {
        let m = self.m;
        let text = |attr| m.as_string(attr).map(|text| m.bytes(text));
        let stated = |name| m.attr(m.root(), name).and_then(text).filter(|text| !text.is_empty());
        let triple = stated("llvm.target_triple").or(stated(annotations::TARGET_TRIPLE));
        let own = stated("llvm.data_layout").or(stated(annotations::DATA_LAYOUT));
        self.stack_space = triple.filter(|triple| triple.starts_with(b"amdgcn")).map(|_| 5);
        let specified = match DataLayout::of(m, m.root()).filter(|_| own.is_none()) {
            Some(layout) => layout.to_llvm().unwrap_or_else(|why| {
                self.fail(format_args!("has a data layout that cannot be exported: {why}"));
                String::new()
            }),
            None => String::new(),
        };
        match own.or(Some(specified.as_bytes()).filter(|it| !it.is_empty())) {
            Some(layout) => self.own_layout(layout),
            // LLVM derives the layout from the triple.
            None if triple.is_some() => {}
            None => emit!(self, "target datalayout = \"", NATURAL_LAYOUT, MANGLING, "\"\n"),
        }
        emit!(self, triple.map(|triple| (("target triple = ", Quoted(triple)), "\n")));
        let assembly = m.attr(m.root(), "llvm.module_asm");
        let lines = assembly.and_then(|all| m.as_array(all)).unwrap_or(assembly.as_slice());
        for line in lines.iter().filter_map(|&line| text(line)) {
            emit!(self, "module asm ", Quoted(line), "\n");
        }
    }

    fn own_layout(&mut self, layout: &[u8]) {
        for part in String::from_utf8_lossy(layout).split('-') {
            if check_part(part).is_none() {
                self.fail(format_args!(
                    "has a data layout whose part '{}' LLVM cannot read",
                    part.escape_debug()
                ));
            }
            self.code_space = part.strip_prefix('P').and_then(number).unwrap_or(self.code_space);
            self.index_widths.extend(index_width(part));
        }
        emit!(self, "target datalayout = ", Quoted(layout), "\n");
    }
}

/// If `part` specifies a pointer layout, returns its address space and index width in bits.
fn index_width(part: &str) -> Option<(u32, u32)> {
    let fields: Vec<&str> = part.strip_prefix('p')?.split(':').collect();
    let space = number(fields[0].trim_start_matches(['e', 'u'])).unwrap_or(0);
    Some((space, size(fields.get(4).or(fields.get(1))?)?))
}

/// Returns `None` unless `part` is a valid data layout specification.
fn check_part(part: &str) -> Option<()> {
    let (letter, rest) = part.split_at_checked(1)?;
    let fields: Vec<&str> = rest.split(':').collect();
    let is_valid = match (letter, &fields[..]) {
        ("e" | "E", [""]) | ("s", _) | ("m", ["", "a" | "e" | "l" | "m" | "o" | "w" | "x"]) => true,
        ("n", ["i", sizes @ ..] | sizes) => {
            !sizes.is_empty() && sizes.iter().all(|text| size(text).is_some())
        }
        ("A" | "G" | "P", [space]) => number(space).is_some(),
        ("S", [bits]) => alignment(bits).is_some(),
        ("F", [bits]) => alignment(bits.strip_prefix(['i', 'n'])?).is_some(),
        ("a", ["" | "0", "0", preferred @ ..]) => are_alignments("8", preferred),
        ("a", ["" | "0", least, preferred @ ..]) => are_alignments(least, preferred),
        ("i" | "f" | "v", [bits, least, preferred @ ..]) => {
            are_alignments(least, preferred) && (size(bits)? != 8 || letter != "i" || *least == "8")
        }
        ("p", [space, bits, least, more @ ..]) if more.len() <= 2 => {
            let (preferred, index) = more.split_at(more.len().min(1));
            let has_space = |digits| number(digits).is_some_and(|it| it > 0 || digits == *space);
            (space.is_empty() || has_space(space.trim_start_matches(['e', 'u'])))
                && are_alignments(least, preferred)
                && size(index.first().unwrap_or(bits))? <= size(bits)?
        }
        _ => false,
    };
    is_valid.then_some(())
}

fn number(text: &str) -> Option<u32> {
    text.parse().ok().filter(|&number| number < 1 << 24 && !text.starts_with('+'))
}

fn size(text: &str) -> Option<u32> {
    number(text).filter(|&bits| bits > 0)
}

fn alignment(text: &str) -> Option<u32> {
    number(text).filter(|&bits| bits.is_power_of_two() && (8..1 << 16).contains(&bits))
}

fn are_alignments(least: &str, preferred: &[&str]) -> bool {
    preferred.len() <= 1
        && alignment(least).is_some()
        && preferred.iter().all(|it| alignment(it) >= alignment(least))
}
