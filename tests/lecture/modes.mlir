func.func @one_op(%a: i32, %b: i32) -> i32 {
  %sum = arith.addi %a, %b : i32
  return %sum : i32
}

// -----

func.func @no_arith(%a: i32) -> i32 {
  return %a : i32
}

// -----

func.func @folds(%a: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %same = arith.addi %a, %c0 : i32
  %square = arith.muli %same, %same : i32
  return %square : i32
}

// -----

func.func @changes_types(%i: index) -> index {
  %twice = arith.addi %i, %i : index
  return %twice : index
}

// -----

func.func @nests(%a: i32, %c: i1) -> i32 {
  %r = scf.if %c -> i32 {
    %square = arith.muli %a, %a : i32
    scf.yield %square : i32
  } else {
    scf.yield %a : i32
  }
  return %r : i32
}

// -----

func.func private @callee(i32) -> i32
func.func @calls(%a: i32, %b: i32) -> i32 {
  %least = arith.minsi %a, %b : i32
  %r = call @callee(%least) : (i32) -> i32
  return %r : i32
}

// -----

llvm.func @already_lowered(%a: i32) -> i32 {
  %twice = llvm.add %a, %a : i32
  llvm.return %twice : i32
}
