//! Casts. Each needs its result type: `ZExt::new(input).result(ty)`.

use pebble_ir::definition::{Effects, Optional, UnitAttr};
use pebble_ir::meaning::Term;
use pebble_ir::{Diagnostic, Module, Op, define_op};

use super::attributes::{Dereferenceable, Overflow};
use super::flags::{unless_broken, unless_wrapped};
use super::fold;

use super::syntax::pointers;
use super::type_rules::{FLOATS, INTS, NON_AGGREGATE, PTRS, lane};
use super::types::{address_space, as_vector, is_ptr};

const PLAIN: &str = "$input attr-dict `:` type($input) `to` type($result)";
const NON_NEGATIVE: &str =
    "(`nneg` $nonNeg^)? $input attr-dict `:` type($input) `to` type($result)";

macro_rules! cast {
    ($(#[doc = $doc:expr])* $op:ident = $name:literal, $from:ident to $to:ident $($rest:tt)*) => {
        define_op! {
            $(#[doc = $doc])*
            pub struct $op = $name {
                operands { input: one($from) }
                results { result: one($to) }
                $($rest)*
                .effects(Effects::None)
            }
        }
    };
}

cast! {
    /// Sign-extends an integer.
    SExt = "llvm.sext", INTS to INTS
    .format(PLAIN)
    .verify(verify_extension)
    .meaning(|m| m.unary(|a| a.sext(m.result_sort().width())))
}

cast! {
    /// Zero-extends an integer. With `nneg`, the result is poison if the operand is negative.
    ZExt = "llvm.zext", INTS to INTS
    options { non_neg("nonNeg"): UnitAttr }
    .modelled(&["nonNeg"])
    .format(NON_NEGATIVE)
    .verify(verify_extension)
    .fold(fold::zext)
    .meaning(|m| m.unary(|a| unless_broken(m, "nonNeg", a.zext(m.result_sort().width()), a.slt(0))))
}

fn verify_extension(m: &Module, op: Op) -> Result<(), Diagnostic> {
    let (from, to) = (m.type_of(m.operand(op, 0)), m.type_of(m.result(op, 0)));
    let length = |ty| as_vector(m, ty).map(|(length, _)| length);
    if length(from) != length(to) {
        return Err(m.op_error(op, "needs an operand and a result of the same shape"));
    }
    if m.int_width(lane(m, to)) <= m.int_width(lane(m, from)) {
        return Err(m.op_error(op, "needs a result that is wider than its operand"));
    }
    Ok(())
}

cast! {
    /// Drops an integer's high bits. With `nsw` or `nuw`, poison if that changes its signed or
    /// unsigned value.
    Trunc = "llvm.trunc", INTS to INTS
    options { overflow_flags("overflowFlags"): Overflow }
    .modelled(&["overflowFlags"])
    .format("$input (`overflow` `` `<` $overflowFlags^ `>`)? attr-dict `:` type($input) `to` type($result)")
    .meaning(|m| m.unary(|a| {
        let low = a.trunc(m.result_sort().width());
        unless_wrapped(m, low, low.sext(a.width()).ne(a), low.zext(a.width()).ne(a))
    }))
}

cast! {
    /// Reinterprets the bits of a value as another type.
    Bitcast = "llvm.bitcast", NON_AGGREGATE to NON_AGGREGATE
    .format(PLAIN)
    .verify(verify_bitcast)
    .interfaces(&[&super::promotion::SAME_ADDRESS])
    .fold(fold::cast_chain)
    .examples(&["llvm.func @f(%a: i8) -> i4 {
      %b = llvm.bitcast %a : i8 to vector<8xi1>
      %same = llvm.bitcast %b : vector<8xi1> to vector<8xi1>
      %r = llvm.bitcast %same : vector<8xi1> to vector<2xi4>
      %back = llvm.bitcast %r : vector<2xi4> to i8
      %low = llvm.trunc %back : i8 to i4
      llvm.return %low : i4
    }"])
    .meaning(|m| m.set_result(m.operand(0).bitcast(&m.result_shape())))
}

fn verify_bitcast(m: &Module, op: Op) -> Result<(), Diagnostic> {
    let (from, to) = (m.type_of(m.operand(op, 0)), m.type_of(m.result(op, 0)));
    let problem = match (address_space(m, lane(m, from)), address_space(m, lane(m, to))) {
        (None, None) => return Ok(()),
        (None, _) | (_, None) => "casts a pointer only from and to a pointer",
        _ if is_ptr(m, from) != is_ptr(m, to) => {
            "cannot cast between a pointer and a vector of pointers"
        }
        (from, to) if from != to => "cannot change a pointer's address space",
        _ => return Ok(()),
    };
    Err(m.op_error(op, problem))
}

cast! {
    /// Converts a pointer to its address, truncated or zero-extended to the result type.
    PtrToInt = "llvm.ptrtoint", PTRS to INTS
    .format(PLAIN)
    .meaning(|m| m.unary(|a| a.to_address().zext(m.result_sort().width())))
}

cast! {
    /// Converts an integer address to a pointer.
    ///
    /// ```mlir
    /// %p = llvm.inttoptr %address : i64 to !llvm.ptr
    /// ```
    IntToPtr = "llvm.inttoptr", INTS to PTRS
    options { dereferenceable("dereferenceable"): Optional<Dereferenceable> }
    .hooks(pointers::parse_int_to_ptr, pointers::print_int_to_ptr)
    .verify(|m, op| super::memory::verify_dereferenceable(m, op, IntToPtr(op).dereferenceable(m)))
    .meaning(|m| m.unary(Term::to_pointer))
    .opaque(&["dereferenceable"])
}

cast! {
    /// Widens a float, exactly.
    FPExt = "llvm.fpext", FLOATS to FLOATS
    .format(PLAIN)
    .meaning(|m| m.unary(|a| a.convert_float(m.result_sort())))
}

cast! {
    /// Narrows a float, rounding to nearest.
    FPTrunc = "llvm.fptrunc", FLOATS to FLOATS
    .format(PLAIN)
    .meaning(|m| m.unary(|a| a.convert_float(m.result_sort())))
}

cast! {
    /// Converts a signed integer to the nearest float.
    SIToFP = "llvm.sitofp", INTS to FLOATS
    .format(PLAIN)
    .meaning(|m| m.unary(|a| a.signed_to_float(m.result_sort())))
}

cast! {
    /// Converts an unsigned integer to the nearest float. With `nneg`, the result is poison if the
    /// operand's top bit is set.
    UIToFP = "llvm.uitofp", INTS to FLOATS
    options { non_neg("nonNeg"): UnitAttr }
    .modelled(&["nonNeg"])
    .format(NON_NEGATIVE)
    .meaning(|m| m.unary(|a| unless_broken(m, "nonNeg", a.unsigned_to_float(m.result_sort()), a.slt(0))))
}

cast! {
    /// Converts a float to a signed integer, rounding toward zero. The result is poison if it does
    /// not fit.
    FPToSI = "llvm.fptosi", FLOATS to INTS
    .format(PLAIN)
    .meaning(|m| m.unary(|a| a.to_signed(m.result_sort().width())))
}

cast! {
    /// Converts a float to an unsigned integer, rounding toward zero. The result is poison if it
    /// does not fit.
    FPToUI = "llvm.fptoui", FLOATS to INTS
    .format(PLAIN)
    .meaning(|m| m.unary(|a| a.to_unsigned(m.result_sort().width())))
}
