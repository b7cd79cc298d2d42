// RUN: pebble-opt %s --convert-to-llvm | FileCheck %s

// CHECK-LABEL: llvm.func @branches
// CHECK-NEXT: llvm.cond_br %arg0 weights([9, 1]), ^bb1(%arg1 : i64), ^bb2
// CHECK-NEXT: ^bb1(%0: i64):
// CHECK-NEXT: llvm.br ^bb2 {my.note}
func.func @branches(%c: i1, %i: index) {
  cf.cond_br %c weights([9, 1]), ^pass(%i : index), ^exit
^pass(%j: index):
  cf.br ^exit {my.note}
^exit:
  return
}

// The cases lose their sign with the flag.
// CHECK-LABEL: llvm.func @unsigned_switch
// CHECK-NEXT: llvm.switch %arg0 : i8, ^bb1(%arg1 : i64) [
// CHECK-NEXT: 7: ^bb2,
// CHECK-NEXT: 9: ^bb1(%arg1 : i64)
func.func @unsigned_switch(%flag: ui8, %i: index) {
  cf.switch %flag : ui8, [default: ^take(%i : index), 7: ^exit, 9: ^take(%i : index)]
^take(%j: index):
  return
^exit:
  return
}
