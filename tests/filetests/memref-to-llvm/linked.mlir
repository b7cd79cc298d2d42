// A copy with strides needs no library but C's.
// RUN: pebble-opt %s --convert-pebble-to-llvm --link-pebble-runtime | exits 53 pebble-run
// RUN: pebble-opt %s --convert-pebble-to-llvm --link-pebble-runtime --emit=llvm | exits 53 lli-22

memref.global "private" constant @numbers : memref<2x3xi64> = dense<[[1, 2, 3], [4, 5, 6]]>

func.func @pebble_main() -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %ten = arith.constant 10 : i64
  %numbers = memref.get_global @numbers : memref<2x3xi64>
  %turned = memref.transpose %numbers (i, j) -> (j, i) : memref<2x3xi64> to memref<3x2xi64, strided<[1, 3]>>
  %copy = memref.alloca() : memref<3x2xi64>
  memref.copy %turned, %copy : memref<3x2xi64, strided<[1, 3]>> to memref<3x2xi64>
  // A copy of nothing touches nothing.
  %none = memref.reinterpret_cast %numbers to offset: [0], sizes: [0, 2], strides: [1, 3] : memref<2x3xi64> to memref<0x2xi64, strided<[1, 3]>>
  %nowhere = memref.reinterpret_cast %copy to offset: [0], sizes: [0, 2], strides: [2, 3] : memref<3x2xi64> to memref<0x2xi64, strided<[2, 3]>>
  memref.copy %none, %nowhere : memref<0x2xi64, strided<[1, 3]>> to memref<0x2xi64, strided<[2, 3]>>
  %five = memref.load %copy[%c1, %c1] : memref<3x2xi64>
  %three = memref.load %copy[%c2, %c0] : memref<3x2xi64>
  %fifty = arith.muli %five, %ten : i64
  %sum = arith.addi %fifty, %three : i64
  return %sum : i64
}
