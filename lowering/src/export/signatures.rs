//! The signatures of the intrinsics that a module may declare and call by name, and of the operand
//! bundles of `llvm.assume`. LLVM rejects a use with the wrong signature, so the exporter refuses
//! any use that is not listed here.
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

use pebble_dialects::llvm::{
    self, AddressOf, Alloca, Bundles, Call, CallingConvention, Func, Poison,
};
use pebble_ir::{Module, Name, Type, Value};
use smallvec::SmallVec;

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
    ("-p", "lifetime.end lifetime.start stackrestore va_end va_start"),
    ("-pp", "va_copy"),
    ("p", "stacksave"),
    ("l", "readcyclecounter readsteadycounter"),
    ("n", "vscale"),
    ("nf", "llrint llround lrint lround"),
    ("b*", "is.constant"),
];

const ALL_FLOAT_CLASSES: u64 = 0x3FF;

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
        if call.var_callee_type(m).is_some()
            || !call.bundles(m).is_empty()
            || call.convention(m) != CallingConvention::C
        {
            self.fail("cannot call an intrinsic with a variadic type, operand bundles or a non-C calling convention");
        }
        self.check_intrinsic(stem(&name), call.arguments(m));
        self.declare_intrinsic(&name, call.arguments(m), None);
    }

    /// Checks that the current operation may pass `arguments` to `llvm.NAME`.
    fn check_intrinsic(&mut self, name: &str, arguments: &[Value]) {
        let (m, result) = (self.m, self.m.result_types(self.op).next());
        let Some(signature) = signatures(&INTRINSICS, name).next() else {
            return self.refuse(format_args!("the intrinsic 'llvm.{}'", name.escape_debug()));
        };
        if !fits(m, signature, result, arguments) {
            return self
                .fail(format_args!("does not fit the signature of the intrinsic 'llvm.{name}'"));
        }
        self.check_rules(name, arguments);
    }

    /// Checks a call to the intrinsic with the full name `name`, if `INTRINSICS` lists it.
    pub fn check_if_listed(&mut self, name: &str, arguments: &[Value]) {
        if signatures(&INTRINSICS, stem(name)).next().is_some() {
            self.check_intrinsic(stem(name), arguments);
        }
    }

    /// Checks those of LLVM's rules for `llvm.NAME` that neither MLIR's verifier nor the signature
    /// table covers.
    pub fn check_rules(&mut self, name: &str, arguments: &[Value]) {
        let (m, op) = (self.m, self.op);
        let types: SmallVec<[Type; 4]> = arguments.iter().map(|&it| m.type_of(it)).collect();
        let width = |ty| m.int_width(m.element_type(ty));
        let needed = match (name, &types[..], m.result_types(op).next()) {
            ("bswap", &[ty], _) if width(ty).is_some_and(|bits| bits % 16 != 0) => {
                "an even number of bytes"
            }
            ("llrint" | "llround" | "lrint" | "lround", &[ty], _) if m.shape(ty).is_some() => {
                "a scalar"
            }
            ("scmp" | "ucmp", &[ty, _], Some(result))
                if m.shape(ty) != m.shape(result) || width(result) < Some(2) =>
            {
                "a result of at least two bits for each lane of its operands"
            }
            ("ptrmask", &[pointer, mask], _)
                if m.shape(pointer) != m.shape(mask)
                    || width(mask) != Some(self.index_width(pointer)) =>
            {
                "a mask as wide as an address for each pointer"
            }
            ("lifetime.start" | "lifetime.end", [_], _)
                if m.defined_by::<Alloca>(arguments[0]).is_none()
                    && m.defined_by::<Poison>(arguments[0]).is_none() =>
            {
                "the result of an 'llvm.alloca'"
            }
            ("threadlocal.address", &[ty], result)
                if result != Some(ty) || !self.is_thread_local(arguments[0]) =>
            {
                "the address of a thread-local global, and a result of that type"
            }
            ("stacksave", _, result) if !result.is_some_and(|ty| llvm::is_ptr(m, ty)) => {
                "a pointer as its result"
            }
            ("va_copy", &[to, from], _) if to != from => "two pointers of one type",
            ("va_start", ..)
                if m.parent_op(op)
                    .and_then(|it| m.cast::<Func>(it))
                    .is_some_and(|it| !it.function_type(m).variadic) =>
            {
                "an enclosing variadic function"
            }
            ("is.fpclass", &[ty], result)
                if result != Some(m.with_element_type(ty, Type::I1))
                    || m.attr(op, "bit").and_then(|it| m.as_int(it)?.to_u64())
                        > Some(ALL_FLOAT_CLASSES) =>
            {
                "a mask of ten bits, and an i1 for each lane"
            }
            ("powi", &[base, _], result) if result != Some(base) => {
                "a result of the type of its base"
            }
            _ => return,
        };
        self.fail(format_args!(
            "does not fit the signature of the intrinsic 'llvm.{name}', which needs {needed}"
        ));
    }

    fn index_width(&self, pointers: Type) -> u32 {
        let space = llvm::address_space(self.m, self.m.element_type(pointers)).unwrap_or(0);
        self.index_widths.get(&space).or(self.index_widths.get(&0)).copied().unwrap_or(64)
    }

    fn is_thread_local(&self, pointer: Value) -> bool {
        let m = self.m;
        let symbol =
            m.defined_by::<AddressOf>(pointer).and_then(|it| self.symbols.get(it.global_name(m)));
        symbol.is_some_and(|op| m.attr(op, "thread_local_").is_some())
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

/// Strips `llvm.` and the type suffixes from the name of an intrinsic: `llvm.sqrt.v4f32` becomes
/// `sqrt`.
pub(crate) fn stem(name: &str) -> &str {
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
    stem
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
