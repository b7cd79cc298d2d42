// Expressions are simplified as they are read.
// RUN: pebble-opt %s --mlir-print-local-scope | FileCheck %s
// RUN: mlir-opt-22 %s --mlir-print-local-scope | FileCheck %s

// CHECK:      func.func private @sums() attributes {m = affine_map<(d0, d1)[s0] -> (d0 + 5, d1 + s0, d0 + d1, d0 * 3, d0 + d1 + 1, 0, d0 + d1 + s0, d0 - (d1 - 1))>}
func.func private @sums() attributes {m = affine_map<(i, j)[n] -> (2 + i + 3, n + j, j + i, i * 2 + i, (i + 1) + j, i - i, i + (j + n), i - (j - 1))>}

// CHECK:      func.func private @products() attributes {m = affine_map<(d0)[s0] -> (d0 * 6, d0 * s0, (d0 * s0) * 2, -d0, d0, 0, d0 - s0 * 4)>}
func.func private @products() attributes {m = affine_map<(i)[n] -> (2 * i * 3, n * i, i * 2 * n, -i, - -i, i * 0, i - n * 4)>}

// CHECK:      func.func private @quotients() attributes {m = affine_map<(d0, d1) -> (d0 * 2, d0 + d1 floordiv 4, d0 * 2, -4, -3, d0 floordiv 0)>}
func.func private @quotients() attributes {m = affine_map<(i, j) -> ((i * 8) floordiv 4, (i * 4 + j) floordiv 4, (i * 6) ceildiv 3, -7 floordiv 2, -7 ceildiv 2, i floordiv 0)>}

// CHECK:      func.func private @remainders() attributes {m = affine_map<(d0, d1)[s0] -> (d0 mod 4, d0 mod s0, d1 mod 4, d0 mod 2, 2)>}
func.func private @remainders() attributes {m = affine_map<(i, j)[n] -> (i - (i floordiv 4) * 4, i - (i floordiv n) * n, (i * 8 + j) mod 4, i mod 8 mod 2, -7 mod 3)>}

// CHECK:      func.func private @overflow() attributes {m = affine_map<() -> (9223372036854775807 + 1, 4611686018427387904 * 4)>}
func.func private @overflow() attributes {m = affine_map<() -> (9223372036854775807 + 1, 4611686018427387904 * 4)>}

// CHECK:      func.func private @sets() attributes {a = affine_set<(d0)[s0] : (-d0 + s0 >= 0, d0 - 2 >= 0, d0 - s0 == 0)>, b = affine_set<(d0) : (0 == 0)>}
func.func private @sets() attributes {a = affine_set<(i)[n] : (i <= n, i >= 2, i == n)>, b = affine_set<(i) : ()>}
