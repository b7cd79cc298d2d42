//! Calls, and the attributes of their callees.

use super::code::{Call, Contract, Inst, SymbolId};
use super::opaque::slots;
use super::{Core, Meaning, Promises, Scalar, Shape, Term, Val, origins};
use crate::{Name, Op};

pub(super) const POISON_ARGUMENT: &str = "poison is passed as a noundef argument";

/// The promises and calling convention of the current op's call.
#[derive(Clone, Default)]
pub(super) struct Site {
    pub contract: Contract,
    convention: Option<u32>,
}

impl<'m> Core<'m> {
    /// Sets the promises that the op's call makes about its callee, and its calling convention.
    pub fn calling(&self, promises: Promises, convention: u32) -> &Self {
        let site = &mut *self.site.borrow_mut();
        (site.contract.whole, site.convention) = (site.contract.whole | promises, Some(convention));
        self
    }

    /// Sets the promises that the op's call makes about each of its `arguments`.
    pub fn passing(&self, arguments: &[Val<'m>], promises: &[Promises]) {
        let shapes = arguments.iter().map(|it| &it.shape);
        self.site.borrow_mut().contract.arguments = by_scalar(shapes, promises);
    }

    /// Runs `build`, which emits the equivalent of a call on `arguments`, and checks the emitted
    /// code against what the op has [promised](Self::passing).
    pub fn keeping_promises(&self, arguments: &[Val<'m>], build: impl FnOnce()) {
        let start = self.code.borrow().position();
        build();
        let arguments = slots(arguments);
        let (code, program) =
            (&mut *self.code.borrow_mut(), &self.translator.symbols.borrow().program);
        let (span, site) = (code.span(start), self.site.borrow());
        origins::enforce(code, program, &span, (&site.contract, &arguments));
    }

    /// In a function's epilogue, returns the arguments that its prologue produced.
    pub fn passed(&self) -> Vec<Val<'m>> {
        self.passed.borrow().clone()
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
        // There is no body to apply the callee's attributes, so the call applies them.
        if symbol.linking.may_be_missing {
            self.code.borrow_mut().inexact("a weak symbol may be missing");
        }
        self.mark_function(&symbol.opaque);
        let args = self.through(conditions.prologue, args.to_vec());
        match external {
            Some(meaning) => self.call_external(id, meaning, args.clone()),
            None => self.emit_call(self.symbol_pointer(id), &args, true),
        }
        let own = self.passed.replace(args);
        self.map_result_values(|results| {
            // An external returns `undef` for a value that is not modelled. That must not violate
            // `noundef`.
            let flag = self.code.borrow().last_undef;
            match &results[..] {
                [one] if one.scalars().iter().any(|it| Some(it.slot().poison) == flag) => {
                    self.through(conditions.epilogue, vec![self.zero(&one.shape)]);
                    results
                }
                _ => self.through(conditions.epilogue, results),
            }
        });
        self.passed.replace(own);
    }

    /// Inlines the meaning of an external function, so that it can see constant and variadic
    /// arguments.
    fn call_external(&self, id: SymbolId, meaning: Meaning, args: Vec<Val<'m>>) {
        let (site, was_inexact) = (self.site.borrow().clone(), self.is_inexact.get());
        if let Some(function) = self.translator.symbols.borrow().program.function(id) {
            let is_mismatched = site.convention.is_some_and(|own| own != function.convention);
            self.undefined_if(
                self.bool(is_mismatched),
                "the call does not have the convention of its callee",
            );
            self.check_noundef(&function.params, &args, POISON_ARGUMENT);
            self.site.replace(Site { contract: site.contract.and(&function.contract), ..site });
        }
        // Attribute what is not modelled to the callee, so that it does not depend on the calling
        // op.
        let own = self.opaque.take();
        self.operands.replace(args.clone());
        self.keeping_promises(&args, || {
            meaning(self);
            self.mark_function(&self.opaque.replace(own));
        });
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
        let Site { contract, convention } = self.site.borrow().clone();
        let checked = function.is_some_and(|function| {
            convention.is_none_or(|own| own == function.convention)
                && function.accepts(&sorts(&args), &sorts(&results))
        });
        // Check here, since an unknown function has no body that would.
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
            contract,
            owed: Contract::default(),
            convention,
        };
        self.code.borrow_mut().push(Inst::Call(Box::new(call)));
        self.results.replace(results);
    }

    /// Passes `values` through a function's prologue or epilogue, if it has one.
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

/// Repeats the promises about each value of these shapes once for each of its scalars.
pub(super) fn by_scalar<'s>(
    shapes: impl Iterator<Item = &'s Shape>,
    promises: &[Promises],
) -> Vec<Promises> {
    let each = shapes.zip(promises);
    each.flat_map(|(shape, &it)| std::iter::repeat_n(it, shape.scalar_count() as usize)).collect()
}
