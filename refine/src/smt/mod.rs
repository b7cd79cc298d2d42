//! Proves refinement at any width, with `z3` or `cvc5` as a child process.
//!
//! Both functions are executed symbolically into one graph of terms, in which equal terms share a
//! node. Each way in which refinement can fail becomes one query, which is sent to a solver only if
//! it does not simplify to false. A solver's model is replayed in the interpreter before it is
//! reported as a counterexample.
//!
//! ```no_run
//! # fn check(pair: &pebble_refine::Pair<'_>) -> Result<(), pebble_refine::smt::NoSolver> {
//! let mut solver = pebble_refine::smt::Solver::find()?;
//! solver.unroll = 16;
//! print!("{}", pair.report(&solver.prove(pair)));
//! # Ok(())
//! # }
//! ```

mod behavior;
mod bytes;
mod calls;
mod choices;
mod effects;
mod execute;
mod floats;
mod guesses;
mod history;
mod induction;
mod layout;
mod lemmas;
mod locals;
mod loops;
mod memory;
mod plan;
mod process;
mod query;
mod schedule;
mod script;
mod simplify;
mod terms;
mod witness;
mod world;

use std::path::Path;
use std::time::Duration;

pub(crate) use process::OUT_OF_TIME;
pub use process::SolverKind;
use process::{Answer, Backend};
pub(crate) use query::BEYOND_REPLAY;
use script::{Encoding, Script};

use crate::{Pair, Verdict};

/// The error for a solver that could not be started. The message says how to install one.
#[derive(Debug, thiserror::Error)]
#[error(
    "{0}; install z3 or cvc5, for example with `apt-get install z3` or `brew install z3`, \
     and put it on PATH"
)]
pub struct NoSolver(String);

type Observer = dyn Fn(&str, &str) + Send + Sync;

/// One SMT solver, or several that check each other. Threads can share it.
#[non_exhaustive]
pub struct Solver {
    /// How long one query may take before the verdict is unknown. The default is 30 seconds.
    pub timeout: Duration,
    /// How many times a loop is unrolled, or a recursive call is inlined. The default is 8.
    pub unroll: u32,
    backends: Vec<Backend>,
    /// The solver that replaces `backends` for queries with float arithmetic or quantifiers.
    specialist: Option<Backend>,
    observer: Option<Box<Observer>>,
}

impl Solver {
    /// Finds `z3`, or else `cvc5`, on `PATH`. If both are there, `cvc5` gets the queries with float
    /// arithmetic or quantifiers, because it can answer many more of them.
    pub fn find() -> Result<Solver, NoSolver> {
        match [SolverKind::Z3, SolverKind::Cvc5].map(|kind| Solver::new(kind, kind.name())) {
            [Ok(z3), Ok(mut cvc5)] => Ok(Solver { specialist: cvc5.backends.pop(), ..z3 }),
            [z3, cvc5] => z3.or(cvc5).map_err(|_| NoSolver("no SMT solver was found".into())),
        }
    }

    /// Creates a solver of this kind that runs `program`, which is a path or a name on `PATH`.
    pub fn new(kind: SolverKind, program: impl AsRef<Path>) -> Result<Solver, NoSolver> {
        let program = program.as_ref();
        let backend = Backend::new(kind, program)
            .map_err(|error| NoSolver(format!("cannot run '{}': {error}", program.display())))?;
        Ok(Solver {
            timeout: Duration::from_secs(30),
            unroll: 8,
            backends: vec![backend],
            specialist: None,
            observer: None,
        })
    }

    /// Also sends each query to `other`. If the two solvers disagree, or only one proves the query,
    /// the verdict is unknown.
    #[must_use]
    pub fn cross_checked_by(mut self, other: Solver) -> Solver {
        self.backends.extend(other.backends);
        self.specialist = None;
        self
    }

    /// Calls `observer` before each query, with a short name for the query and a complete SMT-LIB
    /// script.
    #[must_use]
    pub fn observed_by(mut self, observer: impl Fn(&str, &str) + Send + Sync + 'static) -> Solver {
        self.observer = Some(Box::new(observer));
        self
    }

    /// Decides whether the target refines the source, on all inputs.
    ///
    /// The verdict is proved, bounded, invalid or unknown. Loops and recursion are proved by
    /// induction if they correspond on the two sides, and are unrolled otherwise.
    pub fn prove(&self, pair: &Pair<'_>) -> Verdict {
        query::prove(Some(self), pair)
    }

    fn ask(&self, topic: &str, script: &Script, encoding: Encoding, is_shown: bool) -> Answer {
        let (patience, suffix) = match encoding {
            Encoding::Exact => (self.timeout, ""),
            Encoding::Abstract => (self.timeout / 2, "-abstract"),
        };
        if let Some(observer) = &self.observer {
            observer(&format!("{topic}{suffix}"), &format!("{}(check-sat)\n", script.text));
        }
        let ask = |backend: &Backend| backend.ask(script, patience, self.timeout, is_shown);
        if let Some(backend) = self.specialist.as_ref().filter(|_| !script.is_plain) {
            match ask(backend) {
                // It crashed or gave up, but the other solver may succeed.
                Answer::Unknown(why) if !why.ends_with(OUT_OF_TIME) => {}
                answer => return answer,
            }
        }
        let first = self.backends[0].kind.name();
        self.backends[1..].iter().fold(ask(&self.backends[0]), |answer, other| {
            match (answer, ask(other)) {
                (Answer::Unsat, Answer::Unsat) => Answer::Unsat,
                (Answer::Unsat, Answer::Sat(_)) | (Answer::Sat(_), Answer::Unsat) => {
                    Answer::Unknown(format!("{first} and {} disagree", other.kind.name()))
                }
                // A replay confirms a model better than a second solver does.
                (Answer::Sat(model), _) | (_, Answer::Sat(model)) => Answer::Sat(model),
                (Answer::Unknown(why), _) | (_, Answer::Unknown(why)) => Answer::Unknown(why),
            }
        })
    }
}

/// Whether every query about `pair` simplifies to false.
pub(crate) fn holds_without_solver(pair: &Pair<'_>) -> bool {
    query::prove(None, pair).is_valid()
}

impl std::fmt::Debug for Solver {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_list().entries(self.backends.iter().map(|backend| backend.kind)).finish()
    }
}
