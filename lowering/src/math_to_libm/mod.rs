//! Lowers `math` to calls of the C library.
//!
//! Vectors are computed one element at a time, and 16-bit floats are widened to `f32` for the call.

pub(crate) mod elements;

use elements::Elements;
use pebble_conversion::{ConversionTarget, MatchResult, PassDef, Pattern, Rewriter, TypeConverter};
use pebble_dialects::{arith, func, llvm, math};
use pebble_ir::{Attr, Module, Op, OpDef, OpKind, Type, Value};

use crate::func_to_llvm::library;
use crate::passes::partial;

pub(crate) const PASSES: &[PassDef] = &[PassDef::new(
    "convert-math-to-libm",
    "Lower math to calls of the C library",
    |options, setup| {
        let legal = ["arith", "builtin", "func", "vector", llvm::Call::NAME];
        let target = legal.into_iter().fold(ConversionTarget::new(), ConversionTarget::legal);
        let target = target.dynamic("math", is_changed_by_widening).function_scoped();
        partial(target, &[setup.registry.find_patterns("math-to-libm")?], options, setup)
    },
)];

macro_rules! definitions {
    ($($op:ident)*) => { &[$(math::$op::DEFINITION),*] };
}

static WITH_INTRINSICS: &[&OpDef] = definitions! {
    AbsF Ceil Floor Trunc Round RoundEven Sqrt Rsqrt Fma PowF Exp Exp2 ExpM1 Log Log2 Log10 Log1p
    Sin Cos Tan Asin Acos Atan Atan2 Sinh Cosh Tanh
};
static WITHOUT_INTRINSICS: &[&OpDef] = definitions!(Asinh Acosh Atanh Cbrt Erf Erfc);

/// The dialect in which to declare a library function that the module does not declare yet.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Declared {
    InFunc,
    InLlvm,
}

/// The patterns of `--convert-math-to-libm`. They do not change types.
pub fn patterns(_types: &TypeConverter) -> Vec<Pattern> {
    let all = WITH_INTRINSICS.iter().chain(WITHOUT_INTRINSICS);
    crate::function_scoped(all.map(|it| pattern(it, "libm", Declared::InFunc)).map(|it| {
        match it.root() {
            // All the patterns share their code, so one vector example covers them.
            math::Exp::NAME => it.example(ROWS),
            "math.expm1" | "math.log1p" | "math.rsqrt" => it.without_solver(),
            _ => it,
        }
    }))
}

const ROWS: &str = "func.func @f(%a: vector<2x3xf32>) -> vector<2x3xf32> {
  %r = math.exp %a : vector<2x3xf32>
  return %r : vector<2x3xf32>
}";

/// The patterns for the ops that have no LLVM intrinsic. A conversion to `llvm` needs these.
pub(crate) fn without_intrinsics() -> impl Iterator<Item = Pattern> {
    WITHOUT_INTRINSICS.iter().map(|it| pattern(it, "llvm-call", Declared::InLlvm))
}

fn pattern(definition: &'static OpDef, goal: &str, declared: Declared) -> Pattern {
    let function = match definition.name.trim_start_matches("math.") {
        "absf" => "fabs",
        "powf" => "pow",
        same => same,
    };
    let name = format!("{}-to-{goal}", definition.name.replace('.', "-"));
    let calls = match declared {
        Declared::InFunc => [func::Func::NAME, func::Call::NAME],
        Declared::InLlvm => [llvm::Func::NAME, llvm::Call::NAME],
    };
    Pattern::untyped(name, definition.name, None, move |op, _, rw| {
        lower(op, function, declared, rw)
    })
    .generates(calls)
    .generates([func::Call::NAME, arith::ExtF::NAME, arith::TruncF::NAME])
    .generates(Elements::GENERATED)
}

/// Whether computing `op` in `f32`, as MLIR does, would change its result. `fma` would round twice,
/// and `absf` could change the payload of a NaN and set its sign. Such ops are left to be lowered
/// to intrinsics.
fn is_changed_by_widening(module: &Module, op: Op) -> bool {
    let is_narrow = |ty| matches!(module.element_type(ty), Type::F16 | Type::BF16);
    (module.is::<math::AbsF>(op) || module.is::<math::Fma>(op))
        && module.operand_types(op).all(is_narrow)
}

fn lower(op: Op, function: &str, declared: Declared, rw: &mut Rewriter<'_>) -> MatchResult {
    let ty = rw.type_of(rw.result(op, 0));
    let element = rw.element_type(ty);
    let (wide, suffix) = match element {
        _ if is_changed_by_widening(rw, op) => {
            return Err("computing it in f32 would change its result".into());
        }
        Type::F64 => (Type::F64, ""),
        Type::F32 | Type::F16 | Type::BF16 => (Type::F32, "f"),
        _ => return Err(format!("Pebble knows no C function for {}", rw.show_type(element)).into()),
    };
    let elements = Elements::of(rw, ty)?;
    let (function, operands) = (format!("{function}{suffix}"), rw.operands(op).to_vec());
    if declared == Declared::InFunc {
        declare_in_func(rw, op, &function, wide);
    }
    let on_scalars = |rw: &mut Rewriter<'_>, mut scalars: Vec<Value>| {
        if element != wide {
            scalars.iter_mut().for_each(|it| *it = rw.value(arith::ExtF::new(*it).result(wide)));
        }
        let result =
            library::call(rw, op, &function, &scalars, Some(wide))?.expect("it has a result");
        let narrowed =
            (element != wide).then(|| rw.value(arith::TruncF::new(result).result(element)));
        Ok(narrowed.unwrap_or(result))
    };
    let result = elements.map(rw, &operands, on_scalars)?;
    rw.replace_op(op, &[result]);
    Ok(())
}

/// Declares `function` as MLIR does, unless the module already has a symbol of that name.
fn declare_in_func(rw: &mut Rewriter<'_>, user: Op, function: &str, ty: Type) {
    let (name, inputs) = (rw.name(function), vec![ty; rw.operands(user).len()]);
    rw.declare_symbol(user, name, |rw| {
        let pure = rw.dictionary_attr(vec![(rw.name("llvm.readnone"), Attr::UNIT)]);
        let state = func::Func::new(name, rw.function_type(&inputs, &[ty]));
        rw.create(state.with("sym_visibility", rw.name("private")).attributes(pure))
    });
}
