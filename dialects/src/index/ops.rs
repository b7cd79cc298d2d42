//! The operations of `index`.

use std::cmp::{max_by, min_by};
use std::fmt::Write;

use pebble_ir::definition::{AttrForm, BoolAttr, Effects, EnumStorage, I1, INDEX, TypeRule};
use pebble_ir::{
    Diagnostic, Int, Module, Op, OpKind, Traits, Type, TypeKind, define_enum, define_op,
    define_property,
};

use super::fold;
use crate::arith::{self, CmpIPredicate};

/// Defines one binary operation per row, from its fold and the `arith` operation whose meaning it
/// shares. Every operation marked `associative` is also commutative.
macro_rules! binary {
    ($($(#[doc = $doc:expr])* $($kind:ident)? $name:literal $op:ident as $like:ident, $fold:expr;)*) => {$(
        define_op! {
            $(#[doc = $doc])*
            pub struct $op = $name {
                operands { lhs: one(INDEX), rhs: one(INDEX) }
                results { result: one(INDEX) }
                .traits(&[$(binary!(@$kind))?])
                .effects(Effects::None)
                .format("$lhs `,` $rhs attr-dict")
                .meaning(arith::$like::DEFINITION.meaning.expect("arith has meanings"))
                .fold($fold)
            }
        }
    )*};
    (@associative) => { Traits::COMMUTATIVE };
}

binary! {
    /// Adds two indices. Overflow wraps.
    ///
    /// ```mlir
    /// %sum = index.add %a, %b
    /// ```
    associative "index.add" Add as AddI, |f| fold::total(f, Int::add).or_else(|| fold::neutral(f, 0));
    /// Subtracts `rhs` from `lhs`. Overflow wraps.
    "index.sub" Sub as SubI, |f| fold::total(f, Int::sub).or_else(|| fold::neutral(f, 0));
    /// Multiplies two indices. Overflow wraps.
    associative "index.mul" Mul as MulI, fold::multiply;
    /// The signed quotient, rounded toward zero. Dividing by zero, or dividing the minimum value by
    /// -1, is undefined behavior.
    "index.divs" DivS as DivSI, |f| fold::binary(f, Int::sdiv);
    /// The unsigned quotient, rounded down. Dividing by zero is undefined behavior.
    "index.divu" DivU as DivUI, |f| fold::binary(f, Int::udiv);
    /// The signed quotient, rounded up. Dividing by zero, or dividing the minimum value by -1, is
    /// undefined behavior.
    "index.ceildivs" CeilDivS as CeilDivSI, |f| fold::binary(f, |a, b| fold::rounded_quotient(a, b, 1));
    /// The unsigned quotient, rounded up. Dividing by zero is undefined behavior.
    "index.ceildivu" CeilDivU as CeilDivUI, |f| fold::binary(f, fold::ceil_unsigned);
    /// The signed quotient, rounded down. Dividing by zero, or dividing the minimum value by -1, is
    /// undefined behavior.
    "index.floordivs" FloorDivS as FloorDivSI, |f| fold::binary(f, |a, b| fold::rounded_quotient(a, b, -1));
    /// The signed remainder, with the sign of `lhs`. Dividing by zero, or dividing the minimum
    /// value by -1, is undefined behavior.
    "index.rems" RemS as RemSI, |f| fold::binary(f, Int::srem);
    /// The unsigned remainder. Dividing by zero is undefined behavior.
    "index.remu" RemU as RemUI, |f| fold::binary(f, Int::urem);
    /// The greater of two signed indices.
    associative "index.maxs" MaxS as MaxSI, |f| fold::total(f, |a, b| max_by(a, b, |a, b| a.cmp_signed(b)).clone());
    /// The greater of two unsigned indices.
    associative "index.maxu" MaxU as MaxUI, |f| fold::total(f, |a, b| max_by(a, b, |a, b| a.cmp_unsigned(b)).clone());
    /// The lesser of two signed indices.
    associative "index.mins" MinS as MinSI, |f| fold::total(f, |a, b| min_by(a, b, |a, b| a.cmp_signed(b)).clone());
    /// The lesser of two unsigned indices.
    associative "index.minu" MinU as MinUI, |f| fold::total(f, |a, b| min_by(a, b, |a, b| a.cmp_unsigned(b)).clone());
    /// Shifts left. The result is poison if `rhs` is at least the bit width.
    "index.shl" Shl as ShLI, |f| fold::shift(f, Int::shl);
    /// Shifts right, filling with the sign bit. The result is poison if `rhs` is at least the bit
    /// width.
    "index.shrs" ShrS as ShRSI, |f| fold::shift(f, Int::ashr);
    /// Shifts right, filling with zeros. The result is poison if `rhs` is at least the bit width.
    "index.shru" ShrU as ShRUI, |f| fold::shift(f, Int::lshr);
    /// Bitwise and.
    associative "index.and" And as AndI, |f| fold::total(f, Int::and);
    /// Bitwise or.
    associative "index.or" Or as OrI, |f| fold::total(f, Int::or);
    /// Bitwise exclusive or.
    associative "index.xor" XOr as XOrI, |f| fold::total(f, Int::xor);
}

define_enum! {
    /// The predicate of an index comparison. The `s` predicates are signed, and the `u` predicates
    /// unsigned.
    pub enum CmpPredicate: EnumStorage::Keyword("index.cmp_predicate") => {
        Eq = 0 "eq", Ne = 1 "ne", Slt = 2 "slt", Sle = 3 "sle", Sgt = 4 "sgt", Sge = 5 "sge",
        Ult = 6 "ult", Ule = 7 "ule", Ugt = 8 "ugt", Uge = 9 "uge",
    }
}

impl From<CmpPredicate> for CmpIPredicate {
    fn from(predicate: CmpPredicate) -> CmpIPredicate {
        CmpIPredicate::ALL[predicate as usize]
    }
}

define_op! {
    /// Compares two indices with the given predicate.
    ///
    /// ```mlir
    /// %less = index.cmp ult(%a, %b)
    /// ```
    pub struct Cmp = "index.cmp" {
        operands { lhs: one(INDEX), rhs: one(INDEX) }
        results { result: one(I1) }
        attributes { predicate("pred"): CmpPredicate }
        .modelled(&["pred"])
        .effects(Effects::None)
        .format("$pred `(` $lhs `,` $rhs `)` attr-dict")
        .meaning(|m| m.binary(|a, b| CmpIPredicate::from(m.op_as::<Cmp>().predicate(m)).term(a, b)))
        .fold(fold::compare)
        .examples(fold::COMPARE)
    }
}

const CASTABLE: TypeRule = TypeRule::new("integer or index", |cx, ty| {
    matches!(cx.type_kind(ty), TypeKind::Integer(..) | TypeKind::Index)
});

macro_rules! casts {
    ($($(#[doc = $doc:expr])* $op:ident = $name:literal $extend:ident, $resize:expr;)*) => {$(
        define_op! {
            $(#[doc = $doc])*
            pub struct $op = $name {
                operands { input: one(CASTABLE) }
                results { output: one(CASTABLE) }
                .effects(Effects::None)
                .format("$input attr-dict `:` type($input) `to` type($output)")
                .verify(verify_cast)
                .meaning(|m| m.unary(|a| a.$extend(m.result_sort().width())))
                .fold(|f| fold::cast(f, $resize))
            }
        }
    )*};
}

casts! {
    /// Converts between `index` and an integer type, by truncating or sign-extending.
    ///
    /// ```mlir
    /// %0 = index.casts %a : index to i32
    /// ```
    CastS = "index.casts" sext, Int::resize_signed;
    /// Converts between `index` and an integer type, by truncating or zero-extending.
    CastU = "index.castu" zext, Int::resize_unsigned;
}

fn verify_cast(module: &Module, op: Op) -> Result<(), Diagnostic> {
    let [from, to] = [module.operand(op, 0), module.result(op, 0)].map(|it| module.type_of(it));
    if (from == Type::INDEX) != (to == Type::INDEX) {
        return Ok(());
    }
    let [from, to] = [from, to].map(|ty| module.show_type(ty));
    Err(module.op_error(op, format!("cannot cast '{from}' to '{to}': exactly one must be 'index'")))
}

define_property! {
    /// An integer of the type `index`.
    pub struct IndexAttr("an index", AttrForm::Integer(Type::INDEX)) -> i64
        = |cx, attr| cx.as_int(attr).filter(|_| cx.attr_type(attr) == Some(Type::INDEX))?.to_i64();
}

define_op! {
    /// An `index` constant. It is stored in 64 bits, and truncated to the target's width.
    ///
    /// ```mlir
    /// %idx42 = index.constant 42
    /// ```
    pub struct Constant = "index.constant" {
        results { result: one(INDEX) }
        attributes { value("value"): IndexAttr }
        .modelled(&["value"])
        .effects(Effects::None)
        .format("attr-dict $value")
        .result_name(|module, op, _, name| _ = write!(name, "idx{}", Constant::assume(op).value(module)))
        .constant(|module, op| module.int_attr(Type::INDEX, Constant::assume(op).value(module)))
        .meaning(|m| m.set_result(m.int(m.result_sort().width(), m.op_as::<Constant>().value(m))))
    }
}

define_op! {
    /// A boolean constant. Comparisons fold to this operation.
    pub struct BoolConstant = "index.bool.constant" {
        results { result: one(I1) }
        attributes { value("value"): BoolAttr }
        .modelled(&["value"])
        .effects(Effects::None)
        .format("attr-dict $value")
        .result_name(|module, op, _, name| _ = write!(name, "{}", BoolConstant::assume(op).value(module)))
        .constant(|module, op| BoolConstant::assume(op).value(module).into())
        .meaning(|m| m.set_result(m.bool(m.op_as::<BoolConstant>().value(m))))
    }
}

define_op! {
    /// The number of bits in an `index`.
    pub struct SizeOf = "index.sizeof" {
        results { result: one(INDEX) }
        .effects(Effects::None)
        .format("attr-dict")
        .meaning(|m| {
            let width = m.result_sort().width();
            m.set_result(m.int(width, width.into()));
        })
    }
}
