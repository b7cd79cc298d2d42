//! Dialect conversion: makes every operation acceptable to a target, or else changes nothing.

mod attempts;
mod candidates;

use attempts::Legalizer;
use candidates::Candidates;
use pebble_ir::{Change, Module, Op, Snapshot};
use rustc_hash::FxHashMap;

use crate::failure::MOST_EXPLAINED;
use crate::order::visit_in_order;
use crate::rewriter::Pending;
use crate::target::TargetTable;
use crate::{
    ConversionError, ConversionTarget, Event, Failure, Legality, LegalizationGraph, Listener,
    LiveCast, Pattern, Refusal,
};

/// Which operations a conversion must legalize.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Illegal operations must be converted. Unmarked operations, and the casts that they need, may
    /// remain.
    Partial,
    /// Only legal operations may remain. The conversion fails if one of its casts remains.
    Full,
    /// The module is not changed. The [`Report`] says which operations could be legalized.
    Analysis,
}

impl std::fmt::Display for Mode {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(match self {
            Mode::Partial => "partial",
            Mode::Full => "full",
            Mode::Analysis => "analysis",
        })
    }
}

/// The outcome of a conversion for one operation of its input.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It was legal already.
    Legal,
    /// A fold or a pattern legalized it.
    Converted,
    /// A pattern for another operation replaced it before it was visited.
    Absorbed,
    /// It could not be legalized.
    Failed(Box<Failure>),
}

/// The result of a successful conversion.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// In analysis mode, the verdict on each operation, in the order visited. Operations nested in
    /// a recursively legal operation are not visited.
    pub verdicts: Vec<(Op, Verdict)>,
    /// In partial mode, the casts that the conversion left.
    pub casts: Vec<Op>,
}

/// A dialect conversion: a target, the patterns that legalize operations for it, and options.
///
/// ```
/// use pebble_conversion::{Conversion, ConversionTarget, Mode};
/// use pebble_ir::builtin::UnrealizedCast;
/// use pebble_ir::{Builder, Context, Module, Type};
///
/// let mut module = Module::new(Context::new([]));
/// let body = module.body();
/// Builder::at_end(&mut module, body).create(UnrealizedCast::new(&[]).result(Type::I8));
///
/// let conversion = |mode| Conversion::new(mode, ConversionTarget::new(), Vec::new());
/// assert!(conversion(Mode::Partial).run(&mut module).is_ok());
/// assert_eq!(conversion(Mode::Full).run(&mut module).unwrap_err().failures.len(), 1);
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Conversion {
    /// Whether the conversion is partial, full or an analysis.
    pub mode: Mode,
    /// Which operations may remain.
    pub target: ConversionTarget,
    /// The patterns. Those with the same root are tried by decreasing benefit, then by increasing
    /// depth in the [`LegalizationGraph`], and then in the order of this list.
    pub patterns: Vec<Pattern>,
    /// Whether an operation's fold is tried before its patterns. On by default.
    pub folding: bool,
    /// Whether a failed attempt is undone so that the next one can be tried. On by default. When it
    /// is off, the conversion fails at that point instead, and a failed conversion keeps what it
    /// has converted so far.
    pub rollback: bool,
    /// Whether to skip patterns that may generate a dead end of the [`LegalizationGraph`]. Off by
    /// default, since a pattern that may generate an illegal operation often does not.
    pub pruning: bool,
    /// The bit width of `index` for folds and patterns (default: 64). A pattern's type converter
    /// with a width other than 64 overrides it.
    pub index_width: u32,
}

impl Conversion {
    /// Creates a conversion with folding and rollback on, and pruning off.
    pub fn new(mode: Mode, target: ConversionTarget, patterns: Vec<Pattern>) -> Conversion {
        Conversion {
            mode,
            target,
            patterns,
            folding: true,
            rollback: true,
            pruning: false,
            index_width: 64,
        }
    }

    /// Builds the legalization graph of the patterns under the target.
    pub fn graph(&self) -> LegalizationGraph<'_> {
        LegalizationGraph::new(&self.target, &self.patterns)
    }

    /// Converts the whole module. On failure the module is unchanged, unless `rollback` is off.
    pub fn run(&self, module: &mut Module) -> Result<Report, ConversionError> {
        self.run_on(module, &[module.root()], None)
    }

    /// Converts `roots` and everything nested in them as one conversion, and reports each step to
    /// `listener`.
    pub fn run_on(
        &self,
        module: &mut Module,
        roots: &[Op],
        listener: Option<&mut dyn Listener>,
    ) -> Result<Report, ConversionError> {
        let patterns = Candidates::new(self, module);
        let lists_all = listener.is_some() || self.mode == Mode::Analysis;
        let listener = listener.map(|listener| listener as &mut dyn Listener);
        let mut legalizer = Legalizer::new(self, patterns, listener);
        let worklist = worklist(module, roots, &mut legalizer.target, lists_all);
        legalizer.emit(module, Event::Started { conversion: self, worklist: &worklist });
        legalizer.pending.log.reserve(2 * worklist.len());
        let whole = legalizer.may_roll_back.then(|| module.snapshot());
        let mut report = Report::default();
        let mut error = ConversionError::default();
        for op in worklist {
            let verdict = legalizer.legalize_given(module, op);
            match verdict {
                _ if self.mode == Mode::Analysis => report.verdicts.push((op, verdict)),
                Verdict::Failed(failure) if legalizer.needed_rollback => {
                    error.needed_rollback = true;
                    legalizer.emit(module, Event::Failed { op, failure: &failure });
                    error.failures.push(*failure);
                    break;
                }
                Verdict::Failed(failure)
                    if self.mode == Mode::Full || failure.legality.is_illegal() =>
                {
                    if error.failures.len() < MOST_EXPLAINED {
                        legalizer.emit(module, Event::Failed { op, failure: &failure });
                        error.failures.push(*failure);
                    } else {
                        error.omitted += 1;
                    }
                }
                _ => {}
            }
        }
        self.finish(module, legalizer, whole, &mut report, &mut error);
        if error.is_empty() { Ok(report) } else { Err(error) }
    }

    fn finish(
        &self,
        module: &mut Module,
        mut legalizer: Legalizer<'_>,
        whole: Option<Snapshot>,
        report: &mut Report,
        error: &mut ConversionError,
    ) {
        let mut pending = std::mem::take(&mut legalizer.pending);
        let is_kept = |error: &ConversionError| {
            whole.is_none() || (self.mode != Mode::Analysis && error.is_empty())
        };
        if is_kept(error) {
            let casts_fail = self.mode == Mode::Full && error.is_empty();
            let watched = legalizer.is_watched().then(|| module.snapshot());
            let casts = pending.connect(module).map_err(|fault| error.faults.push(fault));
            if let Some(snapshot) = watched {
                let created = created_since(module, &snapshot);
                module.commit(snapshot);
                legalizer.emit(module, Event::Connected { created: &created });
            }
            let mut casts = casts.unwrap_or_default();
            if casts_fail {
                sort_by_function(module, &mut casts);
            }
            for (op, user) in casts {
                let cast = LiveCast::new(module, op, user);
                legalizer.emit(module, Event::CastRemains { op, cast: &cast });
                if !casts_fail {
                    report.casts.push(op);
                } else if error.live_casts.len() < MOST_EXPLAINED {
                    error.live_casts.push(cast);
                } else {
                    error.omitted += 1;
                }
            }
        }
        if !error.is_empty() {
            legalizer.emit(module, Event::Reported { error });
        }
        let restored = !is_kept(error);
        match whole {
            Some(snapshot) if restored => module.rollback(snapshot),
            Some(snapshot) => module.commit(snapshot),
            None => {}
        }
        if !restored {
            pending.erase_dead(module);
        }
        legalizer.emit(module, Event::Finished { succeeded: error.is_empty(), restored });
    }
}

fn created_since(module: &Module, snapshot: &Snapshot) -> Vec<Op> {
    let created = module.changes_since(snapshot).filter_map(|change| match change {
        Change::Created(op) if module.is_live(op) => Some(op),
        _ => None,
    });
    created.collect()
}

/// Sorts `casts` by their top-level operation, to match the order of a run on groups of functions.
fn sort_by_function(module: &Module, casts: &mut [(Op, Op)]) {
    if casts.len() > 1 {
        let places: FxHashMap<Op, usize> = module.ops(module.body()).zip(0..).collect();
        casts
            .sort_by_cached_key(|&(cast, _)| module.ancestors(cast).find_map(|op| places.get(&op)));
    }
}

/// Lists the operations to visit. Unconditionally legal ones are omitted unless `lists_all` is set.
fn worklist(
    module: &Module,
    roots: &[Op],
    target: &mut TargetTable<'_>,
    lists_all: bool,
) -> Vec<Op> {
    if !lists_all && module.op_names().all(|name| target.is_always_legal(module, name)) {
        return Vec::new();
    }
    let mut worklist = Vec::with_capacity(module.op_count());
    visit_in_order(module, roots, |op| {
        if lists_all || !target.is_always_legal(module, module.op_name(op)) {
            worklist.push(op);
        }
        !module.regions(op).is_empty() && target.legality(module, op) != Legality::RecursivelyLegal
    });
    worklist
}

/// Applies `pattern` to `op` once, as a conversion would, but does not legalize its output. Casts
/// are inserted where types change. If the pattern is refused, the module is unchanged.
pub fn apply_pattern(
    module: &mut Module,
    pattern: &Pattern,
    op: Op,
    index_width: u32,
) -> Result<(), Refusal> {
    if module.name_of(op) != pattern.root() {
        return Err(Refusal::Mismatch(format!("its root is '{}'", pattern.root()).into()));
    }
    once(module, op, index_width, |pending, module| pending.apply(module, pattern, op))
}

/// Folds `op` once, as a conversion would. Returns whether the IR changed.
pub fn apply_fold(module: &mut Module, op: Op, index_width: u32) -> bool {
    let fold = |pending: &mut Pending, module: &mut Module| {
        let folded = module.fold(op, index_width).ok_or(Refusal::Unchanged)?;
        pending.apply_fold(module, op, &folded)
    };
    module.definition(op).constant.is_none() && once(module, op, index_width, fold).is_ok()
}

fn once(
    module: &mut Module,
    op: Op,
    index_width: u32,
    rewrite: impl FnOnce(&mut Pending, &mut Module) -> Result<(), Refusal>,
) -> Result<(), Refusal> {
    let mut pending = Pending::deferred(index_width);
    let snapshot = module.snapshot();
    let applied = rewrite(&mut pending, module).and_then(|()| {
        if !pending.is_dead(op) && !module.changed_since(&snapshot) {
            return Err(Refusal::Unchanged);
        }
        pending.connect(module).map_err(|fault| Refusal::Mismatch(fault.message.into()))
    });
    if let Err(refusal) = applied {
        module.rollback(snapshot);
        return Err(refusal);
    }
    module.commit(snapshot);
    pending.erase_dead(module);
    Ok(())
}
