//! A rule with its names resolved.
//!
//! Each value of a rule has a slot: first the inputs, then the results of the source's operations,
//! then those of the target's.

use std::ops::Range;
use std::sync::Arc;

use pebble_ir::{Context, Diagnostic, Location, Source};
use rustc_hash::FxHashMap;

use super::syntax::{InputKind, Item, RuleSyntax, Span, Statement, names_in};

#[derive(Debug)]
pub(super) struct Definition {
    /// The context that holds the rule's file.
    pub context: Arc<Context>,
    pub syntax: RuleSyntax,
    /// The name of each slot, as written in the rule.
    pub slots: Vec<Span>,
    /// The slots that replace the root's results.
    pub replacements: Vec<usize>,
    file: Location,
    /// Maps the file offset of each use of a value in an operation to its slot.
    uses: FxHashMap<usize, usize>,
}

/// A part of the rule's text, as returned by [`Definition::pieces`].
pub(super) enum Piece<'a> {
    Text(&'a str),
    Slot(usize),
    TypeVariable(usize),
}

impl Definition {
    pub(super) fn new(
        context: Arc<Context>,
        file: Location,
        syntax: RuleSyntax,
    ) -> Result<Definition, Diagnostic> {
        let (slots, replacements, uses) = Default::default();
        let unresolved = Definition { context, syntax, slots, replacements, file, uses };
        let mut scope = Scope {
            rule: &unresolved,
            visible: FxHashMap::default(),
            slots: Vec::new(),
            uses: FxHashMap::default(),
        };
        let replacements = scope.resolve()?;
        let Scope { slots, uses, .. } = scope;
        Ok(Definition { slots, replacements, uses, ..unresolved })
    }

    fn source(&self) -> &Source {
        self.context.source_offset(self.file).expect("a rule is read from a source").0
    }

    pub(super) fn name(&self) -> &str {
        self.text(&self.syntax.name)
    }

    pub(super) fn text(&self, span: &Span) -> &str {
        &self.source().text()[span.clone()]
    }

    pub(super) fn slot_name(&self, slot: usize) -> &str {
        self.text(&self.slots[slot])
    }

    /// Returns a unique name for `slot`. The written name may not be, since the target may reuse
    /// names of the source.
    pub(super) fn unique_name(&self, slot: usize) -> String {
        let name = self.slot_name(slot);
        if (0..slot).any(|earlier| self.slot_name(earlier) == name) {
            format!("%new.{slot}")
        } else {
            name.to_owned()
        }
    }

    pub(super) fn location(&self, offset: usize) -> Location {
        self.source().location(offset)
    }

    pub(super) fn error(&self, span: &Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.location(span.start), message)
    }

    /// Returns the operations of the source and then of the target, each with the slots of its
    /// results.
    pub(super) fn statements(&self) -> impl Iterator<Item = (&Statement, Range<usize>)> {
        let all = self.syntax.source.iter().chain(&self.syntax.target);
        all.scan(self.syntax.inputs.len(), |next, statement| {
            let start = std::mem::replace(next, *next + statement.results.len());
            Some((statement, start..*next))
        })
    }

    /// Splits the text of `span` at the names of values and type variables. Returns each piece with
    /// its offset.
    pub(super) fn pieces(&self, span: &Span) -> Vec<(usize, Piece<'_>)> {
        let mut pieces = Vec::new();
        let mut at = span.start;
        for name in names_in(self.source().text(), span.clone()) {
            let mut variables = self.syntax.type_variables.iter();
            let variable = variables.position(|variable| variable.name == self.text(&name));
            let slot = self.uses.get(&name.start).copied();
            if let Some(piece) = variable.map(Piece::TypeVariable).or(slot.map(Piece::Slot)) {
                pieces
                    .extend([(at, Piece::Text(self.text(&(at..name.start)))), (name.start, piece)]);
                at = name.end;
            }
        }
        pieces.push((at, Piece::Text(self.text(&(at..span.end)))));
        pieces
    }

    /// Returns whether the rule's constants, once truncated, are the same at any width of
    /// computation.
    pub(super) fn ignores_widths(&self) -> bool {
        let is_modular = |(item, span): &(Item, Span)| {
            !matches!(item, Item::Apply(_))
                || ["+", "-", "*", "&", "|", "^", "~"].contains(&self.text(span))
        };
        self.syntax.preconditions.is_empty()
            && self.syntax.inputs.iter().all(|input| match &input.kind {
                InputKind::Matched(value) | InputKind::Built(value) => value.iter().all(is_modular),
                InputKind::AnyValue | InputKind::AnyConstant => true,
            })
    }
}

/// The names that are visible while a rule is resolved from top to bottom.
struct Scope<'a> {
    rule: &'a Definition,
    visible: FxHashMap<&'a str, usize>,
    slots: Vec<Span>,
    uses: FxHashMap<usize, usize>,
}

impl Scope<'_> {
    /// Resolves all names. Returns the slots that replace the root's results.
    fn resolve(&mut self) -> Result<Vec<usize>, Diagnostic> {
        let (rule, syntax) = (self.rule, &self.rule.syntax);
        self.slots.extend(syntax.inputs.iter().map(|input| input.name.clone()));
        let inputs = syntax.inputs.iter().enumerate();
        let (built, given): (Vec<_>, Vec<_>) =
            inputs.partition(|(_, input)| matches!(input.kind, InputKind::Built(_)));
        given.iter().try_for_each(|&(slot, input)| self.define(&input.name, slot))?;
        syntax.source.iter().try_for_each(|statement| self.statement(statement))?;
        let root = &syntax.source[syntax.source.len() - 1];
        for result in &root.results {
            self.visible.remove(rule.text(result));
        }
        built.iter().try_for_each(|&(slot, input)| self.define(&input.name, slot))?;
        syntax.target.iter().try_for_each(|statement| self.statement(statement))?;
        for (name, value) in &syntax.aliases {
            if !root.results.iter().any(|result| rule.text(result) == rule.text(name)) {
                return Err(rule.error(
                    name,
                    "only a result of the source's last operation can be given another value",
                ));
            }
            self.define(name, self.find(value)?)?;
        }
        let replacement = |result: &Span| {
            let name = rule.text(result);
            let missing = || rule.error(result, format!("nothing after `=>` defines {name}"));
            self.visible.get(name).copied().ok_or_else(missing)
        };
        root.results.iter().map(replacement).collect()
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), Diagnostic> {
        let text = self.rule.source().text();
        for name in names_in(text, statement.text.clone())
            .filter(|name| text[name.clone()].starts_with('%'))
        {
            self.uses.insert(name.start, self.find(&name)?);
        }
        statement.results.iter().try_for_each(|result| {
            self.slots.push(result.clone());
            self.define(result, self.slots.len() - 1)
        })
    }

    fn define(&mut self, name: &Span, slot: usize) -> Result<(), Diagnostic> {
        let text = self.rule.text(name);
        match self.visible.insert(text, slot) {
            None => Ok(()),
            Some(_) => Err(self.rule.error(name, format!("{text} is defined twice"))),
        }
    }

    fn find(&self, name: &Span) -> Result<usize, Diagnostic> {
        let text = self.rule.text(name);
        self.visible.get(text).copied().ok_or_else(|| {
            self.rule
                .error(name, format!("{text} is not defined here"))
                .note("a value is a parameter or comes from an earlier line; the target cannot use the result that it replaces")
        })
    }
}
