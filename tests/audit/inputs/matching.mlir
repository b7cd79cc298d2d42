// Patterns and IR for comparing with `mlir-opt --test-pdl-bytecode-pass`. The ops of `foo` do not fold.
module @patterns {
  pdl.pattern @same_value : benefit(1) {
    %t = type
    %x = operand : %t
    %op = operation "foo.same"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    rewrite %op {
      replace %op with (%x : !pdl.value)
    }
  }
  pdl.pattern @higher_benefit : benefit(5) {
    %t = type : i8
    %x = operand : %t
    %op = operation "foo.same"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    rewrite %op {
      %new = operation "foo.byte"(%x : !pdl.value) -> (%t : !pdl.type)
      replace %op with %new
    }
  }
  pdl.pattern @ranges : benefit(1) {
    %first = operand
    %rest = operands
    %types = types
    %op = operation "foo.many"(%first, %rest : !pdl.value, !pdl.range<value>) -> (%types : !pdl.range<type>)
    rewrite %op {
      %all = range %rest, %first : !pdl.range<value>, !pdl.value
      %new = operation "foo.rotated"(%all : !pdl.range<value>)
      replace %op with %new
    }
  }
  pdl.pattern @second_result : benefit(1) {
    %types = types : [i8, i16]
    %pair = operation "foo.pair" -> (%types : !pdl.range<type>)
    %second = result 1 of %pair
    %t = type
    %op = operation "foo.user"(%second : !pdl.value) -> (%t : !pdl.type)
    rewrite %op {
      %first = result 0 of %pair
      %new = operation "foo.first"(%first : !pdl.value) -> (%t : !pdl.type)
      %all = results of %new
      replace %op with (%all : !pdl.range<value>)
    }
  }
  pdl.pattern @attributes : benefit(1) {
    %t = type : i16
    %typed = attribute : %t
    %fixed = attribute = "on"
    %op = operation "foo.tagged" {"size" = %typed, "mode" = %fixed}
    rewrite %op {
      %unit = attribute = unit
      %new = operation "foo.seen" {"length" = %typed, "done" = %unit}
      erase %op
    }
  }
  pdl.pattern @any_producer : benefit(1) {
    %t = type
    %producer = operation -> (%t : !pdl.type)
    %all = results of %producer
    %op = operation "foo.sink"(%all : !pdl.range<value>)
    rewrite %op {
      erase %op
    }
  }
  pdl.pattern @inferred_types : benefit(1) {
    %x = operand
    %y = operand
    %t = type
    %flags = attribute
    %op = operation "arith.muli"(%x, %y : !pdl.value, !pdl.value) {"overflowFlags" = %flags} -> (%t : !pdl.type)
    rewrite %op {
      %less = attribute = 2 : i64
      %open = type
      %test = operation "arith.cmpi"(%x, %y : !pdl.value, !pdl.value) {"predicate" = %less} -> (%open : !pdl.type)
      %bit = result 0 of %test
      %sum = operation "arith.subi"(%x, %y : !pdl.value, !pdl.value) {"overflowFlags" = %flags}
      %value = result 0 of %sum
      %new = operation "arith.select"(%bit, %value, %y : !pdl.value, !pdl.value, !pdl.value)
      replace %op with %new
    }
  }
}

module @ir {
  func.func @f(%a: i8, %b: i16, %v: vector<2xi8>, %w: vector<2xi8>, %c: i8) {
    %0 = "foo.same"(%a, %a) : (i8, i8) -> i8
    %1 = "foo.same"(%b, %b) : (i16, i16) -> i16
    %2 = "foo.same"(%b, %b) : (i16, i16) -> i8
    %3 = "foo.same"(%a, %c) : (i8, i8) -> i8
    %4:2 = "foo.many"(%a, %b, %v) : (i8, i16, vector<2xi8>) -> (f32, i1)
    %5 = "foo.many"(%a) : (i8) -> i8
    %6 = "foo.many"() : () -> i8
    %7:2 = "foo.pair"() : () -> (i8, i16)
    %8:2 = "foo.pair"() : () -> (i16, i16)
    %9 = "foo.user"(%7#1) : (i16) -> f32
    %10 = "foo.user"(%7#0) : (i8) -> f32
    %11 = "foo.user"(%8#1) : (i16) -> f32
    "foo.tagged"() {size = 3 : i16, mode = "on", more} : () -> ()
    "foo.tagged"() {size = 3 : i32, mode = "on"} : () -> ()
    "foo.tagged"() {size = 3 : i16, mode = "off"} : () -> ()
    "foo.sink"(%6) : (i8) -> ()
    "foo.sink"(%3) : (i8) -> ()
    "foo.sink"(%7#0) : (i8) -> ()
    "foo.sink"(%a) : (i8) -> ()
    %12 = arith.muli %a, %c overflow<nsw> : i8
    %13 = arith.muli %v, %w : vector<2xi8>
    "foo.keep"(%0, %1, %2, %3, %4#1, %5, %9, %10, %11, %12, %13) : (i8, i16, i8, i8, i1, i8, f32, f32, f32, i8, vector<2xi8>) -> ()
    return
  }
}
