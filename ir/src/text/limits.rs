//! The parser's limits, which keep any input from overflowing the stack, hanging or exhausting
//! memory.

/// The maximum nesting depth of regions.
pub const REGION_DEPTH: usize = 320;
/// The maximum nesting depth of types, attributes and locations, including through aliases.
pub const ATTRIBUTE_DEPTH: usize = 320;
/// The maximum nesting depth of an affine expression. Each term of a sum counts as one level.
pub const AFFINE_DEPTH: usize = 512;
/// The maximum number of operators in one affine expression.
pub const AFFINE_SIZE: usize = 4096;
/// The maximum width of an integer type, in bits. This is MLIR's limit.
pub const INTEGER_WIDTH: u32 = (1 << 24) - 1;
/// The maximum width of an integer constant's type, in bits.
pub const CONSTANT_WIDTH: u32 = 1 << 16;
/// The maximum length of a number literal: enough for any constant of [`CONSTANT_WIDTH`] bits.
pub const NUMBER_LENGTH: usize = 20_000;
/// The maximum number of results of one operation.
pub const RESULT_COUNT: usize = 1 << 20;
/// All uses of aliases, and all constants wider than 128 bits, may together expand to this many
/// bytes plus [`EXPANSION_FACTOR`] times the size of the input. An alias used as the location of an
/// operation or argument is not counted.
pub const EXPANSION: usize = 16 << 20;
/// See [`EXPANSION`].
pub const EXPANSION_FACTOR: usize = 64;
