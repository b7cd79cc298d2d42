//! `--canonicalize` and its options.

use pebble_ir::{Diagnostic, Module, Scope, Severity};

use super::{Convergence, Greedy, RegionSimplification};
use crate::pass::unknown;
use crate::{Pass, PassDef, PassOptions, PassRun, PassSetup, Pattern, PatternKind};

/// `--canonicalize`: the [`Greedy`] driver with every canonicalization set of the registry.
pub const CANONICALIZE: PassDef =
    PassDef::new("canonicalize", "Fold, simplify and remove dead code", build).options(&[
        ("top-down", "Visit definitions before their uses (default: true)"),
        ("region-simplify", "disabled, normal (the default) or aggressive"),
        ("max-iterations", "Iteration limit, or -1 for none (default: 10)"),
        ("max-num-rewrites", "Limit on the rewrites in one iteration, or -1 for none"),
        ("test-convergence", "Fail if something still applies at the end"),
        ("disable-patterns", "Patterns to leave out"),
        ("enable-patterns", "The only patterns to apply"),
        ("rules", "Files of rules to apply as well"),
    ]);

struct Canonicalize {
    driver: Greedy,
    must_converge: bool,
}

fn build(options: &PassOptions, setup: &PassSetup<'_>) -> Result<Box<dyn Pass>, Diagnostic> {
    let mut driver = Greedy::new(choose_patterns(options, setup)?);
    let limit = |key| -> Result<_, Diagnostic> {
        let number = options.number(key, -1..=i64::MAX)?;
        Ok(number.map(|number| usize::try_from(number).unwrap_or(usize::MAX)))
    };
    driver.index_width = setup.index_width;
    driver.top_down = options.switch("top-down")?.unwrap_or(driver.top_down);
    driver.max_iterations = limit("max-iterations")?.unwrap_or(driver.max_iterations);
    driver.max_rewrites = limit("max-num-rewrites")?.unwrap_or(driver.max_rewrites);
    driver.regions = match options.text("region-simplify") {
        Some("disabled") => RegionSimplification::Disabled,
        Some("normal") | None => RegionSimplification::Normal,
        Some("aggressive") => RegionSimplification::Aggressive,
        Some(other) => {
            let known = ["disabled", "normal", "aggressive"].into_iter();
            return Err(unknown("level of region-simplify", other, known));
        }
    };
    let must_converge = options.switch("test-convergence")?.unwrap_or(false);
    Ok(Box::new(Canonicalize { driver, must_converge }))
}

fn choose_patterns(
    options: &PassOptions,
    setup: &PassSetup<'_>,
) -> Result<Vec<Pattern>, Diagnostic> {
    let sets = setup.registry.pattern_sets.iter();
    let sets = sets.filter(|set| set.kind == PatternKind::Canonicalization);
    let mut patterns = crate::rules::load(options, setup)?;
    patterns.extend(sets.flat_map(|set| (set.build)(setup.index_width)));
    let (enabled, disabled) = (options.list("enable-patterns")?, options.list("disable-patterns")?);
    let known = patterns.iter().map(Pattern::name);
    let is_unknown = |name: &&&str| !known.clone().any(|known| known == **name);
    if let Some(name) = enabled.iter().chain(&disabled).find(is_unknown) {
        return Err(unknown("pattern", name, known));
    }
    patterns.retain(|pattern| {
        let name = &pattern.name();
        (enabled.is_empty() || enabled.contains(name)) && !disabled.contains(name)
    });
    Ok(patterns)
}

impl Pass for Canonicalize {
    fn run(&self, module: &mut Module, run: &mut PassRun<'_>) -> Result<(), Vec<Diagnostic>> {
        let roots = run.roots.clone();
        let reason = match self.driver.run_with(module, &roots, run.listener()) {
            Convergence::Cycle(last) => format!("rewrites do not come to an end; '{last}' is one"),
            Convergence::OutOfIterations if self.must_converge => {
                format!("it was still changing after iteration {}", self.driver.max_iterations)
            }
            _ => return Ok(()),
        };
        let message = format!("--canonicalize did not converge: {reason}");
        let location = module.location(module.root());
        if self.must_converge {
            return Err(vec![Diagnostic::error(location, message)]);
        }
        run.diagnostics.push(Diagnostic::new(Severity::Warning, location, message));
        Ok(())
    }

    fn scope(&self) -> Scope {
        // The error for not converging depends on all functions together.
        if self.must_converge { Scope::Module } else { self.driver.scope() }
    }
}
