//! Solvers as child processes that speak SMT-LIB.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use pebble_ir::Int;
use rustc_hash::FxHashMap;

use super::script::Script;
use super::terms::Term;

/// The maximum length of a solver's reply, in bytes.
const LONGEST_REPLY: u64 = 1 << 26;

pub(crate) const OUT_OF_TIME: &str = "ran out of time";

/// A solver that Pebble knows how to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SolverKind {
    /// Z3, version 4.8 or later.
    Z3,
    /// cvc5, version 1.0 or later.
    Cvc5,
}

impl SolverKind {
    /// The name of its program.
    pub fn name(self) -> &'static str {
        match self {
            SolverKind::Z3 => "z3",
            SolverKind::Cvc5 => "cvc5",
        }
    }

    /// Returns the command-line arguments. The solver's own time limit is longer than ours, and
    /// only matters if the solver outlives this process.
    fn arguments(self, timeout: Duration) -> Vec<String> {
        let limit = timeout.as_millis().saturating_add(1000).min(i32::MAX as u128);
        match self {
            SolverKind::Z3 => vec!["-in".into(), "-smt2".into(), format!("-t:{limit}")],
            // Without `--fp-exp` it refuses f16 and bf16.
            SolverKind::Cvc5 => {
                vec!["--lang=smt2".into(), "--fp-exp".into(), format!("--tlimit-per={limit}")]
            }
        }
    }
}

/// The values of variables. A variable that is missing is unconstrained, and counts as zero.
pub(super) type Model = FxHashMap<Term, Int>;

pub(super) enum Answer {
    Unsat,
    Sat(Model),
    Unknown(String),
}

/// One solver program, with a pool of its idle processes.
pub(super) struct Backend {
    pub kind: SolverKind,
    program: PathBuf,
    idle: Mutex<Vec<Session>>,
}

impl Backend {
    /// Fails if `program` cannot be started.
    pub fn new(kind: SolverKind, program: &Path) -> io::Result<Backend> {
        let quiet = Stdio::null;
        let mut probe = Command::new(program);
        let mut child =
            probe.arg("--version").stdin(quiet()).stdout(quiet()).stderr(quiet()).spawn()?;
        child.kill().and_then(|()| child.wait())?;
        Ok(Backend { kind, program: program.to_owned(), idle: Mutex::default() })
    }

    /// Waits at most `patience` for an answer. If `fresh` is set, a model comes from a new process,
    /// so that it does not depend on earlier queries.
    pub fn ask(
        &self,
        script: &Script,
        patience: Duration,
        timeout: Duration,
        fresh: bool,
    ) -> Answer {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let used = idle().pop();
        let was_used = used.is_some();
        let name = self.kind.name();
        let session = match used.map_or_else(|| Session::start(self, timeout), Ok) {
            Ok(session) => session,
            Err(error) => return Answer::Unknown(format!("{name} cannot be started: {error}")),
        };
        let mut answer = session.ask(script, patience);
        if !matches!(answer, Answer::Unknown(_)) {
            idle().push(session);
        }
        if fresh && was_used && matches!(answer, Answer::Sat(_)) {
            answer = Session::start(self, timeout).map_or(answer, |new| new.ask(script, patience));
        }
        match answer {
            Answer::Unknown(why) => Answer::Unknown(format!("{name} {why}")),
            answer => answer,
        }
    }
}

/// A running solver. A separate thread talks to it, so that a hung solver cannot block the caller.
struct Session {
    child: Child,
    _guard: Option<Guard>,
    queries: Sender<(String, Vec<Term>)>,
    answers: Receiver<io::Result<Answer>>,
}

impl Session {
    fn start(backend: &Backend, timeout: Duration) -> io::Result<Session> {
        let mut command = Command::new(&backend.program);
        let guard = Guard::over(&mut command);
        let mut child = command
            .args(backend.kind.arguments(timeout))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (mut input, output) = pipes.expect("both streams are piped");
        let ((queries, asked), (replies, answers)) = (channel(), channel());
        let session = Session { child, _guard: guard, queries, answers };
        std::thread::Builder::new().spawn(move || {
            let mut output = BufReader::new(output);
            asked.into_iter().try_for_each(|(text, variables): (String, Vec<Term>)| {
                replies.send(converse(&mut input, &mut output, &text, &variables)).map_err(drop)
            })
        })?;
        Ok(session)
    }

    fn ask(&self, script: &Script, patience: Duration) -> Answer {
        self.queries.send((script.text.clone(), script.variables.clone())).ok();
        match self.answers.recv_timeout(patience) {
            Ok(Ok(answer)) => answer,
            Err(RecvTimeoutError::Timeout) => Answer::Unknown(OUT_OF_TIME.into()),
            _ => Answer::Unknown("stopped without an answer".into()),
        }
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}

/// Kills a solver and its child processes when the guard is dropped or this process dies.
///
/// The guard is a shell that leads the solver's process group and waits for a pipe, held only by
/// this process, to close. So it needs no signal handler, and it works after `SIGKILL` too.
struct Guard(Child);

impl Guard {
    /// Guards the process that `command` will start, on a system that has a shell.
    #[cfg(unix)]
    fn over(command: &mut Command) -> Option<Guard> {
        use std::os::unix::process::CommandExt;
        let shell = Command::new("/bin/sh")
            .args(["-c", "read -r line; kill -s KILL 0"])
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn();
        let guard = Guard(shell.ok()?);
        command.process_group(guard.0.id().try_into().ok()?);
        Some(guard)
    }

    #[cfg(not(unix))]
    fn over(_: &mut Command) -> Option<Guard> {
        None
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        // Waiting closes the pipe first.
        self.0.wait().ok();
    }
}

fn converse(
    input: &mut ChildStdin,
    output: &mut BufReader<ChildStdout>,
    text: &str,
    variables: &[Term],
) -> io::Result<Answer> {
    input.write_all(format!("{text}(check-sat)\n").as_bytes())?;
    let answer = match reply(output)?.trim() {
        "unsat" => Answer::Unsat,
        "sat" if variables.is_empty() => Answer::Sat(Model::default()),
        "sat" => {
            let names: String = variables.iter().map(|term| format!(" t{}", term.0)).collect();
            input.write_all(format!("(get-value ({names}))\n").as_bytes())?;
            let model = read_model(&reply(output)?).filter(|model| model.len() == variables.len());
            model.map_or_else(
                || Answer::Unknown("gave a model that cannot be read".into()),
                Answer::Sat,
            )
        }
        "unknown" => Answer::Unknown("gave up".into()),
        other => {
            let start: String = other.chars().take(200).collect();
            Answer::Unknown(format!("said {start:?}"))
        }
    };
    // If this fails, so does the next query.
    input.write_all(b"(reset)\n").ok();
    Ok(answer)
}

/// Reads lines until all parentheses are closed.
fn reply(output: &mut impl BufRead) -> io::Result<String> {
    let (mut output, mut text, mut open) = (output.take(LONGEST_REPLY), String::new(), 0);
    while open > 0 || text.is_empty() {
        let start = text.len();
        if output.read_line(&mut text)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        open +=
            text[start..].matches('(').count() as i64 - text[start..].matches(')').count() as i64;
    }
    Ok(text)
}

/// Reads `((t1 #x0f) (t2 true) ...)`.
fn read_model(text: &str) -> Option<Model> {
    let mut words =
        text.split(|c: char| c.is_whitespace() || c == '(' || c == ')').filter(|it| !it.is_empty());
    let mut model = Model::default();
    while let Some(name) = words.next() {
        let digits = |digits: &str, bits: u32| {
            let value = num_bigint::BigUint::parse_bytes(digits.as_bytes(), 1 << bits)?;
            Some(Int::from_unsigned(digits.len() as u32 * bits, value))
        };
        let word = words.next()?;
        let value = match word.split_at_checked(2)? {
            ("#x", rest) => digits(rest, 4)?,
            ("#b", rest) => digits(rest, 1)?,
            _ => Int::from_bool(word.parse().ok()?),
        };
        model.insert(Term(name.strip_prefix('t')?.parse().ok()?), value);
    }
    Some(model)
}
