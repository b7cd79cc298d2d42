//! Inline assembly and calls of intrinsics by name. Apart from a few intrinsics, these have no
//! meaning in Pebble.

use pebble_ir::definition::{
    ArrayAttr, Defaulted, DictionaryArrayAttr, I32ArrayAttr, Optional, StringAttr, UnitAttr,
};
use pebble_ir::meaning::{Core, Term};
use pebble_ir::{Module, define_op};

use super::attributes::{FastMath, Sizes};
use super::syntax::calls;
use super::type_rules::ANY;
use super::{AsmDialect, Bundles, TailCallKind, parameters};

define_op! {
    /// Runs assembly code, with `constraints` on its operands and result in LLVM's notation.
    ///
    /// ```mlir
    /// %0 = llvm.inline_asm "bswap $0", "=r,0" %x : (i32) -> i32
    /// ```
    pub struct InlineAsm = "llvm.inline_asm" {
        operands { arguments: many(ANY) }
        results { result: optional(ANY) }
        attributes { code("asm_string"): StringAttr, constraints("constraints"): StringAttr }
        options {
            has_side_effects("has_side_effects"): UnitAttr,
            is_align_stack("is_align_stack"): UnitAttr,
            tail_call_kind("tail_call_kind"): Defaulted<TailCallKind>,
            dialect("asm_dialect"): Optional<AsmDialect>,
            operand_attrs("operand_attrs"): Optional<ArrayAttr>,
        }
        .format(
            "(`has_side_effects` $has_side_effects^)? (`is_align_stack` $is_align_stack^)? \
             (`tail_call_kind` `=` $tail_call_kind^)? (`asm_dialect` `=` $asm_dialect^)? \
             (`operand_attrs` `=` $operand_attrs^)? attr-dict $asm_string `,` $constraints \
             operands `:` functional-type(operands, results)"
        )
        .verify(|m, op| match InlineAsm(op).tail_call_kind(m) {
            TailCallKind::MustTail => Err(m.op_error(op, "cannot be 'musttail'")),
            _ => Ok(()),
        })
        .opaque(&[
            "asm_string", "constraints", "has_side_effects", "is_align_stack", "tail_call_kind",
            "asm_dialect", "operand_attrs",
        ])
    }
}

define_op! {
    /// Calls any of LLVM's intrinsics by its name.
    ///
    /// ```mlir
    /// %0 = llvm.call_intrinsic "llvm.readcyclecounter"() : () -> i64
    /// ```
    pub struct CallIntrinsic = "llvm.call_intrinsic" {
        operands { arguments: many(ANY), bundle_operands: many(ANY) }
        results { result: optional(ANY) }
        attributes { intrinsic("intrin"): StringAttr }
        options {
            segments("operandSegmentSizes"): I32ArrayAttr,
            fastmath_flags("fastmathFlags"): FastMath,
            arg_attrs("arg_attrs"): Optional<DictionaryArrayAttr>,
            res_attrs("res_attrs"): Optional<DictionaryArrayAttr>,
            bundle_sizes("op_bundle_sizes"): Sizes,
            bundle_tags("op_bundle_tags"): Optional<ArrayAttr>,
        }
        .verify(|m, op| match m.bytes(CallIntrinsic(op).intrinsic(m)).starts_with(b"llvm.") {
            true => CallIntrinsic(op).bundles(m).verify(m, op),
            false => Err(m.op_error(op, "needs a name that starts with 'llvm.'")),
        })
        .meaning(call_intrinsic)
        .modelled(&["intrin", "arg_attrs", "res_attrs", "op_bundle_sizes"])
        .opaque(&["fastmathFlags", "op_bundle_tags"])
        .hooks(calls::parse_intrinsic, calls::print_intrinsic)
    }
}

fn call_intrinsic(m: &Core<'_>) {
    let op = m.op_as::<CallIntrinsic>();
    let name = m.text(op.intrinsic(m));
    let is = |stem: &str| {
        name.strip_prefix(stem).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    };
    parameters::around_call(m, None, op.arguments(m), |arguments| {
        m.keeping_promises(arguments, || match arguments {
            [float] if is("llvm.fptosi.sat") || is("llvm.fptoui.sat") => {
                let (width, is_signed) = (m.result_sort().width(), is("llvm.fptosi.sat"));
                let each = float
                    .scalars()
                    .iter()
                    .map(|it| saturated(it.value, width, is_signed).poison_if(it.poison));
                m.set_results(each.collect::<Vec<_>>());
            }
            [size, pointer] if is("llvm.invariant.start") => {
                m.claim(m.bool(true), (&name, None), &[size.defined(), pointer.defined()]);
                m.set_result(pointer.clone());
            }
            // These are observable events, which a pass may not drop.
            _ if is("llvm.invariant.end") || is("llvm.sideeffect") => m.opaque(&name, None),
            _ => m.unsupported(format!("the intrinsic '{}' has no meaning", name.escape_debug())),
        })
    });
}

/// Converts `float` to an integer, rounding toward zero and saturating. NaN gives 0.
fn saturated(float: Term<'_>, width: u32, is_signed: bool) -> Term<'_> {
    let exact = if is_signed { float.to_signed(width) } else { float.to_unsigned(width) };
    let least = if is_signed { exact.value.signed_min() } else { exact.value.like(0) };
    let nearest = float.is_nan().select(least.like(0), float.is_negative().select(least, !least));
    exact.poison.select(nearest, exact.value)
}

impl CallIntrinsic {
    /// The operand bundles.
    pub fn bundles(self, m: &Module) -> Bundles<'_> {
        Bundles::new(self.bundle_operands(m), self.bundle_sizes(m), self.bundle_tags(m))
    }
}
