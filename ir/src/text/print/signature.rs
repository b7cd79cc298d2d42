//! Signatures, which functions and calls of every dialect share.

use std::borrow::Borrow;

use smallvec::SmallVec;

use super::{OpPrinter, RegionStyle};
use crate::{Attr, Module, Op, Traits, Type};

/// The attribute dictionary of each argument or result, followed endlessly by empty dictionaries.
fn dictionaries<'a>(
    module: &'a Module,
    op: Op,
    property: &str,
) -> impl Iterator<Item = Attr> + use<'a> {
    let given = module.attr(op, property).and_then(|array| module.as_array(array));
    given.unwrap_or_default().iter().copied().chain(std::iter::repeat(Attr::EMPTY_DICTIONARY))
}

impl OpPrinter<'_> {
    /// Writes `(%a: i32 {attributes}, ...) -> (i32 {attributes})`, with the `arg_attrs` and
    /// `res_attrs` of `op`. Arguments have names if `op` is a function with a body.
    pub fn signature(
        &mut self,
        op: impl Into<Op>,
        inputs: impl IntoIterator<Item: Borrow<Type>>,
        results: impl IntoIterator<Item: Borrow<Type>>,
        variadic: bool,
    ) {
        let op = op.into();
        self.parameters(op, inputs, variadic);
        let mut results = results.into_iter().peekable();
        if results.peek().is_some() {
            self.signature_results(op, results);
        }
    }

    /// Like [`OpPrinter::signature`], but writes `-> ()` if there are no results.
    pub fn call_signature(
        &mut self,
        op: impl Into<Op>,
        inputs: impl IntoIterator<Item: Borrow<Type>>,
        results: impl IntoIterator<Item: Borrow<Type>>,
    ) {
        let op = op.into();
        self.parameters(op, inputs, false);
        self.signature_results(op, results);
    }

    fn parameters(
        &mut self,
        op: Op,
        inputs: impl IntoIterator<Item: Borrow<Type>>,
        variadic: bool,
    ) {
        let module = self.module;
        let entry =
            module.child_blocks(op).next().filter(|_| module.has_traits(op, Traits::FUNCTION));
        let attributes = dictionaries(module, op, "arg_attrs");
        self.text("(");
        let start = self.out.len();
        match entry {
            Some(entry) => self.list(module.arguments(entry).iter().zip(attributes), |p, it| {
                p.argument_with(*it.0, it.1);
            }),
            None => self.list(inputs.into_iter().zip(attributes), |p, it| {
                p.type_with(*it.0.borrow(), it.1);
            }),
        }
        if variadic {
            let is_first = self.out.len() == start;
            self.text(if is_first { "..." } else { ", ..." });
        }
        self.text(")");
    }

    fn signature_results(&mut self, op: Op, results: impl IntoIterator<Item: Borrow<Type>>) {
        let results = results.into_iter().map(|ty| *ty.borrow());
        let results: SmallVec<[_; 2]> =
            results.zip(dictionaries(self.module, op, "res_attrs")).collect();
        self.text(" -> ");
        if let [(only, Attr::EMPTY_DICTIONARY)] = results[..] {
            return self.result_types([only]);
        }
        self.text("(");
        self.list(results, |p, (ty, attributes)| p.type_with(ty, attributes));
        self.text(")");
    }

    pub(super) fn type_with(&mut self, ty: Type, attributes: Attr) {
        self.ty(ty);
        if attributes != Attr::EMPTY_DICTIONARY {
            self.text(" ");
            self.attr(attributes);
        }
    }
}

pub(in crate::text) fn function(p: &mut OpPrinter<'_>, module: &Module, op: Op) {
    p.text(" ");
    if let Some(visibility) = module.attr(op, "sym_visibility").and_then(|it| module.as_string(it))
    {
        p.text(&module.text(visibility));
        p.text(" ");
    }
    p.list(module.symbol_name(op), |p, name| p.symbol(name));
    let ty = module.attr(op, "function_type").and_then(|attr| module.as_type(attr));
    let (inputs, results) = ty.and_then(|ty| module.function_signature(ty)).unwrap_or_default();
    p.signature(op, inputs, results, false);
    let written = ["sym_visibility", "sym_name", "function_type", "arg_attrs", "res_attrs"];
    p.attr_dict_with_keyword(op, &written);
    if module.child_blocks(op).next().is_some() {
        p.text(" ");
        p.region(module.region(op, 0), RegionStyle::WITHOUT_ARGUMENTS);
    }
}
