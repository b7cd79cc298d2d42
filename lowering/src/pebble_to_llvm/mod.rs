//! pebble_to_llvm.
