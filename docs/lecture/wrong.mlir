func.func @f(%a: i32) -> i32 {
  %twice = arith.addi %a, %a overflow<nsw> : i32
  return %twice : i32
}
