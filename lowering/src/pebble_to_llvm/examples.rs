//! Example functions for the pattern checker. Indices come from `i8` arguments, so the checker
//! tries every index from -128 to 127, and poison.

/// A binary operation with a masked operand, whose range may make a run-time check unnecessary.
pub(super) fn masked_operand(name: &str) -> String {
    "func.func @f(%a: $T, %b: $T) -> $T {
      %mask = pebble.const $mask : $T
      %masked = pebble.and %b, %mask : $T
      %r = NAME ${%a, %masked|%masked, %a} : $T
      return %r : $T
    }"
    .replace("NAME", name)
}

pub(super) const MASKED_CAST: &str = "func.func @f(%a: $T) -> $U {
  %mask = pebble.const $mask : $T
  %masked = pebble.and %a, %mask : $T
  %r = pebble.cast %masked : $T to $U
  return %r : $U
}";

/// The last block looks like the trap block of an earlier check. Depending on the variant, the new
/// check may or may not reuse its arguments.
pub(super) const SEVERAL_CHECKS: &str = r#"func.func @f(%a: i1, %b: i1) {
  %kind = llvm.mlir.constant(3 : i32) : i32
  %file = llvm.mlir.addressof @file : !llvm.ptr
  %column = llvm.mlir.constant(7 : i32) : i32
  cf.cond_br %a, ^second, ^trap
^second:
  pebble.assert %b, ${bounds|shift} loc(${"a.pbl":2:7|"a.pbl":2:8|"b.pbl":2:7|"b.pbl":2:8|unknown})
  return
^trap:
  %line = llvm.mlir.constant(1 : i32) : i32
  llvm.call @pebble_trap(%kind, %file, %line, %column) : (i32, !llvm.ptr, i32, i32) -> ()
  llvm.unreachable
}
llvm.func @pebble_trap(i32, !llvm.ptr, i32, i32)
llvm.mlir.global private constant @file("a.pbl\00")"#;

pub(super) const PRINT_INTEGER: &str = "func.func @f(%a: $T) {
  pebble.print %a : $T
  %wide = pebble.cast %a : $T to i64
  pebble.print %wide : i64
  return
}";

pub(super) const RUNTIME_DECLARED: &str =
    "${func.func private|llvm.func} @pebble_print_int(${i64|i8})
func.func @f(%a: $T) {
  pebble.print %a : $T
  return
}";

pub(super) const PRINT_FLOAT: &str = "func.func @f(%a: i4, %b: i4) {
  %x = arith.sitofp %a : i4 to f64
  %y = arith.sitofp %b : i4 to f64
  %quotient = arith.divf %x, %y : f64
  pebble.print %quotient : f64
  return
}";

pub(super) const PRINT_STRING: &str = r#"func.func @f() {
  %s = pebble.string "${|hi|%s\00\0A}"
  pebble.print %s : !pebble.str
  return
}"#;

/// An existing global already has the name derived from the hash of "hi".
pub(super) const NAME_TAKEN: &str = r#"func.func @f() {
  %s = pebble.string "hi"
  pebble.print %s : !pebble.str
  return
}
llvm.mlir.global private ${constant|} @pebble.text.08ba5f07b55ec3da("${hi|ho}\00")"#;

pub(super) const STRING_THROUGH_CALL: &str = r#"func.func @f(%c: i1) {
  %yes = pebble.string "yes"
  %s = call @or_no(%c, %yes) : (i1, !pebble.str) -> !pebble.str
  pebble.print %s : !pebble.str
  return
}
func.func private @or_no(%c: i1, %s: !pebble.str) -> !pebble.str {
  %no = pebble.string "no"
  cf.cond_br %c, ^done(%s : !pebble.str), ^done(%no : !pebble.str)
^done(%r: !pebble.str):
  return %r : !pebble.str
}"#;

pub(super) const SELECT_STRING: &str = r#"func.func @f(%c: i1) {
  %yes = pebble.string "yes"
  %no = pebble.string "no"
  %s = arith.select %c, %yes, %no : !pebble.str
  pebble.print %s : !pebble.str
  return
}"#;

pub(super) const POISON_PAIR: &str = r#"func.func @f(%c: i1) -> i64 {
  %slice = ub.poison : !pebble.slice<i8>
  %n = pebble.len %slice : !pebble.slice<i8>
  %poison = ub.poison : !pebble.str
  %text = pebble.string "defined"
  %s = arith.select %c, %text, %poison : !pebble.str
  pebble.print %s : !pebble.str
  return %n : i64
}"#;

/// The second execution of the `pebble.local` must return the same slot as the first, and zero it.
pub(super) const LOCAL_IN_LOOP: &str = "func.func @f(%a: $T) -> ($T, $T) {
  %other = pebble.local : !pebble.ref<$T>
  pebble.store %a, %other : $T
  %no = pebble.const 0 : i1
  %yes = pebble.const 1 : i1
  cf.br ^loop(%other, %yes : !pebble.ref<$T>, i1)
^loop(%earlier: !pebble.ref<$T>, %again: i1):
  %p = pebble.local : !pebble.ref<$T>
  %cleared = pebble.load %earlier : $T
  pebble.store %a, %p : $T
  %shared = pebble.load %earlier : $T
  cf.cond_br %again, ^loop(%p, %no : !pebble.ref<$T>, i1), ^done
^done:
  return %cleared, %shared : $T, $T
}";

pub(super) const FLOAT_IN_MEMORY: &str = "func.func @f(%a: i8) -> (f64, f64) {
  %p = pebble.local : !pebble.ref<f64>
  %before = pebble.load %p : f64
  %x = arith.sitofp %a : i8 to f64
  pebble.store %x, %p : f64
  %after = pebble.load %p : f64
  return %before, %after : f64, f64
}";

pub(super) const FIELDS: &str = "func.func @f(%a: $T, %b: i4) -> ($T, i13, $T) {
  %s = pebble.local : !pebble.ref<!pebble.struct<$T, i13, $T>>
  %first = pebble.field %s[0] : !pebble.ref<!pebble.struct<$T, i13, $T>>
  %second = pebble.field %s[1] : !pebble.ref<!pebble.struct<$T, i13, $T>>
  %third = pebble.field %s[2] : !pebble.ref<!pebble.struct<$T, i13, $T>>
  %wide = arith.extsi %b : i4 to i13
  pebble.store %a, ${%first|%third} : $T
  pebble.store %wide, %second : i13
  %x = pebble.load %first : $T
  %y = pebble.load %second : i13
  %z = pebble.load %third : $T
  return %x, %y, %z : $T, i13, $T
}";

/// Wraps `body` in a function that defines `%array` as [11, 22, 33, 44] and the constants `%c0` to
/// `%c4`. The `i8` arguments `%a` and `%b` are also available as the indices `%i` and `%j`.
macro_rules! with_array {
    ($results:literal, $body:literal) => {
        concat!(
            "func.func @f(%a: i8, %b: i8) -> ", $results, " {
              %i = arith.extsi %a : i8 to i64
              %j = arith.extsi %b : i8 to i64
              %array = pebble.local : !pebble.ref<!pebble.array<4 x i8>>
              %c4 = pebble.const 4 : i64\n",
            with_array!(set 0 11), with_array!(set 1 22), with_array!(set 2 33), with_array!(set 3 44),
            $body,
            "\n}"
        )
    };
    (set $index:literal $value:literal) => {
        concat!(
            "%c", $index, " = pebble.const ", $index, " : i64\n",
            "%e", $index, " = pebble.element %array[%c", $index, "] : !pebble.ref<!pebble.array<4 x i8>>\n",
            "%v", $index, " = pebble.const ", $value, " : i8\n",
            "pebble.store %v", $index, ", %e", $index, " : i8\n",
        )
    };
}

pub(super) const ELEMENT: &str = with_array!(
    "i8",
    "%mask = pebble.const ${-1|3|4} : i64
    %masked = pebble.and %j, %mask : i64
    %written = pebble.element %array[%i] : !pebble.ref<!pebble.array<4 x i8>>
    pebble.store %a, %written : i8
    %read = pebble.element %array[%masked] : !pebble.ref<!pebble.array<4 x i8>>
    %r = pebble.load %read : i8
    return %r : i8"
);

pub(super) const ELEMENT_OF_ELEMENT: &str = with_array!(
    "i8",
    "%rows = pebble.local : !pebble.ref<!pebble.array<3 x !pebble.array<4 x i8>>>
    %middle = pebble.element %rows[%c1] : !pebble.ref<!pebble.array<3 x !pebble.array<4 x i8>>>
    pebble.copy %array, %middle : !pebble.array<4 x i8>
    %row = pebble.element %rows[%i] : !pebble.ref<!pebble.array<3 x !pebble.array<4 x i8>>>
    %cell = pebble.element %row[%j] : !pebble.ref<!pebble.array<4 x i8>>
    %r = pebble.load %cell : i8
    return %r : i8"
);

pub(super) const COPY: &str = with_array!(
    "(i8, i8)",
    "%other = pebble.local : !pebble.ref<!pebble.array<4 x i8>>
    pebble.copy ${%array, %other|%other, %array|%array, %array} : !pebble.array<4 x i8>
    %p = pebble.element %array[%i] : !pebble.ref<!pebble.array<4 x i8>>
    %q = pebble.element %other[%j] : !pebble.ref<!pebble.array<4 x i8>>
    %x = pebble.load %p : i8
    %y = pebble.load %q : i8
    return %x, %y : i8, i8"
);

pub(super) const SLICE: &str = with_array!(
    "i8",
    "%s = pebble.slice %array[%i, %j] : !pebble.ref<!pebble.array<4 x i8>>
    %n = pebble.len %s : !pebble.slice<i8>
    pebble.print %n : i64
    %first = pebble.element %s[%c0] : !pebble.slice<i8>
    %r = pebble.load %first : i8
    return %r : i8"
);

pub(super) const SLICE_OF_SLICE: &str = with_array!(
    "i8",
    "%tail = pebble.slice %array[%c1, %c4] : !pebble.ref<!pebble.array<4 x i8>>
    %s = pebble.slice %tail[${%i, %c3|%c1, %i}] : !pebble.slice<i8>
    %e = pebble.element %s[%j] : !pebble.slice<i8>
    %r = pebble.load %e : i8
    return %r : i8"
);

pub(super) const SELECT_SLICE: &str = with_array!(
    "i8",
    "%head = pebble.slice %array[%c0, %c1] : !pebble.ref<!pebble.array<4 x i8>>
    %tail = pebble.slice %array[%c1, %c4] : !pebble.ref<!pebble.array<4 x i8>>
    %c = pebble.cmp lt, %i, %c0 : i64
    %s = arith.select %c, %head, %tail : !pebble.slice<i8>
    %e = pebble.element %s[%j] : !pebble.slice<i8>
    %r = pebble.load %e : i8
    return %r : i8"
);

pub(super) const SLICE_THROUGH_CONTROL_FLOW: &str = with_array!(
    "i64",
    "%all = pebble.slice %array[%c0, %c4] : !pebble.ref<!pebble.array<4 x i8>>
    %c = pebble.cmp lt, %i, %c0 : i64
    %chosen = scf.if %c -> !pebble.slice<i8> {
      scf.yield %all : !pebble.slice<i8>
    } else {
      %rest = pebble.slice %all[%i, %c4] : !pebble.slice<i8>
      scf.yield %rest : !pebble.slice<i8>
    }
    cf.br ^measure(%chosen : !pebble.slice<i8>)
  ^measure(%s: !pebble.slice<i8>):
    %e = pebble.element %s[%j] : !pebble.slice<i8>
    %v = pebble.load %e : i8
    pebble.print %v : i8
    %n = pebble.len %s : !pebble.slice<i8>
    return %n : i64"
);
