// RUN: pebble-opt %s --split-input-file --verify-diagnostics

// expected-error @+1 {{has 'llvm.returned' on a result}}
func.func private @f(i32) -> (i32 {llvm.returned})

// -----

// expected-error @+1 {{has 'llvm.noalias' on 'i32', which is not a pointer}}
func.func private @f(i32 {llvm.noalias})

// -----

// expected-error @+1 {{has 'llvm.align' with the wrong value}}
func.func private @f(memref<f32> {llvm.align})

// -----

// These types are not lowered yet, so any attribute may fit them.
func.func private @f(memref<f32> {llvm.noalias}, index {llvm.signext})
