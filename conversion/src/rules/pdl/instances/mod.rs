//! Instantiates a PDL pattern for each choice of its unconstrained types and attributes, as
//! functions for a checker.
//!
//! An unconstrained value of a constant op becomes a function argument, so one instance covers all
//! values.

mod plan;

use std::fmt::Write;
use std::sync::Arc;

use indexmap::IndexMap;
use pebble_ir::{Attr, Context, Module, Op, OpDef, Type, text};

use super::apply::Bound;
use super::{Id, Pdl};
use crate::rules::vocabulary::{self, Vocabulary, Word};

const MOST_INSTANCES: u128 = 20_000;

/// The numbered instances of a PDL pattern.
pub struct Instances {
    pdl: Arc<Pdl>,
    ops: Vec<Matched>,
    /// The values that no matched op defines.
    arguments: Vec<usize>,
    /// For each value, the index in `types` of its candidate types.
    classes: Vec<usize>,
    types: Vec<Vec<Type>>,
    attributes: Vec<Vec<Option<Attr>>>,
    /// Maps each unconstrained constant to a value of the same type. The key is the node of the
    /// attribute, or of the op if the pattern does not mention the attribute.
    constants: IndexMap<Id, usize>,
    /// What the instances do not cover.
    pub gaps: Vec<String>,
    /// Whether the pattern contains a fixed type or number, which may assume a 64-bit `index`.
    pub has_literals: bool,
}

/// A matched op. Values are numbered consecutively across all matched ops.
struct Matched {
    definition: &'static OpDef,
    operands: Vec<usize>,
    results: Vec<usize>,
    attributes: Vec<(String, Choice)>,
}

#[derive(Clone, Copy)]
enum Choice {
    /// One of the candidates at this index of [`Instances::attributes`].
    Among(usize),
    /// A placeholder zero, which is later replaced by the argument for this node.
    Constant(Id),
}

/// One choice of types and attributes that the pattern matches.
pub struct Instance {
    /// The types that were chosen.
    pub label: String,
    /// The function before the rewrite, as text.
    pub source: String,
    /// A module with `@src` and `@tgt`, or the reason why the rewrite produces no valid IR.
    pub pair: Result<Module, String>,
}

impl Instances {
    fn choices(&self) -> u128 {
        let counts = self.types.iter().map(Vec::len).chain(self.attributes.iter().map(Vec::len));
        counts.fold(1, |product, count| product.saturating_mul(count as u128))
    }

    /// Returns the number of choices to try. Some may be ill typed.
    pub fn count(&self) -> usize {
        self.choices().min(MOST_INSTANCES) as usize
    }

    /// Returns the instance with this `number`, unless it is ill typed or the pattern does not
    /// match it.
    pub fn get(&self, number: usize) -> Option<Instance> {
        let (pdl, context) = (&self.pdl, &self.pdl.context);
        // If there are too many choices, multiplying by a large prime spreads the sample over all
        // of them.
        let spread = if self.choices() > MOST_INSTANCES { (1 << 89) - 1 } else { 1 };
        let mut rest = number as u128 * spread % self.choices();
        let mut next = |count: usize| {
            let position = rest % count as u128;
            rest /= count as u128;
            position as usize
        };
        let attributes: Vec<_> = self.attributes.iter().map(|it| it[next(it.len())]).collect();
        let types: Vec<Type> = self.types.iter().map(|it| it[next(it.len())]).collect();
        let [source, target] = [
            self.function("src", &types, &attributes)?,
            self.function("tgt", &types, &attributes)?,
        ];
        let mut module = text::parse(context, source + &target).ok()?;
        let [source, target] = [module.first_op(module.body())?, module.last_op(module.body())?];
        let root = |module: &Module, function| {
            module.previous_op(module.last_op(module.child_blocks(function).next()?)?)
        };
        let (old, new) = (root(&module, source)?, root(&module, target)?);
        let (matched, mut built) = (pdl.bind(&module, old)?, pdl.bind(&module, new)?);
        let rewritten = pdl.build(&mut module, &mut built, new).and_then(|values| {
            module
                .results(new)
                .to_vec()
                .into_iter()
                .zip(values)
                .for_each(|(old, new)| module.replace_all_uses(old, new));
            module.erase_op(new);
            pebble_ir::verify(&module).map_err(|fault| fault.message)
        });
        let generalized = rewritten.map(|()| {
            self.take_constants_as_arguments(&mut module, source, &matched);
            self.take_constants_as_arguments(&mut module, target, &built);
        });
        let names = self
            .types
            .iter()
            .zip(&types)
            .filter(|it| it.0.len() > 1)
            .map(|it| context.show_type(*it.1));
        let label = Vec::from_iter(indexmap::IndexSet::<String>::from_iter(names)).join(", ");
        let source = text::print_op(&module, source, &text::PrintOptions::new());
        Some(Instance { label, source, pair: generalized.map(|()| module) })
    }

    fn take_constants_as_arguments(
        &self,
        module: &mut Module,
        function: Op,
        bindings: &[Option<Bound>],
    ) {
        let Some(entry) = module.child_blocks(function).next() else { return };
        for (id, op) in self.pdl.operations(0..self.pdl.nodes.len()) {
            let mut keys = op.attributes.iter().map(|it| it.1).chain([id]);
            let position = keys.find_map(|it| self.constants.get_index_of(&it));
            if let (Some(position), Some(Bound::Op(op))) = (position, &bindings[id])
                && module.is_live(*op)
            {
                let argument = module.arguments(entry)[self.arguments.len() + position];
                module.replace_all_uses(module.result(*op, 0), argument);
                module.erase_op(*op);
            }
        }
    }

    fn function(&self, name: &str, types: &[Type], attributes: &[Option<Attr>]) -> Option<String> {
        let context = &self.pdl.context;
        let ty = |value: usize| types[self.classes[value]];
        let list = |values: &[usize], show: &dyn Fn(usize) -> String| {
            Vec::from_iter(values.iter().map(|&it| show(it))).join(", ")
        };
        // Name the arguments as the printer does, since a counterexample shows both texts.
        let name_of = |value| match self.arguments.iter().position(|&it| it == value) {
            Some(position) => format!("%arg{position}"),
            None => format!("%v{value}"),
        };
        let names = |values: &[usize]| list(values, &name_of);
        let shown = |values: &[usize]| list(values, &|it| context.show_type(ty(it)));
        let mut body = String::new();
        for op in &self.ops {
            let mut entries = Vec::new();
            for (key, choice) in &op.attributes {
                let attr = match *choice {
                    Choice::Among(position) => attributes[position],
                    Choice::Constant(id) => Some(zero(context, ty(self.constants[&id]))?),
                };
                entries.extend(attr.map(|attr| (context.name(key), attr)));
            }
            let (results, equals) =
                (names(&op.results), if op.results.is_empty() { "" } else { " = " });
            let entries = context.show_attr(context.dictionary_attr(entries));
            let (operands, from, to) =
                (names(&op.operands), shown(&op.operands), shown(&op.results));
            let _ = writeln!(
                body,
                "{results}{equals}\"{}\"({operands}) {entries} : ({from}) -> ({to})",
                op.definition.name
            );
        }
        let no_poison = Vocabulary::of(context)?.0(Word::NoUndef);
        let parameters =
            self.arguments.iter().map(|&it| format!("{}: {}", name_of(it), shown(&[it])));
        let constants = self
            .constants
            .values()
            .zip(self.arguments.len()..)
            .map(|(&it, position)| format!("%arg{position}: {} {{{no_poison}}}", shown(&[it])));
        let (parameters, results) =
            (Vec::from_iter(parameters.chain(constants)), &self.ops.last()?.results);
        let text = crate::rules::functions::function(
            name,
            &parameters,
            &body,
            &names(results),
            &shown(results),
        );
        Some(vocabulary::spell_out(context, text))
    }
}

fn zero(context: &Context, ty: Type) -> Option<Attr> {
    let element = context.element_type(ty);
    let zero = match context.float_format(element) {
        Some(_) => context.float_attr(element, 0),
        None => context.scalar_width(element).map(|_| context.int_attr(element, 0))?,
    };
    Some(if element == ty { zero } else { context.dense_attr(ty, &[zero]) })
}
