func.func @pebble_main() -> i64 {
  %a = pebble.const 100 : i8
  %twice = call @double(%a) : (i8) -> i8
  %status = pebble.cast %twice : i8 to i64
  return %status : i64
}

func.func @double(%a: i8) -> i8 {
  %sum = pebble.add %a, %a : i8
  return %sum : i8
}
