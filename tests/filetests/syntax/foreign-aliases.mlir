// Inside another dialect's type or attribute an alias is written out, since its definition is
// not printed.
//
// RUN: pebble-opt %s --allow-unregistered-dialect | FileCheck %s

!word = i32
#inner = #t.inner<!word, "#inner", #undefined>

// CHECK: {a = #t.outer<#t.inner<i32, "#inner", #undefined>, distinct[0]<>>, b = distinct[0]<>}
"t.op"() {a = #t.outer<#inner, distinct[7]<>>, b = distinct[7]<>} : () -> ()
