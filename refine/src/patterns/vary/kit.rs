//! Building blocks for edits: new values, calls that make a value observable, and ops to insert.

use pebble_ir::definition::{Absence, Arity, AttrForm, ValueGroup};
use pebble_ir::{
    Attr, Block, Builder, InsertPoint, Module, Op, OpDef, OpState, Traits, Type, Value,
};

use super::draft::Draft;
use crate::patterns::constants::numeric_shape;
use crate::patterns::definition::Harness;

/// If a function already has this many arguments, new values are constants instead.
const MOST_ARGUMENTS: usize = 8;

pub(super) struct Kit<'a> {
    pub harness: &'a Harness<'a>,
    /// The call op for the harness's functions, and the slot of its callee property.
    call: Option<(&'static OpDef, usize)>,
    /// The ops that have two operands, one result, a meaning and no required properties.
    pub binary: Vec<&'static OpDef>,
}

impl<'a> Kit<'a> {
    pub fn new(harness: &'a Harness<'a>) -> Kit<'a> {
        let has_arities = |groups: &[ValueGroup], all: &[Arity]| {
            groups.iter().map(|it| it.arity).eq(all.iter().copied())
        };
        let required = |op: &'static OpDef| {
            op.properties
                .iter()
                .enumerate()
                .filter(|it| matches!(it.1.rule.absence, Absence::Invalid))
        };
        let plain =
            harness.context.op_definitions().iter().copied().filter(|op| {
                op.meaning.is_some() && op.regions.is_empty() && op.successors.is_empty()
            });
        let call = plain.clone().find_map(|op| {
            let (slot, _) = required(op).next().filter(|it| it.1.rule.form == AttrForm::Symbol)?;
            let is_call =
                has_arities(op.operands, &[Arity::Many]) && has_arities(op.results, &[Arity::Many]);
            is_call.then_some((op, slot))
        });
        let is_binary = |op: &&'static OpDef| {
            has_arities(op.operands, &[Arity::One; 2])
                && has_arities(op.results, &[Arity::One])
                && required(op).next().is_none()
        };
        Kit { harness, call, binary: plain.filter(is_binary).collect() }
    }

    /// Returns a builder at `point` with a source location that no other op has.
    pub fn builder<'m>(&self, module: &'m mut Module, point: InsertPoint) -> Builder<'m> {
        let location = module.file_location(
            "variation",
            module.value_bound() as u32,
            module.op_count() as u32,
        );
        Builder::new(module, point, location)
    }

    /// Inserts a call of an external function at `point`. This makes `values`, and the order of
    /// execution, observable.
    pub fn observe(&self, module: &mut Module, point: InsertPoint, values: &[Value]) -> Option<()> {
        let (call, callee) = self.call?;
        (module.block_at(point) != module.body()).then_some(())?;
        let shown: Vec<Value> =
            values.iter().copied().filter(|&it| is_numeric(module, module.type_of(it))).collect();
        let types: Vec<Type> = shown.iter().map(|&value| module.type_of(value)).collect();
        let name = module.name(format!("observe{}", module.ops(module.body()).count()));
        let declaration = OpState::new(self.harness.function)
            .with("sym_name", name)
            .with("function_type", module.function_type(&types, &[]));
        let end = InsertPoint::End(module.body());
        let declaration = self.builder(module, end).create(declaration);
        module.set_attr(declaration, "sym_visibility", Some(module.string_attr("private")));
        let mut state = OpState::new(call);
        state.add_operand_group(&shown);
        state.set_slot(callee, name.into());
        self.builder(module, point).create(state);
        Some(())
    }

    /// Builds the constant `value` just before `user`.
    pub fn constant(&self, module: &mut Module, user: Op, value: Attr) -> Option<Value> {
        let (definition, ty) = (module.definition(user), module.attr_type(value)?);
        self.harness.build_constant(
            &mut self.builder(module, InsertPoint::Before(user)),
            definition,
            value,
            ty,
        )
    }

    /// Creates an unused value of type `ty` that is available at `user`, preferably a new argument.
    pub fn fresh(&self, module: &mut Module, user: Op, ty: Type) -> Option<Value> {
        is_numeric(module, ty).then_some(())?;
        let function = module.enclosing(user, Traits::FUNCTION)?;
        let has_room = signature(module, function).is_some_and(|it| it.0.len() < MOST_ARGUMENTS);
        if has_room && users_of(module, function).is_empty() {
            return self.add_input(module, function, ty);
        }
        self.some_constant(module, user, ty)
    }

    /// Builds a constant, chosen to differ from the last few that were built.
    pub fn some_constant(&self, module: &mut Module, user: Op, ty: Type) -> Option<Value> {
        let domain = crate::patterns::constants::Domain::new(module, ty, 64)?;
        let value = domain.edges[module.op_count() % domain.edges.len().min(6)];
        self.constant(module, user, value)
    }

    /// Appends an argument to `function` and to each call of it.
    pub fn add_input(&self, module: &mut Module, function: Op, ty: Type) -> Option<Value> {
        let (mut inputs, results) = signature(module, function)?;
        inputs.push(ty);
        set_signature(module, function, &inputs, &results);
        for call in users_of(module, function) {
            let mut draft = Draft::of(module, call);
            let value = self.some_constant(module, call, ty)?;
            draft.operands.last_mut()?.push(value);
            draft.replace(module);
        }
        let entry = module.child_blocks(function).next()?;
        Some(module.add_argument(entry, ty, module.location(function)))
    }
}

pub(super) fn is_numeric(module: &Module, ty: Type) -> bool {
    numeric_shape(module, ty, 64).is_some()
}

pub(super) fn signature(module: &Module, function: Op) -> Option<(Vec<Type>, Vec<Type>)> {
    let (inputs, results) =
        module.function_signature(module.as_type(module.attr(function, "function_type")?)?)?;
    Some((inputs.to_vec(), results.to_vec()))
}

pub(super) fn set_signature(module: &mut Module, function: Op, inputs: &[Type], results: &[Type]) {
    let ty = module.type_attr(module.function_type(inputs, results));
    module.set_attr(function, "function_type", Some(ty));
}

/// Returns the symbols that the properties of `op` reference.
pub(super) fn symbols_in(module: &Module, op: Op) -> impl Iterator<Item = pebble_ir::Name> {
    module.stored_properties(op).iter().filter_map(|&attr| module.as_symbol(attr?))
}

/// Returns the ops that reference `symbol`.
pub(super) fn users_of(module: &Module, symbol: Op) -> Vec<Op> {
    let name = module.symbol_name(symbol);
    module
        .walk(module.root())
        .filter(|&op| symbols_in(module, op).any(|it| Some(it) == name))
        .collect()
}

/// Returns values that are certain to dominate `op`, the nearest first.
pub(super) fn visible(module: &Module, op: Op) -> Vec<Value> {
    let mut values = Vec::new();
    for op in std::iter::once(op)
        .chain(module.ancestors(op))
        .take_while(|&it| !module.has_traits(it, Traits::ISOLATED))
    {
        let Some(block) = module.parent_block(op) else { break };
        let mut add = |block: Block, last: Option<Op>| {
            let earlier = std::iter::successors(last, |&it| module.previous_op(it));
            values.extend(
                earlier
                    .flat_map(|it| module.results(it).iter())
                    .chain(module.arguments(block).iter().copied()),
            );
        };
        add(block, module.previous_op(op));
        let entry = module.parent_region(block).and_then(|region| module.first_block(region));
        entry
            .filter(|&entry| entry != block)
            .into_iter()
            .for_each(|entry| add(entry, module.last_op(entry)));
    }
    values
}
