// RUN: pebble-opt %s --inline --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s
// RUN: pebble-opt %s --inline --strip-debuginfo --validate --validate-timeout=0 --mlir-print-debuginfo --mlir-print-local-scope | FileCheck %s --check-prefix=STRIPPED

// CHECK: pebble.div {{.*}} loc(callsite("in.pbl":2:3 at "in.pbl":7:5))
// A trap without a position must not get that of the call.
// CHECK-NEXT: pebble.rem {{.*}} loc(unknown)

// STRIPPED: func.func @f(%arg0: i4 loc(unknown), %arg1: i4 loc(unknown))
// STRIPPED-NEXT: pebble.div {{.*}} loc("in.pbl":2:3)
// STRIPPED-NEXT: pebble.rem {{.*}} loc(unknown)
// STRIPPED-NEXT: pebble.print {{.*}} loc(unknown)
func.func private @divide(%a: i4, %b: i4) -> i4 {
  %q = pebble.div %a, %b : i4 loc("in.pbl":2:3)
  %r = pebble.rem %a, %q : i4 loc(unknown)
  return %r : i4
}
func.func @f(%a: i4, %b: i4) {
  %r = call @divide(%a, %b) : (i4, i4) -> i4 loc("in.pbl":7:5)
  pebble.print %r : i4
  return
}
