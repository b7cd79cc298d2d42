//! Reads metadata nodes into the attributes that [`annotations`] describes.

use pebble_dialects::llvm::{Filler, annotations};
use pebble_ir::{Attr, Location, Type};
use rustc_hash::FxHashMap;

use super::draft::Form;
use super::lexer::{Key, Kind};
use super::reader::{Read, Reader};
use super::types::Extent;

/// A placeholder for a debug information node. It is dropped from any list that contains it.
pub(super) const DEBUG_NODE: Attr = Attr::EMPTY_DICTIONARY;

/// A node, a string or a constant.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub attr: Attr,
    pub extent: Extent,
}

/// The metadata read so far, keyed by the token index of its definition.
#[derive(Default)]
pub(super) struct Nodes {
    /// `None` marks a node that is still being read.
    read: FxHashMap<usize, Option<Node>>,
    /// The ID of each distinct or self-referential node.
    identities: FxHashMap<usize, i64>,
    /// The definition that is being read.
    current: Option<usize>,
    /// The dialect attribute that each node was converted to, keyed by attribute kind and node.
    pub records: FxHashMap<(&'static str, Attr), Option<Attr>>,
    pub files: FxHashMap<usize, Option<pebble_ir::Name>>,
    /// Each debug location, with its inlining depth.
    pub locations: FxHashMap<usize, (Location, usize)>,
}

impl<'a> Reader<'a> {
    pub fn node(&mut self) -> Read<Node> {
        self.nested(|r| {
            if let Some(start) = r.reference()? {
                return r.numbered_node(start);
            }
            if r.at("!") && r.ahead(1).is("{") {
                return r.tuple();
            }
            let (start, attr) = (r.next, r.leaf()?);
            let size = if r.next == start + 2 { r.last().text.len() } else { 1 };
            Ok(Node { attr, extent: Extent { depth: 0, size } })
        })
    }

    /// Reads a reference such as `!3`, if there is one, and returns the token index of its
    /// definition.
    pub fn reference(&mut self) -> Read<Option<usize>> {
        let token = self.peek();
        let is_reference = token.kind == Kind::Metadata && matches!(token.key(), Key::Number(_));
        is_reference.then(|| self.advance()).map(|name| self.definition(name)).transpose()
    }

    fn leaf(&mut self) -> Read<Attr> {
        if self.eat("!") {
            return self.string();
        }
        if self.eat_kind(Kind::Metadata).is_some() {
            return self.skip("(", ")").map(|()| DEBUG_NODE);
        }
        if self.eat("null") {
            return Ok(Attr::UNIT);
        }
        let constant = self.typed_constant()?;
        match constant.form {
            Form::Literal(attr) if self.cx.scalar_width(constant.ty).is_some() => Ok(attr),
            Form::Symbol => Ok(self.cx.symbol_attr(self.symbol(constant.token))),
            Form::Filler(Filler::Zero) if constant.token.is("null") => {
                Ok(Filler::Zero.intern(self.cx))
            }
            _ => {
                Err(self.error(constant.token, "Pebble reads only numbers and symbols in metadata"))
            }
        }
    }

    fn tuple(&mut self) -> Read<Node> {
        self.next += 2;
        let mut parts = self.list("}", Self::node)?;
        parts.retain(|part| part.attr != DEBUG_NODE);
        let extent = Extent::holding(parts.iter().map(|part| part.extent));
        let attr = self.cx.array_attr(&Vec::from_iter(parts.iter().map(|part| part.attr)));
        self.check_depth(extent.depth).map(|()| Node { attr, extent })
    }

    fn numbered_node(&mut self, start: usize) -> Read<Node> {
        match self.nodes.read.get(&start) {
            Some(&Some(node)) => return Ok(node),
            Some(None) if self.nodes.current == Some(start) => {
                return Ok(Node { attr: self.distinct(start, None), extent: Extent::default() });
            }
            Some(None) => {
                let why =
                    "Pebble reads a cycle of metadata only where a node refers directly to itself";
                return Err(self.error(self.last(), why));
            }
            None => self.nodes.read.insert(start, None),
        };
        let outer = self.nodes.current.replace(start);
        let (is_distinct, mut node) = self.elsewhere(start, |r| {
            let is_distinct = r.eat("distinct");
            Ok((is_distinct, if r.at("!") && r.ahead(1).is("{") { r.tuple()? } else { r.node()? }))
        })?;
        self.nodes.current = outer;
        let has_identity = is_distinct || self.nodes.identities.contains_key(&start);
        if has_identity && self.cx.as_array(node.attr).is_some() {
            node.attr = self.distinct(start, Some(node.attr));
        }
        self.nodes.read.insert(start, Some(node));
        Ok(node)
    }

    /// Builds the attribute of a distinct node. IDs are assigned in order of first use, so two
    /// files that differ only in other metadata get the same IDs.
    fn distinct(&mut self, start: usize, operands: Option<Attr>) -> Attr {
        let (cx, next) = (self.cx, self.nodes.identities.len() as i64);
        let identity = cx.int_attr(Type::I64, *self.nodes.identities.entry(start).or_insert(next));
        let entries = [(annotations::IDENTITY, Some(identity)), (annotations::OPERANDS, operands)];
        cx.dictionary_attr(entries.iter().filter_map(|it| Some((cx.name(it.0), it.1?))).collect())
    }

    /// The operands of a node, whether or not it is distinct.
    pub fn operands_of(&self, node: Attr) -> Option<&'a [Attr]> {
        let cx = self.cx;
        cx.as_array(node).or_else(|| cx.as_array(cx.dictionary_entry(node, annotations::OPERANDS)?))
    }

    /// Skips what follows `!3 =`. A node is read when it is first used.
    pub fn skip_node(&mut self) -> Read<()> {
        self.eat("distinct");
        if self.eat("!") {
            return self.skip("{", "}");
        }
        self.take(Kind::Metadata, "a node of metadata").and_then(|_| self.skip("(", ")"))
    }
}
