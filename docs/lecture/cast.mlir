func.func @f(%i: index) -> index {
  %twice = arith.addi %i, %i : index
  return %twice : index
}
