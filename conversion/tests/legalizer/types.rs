//! Type conversion: adaptors, block signatures, casts and materializations.

use pebble_conversion::{Conversion, Converted, Mode, Pattern, TypeConverter, ValueList};
use pebble_ir::{Module, Op, OpKind, OpState, Type};

use crate::dialect::*;

fn i8_becomes<const N: usize>(types: [Type; N]) -> TypeConverter {
    TypeConverter::new().rule(move |_, _, ty| (ty == Type::I8).then(|| types.into()))
}

/// One `t.b` for each value that the operand of a `t.a` becomes.
fn a_to_bs(types: &TypeConverter) -> Pattern {
    Pattern::converting("a-to-bs", types, |op: A, operands, rw| {
        let parts: ValueList = operands.get(0).iter().map(|&part| rw.value(B::new(part))).collect();
        rw.replace_op_n(op, [parts]);
        Ok(())
    })
}

fn has_no_i8(module: &Module, op: Op) -> bool {
    let entries = module.regions(op).iter().filter_map(|&region| module.first_block(region));
    let arguments = entries.flat_map(|entry| module.argument_types(entry));
    module.operand_types(op).chain(arguments).all(|ty| ty != Type::I8)
}

/// Converts the signatures and terminators too.
fn throughout(types: &TypeConverter) -> Conversion {
    let entry = Pattern::converting("entry", types, |op: Scope, _, rw| {
        let entry = rw.first_block(op.body(rw)).unwrap();
        rw.convert_block(entry)
    });
    let branch = Pattern::converting("branch", types, |op: Br, operands, rw| {
        let dest = op.dest(rw);
        rw.convert_block(dest)?;
        rw.replace_op_with(op, Br::new(operands.all(), dest));
        Ok(())
    });
    let end = Pattern::converting("end", types, |op: End, operands, rw| {
        rw.replace_op_with(op, End::new(operands.all()));
        Ok(())
    });
    let structure = [Scope::NAME, Br::NAME, End::NAME].into_iter();
    let target = structure.fold(target(&["t.b"]), |target, name| target.dynamic(name, has_no_i8));
    Conversion::new(Mode::Full, target, vec![a_to_bs(types), entry, branch, end])
}

const TWO_WAYS_IN: &str = "%0 = t.a %x : i8
    t.br ^join(%0 : i8)
  ^unreachable:
    t.br ^join(%x : i8)
  ^join(%y: i8):
    t.end %y : i8";

fn converted(types: &TypeConverter) -> String {
    let mut module = scope(TWO_WAYS_IN);
    throughout(types).run(&mut module).unwrap();
    assert!(!names(&module).contains("cast"));
    module.to_string()
}

#[test]
fn one_type_becomes_one() {
    assert_has(&converted(&i8_becomes([Type::I32])), "^bb2(%1: i32)");
}

#[test]
fn one_type_becomes_two_and_a_block_is_converted_once_for_all_its_branches() {
    let text = converted(&i8_becomes([Type::I16, Type::I32]));
    assert_has(&text, "^bb2(%2: i16, %3: i32)");
    assert_has(&text, "t.br ^bb2(%0, %1 : i16, i32)");
    assert_has(&text, "t.br ^bb2(%arg0, %arg1 : i16, i32)");
}

#[test]
fn one_type_becomes_none() {
    assert!(!converted(&i8_becomes([])).contains('%'));
}

#[test]
fn the_order_of_blocks_in_the_text_does_not_matter() {
    let blocks = ["^p(%p: i8): %0 = t.a %p : i8 t.br ^q", "^q: %1 = t.a %0 : i8 t.end %1 : i8"];
    for [first, second] in [blocks, [blocks[1], blocks[0]]] {
        let mut module = scope(&format!("t.br ^p(%x : i8)\n{first}\n{second}"));
        throughout(&i8_becomes([Type::I16, Type::I32])).run(&mut module).unwrap();
        assert_eq!(names(&module).replace("br", "").matches('b').count(), 4);
    }
}

#[test]
fn casts_survive_a_partial_conversion_only_where_converted_code_meets_the_rest() {
    let mut module = chain("a a c");
    let conversion =
        Conversion::new(Mode::Partial, target(&["t.b"]), vec![a_to_bs(&i8_becomes([Type::I32]))]);
    assert_eq!(conversion.run(&mut module).unwrap().casts.len(), 2);
    assert_eq!(names(&module), "unrealized_conversion_cast b b unrealized_conversion_cast c");
}

#[test]
fn a_live_cast_fails_a_full_conversion_and_is_explained() {
    let errors =
        errors(&full(&["t.b", "t.c"], [a_to_bs(&i8_becomes([Type::I32]))]), &mut chain("a c"));
    assert_has(
        &errors,
        "a cast from i8 to i32 remains: a block argument gives i8, but 't.b' needs i32",
    );
    assert_has(&errors, "a cast from i32 to i8 remains: 't.b' gives i32, but 't.c' needs i8");
}

#[test]
fn materializations_take_the_place_of_casts() {
    let make = |b: &mut pebble_ir::Builder<'_>, name: &str, inputs: &[_], ty| {
        let parts = pebble_ir::OpParts::new(b.intern_op_name(name), b.current_location());
        let (parts, point) =
            (pebble_ir::OpParts { operands: inputs, result_types: &[ty], ..parts }, b.point());
        let op = b.create_op(&parts, Some(point));
        b.result(op, 0)
    };
    let types = i8_becomes([Type::I32])
        .target_materialization(move |b, inputs, types| {
            Some([make(b, "u.widen", inputs, types[0])][..].into())
        })
        .source_materialization(move |b, inputs, ty| Some(make(b, "u.narrow", inputs, ty)));
    let mut module = chain("a a c");
    full(&["t.b", "t.c"], [a_to_bs(&types)]).run(&mut module).unwrap();
    assert_eq!(names(&module), "widen b b narrow c");
}

#[test]
fn a_branch_that_stays_is_made_to_fit_a_converted_block() {
    let mut conversion = throughout(&i8_becomes([Type::I32]));
    conversion.mode = Mode::Partial;
    conversion.target = conversion
        .target
        .dynamic("t.br", |module, op| has_no_i8(module, op) || module.attr(op, "stays").is_some());
    let mut module = scope(&TWO_WAYS_IN.replace("(%x : i8)", "(%x : i8) {stays}"));
    conversion.run(&mut module).unwrap();
    assert_eq!(names(&module), "b br br");
    assert_has(&module.to_string(), "t.br ^bb2(%arg0 : i32) {stays}");
}

#[test]
fn a_type_without_a_conversion_is_named() {
    let types = TypeConverter::new().rule(|_, _, _| Some(Converted::Fails));
    let errors = errors(&full(&["t.b"], [a_to_bs(&types)]), &mut chain("a"));
    assert_has(&errors, "operand 0 has the type i8, which has no conversion");
}

#[test]
fn a_pattern_for_one_value_is_refused_an_operand_that_became_two() {
    let single = Pattern::converting(
        "single",
        &i8_becomes([Type::I16, Type::I16]),
        |op: A, operands, rw| {
            rw.replace_op_with(op, OpState::new(B::DEFINITION).operands(&[operands[0]]));
            Ok(())
        },
    );
    assert_has(&errors(&full(&["t.b"], [single]), &mut chain("a")), "operand 0 became 2 values");
}

#[test]
fn a_whole_region_can_be_converted_before_its_branches() {
    let types = i8_becomes([Type::I16, Type::I32]);
    let mut conversion = throughout(&types);
    let region = Pattern::converting("region", &types, |op: Scope, _, rw| {
        rw.convert_region(op.body(rw))?;
        assert!(
            rw.child_blocks(op).flat_map(|block| rw.argument_types(block)).all(|ty| ty != Type::I8)
        );
        Ok(())
    });
    conversion.patterns.push(region.benefit(2));
    let mut module = scope(TWO_WAYS_IN);
    conversion.run(&mut module).unwrap();
    assert_eq!(module.to_string(), converted(&types));
}
