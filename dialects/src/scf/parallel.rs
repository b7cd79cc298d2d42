//! `scf.parallel`, and the operations for its reductions.

use pebble_ir::definition::{ANY_TYPE, Effects, I32ArrayAttr, INDEX, RegionShape};
use pebble_ir::interfaces::Loop;
use pebble_ir::{Block, Builder, Module, OpKind, Traits, Type, Value, define_op};

use super::ops::{add_block, only_block, types_of};
use super::{meaning, syntax, verify};

define_op! {
    /// Runs its body once for each tuple of counter values, in any order. Each counter takes the
    /// same values as in a signed `scf.for`. The body ends with `scf.reduce`. Each result is the
    /// reduction of an initial value and one value from every iteration.
    ///
    /// The iterations must not race, but this is not checked: Pebble runs them in order, with the
    /// last counter changing fastest. A check reports unknown if its answer depends on performing a
    /// reduction in another order.
    ///
    /// ```mlir
    /// %total = scf.parallel (%i) = (%from) to (%to) step (%one) init (%zero) -> index {
    ///   scf.reduce(%i : index) {
    ///   ^bb0(%a: index, %b: index):
    ///     %sum = arith.addi %a, %b : index
    ///     scf.reduce.return %sum : index
    ///   }
    /// }
    /// ```
    pub struct Parallel = "scf.parallel" {
        operands {
            lower_bounds: many(INDEX),
            upper_bounds: many(INDEX),
            steps: many(INDEX),
            inits: many(ANY_TYPE),
        }
        results { results: many(ANY_TYPE) }
        options { segments("operandSegmentSizes"): I32ArrayAttr }
        regions { region: one(RegionShape::OneBlock) }
        .effects(Effects::OfRegions)
        .hooks(syntax::parse_parallel, syntax::print_parallel)
        .verify(verify::parallel_shape)
        .interfaces(&[&Loop::ALL_REGIONS])
        .meaning(meaning::parallel)
    }
}

impl Parallel {
    /// The name under which the meaning of this operation
    /// [permits](pebble_ir::meaning::Core::permit) any order of iterations. An operation that is
    /// lowered to `scf.parallel` must permit the same name.
    pub const ANY_ORDER: &str = "parallel";

    /// Builds an `scf.parallel`, and returns it with its empty body, whose arguments are the
    /// counters. End the body with [`Reduce::build`].
    pub fn build(
        builder: &mut Builder<'_>,
        lower_bounds: &[Value],
        upper_bounds: &[Value],
        steps: &[Value],
        inits: &[Value],
    ) -> (Parallel, Block) {
        let state = Parallel::new(lower_bounds, upper_bounds, steps, inits);
        let state = state.results(&types_of(builder, inits));
        let op = Parallel::assume(builder.create(state));
        (op, add_block(builder, op.region(builder), &vec![Type::INDEX; steps.len()]))
    }

    /// The block that runs on each iteration.
    pub fn body(self, module: &Module) -> Block {
        only_block(module, self.region(module))
    }

    /// The block arguments that hold the counters.
    pub fn counters(self, module: &Module) -> &[Value] {
        module.arguments(self.body(module))
    }

    /// The lower bound, the upper bound and the step of each counter.
    pub fn ranges(self, module: &Module) -> Vec<[Value; 3]> {
        let bounds = self.lower_bounds(module).iter().zip(self.upper_bounds(module));
        bounds.zip(self.steps(module)).map(|((&from, &to), &step)| [from, to, step]).collect()
    }

    /// The `scf.reduce` that ends the body.
    pub fn reduce(self, module: &Module) -> Reduce {
        let last = module.last_op(self.body(module)).and_then(|op| module.cast(op));
        last.expect("the body of a valid 'scf.parallel' ends with 'scf.reduce'")
    }
}

define_op! {
    /// Ends the body of an `scf.parallel`. It has one region for each operand, which combines the
    /// partial result with that operand. An `scf.reduce` without operands may be omitted.
    pub struct Reduce = "scf.reduce" {
        operands { values: many(ANY_TYPE) }
        regions { reductions: many(RegionShape::OneBlock) }
        .traits(&[Traits::TERMINATOR])
        .effects(Effects::OfRegions)
        .parents(&["scf.parallel"])
        .format("(`(` $values^ `:` type($values) `)`)? $reductions attr-dict")
        .verify_regions(verify::reductions)
        .meaning(|m| m.leave(&m.operands()))
    }
}

impl Reduce {
    /// Builds an `scf.reduce`, and returns it with an empty block for each value. A block's
    /// arguments are the partial result and the value. End each block with a [`ReduceReturn`].
    pub fn build(builder: &mut Builder<'_>, values: &[Value]) -> (Reduce, Vec<Block>) {
        let (mut state, mut blocks) = (Reduce::new(values), Vec::new());
        for ty in types_of(builder, values) {
            let region = builder.create_region();
            blocks.push(add_block(builder, region, &[ty, ty]));
            state = state.region(region);
        }
        (Reduce::assume(builder.create(state)), blocks)
    }
}

define_op! {
    /// Ends a region of an `scf.reduce` with the combined value.
    pub struct ReduceReturn = "scf.reduce.return" {
        operands { value: one(ANY_TYPE) }
        .traits(&[Traits::TERMINATOR])
        .effects(Effects::None)
        .parents(&["scf.reduce"])
        .format("$value attr-dict `:` type($value)")
        .meaning(|m| m.leave(&m.operands()))
    }
}
