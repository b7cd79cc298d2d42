//! Lowers `index` to `llvm`.

use pebble_conversion::convert_pass::INDEX_WIDTH;
use pebble_conversion::{Adaptor, MatchResult, PassDef, Pattern, Rewriter, TypeConverter};
use pebble_dialects::index;
use pebble_dialects::llvm::{self, ICmp, ICmpPredicate};
use pebble_ir::builtin::UnrealizedCast;
use pebble_ir::{Builder, OpKind, Type, Value};

use crate::arith_to_llvm::counterpart::{self, Table, counterparts};
use crate::arith_to_llvm::special::resize;
use crate::passes::partial;

pub(crate) const PASSES: &[PassDef] =
    &[PassDef::new("convert-index-to-llvm", "Lower index to llvm", |options, setup| {
        let target = pebble_conversion::ConversionTarget::new();
        let target = target.illegal("index").legal("llvm").legal(UnrealizedCast::NAME);
        partial(target, &[setup.registry.find_patterns("index-to-llvm")?], options, setup)
    })
    .options(&[INDEX_WIDTH])];

static COUNTERPARTS: Table = counterparts! {
    index:
    Add => Add, Sub => Sub, Mul => Mul, DivS => SDiv, DivU => UDiv, RemS => SRem, RemU => URem,
    MaxS => SMax, MaxU => UMax, MinS => SMin, MinU => UMin,
    Shl => Shl, ShrS => AShr, ShrU => LShr, And => And, Or => Or, XOr => XOr,
};

/// The patterns that lower every `index` operation, using `types` to convert types.
pub fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    use llvm::{Add, And, Constant, SDiv, SExt, SRem, Select, Sub, Trunc, UDiv, XOr, ZExt};
    let signed = [Constant::NAME, SDiv::NAME, SRem::NAME, XOr::NAME, ICmp::NAME, And::NAME];
    let others =
        [
            Pattern::converting("index-constant-to-llvm", types, |op: index::Constant, _, rw| {
                let (ty, value) = (rw.convert_type(Type::INDEX)?, op.value(rw));
                let constant = llvm::constant(rw, ty, value);
                rw.replace_op(op, &[constant]);
                Ok(())
            })
            .generates([Constant::NAME]),
            Pattern::converting("index-sizeof-to-llvm", types, size_of).generates([Constant::NAME]),
            Pattern::converting("index-bool-constant-to-llvm", types, bool_constant)
                .generates([Constant::NAME]),
            Pattern::converting("index-cmp-to-llvm", types, compare).generates([ICmp::NAME]),
            Pattern::converting("index-casts-to-llvm", types, |op: index::CastS, operands, rw| {
                resize(op.into(), operands[0], SExt::new, rw)
            })
            .generates([SExt::NAME, Trunc::NAME]),
            Pattern::converting("index-castu-to-llvm", types, |op: index::CastU, operands, rw| {
                resize(op.into(), operands[0], ZExt::new, rw)
            })
            .generates([ZExt::NAME, Trunc::NAME]),
            division::<index::CeilDivS>("index-ceildivs-to-llvm", types, |b, x, y| {
                rounded_quotient(b, x, y, 1)
            })
            .generates(signed)
            .generates([Add::NAME, Select::NAME]),
            division::<index::FloorDivS>("index-floordivs-to-llvm", types, |b, x, y| {
                rounded_quotient(b, x, y, -1)
            })
            .generates(signed)
            .generates([Add::NAME, Select::NAME]),
            division::<index::CeilDivU>("index-ceildivu-to-llvm", types, ceil_unsigned).generates(
                [Constant::NAME, Sub::NAME, UDiv::NAME, Add::NAME, ICmp::NAME, Select::NAME],
            ),
        ];
    crate::function_scoped(counterpart::patterns(COUNTERPARTS, types).into_iter().chain(others))
}

fn size_of(op: index::SizeOf, _: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let ty = rw.convert_type(Type::INDEX)?;
    let width = rw.int_width(ty).ok_or("an index does not become an integer")?;
    let constant = llvm::constant(rw, ty, width.into());
    rw.replace_op(op, &[constant]);
    Ok(())
}

fn bool_constant(op: index::BoolConstant, _: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let state = llvm::Constant::new(op.value(rw)).result(Type::I1).attributes(rw.attributes(op));
    rw.replace_op_with(op, state);
    Ok(())
}

fn compare(op: index::Cmp, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    // Both dialects list the predicates in the same order.
    let predicate = ICmpPredicate::ALL[op.predicate(rw) as usize];
    rw.replace_op_with(op, ICmp::new(operands[0], operands[1], predicate));
    Ok(())
}

fn division<K: OpKind>(
    name: &'static str,
    types: &TypeConverter,
    divide: fn(&mut Builder<'_>, Value, Value) -> Value,
) -> Pattern {
    Pattern::converting(name, types, move |op: K, operands, rw: &mut Rewriter<'_>| {
        let quotient = divide(rw, operands[0], operands[1]);
        rw.replace_op(op, &[quotient]);
        Ok(())
    })
}

/// Divides, rounding up if `direction` is 1 and down if it is -1, by adjusting the truncated
/// quotient.
///
/// MLIR negates or offsets the dividend first, which overflows near the ends of its range.
fn rounded_quotient(b: &mut Builder<'_>, x: Value, y: Value, direction: i64) -> Value {
    let ty = b.type_of(x);
    let [zero, step] = [0, direction].map(|value| llvm::constant(b, ty, value));
    let quotient = b.value(llvm::SDiv::new(x, y));
    let remainder = b.value(llvm::SRem::new(x, y));
    let is_inexact = b.value(ICmp::new(remainder, zero, ICmpPredicate::Ne));
    let sign = b.value(llvm::XOr::new(x, y));
    let side = if direction > 0 { ICmpPredicate::Sge } else { ICmpPredicate::Slt };
    let lies_that_way = b.value(ICmp::new(sign, zero, side));
    let falls_short = b.value(llvm::And::new(is_inexact, lies_that_way));
    let next = b.value(llvm::Add::new(quotient, step));
    b.value(llvm::Select::new(falls_short, next, quotient))
}

/// `(x - 1) / y + 1`, unless `x` is zero.
fn ceil_unsigned(b: &mut Builder<'_>, x: Value, y: Value) -> Value {
    let ty = b.type_of(x);
    let [zero, one] = [0, 1].map(|value| llvm::constant(b, ty, value));
    let previous = b.value(llvm::Sub::new(x, one));
    let quotient = b.value(llvm::UDiv::new(previous, y));
    let above = b.value(llvm::Add::new(quotient, one));
    let is_zero = b.value(ICmp::new(x, zero, ICmpPredicate::Eq));
    b.value(llvm::Select::new(is_zero, zero, above))
}
