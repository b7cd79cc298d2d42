//! The `vector` dialect: building, rearranging, reducing and printing vectors.
//!
//! The elements of a vector are called *lanes*. They are numbered in row-major order, and each may
//! be poison independently. Scalable vectors have no meaning in Pebble.
//!
//! ```
//! use pebble_dialects::vector::{self, Broadcast, CombiningKind, Reduction};
//! use pebble_ir::{Builder, Context, Module, Type};
//!
//! let mut module = Module::new(Context::new(pebble_dialects::all()));
//! let block = module.create_block(&[Type::F32]);
//! let (x, four) = (module.arguments(block)[0], module.vector_type(4, Type::F32));
//! let b = &mut Builder::at_end(&mut module, block);
//! let copies = b.value(Broadcast::new(x).result(four));
//! let sum = b.value(Reduction::new(copies, None, CombiningKind::Add));
//! let last = vector::extract_lane(b, copies, 3);
//! assert_eq!(b.type_of(sum), b.type_of(last));
//! ```

mod arithmetic;
mod arrange;
mod canonicalize;
mod fold;
mod memory;
mod position;
mod print;
mod specifier;
mod types;

pub use arithmetic::{CombiningKind, Fma, Reduction};
pub use arrange::{BitCast, Broadcast, FromElements, Shuffle, Step};
pub use canonicalize::canonicalizations;
pub use memory::{Load, Store};
use pebble_ir::definition::Attachment;
use pebble_ir::interfaces::Inlinable;
use pebble_ir::{Dialect, OpKind};
pub use position::{Extract, Insert, extract_lane};
pub use print::{NumberPrinter, Print, Punctuation};
pub use specifier::Specifier;
pub use types::{MOST_LANES, lane_count};

/// The `vector` dialect. Its folds create constants of [`arith`](crate::arith) and
/// [`ub`](crate::ub).
pub static DIALECT: Dialect = Dialect::new("vector")
    .function_scoped()
    .cacheable_syntax()
    .doc("Building, rearranging, reducing and printing vectors.")
    .ops(&[
        Broadcast::DEFINITION,
        FromElements::DEFINITION,
        Step::DEFINITION,
        Extract::DEFINITION,
        Insert::DEFINITION,
        Shuffle::DEFINITION,
        BitCast::DEFINITION,
        Fma::DEFINITION,
        Reduction::DEFINITION,
        Load::DEFINITION,
        Store::DEFINITION,
        Print::DEFINITION,
    ])
    .enums(&[CombiningKind::DEFINITION, Punctuation::DEFINITION])
    .constant(crate::arith::materialize)
    .attachments(&[Attachment::own_ops(&Inlinable::ALWAYS)]);
