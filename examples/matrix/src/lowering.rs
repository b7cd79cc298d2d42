//! Lowers tensors to loops over buffers, and those to `llvm`.

use pebble_opt::conversion::Mismatch;
use pebble_opt::ir::TypeKind;
use pebble_opt::prelude::*;

use crate::dialect::{Add, Mul, Of, Print, Transpose, size};

/// A matrix of a known size becomes a buffer. Any other tensor has no conversion.
fn buffers() -> TypeConverter {
    TypeConverter::new().rule(|_, cx, ty| {
        let TypeKind::Tensor { shape, element, .. } = cx.type_kind(ty) else { return None };
        Some(size(cx, ty).map(|_| cx.memref_type(shape.as_deref(), *element)).into())
    })
}

fn size_of(m: &Module, buffer: Value) -> [i64; 2] {
    size(m, m.type_of(buffer)).expect("a buffer has a size").map(|it| it as i64)
}

/// Replaces the result of `op` with a new buffer. It is on the stack, so nothing has to free it.
fn result_buffer(op: Op, rw: &mut Rewriter) -> Result<Value, Mismatch> {
    let ty = rw.converted_result_type(op)?;
    let buffer = rw.value(memref::Alloca::new(&[], &[]).result(ty));
    rw.replace_op(op, &[buffer]);
    Ok(buffer)
}

/// Lowers `op` to two loops that store what `element` computes for each row and column.
fn fill(
    op: Op,
    rw: &mut Rewriter,
    element: impl FnOnce(&mut Rewriter, Value, Value) -> Value,
) -> MatchResult {
    let result = result_buffer(op, rw)?;
    affine::nest(rw, &size_of(rw, result), |rw, at| {
        let value = element(rw, at[0], at[1]);
        affine::store(rw, value, result, at);
    });
    Ok(())
}

fn lower_transpose(op: Transpose, args: &Adaptor, rw: &mut Rewriter) -> MatchResult {
    fill(op.into(), rw, |rw, i, j| affine::load(rw, args[0], &[j, i]))
}

fn lower_add(op: Add, args: &Adaptor, rw: &mut Rewriter) -> MatchResult {
    fill(op.into(), rw, |rw, i, j| {
        let [a, b] = [args[0], args[1]].map(|it| affine::load(rw, it, &[i, j]));
        rw.value(arith::AddI::new(a, b))
    })
}

fn lower_mul(op: Mul, args: &Adaptor, rw: &mut Rewriter) -> MatchResult {
    let result = result_buffer(op.into(), rw)?;
    let ([rows, columns], [_, inner]) = (size_of(rw, result), size_of(rw, args[0]));
    let zero = arith::int_constant(rw, rw.element_type(rw.type_of(op.result(rw))), 0);
    affine::nest(rw, &[rows, columns], |rw, at| {
        affine::store(rw, zero, result, at);
        affine::nest(rw, &[inner], |rw, k| {
            let a = affine::load(rw, args[0], &[at[0], k[0]]);
            let b = affine::load(rw, args[1], &[k[0], at[1]]);
            let (sum, product) = (affine::load(rw, result, at), rw.value(arith::MulI::new(a, b)));
            let sum = rw.value(arith::AddI::new(sum, product));
            affine::store(rw, sum, result, at);
        });
    });
    Ok(())
}

fn lower_of(op: Of, args: &Adaptor, rw: &mut Rewriter) -> MatchResult {
    let result = result_buffer(op.into(), rw)?;
    let [rows, columns] = size_of(rw, result);
    for place in 0..rows * columns {
        let at =
            [place / columns, place % columns].map(|it| arith::int_constant(rw, Type::INDEX, it));
        affine::store(rw, args[place as usize], result, &at);
    }
    Ok(())
}

fn print_buffer(op: Print, args: &Adaptor, rw: &mut Rewriter) -> MatchResult {
    if args[0] == op.input(rw) {
        return Err("it prints a buffer already".into());
    }
    rw.replace_op_with(op, Print::new(args[0]));
    Ok(())
}

fn lower_print(op: Print, rw: &mut Rewriter) -> MatchResult {
    let buffer = Some(op.input(rw)).filter(|&it| memref::is_memref(rw, rw.type_of(it)));
    let buffer = buffer.ok_or("it prints a tensor; run --convert-mat-to-affine first")?;
    let [rows, columns] = size_of(rw, buffer);
    let ty = rw.vector_type(columns as u64, memref::MemRefType::of_value(rw, buffer).element);
    affine::nest(rw, &[rows], |rw, row| {
        let mut element = |column| {
            let column = arith::int_constant(rw, Type::INDEX, column);
            affine::load(rw, buffer, &[row[0], column])
        };
        let elements: Vec<Value> = (0..columns).map(&mut element).collect();
        let line = rw.value(vector::FromElements::new(&elements).result(ty));
        rw.create(vector::Print::new(Some(line)));
    });
    rw.erase_op(op);
    Ok(())
}

const ON_TENSORS: &str = "func.func @f(%a: $T, %b: $T, %c: $T) {
  %x = mat.of %a, %b, %c, %c, %a, %a : tensor<2x3x$T>
  %y = mat.of %c, %a, %b : tensor<3x1x$T>
  %column = mat.mul %x, %y : (tensor<2x3x$T>, tensor<3x1x$T>) -> tensor<2x1x$T>
  %other = mat.of %b, %c : tensor<1x2x$T>
  %row = mat.transpose %column : (tensor<2x1x$T>) -> tensor<1x2x$T>
  %sum = mat.add %row, %other : (tensor<1x2x$T>, tensor<1x2x$T>) -> tensor<1x2x$T>
  mat.print %sum : tensor<1x2x$T>
  return
}";

const ON_BUFFERS: &str =
    "memref.global constant @x : memref<2x3xi8> = dense<[[1, 2, 3], [4, 5, -6]]>
func.func @f() {
  %x = memref.get_global @x : memref<2x3xi8>
  mat.print %x : memref<2x3xi8>
  return
}";

pub fn loop_patterns() -> Vec<Pattern> {
    let types = &buffers().function_scoped();
    let patterns = [
        Pattern::converting("of-to-stores", types, lower_of),
        Pattern::converting("add-to-loops", types, lower_add),
        Pattern::converting("mul-to-loops", types, lower_mul),
        Pattern::converting("transpose-to-loops", types, lower_transpose),
        Pattern::converting("print-buffer", types, print_buffer),
    ];
    patterns.map(|it| it.example(ON_TENSORS).function_scoped()).into()
}

pub fn print_pattern() -> Pattern {
    Pattern::new("print-to-vector", lower_print).example(ON_BUFFERS).function_scoped()
}

/// A partial conversion: `mat.print` stays, and so does all that is not `mat`.
pub fn to_affine() -> Conversion {
    let target = ["affine", "arith", "memref"]
        .into_iter()
        .fold(ConversionTarget::new(), ConversionTarget::legal);
    let target = target
        .illegal("mat")
        .dynamic(Print::NAME, |m, op| memref::is_memref(m, m.type_of(m.operands(op)[0])))
        .advice(|_, _| Some("a size is unknown or wrong; --inline --canonicalize infers sizes"))
        .function_scoped();
    Conversion::new(Mode::Partial, target, loop_patterns())
}

/// A full conversion: only `llvm` stays.
pub fn to_llvm() -> Conversion {
    let mut conversion = pebble_opt::lowering::to_llvm(&llvm_types(64));
    conversion.patterns.push(print_pattern());
    conversion
}
