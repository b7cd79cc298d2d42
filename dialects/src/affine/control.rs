//! `affine.for`, `affine.if`, and their terminator.

use pebble_ir::affine::AffineMap;
use pebble_ir::definition::{ANY_TYPE, AttrForm, Effects, I32ArrayAttr, INDEX, RegionShape};
use pebble_ir::interfaces::{Extension, Flows, Loop, RegionFlow, Target};
use pebble_ir::{Block, Build, Builder, InsertPoint, Module, Op, OpKind, Traits, Type, Value};
use pebble_ir::{define_op, define_property};

use super::{Application, MapAttr, SetAttr, fold, meaning, syntax, verify};
use crate::scf::{add_block, only_block, types_of};

define_property! {
    /// The step of a loop.
    pub struct Step("an index", AttrForm::Integer(Type::INDEX)) -> i64
        = |cx, attr| cx.as_int(attr).filter(|_| cx.attr_type(attr) == Some(Type::INDEX))?.to_i64();
}

define_op! {
    /// A counted loop, like a signed `scf.for`. The lower bound is the maximum of one map's
    /// results, the upper bound is the minimum of another map's results, and the step is a
    /// constant. A bound that is a single number or symbol is written without a map.
    ///
    /// ```mlir
    /// %total = affine.for %i = 0 to min affine_map<()[s0] -> (s0, 64)>()[%n] step 2
    ///     iter_args(%sum = %zero) -> (f32) {
    ///   %next = arith.addf %sum, %x : f32
    ///   affine.yield %next : f32
    /// }
    /// ```
    pub struct For = "affine.for" {
        operands { lower_inputs: many(INDEX), upper_inputs: many(INDEX), inits: many(ANY_TYPE) }
        results { results: many(ANY_TYPE) }
        attributes {
            lower_map("lowerBoundMap"): MapAttr,
            upper_map("upperBoundMap"): MapAttr,
            step("step"): Step,
        }
        options { segments("operandSegmentSizes"): I32ArrayAttr }
        regions { region: one(RegionShape::OneBlock) }
        .effects(Effects::OfRegions)
        .hooks(syntax::parse_for, syntax::print_for)
        .verify(verify::for_loop)
        .fold(fold::for_loop)
        .examples(fold::FOR_EXAMPLES)
        .interfaces(&[&FOR_FLOW, &Loop::ALL_REGIONS])
        .meaning(meaning::for_loop)
        .modelled(&["lowerBoundMap", "upperBoundMap", "step"])
    }
}

impl For {
    /// Builds an `affine.for`, and returns it with its empty body. The body's arguments are the
    /// counter and then the loop-carried values, which start as `inits`.
    pub fn build(
        builder: &mut Builder<'_>,
        lower: &Application,
        upper: &Application,
        step: i64,
        inits: &[Value],
    ) -> (For, Block) {
        let types = [vec![Type::INDEX], types_of(builder, inits)].concat();
        let [from, to] = [lower, upper].map(|bound| builder.affine_map_attr(&bound.map));
        let state = For::new(&lower.operands, &upper.operands, inits, from, to, step);
        let op = For::assume(builder.create(state.results(&types[1..])));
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

    /// The lower bound and the upper bound.
    pub fn bounds(self, module: &Module) -> [Application; 2] {
        [
            Application::new(self.lower_map(module).clone(), self.lower_inputs(module)),
            Application::new(self.upper_map(module).clone(), self.upper_inputs(module)),
        ]
    }
}

/// Builds a nest of loops from zero to each of `sizes`, outermost first. The callback `body`
/// receives the counters and builds the innermost body. Afterwards the builder points after the
/// loops.
pub fn nest<'a, B: Build<'a>>(builder: &mut B, sizes: &[i64], body: impl FnOnce(&mut B, &[Value])) {
    let plain = builder.builder();
    let (after, mut counters) = (plain.point(), Vec::new());
    for &size in sizes {
        let [lower, upper] = [0, size].map(|it| Application::new(AffineMap::constant(it), &[]));
        let (op, block) = For::build(plain, &lower, &upper, 1, &[]);
        counters.push(op.counter(plain));
        plain.go_to_end(block);
        let exit = plain.create(Yield::new(&[]));
        plain.go_to(InsertPoint::Before(exit));
    }
    body(builder, &counters);
    builder.builder().go_to(after);
}

define_op! {
    /// Runs the first region if the operands satisfy the constraints of an affine set, and the
    /// second otherwise. The results are the values yielded by the region that ran. If there are no
    /// results, the `else` region may be omitted. The behavior is undefined if any constraint is
    /// poison.
    ///
    /// ```mlir
    /// affine.if affine_set<(d0)[s0] : (d0 - 1 >= 0, s0 - d0 >= 0)>(%i)[%n] {
    ///   affine.store %x, %m[%i - 1] : memref<?xf32>
    /// }
    /// ```
    pub struct If = "affine.if" {
        operands { inputs: many(INDEX) }
        results { results: many(ANY_TYPE) }
        attributes { condition("condition"): SetAttr }
        regions { then_region: one(RegionShape::OneBlock), else_region: one(RegionShape::AtMostOneBlock) }
        .effects(Effects::OfRegions)
        .hooks(syntax::parse_if, syntax::print_if)
        .verify(verify::if_else)
        .fold(fold::if_else)
        .examples(&["func.func @f(%a: index, %x: i2, %y: i2) -> i2 {
            %c = arith.constant $c : index
            %b = ${affine.apply affine_map<(d0) -> (d0 + 1)>(%a)|arith.addi %a, %c : index}
            %r = affine.if affine_set<(d0)[s0] : (d0 + s0 >= 0)>(%b)[%c] -> i2 {
              affine.yield %x : i2
            } else {
              affine.yield %y : i2
            }
            return %r : i2
        }"])
        .interfaces(&[&IF_FLOW])
        .meaning(meaning::if_else)
        .modelled(&["condition"])
    }
}

impl If {
    /// The block that runs if the operands are in the set.
    pub fn then_block(self, module: &Module) -> Block {
        only_block(module, self.then_region(module))
    }

    /// The block that runs if the operands are not in the set.
    pub fn else_block(self, module: &Module) -> Option<Block> {
        module.first_block(self.else_region(module))
    }
}

define_op! {
    /// Ends a region and passes values to the parent operation. An `affine.yield` without operands
    /// may be omitted.
    pub struct Yield = "affine.yield" {
        operands { values: many(ANY_TYPE) }
        .traits(&[Traits::TERMINATOR, Traits::RETURN_LIKE])
        .effects(Effects::None)
        .parents(&["affine.for", "affine.if", "affine.parallel"])
        .format("attr-dict ($values^ `:` type($values))?")
        .verify(verify::yielded)
        .meaning(|m| m.leave(&m.operands()))
    }
}

/// Returns the terminator of `block`, which must belong to an `affine` operation.
pub(super) fn terminator(module: &Module, block: Block) -> Op {
    module.last_op(block).expect("a block of an 'affine' operation has a terminator")
}

const FOR_FLOW: RegionFlow = RegionFlow::new(|module, op, from, _| {
    let passed =
        if from == op { module.operand_range(op, 2) } else { 0..module.operands(from).len() };
    [Target::Region(0), Target::Results]
        .into_iter()
        .map(|target| (target, passed.clone()))
        .collect()
})
.extension(Extension::Carried);

const IF_FLOW: RegionFlow = RegionFlow::new(|module, op, from, _| {
    let otherwise =
        If::assume(op).else_block(module).map_or(Target::Results, |_| Target::Region(1));
    match from == op {
        true => Flows::from([(Target::Region(0), 0..0), (otherwise, 0..0)]),
        false => Flows::from_elem((Target::Results, 0..module.operands(from).len()), 1),
    }
})
.extension(Extension::Yielded(|builder| builder.create(Yield::new(&[]))));
