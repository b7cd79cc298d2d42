//! The syntax of the remaining operations that need a custom parser and printer.

use pebble_ir::text::{OpDraft, OpParser, OpPrinter, Parsed, Position};
use pebble_ir::{Dimension, Module, Op, OpKind, Type, TypeKind};

use super::print_keywords;
use crate::llvm::aggregate::type_at;
use crate::llvm::gep::DYNAMIC;
use crate::llvm::{Alloca, Gep, GepFlags, GepIndex, Switch, as_vector, is_ptr};

/// `llvm.alloca inalloca %count x f32 {..} : (i64) -> !llvm.ptr`
pub fn parse_alloca(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let cx = p.context();
    op.set(cx, "inalloca", p.eat("inalloca"));
    let count = p.operand()?;
    p.expect("x")?;
    op.set(cx, "elem_type", p.ty()?);
    p.attr_dict(op)?;
    if op.get("alignment") == Some(cx.int_attr(Type::I64, 0)) {
        op.set(cx, "alignment", None::<i64>);
    }
    p.expect(":")?;
    let start = p.here();
    match cx.function_signature(p.ty()?) {
        Some((&[input], &[result])) if is_ptr(cx, result) => {
            op.add_operands(&[p.resolve(count, input)?]);
            op.add_results(&[result]);
            Ok(())
        }
        _ => Err(p.error_at(start, "expected a type such as '(i64) -> !llvm.ptr'")),
    }
}

pub fn print_alloca(p: &mut OpPrinter<'_>, m: &Module, op: Op) {
    let alloca = Alloca::assume(op);
    p.text(if alloca.inalloca(m) { " inalloca " } else { " " });
    p.value(alloca.count(m));
    p.text(" x ");
    p.ty(alloca.elem_type(m));
    let elided = ["elem_type", "inalloca", "alignment"];
    p.attr_dict(op, &elided[..if alloca.alignment(m) == Some(0) { 3 } else { 2 }]);
    print_function_type(p, m, op);
}

fn print_function_type(p: &mut OpPrinter<'_>, m: &Module, op: Op) {
    p.text(" : (");
    p.value_types(m.operands(op));
    p.text(") -> ");
    p.ty(m.type_of(m.result(op, 0)));
}

/// `llvm.getelementptr inbounds %base[%i, 1] {..} : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<..>`
pub fn parse_gep(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let cx = p.context();
    if !p.at("%") {
        op.set(cx, "noWrapFlags", GepFlags::from_bits(p.enum_value(GepFlags::DEFINITION)?));
    }
    let mut operands = vec![p.operand()?];
    let raw = p.list("[", "]", |p| {
        if !p.at_integer() {
            operands.push(p.operand()?);
            return Ok(DYNAMIC);
        }
        let (start, index) = (p.here(), p.integer()?);
        let is_constant = i32::try_from(index).is_ok_and(|index| index != i32::MIN);
        if is_constant {
            Ok(index)
        } else {
            Err(p.error_at(start, "this index needs over 32 bits: pass it as an operand"))
        }
    })?;
    op.set(cx, "rawConstantIndices", cx.dense_array_attr(Type::I32, &raw));
    p.attr_dict(op)?;
    p.expect(":")?;
    let (inputs, results) = p.function_type()?;
    let operands = p.resolve_all(&operands, inputs)?;
    op.add_operands(&operands[..1]);
    op.add_operands(&operands[1..]);
    op.add_results(results);
    p.expect(",")?;
    op.set(cx, "elem_type", p.ty()?);
    Ok(())
}

pub fn print_gep(p: &mut OpPrinter<'_>, m: &Module, op: Op) {
    let gep = Gep::assume(op);
    print_keywords(p, m, op, &[("noWrapFlags", GepFlags::DEFINITION)]);
    p.text(" ");
    p.value(gep.base(m));
    p.text("[");
    p.list(gep.indices(m), |p, index| match index {
        GepIndex::Constant(index) => p.integer(index.into()),
        GepIndex::Value(index) => p.value(index),
    });
    p.text("]");
    p.attr_dict(op, &["noWrapFlags", "rawConstantIndices", "elem_type"]);
    print_function_type(p, m, op);
    p.text(", ");
    p.ty(gep.elem_type(m));
}

/// Reads `[1, 2] {..} : type`, and stores the list as `property`, an array of `element`.
fn parse_indices(
    p: &mut OpParser<'_>,
    op: &mut OpDraft,
    property: &str,
    element: Type,
) -> Parsed<(Vec<i64>, Position, Type)> {
    let cx = p.context();
    let width = cx.int_width(element).unwrap_or(64);
    let indices = p.list("[", "]", |p| Ok(p.wide_integer(width)?.to_i64().unwrap_or_default()))?;
    op.set(cx, property, cx.dense_array_attr(element, &indices));
    p.attr_dict(op)?;
    p.expect(":")?;
    Ok((indices, p.here(), p.ty()?))
}

/// Writes what [`parse_indices`] reads, with the type of the first operand.
fn print_indices(p: &mut OpPrinter<'_>, m: &Module, op: Op, property: &str, element: Type) {
    let indices = m.attr(op, property).and_then(|attr| m.as_dense_array(attr, element));
    p.text("[");
    p.list(indices.unwrap_or_default(), |p, &index| p.integer(index));
    p.text("]");
    p.attr_dict(op, &[property]);
    p.text(" : ");
    p.ty(m.type_of(m.operand(op, 0)));
    // MLIR ends these lines with a space, and the output must match.
    p.text(" ");
}

/// Parses `[1, 2] {..} : type`, and returns the types of the container and of the selected member.
fn parse_member(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<(Type, Type)> {
    let start = p.here();
    let (position, _, container) = parse_indices(p, op, "position", Type::I64)?;
    let member =
        type_at(p.context(), container, &position).map_err(|why| p.error_at(start, why))?;
    Ok((container, member))
}

/// `llvm.extractvalue %container[1, 0] {..} : !llvm.struct<..>`
pub fn parse_extract_value(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let container = p.operand()?;
    let (ty, member) = parse_member(p, op)?;
    op.add_operands(&[p.resolve(container, ty)?]);
    op.add_results(&[member]);
    Ok(())
}

pub fn print_extract_value(p: &mut OpPrinter<'_>, m: &Module, op: Op) {
    p.text(" ");
    p.value(m.operand(op, 0));
    print_indices(p, m, op, "position", Type::I64);
}

/// `llvm.insertvalue %value, %container[1, 0] {..} : !llvm.struct<..>`
pub fn parse_insert_value(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let (value, (), container) = (p.operand()?, p.expect(",")?, p.operand()?);
    let (ty, member) = parse_member(p, op)?;
    op.add_operands(&[p.resolve(container, ty)?]);
    op.add_operands(&[p.resolve(value, member)?]);
    op.add_results(&[ty]);
    Ok(())
}

pub fn print_insert_value(p: &mut OpPrinter<'_>, m: &Module, op: Op) {
    p.text(" ");
    p.values(&[m.operand(op, 1), m.operand(op, 0)]);
    print_indices(p, m, op, "position", Type::I64);
}

/// `llvm.shufflevector %first, %second [0, -1] {..} : vector<4xf32>`
pub fn parse_shuffle(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let (first, (), second) = (p.operand()?, p.expect(",")?, p.operand()?);
    let (mask, start, ty) = parse_indices(p, op, "mask", Type::I32)?;
    let (length, element) = match as_vector(p.context(), ty) {
        _ if mask.is_empty() => {
            return Err(p.error_at(start, "a shuffle must pick at least one lane"));
        }
        Some((Dimension::Scalable(_), element)) => {
            (Dimension::Scalable(mask.len() as u64), element)
        }
        Some((_, element)) => (Dimension::Fixed(mask.len() as u64), element),
        None => return Err(p.error_at(start, "expected a vector of one dimension")),
    };
    op.add_operands(&[p.resolve(first, ty)?]);
    op.add_operands(&[p.resolve(second, ty)?]);
    op.add_results(&[p.context().intern_type(TypeKind::Vector([length].into(), element))]);
    Ok(())
}

pub fn print_shuffle(p: &mut OpPrinter<'_>, m: &Module, op: Op) {
    p.text(" ");
    p.values(m.operands(op));
    p.text(" ");
    print_indices(p, m, op, "mask", Type::I32);
}

/// `llvm.switch %value : i32, ^default(%a : i32) [1: ^one, 2: ^two(%a : i32)] {..}`
pub fn parse_switch(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let cx = p.context();
    let (value, (), start, ty) = (p.operand()?, p.expect(":")?, p.here(), p.ty()?);
    let width =
        cx.int_width(ty).ok_or_else(|| p.error_at(start, "expected a signless integer type"))?;
    p.expect(",")?;
    let (default, arguments) = p.successor_and_operands()?;
    op.add_successor(default);
    let (mut all_arguments, mut sizes) = (Vec::new(), Vec::new());
    let values = p.list("[", "]", |p| {
        let value = cx.wide_int_attr(ty, p.wide_integer(width)?);
        p.expect(":")?;
        let (destination, arguments) = p.successor_and_operands()?;
        op.add_successor(destination);
        sizes.push(arguments.len() as i64);
        all_arguments.extend(arguments);
        Ok(value)
    })?;
    op.add_operands(&[p.resolve(value, ty)?]);
    op.add_operands(&arguments);
    op.add_operands(&all_arguments);
    op.set(cx, "case_operand_segments", cx.dense_array_attr(Type::I32, &sizes));
    if !values.is_empty() {
        op.set(cx, "case_values", cx.dense_attr(cx.vector_type(values.len() as u64, ty), &values));
    }
    p.attr_dict(op)
}

pub fn print_switch(p: &mut OpPrinter<'_>, m: &Module, op: Op) {
    let switch = Switch::assume(op);
    // MLIR's parser rejects `%0#1` in a case, and cases that do not fit an `i64`.
    if switch.case_arguments(m).iter().any(|&argument| p.has_result_number(argument))
        || switch.cases(m).any(|(value, ..)| value.to_i64().is_none())
    {
        return p.use_generic_form();
    }
    p.text(" ");
    p.value(switch.value(m));
    p.text(" : ");
    p.ty(m.type_of(switch.value(m)));
    p.text(", ");
    p.successor_and_operands(switch.default_destination(m), switch.default_arguments(m));
    p.text(" [");
    for (index, (value, destination, arguments)) in switch.cases(m).enumerate() {
        p.text(if index == 0 { "" } else { "," });
        p.newline();
        p.display(format_args!("  {value}: "));
        p.successor_and_operands(destination, arguments);
    }
    p.newline();
    p.text("]");
    p.attr_dict(op, &["case_values", "case_operand_segments"]);
}
