//! Matches a PDL pattern and builds its replacement, with the semantics of MLIR's PDL interpreter.

use pebble_ir::definition::{Arity, TypeSource};
use pebble_ir::{Attr, InsertPoint, Module, Op, OpParts, Type, Value};

use super::{Id, Node, Operation, Pdl};

/// The IR entity that a node is bound to. A single type or value is stored as a range of one.
#[derive(Clone, PartialEq)]
pub(super) enum Bound {
    Types(Vec<Type>),
    Attribute(Attr),
    Values(Vec<Value>),
    Op(Op),
}

pub(super) type Bindings = Vec<Option<Bound>>;

/// Returns the group at `index` among the operands or results of `op`. If `op` lacks the property
/// `sizes`, the group runs from `index` to the end.
fn group<'a, T>(
    module: &Module,
    op: Op,
    sizes: &str,
    all: &'a [T],
    index: usize,
) -> Option<&'a [T]> {
    let Some(sizes) = module.attr(op, sizes).and_then(|it| module.as_dense_array(it, Type::I32))
    else {
        return all.get(index..);
    };
    let start = usize::try_from(sizes.get(..index)?.iter().sum::<i64>()).ok()?;
    all.get(start..)?.get(..usize::try_from(*sizes.get(index)?).ok()?)
}

impl Pdl {
    /// Matches `root`, and returns the binding of each node.
    pub(super) fn bind(&self, module: &Module, root: Op) -> Option<Bindings> {
        let mut bindings = vec![None; self.nodes.len()];
        self.unify(module, &mut bindings, self.root, Bound::Op(root))?;
        // In a graph region an op can use its own result.
        let is_own = |bound: &Bound| matches!(bound, Bound::Values(all) if all.iter().any(|&it| module.defining_op(it) == Some(root)));
        (!bindings.iter().flatten().any(is_own)).then_some(bindings)
    }

    fn unify(&self, module: &Module, bindings: &mut Bindings, id: Id, found: Bound) -> Option<()> {
        if let Some(earlier) = &bindings[id] {
            return (*earlier == found).then_some(());
        }
        bindings[id] = Some(found.clone());
        if self.fixed(module, id).is_some_and(|fixed| fixed != Some(found.clone())) {
            return None;
        }
        match (&self.nodes[id], found) {
            (&Node::Attribute { ty: Some(ty), .. }, Bound::Attribute(attr)) => {
                self.unify(module, bindings, ty, Bound::Types(vec![module.attr_type(attr)?]))
            }
            (&Node::Operands { types: Some(types), .. }, Bound::Values(values)) => {
                let found = values.iter().map(|&it| module.type_of(it)).collect();
                self.unify(module, bindings, types, Bound::Types(found))
            }
            (&Node::Results { parent, .. }, Bound::Values(values)) => {
                let op = module.defining_op(*values.first()?)?;
                (self.results(module, id, op)? == values).then_some(())?;
                self.unify(module, bindings, parent, Bound::Op(op))
            }
            (Node::Operation(wanted), Bound::Op(op)) => self.unify_op(module, bindings, wanted, op),
            _ => Some(()),
        }
    }

    fn unify_op(
        &self,
        module: &Module,
        bindings: &mut Bindings,
        wanted: &Operation,
        op: Op,
    ) -> Option<()> {
        if wanted.name.as_ref().is_some_and(|name| name != module.name_of(op)) {
            return None;
        }
        for (id, values) in
            self.split(module, op, "operandSegmentSizes", &wanted.operands, module.operands(op))?
        {
            self.unify(module, bindings, id, Bound::Values(values))?;
        }
        for (name, id) in &wanted.attributes {
            self.unify(module, bindings, *id, Bound::Attribute(module.attr(op, name)?))?;
        }
        let types: Vec<Type> = module.result_types(op).collect();
        for (id, types) in self.split(module, op, "resultSegmentSizes", &wanted.types, &types)? {
            self.unify(module, bindings, id, Bound::Types(types))?;
        }
        Some(())
    }

    /// Divides `all` among `ids`. From the first range on, each position refers to a group.
    fn split<T: Copy>(
        &self,
        module: &Module,
        op: Op,
        sizes: &str,
        ids: &[Id],
        all: &[T],
    ) -> Option<Vec<(Id, Vec<T>)>> {
        let is_range = |&id: &Id| self.nodes[id].is_range();
        let first_range = match ids.iter().position(is_range) {
            Some(_) if ids.len() == 1 => return Some(vec![(ids[0], all.to_vec())]),
            Some(position) => position,
            None => (ids.len() == all.len()).then_some(ids.len())?,
        };
        let part = |(position, id): (usize, &Id)| {
            let part = match position < first_range {
                true => all.get(position..=position)?,
                false => group(module, op, sizes, all, position)?,
            };
            (is_range(id) || part.len() == 1).then(|| (*id, part.to_vec()))
        };
        ids.iter().enumerate().map(part).collect()
    }

    /// Returns the results of `op` that the node `id` selects.
    fn results(&self, module: &Module, id: Id, op: Op) -> Option<Vec<Value>> {
        let Node::Results { is_range, is_group, index, .. } = self.nodes[id] else { return None };
        let all = module.results(op).to_vec();
        let part = match index {
            Some(index) if is_group => group(module, op, "resultSegmentSizes", &all, index)?,
            Some(index) => all.get(index..=index)?,
            None => &all,
        };
        (is_range || part.len() == 1).then(|| part.to_vec())
    }

    /// Returns `None` if the node has no constant, and `Some(None)` if the context of `module`
    /// cannot represent the constant.
    pub(super) fn fixed(&self, module: &pebble_ir::Context, id: Id) -> Option<Option<Bound>> {
        let types =
            |all| module.as_array(all)?.iter().map(|&it| module.as_type(it)).collect::<Option<_>>();
        match &self.nodes[id] {
            Node::Types { fixed: Some(it), .. } => {
                Some(self.constant(it, module).and_then(types).map(Bound::Types))
            }
            Node::Attribute { fixed: Some(it), .. } => {
                Some(self.constant(it, module).map(Bound::Attribute))
            }
            _ => None,
        }
    }

    /// Creates the new ops before `root`, and returns the replacements for its results. On failure
    /// the new ops are erased.
    pub(super) fn build(
        &self,
        module: &mut Module,
        bindings: &mut Bindings,
        root: Op,
    ) -> Result<Vec<Value>, String> {
        let mut made = Vec::new();
        let result = self.build_all(module, bindings, root, &mut made);
        if result.is_err() {
            made.into_iter().rev().for_each(|op| module.erase_op(op));
        }
        result
    }

    fn build_all(
        &self,
        module: &mut Module,
        bindings: &mut Bindings,
        root: Op,
        made: &mut Vec<Op>,
    ) -> Result<Vec<Value>, String> {
        for (id, node) in self.nodes.iter().enumerate() {
            if bindings[id].is_some() {
                continue;
            }
            bindings[id] = match node {
                Node::Operation(wanted) => {
                    made.push(self.create(module, bindings, id, wanted, root)?);
                    made.last().copied().map(Bound::Op)
                }
                &Node::Results { parent, .. } => match bindings[parent] {
                    Some(Bound::Op(op)) => self.results(module, id, op).map(Bound::Values),
                    _ => None,
                },
                Node::Range { of_types: true, parts } => types(bindings, parts).map(Bound::Types),
                Node::Range { parts, .. } => values(module, bindings, parts).map(Bound::Values),
                _ => self.fixed(module, id).flatten(),
            };
        }
        let new = values(module, bindings, &self.replacements)
            .ok_or("it uses a result that is not there")?;
        let users = made.iter().flat_map(|&op| module.operands(op));
        if new.iter().chain(users).any(|&it| module.defining_op(it) == Some(root)) {
            return Err("it uses the result that it replaces".to_owned());
        }
        let show = |types: Vec<Type>| {
            Vec::from_iter(types.iter().map(|&it| module.show_type(it))).join(", ")
        };
        let (old, given) = (
            module.result_types(root).collect(),
            new.iter().map(|&it| module.type_of(it)).collect::<Vec<_>>(),
        );
        match old == given {
            true => Ok(new),
            false => Err(format!(
                "it replaces results of the types ({}) with ({})",
                show(old),
                show(given)
            )),
        }
    }

    fn create(
        &self,
        module: &mut Module,
        bindings: &mut Bindings,
        id: Id,
        wanted: &Operation,
        root: Op,
    ) -> Result<Op, String> {
        let name = wanted.name.as_deref().unwrap_or_default();
        let operands = values(module, bindings, &wanted.operands)
            .ok_or("it uses a result that is not there")?;
        let attributes = wanted.attributes.iter().map(|(name, id)| match bindings[*id] {
            Some(Bound::Attribute(attr)) => Ok((name.as_str(), attr)),
            _ => Err(format!("nothing gives the attribute '{name}' a value")),
        });
        let attributes = attributes.collect::<Result<Vec<_>, _>>()?;
        let given = types(bindings, &wanted.types).filter(|_| !wanted.types.is_empty());
        let replaced = || (self.replacements == [id]).then(|| module.result_types(root).collect());
        let result_types = given
            .or_else(|| infer(module, name, &operands, &attributes))
            .or_else(replaced)
            .or_else(|| wanted.types.is_empty().then(Vec::new))
            .ok_or_else(|| format!("the result types of '{name}' cannot be inferred"))?;
        let name = module.intern_op_name(name);
        let properties = vec![None; module.op_definition(name).properties.len()];
        let parts = OpParts::new(name, module.location(root));
        let parts = OpParts {
            operands: &operands,
            result_types: &result_types,
            properties: &properties,
            ..parts
        };
        let op = module.create_op(&parts, Some(InsertPoint::Before(root)));
        attributes.into_iter().for_each(|(name, attr)| module.set_attr(op, name, Some(attr)));
        for (id, types) in self
            .split(module, op, "resultSegmentSizes", &wanted.types, &result_types)
            .unwrap_or_default()
        {
            bindings[id].get_or_insert(Bound::Types(types));
        }
        Ok(op)
    }
}

fn types(bindings: &Bindings, ids: &[Id]) -> Option<Vec<Type>> {
    let part = |&id: &Id| match &bindings[id] {
        Some(Bound::Types(types)) => Some(types.clone()),
        _ => None,
    };
    Some(ids.iter().map(part).collect::<Option<Vec<_>>>()?.concat())
}

fn values(module: &Module, bindings: &Bindings, ids: &[Id]) -> Option<Vec<Value>> {
    let part = |&id: &Id| match bindings[id].as_ref()? {
        Bound::Values(values) => Some(values.clone()),
        &Bound::Op(op) => Some(module.results(op).iter().collect()),
        _ => None,
    };
    Some(ids.iter().map(part).collect::<Option<Vec<_>>>()?.concat())
}

/// Infers the result types of the op called `name`, if its definition derives them all from the
/// given operands and attributes.
fn infer(
    module: &Module,
    name: &str,
    operands: &[Value],
    attributes: &[(&str, Attr)],
) -> Option<Vec<Type>> {
    let definition = module.op_definition(
        module.find_op_name(name).filter(|&it| module.op_definition(it).is_registered())?,
    );
    let given = |name: &str| {
        let mut single =
            definition.operands.iter().take_while(|it| it.arity == Arity::One).zip(operands);
        let is_same = |it: TypeSource| matches!(it, TypeSource::SameAs(other) if other == name);
        let operand = single.find(|(it, _)| it.name == name || is_same(it.rule.source));
        let attribute = || module.attr_type(attributes.iter().find(|it| it.0 == name)?.1);
        operand.map(|(_, &value)| module.type_of(value)).or_else(attribute)
    };
    let results = definition.results.iter().map(|group| match group.rule.source {
        _ if group.arity != Arity::One => None,
        TypeSource::Fixed(make) => Some(make(module)),
        TypeSource::SameAs(other) => given(other),
        TypeSource::Derived(other, derive) => derive(module, given(other)?),
        _ => given(group.name),
    });
    results.collect()
}
