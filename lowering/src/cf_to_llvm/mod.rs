//! Lowers `cf` to `llvm`. The pattern for a branch also converts the arguments of its successors.

mod assert;

use pebble_conversion::{Adaptor, MatchResult, Pattern, Rewriter, TypeConverter};
use pebble_dialects::{cf, llvm};
use pebble_ir::{Attr, Op, OpKind, OpState, Type};

use crate::attributes::carry;

const BRANCHES: &str = "
    func.func @branches(%c: i1, %a: $T, %b: index) -> ($T, index) {
      %one = arith.constant 1 : $T
      cf.cond_br %c, ^left(%a, %one : $T, $T), ^right(%one, %a, %b : $T, $T, index)
    ^left(%x: $T, %y: $T):
      cf.br ^right(%x, %y, %b : $T, $T, index)
    ^right(%p: $T, %q: $T, %i: index):
      %difference = arith.subi %p, %q : $T
      return %difference, %i : $T, index
    }";

const SWITCH: &str = "
    func.func @switch(%flag: $T, %a: $T) -> $T {
      cf.switch %flag : $T, [default: ^same(%a : $T), 0: ^same(%flag : $T), -1: ^other(%a, %flag : $T, $T)]
    ^same(%x: $T):
      return %x : $T
    ^other(%y: $T, %z: $T):
      %difference = arith.subi %y, %z : $T
      return %difference : $T
    }";

const ASSERT: &str = r#"
    func.func @asserts(%c: i1, %d: i1, %a: $T) -> $T {
      cf.assert %c, "first"
      cf.assert %d, "second, with \22 and %s"
            return %a : $T
    }
    ${//|func.func private|llvm.func} @puts(${!llvm.ptr|i8}) -> i32"#;

/// The pattern must not apply to `@own`, because the module defines its own `abort`.
const OWN_ABORT: &str = r#"
    func.func @own(%c: i1) {
      cf.assert %c, "fails"
      return
    }
    ${func.func|llvm.func} @abort() { ${return|llvm.return} }"#;

/// The patterns of `--convert-cf-to-llvm`.
pub fn patterns(types: &TypeConverter) -> Vec<Pattern> {
    crate::function_scoped([
        Pattern::converting("br-to-llvm", types, lower_br)
            .generates([llvm::Br::NAME])
            .example(BRANCHES),
        Pattern::converting("cond-br-to-llvm", types, lower_cond_br)
            .generates([llvm::CondBr::NAME])
            .example(BRANCHES),
        Pattern::converting("switch-to-llvm", types, lower_switch)
            .generates([llvm::Switch::NAME])
            .example(SWITCH),
        Pattern::converting("cf-assert-to-llvm", types, assert::lower)
            .generates(assert::GENERATED)
            .example(ASSERT)
            .example(OWN_ABORT),
    ])
}

fn lower_br(op: cf::Br, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let state = llvm::Br::new(operands.all(), op.dest(rw));
    let state = carry::<llvm::Br>(rw, state, rw.attributes(op))?;
    replace_branch(rw, op.op(), state)
}

fn lower_cond_br(op: cf::CondBr, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let [if_true, if_false] = [1, 2].map(|group| operands.range(rw.operand_range(op, group)));
    let mut state =
        llvm::CondBr::new(operands[0], if_true, if_false, op.true_dest(rw), op.false_dest(rw));
    if let Some(weights) = op.branch_weights(rw).filter(|weights| !weights.is_empty()) {
        state = state.with("branch_weights", rw.dense_array_attr(Type::I32, weights));
    }
    let state = carry::<llvm::CondBr>(rw, state, rw.attributes(op))?;
    replace_branch(rw, op.op(), state)
}

fn lower_switch(op: cf::Switch, operands: &Adaptor, rw: &mut Rewriter<'_>) -> MatchResult {
    let (flag, passed) = (operands[0], rw.operand_range(op, 2));
    // The flag converts to a signless type, so the case values must be converted too.
    let ty = rw.type_of(flag);
    let (mut values, mut sizes, mut start) = (Vec::<Attr>::new(), Vec::new(), passed.start);
    for (value, (_, arguments)) in op.cases(rw) {
        values.push(rw.wide_int_attr(ty, value.clone()));
        sizes.push(operands.range(start..start + arguments.len()).len() as i64);
        start += arguments.len();
    }
    let state = llvm::Switch::new(
        flag,
        operands.range(rw.operand_range(op, 1)),
        operands.range(passed),
        (!values.is_empty())
            .then(|| rw.dense_attr(rw.vector_type(values.len() as u64, ty), &values)),
        rw.dense_array_attr(Type::I32, &sizes),
        op.default_dest(rw),
        op.case_dests(rw),
    );
    replace_branch(rw, op.op(), state)
}

#[inline]
fn replace_branch(rw: &mut Rewriter<'_>, op: Op, state: OpState) -> MatchResult {
    for index in 0..rw.successors(op).len() {
        rw.convert_block(rw.successors(op)[index])?;
    }
    rw.replace_op_with(op, state);
    Ok(())
}
