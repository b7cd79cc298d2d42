//! Example functions that the pattern checker uses to check the folds. Each creates its own
//! memrefs.

/// Wraps `body` in a function that returns the `i8` named `%r`. The body can use `%m` (a
/// `memref<4xi8>` of distinct elements), `%d` (its cast to `memref<?xi8>`), and the indices `%i`
/// and `%j`, which range from 0 to 3.
macro_rules! with_memref {
    ($($body:expr),+ $(,)?) => {
        concat!(
            "memref.global \"private\" constant @four : memref<4xi8> = dense<[1, 2, 3, 4]>
            func.func @f(%a: i2, %b: i2) -> i8 {
              %i = arith.index_castui %a : i2 to index
              %j = arith.index_castui %b : i2 to index
              %m = memref.get_global @four : memref<4xi8>
              %d = memref.cast %m : memref<4xi8> to memref<?xi8>\n",
            $($body, "\n",)+
            "return %r : i8 }"
        )
    };
}
pub(super) use with_memref;

pub(super) const LOAD: &[&str] = &[with_memref!("%r = memref.load %d[%i] : memref<?xi8>")];

pub(super) const STORE: &[&str] = &[with_memref!(
    "%v = arith.constant 9 : i8
    %t = memref.alloca() : memref<4xi8>
    memref.copy %m, %t : memref<4xi8> to memref<4xi8>
    %u = memref.cast %t : memref<4xi8> to memref<?xi8>
    memref.store %v, %u[%i] : memref<?xi8>
    %r = memref.load %t[%j] : memref<4xi8>"
)];

pub(super) const DEALLOC: &[&str] = &["func.func @f() {
    %m = memref.alloc() : memref<1xi8>
    %d = memref.cast %m : memref<1xi8> to memref<?xi8>
    memref.dealloc %d : memref<?xi8>
    return
}"];

pub(super) const COPY: &[&str] = &[with_memref!(
    "%t = memref.alloca() : memref<4xi8>
    %u = memref.cast %t : memref<4xi8> to memref<?xi8>
    memref.copy %d, %u : memref<?xi8> to memref<?xi8>
    %r = memref.load %t[%i] : memref<4xi8>"
)];

pub(super) const CAST: &[&str] = &[with_memref!(
    "%c = memref.cast %d : memref<?xi8> to memref<4xi8>
    %e = memref.cast %d : memref<?xi8> to memref<?xi8, strided<[?]>>
    %x = memref.load %c[%i] : memref<4xi8>
    %y = memref.load %e[%j] : memref<?xi8, strided<[?]>>
    %r = arith.subi %x, %y : i8"
)];

pub(super) const ASSUME_ALIGNMENT: &[&str] = &[with_memref!(
    "%p = memref.assume_alignment %m, 1 : memref<4xi8>
    %q = memref.assume_alignment %p, 1 : memref<4xi8>
    %r = memref.load %q[%i] : memref<4xi8>"
)];

pub(super) const RANK: &[&str] = &[with_memref!(
    "%n = memref.rank %m : memref<4xi8>
    %r = arith.index_cast %n : index to i8"
)];

pub(super) const DIM: &[&str] = &[
    with_memref!(
        "%k = arith.constant ${0|1|2} : index
        %t = ${memref.alloca(%i, %j) :|memref.view %m[%k][%i, %j] : memref<4xi8> to} memref<?x1x?xi8>
        %n = memref.dim %t, %k : memref<?x1x?xi8>
        %r = arith.index_cast %n : index to i8"
    ),
    with_memref!(
        "%k = arith.constant 0 : index
        %t = memref.alloca(%j) : memref<2x?xi8>
        %s = memref.subview %t[0, 0] [1, %i] [1, 1] : memref<2x?xi8> to memref<?xi8, strided<[1]>>
        %n = memref.dim %s, %k : memref<?xi8, strided<[1]>>
        %o = memref.dim %d, %k : memref<?xi8>
        %p = arith.addi %n, %o : index
        %r = arith.index_cast %p : index to i8"
    ),
];

pub(super) const STRIDED_METADATA: &[&str] = &[with_memref!(
    "%base, %offset, %size, %stride = memref.extract_strided_metadata %d
      : memref<?xi8> -> memref<i8>, index, index, index
    %n = arith.addi ${%offset|%stride}, %size : index
    %r = arith.index_cast %n : index to i8"
)];

pub(super) const REINTERPRET_CAST: &[&str] = &[
    with_memref!(
        "%s = ${memref.subview %m[0] [2] [1]|memref.reinterpret_cast %m to offset: [0], sizes: [2], strides: [1]}
          : memref<4xi8> to memref<2xi8>
        %v = memref.reinterpret_cast %s to offset: [1], sizes: [3], strides: [1]
          : memref<2xi8> to memref<3xi8, strided<[1], offset: 1>>
        %r = memref.load %v[%i] : memref<3xi8, strided<[1], offset: 1>>"
    ),
    with_memref!(
        "%v = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [1] : memref<4xi8> to memref<4xi8>
        %r = memref.load %v[%i] : memref<4xi8>"
    ),
    // Equal types do not imply equal strides.
    with_memref!(
        "%s = memref.subview %m[1] [2] [%j] : memref<4xi8> to memref<2xi8, strided<[?], offset: 1>>
        %v = memref.reinterpret_cast %s to offset: [1], sizes: [2], strides: [1]
          : memref<2xi8, strided<[?], offset: 1>> to memref<2xi8, strided<[?], offset: 1>>
        %r = memref.load %v[%i] : memref<2xi8, strided<[?], offset: 1>>"
    ),
];

pub(super) const SUBVIEW: &[&str] = &[
    with_memref!(
        "%s = memref.subview %m[0] [4] [1] : memref<4xi8> to memref<4xi8>
        %r = memref.load %s[%i] : memref<4xi8>"
    ),
    with_memref!(
        "%k = arith.constant ${0|1} : index
        %s = memref.subview %m[%j] [2] [1] : memref<4xi8> to memref<2xi8, strided<[1], offset: ?>>
        %t = memref.subview %s[%k] [2] [1]
          : memref<2xi8, strided<[1], offset: ?>> to memref<2xi8, strided<[1], offset: ?>>
        %r = memref.load %t[%i] : memref<2xi8, strided<[1], offset: ?>>"
    ),
];

pub(super) const VIEW: &[&str] = &[with_memref!(
    "%k = arith.constant 0 : index
    %v = memref.view %m[%k][] : memref<4xi8> to memref<4xi8>
    %r = memref.load %v[%i] : memref<4xi8>"
)];

pub(super) const TRANSPOSE: &[&str] = &[with_memref!(
    "%e = memref.expand_shape %m [[0, 1, 2]] output_shape [1, 2, 2] : memref<4xi8> into memref<1x2x2xi8>
    %s = memref.transpose %e (x, y, z) -> (x, y, z) : memref<1x2x2xi8> to memref<1x2x2xi8>
    %t = memref.transpose %e (x, y, z) -> (y, x, z) : memref<1x2x2xi8> to memref<2x1x2xi8, strided<[2, 4, 1]>>
    %u = memref.transpose %t (x, y, z) -> (z, x, y)
      : memref<2x1x2xi8, strided<[2, 4, 1]>> to memref<2x2x1xi8, strided<[1, 2, 4]>>
    %k = arith.constant 0 : index
    %x = memref.load %s[%k, %i, %j] : memref<1x2x2xi8>
    %y = memref.load %u[%i, %j, %k] : memref<2x2x1xi8, strided<[1, 2, 4]>>
    %r = arith.subi %x, %y : i8"
)];

pub(super) const RESHAPE: &[&str] = &[with_memref!(
    "%k = arith.constant 2 : index
    %e = memref.expand_shape %d [[0, 1]] output_shape [%k, 2] : memref<?xi8> into memref<?x2xi8>
    %c = memref.collapse_shape %e [[0, 1]] : memref<?x2xi8> into memref<?xi8>
    %g = memref.expand_shape %c [[0, 1]] output_shape [%k, 2] : memref<?xi8> into memref<?x2xi8>
    %h = memref.collapse_shape %g [[0], [1]] : memref<?x2xi8> into memref<?x2xi8>
    %r = memref.load %h[%i, %j] : memref<?x2xi8>"
)];
