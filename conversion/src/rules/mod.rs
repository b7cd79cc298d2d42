//! Patterns written as text.
