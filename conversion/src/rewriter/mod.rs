//! The rewriter, through which a pattern makes all its edits.

mod adaptor;
mod finalize;
mod pending;
mod signatures;
mod symbols;
mod type_cache;

use std::ops::{Deref, DerefMut};

pub use adaptor::{Adaptor, ValueList};
use pebble_ir::definition::{Folded, RegionShape};
use pebble_ir::{Block, Builder, InsertPoint, Module, Op, OpState, Type, Value};
pub(crate) use pending::{Logged, Pending, Role};
use type_cache::ConverterId;

use crate::type_converter::Direction;
use crate::{MatchResult, Mismatch, Pattern, Refusal, TypeList};

/// The interface through which a pattern edits the IR. It dereferences to a [`Builder`], and
/// through that to the [`Module`]. The builder starts just before the pattern's root, with the
/// root's location.
///
/// In a conversion, replacements and erasures are deferred to the end. Until then, old operations
/// stay in their blocks and keep their operands, and [`Rewriter::converted`] returns a value's
/// replacement. Under the greedy driver they take effect immediately. Both drivers record every
/// edit.
///
/// A helper function that takes the [`Builder`] erases in the same way as the rewriter. One that
/// takes the [`Module`] always erases immediately.
pub struct Rewriter<'a> {
    builder: Builder<'a>,
    pending: &'a mut Pending,
    converter: ConverterId,
    /// A misuse of the rewriter. It fails the attempt even if the pattern returns `Ok`.
    fault: Option<Mismatch>,
}

impl Pending {
    /// Runs `pattern` on `op`. On an error, the caller must roll back the pattern's edits.
    #[inline]
    pub(crate) fn apply(
        &mut self,
        module: &mut Module,
        pattern: &Pattern,
        op: Op,
    ) -> Result<(), Refusal> {
        let converter = self.types.id(pattern.types());
        let mut rewriter = Rewriter {
            builder: Builder::before(module, op),
            pending: self,
            converter,
            fault: None,
        };
        if rewriter.pending.is_deferred {
            rewriter.builder.defer_erasures();
        }
        let mut operands = Adaptor::default();
        rewriter.convert_operands(op, &mut operands)?;
        if let Some(kept) = &mut rewriter.pending.adaptor {
            *kept = operands.all().into();
        }
        let log_len = rewriter.pending.log.len();
        let result = (pattern.body)(op, &operands, &mut rewriter);
        if !rewriter.erasures().is_empty() {
            rewriter.take_over_erasures();
        }
        rewriter.pending.revive_moved(&rewriter.builder, log_len);
        if let Some(index) = operands.misread() {
            let count = operands.get(index).len();
            let reason =
                format!("operand {index} became {count} values, and the pattern takes one");
            return Err(Refusal::Mismatch(reason.into()));
        }
        result.and(rewriter.fault.map_or(Ok(()), Err)).map_err(Refusal::Mismatch)
    }

    /// Replaces `op` with the result of its fold. On an error, the caller must roll back.
    pub(crate) fn apply_fold(
        &mut self,
        module: &mut Module,
        op: Op,
        folded: &Folded,
    ) -> Result<(), Refusal> {
        let Folded::Results(results) = folded else { return Ok(()) };
        let builder = Builder::before(module, op);
        let mut rewriter =
            Rewriter { builder, pending: self, converter: ConverterId::NONE, fault: None };
        let values = results
            .iter()
            .enumerate()
            .map(|(index, &result)| rewriter.builder.materialize(op, index, result));
        let values: Option<ValueList> = values.collect();
        let values = values
            .ok_or_else(|| Refusal::Mismatch("its dialect cannot build the constant".into()))?;
        rewriter.replace_op(op, &values);
        rewriter.fault.map_or(Ok(()), |fault| Err(Refusal::Mismatch(fault)))
    }
}

impl Rewriter<'_> {
    /// Creates an operation at the insertion point.
    #[inline]
    pub fn create(&mut self, state: OpState) -> Op {
        self.builder.create(state)
    }

    /// Creates an operation with one result, and returns that result.
    #[inline]
    pub fn value(&mut self, state: OpState) -> Value {
        self.builder.value(state)
    }

    /// Moves the insertion point to `point`.
    #[inline]
    pub fn go_to(&mut self, point: InsertPoint) {
        self.builder.go_to(point);
    }

    /// Moves the insertion point to the end of `block`.
    #[inline]
    pub fn go_to_end(&mut self, block: Block) {
        self.builder.go_to_end(block);
    }

    pebble_ir::__forward_edits!(builder);

    /// Replaces each result of `op` with the corresponding one of `values`, and erases `op`.
    #[inline]
    pub fn replace_op(&mut self, op: impl Into<Op>, values: &[Value]) {
        self.replace_results(op.into(), values);
    }

    fn replace_results(&mut self, op: Op, values: &[Value]) {
        self.replace_op_n(op, values.iter().map(std::slice::from_ref));
    }

    /// Creates an operation, and replaces `op` with its results.
    #[inline]
    pub fn replace_op_with(&mut self, op: impl Into<Op>, state: OpState) -> Op {
        let new = self.create(state);
        self.replace_with_results_of(op.into(), new);
        new
    }

    fn replace_with_results_of(&mut self, op: Op, new: Op) {
        self.replace_op_n(op, self.results(new).iter().map(|result| [result]));
    }

    /// Replaces the results of `op` with `values`, and erases `op`. Each result takes as many
    /// values as the type converter gives types for it.
    pub fn replace_op_split(&mut self, op: impl Into<Op>, mut values: &[Value]) -> MatchResult {
        let (op, mut groups) = (op.into(), smallvec::SmallVec::<[&[Value]; 4]>::new());
        for result in self.results(op).iter() {
            let count = self.convert_type_n(self.type_of(result))?.len();
            groups
                .push(values.split_off(..count).ok_or("it gives too few values for the results")?);
        }
        if !values.is_empty() {
            return Err("it gives too many values for the results".into());
        }
        self.replace_op_n(op, groups);
        Ok(())
    }

    /// Replaces each result of `op` with a group of none, one or several values, and erases `op`.
    pub fn replace_op_n<G: AsRef<[Value]>>(
        &mut self,
        op: impl Into<Op>,
        groups: impl IntoIterator<Item = G>,
    ) {
        let op = op.into();
        let results = self.results(op);
        let mut given = 0;
        for group in groups {
            if given < results.len() {
                self.substitute(results.get(given), group.as_ref());
            }
            given += 1;
        }
        self.remove_replaced(op, given);
    }

    /// Erases `op`, for whose results `given` replacements have been recorded.
    fn remove_replaced(&mut self, op: Op, given: usize) {
        if given != self.results(op).len() {
            let (name, count) = (self.name_of(op), self.results(op).len());
            self.fault =
                Some(format!("it replaces the {count} results of '{name}' with {given}").into());
        }
        if self.pending.is_deferred {
            self.pending.kill(&self.builder, op, self.converter);
        } else {
            self.builder.erase_op(op);
        }
    }

    /// Erases `op` and everything nested in it. No surviving operation may use its results.
    #[inline]
    pub fn erase_op(&mut self, op: impl Into<Op>) {
        self.replace_with_nothing(op.into());
    }

    fn replace_with_nothing(&mut self, op: Op) {
        self.replace_op_n(op, self.results(op).iter().map(|_| []));
    }

    /// Turns the erasures that the pattern requested through its builder into deferred erasures.
    #[cold]
    fn take_over_erasures(&mut self) {
        for op in self.erasures().to_vec() {
            if self.is_live(op) && !self.pending.is_dead(op) {
                let unmapped =
                    self.results(op).iter().filter(|&it| self.pending.resolve_one(it) == Some(it));
                unmapped
                    .collect::<ValueList>()
                    .into_iter()
                    .for_each(|result| self.substitute(result, &[]));
                self.pending.kill(&self.builder, op, self.converter);
            }
        }
    }

    /// Replaces all uses of `old` with `new`.
    pub fn replace_value(&mut self, old: Value, new: Value) {
        if old != new {
            self.replace_value_n(old, &[new]);
        }
    }

    /// Replaces all uses of `old` with none, one or several values.
    pub fn replace_value_n(&mut self, old: Value, new: &[Value]) {
        self.substitute(old, new);
        if self.pending.is_deferred {
            self.pending.log.push(Logged::ReplacedValue(old, self.converter));
        }
    }

    #[inline]
    fn substitute(&mut self, old: Value, new: &[Value]) {
        if self.pending.is_deferred {
            if !self.pending.map(old, new) {
                self.fault =
                    Some("it replaces a value with one that stands for that same value".into());
            }
        } else if let [new] = *new {
            self.builder.replace_all_uses(old, new);
        } else if !new.is_empty() {
            self.fault = Some("only a conversion can replace one value with several".into());
        }
    }

    /// Moves the operations of `block` to `point`, replaces the block's arguments with `arguments`,
    /// and erases the block.
    pub fn inline_block(&mut self, block: Block, point: InsertPoint, arguments: &[Value]) {
        let old = ValueList::from_slice(self.arguments(block));
        if old.len() != arguments.len() {
            let (count, given) = (old.len(), arguments.len());
            self.fault =
                Some(format!("it inlines a block of {count} arguments with {given}").into());
        }
        for (old, &new) in old.into_iter().zip(arguments) {
            self.replace_value(old, new);
        }
        match point {
            InsertPoint::End(head) => self.builder.merge_blocks(head, block),
            InsertPoint::Before(_) => self.builder.move_ops(block, point),
        }
        self.builder.erase_block(block);
    }

    /// Fails unless the region that contains `op` may have several blocks. For example, a function
    /// body may, but a region of `scf.if` may not.
    #[inline]
    pub fn require_branches(&self, op: impl Into<Op>) -> MatchResult {
        let owner = self.parent_op(op).ok_or("it needs a branch, and is in no region")?;
        if self.definition(owner).regions.iter().all(|region| region.shape == RegionShape::Any) {
            return Ok(());
        }
        Err(format!("it needs a branch, which '{}' cannot hold", self.name_of(owner)).into())
    }

    /// Returns whether `op` was replaced or erased. It may still be in its block.
    #[inline]
    pub fn is_replaced(&self, op: impl Into<Op>) -> bool {
        let op = op.into();
        !self.is_live(op) || self.pending.is_dead(op) || self.erasures().contains(&op)
    }

    /// Creates a mismatch. `reason` is called only in a conversion, since the greedy driver never
    /// shows it.
    pub(crate) fn mismatch(&self, reason: impl FnOnce() -> String) -> Mismatch {
        if self.pending.is_deferred { reason().into() } else { "it does not match".into() }
    }

    /// Returns the bit width of `index` at run time. Constants of `index` are always stored in 64
    /// bits.
    pub fn index_width(&self) -> u32 {
        self.pending.index_width
    }

    /// Converts `ty` with the pattern's type converter. Fails unless the result is exactly one
    /// type.
    #[inline]
    pub fn convert_type(&mut self, ty: Type) -> Result<Type, Mismatch> {
        match self.pending.types.one(&self.builder, self.converter, ty) {
            Some(converted) => Ok(converted),
            None => {
                let count = self.convert_type_n(ty)?.len();
                Err(format!(
                    "{} becomes {count} types, and the pattern takes one",
                    self.show_type(ty)
                )
                .into())
            }
        }
    }

    /// Converts `ty` with the pattern's type converter, to any number of types.
    pub fn convert_type_n(&mut self, ty: Type) -> Result<TypeList, Mismatch> {
        let converted = self.pending.types.all(&self.builder, self.converter, ty);
        converted.ok_or_else(|| format!("the type {} has no conversion", self.show_type(ty)).into())
    }

    /// Converts each of `types`, and concatenates the results.
    pub fn convert_types(&mut self, types: &[Type]) -> Result<TypeList, Mismatch> {
        types.iter().try_fold(TypeList::new(), |mut all, &ty| {
            all.extend(self.convert_type_n(ty)?);
            Ok(all)
        })
    }

    /// Converts the result types of `op`, and concatenates the results.
    pub fn converted_result_types(&mut self, op: impl Into<Op>) -> Result<TypeList, Mismatch> {
        self.convert_types(&self.result_types(op).collect::<TypeList>())
    }

    /// Converts the type of the single result of `op`.
    #[inline]
    pub fn converted_result_type(&mut self, op: impl Into<Op>) -> Result<Type, Mismatch> {
        self.convert_type(self.type_of(self.result(op, 0)))
    }

    /// Returns the replacement of `value`, with the types that the pattern's type converter gives
    /// it. Inserts a cast if the producer of `value` is not converted yet.
    pub fn converted(&mut self, value: Value) -> Result<ValueList, Mismatch> {
        if self.converter == ConverterId::NONE {
            return Ok(self.pending.resolve(value));
        }
        let types = self.convert_type_n(self.type_of(value))?;
        let made_for = (Direction::Target, self.converter, self.current_location());
        Ok(self.pending.materialize(&mut self.builder, value, &types, made_for))
    }

    #[inline]
    fn convert_operands(&mut self, op: Op, operands: &mut Adaptor) -> Result<(), Refusal> {
        let (module, pending) = (&*self.builder, &mut *self.pending);
        if !pending.is_deferred && self.converter == ConverterId::NONE {
            module.operands(op).iter().for_each(|&value| operands.push_one(value));
            return Ok(());
        }
        for &value in module.operands(op) {
            let wanted = pending.types.one(module, self.converter, module.type_of(value));
            match pending.resolve_one(value) {
                Some(latest) if wanted == Some(module.type_of(latest)) => operands.push_one(latest),
                _ => return self.convert_remaining_operands(op, operands),
            }
        }
        Ok(())
    }

    /// Continues from the first operand that needs a cast or was not converted to exactly one
    /// value.
    #[inline(never)]
    fn convert_remaining_operands(
        &mut self,
        op: Op,
        operands: &mut Adaptor,
    ) -> Result<(), Refusal> {
        for index in operands.all().len()..self.operands(op).len() {
            let value = self.operand(op, index);
            let ty = self.type_of(value);
            let values =
                self.converted(value).map_err(|_| Refusal::UnconvertibleOperand(index, ty))?;
            operands.push(self.builder.operands(op), index, &values);
        }
        Ok(())
    }
}

impl<'a> Deref for Rewriter<'a> {
    type Target = Builder<'a>;

    #[inline]
    fn deref(&self) -> &Builder<'a> {
        &self.builder
    }
}

impl DerefMut for Rewriter<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}
