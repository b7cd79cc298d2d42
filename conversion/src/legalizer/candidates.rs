//! The order in which the patterns of one root are tried.

use std::cell::OnceCell;
use std::cmp::Reverse;

use pebble_ir::{Context, OpName};

use super::Conversion;
use crate::pattern::PatternIndex;
use crate::{LegalizationGraph, Pattern};

/// Patterns sorted by benefit, and then by depth in the legalization graph. The graph is built only
/// when two benefits are equal.
pub(super) struct Candidates<'a> {
    conversion: &'a Conversion,
    by_benefit: PatternIndex<'a>,
    graph: OnceCell<LegalizationGraph<'a>>,
    by_depth: Vec<OnceCell<Vec<&'a Pattern>>>,
}

impl<'a> Candidates<'a> {
    pub(super) fn new(conversion: &'a Conversion, context: &Context) -> Candidates<'a> {
        let by_benefit = PatternIndex::new(context, &conversion.patterns);
        let by_depth = vec![OnceCell::new(); by_benefit.root_bound()];
        Candidates { conversion, by_benefit, graph: OnceCell::new(), by_depth }
    }

    #[inline]
    pub(super) fn of(&self, root: OpName) -> &[&'a Pattern] {
        match self.by_benefit.of(root) {
            rivals @ [_, _, ..] => self.by_depth[root.index()].get_or_init(|| self.sorted(rivals)),
            only => only,
        }
    }

    fn sorted(&self, rivals: &[&'a Pattern]) -> Vec<&'a Pattern> {
        let mut rivals = rivals.to_vec();
        if rivals.windows(2).any(|pair| pair[0].current_benefit() == pair[1].current_benefit()) {
            let graph = self.graph.get_or_init(|| self.conversion.graph());
            let depth = |pattern| graph.pattern_depth(pattern).unwrap_or(u32::MAX);
            rivals.sort_by_cached_key(|&it| (Reverse(it.current_benefit()), depth(it)));
        }
        rivals
    }
}
