//! A rule's operations for one choice of types, parsed by the IR parser.

use std::ops::Range;
use std::sync::Arc;

use pebble_ir::definition::Effects;
use pebble_ir::text::{self, ParseOptions};
use pebble_ir::{
    Attr, Context, Diagnostic, FloatFormat, Module, Op, OpName, Param, Traits, Type, TypeKind,
    Value,
};
use rustc_hash::FxHashMap;

use super::definition::{Definition, Piece};
use super::formulas::Formulas;
use super::syntax::{InputKind, Span};
use super::{TypeClass, expression};

/// Placeholders for the type variables in an outline. Rules hardly ever use these types themselves.
const INTEGER_MARKERS: [u32; 4] = [57, 59, 61, 63];
const FLOAT_MARKERS: [FloatFormat; 4] =
    [FloatFormat::F80, FloatFormat::F128, FloatFormat::TF32, FloatFormat::F8E5M2];

/// A parsed rule. It holds only handles, so it does not keep its context alive.
#[derive(Debug)]
pub(super) struct Template {
    /// The type of each type variable.
    pub variables: Vec<Type>,
    /// The type of each slot.
    pub types: Vec<Type>,
    /// The operations to match. The last one is the root.
    pub source: Vec<TemplateOp>,
    pub target: Vec<TemplateOp>,
    pub formulas: Formulas,
}

#[derive(Debug)]
pub(super) struct TemplateOp {
    pub name: OpName,
    pub operands: Vec<usize>,
    pub results: Range<usize>,
    pub properties: Vec<Option<Attr>>,
    pub attributes: Attr,
}

impl Template {
    /// Parses and verifies the rule with `types` for its variables.
    pub(super) fn new(
        rule: &Definition,
        context: &Arc<Context>,
        types: &[Type],
    ) -> Result<Template, Diagnostic> {
        Template::read(rule, context, types, true)
    }

    /// Parses the rule's structure without verifying it, with a placeholder type for each variable.
    pub(super) fn outline(
        rule: &Definition,
        context: &Arc<Context>,
    ) -> Result<Template, Diagnostic> {
        let variables = &rule.syntax.type_variables;
        let markers = variables.iter().enumerate().map(|(index, variable)| match variable.class {
            TypeClass::Float => Type::float(FLOAT_MARKERS[index]),
            _ => context.int_type(INTEGER_MARKERS[index]),
        });
        let markers: Vec<Type> = markers.collect();
        let outline = Template::read(rule, context, &markers, false).map_err(|mut fault| {
            for (&marker, variable) in markers.iter().zip(variables) {
                fault.message = fault.message.replace(&context.show_type(marker), &variable.name);
            }
            fault
        })?;
        outline.check_bound(rule, context)?;
        Ok(outline)
    }

    pub(super) fn root(&self) -> &TemplateOp {
        &self.source[self.source.len() - 1]
    }

    fn read(
        rule: &Definition,
        context: &Arc<Context>,
        variables: &[Type],
        verify: bool,
    ) -> Result<Template, Diagnostic> {
        let module = Draft::new(rule, context, variables).parse(verify)?;
        let ops: Vec<Op> = module.ops(module.body()).collect();
        let values: Vec<Value> = ops.iter().flat_map(|&op| module.results(op).iter()).collect();
        let slots: FxHashMap<Value, usize> = values.iter().copied().zip(0..).collect();
        let inputs = rule.syntax.inputs.len();
        let mut made = ops.iter().copied().skip(inputs);
        let mut source = Vec::new();
        for (statement, results) in rule.statements() {
            let fits = |&op: &Op| {
                module.results(op).iter().map(|result| slots[&result]).eq(results.clone())
            };
            let op = made.next().filter(fits).ok_or_else(|| {
                rule.error(
                    &statement.text,
                    "write one operation on each line, and name each of its results",
                )
            })?;
            check_kind(
                rule,
                &statement.text,
                &module,
                op,
                source.len() + 1 < rule.syntax.source.len(),
            )?;
            source.push(TemplateOp {
                name: module.op_name(op),
                operands: module.operands(op).iter().map(|operand| slots[operand]).collect(),
                results,
                properties: (0..module.definition(op).properties.len())
                    .map(|slot| module.property(op, slot))
                    .collect(),
                attributes: module.attributes(op),
            });
        }
        if made.next().is_some() {
            return Err(
                rule.error(&rule.syntax.name, "write one operation on each line of the rule")
            );
        }
        let types: Vec<Type> = values.iter().map(|&value| module.type_of(value)).collect();
        let target = source.split_off(rule.syntax.source.len());
        let formulas = expression::compile(rule, context, variables, &types[..inputs])?;
        let template = Template { variables: variables.to_vec(), types, source, target, formulas };
        template.check_replacements(rule, context)?;
        Ok(template)
    }

    fn check_replacements(&self, rule: &Definition, context: &Context) -> Result<(), Diagnostic> {
        for (old, &new) in self.root().results.clone().zip(&rule.replacements) {
            if self.types[old] != self.types[new] {
                let [before, after] = [old, new].map(|slot| context.show_type(self.types[slot]));
                let message = format!(
                    "{} has the type {before} before `=>`, but {after} after",
                    rule.slot_name(old)
                );
                return Err(rule.error(&rule.slots[old], message));
            }
        }
        Ok(())
    }

    /// Checks that matching the root binds every parameter, source operation and type variable.
    fn check_bound(&self, rule: &Definition, context: &Context) -> Result<(), Diagnostic> {
        let mut is_bound = vec![false; self.types.len()];
        for (op, statement) in self.source.iter().zip(&rule.syntax.source).rev() {
            if !std::ptr::eq(op, self.root()) && !is_bound[op.results.clone()].contains(&true) {
                return Err(rule.error(
                    &statement.text,
                    "the source's last operation does not depend on this one",
                ));
            }
            op.results
                .clone()
                .chain(op.operands.iter().copied())
                .for_each(|slot| is_bound[slot] = true);
        }
        for (input, &is_bound) in rule.syntax.inputs.iter().zip(&is_bound) {
            if !is_bound && !matches!(input.kind, InputKind::Built(_)) {
                let message = format!("no operation before `=>` uses {}", rule.text(&input.name));
                return Err(rule.error(&input.name, message));
            }
        }
        let mut found = vec![None; self.variables.len()];
        for (&ty, _) in self.types.iter().zip(is_bound).filter(|&(_, is_bound)| is_bound) {
            self.bind_variables(context, ty, ty, &mut found);
        }
        match found.iter().position(Option::is_none) {
            None => Ok(()),
            Some(index) => {
                let name = &rule.syntax.type_variables[index].name;
                Err(rule
                    .error(&rule.syntax.name, format!("no value before `=>` gives {name} a type")))
            }
        }
    }

    /// Matches the `outlined` type against the `actual` one, and records each variable's type in
    /// `found`.
    pub(super) fn bind_variables(
        &self,
        context: &Context,
        outlined: Type,
        actual: Type,
        found: &mut [Option<Type>],
    ) {
        if let Some(index) = self.variables.iter().position(|&marker| marker == outlined) {
            found[index].get_or_insert(actual);
        } else if let (TypeKind::Dialect(_, outlined), TypeKind::Dialect(_, actual)) =
            (context.type_kind(outlined), context.type_kind(actual))
        {
            for params in outlined.iter().zip(actual) {
                if let (&Param::Type(outlined), &Param::Type(actual)) = params {
                    self.bind_variables(context, outlined, actual, found);
                }
            }
        } else if context.element_type(outlined) != outlined {
            self.bind_variables(
                context,
                context.element_type(outlined),
                context.element_type(actual),
                found,
            );
        }
    }
}

fn check_kind(
    rule: &Definition,
    span: &Span,
    module: &Module,
    op: Op,
    feeds_root: bool,
) -> Result<(), Diagnostic> {
    let fault = if !module.regions(op).is_empty() || module.has_traits(op, Traits::TERMINATOR) {
        "a rule cannot hold a terminator or an operation with regions"
    } else if !module.definition(op).is_registered() {
        "a rule can hold only the operations of registered dialects"
    } else if feeds_root && module.definition(op).effects == Effects::Reads {
        "only the source's last operation may read memory, since memory may change before it runs"
    } else {
        return Ok(());
    };
    Err(rule.error(span, fault))
}

/// Checks that the rule is valid for some common types. If not, returns the error for the first
/// choice.
pub(super) fn check_some_types(rule: &Definition) -> Result<(), Diagnostic> {
    const INTEGERS: [Type; 5] = [Type::I32, Type::I64, Type::I16, Type::I8, Type::I1];
    const FLOATS: [Type; 5] =
        [Type::F32, Type::F64, Type::F16, Type::BF16, Type::float(FloatFormat::F128)];
    let variables = &rule.syntax.type_variables;
    let at = |choice: usize| {
        let types = variables.iter().zip(0..).map(|(variable, place)| {
            let choices = if variable.class == TypeClass::Float { FLOATS } else { INTEGERS };
            choices[choice / INTEGERS.len().pow(place) % INTEGERS.len()]
        });
        Template::new(rule, &rule.context, &types.collect::<Vec<_>>()).map(drop)
    };
    let choices = INTEGERS.len().pow(variables.len() as u32);
    at(0).or_else(
        |fault| if (1..choices).any(|choice| at(choice).is_ok()) { Ok(()) } else { Err(fault) },
    )
}

/// The rule as the text of a module body, in which a cast without operands defines each input.
struct Draft<'a> {
    rule: &'a Definition,
    context: &'a Arc<Context>,
    variables: &'a [Type],
    text: String,
    /// Maps offsets in `text` to the spans of the rule file that the text there came from.
    origins: Vec<(usize, Span)>,
}

impl<'a> Draft<'a> {
    fn new(rule: &'a Definition, context: &'a Arc<Context>, variables: &'a [Type]) -> Draft<'a> {
        let mut draft =
            Draft { rule, context, variables, text: String::new(), origins: Vec::new() };
        for (slot, input) in rule.syntax.inputs.iter().enumerate() {
            // The generic form requires the type, so a mistake in the type is reported as such.
            let cast = r#""builtin.unrealized_conversion_cast"() : () ->"#;
            draft.line(&format!("{} = {cast} ", rule.unique_name(slot)), &input.ty);
        }
        for (statement, results) in rule.statements() {
            let names: Vec<String> = results.map(|slot| rule.unique_name(slot)).collect();
            let start =
                if names.is_empty() { String::new() } else { format!("{} = ", names.join(", ")) };
            draft.line(&start, &statement.text);
        }
        draft
    }

    fn line(&mut self, start: &str, span: &Span) {
        self.write(start, span.start..span.start);
        for (at, piece) in self.rule.pieces(span) {
            match piece {
                Piece::Text(text) => self.write(text, at..at + text.len()),
                Piece::Slot(slot) => self.write(&self.rule.unique_name(slot), at..at),
                Piece::TypeVariable(index) => {
                    self.write(&self.context.show_type(self.variables[index]), at..at)
                }
            }
        }
        self.write("\n", span.end..span.end);
    }

    fn write(&mut self, text: &str, origin: Span) {
        self.origins.push((self.text.len(), origin));
        self.text.push_str(text);
    }

    /// Parses the text. An error is given its location in the rule file.
    fn parse(self, verify: bool) -> Result<Module, Diagnostic> {
        let options =
            ParseOptions::new().file_name("<rule>").allow_unregistered(true).verify(verify);
        text::parse_with(self.context, self.text, &options).map_err(|fault| {
            let offset = self.context.source_offset(fault.location).map_or(0, |(_, offset)| offset);
            let (start, origin) =
                &self.origins[self.origins.partition_point(|(start, _)| *start <= offset) - 1];
            let location = self.rule.location(origin.end.min(origin.start + offset - start));
            let mut moved = Diagnostic::error(location, fault.message);
            // Drop the hint about this flag, since rules never accept unregistered operations.
            moved.notes.extend(fault.notes.into_iter().filter(|(location, note)| {
                location.is_none() && !note.contains("--allow-unregistered-dialect")
            }));
            moved
        })
    }
}
