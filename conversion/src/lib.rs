//! Pebble's rewrite patterns, dialect conversion driver and pass manager.

/// A rewrite of one kind of operation.
pub struct Pattern;
