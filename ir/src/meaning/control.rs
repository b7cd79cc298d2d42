//! Control flow in meanings: branches between blocks, and into and out of regions.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::code::{BlockId, Edge, Inst, Parameter, Regs, Terminator};
use super::{Core, Scalar, Shape, Term, Val};
use crate::{Block, Int, Region};

/// A jump target that receives values.
#[derive(Clone, Copy, Debug)]
pub struct Label {
    index: usize,
    block: BlockId,
}

/// A [`Label`] and the values to pass to it.
pub struct Jump(Edge);

impl Label {
    /// Returns a jump to this label that passes `values`.
    pub fn with(self, values: &[Val<'_>]) -> Jump {
        Jump(Edge { target: self.block, args: registers(values) })
    }
}

pub(super) fn registers(values: &[Val<'_>]) -> Regs {
    values.iter().flat_map(Val::scalars).flat_map(|scalar| scalar.slot().parts()).collect()
}

/// Where control goes on leaving a region.
#[derive(Clone, Copy)]
pub(super) enum Exit {
    Return,
    To(Label),
}

#[derive(Default)]
pub(super) struct Labels<'m> {
    /// The values that each label receives.
    params: Vec<Vec<Val<'m>>>,
    of_block: FxHashMap<Block, Label>,
    untranslated: VecDeque<(Block, Label, Exit)>,
}

impl<'m> Core<'m> {
    /// Creates a label that receives one value of each shape. Use [`resume`](Self::resume) to emit
    /// its code.
    pub fn label(&self, shapes: impl IntoIterator<Item = Shape>) -> Label {
        let block = self.code.borrow_mut().block();
        let params = self.add_params(block, shapes);
        let all = &mut self.labels.borrow_mut().params;
        all.push(params);
        Label { index: all.len() - 1, block }
    }

    /// Creates a label that receives values of the same shapes as `values`.
    pub fn label_like(&self, values: &[Val<'m>]) -> Label {
        self.label(values.iter().map(|value| value.shape.clone()))
    }

    pub(super) fn add_params(
        &self,
        block: BlockId,
        shapes: impl IntoIterator<Item = Shape>,
    ) -> Vec<Val<'m>> {
        let fresh = |shape| Val::build(self.code, &shape, |sort| Scalar::fresh(self.code, sort));
        let params: Vec<_> = shapes.into_iter().map(fresh).collect();
        registers(&params).into_iter().for_each(|reg| self.code.borrow_mut().add_param(block, reg));
        params
    }

    /// Continues emitting code at `label`, and returns the values that it receives. The current
    /// block must have ended.
    pub fn resume(&self, label: Label) -> Vec<Val<'m>> {
        self.require(!self.is_open(), "it resumes at a label without having jumped");
        self.code.borrow_mut().switch_to(label.block);
        self.labels.borrow().params[label.index].clone()
    }

    fn block_label(&self, block: Block, exit: Exit) -> Label {
        if let Some(&label) = self.labels.borrow().of_block.get(&block) {
            return label;
        }
        let label = self.label(self.argument_types(block).map(|ty| self.value_shape(ty)));
        // Do not cache a block whose arguments have no meaning, so that every op that jumps to it
        // fails.
        if !self.code.borrow().has_fault() {
            let labels = &mut *self.labels.borrow_mut();
            labels.of_block.insert(block, label);
            labels.untranslated.push_back((block, label, exit));
        }
        label
    }

    pub(super) fn enter_next_block(&self) -> Option<Block> {
        let (block, label, exit) = self.labels.borrow_mut().untranslated.pop_front()?;
        let arguments = self.resume(label);
        self.values.borrow_mut().extend(self.arguments(block).iter().copied().zip(arguments));
        self.exit.set(exit);
        Some(block)
    }

    /// Returns the jump to the op's successor at `index`, with the operands that the op passes to
    /// it.
    pub fn successor(&self, index: usize) -> Jump {
        let label = self.block_label(self.successors(self.op())[index], self.exit.get());
        label.with(&self.values(self.successor_operands(self.op(), index).unwrap_or(&[])))
    }

    /// Returns the entry label of the op's region at `index`. When the region is
    /// [left](Self::leave), control goes to `exit`.
    ///
    /// For an empty region this returns `exit` itself. Call it at most once for each region.
    pub fn region(&self, index: usize, exit: Label) -> Label {
        self.nested_region(self.regions(self.op())[index], exit)
    }

    /// Like [`region`](Self::region), for a region of any op that is nested in this one.
    pub fn nested_region(&self, region: Region, exit: Label) -> Label {
        self.entry(region, Exit::To(exit)).unwrap_or(exit)
    }

    pub(super) fn entry(&self, region: Region, exit: Exit) -> Option<Label> {
        let block = self.first_block(region)?;
        self.require(
            !self.labels.borrow().of_block.contains_key(&block),
            "it asks for one region twice",
        );
        Some(self.block_label(block, exit))
    }

    /// Ends the block with a jump.
    pub fn jump(&self, to: Jump) {
        self.end(Terminator::Jump(to.0));
    }

    /// Ends the block with one of two jumps.
    pub fn branch(&self, condition: Term<'m>, then: Jump, otherwise: Jump) {
        match (condition.reg_of(super::Sort::BOOL), condition.known()) {
            (_, Some(0)) => self.jump(otherwise),
            (_, Some(_)) => self.jump(then),
            (condition, None) => self.end(Terminator::Branch(condition, then.0, otherwise.0)),
        }
    }

    /// Ends the block with the jump of the first case equal to `value`, or else with `default`.
    ///
    /// Each case is sign-extended or truncated to the width of `value`.
    pub fn switch(
        &self,
        value: Term<'m>,
        cases: impl IntoIterator<Item = (Int, Jump)>,
        default: Jump,
    ) {
        let width = value.width();
        let cases =
            cases.into_iter().map(|(case, jump)| (case.resize_signed(width), jump.0)).collect();
        self.end(Terminator::Switch(value.reg_of(super::Sort::Bits(width)), cases, default.0));
    }

    /// Ends the block by leaving its region with these values: a return, or a yield to the parent op.
    pub fn leave(&self, values: &[Val<'m>]) {
        let Exit::To(label) = self.exit.get() else {
            let sorts = values.iter().flat_map(Val::scalars).map(|scalar| scalar.value.sort());
            self.require(
                sorts.eq(Parameter::sorts(self.returns)),
                "it does not fit the function's results",
            );
            let values = self.through(self.epilogue.get(), values.to_vec());
            self.check_noundef(self.returns, &values, "poison is returned as a noundef result");
            return self.end(Terminator::Return(registers(&values)));
        };
        self.jump(label.with(values));
    }

    pub(super) fn check_noundef(
        &self,
        params: &[Parameter],
        values: &[Val<'m>],
        why: &'static str,
    ) {
        let checked = params.iter().zip(values).filter(|(param, _)| param.noundef);
        checked
            .flat_map(|(_, value)| value.scalars())
            .for_each(|scalar| self.undefined_if(scalar.poison, why));
    }

    /// Calls `build` to emit code that runs only when `condition` holds. That code may end its
    /// block.
    pub fn when(&self, condition: Term<'m>, build: impl FnOnce()) {
        match condition.known() {
            Some(0) => return,
            Some(_) => return build(),
            None => {}
        }
        let (then, done) = (self.label([]), self.label([]));
        self.branch(condition, then.with(&[]), done.with(&[]));
        self.resume(then);
        build();
        self.jump(done.with(&[]));
        self.resume(done);
    }

    /// Emits undefined behavior when `condition` holds. `why` is shown to the user.
    pub fn undefined_if(&self, condition: Term<'m>, why: &'static str) {
        condition.guard(|condition| Inst::UndefinedIf(condition, why));
    }

    /// Declares that the op does something that is not modelled when `condition` holds. An
    /// interpreter continues, and a check answers unknown. `why` is shown to the user.
    pub fn inexact_if(&self, condition: Term<'m>, why: &'static str) {
        self.is_inexact.set(self.is_inexact.get() || condition.known() != Some(0));
        condition.guard(|condition| Inst::InexactIf(condition, why));
    }

    /// Ends the block with undefined behavior. `why` is shown to the user.
    pub fn undefined(&self, why: &'static str) {
        self.end(Terminator::Undefined(why));
    }
}
