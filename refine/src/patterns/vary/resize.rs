//! Edits that change the length of an op's variadic parts.
//!
//! No definition says which parts must change together, such as a loop's operands, block arguments,
//! yields and results. So every subset of the parts is grown or shrunk by one element, and the
//! verifier discards the invalid results.

use pebble_ir::definition::Arity;
use pebble_ir::{
    Attr, AttrKind, Block, BlockPoint, InsertPoint, Int, Module, Op, OpState, Traits, Type, Value,
    ValueMap, verify,
};

use super::draft::Draft;
use super::kit::{Kit, is_numeric, set_signature, signature, symbols_in, users_of};
use crate::patterns::{count, product};

const MOST_SUBSETS: u64 = 4096;
/// How often a successful change is repeated. This shrinks three elements to none, or the reverse.
const REPEATS: usize = 3;

#[derive(Clone, Copy)]
enum Part {
    /// The arguments of this region's entry block.
    Arguments(usize),
    /// The operands of the terminators that exit this region.
    Yields(usize),
    /// The arguments of the last successor.
    SuccessorArguments,
    Operands(usize),
    Results,
    Successors,
    Regions,
    /// The list of numbers in this property slot. It gains or loses a zero or an unused number, or
    /// its last number changes by one.
    Property(usize, Number),
    /// The inputs of the function that the op defines, calls or returns from, and of all its calls.
    Inputs,
    Outputs,
}

#[derive(Clone, Copy)]
enum Number {
    Zero,
    New,
    Count,
}

/// Copies of `module` in which variadic parts of `site` are longer or shorter.
pub(super) fn lengths(kit: &Kit<'_>, module: &Module, site: Op) -> Vec<Module> {
    let choices = choices(module, site);
    if count(&choices) > MOST_SUBSETS {
        return Vec::new();
    }
    let numeric = module
        .operand_types(site)
        .chain(module.result_types(site))
        .filter(|&ty| is_numeric(module, ty))
        .last();
    let ty = numeric.filter(|&ty| ty != Type::I1).unwrap_or(module.int_type(2));
    let mut found = Vec::new();
    for subset in product(&choices).skip(1) {
        let parts: Vec<Part> = subset.into_iter().flatten().collect();
        // Try both yielding a region's new argument unchanged and yielding another value.
        let passes = parts.iter().any(|it| matches!(it, Part::Yields(_)));
        for growth in
            [None, Some((ty, false))].into_iter().chain(passes.then_some(Some((ty, true))))
        {
            let (mut module, mut op) = (module.clone(), site);
            for _ in 0..REPEATS {
                let step = Step { kit, module: &mut module, growth }.apply(op, &parts);
                let Some(new) = step.filter(|_| verify(&module).is_ok()) else { break };
                op = new;
                found.push(module.clone());
            }
        }
    }
    found
}

/// Returns the ways in which each part of `op` can change. The first, `None`, leaves it unchanged.
fn choices(module: &Module, op: Op) -> Vec<Vec<Option<Part>>> {
    let definition = module.definition(op);
    let mut parts = Vec::new();
    if function_of(module, op).is_some() {
        return [Part::Inputs, Part::Outputs].map(|part| vec![None, Some(part)]).to_vec();
    }
    let regions = 0..module.regions(op).len();
    parts.extend(regions.clone().map(Part::Arguments).chain(regions.map(Part::Yields)));
    parts.extend(module.successors(op).last().map(|_| Part::SuccessorArguments));
    parts.extend(
        (0..definition.operands.len())
            .filter(|&it| definition.operands[it].arity != Arity::One)
            .map(Part::Operands),
    );
    parts.extend(
        definition.results.last().filter(|it| it.arity != Arity::One).map(|_| Part::Results),
    );
    parts.extend(
        definition.successors.last().filter(|it| it.arity != Arity::One).map(|_| Part::Successors),
    );
    parts.extend(
        definition.regions.last().filter(|it| it.arity != Arity::One).map(|_| Part::Regions),
    );
    let mut choices: Vec<_> = parts.into_iter().map(|part| vec![None, Some(part)]).collect();
    for (slot, &attr) in module.stored_properties(op).iter().enumerate() {
        let is_list = attr.and_then(|attr| numbers(module, attr)).is_some();
        if is_list
            && !choices.is_empty()
            && definition.properties[slot].name != "operandSegmentSizes"
        {
            let ways =
                [Number::Zero, Number::New, Number::Count].map(|it| Some(Part::Property(slot, it)));
            choices.push([&[None], &ways[..]].concat());
        }
    }
    choices
}

/// Returns the function that `op` defines, references or returns from.
fn function_of(module: &Module, op: Op) -> Option<Op> {
    let is_named =
        |&it: &Op| symbols_in(module, op).any(|name| module.symbol_name(it) == Some(name));
    let parent = module.parent_op(op).filter(|_| module.has_traits(op, Traits::RETURN_LIKE));
    let mut candidates =
        [op].into_iter().chain(parent).chain(module.ops(module.body()).filter(is_named));
    candidates.find(|&it| module.has_traits(it, Traits::FUNCTION))
}

fn numbers(module: &Module, attr: Attr) -> Option<Vec<i64>> {
    match module.attr_kind(attr) {
        AttrKind::DenseArray(_, elements) => Some(elements.to_vec()),
        AttrKind::Dense(ty, elements) => {
            let &[pebble_ir::Dimension::Fixed(len @ ..=16)] = module.shape(*ty)? else {
                return None;
            };
            elements
                .iter()
                .cycle()
                .take(len as usize)
                .map(|&it| module.as_int(it).and_then(Int::to_i64))
                .collect()
        }
        _ => None,
    }
}

/// One change of length.
struct Step<'a, 'k> {
    kit: &'a Kit<'k>,
    module: &'a mut Module,
    /// The type of new elements, and whether regions yield their new argument. `None` means to
    /// shrink.
    growth: Option<(Type, bool)>,
}

impl Step<'_, '_> {
    /// Changes `parts` of `op`, and returns the op that replaces it.
    fn apply(mut self, op: Op, parts: &[Part]) -> Option<Op> {
        if let Some(function) = function_of(self.module, op) {
            parts
                .iter()
                .try_for_each(|&part| self.signature(function, matches!(part, Part::Inputs)))?;
            return Some(function);
        }
        let mut draft = Draft::of(self.module, op);
        for &part in parts {
            match part {
                Part::Arguments(region) => {
                    self.arguments(self.module.first_block(*draft.regions.get(region)?)?)?
                }
                Part::Yields(region) => {
                    self.yields(self.module.blocks(*draft.regions.get(region)?).collect())?
                }
                Part::SuccessorArguments => self.arguments(*draft.successors.last()?)?,
                Part::Operands(group) => self.values(&mut draft.operands[group], op)?,
                Part::Results => self.results(&mut draft.results, op)?,
                Part::Successors => self.successors(&mut draft, op)?,
                Part::Regions => self.regions(&mut draft, op)?,
                Part::Property(slot, how) => {
                    draft.properties[slot] = self.property(draft.properties[slot]?, how)?
                }
                Part::Inputs | Part::Outputs => return None,
            }
        }
        self.finish(draft, op)
    }

    /// Replaces `old` with the op built from `draft`, and makes any added result observable.
    fn finish(&mut self, draft: Draft, old: Op) -> Option<Op> {
        let known = self.module.results(old).len();
        let new = draft.replace(self.module);
        let added: Vec<Value> = self.module.results(new).iter().skip(known).collect();
        if !added.is_empty() {
            self.kit.observe(self.module, self.module.after_op(new), &added)?;
        }
        Some(new)
    }

    fn values(&mut self, values: &mut Vec<Value>, user: Op) -> Option<()> {
        match self.growth {
            Some((ty, _)) => values.push(self.kit.fresh(self.module, user, ty)?),
            None => drop(values.pop()?),
        }
        Some(())
    }

    /// Replaces the uses of `value`, which is about to be removed, with a constant before `op`.
    fn release(&mut self, value: Value, op: Op) -> Option<()> {
        if self.module.is_used(value) {
            let other = self.kit.some_constant(self.module, op, self.module.type_of(value))?;
            self.module.replace_all_uses(value, other);
        }
        Some(())
    }

    fn results(&mut self, types: &mut Vec<Type>, op: Op) -> Option<()> {
        let Some((ty, _)) = self.growth else {
            types.pop()?;
            return self.release(self.module.result(op, types.len()), op);
        };
        types.push(ty);
        Some(())
    }

    fn arguments(&mut self, block: Block) -> Option<()> {
        let (first, len) = (self.module.first_op(block)?, self.module.arguments(block).len());
        match self.growth {
            Some((ty, _)) => drop(self.module.add_argument(block, ty, self.module.location(first))),
            None => {
                self.release(*self.module.arguments(block).last()?, first)?;
                self.module.retain_arguments(block, |index| index + 1 < len);
            }
        }
        Some(())
    }

    fn yields(&mut self, blocks: Vec<Block>) -> Option<()> {
        let newest = self.module.arguments(*blocks.first()?).last().copied();
        for block in blocks {
            let exit = self.module.last_op(block)?;
            if self.module.successors(exit).is_empty() {
                let mut draft = Draft::of(self.module, exit);
                match self.growth {
                    Some((_, true)) => draft.operands.last_mut()?.push(newest?),
                    _ => self.values(draft.operands.last_mut()?, exit)?,
                }
                draft.replace(self.module);
            }
        }
        Some(())
    }

    /// Adds or removes a successor. A new one makes an observable call and then returns.
    fn successors(&mut self, draft: &mut Draft, op: Op) -> Option<()> {
        if self.growth.is_none() {
            let passed =
                self.module.successor_operands(op, draft.successors.len().checked_sub(1)?)?.len();
            let group = draft.operands.last_mut()?;
            group.truncate(group.len().checked_sub(passed)?);
            return draft.successors.pop().map(drop);
        }
        let (_, results) = signature(self.module, self.module.parent_op(op)?)?;
        let region = self.module.parent_region(self.module.parent_block(op)?)?;
        let block = self.module.append_block(region, &[]);
        let mut exit = OpState::new(self.kit.harness.exit);
        exit.add_operand_group(
            &results
                .into_iter()
                .map(|ty| self.kit.some_constant(self.module, op, ty))
                .collect::<Option<Vec<_>>>()?,
        );
        self.kit.observe(self.module, InsertPoint::End(block), &[])?;
        self.kit.builder(self.module, InsertPoint::End(block)).create(exit);
        draft.successors.push(block);
        Some(())
    }

    /// Adds or removes a region. A new one is a clone of the last, with an observable call added.
    fn regions(&mut self, draft: &mut Draft, op: Op) -> Option<()> {
        if self.growth.is_none() {
            return draft.regions.pop().map(drop);
        }
        let twin = self.module.clone_op(op, InsertPoint::Before(op), &mut ValueMap::default());
        let (copied, region) = (*self.module.regions(twin).last()?, self.module.create_region());
        self.module.move_blocks(copied, BlockPoint::End(region));
        self.module.erase_op(twin);
        draft.regions.push(region);
        self.kit.observe(
            self.module,
            self.module.block_start(self.module.first_block(region)?),
            &[],
        )
    }

    fn property(&self, old: Attr, how: Number) -> Option<Option<Attr>> {
        let (module, mut all) = (&*self.module, numbers(self.module, old)?);
        match (self.growth, how) {
            (Some(_), Number::Zero) => all.push(0),
            (Some(_), Number::New) => all.push((1..).find(|number| !all.contains(number))?),
            (Some(_), Number::Count) => *all.last_mut()? = all.last()?.checked_add(1)?,
            (None, Number::Zero) => drop(all.pop()?),
            (None, Number::New) => return None,
            (None, Number::Count) => *all.last_mut()? = all.last()?.checked_sub(1)?,
        }
        let element = match *module.attr_kind(old) {
            AttrKind::DenseArray(ty, _) => return Some(Some(module.dense_array_attr(ty, &all))),
            _ => module.element_type(module.attr_type(old)?),
        };
        let elements: Vec<Attr> =
            all.iter().map(|&number| module.int_attr(element, number)).collect();
        Some(
            (!all.is_empty()).then(|| {
                module.dense_attr(module.vector_type(all.len() as u64, element), &elements)
            }),
        )
    }

    /// Changes the inputs or the results of `function`, with its body and its calls.
    fn signature(&mut self, function: Op, is_input: bool) -> Option<()> {
        let (mut inputs, mut results) = signature(self.module, function)?;
        let blocks: Vec<Block> = self.module.child_blocks(function).collect();
        match (self.growth, is_input) {
            (Some((ty, _)), true) => inputs.push(ty),
            (Some((ty, _)), false) => results.push(ty),
            (None, true) => drop(inputs.pop()?),
            (None, false) => drop(results.pop()?),
        }
        set_signature(self.module, function, &inputs, &results);
        match (blocks.first(), is_input) {
            (None, _) => {}
            (Some(&entry), true) => {
                self.arguments(entry)?;
                let arguments = self.module.arguments(entry).to_vec();
                self.kit.observe(self.module, self.module.block_start(entry), &arguments)?;
            }
            (Some(_), false) => self.yields(blocks)?,
        }
        for call in users_of(self.module, function) {
            let mut draft = Draft::of(self.module, call);
            match is_input {
                true => self.values(draft.operands.last_mut()?, call)?,
                false => self.results(&mut draft.results, call)?,
            }
            self.finish(draft, call)?;
        }
        Some(())
    }
}
