//! The verifier.

use crate::{Diagnostic, Module};

/// Checks that `module` is valid.
pub fn verify(module: &Module) -> Result<(), Diagnostic> {
    module
        .walk(module.root())
        .try_for_each(|op| module.definition(op).verify.map_or(Ok(()), |check| check(module, op)))
}
