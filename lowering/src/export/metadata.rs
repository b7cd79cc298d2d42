//! Writes metadata: the numbered nodes, and their attachments to instructions.

use pebble_dialects::llvm::{self, metadata_field};
use pebble_ir::{Attr, Module};
use rustc_hash::FxHashMap;

use super::writer::{Piece, Quoted, Writer, emit};

/// A metadata node, identified by its number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Node(usize);

impl Piece for Node {
    fn write(self, w: &mut Writer<'_>) {
        emit!(w, "!", self.0);
    }
}

/// A metadata string.
pub(super) struct Text<'a>(pub &'a [u8]);

impl Piece for Text<'_> {
    fn write(self, w: &mut Writer<'_>) {
        emit!(w, "!", Quoted(self.0));
    }
}

#[derive(Default)]
pub(super) struct Nodes {
    texts: Vec<String>,
    /// The nodes that are not `distinct`, keyed by their text.
    shared: FxHashMap<String, Node>,
    of_attr: FxHashMap<Attr, Node>,
    valid_tags: FxHashMap<Attr, bool>,
}

impl Nodes {
    pub fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }
}

/// Unit properties of loads and stores, each with its kind of metadata and the node that goes with it.
const MARKS: [(&str, &str, &str); 3] = [
    ("nontemporal", "nontemporal", "!{i32 1}"),
    ("invariant", "invariant.load", "!{}"),
    ("invariantGroup", "invariant.group", "!{}"),
];

impl Writer<'_> {
    /// Returns the uniqued node whose text `write` produces.
    pub fn node(&mut self, write: impl FnOnce(&mut Self)) -> Node {
        let text = self.capture(write);
        let Nodes { texts, shared, .. } = &mut self.nodes;
        *shared.entry(text).or_insert_with_key(|text| {
            texts.push(text.clone());
            Node(texts.len() - 1)
        })
    }

    /// Creates a `distinct` node. `write` receives the node, so the text can refer to it.
    pub fn distinct_node(&mut self, write: impl FnOnce(&mut Self, Node)) -> Node {
        let node = Node(self.nodes.texts.len());
        self.nodes.texts.push(String::new());
        self.nodes.texts[node.0] = self.capture(|w| {
            emit!(w, "distinct ");
            write(w, node);
        });
        node
    }

    /// The node that lists `members`.
    pub fn tuple(&mut self, members: &[Node]) -> Node {
        self.node(|w| w.braced(members))
    }

    pub fn braced(&mut self, members: &[Node]) {
        emit!(self, "!{");
        self.list(members, |w, &member| emit!(w, member));
        emit!(self, "}");
    }

    /// Returns the cached node for `attr`, calling `make` to create it the first time.
    pub fn node_of(&mut self, attr: Attr, make: impl FnOnce(&mut Self) -> Node) -> Node {
        if let Some(&node) = self.nodes.of_attr.get(&attr) {
            return node;
        }
        let node = make(self);
        self.nodes.of_attr.insert(attr, node);
        node
    }

    /// Writes `!name = !{members}`, unless there are none.
    pub fn named_metadata(&mut self, name: &str, members: &[Node]) {
        if !members.is_empty() {
            emit!(self, "!", name, " = ");
            self.braced(members);
            emit!(self, "\n");
        }
    }

    pub fn node_definitions(&mut self) {
        for (number, text) in std::mem::take(&mut self.nodes.texts).iter().enumerate() {
            emit!(self, Node(number), " = ", &**text, "\n");
        }
    }

    /// Ends the instruction of the current operation with its metadata.
    pub fn attachments(&mut self) {
        let (m, op) = (self.m, self.op);
        for (property, &stored) in m.definition(op).properties.iter().zip(m.stored_properties(op)) {
            if let Some(attr) = stored
                && m.name_of(op).starts_with("llvm.")
                && let Some((kind, node)) = self.attachment(property.name, attr)
            {
                emit!(self, ", !", kind, " ", node);
            }
        }
        self.kept_metadata(",");
        self.debug_location();
    }

    fn attachment(&mut self, property: &str, attr: Attr) -> Option<(&'static str, Node)> {
        let m = self.m;
        Some(match (property, m.as_array(attr)) {
            (_, Some([])) => return None,
            ("branch_weights", _) => ("prof", self.branch_weights(attr)?),
            ("alias_scopes", Some(scopes)) => ("alias.scope", self.scope_list(scopes)),
            ("noalias_scopes", Some(scopes)) => ("noalias", self.scope_list(scopes)),
            ("access_groups", Some(&[group])) => ("llvm.access.group", self.access_group(group)),
            ("access_groups", Some(groups)) => {
                let groups: Vec<_> = groups.iter().map(|&it| self.access_group(it)).collect();
                ("llvm.access.group", self.tuple(&groups))
            }
            // LLVM allows at most one TBAA tag per instruction. Omitting the tags is always sound.
            ("tbaa", Some(&[tag]))
                if *self.nodes.valid_tags.entry(tag).or_insert_with(|| is_valid_tag(m, tag)) =>
            {
                ("tbaa", self.type_tag(tag))
            }
            ("dereferenceable", _) => {
                let field = |key| llvm::opaque_field(m, attr, "dereferenceable", key);
                let bytes: u64 = field("bytes")?.parse().ok()?;
                let may_be_null = field("mayBeNull") == Some("true");
                let kind = if may_be_null { "dereferenceable_or_null" } else { "dereferenceable" };
                (kind, self.node(|w| emit!(w, "!{i64 ", bytes, "}")))
            }
            _ => {
                let &(_, kind, text) = MARKS.iter().find(|mark| mark.0 == property)?;
                (kind, self.node(|w| emit!(w, text)))
            }
        })
    }

    pub fn access_group(&mut self, group: Attr) -> Node {
        self.node_of(group, |w| w.distinct_node(|w, _| emit!(w, "!{}")))
    }

    pub fn scope_list(&mut self, scopes: &[Attr]) -> Node {
        let scopes: Vec<_> = scopes.iter().map(|&scope| self.scope(scope)).collect();
        self.tuple(&scopes)
    }

    /// Returns the node of an alias scope or domain. A scope with a string ID is shared across
    /// modules.
    fn scope(&mut self, scope: Attr) -> Node {
        let m = self.m;
        self.node_of(scope, |w| {
            let domain = metadata_field(m, scope, "domain").map(|domain| (", ", w.scope(domain)));
            let rest = ((domain, text_field(m, scope, "description").map(|it| (", ", it))), "}");
            match text_field(m, scope, "id") {
                Some(name) => w.node(|w| emit!(w, "!{", name, rest)),
                None => w.distinct_node(|w, own| emit!(w, "!{", own, rest)),
            }
        })
    }

    fn type_tag(&mut self, tag: Attr) -> Node {
        let field = |key| metadata_field(self.m, tag, key);
        let (offset, is_constant) = (number_field(self.m, tag, "offset"), field("constant"));
        let [base, access] =
            ["base_type", "access_type"].map(field).map(|it| it.map(|it| self.type_node(it)));
        self.node(|w| {
            emit!(
                w,
                "!{",
                base,
                ", ",
                access,
                ", i64 ",
                offset,
                is_constant.map(|_| ", i64 1"),
                "}"
            )
        })
    }

    fn type_node(&mut self, ty: Attr) -> Node {
        let m = self.m;
        self.node_of(ty, |w| {
            let Some(name) = text_field(m, ty, "id") else {
                return w.distinct_node(|w, own| emit!(w, "!{", own, "}"));
            };
            let members: Vec<_> = members(m, ty).map(|it| (w.type_node(it.0), it.1)).collect();
            w.node(|w| {
                emit!(w, "!{", name);
                members.iter().for_each(|&(member, at)| emit!(w, ", ", member, ", i64 ", at));
                emit!(w, "}");
            })
        })
    }
}

pub(super) fn text_field<'m>(m: &'m Module, attr: Attr, key: &str) -> Option<Text<'m>> {
    Some(Text(m.bytes(m.as_string(metadata_field(m, attr, key)?)?)))
}

pub(super) fn number_field(m: &Module, attr: Attr, key: &str) -> Option<i64> {
    m.as_int(metadata_field(m, attr, key)?)?.to_i64()
}

pub(super) fn list_field<'m>(m: &'m Module, attr: Attr, key: &str) -> &'m [Attr] {
    metadata_field(m, attr, key).and_then(|all| m.as_array(all)).unwrap_or_default()
}

/// The members of a TBAA type, with their offsets. The only member of a scalar type is its parent.
fn members(m: &Module, ty: Attr) -> impl Iterator<Item = (Attr, i64)> {
    let member = |&it| Some((metadata_field(m, it, "typeDesc")?, number_field(m, it, "offset")?));
    list_field(m, ty, "members").iter().filter_map(member)
}

/// Whether the TBAA `tag` is valid for LLVM: following its offset from the base type must reach the
/// access type, and from there only scalar types up to a root.
fn is_valid_tag(m: &Module, tag: Attr) -> bool {
    let access = metadata_field(m, tag, "access_type");
    let mut place = metadata_field(m, tag, "base_type").zip(number_field(m, tag, "offset"));
    let mut is_scalar = false;
    while let Some((ty, offset)) = place {
        let all: Vec<_> = members(m, ty).collect();
        if all.is_empty() {
            return is_scalar;
        }
        is_scalar |= Some(ty) == access;
        let is_like_scalar = matches!(all[..], [(_, 0)]);
        if is_scalar && !(is_like_scalar && offset == 0) || !all.is_sorted_by_key(|it| it.1 as u64)
        {
            return false;
        }
        let inner = all.iter().rfind(|it| (0..=offset).contains(&it.1));
        place = inner.map(|&(member, start)| (member, offset - start));
    }
    false
}
