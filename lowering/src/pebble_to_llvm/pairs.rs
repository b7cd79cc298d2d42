//! Splits `arith.select` and `ub.poison` on slices and strings into one op for the pointer and one
//! for the length.

use pebble_conversion::{Adaptor, MatchResult, Pattern, Rewriter, TypeConverter, ValueList};
use pebble_dialects::{arith, ub};
use pebble_ir::OpKind;

use super::{examples, lower};

const IS_ONE_VALUE: &str = "its result does not convert to several values";

/// These patterns have the lowest benefit, so they are not tried in the usual case.
pub(super) fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    vec![
        lower("of-parts", types, select)
            .benefit(0)
            .generates([arith::Select::NAME])
            .example(examples::SELECT_STRING)
            .example(examples::SELECT_SLICE),
        lower("of-parts", types, poison)
            .benefit(0)
            .generates([ub::Poison::NAME])
            .example(examples::POISON_PAIR),
    ]
}

fn select(op: arith::Select, args: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    if args.is_one_to_one() {
        return Err(IS_ONE_VALUE.into());
    }
    let pairs = args.get(1).iter().zip(args.get(2));
    let parts: ValueList =
        pairs.map(|(&a, &b)| rw.value(arith::Select::new(args[0], a, b))).collect();
    rw.replace_op_n(op, [parts]);
    Ok(())
}

fn poison(op: ub::Poison, _: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let types = rw.convert_type_n(rw.type_of(op.result(rw)))?;
    if types.len() == 1 {
        return Err(IS_ONE_VALUE.into());
    }
    let parts: ValueList = types.into_iter().map(|ty| ub::poison(rw, ty)).collect();
    rw.replace_op_n(op, [parts]);
    Ok(())
}
