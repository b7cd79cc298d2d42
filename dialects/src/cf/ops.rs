//! The operations of `cf`, with their verifiers.

use std::ops::Range;

use pebble_ir::definition::{
    ANY_TYPE, AttrForm, Effects, I1, I32ArrayAttr, Optional, StringAttr, TypeRule,
};
use pebble_ir::interfaces::{Branch, Known};
use pebble_ir::meaning::{Output, Stream};
use pebble_ir::{
    Attr, AttrKind, Block, Context, Diagnostic, Dimension, Int, Module, Op, OpKind, OpState,
    Traits, Type, TypeKind, Value, define_op, define_property,
};

use super::syntax;

/// A block to branch to, and the values for its arguments.
pub type Edge<'a> = (Block, &'a [Value]);

define_op! {
    /// Branches to a block, passing the operands as its arguments.
    ///
    /// ```mlir
    /// cf.br ^next(%a : i32)
    /// ```
    pub struct Br = "cf.br" {
        operands { dest_operands: many(ANY_TYPE) }
        successors { dest: one }
        .traits(&[Traits::TERMINATOR])
        .effects(Effects::None)
        .format("$dest (`(` $dest_operands^ `:` type($dest_operands) `)`)? attr-dict")
        .successor_operands(|module, op, _| 0..module.operands(op).len())
        .interfaces(&[&Branch::ANY])
        .meaning(|m| m.jump(m.successor(0)))
    }
}

define_op! {
    /// Branches to the first block if the condition is true, and to the second otherwise. The
    /// optional weights give the relative likelihood of each branch.
    ///
    /// ```mlir
    /// cf.cond_br %c, ^yes(%a : i32), ^no
    /// ```
    pub struct CondBr = "cf.cond_br" {
        operands { condition: one(I1), true_operands: many(ANY_TYPE), false_operands: many(ANY_TYPE) }
        options {
            branch_weights("branch_weights"): Optional<I32ArrayAttr>,
            segments("operandSegmentSizes"): I32ArrayAttr,
        }
        successors { true_dest: one, false_dest: one }
        .traits(&[Traits::TERMINATOR])
        .effects(Effects::None)
        .format("$condition (`weights` `(` $branch_weights^ `)`)? `,`
            $true_dest (`(` $true_operands^ `:` type($true_operands) `)`)? `,`
            $false_dest (`(` $false_operands^ `:` type($false_operands) `)`)? attr-dict")
        .successor_operands(|module, op, successor| module.operand_range(op, successor + 1))
        .verify(verify_weights)
        .descriptive(&["branch_weights"])
        .interfaces(&[&Branch::CONDITIONAL])
        .meaning(|m| m.branch(m.operand(0).defined(), m.successor(0), m.successor(1)))
    }
}

impl CondBr {
    /// Describes a `cf.cond_br` with the given true and false edges.
    pub fn between(condition: Value, if_true: Edge<'_>, if_false: Edge<'_>) -> OpState {
        CondBr::new(condition, if_true.1, if_false.1, if_true.0, if_false.0)
    }
}

fn verify_weights(module: &Module, op: Op) -> Result<(), Diagnostic> {
    let message = match CondBr::assume(op).branch_weights(module) {
        Some([0, 0]) => "branch weights cannot all be zero".to_owned(),
        None | Some([] | [_, _]) => return Ok(()),
        Some(weights) => format!(
            "expects number of branch weights to match number of successors: {} vs 2",
            weights.len()
        ),
    };
    Err(Diagnostic::error(module.location(op), message))
}

const ANY_INTEGER: TypeRule =
    TypeRule::new("an integer", |cx, ty| matches!(cx.type_kind(ty), TypeKind::Integer(..)));

define_property! {
    /// A `dense<...>` of integers.
    pub struct IntegerElementsAttr("integer elements", AttrForm::Any) -> Attr = |cx, attr| {
        matches!(cx.attr_kind(attr), &AttrKind::Dense(ty, _)
            if (ANY_INTEGER.accepts)(cx, cx.element_type(ty))).then_some(attr)
    };
}

define_op! {
    /// Branches to the block of the first case that equals the flag, or to the default block if no
    /// case does.
    ///
    /// ```mlir
    /// cf.switch %flag : i32, [
    ///   default: ^other,
    ///   42: ^answer(%a : i32)
    /// ]
    /// ```
    pub struct Switch = "cf.switch" {
        operands { flag: one(ANY_INTEGER), default_operands: many(ANY_TYPE), case_operands: many(ANY_TYPE) }
        attributes { case_operand_segments("case_operand_segments"): I32ArrayAttr }
        options {
            case_values("case_values"): Optional<IntegerElementsAttr>,
            segments("operandSegmentSizes"): I32ArrayAttr,
        }
        successors { default_dest: one, case_dests: many }
        .traits(&[Traits::TERMINATOR])
        .effects(Effects::None)
        .hooks(syntax::parse_switch, syntax::print_switch)
        .successor_operands(switch_operands)
        .verify(verify_switch)
        .modelled(&["case_operand_segments", "case_values"])
        .interfaces(&[&Branch::ANY.taken(taken_case).case_sizes("case_operand_segments")])
        .meaning(|m| {
            let cases = m.op_as::<Switch>().cases(m).zip(1..);
            let jumps = cases.map(|((value, _), index)| (value.clone(), m.successor(index)));
            m.switch(m.operand(0).defined(), jumps, m.successor(0));
        })
    }
}

impl Switch {
    /// Describes a switch with the given cases. Each case value must be as wide as `flag`.
    pub fn with_cases<'a>(
        module: &Module,
        flag: Value,
        default: Edge<'_>,
        cases: impl IntoIterator<Item = (Int, Edge<'a>)>,
    ) -> OpState {
        let ty = module.type_of(flag);
        let (mut values, mut dests, mut operands, mut sizes) = (vec![], vec![], vec![], vec![]);
        for (value, (dest, arguments)) in cases {
            values.push(module.wide_int_attr(ty, value));
            dests.push(dest);
            operands.extend_from_slice(arguments);
            sizes.push(arguments.len() as i64);
        }
        let sizes = module.dense_array_attr(Type::I32, &sizes);
        Switch::new(flag, default.1, &operands, sizes, default.0, &dests)
            .with("case_values", case_values(module, ty, &values))
    }

    /// The edge that is taken if no case matches.
    pub fn default_edge(self, module: &Module) -> Edge<'_> {
        (self.default_dest(module), self.default_operands(module))
    }

    /// The value of the case at index `case`.
    pub(super) fn case_value(self, module: &Module, case: usize) -> Option<&Int> {
        let AttrKind::Dense(_, values) = module.attr_kind(self.case_values(module)?) else {
            return None;
        };
        // A splat stores a single element for all cases.
        module.as_int(*values.get(case).or(values.first())?)
    }

    /// The value and edge of each case.
    pub fn cases(self, module: &Module) -> impl Iterator<Item = (&Int, Edge<'_>)> {
        let values = (0..).map_while(move |case| self.case_value(module, case));
        let mut rest = self.case_operands(module);
        let operands = (self.case_operand_segments(module).iter())
            .map_while(move |&size| rest.split_off(..size as usize));
        values.zip(self.case_dests(module).iter().copied().zip(operands))
    }
}

/// Returns the `case_values` property for `values`, or `None` if there are no cases.
pub(super) fn case_values(context: &Context, ty: Type, values: &[Attr]) -> Option<Attr> {
    let vector = || context.vector_type(values.len() as u64, ty);
    (!values.is_empty()).then(|| context.dense_attr(vector(), values))
}

fn taken_case(module: &Module, op: Op, known: Known<'_>) -> Option<usize> {
    let switch = Switch::assume(op);
    let flag = crate::llvm::known_int(module, switch.flag(module), known)?;
    Some(switch.cases(module).position(|case| *case.0 == flag).map_or(0, |case| case + 1))
}

fn switch_operands(module: &Module, op: Op, successor: usize) -> Range<usize> {
    let Some(case) = successor.checked_sub(1) else { return module.operand_range(op, 1) };
    let all = module.operand_range(op, 2);
    if all.is_empty() {
        return all;
    }
    let sizes = module.attr(op, "case_operand_segments");
    let ends = sizes.map_or(&[][..], |sizes| module.running_totals(sizes));
    all.start + ends[case] as usize..all.start + ends[case + 1] as usize
}

fn verify_switch(module: &Module, op: Op) -> Result<(), Diagnostic> {
    let switch = Switch::assume(op);
    let (sizes, dests) = (switch.case_operand_segments(module), switch.case_dests(module).len());
    if sizes.len() != dests
        || sizes.iter().any(|&size| size < 0)
        || sizes.iter().sum::<i64>() as usize != switch.case_operands(module).len()
    {
        let message = "'case_operand_segments' must give the number of operands of each case";
        return Err(module.op_error(op, message));
    }
    let values = switch.case_values(module).and_then(|values| module.attr_type(values));
    let flag = module.type_of(switch.flag(module));
    if let Some(element) = values.map(|ty| module.element_type(ty)).filter(|&ty| ty != flag) {
        let (flag, element) = (module.show_type(flag), module.show_type(element));
        let message = format!("'flag' type ('{flag}') should match case value type ('{element}')");
        return Err(module.op_error(op, message));
    }
    let count = values.and_then(|ty| module.shape(ty)).map_or(0, |shape| {
        shape.iter().fold(1, |count: u64, dimension| match *dimension {
            Dimension::Fixed(size) | Dimension::Scalable(size) => count.saturating_mul(size),
            Dimension::Dynamic => 0,
        })
    });
    if count != dests as u64 {
        let message = format!(
            "number of case values ({count}) should match number of case destinations ({dests})"
        );
        return Err(module.op_error(op, message));
    }
    Ok(())
}

define_op! {
    /// If the condition is false, prints the message (up to its first zero byte) and a newline, and
    /// then aborts the program.
    ///
    /// ```mlir
    /// cf.assert %in_range, "index out of range"
    /// ```
    pub struct Assert = "cf.assert" {
        operands { condition: one(I1) }
        attributes { message("msg"): StringAttr }
        .modelled(&["msg"])
        .format("$condition `,` $msg attr-dict")
        .meaning(|m| {
            m.when(m.operand(0).defined().eq(0), || {
                let message = m.bytes(m.op_as::<Assert>().message(m));
                let text = message.split(|&byte| byte == 0).next().unwrap_or_default();
                m.write(Stream::Stdout, Output::Bytes(&[text, b"\n"].concat()));
                m.abort();
            });
        })
    }
}
