// RUN: pebble-run %s | FileCheck %s --match-full-lines
// RUN: pebble-opt %s --convert-pebble-to-llvm | pebble-run | FileCheck %s --match-full-lines
// RUN: pebble-opt %s --convert-pebble-to-llvm --link-pebble-runtime --emit=llvm | lli-22 | FileCheck %s --match-full-lines

func.func private @pebble_print_float(f64)
func.func private @pebble_print_newline()
func.func private @hypotf(f32, f32) -> f32
func.func private @fmod(f64, f64) -> f64

func.func @show(%x: f64) {
  call @pebble_print_float(%x) : (f64) -> ()
  call @pebble_print_newline() : () -> ()
  return
}

// Its arguments keep the operations from folding.
func.func @all(%x: f64, %s: f32, %base: i32, %power: i32, %huge: i64) {
  // CHECK: -0.598472
  %0 = math.sin %x : f64
  call @show(%0) : (f64) -> ()
  // CHECK-NEXT: -0.999593
  %1 = math.erf %x : f64
  call @show(%1) : (f64) -> ()
  // CHECK-NEXT: -3.000000
  %2 = math.round %x : f64
  call @show(%2) : (f64) -> ()
  // CHECK-NEXT: -2.000000
  %3 = llvm.intr.rint(%x) : (f64) -> f64
  call @show(%3) : (f64) -> ()
  // CHECK-NEXT: 3.750000
  %4 = llvm.intr.fmuladd(%x, %x, %x) : (f64, f64, f64) -> f64
  call @show(%4) : (f64) -> ()
  // CHECK-NEXT: -97.656250
  %5 = math.fpowi %x, %power : f64, i32
  call @show(%5) : (f64) -> ()
  // An odd power that no float holds.
  // CHECK-NEXT: -inf
  %6 = math.fpowi %x, %huge : f64, i64
  call @show(%6) : (f64) -> ()
  // CHECK-NEXT: -243.000000
  %i = math.ipowi %base, %power : i32
  %7 = arith.sitofp %i : i32 to f64
  call @show(%7) : (f64) -> ()
  // CHECK-NEXT: 0.000000
  %j = math.ipowi %power, %base : i32
  %8 = arith.sitofp %j : i32 to f64
  call @show(%8) : (f64) -> ()
  // CHECK-NEXT: 1.000000
  %normal = math.isnormal %s : f32
  %9 = arith.uitofp %normal : i1 to f64
  call @show(%9) : (f64) -> ()
  // CHECK-NEXT: 4.242640
  %h = call @hypotf(%s, %s) : (f32, f32) -> f32
  %10 = arith.extf %h : f32 to f64
  call @show(%10) : (f64) -> ()
  // CHECK-NEXT: -0.500000
  %11 = call @fmod(%x, %3) : (f64, f64) -> f64
  call @show(%11) : (f64) -> ()
  return
}

func.func @pebble_main() -> i64 {
  %x = arith.constant -2.5 : f64
  %s = arith.constant 3.0 : f32
  %base = arith.constant -3 : i32
  %power = arith.constant 5 : i32
  %huge = arith.constant 0x4000000000000001 : i64
  call @all(%x, %s, %base, %power, %huge) : (f64, f32, i32, i32, i64) -> ()
  %status = arith.constant 0 : i64
  return %status : i64
}
