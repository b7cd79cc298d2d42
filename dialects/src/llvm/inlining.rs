//! Decides from LLVM's attributes whether a function may be inlined. A `func.func` may have these
//! attributes too.
//!
//! Inlining drops the attributes of the callee and of the call, which is sound for those that are
//! only promises or hints. It also makes the caller's attributes apply to the inlined body.

use pebble_ir::definition::{Class, Property};
use pebble_ir::interfaces::{Callable, Inlinable, Placement};
use pebble_ir::meaning::Shapes;
use pebble_ir::{Attr, Builder, Module, Op, OpKind, Traits, Type, Value};

use super::promotion::has_usual_layout;
use super::{Alloca, Br, Call, Func, Linkage, Memcpy, Return, TailCallKind, constant};

/// The attributes of a function, besides the descriptive ones, that do not affect how its body
/// runs.
const OF_THE_SYMBOL: &[&str] = &[
    "sym_name",
    "sym_visibility",
    "function_type",
    "linkage",
    "CConv",
    "visibility_",
    "unnamed_addr",
    "dso_local",
    "comdat",
    "section",
    "alignment",
    "arg_attrs",
    "res_attrs",
    "emit_c_interface",
    "no_unwind",
    "will_return",
    "memory_effects",
    "readnone",
];

/// The attributes that apply to all code in a function. The caller and the callee must agree on
/// them.
const OF_THE_BODY: &[&str] = &[
    "passthrough",
    "target_cpu",
    "target_features",
    "no_infs_fp_math",
    "no_nans_fp_math",
    "no_signed_zeros_fp_math",
    "denormal_fp_math",
    "denormal_fp_math_f32",
    "fp_contract",
];

/// The entries of `passthrough` that may be dropped if the caller has them too.
const SHARED_ENTRIES: &[&str] = &[
    "nounwind",
    "willreturn",
    "mustprogress",
    "norecurse",
    "nofree",
    "nosync",
    "alwaysinline",
    "inlinehint",
    "ssp",
    "sspstrong",
    "uwtable",
    "frame-pointer",
    "min-legal-vector-width",
    "no-trapping-math",
    "stack-protector-buffer-size",
    "target-cpu",
    "target-features",
    "tune-cpu",
];

/// The attributes of arguments and results that only promise something, or say how a value is passed.
const OF_A_VALUE: &[&str] = &[
    "noundef",
    "nonnull",
    "noalias",
    "nocapture",
    "nofree",
    "readonly",
    "readnone",
    "writeonly",
    "returned",
    "align",
    "dereferenceable",
    "dereferenceable_or_null",
    "range",
    "signext",
    "zeroext",
    "inreg",
    "sret",
    "alignstack",
    "preallocated",
];

pub(super) const CALLABLE: Callable = Callable::new()
    .may_inline(allows)
    .receive(receive)
    .jump(|b, block, values| Some(b.create(Br::new(values, block))));

/// Returns the value to use for an argument. For `byval`, this is a pointer to a new copy of the
/// pointee.
fn receive(b: &mut Builder<'_>, callee: Op, index: usize, argument: Value) -> Option<Value> {
    let attribute =
        |name| b.dictionary_entry(*b.as_array(b.attr(callee, "arg_attrs")?)?.get(index)?, name);
    let is_used = b.is_used(b.arguments(b.child_blocks(callee).next()?)[index]);
    let Some(ty) = attribute("llvm.byval").filter(|_| is_used) else { return Some(argument) };
    let (ty, alignment) =
        (b.as_type(ty)?, attribute("llvm.align").and_then(|it| b.as_int(it)?.to_i64()));
    let shape = Shapes::new(b, 64).of(ty).filter(|_| has_usual_layout(b))?;
    let [one, size] = [1, shape.size().try_into().ok()?].map(|it| constant(b, Type::I64, it));
    let alignment = alignment.unwrap_or(0).max(shape.align() as i64);
    let copy =
        b.value(Alloca::new(one, ty).with("alignment", alignment).result(b.type_of(argument)));
    b.create(Memcpy::new(copy, argument, size, false));
    Some(copy)
}

pub(super) const INLINABLE: Inlinable = Inlinable::new(|m, op| {
    // Duplicating an alias scope would claim that accesses from two different calls do not alias.
    let has_scopes = ["alias_scopes", "noalias_scopes", "access_groups", "scope"]
        .iter()
        .any(|it| m.attr(op, it).is_some());
    // A tail call promises not to access its own function's allocas. Inlining would extend that
    // promise to the caller's.
    let is_tail = m.cast::<Call>(op).is_some_and(|it| {
        matches!(it.tail_call_kind(m), TailCallKind::Tail | TailCallKind::MustTail)
    });
    // Once inlined, a return in a nested region would return from the caller.
    let is_nested_return =
        m.is::<Return>(op) && m.parent_op(op) != m.enclosing(op, Traits::FUNCTION);
    match m.cast::<Alloca>(op) {
        Some(alloca) if !alloca.inalloca(m) => Placement::Entry,
        None if !has_scopes && !is_tail && !is_nested_return => Placement::InPlace,
        _ => Placement::Nowhere,
    }
});

/// Whether the function `callee` may be inlined into `caller`.
pub(crate) fn allows(m: &Module, callee: Op, caller: Op) -> bool {
    let is_harmless = |name: &str| {
        OF_THE_SYMBOL.contains(&name) || Func::DEFINITION.class(name) == Some(Class::Descriptive)
    };
    let agrees =
        |name: &str| OF_THE_BODY.contains(&name) && m.attr(callee, name) == m.attr(caller, name);
    let linkage = Linkage::read(m, m.attr(callee, "llvm.linkage").or(m.attr(callee, "linkage")));
    let is_final = !matches!(
        linkage,
        Some(
            Linkage::Linkonce
                | Linkage::Weak
                | Linkage::ExternWeak
                | Linkage::Common
                | Linkage::Appending
        )
    );
    let entries = m.attr(callee, "passthrough").and_then(|all| m.as_array(all)).unwrap_or_default();
    let is_shared = |&entry: &Attr| {
        let key = m.as_array(entry).and_then(|pair| pair.first().copied()).unwrap_or(entry);
        m.as_string(key).is_some_and(|key| SHARED_ENTRIES.contains(&&*m.text(key)))
    };
    is_final
        && allows_call(m, callee)
        && m.attr(callee, "func.varargs").is_none()
        && entries.iter().all(is_shared)
        && names(m, callee).chain(names(m, caller)).all(|name| is_harmless(&name) || agrees(&name))
}

/// Whether the attributes that both calls and functions can have allow `op` to be inlined.
pub(crate) fn allows_call(m: &Module, op: Op) -> bool {
    let lists =
        ["arg_attrs", "res_attrs"].into_iter().filter_map(|name| m.as_array(m.attr(op, name)?));
    let mut entries = lists.flatten().filter_map(|&all| m.as_dictionary(all)).flatten();
    let is_copied = |name: &str| name == "byval" && (m.is::<Func>(op) || m.is::<Call>(op));
    let is_harmless = |key: &str| {
        key.strip_prefix("llvm.").is_none_or(|name| OF_A_VALUE.contains(&name) || is_copied(name))
    };
    m.attr(op, "no_inline").is_none() && entries.all(|&(key, _)| is_harmless(&m.text(key)))
}

/// Returns the names of the LLVM attributes of `function`, without any `llvm.` prefix.
fn names(m: &Module, function: Op) -> impl Iterator<Item = String> {
    let stored = m.definition(function).properties.iter().zip(m.stored_properties(function));
    let properties = stored.filter(|it| it.1.is_some()).map(|it| it.0.name.to_owned());
    let others = m
        .as_dictionary(m.attributes(function))
        .unwrap_or_default()
        .iter()
        .map(|it| m.text(it.0).into_owned());
    properties.chain(others).filter_map(|name| match name.strip_prefix("llvm.") {
        Some(rest) => Some(rest.to_owned()),
        None => Func::DEFINITION.property_slot(&name).map(|_| name),
    })
}
