//! Finds the unconstrained types and attributes of a PDL pattern, from the definitions of its ops.

use std::sync::Arc;

use indexmap::IndexMap;
use pebble_ir::definition::{Absence, Arity, AttrForm, Effects, PropertyDef, TypeSource};
use pebble_ir::{Attr, Context, OpDef, Traits, Type};
use petgraph::unionfind::UnionFind;

use super::{Choice, Instances, MOST_INSTANCES, Matched};
use crate::rules::pdl::apply::Bound;
use crate::rules::pdl::{Id, Node, Operation, Pdl};

/// If flags have more combinations than this, only each single flag and the empty set are tried.
const MOST_FLAG_SETS: usize = 16;

/// The state while the structure of the match is analyzed.
struct Planner<'a> {
    pdl: &'a Pdl,
    context: &'a Context,
    /// The values of each node. For a node of types or an attribute, these are values of the same
    /// types.
    values: Vec<Option<Vec<usize>>>,
    /// The candidate types of each value. `equal` lists the pairs of values that must have the same
    /// type.
    candidates: Vec<Vec<Type>>,
    equal: Vec<(usize, usize)>,
    all_types: Vec<Type>,
    /// The index of each unconstrained attribute in the plan's `attributes`.
    variables: IndexMap<Id, usize>,
    plan: Instances,
}

impl Instances {
    /// Plans the instances with unconstrained types drawn from `types`, or returns why the pattern
    /// cannot be checked.
    pub(in crate::rules) fn new(pdl: &Arc<Pdl>, types: &[Type]) -> Result<Instances, String> {
        pdl.obstacle.clone().map_or(Ok(()), Err)?;
        let context = &*pdl.context;
        let literals = (0..pdl.nodes.len()).filter_map(|id| pdl.fixed(context, id)?);
        let literal_types = literals.flat_map(|bound| match bound {
            Bound::Types(types) => types,
            Bound::Attribute(attr) => Vec::from_iter(context.attr_type(attr)),
            _ => Vec::new(),
        });
        let mut planner = Planner {
            pdl,
            context,
            values: vec![None; pdl.nodes.len()],
            candidates: Vec::new(),
            equal: Vec::new(),
            all_types: types.to_vec(),
            variables: IndexMap::new(),
            plan: Instances {
                pdl: Arc::clone(pdl),
                ops: Vec::new(),
                arguments: Vec::new(),
                classes: Vec::new(),
                types: Vec::new(),
                attributes: Vec::new(),
                constants: IndexMap::new(),
                gaps: Vec::new(),
                has_literals: false,
            },
        };
        for (_, op) in pdl.operations(0..pdl.nodes.len()) {
            let definition = planner.definition(op)?;
            let is_fixed = |it: &(String, Id)| pdl.fixed(context, it.1).is_some();
            planner.plan.has_literals |=
                definition.constant.is_some() && op.attributes.iter().any(is_fixed);
        }
        planner.plan.has_literals |=
            pdl.nodes.iter().any(|it| matches!(it, Node::Types { fixed: Some(_), .. }));
        if planner.plan.has_literals {
            planner.all_types.extend(literal_types);
            planner.all_types =
                Vec::from_iter(indexmap::IndexSet::<Type>::from_iter(planner.all_types));
        }
        pdl.operations(0..pdl.first_built).try_for_each(|(id, op)| planner.op(id, op))?;
        Ok(planner.finish())
    }
}

impl Planner<'_> {
    fn definition(&self, op: &Operation) -> Result<&'static OpDef, String> {
        let name = op.name.as_deref().ok_or("it matches an op of any name")?;
        let definition = self.context.find_op_name(name).map(|it| self.context.op_definition(it));
        let name = name.escape_debug();
        let definition = definition
            .filter(|it| it.is_registered())
            .ok_or(format!("'{name}' is not an op that Pebble knows"))?;
        if !definition.regions.is_empty() || definition.traits.contains(Traits::TERMINATOR) {
            return Err(format!("'{name}' has regions or is a terminator"));
        } else if definition
            .operands
            .iter()
            .chain(definition.results)
            .any(|it| it.arity != Arity::One)
        {
            return Err(format!("'{name}' takes or gives any number of values"));
        }
        Ok(definition)
    }

    fn fresh(&mut self, count: usize) -> Vec<usize> {
        let start = self.candidates.len();
        self.candidates.resize(start + count, self.all_types.clone());
        (start..start + count).collect()
    }

    /// Records that the type node `id` is bound to the types of `values`.
    fn constrain(&mut self, id: Id, values: &[usize]) {
        if let Some(Some(Bound::Types(types))) = self.pdl.fixed(self.context, id) {
            values
                .iter()
                .zip(types)
                .for_each(|(&value, ty)| self.candidates[value].retain(|&it| it == ty));
        }
        let earlier = self.values[id].get_or_insert_with(|| values.to_vec());
        self.equal.extend(earlier.iter().copied().zip(values.iter().copied()));
    }

    /// Returns how many values the node at `position` covers, in an op that has `count` of them.
    fn length(&self, id: Id, position: usize, count: usize) -> usize {
        if self.pdl.nodes[id].is_range() { count.saturating_sub(position) } else { 1 }
    }

    fn op(&mut self, id: Id, op: &Operation) -> Result<(), String> {
        let definition = self.definition(op)?;
        if id != self.pdl.root && definition.effects != Effects::None {
            return Err(format!(
                "'{}' has effects, and other ops may run between it and the root",
                definition.name
            ));
        }
        let mut operands = Vec::new();
        for (position, &operand) in op.operands.iter().enumerate() {
            let values =
                self.operand(operand, self.length(operand, position, definition.operands.len()));
            // Ranges overlap, since each runs to the end. The matcher later checks that they agree.
            operands.truncate(position);
            operands.extend(values);
        }
        let results = self.fresh(definition.results.len());
        for (position, &ty) in op.types.iter().enumerate() {
            let length = self.length(ty, position, results.len());
            self.constrain(ty, results.get(position..position + length).unwrap_or_default());
        }
        self.values[id] = Some(results.clone());

        let groups = definition
            .operands
            .iter()
            .zip(&operands)
            .chain(definition.results.iter().zip(&results));
        let groups: Vec<_> = groups.collect();
        for &(group, &value) in &groups {
            let (context, rule) = (self.context, group.rule);
            self.candidates[value].retain(|&ty| (rule.accepts)(context, ty));
            match rule.source {
                TypeSource::Fixed(make) => self.candidates[value].retain(|&ty| ty == make(context)),
                TypeSource::SameAs(name) => self
                    .equal
                    .extend(groups.iter().find(|it| it.0.name == name).map(|it| (value, *it.1))),
                _ => {}
            }
        }
        let attributes = self.attributes(id, op, definition, &results)?;
        self.plan.ops.push(Matched { definition, operands, results, attributes });
        Ok(())
    }

    fn operand(&mut self, id: Id, length: usize) -> Vec<usize> {
        match (self.values[id].clone(), &self.pdl.nodes[id]) {
            (Some(values), _) => values,
            (None, &Node::Results { parent, index, is_range, .. }) => {
                let rest = self.values[parent].iter().flatten().skip(index.unwrap_or(0));
                rest.take(if is_range { usize::MAX } else { 1 }).copied().collect()
            }
            (None, node) => {
                let values = self.fresh(length);
                if let &Node::Operands { types: Some(types), .. } = node {
                    self.constrain(types, &values);
                }
                self.plan.arguments.extend(&values);
                self.values[id].insert(values).clone()
            }
        }
    }

    fn attributes(
        &mut self,
        id: Id,
        op: &Operation,
        definition: &'static OpDef,
        results: &[usize],
    ) -> Result<Vec<(String, Choice)>, String> {
        let mut all = IndexMap::new();
        for (key, node) in &op.attributes {
            let property = definition.property_slot(key).map(|slot| &definition.properties[slot]);
            let choice = self.attribute(*node, property, definition, results);
            all.insert(key.clone(), choice.ok_or_else(|| cannot_enumerate(key, definition))?);
        }
        for property in definition.properties {
            if all.contains_key(property.name) {
                continue;
            }
            let is_required = matches!(property.rule.absence, Absence::Invalid);
            let is_flags =
                matches!(property.rule.form, AttrForm::Enum(it) if it.separator.is_some());
            let choice = if is_required && definition.constant.is_some() {
                self.constant(id, results)
            } else if is_flags && !is_required && !self.feeds_target(id) {
                // Extra flags only make the source less defined, so they need no instances.
                continue;
            } else if let Some(mut values) = self.values_of(property) {
                values
                    .splice(..0, matches!(property.rule.absence, Absence::Allowed).then_some(None));
                Some(self.among(values))
            } else if is_required {
                None
            } else {
                self.plan.gaps.push(format!("'{}' without '{}'", definition.name, property.name));
                continue;
            };
            all.insert(
                property.name.to_owned(),
                choice.ok_or_else(|| cannot_enumerate(property.name, definition))?,
            );
        }
        Ok(all.into_iter().collect())
    }

    fn attribute(
        &mut self,
        id: Id,
        property: Option<&PropertyDef>,
        definition: &OpDef,
        results: &[usize],
    ) -> Option<Choice> {
        let is_value = definition.constant.is_some() && property.is_some();
        if let Some(Some(Bound::Attribute(attr))) = self.pdl.fixed(self.context, id) {
            if let (&[result], TypeSource::SameAs(_)) =
                (results, definition.results.first().map_or(TypeSource::Given, |it| it.rule.source))
                && is_value
            {
                self.candidates[result].retain(|&ty| self.context.attr_type(attr) == Some(ty));
            }
            return Some(self.among(vec![Some(attr)]));
        } else if is_value {
            // The attribute may only be reused by a constant of the same type, which then gets the
            // same argument.
            let mut users = self.pdl.operations(0..self.pdl.nodes.len());
            let is_fine = |(user, op): (Id, &Operation)| {
                let takes_it = |it: &OpDef| {
                    let has_its_type = matches!(it.results, [result] if matches!(result.rule.source, TypeSource::SameAs(_)));
                    let is_value =
                        matches!(&op.attributes[..], [(key, _)] if it.property_slot(key).is_some());
                    it.constant.is_some()
                        && is_value
                        && (has_its_type || user < self.pdl.first_built)
                };
                op.attributes.iter().all(|it| it.1 != id) || self.definition(op).is_ok_and(takes_it)
            };
            users.all(is_fine).then_some(())?;
            if let Node::Attribute { ty: Some(ty), .. } = self.pdl.nodes[id] {
                self.constrain(ty, results);
            }
            return self.constant(id, results);
        } else if let Some(&position) = self.variables.get(&id) {
            return Some(Choice::Among(position));
        }
        let values = self.values_of(property?)?;
        self.variables.insert(id, self.plan.attributes.len());
        Some(self.among(values))
    }

    fn constant(&mut self, id: Id, results: &[usize]) -> Option<Choice> {
        let value = *results.first()?;
        self.equal.push((value, *self.plan.constants.entry(id).or_insert(value)));
        Some(Choice::Constant(id))
    }

    fn among(&mut self, values: Vec<Option<Attr>>) -> Choice {
        self.plan.attributes.push(values);
        Choice::Among(self.plan.attributes.len() - 1)
    }

    fn values_of(&mut self, property: &PropertyDef) -> Option<Vec<Option<Attr>>> {
        let context = self.context;
        let values = match property.rule.form {
            AttrForm::Unit => vec![Attr::UNIT],
            AttrForm::Integer(Type::I1) => {
                vec![context.int_attr(Type::I1, 0), context.int_attr(Type::I1, -1)]
            }
            AttrForm::Enum(cases) => {
                let mut values = cases.values();
                if cases.separator.is_some() && values.len() > MOST_FLAG_SETS {
                    values.retain(|it| it.count_ones() <= 1);
                    self.plan.gaps.push(format!("one flag of '{}' at a time", property.name));
                }
                values.into_iter().map(|it| context.enum_attr(cases, it)).collect()
            }
            _ => return None,
        };
        Some(values.into_iter().map(Some).collect())
    }

    /// Returns whether the rewrite depends on a result of the op `id`, directly or through other
    /// ops.
    fn feeds_target(&self, id: Id) -> bool {
        let mut feeds = vec![false; self.pdl.nodes.len()];
        self.pdl.replacements.iter().for_each(|&it| feeds[it] = true);
        for (user, node) in self.pdl.nodes.iter().enumerate().rev() {
            let used = match node {
                _ if !feeds[user] && user < self.pdl.first_built => &[],
                Node::Operation(op) => &op.operands[..],
                Node::Range { parts, .. } => parts,
                Node::Results { parent, .. } => std::slice::from_ref(parent),
                _ => &[],
            };
            used.iter().for_each(|&it| feeds[it] = true);
        }
        feeds[id]
    }

    fn finish(mut self) -> Instances {
        let mut sets = UnionFind::new(self.candidates.len());
        self.equal.iter().for_each(|&(a, b)| _ = sets.union(a, b));
        let mut classes: IndexMap<usize, Vec<Type>> = IndexMap::new();
        for (value, candidates) in self.candidates.iter().enumerate() {
            let entry = classes.entry(sets.find(value));
            self.plan.classes.push(entry.index());
            entry.or_insert_with(|| candidates.clone()).retain(|it| candidates.contains(it));
        }
        self.plan.types = classes.into_values().collect();
        if self.plan.choices() > MOST_INSTANCES {
            self.plan.gaps.push(format!("{MOST_INSTANCES} of its choices of types and attributes"));
        }
        self.plan
    }
}

fn cannot_enumerate(key: &str, definition: &OpDef) -> String {
    format!("the values of '{}' on '{}' cannot be enumerated", key.escape_debug(), definition.name)
}
