//! Pebble's interpreter and refinement checkers.
