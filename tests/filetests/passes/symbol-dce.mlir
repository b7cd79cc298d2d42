// RUN: pebble-opt %s --allow-unregistered-dialect --symbol-dce | FileCheck %s

// CHECK: module attributes
// CHECK-NEXT: @named_by_module
// CHECK-NEXT: @called
// CHECK-NEXT: @in_unknown_attribute
// CHECK-NEXT: @"with space"
// CHECK-NEXT: llvm.func @in_section
// CHECK: func.func @public
// CHECK-NOT: func.func
module attributes {my.entry = [{name = @named_by_module}]} {
  func.func private @named_by_module()
  func.func private @unused()
  func.func private @called()
  func.func private @in_unknown_attribute()
  func.func private @"with space"()
  llvm.func @in_section() attributes {sym_visibility = "private", section = ".init"} { llvm.return }
  func.func @public() attributes {my.uses = #my.list<@in_unknown_attribute, @"with space">} {
    call @called() : () -> ()
    return
  }
  func.func private @ping() {
    call @pong() : () -> ()
    return
  }
  func.func private @pong() {
    call @ping() : () -> ()
    return
  }
}
