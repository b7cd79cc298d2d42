//! The meanings of the runtime functions, and of the C library functions that lowered code calls.

use pebble_ir::meaning::{Core, Meaning, Output, Stream, Term};

use super::{heap, libm, memrefs, printf, printing, strings};

/// The kinds of trap by their codes.
const TRAP_KINDS: [&str; 6] = ["unknown", "overflow", "div_by_zero", "bounds", "shift", "assert"];

/// The meaning of the external function `name`, for an [`Environment`](pebble_ir::meaning::Environment).
///
/// This covers the runtime's `pebble_trap` and `pebble_print_*`. From the C library, it covers
/// `puts`, `putchar`, `printf`, `dprintf`, `fflush`, `exit`, `abort`, the heap and math functions,
/// and part of `<string.h>`. It also covers the functions of MLIR's runner that print numbers,
/// strings and memrefs.
pub fn externals(name: &str) -> Option<Meaning> {
    Some(match name {
        "pebble_trap" => trap,
        "pebble_print_int" => |m| m.print(Output::Decimal(argument(m, 0))),
        "pebble_print_bool" => |m| {
            let holds = argument(m, 0).ne(0);
            let text = holds.select(m.string(b"true"), m.string(b"false"));
            m.print(Output::Memory(text, holds.select(m.int(64, 4), 5)));
        },
        "pebble_print_float" => |m| m.print(Output::Float(argument(m, 0))),
        "pebble_print_str" => |m| m.print(Output::Memory(argument(m, 0), argument(m, 1))),
        "pebble_print_newline" => |m| m.print(Output::Bytes(b"\n")),
        "puts" => |m| {
            m.print(Output::CString(argument(m, 0)));
            m.print(Output::Bytes(b"\n"));
            give_unspecified(m);
        },
        "putchar" => |m| {
            m.print(Output::Byte(argument(m, 0)));
            give(m, argument(m, 0).zext(8));
        },
        "printf" => |m| formatted(m, Stream::Stdout, 0),
        "dprintf" => |m| match argument(m, 0).known() {
            Some(1) => formatted(m, Stream::Stdout, 1),
            Some(2) => formatted(m, Stream::Stderr, 1),
            _ => m.require(false, "its file descriptor is not the constant 1 or 2"),
        },
        "fflush" => |m| {
            // A flush is observable: it determines what has been written if the program then
            // aborts.
            m.opaque("a call of fflush", None);
            give(m, m.bool(false));
        },
        "exit" => |m| m.exit(argument(m, 0)),
        "abort" => |m| m.abort(),
        _ => {
            let libraries = [
                heap::externals,
                libm::externals,
                memrefs::externals,
                printing::externals,
                strings::externals,
            ];
            return libraries.iter().find_map(|library| library(name));
        }
    })
}

fn argument<'m>(m: &Core<'m>, index: usize) -> Term<'m> {
    m.operand(index).defined()
}

/// Sets the result to `value`, unless the function is declared without a result. The value is
/// marked as unspecified, because the function returns a different one on an error.
fn give<'m>(m: &Core<'m>, value: Term<'m>) {
    m.set_results(
        m.result_shapes().first().map(|_| m.unspecified(value.zext(m.result_sort().width()))),
    );
}

fn give_unspecified(m: &Core<'_>) {
    m.set_results(m.result_shapes().iter().map(|shape| m.undef(shape)));
}

fn trap(m: &Core<'_>) {
    let code = argument(m, 0);
    let name = |kind: &str| m.c_string(kind.as_bytes());
    let known = TRAP_KINDS.iter().zip(0..).skip(1);
    let kind =
        known.fold(name(TRAP_KINDS[0]), |other, (kind, at)| code.eq(at).select(name(kind), other));
    m.trap(kind, argument(m, 1), argument(m, 2), argument(m, 3));
}

/// `printf`, where the format is the argument at `index`.
fn formatted(m: &Core<'_>, stream: Stream, index: usize) {
    printf::write(m, stream, index);
    give_unspecified(m);
}
