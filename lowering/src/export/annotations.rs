//! Writes back the details that the LLVM IR importer preserved in [`annotations`].

use pebble_dialects::llvm::{self, FastMathFlags, Filler, annotations};
use pebble_ir::definition::Property;
use pebble_ir::{Attr, AttrKind, Op};

use super::metadata::{Node, Text};
use super::writer::{Writer, emit};
use crate::import::{is_in_name, is_one_attribute};

/// The location kinds in `memory(...)`, with their names in the dialect. The first is the default
/// for all memory that no other kind covers.
pub(crate) const MEMORIES: [(&str, &str); 6] = [
    ("", "other"),
    ("argmem", "argMem"),
    ("inaccessiblemem", "inaccessibleMem"),
    ("errnomem", "errnoMem"),
    ("target_mem0", "targetMem0"),
    ("target_mem1", "targetMem1"),
];

impl<'m> Writer<'m> {
    pub fn annotation(&self, name: &str) -> Option<Attr> {
        let has_any = self.m.attributes(self.op) != Attr::EMPTY_DICTIONARY;
        has_any.then(|| self.m.attr(self.op, name)).flatten()
    }

    /// Returns the current operation's `property` (`arg_attrs` or `res_attrs`), or else the
    /// `annotation` that takes its place.
    pub fn kept_list(&self, property: &str, annotation: &str) -> Option<&'m [Attr]> {
        self.m.as_array(self.m.attr(self.op, property).or(self.annotation(annotation))?)
    }

    pub fn kept_flags(&mut self) {
        emit!(self, self.annotation(annotations::SAME_SIGN).map(|_| " samesign"));
        if let Some(flags) = self.annotation(annotations::FAST_MATH) {
            self.fast_math(FastMathFlags::read(self.m, Some(flags)).unwrap_or_default());
        }
    }

    /// Writes an LLVM attribute that was preserved as text, unchanged.
    pub fn kept_text(&mut self, text: Attr) {
        match self
            .m
            .as_string(text)
            .map(|text| self.m.text(text))
            .filter(|text| is_one_attribute(text))
        {
            Some(text) => emit!(self, " ", &*text),
            None => self.fail(
                "needs each preserved LLVM attribute to be a string holding exactly one attribute",
            ),
        }
    }

    /// Writes the memory effects and the preserved attributes of the current function or call.
    pub fn kept_attributes(&mut self) {
        let m = self.m;
        if let Some(effects) = m.attr(self.op, "memory_effects") {
            let access = |kind| llvm::opaque_field(m, effects, "memory_effects", kind);
            let rest = access(MEMORIES[0].1).unwrap_or("readwrite");
            emit!(self, " memory(", rest);
            for (keyword, kind) in MEMORIES {
                emit!(
                    self,
                    access(kind).filter(|&it| it != rest).map(|it| ((", ", keyword), (": ", it)))
                );
            }
            emit!(self, ")");
        }
        let texts = self.annotation(annotations::ATTRIBUTES).and_then(|all| m.as_array(all));
        texts.unwrap_or_default().iter().for_each(|&text| self.kept_text(text));
    }

    /// Writes each `!kind !node` of the current operation after `separator`.
    pub fn kept_metadata(&mut self, separator: &'static str) {
        if self.m.attributes(self.op) == Attr::EMPTY_DICTIONARY {
            return;
        }
        for (kind, attr) in self.kinds_of(self.op) {
            let node = self.kept_node(attr);
            emit!(self, separator, " !", kind, " ", node);
        }
    }

    pub fn kept_named_metadata(&mut self) {
        let m = self.m;
        for (name, list) in self.kinds_of(m.root()) {
            let nodes = m.as_array(list).unwrap_or_default().iter().map(|&it| self.kept_node(it));
            let nodes: Vec<_> = nodes.collect();
            self.named_metadata(name, &nodes);
        }
    }

    fn kinds_of(&mut self, op: Op) -> Vec<(&'m str, Attr)> {
        let m = self.m;
        let kind = |&(name, attr)| {
            Some((str::from_utf8(m.bytes(name)).ok()?.strip_prefix(annotations::METADATA)?, attr))
        };
        let kinds: Vec<_> =
            m.as_dictionary(m.attributes(op)).unwrap_or_default().iter().filter_map(kind).collect();
        let is_name = |name: &str| {
            name.starts_with(|it: char| !it.is_ascii_digit())
                && name.bytes().all(|it| is_in_name(it) || it == b'\\')
        };
        if !kinds.iter().all(|it| is_name(it.0)) {
            self.fail("has metadata whose name LLVM cannot read");
        }
        kinds
    }

    /// Returns the node for the preserved metadata `attr`. The recursion is bounded by the nesting
    /// limit of attributes.
    fn kept_node(&mut self, attr: Attr) -> Node {
        let entry = |key| self.m.dictionary_entry(attr, key);
        let (identity, operands) = (entry(annotations::IDENTITY), entry(annotations::OPERANDS));
        self.node_of(attr, |w| match identity.zip(operands) {
            Some((identity, operands)) => {
                w.distinct_node(|w, own| w.kept_operands(operands, Some((identity, own))))
            }
            None => w.node(|w| w.kept_operands(attr, None)),
        })
    }

    fn kept_operands(&mut self, list: Attr, own: Option<(Attr, Node)>) {
        let m = self.m;
        let Some(operands) = m.as_array(list) else {
            return self.fail("needs an array for each node of metadata");
        };
        emit!(self, "!{");
        self.list(operands, |w, &attr| match *m.attr_kind(attr) {
            AttrKind::Unit => emit!(w, "null"),
            AttrKind::String(text, _) => emit!(w, Text(m.bytes(text))),
            AttrKind::Integer(ty, _) | AttrKind::Float(ty, _) => {
                emit!(w, ty, " ");
                w.literal(ty, attr);
            }
            // As in LLVM, metadata does not keep a symbol alive.
            AttrKind::SymbolRef(name, _) if w.symbols.get(name).is_none() => emit!(w, "null"),
            AttrKind::SymbolRef(name, _) => {
                emit!(w, "ptr ");
                w.address(name, llvm::ptr_type(m));
            }
            _ if Filler::of(m, attr) == Some(Filler::Zero) => emit!(w, "ptr null"),
            _ => {
                let is_own = |it: &(Attr, Node)| {
                    m.dictionary_entry(attr, annotations::IDENTITY) == Some(it.0)
                };
                let node = own.filter(is_own).map_or_else(|| w.kept_node(attr), |it| it.1);
                emit!(w, node);
            }
        });
        emit!(self, "}");
    }
}
