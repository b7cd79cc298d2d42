//! Handles a namesake: a definition that has the same name as a C library symbol.
//!
//! A namesake is renamed if no other module can see it, or if the module is a whole program in
//! which it would capture a call meant for the C library. Otherwise it keeps its name, and LLVM is
//! told not to treat that name as a builtin.

use pebble_dialects::llvm::Linkage;
use pebble_ir::{Diagnostic, Module, Op};
use rustc_hash::FxHashMap;

use super::writer::{Quoted, Writer, emit};
use crate::runtime::c_library::{self, called_for, is_declaration};

/// Returns the definitions that must be renamed. Fails if other modules may rely on the name of one
/// of them.
pub(super) fn to_rename(m: &Module) -> Result<Vec<Op>, Diagnostic> {
    let is_local =
        |&op: &Op| matches!(c_library::linkage(m, op), Linkage::Private | Linkage::Internal);
    let (mut renamed, public): (Vec<_>, Vec<_>) =
        c_library::namesakes(m).into_iter().partition(is_local);
    if public.is_empty() {
        return Ok(renamed);
    }
    let name = |op| m.symbol_name(op).map_or(&[][..], |name| m.bytes(name));
    let is_program = m.ops(m.body()).any(|op| name(op) == b"main" && !is_declaration(m, op));
    let mut public: FxHashMap<_, _> = public.into_iter().map(|op| (name(op), op)).collect();
    for user in m.walk(m.root()) {
        for needed in called_for(m, user) {
            let Some(own) = public.remove(needed.as_bytes()) else { continue };
            let visibility = m.attr(own, "sym_visibility").and_then(|it| m.as_string(it));
            if !is_program && visibility.is_none_or(|it| m.bytes(it) != b"private") {
                let problem = format!(
                    "needs the C library's @{needed}, but the module has a different symbol of that name"
                );
                let advice = "rename this one, or make it private";
                return Err(m.op_error(user, problem).note_at(m.location(own), advice));
            }
            renamed.push(own);
        }
    }
    Ok(renamed)
}

impl Writer<'_> {
    /// If any namesake kept its name, marks the current function definition with `#0`, and with
    /// `nobuiltin` if it is a namesake itself.
    pub fn disown_library_names(&mut self) {
        emit!(
            self,
            self.namesakes.contains(&self.op).then_some(" nobuiltin"),
            (!self.namesakes.is_empty()).then_some(" #0")
        );
    }

    /// Defines the attribute group `#0`, which stops LLVM from treating calls to the namesakes as
    /// library calls, and from generating such calls.
    pub fn library_name_attributes(&mut self) {
        let m = self.m;
        if self.namesakes.is_empty() {
            return;
        }
        emit!(self, "attributes #0 = {");
        for name in std::mem::take(&mut self.namesakes).iter().filter_map(|&op| m.symbol_name(op)) {
            emit!(self, " ", Quoted(&[b"no-builtin-", m.bytes(name)].concat()));
        }
        emit!(self, " }\n");
    }
}
