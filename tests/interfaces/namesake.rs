//! A user's dialect may have the name of a built-in one, and then takes its place.

use pebble_opt::ir::definition::INTEGER;
use pebble_opt::prelude::*;

define_op! {
    /// Has the name of a built-in operation, and neither its operands nor its meaning.
    pub struct Sqrt = "math.sqrt" {
        operands { lhs: one(INTEGER), rhs: one(same_as("lhs")) }
        results { result: one(same_as("lhs")) }
        .effects(Effects::None)
        .format("$lhs `,` $rhs attr-dict `:` type($lhs)")
        .meaning(|m| m.binary(|a, b| a ^ b))
    }
}

static MATH: Dialect = Dialect::new("math").ops(&[Sqrt::DEFINITION]);

fn patterns() -> Vec<Pattern> {
    vec![Pattern::new("own-sqrt", |op: Sqrt, rw| {
        rw.replace_op_with(op, arith::XOrI::new(op.lhs(rw), op.rhs(rw)));
        Ok(())
    })]
}

#[test]
fn built_in_patterns_leave_its_operations_alone() {
    let registry = pebble_opt::registry().dialect(&MATH);
    let source =
        "func.func @f(%a: i8, %b: i8) -> i8 { %r = math.sqrt %a, %b : i8  return %r : i8 }";
    let mut module = text::parse(&registry.context(), source).unwrap();
    let mut conversion = to_llvm(&llvm_types(64));
    conversion.patterns.extend(patterns());
    conversion.run(&mut module).unwrap();
    assert!(module.to_string().contains("llvm.xor %arg0, %arg1"));

    let registry = registry.patterns(PatternSet::conversion("own", |_| patterns()));
    pebble_opt::assert_patterns_correct(&registry, "math.sqrt");
}
