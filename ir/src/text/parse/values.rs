//! The names of values: uses, definitions and forward references.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::names::NameTable;
use super::regions::Scopes;
use super::tokens::brief;
use super::{OpParser, Parsed, Position, SyntaxError};
use crate::{Block, Location, Type, Value};

/// A reference to a value, `%name` or `%name#1`, that has not been resolved yet.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub(super) start: Position,
    pub(super) end: u32,
    pub(super) number: u32,
}

/// A short list of [`Operand`]s.
pub type Operands = SmallVec<[Operand; 4]>;
/// A short list of values.
pub type Values = SmallVec<[Value; 4]>;

#[derive(Default)]
pub(super) struct ValueNames<'a> {
    bindings: NameTable<'a, Binding>,
    /// The placeholder and first use of each forward reference, by name and then by result number.
    early: FxHashMap<&'a str, FxHashMap<u32, (Value, Position)>>,
    /// The detached block that holds the placeholders as its arguments.
    stand_ins: Option<Block>,
    /// Each placeholder whose value has since been defined, with that value.
    defined: Vec<(Value, Value)>,
}

#[derive(Clone, Copy, Default)]
struct Binding {
    first: Option<Value>,
    count: u32,
    scope: u32,
    position: Position,
}

impl<'a> ValueNames<'a> {
    #[inline(always)]
    fn binding(&mut self, text: &'a str, name: Operand) -> &mut Binding {
        self.bindings.entry(text.as_bytes(), name.start.0 as usize + 1, name.end as usize)
    }

    pub(super) fn has_early_uses(&self) -> bool {
        !self.early.is_empty()
    }

    /// The value that `operand` names, if that is defined and in scope.
    #[inline]
    pub(super) fn find(
        &mut self,
        text: &'a str,
        operand: Operand,
        scopes: &Scopes<'_>,
    ) -> Option<Value> {
        let binding = self.binding(text, operand);
        let exists = operand.number < binding.count && scopes.is_open(binding.scope);
        Some(binding.first.filter(|_| exists)?.later_result(operand.number))
    }
}

impl<'a> OpParser<'a> {
    /// Parses `%name` or `%name#1`.
    #[inline]
    pub fn operand(&mut self) -> Parsed<Operand> {
        let mut operand = self.value_name()?;
        if self.peek() == b'#' && self.byte(self.offset + 1).is_ascii_digit() {
            operand.number = self.result_number()?;
        }
        Ok(operand)
    }

    fn result_number(&mut self) -> Parsed<u32> {
        let (start, digits) = (self.here(), self.prefixed_name(b'#', "a result number")?);
        digits[1..].parse().map_err(|_| self.error_at(start, "invalid SSA value result number"))
    }

    #[inline(always)]
    pub(super) fn value_name(&mut self) -> Parsed<Operand> {
        let (start, end) = (self.here(), self.prefixed_name_end(self.offset));
        if self.peek() != b'%' || end == self.offset + 1 {
            return Err(self.expected("an SSA value, such as '%name'"));
        }
        self.advance_to(end);
        Ok(Operand { start, end: end as u32, number: 0 })
    }

    /// Parses zero or more comma-separated operands.
    pub fn operands(&mut self) -> Parsed<Operands> {
        let mut operands = Operands::new();
        self.push_operands(&mut operands)?;
        Ok(operands)
    }

    #[inline]
    pub(super) fn push_operands(&mut self, operands: &mut impl Extend<Operand>) -> Parsed<()> {
        let mut has_more = self.at("%");
        while has_more {
            operands.extend([self.operand()?]);
            has_more = self.eat(",");
        }
        Ok(())
    }

    fn name_of(&self, operand: Operand) -> &'a str {
        &self.parser.text[operand.start.0 as usize..operand.end as usize]
    }

    /// Returns the value that `operand` names, which must have type `ty`. Forward references are
    /// allowed.
    #[inline]
    pub fn resolve(&mut self, operand: Operand, ty: Type) -> Parsed<Value> {
        let value = self.values.find(self.parser.text, operand, &self.scopes);
        let Some(value) = value.filter(|&value| self.module.type_of(value) == ty) else {
            return self.resolve_unusual(operand, ty);
        };
        if let Some(resolved) = &mut self.templates.resolved {
            resolved.push((operand, value));
        }
        Ok(value)
    }

    #[inline(never)]
    fn resolve_unusual(&mut self, operand: Operand, ty: Type) -> Parsed<Value> {
        let binding = *self.values.binding(self.parser.text, operand);
        match binding.first.filter(|_| self.scopes.is_open(binding.scope)) {
            None => self.resolve_early(operand, ty),
            Some(_) if operand.number >= binding.count => {
                Err(self.error_at(operand.start, "reference to invalid result number"))
            }
            Some(first) => Err(self.wrong_type(
                operand,
                ty,
                first.later_result(operand.number),
                binding.position,
            )),
        }
    }

    /// Resolves each operand with the corresponding type. Returns an error if the counts differ.
    pub fn resolve_all(&mut self, operands: &[Operand], types: &[Type]) -> Parsed<Values> {
        if operands.len() != types.len() {
            return Err(self.count_mismatch(operands, types.len()));
        }
        operands.iter().zip(types).map(|(&operand, &ty)| self.resolve(operand, ty)).collect()
    }

    #[cold]
    pub(super) fn count_mismatch(&self, operands: &[Operand], types: usize) -> SyntaxError {
        let message = format!(
            "number of operands and types do not match: got {} operands and {types} types",
            operands.len()
        );
        self.error_at(operands.first().map_or(self.op_position(), |first| first.start), message)
    }

    fn resolve_early(&mut self, operand: Operand, ty: Type) -> Parsed<Value> {
        let name = self.name_of(operand);
        let (value, first_use) =
            match self.values.early.entry(name).or_default().entry(operand.number) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    let block =
                        *self.values.stand_ins.get_or_insert_with(|| self.module.create_block(&[]));
                    *new.insert((
                        self.module.add_argument(block, ty, Location::UNKNOWN),
                        operand.start,
                    ))
                }
            };
        if self.module.type_of(value) != ty {
            return Err(self.wrong_type(operand, ty, value, first_use));
        }
        Ok(value)
    }

    #[cold]
    fn wrong_type(&self, operand: Operand, ty: Type, value: Value, prior: Position) -> SyntaxError {
        let message = format!(
            "use of value '{}' expects different type than prior uses: {} vs {}",
            brief(self.name_of(operand)),
            self.quote_type(ty),
            self.quote_type(self.module.type_of(value)),
        );
        self.error_at(operand.start, message).note_at(self.location_of(prior), "prior use here")
    }

    /// Binds `name` to `count` consecutive results, starting at `first`, until the region ends.
    #[inline]
    pub(super) fn define(&mut self, name: Operand, first: Value, count: u32) -> Parsed<()> {
        let new = Binding {
            first: Some(first),
            count,
            scope: self.scopes.current(),
            position: name.start,
        };
        let old = std::mem::replace(self.values.binding(self.parser.text, name), new);
        if old.first.is_some() && self.scopes.is_open(old.scope) {
            return Err(self.redefinition(name, old.position));
        }
        if self.values.early.is_empty() {
            Ok(())
        } else {
            self.replace_stand_ins(name, first, count)
        }
    }

    #[cold]
    fn redefinition(&self, name: Operand, earlier: Position) -> SyntaxError {
        let message = format!("redefinition of SSA value '{}'", brief(self.name_of(name)));
        self.error_at(name.start, message)
            .note_at(self.location_of(earlier), "previously defined here")
    }

    #[inline(never)]
    fn replace_stand_ins(&mut self, name: Operand, first: Value, count: u32) -> Parsed<()> {
        let Some(uses) = self.values.early.remove(self.name_of(name)) else { return Ok(()) };
        let mut uses: SmallVec<[_; 2]> = uses.into_iter().collect();
        uses.sort_unstable_by_key(|&(number, _)| number);
        for (number, (stand_in, first_use)) in uses {
            if number >= count {
                return Err(self.error_at(first_use, "reference to invalid result number"));
            }
            let value = first.later_result(number);
            let [defined, used] = [value, stand_in].map(|value| self.module.type_of(value));
            if defined != used {
                let message = format!(
                    "definition of SSA value '{}#{number}' has type {}",
                    brief(self.name_of(name)),
                    self.quote_type(defined)
                );
                let note = format!("previously used here with type {}", self.quote_type(used));
                return Err(self
                    .error_at(name.start, message)
                    .note_at(self.location_of(first_use), &note));
            }
            self.module.replace_all_uses(stand_in, value);
            self.values.defined.push((stand_in, value));
        }
        Ok(())
    }

    /// Checks that every value that was used has been defined.
    pub(super) fn finish_values(&mut self) -> Parsed<()> {
        let early = self.values.early.iter();
        let uses = early.flat_map(|(&name, uses)| uses.values().map(move |it| (it.1, name)));
        if let Some((position, name)) = uses.min() {
            let message = format!("use of undeclared SSA value name '{}'", brief(name));
            return Err(self.error_at(position, message));
        }
        // An operation is created after its regions are parsed, so it may still use the placeholder
        // of a value that those regions defined.
        for (stand_in, value) in std::mem::take(&mut self.values.defined) {
            self.module.replace_all_uses(stand_in, value);
        }
        if let Some(block) = self.values.stand_ins.take() {
            self.module.erase_block(block);
        }
        Ok(())
    }
}
