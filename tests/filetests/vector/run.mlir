// RUN: pebble-run %s | FileCheck %s --match-full-lines
// RUN: pebble-opt %s --convert-pebble-to-llvm | pebble-run | FileCheck %s --match-full-lines
// RUN: pebble-opt %s --convert-pebble-to-llvm --link-pebble-runtime --emit=llvm | lli-22 | FileCheck %s --match-full-lines

func.func @pebble_main() -> i64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index

  // CHECK: ( 0, 1, 2, 3 )
  %step = vector.step : vector<4xindex>
  vector.print %step : vector<4xindex>
  %ints = arith.index_cast %step : vector<4xindex> to vector<4xi8>
  // CHECK-NEXT: ( 256, 770 ), ( 3, -1, 0 )
  %pairs = vector.bitcast %ints : vector<4xi8> to vector<2xi16>
  vector.print %pairs : vector<2xi16> punctuation <comma>
  %minus = arith.constant dense<-1> : vector<1xi8>
  %mixed = vector.shuffle %ints, %minus [3, 4, 0] : vector<4xi8>, vector<1xi8>
  vector.print %mixed : vector<3xi8>
  // CHECK-NEXT: greatest: 3, -1
  vector.print str "greatest: "
  %signed = vector.reduction <maxsi>, %mixed : vector<3xi8> into i8
  %unsigned = vector.reduction <maxui>, %mixed : vector<3xi8> into i8
  vector.print %signed : i8 punctuation <comma>
  vector.print %unsigned : i8

  // CHECK-NEXT: ( 0.333252, 5.96046e-08, -inf, -nan, -0 )
  %halves = arith.constant dense<[0x3555, 0x0001, 0xFC00, 0xFE00, 0x8000]> : vector<5xf16>
  vector.print %halves : vector<5xf16>
  // CHECK-NEXT: ( 1.5 )
  %brain = arith.constant dense<1.5> : vector<bf16>
  vector.print %brain : vector<bf16>

  // A load may go on into the next row.
  // CHECK-NEXT: ( 8.75, 1e+12 )
  %x = arith.constant 2.5 : f32
  %y = arith.constant 1.0e6 : f32
  %all = vector.broadcast %x : f32 to vector<4xf32>
  %floats = vector.insert %y, %all[2] : f32 into vector<4xf32>
  %fused = vector.fma %floats, %floats, %all : vector<4xf32>
  %grid = memref.alloca() : memref<2x2xf32>
  vector.store %fused, %grid[%c0, %c0] : memref<2x2xf32>, vector<4xf32>
  %across = vector.load %grid[%c0, %c1] : memref<2x2xf32>, vector<2xf32>
  vector.print %across : vector<2xf32>

  // Each `i1` of a memref has a byte of its own. MLIR's lowering would pack these into one.
  // CHECK-NEXT: 1
  %bits = arith.constant dense<[false, true, false]> : vector<3xi1>
  %flags = memref.alloca() : memref<3xi1>
  vector.store %bits, %flags[%c0] : memref<3xi1>, vector<3xi1>
  %flag = memref.load %flags[%c1] : memref<3xi1>
  vector.print %flag : i1

  // CHECK-NEXT: 37
  %sum = scf.parallel (%i, %j) = (%c0, %c1) to (%c4, %c4) step (%c1, %c1) init (%c1) -> index {
    %product = arith.muli %i, %j : index
    scf.reduce(%product : index) {
    ^bb0(%a: index, %b: index):
      %both = arith.addi %a, %b : index
      scf.reduce.return %both : index
    }
  }
  vector.print %sum : index
  %status = arith.constant 0 : i64
  return %status : i64
}
