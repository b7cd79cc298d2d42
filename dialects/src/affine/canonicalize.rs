//! The canonicalization patterns of `affine`: what `--canonicalize` does beyond folding.

use pebble_conversion::{MatchResult, Pattern, Rewriter, ValueList};
use pebble_ir::affine::AffineExpr;
use pebble_ir::{Attr, AttrKind, InsertPoint, Op, OpKind};

use super::application::Composer;
use super::control::terminator;
use super::fold::without_repeats;
use super::ops::map_of;
use super::scope::is_dimension_alone;
use super::{Application, Apply, If, Load, Max, Min, Store};
use crate::{arith, memref};

/// The patterns that `--canonicalize` applies to this dialect.
pub fn canonicalizations() -> Vec<Pattern> {
    let computing = |name: &str, results: &str| {
        format!(
            "func.func @f(%a: index) -> index {{
               %c = arith.constant $c : index
               %b = affine.apply affine_map<(d0) -> (${{d0 + 1|d0 * 2}})>(%a)
               %r = {name} affine_map<(d0, d1)[s0] -> ({results})>(%b, %a)[%c]
               return %r : index
             }}"
        )
    };
    let accessing = "func.func @f(%a: index, %x: i2) -> i2 {
        %m = memref.alloca() : memref<2xi2>
        %b = affine.apply affine_map<(d0) -> (d0 + 1)>(%a)
        affine.store %x, %m[%b] : memref<2xi2>
        %r = affine.load %m[%b] : memref<2xi2>
        return %r : i2
    }";
    let in_loop = "func.func @f(%a: index, %n: index) -> index {
        %m = memref.alloca(%n) : memref<?xi2>
        %zero = arith.constant 0 : index
        %r = affine.for %i = 0 to 2 iter_args(%x = %a) -> index {
          %b = ${memref.dim %m, %zero : memref<?xi2>|arith.addi %a, %a : index|arith.divui %a, %n : index|affine.apply affine_map<(d0) -> (d0 + 1)>(%i)}
          %next = affine.apply affine_map<(d0, d1) -> (d0 + d1)>(%b, %x)
          affine.yield %next : index
        }
        return %r : index
    }";
    let patterns = [
        compose::<Apply>("affine-apply-compose").example(in_loop).example(computing(
            Apply::NAME,
            "${d0 + s0 + d1|(d0 + s0) * 2|(d0 + s0) floordiv 2|d0 mod 2}",
        )),
        compose::<Min>("affine-min-compose").example(computing(Min::NAME, "d0 + s0, d1")),
        compose::<Max>("affine-max-compose").example(computing(Max::NAME, "d0 + s0, d1")),
        compose::<Load>("affine-load-compose").example(accessing),
        compose::<Store>("affine-store-compose").example(accessing),
        merge::<Min>("affine-min-merge"),
        merge::<Max>("affine-max-merge"),
        constant_load("affine-load-constant"),
        decided_if(),
        empty_else(),
    ];
    patterns.into_iter().map(Pattern::function_scoped).collect()
}

/// Returns the map of `op` with its inputs, which are the last operands of `op`.
fn application(rw: &Rewriter<'_>, op: Op) -> Application {
    let (map, operands) = (map_of(rw, op), rw.operands(op));
    Application::new(map.clone(), &operands[operands.len() - map.inputs()..])
}

fn update(rw: &mut Rewriter<'_>, op: Op, old: &Application, new: &Application) -> MatchResult {
    if new == old {
        return Err("its map cannot be simplified".into());
    }
    let mut operands = ValueList::from_slice(rw.operands(op));
    operands.truncate(operands.len() - old.operands.len());
    operands.extend_from_slice(&new.operands);
    rw.set_attr(op, "map", Some(rw.affine_map_attr(&new.map)));
    rw.set_operands(op, &operands);
    Ok(())
}

/// Composes constant operands and `affine.apply` operands into the map of a `K`.
fn compose<K: OpKind>(name: &'static str) -> Pattern {
    Pattern::new(name, |op: K, rw| {
        let (composer, old) = (Composer::new(rw, rw.index_width()), application(rw, op.into()));
        let new = composer.tidied(&composer.composed(&old));
        update(rw, op.into(), &old, &new)
    })
}

/// Flattens a `min` of a `min` (or a `max` of a `max`) into one operation, and turns one with a
/// single result into an `affine.apply`.
fn merge<K: OpKind>(name: &'static str) -> Pattern {
    Pattern::new(name, |op: K, rw| {
        let old = application(rw, op.into());
        if old.map.results().len() == 1 {
            let new = Composer::new(rw, rw.index_width()).demoted(&old);
            if new.operands[new.map.dimensions()..].iter().any(|&it| is_dimension_alone(rw, it)) {
                return Err("it multiplies or divides by a dimension".into());
            }
            rw.replace_op_with(op, Apply::new(&new.operands, rw.affine_map_attr(&new.map)));
            return Ok(());
        }
        let (mut joined, mut results, mut taken) = (old.clone(), Vec::new(), Vec::new());
        for result in old.map.results() {
            let operand = old.map.input_position(result).map(|position| old.operands[position]);
            let inner =
                operand.and_then(|it| rw.defined_by::<K>(it)).map(|it| application(rw, it.into()));
            match inner.filter(|it| {
                joined.operands.len() + taken.len() + it.map.results().len() <= MOST_MERGED
            }) {
                Some(inner) => taken.extend(joined.absorb(&inner)),
                None => results.push(result.clone()),
            }
        }
        let new = without_repeats(&joined.with_results(results.into_iter().chain(taken)));
        update(rw, op.into(), &old, &new)
    })
    .generates([Apply::NAME])
    .example(format!(
        "func.func @f(%a: index, %b: index) -> index {{
           %inner = {0} affine_map<(d0)[s0] -> (d0 + 1, s0)>(%a)[%b]
           %r = {0} affine_map<(d0)[s0] -> (${{s0 * 2|s0, d0 * 2|d0, d0}})>(%a)[%inner]
           return %r : index
         }}",
        K::NAME
    ))
    .example(format!(
        "func.func @f(%a: index) -> index {{
           %r = affine.for %i = 0 to 2 iter_args(%x = %a) -> index {{
             %next = {} affine_map<()[s0, s1] -> (s0 + s1)>()[%i, %x]
             affine.yield %next : index
           }}
           return %r : index
         }}",
        K::NAME
    ))
}

/// Limits how much a map grows along a chain of operations, which would otherwise be quadratic.
const MOST_MERGED: usize = 64;

/// Returns the pattern that replaces a load from a constant global with the loaded value. MLIR does
/// this in a fold, so it also happens during lowering. In Pebble it has to be a pattern, because
/// folds cannot look up symbols.
pub fn constant_load(name: &'static str) -> Pattern {
    Pattern::new(name, |op: Load, rw| {
        let (element, ty) = (constant_element(rw, op), rw.type_of(op.result(rw)));
        let constant = element.and_then(|element| arith::materialize(rw, element, ty));
        rw.replace_op(op, &[constant.ok_or("the loaded value is not known")?]);
        Ok(())
    })
    .generates([arith::Constant::NAME])
    .example(
        "memref.global \"private\" constant @table : memref<2x2xi4> = dense<${5|[[1, 2], [3, 4]]}>
         func.func @f(%i: index) -> i4 {
           %m = memref.get_global @table : memref<2x2xi4>
           %r = affine.load %m[1, ${0|%i}] : memref<2x2xi4>
           return %r : i4
         }",
    )
}

/// Returns the element that `op` loads from a constant global. It is known if the subscripts are
/// constants, or if all elements are equal.
fn constant_element(rw: &mut Rewriter<'_>, op: Load) -> Option<Attr> {
    let name = rw.defined_by::<memref::GetGlobal>(op.memref(rw))?.name(rw);
    let global = rw.symbol(op, name).and_then(|op| rw.cast::<memref::Global>(op))?;
    let contents = global.initial_value(rw).filter(|_| global.is_constant(rw))?;
    let AttrKind::Dense(_, elements) = rw.attr_kind(contents) else { return None };
    let sizes = memref::MemRefType::of_value(rw, op.memref(rw)).sizes;
    let least_overflow = 1_i64 << (rw.index_width().min(63) - 1);
    let position = || {
        op.map(rw).results().iter().zip(sizes).try_fold(0_i64, |position, (subscript, size)| {
            let subscript =
                subscript.as_constant().filter(|it| (0..least_overflow).contains(it))?;
            position.checked_mul(size.filter(|&size| subscript < size)?)?.checked_add(subscript)
        })
    };
    elements.get(if elements.len() == 1 { 0 } else { position()? as usize }).copied()
}

/// Replaces an `affine.if` whose constraints are constants with the block that runs.
fn decided_if() -> Pattern {
    Pattern::new("affine-if-decided", |op: If, rw| {
        let composer = Composer::new(rw, rw.index_width());
        let holds = |(side, is_equality): (&AffineExpr, bool)| {
            let side = composer.fitting(side.as_constant()?)?;
            Some(if is_equality { side == 0 } else { side >= 0 })
        };
        let verdicts: Vec<_> = op.condition(rw).constraints().map(holds).collect();
        let block = match (verdicts.contains(&Some(false)), verdicts.contains(&None)) {
            (true, _) => op.else_block(rw),
            (false, false) => Some(op.then_block(rw)),
            (false, true) => return Err("its condition is not a constant".into()),
        };
        let mut values = ValueList::new();
        if let Some(block) = block {
            let exit = terminator(rw, block);
            rw.inline_block(block, InsertPoint::Before(op.op()), &[]);
            values.extend_from_slice(rw.operands(exit));
            rw.erase_op(exit);
        }
        rw.replace_op(op, &values);
        Ok(())
    })
    .example(
        "func.func @f(%a: index, %x: i2, %y: i2) -> i2 {
           %r = affine.if affine_set<(d0) : (${0|1|-1} ${>=|==} 0${|, d0 >= 0})>(%a) -> i2 {
             affine.yield %x : i2
           } else {
             affine.yield %y : i2
           }
           return %r : i2
         }",
    )
}

fn empty_else() -> Pattern {
    Pattern::new("affine-if-empty-else", |op: If, rw| {
        let is_idle =
            |&block: &_| op.results(rw).is_empty() && rw.first_op(block) == rw.last_op(block);
        let block = op.else_block(rw).filter(is_idle).ok_or("it has no empty else block")?;
        rw.erase_block(block);
        Ok(())
    })
    .example(
        "func.func private @g()
         func.func @f(%a: index) {
           affine.if affine_set<(d0) : (d0 >= 0)>(%a) { func.call @g() : () -> () } else { }
           return
         }",
    )
}
