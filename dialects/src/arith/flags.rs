//! The flags and rounding modes that operations carry.

use pebble_ir::definition::EnumStorage;
use pebble_ir::{Type, define_enum, define_flags};

define_flags! {
    /// Makes a result poison if it wraps as a signed (`nsw`) or unsigned (`nuw`) number.
    pub struct OverflowFlags: EnumStorage::Attribute("arith.overflow"), ", " => {
        NONE = 0 "none", NSW = 1 "nsw", NUW = 2 "nuw",
    }
}

define_flags! {
    /// What a floating-point operation may assume, as in LLVM.
    pub struct FastMathFlags: EnumStorage::Attribute("arith.fastmath"), "," => {
        NONE = 0 "none", REASSOC = 1 "reassoc", NNAN = 2 "nnan", NINF = 4 "ninf", NSZ = 8 "nsz",
        ARCP = 16 "arcp", CONTRACT = 32 "contract", AFN = 64 "afn", FAST = 127 "fast",
    }
}

define_enum! {
    /// Which neighbor stands for a number that a float cannot hold.
    pub enum RoundingMode: EnumStorage::Integer(Type::I32) => {
        ToNearestEven = 0 "to_nearest_even", Downward = 1 "downward", Upward = 2 "upward",
        TowardZero = 3 "toward_zero", ToNearestAway = 4 "to_nearest_away",
    }
}
