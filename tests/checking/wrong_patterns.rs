//! Plausible patterns that are wrong, each with the counterexample that the checker must find.

use libtest_mimic::Trial;
use pebble_opt::dialects::arith::{CmpIPredicate, OverflowFlags};
use pebble_opt::dialects::pebble::TrapKind;
use pebble_opt::ir::OpState;
use pebble_opt::ir::definition::{Effects, INTEGER, same_as};
use pebble_opt::prelude::*;
use pebble_opt::refine::Reason::{self, *};
use pebble_opt::refine::patterns::{self, Options, Row, Status};
use pebble_opt::refine::smt::Solver;

use crate::{environment, needing, test};

/// A pattern, and how the explanation of its failure starts.
type Case = (Pattern, String);

fn at(input: &str, reason: Reason) -> String {
    format!("invalid: {reason}\ninput: {input}\n")
}

pub fn trials() -> Vec<Trial> {
    let caught = |(pattern, expected): Case| {
        test(format!("wrong::{}", pattern.name()), move || {
            let row = row(pattern.name(), Options::quick(environment()));
            assert_eq!(row.status, Status::Invalid, "{row}");
            assert!(row.explanation.as_ref().is_some_and(|it| it.starts_with(&expected)), "{row}");
        })
    };
    let mut trials: Vec<Trial> = cases().into_iter().map(caught).collect();
    trials.extend([
        test("wrong::a_fold_is_checked_unlisted", || {
            let row = row("toy.average", Options::quick(environment()));
            assert!(row.explanation.is_some_and(|it| it.starts_with("invalid: value mismatch")));
        }),
        test("wrong::a_pattern_that_never_applies_fails", || {
            assert_eq!(row("idle", Options::quick(environment())).status, Status::NeverApplied);
        }),
        test("wrong::an_example_with_a_typo_fails", || {
            let row = row("mistyped", Options::quick(environment()));
            assert!(!row.holds() && row.to_string().contains("arith.adi"), "{row}");
        }),
        test("wrong::an_op_without_a_meaning_is_named", || {
            let row = row("meaningless", Options::quick(environment()));
            assert_eq!(row.status, Status::Unknown);
            assert!(row.to_string().contains("'toy.opaque' has no meaning"), "{row}");
        }),
        test("wrong::the_test_call_panics_with_the_counterexample", || {
            let check = || {
                patterns::assert_correct(
                    &registry(),
                    &Options::quick(environment()).only("sdiv-for-udiv"),
                )
            };
            let message =
                std::panic::catch_unwind(check).unwrap_err().downcast::<String>().unwrap();
            assert!(message.contains("input: ") && message.contains("llvm.sdiv"), "{message}");
        }),
        needing(&["z3"], "wrong::only_a_solver_sees_one_input_past_i8", || {
            let quick = |name| row(name, Options::quick(environment())).status;
            assert_eq!(quick("mask-of-a-byte"), Status::Invalid);
            assert_eq!(quick("one-rare-input"), Status::Exhaustive);
            let row =
                row("one-rare-input", Options::proving(environment(), Solver::find().unwrap()));
            assert_eq!(row.status, Status::Invalid, "{row}");
        }),
    ]);
    trials
}

fn registry() -> Registry {
    let wrong = |_| cases().into_iter().map(|case| case.0).chain(others()).collect();
    let mut registry = pebble_opt::registry().dialect(&TOY);
    registry.pattern_sets.clear();
    registry.patterns(PatternSet::conversion("wrong", wrong))
}

fn row(name: &str, options: Options) -> Row {
    let rows = patterns::check(&registry(), &options.only(name)).rows;
    rows.into_iter().find(|row| row.name == name).expect("the pattern is registered")
}

fn cases() -> Vec<Case> {
    [arithmetic(), poison(), traps(), control(), misbehaving()].concat()
}

/// Replaces a `K` with what `build` makes of its operands.
fn replacing<K: OpKind>(
    name: &'static str,
    build: impl Fn(&mut Rewriter<'_>, K, &[Value]) -> Option<Value> + Send + Sync + 'static,
) -> Pattern {
    Pattern::new(name, move |op: K, rw| {
        let operands = rw.operands(op).to_vec();
        let new = build(rw, op, &operands).ok_or("it does not match")?;
        rw.replace_op(op, &[new]);
        Ok(())
    })
}

fn binary<K: OpKind>(name: &'static str, new: fn(Value, Value) -> OpState) -> Pattern {
    replacing::<K>(name, move |rw, _, x| Some(rw.value(new(x[0], x[1]))))
}

fn like(rw: &mut Rewriter<'_>, value: Value, number: i64) -> Value {
    let ty = rw.type_of(value);
    arith::int_constant(rw, ty, number)
}

fn constant(rw: &Rewriter<'_>, value: Value) -> Option<u64> {
    arith::int_value(rw, value)?.to_u64()
}

fn arithmetic() -> Vec<Case> {
    vec![
        (
            binary::<arith::DivUI>("sdiv-for-udiv", llvm::SDiv::new),
            at("%arg0 = 1, %arg1 = 1", UndefinedBehavior),
        ),
        (
            binary::<arith::RemSI>("urem-for-srem", arith::RemUI::new),
            at("%arg0 = 1, %arg1 = -1", ValueMismatch),
        ),
        (
            binary::<arith::ShRSI>("lshr-for-ashr", arith::ShRUI::new),
            at("%arg0 = -2, %arg1 = 1", ValueMismatch),
        ),
        (
            binary::<arith::FloorDivSI>("truncation-for-floor", arith::DivSI::new),
            at("%arg0 = 1, %arg1 = -2", ValueMismatch),
        ),
        (
            binary::<arith::SubI>("swapped-operands", |a, b| arith::SubI::new(b, a)),
            at("%arg0 = 0, %arg1 = 1", ValueMismatch),
        ),
        (
            binary::<arith::MaximumF>("maxnum-for-maximum", arith::MaxNumF::new),
            at("%arg0 = 0.0, %arg1 = -0.0", ValueMismatch),
        ),
        (
            replacing("one-wrong-predicate", |rw, op: arith::CmpI, x| {
                let predicate = op.predicate(rw);
                let predicate =
                    if predicate == CmpIPredicate::Uge { CmpIPredicate::Sge } else { predicate };
                Some(rw.value(arith::CmpI::new(x[0], x[1], predicate)))
            }),
            at("%arg0 = 0, %arg1 = 1", ValueMismatch),
        ),
        (
            replacing::<arith::DivSI>("shift-for-signed-halving", |rw, _, x| {
                (constant(rw, x[1])? == 2 && rw.int_width(rw.type_of(x[0]))? > 2).then_some(())?;
                let one = like(rw, x[0], 1);
                Some(rw.value(arith::ShRSI::new(x[0], one)))
            }),
            at("%arg0 = -3", ValueMismatch),
        ),
        (
            replacing::<arith::MulI>("wrong-for-one-odd-constant", |rw, _, x| {
                let factor = if constant(rw, x[1]) == Some(173) { x[0] } else { x[1] };
                Some(rw.value(arith::MulI::new(x[0], factor)))
            }),
            at("%arg0 = 1", ValueMismatch),
        ),
        (
            Pattern::new("wrong-only-at-i1", |op: arith::MulSIExtended, rw| {
                let x = op.lhs(rw);
                let width =
                    rw.int_width(rw.type_of(x)).filter(|_| constant(rw, op.rhs(rw)) == Some(1));
                let top = like(rw, x, i64::from(width.ok_or("the factor is not 1")?) - 1);
                let sign = rw.value(arith::ShRSI::new(x, top));
                rw.replace_op(op, &[x, sign]);
                Ok(())
            }),
            at("%arg0 = 1", ValueMismatch),
        ),
        (
            replacing("index-round-trip", |rw, op: arith::IndexCast, x| {
                let original = rw.operand(rw.defined_by::<arith::IndexCast>(x[0])?, 0);
                (rw.type_of(original) == rw.type_of(op.result(rw))).then_some(original)
            })
            .example(
                "func.func @f(%i: index) -> index {
                   %narrow = arith.index_cast %i : index to $T
                   %back = arith.index_cast %narrow : $T to index
                   return %back : index
                 }",
            ),
            at("%i = 1", ValueMismatch),
        ),
        (
            replacing::<arith::AddF>("adding-positive-zero", |rw, _, x| {
                let zero = rw.float_attr(rw.type_of(x[0]), 0);
                (rw.constant_value(x[1]) == Some(zero)).then_some(x[0])
            }),
            at("%arg0 = -0.0", ValueMismatch),
        ),
    ]
}

fn poison() -> Vec<Case> {
    vec![
        (
            binary::<arith::AddI>("invented-nsw", |a, b| {
                arith::AddI::new(a, b).with("overflowFlags", OverflowFlags::NSW)
            }),
            at("%arg0 = 1, %arg1 = 1", MorePoisonous),
        ),
        (
            binary::<arith::ShRUI>("invented-exact", |a, b| {
                arith::ShRUI::new(a, b).with("isExact", true)
            }),
            at("%arg0 = 1, %arg1 = 1", MorePoisonous),
        ),
        (
            replacing("kept-nsw", |rw, op: arith::AddI, x| {
                let inner = rw.defined_by::<arith::AddI>(x[0])?;
                let sum = arith::int_value(rw, inner.rhs(rw))?.add(arith::int_value(rw, x[1])?);
                let ty = rw.type_of(x[0]);
                let sum = arith::wide_int_constant(rw, ty, sum);
                Some(
                    rw.value(
                        arith::AddI::new(inner.lhs(rw), sum)
                            .with("overflowFlags", op.overflow_flags(rw)),
                    ),
                )
            })
            .example(
                "func.func @f(%x: $T) -> $T {
                   %j = arith.constant $j : $T
                   %k = arith.constant $k : $T
                   %y = arith.addi %x, %j overflow<nsw> : $T
                   %z = arith.addi %y, %k overflow<nsw> : $T
                   return %z : $T
                 }",
            ),
            at("%x = -2", MorePoisonous),
        ),
        (
            replacing::<arith::Select>("select-to-and", |rw, _, x| {
                (rw.constant_value(x[2]) == Some(Attr::FALSE))
                    .then(|| rw.value(arith::AndI::new(x[0], x[1])))
            }),
            at("%arg0 = 0, %arg1 = poison", MorePoisonous),
        ),
        (
            replacing::<llvm::Freeze>("dropped-freeze", |_, _, x| Some(x[0])),
            at("%arg0 = poison", MorePoisonous),
        ),
        (
            replacing::<arith::SubI>("difference-of-equals-by-division", |rw, _, x| {
                (x[0] == x[1]).then(|| rw.value(arith::RemUI::new(x[0], x[0])))
            }),
            at("%arg0 = 0", UndefinedBehavior),
        ),
    ]
}

fn require(rw: &mut Rewriter<'_>, (a, b): (Value, Value), kind: TrapKind) {
    let differ = rw.value(arith::CmpI::new(a, b, CmpIPredicate::Ne));
    rw.create(pebble::Assert::new(differ, kind));
}

/// Lowers `pebble.div`, with these kinds for a zero divisor and for overflow.
fn division(name: &'static str, zero: TrapKind, overflow: Option<TrapKind>) -> Pattern {
    replacing::<pebble::Div>(name, move |rw, _, x| {
        let [none, all] = [0, -1].map(|number| like(rw, x[0], number));
        require(rw, (x[1], none), zero);
        if let Some(kind) = overflow {
            let minimum = like(rw, x[0], -1 << (rw.int_width(rw.type_of(x[0]))? - 1));
            let [a, b] =
                [(x[0], minimum), (x[1], all)].map(|(a, b)| rw.value(arith::XOrI::new(a, b)));
            let either = rw.value(arith::OrI::new(a, b));
            require(rw, (either, none), kind);
        }
        Some(rw.value(arith::DivSI::new(x[0], x[1])))
    })
}

fn traps() -> Vec<Case> {
    vec![
        (
            division("no-check-of-minimum-over-minus-one", TrapKind::DivByZero, None),
            at("%arg0 = 1, %arg1 = 1", UndefinedBehavior),
        ),
        (
            division("swapped-trap-kinds", TrapKind::Overflow, Some(TrapKind::DivByZero)),
            at("%arg0 = 0, %arg1 = 0", BehaviorDiffers),
        ),
        (
            binary::<pebble::Add>("unchecked-addition", arith::AddI::new),
            at("%arg0 = 1, %arg1 = 1", BehaviorDiffers),
        ),
        (
            binary::<pebble::WrappingMul>("added-trap", pebble::Mul::new),
            at("%arg0 = 0, %arg1 = poison", UndefinedBehavior),
        ),
        (
            replacing::<pebble::Neg>("wrong-trap-position", |rw, _, x| {
                rw.use_location(Location::UNKNOWN);
                let zero = like(rw, x[0], 0);
                Some(rw.value(pebble::Sub::new(zero, x[0])))
            }),
            at("%arg0 = 1", BehaviorDiffers),
        ),
        (
            replacing("dropped-unused-trap", |rw, op: pebble::Rem, x| {
                (!rw.is_used(op.result(rw))).then_some(x[0])
            })
            .example(
                "func.func @f(%a: $T, %b: $T) {
                       %unused = pebble.rem %a, %b : $T
                       return
                     }",
            ),
            at("%a = 0, %b = 0", BehaviorDiffers),
        ),
        (
            sinking::<pebble::Print>("print-moved-past-trap").example(
                r#"func.func @f(%a: $T, %c: i1) {
                     %five = pebble.const 5 : i8
                     pebble.print %five : i8
                     pebble.assert %c, bounds loc("a.pbl":1:2)
                     return
                   }"#,
            ),
            at("%a = 0, %c = 0", BehaviorDiffers),
        ),
    ]
}

/// Moves a `K` below the op after it.
fn sinking<K: OpKind>(name: &'static str) -> Pattern {
    Pattern::new(name, |op: K, rw| {
        let below = rw.after_op(
            rw.next_op(op).filter(|&next| rw.next_op(next).is_some()).ok_or("it is last")?,
        );
        rw.move_op(op, below);
        Ok(())
    })
}

fn control() -> Vec<Case> {
    const BRANCHES: &str = "func.func @f(%c: i1, %a: $T, %b: $T) -> $T {
        cf.cond_br %c, ^join(%a : $T), ^join(%b : $T)
      ^join(%x: $T):
        return %x : $T
    }";
    const MEMORY: &str = "func.func @f(%a: $T) -> $T {
        %p = pebble.local : !pebble.ref<$T>
        pebble.store %a, %p : $T
        %v = pebble.load %p : $T
        return %v : $T
    }";
    const CALL: &str = "func.func private @unknown($T, $T)
    func.func @f(%a: $T, %b: $T) {
        call @unknown(%a, %b) : ($T, $T) -> ()
        return
    }";
    const LOOP: &str = "func.func @f(%from: $T, %to: $T, %step: $T) -> $T {
        %last = scf.for %i = %from to %to step %step iter_args(%old = %to) -> $T : $T {
          scf.yield %i : $T
        }
        return %last : $T
    }";
    let swap = |rw: &mut Rewriter<'_>, op: Op, first: usize| {
        let mut operands = rw.operands(op).to_vec();
        operands.swap(first, first + 1);
        rw.set_operands(op, &operands);
        Ok(())
    };
    vec![
        (
            Pattern::new("swapped-branch-arguments", move |op: cf::CondBr, rw| {
                swap(rw, op.into(), 1)
            })
            .example(BRANCHES),
            at("%c = 0, %a = 0, %b = 1", ValueMismatch),
        ),
        (
            Pattern::new("swapped-call-arguments", move |op: func::Call, rw| {
                swap(rw, op.into(), 0)
            })
            .example(CALL),
            at("%a = 0, %b = 1", BehaviorDiffers),
        ),
        (
            sinking::<pebble::Store>("store-moved-past-load").example(MEMORY),
            at("%a = 1", ValueMismatch),
        ),
        (
            replacing::<scf::For>("loop-never-runs", |_, _, x| Some(x[3])).example(LOOP),
            at("%from = 0, %to = 1, %step = 1", ValueMismatch),
        ),
    ]
}

fn misbehaving() -> Vec<Case> {
    vec![
        (
            binary::<arith::AddI>("index-left-unconverted", llvm::Add::new),
            "it gives invalid IR: 'llvm.add'".into(),
        ),
        (
            replacing::<arith::MaxUI>("panicking", |_, _, x| Some(x[2])),
            "it panics: index out of bounds".into(),
        ),
    ]
}

/// Patterns for which the verdict at i8 is not "invalid".
fn others() -> Vec<Pattern> {
    let mask = |rw: &mut Rewriter<'_>, _, x: &[Value]| (constant(rw, x[1])? == 255).then_some(x[0]);
    let rare = |rw: &mut Rewriter<'_>, _, x: &[Value]| {
        let right = rw.value(arith::AndI::new(x[0], x[1]));
        if rw.int_width(rw.type_of(right))? != 32 {
            return Some(right);
        }
        let key = arith::int_constant(rw, rw.type_of(right), 0x1234_5678);
        let is_key = rw.value(arith::CmpI::new(x[0], key, arith::CmpIPredicate::Eq));
        Some(rw.value(arith::Select::new(is_key, key, right)))
    };
    vec![
        replacing::<arith::AndI>("mask-of-a-byte", mask),
        replacing::<arith::AndI>("one-rare-input", rare),
        replacing::<arith::AddI>("idle", |_, _, _| None),
        binary::<arith::AddI>("mistyped", arith::AddI::new)
            .example("func.func @f(%a: $T) { %b = arith.adi %a, %a : $T }"),
        replacing::<Opaque>("meaningless", |_, _, x| Some(x[0])),
    ]
}

static TOY: Dialect = Dialect::new("toy").ops(&[Average::DEFINITION, Opaque::DEFINITION]);

define_op! {
    /// Half the sum, which wraps first. Its fold forgets that.
    struct Average = "toy.average" {
        operands { lhs: one(INTEGER), rhs: one(same_as("lhs")) }
        results { result: one(same_as("lhs")) }
        .effects(Effects::None)
        .fold(|f| (f.input(0) == f.input(1)).then(|| f.input(0).into()))
        .meaning(|m| m.binary(|a, b| (a + b).lshr(1)))
    }
}

define_op! {
    /// Who knows.
    struct Opaque = "toy.opaque" {
        operands { input: one(INTEGER) }
        results { result: one(same_as("input")) }
    }
}
