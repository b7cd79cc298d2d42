//! What the attributes of a module say, such as its data layout. Their dialects know.

use crate::{Attr, Context, Diagnostic, Module, Op};

/// Checks a module's attribute, given its whole name, and says what it means. An error completes
/// "the attribute 'name' ...".
pub type ModuleAttributeFn = fn(&Context, &str, Attr) -> Result<ModuleAttribute, String>;

/// What one attribute of a module means. By default it may change the layout of data in any way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModuleAttribute {
    /// The bits in an `index`, if it states them.
    pub index_width: Option<i64>,
    /// Whether it has no other bearing on what the module's code means.
    pub is_modelled: bool,
}

impl ModuleAttribute {
    /// One that has no bearing on what the module's code means.
    pub const fn modelled() -> ModuleAttribute {
        ModuleAttribute { index_width: None, is_modelled: true }
    }
}

impl Module {
    /// What each attribute of `op` means, or what is wrong with it.
    pub(crate) fn module_attributes(
        &self,
        op: Op,
    ) -> impl Iterator<Item = Result<ModuleAttribute, Diagnostic>> {
        self.as_dictionary(self.attributes(op)).unwrap_or_default().iter().map(
            move |&(name, value)| {
                let name = self.text(name);
                let ask = name
                    .split_once('.')
                    .and_then(|(prefix, _)| self.dialect(prefix)?.module_attribute);
                let answer =
                    ask.map_or(Ok(ModuleAttribute::default()), |ask| ask(self, &name, value));
                answer.map_err(|why| {
                    self.op_error(op, format!("attribute '{}' {why}", name.escape_debug()))
                })
            },
        )
    }

    /// The bits in an `index`, if the module's data layout states them. It is an error unless they are 1 to 64.
    pub fn stated_index_width(&self) -> Result<Option<u32>, Diagnostic> {
        match self.module_attributes(self.root()).find_map(|it| it.ok()?.index_width) {
            None => Ok(None),
            Some(bits @ 1..=64) => Ok(Some(bits as u32)),
            Some(bits) => Err(self.op_error(
                self.root(),
                format!("has an 'index' of {bits} bits, and Pebble takes 1 to 64"),
            )),
        }
    }
}
