//! Folding: simplifying one operation without making new ones.

use std::ops::{Deref, DerefMut};

use smallvec::{SmallVec, smallvec};

use crate::{Attr, Builder, Module, Op, Traits, Type, Value};

/// An operation's fold. It gives nothing, and changes nothing, when it does not apply.
pub type FoldFn = fn(&mut Folder<'_>) -> Option<Folded>;

/// What a fold made of an operation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Folded {
    /// The operation itself was changed to a simpler one.
    InPlace,
    /// These stand for its results.
    Results(SmallVec<[FoldValue; 2]>),
}

/// What one result folds to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldValue {
    /// A value that exists.
    Value(Value),
    /// A constant, which the operation's dialect will build.
    Constant(Attr),
}

impl From<Value> for FoldValue {
    fn from(value: Value) -> FoldValue {
        FoldValue::Value(value)
    }
}

impl From<Attr> for FoldValue {
    fn from(constant: Attr) -> FoldValue {
        FoldValue::Constant(constant)
    }
}

impl<T: Into<FoldValue>> From<T> for Folded {
    fn from(result: T) -> Folded {
        Folded::Results(smallvec![result.into()])
    }
}

/// The module as a fold sees it. A fold may edit its own operation and no other.
pub struct Folder<'a> {
    module: &'a mut Module,
    op: Op,
    index_width: u32,
}

impl Folder<'_> {
    /// The operation being folded.
    #[inline]
    pub fn op(&self) -> Op {
        self.op
    }

    /// Its operand at `index`.
    #[inline]
    pub fn input(&self, index: usize) -> Value {
        self.module.operand(self.op, index)
    }

    /// Its operand at `index`, if that is a constant.
    #[inline]
    pub fn constant(&self, index: usize) -> Option<Attr> {
        self.module.constant_value(self.input(index))
    }

    /// The type of its first result.
    #[inline]
    pub fn result_type(&self) -> Type {
        self.module.type_of(self.module.result(self.op, 0))
    }

    /// The bits in an `index` when the program runs. Its constants are stored in 64 regardless.
    pub fn index_width(&self) -> u32 {
        self.index_width
    }
}

impl Deref for Folder<'_> {
    type Target = Module;

    #[inline]
    fn deref(&self) -> &Module {
        self.module
    }
}

impl DerefMut for Folder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Module {
        self.module
    }
}

impl Module {
    /// Folds `op` one step: by its own fold, or else by moving a commutative operation's constant
    /// to the right. An operation that folds to its own result counts as not folding.
    #[inline]
    pub fn fold(&mut self, op: Op, index_width: u32) -> Option<Folded> {
        let definition = self.definition(op);
        let folded =
            definition.fold.and_then(|fold| fold(&mut Folder { module: self, op, index_width }));
        if let Some(Folded::Results(results)) = &folded {
            let is_own = |result: &FoldValue| match *result {
                FoldValue::Value(value) => self.defining_op(value) == Some(op),
                FoldValue::Constant(_) => false,
            };
            if !results.iter().any(is_own) {
                return folded;
            }
        } else if folded.is_some() {
            return folded;
        }
        if definition.traits.contains(Traits::COMMUTATIVE)
            && let &[left, right] = self.operands(op)
            && self.constant_value(left).is_some()
            && self.constant_value(right).is_none()
        {
            self.set_operands(op, &[right, left]);
            return Some(Folded::InPlace);
        }
        None
    }
}

impl Builder<'_> {
    /// The value that stands for result `index` of `op`, building a constant here if need be.
    /// Gives nothing if the dialect of `op` cannot build that constant.
    pub fn materialize(&mut self, op: Op, index: usize, folded: FoldValue) -> Option<Value> {
        match folded {
            FoldValue::Value(value) => Some(value),
            FoldValue::Constant(constant) => {
                let build = self.dialect(self.op_dialect_text(self.op_name(op)))?.constant?;
                let ty = self.type_of(self.result(op, index));
                build(self, constant, ty)
            }
        }
    }
}
