//! Branches and `llvm.unreachable`.

use std::ops::Range;

use pebble_ir::definition::{ANY_TYPE, Effects, I1, I32ArrayAttr, INTEGER, Optional};
use pebble_ir::interfaces::{Branch, Known};
use pebble_ir::meaning::Core;
use pebble_ir::{Attr, AttrKind, Block, Diagnostic, Int, Module, Op, Traits, Value, define_op};

use super::attributes::{CaseValues, LoopAnnotation, Sizes};
use super::constant::element_count;
use super::metadata;
use super::syntax::instructions;
use super::type_rules::ANY;

define_op! {
    /// Branches to `destination`, passing it `arguments`.
    pub struct Br = "llvm.br" {
        operands { arguments: many(ANY) }
        options { loop_annotation("loop_annotation"): Optional<LoopAnnotation> }
        successors { destination: one }
        .traits(&[Traits::TERMINATOR])
        .effects(Effects::None)
        .format("$destination (`(` $arguments^ `:` type($arguments) `)`)? attr-dict")
        .successor_operands(|m, op, _| 0..m.operands(op).len())
        .interfaces(&[&Branch::ANY])
        .meaning(|m| {
            note_loop_promises(m);
            m.jump(m.successor(0));
        })
        .modelled(&["loop_annotation"])
    }
}

define_op! {
    /// Branches to the first block if `condition` is true, and to the second otherwise. A poison
    /// condition is undefined behavior.
    pub struct CondBr = "llvm.cond_br" {
        operands { condition: one(I1), true_arguments: many(ANY), false_arguments: many(ANY) }
        options {
            segments("operandSegmentSizes"): I32ArrayAttr,
            branch_weights("branch_weights"): Optional<I32ArrayAttr>,
            loop_annotation("loop_annotation"): Optional<LoopAnnotation>,
        }
        successors { true_destination: one, false_destination: one }
        .traits(&[Traits::TERMINATOR])
        .effects(Effects::None)
        .format(
            "$condition (`weights` `(` $branch_weights^ `)`)? `,` \
             $true_destination (`(` $true_arguments^ `:` type($true_arguments) `)`)? `,` \
             $false_destination (`(` $false_arguments^ `:` type($false_arguments) `)`)? attr-dict"
        )
        .successor_operands(|m, op, index| m.operand_range(op, index + 1))
        .verify(|m, op| verify_weights(m, op, CondBr(op).branch_weights(m).filter(|all| !all.is_empty())))
        .interfaces(&[&Branch::CONDITIONAL])
        .meaning(|m| {
            note_loop_promises(m);
            m.branch(m.operand(0).defined(), m.successor(0), m.successor(1));
        })
        .modelled(&["loop_annotation"])
        .descriptive(&["branch_weights"])
    }
}

/// Returns the annotation of the loop whose back edge is `branch`. As in MLIR, the lowering of an
/// `scf` loop stores it under the name `llvm.loop_annotation`.
pub fn loop_annotation(m: &Module, branch: Op) -> Option<Attr> {
    let stated =
        m.attr(branch, "loop_annotation").or_else(|| m.attr(branch, "llvm.loop_annotation"));
    stated.filter(|&it| metadata::is(m, it, &metadata::LOOP))
}

/// Records a claim if the loop's annotation promises progress or independent iterations. Its other
/// fields are only hints.
fn note_loop_promises(m: &Core<'_>) {
    let annotation = loop_annotation(m, m.op());
    let text = annotation.map(|it| m.show_attr(it)).unwrap_or_default();
    for (promise, value) in [("mustProgress", None), ("parallelAccesses", annotation)] {
        m.claim(m.bool(text.contains(promise)), (promise, value), &[]);
    }
}

fn verify_weights(m: &Module, op: Op, weights: Option<&[i64]>) -> Result<(), Diagnostic> {
    let Some(weights) = weights else { return Ok(()) };
    let (given, needed) = (weights.len(), m.successors(op).len());
    if given != needed {
        return Err(m.op_error(op, format!("has {given} branch weights for {needed} successors")));
    }
    Ok(())
}

define_op! {
    /// Branches to the block of the case that equals `value`, or to the default block if no case
    /// does. A poison `value` is undefined behavior.
    ///
    /// ```mlir
    /// llvm.switch %x : i32, ^default [
    ///   1: ^one,
    ///   2: ^two(%x : i32)
    /// ]
    /// ```
    pub struct Switch = "llvm.switch" {
        operands { value: one(INTEGER), default_arguments: many(ANY_TYPE), case_arguments: many(ANY_TYPE) }
        attributes {
            case_values("case_values"): Optional<CaseValues>,
            case_segments("case_operand_segments"): I32ArrayAttr,
        }
        options {
            segments("operandSegmentSizes"): I32ArrayAttr,
            branch_weights("branch_weights"): Optional<I32ArrayAttr>,
        }
        successors { default_destination: one, case_destinations: many }
        .traits(&[Traits::TERMINATOR])
        .effects(Effects::None)
        .successor_operands(switch_operands)
        .verify(verify_switch)
        .interfaces(&[&Branch::ANY.taken(taken_case).case_sizes("case_operand_segments")])
        .meaning(|m| {
            let cases = m.op_as::<Switch>().cases(m).zip(1..);
            let cases = cases.map(|((value, ..), index)| (value.clone(), m.successor(index)));
            m.switch(m.operand(0).defined(), cases, m.successor(0));
        })
        .modelled(&["case_values", "case_operand_segments"])
        .descriptive(&["branch_weights"])
        .hooks(instructions::parse_switch, instructions::print_switch)
    }
}

impl Switch {
    /// Each case's value, destination and arguments.
    pub fn cases(self, m: &Module) -> impl Iterator<Item = (&Int, Block, &[Value])> {
        let values = match self.case_values(m).map(|values| m.attr_kind(values)) {
            Some(AttrKind::Dense(_, values)) => &**values,
            _ => &[],
        };
        let cases = values.iter().cycle().zip(self.case_destinations(m)).zip(self.case_segments(m));
        cases.scan(self.case_arguments(m), |rest, ((&value, &destination), &size)| {
            Some((m.as_int(value)?, destination, rest.split_off(..size as usize)?))
        })
    }
}

fn taken_case(m: &Module, op: Op, known: Known<'_>) -> Option<usize> {
    let value = known_int(m, Switch(op).value(m), known)?;
    Some(Switch(op).cases(m).position(|case| *case.0 == value).map_or(0, |case| case + 1))
}

/// Returns the known integer value of `value`, at the width of its type. The attribute of an `llvm`
/// constant may have a different type.
pub(crate) fn known_int(m: &Module, value: Value, known: Known<'_>) -> Option<Int> {
    super::literal_int(m, known(value)?, m.scalar_width(m.type_of(value))?)
}

fn switch_operands(m: &Module, op: Op, index: usize) -> Range<usize> {
    let Some(case) = index.checked_sub(1) else { return m.operand_range(op, 1) };
    let all = m.operand_range(op, 2);
    if all.is_empty() {
        return all;
    }
    let sizes = m.attr(op, "case_operand_segments").expect("a required property");
    let starts = m.running_totals(sizes);
    all.start + starts[case] as usize..all.start + starts[case + 1] as usize
}

fn verify_switch(m: &Module, op: Op) -> Result<(), Diagnostic> {
    let switch = Switch(op);
    let (sizes, cases) = (switch.case_segments(m), switch.case_destinations(m).len());
    if sizes.len() != cases || !Sizes::add_up(sizes, switch.case_arguments(m).len()) {
        return Err(m.op_error(op, "has 'case_operand_segments' that do not fit its cases"));
    }
    let values_type = switch.case_values(m).and_then(|values| m.attr_type(values));
    let values = values_type.map_or(0, |ty| element_count(m, ty));
    if values != cases as u64 {
        return Err(m.op_error(op, format!("has {values} case values for {cases} destinations")));
    }
    if values_type.is_some_and(|ty| m.element_type(ty) != m.type_of(switch.value(m))) {
        return Err(m.op_error(op, "needs case values of the type that it switches on"));
    }
    verify_weights(m, op, switch.branch_weights(m))
}

define_op! {
    /// Undefined behavior if it is reached.
    pub struct Unreachable = "llvm.unreachable" {
        .traits(&[Traits::TERMINATOR])
        .format("attr-dict")
        .meaning(|m| m.undefined("'llvm.unreachable' is reached"))
    }
}
