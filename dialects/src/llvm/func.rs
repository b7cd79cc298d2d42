//! `llvm.func`.

use pebble_ir::definition::{
    ArrayAttr, BoolAttr, Defaulted, DictionaryArrayAttr, I32ArrayAttr, I32Attr, I64Attr, Optional,
    RegionShape, StringAttr, SymbolAttr, UnitAttr,
};
use pebble_ir::meaning::{Core, FunctionDefinition};
use pebble_ir::{Diagnostic, Module, Op, Traits, define_op};

use super::attributes::{
    FramePointer, MemoryEffects, NestedSymbol, Signature, TargetFeatures, UnwindTable, VScaleRange,
    VecTypeHint,
};
use super::syntax::symbols;
use super::{
    CallingConvention, Linkage, UnnamedAddr, Visibility, is_compatible, parameters,
    symbol_attributes,
};

define_op! {
    /// A function with at most one result. With an empty body it is a declaration.
    ///
    /// ```mlir
    /// llvm.func @printf(!llvm.ptr, ...) -> i32
    /// llvm.func internal fastcc @same(%x: i32 {llvm.noundef}) -> i32 {
    ///   llvm.return %x : i32
    /// }
    /// ```
    pub struct Func = "llvm.func" {
        attributes { sym_name("sym_name"): StringAttr, function_type("function_type"): Signature }
        options {
            sym_visibility("sym_visibility"): Optional<StringAttr>,
            linkage("linkage"): Defaulted<Linkage>,
            arg_attrs("arg_attrs"): Optional<DictionaryArrayAttr>,
            res_attrs("res_attrs"): Optional<DictionaryArrayAttr>,
            passthrough("passthrough"): Optional<ArrayAttr>,
            convention("CConv"): Defaulted<CallingConvention>,
            visibility("visibility_"): Defaulted<Visibility>,
            unnamed_addr("unnamed_addr"): Optional<UnnamedAddr>,
            dso_local("dso_local"): UnitAttr,
            no_inline("no_inline"): UnitAttr,
            always_inline("always_inline"): UnitAttr,
            inline_hint("inline_hint"): UnitAttr,
            no_unwind("no_unwind"): UnitAttr,
            will_return("will_return"): UnitAttr,
            optimize_none("optimize_none"): UnitAttr,
            convergent("convergent"): UnitAttr,
            memory_effects("memory_effects"): Optional<MemoryEffects>,
            comdat("comdat"): Optional<NestedSymbol>,
            personality("personality"): Optional<SymbolAttr>,
            garbage_collector("garbageCollector"): Optional<StringAttr>,
            function_entry_count("function_entry_count"): Optional<I64Attr>,
            section("section"): Optional<StringAttr>,
            alignment("alignment"): Optional<I64Attr>,
            vscale_range("vscale_range"): Optional<VScaleRange>,
            frame_pointer("frame_pointer"): Optional<FramePointer>,
            uwtable_kind("uwtable_kind"): Optional<UnwindTable>,
            target_cpu("target_cpu"): Optional<StringAttr>,
            tune_cpu("tune_cpu"): Optional<StringAttr>,
            target_features("target_features"): Optional<TargetFeatures>,
            reciprocal_estimates("reciprocal_estimates"): Optional<StringAttr>,
            prefer_vector_width("prefer_vector_width"): Optional<StringAttr>,
            no_infs_fp_math("no_infs_fp_math"): Optional<BoolAttr>,
            no_nans_fp_math("no_nans_fp_math"): Optional<BoolAttr>,
            no_signed_zeros_fp_math("no_signed_zeros_fp_math"): Optional<BoolAttr>,
            denormal_fp_math("denormal_fp_math"): Optional<StringAttr>,
            denormal_fp_math_f32("denormal_fp_math_f32"): Optional<StringAttr>,
            fp_contract("fp_contract"): Optional<StringAttr>,
            instrument_function_entry("instrument_function_entry"): Optional<StringAttr>,
            instrument_function_exit("instrument_function_exit"): Optional<StringAttr>,
            arm_streaming("arm_streaming"): UnitAttr,
            arm_locally_streaming("arm_locally_streaming"): UnitAttr,
            arm_streaming_compatible("arm_streaming_compatible"): UnitAttr,
            arm_new_za("arm_new_za"): UnitAttr,
            arm_in_za("arm_in_za"): UnitAttr,
            arm_out_za("arm_out_za"): UnitAttr,
            arm_inout_za("arm_inout_za"): UnitAttr,
            arm_preserves_za("arm_preserves_za"): UnitAttr,
            vec_type_hint("vec_type_hint"): Optional<VecTypeHint>,
            work_group_size_hint("work_group_size_hint"): Optional<I32ArrayAttr>,
            reqd_work_group_size("reqd_work_group_size"): Optional<I32ArrayAttr>,
            intel_reqd_sub_group_size("intel_reqd_sub_group_size"): Optional<I32Attr>,
        }
        regions { body: one(RegionShape::Any) }
        .traits(&[Traits::ISOLATED, Traits::SYMBOL, Traits::FUNCTION])
        .verify(verify)
        .verify_symbols(super::linking::verify_comdat)
        .interfaces(&[&super::inlining::CALLABLE])
        .meaning(define)
        .modelled(symbol_attributes::MODELLED)
        .descriptive(symbol_attributes::DESCRIPTIVE)
        .opaque(&[
            "convergent", "personality", "garbageCollector", "vscale_range",
            "reciprocal_estimates", "no_infs_fp_math", "no_nans_fp_math", "no_signed_zeros_fp_math",
            "denormal_fp_math", "denormal_fp_math_f32", "fp_contract", "instrument_function_entry",
            "instrument_function_exit", "arm_streaming", "arm_locally_streaming",
            "arm_streaming_compatible", "arm_new_za", "arm_in_za", "arm_out_za", "arm_inout_za",
            "arm_preserves_za", "reqd_work_group_size", "intel_reqd_sub_group_size",
        ])
        .hooks(symbols::parse_func, symbols::print_func)
    }
}

fn define(m: &Core<'_>) {
    let func = m.op_as::<Func>();
    let signature = func.function_type(m);
    let mut definition =
        FunctionDefinition::new(func.body(m), signature.inputs, signature.result.as_slice());
    definition.variadic = signature.variadic;
    symbol_attributes::define_function(m, definition, m.attr(func, "linkage"));
}

fn verify(m: &Module, op: Op) -> Result<(), Diagnostic> {
    let func = Func(op);
    let refuse = |problem: &str| Err(m.op_error(op, problem));
    if func.linkage(m) == Linkage::Common {
        return refuse("cannot have 'common' linkage");
    }
    let signature = func.function_type(m);
    parameters::verify(m, op, func.arg_attrs(m), signature.inputs, false)?;
    parameters::verify(m, op, func.res_attrs(m), signature.result.as_slice(), true)?;
    let Some(entry) = m.first_block(func.body(m)) else {
        return match func.linkage(m) {
            Linkage::External | Linkage::ExternWeak => Ok(()),
            _ => refuse("needs 'external' or 'extern_weak' linkage, since it has no body"),
        };
    };
    if func.no_inline(m) && func.always_inline(m) {
        return refuse("cannot be both 'no_inline' and 'always_inline'");
    }
    if func.optimize_none(m) && !func.no_inline(m) {
        return refuse("must be 'no_inline' to be 'optimize_none'");
    }
    let inputs = signature.inputs;
    if !m.argument_types(entry).eq(inputs.iter().copied()) {
        return refuse("needs an entry block whose arguments are the function's");
    }
    match inputs.iter().position(|&ty| !is_compatible(m, ty)) {
        Some(index) => refuse(&format!("needs an LLVM type for argument {index}")),
        None => Ok(()),
    }
}
