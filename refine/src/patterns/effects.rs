//! Checks an op's declared effects, traits and constant value against its meaning.
//!
//! Passes delete, merge and fold ops based only on these declarations. So each instance of an op is
//! translated to core code, which is searched for anything that the declarations rule out.

use pebble_ir::definition::Effects;
use pebble_ir::meaning::code::{Body, Inst, Lifetime, Storage, Terminator};
use pebble_ir::{Attr, AttrKind, Module, Op, OpDef, Traits};

use super::constants::Domain;
use super::definition::{Harness, Operand};
use super::specimen::functions;
use super::subject::Catalog;
use super::trial::show;
use super::{Kind, Options, Row, Status};
use crate::{Budget, Datum, End, Limits, Pair, Routine};

/// The maximum number of cases checked per op. They are spread evenly over all its cases.
const MOST_CASES: usize = 256;

/// Returns `None` if `definition` declares nothing to check or has no instance, `Some(None)` if its
/// declarations are right, and a row if they are wrong.
pub(super) fn check(
    catalog: &Catalog,
    definition: &'static OpDef,
    options: &Options,
) -> Option<Option<Row>> {
    let is_code = definition.meaning.is_some() && !definition.traits.contains(Traits::SYMBOL);
    let claims = definition.effects != Effects::Unknown
        || definition.constant.is_some()
        || definition.traits.contains(Traits::TERMINATOR);
    (is_code && claims).then_some(())?;
    let harness = Harness::new(&catalog.context)?;
    let cases =
        harness.cases_of_any_arity(definition, &Options { solver: None, ..options.clone() });
    let mut modules = Vec::new();
    for case in cases.iter().step_by(cases.len().div_ceil(MOST_CASES).max(1)) {
        let Some((mut specimen, _)) =
            harness.specimen(case, &vec![Operand::Argument; definition.operands.len()])
        else {
            continue;
        };
        let domains: Vec<_> = specimen
            .holes
            .iter()
            .filter_map(|hole| Domain::new(&catalog.context, hole.ty, case.index_width))
            .collect();
        for round in 0..if domains.is_empty() { 1 } else { 4 } {
            let values: Vec<Attr> =
                domains.iter().map(|it| it.edges[round % it.edges.len()]).collect();
            modules.extend(
                specimen.fill(&values).then(|| (specimen.module.clone(), case.index_width, true)),
            );
        }
    }
    let has_it =
        |module: &Module| module.op_names().any(|name| module.op_definition(name) == definition);
    let examples = catalog.library(options).iter().filter(|seed| has_it(&seed.module));
    modules.extend(examples.map(|seed| (seed.module.clone(), seed.index_width, false)));
    (!modules.is_empty()).then_some(())?;

    let found = modules.iter().find_map(|(module, index_width, is_alone)| {
        let mut environment = options.environment;
        environment.index_width = *index_width;
        let mut routines =
            functions(module).filter_map(|op| Routine::new(module, op, environment).ok());
        routines
            .find_map(|routine| fault(module, definition, &routine, *is_alone))
            .map(|(status, why)| (status, format!("{why}\nin:\n{}", show(module))))
    });
    Some(found.map(|(status, explanation)| {
        let tally = super::judge::Tally {
            instances: 1,
            ..super::judge::Tally::failure(status, explanation)
        };
        tally.into_row(definition.name, definition.name, Kind::Declaration)
    }))
}

/// Looks for an op of this `definition` in `routine` that violates its declarations. If the op
/// `is_alone` in the function, a run can confirm the violation.
fn fault(
    module: &Module,
    definition: &'static OpDef,
    routine: &Routine,
    is_alone: bool,
) -> Option<(Status, String)> {
    let body = routine.body(routine.entry())?;
    let mut ops = module.walk(routine.op()).filter(|&op| module.definition(op) == definition);
    ops.find_map(|op| {
        if let Some(why) = wrong_constant(module, op, routine).filter(|_| is_alone) {
            return Some((Status::Invalid, why));
        }
        let deed = deeds(body, op).find(|&(_, least)| !allows(definition.effects, least))?.0;
        let claim =
            format!("it declares `Effects::{:?}`, but its meaning may {deed}", definition.effects);
        Some(match witness(routine).filter(|_| is_alone) {
            Some(run) => (Status::Invalid, format!("{claim}\n{run}")),
            None => (Status::Unknown, claim),
        })
    })
    .or_else(|| {
        let goes_on = |end: &(Terminator, Op)| {
            matches!(&end.0, Terminator::Unsupported(why) if why == "a block has no terminator")
                && module.definition(end.1) == definition
        };
        let why = "it declares `Traits::TERMINATOR`, but its meaning does not end its block";
        body.blocks
            .iter()
            .any(|block| goes_on(&block.end))
            .then(|| (Status::Unknown, why.to_owned()))
    })
}

fn allows(declared: Effects, least: Effects) -> bool {
    declared == Effects::Unknown
        || declared == least
        || (declared, least) == (Effects::Allocates, Effects::Reads)
}

/// Returns the side effects that the core code of `op` may have, each with the weakest `Effects`
/// declaration that allows it.
fn deeds(body: &Body, op: Op) -> impl Iterator<Item = (&'static str, Effects)> {
    let own = move || {
        body.blocks
            .iter()
            .flat_map(|block| &block.insts)
            .filter(move |it| it.1 == op)
            .map(|it| &it.0)
    };
    let is_new = move |block| {
        own().any(|inst| matches!(*inst, Inst::Allocate { block: made, .. } if made == block))
    };
    let steps = own().filter_map(move |inst| match *inst {
        Inst::Load(_, at) if own().any(|inst| *inst == Inst::HoldsValue(at.block)) => None,
        Inst::Allocate { storage: Storage::Value | Storage::Mark, .. } => None,
        Inst::Lifetime(Lifetime::Unwind, mark) if is_new(mark.block) => None,
        Inst::Lifetime(_, at) => {
            (!is_new(at.block)).then_some(("start or end the lifetime of memory", Effects::Unknown))
        }
        Inst::Load(..) => Some(("read memory", Effects::Reads)),
        Inst::Allocate { .. } => Some(("allocate", Effects::Allocates)),
        Inst::Store(_, to)
        | Inst::Fill { to, .. }
        | Inst::Copy { to, .. }
        | Inst::Forget(to, _) => (!is_new(to.block)).then_some(("write memory", Effects::Unknown)),
        Inst::Write(..) => Some(("print", Effects::Unknown)),
        Inst::Call(_) => Some(("call a function", Effects::Unknown)),
        _ => None,
    });
    let ends = body.blocks.iter().filter(move |block| block.end.1 == op).filter_map(|block| {
        match block.end.0 {
            Terminator::Trap(_) => Some(("trap", Effects::Unknown)),
            Terminator::Abort | Terminator::Exit(_) => Some(("end the program", Effects::Unknown)),
            _ => None,
        }
    });
    steps.chain(ends)
}

/// Finds an input on which `routine` has a side effect, and describes the input and the outcome.
fn witness(routine: &Routine) -> Option<String> {
    let inputs =
        Pair::new(routine, routine).ok()?.some_inputs(&Budget::default()).collect::<Vec<_>>();
    inputs.into_iter().find_map(|arguments| {
        let outcome = routine.run(&arguments, &Limits::steps(1 << 12));
        let shows = !outcome.events.is_empty()
            || matches!(outcome.end, End::Trap(_) | End::Abort | End::Exit(_));
        let input = routine
            .show_arguments(&arguments)
            .into_iter()
            .map(|(name, value)| format!("{name} = {value}"));
        shows.then(|| format!("input: {}\noutcome: {outcome}", crate::datum::comma_list(input)))
    })
}

/// Describes the mismatch if the constant that `op` declares to folds differs from the value of its
/// meaning. `routine` only returns the result of `op`.
fn wrong_constant(module: &Module, op: Op, routine: &Routine) -> Option<String> {
    let declared = module.definition(op).constant?(module, op);
    let &[sort] = routine.result_sorts() else { return None };
    let bits = match module.attr_kind(declared) {
        AttrKind::Integer(ty, bits) if *ty == module.type_of(module.result(op, 0)) => {
            bits.resize_signed(sort.width())
        }
        AttrKind::Float(_, bits) => pebble_ir::Int::from_u128(sort.width(), *bits),
        _ => return None,
    };
    let End::Return(found) = routine.run(&[], &Limits::steps(1 << 12)).end else { return None };
    (found != [Datum::from_bits(sort, bits)]).then(|| {
        format!(
            "it declares the constant {}, but its meaning gives {}",
            module.show_attr(declared),
            found[0]
        )
    })
}
