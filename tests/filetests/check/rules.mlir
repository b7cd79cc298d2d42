// RUN: exits 1 pebble-check rules %S/inputs/samples.rules --filter double | FileCheck %s
// RUN: exits 1 pebble-check rules %S/inputs/samples.rules --filter idle | FileCheck %s --check-prefix=IDLE
// RUN: pebble-check rules %S/inputs/samples.rules --filter remainder | FileCheck %s --check-prefix=RIGHT
// RUN: z3 --version
// RUN: pebble-check rules --smt --widths 2..16 %S/inputs/samples.rules --filter double --json | FileCheck %s --check-prefix=MATCHER
// RUN: exits 1 pebble-check rules --smt %S/inputs/samples.rules --filter wrong | FileCheck %s --check-prefix=SYMBOLIC

// CHECK: rule double: invalid (at i1 alone)
// CHECK-NEXT: invalid: target is more poisonous than source
// CHECK-NEXT: input: %x = 0

// IDLE: rule idle: never applied
// RIGHT: 1 checked: 1 exhaustive
// SYMBOLIC: input: {{.*}}%c = 123456789
// MATCHER: "variations": {{[1-9]}}
