//! Rewrites the views of `memref` as arithmetic on offsets, sizes and strides.
//!
//! Each view becomes a `memref.reinterpret_cast` of the underlying buffer, with `affine.apply`
//! computing the offset, sizes and strides. The pass also resolves a
//! `memref.extract_strided_metadata` using the op that defines its source.

mod queries;
mod views;

use pebble_conversion::{
    Greedy, Pass, PassDef, PassRun, Pattern, RegionSimplification, TypeConverter,
};
use pebble_ir::{Diagnostic, Module, Scope};

pub(crate) const PASSES: &[PassDef] = &[PassDef::new(
    "expand-strided-metadata",
    "Rewrite subviews and reshapes as arithmetic on offsets, sizes and strides",
    |_, setup| {
        let mut driver = Greedy::new([patterns(&TypeConverter::new()), query_patterns()].concat());
        driver.index_width = setup.index_width;
        driver.top_down = false;
        driver.regions = RegionSimplification::Aggressive;
        Ok(Box::new(Expand(driver)))
    },
)];

/// The patterns for `memref.subview`, `memref.expand_shape` and `memref.collapse_shape`. They do
/// not change types.
pub fn patterns(_types: &TypeConverter) -> Vec<Pattern> {
    crate::function_scoped(views::patterns())
}

/// The patterns that only `--expand-strided-metadata` uses. They simplify metadata queries, and
/// lower nothing.
pub fn query_patterns() -> Vec<Pattern> {
    crate::function_scoped(queries::patterns())
}

struct Expand(Greedy);

impl Pass for Expand {
    fn run(&self, module: &mut Module, run: &mut PassRun<'_>) -> Result<(), Vec<Diagnostic>> {
        self.0.run_on(module, &run.roots);
        Ok(())
    }

    fn scope(&self) -> Scope {
        self.0.scope()
    }
}

/// Builds an example function. `body` defines `%v` of type `ty` from `%m`, a part of a
/// `memref<2x6xi8>`, and may use `%i`, which is between 0 and 3. `answer` defines the result `%r`.
fn example(body: &str, ty: &str, answer: &str) -> String {
    let body = format!("{body} {ty}\n{}", answer.replace("TYPE", ty));
    format!(
        "memref.global \"private\" constant @all : memref<2x6xi8> = dense<[[1, 2, 3, 4, 5, 6], [7, 8, 9, 10, 11, 12]]>
        func.func @f(%a: i2, %b: i1, %c: i1) -> i8 {{
          %i = arith.index_castui %a : i2 to index
          %x = arith.index_castui %b : i1 to index
          %y = arith.index_castui %c : i1 to index
          %all = memref.get_global @all : memref<2x6xi8>
          %two = arith.constant 2 : index
          %m = memref.reinterpret_cast %all to offset: [%i], sizes: [%two, 2], strides: [%two, 1]
            : memref<2x6xi8> to {SOURCE}
          {body}
          return %r : i8
        }}"
    )
}

const SOURCE: &str = "memref<?x2xi8, strided<[?, 1], offset: ?>>";
