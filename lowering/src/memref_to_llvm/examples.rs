//! Example functions on which the pattern checker tests these patterns.
//!
//! Each example creates its own memrefs. Sizes, strides and offsets all differ, so that mixing them
//! up is detected.

/// An example that allocates with `memref.alloc` or `memref.alloca`, and returns the buffer's last
/// element, offset, sizes and strides.
pub(super) fn buffer(op: &str) -> String {
    "func.func @f(%x: i2, %n: i2) -> (i16, index, index, index, index, index, index, index, index, index) {
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c4 = arith.constant 4 : index
      %last = arith.index_castui %n : i2 to index
      %size = arith.addi %last, %c1 : index
      %m = memref.OP(%size) ${|{alignment = 64}} : memref<5x?x2x3xi16>
      %wide = arith.extui %x : i2 to i16
      memref.store %wide, %m[%c4, %last, %c1, %c2] : memref<5x?x2x3xi16>
      %y = memref.load %m[%c4, %last, %c1, %c2] : memref<5x?x2x3xi16>
      %any = memref.cast %m : memref<5x?x2x3xi16> to !any
      %r:10 = memref.extract_strided_metadata %any : !any -> memref<i16>, index, index, index, index, index, index, index, index, index
      return %y, %r#1, %r#2, %r#3, %r#4, %r#5, %r#6, %r#7, %r#8, %r#9 : i16, index, index, index, index, index, index, index, index, index
    }"
    .replace("OP", op)
    .replace("!any", "memref<?x?x?x?xi16, strided<[?, ?, ?, ?], offset: ?>>")
}

/// For a non-scalar element type, the alignment is derived from the type.
pub(super) const ELEMENTS: &str = "
    !element = ${vector<8xi32>|vector<3x2xi32>|memref<2xi8>}
    func.func @f(%x: i2) -> i2 {
      %m = memref.alloc() : memref<3x!element>
      %s = memref.alloc() : memref<i2, 1>
      memref.store %x, %s[] : memref<i2, 1>
      %c2 = arith.constant 2 : index
      %v = ub.poison : !element
      memref.store %v, %m[%c2] : memref<3x!element>
      %y = memref.load %s[] : memref<i2, 1>
      memref.dealloc %m : memref<3x!element>
      return %y : i2
    }";

pub(super) const DEALLOC: &str = "
    func.func @f(%x: i2) -> i2 {
      %m = memref.alloc() {alignment = 64} : memref<i2>
      %n = memref.alloc() {alignment = 64} : memref<i2>
      %u = memref.cast %n : memref<i2> to memref<*xi2>
      memref.store %x, %m[] : memref<i2>
      memref.dealloc %u : memref<*xi2>
      %y = memref.load %m[] : memref<i2>
      memref.dealloc %m : memref<i2>
      return %y : i2
    }";

pub(super) const SCOPE: &str = "
    func.func @f(%x: i2, %i: index) -> (i2, index) {
      %outer = memref.alloca() : memref<i2>
      memref.alloca_scope {
        memref.store %x, %outer[] : memref<i2>
      }
      %r:2 = memref.alloca_scope -> (i2, index) {
        %inner = memref.alloca() : memref<i2>
        memref.copy %outer, %inner : memref<i2> to memref<i2>
        %y = memref.load %inner[] : memref<i2>
        memref.alloca_scope.return %y, %i : i2, index
      }
      return %r#0, %r#1 : i2, index
    }";

pub(super) const GLOBALS: &str = r#"
    memref.global "private" constant @table : memref<2x2xi8> = dense<[[1, 2], [3, 4]]> {alignment = 8}
    memref.global "private" @one : memref<i8> = dense<7>
    memref.global "private" @scratch : memref<i8> = uninitialized
    func.func @f(%a: i1, %b: i1) -> (i8, i8) {
      %i = arith.index_castui %a : i1 to index
      %j = arith.index_castui %b : i1 to index
      %table = memref.get_global @table : memref<2x2xi8>
      %one = memref.get_global @one : memref<i8>
      %scratch = memref.get_global @scratch : memref<i8>
      %x = memref.load %table[%i, %j] : memref<2x2xi8>
      memref.store %x, %scratch[] : memref<i8>
      %y = memref.load %scratch[] : memref<i8>
      %z = memref.load %one[] : memref<i8>
      return %y, %z : i8, i8
    }"#;

/// Wraps `$body` in a function. In the body, `%all` is a memref of the 12 elements 0 to 11, `%i` is
/// an input below 2, `%j` is an input below 4, and `%c0` to `%c2` are constants.
macro_rules! numbered {
    ($aliases:literal, $results:literal, $body:literal) => {
        concat!(
            $aliases,
            "
    !all = memref<12xi8>
    !any = memref<?x?xi8, strided<[?, ?], offset: ?>>
    memref.global \"private\" constant @all : !all = dense<[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]> {alignment = 4}
    func.func @f(%a: i1, %b: i2) -> (", $results, ") {
      %i = arith.index_castui %a : i1 to index
      %j = arith.index_castui %b : i2 to index
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %all = memref.get_global @all : !all",
            $body,
            "
    }"
        )
    };
}

pub(super) const LOAD: &str = numbered!(
    "!static = memref<2x3xi8, strided<[1, 3], offset: 2>>
     !backward = memref<2x3xi8, strided<[-5, 2], offset: 6>>",
    "i8, i8, i8",
    "
      %m = memref.reinterpret_cast %all to offset: [2], sizes: [2, 3], strides: [1, 3] : !all to !static
      %x = memref.load %m[%i, %j] {alignment = 1, nontemporal = true} : !static
      %n = memref.reinterpret_cast %all to offset: [%c1], sizes: [%c2, %c2], strides: [%j, %c2] : !all to !any
      %y = memref.load %n[%c1, %i] : !any
      %o = memref.reinterpret_cast %all to offset: [6], sizes: [2, 3], strides: [-5, 2] : !all to !backward
      %z = memref.load %o[%i, %j] : !backward
      return %x, %y, %z : i8, i8, i8"
);

pub(super) const STORE: &str = numbered!(
    "",
    "i8",
    "
      %copy = memref.alloca() : !all
      memref.copy %all, %copy : !all to !all
      %m = memref.reinterpret_cast %copy to offset: [%c1], sizes: [%c2, %c2], strides: [%c2, %c1] : !all to !any
      %mark = arith.constant 99 : i8
      memref.store %mark, %m[%i, %c0] {alignment = 1} : !any
      %x = memref.load %copy[%j] : !all
      return %x : i8"
);

pub(super) const SCALAR: &str = "
    func.func @f(%x: $T) -> $T {
      %m = memref.alloca() : memref<$T>
      memref.store %x, %m[] : memref<$T>
      %y = memref.load %m[] : memref<$T>
      return %y : $T
    }";

pub(super) const ASSUME_ALIGNMENT: &str = numbered!(
    "!part = memref<2xi8, strided<[1], offset: ?>>",
    "i8",
    "
      %m = memref.reinterpret_cast %all to offset: [%j], sizes: [2], strides: [1] : !all to !part
      %n = memref.assume_alignment %m, 2 : !part
      %x = memref.load %n[%i] : !part
      return %x : i8"
);

/// Covers a contiguous source, one that is contiguous apart from the irrelevant stride of a
/// dimension of size 1, and one with gaps.
pub(super) const COPY: &str = numbered!(
    "!target = memref<1x2x3xi8, strided<[6, 3, 1], offset: 1>>",
    "i8, i8, i8",
    "
      %block = memref.reinterpret_cast %all to offset: [2], sizes: [1, 2, 3], strides: [7, 3, 1] : !all to memref<1x2x3xi8, strided<[7, 3, 1], offset: 2>>
      %gaps = memref.reinterpret_cast %all to offset: [2], sizes: [1, 2, 3], strides: [7, 4, 1] : !all to memref<1x2x3xi8, strided<[7, 4, 1], offset: 2>>
      %room = memref.alloca() : memref<7xi8>
      %t = memref.reinterpret_cast %room to offset: [1], sizes: [1, 2, 3], strides: [6, 3, 1] : memref<7xi8> to !target
      memref.copy %block, %t : memref<1x2x3xi8, strided<[7, 3, 1], offset: 2>> to !target
      %x = memref.load %t[%c0, %i, %j] : !target
      memref.copy %gaps, %t : memref<1x2x3xi8, strided<[7, 4, 1], offset: 2>> to !target
      %y = memref.load %t[%c0, %i, %j] : !target
      %whole = memref.alloca() : !all
      memref.copy %all, %whole : !all to !all
      %z = memref.load %whole[%j] : !all
      return %x, %y, %z : i8, i8, i8"
);

pub(super) const COPY_UNRANKED: &str = "
    func.func @f(%x: i2) -> i16 {
      %c0 = arith.constant 0 : index
      %wide = arith.extsi %x : i2 to i16
      %m = memref.alloca() : memref<1xi16>
      %n = memref.alloca() : memref<1xi16>
      memref.store %wide, %m[%c0] : memref<1xi16>
      %u = memref.cast %m : memref<1xi16> to memref<*xi16>
      memref.copy %u, %n : memref<*xi16> to memref<1xi16>
      %y = memref.load %n[%c0] : memref<1xi16>
      return %y : i16
    }";

pub(super) const DIM: &str = numbered!(
    "!m = memref<5x?xi8>",
    "index, index, index, index",
    "
      %m = memref.alloca(%j) : !m
      %u = memref.cast %m : !m to memref<*xi8>
      %static = memref.dim %m, %c0 : !m
      %dynamic = memref.dim %m, %c1 : !m
      %chosen = memref.dim %m, %i : !m
      %unranked = memref.dim %u, %i : memref<*xi8>
      return %static, %dynamic, %chosen, %unranked : index, index, index, index"
);

pub(super) const RANK: &str = numbered!(
    "",
    "index, index",
    "
      %u = memref.cast %all : !all to memref<*xi8>
      %ranked = memref.rank %all : !all
      %unranked = memref.rank %u : memref<*xi8>
      return %ranked, %unranked : index, index"
);

/// Returns the distance between two addresses, since absolute addresses cannot be compared.
pub(super) const ALIGNED_POINTER: &str = numbered!(
    "",
    "index",
    "
      %v = memref.view %all[%j][] : !all to memref<2xi8>
      %u = memref.cast %v : memref<2xi8> to memref<*xi8>
      %start = memref.extract_aligned_pointer_as_index %all : !all -> index
      %later = memref.extract_aligned_pointer_as_index %u : memref<*xi8> -> index
      %distance = arith.subi %later, %start : index
      return %distance : index"
);

pub(super) const METADATA: &str = numbered!(
    "",
    "i8, index, index, index, index, index",
    "
      %c3 = arith.constant 3 : index
      %m = memref.reinterpret_cast %all to offset: [%c1], sizes: [%c2, %j], strides: [%c3, %i] : !all to !any
      %r:6 = memref.extract_strided_metadata %m : !any -> memref<i8>, index, index, index, index, index
      %x = memref.load %r#0[] : memref<i8>
      return %x, %r#1, %r#2, %r#3, %r#4, %r#5 : i8, index, index, index, index, index"
);

pub(super) const CAST: &str = numbered!(
    "",
    "i8, index",
    "
      %m = memref.cast %all : !all to memref<?xi8>
      %u = memref.cast %m : memref<?xi8> to memref<*xi8>
      %n = memref.cast %u : memref<*xi8> to !all
      %x = memref.load %n[%j] : !all
      %rank = memref.rank %u : memref<*xi8>
      return %x, %rank : i8, index"
);

pub(super) const REINTERPRET_CAST: &str = numbered!(
    "!m = memref<2x?xi8, strided<[?, 3], offset: ?>>",
    "i8, index",
    "
      %u = memref.cast %all : !all to memref<*xi8>
      %m = memref.reinterpret_cast ${%all|%u} to offset: [%c1], sizes: [2, %j], strides: [%c2, 3] : ${!all|memref<*xi8>} to !m
      %n = memref.cast %m : !m to !any
      %x = memref.load %n[%i, %c1] : !any
      %size = memref.dim %n, %i : !any
      return %x, %size : i8, index"
);

/// Uses a rotation, which is not its own inverse, so applying the inverse permutation is detected.
pub(super) const TRANSPOSE: &str = numbered!(
    "!m = memref<?x?x?xi8, strided<[?, ?, ?], offset: ?>>",
    "i8, index",
    "
      %c3 = arith.constant 3 : index
      %c4 = arith.constant 4 : index
      %m = memref.reinterpret_cast %all to offset: [%c1], sizes: [%c2, %c3, %c4], strides: [%c4, %c2, %c1] : !all to !m
      %t = memref.transpose %m (i, j, k) -> (${j, k, i|i, j, k}) : !m to !m
      %x = memref.load %t[%i, %c1, %c0] : !m
      %size = memref.dim %t, %j : !m
      return %x, %size : i8, index"
);

pub(super) const VIEW: &str = numbered!(
    "!m = memref<?x?x?xi8, strided<[?, ?, ?], offset: ?>>",
    "i8, index",
    "
      %v = memref.view %all[%j][%c2] : !all to memref<2x?x2xi8>
      %m = memref.cast %v : memref<2x?x2xi8> to !m
      %x = memref.load %m[%i, %c1, %c1] : !m
      %size = memref.dim %m, %i : !m
      return %x, %size : i8, index"
);
