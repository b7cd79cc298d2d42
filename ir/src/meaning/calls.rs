//! Calls, and what they and their callees promise.

use super::code::{Call, Inst, SymbolId};
use super::{Core, Meaning, Scalar, Term, Val};
use crate::{Name, Op};

pub(super) const POISON_ARGUMENT: &str = "poison is passed as a noundef argument";

bitflags::bitflags! {
    /// What a function or a call promises. To break a promise is undefined behavior.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Promises: u8 {
        /// It neither ends the program nor runs for ever, as with LLVM's `willreturn`.
        const RETURNS = 1;
        /// No exception leaves it, as with `nounwind`.
        const NO_UNWIND = 1 << 1;
        /// It does not loop for ever without an event, as with `mustprogress`. Its callees may.
        const PROGRESS = 1 << 2;
    }
}

impl Promises {
    /// Those that bind its callees too. A call that makes both is certain to come back.
    pub const INHERITED: Promises = Promises::RETURNS.union(Promises::NO_UNWIND);
}

/// What an op says of the call that it makes.
#[derive(Clone, Copy, Default)]
pub(super) struct Site {
    pub promises: Promises,
    convention: Option<u32>,
}

impl<'m> Core<'m> {
    /// Says what the op's call promises of its callee, and which calling convention it uses.
    pub fn calling(&self, promises: Promises, convention: u32) -> &Self {
        self.site.set(Site { promises, convention: Some(convention) });
        self
    }

    /// Calls a function by name, and sets the op's results to the call's.
    pub fn call(&self, callee: Name, args: &[Val<'m>]) {
        let Some(id) = self.lookup(callee) else { return };
        let (outside, external, conditions) = {
            let symbols = self.translator.symbols.borrow();
            let (symbol, external) =
                (symbols.program.symbol(id), symbols.externals.get(&id).copied());
            let is_outside = symbol.linking.is_replaceable || !symbols.conditions[&id].has_body;
            (is_outside.then(|| symbol.clone()), external, symbols.conditions[&id])
        };
        let Some(symbol) = outside else {
            return self.emit_call(self.symbol_pointer(id), args, true);
        };
        // No body will apply the callee's attributes, so the call does.
        if symbol.linking.may_be_missing {
            self.code.borrow_mut().inexact("a weak symbol may be missing");
        }
        self.mark_function(&symbol.opaque);
        let args = self.through(conditions.prologue, args.to_vec());
        match external {
            Some(meaning) => self.call_external(id, meaning, args),
            None => self.emit_call(self.symbol_pointer(id), &args, true),
        }
        self.map_result_values(|results| self.through(conditions.epilogue, results));
    }

    /// Runs the meaning of an external function in place, where it can see constant and variadic arguments.
    fn call_external(&self, id: SymbolId, meaning: Meaning, args: Vec<Val<'m>>) {
        let (site, was_inexact) = (self.site.get(), self.is_inexact.get());
        if let Some(function) = self.translator.symbols.borrow().program.function(id) {
            let is_mismatched = site.convention.is_some_and(|own| own != function.convention);
            self.undefined_if(
                self.bool(is_mismatched),
                "the call does not have the convention of its callee",
            );
            self.check_noundef(&function.params, &args, POISON_ARGUMENT);
            self.site.set(Site { promises: site.promises | function.promises, ..site });
        }
        // What the callee leaves unmodelled does not depend on the op that calls it.
        let own = self.opaque.take();
        self.operands.replace(args);
        meaning(self);
        self.mark_function(&self.opaque.replace(own));
        self.is_inexact.set(was_inexact);
    }

    /// Calls the function at an address, and sets the op's results to the call's.
    pub fn call_indirect(&self, callee: Term<'m>, args: &[Val<'m>]) {
        self.emit_call(callee, args, false);
    }

    fn emit_call(&self, callee: Term<'m>, args: &[Val<'m>], is_direct: bool) {
        let mut results = Vec::new();
        for shape in self.result_shapes.borrow().iter() {
            shape.for_each_sort(|sort| results.push(Scalar::fresh(self.code, sort)));
        }
        let (values, args) =
            (args, args.iter().flat_map(Val::scalars).copied().collect::<Vec<_>>());
        let sorts = |scalars: &[Scalar<'m>]| {
            scalars.iter().map(|scalar| scalar.value.sort()).collect::<Vec<_>>()
        };
        let slots = |scalars: &[Scalar<'m>]| scalars.iter().map(|scalar| scalar.slot()).collect();
        let (callee, program) = (callee.address(), &self.translator.symbols.borrow().program);
        let block = self.code.borrow().known(callee.block);
        let function = block.and_then(|block| program.function(program.symbol_at(block)?));
        let Site { promises, convention } = self.site.get();
        let checked = function.is_some_and(|function| {
            convention.is_none_or(|own| own == function.convention)
                && function.accepts(&sorts(&args), &sorts(&results))
        });
        // An unknown function has no body to check this.
        self.check_noundef(
            function.map_or(&[], |function| &function.params),
            values,
            POISON_ARGUMENT,
        );
        let call = Call {
            callee,
            args: slots(&args),
            results: slots(&results),
            checked,
            is_direct,
            promises,
            convention,
        };
        self.code.borrow_mut().push(Inst::Call(Box::new(call)));
        self.results.replace(results);
    }

    /// `values` after the prologue or epilogue of a function, if it has one.
    pub(super) fn through(
        &self,
        condition: Option<(Op, Meaning)>,
        values: Vec<Val<'m>>,
    ) -> Vec<Val<'m>> {
        let Some((function, meaning)) = condition else { return values };
        let shapes = self.result_shapes.replace(values.iter().map(|it| it.shape.clone()).collect());
        let (op, operands) = (self.op.replace(function), self.operands.replace(values.clone()));
        let was_inexact = self.is_inexact.get();
        let results = self.apply(meaning).into_vec();
        self.is_inexact.set(was_inexact);
        self.op.set(op);
        self.operands.replace(operands);
        self.result_shapes.replace(shapes);
        self.results.borrow_mut().clear();
        if self.is_open() { results } else { values }
    }
}
