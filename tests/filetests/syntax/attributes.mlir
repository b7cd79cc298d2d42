// Strings, symbols, dictionaries, layouts and dialects' attributes.
//
// RUN: pebble-opt %s --allow-unregistered-dialect | FileCheck %s
// RUN: mlir-opt-22 %s --allow-unregistered-dialect -o %t
// RUN: pebble-opt %s --allow-unregistered-dialect | diff %t -

// CHECK: {a = "a\09\22\\\C3\A9" : i32}
"t.op"() {a = "a\t\22\\é" : i32} : () -> ()
// CHECK: {a = "a"}
"t.op"() {a = "a" : none} : () -> ()
// CHECK: {a = @a::@"b c"::@c}
"t.op"() {a = @a::@"b c"::@c} : () -> ()
// CHECK: {a = @a}
"t.op"() {a = @"a"} : () -> ()
// CHECK: {a = @"1a"}
"t.op"() {a = @"1a"} : () -> ()
// CHECK: {a = @a.b$c}
"t.op"() {a = @a.b$c} : () -> ()
// CHECK: {a = {a = {}, b, "c d", e = []}}
"t.op"() {a = {b, a = {}, "c d" = unit, "e" = []}} : () -> ()
// CHECK: {a = strided<[?, -1], offset: ?>}
"t.op"() {a = strided<[?, -1], offset: ?>} : () -> ()
// CHECK: {a = strided<[]>}
"t.op"() {a = strided<[], offset: 0>} : () -> ()
// CHECK: {a = strided<[0]>}
"t.op"() {a = strided<[0]>} : () -> ()
// CHECK: {a = distinct[0]<>}
"t.op"() {a = distinct[5]<>} : () -> ()
// CHECK: {a = #t.bar}
"t.op"() {a = #t.bar} : () -> ()
// CHECK: {a = #t.bar<a -> b, "x>"> : i32}
"t.op"() {a = #t.bar<a -> b, "x>"> : i32} : () -> ()
// CHECK: {a = #t<"x">}
"t.op"() {a = #t<"x">} : () -> ()
// CHECK: {a = #t.bar<1>}
"t.op"() {a = #t<bar<1>>} : () -> ()
// CHECK: {a = #t<bar baz>}
"t.op"() {a = #t<bar baz>} : () -> ()
// CHECK: {a = #t<>}
"t.op"() {a = #t<>} : () -> ()
// CHECK: {a = #arith.fastmath<nnan,ninf>}
"t.op"() {a = #arith.fastmath<nnan, ninf>} : () -> ()
// CHECK: {a = #arith.fastmath<fast>}
"t.op"() {a = #arith<fastmath<fast>>} : () -> ()
// CHECK: {a = #arith.overflow<nsw, nuw>}
"t.op"() {a = #arith.overflow<nuw, nsw>} : () -> ()
// CHECK: {a = #ub.poison}
"t.op"() {a = #ub.poison} : () -> ()
// CHECK: {a = #llvm.linkage<internal>}
"t.op"() {a = #llvm.linkage<"internal">} : () -> ()
// CHECK: {a = #llvm.fastmath<nnan, reassoc>}
"t.op"() {a = #llvm.fastmath<reassoc,nnan>} : () -> ()
