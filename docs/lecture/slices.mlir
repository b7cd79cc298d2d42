func.func @mean(%s: !pebble.slice<i64>, %sum: i64) -> i64 {
  %count = pebble.len %s : !pebble.slice<i64>
  %mean = pebble.div %sum, %count : i64
  return %mean : i64
}

func.func @pebble_main() -> i64 {
  %zero = pebble.const 0 : i64
  %three = pebble.const 3 : i64
  %sum = pebble.const 42 : i64
  %array = pebble.local : !pebble.ref<!pebble.array<4 x i64>>
  %part = pebble.slice %array[%zero, %three] : !pebble.ref<!pebble.array<4 x i64>>
  %mean = call @mean(%part, %sum) : (!pebble.slice<i64>, i64) -> i64
  pebble.print %mean : i64
  return %zero : i64
}
