//! The attributes of functions, calls, parameters and results.

use pebble_dialects::llvm::{self, CallingConvention, Func};
use pebble_ir::{Attr, AttrKind};

use super::writer::{Piece, Quoted, Writer, emit};

/// Parameter attributes without a value that LLVM spells as MLIR does.
const PARAMETER_FLAGS: &[&str] = &[
    "allocalign",
    "allocptr",
    "inreg",
    "nest",
    "noalias",
    "nofree",
    "nonnull",
    "noundef",
    "readnone",
    "readonly",
    "returned",
    "signext",
    "writeonly",
    "zeroext",
];

/// Unit properties of functions and calls, with LLVM's keywords.
const FUNCTION_FLAGS: [(&str, &str); 7] = [
    ("always_inline", "alwaysinline"),
    ("convergent", "convergent"),
    ("inline_hint", "inlinehint"),
    ("no_inline", "noinline"),
    ("no_unwind", "nounwind"),
    ("optimize_none", "optnone"),
    ("will_return", "willreturn"),
];

/// Properties of functions that are string attributes in LLVM.
const FUNCTION_STRINGS: [(&str, &str); 12] = [
    ("denormal_fp_math", "denormal-fp-math"),
    ("denormal_fp_math_f32", "denormal-fp-math-f32"),
    ("fp_contract", "fp-contract"),
    ("instrument_function_entry", "instrument-function-entry"),
    ("instrument_function_exit", "instrument-function-exit"),
    ("no_infs_fp_math", "no-infs-fp-math"),
    ("no_nans_fp_math", "no-nans-fp-math"),
    ("no_signed_zeros_fp_math", "no-signed-zeros-fp-math"),
    ("prefer_vector_width", "prefer-vector-width"),
    ("reciprocal_estimates", "reciprocal-estimates"),
    ("target_cpu", "target-cpu"),
    ("tune_cpu", "tune-cpu"),
];

/// Unit properties of functions that are string attributes in LLVM.
const FUNCTION_MARKS: [(&str, &str); 8] = [
    ("arm_streaming", "aarch64_pstate_sm_enabled"),
    ("arm_locally_streaming", "aarch64_pstate_sm_body"),
    ("arm_streaming_compatible", "aarch64_pstate_sm_compatible"),
    ("arm_new_za", "aarch64_new_za"),
    ("arm_in_za", "aarch64_in_za"),
    ("arm_out_za", "aarch64_out_za"),
    ("arm_inout_za", "aarch64_inout_za"),
    ("arm_preserves_za", "aarch64_preserves_za"),
];

/// The entries of `passthrough` that are keywords in LLVM. Any other is a string attribute.
const PASSTHROUGH_KEYWORDS: &[&str] = &[
    "alwaysinline",
    "builtin",
    "cold",
    "convergent",
    "disable_sanitizer_instrumentation",
    "hot",
    "inlinehint",
    "jumptable",
    "minsize",
    "mustprogress",
    "naked",
    "nobuiltin",
    "nocallback",
    "nocf_check",
    "noduplicate",
    "nofree",
    "noimplicitfloat",
    "noinline",
    "nomerge",
    "nonlazybind",
    "noprofile",
    "norecurse",
    "noredzone",
    "noreturn",
    "nosync",
    "nounwind",
    "null_pointer_is_valid",
    "optdebug",
    "optforfuzzing",
    "optnone",
    "optsize",
    "presplitcoroutine",
    "returns_twice",
    "safestack",
    "sanitize_address",
    "sanitize_hwaddress",
    "sanitize_memory",
    "sanitize_memtag",
    "sanitize_thread",
    "shadowcallstack",
    "speculatable",
    "speculative_load_hardening",
    "ssp",
    "sspreq",
    "sspstrong",
    "strictfp",
    "uwtable",
    "willreturn",
];

/// An alignment in bytes, if there is one, after a separator.
pub(super) struct Alignment(pub &'static str, pub Option<i64>);

impl Piece for Alignment {
    fn write(self, w: &mut Writer<'_>) {
        match self.1.map(|bytes| bytes as u64) {
            None | Some(0) => {}
            Some(bytes) if bytes.is_power_of_two() && bytes <= 1 << 32 => {
                emit!(w, self.0, " align ", bytes)
            }
            Some(_) => w.fail("needs an alignment that is a power of 2, up to 2^32"),
        }
    }
}

impl Piece for CallingConvention {
    fn write(self, w: &mut Writer<'_>) {
        match self {
            CallingConvention::C => {}
            CallingConvention::Fast => emit!(w, " fastcc"),
            CallingConvention::Cold => emit!(w, " coldcc"),
            _ => emit!(w, " cc ", self.bits()),
        }
    }
}

impl Writer<'_> {
    /// Writes the attributes at `index` of `all`. Those that LLVM does not know are left out.
    pub fn parameter_attributes(&mut self, all: Option<&[Attr]>, index: usize) {
        let m = self.m;
        for &(key, value) in
            all.and_then(|all| m.as_dictionary(*all.get(index)?)).unwrap_or_default()
        {
            let key = m.text(key);
            let Some(key) = key.strip_prefix("llvm.") else { continue };
            match (key, m.attr_kind(value)) {
                ("nocapture", _) => emit!(self, " captures(none)"),
                ("align", AttrKind::Integer(_, bytes)) => {
                    emit!(self, Alignment("", bytes.to_i64()))
                }
                (
                    "alignstack" | "dereferenceable" | "dereferenceable_or_null",
                    AttrKind::Integer(_, bytes),
                ) if !bytes.is_zero() => emit!(self, " ", key, "(", bytes.to_u64(), ")"),
                (
                    "byref" | "byval" | "elementtype" | "inalloca" | "preallocated" | "sret",
                    &AttrKind::Type(ty),
                ) => emit!(self, " ", key, "(", ty, ")"),
                ("range", _) => match llvm::constant_range(m, value) {
                    Some((low, high)) => {
                        emit!(self, format_args!(" range(i{} {low}, {high})", low.width()))
                    }
                    None => self.fail("has an 'llvm.range' that cannot be exported"),
                },
                _ => emit!(self, PARAMETER_FLAGS.contains(&key).then_some((" ", key))),
            }
        }
    }

    /// Writes the keywords for the unit properties of the current function or call.
    pub fn function_flags(&mut self) {
        let (m, op) = (self.m, self.op);
        for (property, stored) in m.definition(op).properties.iter().zip(m.stored_properties(op)) {
            if *stored == Some(Attr::UNIT) {
                emit!(
                    self,
                    FUNCTION_FLAGS
                        .iter()
                        .find(|flag| flag.0 == property.name)
                        .map(|flag| (" ", flag.1))
                );
            }
        }
    }

    pub fn function_attributes(&mut self, func: Func) {
        let m = self.m;
        self.function_flags();
        for (property, key) in FUNCTION_MARKS {
            emit!(self, m.attr(func, property).map(|_| (" ", Quoted(key.as_bytes()))));
        }
        if let Some(range) = func.vscale_range(m) {
            let bound =
                |key| llvm::opaque_field(m, range, "vscale_range", key)?.parse::<u32>().ok();
            emit!(
                self,
                " vscale_range(",
                bound("minRange").unwrap_or(1),
                ", ",
                bound("maxRange").unwrap_or(0),
                ")"
            );
        }
        for (property, key) in FUNCTION_STRINGS {
            if let Some(value) = m.attr(func, property) {
                let flag: &[u8] = if value == Attr::TRUE { b"true" } else { b"false" };
                self.string_attribute(
                    key.as_bytes(),
                    m.as_string(value).map_or(flag, |text| m.bytes(text)),
                );
            }
        }
        if let Some(kind) =
            func.frame_pointer(m).and_then(|kind| llvm::opaque_body(m, kind, "framePointerKind"))
        {
            self.string_attribute(
                b"frame-pointer",
                kind.strip_prefix(b"\"").and_then(|kind| kind.strip_suffix(b"\"")).unwrap_or(kind),
            );
        }
        if let Some(list) =
            func.target_features(m).and_then(|list| llvm::opaque_body(m, list, "target_features"))
        {
            let features: Vec<u8> =
                list.iter().copied().filter(|byte| !b"[]\" \n".contains(byte)).collect();
            self.string_attribute(b"target-features", &features);
        }
        match func.uwtable_kind(m).and_then(|kind| llvm::opaque_body(m, kind, "uwtableKind")) {
            Some(b"sync") => emit!(self, " uwtable(sync)"),
            Some(b"async") => emit!(self, " uwtable"),
            _ => {}
        }
        func.passthrough(m).unwrap_or_default().iter().for_each(|&entry| self.passthrough(entry));
    }

    fn passthrough(&mut self, entry: Attr) {
        let m = self.m;
        let text = |attr| m.as_string(attr).map(|name| m.bytes(name));
        let pair = m.as_array(entry).and_then(|pair| <[Attr; 2]>::try_from(pair).ok());
        match (text(entry), pair.map(|pair| pair.map(text))) {
            (Some(key), _) => {
                match PASSTHROUGH_KEYWORDS.iter().find(|keyword| keyword.as_bytes() == key) {
                    Some(&keyword) => emit!(self, " ", keyword),
                    None => emit!(self, " ", Quoted(key)),
                }
            }
            (_, Some([Some(b"alignstack"), Some(bytes)]))
                if bytes.iter().all(u8::is_ascii_digit) =>
            {
                emit!(self, " alignstack(", str::from_utf8(bytes).ok(), ")")
            }
            (_, Some([Some(key), Some(value)])) => self.string_attribute(key, value),
            _ => self.fail("needs a string or a pair of strings for each entry of 'passthrough'"),
        }
    }

    fn string_attribute(&mut self, key: &[u8], value: &[u8]) {
        emit!(self, " ", Quoted(key), "=", Quoted(value));
    }
}
