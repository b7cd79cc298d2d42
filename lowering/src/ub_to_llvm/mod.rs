//! ub_to_llvm.
