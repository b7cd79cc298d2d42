// RUN: exits 1 pebble-check pair %S/inputs/abs.ll | FileCheck %s

// CHECK: invalid: target is more poisonous than source
// CHECK-NEXT: input: %value = -128
