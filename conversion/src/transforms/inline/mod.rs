//! `--inline`: which calls to inline, and in what order.

mod splice;

use pebble_ir::interfaces::{Call, Callable};
use pebble_ir::{Diagnostic, Module, Op, SymbolTables, Traits};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;
use rustc_hash::FxHashMap;

use self::splice::{Body, CallSites};
use super::symbol_dce;
use crate::{Pass, PassDef, PassOptions, PassSetup, Pipeline, pass_fn};

pub(super) const PASS: PassDef =
    PassDef::new("inline", "Replace calls with the bodies of their functions", build).options(&[
        (
            "default-pipeline",
            "The passes to run on each function before and after (default: canonicalize)",
        ),
        ("max-iterations", "Limit on the rounds of inlining and simplifying (default: 4)"),
        ("inlining-threshold", "Limit on a callee's size, in percent of its caller's size"),
        ("size-limit", "Limit on a callee's operations, or -1 for none (default: 1000)"),
    ]);

fn build(options: &PassOptions, setup: &PassSetup<'_>) -> Result<Box<dyn Pass>, Diagnostic> {
    let limit = |key| -> Result<_, Diagnostic> {
        Ok(options.number(key, -1..=i64::MAX)?.map(|it| usize::try_from(it).unwrap_or(usize::MAX)))
    };
    let mut inliner = Inliner::default();
    inliner.size_limit = limit("size-limit")?.unwrap_or(inliner.size_limit);
    inliner.threshold = limit("inlining-threshold")?.unwrap_or(inliner.threshold);
    let rounds = limit("max-iterations")?.unwrap_or(4).clamp(1, MOST_ROUNDS);
    let usual = setup.registry.find_pass("canonicalize").map_or("", |pass| pass.name);
    let passes = options.text("default-pipeline").unwrap_or(usual);
    let simplifier = Pipeline::parse(&format!("builtin.module({passes})"), setup)?;
    Ok(pass_fn(move |module, run| {
        let roots = std::mem::take(&mut run.roots);
        // Simplifying can turn an indirect call into a direct one, which the next round inlines.
        for round in 0..=rounds {
            if round > 0 && roots.iter().map(|&root| inliner.run(module, root)).sum::<usize>() == 0
            {
                break;
            }
            for step in simplifier.steps() {
                run.roots =
                    roots.iter().flat_map(|&root| outermost_functions(module, root)).collect();
                step.pass().run(module, run)?;
            }
        }
        run.roots = roots;
        Ok(())
    }))
}

const MOST_ROUNDS: usize = 64;

/// Replaces each [`Call`] with the body of its [`Callable`], callees before their callers.
///
/// A function is never inlined if it is recursive or contains an operation that is not
/// [`Inlinable`](pebble_ir::interfaces::Inlinable). Each copied operation gets the location
/// `callsite(original at call)`, so a trap still reports its original position.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Inliner {
    /// The maximum number of operations in a callee after its own calls are inlined (default:
    /// 1,000).
    pub size_limit: usize,
    /// The maximum size of a callee, as a percentage of its caller's operations (default: no
    /// limit).
    pub threshold: usize,
}

impl Default for Inliner {
    fn default() -> Inliner {
        Inliner { size_limit: 1000, threshold: usize::MAX }
    }
}

/// A node for each function with a body, and an edge for each call between two of them.
type CallGraph = DiGraph<Op, Op>;

impl Inliner {
    /// Inlines calls between the functions in `root`, and erases the private functions that are
    /// left unused. Returns the number of calls inlined.
    pub fn run(&self, module: &mut Module, root: Op) -> usize {
        let graph = call_graph(module, root);
        let mut bodies: FxHashMap<NodeIndex, Body> = FxHashMap::default();
        let (mut count, mut sites) = (0, CallSites::default());
        for cycle in petgraph::algo::kosaraju_scc(&graph) {
            for &node in &cycle {
                let (caller, mut size) = (graph[node], module.walk(graph[node]).count());
                let calls: Vec<_> = graph.edges(node).collect();
                // The graph lists edges in reverse order of insertion.
                for call in calls.into_iter().rev() {
                    let body = bodies.get(&call.target());
                    let fits = |body: &&Body| {
                        body.size.saturating_mul(100) <= self.threshold.saturating_mul(size)
                    };
                    if let Some(body) = body.filter(fits)
                        && body.replace(module, *call.weight(), caller, &mut sites)
                    {
                        (count, size) = (count + 1, size + body.size);
                    }
                }
            }
            if let [node] = cycle[..]
                && !graph.contains_edge(node, node)
            {
                bodies.extend(
                    Body::of(module, graph[node], self.size_limit).map(|body| (node, body)),
                );
            }
        }
        symbol_dce::erase_dead(module, root, is_defined_function);
        count
    }
}

fn is_defined_function(module: &Module, op: Op) -> bool {
    module.interface::<Callable>(op).is_some() && module.child_blocks(op).next().is_some()
}

fn functions(module: &Module, root: Op) -> impl Iterator<Item = Op> {
    module.walk(root).filter(|&op| is_defined_function(module, op))
}

/// Skips nested functions, since the roots of a pass must not overlap.
fn outermost_functions(module: &Module, root: Op) -> impl Iterator<Item = Op> {
    functions(module, root).filter(move |&op| {
        op == root || !module.ancestors(op).any(|outer| is_defined_function(module, outer))
    })
}

fn call_graph(module: &Module, root: Op) -> CallGraph {
    let mut graph = CallGraph::new();
    let nodes: FxHashMap<Op, NodeIndex> =
        functions(module, root).map(|op| (op, graph.add_node(op))).collect();
    if !module.has_traits(root, Traits::SYMBOL_TABLE) {
        return graph;
    }
    let symbols = SymbolTables::new(module);
    let edge = |call: Op| {
        let name = (module.interface::<Call>(call)?.callee)(module, call)?;
        let callee = nodes.get(&symbols.lookup(module, call, name)?)?;
        Some((*nodes.get(&module.enclosing(call, Traits::FUNCTION)?)?, *callee, call))
    };
    for (caller, callee, call) in module.walk(root).filter_map(edge) {
        graph.add_edge(caller, callee, call);
    }
    graph
}
