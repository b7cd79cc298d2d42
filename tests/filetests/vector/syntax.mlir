// RUN: pebble-opt %s --mlir-print-op-generic | pebble-opt | FileCheck %s
// RUN: mlir-opt-22 %s -o %t
// RUN: pebble-opt %s | diff %t -

func.func @f(%x: f32, %i: index, %z: vector<f32>, %v: vector<[4]xf32>, %m: vector<2x3xf32>, %p: memref<?x8xf32>) {
  // CHECK: vector.broadcast %arg3 : vector<[4]xf32> to vector<2x[4]xf32>
  %0 = vector.broadcast %v : vector<[4]xf32> to vector<2x[4]xf32>
  // CHECK: vector.extract %arg4[%arg1, -1] : f32 from vector<2x3xf32>
  %1 = vector.extract %m [%i, -1] : f32 from vector<2x3xf32>
  // CHECK: vector.insert %arg0, %arg2 [] : f32 into vector<f32>
  %2 = vector.insert %x, %z[] : f32 into vector<f32>
  // CHECK: vector.shuffle %arg4, %arg4 [3, -1] {note} : vector<2x3xf32>, vector<2x3xf32>
  %3 = vector.shuffle %m, %m[3, -1] {note} : vector<2x3xf32>, vector<2x3xf32>
  %4 = vector.bitcast %m : vector<2x3xf32> to vector<2x6xi16>
  %5 = vector.from_elements %x, %x : vector<1x2xf32>
  %6 = vector.step : vector<[2]xindex>
  %7 = vector.fma %m, %m, %m : vector<2x3xf32>
  // CHECK: vector.reduction <maxnumf>, %arg3, %arg0 fastmath<nnan,ninf> : vector<[4]xf32> into f32
  %8 = vector.reduction <maxnumf>, %v, %x fastmath<ninf, nnan> : vector<[4]xf32> into f32
  // CHECK: vector.load %arg5[%arg1, %arg1] : memref<?x8xf32>, vector<2x3xf32>
  %9 = vector.load %p[%i, %i] : memref<?x8xf32>, vector<2x3xf32>
  vector.store %v, %p[%i, %i] {alignment = 16, nontemporal = true} : memref<?x8xf32>, vector<[4]xf32>
  // CHECK: vector.print %arg0 : f32{{$}}
  vector.print %x : f32 punctuation <newline>
  vector.print punctuation <open>
  vector.print str "text"
  return
}

llvm.func @g(%p: !llvm.ptr, %mask: vector<2xi1>, %v: vector<2xf32>, %n: vector<2xi8>) {
  // CHECK: llvm.intr.masked.load %arg0, %arg1 {alignment = 4 : i32, nontemporal}
  %0 = llvm.intr.masked.load %p, %mask {nontemporal, alignment = 4 : i32} : (!llvm.ptr, vector<2xi1>) -> vector<2xf32>
  llvm.intr.masked.store %v, %p, %mask {alignment = 1 : i32} : vector<2xf32>, vector<2xi1> into !llvm.ptr
  %1 = llvm.intr.vector.reduce.fminimum(%v) {fastmathFlags = #llvm.fastmath<nsz>} : (vector<2xf32>) -> f32
  %2 = "llvm.intr.vector.reduce.fmul"(%1, %v) : (f32, vector<2xf32>) -> f32
  %3 = "llvm.intr.vector.reduce.umax"(%n) : (vector<2xi8>) -> i8
  llvm.return
}
