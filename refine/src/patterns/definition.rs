//! Builds instances from an op's definition. Each is a function that contains only that op, at one
//! choice of types, predicates and flags. Each operand is an argument, a constant, poison or a
//! repeat of another operand.

use std::sync::Arc;

use pebble_ir::definition::{Absence, Arity, AttrForm, PropertyDef, TypeSource, ValueGroup};
use pebble_ir::{Attr, Builder, Context, Module, Op, OpDef, OpState, Traits, Type, Value, text};

use super::constants::numeric_shape;
use super::example::float_names;
use super::specimen::{Hole, Source, Specimen};
use super::{Options, count, product};

/// An op with more operands, or more choices of types, needs examples.
const MOST_OPERANDS: usize = 4;
const MOST_TYPINGS: u64 = 1 << 19;
/// A flag set with more combinations than this is tried in all of them at only one type.
const FEW_FLAGS: usize = 16;
/// Cases that set such flags have at most one constant operand, and none if more than this many
/// cases have the same types.
const MOST_SIBLINGS_WITH_CONSTANTS: u64 = 256;

/// One op, with its types and properties chosen.
pub(super) struct Case {
    definition: &'static OpDef,
    /// The types of its operands, then of its results, then of its constant properties.
    types: Vec<Type>,
    properties: Vec<Option<Attr>>,
    pub index_width: u32,
    /// How many cases have these types.
    pub siblings: u64,
    /// Whether no flag of a large flag set, such as the fast-math flags, is set.
    pub is_plain: bool,
}

/// Where an operand comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operand {
    Argument,
    Constant,
    Poison,
    SameAs(usize),
}

/// The function op and return op of a registry, used to wrap the op under test in a function.
pub(super) struct Harness<'a> {
    pub context: &'a Arc<Context>,
    pub function: &'static OpDef,
    pub exit: &'static OpDef,
}

impl<'a> Harness<'a> {
    /// Finds a function op whose type is a builtin function type, and its return.
    pub fn new(context: &'a Arc<Context>) -> Option<Harness<'a>> {
        let with = |traits| {
            context.op_definitions().iter().copied().filter(move |it| it.traits.contains(traits))
        };
        let signature = context.type_attr(context.function_type(&[], &[]));
        with(Traits::FUNCTION).find_map(|function| {
            let slot = function.property_slot("function_type")?;
            (function.properties[slot].rule.accepts)(context, signature).then_some(())?;
            let exit =
                with(Traits::RETURN_LIKE).find(|exit| exit.parents.contains(&function.name))?;
            Some(Harness { context, function, exit })
        })
    }

    /// Returns every valid case of `definition`. There are none if the op has regions, successors,
    /// or variadic or optional operands or results.
    pub fn cases(&self, definition: &'static OpDef, options: &Options) -> Vec<Case> {
        let is_fixed = definition
            .operands
            .iter()
            .chain(definition.results)
            .all(|group| group.arity == Arity::One);
        if is_fixed { self.cases_of_any_arity(definition, options) } else { Vec::new() }
    }

    /// Like `cases`, but gives each variadic or optional group exactly one value.
    pub fn cases_of_any_arity(&self, definition: &'static OpDef, options: &Options) -> Vec<Case> {
        let groups: Vec<&ValueGroup> =
            definition.operands.iter().chain(definition.results).collect();
        let is_simple = definition.operands.len() <= MOST_OPERANDS
            && definition.regions.is_empty()
            && !definition.traits.contains(Traits::TERMINATOR);
        if !is_simple {
            return Vec::new();
        }
        let settings: Vec<_> = definition.properties.iter().map(|it| self.settings(it)).collect();
        let is_plain = |properties: &[Option<Attr>]| {
            settings
                .iter()
                .zip(properties)
                .all(|(all, chosen)| all.len() <= FEW_FLAGS + 1 || *chosen == all[0])
        };
        let is_full = |properties: &[Option<Attr>]| {
            settings
                .iter()
                .zip(properties)
                .all(|(all, chosen)| all.len() <= FEW_FLAGS + 1 || all.last() == Some(chosen))
        };
        let mut cases = Vec::new();
        for types in self.typings(definition, &groups, options) {
            let elements = || types.iter().map(|&ty| self.context.element_type(ty));
            let has_index = elements().any(|ty| ty == Type::INDEX);
            let takes_all_flags = types.iter().all(|&ty| {
                self.context.shape(ty).is_none()
                    && self.context.float_format(ty).is_none_or(|_| ty == Type::F16)
            });
            let mut chosen: Vec<_> = product(&settings).collect();
            chosen.retain(|it| takes_all_flags || is_plain(it) || is_full(it));
            let siblings =
                chosen.len() as u64 * if has_index { options.widths.len() as u64 } else { 1 };
            let mut index_widths: Vec<u32> = options
                .widths
                .iter()
                .map(|&it| if has_index { super::index_width(it) } else { 64 })
                .collect();
            index_widths.dedup();
            for index_width in index_widths {
                let case = |properties: &Vec<Option<Attr>>| Case {
                    definition,
                    types: types.clone(),
                    is_plain: is_plain(properties),
                    properties: properties.clone(),
                    index_width,
                    siblings,
                };
                let arguments = vec![Operand::Argument; definition.operands.len()];
                if chosen
                    .first()
                    .is_some_and(|first| self.specimen(&case(first), &arguments).is_some())
                {
                    cases.extend(chosen.iter().map(case));
                }
            }
        }
        cases.sort_by_key(|case| case.width(self.context));
        cases
    }

    /// Returns the values of a predicate, flag set or unit property. Any other property is left out
    /// here. If it is required, it is treated as a constant.
    fn settings(&self, property: &PropertyDef) -> Vec<Option<Attr>> {
        let absent = matches!(property.rule.absence, Absence::Allowed).then_some(None);
        match property.rule.form {
            AttrForm::Enum(cases) => {
                let present =
                    cases.values().into_iter().map(|it| Some(self.context.enum_attr(cases, it)));
                absent.into_iter().chain(present).collect()
            }
            AttrForm::Unit => vec![None, Some(Attr::UNIT)],
            _ => vec![None],
        }
    }

    /// Returns each assignment of types to the op's values and constant properties that the op's
    /// type constraints allow.
    fn typings(
        &self,
        definition: &OpDef,
        groups: &[&ValueGroup],
        options: &Options,
    ) -> Vec<Vec<Type>> {
        let context = self.context;
        let candidates = self.candidates(definition, options);
        let given = |accepts: &dyn Fn(Type) -> bool| -> Vec<Option<Type>> {
            candidates.iter().copied().filter(|&ty| accepts(ty)).map(Some).collect()
        };
        let mut choices: Vec<_> = (groups.iter())
            .map(|group| match group.rule.source {
                TypeSource::Given => given(&|ty| (group.rule.accepts)(context, ty)),
                TypeSource::Fixed(make) => vec![Some(make(context))],
                _ => vec![None],
            })
            .collect();
        choices.extend(constant_properties(definition).map(
            |(_, property)| match property.rule.form {
                AttrForm::Integer(ty) => vec![Some(ty)],
                _ => given(&|ty| {
                    zero(context, ty).is_some_and(|zero| (property.rule.accepts)(context, zero))
                }),
            },
        ));
        let names = groups.iter().map(|group| group.name);
        let names: Vec<_> =
            names.chain(constant_properties(definition).map(|it| it.1.name)).collect();
        let complete = |mut types: Vec<Option<Type>>| {
            // A type may be derived from another derived type, so make several passes.
            for (index, group) in (0..groups.len()).flat_map(|_| groups.iter().enumerate()) {
                let of = |name| types[names.iter().position(|&known| known == name)?];
                types[index] = match group.rule.source {
                    TypeSource::SameAs(name) => of(name),
                    TypeSource::Derived(name, derive) => {
                        of(name).and_then(|ty| derive(context, ty))
                    }
                    _ => types[index],
                };
            }
            let is_numeric = |&ty: &Type| numeric_shape(context, ty, 64).is_some();
            types.into_iter().map(|ty| ty.filter(is_numeric)).collect()
        };
        if count(&choices) > MOST_TYPINGS {
            return Vec::new();
        }
        let mut typings: Vec<Vec<Type>> = product(&choices).filter_map(complete).collect();
        // If `i1` is not one of the requested widths, it is a candidate only for conditions.
        if typings.len() > 1 && !options.widths.contains(&1) {
            typings.retain(|types| types.iter().any(|&ty| ty != Type::I1));
        }
        typings
    }

    fn candidates(&self, definition: &OpDef, options: &Options) -> Vec<Type> {
        let context = self.context;
        let mut widths = options.widths.clone();
        widths.extend((!widths.contains(&1)).then_some(1));
        // Casts to and from floats get an integer as wide as the narrowest float.
        let is_cast = definition.operands.len() == 1
            && definition.results.iter().any(|it| {
                matches!(it.rule.source, TypeSource::Given) && (it.rule.accepts)(context, Type::F16)
            });
        widths.extend((is_cast && !widths.contains(&16)).then_some(16));
        let floats = float_names(options)
            .into_iter()
            .filter_map(|name| text::parse_type(context, name).ok());
        let lanes =
            options.widths.iter().take(2).map(|&width| context.int_type(width)).chain([Type::F16]);
        let vectors = lanes.map(|element| context.vector_type(2, element));
        let scalars =
            widths.iter().map(|&width| context.int_type(width)).chain([Type::INDEX]).chain(floats);
        scalars.chain(vectors.filter(|_| options.solver.is_none())).collect()
    }

    /// Builds the function for `case` with these operands, or returns `None` if it is invalid. Its
    /// holes are the constant operands followed by the constant properties.
    pub fn specimen(&self, case: &Case, operands: &[Operand]) -> Option<(Specimen, Vec<Source>)> {
        let (context, definition) = (self.context, case.definition);
        let (operand_types, rest) = case.types.split_at(operands.len());
        let (results, property_types) = rest.split_at(definition.results.len());
        let typed = || operands.iter().copied().zip(operand_types.iter().copied());
        let params: Vec<Type> =
            typed().filter(|it| it.0 == Operand::Argument).map(|it| it.1).collect();
        let mut module = Module::new(context.clone());
        let body = module.body();
        let mut builder = Builder::at_end(&mut module, body);
        let function = OpState::new(self.function).with("sym_name", context.name("f"));
        let function =
            builder.create(function.with("function_type", context.function_type(&params, results)));
        let region = builder.region(function, 0);
        let entry = builder.append_block(region, &params);
        builder.go_to_end(entry);
        let mut arguments = builder.arguments(entry).to_vec().into_iter();
        let (mut values, mut holes) = (Vec::new(), Vec::new());
        for (operand, ty) in typed() {
            let value = match operand {
                Operand::Argument => arguments.next()?,
                Operand::SameAs(earlier) => values[earlier],
                Operand::Poison => self.poison(&mut builder, definition, ty)?,
                Operand::Constant => {
                    let (value, place) = self.constant(&mut builder, definition, ty)?;
                    holes.push(Hole { ty, places: vec![place] });
                    value
                }
            };
            values.push(value);
        }
        let mut state = OpState::new(definition).operands(&values).results(results);
        case.properties
            .iter()
            .enumerate()
            .filter(|it| it.1.is_some())
            .for_each(|(slot, &attr)| state.set_slot(slot, attr.into()));
        let constants =
            || constant_properties(definition).map(|it| it.0).zip(property_types.iter().copied());
        constants().for_each(|(slot, ty)| state.set_slot(slot, zero(context, ty).into()));
        // Only the op under test has this location, so a trap that reports another one is noticed.
        builder.use_location(context.file_location("example", 2, 3));
        let op = builder.create(state);
        holes.extend(constants().map(|(slot, ty)| Hole { ty, places: vec![(op, slot)] }));
        builder.use_location(context.file_location("example", 3, 3));
        let mut exit = OpState::new(self.exit);
        exit.add_operand_group(&builder.results(op).to_vec());
        builder.create(exit);
        pebble_ir::verify(&module).ok()?;
        let sources = values.into_iter().map(|value| (value, module.defining_op(value))).collect();
        Some((Specimen { module, holes, sites: vec![op] }, sources))
    }

    /// Builds a constant, preferring the constant op of the dialect of `user`.
    pub fn build_constant(
        &self,
        builder: &mut Builder<'_>,
        user: &OpDef,
        value: Attr,
        ty: Type,
    ) -> Option<Value> {
        let mut dialects = self.context.dialects().to_vec();
        dialects.sort_by_key(|dialect| dialect.name != dialect_of(user));
        dialects.iter().find_map(|dialect| dialect.constant?(builder, value, ty))
    }

    /// Builds a zero constant. Also returns the op and property slot that hold the value.
    fn constant(
        &self,
        builder: &mut Builder<'_>,
        user: &OpDef,
        ty: Type,
    ) -> Option<(Value, (Op, usize))> {
        let zero = zero(self.context, ty)?;
        let value = self.build_constant(builder, user, zero, ty)?;
        let op = builder.defining_op(value)?;
        Some((value, (op, builder.stored_properties(op).iter().position(|&it| it == Some(zero))?)))
    }

    /// Builds a constant op named `poison`. Prefers the one in the dialect of `user`, and then the
    /// one with the shortest name.
    pub fn poison(&self, builder: &mut Builder<'_>, user: &OpDef, ty: Type) -> Option<Value> {
        let is_poison = |it: &&&OpDef| {
            it.name.ends_with(".poison") && it.constant.is_some() && it.results.len() == 1
        };
        let known = self.context.op_definitions().iter().filter(is_poison);
        let poison = known.min_by_key(|it| (dialect_of(it) != dialect_of(user), it.name.len()))?;
        Some(builder.value(OpState::new(poison).result(ty)))
    }
}

impl Case {
    /// Returns the bit width of its widest scalar type.
    pub fn width(&self, context: &Context) -> u32 {
        let width = |&ty: &Type| match context.element_type(ty) {
            Type::INDEX => Some(self.index_width),
            element => context.scalar_width(element),
        };
        self.types.iter().filter_map(width).max().unwrap_or(0)
    }

    /// Whether it has an `index` or an integer of over 16 bits, and sets no flag of a large flag
    /// set.
    pub fn is_wide(&self, context: &Context) -> bool {
        let is_wide = |&ty: &Type| ty == Type::INDEX || context.int_width(ty) > Some(16);
        self.is_plain && self.types.iter().any(is_wide)
    }

    /// Returns each way to supply the operands, those with the fewest constants first.
    pub fn suppliers(&self) -> Vec<Vec<Operand>> {
        let choices = (0..self.definition.operands.len()).map(|index| {
            let twins = (0..index).filter(|&earlier| self.types[earlier] == self.types[index]);
            let own = [Operand::Argument, Operand::Constant, Operand::Poison];
            own.into_iter().chain(twins.map(Operand::SameAs)).collect()
        });
        let constants =
            |all: &Vec<Operand>| all.iter().filter(|&&it| it == Operand::Constant).count();
        let most_constants = match self.is_plain {
            true => MOST_OPERANDS,
            false => usize::from(self.siblings <= MOST_SIBLINGS_WITH_CONSTANTS),
        };
        let mut all: Vec<_> = product(&choices.collect::<Vec<_>>()).collect();
        all.retain(|all| {
            let repeats_argument = |it: &Operand| !matches!(*it, Operand::SameAs(earlier) if all[earlier] != Operand::Argument);
            all.iter().all(repeats_argument) && constants(all) <= most_constants
        });
        all.sort_by_key(constants);
        all
    }
}

/// Returns the required properties that are not predicates or flags, with their slots.
fn constant_properties(
    definition: &OpDef,
) -> impl Iterator<Item = (usize, &'static PropertyDef)> + use<> {
    definition.properties.iter().enumerate().filter(|(_, property)| {
        matches!(property.rule.absence, Absence::Invalid)
            && property.name != "operandSegmentSizes"
            && !matches!(property.rule.form, AttrForm::Enum(_))
    })
}

fn dialect_of(definition: &OpDef) -> &'static str {
    definition.name.split('.').next().unwrap_or_default()
}

fn zero(context: &Context, ty: Type) -> Option<Attr> {
    let element = context.element_type(ty);
    if context.float_format(element).is_some() {
        return Some(context.float_attr(ty, 0));
    }
    (element == Type::INDEX || context.int_width(element).is_some())
        .then(|| context.int_attr(ty, 0))
}
