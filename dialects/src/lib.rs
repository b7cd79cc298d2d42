//! The pebble, arith, func, cf, scf, ub and llvm dialects.
