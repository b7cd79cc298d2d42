//! arith_to_llvm.
