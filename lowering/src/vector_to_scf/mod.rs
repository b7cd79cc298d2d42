//! Turns the `vector.print` of a vector into a loop that prints each lane.

use pebble_conversion::{MatchResult, PassDef, Pattern, Rewriter, TypeConverter, function_pass_fn};
use pebble_dialects::arith::{self, CmpI, CmpIPredicate, ExtSI, ExtUI, SubI};
use pebble_dialects::memref::Mixed;
use pebble_dialects::scf::{For, If, Yield};
use pebble_dialects::vector::{BitCast, Extract, Print, Punctuation};
use pebble_ir::{Dimension, OpKind, Signedness, Type, TypeKind, Value};

use crate::vector_to_llvm::{NO_EFFECT, greedy, refuse_several_dimensions, require_one_dimension};

pub(crate) const PASSES: &[PassDef] = &[PassDef::new(
    "convert-vector-to-scf",
    "Print each vector of one dimension with a loop",
    |_, setup| {
        let driver = greedy(patterns(&TypeConverter::new()), setup);
        Ok(function_pass_fn(move |module, run| {
            driver.run_on(module, &run.roots);
            let is_print = |op| module.is::<Print>(op);
            refuse_several_dimensions(module, &run.roots, is_print, "convert-vector-to-scf")
        }))
    },
)
.options(&[
    ("full-unroll", NO_EFFECT),
    ("lower-scalable", NO_EFFECT),
    ("lower-tensors", NO_EFFECT),
    ("target-rank", NO_EFFECT),
])];

/// The pattern that prints a vector of rank 0 or 1, using `scf` and `arith`.
pub fn patterns(_types: &TypeConverter) -> Vec<Pattern> {
    let print = Pattern::new("print-vector-in-loop", print_in_loop)
        .recursive()
        .generates([Print::NAME, Extract::NAME, BitCast::NAME, For::NAME, If::NAME, Yield::NAME])
        .generates([arith::Constant::NAME, SubI::NAME, CmpI::NAME, ExtSI::NAME, ExtUI::NAME])
        .example(
            "func.func @f(%a: vector<2xi1>, %b: vector<1xsi2>, %c: vector<ui2>, %d: vector<1xi2>) {
               vector.print %a : vector<2xi1>
               vector.print %b : vector<1xsi2> punctuation <comma>
               vector.print %c : vector<ui2> punctuation <no_punctuation>
               vector.print %d : vector<1xi2>
               return
             }",
        )
        .example(
            "func.func @f() {
               %bytes = arith.constant dense<[-1, 2]> : vector<2xi8>
               %floats = arith.constant dense<[0.5, -2.0, 3.0]> : vector<3xf16>
               vector.print %bytes : vector<2xi8>
               vector.print %floats : vector<3xf16>
               return
             }",
        );
    crate::function_scoped([print])
}

fn print_in_loop(op: Print, rw: &mut Rewriter<'_>) -> MatchResult {
    require_one_dimension(rw, op.op())?;
    let source = op.source(rw).ok_or("it prints no value")?;
    let (length, rank) = match rw.shape(rw.type_of(source)).ok_or("it prints a scalar")? {
        [] => (1, 0),
        &[Dimension::Fixed(length)] => (length, 1),
        _ => return Err("its vector is scalable".into()),
    };
    if length.ilog2() + 1 >= rw.index_width() {
        return Err("its number of lanes does not fit in an index".into());
    }
    let vector = with_whole_lanes(rw, source);
    let [first, end, step] =
        [0, length as i64, 1].map(|it| arith::int_constant(rw, Type::INDEX, it));
    let last = rw.value(SubI::new(end, step));
    print(rw, None, Punctuation::Open);
    let (each_lane, body) = For::build(rw, first, end, step, &[]);
    print(rw, None, Punctuation::Close);
    let ending = op.punctuation(rw);
    print(rw, None, ending);

    rw.go_to_end(body);
    let counter = each_lane.counter(rw);
    let lane = rw.value(Extract::at(rw, vector, &vec![Mixed::Dynamic(counter); rank]));
    print(rw, Some(lane), Punctuation::None);
    let has_next = rw.value(CmpI::new(counter, last, CmpIPredicate::Ult));
    let choice = If::assume(rw.create(If::new(has_next)));
    rw.create(Yield::new(&[]));
    let then = rw.append_block(choice.then_region(rw), &[]);
    rw.go_to_end(then);
    print(rw, None, Punctuation::Comma);
    rw.create(Yield::new(&[]));
    rw.erase_op(op);
    Ok(())
}

fn print(rw: &mut Rewriter<'_>, value: Option<Value>, punctuation: Punctuation) {
    rw.create(Print::new(value).with("punctuation", punctuation));
}

/// Extends the integer lanes of `vector` to a power-of-two number of bytes, which does not change
/// the printed values. LLVM's back ends handle a dynamic index poorly for other widths.
fn with_whole_lanes(rw: &mut Rewriter<'_>, vector: Value) -> Value {
    let ty = rw.type_of(vector);
    let TypeKind::Integer(width @ 1..=64, sign) = *rw.type_kind(rw.element_type(ty)) else {
        return vector;
    };
    let whole = width.max(8).next_power_of_two();
    if whole == width {
        return vector;
    }
    let of = |rw: &Rewriter<'_>, width, sign| {
        rw.with_element_type(ty, rw.intern_type(TypeKind::Integer(width, sign)))
    };
    let with_sign = |rw: &mut Rewriter<'_>, value, width, new| match sign {
        Signedness::Signless => value,
        _ => rw.value(BitCast::new(value).result(of(rw, width, new))),
    };
    let signless = with_sign(rw, vector, width, Signedness::Signless);
    let extend = if width == 1 || sign == Signedness::Unsigned { ExtUI::new } else { ExtSI::new };
    let extended = rw.value(extend(signless).result(of(rw, whole, Signedness::Signless)));
    with_sign(rw, extended, whole, sign)
}
