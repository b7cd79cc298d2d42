//! The greedy driver, which applies folds and patterns until nothing changes.
//!
//! An iteration has two phases. The first visits every operation, and revisits those that a rewrite
//! affects. The second removes dead blocks, operations and block arguments. Both take time linear
//! in the size of the module.

mod blocks;
mod constants;
mod fuel;
mod liveness;
mod pass;
mod progress;
mod rewriting;
mod worklist;

pub(crate) use blocks::erase_unreachable;
use fuel::Fuel;
pub use pass::CANONICALIZE;
use pebble_ir::{Block, Module, Op, Scope};
use progress::Progress;
use rewriting::Rewriting;
pub use rewriting::apply_greedily;

use crate::pattern::PatternIndex;
use crate::{Event, Listener, Pattern, Simplification};

/// How many iterations may run out of fuel in total. This stops a cycle that keeps renaming a
/// function, which gives the function a new budget each time.
const MOST_DRY_ITERATIONS: usize = 64;

/// What the greedy driver does to the blocks of each region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RegionSimplification {
    /// Only removes unreachable blocks, in which patterns cannot rely on dominance.
    Disabled,
    /// Also removes dead operations and block arguments.
    Normal,
    /// Also merges identical blocks, and removes block arguments that always receive the same
    /// value.
    Aggressive,
}

/// Why the greedy driver stopped. The module is valid in every case.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Convergence {
    /// No more folds or patterns apply.
    Reached,
    /// The last iteration that was allowed still changed something.
    OutOfIterations,
    /// Rewrites seem to undo each other or never to terminate. Holds the name of the last rewrite.
    Cycle(String),
}

/// The greedy driver, which applies patterns and folds wherever they match.
///
/// Unused operations are erased, unless they may write memory, print, trap or fail to terminate.
/// Constants are moved to the start of their function and deduplicated.
///
/// ```
/// use pebble_conversion::{Convergence, Greedy};
/// use pebble_ir::builtin::UnrealizedCast;
/// use pebble_ir::{Builder, Context, Module, Type};
///
/// let mut module = Module::new(Context::new([]));
/// let body = module.body();
/// Builder::at_end(&mut module, body).create(UnrealizedCast::new(&[]).result(Type::I8));
///
/// assert_eq!(Greedy::new(Vec::new()).run(&mut module), Convergence::Reached);
/// assert_eq!(module.ops(body).count(), 0);
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Greedy {
    /// The patterns. Those with the same root are tried by decreasing benefit, and then in the
    /// order of this list.
    pub patterns: Vec<Pattern>,
    /// The bit width of `index` for folds (default: 64).
    pub index_width: u32,
    /// Whether the first visit goes from definitions to uses, rather than the reverse. On by
    /// default. A reverse visit that makes far more changes than the function has operations
    /// continues from the top, to avoid quadratic time.
    pub top_down: bool,
    /// Whether a new constant moves to the start of its function immediately, rather than before
    /// the next iteration as in MLIR. On by default. It affects only the order of the constants.
    pub pools_at_once: bool,
    /// How regions are simplified (default: [`RegionSimplification::Normal`]).
    pub regions: RegionSimplification,
    /// The maximum number of iterations (default: 10).
    pub max_iterations: usize,
    /// The maximum number of rewrites in one iteration (default: no limit).
    pub max_rewrites: usize,
}

impl Greedy {
    /// Creates a driver with the defaults of `--canonicalize`.
    pub fn new(patterns: Vec<Pattern>) -> Greedy {
        Greedy {
            patterns,
            index_width: 64,
            top_down: true,
            pools_at_once: true,
            regions: RegionSimplification::Normal,
            max_iterations: 10,
            max_rewrites: usize::MAX,
        }
    }

    /// Simplifies the whole module.
    pub fn run(&self, module: &mut Module) -> Convergence {
        self.run_on(module, &[module.root()])
    }

    /// Simplifies the code nested in `roots`, which must be isolated operations such as functions.
    pub fn run_on(&self, module: &mut Module, roots: &[Op]) -> Convergence {
        self.run_with(module, roots, None)
    }

    /// Like [`Greedy::run_on`], but reports each change to `listener`.
    pub fn run_with(
        &self,
        module: &mut Module,
        roots: &[Op],
        listener: Option<&mut dyn Listener>,
    ) -> Convergence {
        let patterns = PatternIndex::new(module, &self.patterns);
        let mut listener = listener.map(|listener| listener as &mut dyn Listener);
        if let Some(listener) = &mut listener {
            listener.event(module, Event::GreedyStarted);
        }
        let mut rewriting = Rewriting::new(self, &patterns, listener);
        let (mut fuel, mut dry_iterations) = (Fuel::default(), 0);
        let mut convergence = Convergence::OutOfIterations;
        let mut progress = Progress::new(roots, self.scope().max(module.scope()));
        if !blocks::erase_unreachable(module, roots).is_empty() {
            rewriting.announce(module, Simplification::Regions);
        }
        rewriting.pool_constants(module, roots);
        for iteration in 0..self.max_iterations {
            let (mut changed, mut ran_dry) = (false, false);
            let may_narrow = iteration >= 2 && iteration + 1 < self.max_iterations;
            for share in progress.shares(module, self.max_rewrites == usize::MAX, may_narrow) {
                let budget = fuel.budget(module, &share);
                let rewrites =
                    rewriting.iterate(module, share.ops, budget.rewrites.min(self.max_rewrites));
                if rewrites > 0 || share.is_narrowed {
                    changed = true;
                } else {
                    progress.note_unchanged(share.key);
                }
                if rewrites > 0 && rewrites == budget.rewrites {
                    budget.run_dry(rewriting.last_rewrite());
                    ran_dry = true;
                }
            }
            let simplified = self.simplify_regions(module, &progress.unsettled(module));
            if !simplified.is_empty() {
                rewriting.announce(module, Simplification::Regions);
                changed = true;
            }
            progress.end_iteration(module, simplified);
            if !self.pools_at_once {
                rewriting.pool_constants(module, roots);
            }
            dry_iterations += usize::from(ran_dry);
            if dry_iterations == MOST_DRY_ITERATIONS {
                return Convergence::Cycle(rewriting.last_rewrite().to_owned());
            }
            if !changed {
                convergence = Convergence::Reached;
                break;
            }
        }
        fuel.first_cycle().map_or(convergence, |rewrite| Convergence::Cycle(rewrite.to_owned()))
    }

    /// Returns [`Scope::Function`] if all patterns have that scope and `max_rewrites` sets no
    /// limit.
    pub fn scope(&self) -> Scope {
        let own = if self.max_rewrites == usize::MAX { Scope::Function } else { Scope::Module };
        self.patterns.iter().map(Pattern::scope).fold(own, Scope::max)
    }

    /// Runs the second phase. Returns the blocks that it changed, or the entry of their region.
    fn simplify_regions(&self, module: &mut Module, roots: &[Op]) -> Vec<Block> {
        let mut changed = blocks::erase_unreachable(module, roots);
        if self.regions == RegionSimplification::Aggressive {
            changed.extend(blocks::merge_identical(module, roots));
            changed.extend(blocks::forward_sole_values(module, roots));
        }
        if self.regions != RegionSimplification::Disabled {
            changed.extend(liveness::erase_dead(module, roots));
        }
        changed
    }
}
