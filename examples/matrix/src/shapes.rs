//! Shape inference, through an interface that this dialect defines.

use pebble_opt::ir::{Dimension, OpDef, OpState, define_interface};
use pebble_opt::prelude::*;

use crate::dialect::{Cast, MAT, Print, Size, size};

/// The size of an operation's result, given those of its operands. Nothing if they do not fit together.
pub struct InferShape(pub fn(&[Size]) -> Option<Size>);
define_interface!(InferShape);

/// Infers the result type of `op` for these `operands`, if all their sizes are known.
pub fn infer(m: &Module, op: Op, operands: &[Value]) -> Result<Option<Type>, String> {
    let sizes: Option<Vec<Size>> = operands.iter().map(|&it| size(m, m.type_of(it))).collect();
    let Some((sizes, rule)) = sizes.zip(m.interface::<InferShape>(op)) else { return Ok(None) };
    let result = rule.0(&sizes).ok_or_else(|| format!("cannot take the sizes {sizes:?}"))?;
    let element = m.element_type(m.type_of(operands[0]));
    Ok(Some(m.tensor_type(Some(&result.map(Dimension::Fixed)), element)))
}

pub fn verify(m: &Module, op: Op) -> Result<(), Diagnostic> {
    let stated = m.type_of(m.result(op, 0));
    match infer(m, op, m.operands(op)).map_err(|why| m.op_error(op, why))? {
        _ if m.operand_types(op).any(|ty| m.element_type(ty) != m.element_type(stated)) => {
            Err(m.op_error(op, "mixes types of elements"))
        }
        Some(ty) if ty != stated && size(m, stated).is_some() => {
            Err(m.op_error(op, format!("gives a {}", m.show_type(ty))))
        }
        _ => Ok(()),
    }
}

/// Looks through a cast that hides the size of `value`. Any other value is returned unchanged.
pub fn sized(m: &Module, value: Value) -> Value {
    let cast = m.defined_by::<Cast>(value).filter(|_| size(m, m.type_of(value)).is_none());
    cast.map_or(value, |cast| cast.input(m))
}

/// Makes `op` again with the sizes that are known. A cast gives its users the type that they expect.
fn refine(op: Op, rw: &mut Rewriter) -> MatchResult {
    let operands: Vec<Value> = rw.operands(op).iter().map(|&it| sized(rw, it)).collect();
    let ty = infer(rw, op, &operands)?.ok_or("the size of an operand is unknown")?;
    let stated = rw.type_of(rw.result(op, 0));
    if size(rw, stated).is_some() && (ty != stated || operands == rw.operands(op)) {
        return Err("there is nothing to learn".into());
    }
    let state = OpState::new(rw.definition(op)).operands(&operands).result(ty);
    let refined = rw.value(state);
    let result = if ty == stated { refined } else { rw.value(Cast::new(refined).result(stated)) };
    rw.replace_op(op, &[result]);
    Ok(())
}

fn drop_cast(op: Cast, rw: &mut Rewriter) -> MatchResult {
    let input = sized(rw, op.input(rw));
    if rw.type_of(input) != rw.type_of(op.result(rw)) {
        return Err("it changes the type".into());
    }
    rw.replace_op(op, &[input]);
    Ok(())
}

fn print_sized(op: Print, rw: &mut Rewriter) -> MatchResult {
    let input = Some(sized(rw, op.input(rw))).filter(|&it| it != op.input(rw));
    rw.replace_op_with(op, Print::new(input.ok_or("there is no cast")?));
    Ok(())
}

const EXAMPLE: &str = "func.func @f(%a: $T, %b: $T) {
  %row = mat.of %a, %b : tensor<1x2x$T>
  %any = mat.cast %row : (tensor<1x2x$T>) -> tensor<?x?x$T>
  %column = mat.transpose %any : (tensor<?x?x$T>) -> tensor<2x1x$T>
  %twice = mat.add %any, %row : (tensor<?x?x$T>, tensor<1x2x$T>) -> tensor<?x?x$T>
  %square = mat.mul %column, %any : (tensor<2x1x$T>, tensor<?x?x$T>) -> tensor<?x?x$T>
  %same = mat.cast %any : (tensor<?x?x$T>) -> tensor<1x2x$T>
  mat.print ${%twice|%square|%any} : tensor<?x?x$T>
  mat.print %same : tensor<1x2x$T>
  return
}";

pub fn patterns() -> Vec<Pattern> {
    let infers =
        |op: &&&OpDef| op.name != Cast::NAME && op.results.len() == 1 && op.name != "mat.of";
    let refinements = MAT.ops.iter().filter(infers).map(|op| {
        Pattern::untyped(format!("refine-{}", op.name), op.name, None, |op, _, rw| refine(op, rw))
    });
    let others = [Pattern::new("drop-cast", drop_cast), Pattern::new("print-sized", print_sized)];
    refinements.chain(others).map(|it| it.example(EXAMPLE).function_scoped()).collect()
}
