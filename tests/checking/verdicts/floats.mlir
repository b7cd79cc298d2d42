// The bits of NaNs, and the fast-math flags that permit other results.

// case arithmetic may keep a NaN: valid
llvm.func @src(%x: f16) -> f16 {
  %k = llvm.mlir.constant(-0.0 : f16) : f16
  %y = llvm.fadd %x, %k : f16
  llvm.return %y : f16
}
llvm.func @tgt(%x: f16) -> f16 {
  llvm.return %x : f16
}

// case but need not: invalid nan
llvm.func @src(%x: f16) -> f16 {
  llvm.return %x : f16
}
llvm.func @tgt(%x: f16) -> f16 {
  %k = llvm.mlir.constant(1.0 : f16) : f16
  %y = llvm.fmul %x, %k : f16
  llvm.return %y : f16
}

// case a subtraction may become fneg: valid
llvm.func @src(%x: f16) -> f16 {
  %k = llvm.mlir.constant(-0.0 : f16) : f16
  %y = llvm.fsub %k, %x : f16
  llvm.return %y : f16
}
llvm.func @tgt(%x: f16) -> f16 {
  %y = llvm.fneg %x : f16
  llvm.return %y : f16
}

// case fneg may not become a subtraction: invalid nan
llvm.func @src(%x: f16) -> f16 {
  %y = llvm.fneg %x : f16
  llvm.return %y : f16
}
llvm.func @tgt(%x: f16) -> f16 {
  %k = llvm.mlir.constant(-0.0 : f16) : f16
  %y = llvm.fsub %k, %x : f16
  llvm.return %y : f16
}

// case fabs clears one bit: valid
llvm.func @src(%x: f16) -> f16 {
  %y = llvm.intr.fabs(%x) : (f16) -> f16
  llvm.return %y : f16
}
llvm.func @tgt(%x: f16) -> f16 {
  %b = llvm.bitcast %x : f16 to i16
  %m = llvm.mlir.constant(32767 : i16) : i16
  %c = llvm.and %b, %m : i16
  %y = llvm.bitcast %c : i16 to f16
  llvm.return %y : f16
}

// case select keeps a payload: invalid nan
llvm.func @src(%x: f16) -> f16 {
  llvm.return %x : f16
}
llvm.func @tgt(%x: f16) -> f16 {
  %n = llvm.fcmp "uno" %x, %x : f16
  %k = llvm.mlir.constant(0x7E00 : f16) : f16
  %y = llvm.select %n, %k, %x : i1, f16
  llvm.return %y : f16
}

// case memory keeps a payload: valid
llvm.func @src(%x: f16) -> f16 {
  llvm.return %x : f16
}
llvm.func @tgt(%x: f16) -> f16 {
  %n = llvm.mlir.constant(1 : i32) : i32
  %p = llvm.alloca %n x f16 : (i32) -> !llvm.ptr
  llvm.store %x, %p : f16, !llvm.ptr
  %y = llvm.load %p : !llvm.ptr -> f16
  llvm.return %y : f16
}

// case a new NaN has either sign: valid
llvm.func @src() -> f16 {
  %k = llvm.mlir.constant(0.0 : f16) : f16
  %y = llvm.fdiv %k, %k : f16
  llvm.return %y : f16
}
llvm.func @tgt() -> f16 {
  %y = llvm.mlir.constant(0xFE00 : f16) : f16
  llvm.return %y : f16
}

// case but no payload: invalid nan:0x7e01
llvm.func @src() -> f16 {
  %k = llvm.mlir.constant(0.0 : f16) : f16
  %y = llvm.fdiv %k, %k : f16
  llvm.return %y : f16
}
llvm.func @tgt() -> f16 {
  %y = llvm.mlir.constant(0x7E01 : f16) : f16
  llvm.return %y : f16
}

// case a payload passes through a chain: valid
llvm.func @src(%x: f16) -> f16 {
  %k = llvm.mlir.constant(1.0 : f16) : f16
  %a = llvm.fmul %x, %k : f16
  %b = llvm.fneg %a : f16
  %c = llvm.fdiv %b, %k : f16
  %y = llvm.fneg %c : f16
  llvm.return %y : f16
}
llvm.func @tgt(%x: f16) -> f16 {
  llvm.return %x : f16
}

// case and through wider floats: valid
llvm.func @src(%x: f16) -> f16 {
  %w = llvm.fpext %x : f16 to f64
  %y = llvm.fptrunc %w : f64 to f16
  llvm.return %y : f16
}
llvm.func @tgt(%x: f16) -> f16 {
  llvm.return %x : f16
}

// case a payload that is lost stays lost: invalid nan
llvm.func @src(%x: f16) -> !llvm.array<2 x f16> {
  %k = llvm.mlir.constant(1.0 : f16) : f16
  %a = llvm.fmul %x, %k : f16
  %b = llvm.fmul %a, %k : f16
  %s = llvm.mlir.poison : !llvm.array<2 x f16>
  %t = llvm.insertvalue %a, %s[0] : !llvm.array<2 x f16>
  %u = llvm.insertvalue %b, %t[1] : !llvm.array<2 x f16>
  llvm.return %u : !llvm.array<2 x f16>
}
llvm.func @tgt(%x: f16) -> !llvm.array<2 x f16> {
  %k = llvm.mlir.constant(1.0 : f16) : f16
  %a = llvm.fmul %x, %k : f16
  %b = llvm.fdiv %x, %k : f16
  %s = llvm.mlir.poison : !llvm.array<2 x f16>
  %t = llvm.insertvalue %a, %s[0] : !llvm.array<2 x f16>
  %u = llvm.insertvalue %b, %t[1] : !llvm.array<2 x f16>
  llvm.return %u : !llvm.array<2 x f16>
}

// case a permission is kept: valid
llvm.func @src(%x: f16) -> f16 {
  %k = llvm.mlir.constant(3.0 : f16) : f16
  %y = llvm.fmul %x, %k {fastmathFlags = #llvm.fastmath<reassoc, arcp>} : f16
  llvm.return %y : f16
}
llvm.func @tgt(%x: f16) -> f16 {
  %k = llvm.mlir.constant(3.0 : f16) : f16
  %y = llvm.fmul %x, %k {fastmathFlags = #llvm.fastmath<reassoc, arcp>} : f16
  llvm.return %y : f16
}

// case it is dropped: valid
llvm.func @src(%x: f16) -> f16 {
  %k = llvm.mlir.constant(3.0 : f16) : f16
  %y = llvm.fmul %x, %k {fastmathFlags = #llvm.fastmath<reassoc, arcp>} : f16
  llvm.return %y : f16
}
llvm.func @tgt(%x: f16) -> f16 {
  %k = llvm.mlir.constant(3.0 : f16) : f16
  %y = llvm.fmul %x, %k {fastmathFlags = #llvm.fastmath<arcp>} : f16
  llvm.return %y : f16
}

// case it is added: unknown 'contract'
llvm.func @src(%x: f16) -> f16 {
  %k = llvm.mlir.constant(3.0 : f16) : f16
  %y = llvm.fmul %x, %k : f16
  llvm.return %y : f16
}
llvm.func @tgt(%x: f16) -> f16 {
  %k = llvm.mlir.constant(3.0 : f16) : f16
  %y = llvm.fmul %x, %k {fastmathFlags = #llvm.fastmath<contract>} : f16
  llvm.return %y : f16
}

// case it becomes another: unknown 'reassoc'
llvm.func @src(%x: f16) -> f16 {
  %k = llvm.mlir.constant(3.0 : f16) : f16
  %y = llvm.fmul %x, %k {fastmathFlags = #llvm.fastmath<arcp>} : f16
  llvm.return %y : f16
}
llvm.func @tgt(%x: f16) -> f16 {
  %k = llvm.mlir.constant(3.0 : f16) : f16
  %y = llvm.fmul %x, %k {fastmathFlags = #llvm.fastmath<reassoc>} : f16
  llvm.return %y : f16
}

// case it is used: unknown 'arcp'
llvm.func @src(%x: f16) -> f16 {
  %k = llvm.mlir.constant(3.0 : f16) : f16
  %y = llvm.fdiv %x, %k {fastmathFlags = #llvm.fastmath<arcp>} : f16
  llvm.return %y : f16
}
llvm.func @tgt(%x: f16) -> f16 {
  %k = llvm.mlir.constant(3.332520e-01 : f16) : f16
  %y = llvm.fmul %x, %k : f16
  llvm.return %y : f16
}

// case it moves to another result: sampled, proving unknown 'afn'
llvm.func @src(%x: f16) -> !llvm.array<2 x f16> {
  %k = llvm.mlir.constant(3.0 : f16) : f16
  %a = llvm.fmul %x, %k : f16
  %b = llvm.fmul %x, %k {fastmathFlags = #llvm.fastmath<afn>} : f16
  %s = llvm.mlir.poison : !llvm.array<2 x f16>
  %t = llvm.insertvalue %a, %s[0] : !llvm.array<2 x f16>
  %u = llvm.insertvalue %b, %t[1] : !llvm.array<2 x f16>
  llvm.return %u : !llvm.array<2 x f16>
}
llvm.func @tgt(%x: f16) -> !llvm.array<2 x f16> {
  %k = llvm.mlir.constant(3.0 : f16) : f16
  %a = llvm.fmul %x, %k : f16
  %b = llvm.fmul %x, %k {fastmathFlags = #llvm.fastmath<afn>} : f16
  %s = llvm.mlir.poison : !llvm.array<2 x f16>
  %t = llvm.insertvalue %b, %s[0] : !llvm.array<2 x f16>
  %u = llvm.insertvalue %a, %t[1] : !llvm.array<2 x f16>
  llvm.return %u : !llvm.array<2 x f16>
}
