// Roots, roundings and fma are exact. Sine and its kin are unknown functions.

// case an op is its intrinsic: valid
func.func @src(%x: f32) -> f32 {
  %y = math.sin %x : f32
  return %y : f32
}
llvm.func @tgt(%x: f32) -> f32 {
  %y = llvm.intr.sin(%x) : (f32) -> f32
  llvm.return %y : f32
}

// case and a call of the C library: valid
func.func private @pow(f64, f64) -> f64 attributes {llvm.readnone}
func.func @src(%x: f64, %y: f64) -> f64 {
  %z = math.powf %x, %y : f64
  return %z : f64
}
func.func @tgt(%x: f64, %y: f64) -> f64 {
  %z = call @pow(%x, %y) : (f64, f64) -> f64
  return %z : f64
}

// case a C function of another type has no meaning: unknown types
func.func private @sin(f32) -> f32
func.func @src() -> f32 {
  %x = arith.constant 1.0 : f32
  %y = math.sin %x : f32
  return %y : f32
}
func.func @tgt() -> f32 {
  %x = arith.constant 1.0 : f32
  %y = call @sin(%x) : (f32) -> f32
  return %y : f32
}

// case a sine is not known to differ from a cosine: unknown
func.func @src(%x: f32) -> f32 {
  %y = math.sin %x : f32
  return %y : f32
}
func.func @tgt(%x: f32) -> f32 {
  %y = math.cos %x : f32
  return %y : f32
}

// case one library's value proves nothing: sampled, proving unknown 'exp'
func.func @src() -> f32 {
  %x = arith.constant 1.0 : f32
  %y = math.exp %x : f32
  return %y : f32
}
func.func @tgt() -> f32 {
  %y = arith.constant 2.71828175 : f32
  return %y : f32
}

// case and refutes nothing: unknown 'exp'
func.func @src() -> f32 {
  %x = arith.constant 1.0 : f32
  %y = math.exp %x : f32
  return %y : f32
}
func.func @tgt() -> f32 {
  %y = arith.constant 2.71828198 : f32
  return %y : f32
}

// case nor do all its values: sampled, proving unknown 'cos'
func.func @src(%x: f16) -> i1 {
  %y = math.cos %x : f16
  %two = arith.constant 2.0 : f16
  %above = arith.cmpf ogt, %y, %two : f16
  return %above : i1
}
func.func @tgt(%x: f16) -> i1 {
  %no = arith.constant false
  return %no : i1
}

// case undefined behavior that rests on them proves nothing: sampled, proving unknown
func.func @src() -> i8 {
  %x = arith.constant 0.5 : f32
  %y = math.sin %x : f32
  %zero = arith.fptosi %y : f32 to i8
  %q = arith.divui %zero, %zero : i8
  return %q : i8
}
func.func @tgt() -> i8 {
  %k = arith.constant 7 : i8
  return %k : i8
}

// case a choice that leads to them refutes nothing: unknown
func.func @src() -> f32 {
  %p = llvm.mlir.poison : i1
  %c = llvm.freeze %p : i1
  %x = arith.constant 1.0 : f32
  %r = scf.if %c -> f32 {
    %y = math.exp %x : f32
    scf.yield %y : f32
  } else {
    scf.yield %x : f32
  }
  return %r : f32
}
func.func @tgt() -> f32 {
  %y = arith.constant 2.71828198 : f32
  return %y : f32
}

// case fma rounds once: invalid
func.func @src(%x: f16) -> f16 {
  %y = math.fma %x, %x, %x : f16
  return %y : f16
}
func.func @tgt(%x: f16) -> f16 {
  %p = arith.mulf %x, %x : f16
  %y = arith.addf %p, %x : f16
  return %y : f16
}

// case fmuladd may round twice: valid
func.func @src(%x: f16) -> f16 {
  %y = llvm.intr.fmuladd(%x, %x, %x) : (f16, f16, f16) -> f16
  return %y : f16
}
func.func @tgt(%x: f16) -> f16 {
  %p = arith.mulf %x, %x : f16
  %y = arith.addf %p, %x : f16
  return %y : f16
}

// case fma of bf16 is not that of f32: invalid
func.func @src(%c: bf16) -> bf16 {
  %a = arith.constant 1.0625 : bf16
  %y = math.fma %a, %a, %c : bf16
  return %y : bf16
}
func.func @tgt(%c: bf16) -> bf16 {
  %a = arith.constant 1.0625 : f32
  %wide = arith.extf %c : bf16 to f32
  %y = math.fma %a, %a, %wide : f32
  %r = arith.truncf %y : f32 to bf16
  return %r : bf16
}

// case the root of a square is not the magnitude: invalid
func.func @src(%x: f16) -> f16 {
  %p = arith.mulf %x, %x : f16
  %y = math.sqrt %p : f16
  return %y : f16
}
func.func @tgt(%x: f16) -> f16 {
  %y = math.absf %x : f16
  return %y : f16
}

// case a ceiling is a mirrored floor: valid
func.func @src(%x: f16) -> f16 {
  %y = math.ceil %x : f16
  return %y : f16
}
func.func @tgt(%x: f16) -> f16 {
  %n = arith.negf %x : f16
  %f = math.floor %n : f16
  %y = arith.negf %f : f16
  return %y : f16
}

// case the roundings to nearest differ on ties: invalid
func.func @src(%x: f16) -> f16 {
  %y = math.round %x : f16
  return %y : f16
}
func.func @tgt(%x: f16) -> f16 {
  %y = math.roundeven %x : f16
  return %y : f16
}

// case a NaN is what is unordered: valid
func.func @src(%x: f16) -> i1 {
  %y = math.isnan %x : f16
  return %y : i1
}
func.func @tgt(%x: f16) -> i1 {
  %y = arith.cmpf uno, %x, %x : f16
  return %y : i1
}

// case the classes from -inf to the subnormals are the negative numbers: valid
func.func @src(%x: f16) -> i1 {
  %y = "llvm.intr.is.fpclass"(%x) <{bit = 28 : i32}> : (f16) -> i1
  return %y : i1
}
func.func @tgt(%x: f16) -> i1 {
  %zero = arith.constant 0.0 : f16
  %y = arith.cmpf olt, %x, %zero : f16
  return %y : i1
}
