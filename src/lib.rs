//! An MLIR-compatible IR and dialect conversion framework whose lowerings are checked.
