//! The meanings of the `affine` operations.

use pebble_ir::affine::{AffineExpr, AffineMap, AffineOperator};
use pebble_ir::meaning::{Core, Scalar, Term, Val};
use pebble_ir::{Module, Type, Value};

use super::ops::map_of;
use super::{For, If, Load, Parallel, Reduction, Store};
use crate::memref;
use crate::scf::{self, Counting};

fn index<'m>(m: &Core<'m>, value: i64) -> Scalar<'m> {
    m.constant(m.int_attr(Type::INDEX, value), &m.shape(Type::INDEX)).scalar()
}

fn evaluate<'m>(
    m: &Core<'m>,
    map: &AffineMap,
    expr: &AffineExpr,
    operands: &[Value],
) -> Scalar<'m> {
    let Some(binary) = expr.as_binary() else {
        return match map.input_position(expr) {
            Some(position) => m.value(operands[position]).scalar(),
            None => index(m, expr.as_constant().unwrap_or_default()),
        };
    };
    let [lhs, rhs] = [&binary.lhs, &binary.rhs].map(|side| evaluate(m, map, side, operands));
    let (a, b) = (lhs.value, rhs.value);
    if binary.operator.divides() {
        m.undefined_if(
            rhs.defined().sle(0),
            "an affine expression divides by a number that is not positive",
        );
    }
    let result = match binary.operator {
        AffineOperator::Add => Scalar::from(a + b),
        AffineOperator::Mul => (a * b).poison_if(a.smul_overflows(b)),
        AffineOperator::FloorDiv => a.srem(b).slt(0).select(a.sdiv(b) - 1, a.sdiv(b)).into(),
        AffineOperator::CeilDiv => {
            a.srem(b).sgt(0).select(a.sdiv(b) + 1, a.sdiv(b)).poison_if(a.eq(a.signed_min()))
        }
        AffineOperator::Mod => a.srem(b).slt(0).select(a.srem(b) + b, a.srem(b)).into(),
    };
    result.poison_if(lhs.poison | rhs.poison)
}

fn results<'m>(m: &Core<'m>, map: &AffineMap, operands: &[Value]) -> Vec<Scalar<'m>> {
    map.results().iter().map(|expr| evaluate(m, map, expr, operands)).collect()
}

fn lesser<'m>(a: Term<'m>, b: Term<'m>) -> Term<'m> {
    a.slt(b).select(a, b)
}

fn greater<'m>(a: Term<'m>, b: Term<'m>) -> Term<'m> {
    a.slt(b).select(b, a)
}

type Combine<'m> = fn(Term<'m>, Term<'m>) -> Term<'m>;

/// Reduces `values`, which must not be empty, with `how`. The result is poison if any value is.
fn combine<'m>(values: &[Scalar<'m>], how: Combine<'m>) -> Val<'m> {
    let both = |a: Scalar<'m>, b: &Scalar<'m>| how(a.value, b.value).poison_if(a.poison | b.poison);
    values[1..].iter().fold(values[0], both).into()
}

pub(super) fn least(m: &Core<'_>) {
    m.set_result(combine(&results(m, map_of(m, m.op()), Module::operands(m, m.op())), lesser));
}

pub(super) fn greatest(m: &Core<'_>) {
    m.set_result(combine(&results(m, map_of(m, m.op()), Module::operands(m, m.op())), greater));
}

fn subscripts<'m>(m: &Core<'m>, map: &AffineMap, operands: &[Value]) -> Vec<Term<'m>> {
    results(m, map, operands).into_iter().map(Scalar::defined).collect()
}

pub(super) fn load(m: &Core<'_>) {
    let op = m.op_as::<Load>();
    m.set_result(memref::load_element(m, op.memref(m), &subscripts(m, op.map(m), op.inputs(m))));
}

pub(super) fn store(m: &Core<'_>) {
    let op = m.op_as::<Store>();
    let at = subscripts(m, op.map(m), op.inputs(m));
    memref::store_element(m, op.memref(m), &at, m.value(op.value(m)));
}

pub(super) fn for_loop(m: &Core<'_>) {
    let op = m.op_as::<For>();
    let first = combine(&results(m, op.lower_map(m), op.lower_inputs(m)), greater);
    let bound = combine(&results(m, op.upper_map(m), op.upper_inputs(m)), lesser);
    let range = [first, bound, index(m, op.step(m)).into()];
    let counting = Counting::start(m, range, false, &m.values(op.inits(m)));
    let advance = m.label(m.result_shapes());
    m.jump(m.region(0, advance).with(&counting.state));
    m.set_results(counting.finish(m, &m.resume(advance)));
}

pub(super) fn if_else(m: &Core<'_>) {
    let op = m.op_as::<If>();
    let sides = subscripts(m, op.condition(m).map(), op.inputs(m));
    let holds = sides.into_iter().zip(op.condition(m).constraints());
    let holds =
        holds.map(|(side, (_, is_equality))| if is_equality { side.eq(0) } else { side.sge(0) });
    let done = m.label(m.result_shapes());
    let (then, otherwise) = (m.region(0, done), m.region(1, done));
    m.branch(holds.fold(m.bool(true), |all, one| all & one), then.with(&[]), otherwise.with(&[]));
    m.set_results(m.resume(done));
}

pub(super) fn parallel(m: &Core<'_>) {
    let op = m.op_as::<Parallel>();
    m.permit(scf::Parallel::ANY_ORDER);
    let (reductions, mut carried) = (op.reductions(m), Vec::new());
    for (kind, ty) in reductions.iter().zip(m.result_types(op)) {
        let Some(identity) = kind.identity(m, ty) else {
            return m.unsupported("a reduction without an identity");
        };
        carried.push(m.constant(identity, &m.shape(ty)));
    }
    let [lower, upper] = op.bounds(m).map(|bound| results(m, &bound.map, &bound.operands));
    let mut nest = Vec::new();
    for ([from, to], step) in op.groups(m).into_iter().zip(op.steps(m)) {
        let range =
            [combine(&lower[from], greater), combine(&upper[to], lesser), index(m, step).into()];
        let counting = Counting::in_any_order(m, range, &carried);
        carried = counting.state[1..].to_vec();
        nest.push(counting);
    }
    let counters: Vec<_> = nest.iter().map(|counting| counting.state[0].clone()).collect();
    let reduce = m.label_like(&carried);
    m.jump(m.region(0, reduce).with(&counters));
    for ((so_far, value), &kind) in carried.iter_mut().zip(m.resume(reduce)).zip(&reductions) {
        *so_far = combine(&[so_far.scalar(), value.scalar()], combination(kind));
    }
    m.set_results(nest.iter().rfold(carried, |carried, counting| counting.finish(m, &carried)));
}

fn combination<'m>(kind: Reduction) -> Combine<'m> {
    match kind {
        Reduction::AddF | Reduction::AddI => |a, b| a + b,
        Reduction::MulF | Reduction::MulI => |a, b| a * b,
        Reduction::AndI => |a, b| a & b,
        Reduction::OrI => |a, b| a | b,
        Reduction::MaximumF => Term::maximum,
        Reduction::MinimumF => Term::minimum,
        Reduction::MaxS => |a, b| greater(a, b),
        Reduction::MinS => |a, b| lesser(a, b),
        Reduction::MaxU => |a, b| a.ult(b).select(b, a),
        Reduction::MinU => |a, b| a.ult(b).select(a, b),
        Reduction::Assign => |_, b| b,
    }
}
