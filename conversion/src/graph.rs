//! The legalization graph: which kinds of operation the patterns may turn into which.

use indexmap::IndexMap;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::{ConversionTarget, Marking, Pattern};

/// A kind of operation in a [`LegalizationGraph`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GraphNode<'a> {
    /// Its name.
    pub name: &'a str,
    /// What the target says of it.
    pub marking: Marking,
    /// The fewest rounds of patterns that surely end in kinds that may be legal. A dead end has
    /// none.
    pub depth: Option<u32>,
    /// Whether patterns may lead from it back to it.
    pub is_on_cycle: bool,
}

/// An edge goes from a pattern's root to each operation that it declares it may generate.
#[derive(Clone, Debug)]
pub struct LegalizationGraph<'a> {
    graph: DiGraph<GraphNode<'a>, &'a Pattern>,
    by_name: IndexMap<&'a str, NodeIndex>,
}

impl<'a> LegalizationGraph<'a> {
    /// The graph of `patterns` under `target`.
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

    /// Depths only fall, and each round settles the next depth, so this ends.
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

    /// The kind called `name`, if a pattern mentions it.
    pub fn node(&self, name: &str) -> Option<&GraphNode<'a>> {
        self.by_name.get(name).map(|&node| &self.graph[node])
    }

    /// Every kind, in the order that the patterns mention them.
    pub fn nodes(&self) -> impl Iterator<Item = &GraphNode<'a>> {
        self.graph.node_weights()
    }

    /// Every edge, as its root, its pattern and the kind that it may generate.
    pub fn edges(&self) -> impl Iterator<Item = (&GraphNode<'a>, &'a Pattern, &GraphNode<'a>)> {
        let edges = self.graph.raw_edges().iter();
        edges.map(|edge| (&self.graph[edge.source()], edge.weight, &self.graph[edge.target()]))
    }

    /// One more than the deepest kind that `pattern` may generate; nothing if one is a dead end.
    pub fn pattern_depth(&self, pattern: &Pattern) -> Option<u32> {
        let mut generated = pattern.generated();
        generated.try_fold(1, |depth: u32, name| Some(depth.max(self.node(name)?.depth? + 1)))
    }
}
