//! The meanings of the functions of MLIR's runner that print numbers and strings.

use pebble_dialects::vector::{NumberPrinter, Punctuation, Specifier};
use pebble_ir::meaning::{Core, Meaning, Output, Precision, Sort, Stream};

pub(super) fn externals(name: &str) -> Option<Meaning> {
    Some(match name {
        "printI64" => |m| number(m, NumberPrinter::Signed),
        "printU64" => |m| number(m, NumberPrinter::Unsigned),
        "printF16" => |m| number(m, NumberPrinter::Float(Precision::F16)),
        "printBF16" => |m| number(m, NumberPrinter::Float(Precision::BF16)),
        "printF32" => |m| number(m, NumberPrinter::Float(Precision::F32)),
        "printF64" => |m| number(m, NumberPrinter::Float(Precision::F64)),
        "printString" => |m| m.print(Output::CString(m.operand(0).defined())),
        "printNewline" => |m| Punctuation::Newline.print(m),
        "printComma" => |m| Punctuation::Comma.print(m),
        "printOpen" => |m| Punctuation::Open.print(m),
        "printClose" => |m| Punctuation::Close.print(m),
        "printFlops" => |m| {
            let giga = m.int(64, 1_000_000_000).signed_to_float(Sort::Float(Precision::F64));
            Specifier::plain('f').write(m, Stream::Stderr, m.operand(0).defined() / giga);
            m.write(Stream::Stderr, Output::Bytes(b" GFLOPS\n"));
        },
        _ => return None,
    })
}

fn number(m: &Core<'_>, printer: NumberPrinter) {
    let argument = m.operand(0).defined();
    let parameter = m.shape(printer.signature().1).element_sort();
    m.require(
        Some(argument.sort()) == parameter,
        "its argument does not have the type that MLIR's runner expects",
    );
    match printer {
        NumberPrinter::Float(precision) if precision.width() == 16 => {
            printer.print(m, argument.bits_as(Sort::Float(precision)))
        }
        _ => printer.print(m, argument),
    }
}
