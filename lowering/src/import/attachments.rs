//! Reads the metadata attached to instructions and symbols. It becomes a property where the dialect
//! has one.

use pebble_dialects::llvm::{self, annotations};
use pebble_ir::{Attr, AttrKind, Param, Type};

use super::draft::Draft;
use super::lexer::Kind;
use super::metadata::DEBUG_NODE;
use super::reader::{Read, Reader};

/// Metadata kinds that are dropped: they do not affect semantics, and the dialect cannot store
/// them.
const DESCRIPTIVE: [&str; 6] =
    ["DIAssignID", "annotation", "heapallocsite", "irr_loop", "srcloc", "unpredictable"];

/// Metadata kinds for which only the presence matters, with their unit properties.
const MARKS: [(&str, &str); 3] = [
    ("invariant.group", "invariantGroup"),
    ("invariant.load", "invariant"),
    ("nontemporal", "nontemporal"),
];

impl<'a> Reader<'a> {
    /// Reads any number of `, !kind !node` attachments.
    pub fn attachments(&mut self, draft: &mut Draft<'a>) -> Read<()> {
        while self.ahead(1).kind == Kind::Metadata && self.eat(",") {
            self.attachment(draft)?;
        }
        Ok(())
    }

    pub fn attachment(&mut self, draft: &mut Draft<'a>) -> Read<()> {
        let kind = self.take(Kind::Metadata, "metadata")?.text;
        if kind == "dbg" {
            draft.debug_location = self.debug_location()?;
            return Ok(());
        }
        if DESCRIPTIVE.contains(&kind) {
            return if self.reference()?.is_some() { Ok(()) } else { self.skip_node() };
        }
        let node = self.node()?;
        let attr = node.attr;
        let (property, value) = match kind {
            "alias.scope" => ("alias_scopes", self.alias_scopes(attr)),
            "noalias" => ("noalias_scopes", self.alias_scopes(attr)),
            "llvm.access.group" => ("access_groups", self.access_groups(attr)),
            "llvm.loop" => {
                ("loop_annotation", self.once("loop_annotation", attr, Self::loop_annotation))
            }
            "prof" => ("branch_weights", self.branch_weights(attr)),
            "tbaa" => ("tbaa", self.tbaa_tag(attr).map(|tag| self.cx.array_attr(&[tag]))),
            _ => (MARKS.iter().find(|it| it.0 == kind).map_or("", |it| it.1), Some(Attr::UNIT)),
        };
        self.expand(node.extent.size)?;
        match value.filter(|_| draft.has(property)) {
            Some(value) => draft.set(property, value),
            None if kind == "prof" || attr == DEBUG_NODE => {}
            None => draft.annotate(&[annotations::METADATA, kind].concat(), attr),
        }
        Ok(())
    }

    /// Builds the attribute `#llvm.<name>` from the `fields` that have a value.
    pub fn record(&self, name: &str, fields: &[(&str, Option<Attr>)]) -> Attr {
        let (cx, mut all) = (self.cx, llvm::DIALECT.attributes.iter());
        let definition = all.find(|it| it.name.strip_prefix("llvm.") == Some(name));
        let fields = fields.iter().filter_map(|&(key, value)| Some((cx.name(key), value?)));
        let fields = Param::Attr(cx.dictionary_attr(fields.collect()));
        cx.dialect_attr(definition.expect("the dialect has it"), &[fields])
    }

    /// Returns the result of `convert` on `node`. It is cached, since a node may have many uses.
    fn once(
        &mut self,
        name: &'static str,
        node: Attr,
        convert: fn(&mut Self, Attr) -> Option<Attr>,
    ) -> Option<Attr> {
        if let Some(&known) = self.nodes.records.get(&(name, node)) {
            return known;
        }
        let record = convert(self, node);
        self.nodes.records.insert((name, node), record);
        record
    }

    pub fn text_of(&self, attr: Attr) -> Option<&'a str> {
        str::from_utf8(self.cx.bytes(self.cx.as_string(attr)?)).ok()
    }

    fn offset(&self, attr: Attr) -> Option<Attr> {
        Some(self.cx.int_attr(Type::I64, self.cx.as_int(attr)?.to_i64()?))
    }

    /// The `id` of a scope, a domain or an access group: its name, or else its distinct number.
    fn identity(&self, node: Attr) -> Option<Attr> {
        let cx = self.cx;
        let name =
            self.operands_of(node)?.first().copied().filter(|&it| cx.as_string(it).is_some());
        // The number is also the payload, because printing a single attribute renumbers the
        // distinct attributes in it.
        name.or_else(|| {
            let number = cx.dictionary_entry(node, annotations::IDENTITY)?;
            Some(cx.intern_attr(AttrKind::Distinct(cx.as_int(number)?.to_u64()? as u32, number)))
        })
    }

    pub fn alias_scopes(&mut self, list: Attr) -> Option<Attr> {
        let description =
            |parts: &[Attr], at| parts.get(at).copied().filter(|&it| self.text_of(it).is_some());
        let scope = |&scope: &Attr| {
            let parts = self.operands_of(scope)?;
            let domain = *parts.get(1)?;
            let (id, text) = (self.identity(domain)?, description(self.operands_of(domain)?, 1));
            let domain =
                self.record("alias_scope_domain", &[("id", Some(id)), ("description", text)]);
            let (id, text) = (self.identity(scope)?, description(parts, 2));
            Some(self.record(
                "alias_scope",
                &[("id", Some(id)), ("domain", Some(domain)), ("description", text)],
            ))
        };
        Some(
            self.cx.array_attr(
                &self.operands_of(list)?.iter().map(scope).collect::<Option<Vec<_>>>()?,
            ),
        )
    }

    /// Converts a single access group or a list of them.
    fn access_groups(&self, node: Attr) -> Option<Attr> {
        let listed = self.operands_of(node)?;
        self.groups_among(if listed.is_empty() { std::slice::from_ref(&node) } else { listed })
    }

    pub fn groups_among(&self, nodes: &[Attr]) -> Option<Attr> {
        let group = |&it| Some(self.record("access_group", &[("id", Some(self.identity(it)?))]));
        Some(self.cx.array_attr(&nodes.iter().map(group).collect::<Option<Vec<_>>>()?))
    }

    fn branch_weights(&self, node: Attr) -> Option<Attr> {
        let (name, rest) = self.operands_of(node)?.split_first()?;
        let weights =
            rest.iter().filter_map(|&it| Some(i64::from(self.cx.as_int(it)?.to_u64()? as i32)));
        let weights = self.cx.dense_array_attr(Type::I32, &Vec::from_iter(weights));
        (self.text_of(*name)? == "branch_weights").then_some(weights)
    }

    fn tbaa_tag(&mut self, node: Attr) -> Option<Attr> {
        let (&[base, access, offset], rest) = self.cx.as_array(node)?.split_first_chunk()?;
        let is_constant = match rest {
            [] => false,
            &[flag] => !self.cx.as_int(flag)?.is_zero(),
            _ => return None,
        };
        let mut ty = |node| {
            let is_root = self.cx.as_array(node)?.len() < 2;
            self.once("tbaa", node, Self::tbaa_type).filter(|_| !is_root)
        };
        let fields = [
            ("base_type", Some(ty(base)?)),
            ("access_type", Some(ty(access)?)),
            ("offset", Some(self.offset(offset)?)),
            ("constant", is_constant.then_some(Attr::TRUE)),
        ];
        Some(self.record("tbaa_tag", &fields))
    }

    /// Converts a TBAA root, or a TBAA type with its members. The recursion is bounded by the
    /// nesting limit of metadata.
    fn tbaa_type(&mut self, node: Attr) -> Option<Attr> {
        let (&name, rest) = self.cx.as_array(node)?.split_first()?;
        let id = ("id", Some(self.cx.as_string(name).map(|_| name)?));
        if rest.is_empty() {
            return Some(self.record("tbaa_root", &[id]));
        }
        let member = |pair: &[Attr]| {
            let ty = self.once("tbaa", pair[0], Self::tbaa_type)?;
            let offset =
                pair.get(1).map_or(Some(self.cx.int_attr(Type::I64, 0)), |&it| self.offset(it))?;
            Some(self.record("tbaa_member", &[("typeDesc", Some(ty)), ("offset", Some(offset))]))
        };
        let members = rest.chunks(2).map(member).collect::<Option<Vec<_>>>()?;
        Some(self.record("tbaa_type_desc", &[id, ("members", Some(self.cx.array_attr(&members)))]))
    }
}
