//! What bad text is told.

use pebble_opt::ir::text::ParseOptions;

use crate::{OPEN, holding, refusal};

#[track_caller]
fn check(cases: &[(&str, &str)], options: &ParseOptions<'_>) {
    for &(source, expected) in cases {
        let found = refusal(source, options);
        assert!(found.starts_with(expected), "{source}\nexpected: {expected}\n   found: {found}");
    }
}

#[test]
fn operations() {
    let cases = [
        (
            "%a = arith.constant 1 : i8\n%a = arith.constant 2 : i8",
            "2:1: redefinition of SSA value '%a'",
        ),
        ("%a:2 = arith.constant 1 : i8", "1:1: operation defines 1 results but was provided 2"),
        ("%a:0 = arith.constant 1 : i8", "1:4: expected at least 1 result"),
        ("%a = \"t.op\"() : () -> ()", "1:1: cannot name an operation with no results"),
        (
            "%a = arith.constant 1 : i8\n\"t.op\"(%a#1) : (i8) -> ()",
            "2:8: reference to invalid result",
        ),
        (
            "%a = arith.constant 1 : i8\n%b = arith.addi %a, %a : i16",
            "2:17: use of value '%a' expects",
        ),
        (
            "\"t.op\"(%a) : (i16) -> ()\n%a = arith.constant 1 : i8",
            "2:1: definition of SSA value '%a#0'",
        ),
        ("\"t.op\"(%a) : () -> ()", "1:14: expected 1 operand types but had 0"),
        ("%b = arith.addi %a %a : i8", "1:19: expected ','"),
        ("%b = arith.cmpi sltt, %a, %a : i8", "1:17: expected one of eq, ne, slt"),
        (
            "%b = arith.cmpi eq, %a, %a {predicate = 1} : i8",
            "1:28: attribute 'predicate' is already set",
        ),
        ("\"arith.constant\"() <1> : () -> i8", "1:1: properties must be a dictionary"),
        ("\"\"() : () -> ()", "1:1: invalid operation name"),
        ("module { ; }", "1:10: unexpected character ';'"),
        ("module {", "1:9: expected '}' to end the region"),
    ];
    check(&cases, &OPEN);
}

#[test]
fn a_value_is_gone_after_its_region() {
    let source =
        "\"t.op\"() ({ %a = \"t.op\"() : () -> i8 }) : () -> ()\n\"t.op\"(%a) : (i8) -> ()";
    check(&[(source, "2:8: use of undeclared SSA value name '%a'")], &OPEN);
}

#[test]
fn blocks_and_functions() {
    let cases = [
        ("func.func @f() { cf.br ^a }", "1:24: reference to an undefined block '^a'"),
        ("func.func @f() { ^a: return ^a: return }", "1:29: redefinition of block '^a'"),
        ("func.func @f(%a: i8) { ^a: return }", "1:24: invalid block name in region with named"),
        ("func.func @f(%a: i8, i8)", "1:22: either all arguments have names or none has"),
        ("func.func @f() {}", "1:16: expected non-empty function body"),
        ("func.func private @f(...)", "1:21: 'func.func' cannot be variadic"),
        ("func.func @f() attributes {sym_visibility = \"private\"}", "1:16: write the visibility"),
        ("func.func @f() { return loc(#l) }", "1:29: undefined alias '#l'"),
        ("#l = 1 func.func @f() { return loc(#l) }", "1:36: expected a location"),
        ("!t = i8 !t = i8", "1:9: redefinition of alias '!t'"),
    ];
    check(&cases, &OPEN);
}

#[test]
fn other_dialects_are_told_about_generic_form() {
    let hint = "--mlir-print-op-generic";
    for source in ["gpu.dealloc %a : memref<f32>", "\"gpu.dealloc\"(%a) : (memref<f32>) -> ()"] {
        assert!(refusal(source, &ParseOptions::new()).contains(hint));
    }
    assert!(refusal("gpu.dealloc %a : memref<f32>", &OPEN).contains(hint));
    for source in ["!t = !gpu.async.token", "#a = #gpu.thread<x>"] {
        assert!(refusal(source, &ParseOptions::new()).contains("--allow-unregistered-dialect"));
    }
}

#[test]
fn a_slip_gets_a_suggestion() {
    let cases = [
        ("%a = arith.constnat 1", "arith.constant"),
        ("func.func @f() { retrun }", "return"),
        ("func.func @f() { scf.execute_region { yield } }", "affine.yield' or 'scf.yield"),
        ("!t = !llvm.prt", "llvm.ptr"),
        ("#map = 1 #a = #mapp", "#map"),
    ];
    for (source, meant) in cases {
        let found = refusal(source, &ParseOptions::new());
        assert!(found.contains(&format!("did you mean '{meant}'?")), "{found}");
    }
}

#[test]
fn types_and_attributes() {
    let cases = [
        ("256 : i8", "out of range"),
        ("-129 : i8", "out of range"),
        ("128 : si8", "out of range"),
        ("-1 : ui8", "negative integer literal"),
        ("9223372036854775808 : index", "out of range"),
        ("1 : f32", "add a trailing dot"),
        ("1.0 : i32", "floating point value not valid"),
        ("0x10000 : f16", "hexadecimal float constant out of range"),
        ("-0x1 : f16", "leading minus"),
        ("1 : none", "a number cannot have the type 'none'"),
        ("\"a\\q\"", "unknown escape"),
        ("\"a\n\"", "expected '\"' in string literal"),
        ("{b, b}", "duplicate key 'b'"),
        ("array<i4: 1>", "whole bytes"),
        ("dense<[1, 2]> : vector<3xi8>", "does not match type"),
        ("dense<[[1], 2]> : vector<2x1xi8>", "ranks are not consistent"),
        ("dense<> : vector<1xi8>", "parsed zero elements"),
        ("dense<1> : tensor<?xi8>", "static shape"),
        ("dense<true> : vector<2xi8>", "expected elements of 'i8'"),
        ("dense<1.0> : tensor<complex<f32>>", "expected elements of 'complex<f32>'"),
        ("dense<\"0x010203\"> : vector<2xi16>", "hex data is invalid"),
        ("sparse<[[5]], [1]> : tensor<2xi8>", "outside the shape"),
        ("affine_map<(i) -> (i * i)>", "non-affine"),
        ("affine_map<(i) -> (j)>", "undeclared identifier 'j'"),
        ("[distinct[0]<1>, distinct[0]<2>]", "does not match previous definition"),
        ("#t.a<(>)>", "unbalanced"),
        ("vector<0xi8>", "positive constant sizes"),
        ("tensor<2xnone>", "invalid tensor element type"),
        ("tensor<*xi8, 1>", "unranked tensor"),
        ("memref<2xi8, strided<[1, 1]>>", "layout mismatch"),
        ("complex<index>", "invalid complex element type"),
    ];
    for (attr, expected) in cases {
        let found = refusal(&holding(attr), &OPEN);
        assert!(found.contains(expected), "{attr}: {found}");
    }
}

#[test]
fn an_operand_that_its_own_region_defines_is_refused_for_that() {
    let source = "func.func @f() { scf.if %c { %c = arith.constant true } return }";
    let found = refusal(source, &ParseOptions::new());
    assert!(found.contains("the value is defined here"), "{found}");
}
