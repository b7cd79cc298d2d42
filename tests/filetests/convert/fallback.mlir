// RUN: pebble-opt %s --convert-pebble-to-llvm | FileCheck %s
// CHECK: llvm.intr.sadd.with.overflow
// RUN: pebble-opt %s --convert-pebble-to-llvm=illegal=llvm.intr.sadd.with.overflow | FileCheck %s --check-prefix=PORTABLE
// PORTABLE-NOT: with.overflow
// PORTABLE: llvm.add
// PORTABLE-NOT: with.overflow
// RUN: pebble-opt --list-patterns | FileCheck %s --check-prefix=LIST
// LIST: pebble-to-llvm (conversion)
// LIST-NEXT: pattern root benefit generates
// LIST: pebble.add 2 {{.*}}llvm.intr.sadd.with.overflow

func.func @f(%a: i64, %b: i64) -> i64 {
  %sum = pebble.add %a, %b : i64
  return %sum : i64
}
