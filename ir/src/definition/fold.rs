//! Folding: simplifying one operation without creating new ones.

use std::ops::{Deref, DerefMut};

use smallvec::{SmallVec, smallvec};

use crate::{Attr, Builder, Module, Op, Traits, Type, Value};

/// An operation's fold. If it does not apply, it must return `None` and change nothing.
pub type FoldFn = fn(&mut Folder<'_>) -> Option<Folded>;

/// The result of a successful fold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Folded {
    /// The operation itself was changed to a simpler one.
    InPlace,
    /// The replacements for the operation's results.
    Results(SmallVec<[FoldValue; 2]>),
}

/// What one result folds to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldValue {
    /// An existing value.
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

/// A fold's access to the module. A fold may modify only its own operation.
pub struct Folder<'a> {
    module: &'a mut Module,
    op: Op,
    index_width: u32,
}

impl Folder<'_> {
    /// Returns the operation being folded.
    #[inline]
    pub fn op(&self) -> Op {
        self.op
    }

    /// Returns the operand at `index`.
    #[inline]
    pub fn input(&self, index: usize) -> Value {
        self.module.operand(self.op, index)
    }

    /// Returns the value of the operand at `index`, if it is a constant.
    #[inline]
    pub fn constant(&self, index: usize) -> Option<Attr> {
        self.module.constant_value(self.input(index))
    }

    /// Returns the type of the first result.
    #[inline]
    pub fn result_type(&self) -> Type {
        self.module.type_of(self.module.result(self.op, 0))
    }

    /// Returns the bit width of `index` at run time. Constants of `index` are always stored in 64
    /// bits.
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
    /// Returns the value that replaces result `index` of `op`, and builds a constant at the
    /// insertion point if needed. Returns `None` if the dialect of `op` cannot build that constant.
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
