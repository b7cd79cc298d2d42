// Slices and strings go through each place that a value can, and still arrive whole.

// RUN: exits 101 pebble-run %s 2>&1 | FileCheck %s
// RUN: pebble-opt %s --convert-pebble-to-llvm | exits 101 pebble-run 2>&1 | FileCheck %s
// RUN: pebble-opt %s --canonicalize --cse --convert-pebble-to-llvm=allow-pattern-rollback=0 \
// RUN:   | exits 101 pebble-run 2>&1 | FileCheck %s
// RUN: pebble-opt %s --convert-scf-to-cf --convert-pebble-to-llvm --link-pebble-runtime --emit=llvm \
// RUN:   | exits 101 lli-22 2>&1 | FileCheck %s

!bytes = !pebble.slice<i8>

func.func @describe(%s: !bytes, %name: !pebble.str) -> (i64, !pebble.str, i1) {
  %n = pebble.len %s : !bytes
  %yes = pebble.const 1 : i1
  return %n, %name, %yes : i64, !pebble.str, i1
}

func.func @rest(%s: !bytes) {
  %n = pebble.len %s : !bytes
  pebble.print %n : i64
  return
}

func.func @pebble_main() -> i64 {
  %c0 = pebble.const 0 : i64
  %c1 = pebble.const 1 : i64
  %c3 = pebble.const 3 : i64
  %c9 = pebble.const 9 : i64
  %array = pebble.local : !pebble.ref<!pebble.array<9 x i8>>
  %all = pebble.slice %array[%c0, %c9] : !pebble.ref<!pebble.array<9 x i8>>
  %name = pebble.string "all"
  %other = pebble.string "other"

  // CHECK: 9
  // CHECK-NEXT: all
  // CHECK-NEXT: true
  %n, %same, %yes = call @describe(%all, %name) : (!bytes, !pebble.str) -> (i64, !pebble.str, i1)
  pebble.print %n : i64
  pebble.print %same : !pebble.str
  pebble.print %yes : i1

  // CHECK-NEXT: 6
  %after_for = scf.for %i = %c0 to %c3 step %c1 iter_args(%s = %all) -> !bytes : i64 {
    %length = pebble.len %s : !bytes
    %tail = pebble.slice %s[%c1, %length] : !bytes
    scf.yield %tail : !bytes
  }
  %rest = func.constant @rest : (!bytes) -> ()
  call_indirect %rest(%after_for) : (!bytes) -> ()

  // CHECK-NEXT: 3
  // CHECK-NEXT: other
  %after_while, %word = scf.while (%s = %after_for, %w = %name) : (!bytes, !pebble.str) -> (!bytes, !pebble.str) {
    %length = pebble.len %s : !bytes
    %is_long = pebble.cmp gt, %length, %c3 : i64
    scf.condition(%is_long) %s, %w : !bytes, !pebble.str
  } do {
  ^body(%s: !bytes, %w: !pebble.str):
    %length = pebble.len %s : !bytes
    %tail = pebble.slice %s[%c1, %length] : !bytes
    scf.yield %tail, %other : !bytes, !pebble.str
  }
  call @rest(%after_while) : (!bytes) -> ()
  pebble.print %word : !pebble.str

  // CHECK-NEXT: all
  %index = arith.index_cast %n : i64 to index
  %switched = scf.index_switch %index -> !pebble.str
  case 9 {
    %inner = scf.execute_region -> !pebble.str {
      %poison = ub.poison : !pebble.str
      %chosen = arith.select %yes, %name, %poison : !pebble.str
      scf.yield %chosen : !pebble.str
    }
    scf.yield %inner : !pebble.str
  }
  default {
    scf.yield %other : !pebble.str
  }
  pebble.print %switched : !pebble.str

  // CHECK-NEXT: 7
  %chosen = scf.if %yes -> !bytes {
    scf.yield %after_while : !bytes
  } else {
    scf.yield %all : !bytes
  }
  %seven = pebble.const 7 : i8
  %first = pebble.element %chosen[%c0] : !bytes
  pebble.store %seven, %first : i8
  cf.switch %n : i64, [default: ^read(%c0, %all : i64, !bytes), 9: ^read(%c3, %after_for : i64, !bytes)]
^read(%at: i64, %s: !bytes):
  %e = pebble.element %s[%at] : !bytes
  %v = pebble.load %e : i8
  pebble.print %v : i8

  // CHECK-NEXT: end.pbl:4:2: trap: bounds
  %beyond = pebble.element %chosen[%c3] : !bytes loc(callsite("name"("end.pbl":4:2) at "caller.pbl":1:1))
  return %c0 : i64
}
