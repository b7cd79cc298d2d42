//! Lowering a type as a stage of its own, and the rewriter's conveniences.

use pebble_opt::ir::meaning::Environment;
use pebble_opt::ir::verify;
use pebble_opt::lowering::structural;
use pebble_opt::prelude::*;
use pebble_opt::refine::Validator;

use super::parse;

/// A `vector<2xi3>` goes through each operation of `func`, `cf` and `scf` that hands values on.
const PAIRS: &str = "
    func.func private @choose(%c: i1, %a: vector<2xi3> {llvm.noundef}, %n: i3 {llvm.noundef}, %b: vector<2xi3>) -> (vector<2xi3>, i3) {
      cf.cond_br %c, ^done(%a, %n : vector<2xi3>, i3), ^other(%b : vector<2xi3>)
    ^other(%x: vector<2xi3>):
      cf.switch %n : i3, [default: ^done(%x, %n : vector<2xi3>, i3), 1: ^last(%a : vector<2xi3>), 2: ^last(%x : vector<2xi3>)]
    ^last(%y: vector<2xi3>):
      cf.br ^done(%y, %n : vector<2xi3>, i3)
    ^done(%r: vector<2xi3>, %m: i3):
      return %r, %m : vector<2xi3>, i3
    }
    func.func @f(%c: i1, %n: i3) -> (i3, i3) {
      %zero = arith.constant 0 : i3
      %one = arith.constant 1 : i3
      %a = arith.constant dense<[1, 2]> : vector<2xi3>
      %b = arith.constant dense<[3, 0]> : vector<2xi3>
      %loop:2 = scf.for %i = %zero to %n step %one iter_args(%x = %a, %y = %b) -> (vector<2xi3>, vector<2xi3>) : i3 {
        scf.yield %y, %x : vector<2xi3>, vector<2xi3>
      }
      %either = scf.if %c -> vector<2xi3> { scf.yield %loop#0 : vector<2xi3> } else { scf.yield %b : vector<2xi3> }
      %last:2 = scf.while (%x = %either, %more = %c) : (vector<2xi3>, i1) -> (vector<2xi3>, i3) {
        scf.condition(%more) %x, %n : vector<2xi3>, i3
      } do {
      ^body(%x: vector<2xi3>, %m: i3):
        %no = arith.constant false
        scf.yield %loop#1, %no : vector<2xi3>, i1
      }
      %choose = func.constant @choose : (i1, vector<2xi3>, i3, vector<2xi3>) -> (vector<2xi3>, i3)
      %p:2 = func.call_indirect %choose(%c, %last#0, %n, %a) : (i1, vector<2xi3>, i3, vector<2xi3>) -> (vector<2xi3>, i3)
      %q:2 = call @choose(%c, %p#0, %p#1, %either) : (i1, vector<2xi3>, i3, vector<2xi3>) -> (vector<2xi3>, i3)
      %lane = arith.constant 1 : i32
      %r = llvm.extractelement %q#0[%lane : i32] : vector<2xi3>
      return %r, %q#1 : i3, i3
    }";

fn split_pairs() -> Conversion {
    let types = TypeConverter::new()
        .rule(|_, cx, ty| cx.shape(ty).map(|_| [cx.element_type(ty); 2].into()));
    let mut patterns = structural::patterns(&types);
    patterns.push(Pattern::converting("split-constant", &types, |op: arith::Constant, _, rw| {
        let elements: Vec<Attr> =
            rw.dense_elements(op.value(rw)).ok_or("it is a scalar")?.collect();
        let values: Vec<Value> = elements.into_iter().map(|it| arith::constant(rw, it)).collect();
        rw.replace_op_split(op, &values)
    }));
    patterns.push(Pattern::converting(
        "second-lane",
        &types,
        |op: llvm::ExtractElement, operands, rw| {
            rw.replace_op(op, &operands.get(0)[1..]);
            Ok(())
        },
    ));
    let is_scalar = |m: &Module, op| m.result_types(op).all(|ty| m.shape(ty).is_none());
    let target = structural::legal_when_converted(
        ConversionTarget::new().dynamic("arith", is_scalar),
        &types,
    );
    Conversion::new(Mode::Full, target, patterns)
}

#[test]
fn one_value_becomes_two_in_calls_branches_and_loops() {
    let before = parse(PAIRS);
    let mut after = before.clone();
    split_pairs()
        .run(&mut after)
        .unwrap_or_else(|error| panic!("{:?}", error.diagnostics(&before)));
    verify(&after).unwrap();
    let text = after.to_string();
    assert!(!text.contains("vector") && text.contains("scf.while"), "{text}");
    assert!(text.contains("%arg2: i3, %arg3: i3 {llvm.noundef}"), "{text}");
    let validation = Validator::new(Environment::default()).compare(&before, &after);
    assert!(
        validation.functions.iter().any(|(name, verdict)| name == "f" && verdict.is_valid()),
        "{validation}"
    );
}

#[test]
fn a_type_that_an_op_cannot_take_is_refused() {
    let mut module = parse("func.func @f(%c: i1) { scf.if %c {} return }");
    let types = TypeConverter::new().rule(|_, _, ty| (ty == Type::I1).then(|| Type::I8.into()));
    let target = structural::legal_when_converted(ConversionTarget::new(), &types);
    let error = Conversion::new(Mode::Full, target, structural::patterns(&types))
        .run(&mut module)
        .unwrap_err();
    assert!(format!("{error:?}").contains("its 'condition' cannot be i8"), "{error:?}");
}

#[test]
fn erasing_through_a_builder_waits_for_the_end_too() {
    fn erase(builder: &mut Builder<'_>, op: Op) {
        builder.erase_op(op);
    }
    let pattern = Pattern::new("drop-assert", |op: cf::Assert, rw| {
        erase(rw, op.op());
        assert!(rw.is_replaced(op) && rw.is_live(op));
        // The insertion point is still good.
        arith::int_constant(rw, rw.type_of(op.condition(rw)), 0);
        Ok(())
    });
    let mut module = parse(r#"func.func @f(%c: i1) { cf.assert %c, "" return }"#);
    let target = ConversionTarget::new().illegal("cf").otherwise_legal();
    Conversion::new(Mode::Full, target, vec![pattern]).run(&mut module).unwrap();
    assert_eq!(
        module.to_string(),
        parse("func.func @f(%c: i1) { %no = arith.constant false return }").to_string()
    );
}

#[test]
fn a_closure_is_a_pass_and_setters_keep_segments_right() {
    let pass = PassDef::new("pass-condition", "", |_, _| {
        Ok(pass_fn(|module, _| {
            let branch: cf::CondBr =
                module.walk(module.root()).find_map(|op| module.cast(op)).unwrap();
            let (condition, b) = (branch.condition(module), &mut Builder::before(module, branch));
            b.add_argument(branch.true_dest(b), b.type_of(condition), b.location(branch));
            b.edit(branch).true_operands(&[condition]).branch_weights(Some(&[3, 1]));
            Ok(())
        }))
    });
    let mut module = parse("func.func @f(%c: i1) { cf.cond_br %c, ^a, ^b ^a: return ^b: return }");
    pebble_opt::registry().pass(pass).run(&mut module, "pass-condition").unwrap();
    assert!(
        module.to_string().contains("cf.cond_br %arg0 weights([3, 1]), ^bb1(%arg0 : i1), ^bb2"),
        "{module}"
    );
}
