// The interpreter prints as MLIR's runner does, before lowering and after.
// RUN: pebble-run %s --call "main()" | FileCheck %s --strict-whitespace
// RUN: pebble-opt %s --convert-pebble-to-llvm | pebble-run --call "main()" | FileCheck %s --strict-whitespace
// RUN: pebble-opt %s --convert-pebble-to-llvm | mlir-runner-22 --entry-point-result=void \
// RUN:   --shared-libs=/usr/lib/llvm-22/lib/libmlir_runner_utils.so.22.1,/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so.22.1 \
// RUN:   | FileCheck %s --strict-whitespace

memref.global "private" constant @cube : memref<2x2x3xf32> = dense<[[[1.5, 2., 3.], [1.e10, 0.00001, 123456.7]], [[1., 2., 3.], [4., 5., -6.]]]>
memref.global "private" constant @letters : memref<2xi8> = dense<[65, 66]>
memref.global "private" constant @places : memref<2x1xindex> = dense<[[-1], [2]]>
memref.global "private" constant @one : memref<i32> = dense<-4>

func.func private @printMemrefF32(memref<*xf32>)
func.func private @printMemrefI32(memref<*xi32>)
func.func private @printMemrefInd(memref<*xindex>)
func.func private @printMemrefShapeF32(memref<*xf32>) attributes {llvm.emit_c_interface}
func.func private @printMemref1dI8(memref<2xi8>) attributes {llvm.emit_c_interface}

func.func @main() {
  // CHECK:Unranked Memref base@ = 0x{{.*}} rank = 3 offset = 0 sizes = [2, 2, 3] strides = [6, 3, 1] data =
  // CHECK-NEXT:{{^\[\[\[}}1.5,    2,    3],
  // CHECK-NEXT:{{^}}  [1e+10,    1e-05,    123457]],
  // CHECK-NEXT:{{^ \[\[}}1,    2,    3],
  // CHECK-NEXT:{{^}}  [4,    5,    -6]]]
  %cube = memref.get_global @cube : memref<2x2x3xf32>
  %u = memref.cast %cube : memref<2x2x3xf32> to memref<*xf32>
  call @printMemrefF32(%u) : (memref<*xf32>) -> ()

  // CHECK-NEXT:rank = 2 offset = 2 sizes = [2, 2] strides = [6, 3]{{$}}
  // CHECK-NEXT:rank = 2 offset = 0 sizes = [2, 2] strides = [2, 1] data =
  // CHECK-NEXT:3,   123457],
  // CHECK-NEXT:{{^}} [3,   -6]]
  %ends = memref.reinterpret_cast %cube to offset: [2], sizes: [2, 2], strides: [6, 3] : memref<2x2x3xf32> to memref<2x2xf32, strided<[6, 3], offset: 2>>
  %e = memref.cast %ends : memref<2x2xf32, strided<[6, 3], offset: 2>> to memref<*xf32>
  call @printMemrefShapeF32(%e) : (memref<*xf32>) -> ()
  %copy = memref.alloc() : memref<2x2xf32>
  memref.copy %ends, %copy : memref<2x2xf32, strided<[6, 3], offset: 2>> to memref<2x2xf32>
  %c = memref.cast %copy : memref<2x2xf32> to memref<*xf32>
  call @printMemrefF32(%c) : (memref<*xf32>) -> ()

  // CHECK-NEXT:{{^}}Memref base@ = 0x{{.*}} rank = 1 offset = 0 sizes = [2] strides = [1] data =
  // CHECK-NEXT:[A,  B]
  %letters = memref.get_global @letters : memref<2xi8>
  call @printMemref1dI8(%letters) : (memref<2xi8>) -> ()

  // CHECK:18446744073709551615],
  // CHECK-NEXT:{{^}} [2]]
  %places = memref.get_global @places : memref<2x1xindex>
  %p = memref.cast %places : memref<2x1xindex> to memref<*xindex>
  call @printMemrefInd(%p) : (memref<*xindex>) -> ()

  // CHECK-NEXT:rank = 0 offset = 0 sizes = [] strides = [] data =
  // CHECK-NEXT:{{^}}[-4]{{$}}
  %one = memref.get_global @one : memref<i32>
  %o = memref.cast %one : memref<i32> to memref<*xi32>
  call @printMemrefI32(%o) : (memref<*xi32>) -> ()
  return
}
