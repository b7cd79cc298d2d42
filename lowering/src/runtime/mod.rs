//! The runtime that lowered code calls: its code, and its meaning.
//!
//! | Function | Does |
//! |---|---|
//! | `pebble_trap(i32 kind, ptr file, i32 line, i32 column)` | Flushes standard output, reports the trap and exits with status 101 |
//! | `pebble_print_int(i64)`, `pebble_print_bool(i32)`, `pebble_print_float(f64)`, `pebble_print_str(ptr, i64)` | Write one value to standard output |
//! | `pebble_print_newline()` | Ends the line |
//! | `main()` | Exits with the low 8 bits of `pebble_main()` |
//! | `printI64`, `printF32`, `printString`, `printNewline` and their like | As in MLIR's runner. Only those that the module declares are linked |

pub(crate) mod c_library;
mod externals;
mod heap;
mod libm;
mod link;
mod memrefs;
mod printf;
mod printing;
pub(crate) mod rename;
mod strings;

pub use externals::externals;
pub use link::link;
