//! Writes module flags, including the profile data that they may hold.

use pebble_dialects::llvm::{FLAG_BEHAVIORS, Func, ModuleFlags, metadata_field};
use pebble_ir::{Attr, Int, Type};
use rustc_hash::FxHashSet;

use super::metadata::{Node, Text, list_field, number_field, text_field};
use super::writer::{Writer, emit};

/// Without this flag, LLVM drops debug information.
const DEBUG_VERSION: &[u8] = b"Debug Info Version";

/// The flags whose values LLVM reads as integers.
const NUMBERED: [&[u8]; 3] = [DEBUG_VERSION, b"SemanticInterposition", b"wchar_size"];

/// The fields of a profile's summary that are integers, with LLVM's names.
const TOTALS: [(&str, &str); 7] = [
    ("total_count", "TotalCount"),
    ("max_count", "MaxCount"),
    ("max_internal_count", "MaxInternalCount"),
    ("max_function_count", "MaxFunctionCount"),
    ("num_counts", "NumCounts"),
    ("num_functions", "NumFunctions"),
    ("is_partial_profile", "IsPartialProfile"),
];

impl Writer<'_> {
    pub fn module_flags(&mut self) {
        let m = self.m;
        let (mut nodes, mut keys) = (Vec::new(), FxHashSet::default());
        for list in m.ops(m.body()).filter_map(|op| m.cast::<ModuleFlags>(op)) {
            self.op = list.op();
            for &flag in m.as_array(list.flags(m)).unwrap_or_default() {
                if !keys.insert(text_field(m, flag, "key").map(|key| key.0)) {
                    self.fail("has a flag with a duplicate key");
                }
                nodes.extend(self.module_flag(flag));
            }
        }
        if let Some(unit) = self.lines.as_ref().and_then(|lines| lines.unit()) {
            self.named_metadata("llvm.dbg.cu", &[unit]);
            if !keys.contains(&Some(DEBUG_VERSION)) {
                nodes.push(self.node(|w| emit!(w, "!{i32 2, ", Text(DEBUG_VERSION), ", i32 3}")));
            }
        }
        self.named_metadata("llvm.module.flags", &nodes);
    }

    fn module_flag(&mut self, flag: Attr) -> Option<Node> {
        let m = self.m;
        let (key, value) = (text_field(m, flag, "key")?, metadata_field(m, flag, "value")?);
        let behavior = text_field(m, flag, "behavior")?.0;
        let index = FLAG_BEHAVIORS.iter().position(|it| it.as_bytes() == behavior)?;
        let (number, text) = (m.as_int(value), m.as_string(value));
        let fits = match FLAG_BEHAVIORS[index] {
            _ if NUMBERED.contains(&key.0) && number.is_none() => false,
            "min" => number.is_some_and(|it| !flag_number(it).is_negative()),
            "max" => number.is_some(),
            "append" | "append_unique" => number.is_none() && text.is_none(),
            "require" => false,
            _ => true,
        };
        if !fits {
            let key = String::from_utf8_lossy(key.0);
            self.fail(format_args!(
                "has a flag {key:?} whose value does not suit its key or behavior"
            ));
        }
        Some(self.node(|w| {
            emit!(w, "!{i32 ", index + 1, ", ", key, ", ");
            match (number, text, m.as_array(value)) {
                (Some(number), ..) => emit!(w, "i32 ", format_args!("{}", flag_number(number))),
                (_, Some(text), _) => emit!(w, Text(m.bytes(text))),
                (.., Some(counts)) => w.call_counts(counts),
                _ => w.profile_summary(value),
            }
            emit!(w, "}");
        }))
    }

    fn call_counts(&mut self, counts: &[Attr]) {
        let m = self.m;
        emit!(self, "!{");
        self.list(counts, |w, &count| {
            emit!(w, "!{");
            for key in ["from", "to"] {
                let name = metadata_field(m, count, key).and_then(|it| m.as_symbol(it));
                // A function that has been removed since the profile was taken is null.
                match name.filter(|&it| w.symbols.get(it).is_some_and(|op| m.is::<Func>(op))) {
                    Some(name) => {
                        let ty = pebble_dialects::llvm::ptr_type_in(m, w.code_space);
                        emit!(w, ty, " ");
                        w.address(name, ty);
                    }
                    None => emit!(w, "null"),
                }
                emit!(w, ", ");
            }
            emit!(w, "i64 ", number_field(m, count, "count"), "}");
        });
        emit!(self, "}");
    }

    fn profile_summary(&mut self, summary: Attr) {
        let m = self.m;
        emit!(self, "!{!{!\"ProfileFormat\", ", text_field(m, summary, "format"), "}");
        for (key, name) in TOTALS {
            if let Some(total) = number_field(m, summary, key) {
                emit!(self, ", !{!\"", name, "\", i64 ", total, "}");
            }
        }
        if let Some(ratio) = metadata_field(m, summary, "partial_profile_ratio") {
            emit!(self, ", !{!\"PartialProfileRatio\", double ");
            self.literal(Type::F64, ratio);
            emit!(self, "}");
        }
        emit!(self, ", !{!\"DetailedSummary\", !{");
        self.list(list_field(m, summary, "detailed_summary"), |w, &row| {
            emit!(w, "!{");
            let keys = ["cut_off", "min_count", "num_counts"];
            w.list(keys, |w, key| emit!(w, "i64 ", number_field(m, row, key)));
            emit!(w, "}");
        });
        emit!(self, "}}}");
    }
}

/// Converts an integer flag to 32 bits, as LLVM stores it, whatever its type in the source.
fn flag_number(number: &Int) -> Int {
    if number.width() == 1 { number.resize_unsigned(32) } else { number.resize_signed(32) }
}
