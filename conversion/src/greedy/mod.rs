//! The greedy driver: folds and patterns, wherever they apply, until nothing changes.
//!
//! One iteration visits every operation, and again whatever a rewrite touches. Then it removes
//! dead blocks, operations and block arguments. Both halves take time in proportion to the module.

mod blocks;
mod constants;
mod fuel;
mod liveness;
mod pass;
mod rewriting;
mod worklist;

pub(crate) use blocks::erase_unreachable;
use fuel::Fuel;
pub use pass::CANONICALIZE;
use pebble_ir::{Module, Op, Scope};
use rewriting::Rewriting;
pub use rewriting::apply_greedily;

use crate::Pattern;
use crate::pattern::PatternIndex;

/// How many iterations may run out of fuel, even if no function keeps its name from one to the next.
const MOST_DRY_ITERATIONS: usize = 64;

/// What the greedy driver does to the blocks of each region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RegionSimplification {
    /// Only removes unreachable blocks, in which patterns cannot rely on dominance.
    Disabled,
    /// Also removes the operations and block arguments that nothing live uses.
    Normal,
    /// Also merges identical blocks, and removes block arguments that always get one value.
    Aggressive,
}

/// Why the greedy driver stopped. The module is valid in every case.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Convergence {
    /// Nothing more applies.
    Reached,
    /// The last iteration that was allowed still changed something.
    OutOfIterations,
    /// Rewrites seem to undo each other, or to go on for ever. This names the last.
    Cycle(String),
}

/// Patterns to apply wherever they match, along with every operation's fold.
///
/// Unused operations are erased, unless they may write, print, trap or never end. Constants move
/// to the start of their function, where equal ones become one.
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
    /// The patterns. Of one root's, a higher benefit comes first, then the order here.
    pub patterns: Vec<Pattern>,
    /// The bits in an `index`, for folds. It starts at 64.
    pub index_width: u32,
    /// Whether operations are first visited with definitions before uses, not the reverse. It
    /// starts on.
    pub top_down: bool,
    /// Whether a new constant moves to the start of its function at once, and not only before the
    /// next iteration as in MLIR. It starts on, and bears only on the order of the constants.
    pub pools_at_once: bool,
    /// What is done to blocks. It starts at [`RegionSimplification::Normal`].
    pub regions: RegionSimplification,
    /// The most iterations. It starts at 10.
    pub max_iterations: usize,
    /// The most rewrites in one iteration. It starts without a limit.
    pub max_rewrites: usize,
}

impl Greedy {
    /// A driver with the defaults of `--canonicalize`.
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

    /// Simplifies what is nested in `roots`, which are isolated operations such as functions.
    pub fn run_on(&self, module: &mut Module, roots: &[Op]) -> Convergence {
        let patterns = PatternIndex::new(module, &self.patterns);
        let mut rewriting = Rewriting::new(self, &patterns);
        let (mut fuel, mut dry_iterations) = (Fuel::default(), 0);
        let mut convergence = Convergence::OutOfIterations;
        blocks::erase_unreachable(module, roots);
        rewriting.pool_constants(module, roots);
        for _ in 0..self.max_iterations {
            let (mut changed, mut ran_dry) = (false, false);
            for share in fuel::shares(module, roots, self.max_rewrites == usize::MAX) {
                let budget = fuel.budget(module, &share);
                let rewrites =
                    rewriting.iterate(module, share.ops, budget.rewrites.min(self.max_rewrites));
                changed |= rewrites > 0;
                if rewrites > 0 && rewrites == budget.rewrites {
                    budget.run_dry(rewriting.last_rewrite());
                    ran_dry = true;
                }
            }
            changed |= self.simplify_regions(module, roots);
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

    /// [`Scope::Function`], if all its patterns have that and `max_rewrites` sets no limit.
    pub fn scope(&self) -> Scope {
        let own = if self.max_rewrites == usize::MAX { Scope::Function } else { Scope::Module };
        self.patterns.iter().map(Pattern::scope).fold(own, Scope::max)
    }

    fn simplify_regions(&self, module: &mut Module, roots: &[Op]) -> bool {
        let mut changed = blocks::erase_unreachable(module, roots);
        if self.regions == RegionSimplification::Aggressive {
            changed |= blocks::merge_identical(module, roots);
            changed |= blocks::forward_sole_values(module, roots);
        }
        if self.regions != RegionSimplification::Disabled {
            changed |= liveness::erase_dead(module, roots);
        }
        changed
    }
}
