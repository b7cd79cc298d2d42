//! The legalization graph in Graphviz's language.

use std::io::{self, Write};

use crate::{GraphNode, LegalizationGraph, Marking};

/// Writes the graph. Labels and shapes repeat everything that the colours show.
pub(super) fn write(out: &mut impl Write, graph: &LegalizationGraph<'_>) -> io::Result<()> {
    writeln!(out, "digraph legalization {{")?;
    writeln!(out, "  rankdir=LR;")?;
    writeln!(out, "  node [shape=box, style=filled, fontname=monospace];")?;
    for node in graph.nodes() {
        let (look, remark) = match node {
            GraphNode { depth: None, .. } => ("shape=octagon, fillcolor=mistyrose", ", dead end"),
            GraphNode { marking: Marking::Legal | Marking::Dynamic, .. } => {
                ("peripheries=2, fillcolor=honeydew", "")
            }
            _ => ("fillcolor=white", ""),
        };
        let cycle = if node.is_on_cycle { ", on a cycle" } else { "" };
        let (name, marking) = (escape(node.name), node.marking);
        writeln!(out, r#"  "{name}" [label="{name}\n{marking}{remark}{cycle}", {look}];"#)?;
    }
    for (root, pattern, generated) in graph.edges() {
        let look = if graph.pattern_depth(pattern).is_none() {
            ", style=dashed, color=firebrick"
        } else {
            ""
        };
        let [from, to, name] = [root.name, generated.name, pattern.name()].map(escape);
        writeln!(
            out,
            r#"  "{from}" -> "{to}" [label="{name} ({})"{look}];"#,
            pattern.current_benefit()
        )?;
    }
    writeln!(out, "}}")
}

fn escape(text: &str) -> String {
    text.replace('\\', r"\\").replace('"', r#"\""#).replace('\n', r"\n")
}
