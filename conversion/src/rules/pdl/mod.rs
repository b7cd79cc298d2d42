//! Patterns in MLIR's `pdl` dialect.
//!
//! A pattern is [`read`] into a list of nodes, one for each of its PDL values. [`apply`] binds the
//! nodes to the IR and builds the replacement. The drivers and the checked [`instances`] use the
//! same code.
//!
//! A text rule is parsed again for each choice of types. That does not work for PDL, since a
//! pattern may leave an op's attributes and number of operands unconstrained.

mod apply;
mod dialect;
mod instances;
mod read;

use std::sync::Arc;

pub use instances::{Instance, Instances};
use pebble_ir::{Attr, Context, Location, text};
pub(super) use read::read;

use crate::Pattern;

/// A position in [`Pdl::nodes`].
type Id = usize;

#[derive(Debug)]
pub(super) struct Pdl {
    /// The context that holds the pattern's file.
    context: Arc<Context>,
    pub name: String,
    pub location: Location,
    benefit: u16,
    /// The nodes, each after the nodes that it refers to.
    nodes: Vec<Node>,
    /// The first node of the rewrite. Earlier nodes belong to the match.
    first_built: Id,
    /// The op that is replaced or erased.
    root: Id,
    /// The values that replace the root's results, or the op whose results do.
    replacements: Vec<Id>,
    /// Why the pattern can be neither applied nor checked, such as a call to native code.
    pub obstacle: Option<String>,
}

#[derive(Debug)]
enum Node {
    /// One type or a range of types. A fixed value is stored as an array of types.
    Types {
        is_range: bool,
        fixed: Option<Constant>,
    },
    Attribute {
        ty: Option<Id>,
        fixed: Option<Constant>,
    },
    Operands {
        is_range: bool,
        types: Option<Id>,
    },
    Operation(Operation),
    /// The result or result group at `index`, or all results if there is no index.
    Results {
        is_range: bool,
        is_group: bool,
        parent: Id,
        index: Option<usize>,
    },
    /// The concatenation of types or of values.
    Range {
        of_types: bool,
        parts: Vec<Id>,
    },
    /// A result of native code.
    Native,
}

#[derive(Debug)]
struct Operation {
    name: Option<String>,
    operands: Vec<Id>,
    attributes: Vec<(String, Id)>,
    types: Vec<Id>,
}

/// An attribute in the pattern's own context, with its text so that other contexts can parse it.
#[derive(Debug)]
struct Constant {
    attr: Attr,
    text: String,
}

impl Node {
    fn is_range(&self) -> bool {
        match *self {
            Node::Types { is_range, .. }
            | Node::Operands { is_range, .. }
            | Node::Results { is_range, .. } => is_range,
            Node::Range { .. } => true,
            _ => false,
        }
    }
}

impl Pdl {
    fn operation(&self, id: Id) -> Option<&Operation> {
        match self.nodes.get(id)? {
            Node::Operation(operation) => Some(operation),
            _ => None,
        }
    }

    fn operations(&self, ids: std::ops::Range<Id>) -> impl Iterator<Item = (Id, &Operation)> {
        ids.filter_map(|id| Some((id, self.operation(id)?)))
    }

    fn constant(&self, constant: &Constant, context: &Context) -> Option<Attr> {
        match std::ptr::eq(context, &*self.context) {
            true => Some(constant.attr),
            false => text::parse_attr(context, &constant.text).ok(),
        }
    }

    pub(super) fn pattern(self: &Arc<Pdl>) -> Pattern {
        let root = self.operation(self.root).and_then(|it| it.name.clone()).unwrap_or_default();
        let built = self.operations(self.first_built..self.nodes.len());
        let generated: Vec<String> = built.filter_map(|(_, it)| it.name.clone()).collect();
        let pdl = Arc::clone(self);
        let pattern = Pattern::untyped(self.name.clone(), root, None, move |op, _, rewriter| {
            if let Some(obstacle) = &pdl.obstacle {
                return Err(obstacle.clone().into());
            }
            let mut bindings = pdl.bind(rewriter, op).ok_or("the PDL pattern does not match")?;
            let values = pdl.build(rewriter, &mut bindings, op)?;
            rewriter.replace_op(op, &values);
            Ok(())
        });
        pattern.function_scoped().benefit(self.benefit).generates(generated)
    }
}
