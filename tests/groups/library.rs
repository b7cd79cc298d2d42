//! `Pipeline::run_in_groups`, with passes and dialects of a user's own.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pebble_opt::conversion::{Grouping, PassRun, PassSetup, Pipeline};
use pebble_opt::ir::definition::{ANY_TYPE, StringAttr};
use pebble_opt::ir::{InsertPoint, Scope, Severity, SymbolTable, ValueMap};
use pebble_opt::lowering::structural;
use pebble_opt::prelude::*;

use crate::generate;
use crate::programs::{Style, program};

type Outcome = Result<(), Vec<Diagnostic>>;

const THREE: &str = "
    func.func @a(%x: i32) -> i32 { %r = call @c(%x) : (i32) -> i32  return %r : i32 }
    func.func @b(%x: i32) -> i32 { %r = arith.addi %x, %x : i32  return %r : i32 }
    func.func @c(%x: i32) -> i32 { %r = arith.muli %x, %x : i32  return %r : i32 }";

fn parse(text: &str) -> Module {
    text::parse(&pebble_opt::registry().context(), text).unwrap()
}

fn grouping(ops_per_group: usize, threads: usize) -> Grouping {
    let mut grouping = Grouping::default();
    (grouping.ops_per_group, grouping.threads) = (ops_per_group, Some(threads));
    grouping
}

fn pipeline_of(pass: impl Pass + 'static) -> Pipeline {
    let mut pipeline = Pipeline::default();
    pipeline.add("mine", pass);
    pipeline
}

fn scoped(
    pass: impl Fn(&mut Module, &mut PassRun<'_>) -> Outcome + Send + Sync + 'static,
) -> Pipeline {
    pipeline_of(FunctionScoped(pass))
}

fn run_by_function(pipeline: &Pipeline, module: &mut Module) -> Outcome {
    pipeline.run_in_groups(module, &mut PassRun::default(), grouping(1, 2))
}

/// Checks that groups change nothing, and gives the result and the remarks.
#[track_caller]
fn compare(
    pipeline: &Pipeline,
    module: &Module,
) -> (Result<String, Vec<Diagnostic>>, Vec<Diagnostic>) {
    let observe = |grouping: Option<Grouping>| {
        let (mut module, mut run) = (module.clone(), PassRun::default());
        let result = match grouping {
            None => pipeline.run(&mut module, &mut run),
            Some(grouping) => pipeline.run_in_groups(&mut module, &mut run, grouping),
        };
        let options = text::PrintOptions::new().debug_info(true);
        (result.map(|()| text::print_with(&module, &options) + &run.output), run.diagnostics)
    };
    let whole = observe(None);
    for (size, threads) in [(1, 1), (1, 2), (1, 7), (12, 3), (40, 2)] {
        let divided = observe(Some(grouping(size, threads)));
        assert_eq!(divided, whole, "{pipeline:?}, {size} ops, {threads} threads:\n{module}");
    }
    whole
}

#[test]
fn seeded_modules_give_the_same_in_any_groups() {
    let registry = pebble_opt::registry();
    let context = registry.context();
    let pipelines = [
        "convert-pebble-to-llvm,canonicalize,cse",
        "convert-pebble-to-llvm{rollback=0}",
        "func.func(canonicalize),convert-cf-to-llvm,convert-scf-to-cf,convert-func-to-llvm,\
         canonicalize{max-num-rewrites=2},convert-pebble-to-llvm,reconcile-unrealized-casts",
    ]
    .map(|passes| {
        let setup = PassSetup::new(&registry, &context);
        Pipeline::parse(&format!("builtin.module({passes})"), &setup).unwrap()
    });
    let options = text::ParseOptions::new().allow_unregistered(true);
    let (mut lowered, mut refused) = (0, 0);
    for seed in 0..150 {
        let Ok(module) = text::parse_with(&context, generate::module(seed), &options) else {
            continue;
        };
        for pipeline in &pipelines {
            *compare(pipeline, &module).0.map_or(&mut refused, |_| &mut lowered) += 1;
        }
    }
    assert!(lowered > 100 && refused > 20, "{lowered} were lowered and {refused} refused");
}

#[test]
fn fresh_symbols_get_the_same_names_in_any_groups() {
    let labelling = |succeeds: bool| {
        let pattern = Pattern::new("label", move |op: arith::AddI, rw| {
            let name = rw.declare_fresh_symbol(op, "label", |rw, name| {
                let ty = rw.function_type(&[], &[]);
                rw.create(func::Func::new(name, ty).with("sym_visibility", rw.name("private")))
            });
            let new = rw.create(arith::SubI::new(op.lhs(rw), op.rhs(rw)));
            let labels = rw.array_attr(&[rw.symbol_attr(name)]);
            rw.set_attr(new, "my.labels", Some(labels));
            rw.replace_op(op, &[rw.result(new, 0)]);
            if succeeds { Ok(()) } else { Err("not this one".into()) }
        });
        pattern.function_scoped()
    };
    let target = ConversionTarget::new().legal("func").legal("arith").illegal("arith.addi");
    let conversion = Conversion::new(Mode::Partial, target, [false, true].map(labelling).into());
    assert_eq!(conversion.scope(), Scope::Function);
    let adding = |name| {
        format!(
            "func.func @{name}(%x: i8) {{ arith.addi %x, %x : i8  arith.addi %x, %x : i8  return }}"
        )
    };
    let module = parse(&["a", "b", "label_0"].map(adding).concat());
    let text = compare(&pipeline_of(conversion), &module).0.unwrap();
    let labels = text.split("my.labels = [@").skip(1).filter_map(|it| it.split(']').next());
    let expected = ["label", "label_1", "label_2", "label_3", "label_4", "label_5"];
    assert_eq!(labels.collect::<Vec<_>>(), expected);
}

#[test]
fn signatures_can_change_in_place() {
    let halves =
        TypeConverter::new().rule(|_, _, ty| (ty == Type::I32).then(|| [Type::I16; 2].into()));
    let target = structural::legal_when_converted(ConversionTarget::new(), &halves);
    let conversion = Conversion::new(Mode::Partial, target, structural::patterns(&halves));
    assert_eq!(conversion.scope(), Scope::Function);
    let (text, _) = compare(&pipeline_of(conversion), &parse(THREE));
    assert!(text.unwrap().contains("call @c(%arg0, %arg1) : (i16, i16) -> (i16, i16)"));
}

#[test]
fn every_built_in_lowering_and_simplification_has_the_scope_of_a_function() {
    let registry = pebble_opt::registry();
    let context = registry.context();
    assert_eq!(context.scope(), Scope::Function);
    let mut pipeline = Pipeline::default();
    let lowerings = registry.passes.iter().map(|it| it.name).filter(|it| it.starts_with("convert"));
    for name in lowerings.chain(["canonicalize", "cse", "reconcile-unrealized-casts"]) {
        pipeline.add_named(name, "", &PassSetup::new(&registry, &context)).unwrap();
    }
    for step in pipeline.steps() {
        assert_eq!(step.pass().scope(), Scope::Function, "{}", step.name());
    }
}

#[test]
fn one_undeclared_part_gives_a_conversion_the_scope_of_the_module() {
    let scope = |target, pattern| Conversion::new(Mode::Full, target, vec![pattern]).scope();
    let pattern = |types: &TypeConverter| {
        Pattern::converting("never", types, |_: arith::AddI, _, _| Err("never".into()))
    };
    let (plain, types) = (ConversionTarget::new, TypeConverter::new());
    let declared = || pattern(&types).function_scoped();
    assert_eq!(scope(plain(), declared()), Scope::Function);
    assert_eq!(scope(plain(), pattern(&types)), Scope::Module);
    assert_eq!(scope(plain().illegal("builtin.module"), declared()), Scope::Module);

    let dynamic = plain().dynamic("arith", |_, _| true);
    assert_eq!(scope(dynamic.clone(), declared()), Scope::Module);
    assert_eq!(scope(dynamic.function_scoped(), declared()), Scope::Function);

    let types = types.clone().source_materialization(|_, _, _| None);
    assert_eq!(scope(plain(), pattern(&types).function_scoped()), Scope::Module);
    assert_eq!(
        scope(plain(), pattern(&types.function_scoped()).function_scoped()),
        Scope::Function
    );
}

#[test]
fn only_what_has_declared_its_scope_is_divided() {
    static UNDECLARED: Dialect = Dialect::new("undeclared");
    let runs = |is_declared: bool, module: &mut Module| {
        let count = Arc::new(AtomicUsize::new(0));
        let counter = count.clone();
        let pass = move |_: &mut Module, _: &mut PassRun<'_>| {
            counter.fetch_add(1, Relaxed);
            Ok(())
        };
        let pipeline = if is_declared { scoped(pass) } else { pipeline_of(pass) };
        run_by_function(&pipeline, module).unwrap();
        count.load(Relaxed)
    };
    assert_eq!(runs(true, &mut parse(THREE)), 3);
    assert_eq!(runs(false, &mut parse(THREE)), 1);
    let context = pebble_opt::registry().dialect(&UNDECLARED).context();
    assert_eq!(runs(true, &mut text::parse(&context, THREE).unwrap()), 1);
    let mut module = parse(THREE);
    let snapshot = module.snapshot();
    assert_eq!(runs(true, &mut module), 1);
    module.rollback(snapshot);
}

#[test]
fn a_failed_conversion_leaves_the_module_and_its_handles() {
    let mut module = parse(THREE);
    let (before, ops) = (module.to_string(), module.walk(module.root()).collect::<Vec<_>>());
    let mut conversion = to_llvm(&llvm_types(64));
    conversion.patterns.retain(|pattern| pattern.root() != arith::MulI::NAME);
    assert_eq!(conversion.scope(), Scope::Function);
    let errors = run_by_function(&pipeline_of(conversion), &mut module).unwrap_err();
    assert!(errors[0].message.contains("'arith.muli'"), "{errors:?}");
    assert_eq!(module.to_string(), before);
    assert_eq!(module.walk(module.root()).collect::<Vec<_>>(), ops);
}

#[test]
fn the_limit_on_explained_failures_counts_all_groups() {
    let module = parse(&program(Style::Branches, 400, 20));
    let conversion = Conversion::new(Mode::Full, ConversionTarget::new().legal("func"), Vec::new());
    let errors = compare(&pipeline_of(conversion), &module).0.unwrap_err();
    assert_eq!(errors.len(), 20);
    assert!(errors[19].notes.iter().any(|(_, note)| note.contains("more errors")));
}

#[test]
fn a_copy_keeps_the_order_of_uses() {
    let mut module = parse(&program(Style::Structured, 300, 30));
    pebble_opt::registry().run(&mut module, "convert-scf-to-cf,canonicalize").unwrap();
    let list_uses = scoped(|module, run| {
        for op in module.walk(module.root()) {
            let users = module.results(op).iter().flat_map(|result| module.uses(result));
            let branches = module.child_blocks(op).flat_map(|block| module.block_uses(block));
            for used in users.chain(branches) {
                run.output +=
                    &format!("{} {}\n", module.show_location(module.location(used.op)), used.index);
            }
        }
        Ok(())
    });
    assert!(compare(&list_uses, &module).0.is_ok());
}

#[test]
fn a_pass_finds_signatures_and_declares_symbols() {
    let pass = scoped(|module, run| {
        let mut symbols = SymbolTable::new(module, module.root());
        for function in module.ops(module.body()).collect::<Vec<_>>() {
            let other = symbols.find(module, module.name("c")).unwrap();
            assert!(module.is::<func::Func>(other) && module.child_blocks(other).next().is_some());
            let own = module.text(module.symbol_name(function).unwrap()).into_owned();
            for name in ["shared".to_owned(), format!("for_{own}")] {
                let (name, ty) = (module.name(name), llvm::func_type(module, &[], None));
                symbols.declare(module, name, |builder| llvm::func(builder, name, ty).op());
            }
            run.diagnostics.push(Diagnostic::new(Severity::Remark, module.location(function), own));
        }
        Ok(())
    });
    let (text, remarks) = compare(&pass, &parse(THREE));
    assert_eq!(text.unwrap().matches("llvm.func").count(), 4);
    assert_eq!(remarks.iter().map(|it| &*it.message).collect::<String>(), "abc");
}

#[test]
fn a_pass_that_breaks_a_use_in_another_group_is_blamed() {
    let erase_c = scoped(|module, _| {
        let is_c = |&op: &Op| module.symbol_name(op) == Some(module.name("c"));
        let found = module.ops(module.body()).find(is_c);
        found.into_iter().for_each(|op| module.erase_op(op));
        Ok(())
    });
    let errors = compare(&erase_c, &parse(THREE)).0.unwrap_err();
    assert_eq!(errors[0].notes.last().unwrap().1, "after the pass --mine");

    let mut then_lower = erase_c;
    then_lower.add("lower", to_llvm(&llvm_types(64)));
    assert_eq!(compare(&then_lower, &parse(THREE)).0, Err(errors));
}

#[test]
fn a_cycle_in_one_function_leaves_the_others_alone() {
    let swap = |_| {
        let pattern = Pattern::new("swap", |op: arith::SubI, rw| {
            let swapped = arith::SubI::new(rw.operand(op, 1), rw.operand(op, 0));
            rw.replace_op_with(op, swapped);
            Ok(())
        });
        vec![pattern.function_scoped()]
    };
    let registry = pebble_opt::registry().patterns(PatternSet::canonicalization("swap", swap));
    let module = parse(&program(Style::Structured, 300, 30));
    let setup = PassSetup::new(&registry, module.context());
    let pipeline = Pipeline::parse("builtin.module(canonicalize)", &setup).unwrap();
    let (_, warnings) = compare(&pipeline, &module);
    assert!(matches!(&warnings[..], [only] if only.message.contains("'swap'")), "{warnings:?}");
}

#[test]
fn a_pattern_that_adds_a_symbol_against_its_word_is_an_error() {
    let declaring = Pattern::new("declare", |op: arith::MulI, rw| {
        let (name, ty) = (rw.name("helper"), llvm::func_type(rw, &[], None));
        rw.declare_symbol(op, name, |rw| llvm::func(rw, name, ty).op());
        rw.replace_op(op, &[op.lhs(rw)]);
        Ok(())
    });
    let run = |pattern: Pattern| {
        let target = ConversionTarget::new().otherwise_legal().illegal("arith.muli");
        let conversion = Conversion::new(Mode::Partial, target, vec![pattern.function_scoped()]);
        run_by_function(&pipeline_of(conversion), &mut parse(THREE))
    };
    assert_eq!(run(declaring.clone()), Ok(()));
    let errors = run(declaring.adds_no_symbols()).unwrap_err();
    assert_eq!(errors[0].message, "--mine is declared to add no symbols, but it added @helper");
}

#[test]
fn a_false_declaration_is_an_error() {
    fn c(module: &mut Module) -> Op {
        SymbolTable::new(module, module.root()).find(module, module.name("c")).unwrap()
    }
    type Breach = fn(&mut Module);
    let breaches: [(&str, Breach); 5] = [
        ("looked for @c without", |module| {
            SymbolTable::new(module, module.root()).get(module.name("c"));
        }),
        ("changed @c", |module| {
            let callee = c(module);
            module.set_attr(callee, "my.mark", Some(Attr::UNIT));
        }),
        ("changed @c", |module| {
            let callee = c(module);
            module.erase_op(callee);
        }),
        ("copied the body", |module| {
            let (callee, end) = (c(module), InsertPoint::End(module.body()));
            module.clone_op(callee, end, &mut ValueMap::default());
        }),
        ("changed the attributes of the module", |module| {
            module.set_attr(module.root(), "my.mark", Some(Attr::UNIT));
        }),
    ];
    for (complaint, breach) in breaches {
        let pass = scoped(move |module, _| {
            breach(module);
            Ok(())
        });
        let mut module = parse(THREE);
        let errors = run_by_function(&pass, &mut module).unwrap_err();
        assert!(errors[0].message.contains(complaint), "{errors:?}");
        assert_eq!(module.to_string(), parse(THREE).to_string());
    }
}

#[test]
#[should_panic(expected = "a bug in the pass")]
fn a_panic_reaches_the_caller_while_other_threads_wait() {
    let pass = scoped(|module, _| {
        let symbols = SymbolTable::new(module, module.root());
        symbols.find(module, module.name("missing"));
        let first = module.first_op(module.body()).unwrap();
        assert!(module.symbol_name(first) != Some(module.name("a")), "a bug in the pass");
        Ok(())
    });
    let _ = pass.run_in_groups(&mut parse(THREE), &mut PassRun::default(), grouping(1, 3));
}

define_op! {
    /// Names a symbol in a string, which does not show as a reference.
    pub struct Mention = "user.mention" {
        attributes { symbol("symbol"): StringAttr }
        .format("$symbol attr-dict")
        .verify_symbols(|module, op, tables| {
            let found = tables.lookup(module, op, Mention::assume(op).symbol(module));
            found.map(drop).ok_or_else(|| module.op_error(op, "names no symbol"))
        })
    }
}

#[test]
fn a_verifier_finds_any_symbol_that_it_looks_up() {
    static USER: Dialect = Dialect::new("user").ops(&[Mention::DEFINITION]).function_scoped();
    let context = pebble_opt::registry().dialect(&USER).context();
    let text = format!("func.func @d() {{ user.mention \"b\"  return }} {THREE}");
    assert!(compare(&scoped(|_, _| Ok(())), &text::parse(&context, text).unwrap()).0.is_ok());
}

static HOOK_CALLS: AtomicUsize = AtomicUsize::new(0);

fn count_call() {
    HOOK_CALLS.fetch_add(1, Relaxed);
}

define_op! {
    /// Counts the calls of its hooks.
    pub struct Counted = "user.counted" {
        operands { values: many(ANY_TYPE) }
        .hooks(
            |_, _| {
                count_call();
                Ok(())
            },
            |_, _, _| count_call(),
        )
    }
}

#[test]
fn syntax_hooks_are_cached_only_on_request() {
    static PLAIN: Dialect = Dialect::new("user").ops(&[Counted::DEFINITION]);
    static CACHEABLE: Dialect = Dialect::new("user").ops(&[Counted::DEFINITION]).cacheable_syntax();
    let calls = |dialect| {
        let module = text::parse(&Context::new([dialect]), "user.counted\n".repeat(1000)).unwrap();
        let parsing = HOOK_CALLS.swap(0, Relaxed);
        assert_eq!(module.to_string().matches("user.counted").count(), 1000);
        [parsing, HOOK_CALLS.swap(0, Relaxed)]
    };
    assert_eq!(calls(&PLAIN), [1000, 1000]);
    assert!(calls(&CACHEABLE).iter().all(|&count| count < 500));
}
