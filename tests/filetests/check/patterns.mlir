// RUN: pebble-check patterns --filter pebble.mul --widths 1..4 -j1 | FileCheck %s
// RUN: pebble-check patterns --filter pebble-mul-portable --json | FileCheck %s --check-prefix=JSON
// RUN: z3 --version
// RUN: pebble-check patterns --smt --filter pebble-mul-portable | FileCheck %s --check-prefix=SMT
// RUN: pebble-check patterns --smt --filter for-to-branches --widths 32 | FileCheck %s --check-prefix=LOOP

// CHECK: pattern kind instances inputs verdict
// CHECK: pebble-mul-portable conversion 8 438 exhaustive
// CHECK: pebble.mul fold {{.*}} exhaustive

// JSON: "name": "pebble-mul-portable"
// JSON: "verdict": "exhaustive"
// SMT: 1 checked: 1 proved
// LOOP: 1 checked: 1 proved
