//! Facts about an op that are derived from its meaning.

use super::code::{Body, Inst, Terminator, Translator};
use super::{Environment, Scalar, Val};
use crate::{AttrKind, Module, Op, Value};

/// What an op may do, for any values of its non-constant operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Behavior {
    /// Whether the op only computes results and never has undefined behavior, so it may run
    /// anywhere.
    pub is_speculatable: bool,
    /// Whether the op may trap, which reports its position.
    pub may_trap: bool,
}

impl Behavior {
    /// Returns the behavior of `op`, or `None` if it has no meaning, or has regions or successors.
    pub fn of(module: &Module, op: Op, index_width: u32) -> Option<Behavior> {
        let is_alone = module.regions(op).is_empty() && module.successors(op).is_empty();
        module.definition(op).meaning.filter(|_| is_alone)?;
        let body = translate_alone(module, op, index_width);
        let ends = || body.blocks.iter().map(|block| &block.end.0);
        if ends().any(|end| matches!(end, Terminator::Unsupported(_))) {
            return None;
        }
        let only_computes = |inst: &Inst| match inst {
            Inst::Mark(mark) => !mark.is_event,
            _ => inst.is_pure() || matches!(inst, Inst::InexactIf(..)),
        };
        let goes_on = body.blocks.iter().enumerate().all(|(index, block)| match &block.end.0 {
            Terminator::Return(_) => true,
            // Without back edges there is no loop.
            end => end.edges().map(|edge| edge.target.0 as usize).min() > Some(index),
        });
        let mut insts = body.blocks.iter().flat_map(|block| &block.insts);
        Some(Behavior {
            is_speculatable: goes_on && insts.all(|(inst, _)| only_computes(inst)),
            may_trap: ends().any(|end| matches!(end, Terminator::Trap(_))),
        })
    }
}

fn translate_alone(module: &Module, op: Op, index_width: u32) -> Body {
    let is_number = |value: Value| {
        module.constant_value(value).is_some_and(|it| {
            matches!(
                module.attr_kind(it),
                AttrKind::Integer(..) | AttrKind::Float(..) | AttrKind::Dense(..)
            )
        })
    };
    let translator = Translator::new(module, Environment { index_width, ..Environment::default() });
    translator.body(op, &[], |m| {
        for &operand in module.operands(op) {
            match module
                .defining_op(operand)
                .filter(|&it| is_number(operand) && module.definition(it).meaning.is_some())
            {
                Some(constant) => m.translate_op(constant),
                None => m.run(op, || {
                    let shape = m.value_shape(module.type_of(operand));
                    let any = Val::build(m.code, &shape, |sort| Scalar::fresh(m.code, sort));
                    m.values.borrow_mut().insert(operand, any);
                }),
            }
        }
        if m.is_open() {
            m.translate_op(op);
        }
        if m.is_open() {
            m.end(Terminator::Return(Default::default()));
        }
    })
}
