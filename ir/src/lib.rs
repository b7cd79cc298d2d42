//! Pebble's generic IR, with MLIR's text format.
