//! Each rule of the legalizer, on a small dialect of its own.

mod dialect;
mod ordering;
mod rollback;
mod targets;
mod types;
