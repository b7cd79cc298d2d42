// RUN: pebble-opt %s --convert-pebble-to-llvm --validate --validate-timeout=0 -o %t 2>&1 | FileCheck %s

// A sampled slice can have a negative length, and an index below that wraps the offset.
// CHECK: @pick: sampled
func.func @pick(%s: !pebble.slice<i64>, %i: i64, %j: i64) -> i64 {
  %first = pebble.element %s[%i] : !pebble.slice<i64>
  %value = pebble.load %first : i64
  %second = pebble.element %s[%j] : !pebble.slice<i64>
  return %value : i64
}

// The lowered bytes end in a zero.
// CHECK: @answer: exhaustive (3 inputs)
func.func @answer(%c: i1) -> !pebble.str {
  %yes = pebble.string "yes"
  %no = pebble.string "no"
  %text = arith.select %c, %yes, %no : !pebble.str
  return %text : !pebble.str
}
