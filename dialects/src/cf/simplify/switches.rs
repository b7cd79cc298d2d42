//! Patterns for `cf.switch`.

use pebble_conversion::{MatchResult, Pattern, Rewriter};
use pebble_ir::{Int, Module, OpKind};
use rustc_hash::FxHashSet;

use super::{shortened_edges, sole_branch, take_edge};
use crate::arith;
use crate::cf::{Br, Edge, Switch};

pub(super) fn patterns() -> Vec<Pattern> {
    vec![only_default(), constant_flag(), repeated_flag(), needless_cases(), skip_forwarding()]
}

fn only_default() -> Pattern {
    Pattern::new("switch-only-default", |op: Switch, rw| {
        if !op.case_dests(rw).is_empty() {
            return Err("it has cases".into());
        }
        take_edge(rw, op.op(), 0)
    })
    .generates([Br::NAME])
    .example(
        "func.func @f(%flag: $T, %a: $T) -> $T {
           cf.switch %flag : $T, [default: ^last(%a : $T)]
         ^last(%r: $T):
           return %r : $T
         }",
    )
}

fn constant_flag() -> Pattern {
    Pattern::new("switch-constant", |op: Switch, rw| {
        let flag = arith::int_value(rw, op.flag(rw)).ok_or("the flag is not a constant")?;
        let taken = successor_for(rw, op, flag);
        take_edge(rw, op.op(), taken)
    })
    .generates([Br::NAME])
    .example(
        "func.func @f(%a: i2, %b: i2, %c: i2) -> i2 {
           %flag = arith.constant $flag : $T
           cf.switch %flag : $T, [default: ^last(%a : i2), ${0|-1}: ^last(%b : i2), -1: ^last(%c : i2)]
         ^last(%r: i2):
           return %r : i2
         }",
    )
}

/// Simplifies a switch that is reached only from another switch on the same flag. Coming from a
/// case, the flag's value is known. Coming from the default, the flag equals none of the earlier
/// switch's cases.
fn repeated_flag() -> Pattern {
    Pattern::new("switch-repeated", |op: Switch, rw| {
        let way_here = sole_branch(rw, rw.block_at(rw.point())).and_then(|branch| {
            let earlier = rw.cast::<Switch>(branch.op).filter(|it| it.flag(rw) == op.flag(rw))?;
            Some((earlier, branch.index.checked_sub(1)))
        });
        let (earlier, case) = way_here.ok_or("no sole predecessor switches on the same flag")?;
        if let Some(flag) = case.and_then(|case| earlier.case_value(rw, case)) {
            let taken = successor_for(rw, op, flag);
            return take_edge(rw, op.op(), taken);
        }
        let excluded: FxHashSet<Int> = earlier.cases(rw).map(|(value, _)| value.clone()).collect();
        retain_cases(rw, op, |value, _, _| !excluded.contains(value))
    })
    .generates([Br::NAME, Switch::NAME])
    .example(
        "func.func @f(%flag: $T, %a: i2, %b: i2, %c: i2) -> i2 {
           cf.switch %flag : $T, [default: ^other, ${0|-1}: ^case]
         ^case:
           cf.switch %flag : $T, [default: ^last(%a : i2), 0: ^last(%b : i2)]
         ^other:
           cf.switch %flag : $T, [default: ^last(%a : i2), 0: ^last(%b : i2), -1: ^last(%c : i2)]
         ^last(%r: i2):
           return %r : i2
         }",
    )
}

fn needless_cases() -> Pattern {
    Pattern::new("switch-drop-cases", |op: Switch, rw| {
        let mut seen = FxHashSet::default();
        retain_cases(rw, op, |value, edge, default| seen.insert(value.clone()) && edge != default)
    })
    .generates([Switch::NAME])
    .example(
        "func.func @f(%flag: $T, %a: i2, %b: i2) -> i2 {
           cf.switch %flag : $T, [default: ^last(%a : i2), 0: ^last(%a : i2), ${0|-1}: ^last(%b : i2)]
         ^last(%r: i2):
           return %r : i2
         }",
    )
}

fn skip_forwarding() -> Pattern {
    Pattern::new("switch-skip-forwarding", |op: Switch, rw| {
        let edges = shortened_edges(rw, op.op()).ok_or("no successor is a forwarding block")?;
        let edge = |index: usize| (edges[index].0, &edges[index].1[..]);
        let cases = op.cases(rw).zip(1..).map(|((value, _), index)| (value.clone(), edge(index)));
        let switch = Switch::with_cases(rw, op.flag(rw), edge(0), cases);
        let switch = switch.attributes(rw.attributes(op));
        rw.replace_op_with(op, switch);
        Ok(())
    })
    .generates([Switch::NAME])
    .example(
        "func.func @f(%flag: $T, %a: i2, %b: i2) -> (i2, i2) {
           cf.switch %flag : $T, [default: ^skipped(%a : i2), 0: ^skipped(%b : i2), -1: ^last(%a, %a : i2, i2)]
         ^skipped(%x: i2):
           cf.br ^last(%b, %x : i2, i2)
         ^last(%p: i2, %q: i2):
           return %p, %q : i2, i2
         }",
    )
}

/// Returns the index of the successor that is taken for the value `flag`.
fn successor_for(module: &Module, op: Switch, flag: &Int) -> usize {
    op.cases(module).position(|(value, _)| value == flag).map_or(0, |case| case + 1)
}

/// Rebuilds `op` with only the cases that `keep` accepts. `keep` receives the case's value, the
/// case's edge and the default edge.
fn retain_cases(
    rw: &mut Rewriter<'_>,
    op: Switch,
    mut keep: impl FnMut(&Int, Edge<'_>, Edge<'_>) -> bool,
) -> MatchResult {
    let default = op.default_edge(rw);
    let cases = op.cases(rw).filter(|&(value, edge)| keep(value, edge, default));
    let cases: Vec<_> = cases.map(|(value, edge)| (value.clone(), edge)).collect();
    if cases.len() == op.case_dests(rw).len() {
        return Err("every case is needed".into());
    }
    let switch = Switch::with_cases(rw, op.flag(rw), default, cases).attributes(rw.attributes(op));
    rw.replace_op_with(op, switch);
    Ok(())
}
