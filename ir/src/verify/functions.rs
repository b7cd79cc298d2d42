//! Checking any kind of function against its signature.

use super::Verdict;
use crate::interfaces::ResultRule;
use crate::{Diagnostic, Module, Op, Traits, Type, TypeKind};

pub(super) fn check_signature(module: &Module, op: Op) -> Verdict {
    let Some((inputs, results)) = module.signature_of(op) else { return Ok(()) };
    for &ty in results {
        if let Some(why) = why_not_returnable(module, ty) {
            return Err(
                module.op_error(op, format!("cannot return {}: {why}", module.show_type(ty)))
            );
        }
    }
    match module.child_blocks(op).next() {
        Some(entry) if !module.argument_types(entry).eq(inputs.iter().copied()) => {
            let taken: Vec<_> =
                module.argument_types(entry).map(|ty| module.show_type(ty)).collect();
            let message = format!(
                "has an entry block that takes ({}), which does not match its signature",
                taken.join(", ")
            );
            Err(module.op_error(op, message))
        }
        _ => Ok(()),
    }
}

fn why_not_returnable(module: &Module, ty: Type) -> Option<&'static str> {
    match module.type_kind(ty) {
        TypeKind::Tuple(members) => {
            members.iter().find_map(|&member| why_not_returnable(module, member))
        }
        kind => match module.type_interface::<ResultRule>(ty) {
            Some(rule) => (rule.objection)(module, ty),
            #[expect(deprecated)]
            None => matches!(kind, TypeKind::Dialect(definition, _) if definition.is_borrowed)
                .then_some("it could outlive the local that it points to"),
        },
    }
}

/// Checks a return-like `op`, if it is directly in a function.
pub(super) fn check_return(module: &Module, op: Op) -> Verdict {
    let function = module.parent_op(op).filter(|&it| module.has_traits(it, Traits::FUNCTION));
    let Some((_, expected)) = function.and_then(|it| module.signature_of(it)) else {
        return Ok(());
    };
    let name = || {
        function.and_then(|it| module.symbol_name(it)).map(|it| module.text(it)).unwrap_or_default()
    };
    let given = module.operand_types(op);
    if given.len() != expected.len() {
        let (given, expected, name) = (given.len(), expected.len(), name());
        let message =
            format!("has {given} operands, but enclosing function (@{name}) returns {expected}");
        return Err(module.op_error(op, message));
    }
    let Some((index, (given, &expected))) =
        given.zip(expected).enumerate().find(|(_, (a, b))| a != *b)
    else {
        return Ok(());
    };
    let [given, expected] = [given, expected].map(|ty| module.show_type(ty));
    let message = format!(
        "type of return operand {index} ('{given}') doesn't match function result type \
         ('{expected}') in function @{}",
        name()
    );
    Err(Diagnostic::error(module.location(op), message))
}
