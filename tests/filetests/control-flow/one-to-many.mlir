// A string is a pointer and a length in every block that an scf operation becomes.
// RUN: pebble-opt %s --convert-pebble-to-llvm | FileCheck %s
// RUN: pebble-opt %s --convert-pebble-to-llvm=allow-pattern-rollback=0 | FileCheck %s

// CHECK-LABEL: llvm.func @through_all(
// CHECK-NOT:     unrealized_conversion_cast
// CHECK:       ^bb1(%{{.*}}: i64, %{{.*}}: !llvm.ptr, %{{.*}}: i64):
// CHECK-NOT:     {{unrealized_conversion_cast|pebble\.str|index}}
func.func @through_all(%c: i1, %n: index, %a: !pebble.str, %b: !pebble.str) -> !pebble.str {
  %looped = scf.for %i = %n to %n step %n iter_args(%x = %a) -> !pebble.str {
    %chosen = scf.if %c -> !pebble.str {
      scf.yield %x : !pebble.str
    } else {
      %text = pebble.string "else"
      scf.yield %text : !pebble.str
    }
    scf.yield %chosen : !pebble.str
  }
  %repeated = scf.while (%x = %looped) : (!pebble.str) -> !pebble.str {
    scf.condition(%c) %x : !pebble.str
  } do {
  ^bb0(%y: !pebble.str):
    %switched = scf.index_switch %n -> !pebble.str
    case 0 { scf.yield %y : !pebble.str }
    default { scf.yield %b : !pebble.str }
    scf.yield %switched : !pebble.str
  }
  return %repeated : !pebble.str
}

// No branch leads to the block of the results, nor to ^dead.
// CHECK-LABEL: llvm.func @never_yields(
// CHECK-NOT:     {{unrealized_conversion_cast|pebble\.str|index}}
func.func @never_yields() -> !pebble.str {
  %r = scf.execute_region -> !pebble.str {
    cf.br ^again
  ^again:
    cf.br ^again
  ^dead(%n: index):
    cf.br ^again
  }
  return %r : !pebble.str
}
