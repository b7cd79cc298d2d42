//! Reading an operation by its assembly format.

use std::ops::Range;

use super::{OpDraft, OpParser, Operand, Parsed, SyntaxError};
use crate::definition::{Arity, RegionShape, TypeOrigin, ValueGroup};
use crate::text::format::{Element, Field, Format, Group, Optional, Rule, Spelling, Step};
use crate::{Attr, AttrKind, OpDef, Traits, Type};

/// The operands and types in the order of the text, with the range that belongs to each group.
#[derive(Default)]
pub(super) struct Written {
    pub(super) operands: Vec<Operand>,
    pub(super) types: Vec<Type>,
    /// The groups of operands, and then those of results.
    groups: Vec<WrittenGroup>,
}

#[derive(Clone, Default)]
struct WrittenGroup {
    operands: Range<usize>,
    types: Range<usize>,
}

impl Written {
    #[inline]
    pub(super) fn clear(&mut self) {
        self.operands.clear();
        self.types.clear();
        self.groups.clear();
    }

    /// Distributes `range` among the groups that `group` covers. Returns false if the count does
    /// not fit.
    #[inline]
    fn assign(
        &mut self,
        definition: &OpDef,
        group: Group,
        range: Range<usize>,
        field: impl Fn(&mut WrittenGroup) -> &mut Range<usize>,
    ) -> bool {
        let (first, members) = members(definition, group);
        if let [only] = members {
            let fits = only.arity != Arity::One || range.len() == 1;
            *field(&mut self.groups[first]) = range;
            return fits;
        }
        let fixed = members.iter().filter(|member| member.arity == Arity::One).count();
        let Some(mut spare) = range.len().checked_sub(fixed) else { return false };
        let mut start = range.start;
        for (member, written) in members.iter().zip(&mut self.groups[first..]) {
            let len = if member.arity == Arity::One { 1 } else { std::mem::take(&mut spare) };
            *field(written) = start..start + len;
            start += len;
        }
        spare == 0
    }
}

/// The index in [`Written::groups`] at which `group` starts, and the value groups that it covers.
#[inline]
fn members(definition: &OpDef, group: Group) -> (usize, &'static [ValueGroup]) {
    let OpDef { operands, results, .. } = *definition;
    match group {
        Group::Operand(index) => (index, &operands[index..=index]),
        Group::Result(index) => (operands.len() + index, &results[index..=index]),
        Group::AllOperands => (0, operands),
        Group::AllResults => (operands.len(), results),
    }
}

#[inline]
fn arity(definition: &OpDef, group: Group) -> Arity {
    match members(definition, group).1 {
        [only] => only.arity,
        _ => Arity::Many,
    }
}

/// The arguments of a [`Directive`](crate::text::Directive) in the operation that is being read.
///
/// Each method panics if the format passes another kind of argument at that position.
pub struct FieldsToRead<'a> {
    draft: &'a mut OpDraft,
    fields: &'a [Field],
    /// Whether every group set so far has a valid number of values.
    fits: bool,
}

impl FieldsToRead<'_> {
    /// Sets the operands of the group at `position`.
    pub fn set_operands(&mut self, position: usize, operands: &[Operand]) {
        let OpDraft { definition, written, .. } = self.draft;
        let (start, group) = (written.operands.len(), self.fields[position].operand_group());
        written.operands.extend_from_slice(operands);
        let range = start..written.operands.len();
        self.fits &=
            written.assign(definition, Group::Operand(group), range, |it| &mut it.operands);
    }

    /// Sets the types of the `type(...)` at `position`.
    pub fn set_types(&mut self, position: usize, types: &[Type]) {
        let OpDraft { definition, written, .. } = self.draft;
        let (start, group) = (written.types.len(), self.fields[position].typed_group());
        written.types.extend_from_slice(types);
        let range = start..written.types.len();
        self.fits &= written.assign(definition, group, range, |it| &mut it.types);
    }

    /// Sets the property at `position`.
    pub fn set_property(&mut self, position: usize, value: Attr) {
        self.draft.set_slot(self.fields[position].slot(), value);
    }
}

impl OpParser<'_> {
    #[inline]
    pub(super) fn formatted(&mut self, format: &Format, draft: &mut OpDraft) -> Parsed<()> {
        let group_count = draft.definition.operands.len() + draft.definition.results.len();
        draft.written.clear();
        draft.written.groups.resize(group_count, WrittenGroup::default());
        self.steps(&format.steps, draft)?;
        self.infer_types(format, draft)?;
        self.resolve_groups(draft)
    }

    fn steps(&mut self, steps: &[Step], draft: &mut OpDraft) -> Parsed<()> {
        for step in steps {
            match step.element {
                Element::Literal(literal) => self.expect(literal),
                Element::Space => Ok(()),
                Element::Operands(group) => self.operand_group(group, draft),
                Element::Types(group) => self.type_group(group, draft),
                Element::FunctionalType(inputs, results) => {
                    self.functional_type(inputs, results, draft)
                }
                Element::Property(slot, spelling) => {
                    self.property(spelling).map(|attr| draft.set_slot(slot, attr))
                }
                Element::Flag(slot) => {
                    draft.set_slot(slot, Attr::UNIT);
                    Ok(())
                }
                Element::Successors(group) => self.successor_group(group, draft),
                Element::Regions(group) => self.region_group(group, draft),
                Element::AttrDict { keyword: false } => self.attr_dict(draft),
                Element::AttrDict { keyword: true } => self.attr_dict_with_keyword(draft),
                Element::Optional(ref optional) => self.optional(optional, draft),
                Element::Clauses(ref clauses) => self.clauses(clauses, draft),
                Element::Custom(directive, ref fields) => {
                    let mut fields = FieldsToRead { draft, fields, fits: true };
                    (directive.parse)(self, &mut fields)?;
                    if fields.fits {
                        Ok(())
                    } else {
                        Err(self.wrong_count(draft.definition, "values"))
                    }
                }
            }?;
        }
        Ok(())
    }

    fn clauses(&mut self, clauses: &[Optional], draft: &mut OpDraft) -> Parsed<()> {
        let mut seen = Vec::new();
        while let Some(index) = clauses.iter().position(|clause| self.starts(&clause.then)) {
            if seen.contains(&index) {
                return Err(self.error("this clause is written twice"));
            }
            seen.push(index);
            self.steps(&clauses[index].then, draft)?;
        }
        Ok(())
    }

    #[inline]
    fn optional(&mut self, optional: &Optional, draft: &mut OpDraft) -> Parsed<()> {
        if self.starts(&optional.then) {
            return self.steps(&optional.then, draft);
        }
        for step in &optional.then {
            if let Element::Regions(group) = step.element
                && draft.definition.regions[group].arity == Arity::One
            {
                draft.regions.push(self.empty_region());
            }
        }
        if optional.otherwise.is_empty() { Ok(()) } else { self.steps(&optional.otherwise, draft) }
    }

    /// Whether the next token is the start of `steps`.
    #[inline]
    fn starts(&self, steps: &[Step]) -> bool {
        let Some((first, rest)) = steps.split_first() else { return false };
        match first.element {
            Element::Literal(literal) => self.at(literal),
            Element::Space | Element::Flag(_) => self.starts(rest),
            Element::Operands(_) => self.at("%"),
            Element::Types(_) | Element::FunctionalType(..) => self.at_type(),
            Element::Property(_, spelling) => self.at_property(spelling),
            Element::Successors(_) => self.at("^"),
            Element::Regions(_) | Element::AttrDict { keyword: false } => self.at("{"),
            Element::AttrDict { keyword: true } => self.at("attributes"),
            Element::Optional(ref inner) => self.starts(&inner.then) || self.starts(rest),
            Element::Clauses(ref all) => {
                all.iter().any(|it| self.starts(&it.then)) || self.starts(rest)
            }
            Element::Custom(directive, _) => directive.first_token.is_some_and(|it| self.at(it)),
        }
    }

    #[inline]
    fn operand_group(&mut self, group: Group, draft: &mut OpDraft) -> Parsed<()> {
        let OpDraft { definition, written, .. } = draft;
        let start = written.operands.len();
        match arity(definition, group) {
            Arity::Optional if !self.at("%") => {}
            Arity::One | Arity::Optional => written.operands.push(self.operand()?),
            Arity::Many => self.push_operands(&mut written.operands)?,
        }
        let fits =
            written.assign(definition, group, start..written.operands.len(), |it| &mut it.operands);
        if fits { Ok(()) } else { Err(self.wrong_count(definition, "operands")) }
    }

    #[inline]
    fn type_group(&mut self, group: Group, draft: &mut OpDraft) -> Parsed<()> {
        let types = &mut draft.written.types;
        let start = types.len();
        match arity(draft.definition, group) {
            Arity::Optional | Arity::Many if !self.at_type() => {}
            Arity::One | Arity::Optional => types.push(self.ty()?),
            Arity::Many => self.push_types(types)?,
        }
        self.assign_types(group, start..types.len(), draft)
    }

    fn functional_type(
        &mut self,
        inputs: Group,
        results: Group,
        draft: &mut OpDraft,
    ) -> Parsed<()> {
        let start = draft.written.types.len();
        let middle = start + self.push_function_type(&mut draft.written.types)?;
        self.assign_types(inputs, start..middle, draft)?;
        self.assign_types(results, middle..draft.written.types.len(), draft)
    }

    #[inline]
    fn assign_types(&self, group: Group, range: Range<usize>, draft: &mut OpDraft) -> Parsed<()> {
        let fits = draft.written.assign(draft.definition, group, range, |it| &mut it.types);
        if fits { Ok(()) } else { Err(self.wrong_count(draft.definition, "types")) }
    }

    #[cold]
    fn wrong_count(&self, definition: &OpDef, what: &str) -> SyntaxError {
        self.error_at(
            self.op_start,
            format!("'{}' has the wrong number of {what}", definition.name),
        )
    }

    fn successor_group(&mut self, group: usize, draft: &mut OpDraft) -> Parsed<()> {
        let arity = draft.definition.successors[group].arity;
        let mut has_more = arity == Arity::One || self.at("^");
        while has_more {
            draft.successors.push(self.successor()?);
            has_more = arity == Arity::Many && self.eat(",");
        }
        Ok(())
    }

    fn region_group(&mut self, group: usize, draft: &mut OpDraft) -> Parsed<()> {
        let group = draft.definition.regions[group];
        let may_be_empty = draft.definition.traits.contains(Traits::NO_TERMINATOR);
        let mut has_more = group.arity == Arity::One || self.at("{");
        while has_more {
            let region = self.region(&[])?;
            // A region with one empty block prints like a region with no blocks, so restore the
            // block.
            let lacks_block =
                group.shape == RegionShape::OneBlock && self.module.first_block(region).is_none();
            if may_be_empty && lacks_block {
                self.module.append_block(region, &[]);
            }
            draft.regions.push(region);
            has_more = group.arity == Arity::Many && self.eat(",");
        }
        Ok(())
    }

    fn at_property(&self, spelling: Spelling) -> bool {
        match spelling {
            Spelling::Full => self.at_attr(),
            Spelling::Integer(_) => self.at_integer() || self.at("true") || self.at("false"),
            Spelling::String | Spelling::Quoted(_) => self.at("\""),
            Spelling::Type => self.at_type(),
            Spelling::SymbolRef | Spelling::SymbolName => self.at("@"),
            Spelling::DenseArray(_) => self.at("["),
            Spelling::Keyword(cases) => {
                self.at("\"") || self.peek_keyword().is_some_and(|it| cases.value(it).is_some())
            }
            Spelling::Bracketed(_) => self.at("<"),
        }
    }

    fn property(&mut self, spelling: Spelling) -> Parsed<Attr> {
        let context = self.context;
        match spelling {
            Spelling::Full => self.attr(),
            Spelling::Integer(ty) => self.attr_of_type(ty),
            Spelling::String | Spelling::SymbolRef => self.attr_of_type(Type::NONE),
            Spelling::SymbolName => Ok(context.intern_attr(AttrKind::String(self.symbol()?, None))),
            Spelling::DenseArray(_) | Spelling::Bracketed(_) if self.at("#") => {
                self.attr_of_type(Type::NONE)
            }
            Spelling::Type => self.type_as_attr(),
            Spelling::DenseArray(element) => {
                let values = self.list("[", "]", |p| p.array_element(element))?;
                Ok(context.intern_attr(AttrKind::DenseArray(element, values.into())))
            }
            Spelling::Keyword(cases) | Spelling::Quoted(cases) => {
                Ok(context.enum_attr(cases, self.enum_value(cases)?))
            }
            Spelling::Bracketed(cases) => self.bracketed_enum(cases),
        }
    }

    #[inline]
    fn infer_types(&self, format: &Format, draft: &mut OpDraft) -> Parsed<()> {
        for inference in &format.inferences {
            let (index, members) = members(draft.definition, inference.group);
            let count = match inference.group {
                Group::Operand(_) => draft.written.groups[index].operands.len(),
                _ => 1,
            };
            let ty = match inference.rule {
                _ if count == 0 => continue,
                Rule::Fixed(make) => Some(make(self.context)),
                Rule::Same(origin) => self.origin_type(origin, draft),
                Rule::Derived(origin, derive) => {
                    self.origin_type(origin, draft).and_then(|ty| derive(self.context, ty))
                }
            };
            let ty = ty.ok_or_else(|| self.cannot_infer(draft, inference.rule, &members[0]))?;
            let Written { types, groups, .. } = &mut draft.written;
            groups[index].types = types.len()..types.len() + count;
            types.extend(std::iter::repeat_n(ty, count));
        }
        Ok(())
    }

    #[inline]
    fn origin_type(&self, origin: TypeOrigin, draft: &OpDraft) -> Option<Type> {
        let index = match origin {
            TypeOrigin::Operand(index) => index,
            TypeOrigin::Result(index) => draft.definition.operands.len() + index,
            TypeOrigin::Property(slot) => return self.context.attr_type(draft.slot(slot)?),
        };
        draft.written.types[draft.written.groups[index].types.clone()].first().copied()
    }

    #[cold]
    fn cannot_infer(&self, draft: &OpDraft, rule: Rule, group: &ValueGroup) -> SyntaxError {
        let definition = draft.definition;
        if let Rule::Derived(origin @ TypeOrigin::Operand(index), _) = rule
            && let ValueGroup { name, rule, .. } = definition.operands[index]
            && let Some(ty) = self.origin_type(origin, draft)
            && !(rule.accepts)(self.context, ty)
        {
            let (op, summary, ty) = (definition.name, rule.summary, self.context.show_type(ty));
            let message = format!("'{op}' op operand '{name}' must be {summary}, but got '{ty}'");
            return self.error_at(self.op_start, message);
        }
        let message = format!(
            "'{}' op cannot infer the type of '{}', which must be {}",
            definition.name, group.name, group.rule.summary
        );
        self.error_at(self.op_start, message)
    }

    #[inline]
    fn resolve_groups(&mut self, draft: &mut OpDraft) -> Parsed<()> {
        let written = &draft.written;
        let (operand_groups, result_groups) =
            written.groups.split_at(draft.definition.operands.len());
        for group in operand_groups {
            let operands = &written.operands[group.operands.clone()];
            if operands.len() != group.types.len() {
                return Err(self.count_mismatch(operands, group.types.len()));
            }
            for (&operand, &ty) in operands.iter().zip(&written.types[group.types.clone()]) {
                draft.operands.push(self.resolve(operand, ty)?);
            }
            draft.group_sizes.push(operands.len() as i64);
        }
        for group in result_groups {
            draft.result_types.extend(written.types[group.types.clone()].iter().copied());
        }
        Ok(())
    }
}
