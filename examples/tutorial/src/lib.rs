//! The `pixel` dialect and its lowering to `llvm`. `docs/tutorial.md` walks through this crate.

use pebble_opt::prelude::*;

static LEVEL_TYPE: TypeDef = TypeDef::new("pixel.level")
    .doc("A brightness from 0 to 255.")
    .meaning(|_, _| Some(Sort::Bits(8).into()));

const LEVEL: TypeRule = TypeRule::fixed("!pixel.level", |cx| cx.dialect_type(&LEVEL_TYPE, &[]));

define_op! {
    /// The sum of two levels, or 255 if that is less.
    pub struct Brighten = "pixel.brighten" {
        operands { base: one(LEVEL), extra: one(LEVEL) }
        results { result: one(LEVEL) }
        .effects(Effects::None)
        .format("$base `by` $extra attr-dict")
        .meaning(|m| m.binary(|a, b| a.uadd_overflows(b).select(a.like(255), a + b)))
    }
}

define_op! {
    /// The mean of two levels, rounded down.
    pub struct Blend = "pixel.blend" {
        operands { first: one(LEVEL), second: one(LEVEL) }
        results { result: one(LEVEL) }
        .effects(Effects::None)
        .format("$first `,` $second attr-dict")
        .meaning(|m| m.binary(|a, b| (a.zext(9) + b.zext(9)).udiv(2).trunc(8)))
    }
}

pub static PIXEL: Dialect = Dialect::new("pixel")
    .types(&[&LEVEL_TYPE])
    .ops(&[Brighten::DEFINITION, Blend::DEFINITION])
    .function_scoped();

pub fn types() -> TypeConverter {
    llvm_types(64).rule(|_, cx, ty| cx.type_params(ty, &LEVEL_TYPE).map(|_| Type::I8.into()))
}

/// There is room for `!base` more, so add no more than that.
fn lower_brighten(op: Brighten, args: &Adaptor, rw: &mut Rewriter) -> MatchResult {
    let ones = arith::int_constant(rw, Type::I8, -1);
    let room = rw.value(arith::XOrI::new(args[0], ones));
    let extra = rw.value(arith::MinUI::new(args[1], room));
    rw.replace_op_with(op, arith::AddI::new(args[0], extra));
    Ok(())
}

/// Shared bits count in full, and the others by half.
fn lower_blend(op: Blend, args: &Adaptor, rw: &mut Rewriter) -> MatchResult {
    let shared = rw.value(arith::AndI::new(args[0], args[1]));
    let others = rw.value(arith::XOrI::new(args[0], args[1]));
    let one = arith::int_constant(rw, Type::I8, 1);
    let half = rw.value(arith::ShRUI::new(others, one));
    rw.replace_op_with(op, arith::AddI::new(shared, half));
    Ok(())
}

pub fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    vec![
        Pattern::converting("brighten-to-arith", types, lower_brighten).function_scoped(),
        Pattern::converting("blend-to-arith", types, lower_blend).function_scoped(),
    ]
}

pub fn conversion() -> Conversion {
    let types = types();
    let mut conversion = to_llvm(&types);
    conversion.patterns.extend(patterns(&types));
    conversion
}

pub fn registry() -> Registry {
    let lower =
        PassDef::new("convert-pixel-to-llvm", "Lower pixel and all else to llvm", |_, _| {
            Ok(Box::new(conversion()))
        });
    pebble_opt::registry()
        .dialect(&PIXEL)
        .patterns(PatternSet::conversion("pixel-to-llvm", |_| patterns(&types())))
        .pass(lower)
}
