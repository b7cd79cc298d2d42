//! The meaning of a module's attributes, such as its data layout, as defined by their dialects.

use crate::{Attr, Context, Diagnostic, Module, Op};

/// Verifies a module attribute, given its full name and value, and returns its meaning. An error is
/// a clause that completes "the attribute 'name' ...".
pub type ModuleAttributeFn = fn(&Context, &str, Attr) -> Result<ModuleAttribute, String>;

/// The meaning of one module attribute. The default assumes that it may change the data layout in
/// any way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ModuleAttribute {
    /// The bit width of `index`, if the attribute specifies it.
    pub index_width: Option<i64>,
    /// Whether the attribute has no other effect on the meaning of the module's code.
    pub is_modelled: bool,
}

impl ModuleAttribute {
    /// Describes an attribute that has no effect on the meaning of the module's code.
    pub const fn modelled() -> ModuleAttribute {
        ModuleAttribute { index_width: None, is_modelled: true }
    }
}

impl Module {
    /// Returns the meaning of each attribute of `op`, or an error if the attribute is invalid.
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

    /// Returns the bit width of `index`, if the module's data layout specifies it. A width outside
    /// 1 to 64 is an error.
    pub fn stated_index_width(&self) -> Result<Option<u32>, Diagnostic> {
        match self.module_attributes(self.root()).find_map(|it| it.ok()?.index_width) {
            None => Ok(None),
            Some(bits @ 1..=64) => Ok(Some(bits as u32)),
            Some(bits) => Err(self.op_error(
                self.root(),
                format!("has an 'index' of {bits} bits, but only 1 to 64 are supported"),
            )),
        }
    }
}
