//! What LLVM IR can say and MLIR's dialect cannot, kept in attributes whose names start with `llvm.ir.`.
//!
//! To MLIR they are discardable. A check does not take them for descriptive: it applies those that
//! have a meaning here, and the rest are opaque.
//!
//! Metadata is written with arrays for nodes, `unit` for `null`, and strings, numbers, symbols and
//! `#llvm.zero` for the rest. A distinct node is `{id = 3, operands = [...]}`, and `{id = 3}` within itself.

use pebble_ir::definition::{ModuleAttribute, Property};
use pebble_ir::meaning::{Core, FastMath, Scalar, Sort, Term};
use pebble_ir::{Attr, Context, Int, Type};

use super::{FPExt, FPTrunc, FastMathFlags, ICmp, flags, parameters, symbol_attributes};

/// How the name of each starts. Among the attributes of a parameter, `llvm.ir.NAME` holds the text of
/// LLVM's attribute `NAME`.
pub const PREFIX: &str = "llvm.ir.";
/// On an `llvm.icmp`: the result is poison if the operands' signs differ.
pub const SAME_SIGN: &str = "llvm.ir.samesign";
/// The fast-math flags of an operation that has no `fastmathFlags`.
pub const FAST_MATH: &str = "llvm.ir.fastmath";
/// On an intrinsic: it is a tail call, and so leaves the caller's allocas alone.
pub const TAIL: &str = "llvm.ir.tail";
/// The `arg_attrs` of an intrinsic that has none of its own.
pub const ARGUMENTS: &str = "llvm.ir.arg_attrs";
/// The `res_attrs` of an intrinsic that has none of its own.
pub const RESULTS: &str = "llvm.ir.res_attrs";
/// The text of each further attribute of a function or a call.
pub const ATTRIBUTES: &str = "llvm.ir.attributes";
/// This and a kind, such as `range`, name the metadata of that kind. On a module, it is named metadata.
pub const METADATA: &str = "llvm.ir.md.";
/// The key of a distinct node's number.
pub const IDENTITY: &str = "id";
/// The key of a distinct node's operands.
pub const OPERANDS: &str = "operands";
/// On a module: a data layout that agrees with Pebble's on all that the module keeps in memory.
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

/// The meaning of an operation that has annotations. Any that this does not read is opaque.
pub(super) fn meaning(m: &Core<'_>) {
    let op = m.op();
    if m.attr(op, TAIL).is_some() {
        m.inexact_if(m.has_allocated(), "a tail call is made from a function that has allocas");
    }
    let is_float_cast = m.is::<FPExt>(op) || m.is::<FPTrunc>(op);
    if is_float_cast
        && let Some(flags) = well_formed(m, FAST_MATH, |it| FastMathFlags::read(m, Some(it)))
    {
        m.fast_math(flags::permitting(m, flags));
    }
    pass_arguments(m);
    m.definition(op).meaning.inspect(|own| own(m));
    m.fast_math(FastMath::default());

    if m.is::<ICmp>(op) && m.attr(op, SAME_SIGN).is_some() {
        same_sign(m);
    }
    if let Some(all) = well_formed(m, RESULTS, |it| m.as_array(it)) {
        parameters::survey(m, Some(all), &Vec::from_iter(m.result_types(op)), "result");
        m.map_result_values(|results| parameters::pass_all(m, Some(all), results));
    }
    if let [ty] = Vec::from_iter(m.result_types(op))[..] {
        promises_of_result(m, ty);
    }
    for &text in well_formed(m, ATTRIBUTES, |it| m.as_array(it)).unwrap_or_default() {
        match m.as_string(text).map(|it| m.text(it)).as_deref() {
            Some("noreturn") => m.undefined("a 'noreturn' call returns"),
            // A call has a property for this, and no other operation unwinds.
            Some("nounwind") if !m.is::<super::Call>(op) => {}
            Some(hint)
                if symbol_attributes::HINTS.contains(&hint) && !hint.ends_with("builtin") => {}
            _ => m.opaque(ATTRIBUTES, Some(text)),
        }
    }
}

/// What `read` makes of the annotation `name`. If it is there but `read` gives nothing, it is opaque.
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
    // The operation's own meaning sees the operands as they were.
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

/// `!range`, `!nonnull` and `!align` make a result poison, and `!noundef` makes poison undefined.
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
        m.map_results(|it| it.poison_if(parameters::is_null(m, it.value)));
    }
    let alignment =
        |node| m.as_int(*m.as_array(node)?.first()?)?.to_u64().filter(|it| it.is_power_of_two());
    if is_pointer && let Some(bytes) = well_formed(m, &name("align"), alignment) {
        m.map_results(|it| it.poison_if(!it.value.is_aligned(bytes)));
    }
    if m.attr(m.op(), &name("noundef")).is_some() {
        m.map_results(|it| it.defined().into());
    }
}
