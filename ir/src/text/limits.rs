//! What the parser refuses, so that no input overflows the stack, hangs or takes all memory.

/// How deep regions may nest.
pub const REGION_DEPTH: usize = 320;
/// How deep types, attributes and locations may nest in one another, through aliases too.
pub const ATTRIBUTE_DEPTH: usize = 320;
/// How deep the operators of an affine expression may nest. Each term of a sum is one level.
pub const AFFINE_DEPTH: usize = 512;
/// The operators in one affine expression.
pub const AFFINE_SIZE: usize = 4096;
/// The bits in an integer type. This is MLIR's limit.
pub const INTEGER_WIDTH: u32 = (1 << 24) - 1;
/// The bits in the type of an integer constant.
pub const CONSTANT_WIDTH: u32 = 1 << 16;
/// The characters in a number: enough for any constant of [`CONSTANT_WIDTH`] bits.
pub const NUMBER_LENGTH: usize = 20_000;
/// The results of one operation.
pub const RESULT_COUNT: usize = 1 << 20;
/// The bytes that all uses of aliases and all constants wider than 128 bits may stand for, besides
/// [`EXPANSION_FACTOR`] times the size of the input.
/// An alias that is an operation's or argument's location is not counted.
pub const EXPANSION: usize = 16 << 20;
/// See [`EXPANSION`].
pub const EXPANSION_FACTOR: usize = 64;
