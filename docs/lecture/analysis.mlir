func.func @f(%a: i32, %b: i32) -> i32 {
  %sum = arith.addi %a, %b : i32
  %part = arith.divsi %sum, %b : i32
  pebble.print %part : i32
  return %part : i32
}
