//! Example functions on which the pattern checker tests these patterns.

pub(super) const CALLS: &str = "
    func.func private @unknown($T) -> $T
    func.func private @swap(%a: $T, %b: index) -> (index, $T) {
      return %b, %a : index, $T
    }
    func.func @direct(%a: $T, %b: index) -> (index, $T) {
      %r:2 = call @swap(%a, %b) : ($T, index) -> (index, $T)
      return %r#0, %r#1 : index, $T
    }
    func.func @external(%a: $T) -> $T {
      %r = call @unknown(%a) : ($T) -> $T
      return %r : $T
    }";

/// Each attribute is on a different value, and the string becomes two arguments, so an attribute
/// that lands on the wrong argument is detected.
pub(super) const PROMISES: &str = r#"
    func.func private @pick(%s: !pebble.str, %a: i8 {llvm.range = #llvm.constant_range<i8, 0, 9>}, %b: i8)
        -> (i8 {llvm.range = #llvm.constant_range<i8, 0, 99>, llvm.signext}) {
      %r = arith.addi %a, %b : i8
      return %r : i8
    }
    func.func @f(%a: i8, %b: i8) -> i8 {
      %s = pebble.string "unused"
      %r = call @pick(%s, %a, %b) {arg_attrs = [{}, {}, {llvm.noundef}]} : (!pebble.str, i8, i8) -> i8
      return %r : i8
    }"#;

/// The C wrappers have no source function of the same name to refine, so this example shows only
/// that they are valid IR.
pub(super) const C_INTERFACE: &str = "
    func.func private @direct($T) -> $T attributes {llvm.emit_c_interface}
    func.func private @by_pointer($T) -> ($T, $T) attributes {llvm.emit_c_interface}
    func.func private @takes(memref<?xi8>) attributes {llvm.emit_c_interface}
    func.func private @first(%m: memref<i8>) -> i8 attributes {llvm.emit_c_interface} {
      %x = memref.load %m[] : memref<i8>
      return %x : i8
    }
    func.func @caller(%a: i8) -> i8 {
      %m = memref.alloca() : memref<i8>
      memref.store %a, %m[] : memref<i8>
      %x = call @first(%m) : (memref<i8>) -> i8
      return %x : i8
    }
    func.func @defined(%a: $T {llvm.noundef}, %b: $T) -> ($T, $T) attributes {llvm.emit_c_interface} {
      return %b, %a : $T, $T
    }";

pub(super) const INDIRECT_CALLS: &str = "
    func.func private @first(%a: $T, %b: $T) -> $T {
      return %a : $T
    }
    func.func private @second(%a: $T, %b: $T) -> $T {
      return %b : $T
    }
    func.func @indirect(%a: $T, %b: $T) -> ($T, $T) {
      %f = constant @first : ($T, $T) -> $T
      %g = constant @second : ($T, $T) -> $T
      %x = call_indirect %f(%a, %b) : ($T, $T) -> $T
      %y = call_indirect %g(%a, %b) : ($T, $T) -> $T
      return %x, %y : $T, $T
    }";

/// The offset, sizes and strides all differ, so that swapping two of them is detected.
pub(super) const MEMREFS: &str = "
    !view = memref<?x?xi8, strided<[?, ?], offset: ?>>
    memref.global \"private\" constant @sevens : memref<20xi8> = dense<7>
    func.func private @set(%x: i8, %m: !view, %i: index) -> (i8, !view) {
      memref.store %x, %m[%i, %i] : !view
      return %x, %m : i8, !view
    }
    func.func @f(%x: i2) -> (i8, index) {
      %one = arith.constant 1 : index
      %ten = arith.constant 10 : index
      %all = memref.alloca() : memref<20xi8>
      %sevens = memref.get_global @sevens : memref<20xi8>
      memref.copy %sevens, %all : memref<20xi8> to memref<20xi8>
      %part = memref.reinterpret_cast %all to offset: [4], sizes: [2, 3], strides: [5, 1] : memref<20xi8> to memref<2x3xi8, strided<[5, 1], offset: 4>>
      %m = memref.cast %part : memref<2x3xi8, strided<[5, 1], offset: 4>> to !view
      %y = arith.extui %x : i2 to i8
      %r:2 = call @set(%y, %m, %one) : (i8, !view, index) -> (i8, !view)
      %z = memref.load %all[%ten] : memref<20xi8>
      %size = memref.dim %r#1, %one : !view
      return %z, %size : i8, index
    }";

pub(super) const UNRANKED: &str = "
    func.func private @forget(%x: i2, %m: memref<?xi2>) -> (i2, memref<*xi2>) {
      %u = memref.cast %m : memref<?xi2> to memref<*xi2>
      return %x, %u : i2, memref<*xi2>
    }
    func.func private @rank(%u: memref<*xi2>) -> index {
      %r = memref.rank %u : memref<*xi2>
      return %r : index
    }
    func.func @f(%x: i2) -> (i2, index) {
      %one = arith.constant 1 : index
      %two = arith.constant 2 : index
      %m = memref.alloca(%two) : memref<?xi2>
      memref.store %x, %m[%one] : memref<?xi2>
      %u:2 = call @forget(%x, %m) : (i2, memref<?xi2>) -> (i2, memref<*xi2>)
      %r = call @rank(%u#1) : (memref<*xi2>) -> index
      %n = memref.cast %u#1 : memref<*xi2> to memref<?xi2, strided<[?], offset: ?>>
      %y = memref.load %n[%one] : memref<?xi2, strided<[?], offset: ?>>
      return %y, %r : i2, index
    }";

pub(super) const BARE_POINTERS: &str = "
    func.func private @set(%m: memref<2x3xi2>, %x: i2, %i: index) -> memref<2x3xi2> attributes {llvm.bareptr} {
      memref.store %x, %m[%i, %i] : memref<2x3xi2>
      return %m : memref<2x3xi2>
    }
    func.func @f(%x: i2) -> i2 {
      %one = arith.constant 1 : index
      %m = memref.alloca() : memref<2x3xi2>
      %r = call @set(%m, %x, %one) : (memref<2x3xi2>, i2, index) -> memref<2x3xi2>
      %n = memref.cast %r : memref<2x3xi2> to memref<?x?xi2, strided<[?, ?], offset: ?>>
      %y = memref.load %n[%one, %one] : memref<?x?xi2, strided<[?, ?], offset: ?>>
      return %y : i2
    }";
