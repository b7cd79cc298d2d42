//! Signatures, which functions and calls of every dialect share.

use super::{Argument, OpDraft, OpParser, Parsed};
use crate::{Attr, Region, Type};

/// `(%a: i32 {attributes}, ...) -> (i32 {attributes})`.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Signature {
    /// The arguments, if they have names.
    pub arguments: Vec<Argument>,
    /// The types of the arguments.
    pub inputs: Vec<Type>,
    /// The types of the results.
    pub results: Vec<Type>,
    /// Whether the arguments end with `...`.
    pub variadic: bool,
    /// An array with a dictionary for each argument, unless all are empty.
    pub arg_attrs: Option<Attr>,
    /// An array with a dictionary for each result, unless all are empty.
    pub res_attrs: Option<Attr>,
}

impl OpParser<'_> {
    /// Parses a signature. Argument names, attributes and results are all optional.
    pub fn signature(&mut self) -> Parsed<Signature> {
        let mut signature = Signature::default();
        let mut dictionaries = self.list("(", ")", |p| p.parameter(&mut signature))?;
        dictionaries.truncate(signature.inputs.len());
        signature.arg_attrs = self.unless_all_empty(&dictionaries);
        if !self.eat("->") {
            return Ok(signature);
        }
        if !self.at("(") {
            signature.results.push(self.ty()?);
            return Ok(signature);
        }
        let dictionaries = self.list("(", ")", |p| {
            signature.results.push(p.ty()?);
            p.maybe_dictionary()
        })?;
        signature.res_attrs = self.unless_all_empty(&dictionaries);
        Ok(signature)
    }

    /// Parses one parameter into `signature`, and returns its attributes.
    fn parameter(&mut self, signature: &mut Signature) -> Parsed<Attr> {
        if signature.variadic {
            return Err(self.error("variadic arguments must be in the end of the argument list"));
        }
        if self.eat("...") {
            signature.variadic = true;
            return Ok(Attr::EMPTY_DICTIONARY);
        }
        let is_named = self.at("%");
        if !signature.inputs.is_empty() && is_named == signature.arguments.is_empty() {
            return Err(self.error("either all arguments have names or none has"));
        }
        let mut argument = if is_named { Some(self.argument()?) } else { None };
        signature.inputs.push(match argument {
            Some(argument) => argument.ty(),
            None => self.ty()?,
        });
        let (dictionary, location) = (self.maybe_dictionary()?, self.trailing_location()?);
        if let Some(argument) = &mut argument {
            argument.location = argument.location.or(location);
        }
        signature.arguments.extend(argument);
        Ok(dictionary)
    }

    fn maybe_dictionary(&mut self) -> Parsed<Attr> {
        if self.at("{") { self.dictionary() } else { Ok(Attr::EMPTY_DICTIONARY) }
    }

    fn unless_all_empty(&self, dictionaries: &[Attr]) -> Option<Attr> {
        let has_entries = dictionaries.iter().any(|&it| it != Attr::EMPTY_DICTIONARY);
        has_entries.then(|| self.context.array_attr(dictionaries))
    }

    /// Parses the body of a function with `signature`. Returns an empty region if no body follows.
    pub fn function_body(&mut self, signature: &Signature) -> Parsed<Region> {
        if self.at("{") { self.region(&signature.arguments) } else { Ok(self.empty_region()) }
    }
}

pub(in crate::text) fn function(p: &mut OpParser<'_>, op: &mut OpDraft) -> Parsed<()> {
    let context = p.context();
    let visibility = ["public", "private", "nested"].into_iter().find(|keyword| p.eat(keyword));
    op.set(context, "sym_visibility", visibility.map(|keyword| context.name(keyword)));
    op.set(context, "sym_name", p.symbol()?);
    let (start, signature) = (p.here(), p.signature()?);
    if signature.variadic {
        return Err(p.error_at(start, format!("'{}' cannot be variadic", op.definition.name)));
    }
    op.set(context, "function_type", context.function_type(&signature.inputs, &signature.results));
    op.set(context, "arg_attrs", signature.arg_attrs);
    op.set(context, "res_attrs", signature.res_attrs);
    let start = p.here();
    p.attr_dict_with_keyword(op)?;
    if visibility.is_none() && op.get("sym_visibility").is_some() {
        return Err(p.error_at(start, "write the visibility before the name, not as an attribute"));
    }
    let (start, body) = (p.here(), p.function_body(&signature)?);
    if p.here() != start && p.module().first_block(body).is_none() {
        return Err(p.error_at(start, "expected non-empty function body"));
    }
    op.add_region(body);
    Ok(())
}
