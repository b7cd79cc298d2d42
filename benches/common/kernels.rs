//! Seeded programs of loops over buffers.

use std::fmt::Write;

use rand::prelude::*;

/// About `ops` operations, in functions that each run four stencils of `affine` and `math` over memrefs.
pub fn kernels(ops: usize) -> String {
    let (mut rng, mut text) = (SmallRng::seed_from_u64(1), String::new());
    for number in 0..ops / 56 {
        let [rows, columns] = [(); 2].map(|()| rng.random_range(8..200));
        let own = format!("memref<{rows}x{columns}xf64>");
        _ = writeln!(
            text,
            "func.func @f{number}(%in: memref<?x?xf64>) {{\n%own = memref.alloc() : {own}"
        );
        for _ in 0..4 {
            _ = writeln!(text, "affine.for %i = 1 to {rows} {{\naffine.for %j = 0 to {columns} {{");
            _ = writeln!(
                text,
                "%0 = affine.load %in[%i - 1, %j + {}] : memref<?x?xf64>",
                rng.random_range(0..3)
            );
            _ = writeln!(text, "%1 = affine.load %own[%i, %j] : {own}");
            for last in 1..9 {
                let (next, other) = (last + 1, rng.random_range(0..last));
                _ = match rng.random_range(0..4) {
                    0 => writeln!(text, "%{next} = math.sqrt %{last} : f64"),
                    1 => writeln!(text, "%{next} = math.exp %{last} : f64"),
                    2 => writeln!(text, "%{next} = arith.addf %{last}, %{other} : f64"),
                    _ => writeln!(text, "%{next} = arith.mulf %{last}, %{other} : f64"),
                };
            }
            _ = writeln!(text, "affine.store %9, %own[%i, %j] : {own}\n}}\n}}");
        }
        _ = writeln!(text, "memref.dealloc %own : {own}\nreturn\n}}");
    }
    text
}
