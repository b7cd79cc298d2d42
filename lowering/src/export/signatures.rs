//! The signatures of the intrinsics that a module may declare and call by name, and of the bundles
//! of an assumption. LLVM rejects any other use, so one that is not listed here is refused.
//!
//! A signature has a letter for the result and one for each parameter:
//!
//! | Letter | Type |
//! |---|---|
//! | `-`, `*` | None; any |
//! | `i`, `f` | Integers or floats, or a vector of them: the same type each time |
//! | `e`, `o` | The element of that type; a struct of it and an overflow bit |
//! | `n`, `p` | Any integer; any pointer |
//! | `b`, `c`, `l` | `i1`, `i8`, `i64` |
//! | `B` | A constant `i1` |

use pebble_dialects::llvm::{self, Bundles, Call, CallingConvention, Func};
use pebble_ir::{Module, Name, Type, Value};

use super::writer::Writer;

const INTRINSICS: [(&str, &str); 23] = [
    (
        "ff",
        "acos asin atan canonicalize ceil cos cosh exp exp10 exp2 fabs floor log log10 log2 \
         nearbyint rint round roundeven sin sinh sqrt tan tanh trunc",
    ),
    ("fff", "atan2 copysign maximum maximumnum maxnum minimum minimumnum minnum pow"),
    ("ffff", "fma fmuladd"),
    ("ffn", "powi"),
    ("ii", "bitreverse bswap ctpop"),
    ("iiB", "abs ctlz cttz"),
    ("iii", "expect sadd.sat smax smin sshl.sat ssub.sat uadd.sat umax umin ushl.sat usub.sat"),
    ("iiii", "fshl fshr"),
    (
        "oii",
        "sadd.with.overflow smul.with.overflow ssub.with.overflow uadd.with.overflow \
         umul.with.overflow usub.with.overflow",
    ),
    (
        "ei",
        "vector.reduce.add vector.reduce.and vector.reduce.mul vector.reduce.or vector.reduce.smax \
         vector.reduce.smin vector.reduce.umax vector.reduce.umin vector.reduce.xor",
    ),
    ("ef", "vector.reduce.fmax vector.reduce.fmaximum vector.reduce.fmin vector.reduce.fminimum"),
    ("eef", "vector.reduce.fadd vector.reduce.fmul"),
    ("-ppnB", "memcpy memmove"),
    ("-pcnB", "memset"),
    ("-", "debugtrap donothing sideeffect trap"),
    ("-b", "assume"),
    ("-p", "stackrestore va_end va_start"),
    ("-pp", "va_copy"),
    ("p", "stacksave"),
    ("l", "readcyclecounter readsteadycounter"),
    ("n", "vscale"),
    ("nf", "llrint llround lrint lround"),
    ("b*", "is.constant"),
];

const ASSUMPTIONS: [(&str, &str); 7] = [
    ("-", "cold ignore"),
    ("-*", "ignore noundef"),
    ("-**", "ignore"),
    ("-p", "nonnull"),
    ("-pp", "separate_storage"),
    ("-pn", "align dereferenceable dereferenceable_or_null"),
    ("-pnn", "align"),
];

impl Writer<'_> {
    pub fn check_intrinsic_call(&mut self, call: Call, callee: Name) {
        let (m, name) = (self.m, self.m.text(callee));
        // The name may end in those of its types, as in `llvm.sqrt.v4f32`.
        let is_type = |part: &str| {
            let stem = part.trim_start_matches("nx").trim_start_matches('v');
            let stem = stem.trim_start_matches(|it: char| it.is_ascii_digit());
            let kind = stem.trim_end_matches(|it: char| it.is_ascii_digit());
            kind.len() < stem.len() && matches!(kind, "i" | "f" | "bf" | "p" | "ppcf")
        };
        let mut stem = &name["llvm.".len()..];
        while let Some((start, _)) = stem.rsplit_once('.').filter(|parts| is_type(parts.1)) {
            stem = start;
        }
        if call.var_callee_type(m).is_some()
            || !call.bundles(m).is_empty()
            || call.convention(m) != CallingConvention::C
        {
            self.fail("needs a plain call for an intrinsic");
        }
        self.check_intrinsic(stem, call.arguments(m));
        self.declare_intrinsic(&name, call.arguments(m), None);
    }

    /// Checks that the current operation may pass `arguments` to `llvm.NAME`.
    fn check_intrinsic(&mut self, name: &str, arguments: &[Value]) {
        let (m, result) = (self.m, self.m.result_types(self.op).next());
        let Some(signature) = signatures(&INTRINSICS, name).next() else {
            return self.refuse(format_args!("the intrinsic 'llvm.{}'", name.escape_debug()));
        };
        let width = result.and_then(|ty| m.int_width(m.element_type(ty)));
        let is_special_misfit = match name {
            "bswap" => width.is_some_and(|bits| bits % 16 != 0),
            "llrint" | "llround" | "lrint" | "lround" => {
                arguments.iter().any(|&it| m.shape(m.type_of(it)).is_some())
            }
            "va_start" => {
                let caller = m.parent_op(self.op).and_then(|op| m.cast::<Func>(op));
                caller.is_some_and(|caller| !caller.function_type(m).variadic)
            }
            _ => false,
        };
        if is_special_misfit || !fits(m, signature, result, arguments) {
            self.fail(format_args!("does not fit the signature of the intrinsic 'llvm.{name}'"));
        }
    }

    pub fn check_assumptions(&mut self, bundles: Bundles<'_>) {
        let m = self.m;
        for (tag, operands) in bundles.iter() {
            let tag = m.as_string(tag).map(|tag| m.text(tag)).unwrap_or_default();
            let is_known = signatures(&ASSUMPTIONS, &tag).any(|it| fits(m, it, None, operands));
            if !is_known {
                let tag = tag.escape_debug();
                self.fail(format_args!("cannot assume \"{tag}\" of these operands in LLVM IR"));
            }
        }
    }
}

fn signatures<'a>(table: &'a [(&str, &str)], name: &'a str) -> impl Iterator<Item = &'a str> {
    table.iter().filter(move |row| row.1.split(' ').any(|it| it == name)).map(|row| row.0)
}

fn fits(m: &Module, signature: &str, result: Option<Type>, arguments: &[Value]) -> bool {
    let types = || [result].into_iter().chain(arguments.iter().map(|&it| Some(m.type_of(it))));
    let letters = || signature.chars().zip(types());
    let main = letters().find(|(letter, _)| matches!(letter, 'i' | 'f')).and_then(|it| it.1);
    let is_letter = |(index, (letter, ty)): (usize, (char, Option<Type>))| {
        let Some(ty) = ty else { return letter == '-' };
        match letter {
            '*' => true,
            'i' => Some(ty) == main && m.int_width(m.element_type(ty)).is_some(),
            'f' => Some(ty) == main && m.float_format(m.element_type(ty)).is_some(),
            'e' => main.and_then(|main| llvm::as_vector(m, main)).is_some_and(|it| it.1 == ty),
            'o' => main.is_some_and(|main| ty == llvm::with_overflow_type(m, main)),
            'n' => m.int_width(ty).is_some(),
            'p' => llvm::is_ptr(m, ty),
            'b' => ty == Type::I1,
            'c' => ty == Type::I8,
            'l' => ty == Type::I64,
            'B' => {
                let constant = m.constant_value(arguments[index - 1]);
                ty == Type::I1 && constant.is_some_and(|it| m.as_int(it).is_some())
            }
            _ => false,
        }
    };
    signature.len() == 1 + arguments.len() && letters().enumerate().all(is_letter)
}
