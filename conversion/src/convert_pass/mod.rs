//! A conversion described by options.
