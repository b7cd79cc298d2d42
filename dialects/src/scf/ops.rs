//! The operations of `scf`.

use pebble_ir::definition::{
    ANY_TYPE, Effects, I1, I64ArrayAttr, INDEX, RegionShape, TypeRule, UnitAttr,
};
use pebble_ir::interfaces::Loop;
use pebble_ir::{Block, Builder, Module, OpKind, Region, Traits, Type, Value, define_op};

use super::{flow, meaning, simplify, syntax, verify};

define_op! {
    /// Runs the first region if the condition is true, and the second otherwise. The results are
    /// the values yielded by the region that ran. If there are no results, the `else` region may be
    /// omitted. A poison condition is undefined behavior.
    ///
    /// ```mlir
    /// %r = scf.if %c -> (i32) {
    ///   scf.yield %a : i32
    /// } else {
    ///   scf.yield %b : i32
    /// }
    /// ```
    pub struct If = "scf.if" {
        operands { condition: one(I1) }
        results { results: many(ANY_TYPE) }
        regions { then_region: one(RegionShape::OneBlock), else_region: one(RegionShape::AtMostOneBlock) }
        .effects(Effects::OfRegions)
        .hooks(syntax::parse_if, syntax::print_if)
        .verify(verify::if_shape)
        .verify_regions(verify::yields_results)
        .fold(simplify::fold_negation)
        .examples(&["func.func @f(%c: i1, %a: $T, %b: $T) -> $T {
            %k = arith.constant $k : i1
            %d = arith.xori %c, %k : i1
            %r = scf.if %d -> $T { scf.yield %a : $T } else { scf.yield %b : $T }
            return %r : $T
        }"])
        .interfaces(&[&flow::IF])
        .meaning(meaning::if_else)
    }
}

impl If {
    /// Builds an `scf.if`, and returns it with its empty `then` and `else` blocks.
    pub fn build(
        builder: &mut Builder<'_>,
        condition: Value,
        results: &[Type],
    ) -> (If, [Block; 2]) {
        let op = If::assume(builder.create(If::new(condition).results(results)));
        let regions = [op.then_region(builder), op.else_region(builder)];
        (op, regions.map(|region| add_block(builder, region, &[])))
    }

    /// The block that runs if the condition is true.
    pub fn then_block(self, module: &Module) -> Block {
        only_block(module, self.then_region(module))
    }

    /// The block that runs if the condition is false.
    pub fn else_block(self, module: &Module) -> Option<Block> {
        module.first_block(self.else_region(module))
    }
}

const COUNTER: TypeRule = TypeRule::new("signless integer or index", |cx, ty| {
    ty == Type::INDEX || cx.int_width(ty).is_some()
});

define_op! {
    /// A counted loop. The counter (induction variable) starts at the lower bound and increases by
    /// the step, and the body runs while the counter is less than the upper bound. The comparison
    /// is signed unless the loop is marked `unsigned`. The body takes the counter and the
    /// loop-carried values, and yields the loop-carried values of the next iteration. Their final
    /// values are the results.
    ///
    /// The behavior is undefined if a bound or the step is poison, if the step is not positive, or
    /// if the counter would wrap. The loop therefore terminates if its body does.
    ///
    /// ```mlir
    /// %total = scf.for %i = %from to %to step %one iter_args(%sum = %zero) -> (i32) : i32 {
    ///   %next = arith.addi %sum, %i : i32
    ///   scf.yield %next : i32
    /// }
    /// ```
    pub struct For = "scf.for" {
        operands {
            lower_bound: one(COUNTER),
            upper_bound: one(COUNTER.same_as("lower_bound")),
            step: one(COUNTER.same_as("lower_bound")),
            inits: many(ANY_TYPE),
        }
        results { results: many(ANY_TYPE) }
        options { is_unsigned("unsignedCmp"): UnitAttr }
        regions { region: one(RegionShape::OneBlock) }
        .effects(Effects::OfRegions)
        .hooks(syntax::parse_for, syntax::print_for)
        .verify(verify::for_shape)
        .verify_regions(verify::for_body)
        .interfaces(&[&flow::FOR, &Loop::ALL_REGIONS])
        .meaning(meaning::for_loop)
        .modelled(&["unsignedCmp"])
    }
}

impl For {
    /// Builds a signed loop, and returns it with its empty body. The body's arguments are the
    /// counter and then the loop-carried values, which start as `inits`.
    pub fn build(
        builder: &mut Builder<'_>,
        lower_bound: Value,
        upper_bound: Value,
        step: Value,
        inits: &[Value],
    ) -> (For, Block) {
        let types = types_of(builder, [lower_bound].iter().chain(inits));
        let state = For::new(lower_bound, upper_bound, step, inits).results(&types[1..]);
        let op = For::assume(builder.create(state));
        (op, add_block(builder, op.region(builder), &types))
    }

    /// The block that runs on each iteration.
    pub fn body(self, module: &Module) -> Block {
        only_block(module, self.region(module))
    }

    /// The block argument that holds the counter.
    pub fn counter(self, module: &Module) -> Value {
        module.arguments(self.body(module))[0]
    }

    /// The block arguments that hold the loop-carried values.
    pub fn carried(self, module: &Module) -> &[Value] {
        &module.arguments(self.body(module))[1..]
    }
}

define_op! {
    /// A general loop that runs its two regions alternately. The first region takes the initial
    /// values and ends with `scf.condition`, which either passes its values to the second region or
    /// exits the loop with them as the results. The second region yields the arguments for the next
    /// run of the first.
    ///
    /// The loop may not terminate, so it is kept even if its results are unused.
    ///
    /// ```mlir
    /// %r = scf.while (%n = %start) : (i32) -> i32 {
    ///   %more = arith.cmpi slt, %n, %limit : i32
    ///   scf.condition(%more) %n : i32
    /// } do {
    /// ^bb0(%m: i32):
    ///   %twice = arith.addi %m, %m : i32
    ///   scf.yield %twice : i32
    /// }
    /// ```
    pub struct While = "scf.while" {
        operands { inits: many(ANY_TYPE) }
        results { results: many(ANY_TYPE) }
        regions { before: one(RegionShape::OneBlock), after: one(RegionShape::OneBlock) }
        .hooks(syntax::parse_while, syntax::print_while)
        .verify(verify::while_terminators)
        .verify_regions(verify::while_edges)
        .interfaces(&[&flow::WHILE, &Loop::ALL_REGIONS])
        .meaning(meaning::while_loop)
    }
}

impl While {
    /// Builds an `scf.while`, and returns it with its two empty blocks. The first block's arguments
    /// have the types of `inits`, and the second block's have the types in `results`.
    pub fn build(
        builder: &mut Builder<'_>,
        inits: &[Value],
        results: &[Type],
    ) -> (While, [Block; 2]) {
        let op = While::assume(builder.create(While::new(inits).results(results)));
        let before = add_block(builder, op.before(builder), &types_of(builder, inits));
        (op, [before, add_block(builder, op.after(builder), results)])
    }

    /// The block that ends with the condition.
    pub fn before_block(self, module: &Module) -> Block {
        only_block(module, self.before(module))
    }

    /// The block that runs when the condition holds.
    pub fn after_block(self, module: &Module) -> Block {
        only_block(module, self.after(module))
    }

    /// The `scf.condition` that ends the first block.
    pub fn condition(self, module: &Module) -> Condition {
        let last = module.last_op(self.before_block(module)).and_then(|op| module.cast(op));
        last.expect("the first region of a valid 'scf.while' ends with 'scf.condition'")
    }
}

define_op! {
    /// Runs the region of the case that equals the operand, or the default region if no case does.
    /// The results are the values yielded by the region that ran. The operand is compared as a
    /// signed 64-bit number. A poison operand is undefined behavior.
    ///
    /// ```mlir
    /// %r = scf.index_switch %i -> i32
    /// case 2 {
    ///   scf.yield %a : i32
    /// }
    /// default {
    ///   scf.yield %b : i32
    /// }
    /// ```
    pub struct IndexSwitch = "scf.index_switch" {
        operands { flag: one(INDEX) }
        results { results: many(ANY_TYPE) }
        attributes { cases("cases"): I64ArrayAttr }
        regions { default_region: one(RegionShape::OneBlock), case_regions: many(RegionShape::OneBlock) }
        .effects(Effects::OfRegions)
        .hooks(syntax::parse_index_switch, syntax::print_index_switch)
        .verify(verify::switch_cases)
        .interfaces(&[&flow::INDEX_SWITCH])
        .meaning(meaning::index_switch)
        .modelled(&["cases"])
    }
}

impl IndexSwitch {
    /// Builds an `scf.index_switch`, and returns it with its empty blocks: the default block, and
    /// then one for each case.
    pub fn build(
        builder: &mut Builder<'_>,
        flag: Value,
        cases: &[i64],
        results: &[Type],
    ) -> (IndexSwitch, Vec<Block>) {
        let mut state = IndexSwitch::new(flag, builder.dense_array_attr(Type::I64, cases));
        let mut blocks = Vec::new();
        for _ in 0..=cases.len() {
            let region = builder.create_region();
            blocks.push(add_block(builder, region, &[]));
            state = state.region(region);
        }
        (IndexSwitch::assume(builder.create(state.results(results))), blocks)
    }
}

define_op! {
    /// Runs its region once, and returns the values that the region yields. The region may have
    /// many blocks, so this operation can hold branches where only one block is allowed.
    /// `no_inline` prevents `--canonicalize` from inlining the region.
    ///
    /// ```mlir
    /// %r = scf.execute_region -> i32 {
    ///   scf.yield %a : i32
    /// }
    /// ```
    pub struct ExecuteRegion = "scf.execute_region" {
        results { results: many(ANY_TYPE) }
        options { no_inline("no_inline"): UnitAttr }
        regions { region: one(RegionShape::Any) }
        .effects(Effects::OfRegions)
        .hooks(syntax::parse_execute_region, syntax::print_execute_region)
        .verify(verify::region_shape)
        .verify_regions(verify::exits_with_results)
        .interfaces(&[&flow::EXECUTE_REGION])
        .meaning(meaning::execute_region)
        .descriptive(&["no_inline"])
    }
}

impl ExecuteRegion {
    /// Builds an `scf.execute_region`, and returns it with its empty entry block.
    pub fn build(builder: &mut Builder<'_>, results: &[Type]) -> (ExecuteRegion, Block) {
        let op = ExecuteRegion::assume(builder.create(ExecuteRegion::new().results(results)));
        (op, add_block(builder, op.region(builder), &[]))
    }
}

define_op! {
    /// Ends a region and passes values to the parent operation. An `scf.yield` without operands may
    /// be omitted at the end of an `scf.if`, an `scf.for` or the default region of an
    /// `scf.index_switch`.
    ///
    /// ```mlir
    /// scf.yield %a, %b : i32, i1
    /// ```
    pub struct Yield = "scf.yield" {
        operands { values: many(ANY_TYPE) }
        .traits(&[Traits::TERMINATOR, Traits::RETURN_LIKE])
        .effects(Effects::None)
        .parents(&["scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while"])
        .format("attr-dict ($values^ `:` type($values))?")
        .meaning(|m| m.leave(&m.operands()))
    }
}

define_op! {
    /// Ends the first region of an `scf.while`. If the condition is true, the other operands are
    /// passed to the second region. Otherwise they become the loop's results. A poison condition is
    /// undefined behavior.
    ///
    /// ```mlir
    /// scf.condition(%more) %n : i32
    /// ```
    pub struct Condition = "scf.condition" {
        operands { condition: one(I1), values: many(ANY_TYPE) }
        .traits(&[Traits::TERMINATOR])
        .effects(Effects::None)
        .parents(&["scf.while"])
        .format("`(` $condition `)` attr-dict ($values^ `:` type($values))?")
        .meaning(|m| m.leave(&m.operands()))
    }
}

pub(crate) fn types_of<'a>(
    module: &Module,
    values: impl IntoIterator<Item = &'a Value>,
) -> Vec<Type> {
    values.into_iter().map(|&value| module.type_of(value)).collect()
}

/// Adds a block whose arguments have the builder's location.
pub(crate) fn add_block(builder: &mut Builder<'_>, region: Region, arguments: &[Type]) -> Block {
    let (block, location) = (builder.append_block(region, &[]), builder.current_location());
    for &ty in arguments {
        builder.add_argument(block, ty, location);
    }
    block
}

pub(crate) fn only_block(module: &Module, region: Region) -> Block {
    module.first_block(region).expect("this region of a valid operation has a block")
}
