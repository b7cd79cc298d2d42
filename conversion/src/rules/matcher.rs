//! Applies a rule: matches its source against an operation and its producers, and builds its
//! target.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use indexmap::IndexSet;
use pebble_ir::definition::AttrForm;
use pebble_ir::{Attr, Builder, Context, Int, Module, Op, OpParts, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::TypeClass;
use super::definition::Definition;
use super::expression::constant_width;
use super::syntax::InputKind;
use super::template::{Template, TemplateOp};
use crate::pattern::Producer;
use crate::{MatchResult, Mismatch, Rewriter, TypeList, ValueList};

pub(super) struct Matcher {
    rule: Arc<Definition>,
    outline: Arc<Template>,
    /// The cached templates for each context seen so far.
    prepared: Mutex<Vec<Prepared>>,
}

type Lookup = Result<Arc<Template>, Mismatch>;

struct Prepared {
    context: Weak<Context>,
    outline: Lookup,
    by_types: FxHashMap<TypeList, Lookup>,
}

/// The values and operations that the rule's slots and source operations have matched.
struct Match {
    values: SmallVec<[Option<Value>; 8]>,
    ops: SmallVec<[Op; 4]>,
}

impl Matcher {
    pub(super) fn new(rule: Arc<Definition>, outline: Arc<Template>) -> Matcher {
        Matcher { rule, outline, prepared: Mutex::default() }
    }

    pub(super) fn rewrite(&self, root: Op, rewriter: &mut Rewriter<'_>) -> MatchResult {
        let outline = self.prepared(rewriter.context(), |prepared| prepared.outline.clone())?;
        let found = self.match_shape(&outline, rewriter, root)?;
        let types = self.bind_types(&outline, rewriter, &found)?;
        let template = self.template(rewriter.context(), types)?;
        self.compare(&template, rewriter, &found)?;
        let terms = self.evaluate(&template, rewriter, &found)?;
        self.build(&template, rewriter, found, &terms)
    }

    fn prepared<T>(&self, context: &Arc<Context>, read: impl FnOnce(&mut Prepared) -> T) -> T {
        let mut all = self.prepared.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) =
            all.iter_mut().find(|known| known.context.as_ptr() == Arc::as_ptr(context))
        {
            return read(known);
        }
        let outline = if Arc::ptr_eq(context, &self.rule.context) {
            Ok(Arc::clone(&self.outline))
        } else {
            Template::outline(&self.rule, context)
                .map(Arc::new)
                .map_err(|fault| fault.message.into())
        };
        all.retain(|known| known.context.strong_count() > 0);
        read(all.push_mut(Prepared {
            context: Arc::downgrade(context),
            outline,
            by_types: FxHashMap::default(),
        }))
    }

    fn template(&self, context: &Arc<Context>, types: TypeList) -> Lookup {
        let read = |types: &TypeList| {
            let template = Template::new(&self.rule, context, types);
            template
                .map(Arc::new)
                .map_err(|fault| format!("the rule is ill typed here: {}", fault.message).into())
        };
        self.prepared(context, |prepared| {
            prepared.by_types.entry(types).or_insert_with_key(read).clone()
        })
    }

    /// Follows operands up from `root`, checking only operation names and operand and result
    /// counts.
    fn match_shape(
        &self,
        outline: &Template,
        rewriter: &Rewriter<'_>,
        root: Op,
    ) -> Result<Match, Mismatch> {
        let mut found = Match {
            values: smallvec![None; outline.types.len()],
            ops: smallvec![root; outline.source.len()],
        };
        for (index, wanted) in outline.source.iter().enumerate().rev() {
            // The root has no bound result yet. Every other operation has one, bound by a later
            // user.
            let used = wanted.results.clone().find_map(|slot| Some((slot, found.values[slot]?)));
            if let Some((slot, value)) = used {
                let producer = rewriter
                    .defining_op(value)
                    .filter(|&op| op != root && rewriter.op_name(op) == wanted.name);
                found.ops[index] = producer.ok_or_else(|| {
                    let maker = rewriter.op_name_text(wanted.name);
                    rewriter.mismatch(|| {
                        format!("{} does not come from '{maker}'", self.rule.slot_name(slot))
                    })
                })?;
            }
            let (operands, results) =
                (rewriter.operands(found.ops[index]), rewriter.results(found.ops[index]));
            if operands.len() != wanted.operands.len() || results.len() != wanted.results.len() {
                return Err("an op has more or fewer operands or results than in the rule".into());
            }
            let operands = wanted.operands.iter().copied().zip(operands.iter().copied());
            for (slot, value) in wanted.results.clone().zip(results.iter()).chain(operands) {
                self.bind(rewriter, &mut found, slot, value)?;
            }
        }
        Ok(found)
    }

    fn bind(
        &self,
        rewriter: &Rewriter<'_>,
        found: &mut Match,
        slot: usize,
        value: Value,
    ) -> MatchResult {
        let earlier = *found.values[slot].get_or_insert(value);
        let input = self.rule.syntax.inputs.get(slot);
        let fault = match input.map(|input| &input.kind) {
            None | Some(InputKind::AnyValue) if earlier == value => return Ok(()),
            None | Some(InputKind::AnyValue) => "would stand for two different values",
            Some(_) => match rewriter.constant_value(value) {
                constant if integer(rewriter, constant).is_none() => "is not an integer constant",
                constant if constant == rewriter.constant_value(earlier) => return Ok(()),
                _ => "would stand for two different constants",
            },
        };
        Err(rewriter.mismatch(|| format!("{} {fault}", self.rule.slot_name(slot))))
    }

    fn bind_types(
        &self,
        outline: &Template,
        module: &Module,
        found: &Match,
    ) -> Result<TypeList, Mismatch> {
        let mut types: SmallVec<[Option<Type>; 4]> = smallvec![None; outline.variables.len()];
        for (&outlined, value) in outline.types.iter().zip(&found.values) {
            if let Some(value) = *value {
                outline.bind_variables(module, outlined, module.type_of(value), &mut types);
            }
        }
        let checked =
            types.into_iter().zip(&self.rule.syntax.type_variables).map(|(ty, variable)| {
                let ty = ty.ok_or_else(|| format!("no type here fits {}", variable.name))?;
                let wanted = match variable.class {
                    TypeClass::Integer if module.int_width(ty).is_none_or(|width| width == 0) => {
                        "an integer"
                    }
                    TypeClass::IntegerLike if constant_width(module, ty).is_none() => {
                        "integer-like"
                    }
                    TypeClass::Float if module.float_format(ty).is_none() => "a float",
                    _ => return Ok(ty),
                };
                Err(format!(
                    "{} would be {}, which is not {wanted}",
                    variable.name,
                    module.show_type(ty)
                )
                .into())
            });
        checked.collect()
    }

    /// Compares types, properties and attributes.
    fn compare(&self, template: &Template, module: &Module, found: &Match) -> MatchResult {
        for (slot, (&wanted, value)) in template.types.iter().zip(&found.values).enumerate() {
            if let Some(ty) = value.map(|value| module.type_of(value)).filter(|&ty| ty != wanted) {
                let [ty, wanted] = [ty, wanted].map(|ty| module.show_type(ty));
                return Err(format!(
                    "{} has the type {ty}, not {wanted}",
                    self.rule.slot_name(slot)
                )
                .into());
            }
        }
        // Extra flags are refused on operations that feed the target. The checker has not seen
        // them, and they could turn a value that the target uses into poison.
        let mut is_reused: SmallVec<[bool; 16]> = smallvec![false; template.types.len()];
        let target_uses =
            template.target.iter().flat_map(|op| &op.operands).chain(&self.rule.replacements);
        target_uses.for_each(|&slot| is_reused[slot] = true);
        for (wanted, &op) in template.source.iter().zip(&found.ops).rev() {
            let feeds_target = is_reused[wanted.results.clone()].contains(&true);
            wanted.operands.iter().for_each(|&slot| is_reused[slot] |= feeds_target);
            compare_op(module, op, wanted, self.rule.syntax.allows_extra_flags && !feeds_target)?;
        }
        Ok(())
    }

    /// Returns the value of each term, if the constants match and the precondition holds.
    fn evaluate(
        &self,
        template: &Template,
        module: &Module,
        found: &Match,
    ) -> Result<Vec<Int>, Mismatch> {
        let is_index = |&ty: &Type| module.element_type(ty) == Type::INDEX;
        if template.types.iter().any(is_index) && !self.rule.ignores_widths() {
            return Err(
                "the rule's constants depend on a width, and that of an index is not known".into(),
            );
        }
        let formulas = &template.formulas;
        let constant = |value: &Option<Value>| integer(module, module.constant_value((*value)?));
        let constants: SmallVec<[Option<&Int>; 8]> =
            found.values[..formulas.inputs.len()].iter().map(constant).collect();
        let terms = formulas.evaluate(&constants);
        if terms[formulas.precondition].is_zero() {
            return Err("the precondition does not hold".into());
        }
        for (slot, (term, constant)) in formulas.inputs.iter().zip(constants).enumerate() {
            if let (&Some(term), Some(constant)) = (term, constant)
                && terms[term] != *constant
            {
                return Err(format!(
                    "{} is {constant}, not {}",
                    self.rule.slot_name(slot),
                    terms[term]
                )
                .into());
            }
        }
        Ok(terms)
    }

    fn build(
        &self,
        template: &Template,
        rewriter: &mut Rewriter<'_>,
        found: Match,
        terms: &[Int],
    ) -> MatchResult {
        let Match { mut values, ops } = found;
        let root = ops[ops.len() - 1];
        let is_own = |&slot: &usize| {
            values[slot].is_some_and(|value| rewriter.defining_op(value) == Some(root))
        };
        if template.source.iter().flat_map(|op| &op.operands).any(is_own) {
            return Err("the op uses its own result".into());
        }
        let mut builder = Builder::before(rewriter, root);
        for slot in built_constants(&self.rule, template) {
            let value = template.formulas.inputs[slot].map(|term| terms[term].clone());
            let built = value.and_then(|value| build_constant(&mut builder, template, slot, value));
            values[slot] = Some(built.ok_or("no dialect here can build its constant")?);
        }
        for op in &template.target {
            let operands: ValueList = op.operands.iter().filter_map(|&slot| values[slot]).collect();
            let parts = OpParts::new(op.name, builder.current_location());
            let parts = OpParts {
                operands: &operands,
                result_types: &template.types[op.results.clone()],
                properties: &op.properties,
                attributes: op.attributes,
                ..parts
            };
            let point = builder.point();
            let made = builder.create_op(&parts, Some(point));
            for (slot, result) in op.results.clone().zip(builder.results(made).iter()) {
                values[slot] = Some(result);
            }
        }
        let replacements: ValueList =
            self.rule.replacements.iter().filter_map(|&slot| values[slot]).collect();
        rewriter.replace_op(root, &replacements);
        Ok(())
    }
}

fn integer(context: &Context, constant: Option<Attr>) -> Option<&Int> {
    context.as_int(context.splat_element(constant?))
}

fn compare_op(
    module: &Module,
    op: Op,
    wanted: &TemplateOp,
    allows_extra_flags: bool,
) -> MatchResult {
    for (slot, property) in module.definition(op).properties.iter().enumerate() {
        let (actual, expected) = (module.property(op, slot), wanted.properties[slot]);
        let has_more_flags = match property.rule.form {
            AttrForm::Enum(flags) if flags.separator.is_some() => {
                let bits = |attr: Option<Attr>| {
                    attr.and_then(|attr| module.as_enum(attr, flags)).unwrap_or(0)
                };
                bits(expected) & !bits(actual) == 0
            }
            _ => false,
        };
        if actual != expected && !(allows_extra_flags && has_more_flags) {
            let [actual, expected] = [actual, expected]
                .map(|attr| attr.map_or("none".to_owned(), |attr| module.show_attr(attr)));
            return Err(format!(
                "the {} of '{}' is {actual}, not {expected}",
                property.name,
                module.name_of(op)
            )
            .into());
        }
    }
    let [actual, expected] = [module.attributes(op), wanted.attributes]
        .map(|all| module.as_dictionary(all).unwrap_or_default());
    match expected.iter().find(|entry| !actual.contains(entry)) {
        None => Ok(()),
        Some(&(key, value)) => {
            let (name, key) = (module.name_of(op), module.text(key));
            Err(format!("'{name}' lacks the attribute {key} = {}", module.show_attr(value)).into())
        }
    }
}

/// Returns the slots of the target's constants that must be built, because an operation or a
/// replacement uses them.
fn built_constants(rule: &Definition, template: &Template) -> impl Iterator<Item = usize> {
    let inputs = &rule.syntax.inputs;
    (0..inputs.len()).filter(move |slot| {
        matches!(inputs[*slot].kind, InputKind::Built(_))
            && (rule.replacements.contains(slot)
                || template.target.iter().any(|op| op.operands.contains(slot)))
    })
}

/// Builds the constant for `slot`. Tries the dialects of its users first, then the root's, and then
/// all others.
fn build_constant(
    builder: &mut Builder<'_>,
    template: &Template,
    slot: usize,
    value: Int,
) -> Option<Value> {
    let context = Arc::clone(builder.context());
    let ty = template.types[slot];
    let attr = context.wide_int_attr(ty, value);
    let users =
        template.target.iter().filter(|op| op.operands.contains(&slot)).chain([template.root()]);
    let preferred = users.filter_map(|op| context.dialect(context.op_dialect_text(op.name)));
    preferred
        .chain(context.dialects().iter().copied())
        .find_map(|dialect| dialect.constant?(builder, attr, ty))
}

/// Returns what the rule requires to define the operands of its root, by their index.
pub(super) fn producers(rule: &Definition, outline: &Template) -> Vec<(usize, Producer)> {
    let producer = |slot: usize| match rule.syntax.inputs.get(slot).map(|input| &input.kind) {
        Some(InputKind::AnyValue) => None,
        Some(_) => Some(Producer::Constant),
        None => {
            let op = outline.source.iter().find(|op| op.results.contains(&slot))?;
            Some(Producer::Named(rule.context.op_name_text(op.name).into()))
        }
    };
    let operands = outline.root().operands.iter().enumerate();
    operands.filter_map(|(index, &slot)| Some((index, producer(slot)?))).collect()
}

/// Returns the names of the operations that the rule creates.
pub(super) fn generated(rule: &Definition, outline: &Template) -> IndexSet<String> {
    let context = &rule.context;
    let mut names = IndexSet::new();
    for slot in built_constants(rule, outline) {
        let mut scratch = Module::new(Arc::clone(context));
        let body = scratch.body();
        let zero = Int::zero(constant_width(context, outline.types[slot]).unwrap_or(1));
        build_constant(&mut Builder::at_end(&mut scratch, body), outline, slot, zero);
        names.extend(scratch.ops(body).map(|op| scratch.name_of(op).to_owned()));
    }
    names.extend(outline.target.iter().map(|op| context.op_name_text(op.name).to_owned()));
    names
}
