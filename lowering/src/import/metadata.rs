//! Nodes of metadata, read as the attributes that [`annotations`] describes.

use pebble_dialects::llvm::{Filler, annotations};
use pebble_ir::{Attr, Location, Type};
use rustc_hash::FxHashMap;

use super::draft::Form;
use super::lexer::{Key, Kind};
use super::reader::{Read, Reader};
use super::types::Extent;

/// Stands for a node of debug information, which is left out of any list.
pub(super) const DEBUG_NODE: Attr = Attr::EMPTY_DICTIONARY;

/// A node, a string or a constant.
#[derive(Clone, Copy)]
pub(super) struct Node {
    pub attr: Attr,
    pub extent: Extent,
}

/// What has been read, by where it is defined.
#[derive(Default)]
pub(super) struct Nodes {
    /// Nothing for one that is being read.
    read: FxHashMap<usize, Option<Node>>,
    /// The identity of each distinct node, and of each that names itself.
    identities: FxHashMap<usize, i64>,
    /// The definition that is being read.
    current: Option<usize>,
    /// The dialect's attribute for a node, by the name of its kind.
    pub records: FxHashMap<(&'static str, Attr), Option<Attr>>,
    pub files: FxHashMap<usize, Option<pebble_ir::Name>>,
    /// With how many calls each is inlined into.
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

    /// Where the node is defined, if a reference such as `!3` is next.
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
                let why = "Pebble reads a cycle of metadata only where a node names itself";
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

    /// Nodes are numbered as they are used, so that two files which differ in other metadata agree.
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

    /// Skips what follows `!3 =`. It is read where it is used.
    pub fn skip_node(&mut self) -> Read<()> {
        self.eat("distinct");
        if self.eat("!") {
            return self.skip("{", "}");
        }
        self.take(Kind::Metadata, "a node of metadata").and_then(|_| self.skip("(", ")"))
    }
}
