//! Attributes and flags that are not modelled. A check accepts them if they are carried over
//! unchanged, and answers unknown otherwise.
//!
//! An op with an opaque attribute is an event, which the source and target must both perform on the
//! same operands. Its results are unknown functions of the events so far, so nothing is assumed
//! about its behavior.

use super::code::{Claim, Inst, Mark, Obscurity, Opaque, Slot};
use super::{Core, Meaning, Scalar, Sort, Term, Val};
use crate::definition::Class;
use crate::module::{Asked, watch};
use crate::{Attr, Module, Op, Traits};

impl<'m> Core<'m> {
    /// Declares that the op, or the symbol that it defines, has a feature called `name` that is not
    /// modelled. A check answers unknown if the feature is added, removed or changed, or if a
    /// counterexample passes through it.
    ///
    /// Properties that are [opaque](Class::Opaque) need no such call.
    pub fn opaque(&self, name: &str, value: Option<Attr>) {
        let value = value.map_or_else(String::new, |value| self.show_attr(value));
        self.opaque.borrow_mut().push(Opaque { name: name.to_owned(), value });
    }

    /// Declares that, when `condition` holds, the op makes a promise called `name` about `operands`
    /// that no check can verify. A rewrite may keep or drop the promise. A check answers unknown if
    /// a rewrite adds or relies on it, or if a counterexample passes through it.
    pub fn claim(
        &self,
        condition: Term<'m>,
        (name, value): (&str, Option<Attr>),
        operands: &[Term<'m>],
    ) {
        let value = value.map_or_else(String::new, |value| self.show_attr(value));
        let what = Opaque { name: name.to_owned(), value };
        let operands =
            operands.iter().flat_map(|it| it.block.into_iter().chain([it.to_bits().reg]));
        let operands = operands.collect();
        condition.guard(|when| Inst::Claim(Box::new(Claim { what, when, operands })));
    }

    /// Declares that `flag`, such as `reassoc`, allows results other than the exact ones that the
    /// op's meaning computes. A rewrite may keep or drop the flag. A check answers unknown if a
    /// rewrite adds or relies on it.
    pub fn permit(&self, flag: &'static str) {
        self.permissions.borrow_mut().push(flag);
    }

    /// Like [`permit`](Self::permit), but for one `value` rather than the op's results. Use it when
    /// `flag` also affects the op's side effects.
    pub fn permitted(&self, flag: &'static str, value: Scalar<'m>) -> Scalar<'m> {
        value.value.obscured(Obscurity::Permission(flag), value.poison).poison_if(value.poison)
    }

    /// Declares that all ops that call this with the same `name` behave alike, given the same
    /// properties. Opaque attributes can then be carried over from one such op to another.
    pub fn known_as(&self, name: &'static str) {
        self.alias.set(Some(name));
    }

    /// Treats `value` as one of many values that the op's last event may produce. An interpreter
    /// uses `value`, and a check assumes only that the source and target get the same one.
    pub fn unspecified(&self, value: Term<'m>) -> Term<'m> {
        value.obscured(Obscurity::Unknown(0), self.bool(false))
    }

    /// Runs the `meaning` of the current op, and records which of the op's attributes are opaque.
    pub(super) fn classifying<T>(&self, meaning: impl FnOnce() -> T) -> T {
        let (op, definition) = (self.op(), self.definition(self.op()));
        let is_open = |name: &str| matches!(definition.class(name), None | Some(Class::Opaque));
        let open: Vec<_> = attributes(self, op).filter(|(name, ..)| is_open(name)).collect();
        if open.is_empty() {
            return meaning();
        }
        let (result, asked) = watch(meaning);
        for (name, value, key) in open {
            if definition.class(&name).is_some() || !asked.contains(&(Some(op), key)) {
                self.opaque(&name, Some(value));
            }
        }
        result
    }

    /// Runs the `meaning` of an op in a block, and emits the marks for whatever is not modelled.
    pub(super) fn apply_to_op(&self, meaning: Meaning) -> impl Iterator<Item = Val<'m>> {
        let op = self.op();
        let meaning = annotations(self, op).next().map_or(meaning, |it| it.2);
        let mut results = self.classifying(|| self.apply(meaning));
        let mut obscure = |change: &mut dyn FnMut(Scalar<'m>) -> Scalar<'m>| {
            results.iter_mut().for_each(|result| *result = result.clone().map(&mut *change));
        };
        for flag in self.permissions.take() {
            obscure(&mut |it| self.permitted(flag, it));
        }
        let opaque = self.opaque.take();
        let is_event = !opaque.is_empty();
        if is_event {
            let mut numbers = 1..;
            let mut unknown = |term: Term<'m>| {
                term.obscured(Obscurity::Unknown(numbers.next().unwrap_or(0)), self.bool(false))
            };
            obscure(&mut |it| unknown(it.value).poison_if(unknown(it.poison)));
        }
        if self.is_inexact.take() || is_event {
            let operands = slots(&self.values(Module::operands(self, op)));
            let touches_memory = operands.iter().any(|slot| slot.block.is_some());
            let is_access = is_event && touches_memory;
            let mark = Mark { opaque, identity: self.identity(), operands, is_event, is_access };
            let gives_pointer = slots(&results).iter().any(|slot| slot.block.is_some());
            self.code.borrow_mut().mark_op(mark, gives_pointer);
        }
        results.into_iter()
    }

    /// Returns a text that distinguishes the current op from others with the same operands.
    fn identity(&self) -> String {
        let definition = self.definition(self.op());
        let stored = self.stored_properties(self.op()).iter().zip(definition.properties);
        let matters = |name| {
            definition.class(name) != Some(Class::Descriptive) && name != "operandSegmentSizes"
        };
        let mut properties: Vec<_> = stored
            .filter(|it| matters(it.1.name))
            .filter_map(|(&value, property)| Some((property.name, self.show_attr(value?))))
            .collect();
        let annotated = annotations(self, self.op()).map(|it| (it.0, self.show_attr(it.1)));
        properties.extend(annotated);
        properties.sort();
        let mut sorts = Vec::new();
        self.result_shapes
            .borrow()
            .iter()
            .for_each(|shape| shape.for_each_sort(|sort| sorts.push(sort)));
        format!("{} {properties:?} {sorts:?}", self.alias.get().unwrap_or(definition.name))
    }

    /// Emits the event for entering or calling a function that has `opaque` attributes.
    pub(super) fn mark_function(&self, opaque: &[Opaque]) {
        if !opaque.is_empty() {
            let (opaque, identity) = (opaque.to_vec(), String::new());
            let mark =
                Mark { opaque, identity, operands: Vec::new(), is_event: true, is_access: false };
            self.code.borrow_mut().push(Inst::Mark(Box::new(mark)));
        }
    }
}

impl<'m> Term<'m> {
    pub(super) fn obscured(self, by: Obscurity, unless: Term<'m>) -> Term<'m> {
        let unless = unless.reg_of(Sort::BOOL);
        let code = &mut *self.code.borrow_mut();
        if self.block.is_some() {
            code.inexact("an op with an opaque attribute gives a pointer");
            return self;
        }
        let result = code.reg(code.sort(self.reg));
        code.push(Inst::Obscure { result, value: self.reg, unless, by });
        Term::new(self.code, result)
    }
}

pub(super) fn slots(values: &[Val<'_>]) -> Vec<Slot> {
    values.iter().flat_map(Val::scalars).map(|scalar| scalar.slot()).collect()
}

/// The name and value of each of `op`'s [annotations](crate::Dialect::annotations), and their meaning.
fn annotations(module: &Module, op: Op) -> impl Iterator<Item = (&str, Attr, Meaning)> {
    let all = module.as_dictionary(module.attributes(op)).unwrap_or_default();
    all.iter().filter_map(move |&(name, value)| {
        let (prefix, meaning) =
            module.dialect(module.op_dialect_text(module.op_name(op)))?.annotations?;
        let name = str::from_utf8(module.bytes(name)).ok().filter(|it| it.starts_with(prefix))?;
        Some((name, value, meaning))
    })
}

/// Returns the attributes that can affect the meaning of `op`: its non-default properties, its
/// annotations, and for a symbol all other attributes. On other ops, MLIR lets a pass drop those.
fn attributes(module: &Module, op: Op) -> impl Iterator<Item = (String, Attr, Asked)> {
    let definition = module.definition(op);
    let stored = module.stored_properties(op).iter().zip(definition.properties).enumerate();
    let properties = stored.filter_map(|(slot, (&value, property))| {
        // Check the class first, since most ops have only modelled properties.
        let value = value.filter(|_| definition.class(property.name) != Some(Class::Modelled))?;
        Some((property.name.to_owned(), value, Asked::Property(slot)))
    });
    let others = module.has_traits(op, Traits::SYMBOL).then(|| module.attributes(op));
    let others = others.and_then(|all| module.as_dictionary(all)).unwrap_or_default();
    let annotated = annotations(module, op).filter(|_| others.is_empty());
    let annotated = annotated.map(|it| (it.0.to_owned(), it.1, Asked::Attribute(it.0.to_owned())));
    properties.chain(annotated).chain(others.iter().map(|&(name, value)| {
        let name = module.text(name).into_owned();
        (name.clone(), value, Asked::Attribute(name))
    }))
}
