//! The legalization graph: which kinds of operation the patterns may rewrite into which others.

use indexmap::IndexMap;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::{ConversionTarget, Marking, Pattern};

/// A kind of operation in a [`LegalizationGraph`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GraphNode<'a> {
    /// The operation's name.
    pub name: &'a str,
    /// How the target marks it.
    pub marking: Marking,
    /// The fewest rounds of rewriting after which only kinds that may be legal remain. It is `None`
    /// for a dead end, from which no patterns lead to such kinds.
    pub depth: Option<u32>,
    /// Whether a chain of patterns may lead from this kind back to itself.
    pub is_on_cycle: bool,
}

/// A graph with a node for each kind of operation, and an edge from each pattern's root to each
/// operation that the pattern declares it may generate.
#[derive(Clone, Debug)]
pub struct LegalizationGraph<'a> {
    graph: DiGraph<GraphNode<'a>, &'a Pattern>,
    by_name: IndexMap<&'a str, NodeIndex>,
}

impl<'a> LegalizationGraph<'a> {
    /// Builds the graph of `patterns` under `target`.
    pub fn new(target: &ConversionTarget, patterns: &'a [Pattern]) -> LegalizationGraph<'a> {
        let mut this = LegalizationGraph { graph: DiGraph::new(), by_name: IndexMap::new() };
        for pattern in patterns {
            let root = this.add_node(target, pattern.root());
            for name in pattern.generated() {
                let generated = this.add_node(target, name);
                this.graph.add_edge(root, generated, pattern);
            }
        }
        this.settle_depths(patterns);
        for component in petgraph::algo::tarjan_scc(&this.graph) {
            for &node in &component {
                this.graph[node].is_on_cycle =
                    component.len() > 1 || this.graph.contains_edge(node, node);
            }
        }
        this
    }

    fn add_node(&mut self, target: &ConversionTarget, name: &'a str) -> NodeIndex {
        *self.by_name.entry(name).or_insert_with(|| {
            let marking = target.marking(name);
            let depth = matches!(marking, Marking::Legal | Marking::Dynamic).then_some(0);
            self.graph.add_node(GraphNode { name, marking, depth, is_on_cycle: false })
        })
    }

    /// Iterates to a fixed point. Depths only decrease and each round fixes the next depth, so this
    /// terminates.
    fn settle_depths(&mut self, patterns: &[Pattern]) {
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for pattern in patterns {
                let Some(depth) = self.pattern_depth(pattern) else { continue };
                let root = &mut self.graph[self.by_name[pattern.root()]];
                if root.depth.is_none_or(|known| depth < known) {
                    root.depth = Some(depth);
                    changed = true;
                }
            }
        }
    }

    /// Returns the node for the operation called `name`, if a pattern mentions it.
    pub fn node(&self, name: &str) -> Option<&GraphNode<'a>> {
        self.by_name.get(name).map(|&node| &self.graph[node])
    }

    /// Returns all nodes, in the order in which the patterns mention them.
    pub fn nodes(&self) -> impl Iterator<Item = &GraphNode<'a>> {
        self.graph.node_weights()
    }

    /// Returns each edge as a root, a pattern, and a kind that the pattern may generate.
    pub fn edges(&self) -> impl Iterator<Item = (&GraphNode<'a>, &'a Pattern, &GraphNode<'a>)> {
        let edges = self.graph.raw_edges().iter();
        edges.map(|edge| (&self.graph[edge.source()], edge.weight, &self.graph[edge.target()]))
    }

    /// Returns one more than the greatest depth among the kinds that `pattern` may generate, or
    /// `None` if any of them is a dead end.
    pub fn pattern_depth(&self, pattern: &Pattern) -> Option<u32> {
        let mut generated = pattern.generated();
        generated.try_fold(1, |depth: u32, name| Some(depth.max(self.node(name)?.depth? + 1)))
    }
}
