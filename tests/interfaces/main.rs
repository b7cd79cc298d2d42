//! A dialect outside Pebble's crates gets the general passes by implementing their interfaces.

mod dialect;
mod namesake;
mod stages;

use dialect::{Cost, TOY};
use pebble_opt::ir::Dimension;
use pebble_opt::ir::meaning::{Environment, Output, Stream};
use pebble_opt::prelude::*;
use pebble_opt::refine::{Limits, Routine};

fn parse(source: &str) -> Module {
    let context = pebble_opt::registry().dialect(&TOY).context();
    text::parse(&context, source).unwrap_or_else(|fault| panic!("{}", fault.render(&context)))
}

/// Asserts that `passes` turn `source` into `expected`, but for the names of values.
fn check(source: &str, passes: &str, expected: &str) {
    let mut module = parse(source);
    pebble_opt::registry().run(&mut module, passes).unwrap();
    assert_eq!(module.to_string(), parse(expected).to_string());
}

#[test]
fn its_own_interface_is_found_on_its_ops_and_on_those_of_others() {
    let module = parse(
        "toy.def @f(%a: i8) {
           %b = toy.mix %a, %a : i8
           %c = arith.muli %b, %b : i8
           %d = arith.addi %c, %c : i8
           toy.give
         }",
    );
    let cost = |op| Some(module.interface::<Cost>(op)?.0(&module, op));
    let costs: Vec<_> = module.walk(module.root()).skip(2).map(cost).collect();
    assert_eq!(costs, [Some(2), Some(3), None, None]);
    // An attachment belongs to the context that has its dialect.
    let plain = pebble_opt::registry().context();
    assert!(plain.op_interface::<Cost>(plain.op_name_of(arith::MulI::DEFINITION)).is_none());
}

#[test]
fn an_op_without_checks_can_trap_if_it_has_effects() {
    let module = parse(
        "toy.def @f(%a: i8) {
           %b = toy.mix %a, %a : i8
           toy.run @f(%b) : (i8) -> ()
           pebble.print %b : i8
           toy.give
         }",
    );
    let can_trap = |op| pebble::can_trap(&module, op, pebble::TrapKind::Overflow);
    let answers: Vec<_> = module.walk(module.root()).skip(2).map(can_trap).collect();
    assert_eq!(answers, [false, true, false, false]);
}

#[test]
fn a_function_has_its_returns_checked() {
    let context = Context::new([&TOY]);
    let fault =
        text::parse(&context, "toy.def @f(%a: i8) -> i16 { toy.give %a : i8 }").unwrap_err();
    assert!(
        fault.message.contains("('i8') doesn't match function result type ('i16')"),
        "{fault:?}"
    );
}

#[test]
fn it_is_inlined_with_casts_and_branches() {
    check(
        "toy.def private @pick(%c: i1, %a: tensor<*xf32>) -> tensor<*xf32> {
           toy.fork %c, ^yes, ^no
         ^yes:
           toy.give %a : tensor<*xf32>
         ^no:
           %b = toy.mix %a, %a : tensor<*xf32>
           toy.give %b : tensor<*xf32>
         }
         toy.def @f(%c: i1, %a: tensor<2xf32>) -> tensor<*xf32> {
           %r = toy.run @pick(%c, %a) : (i1, tensor<2xf32>) -> tensor<*xf32>
           toy.give %r : tensor<*xf32>
         }",
        "inline{default-pipeline=}",
        "toy.def @f(%c: i1, %a: tensor<2xf32>) -> tensor<*xf32> {
           %any = toy.as %a : tensor<2xf32> to tensor<*xf32>
           toy.fork %c, ^yes, ^no
         ^yes:
           toy.goto ^done(%any : tensor<*xf32>)
         ^no:
           %b = toy.mix %any, %any : tensor<*xf32>
           toy.goto ^done(%b : tensor<*xf32>)
         ^done(%r: tensor<*xf32>):
           toy.give %r : tensor<*xf32>
         }",
    );
}

#[test]
fn it_is_promoted_and_hoisted_through_its_loop() {
    check(
        r#"toy.def @f(%a: i8) -> i8 {
             %sum = toy.cell : i8
             "toy.repeat"() <{times = 3}> ({
               %twice = toy.mix %a, %a : i8
               %undeclared = toy.as %a : i8 to i16
               %old = toy.get %sum : i8
               %new = toy.mix %old, %twice : i8
               toy.put %new, %sum : i8
               toy.give
             }) : () -> ()
             %r = toy.get %sum : i8
             toy.give %r : i8
           }"#,
        "mem2reg,loop-invariant-code-motion",
        r#"toy.def @f(%a: i8) -> i8 {
             %first = toy.fresh : i8
             %twice = toy.mix %a, %a : i8
             %r = "toy.repeat"(%first) <{times = 3}> ({
             ^body(%old: i8):
               %undeclared = toy.as %a : i8 to i16
               %new = toy.mix %old, %twice : i8
               toy.give %new : i8
             }) : (i8) -> i8
             toy.give %r : i8
           }"#,
    );
}

#[test]
fn a_slot_stays_where_a_branch_cannot_pass_its_value() {
    let source = "toy.def @f(%c: i1, %a: i8) -> i8 {
                    %cell = toy.cell : i8
                    toy.fork %c, ^store, ^done
                  ^store:
                    toy.put %a, %cell : i8
                    toy.goto ^done
                  ^done:
                    %r = toy.get %cell : i8
                    toy.give %r : i8
                  }";
    check(source, "mem2reg", source);
}

#[test]
fn it_is_exported_unless_a_property_would_be_lost() {
    let export = |properties: &str| {
        let source = format!(
            "llvm.func @f(%a: f32) -> f32 {{ %r = toy.root %a {properties} : f32 llvm.return %r : f32 }}"
        );
        pebble_opt::lowering::export::to_llvm_ir(&parse(&source))
    };
    assert!(export("").unwrap().contains("call float @llvm.sqrt.f32(float %v0)"));
    assert!(export("{rounding = 1}").unwrap_err().message.contains("'rounding'"));
}

#[test]
fn tensors_get_a_meaning_and_externals_come_with_the_registry() {
    let registry = pebble_opt::registry().dialect(&TOY).externals(|name| {
        (name == "show_second")
            .then_some(|m| m.print(Output::Decimal(m.operand(0).at(1).defined())))
    });
    let source = "func.func private @show_second(tensor<2xi64>)
                  func.func @f() {
                    %a = arith.constant dense<[3, 4]> : tensor<2xi64>
                    %b = arith.addi %a, %a : tensor<2xi64>
                    call @show_second(%b) : (tensor<2xi64>) -> ()
                    return
                  }";
    let module = text::parse(&registry.context(), source).unwrap();
    let outcome =
        Routine::named(&module, "f", Environment::default()).unwrap().run(&[], &Limits::steps(100));
    assert_eq!(outcome.written(Stream::Stdout), b"8");
}

#[test]
fn shaped_types_and_their_elements() {
    let context = Context::new([]);
    let shape = [Dimension::Fixed(2), Dimension::Dynamic];
    assert_eq!(context.show_type(context.memref_type(Some(&shape), Type::I8)), "memref<2x?xi8>");
    assert_eq!(context.show_type(context.tensor_type(None, Type::I8)), "tensor<*xi8>");
    let numbers = |source: &str| -> Vec<i64> {
        let elements = context.dense_elements(text::parse_attr(&context, source).unwrap()).unwrap();
        elements.filter_map(|it| context.as_int(it)?.to_i64()).collect()
    };
    assert_eq!(numbers("dense<7> : tensor<2x2xi8>"), [7; 4]);
    assert_eq!(numbers("dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>"), [1, 2, 3, 4]);
}
