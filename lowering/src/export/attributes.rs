//! The attributes of functions and calls.

use pebble_dialects::llvm::{self, Func, UnnamedAddr};
use pebble_ir::Attr;

use super::writer::{Piece, Quoted, Writer, emit};

/// Unit properties of functions and calls, with LLVM's keywords.
pub(crate) const FUNCTION_FLAGS: [(&str, &str); 7] = [
    ("always_inline", "alwaysinline"),
    ("convergent", "convergent"),
    ("inline_hint", "inlinehint"),
    ("no_inline", "noinline"),
    ("no_unwind", "nounwind"),
    ("optimize_none", "optnone"),
    ("will_return", "willreturn"),
];

/// Properties of functions that are string attributes in LLVM.
pub(crate) const FUNCTION_STRINGS: [(&str, &str); 12] = [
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
pub(crate) const FUNCTION_MARKS: [(&str, &str); 8] = [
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
pub(crate) const PASSTHROUGH_KEYWORDS: &[&str] = &[
    "alwaysinline",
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

/// A function has at most one attribute of each group.
const EXCLUSIVE: [&[&str]; 6] = [
    &["alwaysinline", "noinline"],
    &["minsize", "optdebug", "optnone"],
    &["optdebug", "optnone", "optsize"],
    &["aarch64_pstate_sm_compatible", "aarch64_pstate_sm_enabled"],
    &[
        "aarch64_in_za",
        "aarch64_inout_za",
        "aarch64_new_za",
        "aarch64_out_za",
        "aarch64_preserves_za",
        "aarch64_za_state_agnostic",
    ],
    &[
        "aarch64_in_zt0",
        "aarch64_inout_zt0",
        "aarch64_new_zt0",
        "aarch64_out_zt0",
        "aarch64_preserves_zt0",
        "aarch64_za_state_agnostic",
    ],
];

/// Whether LLVM accepts `value` for the string attribute `key`. LLVM checks only the keys below.
fn is_accepted(key: &str, value: &str) -> bool {
    let is_mode =
        |mode| matches!(mode, "" | "dynamic" | "ieee" | "positive-zero" | "preserve-sign");
    match key {
        "branch-protection-pauth-lr"
        | "branch-target-enforcement"
        | "guarded-control-stack"
        | "less-precise-fpmad"
        | "no-infs-fp-math"
        | "no-inline-line-tables"
        | "no-jump-tables"
        | "no-nans-fp-math"
        | "no-signed-zeros-fp-math"
        | "profile-sample-accurate"
        | "use-sample-profile" => matches!(value, "" | "true" | "false"),
        "patchable-function-entry" | "patchable-function-prefix" | "warn-stack-size" => {
            value.parse::<u32>().is_ok() && !value.starts_with('+')
        }
        "denormal-fp-math" | "denormal-fp-math-f32" => value.splitn(2, ',').all(is_mode),
        "frame-pointer" => {
            matches!(value, "all" | "non-leaf" | "non-leaf-no-reserve" | "none" | "reserved")
        }
        "sign-return-address" => matches!(value, "all" | "non-leaf" | "none"),
        "sign-return-address-key" => matches!(value, "a_key" | "b_key"),
        "patchable-function-entry-section" => !value.is_empty() && !value.contains('\0'),
        "target-features" => value.split(',').all(|it| it.is_empty() || it.starts_with(['+', '-'])),
        // These refer to other functions by name, and Pebble does not track such references.
        "alloc-variant-zeroed" | "modular-format" | "vector-function-abi-variant" => false,
        _ => true,
    }
}

/// A separator and an optional alignment in bytes. Writes nothing if there is no alignment.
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

impl Writer<'_> {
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
        let written = self.capture(|w| w.unchecked_attributes(func));
        if !written.is_empty() {
            self.check_combination(func, &written);
            emit!(self, &*written);
        }
    }

    fn unchecked_attributes(&mut self, func: Func) {
        let m = self.m;
        self.function_flags();
        self.kept_attributes();
        for (property, key) in FUNCTION_MARKS {
            emit!(self, m.attr(func, property).map(|_| (" ", Quoted(key.as_bytes()))));
        }
        if let Some(range) = func.vscale_range(m) {
            let bound =
                |key| llvm::opaque_field(m, range, "vscale_range", key)?.parse::<u32>().ok();
            let (least, most) = (bound("minRange").unwrap_or(1), bound("maxRange").unwrap_or(0));
            if !least.is_power_of_two() || most != 0 && !(most.is_power_of_two() && least <= most) {
                self.fail("needs powers of 2, in rising order, for its 'vscale_range'");
            }
            emit!(self, " vscale_range(", least, ", ", most, ")");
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

    /// Checks that the attributes of `func` are compatible. Both properties and `passthrough` can
    /// produce an attribute, so this inspects the text that was `written`.
    fn check_combination(&mut self, func: Func, written: &str) {
        let m = self.m;
        // Every second piece is inside quotes, where a word does not count as a keyword.
        let pieces = written.split('"').zip([false, true].into_iter().cycle());
        let has = |name: &str| {
            pieces.clone().any(|(piece, is_quoted)| match is_quoted {
                true => piece == name && name.contains(['-', '_']),
                false => piece.split(' ').any(|word| word == name),
            })
        };
        self.refuse_pairs(&EXCLUSIVE, has);
        let arguments = m.first_block(func.body(m)).map_or(&[][..], |entry| m.arguments(entry));
        if has("optnone") && !has("noinline") {
            self.fail("must be 'no_inline' to be 'optimize_none'");
        } else if has("sign-return-address-key") && !has("sign-return-address") {
            self.fail("needs \"sign-return-address\" to have a key for it");
        } else if has("jumptable") && func.unnamed_addr(m) != Some(UnnamedAddr::Global) {
            self.fail("must be 'unnamed_addr' to be 'jumptable'");
        } else if has("naked")
            && arguments.iter().any(|&argument| m.uses(argument).next().is_some())
        {
            self.fail("cannot use its arguments, since it is 'naked'");
        }
    }

    pub fn stack_alignment(&mut self, bytes: Option<u64>) {
        match bytes.filter(|&bytes| bytes.is_power_of_two() && bytes <= 256) {
            Some(bytes) => emit!(self, " alignstack(", bytes, ")"),
            None => self.fail("needs an 'alignstack' that is a power of 2, up to 256"),
        }
    }

    fn passthrough(&mut self, entry: Attr) {
        let m = self.m;
        let text = |attr| m.as_string(attr).map(|name| m.bytes(name));
        let pair = m.as_array(entry).and_then(|pair| <[Attr; 2]>::try_from(pair).ok());
        match (text(entry), pair.map(|pair| pair.map(text))) {
            (Some(key), _) => {
                match PASSTHROUGH_KEYWORDS.iter().find(|keyword| keyword.as_bytes() == key) {
                    Some(&keyword) => emit!(self, " ", keyword),
                    None => self.string_attribute(key, b""),
                }
            }
            (_, Some([Some(b"alignstack"), Some(bytes)])) => {
                self.stack_alignment(String::from_utf8_lossy(bytes).parse().ok())
            }
            (_, Some([Some(key), Some(value)])) => self.string_attribute(key, value),
            _ => self.fail("needs a string or a pair of strings for each entry of 'passthrough'"),
        }
    }

    fn string_attribute(&mut self, key: &[u8], value: &[u8]) {
        let (name, text) = (String::from_utf8_lossy(key), String::from_utf8_lossy(value));
        if !is_accepted(&name, &text) {
            self.fail(format_args!(
                "cannot have \"{name}\" = \"{}\" in LLVM IR",
                text.escape_debug()
            ));
        }
        emit!(self, " ", Quoted(key), (!value.is_empty()).then_some(("=", Quoted(value))));
    }
}
