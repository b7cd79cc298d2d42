func.func @f(%a: i32, %b: i64, %c: i1) -> (i32, i64) {
  %narrow = arith.addi %a, %a : i32
  %wide = arith.addi %b, %b : i64
  %r = scf.if %c -> i64 {
    %inner = arith.addi %wide, %b : i64
    scf.yield %inner : i64
  } else {
    scf.yield %wide : i64
  }
  return %narrow, %r : i32, i64
}
