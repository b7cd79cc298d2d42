//! Annotations: attributes named `llvm.ir.*` that hold what LLVM IR can express and MLIR's dialect
//! cannot.
//!
//! MLIR treats them as discardable attributes. The checker never ignores one: it applies those that
//! have a meaning here, and treats the rest as opaque.
//!
//! In metadata, a node is written as an array and `null` as `unit`. Other operands are strings,
//! numbers, symbols and `#llvm.zero`. A distinct node is `{id = 3, operands = [...]}`, and refers
//! to itself as `{id = 3}`.

use pebble_ir::definition::{ModuleAttribute, Property};
use pebble_ir::meaning::{Core, FastMath, Scalar, Sort, Term};
use pebble_ir::{Attr, Context, Int, Type};

use super::{FPExt, FPTrunc, FastMathFlags, ICmp, flags, parameters, promises, symbol_attributes};

/// The prefix of every annotation's name. Among the attributes of a parameter, `llvm.ir.NAME` holds
/// the text of LLVM's attribute `NAME`.
pub const PREFIX: &str = "llvm.ir.";
/// On an `llvm.icmp`: the result is poison if the operands' signs differ.
pub const SAME_SIGN: &str = "llvm.ir.samesign";
/// The fast-math flags of an operation that has no `fastmathFlags`.
pub const FAST_MATH: &str = "llvm.ir.fastmath";
/// On an intrinsic: it is a tail call, and so does not access the caller's allocas.
pub const TAIL: &str = "llvm.ir.tail";
/// The `arg_attrs` of an intrinsic that has none of its own.
pub const ARGUMENTS: &str = "llvm.ir.arg_attrs";
/// The `res_attrs` of an intrinsic that has none of its own.
pub const RESULTS: &str = "llvm.ir.res_attrs";
/// The other attributes of a function or a call, as an array of strings in LLVM's syntax.
pub const ATTRIBUTES: &str = "llvm.ir.attributes";
/// The prefix for metadata, which is followed by a kind such as `range`. On a module, it denotes
/// named metadata.
pub const METADATA: &str = "llvm.ir.md.";
/// The key of a distinct node's number.
pub const IDENTITY: &str = "id";
/// The key of a distinct node's operands.
pub const OPERANDS: &str = "operands";
/// On a module: a data layout that agrees with Pebble's for every type that the module keeps in
/// memory.
pub const DATA_LAYOUT: &str = "llvm.ir.data_layout";
/// On a module: the target that goes with [`DATA_LAYOUT`].
pub const TARGET_TRIPLE: &str = "llvm.ir.target_triple";

pub(super) fn module_attribute(
    _: &Context,
    name: &str,
    _: Attr,
) -> Result<ModuleAttribute, String> {
    Ok(if name.starts_with(PREFIX) {
        ModuleAttribute::modelled()
    } else {
        ModuleAttribute::default()
    })
}

/// The meaning of an operation that has annotations. An annotation that this function does not read
/// is opaque.
pub(super) fn meaning(m: &Core<'_>) {
    let op = m.op();
    if m.attr(op, TAIL).is_some() {
        super::call::claim_tail(m, &m.operands());
    }
    let is_float_cast = m.is::<FPExt>(op) || m.is::<FPTrunc>(op);
    if is_float_cast
        && let Some(flags) = well_formed(m, FAST_MATH, |it| FastMathFlags::read(m, Some(it)))
    {
        m.fast_math(flags::permitting(m, flags));
    }
    pass_arguments(m);
    let own = || _ = m.definition(op).meaning.inspect(|own| own(m));
    match m.attr(op, ARGUMENTS) {
        Some(_) => m.keeping_promises(&m.operands(), own),
        None => own(),
    }
    m.fast_math(FastMath::default());

    if m.is::<ICmp>(op) && m.attr(op, SAME_SIGN).is_some() {
        same_sign(m);
    }
    if let Some(all) = well_formed(m, RESULTS, |it| m.as_array(it)) {
        parameters::survey(m, Some(all), &Vec::from_iter(m.result_types(op)), "result");
        m.map_result_values(|results| parameters::give_all(m, Some(all), results));
    }
    if let [ty] = Vec::from_iter(m.result_types(op))[..] {
        promises_of_result(m, ty);
    }
    if let Some(fields) = m.attr(op, &[METADATA, "tbaa.struct"].concat()) {
        super::memory::claim(m, "tbaa.struct", fields);
    }
    // `nosanitize` only tells sanitizers to skip the operation. Reading it keeps it from being
    // opaque.
    m.attr(op, &[METADATA, "nosanitize"].concat());
    if let Some(error) = m.attr(op, &[METADATA, "fpmath"].concat()) {
        let operands = m.operands();
        let inputs = operands.iter().flat_map(|it| it.scalars()).map(|it| it.value);
        m.claim(m.bool(true), ("fpmath", Some(error)), &Vec::from_iter(inputs));
        m.permit("fpmath");
    }
    for &text in well_formed(m, ATTRIBUTES, |it| m.as_array(it)).unwrap_or_default() {
        match m.as_string(text).map(|it| m.text(it)).as_deref() {
            Some("noreturn") => m.undefined("a 'noreturn' call returns"),
            Some(word) if m.is::<super::Call>(op) && promises::of_keyword(word).is_some() => {}
            // Only a call can unwind, and calls are handled above.
            Some("nounwind") => {}
            Some(hint)
                if symbol_attributes::HINTS.contains(&hint) && !hint.ends_with("builtin") => {}
            _ => m.opaque(ATTRIBUTES, Some(text)),
        }
    }
}

/// Decodes the annotation `name` with `read`. If it is present but `read` rejects it, marks it as
/// opaque.
fn well_formed<T>(m: &Core<'_>, name: &str, read: impl FnOnce(Attr) -> Option<T>) -> Option<T> {
    let attr = m.attr(m.op(), name)?;
    let value = read(attr);
    if value.is_none() {
        m.opaque(name, Some(attr));
    }
    value
}

fn pass_arguments(m: &Core<'_>) {
    let Some(all) = well_formed(m, ARGUMENTS, |it| m.as_array(it)) else { return };
    parameters::survey(m, Some(all), &Vec::from_iter(m.operand_types(m.op())), "argument");
    m.passing(&m.operands(), &parameters::promised(m, Some(all)));
    // The operation's own meaning sees the original operands, so it misses any poison that the
    // attributes add.
    for (given, passed) in m.operands().iter().zip(parameters::pass_all(m, Some(all), m.operands()))
    {
        for (given, passed) in given.scalars().iter().zip(passed.scalars()) {
            m.inexact_if(
                passed.poison & !given.poison,
                "an attribute makes an intrinsic's argument poison",
            );
        }
    }
}

fn same_sign<'m>(m: &Core<'m>) {
    let is_negative = |it: Scalar<'m>| match it.value.sort() {
        Sort::Pointer => it.value.to_address().slt(0),
        _ => it.value.slt(0),
    };
    let (lhs, rhs, mut lanes) = (m.operand(0), m.operand(1), 0..);
    m.map_results(|result| {
        let lane = lanes.next().unwrap_or(0);
        result.poison_if(is_negative(lhs.at(lane)).ne(is_negative(rhs.at(lane))))
    });
}

/// Applies the metadata on a result. Violating `!range`, `!nonnull` or `!align` makes the result
/// poison. With `!noundef`, a poison result is undefined behavior.
fn promises_of_result<'m>(m: &Core<'m>, ty: Type) {
    let name = |kind| [METADATA, kind].concat();
    let is_pointer = super::is_ptr(m, ty);
    let width = m.int_width(m.element_type(ty));
    let ranges = well_formed(m, &name("range"), |node| {
        let bound = |&it: &Attr| m.as_int(it).filter(|it| Some(it.width()) == width);
        let bounds: Vec<&Int> = m.as_array(node)?.iter().map(bound).collect::<Option<_>>()?;
        let is_range = |pair: &[&Int]| matches!(pair, [low, high] if low != high);
        (!bounds.is_empty() && bounds.chunks(2).all(is_range)).then_some(bounds)
    });
    if let Some(bounds) = ranges {
        let is_outside = |value: Term<'m>| {
            let each = bounds.chunks(2).map(|it| (value - it[0]).uge(&it[1].sub(it[0])));
            each.fold(m.bool(true), |all, one| all & one)
        };
        m.map_results(|it| it.poison_if(is_outside(it.value)));
    }
    if is_pointer && m.attr(m.op(), &name("nonnull")).is_some() {
        m.map_results(|it| it.poison_if(it.value.is_null()));
    }
    let alignment =
        |node| m.as_int(*m.as_array(node)?.first()?)?.to_u64().filter(|it| it.is_power_of_two());
    if is_pointer && let Some(bytes) = well_formed(m, &name("align"), alignment) {
        m.map_results(|it| it.poison_if(!it.value.is_aligned(bytes)));
    }
    for (kind, or_null) in [("dereferenceable", false), ("dereferenceable_or_null", true)] {
        let size = |node| m.as_int(*m.as_array(node)?.first()?)?.to_u64();
        if is_pointer && let Some(bytes) = well_formed(m, &name(kind), size) {
            m.map_results(|it| parameters::dereferenceable(m, it, bytes, or_null));
        }
    }
    if m.attr(m.op(), &name("noundef")).is_some() {
        m.map_results(|it| it.defined().into());
    }
}
