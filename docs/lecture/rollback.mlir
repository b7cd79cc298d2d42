func.func @f(%a: i32) -> i32 {
  %c8 = arith.constant 8 : i32
  %big = arith.muli %a, %c8 : i32
  return %big : i32
}
