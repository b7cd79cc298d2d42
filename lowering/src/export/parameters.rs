//! The attributes of parameters and results, and LLVM's rules for them.

use pebble_dialects::llvm::{self, Call, Func, TailCallKind};
use pebble_ir::{Attr, AttrKind, Module, Op, Type};

use super::attributes::Alignment;
use super::writer::{Writer, emit};

/// The types that an attribute applies to.
#[derive(Clone, Copy)]
enum On {
    Anything,
    Integer,
    Integers,
    Pointer,
    Pointers,
}

/// Returns the types that the attribute `key` applies to and whether it is allowed on a result, or
/// `None` if it is not an LLVM attribute.
fn rule(key: &str) -> Option<(On, bool)> {
    Some(match key {
        "alignstack" | "inreg" | "noundef" => (On::Anything, true),
        "nofree" | "returned" => (On::Anything, false),
        "signext" | "zeroext" => (On::Integer, true),
        "allocalign" => (On::Integer, false),
        "range" => (On::Integers, true),
        "align" => (On::Pointers, true),
        "dereferenceable" | "dereferenceable_or_null" | "noalias" | "nonnull" => {
            (On::Pointer, true)
        }
        "allocptr" | "byref" | "byval" | "elementtype" | "inalloca" | "nest" | "nocapture"
        | "preallocated" | "readnone" | "readonly" | "sret" | "writeonly" => (On::Pointer, false),
        _ => return None,
    })
}

/// A parameter has at most one attribute of each group.
const EXCLUSIVE: [&[&str]; 6] = [
    &["byref", "byval", "inalloca", "inreg", "nest", "preallocated"],
    &["byref", "byval", "inalloca", "nest", "preallocated", "sret"],
    &["inalloca", "readonly"],
    &["readnone", "readonly", "writeonly"],
    &["returned", "sret"],
    &["signext", "zeroext"],
];

/// The attribute `llvm.KEY` at `index` of `all`.
pub(super) fn find(m: &Module, all: Option<&[Attr]>, index: usize, key: &str) -> Option<Attr> {
    entries(m, all, index).find(|entry| entry.0 == key).map(|entry| entry.1)
}

/// The attributes at `index` of `all` whose names start with `llvm.`, with that prefix removed.
fn entries<'m>(
    m: &'m Module,
    all: Option<&[Attr]>,
    index: usize,
) -> impl Iterator<Item = (&'m str, Attr)> + use<'m> {
    let own = all.and_then(|all| m.as_dictionary(*all.get(index)?)).unwrap_or_default();
    own.iter().filter_map(|&(key, value)| {
        Some((str::from_utf8(m.bytes(key).strip_prefix(b"llvm.")?).ok()?, value))
    })
}

impl Writer<'_> {
    /// Writes the attributes at `index` of `all`. Those that LLVM does not know are left out.
    #[inline]
    pub fn parameter_attributes(&mut self, all: Option<&[Attr]>, index: usize, ty: Type) {
        if all.is_some() {
            self.attributes_of(all, index, ty, false);
        }
    }

    #[inline]
    pub fn result_attributes(&mut self, all: Option<&[Attr]>, ty: Option<Type>) {
        if let (Some(_), Some(ty)) = (all, ty) {
            self.attributes_of(all, 0, ty, true);
        }
    }

    fn attributes_of(&mut self, all: Option<&[Attr]>, index: usize, ty: Type, is_result: bool) {
        let m = self.m;
        for (key, value) in entries(m, all, index) {
            if key.starts_with("ir.") {
                self.kept_text(value);
            }
            let Some((on, is_for_results)) = rule(key) else { continue };
            let fits = match on {
                On::Anything => true,
                On::Integer => m.int_width(ty).is_some(),
                On::Integers => m.int_width(m.element_type(ty)).is_some(),
                On::Pointer => llvm::is_ptr(m, ty),
                On::Pointers => llvm::is_ptr(m, m.element_type(ty)),
            };
            if !fits || is_result && !is_for_results {
                let place = if is_result { "result" } else { "parameter" };
                let ty = m.show_type(ty);
                self.fail(format_args!("cannot have 'llvm.{key}' on a {place} of type '{ty}'"));
            }
            self.attribute(key, value, ty);
        }
        self.refuse_pairs(&EXCLUSIVE, |key| find(m, all, index, key).is_some());
    }

    fn attribute(&mut self, key: &str, value: Attr, ty: Type) {
        let m = self.m;
        let number = m.as_int(value).and_then(|it| it.to_u64());
        match (key, m.attr_kind(value), number) {
            ("preallocated", ..) if !may_be_preallocated(m, self.op) => {
                self.refuse("'llvm.preallocated'")
            }
            ("nocapture", ..) => emit!(self, " captures(none)"),
            ("align", _, Some(bytes)) => emit!(self, Alignment("", Some(bytes as i64))),
            ("alignstack" | "dereferenceable" | "dereferenceable_or_null", _, Some(0)) => {}
            ("alignstack", _, bytes) => self.stack_alignment(bytes),
            ("dereferenceable" | "dereferenceable_or_null", _, Some(bytes)) => {
                emit!(self, " ", key, "(", bytes, ")")
            }
            (
                "byref" | "byval" | "inalloca" | "preallocated" | "sret",
                &AttrKind::Type(held),
                _,
            ) => {
                self.require_size(held);
                if key != "sret" && super::types::size(m, held) >= 1 << 32
                    || key == "byval" && self.holds_special(held)
                {
                    self.fail(format_args!("cannot pass '{}' as 'llvm.{key}'", m.show_type(held)));
                }
                emit!(self, " ", key, "(", held, ")")
            }
            ("range", ..) => self.range(value, ty),
            ("elementtype", ..) => self.refuse("'llvm.elementtype'"),
            (
                "align"
                | "byref"
                | "byval"
                | "dereferenceable"
                | "dereferenceable_or_null"
                | "inalloca"
                | "preallocated"
                | "sret",
                ..,
            ) => self.fail(format_args!("has an 'llvm.{key}' with the wrong kind of value")),
            _ => emit!(self, " ", key),
        }
    }

    fn range(&mut self, value: Attr, ty: Type) {
        let m = self.m;
        match llvm::constant_range(m, value) {
            Some((low, _)) if m.int_width(m.element_type(ty)) != Some(low.width()) => {
                self.fail(format_args!("needs an 'llvm.range' as wide as '{}'", m.show_type(ty)))
            }
            Some((low, high)) if low == high && !low.is_zero() => self.fail(
                "has an 'llvm.range' whose bounds are equal, which is allowed only if both are 0",
            ),
            Some((low, high)) => {
                emit!(self, format_args!(" range(i{} {low}, {high})", low.width()))
            }
            None => self.fail("has an 'llvm.range' that cannot be exported"),
        }
    }

    /// Checks the attributes whose rules involve the whole signature. The first `fixed` inputs are
    /// not variadic.
    pub fn check_roles(
        &mut self,
        all: &[Attr],
        inputs: &[Type],
        fixed: usize,
        result: Option<Type>,
    ) {
        let m = self.m;
        for key in ["inalloca", "nest", "returned", "sret"] {
            let mut places = (0..inputs.len()).filter(|&at| find(m, Some(all), at, key).is_some());
            let Some(place) = places.next() else { continue };
            let needs = match key {
                _ if places.next().is_some() => "one parameter at most",
                "inalloca" if place + 1 != inputs.len() => "the last parameter",
                "returned" if result != Some(inputs[place]) => "a parameter of the result's type",
                "sret" if place >= fixed.min(2) || result.is_some() => {
                    "the first or second parameter, where there is no result"
                }
                _ => continue,
            };
            self.fail(format_args!("may have 'llvm.{key}' only on {needs}"));
        }
    }
}

/// Whether `op` is a function or a `musttail` call. On any other call, a `preallocated` argument
/// needs LLVM's intrinsics to reserve the memory.
pub(super) fn may_be_preallocated(m: &Module, op: Op) -> bool {
    m.is::<Func>(op)
        || m.cast::<Call>(op).is_some_and(|it| it.tail_call_kind(m) == TailCallKind::MustTail)
}
