// RUN: pebble-opt %s --mlir-print-op-generic | pebble-opt | FileCheck %s
// RUN: pebble-opt %s --mlir-print-op-generic | mlir-opt-22 | FileCheck %s

// CHECK-LABEL: @constants(
// CHECK-NEXT: %true = arith.constant true
// CHECK-NEXT: %c-1_i8 = arith.constant -1 : i8
// CHECK-NEXT: %c-3 = arith.constant {note} -3 : index
// CHECK-NEXT: %cst = arith.constant 1.000000e-01 : f32
// CHECK-NEXT: %cst_0 = arith.constant dense<7> : vector<[4]xi8>
// CHECK-NEXT: %0 = ub.poison : tensor<?xf32>
// CHECK-NEXT: return
func.func @constants() {
  %0 = arith.constant 1 : i1
  %1 = arith.constant 255 : i8
  %2 = arith.constant {note} -3 : index
  %3 = arith.constant 0.1 : f32
  %4 = arith.constant dense<7> : vector<[4]xi8>
  %5 = ub.poison <#ub.poison> : tensor<?xf32>
  return
}

// CHECK-LABEL: @flags(
// CHECK-NEXT: %0 = arith.addi %arg0, %arg0 : i32
// CHECK-NEXT: %1 = arith.shli %arg0, %arg0 overflow<nsw, nuw> : i32
// CHECK-NEXT: %2 = arith.shrsi %arg0, %arg0 exact : i32
// CHECK-NEXT: %3 = arith.remf %arg1, %arg1 fastmath<fast> : f32
// CHECK-NEXT: %4 = arith.extf %arg1 fastmath<none> : f32 to f64
// CHECK-NEXT: %5 = arith.truncf %arg1 to_nearest_away fastmath<nnan> : f32 to bf16
// CHECK-NEXT: %6 = arith.cmpi uge, %arg0, %arg0 : i32
// CHECK-NEXT: return
func.func @flags(%a: i32, %f: f32) {
  %0 = arith.addi %a, %a overflow<none> : i32
  %1 = arith.shli %a, %a overflow<nuw,nsw> : i32
  %2 = arith.shrsi %a, %a exact : i32
  %3 = arith.remf %f, %f fastmath<afn, contract, arcp, nsz, ninf, nnan, reassoc> : f32
  %4 = arith.extf %f fastmath<none> : f32 to f64
  %5 = arith.truncf %f to_nearest_away fastmath<nnan> : f32 to bf16
  %6 = arith.cmpi "uge", %a, %a : i32
  return
}

// CHECK-LABEL: @shapes(
// CHECK-NEXT: %0 = arith.select %arg0, %arg2, %arg2 : vector<2xindex>
// CHECK-NEXT: %1 = arith.select %arg1, %arg2, %arg2 {note} : vector<2xi1>, vector<2xindex>
// CHECK-NEXT: %sum, %overflow = arith.addui_extended %arg2, %arg2 : vector<2xindex>, vector<2xi1>
// CHECK-NEXT: %low, %high = arith.mulsi_extended %arg2, %arg2 : vector<2xindex>
// CHECK-NEXT: %2 = arith.index_castui %arg3 : memref<?xi32> to memref<?xindex>
// CHECK-NEXT: return
func.func @shapes(%flag: i1, %mask: vector<2xi1>, %v: vector<2xindex>, %m: memref<?xi32>) {
  %0 = arith.select %flag, %v, %v : vector<2xindex>
  %1 = arith.select %mask, %v, %v {note} : vector<2xi1>, vector<2xindex>
  %2:2 = arith.addui_extended %v, %v : vector<2xindex>, vector<2xi1>
  %3:2 = arith.mulsi_extended %v, %v : vector<2xindex>
  %4 = arith.index_castui %m : memref<?xi32> to memref<?xindex>
  return
}
