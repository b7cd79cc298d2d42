//! Calling and returning.

use pebble_ir::definition::{
    ArrayAttr, Defaulted, DictionaryArrayAttr, Effects, I32ArrayAttr, Optional, SymbolAttr,
    UnitAttr,
};
use pebble_ir::interfaces;
use pebble_ir::meaning::{Core, Sort, Val};
use pebble_ir::{Context, Diagnostic, Module, Op, SymbolTables, Traits, Type, Value, define_op};

use super::attributes::{
    AccessGroups, AliasScopes, FastMath, MemoryEffects, Signature, Sizes, TbaaTags,
};
use super::flags::fast_math;

use super::syntax::calls;
use super::type_rules::ANY;
use super::{
    Bundles, CallingConvention, Func, FuncType, TailCallKind, alias, constant, is_ptr, parameters,
    promises,
};

define_op! {
    /// Calls the function `callee`. Without a `callee`, calls the pointer in the first operand. A
    /// call to a variadic function states that function's type in `var_callee_type`.
    ///
    /// ```mlir
    /// %0 = llvm.call @printf(%format, %x) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i64) -> i32
    /// llvm.call %pointer(%x) : !llvm.ptr, (i64) -> ()
    /// ```
    pub struct Call = "llvm.call" {
        operands { callee_operands: many(ANY), bundle_operands: many(ANY) }
        results { result: optional(ANY) }
        attributes { callee("callee"): Optional<SymbolAttr> }
        options {
            segments("operandSegmentSizes"): I32ArrayAttr,
            var_callee_type("var_callee_type"): Optional<Signature>,
            convention("CConv"): Defaulted<CallingConvention>,
            tail_call_kind("TailCallKind"): Defaulted<TailCallKind>,
            fastmath_flags("fastmathFlags"): FastMath,
            arg_attrs("arg_attrs"): Optional<DictionaryArrayAttr>,
            res_attrs("res_attrs"): Optional<DictionaryArrayAttr>,
            bundle_sizes("op_bundle_sizes"): Sizes,
            bundle_tags("op_bundle_tags"): Optional<ArrayAttr>,
            memory_effects("memory_effects"): Optional<MemoryEffects>,
            convergent("convergent"): UnitAttr,
            no_unwind("no_unwind"): UnitAttr,
            will_return("will_return"): UnitAttr,
            no_inline("no_inline"): UnitAttr,
            always_inline("always_inline"): UnitAttr,
            inline_hint("inline_hint"): UnitAttr,
            access_groups("access_groups"): Optional<AccessGroups>,
            alias_scopes("alias_scopes"): Optional<AliasScopes>,
            noalias_scopes("noalias_scopes"): Optional<AliasScopes>,
            tbaa("tbaa"): Optional<TbaaTags>,
        }
        .verify(verify_call)
        .verify_symbols(verify_callee)
        .interfaces(&[&CALL])
        .meaning(call)
        .modelled(&[
            "callee", "var_callee_type", "CConv", "TailCallKind", "fastmathFlags", "arg_attrs",
            "res_attrs", "no_unwind", "will_return", "memory_effects",
        ])
        .descriptive(&["no_inline", "always_inline", "inline_hint"])
        .opaque(&[
            "op_bundle_sizes", "op_bundle_tags", "convergent", "access_groups",
            "alias_scopes", "noalias_scopes", "tbaa",
        ])
        .hooks(calls::parse_call, calls::print_call)
    }
}

const CALL: interfaces::Call = interfaces::Call::new(|m, op| Call(op).callee(m))
    .arguments(|m, op| Call(op).arguments(m))
    .may_inline(|m, op| {
        let call = Call(op);
        let is_plain = call.bundles(m).is_empty() && call.var_callee_type(m).is_none();
        is_plain
            && call.tail_call_kind(m) != TailCallKind::MustTail
            && super::inlining::allows_call(m, op)
    });

impl Call {
    /// The operands that are passed to the callee.
    pub fn arguments(self, m: &Module) -> &[Value] {
        &self.callee_operands(m)[usize::from(self.callee(m).is_none())..]
    }

    /// The operand bundles.
    pub fn bundles(self, m: &Module) -> Bundles<'_> {
        Bundles::new(self.bundle_operands(m), self.bundle_sizes(m), self.bundle_tags(m))
    }
}

fn call<'m>(m: &Core<'m>) {
    let call = m.op_as::<Call>();
    let flags = fast_math(m);
    if matches!(call.tail_call_kind(m), TailCallKind::Tail | TailCallKind::MustTail) {
        claim_tail(m, &m.values(call.arguments(m)));
    }
    m.calling(promises::stated(m), call.convention(m).bits());
    parameters::around_call(m, call.callee(m), call.arguments(m), |arguments| {
        let relaxed = |value: &Val<'m>| value.clone().map(|scalar| scalar.fast_math(flags));
        let arguments: Vec<_> = arguments.iter().map(relaxed).collect();
        match call.callee(m) {
            Some(callee) => match alias::resolve(m, callee) {
                (function, None) => m.call(function, &arguments),
                _ => m.call_indirect(alias::address_of(m, callee), &arguments),
            },
            None => m.call_indirect(m.operand(0).defined(), &arguments),
        }
        m.map_results(|result| result.fast_math(flags));
    });
}

/// Records the promise of `tail` and `musttail`: the callee does not access the caller's allocas.
pub(super) fn claim_tail<'m>(m: &Core<'m>, arguments: &[Val<'m>]) {
    let scalars = arguments.iter().flat_map(Val::scalars).map(|it| it.value);
    let pointers: Vec<_> = scalars.filter(|it| it.sort() == Sort::Pointer).collect();
    m.claim(m.shows_stack(arguments), ("tail", None), &pointers);
}

fn verify_call(m: &Module, op: Op) -> Result<(), Diagnostic> {
    let call = Call(op);
    call.bundles(m).verify(m, op)?;
    let starts_with_pointer =
        || call.callee_operands(m).first().is_some_and(|&first| is_ptr(m, m.type_of(first)));
    if call.callee(m).is_none() && !starts_with_pointer() {
        return Err(m.op_error(op, "needs a 'callee', or a pointer as its first operand"));
    }
    match call.var_callee_type(m) {
        Some(stated) if stated.variadic => verify_signature(m, call, stated, "'var_callee_type'"),
        Some(_) => Err(m.op_error(op, "has a 'var_callee_type' that is not variadic")),
        None => Ok(()),
    }
}

fn verify_callee(m: &Module, op: Op, tables: &SymbolTables) -> Result<(), Diagnostic> {
    let call = Call(op);
    let Some(name) = call.callee(m) else { return Ok(()) };
    let refuse = |why| Err(m.op_error(op, format!("calls '@{}', which {why}", m.text(name))));
    let Some(target) = tables.lookup(m, op, name) else { return refuse("is not declared") };
    let Some(callee) = m.cast::<Func>(target) else {
        return if constant::is_alias(m, target) {
            Ok(())
        } else {
            refuse("is not an 'llvm.func'")
        };
    };
    let signature = callee.function_type(m);
    if signature.variadic && call.var_callee_type(m).is_none() {
        return refuse("is variadic: state its type with 'vararg(...)'");
    }
    verify_signature(m, call, signature, "the callee")
}

fn verify_signature(
    m: &Module,
    call: Call,
    of: FuncType<'_>,
    what: &str,
) -> Result<(), Diagnostic> {
    let arguments = call.arguments(m);
    let (given, taken) = (arguments.len(), of.inputs.len());
    if given < taken || given > taken && !of.variadic {
        return Err(m.op_error(call, format!("passes {given} arguments, but {what} takes {taken}")));
    }
    for (index, (&argument, &taken)) in arguments.iter().zip(of.inputs).enumerate() {
        if m.type_of(argument) != taken {
            let (given, taken) = (m.show_type(m.type_of(argument)), m.show_type(taken));
            let problem =
                format!("passes '{given}' as argument {index}, but {what} takes '{taken}'");
            return Err(m.op_error(call, problem));
        }
    }
    let result = m.result_types(call).next();
    if result != of.result {
        let (result, returned) = (show_result(m, result), show_result(m, of.result));
        return Err(m.op_error(call, format!("gives {result}, but {what} returns {returned}")));
    }
    Ok(())
}

fn show_result(cx: &Context, ty: Option<Type>) -> String {
    ty.map_or_else(|| "nothing".into(), |ty| format!("'{}'", cx.show_type(ty)))
}

define_op! {
    /// Returns from a function, or returns the initial value from a global's initializer.
    pub struct Return = "llvm.return" {
        operands { value: optional(ANY) }
        .traits(&[Traits::TERMINATOR, Traits::RETURN_LIKE])
        .effects(Effects::None)
        .format("attr-dict ($value^ `:` type($value))?")
        .verify(verify_return)
        .meaning(|m| m.leave(&m.operands()))
    }
}

fn verify_return(m: &Module, op: Op) -> Result<(), Diagnostic> {
    let Some(func) = m.ancestors(op).find_map(|outer| m.cast::<Func>(outer)) else { return Ok(()) };
    let (given, declared) = (m.operand_types(op).next(), func.function_type(m).result);
    if given == declared {
        return Ok(());
    }
    let (given, declared) = (show_result(m, given), show_result(m, declared));
    let error = m.op_error(op, format!("returns {given} from a function that returns {declared}"));
    Err(error.note_at(m.location(func), "the function is declared here"))
}
