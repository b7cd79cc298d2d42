//! The folds of MLIR 22, except for the steps that could change a result on overflow.

use indexmap::IndexSet;
use pebble_ir::affine::AffineExpr::{self, Constant};
use pebble_ir::affine::{AffineOperator, Interval};
use pebble_ir::definition::{FoldValue, Folded, Folder};
use pebble_ir::{OpKind, Type, Value};

use super::application::Composer;
use super::control::terminator;
use super::ops::map_of;
use super::{Application, Apply, For, If, Max, Parallel};

fn composer<'m>(f: &'m Folder<'_>) -> Composer<'m> {
    Composer::new(f, f.index_width())
}

/// Folds `affine.apply`, `affine.min` and `affine.max` by evaluating each result of the map that
/// depends only on constants.
pub(super) fn of_map(f: &mut Folder<'_>) -> Option<Folded> {
    let (op, composer) = (f.op(), composer(f));
    let (map, operands) = (map_of(f, op), f.operands(op));
    if let [only] = map.results()
        && let Some(position) = map.input_position(only)
    {
        return Some(operands[position].into());
    }
    let constants = operands.iter().map(|&operand| composer.constant(operand).map(|it| it..=it));
    let machine = pebble_ir::affine::Machine::new(composer.width, constants);
    let value = |expr| machine.value(map, expr);
    if let Some(all) = map.results().iter().map(value).collect::<Option<Vec<_>>>() {
        let chosen = if f.is::<Max>(op) { all.into_iter().max() } else { all.into_iter().min() };
        return Some(f.int_attr(Type::INDEX, chosen?).into());
    }
    let results = map.results().iter().map(|it| value(it).map_or_else(|| it.clone(), Constant));
    let new = Application::new(map.clone(), &[]).with_results(results).map;
    let attr = (new != *map).then(|| f.affine_map_attr(&new))?;
    f.set_property(op, 0, Some(attr));
    Some(Folded::InPlace)
}

pub(super) const CAST_EXAMPLE: &str =
    "memref.global \"private\" @pair : memref<2xi2> = dense<[0, 1]>
    func.func @f(%i: index, %x: i2) -> i2 {
    %m = memref.get_global @pair : memref<2xi2>
    %any = memref.cast %m : memref<2xi2> to memref<?xi2>
    affine.store %x, %any[%i] : memref<?xi2>
    %r = affine.load %any[1] : memref<?xi2>
    return %r : i2
}";

pub(super) const FOR_EXAMPLES: &[&str] = &[
    "func.func @f(%a: index) -> index {
        %c = arith.constant $c : index
        %b = affine.apply affine_map<(d0) -> (d0 + 1)>(%a)
        %r = affine.for %i = max affine_map<(d0) -> (d0, 0)>(%c)
            to min affine_map<(d0)[s0] -> (d0 + s0, 3, 2)>(%b)[%c] iter_args(%sum = %a) -> index {
          %next = arith.addi %sum, %i : index
          affine.yield %next : index
        }
        return %r : index
    }",
    "func.func @f(%a: index) -> index {
        %r = affine.for %i = 0 to 3 step 2 iter_args(%x = %a) -> index {
          %s = affine.for %j = 0 to min affine_map<(d0) -> (${d0 + 1|d0 floordiv 2}, ${1|3})>(%i) iter_args(%y = %x) -> index {
            %next = arith.addi %y, %a : index
            affine.yield %next : index
          }
          affine.yield %s : index
        }
        return %r : index
    }",
    "func.func @f(%n: index, %a: i2, %b: i2) -> (i2, i2) {
        %r:2 = affine.for %i = 0 to ${0|1|2|%n} iter_args(%x = %a, %y = %b) -> (i2, i2) {
          affine.yield ${%x, %y|%y, %x|%b, %y} : i2, i2
        }
        return %r#0, %r#1 : i2, i2
    }",
];

pub(super) fn for_loop(f: &mut Folder<'_>) -> Option<Folded> {
    let op = For::assume(f.op());
    if let Some(results) = known_results(f, op) {
        return Some(Folded::Results(results.into_iter().map(FoldValue::Value).collect()));
    }
    if f.operands(op).len() == op.inits(f).len() && composer(f).constant_range(op).is_some() {
        return None;
    }
    let (composer, old) = (composer(f), op.bounds(f));
    let lower = without_idle(composer, &composer.tidied(&composer.composed(&old[0])), true);
    let upper = composer.tidied(&composer.composed(&without_idle(composer, &old[1], false)));
    let new = [lower, upper].map(|bound| without_repeats(&bound));
    if new == old {
        return None;
    }
    for (index, bound) in new.iter().enumerate() {
        let attr = f.affine_map_attr(&bound.map);
        f.set_property(op, index, Some(attr));
        f.set_operand_group(op, index, &bound.operands);
    }
    Some(Folded::InPlace)
}

/// Returns the results of a loop that never runs, or whose body is only an `affine.yield`.
fn known_results(f: &Folder<'_>, op: For) -> Option<Vec<Value>> {
    let (inits, body) = (Some(op.inits(f)).filter(|inits| !inits.is_empty())?, op.body(f));
    let trips = composer(f)
        .constant_range(op)
        .map(|(first, bound, step)| bound.max(first).abs_diff(first).div_ceil(step.unsigned_abs()));
    if trips == Some(0) {
        return Some(inits.to_vec());
    }
    let exit = Some(terminator(f, body)).filter(|&exit| f.first_op(body) == Some(exit))?;
    let result = |(position, &value): (usize, &Value)| match f.value_def(value) {
        pebble_ir::ValueDef::Argument(block, number) if block == body => {
            let from = number.checked_sub(1)?;
            (from == position || trips == Some(1)).then(|| inits[from])
        }
        _ => trips.map(|_| value),
    };
    f.operands(exit).iter().enumerate().map(result).collect()
}

pub(super) fn without_repeats(old: &Application) -> Application {
    old.with_results(old.map.results().iter().cloned().collect::<IndexSet<_>>())
}

/// Drops each result of the map that cannot affect the maximum (if `is_max`) or the minimum.
fn without_idle(composer: Composer<'_>, old: &Application, is_max: bool) -> Application {
    if old.operands.is_empty() && old.map.results().len() == 1 {
        return old.clone();
    }
    let machine = composer.machine(&old.operands);
    // MLIR finds no bounds for a sum of quotients, and the output must match MLIR's.
    let known = |expr: &AffineExpr| {
        let mut is_bounded = true;
        expr.walk(&mut |part| {
            let is_open = old
                .map
                .input_position(part)
                .is_some_and(|it| composer.interval(old.operands[it]).is_none());
            let divides = part.as_binary().is_some_and(|it| it.operator.divides());
            is_bounded &= !is_open && (!divides || part == expr);
        });
        machine
            .interval(&old.map, expr)
            .filter(|_| is_bounded || expr.sides(AffineOperator::Mod).is_some())
    };
    let intervals: Vec<Option<Interval>> = old.map.results().iter().map(known).collect();
    // Orient each interval as (worst, best), so that greater is better for both `min` and `max`.
    let reach = |it: &Interval| {
        let (low, high) = (i128::from(*it.start()), i128::from(*it.end()));
        if is_max { (low, high) } else { (-high, -low) }
    };
    let reaches = intervals
        .iter()
        .enumerate()
        .filter_map(|(position, it)| Some((reach(it.as_ref()?), position)));
    let surest = reaches.max_by_key(|&(reach, position)| (reach, std::cmp::Reverse(position)));
    let kept = old.map.results().iter().zip(&intervals).enumerate().filter_map(
        |(position, (expr, interval))| {
            let (Some(interval), Some(((worst, _), winner))) = (interval, surest) else {
                return Some(expr.clone());
            };
            let simplest = if interval.start() == interval.end() {
                Constant(*interval.start())
            } else {
                expr.clone()
            };
            (position == winner || reach(interval).1 > worst).then_some(simplest)
        },
    );
    old.with_results(kept)
}

pub(super) fn if_else(f: &mut Folder<'_>) -> Option<Folded> {
    let (op, composer) = (If::assume(f.op()), composer(f));
    let old = Application::new(op.condition(f).map().clone(), op.inputs(f));
    let composes = old.operands.iter().any(|&operand| f.defined_by::<Apply>(operand).is_some());
    let new = composer.tidied(&if composes { composer.composed(&old) } else { old.clone() });
    let attr = (new != old).then(|| f.affine_set_attr(&op.condition(f).with_map(&new.map)))?;
    f.set_property(op, 0, Some(attr));
    f.set_operands(op, &new.operands);
    Some(Folded::InPlace)
}

pub(super) fn parallel(f: &mut Folder<'_>) -> Option<Folded> {
    let op = Parallel::assume(f.op());
    let old = op.bounds(f);
    let new =
        Some(old.each_ref().map(|bound| composer(f).composed(bound))).filter(|new| *new != old)?;
    for (slot, bound) in new.iter().enumerate() {
        let attr = f.affine_map_attr(&bound.map);
        f.set_property(op, slot, Some(attr));
    }
    f.set_operands(op, &[&new[0].operands[..], &new[1].operands].concat());
    Some(Folded::InPlace)
}
