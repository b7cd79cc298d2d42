func.func @pebble_main() -> i64 {
  %zero = arith.constant 0 : i64
  %squares = memref.alloca() : memref<4xi64>
  affine.for %i = 0 to 4 {
    %n = arith.index_cast %i : index to i64
    %square = arith.muli %n, %n : i64
    affine.store %square, %squares[%i] : memref<4xi64>
  }
  %sum = affine.for %j = 0 to 4 iter_args(%so_far = %zero) -> i64 {
    %term = affine.load %squares[%j] : memref<4xi64>
    %next = arith.addi %so_far, %term : i64
    affine.yield %next : i64
  }
  pebble.print %sum : i64
  return %zero : i64
}
