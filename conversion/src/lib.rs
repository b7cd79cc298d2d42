//! Pebble's rewrite patterns, dialect conversion driver and pass manager.
