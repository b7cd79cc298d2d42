//! The observable effects of a program: output and traps.

use pebble_ir::definition::{Effects, EnumStorage, I1, StringAttr};
use pebble_ir::meaning::{Core, Output, Sort};
use pebble_ir::{Type, define_enum, define_op};

use super::range::Checks;
use super::types::{PRINTABLE, STRING};

define_enum! {
    /// Why a program trapped. The number is the code that `pebble_trap` takes.
    pub enum TrapKind: EnumStorage::Integer(Type::I32) => {
        Overflow = 1 "overflow", DivByZero = 2 "div_by_zero", Bounds = 3 "bounds",
        Shift = 4 "shift", Assert = 5 "assert",
    }
}

impl TrapKind {
    /// The name of the kind, as it appears in a trap's message.
    pub fn name(self) -> &'static str {
        TrapKind::DEFINITION.keyword(self.bits()).expect("each case has a keyword")
    }
}

define_op! {
    /// Traps with `kind` if `condition` is 0.
    ///
    /// ```mlir
    /// pebble.assert %c, bounds
    /// ```
    pub struct Assert = "pebble.assert" {
        operands { condition: one(I1) }
        attributes { kind("kind"): TrapKind }
        .modelled(&["kind"])
        .format("$condition `,` $kind attr-dict")
        .interfaces(&[&Checks(TrapKind::ALL)])
        .meaning(|m| m.trap_if(!m.operand(0).defined(), Assert(m.op()).kind(m).name()))
    }
}

define_op! {
    /// A constant byte string.
    ///
    /// ```mlir
    /// %t = pebble.string "hi"
    /// ```
    pub struct Str = "pebble.string" {
        results { result: one(STRING) }
        attributes { value("value"): StringAttr }
        .modelled(&["value"])
        .effects(Effects::None)
        .format("$value attr-dict")
        .meaning(|m| {
            let bytes = m.bytes(Str(m.op()).value(m));
            m.set_results([m.string(bytes), m.int(64, bytes.len() as i64)]);
        })
    }
}

define_op! {
    /// Writes a value and a newline to standard output. An integer is printed in signed decimal, an
    /// `i1` as `true` or `false`, an `f64` with six decimals (or as `nan`, `inf` or `-inf`), and a
    /// string as its bytes.
    ///
    /// ```mlir
    /// pebble.print %a : i64
    /// ```
    pub struct Print = "pebble.print" {
        operands { input: one(PRINTABLE) }
        .format("$input attr-dict `:` type($input)")
        .interfaces(&[&Checks::NONE])
        .meaning(print)
    }
}

fn print(m: &Core<'_>) {
    let input = m.operand(0);
    let first = input.at(0).defined();
    match first.sort() {
        Sort::BOOL => {
            m.when(first, || m.print(Output::Bytes(b"true")));
            m.when(!first, || m.print(Output::Bytes(b"false")));
        }
        Sort::Bits(_) => m.print(Output::Decimal(first)),
        Sort::Float(_) => m.print(Output::Float(first)),
        Sort::Pointer => m.print(Output::Memory(first, input.at(1).defined())),
    }
    m.print(Output::Bytes(b"\n"));
}
