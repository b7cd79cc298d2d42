//! Writes inline assembly and `llvm.call_intrinsic`.

use pebble_dialects::llvm::{
    AsmDialect, CallIntrinsic, InlineAsm, StructType, TailCallKind, annotations,
};
use pebble_ir::{Module, Type};

use super::writer::{Quoted, Writer, emit};

impl Writer<'_> {
    pub fn inline_assembly(&mut self, asm: InlineAsm) {
        let m = self.m;
        let (tail, result) = (asm.tail_call_kind(m), m.result_types(asm).next());
        if let Err(problem) = check_constraints(m, asm) {
            self.fail(problem);
        }
        if tail != TailCallKind::None {
            emit!(self, TailCallKind::DEFINITION.keyword(tail.bits()), " ");
        }
        emit!(self, "call ");
        self.result_type(result);
        emit!(
            self,
            " asm ",
            asm.has_side_effects(m).then_some("sideeffect "),
            asm.is_align_stack(m).then_some("alignstack "),
            (asm.dialect(m) == Some(AsmDialect::Intel)).then_some("inteldialect "),
            Quoted(m.bytes(asm.code(m))),
            ", ",
            Quoted(m.bytes(asm.constraints(m))),
            "("
        );
        self.list(asm.arguments(m).iter().enumerate(), |w, (index, &argument)| {
            let element = element_type(m, asm, index).map(|ty| ((" elementtype(", ty), ")"));
            emit!(w, m.type_of(argument), element, " ", argument);
        });
        emit!(self, ")");
        self.kept_attributes();
    }

    /// Writes an `llvm.call_intrinsic`. LLVM's parser declares the intrinsic and adds the type
    /// suffixes to its name.
    pub fn named_intrinsic(&mut self, call: CallIntrinsic) {
        let m = self.m;
        let (name, result) = (call.intrinsic(m), m.result_types(call).next());
        self.check_if_listed(&m.text(name), call.arguments(m));
        // LLVM accepts an intrinsic name that it does not know only if it is declared.
        if self.symbols.get(name).is_some() {
            self.declare_intrinsic(&m.text(name), call.arguments(m), None);
        }
        emit!(self, self.annotation(annotations::TAIL).map(|_| "tail "));
        self.mnemonic("call", &[]);
        self.result_attributes(call.res_attrs(m), result);
        emit!(self, " ");
        self.result_type(result);
        emit!(self, " @", name, "(");
        self.arguments(call.arguments(m), call.arg_attrs(m), usize::MAX);
        emit!(self, ")");
        self.kept_attributes();
        if m.bytes(name) == b"llvm.assume" {
            self.check_assumptions(call.bundles(m));
        }
        self.call_bundles(call.bundles(m));
    }
}

/// The type of the memory that the operand at `index` points to, if one is stated.
fn element_type(m: &Module, asm: InlineAsm, index: usize) -> Option<Type> {
    let entries = m.as_dictionary(*asm.operand_attrs(m)?.get(index)?)?;
    m.as_type(entries.iter().find(|entry| m.bytes(entry.0) == b"elementtype")?.1)
}

/// Checks that the constraints match the operands and the result. The constraint letters are
/// target-specific and are not checked.
fn check_constraints(m: &Module, asm: InlineAsm) -> Result<(), String> {
    let text = m.text(asm.constraints(m));
    let all = text.split(',').filter(|it| !text.is_empty() && !it.starts_with('~'));
    let is_indirect = |it: &str| it.trim_start_matches('=').starts_with('*');
    let (outputs, inputs): (Vec<_>, Vec<_>) =
        all.partition(|it| it.starts_with('=') && !is_indirect(it));
    let fields =
        m.result_types(asm).next().map(|ty| StructType::of(m, ty).map(|it| it.fields().len()));
    if !matches!((outputs.len(), fields), (0, None) | (1, Some(None)))
        && (outputs.len() < 2 || fields != Some(Some(outputs.len())))
    {
        return Err(format!(
            "has {} output constraints, which do not match its result type",
            outputs.len()
        ));
    }
    let arguments = asm.arguments(m);
    if inputs.len() != arguments.len() {
        return Err(format!(
            "has {} input constraints for {} operands",
            inputs.len(),
            arguments.len()
        ));
    }
    let is_misfit = |&index: &usize| {
        let is_pointer = pebble_dialects::llvm::is_ptr(m, m.type_of(arguments[index]));
        let has_element = element_type(m, asm, index).is_some();
        has_element != is_indirect(inputs[index]) || has_element && !is_pointer
    };
    match (0..inputs.len()).find(is_misfit) {
        Some(index) => Err(format!(
            "needs a pointer with an 'elementtype' as operand {index} if its constraint has a '*', and only then"
        )),
        None => Ok(()),
    }
}
