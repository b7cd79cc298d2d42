//! The generic form, and the dictionary of attributes that custom forms share with it.

use super::tokens::brief;
use super::{OpDraft, OpParser, Parsed};
use crate::OpName;

impl OpParser<'_> {
    pub(super) fn generic_op(&mut self, draft: &mut OpDraft) -> Parsed<OpName> {
        let name = self.generic_head(draft)?;
        if self.eat("(") {
            loop {
                draft.regions.push(self.region(&[])?);
                if !self.continue_list(")")? {
                    break;
                }
            }
        }
        self.generic_tail(draft).map(|()| name)
    }

    /// Parses `"name"(operands)[successors] <properties>`.
    fn generic_head(&mut self, draft: &mut OpDraft) -> Parsed<OpName> {
        let name = self.generic_name()?;
        draft.reset(self.context.op_definition(name));
        draft.written.clear();
        self.expect("(")?;
        self.push_operands(&mut draft.written.operands)?;
        self.expect(")")?;
        let mut has_more = self.eat("[");
        while has_more {
            draft.successors.push(self.successor()?);
            has_more = self.continue_list("]")?;
        }
        if self.eat("<") {
            self.generic_properties(draft)?;
            self.expect(">")?;
        }
        Ok(name)
    }

    fn generic_name(&mut self) -> Parsed<OpName> {
        let bytes = self.string_bytes()?;
        let text = str::from_utf8(&bytes).ok().filter(|it| !it.is_empty() && !it.contains('\0'));
        let text = text.ok_or_else(|| self.error_at(self.op_start, "invalid operation name"))?;
        match self.context.find_op_name(text) {
            Some(name) => Ok(name),
            None if self.allow_unregistered => Ok(self.context.intern_op_name(text)),
            None => Err(self.unknown_op(text, format!("unregistered operation {:?}", brief(text)))),
        }
    }

    fn generic_properties(&mut self, draft: &mut OpDraft) -> Parsed<()> {
        let (context, properties) = (self.context, self.attr()?);
        if !draft.definition.is_registered() {
            draft.set_slot(0, properties);
            return Ok(());
        }
        let entries = context.as_dictionary(properties);
        let not_dictionary = || self.error_at(self.op_start, "properties must be a dictionary");
        // MLIR, too, drops the entries that name no property.
        for &(key, value) in entries.ok_or_else(not_dictionary)? {
            if let Some(slot) = draft.slot_for(context.bytes(key)) {
                draft.set_slot(slot, value);
            }
        }
        Ok(())
    }

    /// Parses `{attributes} : (operand types) -> result types`.
    fn generic_tail(&mut self, draft: &mut OpDraft) -> Parsed<()> {
        self.take_attributes(draft, false)?;
        self.expect(":")?;
        let start = self.here();
        let inputs = self.push_function_type(&mut draft.written.types)?;
        let (operands, (inputs, results)) =
            (&draft.written.operands, draft.written.types.split_at(inputs));
        if operands.len() != inputs.len() {
            let message =
                format!("expected {} operand types but had {}", operands.len(), inputs.len());
            return Err(self.error_at(start, message));
        }
        draft.result_types.extend_from_slice(results);
        for (&operand, &ty) in operands.iter().zip(inputs) {
            draft.operands.push(self.resolve(operand, ty)?);
        }
        Ok(())
    }

    /// Parses `{...}`, if it is next. An entry that names a property sets that property.
    #[inline]
    pub fn attr_dict(&mut self, op: &mut OpDraft) -> Parsed<()> {
        self.take_attributes(op, true)
    }

    /// Parses `attributes {...}`, if it is next.
    pub fn attr_dict_with_keyword(&mut self, op: &mut OpDraft) -> Parsed<()> {
        if self.eat("attributes") { self.add_entries(op, true) } else { Ok(()) }
    }

    #[inline]
    fn take_attributes(&mut self, draft: &mut OpDraft, is_custom: bool) -> Parsed<()> {
        if self.at("{") { self.add_entries(draft, is_custom) } else { Ok(()) }
    }

    fn add_entries(&mut self, draft: &mut OpDraft, is_custom: bool) -> Parsed<()> {
        let start = self.here();
        for (key, value) in self.entries()? {
            match draft.slot_for(self.context.bytes(key)) {
                None => draft.attributes.push((key, value)),
                Some(slot) if draft.slot(slot).is_none() => draft.set_slot(slot, value),
                Some(slot) if is_custom && draft.slot(slot) != Some(value) => {
                    let name = draft.definition.properties[slot].name;
                    let message =
                        format!("attribute '{name}' is already set by the operation's syntax");
                    return Err(self.error_at(start, message));
                }
                Some(_) => {}
            }
        }
        Ok(())
    }
}
