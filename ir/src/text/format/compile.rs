//! Compiles the text of a format to steps. An error message continues "the format of 'name' ...".

use std::iter::Peekable;

use super::words::{Spacing, Word, words};
use super::{Anchor, Element, Field, Format, Group, Optional, Spelling, Step, inference};
use crate::OpDef;
use crate::definition::{AttrForm, EnumStorage, OpLayout};
use crate::text::Directive;
use crate::text::directive::MIXED;

type Compiled<T> = Result<T, String>;

pub(super) fn compile(
    definition: &OpDef,
    layout: &OpLayout,
    text: &'static str,
) -> Compiled<Format> {
    let mut compiler = Compiler {
        definition,
        words: words(text).collect::<Vec<_>>().into_iter().peekable(),
        spacing: Spacing::AFTER_NAME,
        operands: Vec::new(),
        types: Vec::new(),
        properties: Vec::new(),
        has_dictionary: false,
    };
    let (steps, anchors) = compiler.sequence()?;
    if !anchors.is_empty() || compiler.words.next().is_some() {
        return Err("has a `^` or `)` outside an optional group".to_owned());
    }
    if !compiler.has_dictionary {
        return Err("needs `attr-dict`".to_owned());
    }
    let is_written = |group| compiler.operands.contains(&group);
    let missing = (0..definition.operands.len()).find(|&index| !is_written(Group::Operand(index)));
    if let Some(index) = missing.filter(|_| !is_written(Group::AllOperands)) {
        return Err(format!("needs `${}`", definition.operands[index].name));
    }
    let inferences = inference::plan(definition, layout, &compiler.types)?;
    Ok(Format { steps, inferences, named_properties: compiler.properties.into() })
}

struct Compiler<'a> {
    definition: &'a OpDef,
    words: Peekable<std::vec::IntoIter<Word>>,
    spacing: Spacing,
    // The operands, types, properties and dictionary that the steps so far cover.
    operands: Vec<Group>,
    types: Vec<Group>,
    properties: Vec<&'static str>,
    has_dictionary: bool,
}

impl Compiler<'_> {
    fn eat(&mut self, mark: &'static str) -> bool {
        self.words.next_if_eq(&Word::Bare(mark)).is_some()
    }

    fn expect(&mut self, mark: &'static str) -> Compiled<()> {
        if self.eat(mark) { Ok(()) } else { Err(format!("lacks a `{mark}`")) }
    }

    /// Compiles steps up to a `)`, a `|` or the end. Also returns the anchors of the step marked
    /// `^`.
    fn sequence(&mut self) -> Compiled<(Box<[Step]>, Vec<Anchor>)> {
        let (mut steps, mut marked) = (Vec::new(), Vec::new());
        while let Some(word) = self.words.next_if(|word| !matches!(word, Word::Bare(")" | "|"))) {
            let step = self.step(word)?;
            if self.eat("^") {
                marked = anchors(&step.element);
                if marked.is_empty() {
                    return Err("has a `^` after an element that cannot be absent".to_owned());
                }
            }
            if step.spaced || !matches!(step.element, Element::Space) {
                steps.push(step);
            }
        }
        Ok((steps.into(), marked))
    }

    fn step(&mut self, word: Word) -> Compiled<Step> {
        let element = self.element(word)?;
        let spaced = match (word, &element) {
            (Word::Literal(literal), _) => self.spacing.before_literal(literal),
            (_, Element::Optional(_) | Element::Clauses(_) | Element::Flag(_)) => false,
            (_, Element::AttrDict { .. }) => {
                self.spacing.pass_dictionary();
                false
            }
            _ => self.spacing.before_variable(),
        };
        Ok(Step { spaced, element })
    }

    fn element(&mut self, word: Word) -> Compiled<Element> {
        Ok(match word {
            Word::Literal("" | " ") => Element::Space,
            Word::Literal(literal) => Element::Literal(literal),
            Word::Variable(name) => self.variable(name)?,
            Word::Bare("(") => Element::Optional(Box::new(self.optional()?)),
            Word::Bare("oilist") => Element::Clauses(self.listed("|", Self::clause)?),
            Word::Bare("mixed") => self.custom(&MIXED)?,
            Word::Bare("custom") => {
                self.expect("<")?;
                let name = self.words.next();
                let mut known = self.definition.directives.iter();
                let directive = known.find(|it| name == Some(Word::Bare(it.name)));
                self.expect(">")?;
                self.custom(directive.ok_or("has a `custom` that is not among its `directives`")?)?
            }
            Word::Bare("operands") => {
                self.operands.push(Group::AllOperands);
                Element::Operands(Group::AllOperands)
            }
            Word::Bare(directive @ ("attr-dict" | "attr-dict-with-keyword")) => {
                self.has_dictionary = true;
                Element::AttrDict { keyword: directive != "attr-dict" }
            }
            Word::Bare(directive @ ("type" | "functional-type" | "symbol" | "quoted")) => {
                self.expect("(")?;
                let element = self.directive(directive)?;
                self.expect(")")?;
                element
            }
            Word::Bare(other) => return Err(format!("has the unknown directive `{other}`")),
        })
    }

    fn directive(&mut self, directive: &str) -> Compiled<Element> {
        if directive.ends_with("type") {
            let first = self.typed_group()?;
            if directive == "type" {
                return Ok(Element::Types(first));
            }
            self.expect(",")?;
            return Ok(Element::FunctionalType(first, self.typed_group()?));
        }
        let Some(Word::Variable(name)) = self.words.next() else {
            return Err(format!("needs a property in `{directive}(...)`"));
        };
        match (directive, self.variable(name)?) {
            ("symbol", Element::Property(slot, Spelling::String)) => {
                Ok(Element::Property(slot, Spelling::SymbolName))
            }
            ("quoted", Element::Property(slot, Spelling::Keyword(cases))) => {
                Ok(Element::Property(slot, Spelling::Quoted(cases)))
            }
            _ => Err(format!("cannot use `{directive}` on `${name}`")),
        }
    }

    /// `(item separator item ...)`.
    fn listed<T>(
        &mut self,
        separator: &'static str,
        item: fn(&mut Self) -> Compiled<T>,
    ) -> Compiled<Box<[T]>> {
        self.expect("(")?;
        let mut items = vec![item(self)?];
        while self.eat(separator) {
            items.push(item(self)?);
        }
        self.expect(")")?;
        Ok(items.into())
    }

    fn custom(&mut self, directive: &'static Directive) -> Compiled<Element> {
        let fields = self.listed(",", |this| {
            let word = this.words.next().unwrap_or(Word::Literal(""));
            match this.element(word)? {
                Element::Operands(Group::Operand(group)) => Ok(Field::Operands(group)),
                Element::Types(group) => Ok(Field::Types(group)),
                Element::Property(slot, _) | Element::Flag(slot) => Ok(Field::Property(slot)),
                _ => Err("may pass only operands, properties or types to a directive".to_owned()),
            }
        })?;
        Ok(Element::Custom(directive, fields))
    }

    fn clause(&mut self) -> Compiled<Optional> {
        self.spacing = Spacing::AFTER_NAME;
        let (then, _) = self.sequence()?;
        self.spacing = Spacing::AFTER_NAME;
        let anchors: Box<[_]> = then.iter().flat_map(|step| anchors(&step.element)).collect();
        match then.first() {
            Some(Step { element: Element::Literal(_), .. }) if !anchors.is_empty() => {
                Ok(Optional { anchors, then, otherwise: Box::default() })
            }
            _ => Err("has a clause that is not a literal followed by a variable".to_owned()),
        }
    }

    fn typed_group(&mut self) -> Compiled<Group> {
        let group = match self.words.next() {
            Some(Word::Bare("operands")) => Some(Group::AllOperands),
            Some(Word::Bare("results")) => Some(Group::AllResults),
            Some(Word::Variable(name)) => self.value_group(name),
            _ => None,
        };
        self.types.extend(group);
        group.ok_or_else(|| "may take the type only of operands or results".to_owned())
    }

    fn value_group(&self, name: &str) -> Option<Group> {
        let OpDef { operands, results, .. } = self.definition;
        (operands.iter().position(|group| group.name == name).map(Group::Operand))
            .or_else(|| results.iter().position(|group| group.name == name).map(Group::Result))
    }

    fn variable(&mut self, name: &'static str) -> Compiled<Element> {
        let OpDef { successors, regions, .. } = self.definition;
        if let Some(group @ Group::Operand(_)) = self.value_group(name) {
            self.operands.push(group);
            Ok(Element::Operands(group))
        } else if let Some(slot) = self.definition.property_slot(name) {
            self.properties.push(name);
            Ok(property(slot, self.definition.properties[slot].rule.form))
        } else if let Some(group) = successors.iter().position(|group| group.name == name) {
            Ok(Element::Successors(group))
        } else if let Some(group) = regions.iter().position(|group| group.name == name) {
            Ok(Element::Regions(group))
        } else {
            Err(format!("names `${name}`, which is not an operand, property, successor or region"))
        }
    }

    fn optional(&mut self) -> Compiled<Optional> {
        let (then, anchors) = self.sequence()?;
        self.expect(")")?;
        let mut otherwise = Box::default();
        if self.eat(":") {
            self.expect("(")?;
            otherwise = self.sequence()?.0;
            self.expect(")")?;
        }
        self.expect("?")?;
        if anchors.is_empty() {
            return Err("has an optional group without a `^`".to_owned());
        }
        Ok(Optional { anchors: anchors.into(), then, otherwise })
    }
}

/// The parts of an operation that `element` prints and that may be absent.
fn anchors(element: &Element) -> Vec<Anchor> {
    let of_field = |field: &Field| match *field {
        Field::Operands(group) => Anchor::Values(Group::Operand(group)),
        Field::Types(group) => Anchor::Values(group),
        Field::Property(slot) => Anchor::Property(slot),
    };
    match *element {
        Element::Operands(group) | Element::Types(group) => vec![Anchor::Values(group)],
        Element::Property(slot, _) | Element::Flag(slot) => vec![Anchor::Property(slot)],
        Element::Successors(group) => vec![Anchor::Successors(group)],
        Element::Regions(group) => vec![Anchor::Regions(group)],
        Element::Custom(_, ref fields) => fields.iter().map(of_field).collect(),
        _ => Vec::new(),
    }
}

fn property(slot: usize, form: AttrForm) -> Element {
    let spelling = match form {
        AttrForm::Unit => return Element::Flag(slot),
        AttrForm::Any => Spelling::Full,
        AttrForm::Integer(ty) => Spelling::Integer(ty),
        AttrForm::String => Spelling::String,
        AttrForm::Type => Spelling::Type,
        AttrForm::Symbol => Spelling::SymbolRef,
        AttrForm::DenseArray(element) => Spelling::DenseArray(element),
        AttrForm::Enum(cases) => match cases.storage {
            EnumStorage::Integer(_) | EnumStorage::Keyword(_) => Spelling::Keyword(cases),
            EnumStorage::Attribute(_) => Spelling::Bracketed(cases),
        },
    };
    Element::Property(slot, spelling)
}
