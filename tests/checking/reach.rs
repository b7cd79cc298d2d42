//! Faults that no example shows. Each pattern comes in a right and a wrong form, with the same example.

use libtest_mimic::Trial;
use pebble_opt::conversion::{Conversion, ConversionTarget, Mode, PassDef};
use pebble_opt::dialects::arith::FastMathFlags;
use pebble_opt::dialects::pebble::Layout;
use pebble_opt::ir::definition::{Effects, I32, I64Attr, INTEGER, Optional, same_as};
use pebble_opt::ir::{Int, Traits};
use pebble_opt::lowering::{llvm_types, pebble_to_llvm};
use pebble_opt::prelude::*;
use pebble_opt::refine::patterns::{self, Kind, Options, Row, Status};

use crate::{environment, test};

type Build = fn(u32) -> Vec<Pattern>;

/// The right and the wrong form of each pattern.
macro_rules! forms {
    ($($pattern:ident),*) => {
        [$([|_| vec![$pattern(false)], |_| vec![$pattern(true)]]),*]
    };
}

pub fn trials() -> Vec<Trial> {
    let forms: [[Build; 2]; 7] =
        forms![yields, third_case, zeroing, fast_math, optional_attribute, third_term, wide_mask];
    let caught = |[right, wrong]: [Build; 2]| {
        test(format!("reach::{}", right(64)[0].name()), move || {
            let right = row_of(right);
            assert!(right.holds(), "{right}");
            let wrong = row_of(wrong);
            assert!(
                wrong.status >= Status::Unknown && wrong.status != Status::NeverApplied,
                "{wrong}"
            );
        })
    };
    let mut trials: Vec<Trial> = forms.into_iter().map(caught).collect();
    trials.extend([
        test("reach::an_op_that_traps_cannot_declare_no_effects", || {
            let row = row(&toy_registry(), "toy.checked", Kind::Declaration);
            assert_eq!(row.status, Status::Invalid);
            assert!(row.to_string().contains("`Effects::None`, but its meaning may trap"), "{row}");
        }),
        test("reach::a_constant_must_be_what_it_declares", || {
            let row = row(&toy_registry(), "toy.answer", Kind::Declaration);
            assert!(row.to_string().contains("41 : i32, but its meaning gives 42"), "{row}");
        }),
        test("reach::a_row_that_is_always_undefined_fails", || {
            let row = row_of(|_| vec![vacuous()]);
            assert!(
                !row.holds() && row.to_string().contains("undefined behavior on every input"),
                "{row}"
            );
        }),
        test("reach::a_pattern_that_only_a_pass_has_is_checked", || {
            let pass = PassDef::new("sum-as-difference", "", |_, _| {
                let pattern = Pattern::new("unlisted", |op: arith::AddI, rw| {
                    rw.replace_op_with(op, arith::SubI::new(op.lhs(rw), op.rhs(rw)));
                    Ok(())
                });
                Ok(Box::new(Conversion::new(Mode::Partial, ConversionTarget::new(), vec![pattern])))
            });
            let row = row(&pebble_opt::registry().pass(pass), "unlisted", Kind::Conversion);
            assert_eq!(
                (&*row.name, row.status),
                ("unlisted in --sum-as-difference", Status::Invalid)
            );
        }),
    ]);
    trials
}

fn toy_registry() -> Registry {
    pebble_opt::registry().dialect(&TOY)
}

fn row(registry: &Registry, filter: &str, kind: Kind) -> Row {
    let rows = patterns::check(registry, &Options::quick(environment()).only(filter)).rows;
    rows.into_iter().find(|row| row.kind == kind).expect("it has a row")
}

fn row_of(build: Build) -> Row {
    let registry = toy_registry().patterns(PatternSet::conversion("planted", build));
    row(&registry, build(64)[0].name(), Kind::Conversion)
}

/// Deletes a branch, in an example that always divides by zero.
fn vacuous() -> Pattern {
    Pattern::new("vacuous", |op: scf::If, rw| {
        rw.defined_by::<arith::DivUI>(op.condition(rw)).ok_or("it does not match")?;
        rw.erase_op(op);
        Ok(())
    })
    .example(
        "func.func @f(%a: i1) {
           %false = arith.constant false
           %c = arith.divui %a, %false : i1
           scf.if %c { pebble.print %a : i1 }
           return
         }",
    )
}

/// Takes a second region that yields its arguments in any order for one that passes them on.
fn yields(is_wrong: bool) -> Pattern {
    Pattern::new("yields-in-another-order", move |op: scf::While, rw| {
        let after = op.after_block(rw);
        let (end, arguments) =
            (rw.last_op(after).ok_or("it is empty")?, rw.arguments(after).to_vec());
        let yielded = rw.operands(end);
        let is_permutation =
            yielded.len() == arguments.len() && arguments.iter().all(|it| yielded.contains(it));
        let passes_on = if is_wrong { is_permutation } else { yielded == arguments };
        passes_on.then_some(()).ok_or("it does more")?;
        rw.go_to_end(after);
        rw.replace_op_with(end, scf::Yield::new(&arguments));
        Ok(())
    })
    .example(
        "func.func @f(%a: $T, %b: $T) -> ($T, $T) {
           %one = arith.constant 1 : $T
           %r:2 = scf.while (%x = %a, %y = %b) : ($T, $T) -> ($T, $T) {
             %less = arith.subi %x, %one : $T
             %more = arith.cmpi ugt, %x, %y : $T
             scf.condition(%more) %less, %y : $T, $T
           } do {
           ^bb0(%x: $T, %y: $T):
             scf.yield %x, %y : $T, $T
           }
           return %r#0, %r#1 : $T, $T
         }",
    )
}

fn third_case(is_wrong: bool) -> Pattern {
    Pattern::new("third-case", move |op: cf::Switch, rw| {
        let ty = rw.type_of(op.flag(rw));
        let mut values: Vec<_> =
            op.cases(rw).map(|(value, _)| rw.wide_int_attr(ty, value.clone())).collect();
        if is_wrong && values.len() > 2 {
            values.swap(1, 2);
        }
        (!values.is_empty()).then_some(()).ok_or("it has no case")?;
        let values = rw.dense_attr(rw.vector_type(values.len() as u64, ty), &values);
        rw.set_attr(op, "case_values", Some(values));
        Ok(())
    })
    .example(
        "func.func @f(%flag: $T, %a: $T) -> $T {
           cf.switch %flag : $T, [default: ^end(%a : $T), 0: ^end(%flag : $T), -1: ^end(%a : $T)]
         ^end(%x: $T):
           return %x : $T
         }",
    )
}

fn zeroing(is_wrong: bool) -> Pattern {
    let lower = move |op: pebble::Local, _: &Adaptor, rw: &mut Rewriter<'_>| {
        let stored = pebble::pointee(rw, rw.type_of(op.result(rw)));
        let Layout { size, align, .. } =
            stored.and_then(|it| Layout::of(rw, it)).ok_or("no layout")?;
        let function = rw.enclosing(op, Traits::FUNCTION).ok_or("it is in no function")?;
        let entry = rw.child_blocks(function).next().ok_or("it is in no block")?;
        let point = rw.point();
        rw.go_to(rw.block_start(entry));
        let bytes = llvm::constant(rw, Type::I64, size as i64);
        let alloca = llvm::Alloca::new(bytes, Type::I8).with("alignment", align as i64);
        let slot = rw.value(alloca.result(llvm::ptr_type(rw)));
        rw.go_to(point);
        let zero = llvm::constant(rw, Type::I8, 0);
        let zeroed =
            llvm::constant(rw, Type::I64, if is_wrong { size.min(256) } else { size } as i64);
        rw.create(llvm::Memset::new(slot, zero, zeroed, false));
        rw.replace_op(op, &[slot]);
        Ok(())
    };
    let types = pebble_to_llvm::with_types(llvm_types(64));
    Pattern::converting("first-256-bytes", &types, lower).example(
        "func.func @f(%i: i64) -> i8 {
           %array = pebble.local : !pebble.ref<!pebble.array<4 x i8>>
           %p = pebble.element  %array[%i] : !pebble.ref<!pebble.array<4 x i8>>
           %v = pebble.load %p : i8
           return %v : i8
         }",
    )
}

fn fast_math(is_wrong: bool) -> Pattern {
    Pattern::new("reassoc-for-arcp", move |op: arith::DivF, rw| {
        let mut flags = op.fastmath(rw);
        if is_wrong && flags.contains(FastMathFlags::ARCP) {
            let others = FastMathFlags::from_bits(flags.bits() & !FastMathFlags::ARCP.bits());
            flags = others.unwrap() | FastMathFlags::REASSOC;
        }
        rw.replace_op_with(op, arith::DivF::new(op.lhs(rw), op.rhs(rw)).with("fastmath", flags));
        Ok(())
    })
}

fn optional_attribute(is_wrong: bool) -> Pattern {
    Pattern::new("dropped-bias", move |op: Biased, rw| {
        let bias = op.bias(rw).filter(|_| !is_wrong).unwrap_or(0);
        let bias = arith::int_constant(rw, Type::I32, bias);
        rw.replace_op_with(op, arith::AddI::new(op.input(rw), bias));
        Ok(())
    })
}

fn third_term(is_wrong: bool) -> Pattern {
    Pattern::new("third-term", move |op: Sum, rw| {
        let terms = op.rest(rw).iter().copied().take(if is_wrong { 2 } else { usize::MAX });
        let (terms, first): (Vec<_>, _) = (terms.collect(), op.first(rw));
        let sum = terms.into_iter().fold(first, |sum, term| rw.value(arith::AddI::new(sum, term)));
        rw.replace_op(op, &[sum]);
        Ok(())
    })
    .example(
        r#"func.func @f(%a: $T, %b: $T) -> $T {
             %sum = "toy.sum"(%a, %b) : ($T, $T) -> $T
             return %sum : $T
           }"#,
    )
}

/// Builds its mask in a `u64`.
fn wide_mask(is_wrong: bool) -> Pattern {
    Pattern::new("mask-past-64-bits", move |op: arith::ExtUI, rw| {
        let ty = rw.type_of(op.result(rw));
        let widths = rw.int_width(rw.type_of(op.input(rw))).zip(rw.int_width(ty));
        let (from, to) = widths.ok_or("it is not on integers")?;
        let ones = Int::all_ones(if is_wrong { from.min(64) } else { from });
        let mask = arith::wide_int_constant(rw, ty, ones.resize_unsigned(to));
        let extended = rw.value(arith::ExtSI::new(op.input(rw)).result(ty));
        rw.replace_op_with(op, arith::AndI::new(extended, mask));
        Ok(())
    })
}

static TOY: Dialect = Dialect::new("toy").ops(&[
    Biased::DEFINITION,
    Sum::DEFINITION,
    Checked::DEFINITION,
    Answer::DEFINITION,
]);

define_op! {
    /// Adds `bias`, if there is one.
    struct Biased = "toy.biased" {
        operands { input: one(I32) }
        results { result: one(I32) }
        options { bias("bias"): Optional<I64Attr> }
        .effects(Effects::None)
        .meaning(|m| {
            let bias = m.op_as::<Biased>().bias(m).unwrap_or(0);
            m.unary(|a| a + bias)
        })
    }
}

define_op! {
    /// The wrapping sum.
    struct Sum = "toy.sum" {
        operands { first: one(INTEGER), rest: many(same_as("first")) }
        results { result: one(same_as("first")) }
        .effects(Effects::None)
        .meaning(|m| {
            let terms = (0..m.operands().len()).map(|index| m.operand(index).defined());
            m.set_result(terms.reduce(|sum, term| sum + term).unwrap());
        })
    }
}

define_op! {
    /// Traps on zero, and says that it has no effects.
    struct Checked = "toy.checked" {
        operands { input: one(INTEGER) }
        results { result: one(same_as("input")) }
        .effects(Effects::None)
        .meaning(|m| {
            m.trap_if(m.operand(0).defined().eq(0), "assert");
            m.set_result(m.operand(0));
        })
    }
}

define_op! {
    /// Gives 42, and tells folds that it is 41.
    struct Answer = "toy.answer" {
        results { result: one(I32) }
        .effects(Effects::None)
        .constant(|module, _| module.int_attr(Type::I32, 41))
        .meaning(|m| m.set_result(m.int(32, 42)))
    }
}
